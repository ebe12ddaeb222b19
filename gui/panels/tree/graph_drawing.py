"""Laying out and painting a graph that is not a decision tree: a KD-tree or a Bayesian network."""

import numpy as np
from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF

from engine.working.step import LabelledTree
from gui.panels.tree.layout import TreeLayout
from gui.theme.appearance import pixel_font
from gui.theme.colours import Theme

_MAX_TEXT_WIDTH = 170
_LEVEL_SPACING = 44
_HUB_SPACING = 70
_ARROWHEAD_LENGTH = 8
_EDGE_LABEL_POSITION = 0.58  # as a fraction of the way from the parent to the child
_HUB = -1  # the hub's key among the nodes


class GraphDrawing:
    """A graph laid out: `boxes` holds each node's rectangle, and `bounds` encloses them all."""

    def __init__(self, graph: LabelledTree) -> None:
        self._graph = graph
        self._metrics = QFontMetricsF(pixel_font(13))
        labels = dict(enumerate(graph.labels))
        if graph.hub:
            labels[_HUB] = graph.hub
        self._texts: dict[int, str] = {}
        self.boxes: dict[int, QRectF] = {}
        for node, label in labels.items():
            lines = label.split("\n")[:2]
            text = "\n".join(self._elide(line) for line in lines)
            self._texts[node] = text
            self.boxes[node] = QRectF(QPointF(), self._metrics.size(0, text) + QSizeF(20, 10))
        self.bounds = QRectF()
        self._arrange()

    def paint(self, painter: QPainter, theme: Theme) -> None:
        node_count = len(self._graph.labels)
        painter.setFont(pixel_font(13))
        if self._graph.hub:
            faint = theme.blend_with_background(theme.colour("accent"), 0.35)
            for node in range(node_count):
                box = self.boxes[node]
                _paint_arrow(painter, self.boxes[_HUB].center(), QPointF(box.left(), box.center().y()), faint)
        for node in range(1, node_count):
            self._paint_edge(painter, theme, node)
        for node in self.boxes:
            self._paint_node(painter, theme, node)

    def _arrange(self) -> None:
        graph = self._graph
        order = [0]
        for node in order:  # breadth-first, as TreeLayout needs them
            order += [child for child, parent in enumerate(graph.parent) if parent == node]
        parents = [order.index(graph.parent[node]) for node in order[1:]]
        layout = TreeLayout(np.array([-1, *parents]), max_leaves=0)
        layout.expanded = set(range(len(order)))
        xs = layout.x_positions({index: self._width_needed(node) for index, node in enumerate(order)})
        depths = layout.depths()
        level_height = max(box.height() for box in self.boxes.values()) + _LEVEL_SPACING
        for index, node in enumerate(order):
            self.boxes[node].moveCenter(QPointF(xs[index], depths[index] * level_height))
            self.bounds |= self.boxes[node]
        if graph.hub:
            hub = self.boxes[_HUB]
            hub.moveCenter(QPointF(self.bounds.left() - hub.width() / 2 - _HUB_SPACING, -level_height / 2))
            self.bounds |= hub
        self.bounds += QMarginsF(14, 10, 14, 10)

    def _width_needed(self, node: int) -> float:
        label_width = self._metrics.horizontalAdvance(self._graph.edge_labels[node])
        return max(self.boxes[node].width(), label_width / _EDGE_LABEL_POSITION)

    def _elide(self, text: str) -> str:
        return self._metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, _MAX_TEXT_WIDTH)

    def _paint_edge(self, painter: QPainter, theme: Theme, node: int) -> None:
        graph = self._graph
        parent_box = self.boxes[graph.parent[node]]
        start = QPointF(parent_box.center().x(), parent_box.bottom())
        end = QPointF(self.boxes[node].center().x(), self.boxes[node].top())
        _paint_arrow(painter, start, end, theme.colour("line" if node in graph.faded else "muted"))
        text = self._elide(graph.edge_labels[node])
        box = QRectF(QPointF(), self._metrics.size(0, text) + QSizeF(4, -2))
        box.moveCenter(start + (end - start) * _EDGE_LABEL_POSITION)
        painter.fillRect(box, theme.colour("paper"))
        painter.setPen(theme.colour("muted"))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _paint_node(self, painter: QPainter, theme: Theme, node: int) -> None:
        graph = self._graph
        is_faded = node in graph.faded
        if node in (graph.current, _HUB):
            painter.setPen(QPen(theme.colour("accent"), 2 if node == graph.current else 1))
            painter.setBrush(theme.colour("tint"))
        else:
            painter.setPen(QPen(theme.colour("line" if is_faded else "muted"), 1))
            painter.setBrush(theme.colour("paper" if is_faded else "window"))
        painter.drawRoundedRect(self.boxes[node], 6, 6)
        if is_faded:
            painter.setPen(theme.blend_with_background(theme.colour("muted"), 0.6))
        else:
            painter.setPen(theme.colour("ink"))
        painter.drawText(self.boxes[node], Qt.AlignmentFlag.AlignCenter, self._texts[node])


def _paint_arrow(painter: QPainter, start: QPointF, end: QPointF, colour: QColor) -> None:
    painter.setPen(QPen(colour, 1.2))
    painter.setBrush(colour)
    painter.drawLine(start, end)
    angle = QLineF(end, start).angle()
    corners = [QLineF.fromPolar(_ARROWHEAD_LENGTH, angle + offset).p2() + end for offset in (-20, 20)]
    painter.drawPolygon(QPolygonF([end, *corners]))
