"""What is written on a node and on the branch into it, and how much room that takes."""

from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QFont, QFontMetricsF

from engine.digits import amount
from engine.messages import Listing, _
from engine.working.diagram import Diagram, Tested
from gui.look import exact_font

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
    ink: str  # one of the theme's colours

    @classmethod
    def wrapped(cls, text: str, font: QFont, ink: str = "ink") -> "Text":
        metrics = QFontMetricsF(font)
        text = metrics.elidedText(
            " ".join(text.split()), Qt.TextElideMode.ElideMiddle, _WIDEST_TEXT * _MOST_LINES
        )
        if metrics.horizontalAdvance(text) > _WIDEST_TEXT:
            text = text.replace("_", "_\u200b")  # lets long_column_names wrap
        size = metrics.boundingRect(QRectF(0, 0, _WIDEST_TEXT, 0), TEXT_FLAGS, text).size()
        return cls(text, font, size + QSizeF(2, 0), ink)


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


def card_of(diagram: Diagram, node: int, tested: Tested | None) -> Card:
    is_leaf, rows = diagram.is_leaf[node], diagram.counts[node].sum()
    lines = [
        Text.wrapped(diagram.answer(node) if is_leaf else diagram.question(node), exact_font(14, bold=True)),
        Text.wrapped(diagram.size(node).text(), exact_font(12)),
    ]
    if not (is_leaf or diagram.classes):
        lines.append(Text.wrapped(f"≈ {diagram.answer(node)}", exact_font(12)))
    if (
        is_leaf
        and 0 < rows <= _MOST_ROWS_LISTED
        and len(labels := diagram.row_labels(node)) <= _MOST_ROWS_LISTED
    ):
        lines.append(Text.wrapped(Listing(labels).text(), exact_font(11)))
    if tested:
        lines.append(Text.wrapped(_tested_at(tested, node, is_leaf), exact_font(12), "muted"))
    if diagram.is_cut[node]:
        lines.append(Text.wrapped(_("cut: {column}", column=diagram.question(node)), exact_font(11), "muted"))
    if diagram.is_by_hand[node]:
        lines.append(Text.wrapped(_("chosen by hand"), exact_font(11, bold=True), "accent"))
    return Card(tuple(lines), Text.wrapped(diagram.branch(node).text(), exact_font(13)) if node else None)


def _tested_at(tested: Tested, node: int, is_leaf: bool) -> str:
    count = amount(tested.rows[node])
    if is_leaf and tested.right is not None and tested.rows[node]:
        count = _("{right} of {rows}", right=amount(tested.right[node]), rows=count)
    return _("validation: {count}", count=count) if tested.is_validation else _("test: {count}", count=count)


def description_of(diagram: Diagram, node: int) -> str:
    counts = zip(diagram.classes, diagram.counts[node].tolist(), strict=False)
    lines = [_("{name}: {count}", name=name, count=amount(count)) for name, count in counts if count]
    lines = lines[:20] if diagram.classes else [_("It predicts {value}.", value=diagram.answer(node))]
    lines += [_("Pruning has cut it away.")] * bool(diagram.is_gone[node])
    return "\n".join([_("Node {node}", node=str(diagram.number[node] + 1)), *lines])
