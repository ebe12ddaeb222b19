"""A tree's nodes and edges as graphics items, so that Qt finds those in view and under the pointer."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPainterPath
from PySide6.QtWidgets import QGraphicsRectItem, QStyle, QStyleOptionGraphicsItem, QWidget

from gui.panels.tree.drawing import TreeDrawing
from gui.panels.tree.painting import TreePainter, edge_extent, node_extent

PainterFactory = Callable[[QPainter], TreePainter]
_EDGE_Z = -2
_EDGE_ON_PATH_Z = -1


class NodeItem(QGraphicsRectItem):
    """A node, with its branch label and, for an inner node, the button that expands or collapses it."""

    def __init__(self, drawing: TreeDrawing, node: int, make_tree_painter: PainterFactory) -> None:
        super().__init__(node_extent(drawing, node))
        self.node = node
        self._box = drawing.boxes[node]
        self._is_expanded = node in drawing.layout.expanded
        self._drawing = drawing
        self._make_tree_painter = make_tree_painter
        self.setAcceptHoverEvents(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def shape(self) -> QPainterPath:
        shape = QPainterPath()
        shape.setFillRule(Qt.FillRule.WindingFill)
        shape.addRect(self._box)
        shape.addRect(self._drawing.toggle_box(self.node))
        return shape

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        tree_painter = self._make_tree_painter(painter)
        tree_painter.paint_node(self.node)
        if self._is_expanded and option.state & QStyle.StateFlag.State_MouseOver:
            tree_painter.paint_toggle(self.node)


class EdgeItem(QGraphicsRectItem):
    """The edge from a node's parent to the node."""

    def __init__(self, drawing: TreeDrawing, node: int, make_tree_painter: PainterFactory) -> None:
        super().__init__(edge_extent(drawing, node))
        self._node = node
        self._make_tree_painter = make_tree_painter
        self.setZValue(_EDGE_Z)

    def set_on_path(self, is_on_path: bool) -> None:
        """Lift an edge of the decision path above its siblings, which overlap it near their parent."""
        self.setZValue(_EDGE_ON_PATH_Z if is_on_path else _EDGE_Z)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        self._make_tree_painter(painter).paint_edge(self._node)
