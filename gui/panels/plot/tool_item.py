"""The item on top of a pane that turns mouse events into gestures, cursors and tooltips."""

from collections.abc import Callable

from pyqtgraph.GraphicsScene.mouseEvents import MouseClickEvent
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QApplication,
    QGraphicsSceneHoverEvent,
    QGraphicsSceneMouseEvent,
    QGraphicsSceneWheelEvent,
    QToolTip,
)

from engine.preprocessing.schema import InputValue
from gui.panels.plot import gestures
from gui.panels.plot.captions import row_description
from gui.panels.plot.controller import PlotController
from gui.panels.plot.figure import PaneView
from gui.panels.plot.gestures import Gesture, Press
from gui.panels.plot.overlay_items import QUERY_RADIUS, query_position
from gui.panels.plot.regions import ThresholdHandle
from gui.panels.plot.scene import Pane
from gui.panels.plot.tools import Tool
from gui.panels.plot.view_box import PixelItem
from gui.plotting.view_transform import ViewTransform
from gui.widgets.factories import plain_tooltip

_MAX_DRAGGABLE_POINTS = 600  # among more, a drag could never find a free spot from which to pan
_TOOLTIP_DELAY_MS = 40  # making a tooltip costs more than finding its point
_ADD_TO_SELECTION_KEYS = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_AREA_GESTURES = {Tool.BOX: gestures.BoxSelect, Tool.LASSO: gestures.LassoSelect, Tool.ERASE: gestures.Erase}


