"""The picture of a model that is no decision tree: a KD-tree, or a Bayesian network."""

import numpy as np
from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF

from engine.working.step import Graph
from gui.look import exact_font
from gui.theme import Theme
from gui.tree.layout import Outline

_WIDEST_TEXT, _LEVEL_GAP, _ARROW = 170, 44, 8
_HUB = -1


class GraphDrawing:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._metrics = graph, QFontMetricsF(exact_font(13))
        self._arrange(graph)

    def _arrange(self, graph: Graph) -> None:
        labels = dict(enumerate(graph.labels)) | ({_HUB: graph.hub} if graph.hub else {})
        self._texts = {
            node: "\n".join(map(self._cut_short, text.split("\n")[:2])) for node, text in labels.items()
        }
        sizes = {node: self._metrics.size(0, text) + QSizeF(20, 10) for node, text in self._texts.items()}
        order = [0]
        for node in order:  # breadth-first, as the outline needs them
            order += [child for child, parent in enumerate(graph.parent) if parent == node]
        outline = Outline(np.array([-1, *(order.index(graph.parent[node]) for node in order[1:])]), 0)
        outline.open = set(range(len(order)))
        room = (
            max(sizes[node].width(), self._metrics.horizontalAdvance(graph.edge_labels[node]) / 0.58)
            for node in order
        )
        centres, depths = outline.centres(dict(enumerate(room))), outline.depths()
        level = max(size.height() for size in sizes.values()) + _LEVEL_GAP
        self.boxes, self.bounds = {node: QRectF(QPointF(), size) for node, size in sizes.items()}, QRectF()
        for place, node in enumerate(order):
            self.boxes[node].moveCenter(QPointF(centres[place], depths[place] * level))
            self.bounds |= self.boxes[node]
        if hub := self.boxes.get(_HUB):
            hub.moveCenter(QPointF(self.bounds.left() - hub.width() / 2 - 70, -level / 2))
            self.bounds |= hub
        self.bounds += QMarginsF(14, 10, 14, 10)

    def _cut_short(self, text: str) -> str:
        return self._metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, _WIDEST_TEXT)

    def paint(self, painter: QPainter, colours: Theme) -> None:
        graph = self._graph
        painter.setFont(exact_font(13))
        for node in range(len(graph.labels)) if graph.hub else ():
            box, faint = self.boxes[node], colours.wash(colours.colour("accent"), 0.35)
            _arrow(painter, self.boxes[_HUB].center(), QPointF(box.left(), box.center().y()), faint)
        for node in range(1, len(graph.labels)):
            self._paint_edge(painter, colours, node)
        for node in self.boxes:
            self._paint_box(painter, colours, node)

    def _paint_edge(self, painter: QPainter, colours: Theme, node: int) -> None:
        graph = self._graph
        above, below = self.boxes[graph.parent[node]], self.boxes[node]
        start, end = QPointF(above.center().x(), above.bottom()), QPointF(below.center().x(), below.top())
        _arrow(painter, start, end, colours.colour("line" if node in graph.faded else "muted"))
        text = self._cut_short(graph.edge_labels[node])
        box = QRectF(QPointF(), self._metrics.size(0, text) + QSizeF(4, -2))
        box.moveCenter(start + (end - start) * 0.58)
        painter.fillRect(box, colours.colour("paper"))
        painter.setPen(colours.colour("muted"))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _paint_box(self, painter: QPainter, colours: Theme, node: int) -> None:
        graph = self._graph
        is_marked, is_faded = node in (graph.current, _HUB), node in graph.faded
        painter.setPen(
            QPen(
                colours.colour("accent" if is_marked else "line" if is_faded else "muted"),
                1 + (node == graph.current),
            )
        )
        painter.setBrush(colours.colour("tint" if is_marked else "paper" if is_faded else "window"))
        painter.drawRoundedRect(self.boxes[node], 6, 6)
        painter.setPen(colours.wash(colours.colour("muted"), 0.6) if is_faded else colours.colour("ink"))
        painter.drawText(self.boxes[node], Qt.AlignmentFlag.AlignCenter, self._texts[node])


def _arrow(painter: QPainter, start: QPointF, end: QPointF, colour: QColor) -> None:
    painter.setPen(QPen(colour, 1.2))
    painter.setBrush(colour)
    painter.drawLine(start, end)
    barbs = (QLineF.fromPolar(_ARROW, QLineF(end, start).angle() + turn).p2() + end for turn in (-20, 20))
    painter.drawPolygon(QPolygonF([end, *barbs]))
