"""A tree laid out and painted, for the panel and for the report alike."""

from collections import defaultdict
from itertools import accumulate

from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPainterPath, QPen

from engine.messages import shown
from engine.working.diagram import Diagram
from gui.look import png_of
from gui.theme import LIGHT, Theme, class_colour
from gui.tree.cards import BAR_HEIGHT, PADDING, TEXT_FLAGS, Card, Text, card_of, font
from gui.tree.layout import Outline

_LEVEL_GAP = 34  # besides the branch labels
_WIDEST_EDGE = 11
_UNGROWN_OPACITY = 0.22
_MOST_TIPS_IN_A_PICTURE = 20
_LARGEST_PICTURE = 6000  # pixels a side


class TreeDrawing:
    def __init__(self, diagram: Diagram, most_tips: int) -> None:
        self.diagram = diagram
        self.outline = Outline(diagram.parent, most_tips)
        self.boxes: dict[int, QRectF] = {}
        self.bounds = QRectF()
        self._cards: dict[int, Card] = {}
        self.arrange()

    def card(self, node: int) -> Card:
        if node not in self._cards:
            self._cards[node] = card_of(self.diagram, node, is_leaf=not self.outline.children(node))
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
        width = max(15, QFontMetricsF(font(11)).horizontalAdvance(self._toggle_text(node)) + 10)
        return QRectF(self.boxes[node].center().x() - width / 2, self.boxes[node].bottom() - 4, width, 15)

    def paint(
        self,
        painter: QPainter,
        theme: Theme,
        area: QRectF,
        stage: int | None = None,
        current: int | None = None,
    ) -> None:
        """At a `stage`, undecided nodes are question marks, and those not yet reached are faint outlines."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        stage = len(self.diagram.parent) if stage is None else stage
        parent = self.diagram.parent
        area = area + QMarginsF(80, 20, 80, 80)
        for node, box in self.boxes.items():
            if node and area.intersects(box | self.boxes[parent[node]]):
                painter.setOpacity(1 if parent[node] < stage else _UNGROWN_OPACITY)
                self._paint_edge(painter, theme, node)
        for node, box in self.boxes.items():
            if not area.intersects(box):
                continue
            painter.setOpacity(1)
            if parent[node] >= stage:
                painter.setPen(QPen(theme.colour("line"), 1, Qt.PenStyle.DashLine))
                painter.setBrush(theme.colour("paper"))
                painter.drawRoundedRect(box, 7, 7)
            else:
                self._paint_node(painter, theme, node, is_decided=node < stage, is_current=node == current)

    def paint_toggle(self, painter: QPainter, theme: Theme, node: int) -> None:
        painter.setPen(QPen(theme.colour("muted"), 1))
        painter.setBrush(theme.colour("paper"))
        painter.drawRoundedRect(self.toggle(node), 7.5, 7.5)
        painter.setFont(font(11))
        painter.setPen(theme.colour("ink"))
        painter.drawText(self.toggle(node), Qt.AlignmentFlag.AlignCenter, self._toggle_text(node))

    def _toggle_text(self, node: int) -> str:
        return "−" if node in self.outline.open else "+" + shown(self.outline.nodes_below(node))

    def _paint_edge(self, painter: QPainter, theme: Theme, node: int) -> None:
        above, box = self.boxes[self.diagram.parent[node]], self.boxes[node]
        branch = self.card(node).branch
        start = QPointF(above.center().x(), above.bottom())
        end = QPointF(box.center().x(), box.top() - (branch.size.height() if branch else 0) - 4)
        middle = (start.y() + end.y()) / 2
        path = QPainterPath(start)
        path.cubicTo(QPointF(start.x(), middle), QPointF(end.x(), middle), end)
        share = self.diagram.counts[node].sum() / self.diagram.counts[0].sum()
        pen = QPen(theme.wash(theme.colour("muted"), 0.42), 1.2 + _WIDEST_EDGE * share)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        painter.strokePath(path, pen)

    def _paint_node(
        self, painter: QPainter, theme: Theme, node: int, is_decided: bool, is_current: bool
    ) -> None:
        box, card, counts = self.boxes[node], self.card(node), self.diagram.counts[node]
        is_leaf = is_decided and not self.outline.children(node)
        colour = self._colour(self.diagram.label[node])
        even = 1 / len(counts)
        purity = (counts.max() / counts.sum() - even) / (1 - even) if counts.any() else 0
        painter.setBrush(theme.wash(colour, 0.04 + 0.34 * purity))
        painter.setPen(QPen(colour, 1.6) if is_leaf else QPen(theme.wash(theme.colour("muted"), 0.7), 1))
        radius = 13 if is_leaf else 5
        painter.drawRoundedRect(box, radius, radius)
        if is_current:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(theme.colour("accent"), 3))
            painter.drawRoundedRect(box + QMarginsF(3.5, 3.5, 3.5, 3.5), radius + 3, radius + 3)

        top = box.top() + PADDING.height() - 1
        title, *details = card.lines
        _write(
            painter,
            title if is_decided else Text("?", title.font, title.size),
            box.center().x(),
            top,
            theme.ink,
        )
        top += title.size.height() + 1
        self._paint_bar(painter, node, QRectF(box.left() + 10, top, box.width() - 20, BAR_HEIGHT))
        top += BAR_HEIGHT + 2
        for line in details:
            _write(painter, line, box.center().x(), top, theme.ink)
            top += line.size.height()
        if card.branch:
            _write(
                painter, card.branch, box.center().x(), box.top() - card.branch.size.height() - 4, theme.ink
            )
        self._paint_number(painter, theme, node)
        if is_decided and not is_leaf and node not in self.outline.open:
            self.paint_toggle(painter, theme, node)

    def _paint_number(self, painter: QPainter, theme: Theme, node: int) -> None:
        """The number by which the working calls the node."""
        text, corner = str(node + 1), self.boxes[node].topLeft()
        tag = QRectF(corner - QPointF(4, 4), QSizeF(max(14, 6 + 5.5 * len(text)), 14))
        painter.setPen(QPen(theme.colour("line"), 1))
        painter.setBrush(theme.colour("paper"))
        painter.drawRoundedRect(tag, 7, 7)
        painter.setFont(font(9))
        painter.setPen(theme.colour("muted"))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)

    def _paint_bar(self, painter: QPainter, node: int, bar: QRectF) -> None:
        counts, left = self.diagram.counts[node], bar.left()
        for label in counts.nonzero()[0]:
            width = bar.width() * counts[label] / counts.sum()
            painter.fillRect(QRectF(left, bar.top(), width, bar.height()), self._colour(label))
            left += width

    def _colour(self, label: int) -> QColor:
        return class_colour(self.diagram.class_places[label])


def _write(painter: QPainter, text: Text, centre: float, top: float, colour: str) -> None:
    painter.setFont(text.font)
    painter.setPen(QColor(colour))
    painter.drawText(QRectF(QPointF(centre - text.size.width() / 2, top), text.size), TEXT_FLAGS, text.text)


def picture_of(diagram: Diagram) -> bytes:
    """A PNG at twice the natural size, on white for printing. Safe to call off the GUI thread."""
    drawing = TreeDrawing(diagram, _MOST_TIPS_IN_A_PICTURE)
    bounds = drawing.bounds
    scale = min(2, _LARGEST_PICTURE / max(bounds.width(), bounds.height()))
    image = QImage(
        (bounds.size() * scale).toSize().expandedTo(QSizeF(1, 1).toSize()), QImage.Format.Format_RGB32
    )
    image.fill(LIGHT.colour("paper"))
    image.setDotsPerMeterX(3780)  # 96 dots an inch, whatever the screen
    image.setDotsPerMeterY(3780)
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        painter.translate(-bounds.topLeft())
        drawing.paint(painter, LIGHT, bounds)
    return png_of(image)
