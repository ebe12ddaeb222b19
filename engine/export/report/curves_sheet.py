"""The Curves sheet: Excel's own charts, drawn from figures that stand beside the print area."""

from collections.abc import Mapping, Sequence
from typing import Any

from engine.evaluation.charts import (
    actual_vs_predicted_chart,
    default_positive_class,
    precision_recall_chart,
    roc_chart,
)
from engine.evaluation.evaluation import Evaluation
from engine.export.xlsx.layout import SheetLayout
from engine.export.xlsx.workbook import WorkbookWriter
from engine.messages import _, format_argument
from engine.working.chart import SERIES_COLOURS, Chart

_WIDTHS: list[float] = [90]
_SIZE = {"width": 620, "height": 400}
_ROWS_OF_A_CHART, _FIRST_ROW = 21, 3
_GREY = "#8A8F94"


def write_curves(
    book: WorkbookWriter,
    sheet: Any,
    evaluations: Mapping[str, Evaluation],
    positive: str | None,
    studies: Sequence[Chart],
) -> None:
    first = next(iter(evaluations.values()))
    if labels := first.test_predictions.labels:
        positive = positive or labels[default_positive_class(first.test_predictions)]
        charts = [roc_chart(evaluations, positive), precision_recall_chart(evaluations, positive), *studies]
    else:
        charts = [
            *(actual_vs_predicted_chart(name, evaluation) for name, evaluation in evaluations.items()),
            *studies,
        ]
    charts = [chart for chart in charts if len(chart.series) > 1 or chart in studies]
    page = SheetLayout(book, sheet, _WIDTHS)
    page.put_line(0, _("Curves"), "title")
    about = _("Tested on: {test}. The charts’ figures stand to the right.", test=first.title)
    page.put_line(
        1, about if charts else _("The tested rows have only one class, so there is no curve."), "muted wrap"
    )
    column = len(_WIDTHS) + 1
    for place, chart in enumerate(charts):
        sheet.insert_chart(_FIRST_ROW + place * _ROWS_OF_A_CHART, 0, build_excel_chart(page, chart, column))
        column += 2 * len(chart.series) + 1
    page.write()
    sheet.set_column(len(_WIDTHS) + 1, column, 14)
    sheet.print_area(0, 0, _FIRST_ROW + len(charts) * _ROWS_OF_A_CHART, 0)
    sheet.set_h_pagebreaks([_FIRST_ROW + place * _ROWS_OF_A_CHART for place in range(2, len(charts), 2)])


def build_excel_chart(page: SheetLayout, chart: Chart, first_column: int) -> Any:
    """Words come from cells: XlsxWriter would take a title that starts with = for a formula."""
    made = (
        page.book.add_chart("line", "") if chart.x_categories else page.book.add_chart("scatter", "straight")
    )
    name, top = page.sheet.name, _FIRST_ROW + 2
    page.put(_FIRST_ROW, first_column, chart.title.text(), "bold")
    for place, series in enumerate(chart.series):
        column, last = first_column + 2 * place, top + len(series.xs)
        page.put(top - 1, column, format_argument(series.name), "bold text")
        for side, (title, values) in enumerate(
            ((chart.x_label, chart.x_categories or series.xs.tolist()), (chart.y_label, series.ys.tolist()))
        ):
            page.put(top, column + side, title.text(), "muted right")
            for row, value in enumerate(values, top + 1):
                page.put(row, column + side, value, "right decimals")
        colour = _GREY if series.colour is None else SERIES_COLOURS[series.colour % len(SERIES_COLOURS)]
        line = {"color": colour, "width": 1.75, "dash_type": "dash" if series.style == "dashed" else "solid"}
        marker = {"type": "circle", "size": 4, "fill": {"color": colour}, "border": {"color": colour}}
        made.add_series(
            {
                "name": [name, top - 1, column],
                "name_data": [format_argument(series.name)],
                "categories": [name, top + 1, column, last, column],
                "categories_data": list(chart.x_categories) or series.xs.tolist(),
                "values": [name, top + 1, column + 1, last, column + 1],
                "values_data": series.ys.tolist(),
                "line": {"none": True} if series.style == "dots" else line,
                "marker": marker if series.style in ("dots", "marked") else {"type": "none"},
            }
        )
    made.set_title(
        {"name": [name, _FIRST_ROW, first_column], "data": [chart.title.text()], "name_font": {"size": 12}}
    )
    limits = {"min": 0, "max": 1} if chart.is_unit_square else {}
    grid = {"major_gridlines": {"visible": True, "line": {"color": "#E4E8EB"}}, "num_format": "General"}
    made.set_x_axis({"name": chart.x_label.text(), **limits, **grid})
    made.set_y_axis({"name": chart.y_label.text(), **limits, **grid})
    made.set_legend({"position": "bottom"})
    made.set_size(_SIZE)
    return made
