"""How a laid-out tree looks."""

from dataclasses import dataclass

from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from engine.arrays import Floats
from engine.digits import amount
from gui.look import exact_font
from gui.theme import Theme, class_colour, number_colour, share_of
from gui.tree.cards import BAR_HEIGHT, PADDING, TEXT_FLAGS, Text
from gui.tree.drawing import TreeDrawing

_WIDEST_EDGE = 11
_UNGROWN_OPACITY, _CUT_OPACITY = 0.22, 0.45


@dataclass(frozen=True, eq=False)
class TreePainter:
    """Undecided nodes are question marks, those not yet reached are faint outlines, and cut ones are grey."""

    painter: QPainter
    theme: Theme
    drawing: TreeDrawing
    current: int | None = None
    path: Floats | None = None  # how many of the selected rows come to each node

    def paint(self, area: QRectF) -> None:
        painter, diagram, boxes = self.painter, self.drawing.diagram, self.drawing.boxes
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        area = area + QMarginsF(80, 20, 80, 80)
        for node in sorted(boxes, key=self._is_lit):
            if node and area.intersects(boxes[node] | boxes[diagram.parent[node]]):
                painter.setOpacity(1 if diagram.parent[node] < diagram.decided else _UNGROWN_OPACITY)
                self._edge(node)
        for node, box in boxes.items():
            if not area.intersects(box):
                continue
            painter.setOpacity(_CUT_OPACITY if diagram.is_gone[node] else 1)
            if diagram.parent[node] >= diagram.decided:
                self._frame(box, 7, QPen(self.theme.colour("line"), 1, Qt.PenStyle.DashLine))
            else:
                self._node(node)
        painter.setOpacity(1)

    def toggle(self, node: int) -> None:
        self._tag(self.drawing.toggle(node), self.drawing.toggle_text(node), 11, "muted", "ink")

    def _is_lit(self, node: int) -> bool:
        return self.path is not None and bool(self.path[node])

    def _edge(self, node: int) -> None:
        diagram, boxes, branch = self.drawing.diagram, self.drawing.boxes, self.drawing.card(node).branch
        above, box = boxes[diagram.parent[node]], boxes[node]
        start = QPointF(above.center().x(), above.bottom())
        end = QPointF(box.center().x(), box.top() - (branch.size.height() if branch else 0) - 4)
        middle = (start.y() + end.y()) / 2
        curve = QPainterPath(start)
        curve.cubicTo(QPointF(start.x(), middle), QPointF(end.x(), middle), end)
        width = 1.2 + _WIDEST_EDGE * diagram.counts[node].sum() / diagram.counts[0].sum()
        pen = QPen(self.theme.wash(self.theme.colour("muted"), 0.42), width)
        if diagram.is_gone[node]:
            pen = QPen(pen.color(), 1.2, Qt.PenStyle.DashLine)
        elif self._is_lit(node):
            pen = QPen(self.theme.colour("accent"), max(width, 3))
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        self.painter.strokePath(curve, pen)

    def _node(self, node: int) -> None:
        theme, drawing, diagram = self.theme, self.drawing, self.drawing.diagram
        box, is_decided = drawing.boxes[node], node < diagram.decided
        is_leaf = is_decided and diagram.is_leaf[node]
        colour, radius = self._colour(node, diagram.label[node]), 13 if is_leaf else 5
        pen = QPen(colour, 1.6) if is_leaf else QPen(theme.wash(theme.colour("muted"), 0.7), 1)
        if self._is_lit(node):
            pen = QPen(theme.colour("accent"), 2.4)
        self._frame(box, radius, pen, theme.wash(colour, 0.04 + 0.34 * self._certainty(node)))
        if node == self.current:
            ring, clear = QPen(theme.colour("accent"), 3), QColor(Qt.GlobalColor.transparent)
            self._frame(box + QMarginsF(3.5, 3.5, 3.5, 3.5), radius + 3, ring, clear)
        self._words(node, is_decided)
        number = str(diagram.number[node] + 1)
        corner = QRectF(box.topLeft() - QPointF(4, 4), QSizeF(max(14, 6 + 5.5 * len(number)), 14))
        self._tag(corner, number, 9, "line", "muted")
        if self.path is not None and self.path[0] > 1 and self.path[node]:
            self._count(box, amount(self.path[node]))
        if is_decided and drawing.outline.children(node) and node not in drawing.outline.open:
            self.toggle(node)

    def _count(self, box: QRectF, text: str) -> None:
        width = max(16, 8 + 6.5 * len(text))
        badge = QRectF(box.right() - width + 8, box.top() - 7, width, 16)
        self._frame(badge, 8, QPen(Qt.PenStyle.NoPen), self.theme.colour("accent"))
        self.painter.setFont(exact_font(11, bold=True))
        self.painter.setPen(self.theme.colour("on_accent"))
        self.painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)

    def _words(self, node: int, is_decided: bool) -> None:
        box, card = self.drawing.boxes[node], self.drawing.card(node)
        centre, top = box.center().x(), box.top() + PADDING.height() - 1
        title, *details = card.lines
        self._write(title if is_decided else Text("?", title.font, title.size, title.ink), centre, top)
        top += title.size.height() + 1
        self._bar(node, QRectF(box.left() + 10, top, box.width() - 20, BAR_HEIGHT))
        top += BAR_HEIGHT + 2
        for line in details:
            self._write(line, centre, top)
            top += line.size.height()
        if card.branch:
            self._write(card.branch, centre, box.top() - card.branch.size.height() - 4)

    def _bar(self, node: int, bar: QRectF) -> None:
        """The classes' shares, or how far along its range the number lies."""
        diagram, left = self.drawing.diagram, bar.left()
        if diagram.classes:
            shares = (diagram.counts[node] / (diagram.counts[node].sum() or 1)).tolist()
        else:
            self.painter.fillRect(bar, self.theme.colour("paper"))
            shares = [max(share_of(diagram.value[node], diagram.value_range), 0.03)]
        for label, share in enumerate(shares):
            if share:
                part = QRectF(left, bar.top(), bar.width() * share, bar.height())
                self.painter.fillRect(part, self._colour(node, label))
                left = part.right()

    def _certainty(self, node: int) -> float:
        diagram = self.drawing.diagram
        counts = diagram.counts[node]
        if diagram.is_gone[node] or not counts.any():
            return 0
        even = 1 / len(counts)
        return float((counts.max() / counts.sum() - even) / (1 - even)) if diagram.classes else 0.7

    def _colour(self, node: int, label: int) -> QColor:
        diagram = self.drawing.diagram
        if diagram.is_gone[node]:
            return self.theme.wash(self.theme.colour("muted"), 0.9 if label == diagram.label[node] else 0.4)
        if diagram.classes:
            return class_colour(diagram.class_places[label])
        return number_colour(share_of(diagram.value[node], diagram.value_range))

    def _frame(self, box: QRectF, radius: float, pen: QPen, fill: QColor | None = None) -> None:
        self.painter.setPen(pen)
        self.painter.setBrush(self.theme.colour("paper") if fill is None else fill)
        self.painter.drawRoundedRect(box, radius, radius)

    def _tag(self, box: QRectF, text: str, pixels: int, edge: str, ink: str) -> None:
        self._frame(box, box.height() / 2, QPen(self.theme.colour(edge), 1))
        self.painter.setFont(exact_font(pixels))
        self.painter.setPen(self.theme.colour(ink))
        self.painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _write(self, text: Text, centre: float, top: float) -> None:
        self.painter.setFont(text.font)
        self.painter.setPen(self.theme.colour(text.ink))
        box = QRectF(QPointF(centre - text.size.width() / 2, top), text.size)
        self.painter.drawText(box, TEXT_FLAGS, text.text)
