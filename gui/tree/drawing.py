"""A tree laid out, for the panel and for pictures alike."""

from collections import defaultdict
from itertools import accumulate

from PySide6.QtCore import QMarginsF, QPointF, QRectF
from PySide6.QtGui import QFontMetricsF

from engine.messages import shown
from engine.working.diagram import Diagram, Tested
from gui.look import exact_font
from gui.tree.cards import Card, card_of
from gui.tree.layout import Outline

_LEVEL_GAP = 34  # besides the branch labels


class TreeDrawing:
    def __init__(
        self,
        diagram: Diagram,
        most_tips: int,
        tested: Tested | None = None,
        like: "TreeDrawing | None" = None,
    ) -> None:
        """Nodes that were on show in `like`, the same tree at another stage, stay open or closed."""
        self.diagram, self._tested = diagram, tested
        self.outline = Outline(diagram.parent, most_tips)
        self.boxes: dict[int, QRectF] = {}
        self.bounds = QRectF()
        self._cards: dict[int, Card] = {}
        if like:
            self._open_as(like)
        self.arrange()

    def card(self, node: int) -> Card:
        if node not in self._cards:
            self._cards[node] = card_of(self.diagram, node, self._tested)
        return self._cards[node]

    def arrange(self) -> None:
        depths = self.outline.depths()
        heights: defaultdict[int, float] = defaultdict(float)
        label_heights: defaultdict[int, float] = defaultdict(float)
        for node, depth in depths.items():
            card = self.card(node)
            heights[depth] = max(heights[depth], card.size.height())
            label_heights[depth] = max(label_heights[depth], card.branch.size.height() if card.branch else 0)
        tops = [
            0,
            *accumulate(
                heights[depth] + _LEVEL_GAP + label_heights[depth + 1] for depth in range(len(heights))
            ),
        ]
        widths = {node: self.card(node).width_with_branch for node in depths}
        self.boxes, self.bounds = {}, QRectF()
        for node, x in self.outline.centres(widths).items():
            size, top = self.card(node).size, tops[depths[node]]
            self.boxes[node] = QRectF(QPointF(x - size.width() / 2, top), size)
            self.bounds |= QRectF(x - widths[node] / 2, top, widths[node], size.height())
        self.bounds += QMarginsF(16, 14, 16, 16)

    def node_at(self, point: QPointF) -> int | None:
        return next((node for node, box in self.boxes.items() if box.contains(point)), None)

    def toggle_at(self, point: QPointF) -> int | None:
        near = (node for node, box in self.boxes.items() if abs(point.y() - box.bottom()) < 12)
        return next(
            (node for node in near if self.outline.children(node) and self.toggle(node).contains(point)), None
        )

    def toggle(self, node: int) -> QRectF:
        """The button under an inner node that opens or closes it."""
        width = max(15, QFontMetricsF(exact_font(11)).horizontalAdvance(self.toggle_text(node)) + 10)
        return QRectF(self.boxes[node].center().x() - width / 2, self.boxes[node].bottom() - 4, width, 15)

    def toggle_text(self, node: int) -> str:
        return "−" if node in self.outline.open else "+" + shown(self.outline.nodes_below(node))

    def _open_as(self, other: "TreeDrawing") -> None:
        for node in filter(other.outline.children, other.boxes):
            place = self.diagram.place(other.diagram.number[node])
            if place is not None and self.outline.children(place):
                (self.outline.open.add if node in other.outline.open else self.outline.open.discard)(place)
