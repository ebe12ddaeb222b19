"""A chart's legend. pyqtgraph's own covers the curves, reads names as HTML and cannot wrap to fit."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QLineF, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from engine.messages import _, format_argument
from engine.working.chart import Series
from gui.plotting.chart_style import series_colour, series_pen
from gui.widgets.factories import plain_tooltip

_SWATCH_SIZE = QSize(20, 10)
_ENTRY_PADDING = 16  # pixels
_MAX_WIDTH_FRACTION = 0.48
_MIN_COLUMN_WIDTH = 7  # in line heights


class ChartLegend(QListWidget):
    """Lists the series in as many columns as their number needs, and scrolls if those are too wide."""

    series_hovered = Signal(object)  # the series' index, or None when the pointer leaves

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("Legend"))
        self.setFrameShape(QListWidget.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setWrapping(True)
        self.setIconSize(_SWATCH_SIZE)
        self.setMouseTracking(True)
        self.entered.connect(lambda index: self.series_hovered.emit(index.row()))
        self.viewportEntered.connect(lambda: self.series_hovered.emit(None))

    def show_series(self, all_series: Sequence[Series]) -> None:
        self.clear()
        for series in all_series:
            name = format_argument(series.name)
            item = QListWidgetItem(self._draw_swatch(series), " ".join(name.split()), self)
            item.setToolTip(plain_tooltip(name))

    def fit_into(self, view_size: QSize) -> None:
        """Choose the rows and columns for a chart whose whole size, with the legend, is `view_size`."""
        items = [self.item(row) for row in range(self.count())]
        if not items:
            return
        metrics = self.fontMetrics()
        height = view_size.height() - self.horizontalScrollBar().sizeHint().height()
        max_rows = max(height // metrics.height(), 1)
        n_columns = math.ceil(len(items) / max_rows)
        n_rows = math.ceil(len(items) / n_columns)
        row_height = min(max(height // n_rows, metrics.height()), metrics.height() + 4)

        max_width = int(view_size.width() * _MAX_WIDTH_FRACTION)
        text_width = max(metrics.horizontalAdvance(item.text()) for item in items)
        column_width = min(
            text_width + _SWATCH_SIZE.width() + _ENTRY_PADDING,
            max(max_width // n_columns - 1, _MIN_COLUMN_WIDTH * metrics.height()),
        )
        for item in items:
            item.setSizeHint(QSize(column_width, row_height))
        self.setFixedWidth(min(n_columns * column_width + 1, max_width))
        self.setMaximumHeight(n_rows * row_height + view_size.height() - height + 1)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def leaveEvent(self, event: QEvent) -> None:
        self.series_hovered.emit(None)

    def _draw_swatch(self, series: Series) -> QIcon:
        ratio = self.devicePixelRatioF()
        pixmap = QPixmap(_SWATCH_SIZE * ratio)
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(Qt.GlobalColor.transparent)
        middle = _SWATCH_SIZE.height() / 2
        line = QLineF(0, middle, _SWATCH_SIZE.width(), middle)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(series_pen(series))
            painter.drawLine(line)
            if series.style in ("dots", "marked"):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(series_colour(series))
                painter.drawEllipse(line.center(), 3, 3)
        return QIcon(pixmap)
