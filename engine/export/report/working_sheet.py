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

_MOST_NODES = 60
_MOST_LINES, _MOST_LINES_OF_A_LARGE_TABLE, _LARGE_TABLE = 2500, 700, 2000  # nobody checks those by hand


def write_working(
    book: WorkbookWriter, sheet: Any, model: Model, data: DataSheet, progress: Progress
) -> list[Message]:
    """Returns the limits that it had to apply."""
    working = model.explain()
    most_lines = _MOST_LINES if len(data.table) <= _LARGE_TABLE else _MOST_LINES_OF_A_LARGE_TABLE
    steps, limits = _steps_that_fit(working, sheet.name, most_lines, sub_progress(progress, 0, 0.5))
    page = create_steps_layout(book, sheet, steps, model)
    writer = StepWriter(page, LiveCells(page, None if model.ensemble else data), row=2)
    for done, step in enumerate(steps):
        progress(0.5 + 0.5 * done / len(steps))
        writer.write(step)
    limits += writer.limit_notes()
    page.put_line(0, model.method.title.text() if is_estimator(model) else _("Working"), "title")
    zeros = [_("A term of the form 0·log 0 counts as 0.")] * writer.has_logarithms
    pruning = [_("The pruning starts from counts and costs that are fixed numbers.")] * (
        len(working.chapters) > 2 and not is_estimator(model)
    )
    page.put_line(
        1,
        "\n".join([_introduction(model, data), *zeros, *pruning, *(limit.text() for limit in limits)]),
        "muted wrap",
    )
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
    working: Working, sheet: str, most_lines: int, progress: Progress
) -> tuple[list[Step], list[Message]]:
    """The start of each chapter and the last step, which gives the outcome; with a note on the rest."""
    starts = [chapter.start for chapter in working.chapters] or [0]
    steps, limits = [], []
    for place, (start, end) in enumerate(pairwise([*starts, len(working)])):
        chapter = map(working.step, range(start, end))
        shown = _first_steps(
            chapter, most_lines, sub_progress(progress, place / len(starts), (place + 1) / len(starts))
        )
        steps += shown
        if start + len(shown) < end:
            steps += [working.step(end - 1)] if place else []
            limits.append(
                message(
                    "The working is long, so the sheet “{sheet}” leaves out steps after “{step}”. "
                    "The app shows every step.",
                    sheet=sheet,
                    step=shown[-1].title,
                )
            )
    return steps, limits


def _first_steps(chapter: Iterable[Step], most_lines: int, progress: Progress) -> list[Step]:
    """Whole nodes only."""
    steps: list[Step] = []
    nodes = lines = 0
    for step in chapter:
        if not steps or step.node is None or step.node != steps[-1].node:
            if nodes >= _MOST_NODES or lines >= most_lines:
                break
            nodes += 1
        progress(min(1, max(nodes / _MOST_NODES, lines / most_lines)))
        steps.append(step)
        lines += count_step_rows(step)
    return steps
