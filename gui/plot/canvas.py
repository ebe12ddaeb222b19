"""The widget on which a scene is shown and played with. It knows no method."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QFont,
    QFontMetricsF,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QSizePolicy, QToolTip, QWidget

from engine.features.schema import Value
from engine.messages import _
from gui.frame import Frame, Spans
from gui.look import theme
from gui.plot import gestures
from gui.plot.captions import row_description
from gui.plot.painting import MARKER_REACH, ScenePainter, query_position
from gui.plot.plotter import Plotter
from gui.plot.regions import Grip
from gui.plot.scene import Pane, Scene
from gui.plot.sheet import Sheet
from gui.widgets import ZOOM_KEYS, set_type, tip

_MOST_POINTS_GRABBED = 600  # among more, a drag could never find a free spot from which to pan
_PATIENCE = 150  # milliseconds before a stale picture fades; a quicker retraining would only flicker
_REST = 40  # milliseconds on a point before its tip is made, which costs more than finding it
_CURSOR = Qt.CursorShape
_PANNING: dict[int, tuple[float, float]] = {
    Qt.Key.Key_Left: (-0.1, 0),
    Qt.Key.Key_Right: (0.1, 0),
    Qt.Key.Key_Up: (0, -0.1),
    Qt.Key.Key_Down: (0, 0.1),
}


class Tool(Enum):
    MOVE = auto()
    BOX = auto()
    LASSO = auto()
    PAINT = auto()
    ERASE = auto()
    ASK = auto()


class Canvas(QWidget):
    def __init__(self, plotter: Plotter, brush: Callable[[], Value]) -> None:
        """`brush` gives the answer of the points that are painted."""
        super().__init__()
        self.plotter, self.tool, self._brush = plotter, Tool.MOVE, brush
        self._gesture: gestures.Gesture | None = None
        self._pointer: QPointF | None = None
        self._grip: Grip | None = None
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE)
        self._rest = QTimer(self, singleShot=True, interval=_REST)
        self._is_waiting = False
        self.setAccessibleName(_("Plot"))
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(120, 90)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        set_type(self, 0.92)
        self._patience.timeout.connect(self.update)
        self._rest.timeout.connect(self._describe)
        plotter.moved.connect(self.update)
        plotter.changed.connect(self._show_scene)
        plotter.session.document.changed.connect(self._give_up)

    @property
    def sheet(self) -> Sheet | None:
        scene = self.plotter.scene
        return (
            _sheet(QRectF(self.rect()), self.font(), scene, self.plotter.spans_for(scene)) if scene else None
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.isVisible():
            self.watch()

    def hideEvent(self, event: QHideEvent) -> None:
        self._give_up()

    def paintEvent(self, event: QPaintEvent) -> None:
        scene, sheet = self.plotter.scene, self.sheet
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme().colour("paper"))
            if scene is None or sheet is None:
                return
            ScenePainter(painter, theme(), scene, sheet, fades_stale=not self._patience.isActive()).paint()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._gesture:
                painter.setClipRect(self._gesture.frame.rect)
                self._gesture.paint(painter)
            elif self._grip:
                gestures.paint_grip(painter, self._grip.line)
            elif self._pointer is not None and self.tool is Tool.ERASE:
                gestures.paint_brush(painter, self._pointer)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._gesture is None and (sheet := self.sheet):
            pointer, factor = event.position(), 0.9985 ** event.angleDelta().y()
            frame = min(
                sheet.frames, key=lambda each: (each.nearest_inside(pointer) - pointer).manhattanLength()
            )
            centre = frame.nearest_inside(pointer)
            corners = (
                centre + (corner - centre) * factor
                for corner in (frame.rect.topLeft(), frame.rect.bottomRight())
            )
            self._grip = None
            self.plotter.look_at(frame.spans_of(QRectF(*corners)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._gesture or (found := self._under(event.position())) is None:
            return
        scene, pane, frame = found
        QToolTip.hideText()
        if pane.recipe_id is not None:
            self.plotter.session.selection.choose_model(pane.recipe_id)
        is_left = event.button() is Qt.MouseButton.LeftButton
        starter = self._starter(scene, pane, frame, event.position()) if is_left else gestures.PanOnly
        self._gesture = starter(self.plotter, scene, pane, frame, event.position())
        adding = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
        self._gesture.adds_to_selection = bool(event.modifiers() & adding)
        self._gesture.press()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position, gesture = event.position(), self._gesture
        if gesture is None:
            self._hover(position)
        elif (
            gesture.has_moved
            or (position - gesture.start).manhattanLength() >= QApplication.startDragDistance() / 2
        ):
            gesture.drag(position)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gesture, self._gesture, self._grip, self._pointer = self._gesture, None, None, event.position()
        if gesture:
            gesture.release()
            self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._gesture:
            self._give_up()
        elif event.key() == Qt.Key.Key_Delete and len(rows := self.plotter.session.selection.rows):
            gestures.erase(self.plotter, rows)
        elif event.key() == Qt.Key.Key_0:
            self.plotter.look_at(None)
        elif (sheet := self.sheet) and (view := _view_for(event, sheet.frames[0].rect)):
            self.plotter.look_at(sheet.frames[0].spans_of(view))
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = self._grip = None
        self.update()

    def watch(self) -> None:
        """Tell the plotter how large the picture is."""
        self.plotter.watch(partial(_framing, QRectF(self.rect()), self.font(), self.devicePixelRatioF()))

    def _show_scene(self) -> None:
        scene, was_waiting = self.plotter.scene, self._is_waiting
        self._is_waiting = scene is not None and any(pane.is_stale for pane in scene.panes)
        if self._is_waiting and not was_waiting:
            self._patience.start()
        self.update()

    def _give_up(self) -> None:
        self._gesture = self._grip = None
        self.plotter.abandon()
        self.update()

    def _under(self, position: QPointF) -> tuple[Scene, Pane, Frame] | None:
        scene, sheet = self.plotter.scene, self.sheet
        if scene is None or sheet is None:
            return None
        panes = zip(scene.panes, sheet.frames, strict=True)
        return next(((scene, pane, frame) for pane, frame in panes if frame.rect.contains(position)), None)

    def _starter(self, scene: Scene, pane: Pane, frame: Frame, position: QPointF) -> gestures.Starter:
        if self.tool is Tool.PAINT:
            return partial(gestures.Paint, self._brush())
        marker = query_position(scene, frame)
        if self.tool is Tool.ASK or (
            marker is not None and (marker - position).manhattanLength() < 1.4 * MARKER_REACH
        ):
            return gestures.Ask
        if scene.table.row_ids is not self.plotter.session.document.table.row_ids:
            return gestures.Pan  # the rows have changed, and the picture is about to
        if self.tool is not Tool.MOVE:
            return {Tool.BOX: gestures.Box, Tool.LASSO: gestures.Lasso, Tool.ERASE: gestures.Erase}[self.tool]
        row = scene.cloud.row_at(frame, position)
        if row is not None and pane.points.in_view(frame, _MOST_POINTS_GRABBED) is not None:
            return partial(gestures.MovePoint, row)
        grip = self._grip_at(scene, pane, frame, position)
        return partial(gestures.MoveCut, grip) if grip else gestures.Pan

    def _grip_at(self, scene: Scene, pane: Pane, frame: Frame, position: QPointF) -> Grip | None:
        is_own = pane.model is self.plotter.session.results.of(pane.recipe_id).model and not pane.is_stale
        return (
            pane.regions.grip_at(frame, position)
            if pane.regions and is_own and self.tool is Tool.MOVE
            else None
        )

    def _describe(self) -> None:
        if self._pointer is None or self._gesture or (found := self._under(self._pointer)) is None:
            return
        scene, pane, frame = found
        if (row := scene.cloud.row_at(frame, self._pointer)) is not None:
            QToolTip.showText(
                self.mapToGlobal(self._pointer).toPoint(), tip(row_description(scene, pane, row)), self
            )

    def _hover(self, position: QPointF) -> None:
        found, before = self._under(position), self._grip
        row = found[0].cloud.row_at(found[2], position) if found else None
        self._pointer = position if found else None
        self._grip = self._grip_at(*found, position) if found and row is None else None
        if found and row is not None and self.tool not in (Tool.PAINT, Tool.ERASE):
            self._rest.start()
        else:
            QToolTip.hideText()
        if self._grip:
            self.setCursor(_CURSOR.SplitHCursor if self._grip.is_upright else _CURSOR.SplitVCursor)
        elif found and self.tool is not Tool.MOVE:
            self.setCursor(_CURSOR.CrossCursor)
        else:
            self.setCursor(_CURSOR.ArrowCursor if row is None else _CURSOR.PointingHandCursor)
        if self._grip != before or self.tool is Tool.ERASE:
            self.update()


def _sheet(area: QRectF, font: QFont, scene: Scene, spans: Spans) -> Sheet:
    return Sheet.of(area, len(scene.panes), scene.axes, spans, QFontMetricsF(font))


def _framing(area: QRectF, font: QFont, density: float, scene: Scene, spans: Spans) -> tuple[Frame, float]:
    return _sheet(area, font, scene, spans).frames[0], density


def _view_for(event: QKeyEvent, view: QRectF) -> QRectF | None:
    """Plus and minus zoom, and with Ctrl the arrows pan."""
    if factor := ZOOM_KEYS.get(event.key()):
        zoomed = QRectF(QPointF(), view.size() / factor)
        zoomed.moveCenter(view.center())
        return zoomed
    if (way := _PANNING.get(event.key())) and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
        return view.translated(way[0] * view.width(), way[1] * view.height())
    return None
