"""Painting the nodes and edges of a laid-out tree, in the view and in exported pictures alike."""

from dataclasses import dataclass

from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from engine.arrays import FloatArray
from engine.formatting import format_row_count
from gui.panels.tree.cards import BAR_HEIGHT, PADDING, TEXT_FLAGS, TextBlock
from gui.panels.tree.drawing import TreeDrawing
from gui.theme.appearance import pixel_font
from gui.theme.colours import Theme, class_colour, normalise_to_range, sequential_colour

_MAX_EDGE_WIDTH = 11
_PRUNED_OPACITY = 0.45
_BRANCH_LABEL_SPACING = 4


def node_extent(drawing: TreeDrawing, node: int) -> QRectF:
    """Return a rectangle that holds all that is painted for a node: its ring, badges and branch label too."""
    card = drawing.card(node)
    overhang = (card.width_with_branch - card.size.width()) / 2 + 12
    above = max(card.branch_height + _BRANCH_LABEL_SPACING, 8) + 2
    return drawing.boxes[node] + QMarginsF(overhang, above, overhang, 13)


def edge_extent(drawing: TreeDrawing, node: int) -> QRectF:
    """Return a rectangle that holds the edge from a node's parent to the node."""
    start, end = _edge_ends(drawing, node)
    margin = _MAX_EDGE_WIDTH / 2 + 2
    return QRectF(start, end).normalized() + QMarginsF(margin, margin, margin, margin)


