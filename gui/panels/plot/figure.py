"""A scene as pyqtgraph items: a grid of panes that share one view. The screen and files both show this."""

import math

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QFont, QFontMetricsF
from PySide6.QtWidgets import QGraphicsSimpleTextItem

from gui.panels.plot.axis_item import ColumnAxisItem, elide
from gui.panels.plot.overlay_items import BackgroundOverlayItem, ForegroundOverlayItem
from gui.panels.plot.points import MAX_MARKERS
from gui.panels.plot.points_item import PointsItem
from gui.panels.plot.scene import Pane, Scene
from gui.panels.plot.style import PlotStyle
from gui.panels.plot.view_box import PlotViewBox, clear_layout
from gui.plotting.view_transform import ViewRange

_MIN_ASPECT_RATIO = 1.15  # of a pane; below it, a further row of panes is better
_PANE_SPACING = 10  # pixels
_MAX_EXPORTED_MARKERS = 20_000
_STALE_OPACITY = 0.3
_MAX_MAGNIFICATION = 40  # past this, the old regions are no guide to the new


class PaneView(PlotViewBox):
    """The view box that shows one model's regions, overlays and points."""

    def __init__(self, style: PlotStyle) -> None:
        super().__init__(style.theme.line)
        self.content: tuple[Scene, Pane] | None = None
        self._regions = pg.ImageItem(axisOrder="row-major")
        self.addItem(self._regions, ignoreBounds=True)
        self._background_overlays = BackgroundOverlayItem(self, style)
        self._points = PointsItem(self, style, _MAX_EXPORTED_MARKERS if style.is_export else MAX_MARKERS)
        self._foreground_overlays = ForegroundOverlayItem(self, style)

    def set_content(self, content: tuple[Scene, Pane] | None, fades_stale: bool) -> None:
        """Show one pane of a scene, or nothing. With `fades_stale`, a stale model's regions are faint."""
        self.content = content
        pane = content[1] if content else None
        self._background_overlays.set_content(content)
        self._foreground_overlays.set_content(content)
        self._points.set_points(pane.points if pane else None)
        if pane is None or pane.regions is None:
            self._regions.clear()
            return
        (left, right), (bottom, top) = pane.regions.view_range
        self._regions.setImage(pane.regions.rgba, autoLevels=False)
        self._regions.setRect(left, top, right - left, bottom - top)
        self._regions.setOpacity(_STALE_OPACITY if pane.is_stale and fades_stale else 1)

    def set_view_range(self, view_range: ViewRange) -> None:
        super().set_view_range(view_range)
        if self.content and self.content[1].regions:
            transform = self.view_transform
            box = transform.to_pixel_rect(self.content[1].regions.view_range)
            is_in_view = box.intersects(transform.rect)
            self._regions.setVisible(is_in_view and box.width() < _MAX_MAGNIFICATION * transform.rect.width())


class _PaneTitle(pg.GraphicsWidget):  # type: ignore[misc]
    """A plain-text title that, unlike pyqtgraph's label, never widens its column."""

    def __init__(self, style: PlotStyle) -> None:
        super().__init__()
        self._theme = style.theme
        font = QFont(style.font)
        font.setWeight(QFont.Weight.DemiBold)
        self._metrics = QFontMetricsF(font)
        self._text = QGraphicsSimpleTextItem(self)
        self._text.setFont(font)
        self._text.setPos(0, 2)
        self.setFixedHeight(math.ceil(self._metrics.height()) + 4)

    def set_title(self, title: str, is_highlighted: bool) -> None:
        self._text.setText(elide(title, self._metrics, self.width()))
        self._text.setBrush(self._theme.colour("accent" if is_highlighted else "ink"))


