"""The widget that shows a `Chart`, with a title, a legend and a read-out of the point under the pointer."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from engine.formatting import format_percent, format_rounded, format_significant
from engine.messages import _, format_argument
from engine.working.chart import Chart, Series
from gui.plotting.chart_legend import ChartLegend
from gui.widgets.brief_label import BriefLabel
from gui.widgets.factories import make_button, make_label, set_relative_font
from gui.widgets.keys import key_name

if TYPE_CHECKING:
    from gui.plotting.chart_canvas import ChartCanvas

_READOUT_OFFSET = 12  # pixels from its point
_RESTYLING_EVENTS = (QEvent.Type.StyleChange, QEvent.Type.FontChange)


class ChartView(QWidget):
    """Shows one chart at a time. It imports pyqtgraph and draws only once it is visible.

    An inline chart is a small figure in a page that scrolls. It has no legend, grid or axis titles, and
    the wheel zooms it only with Ctrl. `decimals` rounds y values; by default they get four digits.
    """

    _pick_ended = Signal()

    def __init__(self, is_inline: bool = False, decimals: int | None = None) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.canvas: ChartCanvas | None = None
        self._is_inline = is_inline
        self._decimals = decimals
        self._marker: tuple[float, float] | None = None
        self._pick: Callable[[float, float], object] | None = None
        self._needs_drawing = False

        scale = 0.88 if is_inline else 0.92
        self._title = BriefLabel("muted" if is_inline else "", scale)
        self._title.setContentsMargins(0 if is_inline else 8, 2, 0, 0)
        self._legend = ChartLegend()
        self._readout = make_label(style_name="readout", scale=scale)
        self._readout.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._reset_button = make_button(_("Reset the zoom"), self._reset_zoom)
        self._reset_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for widget in (self._legend, self._readout, self._reset_button):
            set_relative_font(widget, scale)
            widget.setParent(self)
            widget.hide()
        self._layout = QGridLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(0)
        self._layout.addWidget(self._title, 0, 0)
        self._layout.addWidget(
            self._reset_button, 1, 0, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight
        )
        self._layout.addWidget(self._legend, 0, 1, 2, 1)
        self._layout.setRowStretch(1, 1)
        self._layout.setColumnStretch(0, 1)
        if is_inline:
            self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def show_chart(self, chart: Chart | None, needs_title: bool = True) -> None:
        """Replace the chart, and take away its marker. A low window shows only a title that is needed."""
        self.chart = chart
        self._marker = None
        title = chart.title.text() if chart else ""
        self.setAccessibleName(title)
        if chart and chart.title == chart.x_label and not self._is_inline:
            title = ""
        self._title.set_texts(title, title if needs_title else "")
        if chart and self._is_inline:
            n_lines = 7 if len(chart.series) == 1 else 10
            self._layout.setRowMinimumHeight(1, n_lines * self.fontMetrics().height())
        self._redraw()

    def show_marker(self, x: float, y: float) -> None:
        """Ring the point that the user has picked."""
        self._marker = (x, y)
        if self.canvas and not self._needs_drawing:
            self.canvas.show_marker(x, y)

    def on_pick(
        self, pick: Callable[[float, float], object], end: Callable[[], object] = lambda: None
    ) -> None:
        """Call `pick(x, y)` as the left button is pressed or dragged, and `end` when it is let go.

        That button then does not pan.
        """
        self._pick = pick
        self._pick_ended.connect(end)

    def minimumSizeHint(self) -> QSize:
        """Return no minimum width. The legend's width follows the view's, so it must not limit it."""
        return QSize(0, self._layout.rowMinimumHeight(1))

    def showEvent(self, event: QShowEvent) -> None:
        if self._needs_drawing:
            self._redraw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._legend.fit_into(self.size())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in _RESTYLING_EVENTS and self.canvas:
            self._redraw()

    def _redraw(self) -> None:
        self._needs_drawing = not self.isVisible()
        if self._needs_drawing:
            return
        chart = self.chart
        self._readout.hide()
        if chart is None or not chart.series:
            self._legend.hide()
            self._reset_button.hide()
            if self.canvas:
                self.canvas.hide()
            return
        canvas = self.canvas or self._build_canvas()
        highlight_labels = None
        if chart.highlighted is not None:
            highlight_labels = self._point_texts(chart, chart.series[0], chart.highlighted)
        canvas.pick = self._pick
        canvas.setAccessibleName(self.accessibleName())
        canvas.draw(chart, self._title.font(), highlight_labels)
        if self._marker:
            canvas.show_marker(*self._marker)
        canvas.show()
        if not self._is_inline:
            self._legend.show_series(chart.series)
            self._legend.fit_into(self.size())
            self._legend.setVisible(len(chart.series) > 1 or not chart.is_percent_y)

    def _build_canvas(self) -> "ChartCanvas":
        from gui.plotting.chart_canvas import ChartCanvas  # importing pyqtgraph would slow the launch

        self.canvas = ChartCanvas(self._is_inline)
        self.canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.canvas.point_hovered.connect(self._show_readout)
        self.canvas.pick_ended.connect(self._pick_ended)
        self.canvas.zoom_changed.connect(self._reset_button.setVisible)
        self._legend.series_hovered.connect(self.canvas.emphasise)
        self._layout.addWidget(self.canvas, 1, 0)
        self.canvas.lower()
        return self.canvas

    def _reset_zoom(self) -> None:
        if self.canvas:
            self.canvas.reset_zoom()

    def _point_texts(self, chart: Chart, series: Series, index: int) -> tuple[str, str]:
        """Return a point's x and y as the user reads them."""
        x = float(series.xs[index])
        y = float(series.ys[index])
        if chart.x_categories:
            x_text = chart.x_categories[round(x)]
        else:
            format_x = chart.x_kind.format_value if chart.x_kind else format_significant
            x_text = format_x(x)
        return x_text, self._y_text(y)

    def _y_text(self, y: float) -> str:
        if self.chart and self.chart.is_percent_y:
            return format_percent(y)
        return format_significant(y) if self._decimals is None else format_rounded(y, self._decimals)

    def _show_readout(self, point: tuple[int, int] | None) -> None:
        if point is None or self.chart is None or self.canvas is None:
            self._readout.hide()
            return
        series_index, index = point
        series = self.chart.series[series_index]
        x_text, y_text = self._point_texts(self.chart, series, index)
        if series.y_errors is not None:
            y_text += f" ± {self._y_text(float(series.y_errors[index]))}"
        lines = [format_argument(series.name)] if len(self.chart.series) > 1 else []
        lines.append(_("{label}: {value}", label=self.chart.x_label, value=x_text))
        lines.append(_("{label}: {value}", label=self.chart.y_label, value=y_text))
        if self._is_inline:
            lines.append(_("{modifier}wheel zooms.", modifier=key_name("Ctrl+")))
        self._readout.setText("\n".join(lines))
        self._readout.adjustSize()
        position = self.canvas.position_of(series.xs[index], series.ys[index]).toPoint()
        self._move_readout_beside(self.canvas.pos() + position)
        self._readout.show()
        self._readout.raise_()

    def _move_readout_beside(self, point: QPoint) -> None:
        size = self._readout.size()
        left = point.x() + _READOUT_OFFSET
        if left + size.width() > self.width():
            left = point.x() - _READOUT_OFFSET - size.width()
        top = min(point.y() + _READOUT_OFFSET, self.height() - size.height())
        self._readout.move(max(left, 0), max(top, 0))
