"""Draws what it is given: regions, points and a step's marks. It knows no model."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QResizeEvent
from PySide6.QtWidgets import QWidget

from engine.arrays import Flags, Floats, Ints
from engine.digits import date_text
from engine.messages import _
from engine.table.column import Kind
from engine.working.step import Area, Cut, Mark
from gui.look import theme
from gui.plot.axes import Axis, Span, jittered
from gui.plot.colouring import shades
from gui.theme import class_colour, class_marker
from gui.widgets import stack_in

MOST_POINTS = 20_000
_REACH = 9  # pixels within which the pointer is on a point
_LONGEST_TICK = 18  # characters
_FADED = 77  # of 255


class _Scale(pg.AxisItem):  # type: ignore[misc]
    """Numbers, dates or the names of categories along one side."""

    axis: Axis | None = None

    def tickValues(self, low: float, high: float, pixels: float) -> Any:
        if self.axis is None or self.axis.is_number:
            levels = super().tickValues(low, high, pixels / 2 if self._shows_dates else pixels)
            return levels[:1] if self._shows_dates else levels[:2]
        first, last = max(0, int(np.ceil(low))), min(len(self.axis.column.categories) - 1, int(high // 1))
        room = (
            18
            if self.orientation == "left"
            else 8 * max(map(len, self.tickStrings(range(first, min(last, first + 50) + 1), 1, 1)), default=1)
            + 8
        )
        return [(1, list(range(first, last + 1, max(1, int(np.ceil(room * (high - low) / max(pixels, 1)))))))]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if self.axis is not None and not self.axis.is_number:
            names = [" ".join(self.axis.column.categories[int(value)].split()) for value in values]
            return [name if len(name) <= _LONGEST_TICK else f"{name[:8]}…{name[-9:]}" for name in names]
        if self._shows_dates:
            return [date_text(value) if 0 < value < 2_900_000 else "" for value in values]
        return [f"{round(value / spacing) * spacing + 0.0:.12g}" for value in values]

    @property
    def _shows_dates(self) -> bool:
        return self.axis is not None and self.axis.column.kind is Kind.DATE


class Canvas(QWidget):
    view_changed = Signal()
    hovered = Signal(object)  # a row, or None
    clicked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.axes: tuple[Axis, Axis] | None = None
        self.rows: Ints = np.empty(0, np.intp)  # those that are drawn
        self._x: Floats = np.empty(0)
        self._y: Floats = np.empty(0)
        self._marks: Sequence[Mark] = ()
        self._scales = (_Scale("bottom"), _Scale("left"))
        self.plot = pg.PlotWidget(
            axisItems={scale.orientation: scale for scale in self._scales}, enableMenu=False
        )
        self.plot.setAccessibleName(_("Plot"))
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.hideButtons()
        self.plot.viewport().installEventFilter(self)
        self.plot.getPlotItem().setContentsMargins(2, 2, 12, 2)
        self.view = self.plot.getViewBox()
        self.view.disableAutoRange()
        self._regions = pg.ImageItem(axisOrder="row-major")
        self._area, self._cuts = pg.PlotCurveItem(connect="pairs"), pg.PlotCurveItem(connect="pairs")
        self._points, self._rings = pg.ScatterPlotItem(), pg.ScatterPlotItem()
        for item in (self._regions, self._area, self._cuts, self._points, self._rings):
            self.view.addItem(item, ignoreBounds=True)
        stack_in(self, self.plot)
        self.view.sigRangeChanged.connect(self._moved)
        self.view.sigResized.connect(self._moved)
        self.plot.scene().sigMouseMoved.connect(lambda position: self.hovered.emit(self._row_at(position)))
        self.plot.scene().sigMouseClicked.connect(
            lambda click: self.clicked.emit(self._row_at(click.scenePos()))
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The scene has no tips of its own, and asking it for one would hide the hovered row's."""
        return event.type() is QEvent.Type.ToolTip

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._name_axes()

    def show_axes(self, across: Axis, up: Axis) -> None:
        self.axes = (across, up)
        self.plot.setBackground(theme().paper)
        for scale, axis in zip(self._scales, self.axes, strict=True):
            scale.axis = axis
            scale.enableAutoSIPrefix(False)
            scale.setPen(theme().line)
            scale.setTextPen(theme().muted)
        self._name_axes()
        self._x, self._y = jittered(across, up)
        rows = np.flatnonzero(~np.isnan(self._x) & ~np.isnan(self._y))
        self.rows = rows[:: max(1, -(-len(rows) // MOST_POINTS))]

    def fit(self) -> None:
        if self.axes:
            self.view.setRange(xRange=self.axes[0].full_span(), yRange=self.axes[1].full_span(), padding=0)

    def show_points(self, colour_places: Ints, is_marked: Flags, are_classes: bool) -> None:
        """The arrays are for every row of the table; a place of -1 is a row with no answer."""
        rows = self.rows[np.argsort(is_marked[self.rows], kind="stable")]  # marked ones on top
        styles, style = np.unique(2 * colour_places[rows] + is_marked[rows], return_inverse=True)
        places, marked = np.divmod(styles, 2)
        colour_of = class_colour if are_classes else shades().__getitem__
        colours = [colour_of(place) if place >= 0 else theme().colour("muted") for place in places]
        brushes = np.array(list(map(_brush, colours, marked)), object)
        symbols = np.array(
            [class_marker(place * are_classes) if place >= 0 else "x" for place in places], object
        )
        outline = pg.mkPen(theme().paper if len(rows) < 2000 else None, width=0.7)
        self._points.setData(
            self._x[rows],
            self._y[rows],
            brush=brushes[style],
            symbol=symbols[style],
            size=self._point_size,
            pen=outline,
        )

    def show_chosen(self, rows: Ints) -> None:
        rows = np.intersect1d(rows, self.rows)
        pen = pg.mkPen(theme().ink, width=1.6)
        self._rings.setData(
            self._x[rows], self._y[rows], size=self._point_size + 8, pen=pen, brush=None, symbol="o"
        )

    def show_regions(self, image: NDArray[np.uint8] | None, where: QRectF | None = None) -> None:
        if image is None:
            self._regions.clear()
        else:
            self._regions.setImage(image, levels=None, autoLevels=False, rect=where)

    def show_marks(self, marks: Sequence[Mark]) -> None:
        self._marks = marks
        cuts = [mark for mark in marks if isinstance(mark, Cut)]
        areas = [mark for mark in marks if isinstance(mark, Area) and mark.conditions]
        style = Qt.PenStyle.SolidLine if all(cut.is_final for cut in cuts) else Qt.PenStyle.DashLine
        for item, ends, pen in (
            (
                self._cuts,
                [end for cut in cuts for end in self._cut_ends(cut)],
                pg.mkPen(theme().ink, width=2, style=style),
            ),
            (
                self._area,
                [end for area in areas for end in self._area_ends(area)],
                pg.mkPen(theme().accent, width=2),
            ),
        ):
            xs, ys = np.array(ends).reshape(-1, 2).T
            item.setData(xs, ys, pen=pen, connect="pairs")

    def spans(self) -> tuple[Span, Span]:
        (left, right), (bottom, top) = self.view.viewRange()
        return (left, right), (bottom, top)

    def pixel_centres(self) -> tuple[Floats, Floats]:
        xs, ys = (
            low + (high - low) * (np.arange(count := max(int(pixels), 1)) + 0.5) / count
            for (low, high), pixels in zip(self.spans(), (self.view.width(), self.view.height()), strict=True)
        )
        return xs, ys

    def position_of(self, row: int) -> QPointF:
        return QPointF(self._x[row], self._y[row])

    @property
    def _point_size(self) -> int:
        return (
            12 if len(self.rows) <= 50 else 9 if len(self.rows) <= 600 else 6 if len(self.rows) <= 5000 else 4
        )

    def _name_axes(self) -> None:
        for scale, axis, room in zip(
            self._scales, self.axes or (), (self.width(), self.height()), strict=False
        ):
            name = self.fontMetrics().elidedText(axis.column.name, Qt.TextElideMode.ElideMiddle, room - 70)
            scale.setLabel(html.escape(name), color=theme().ink)

    def _moved(self) -> None:
        self.show_marks(self._marks)
        self.view_changed.emit()

    def _cut_ends(self, cut: Cut) -> list[tuple[float, float]]:
        if self.axes is None:
            return []
        (across, up), (wide, tall) = self.axes, self.spans()
        upright = [
            (x, y) for x in across.edges(cut.edge) for span in up.spans(cut.within, tall) for y in span
        ]
        return upright + [
            (x, y) for y in up.edges(cut.edge) for span in across.spans(cut.within, wide) for x in span
        ]

    def _area_ends(self, area: Area) -> list[tuple[float, float]]:
        if self.axes is None:
            return []
        wide, tall = (
            axis.spans(area.conditions, span) for axis, span in zip(self.axes, self.spans(), strict=True)
        )
        return [
            end
            for xs in wide
            for ys in tall
            for end in (*((x, y) for x in xs for y in ys), *((x, y) for y in ys for x in xs))
        ]

    def _row_at(self, position: QPointF) -> int | None:
        if not len(self.rows) or not self.view.sceneBoundingRect().contains(position):
            return None
        point, (width, height) = self.view.mapSceneToView(position), self.view.viewPixelSize()
        distances = np.hypot(
            (self._x[self.rows] - point.x()) / width, (self._y[self.rows] - point.y()) / height
        )
        return int(self.rows[distances.argmin()]) if distances.min() <= _REACH else None


def _brush(colour: QColor, is_marked: bool) -> QBrush:
    return QBrush(QColor(colour.red(), colour.green(), colour.blue(), 255 if is_marked else _FADED))