class Figure(pg.GraphicsLayout):  # type: ignore[misc]
    """A grid with one pane for each model. Only the panes at the left and at the bottom have axes."""

    pane_added = Signal(object)  # a PaneView

    def __init__(self) -> None:
        super().__init__()
        self.panes: list[PaneView] = []
        self._titles: list[_PaneTitle] = []
        self._x_axes: list[ColumnAxisItem] = []
        self._y_axes: list[ColumnAxisItem] = []
        self._built_for: object = None  # the arguments of the latest `_build`
        self.setContentsMargins(2, 6, _PANE_SPACING, 3)
        self.setSpacing(0)

    def show_scene(
        self,
        scene: Scene | None,
        view_range: ViewRange,
        area: QRectF,
        style: PlotStyle,
        fades_stale: bool = False,
    ) -> None:
        """Lay the scene out in an area. Without a scene there is one empty pane, whose size can be read."""
        n_panes = len(scene.panes) if scene else 1
        n_columns = _best_column_count(n_panes, area)
        grid_key = (n_panes, n_columns, style)
        if grid_key != self._built_for:
            self._built_for = grid_key
            self._build(*grid_key)
        self.setGeometry(area)
        self.setVisible(scene is not None)
        if scene is None:
            self.panes[0].set_content(None, fades_stale)
            for item in (*self._x_axes, *self._y_axes):
                item.set_axis(None)
            self.layout.activate()
            return
        for view, pane in zip(self.panes, scene.panes, strict=True):
            view.set_content((scene, pane), fades_stale)
            view.set_view_range(view_range)
        for item in self._x_axes:
            item.set_axis(scene.axes[0])
        self.layout.activate()
        for item in self._y_axes:
            item.set_axis(scene.axes[1])
            item.fit_width(area.width() / 3)
        self.layout.activate()
        self._snap_to_pixels(area, n_columns)
        for title, pane in zip(self._titles, scene.panes, strict=False):
            is_highlighted = pane is scene.selected_pane and not style.is_export
            title.set_title(pane.title, is_highlighted)

    def _snap_to_pixels(self, area: QRectF, n_columns: int) -> None:
        """Give up the pixels that the panes cannot share evenly, so that their regions are not resampled."""
        size = self.panes[0].size()
        spare_width = round(size.width() % 1 * n_columns)
        spare_height = round(size.height() % 1 * math.ceil(len(self.panes) / n_columns))
        self.setGeometry(area.adjusted(0, 0, -spare_width, -spare_height))
        self.layout.activate()

    def _build(self, n_panes: int, n_columns: int, style: PlotStyle) -> None:
        """Fill the grid: the y axes take its first column, and each row of panes has a row of titles."""
        clear_layout(self)
        self.panes = [PaneView(style) for _ in range(n_panes)]
        self._titles = []
        self._x_axes = []
        self._y_axes = []
        for index, view in enumerate(self.panes):
            row = 2 * (index // n_columns) + 1
            column = index % n_columns + 1
            self.addItem(view, row, column)
            self.layout.setColumnSpacing(column, _PANE_SPACING if column < n_columns else 0)
            if n_panes > 1:
                self._titles.append(_PaneTitle(style))
                self.addItem(self._titles[-1], row - 1, column)
            if column == 1:
                self._y_axes.append(ColumnAxisItem("left", view, style.theme, style.font))
                self.addItem(self._y_axes[-1], row, 0)
            if index + n_columns >= n_panes:
                is_above_empty_cell = index // n_columns < (n_panes - 1) // n_columns
                self._x_axes.append(ColumnAxisItem("bottom", view, style.theme, style.font))
                self.addItem(self._x_axes[-1], row + 1, column, rowspan=2 if is_above_empty_cell else 1)
            self.pane_added.emit(view)


def _best_column_count(n_panes: int, area: QRectF) -> int:
    """Return the number of columns that makes the panes largest."""

    def pane_height(n_columns: int) -> float:
        n_rows = math.ceil(n_panes / n_columns)
        return min(area.width() / n_columns / _MIN_ASPECT_RATIO, area.height() / n_rows)

    return max(range(1, n_panes + 1), key=pane_height)
