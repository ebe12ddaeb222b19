"""pyqtgraph's view box as the plot uses it, and the base of the items that are drawn in one."""

import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import MouseDragEvent
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QGraphicsItem, QGraphicsSceneWheelEvent

from gui.panels.plot.style import PlotStyle
from gui.plotting.view_transform import ViewRange, ViewTransform
from gui.theme.appearance import current_theme
from gui.widgets.factories import set_relative_font

# With a limit, pyqtgraph drops pointer moves, and takes a quick drag for a click.
pg.setConfigOption("mouseRateLimit", 0)

_WHEEL_SCALE_FACTOR = -0.075  # a notch zooms by about a fifth


class PlotViewBox(pg.ViewBox):  # type: ignore[misc]
    """A view box that any mouse button pans, and whose ranges are exactly those that it is given."""

    # The mouse has panned or zoomed. This carries the view range, and whether a drag is still going on.
    moved = Signal(object, bool)

    def __init__(self, border: object, is_interactive: bool = True) -> None:
        super().__init__(border=border, enableMouse=is_interactive, enableMenu=False)
        self.state["wheelScaleFactor"] = _WHEEL_SCALE_FACTOR
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIsFocusable, False)  # the canvas handles the keys
        self.borderRect.hide()  # this second copy of the border would cover the outermost pixels
        self.disableAutoRange()
        self.setMinimumSize(8, 8)

    @property
    def view_transform(self) -> ViewTransform:
        """The transform from data values to the pixels of the graphics scene, and back."""
        (left, right), (bottom, top) = self.viewRange()
        return ViewTransform(self.mapRectToScene(self.rect()), ((left, right), (bottom, top)))

    def set_view_range(self, view_range: ViewRange) -> None:
        self.setRange(xRange=view_range[0], yRange=view_range[1], padding=0)

    def mouseDragEvent(self, event: MouseDragEvent, axis: int | None = None) -> None:
        if not any(self.mouseEnabled()):
            return
        if event.button() is Qt.MouseButton.RightButton:  # pyqtgraph would zoom with this button
            event.accept()
            shift = event.lastScenePos() - event.scenePos()
            x_step, y_step = self.view_transform.pixel_size
            self.translateBy(x=shift.x() * x_step, y=-shift.y() * y_step)
        else:
            super().mouseDragEvent(event, axis)
        self.moved.emit(self.view_transform.view_range, not event.isFinish())

    def wheelEvent(self, event: QGraphicsSceneWheelEvent, axis: int | None = None) -> None:
        super().wheelEvent(event, axis)
        self.moved.emit(self.view_transform.view_range, False)


class PixelItem(pg.GraphicsObject):  # type: ignore[misc]
    """An item that covers a view box and paints in pixels, so that zooming leaves its sizes alone."""

    def __init__(self, view_box: PlotViewBox) -> None:
        super().__init__()
        self.view_box = view_box
        self._bounds = view_box.rect()
        self.setParentItem(view_box)
        view_box.sigResized.connect(self._follow_resize)

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, *_options: object) -> None:
        transform = self.view_box.view_transform
        painter.translate(-transform.rect.topLeft())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.paint_in(painter, transform)

    def paint_in(self, painter: QPainter, transform: ViewTransform) -> None:
        """Paint the item, in the pixels that `transform` maps values to."""
        raise NotImplementedError

    def _follow_resize(self) -> None:
        self.prepareGeometryChange()
        self._bounds = self.view_box.rect()


class PlotGraphicsView(pg.GraphicsView):  # type: ignore[misc]
    """A view that leaves dropped files, and keys that it has no use for, to the window."""

    def __init__(self, name: str) -> None:
        super().__init__(background=None)
        self.setAccessibleName(name)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.scene().contextMenu.pop().setParent(None)  # pyqtgraph's own export, which is never offered
        set_relative_font(self, 0.92)

    def plot_style(self) -> PlotStyle:
        return PlotStyle(current_theme(), self.font(), self.devicePixelRatioF())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()


def clear_layout(layout: pg.GraphicsLayout) -> None:
    """Remove a layout's items and delete them, rather than leave that to the garbage collector."""
    items = list(layout.items)
    layout.clear()
    for item in items:
        item.deleteLater()
