"""The picture of a model that is no decision tree: a KD-tree, or a Bayesian network."""

import numpy as np
from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QScrollArea, QWidget

from engine.working.step import Graph
from gui.look import exact_font, theme
from gui.tree.layout import Outline
from gui.widgets import label, row, stack_in

_SMALLEST_SCALE, _LARGEST_SCALE = 0.75, 1.3
_WIDEST_TEXT, _LEVEL_GAP, _ARROW = 170, 44, 8
_HUB = -1


class GraphPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.view, self._meaning = GraphView(), label(look="muted", wraps=True)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setWidget(self.view)
        stack_in(self, row(self._meaning, margins=(8, 4)), self._scroll, grows=self._scroll)

    def show_graph(self, graph: Graph | None) -> None:
        self._meaning.setText(str(graph.meaning) if graph else "")
        self.view.show_graph(graph)
        if graph:
            centre = self.view.centre_of(graph.current or 0).toPoint()
            self._scroll.ensureVisible(centre.x(), centre.y(), 120, 80)


class GraphView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.graph: Graph | None = None
        self._metrics = QFontMetricsF(exact_font(13))
        self._texts: dict[int, str] = {}
        self._boxes: dict[int, QRectF] = {}
        self._bounds = QRectF(0, 0, 1, 1)

    def show_graph(self, graph: Graph | None) -> None:
        self.graph = graph
        if graph:
            self._arrange(graph)
            self.setAccessibleName(str(graph.meaning))
            self.setMinimumSize((self._bounds.size() * _SMALLEST_SCALE).toSize())
        self.update()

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
        self._boxes, self._bounds = {node: QRectF(QPointF(), size) for node, size in sizes.items()}, QRectF()
        for place, node in enumerate(order):
            self._boxes[node].moveCenter(QPointF(centres[place], depths[place] * level))
            self._bounds |= self._boxes[node]
        if hub := self._boxes.get(_HUB):
            hub.moveCenter(QPointF(self._bounds.left() - hub.width() / 2 - 70, -level / 2))
            self._bounds |= hub
        self._bounds += QMarginsF(14, 10, 14, 10)

    def _cut_short(self, text: str) -> str:
        return self._metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, _WIDEST_TEXT)

    @property
    def _scale(self) -> float:
        fit = min(self.width() / self._bounds.width(), self.height() / self._bounds.height())
        return min(max(fit, _SMALLEST_SCALE), _LARGEST_SCALE)

    def centre_of(self, node: int) -> QPointF:
        box = self._boxes.get(node, self._boxes[0])
        return QRectF(self.rect()).center() + (box.center() - self._bounds.center()) * self._scale

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme().colour("paper"))
            if (graph := self.graph) is None:
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(exact_font(13))
            painter.translate(self.centre_of(0))
            painter.scale(self._scale, self._scale)
            for node in range(len(graph.labels)) if graph.hub else ():
                box, faint = self._boxes[node], theme().wash(theme().colour("accent"), 0.35)
                _arrow(painter, self._boxes[_HUB].center(), QPointF(box.left(), box.center().y()), faint)
            for node in range(1, len(graph.labels)):
                self._paint_edge(painter, graph, node)
            for node in self._boxes:
                self._paint_box(painter, graph, node)

    def _paint_edge(self, painter: QPainter, graph: Graph, node: int) -> None:
        above, below = self._boxes[graph.parent[node]], self._boxes[node]
        start, end = QPointF(above.center().x(), above.bottom()), QPointF(below.center().x(), below.top())
        _arrow(painter, start, end, theme().colour("line" if node in graph.faded else "muted"))
        text = self._cut_short(graph.edge_labels[node])
        box = QRectF(QPointF(), self._metrics.size(0, text) + QSizeF(4, -2))
        box.moveCenter(start + (end - start) * 0.58)
        painter.fillRect(box, theme().colour("paper"))
        painter.setPen(theme().colour("muted"))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _paint_box(self, painter: QPainter, graph: Graph, node: int) -> None:
        colours, is_marked, is_faded = theme(), node in (graph.current, _HUB), node in graph.faded
        painter.setPen(
            QPen(
                colours.colour("accent" if is_marked else "line" if is_faded else "muted"),
                1 + (node == graph.current),
            )
        )
        painter.setBrush(colours.colour("tint" if is_marked else "paper" if is_faded else "window"))
        painter.drawRoundedRect(self._boxes[node], 6, 6)
        painter.setPen(colours.wash(colours.colour("muted"), 0.6) if is_faded else colours.colour("ink"))
        painter.drawText(self._boxes[node], Qt.AlignmentFlag.AlignCenter, self._texts[node])


def _arrow(painter: QPainter, start: QPointF, end: QPointF, colour: QColor) -> None:
    painter.setPen(QPen(colour, 1.2))
    painter.setBrush(colour)
    painter.drawLine(start, end)
    barbs = (QLineF.fromPolar(_ARROW, QLineF(end, start).angle() + turn).p2() + end for turn in (-20, 20))
    painter.drawPolygon(QPolygonF([end, *barbs]))
