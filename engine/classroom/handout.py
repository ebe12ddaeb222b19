"""The whole working on paper."""

from itertools import islice

import numpy as np

from engine.classroom.exercise import data_lines
from engine.classroom.paper import Paper, Section, data_table, section_of
from engine.messages import _
from engine.methods.mixins import given_rows, tree_diagram, validation_rows
from engine.methods.model import Model
from engine.progress import Progress, unwatched
from engine.working.working import Working

_MOST_STEPS = 1000
_MOST_ROWS, _MOST_INPUTS = 60, 16  # of a table that is printed too


def handout(
    model: Model, working: Working, is_of_training: bool, decimals: int, progress: Progress = unwatched
) -> Paper:
    data, sections = model.data, []
    if len(given_rows(model)) <= _MOST_ROWS and len(data.schema.inputs) <= _MOST_INPUTS:
        rows = np.union1d(data.rows, validation_rows(model))
        sections.append(Section(_("The table"), [data_table(data_lines(model, rows))]))
    length = min(len(working), _MOST_STEPS)
    for place, step in enumerate(islice(working, length)):
        progress(place / length)
        sections.append(section_of(step, decimals))
    if length < len(working):
        cut = _(
            "These are the first {n} of {steps} steps. The app shows them all.", n=length, steps=len(working)
        )
        sections.append(Section(_("The rest"), [cut]))
    if is_of_training and (tree := tree_diagram(model)):
        sections.append(Section(_("The tree"), [tree]))
    title = _("{method}: the working", method=model.method.title)
    about = (
        _("It predicts “{name}”.", name=data.schema.target)
        if model.method.needs_a_target
        else model.method.description.text()
    )
    return Paper(_("Working"), title, about, sections, decimals)
