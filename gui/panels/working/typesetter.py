"""Setting notation in type: stacked fractions, subscripts, tall brackets, and lines that break well."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPainterPath, QPen

from engine.messages import format_argument
from engine.working.equations import Equation
from engine.working.notation import (
    Brackets,
    Fraction,
    MathElement,
    MathLine,
    RunStyle,
    Scripted,
    TextRun,
    operator,
)

_MATHS_FAMILIES = ["Cambria", "STIX Two Text", "Noto Serif", "DejaVu Serif", "Times New Roman"]
# In ems:
_ASCENT, _DESCENT, _AXIS = 0.8, 0.22, 0.33
_WIDEST_WORDS, _WIDEST_BRACKETS = 22, 14
_LINE_GAP = 0.45


@dataclass
class FormulaBox:
    """Ink around a baseline that starts at (0, 0)."""

    width: float = 0
    ascent: float = 0
    descent: float = 0
    texts: list[tuple[QPointF, str, QFont]] = field(default_factory=list)
    strokes: QPainterPath = field(default_factory=QPainterPath)

    def add(self, other: "FormulaBox", x: float, y: float = 0) -> None:
        self.texts += [(point + QPointF(x, y), text, font) for point, text, font in other.texts]
        self.strokes.addPath(other.strokes.translated(x, y))
        self.width = max(self.width, x + other.width)
        self.ascent, self.descent = max(self.ascent, other.ascent - y), max(self.descent, other.descent + y)

    def add_line(self, line: QLineF) -> None:
        self.strokes.moveTo(line.p1())
        self.strokes.lineTo(line.p2())

    def paint(self, painter: QPainter) -> None:
        for point, text, font in self.texts:
            painter.setFont(font)
            painter.drawText(point, text)
        painter.strokePath(self.strokes, QPen(painter.pen().color(), 1))


@dataclass(frozen=True)
class Typesetter:
    text_font: QFont
    em: float  # pixels
    is_bold: bool = False

    def typeset_equation(self, equation: Equation, width: float) -> FormulaBox:
        """On one line if it fits; otherwise a side to a line, with the signs under each other."""
        left = self.typeset_line(equation.left)
        *steps, (sign, value) = equation.sides
        sides = [self._chunks((operator(sign), *side), width - 2 * self.em) for sign, side in steps]
        answer = _joined(
            [
                self.typeset_piece(operator(sign)),
                Typesetter(self.text_font, self.em, True).typeset_line(value),
            ]
        )
        one_line = _joined([left, *(chunk for side in sides for chunk in side), answer])
        if one_line.width <= width:
            return one_line
        widest = max((sum(chunk.width for chunk in side) for side in sides), default=0)
        indent = left.width if left.width + widest <= width or left.width < 3 * self.em else self.em
        lines = [left]
        for place, side in enumerate([*sides, [answer]]):
            for count, chunk in enumerate(side):
                starts_a_side = count == 0 and 0 < place < len(sides)
                if starts_a_side or lines[-1].width + chunk.width > width:
                    lines.append(FormulaBox(indent + (count > 0) * self.em))
                lines[-1].add(chunk, lines[-1].width)
        whole = lines[0]
        for line in lines[1:]:
            whole.add(line, 0, whole.descent + _LINE_GAP * self.em + line.ascent)
        return whole

    def typeset_line(self, line: MathLine) -> FormulaBox:
        return _joined([self.typeset_piece(piece) for piece in line])

    def typeset_piece(self, piece: MathElement) -> FormulaBox:
        match piece:
            case TextRun():
                return self._run(piece)
            case Fraction():
                return self._fraction(piece)
            case Scripted():
                return self._script(piece)
            case Brackets(inner, True):
                return _joined([FormulaBox(0.12 * self.em), self.typeset_line(inner)])
            case Brackets(inner):
                return self._brackets(self.typeset_line(inner))

    def _chunks(self, line: MathLine, room: float) -> list[FormulaBox]:
        """The line cut where it may break: before each operator and, in a term too long for that, each ·."""
        terms: list[list[tuple[MathElement, FormulaBox]]] = []
        for piece in self._opened(line, room):
            if isinstance(piece, TextRun) and piece.style is RunStyle.OPERATOR:
                terms.append([])
            terms[-1].append((piece, self.typeset_piece(piece)))
        chunks: list[FormulaBox] = []
        for term in terms:
            is_long = sum(box.width for _piece, box in term) > room
            for place, (piece, box) in enumerate(term):
                if not place or (is_long and piece == TextRun("·")):
                    chunks.append(FormulaBox())
                chunks[-1].add(box, chunks[-1].width)
        return chunks

    def _opened(self, line: MathLine, room: float) -> Iterator[MathElement]:
        """With long brackets and fractions as plain signs, so that the line may break inside them too."""
        for piece in line:
            inner, power = (piece.base, piece.superscript) if isinstance(piece, Scripted) else (piece, "")
            if isinstance(piece, Fraction) and self.typeset_piece(piece).width > room:
                top, bottom = (
                    part if len(part) == 1 else (Brackets(part),)
                    for part in (piece.numerator, piece.denominator)
                )
                yield from self._opened((*top, operator("/"), *bottom), room)
            elif (
                isinstance(inner, Brackets)
                and not inner.inline_only
                and self.typeset_line(inner.inner).width > _WIDEST_BRACKETS * self.em
            ):
                yield from (
                    TextRun("("),
                    *self._opened(inner.inner, room),
                    Scripted(TextRun(")"), superscript=power),
                )
            else:
                yield piece

    def _smaller(self, scale: float) -> "Typesetter":
        return Typesetter(self.text_font, self.em * scale, self.is_bold)

    def _run(self, run: TextRun) -> FormulaBox:
        font, text = QFont(self.text_font), " ".join(format_argument(run.text).split())
        if run.style is not RunStyle.TEXT:
            font.setFamilies(_MATHS_FAMILIES)
        scale = {RunStyle.LARGE_OPERATOR: 1.45, RunStyle.TEXT: 0.95}.get(run.style, 1)
        font.setPixelSize(round(self.em * scale))
        font.setItalic(run.style is RunStyle.VARIABLE)
        font.setBold(self.is_bold)
        metrics = QFontMetricsF(font)
        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, _WIDEST_WORDS * self.em)
        space = self.em * (0.25 if run.style is RunStyle.OPERATOR else 0.1 if text == "·" else 0)
        slant = 0.06 * self.em * font.italic()
        drop = 0.18 * self.em * (run.style is RunStyle.LARGE_OPERATOR)
        size = (
            metrics.horizontalAdvance(text) + 2 * space + slant,
            _ASCENT * self.em + drop,
            _DESCENT * self.em,
        )
        return FormulaBox(*size, [(QPointF(space, drop), text, font)])

    def _fraction(self, fraction: Fraction) -> FormulaBox:
        top, bottom = (
            self._smaller(0.93).typeset_line(part) for part in (fraction.numerator, fraction.denominator)
        )
        width, axis, gap = max(top.width, bottom.width) + 0.4 * self.em, _AXIS * self.em, 0.12 * self.em
        box = FormulaBox(width)
        box.add(top, (width - top.width) / 2, -axis - gap - top.descent)
        box.add(bottom, (width - bottom.width) / 2, -axis + gap + bottom.ascent + 1)
        bar = 0.5 - round(axis)  # on a whole pixel, to be crisp
        box.add_line(QLineF(0.1 * self.em, bar, width - 0.1 * self.em, bar))
        return box

    def _script(self, script: Scripted) -> FormulaBox:
        box, small = self.typeset_piece(script.base), self._smaller(0.7)
        if script.superscript:
            x = box.width - (0.15 * self.em if isinstance(script.base, Scripted) else 0)
            box.add(
                small.typeset_piece(TextRun(script.superscript)),
                x,
                min(-0.4 * self.em, 0.5 * self.em - box.ascent),
            )
        if script.subscript:
            style = RunStyle.VARIABLE if script.subscript.isalpha() else RunStyle.UPRIGHT
            is_sum = isinstance(script.base, TextRun) and script.base.style is RunStyle.LARGE_OPERATOR
            box.add(
                small.typeset_piece(TextRun(script.subscript, style)),
                box.width,
                (0.42 if is_sum else 0.22) * self.em,
            )
            box.width += 0.2 * self.em * is_sum
        return box

    def _brackets(self, inner: FormulaBox) -> FormulaBox:
        if inner.ascent + inner.descent < 1.6 * self.em:
            return _joined([self.typeset_piece(TextRun("(")), inner, self.typeset_piece(TextRun(")"))])
        bulge, top, bottom = 0.42 * self.em, -inner.ascent, inner.descent
        box = FormulaBox(inner.width + 2 * bulge)
        box.add(inner, bulge)
        for tips, belly in ((bulge, -0.4 * bulge), (box.width - bulge, box.width + 0.4 * bulge)):
            box.strokes.moveTo(tips, top)
            box.strokes.quadTo(belly, (top + bottom) / 2, tips, bottom)
        return box


def _joined(boxes: list[FormulaBox]) -> FormulaBox:
    whole = FormulaBox()
    for box in boxes:
        whole.add(box, whole.width)
    return whole
