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
_MAX_SHARE_OF_WIDTH = 0.48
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
            item = QListWidgetItem(self._swatch(series), " ".join(name.split()), self)
            item.setToolTip(plain_tooltip(name))

    def fit_into(self, room: QSize) -> None:
        """Choose the rows and columns for a chart whose whole size, with the legend, is `room`."""
        items = [self.item(row) for row in range(self.count())]
        if not items:
            return
        metrics = self.fontMetrics()
        height = room.height() - self.horizontalScrollBar().sizeHint().height()
        max_rows = max(height // metrics.height(), 1)
        columns = math.ceil(len(items) / max_rows)
        rows = math.ceil(len(items) / columns)
        row_height = min(max(height // rows, metrics.height()), metrics.height() + 4)

        max_width = int(room.width() * _MAX_SHARE_OF_WIDTH)
        text_width = max(metrics.horizontalAdvance(item.text()) for item in items)
        column_width = min(
            text_width + _SWATCH_SIZE.width() + _ENTRY_PADDING,
            max(max_width // columns - 1, _MIN_COLUMN_WIDTH * metrics.height()),
        )
        for item in items:
            item.setSizeHint(QSize(column_width, row_height))
        self.setFixedWidth(min(columns * column_width + 1, max_width))
        self.setMaximumHeight(rows * row_height + room.height() - height + 1)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def leaveEvent(self, event: QEvent) -> None:
        self.series_hovered.emit(None)

    def _swatch(self, series: Series) -> QIcon:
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