class ToolItem(PixelItem):
    """Starts the current tool's gesture at a press. If the tool has none, pyqtgraph pans the view."""

    def __init__(
        self,
        view: PaneView,
        controller: PlotController,
        tool: Callable[[], Tool],
        brush_value: Callable[[], InputValue],
    ) -> None:
        super().__init__(view)
        self.gesture: Gesture | None = None
        self._view = view
        self._controller = controller
        self._tool = tool
        self._brush_value = brush_value
        self._pointer: QPointF | None = None
        self._pointer_on_screen = QPoint()
        self._handle: ThresholdHandle | None = None
        self._tooltip_delay = QTimer(self, singleShot=True, interval=_TOOLTIP_DELAY_MS)
        self._tooltip_delay.timeout.connect(self._show_tooltip)
        view.sigRangeChanged.connect(self._forget_handle)
        self.setAcceptHoverEvents(True)

    def cancel(self) -> None:
        """Drop the gesture in progress without finishing it."""
        self.gesture = None
        self._forget_handle()

    def paint_in(self, painter: QPainter, transform: ViewTransform) -> None:
        if self.gesture:
            painter.setFont(self.getViewWidget().font())
            self.gesture.paint(painter)
        elif self._handle:
            gestures.paint_handle(painter, self._handle.line)
        elif self._pointer is not None and self._tool() is Tool.ERASE:
            gestures.paint_ring(painter, self._pointer, gestures.BRUSH_RADIUS)

    def mousePressEvent(self, event: QGraphicsSceneMouseEvent) -> None:
        if self.gesture:
            return
        press = self._press_at(event.scenePos(), event.modifiers())
        self._hide_tooltip()
        if press and press.pane.spec_id is not None:
            self._controller.session.selection.select_model(press.pane.spec_id)
        if press and event.button() is Qt.MouseButton.LeftButton:
            self.gesture = self._choose_gesture(press)
        if self.gesture:
            self.gesture.begin()
        else:
            event.ignore()

    def mouseMoveEvent(self, event: QGraphicsSceneMouseEvent) -> None:
        if self.gesture is None:
            return
        distance = (event.scenePos() - self.gesture.press.position).manhattanLength()
        if self.gesture.has_moved or distance >= QApplication.startDragDistance() / 2:
            self.gesture.drag(event.scenePos())
            self.update()

    def mouseReleaseEvent(self, event: QGraphicsSceneMouseEvent) -> None:
        gesture = self.gesture
        if gesture and event.button() is Qt.MouseButton.LeftButton:
            self.cancel()
            self._pointer = event.scenePos()
            gesture.finish()

    def mouseClickEvent(self, event: MouseClickEvent) -> None:
        """Select the row under a click. pyqtgraph calls this for an ignored press that did not pan."""
        press = self._press_at(event.scenePos(), event.modifiers())
        if press and event.button() is Qt.MouseButton.LeftButton:
            event.accept()
            Gesture(press).finish()

    def wheelEvent(self, event: QGraphicsSceneWheelEvent) -> None:
        event.setAccepted(self.gesture is not None)  # the view must stay still under a gesture

    def hoverMoveEvent(self, event: QGraphicsSceneHoverEvent) -> None:
        if self._view.content is None:
            return
        scene, pane = self._view.content
        tool = self._tool()
        self._pointer = event.scenePos()
        self._pointer_on_screen = event.screenPos()
        is_on_point = scene.cloud.row_at(self._view.view_transform, self._pointer) is not None
        handle = None if is_on_point else self._handle_at(pane, self._pointer)
        if handle != self._handle or tool is Tool.ERASE:
            self._handle = handle
            self.update()
        if is_on_point and tool not in (Tool.PAINT, Tool.ERASE):
            self._tooltip_delay.start()
        else:
            self._hide_tooltip()
        self.setCursor(self._cursor_shape(is_on_point))

    def hoverLeaveEvent(self, event: QGraphicsSceneHoverEvent) -> None:
        self._pointer = None
        self._forget_handle()

    def _press_at(self, position: QPointF, modifiers: Qt.KeyboardModifier) -> Press | None:
        if self._view.content is None:
            return None
        scene, pane = self._view.content
        is_adding = bool(modifiers & _ADD_TO_SELECTION_KEYS)
        return Press(self._controller, scene, pane, self._view.view_transform, QPointF(position), is_adding)

    def _choose_gesture(self, press: Press) -> Gesture | None:
        """Return the gesture that a press starts, or None if the press should pan the view."""
        tool = self._tool()
        if tool is Tool.PAINT:
            return gestures.Paint(press, self._brush_value())
        query = query_position(press.scene, press.transform)
        is_on_query = query is not None and (query - press.position).manhattanLength() < 1.4 * QUERY_RADIUS
        if tool is Tool.ASK or is_on_query:
            return gestures.Query(press)
        if press.scene.table.row_ids is not self._controller.session.document.table.row_ids:
            return None  # the table's rows have changed, and the scene has not caught up
        if tool in _AREA_GESTURES:
            return _AREA_GESTURES[tool](press)
        row = press.scene.cloud.row_at(press.transform, press.position)
        if row is not None and press.pane.points.visible(press.transform, _MAX_DRAGGABLE_POINTS) is not None:
            return gestures.MovePoint(press, row)
        handle = self._handle_at(press.pane, press.position)
        return gestures.MoveThreshold(press, handle) if handle else None

    def _handle_at(self, pane: Pane, position: QPointF) -> ThresholdHandle | None:
        is_current = pane.model is self._controller.session.results.result_for(pane.spec_id).model
        if pane.regions is None or pane.is_stale or not is_current or self._tool() is not Tool.MOVE:
            return None
        return pane.regions.handle_at(self._view.view_transform, position)

    def _forget_handle(self) -> None:
        self._handle = None
        self.update()

    def _cursor_shape(self, is_on_point: bool) -> Qt.CursorShape:
        if self._handle:
            return Qt.CursorShape.SplitHCursor if self._handle.is_vertical else Qt.CursorShape.SplitVCursor
        if self._tool() is not Tool.MOVE:
            return Qt.CursorShape.CrossCursor
        return Qt.CursorShape.PointingHandCursor if is_on_point else Qt.CursorShape.ArrowCursor

    def _show_tooltip(self) -> None:
        if self._pointer is None or self.gesture or self._view.content is None:
            return
        scene, pane = self._view.content
        row = scene.cloud.row_at(self._view.view_transform, self._pointer)
        if row is not None:
            # Qt soon asks the item for its own tooltip, and would hide this one if there were none.
            self.setToolTip(plain_tooltip(row_description(scene, pane, row)))
            QToolTip.showText(self._pointer_on_screen, self.toolTip(), self.getViewWidget())

    def _hide_tooltip(self) -> None:
        self._tooltip_delay.stop()
        self.setToolTip("")
        QToolTip.hideText()
