"""The sheets of an ensemble: its diagnostics, its scores for each row, and one estimator's sample."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.data.addresses import absolute_range, sheet_reference
from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.column_inference import find_unused_name
from engine.data.parsing import ParseFormat
from engine.export.report.curves_sheet import build_excel_chart
from engine.export.report.data_sheet import DataSheet
from engine.export.row_statistics import expand_to_all_rows
from engine.export.xlsx.layout import SheetLayout
from engine.export.xlsx.table_sheet import SheetColumn, write_table_sheet
from engine.export.xlsx.workbook import WorkbookWriter
from engine.messages import _
from engine.models.base import Model
from engine.models.capabilities import Ensemble
from engine.models.mixins import importance_rankings
from engine.progress import Progress, sub_progress
from engine.working.chart import SERIES_COLOURS, Chart
from engine.working.diagnostics import ColumnImportances, RowStatistics

_WIDTHS: list[float] = [24, 15, 15, 39]
_ROWS_OF_A_CHART, _MOST_BARS, _ROWS_NAMED = 22, 40, 10
_ROW_PIXELS = 20
_LARGE = 1000


def write_forest(
    book: WorkbookWriter, sheet: Any, model: Model, ensemble: Ensemble, progress: Progress
) -> None:
    page, row = SheetLayout(book, sheet, _WIDTHS), 2
    page.put_line(0, ensemble.wording.sheet_title.text(), "title")
    findings = [
        each
        for each in (*ensemble.diagnostics(), *importance_rankings(model))
        if not each.is_too_large_for_report
    ]
    sections = []
    for place, finding in enumerate(findings):
        found = finding.compute(sub_progress(progress, place / len(findings), (place + 1) / len(findings)))
        sections.append(row)
        is_ranking = isinstance(found, ColumnImportances)
        page.put_line(
            row,
            _("{label}: {value}", label=_("Importance"), value=finding.title)
            if is_ranking
            else finding.title.text(),
            "section",
        )
        page.put_line(row + 1, finding.description.text(), "muted wrap")
        row += 2
        if isinstance(found, ColumnImportances):
            row = _write_bars(page, row, found)
        elif isinstance(found, RowStatistics):
            row = _write_leading_rows(page, row, model, found)
        elif isinstance(found, Chart) and found.series:
            sheet.insert_chart(row, 0, build_excel_chart(page, found, len(_WIDTHS) + 1))
            row += _ROWS_OF_A_CHART
        row += 1
    page.write()
    sheet.print_area(0, 0, row, len(_WIDTHS) - 1)
    page.set_page_breaks(sections, (), row, least_fill=0.1)  # a chart must stay in one piece


def _write_bars(page: SheetLayout, row: int, bars: ColumnImportances) -> int:
    for column, title in enumerate((_("Column"), _("Mean"), _("Deviation"))):
        page.put(row, column, title, f"heading boxed {'right' if column else 'left'}")
    look, shown = (
        "boxed percent"
        if bars.is_proportion
        else "boxed count"
        if np.abs(bars.values).max(initial=0) > _LARGE
        else "boxed brief",
        list(bars.names[:_MOST_BARS]),
    )
    for place, name in enumerate(shown):
        page.put(row + 1 + place, 0, name, "boxed text")
        page.put(row + 1 + place, 1, bars.values.item(place), look)
        page.put(
            row + 1 + place,
            2,
            None if bars.standard_deviations is None else bars.standard_deviations.item(place),
            look,
        )
    if shown:
        page.sheet.insert_chart(row, 3, _bar_chart(page, row + 1, bars, len(shown)))
    if rest := len(bars.names) - len(shown):
        page.put(row + 1 + len(shown), 0, _("{n} more", n=rest), "muted")
    return row + 2 + len(shown)


def _bar_chart(page: SheetLayout, top: int, bars: ColumnImportances, count: int) -> Any:
    """Each bar lies level with its line of the table."""
    chart, name, last = page.book.add_chart("bar", "clustered"), page.sheet.name, top + count - 1
    spreads = [] if bars.standard_deviations is None else bars.standard_deviations[:count].tolist()
    cells = "=" + sheet_reference(name, absolute_range(top, 2, last, 2))
    chart.add_series(
        {
            "categories": [name, top, 0, last, 0],
            "categories_data": list(bars.names[:count]),
            "values": [name, top, 1, last, 1],
            "values_data": bars.values[:count].tolist(),
            "fill": {"color": SERIES_COLOURS[0]},
            "gap": 50,
            "x_error_bars": {
                "type": "custom",
                "plus_values": cells,
                "minus_values": cells,
                "plus_data": spreads,
                "minus_data": spreads,
            }
            if spreads
            else {},
        }
    )
    chart.set_y_axis({"reverse": True, "visible": False})
    reach = np.array([bars.values[:count] + sign * np.array(spreads or 0) for sign in (-1, 1)])
    limits = {"min": min(float(reach.min()), 0), "max": max(float(reach.max()), 1e-9)}
    chart.set_x_axis({"major_gridlines": {"visible": False}, "visible": False, **limits})
    chart.set_legend({"none": True})
    chart.set_chartarea({"border": {"none": True}})
    chart.set_plotarea(
        {"layout": {"x": 0.06, "y": 1 / (count + 1), "width": 0.88, "height": count / (count + 1) - 0.001}}
    )
    chart.set_size({"width": 270, "height": _ROW_PIXELS * (count + 1)})
    return chart


def _write_leading_rows(page: SheetLayout, row: int, model: Model, found: RowStatistics) -> int:
    table, figure = model.data.table, found.statistics[0]
    if found.is_ranked:
        page.put(row, 0, _("Row"), "heading boxed left")
        page.put(row, 1, figure.title.text(), "heading boxed right", 2)
        for place in np.argsort(-figure.values, kind="stable")[:_ROWS_NAMED].tolist():
            page.put(row := row + 1, 0, table.row_labels([int(found.rows[place])])[0], "boxed wrap text")
            page.put(row, 1, figure.values.item(place), "boxed decimals", 2)
        row += 1
    page.put_line(row, _("The sheet “Each row” has every training row."), "muted")
    for meaning, place in found.notable_rows:
        page.put_line(
            row := row + 1, _("{meaning}: row {row}", meaning=meaning, row=table.row_labels([place])[0])
        )
    return row + 1


def write_row_statistics(
    book: WorkbookWriter, sheet: Any, model: Model, ensemble: Ensemble, progress: Progress
) -> None:
    table = model.data.table
    labels = table.columns_with_role(ColumnRole.LABEL)
    fields = [
        SheetColumn.from_column(labels[0]) if labels else SheetColumn.from_row_numbers(_("Row"), len(table))
    ]
    fields += [SheetColumn.from_column(table.target)] if table.target else []
    for finding in ensemble.diagnostics():
        if not finding.is_too_large_for_report and isinstance(
            found := finding.compute(sub_progress(progress, 0, 0.5)), RowStatistics
        ):
            fields += [
                SheetColumn.from_numbers(
                    each.title.text(),
                    expand_to_all_rows(found, each, len(table)),
                    "" if each.is_integer else "decimals",
                )
                for each in found.statistics
            ]
    write_table_sheet(book, sheet, fields, len(table), sub_progress(progress, 0.5, 1))
    sheet.autofilter(0, 0, len(table), len(fields) - 1)


def build_sample_sheet(sheet: Any, member: Model) -> DataSheet:
    """With a row for each draw, which keeps the name that the working calls it by."""
    data = member.data
    table = data.table.take(data.rows)
    if not table.columns_with_role(ColumnRole.LABEL):
        names = Cells.from_numbers(data.rows.astype(np.float64) + 1)
        numbers = Column.from_cells(
            -1,
            find_unused_name(_("Row"), table.names),
            names,
            ColumnKind.NUMBER,
            ColumnRole.LABEL,
            ParseFormat(),
        )
        table = replace(table, columns=(numbers, *table.columns))
    return DataSheet(
        sheet, {"": replace(member, data=replace(data, table=table, split_column=None, holdout=0))}
    )
