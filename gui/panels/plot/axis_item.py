"""An axis that labels its ticks with a column's numbers, dates or categories."""

import html
import math
from collections.abc import Iterable
from decimal import Decimal

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.DateAxisItem import (
    DAY_SPACING,
    MONTH_SPACING,
    YEAR_SPACING,
    TickSpec,
    makeMStepper,
    makeSStepper,
    makeYStepper,
)
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPicture

from engine.data.column import ColumnKind
from engine.formatting import EXCEL_EPOCH, format_time
from gui.panels.plot.axes import FIRST_DAY, LAST_DAY, Axis
from gui.plotting.chart_axis import time_ticks
from gui.theme.colours import Theme

_TICK_LENGTH = 3  # pixels
_TEXT_OFFSET = 3
_WIDTH_STEP = 14  # a y axis widens in steps, so that the pane does not tremble as the labels change
_MAX_CATEGORY_WIDTH = 8  # of a label beside the y axis, in line heights
_DAY_ZERO = np.datetime64(EXCEL_EPOCH, "s")
# For each of numpy's date units: pyqtgraph's ticks, the most units between two of them, and a sample label.
_DATE_TICKS = {
    "D": (TickSpec(DAY_SPACING, makeSStepper(DAY_SPACING), "", [1, 2, 5]), 20, "2000-00-00"),
    "M": (TickSpec(MONTH_SPACING, makeMStepper(1), "", [1, 2, 3, 6]), 6, "2000-00"),
    "Y": (TickSpec(YEAR_SPACING, makeYStepper(1), "", [1, 2, 5]), math.inf, "2000"),
}

TickLevels = list[tuple[float, list[float]]]  # each level's spacing and positions


def elide(text: str, metrics: QFontMetricsF, width: float) -> str:
    """Return a user's text on one line, shortened in the middle to fit a width in pixels."""
    return metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideMiddle, width + 1)


