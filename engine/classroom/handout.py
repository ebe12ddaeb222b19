"""The whole working on paper."""

from itertools import islice

import numpy as np

from engine.classroom.exercise import format_data_rows
from engine.classroom.print_document import PrintDocument, PrintSection, build_data_table, step_to_section
from engine.messages import _
from engine.models.base import Model
from engine.models.mixins import given_rows, tree_diagram, validation_rows
from engine.progress import Progress, ignore_progress
from engine.working.working import Working

_MOST_STEPS = 1000
_MOST_ROWS, _MOST_INPUTS = 60, 16  # of a table that is printed too


def build_handout(
    model: Model, working: Working, is_of_training: bool, decimals: int, progress: Progress = ignore_progress
) -> PrintDocument:
    data, sections = model.data, []
    if len(given_rows(model)) <= _MOST_ROWS and len(data.schema.inputs) <= _MOST_INPUTS:
        rows = np.union1d(data.rows, validation_rows(model))
        sections.append(PrintSection(_("The table"), [build_data_table(format_data_rows(model, rows))]))
    length = min(len(working), _MOST_STEPS)
    for place, step in enumerate(islice(working, length)):
        progress(place / length)
        sections.append(step_to_section(step, decimals))
    if length < len(working):
        cut = _(
            "These are the first {n} of {steps} steps. The app shows them all.", n=length, steps=len(working)
        )
        sections.append(PrintSection(_("The rest"), [cut]))
    if is_of_training and (tree := tree_diagram(model)):
        sections.append(PrintSection(_("The tree"), [tree]))
    title = _("{method}: the working", method=model.method.title)
    about = (
        _("It predicts “{name}”.", name=data.schema.target)
        if model.method.is_supervised
        else model.method.description.text()
    )
    return PrintDocument(_("Working"), title, about, sections, decimals)
