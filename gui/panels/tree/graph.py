"""The view of a graph that is not a decision tree, and the page that holds it."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QGraphicsRectItem, QGraphicsView, QSizePolicy, QStyleOptionGraphicsItem, QWidget

from engine.messages import _
from engine.working.step import LabelledTree
from gui.panels.tree.graph_drawing import GraphDrawing
from gui.panels.tree.zoomable_view import ZoomableView, zoom_actions
from gui.theme.appearance import current_theme
from gui.widgets.factories import hbox, make_label, make_tool_button, set_vbox_layout

_READABLE_ZOOM = 0.75


class GraphPage(QWidget):
    """A graph under a bar that says what it shows."""

    def __init__(self) -> None:
        super().__init__()
        self.view = GraphView()
        self._caption = make_label(style_name="muted", wraps=True)
        self._caption.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        zoom_buttons = [make_tool_button(action) for action in zoom_actions(self.view)]
        bar = hbox(self._caption, *zoom_buttons, margins=(8, 2), spacing=0)
        set_vbox_layout(self, bar, self.view, grows=self.view)

    def show_graph(self, graph: LabelledTree | None) -> None:
        self._caption.setText(str(graph.description) if graph else "")
        self.view.show_graph(graph)


class GraphView(ZoomableView):
    """Shows a graph whole, or at a readable size around the node that the current step is about."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleDescription(_("Picture of the model"))
        self.graph: LabelledTree | None = None
        self.drawing: GraphDrawing | None = None

    def show_graph(self, graph: LabelledTree | None) -> None:
        was_panned = self.drawing is not None and not self.is_fitted
        old_centre = self.point_at(QRectF(self.rect()).center())
        self.graph = graph
        self.drawing = GraphDrawing(graph) if graph else None
        self.setAccessibleName(str(graph.description) if graph else "")
        self.scene().clear()
        if graph is None or self.drawing is None:
            return
        self.scene().addItem(_GraphItem(self.drawing))
        self.set_content_rect(self.drawing.bounds)
        self.fit()
        if graph.current is not None and self.zoom < _READABLE_ZOOM:
            # A large graph has boxes only for its top levels.
            box = self.drawing.boxes.get(graph.current, self.drawing.boxes[0])
            # From one step to the next, the picture moves only if it must.
            centre = old_centre if was_panned else box.center()
            self.look_at(centre, QRectF(self.rect()).center(), _READABLE_ZOOM)
            self.bring_into_view(box)

    def node_centre(self, node: int) -> QPointF:
        """Return the position of a node's centre, in the view's pixels."""
        assert self.drawing is not None
        return self.position_of(self.drawing.boxes[node].center())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Pan with Up, Down, Ctrl+Left and Ctrl+Right. Left and Right alone belong to the working."""
        is_vertical = event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down)
        is_horizontal = event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right)
        if is_vertical or (is_horizontal and event.modifiers() & Qt.KeyboardModifier.ControlModifier):
            self.is_fitted = False
            QGraphicsView.keyPressEvent(self, event)
        else:
            super().keyPressEvent(event)


class _GraphItem(QGraphicsRectItem):
    def __init__(self, drawing: GraphDrawing) -> None:
        super().__init__(drawing.bounds)
        self._drawing = drawing

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        self._drawing.paint(painter, current_theme())