class ColumnAxisItem(pg.AxisItem):  # type: ignore[misc]
    """The bottom or the left axis of a pane, titled with its column's name."""

    def __init__(self, orientation: str, view_box: pg.ViewBox, theme: Theme, font: QFont) -> None:
        self._axis: Axis | None = None
        self._metrics = QFontMetricsF(font)
        self._title_colour = theme.ink
        self._is_horizontal = orientation == "bottom"
        self._date_unit = "D"
        self._max_label_width = 0.0
        self._draw_specs: tuple[object, ...] | None = None
        self.picture: QPicture | None = None
        super().__init__(
            orientation,
            textPen=theme.muted,
            tickPen=theme.muted,
            linkView=view_box,
            maxTickLength=_TICK_LENGTH,
        )
        # Along the bottom, the view box's border serves as the axis line.
        self.setPen(None if self._is_horizontal else theme.line)
        self.enableAutoSIPrefix(False)
        self.setTickDensity(1.6)
        self.setStyle(
            tickFont=font,
            tickTextOffset=1 if self._is_horizontal else _TEXT_OFFSET,
            maxTickLevel=0,
            hideOverlappingLabels=10 if self._is_horizontal else 6,  # pixels by which a label may stick out
        )
        self.label.setFont(font)
        if self._is_horizontal:
            self.setHeight(math.ceil(2 * self._metrics.height()) + _TICK_LENGTH + 2)
        else:
            self.setWidth(math.ceil(self._metrics.height()) + 8 + 2 * _WIDTH_STEP)

    def set_axis(self, axis: Axis | None) -> None:
        if axis is not self._axis:
            self._axis = axis
            self.resizeEvent()

    def fit_width(self, max_label_width: float) -> None:
        """Make a y axis as wide as its labels. pyqtgraph would do so only after painting them once."""
        self._max_label_width = min(max_label_width, _MAX_CATEGORY_WIDTH * self._metrics.height())
        low, high = self.range
        ((spacing, values),) = self.tickValues(low, high, self._length)
        label_width = self._max_text_width(self.tickStrings(values, 1, spacing))
        width = math.ceil(self._metrics.height()) + 8 + _WIDTH_STEP * math.ceil(label_width / _WIDTH_STEP)
        if width != self.fixedWidth:
            self.setWidth(width)

    def resizeEvent(self, event: object = None) -> None:
        if self._axis:
            title = elide(self._axis.name, self._metrics, self._length)
            self.setLabel(html.escape(title), color=self._title_colour)
        super().resizeEvent(event)

    def paint(self, painter: QPainter, *_options: object) -> None:
        # pyqtgraph replays a QPicture, which Qt scales wrongly on a file whose DPI is not the screen's.
        if self.picture is None:  # pyqtgraph resets it whenever the ticks may have changed
            self._draw_specs = self.generateDrawSpecs(painter)
            self.picture = QPicture()
        if self._draw_specs:
            self.drawPicture(painter, *self._draw_specs)

    def tickValues(self, low: float, high: float, _size: float) -> TickLevels:
        if self._axis is None:
            return [(1, [])]
        if self._axis.column.kind is ColumnKind.DATE:
            return self._date_ticks(low, high)
        if self._axis.column.kind is ColumnKind.TIME:
            return [time_ticks(low, high, self._min_tick_distance(["00:00:00"]) / self._to_pixels(1))]
        if not self._axis.is_numeric:
            return self._category_ticks(self._axis.categories, low, high)
        ((spacing, values),) = super().tickValues(low, high, self._length)
        min_distance = self._min_tick_distance(self.tickStrings(values, 1, spacing))
        stride = math.ceil(min_distance / self._to_pixels(spacing))
        return [(spacing, [value for value in values if round(value / spacing) % stride == 0])]

    def tickStrings(self, values: list[float], _scale: float, spacing: float) -> list[str]:
        if self._axis is None:
            return []
        if self._axis.column.kind is ColumnKind.DATE:
            return [str(_to_date(value).astype(f"datetime64[{self._date_unit}]")) for value in values]
        if self._axis.column.kind is ColumnKind.TIME:
            return list(map(format_time, values))
        if self._axis.is_numeric:
            return [_number_label(value, spacing) for value in values]
        if self._is_horizontal:
            width = min(self._to_pixels(spacing), self._length) - 4
        else:
            width = self._max_label_width
        return [elide(self._axis.categories[round(value)], self._metrics, width) for value in values]

    def _category_ticks(self, categories: tuple[str, ...], low: float, high: float) -> TickLevels:
        line_height = self._metrics.height()
        first = max(0, math.ceil(low))
        last = min(len(categories) - 1, math.floor(high))
        min_distance = 0.9 * line_height
        if self._is_horizontal:  # long names are elided rather than left out
            visible = categories[first : max(first, last + 1)]
            min_distance = min(self._max_text_width(visible[:50]) + 6, 2.2 * line_height)
        stride = math.ceil(min_distance / self._to_pixels(1))
        values: list[float] = list(range(math.ceil(first / stride) * stride, last + 1, stride))
        middle = (low + high) / 2
        if not values and 0 <= round(middle) < len(categories):  # zoomed in on a part of one cell
            values = [middle]
        return [(stride, values)]

    def _date_ticks(self, low: float, high: float) -> TickLevels:
        """Return ticks in the finest date unit whose labels fit, and remember it for `tickStrings`."""
        start = _to_date(low)
        stop = _to_date(high)
        for unit, (spec, max_units, sample) in _DATE_TICKS.items():
            self._date_unit = unit
            min_seconds = DAY_SPACING * self._min_tick_distance([sample]) / self._to_pixels(1)
            if min_seconds < max_units * spec.spacing:
                break
        if self._date_unit == "M":  # months are counted from January, so that panning does not change them
            start = start.astype("datetime64[Y]").astype("datetime64[s]")
        seconds, _stride = spec.makeTicks(float(start.astype(int)), float(stop.astype(int)), min_seconds)
        days = (seconds - _DAY_ZERO.astype(int)) / DAY_SPACING
        return [(1, days[days >= low].tolist())]

    @property
    def _length(self) -> float:
        """The length of the axis in pixels."""
        return max(1, self.size().width() if self._is_horizontal else self.size().height())

    def _to_pixels(self, distance: float) -> float:
        low, high = self.range
        return distance / (high - low) * self._length

    def _min_tick_distance(self, labels: Iterable[str]) -> float:
        """Return the minimum distance in pixels between two ticks with such labels."""
        line_height = self._metrics.height()
        return self._max_text_width(labels) + 0.8 * line_height if self._is_horizontal else 1.4 * line_height

    def _max_text_width(self, labels: Iterable[str]) -> float:
        return max(map(self._metrics.horizontalAdvance, labels), default=0)


def _to_date(days: float) -> np.datetime64:
    return _DAY_ZERO + np.timedelta64(round(min(max(days, FIRST_DAY), LAST_DAY) * DAY_SPACING), "s")


def _number_label(value: float, spacing: float) -> str:
    """Return a tick's label with all the digits that tell ticks apart. pyqtgraph would write only six."""
    exact = (Decimal(f"{spacing:.0e}") * round(value / spacing)).normalize()
    text = f"{exact:f}" if -7 < exact.adjusted() < 13 else f"{exact:e}"
    return text.replace("-", "−")