@dataclass(frozen=True, eq=False)
class TreePainter:
    """Paints a `TreeDrawing`, whole or one node or edge at a time.

    Pruned nodes are grey, and the edges of a split that is only proposed are dashed.
    """

    painter: QPainter
    theme: Theme
    drawing: TreeDrawing
    current: int | None = None  # the node that is ringed
    path: FloatArray | None = None  # shape (nodes,): how many of the selected rows reach each node

    def paint(self, area: QRectF) -> None:
        """Paint all of the tree that lies in `area`."""
        drawing = self.drawing
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for node in sorted(drawing.boxes, key=self._is_on_path):
            if node and area.intersects(edge_extent(drawing, node)):
                self.paint_edge(node)
        for node in drawing.boxes:
            if area.intersects(node_extent(drawing, node)):
                self.paint_node(node)

    def paint_edge(self, node: int) -> None:
        """Paint the edge from a node's parent, as wide as the node's share of the rows."""
        diagram = self.drawing.diagram
        start, end = _edge_ends(self.drawing, node)
        middle_y = (start.y() + end.y()) / 2
        curve = QPainterPath(start)
        curve.cubicTo(QPointF(start.x(), middle_y), QPointF(end.x(), middle_y), end)
        width = 1.2 + _MAX_EDGE_WIDTH * diagram.counts[node].sum() / diagram.counts[0].sum()
        pen = QPen(self.theme.blend_with_background(self.theme.colour("muted"), 0.42), width)
        if diagram.is_pruned_away[node]:
            pen = QPen(pen.color(), 1.2, Qt.PenStyle.DashLine)
        elif diagram.parent[node] == diagram.proposed_node:
            pen = QPen(self.theme.colour("accent"), 1.8, Qt.PenStyle.DashLine)
        elif self._is_on_path(node):
            pen = QPen(self.theme.colour("accent"), max(width, 3))
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        self.painter.strokePath(curve, pen)

    def paint_node(self, node: int) -> None:
        self.painter.setOpacity(_PRUNED_OPACITY if self.drawing.diagram.is_pruned_away[node] else 1)
        self._paint_background(node)
        self._paint_card(node)
        self._paint_badges(node)
        self.painter.setOpacity(1)

    def paint_toggle(self, node: int) -> None:
        """Paint the button that expands or collapses a node."""
        self._paint_pill(self.drawing.toggle_box(node), self.drawing.toggle_text(node), 11, "muted", "ink")

    def _is_on_path(self, node: int) -> bool:
        return self.path is not None and bool(self.path[node])

    def _paint_background(self, node: int) -> None:
        theme = self.theme
        diagram = self.drawing.diagram
        box = self.drawing.boxes[node]
        is_leaf = diagram.is_leaf[node]
        colour = self._colour(node, diagram.label[node])
        radius = 13 if is_leaf else 5
        if self._is_on_path(node):
            pen = QPen(theme.colour("accent"), 2.4)
        elif is_leaf:
            pen = QPen(colour, 1.6)
        else:
            pen = QPen(theme.blend_with_background(theme.colour("muted"), 0.7), 1)
        fill = theme.blend_with_background(colour, 0.04 + 0.34 * self._purity(node))
        self._paint_rounded_box(box, radius, pen, fill)
        if node == self.current:
            ring = box + QMarginsF(3.5, 3.5, 3.5, 3.5)
            no_fill = QColor(Qt.GlobalColor.transparent)
            self._paint_rounded_box(ring, radius + 3, QPen(theme.colour("accent"), 3), no_fill)

    def _paint_card(self, node: int) -> None:
        box = self.drawing.boxes[node]
        card = self.drawing.card(node)
        centre_x = box.center().x()
        top = box.top() + PADDING.height() - 1
        title, *details = card.lines
        self._paint_text(title, centre_x, top)
        top += title.size.height() + 1
        self._paint_bar(node, QRectF(box.left() + 10, top, box.width() - 20, BAR_HEIGHT))
        top += BAR_HEIGHT + 2
        for line in details:
            self._paint_text(line, centre_x, top)
            top += line.size.height()
        if card.branch:
            self._paint_text(card.branch, centre_x, box.top() - card.branch_height - _BRANCH_LABEL_SPACING)

    def _paint_badges(self, node: int) -> None:
        """Paint a node's number, its count of selected rows, and its button if it is collapsed."""
        layout = self.drawing.layout
        box = self.drawing.boxes[node]
        number = str(self.drawing.diagram.node_ids[node] + 1)
        corner = QRectF(box.topLeft() - QPointF(6, 4), QSizeF(max(16, 5 + 7 * len(number)), 16))
        self._paint_pill(corner, number, 11, "line", "ink")
        if self.path is not None and self.path[0] > 1 and self.path[node]:
            self._paint_row_count(box, format_row_count(self.path[node]))
        if layout.children(node) and node not in layout.expanded:
            self.paint_toggle(node)

    def _paint_row_count(self, box: QRectF, text: str) -> None:
        width = max(16, 8 + 6.5 * len(text))
        badge = QRectF(box.right() - width + 8, box.top() - 7, width, 16)
        self._paint_rounded_box(badge, 8, QPen(Qt.PenStyle.NoPen), self.theme.colour("accent"))
        self.painter.setFont(pixel_font(11, bold=True))
        self.painter.setPen(self.theme.colour("on_accent"))
        self.painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)

    def _paint_bar(self, node: int, bar: QRectF) -> None:
        """Paint the classes' shares, or how far along the target's range the predicted number lies."""
        diagram = self.drawing.diagram
        if diagram.classes:
            shares = (diagram.counts[node] / (diagram.counts[node].sum() or 1)).tolist()
        else:
            self.painter.fillRect(bar, self.theme.colour("paper"))
            shares = [max(normalise_to_range(diagram.value[node], diagram.value_range), 0.03)]
        left = bar.left()
        for label, share in enumerate(shares):
            if share:
                part = QRectF(left, bar.top(), bar.width() * share, bar.height())
                self.painter.fillRect(part, self._colour(node, label))
                left = part.right()

    def _purity(self, node: int) -> float:
        """Return how strongly to tint a node: from 0 for evenly mixed classes to 1 for a single class."""
        diagram = self.drawing.diagram
        counts = diagram.counts[node]
        if diagram.is_pruned_away[node] or not counts.any():
            return 0
        if not diagram.classes:
            return 0.7
        even_share = 1 / len(counts)
        return float((counts.max() / counts.sum() - even_share) / (1 - even_share))

    def _colour(self, node: int, label: int) -> QColor:
        """Return the colour of the class `label` at a node, or that of the node's predicted number."""
        diagram = self.drawing.diagram
        if diagram.is_pruned_away[node]:
            strength = 0.9 if label == diagram.label[node] else 0.4
            return self.theme.blend_with_background(self.theme.colour("muted"), strength)
        if diagram.classes:
            return class_colour(diagram.class_codes[label])
        return sequential_colour(normalise_to_range(diagram.value[node], diagram.value_range))

    def _paint_rounded_box(self, box: QRectF, radius: float, pen: QPen, fill: QColor | None = None) -> None:
        self.painter.setPen(pen)
        self.painter.setBrush(self.theme.colour("paper") if fill is None else fill)
        self.painter.drawRoundedRect(box, radius, radius)

    def _paint_pill(self, box: QRectF, text: str, font_size: int, outline: str, text_colour: str) -> None:
        self._paint_rounded_box(box, box.height() / 2, QPen(self.theme.colour(outline), 1))
        self.painter.setFont(pixel_font(font_size))
        self.painter.setPen(self.theme.colour(text_colour))
        self.painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _paint_text(self, block: TextBlock, centre_x: float, top: float) -> None:
        self.painter.setFont(block.font)
        self.painter.setPen(self.theme.colour(block.colour))
        box = QRectF(QPointF(centre_x - block.size.width() / 2, top), block.size)
        self.painter.drawText(box, TEXT_FLAGS, block.text)


def _edge_ends(drawing: TreeDrawing, node: int) -> tuple[QPointF, QPointF]:
    """Return the bottom centre of a node's parent, and the top centre of the node's branch label."""
    parent_box = drawing.boxes[drawing.diagram.parent[node]]
    box = drawing.boxes[node]
    label_top = box.top() - drawing.card(node).branch_height - _BRANCH_LABEL_SPACING
    return QPointF(parent_box.center().x(), parent_box.bottom()), QPointF(box.center().x(), label_top)
