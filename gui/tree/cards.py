"""What is written on a node and on the branch into it, and how much room that takes."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QGuiApplication

from engine.messages import Listing, _, counted, message, shown
from engine.working.diagram import Diagram

TEXT_FLAGS = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
PADDING = QSizeF(9, 6)
BAR_HEIGHT = 5
_WIDEST_TEXT = 132
_MOST_LINES = 3
_NARROWEST_CARD = 58
_MOST_ROWS_LISTED = 6


@dataclass(frozen=True)
class Text:
    text: str
    font: QFont
    size: QSizeF

    @classmethod
    def wrapped(cls, text: str, font: QFont) -> "Text":
        metrics = QFontMetricsF(font)
        text = metrics.elidedText(
            " ".join(text.split()), Qt.TextElideMode.ElideMiddle, _WIDEST_TEXT * _MOST_LINES
        )
        if metrics.horizontalAdvance(text) > _WIDEST_TEXT:
            text = text.replace("_", "_\u200b")  # lets long_column_names wrap
        size = metrics.boundingRect(QRectF(0, 0, _WIDEST_TEXT, 0), TEXT_FLAGS, text).size()
        return cls(text, font, size + QSizeF(2, 0))


@dataclass(frozen=True)
class Card:
    lines: tuple[Text, ...]  # the title first
    branch: Text | None

    @property
    def size(self) -> QSizeF:
        width = max(line.size.width() for line in self.lines) + 2 * PADDING.width()
        height = sum(line.size.height() for line in self.lines) + 2 * PADDING.height() + BAR_HEIGHT + 2
        return QSizeF(max(width, _NARROWEST_CARD), height)

    @property
    def width_with_branch(self) -> float:
        return max(self.size.width(), self.branch.size.width() + 8 if self.branch else 0)


def font(pixels: int, bold: bool = False) -> QFont:
    """In pixels and unhinted, so that text scales exactly with its box."""
    made = QGuiApplication.font()
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return made


def card_of(diagram: Diagram, node: int, is_leaf: bool) -> Card:
    counts = diagram.counts[node]
    rows, right = round(counts.sum()), round(counts[diagram.label[node]])
    title = diagram.classes[diagram.label[node]] if is_leaf else diagram.question(node)
    if is_leaf and right < rows:
        size = _("{right} of {rows}", right=right, rows=rows)
    else:
        size = counted("{n} row", "{n} rows", rows).text()
    lines = [Text.wrapped(title, font(14, bold=True)), Text.wrapped(size, font(12))]
    if is_leaf and 0 < rows <= _MOST_ROWS_LISTED:
        lines.append(Text.wrapped(Listing(diagram.row_labels(node)).text(), font(11)))
    return Card(tuple(lines), Text.wrapped(diagram.branch(node).text(), font(13)) if node else None)


def description_of(diagram: Diagram, node: int) -> str:
    counts = zip(diagram.classes, diagram.counts[node].tolist(), strict=True)
    lines = [message("{name}: {count}", name=name, count=round(count)) for name, count in counts if count]
    return "\n".join([_("Node {node}", node=str(node + 1)), *map(shown, lines[:20])])
