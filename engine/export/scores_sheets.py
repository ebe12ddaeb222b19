"""The Comparison and Confusion sheets."""

from collections.abc import Mapping
from typing import Any

from engine.evaluation import tables
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scores.catalogue import scores_for
from engine.evaluation.tables import Figures
from engine.export.book import Book, Live
from engine.export.page import Page
from engine.messages import Listing, _, message, sentences
from engine.methods.model import Model
from engine.table.addresses import address

_NAMES, _FIGURES = 26, 11.5  # the columns' widths


def write_comparison(
    book: Book,
    sheet: Any,
    evaluations: Mapping[str, Evaluation],
    models: Mapping[str, Model],
    positive: str | None,
) -> None:
    figures, first = tables.comparison(evaluations, positive), next(iter(evaluations.values()))
    page = Page(book, sheet, [_NAMES, *[_FIGURES] * (len(figures.headings) - 1)])
    sheet.set_landscape()
    sheet.freeze_panes(0, 1)
    page.line(0, _("Comparison"), "title")
    about = [_("Tested on: {test}. The best of each column is marked. Time is in seconds.", test=first.title)]
    if first.trial.labels:
        about.append(
            _("Precision, recall, F1 and AUC are for “{name}”.", name=positive)
            if positive
            else _("Precision, recall, F1 and AUC are means over the classes.")
        )
    about += [_("{label}: {value}.", label=s.heading, value=s.title) for s in scores_for(first)[1:4]]
    page.line(1, sentences(*about).text(), "muted wrap")
    row = _write_figures(page, 3, figures) + 1
    for name, evaluation in evaluations.items():
        model = models[name]
        page.line(row, name, "section")
        in_force = model.settings.in_force(model.data.schema.task)
        settings = Listing(
            [message("{label}: {value}", label=a, value=b) for a, b in in_force], len(in_force)
        ).text()
        lines = [*map(str, evaluation.cautions), *filter(None, [tables.pruning_errors(evaluation)])]
        for text, look in [*((line, "wrap") for line in lines), (settings, "muted wrap")]:
            page.line(row := row + 1, text, look)
        row += 2
    page.write()


def write_confusion(book: Book, sheet: Any, evaluations: Mapping[str, Evaluation]) -> None:
    matrices = {name: tables.confusion(evaluation) for name, evaluation in evaluations.items()}
    columns = max(5, *(len(matrix.headings) - 1 for matrix in matrices.values()))
    page = Page(book, sheet, [_NAMES, *[_FIGURES] * columns])
    page.line(0, _("Confusion"), "title")
    page.line(1, _("Tested on: {test}.", test=next(iter(evaluations.values())).title), "muted wrap")
    row, starts = 3, []
    for name, matrix in matrices.items():
        starts.append(row)
        page.line(row, name, "section")
        end = _write_figures(page, top := row + 1, matrix)
        _write_totals(page, top, matrix)
        starts.append(end + 1)
        row = _write_figures(page, end + 1, tables.by_class(evaluations[name])) + 1
    page.write()
    page.break_pages(starts, (), row)


def _write_figures(page: Page, top: int, figures: Figures) -> int:
    """Returns the row after the table."""
    for column, heading in enumerate(figures.headings):
        page.put(top, column, heading, f"heading boxed text {'right' if column else 'left'}")
    for row, (name, line) in enumerate(zip(figures.names, figures.rows, strict=True), top + 1):
        page.put(row, 0, name, "boxed text wrap")
        for column, figure in enumerate(line, 1):
            look = f"boxed right {figure.look} {'best' * figure.is_best}"
            page.put(row, column, figure.text() if figure.value is None else figure.value, look)
    return top + 1 + len(figures.rows)


def _write_totals(page: Page, top: int, matrix: Figures) -> None:
    last = len(matrix.rows)
    for place in range(1, last + 1):
        across, down = (
            f"{address(top + place, 1)}:{address(top + place, last - 1)}",
            f"{address(top + 1, place)}:{address(top + last - 1, place)}",
        )
        for row, column, cells in ((place, last, across), (last, place, down)):
            total = Live(f"SUM({cells})", matrix.rows[row - 1][column - 1].value or 0)
            page.put(top + row, column, total, "boxed right count bold")
