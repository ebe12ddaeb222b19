"""The Working sheet: every step, as formulas that count the Data sheet."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from engine.export.report.data_sheet import DataSheet
from engine.export.report.live_cells import LiveCells
from engine.export.report.step_writer import StepWriter, count_step_rows, create_steps_layout
from engine.export.xlsx.workbook import WorkbookWriter
from engine.messages import Message, _, message
from engine.models.base import Model
from engine.models.mixins import is_estimator
from engine.progress import Progress, sub_progress
from engine.working.step import Step
from engine.working.working import Working

_MAX_NODES = 60
_MAX_LINES = 2500
_LARGE_TABLE_ROWS = 2000
_MAX_LINES_FOR_A_LARGE_TABLE = 700  # nobody checks those by hand


def write_working(
    book: WorkbookWriter, sheet: Any, model: Model, data: DataSheet, progress: Progress
) -> list[Message]:
    """Write the working of the model's training, and return the limits that applied."""
    working = model.explain()
    max_lines = _MAX_LINES if len(data.table) <= _LARGE_TABLE_ROWS else _MAX_LINES_FOR_A_LARGE_TABLE
    steps, limits = _steps_that_fit(working, sheet.name, max_lines, sub_progress(progress, 0, 0.5))
    page = create_steps_layout(book, sheet, steps, model)
    writer = StepWriter(page, LiveCells(page, None if model.ensemble else data), row=2)
    for done, step in enumerate(steps):
        progress(0.5 + 0.5 * done / len(steps))
        writer.write(step)
    limits += writer.limit_notes()
    page.put_line(0, model.method.title.text() if is_estimator(model) else _("Working"), "title")
    lines = [_introduction(model, data)]
    if writer.has_logarithms:
        lines.append(_("A term of the form 0·log 0 counts as 0."))
    if len(working.chapters) > 2 and not is_estimator(model):
        lines.append(_("The pruning starts from counts and costs that are fixed numbers."))
    lines += [limit.text() for limit in limits]
    page.put_line(1, "\n".join(lines), "muted wrap")
    writer.finish()
    return limits


def _introduction(model: Model, data: DataSheet) -> str:
    if model.ensemble:
        return _("What the trees found stands here as fixed numbers, and the formulas go on from those.")
    if model.tree:
        return _(
            "The figures are live formulas: the counts come from the {sheet} sheet, and the rest from the "
            "counts. "
            "They are rounded only for display. The sentences, the splits and the picture stay as exported; "
            "each node ends with a check that says when edited data would change it.",
            sheet=data.name,
        )
    return _(
        "The figures are live formulas: counts and sums come from the Data sheet, and the rest from them. "
        "They are rounded only for display. The sentences stay as exported, and so does whatever was "
        "found by a search or by inverting a matrix. The Calculator works out a prediction."
    )


def _steps_that_fit(
    working: Working, sheet_name: str, max_lines: int, progress: Progress
) -> tuple[list[Step], list[Message]]:
    """Return the steps that fit on the sheet, and a note for each chapter that is cut short.

    Each chapter keeps its first steps. Any but the first also keeps its last, which gives the outcome.
    """
    starts = [chapter.start for chapter in working.chapters] or [0]
    steps = []
    limits = []
    for index, (start, end) in enumerate(pairwise([*starts, len(working)])):
        chapter = map(working.step, range(start, end))
        chapter_progress = sub_progress(progress, index / len(starts), (index + 1) / len(starts))
        shown = _first_steps(chapter, max_lines, chapter_progress)
        steps += shown
        if start + len(shown) < end:
            if index > 0:
                steps.append(working.step(end - 1))
            limits.append(
                message(
                    "The working is long, so the sheet “{sheet}” leaves out steps after “{step}”. "
                    "The app shows every step.",
                    sheet=sheet_name,
                    step=shown[-1].title,
                )
            )
    return steps, limits


def _first_steps(chapter: Iterable[Step], max_lines: int, progress: Progress) -> list[Step]:
    """Return the chapter's steps up to the limits, without stopping partway through a node."""
    steps: list[Step] = []
    nodes = lines = 0
    for step in chapter:
        if not steps or step.node is None or step.node != steps[-1].node:
            if nodes >= _MAX_NODES or lines >= max_lines:
                break
            nodes += 1
        progress(min(1, max(nodes / _MAX_NODES, lines / max_lines)))
        steps.append(step)
        lines += count_step_rows(step)
    return steps
