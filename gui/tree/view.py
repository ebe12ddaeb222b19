"""The canvas on which a tree is zoomed, panned, opened and clicked."""

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from engine.arrays import Floats
from engine.messages import _
from gui.look import theme
from gui.tree.cards import description_of
from gui.tree.drawing import TreeDrawing
from gui.tree.painting import TreePainter
from gui.widgets import ZOOM_KEYS, tip

_LARGEST_FIT = 1.35
_SMALLEST_READABLE, _EASILY_READ = 0.55, 0.8
_MOST_NODES_OPENED_FOR_A_ROW = 60
_LEVELS_ALWAYS_OPEN = 4
_ZOOM_RANGE = (0.02, 5.0)


class TreeView(QWidget):
    node_clicked = Signal(int)  # its place in the diagram
    menu_wanted = Signal(object, QPoint)  # at a node, or None
    background_clicked = Signal()
    rearranged = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("Tree"))
        self.setAccessibleDescription(
            _(
                "Up and Down go to the parent and the first child, Ctrl+Left and Ctrl+Right to a neighbour. "
                "Enter opens or closes a node."
            )
        )
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(120, 80)
        self.drawing: TreeDrawing | None = None
        self.current: int | None = None
        self.path: Floats | None = None
        self.scale = 1.0
        self._origin = QPointF()
        self._stays_fitted = True  # until the user zooms or pans
        self._hovered: int | None = None
        self._grabbed: QPointF | None = None
        self._is_dragging = False

    @property
    def transform(self) -> QTransform:
        return QTransform(self.scale, 0, 0, self.scale, self._origin.x(), self._origin.y())

    def show_tree(self, drawing: TreeDrawing | None, keeps_view: bool = False) -> None:
        old, self.drawing = self.drawing, drawing
        self.current, self.path, self._hovered = None, None, None
        self._stays_fitted |= not (keeps_view and old and drawing)
        self._refit()
        while drawing and not keeps_view and self._is_too_deep_to_read(drawing):
            drawing.outline.close_last_level()
            drawing.arrange()
            self._refit()
        self.rearranged.emit()

    def _is_too_deep_to_read(self, drawing: TreeDrawing) -> bool:
        return (
            self.scale < _SMALLEST_READABLE and max(drawing.outline.depths().values()) > _LEVELS_ALWAYS_OPEN
        )

    def show_path(self, path: Floats | None) -> None:
        self.path = path
        if self.drawing and path is not None and path[0] == 1:
            lit = path.nonzero()[0][:_MOST_NODES_OPENED_FOR_A_ROW].tolist()
            if sum(map(self.drawing.outline.reveal, lit)):
                self.rearrange()
        self.update()

    def show_current(self, current: int | None) -> None:
        self.current = current
        if self.drawing and current is not None:
            if self.drawing.outline.reveal(current):
                self.rearrange()
                self.zoom(_EASILY_READ / self.scale if self.scale < _SMALLEST_READABLE else 1)
            box = self.transform.mapRect(self.drawing.boxes[current])
            if not QRectF(self.rect()).contains(box):
                self._pan(QPointF(self.width() / 2, self.height() * 0.6) - box.center())
        self.update()

    def rearrange(self, around: int = 0) -> None:
        """After nodes were opened or closed. Unless the tree is refitted and readable, `around` stays put."""
        if self.drawing:
            before, scale, origin = self.drawing.boxes[around].center(), self.scale, QPointF(self._origin)
            self.drawing.arrange()
            self._refit()
            if not self._stays_fitted or self.scale < min(scale, _SMALLEST_READABLE):
                self.scale, self._origin = scale, origin
                self._pan((before - self.drawing.boxes[around].center()) * scale)
            self._hovered = None
            self.rearranged.emit()

    def fit(self) -> None:
        self._stays_fitted = True
        self._refit()

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        around = QRectF(self.rect()).center() if around is None else around
        least, most = _ZOOM_RANGE
        factor = min(max(self.scale * factor, min(least, self.scale)), most) / self.scale
        if factor != 1:
            self.scale *= factor
            self._pan((around - self._origin) * (1 - factor))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme().colour("paper"))
            if self.drawing:
                painter.setTransform(self.transform)
                area = self.transform.inverted()[0].mapRect(QRectF(self.rect()))
                tree = TreePainter(painter, theme(), self.drawing, self.current, self.path)
                tree.paint(area)
                if self._hovered in self.drawing.outline.open and self._hovered is not None:
                    tree.toggle(self._hovered)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._grabbed = None
        by_mouse = event.reason() is QContextMenuEvent.Reason.Mouse
        self.menu_wanted.emit(
            self._under(QPointF(event.pos()))[1] if by_mouse else self.current, event.globalPos()
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, drawing, node = event.key(), self.drawing, self.current or 0
        if drawing and key in ZOOM_KEYS:
            self.zoom(ZOOM_KEYS[key])
        elif key == Qt.Key.Key_0:
            self.fit()
        elif drawing and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and drawing.outline.children(node):
            drawing.outline.open ^= {node}
            self.rearrange(node)
        elif drawing and (wanted := _node_for(event, drawing, node)) is not None:
            self.node_clicked.emit(0 if self.current is None else wanted)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.0015 ** event.angleDelta().y(), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed, self._is_dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grabbed is not None:
            moved = event.position() - self._grabbed
            if self._is_dragging or moved.manhattanLength() >= QApplication.startDragDistance():
                self._grabbed, self._is_dragging = event.position(), True
                self.setCursor(Qt.CursorShape.ClosedHandCursor)
                self._pan(moved)
            return
        toggle, node = self._under(event.position())
        if (hovered := node if toggle is None else toggle) != self._hovered:
            self._hovered = hovered
            self.setCursor(
                Qt.CursorShape.ArrowCursor if hovered is None else Qt.CursorShape.PointingHandCursor
            )
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grabbed = None
        if self._is_dragging:
            self.unsetCursor()
        elif self.drawing and event.button() is Qt.MouseButton.LeftButton:
            toggle, node = self._under(event.position())
            if toggle is not None:
                self.drawing.outline.open ^= {toggle}
                self.rearrange(toggle)
            elif node is not None:
                self.node_clicked.emit(node)
            else:
                self.background_clicked.emit()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() is QEvent.Type.ToolTip and self.drawing:
            _toggle, node = self._under(QPointF(event.pos()))
            text = "" if node is None else tip(description_of(self.drawing.diagram, node))
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().event(event)

    def _under(self, position: QPointF) -> tuple[int | None, int | None]:
        """The node whose toggle is at `position`, and the node whose box is."""
        if self.drawing is None:
            return None, None
        point = (position - self._origin) / self.scale
        return self.drawing.toggle_at(point), self.drawing.node_at(point)

    def _pan(self, by: QPointF) -> None:
        self._origin += by
        self._stays_fitted = False
        self.update()

    def _refit(self) -> None:
        if self.drawing and self._stays_fitted:
            bounds = self.drawing.bounds
            self.scale = min(self.width() / bounds.width(), self.height() / bounds.height(), _LARGEST_FIT)
            self._origin = QRectF(self.rect()).center() - bounds.center() * self.scale
        self.update()


def _node_for(event: QKeyEvent, drawing: TreeDrawing, node: int) -> int | None:
    """Left and Right alone belong to the working."""
    parent, key = drawing.diagram.parent, event.key()
    if key == Qt.Key.Key_Up:
        return max(int(parent[node]), 0)
    if key == Qt.Key.Key_Down:
        return next(iter(drawing.outline.children(node)), node)
    if key in (Qt.Key.Key_Left, Qt.Key.Key_Right) and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
        return min(max(node + (1 if key == Qt.Key.Key_Right else -1), 0), len(parent) - 1)
    return None
