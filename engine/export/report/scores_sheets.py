"""The Comparison and Confusion sheets."""

from collections.abc import Mapping
from typing import Any

from engine.data.addresses import cell_address
from engine.evaluation import tables
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scores.catalogue import applicable_scores
from engine.evaluation.tables import ScoreTable
from engine.export.xlsx.layout import SheetLayout
from engine.export.xlsx.workbook import LiveFormula, WorkbookWriter
from engine.messages import ItemList, _, join_sentences, message
from engine.models.base import Model

_NAMES, _FIGURES = 26, 11.5  # the columns' widths


def write_comparison(
    book: WorkbookWriter,
    sheet: Any,
    evaluations: Mapping[str, Evaluation],
    models: Mapping[str, Model],
    positive: str | None,
) -> None:
    figures, first = tables.comparison_table(evaluations, positive), next(iter(evaluations.values()))
    page = SheetLayout(book, sheet, [_NAMES, *[_FIGURES] * (len(figures.headings) - 1)])
    sheet.set_landscape()
    sheet.freeze_panes(0, 1)
    page.put_line(0, _("Comparison"), "title")
    about = [_("Tested on: {test}. The best of each column is marked. Time is in seconds.", test=first.title)]
    if first.test_predictions.labels:
        about.append(
            _("Precision, recall, F1 and AUC are for “{name}”.", name=positive)
            if positive
            else _("Precision, recall, F1 and AUC are means over the classes.")
        )
    about += [_("{label}: {value}.", label=s.heading, value=s.title) for s in applicable_scores(first)[1:4]]
    page.put_line(1, join_sentences(*about).text(), "muted wrap")
    row = _write_figures(page, 3, figures) + 1
    for name, evaluation in evaluations.items():
        model = models[name]
        page.put_line(row, name, "section")
        in_force = model.settings.describe_active(model.data.schema.task)
        settings = ItemList(
            [message("{label}: {value}", label=a, value=b) for a, b in in_force], len(in_force)
        ).text()
        lines = [
            *map(str, evaluation.score_warnings),
            *filter(None, [tables.describe_pruning_errors(evaluation)]),
        ]
        for text, look in [*((line, "wrap") for line in lines), (settings, "muted wrap")]:
            page.put_line(row := row + 1, text, look)
        row += 2
    page.write()


def write_confusion(book: WorkbookWriter, sheet: Any, evaluations: Mapping[str, Evaluation]) -> None:
    matrices = {name: tables.confusion_table(evaluation) for name, evaluation in evaluations.items()}
    columns = max(5, *(len(matrix.headings) - 1 for matrix in matrices.values()))
    page = SheetLayout(book, sheet, [_NAMES, *[_FIGURES] * columns])
    page.put_line(0, _("Confusion"), "title")
    page.put_line(1, _("Tested on: {test}.", test=next(iter(evaluations.values())).title), "muted wrap")
    row, starts = 3, []
    for name, matrix in matrices.items():
        starts.append(row)
        page.put_line(row, name, "section")
        end = _write_figures(page, top := row + 1, matrix)
        _write_totals(page, top, matrix)
        starts.append(end + 1)
        row = _write_figures(page, end + 1, tables.per_class_table(evaluations[name])) + 1
    page.write()
    page.set_page_breaks(starts, (), row)


def _write_figures(page: SheetLayout, top: int, figures: ScoreTable) -> int:
    """Returns the row after the table."""
    for column, heading in enumerate(figures.headings):
        page.put(top, column, heading, f"heading boxed text {'right' if column else 'left'}")
    for row, (name, line) in enumerate(zip(figures.row_names, figures.rows, strict=True), top + 1):
        page.put(row, 0, name, "boxed text wrap")
        for column, figure in enumerate(line, 1):
            look = f"boxed right {figure.style_name} {'best' * figure.is_best}"
            page.put(row, column, figure.text() if figure.value is None else figure.value, look)
    return top + 1 + len(figures.rows)


def _write_totals(page: SheetLayout, top: int, matrix: ScoreTable) -> None:
    last = len(matrix.rows)
    for place in range(1, last + 1):
        across, down = (
            f"{cell_address(top + place, 1)}:{cell_address(top + place, last - 1)}",
            f"{cell_address(top + 1, place)}:{cell_address(top + last - 1, place)}",
        )
        for row, column, cells in ((place, last, across), (last, place, down)):
            total = LiveFormula(f"SUM({cells})", matrix.rows[row - 1][column - 1].value or 0)
            page.put(top + row, column, total, "boxed right count bold")
