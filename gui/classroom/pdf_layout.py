"""A paper set in type, as strips across the page. A page may end between any two."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QLineF, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPen

from engine.classroom.print_document import (
    BlankMode,
    PrintDocument,
    PrintFormula,
    PrintItem,
    PrintPrompt,
    PrintSection,
    PrintTable,
    WritingSpace,
    answer_text,
)
from engine.export.renderer import MAX_LEAVES_IN_A_WORKBOOK
from engine.progress import Progress
from engine.working.diagram import TreeDiagram
from engine.working.equations import Equation
from engine.working.question import Blank, ChoiceBlank
from engine.working.render.text import BEST_MARKER
from engine.working.step import cell_text
from gui.panels.tree.drawing import TreeDrawing
from gui.panels.tree.painting import TreePainter
from gui.panels.working.typesetter import FormulaBox, Typesetter
from gui.theme.appearance import pixel_font
from gui.theme.colours import LIGHT

# In pixels, at 96 an inch.
_TYPE, _SMALL_TYPE, _EM = 13, 10, 15
_GAP, _INDENT = 6, 16
_BLANK = QSizeF(84, 26)
_PADDING = QMarginsF(7, 3, 7, 3)
_MOST_OPTIONS_LISTED, _MOST_LINES_UNBROKEN = 12, 8
_MOST_COLUMNS_NARROWED = 7  # a table with more is cut in two instead
_ALIGN = Qt.AlignmentFlag
_WRAP = Qt.TextFlag.TextWordWrap


@dataclass(frozen=True, eq=False)
class PdfBlock:
    height: float
    paint: Callable[[QPainter], object] = lambda painter: None
    keep_with_next: bool = False
    repeated_header: "PdfBlock | None" = None  # of its table, to be repeated on a new page


@dataclass(frozen=True, eq=False)
class PdfLayout:
    document: PrintDocument
    page_size: QSizeF

    def lay_out_sections(self, progress: Progress) -> list[list[PdfBlock]]:
        paper = self.document
        set_so_far = [
            [
                self._text(paper.title, pixel_font(22, bold=True), "accent"),
                self._text(paper.subtitle, ink="muted"),
            ]
        ]
        for place, section in enumerate(paper.sections):
            progress(place / len(paper.sections))
            set_so_far.append(self._section(section))
        return set_so_far

    @property
    def _width(self) -> float:
        return self.page_size.width()

    def _section(self, section: PrintSection) -> list[PdfBlock]:
        def rule(painter: QPainter) -> None:
            painter.setPen(QPen(LIGHT.colour("accent"), 0.8))
            painter.drawLine(QLineF(0, -_GAP / 2, self._width, -_GAP / 2))

        heading = [
            PdfBlock(2 * _GAP),
            self._text(section.title, pixel_font(15, bold=True), "accent"),
            PdfBlock(3, rule),
        ]
        heading += [self._text(section.location, ink="muted")] if section.location else []
        strips = [replace(strip, keep_with_next=True) for strip in heading]
        return strips + [strip for item in section.items for strip in self._item(item)]

    def _item(self, item: PrintItem) -> list[PdfBlock]:
        typesetter = Typesetter(pixel_font(_TYPE), _EM)
        match item:
            case str():
                return [replace(self._text(item), keep_with_next=item.endswith((":", "：")))]
            case Equation():
                return [self._formula(typesetter.typeset_equation(item, self._width - _INDENT))]
            case PrintFormula(line):
                return [self._formula(typesetter.typeset_line(line))]
            case PrintPrompt(PrintFormula(line), blank):
                return [self._formula(typesetter.typeset_line(line), blank)]
            case PrintPrompt(lead, blank):
                return [
                    replace(self._text(str(lead), pixel_font(_TYPE, bold=True)), keep_with_next=True),
                    *self._options(blank),
                ]
            case PrintTable():
                return [*self._table(item), PdfBlock(1.5 * _GAP)]
            case TreeDiagram():
                return [self._tree(item)]
            case WritingSpace(lines):
                return [PdfBlock(_BLANK.height(), self._ruled_line)] * lines

    def _ruled_line(self, painter: QPainter) -> None:
        painter.setPen(QPen(LIGHT.colour("line"), 0.8))
        painter.drawLine(QLineF(0, _BLANK.height(), self._width, _BLANK.height()))

    def _text(self, text: str, font: QFont | None = None, ink: str = "ink") -> PdfBlock:
        font = font or pixel_font(_TYPE)
        area = QRectF(0, 0, self._width, _height_of(text, font, self._width))
        return PdfBlock(area.height() + _GAP, lambda painter: _write(painter, area, text, font, ink))

    def _formula(self, box: FormulaBox, blank: Blank | None = None) -> PdfBlock:
        squeeze = min((self._width - _INDENT - (_BLANK.width() + _GAP if blank else 0)) / box.width, 1)
        above, below = box.ascent * squeeze, box.descent * squeeze
        if blank:
            above, below = max(above, 0.5 * _BLANK.height() + 5), max(below, 0.5 * _BLANK.height() - 5)

        def paint(painter: QPainter) -> None:
            painter.translate(_INDENT, above + 2)
            if blank:
                left, top = box.width * squeeze + _GAP / 2, -0.5 * _BLANK.height() - 5
                self._blank(painter, QRectF(left, top, _BLANK.width(), _BLANK.height()), blank, _TYPE)
            painter.setPen(LIGHT.colour("ink"))
            painter.scale(squeeze, squeeze)
            box.paint(painter)

        return PdfBlock(above + below + _GAP + 4, paint)

    def _blank(self, painter: QPainter, area: QRectF, blank: Blank, size: int) -> None:
        painter.setPen(QPen(LIGHT.colour("muted"), 0.8))
        painter.drawRect(area)
        if self.document.blank_mode is BlankMode.FILLED:
            text, font = answer_text(blank, self.document.decimals), pixel_font(size, bold=True)
            text = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
            _write(painter, area, text, font, "accent", _ALIGN.AlignCenter)

    def _options(self, blank: Blank) -> list[PdfBlock]:
        """To be ticked or, if they are many, a box to write in."""
        if not isinstance(blank, ChoiceBlank) or len(blank.options) > _MOST_OPTIONS_LISTED:
            area = QRectF(_INDENT, 0, self._width / 2, _BLANK.height())
            return [PdfBlock(area.height() + _GAP, lambda painter: self._blank(painter, area, blank, _TYPE))]
        ticked = blank.correct_options if self.document.blank_mode is BlankMode.FILLED else ()
        metrics = QFontMetricsF(pixel_font(_TYPE))
        lines = [""]
        for place, option in enumerate(blank.options):
            text = f"{'●' if place in ticked else '○'} {cell_text(option, self.document.decimals)}"
            if lines[-1] and metrics.horizontalAdvance(lines[-1] + text) > self._width:
                lines.append("")
            lines[-1] += text + " " * 6
        return [self._text("\n".join(line.rstrip() for line in lines))]

    def _table(self, table: PrintTable) -> list[PdfBlock]:
        lines = [
            [
                f"{BEST_MARKER} {cell}" if place == table.best_row and not column else cell
                for column, cell in enumerate(line)
            ]
            for place, line in enumerate(table.rows)
        ]
        size = _TYPE if sum(self._widths(table.headings, lines, _TYPE)) <= self._width else _SMALL_TYPE
        wanted = self._widths(table.headings, lines, size)
        if len(wanted) > _MOST_COLUMNS_NARROWED and sum(wanted) > self._width:
            left, right = _halves(table)
            return [*self._table(left), PdfBlock(1.5 * _GAP), *self._table(right)]
        widths = _narrowed(wanted, self._width)

        def strip(cells: Sequence[str | Blank], fill: str | None) -> PdfBlock:
            return self._line(cells, widths, table.numeric_columns, size, fill)

        heading = replace(strip(table.headings, "window"), keep_with_next=True)
        last, is_short = len(lines) - 1, len(lines) <= _MOST_LINES_UNBROKEN
        return [heading] + [
            replace(
                strip(line, "tint" if place == table.best_row else None),
                repeated_header=heading,
                keep_with_next=place < last and (is_short or place in (0, last - 1)),
            )
            for place, line in enumerate(lines)
        ]

    def _widths(
        self, headings: Sequence[str], lines: Sequence[Sequence[str | Blank]], size: int
    ) -> list[float]:
        metrics = QFontMetricsF(pixel_font(size, bold=True))

        def width(cell: str | Blank) -> float:
            if isinstance(cell, ChoiceBlank):  # as wide as any answer, so that its width tells none
                return max(
                    _BLANK.width(), *(width(cell_text(each, self.document.decimals)) for each in cell.options)
                )
            text = metrics.horizontalAdvance(cell) + 2 if isinstance(cell, str) else 3.8 * size
            return text + _PADDING.left() + _PADDING.right()

        return [max(map(width, column)) for column in zip(headings, *lines, strict=True)]

    def _line(
        self,
        cells: Sequence[str | Blank],
        widths: Sequence[float],
        are_figures: Sequence[bool],
        size: int,
        fill: str | None,
    ) -> PdfBlock:
        font, sides = pixel_font(size, bold=fill is not None), _PADDING.left() + _PADDING.right()
        heights = (
            _height_of(cell, font, width - sides) + 2 * _PADDING.top()
            if isinstance(cell, str)
            else _BLANK.height()
            for cell, width in zip(cells, widths, strict=True)
        )
        height = min(max(heights), self.page_size.height() / _MOST_LINES_UNBROKEN)

        def paint(painter: QPainter) -> None:
            area = QRectF(0, 0, 0, height)
            for cell, width, is_figure in zip(cells, widths, are_figures, strict=True):
                area = QRectF(area.right(), 0, width, height)
                if not isinstance(cell, str):
                    self._blank(painter, area, cell, size)
                    continue
                if fill:
                    painter.fillRect(area, LIGHT.colour(fill))
                painter.setPen(QPen(LIGHT.colour("line"), 0.6))
                painter.drawRect(area)
                side = _ALIGN.AlignRight if is_figure else _ALIGN.AlignLeft
                _write(painter, area - _PADDING, cell, font, "ink", side | _ALIGN.AlignVCenter)

        return PdfBlock(height, paint)

    def _tree(self, diagram: TreeDiagram) -> PdfBlock:
        drawing = TreeDrawing(diagram, MAX_LEAVES_IN_A_WORKBOOK)
        bounds = drawing.bounds
        scale = min(0.9, self._width / bounds.width(), 0.8 * self.page_size.height() / bounds.height())

        def paint(painter: QPainter) -> None:
            painter.translate((self._width - bounds.width() * scale) / 2, 0)
            painter.scale(scale, scale)
            painter.translate(-bounds.topLeft())
            TreePainter(painter, LIGHT, drawing).paint(bounds)

        return PdfBlock(bounds.height() * scale, paint)


def _halves(table: PrintTable) -> list[PrintTable]:
    """Each starts with the first column, which names the lines."""
    count = len(table.headings)
    return [
        PrintTable(
            [table.headings[place] for place in places],
            [[line[place] for place in places] for line in table.rows],
            [table.numeric_columns[place] for place in places],
            table.best_row,
        )
        for places in (range(count // 2 + 1), [0, *range(count // 2 + 1, count)])
    ]


def _narrowed(widths: list[float], room: float) -> list[float]:
    """The widest columns give way first."""
    ordered = sorted(widths)
    cap = max((room - sum(ordered[:kept])) / (len(ordered) - kept) for kept in range(len(ordered)))
    return [min(width, cap) for width in widths]


def _wrapping(text: str, font: QFont, width: float) -> Qt.TextFlag:
    fits = QFontMetricsF(font).boundingRect(QRectF(0, 0, width, 0), _WRAP, text).width() <= width + 1
    return _WRAP if fits else Qt.TextFlag.TextWrapAnywhere


def _height_of(text: str, font: QFont, width: float) -> float:
    return (
        QFontMetricsF(font).boundingRect(QRectF(0, 0, width, 0), _wrapping(text, font, width), text).height()
    )


def _write(
    painter: QPainter,
    area: QRectF,
    text: str,
    font: QFont,
    ink: str,
    side: Qt.AlignmentFlag = _ALIGN.AlignLeft,
) -> None:
    painter.setFont(font)
    painter.setPen(LIGHT.colour(ink))
    painter.drawText(area, side | _wrapping(text, font, area.width()), text)
