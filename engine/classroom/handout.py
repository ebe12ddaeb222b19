"""A hand-out: a model's whole working as a document to print."""

from itertools import islice

from engine.classroom.data_lines import DataLines
from engine.classroom.print_document import PrintDocument, PrintSection, build_data_table, step_to_section
from engine.messages import _
from engine.models.base import Model
from engine.models.mixins import tree_diagram
from engine.progress import Progress, ignore_progress
from engine.working.working import Working

_MAX_STEPS = 1000
# The table is printed too, unless it is larger than this.
_MAX_TABLE_ROWS = 60
_MAX_TABLE_INPUTS = 16


def build_handout(
    model: Model,
    working: Working,
    explains_training: bool,
    decimals: int,
    progress: Progress = ignore_progress,
) -> PrintDocument:
    """Return a document with the steps, the table if it is small, and the tree if the steps train one."""
    data = model.data
    sections = []
    lines = DataLines.from_model(model, with_validation=True)
    if len(lines) <= _MAX_TABLE_ROWS and len(data.schema.inputs) <= _MAX_TABLE_INPUTS:
        sections.append(PrintSection(_("The table"), [build_data_table(lines.texts())]))
    step_count = min(len(working), _MAX_STEPS)
    for index, step in enumerate(islice(working, step_count)):
        progress(index / step_count)
        sections.append(step_to_section(step, decimals))
    if step_count < len(working):
        truncation_note = _(
            "These are the first {n} of {steps} steps. The app shows them all.",
            n=step_count,
            steps=len(working),
        )
        sections.append(PrintSection(_("The rest"), [truncation_note]))
    if explains_training and (tree := tree_diagram(model)):
        sections.append(PrintSection(_("The tree"), [tree]))
    title = _("{method}: the working", method=model.method.title)
    subtitle = (
        _("It predicts “{name}”.", name=data.schema.target)
        if model.method.is_supervised
        else model.method.description.text()
    )
    return PrintDocument(_("Working"), title, subtitle, sections, decimals)
