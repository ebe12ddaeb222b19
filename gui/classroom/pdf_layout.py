"""Laying out a `PrintDocument` as blocks that span the page. A page may end between two blocks."""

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
_FONT_SIZE = 13
_SMALL_FONT_SIZE = 10
_FORMULA_EM = 15
_SPACING = 6
_INDENT = 16
_BLANK_SIZE = QSizeF(84, 26)
_PADDING = QMarginsF(7, 3, 7, 3)

_MAX_OPTIONS_LISTED = 12
_MAX_ROWS_UNBROKEN = 8  # a table with no more rows is kept on one page
_MAX_COLUMNS_NARROWED = 7  # a table with more is cut in two instead
_ALIGN = Qt.AlignmentFlag
_WRAP = Qt.TextFlag.TextWordWrap


@dataclass(frozen=True, eq=False)
class PdfBlock:
    """A strip across the page. `paint` draws it with the origin at its top left corner."""

    height: float
    paint: Callable[[QPainter], object] = lambda painter: None
    keep_with_next: bool = False
    repeated_header: "PdfBlock | None" = None  # of its table, to be repeated on a new page


@dataclass(frozen=True, eq=False)
class PdfLayout:
    document: PrintDocument
    page_size: QSizeF

    def lay_out_sections(self, progress: Progress) -> list[list[PdfBlock]]:
        """Return a list of blocks for the title, and one for each section."""
        document = self.document
        title = self._text_block(document.title, pixel_font(22, bold=True), "accent")
        subtitle = self._text_block(document.subtitle, colour_name="muted")
        sections = [[title, subtitle]]
        for index, section in enumerate(document.sections):
            progress(index / len(document.sections))
            sections.append(self._lay_out_section(section))
        return sections

    @property
    def _width(self) -> float:
        return self.page_size.width()

    def _lay_out_section(self, section: PrintSection) -> list[PdfBlock]:
        def paint_rule(painter: QPainter) -> None:
            painter.setPen(QPen(LIGHT.colour("accent"), 0.8))
            painter.drawLine(QLineF(0, -_SPACING / 2, self._width, -_SPACING / 2))

        heading = [
            PdfBlock(2 * _SPACING),
            self._text_block(section.title, pixel_font(15, bold=True), "accent"),
            PdfBlock(3, paint_rule),
        ]
        if section.location:
            heading.append(self._text_block(section.location, colour_name="muted"))
        blocks = [replace(block, keep_with_next=True) for block in heading]
        return blocks + [block for item in section.items for block in self._lay_out_item(item)]

    def _lay_out_item(self, item: PrintItem) -> list[PdfBlock]:
        typesetter = Typesetter(pixel_font(_FONT_SIZE), _FORMULA_EM)
        match item:
            case str():
                return [replace(self._text_block(item), keep_with_next=item.endswith((":", "：")))]
            case Equation():
                return [self._formula_block(typesetter.typeset_equation(item, self._width - _INDENT))]
            case PrintFormula(line):
                return [self._formula_block(typesetter.typeset_line(line))]
            case PrintPrompt(PrintFormula(line), blank):
                return [self._formula_block(typesetter.typeset_line(line), blank)]
            case PrintPrompt(prompt, blank):
                return [
                    replace(
                        self._text_block(str(prompt), pixel_font(_FONT_SIZE, bold=True)), keep_with_next=True
                    ),
                    *self._lay_out_options(blank),
                ]
            case PrintTable():
                return [*self._lay_out_table(item), PdfBlock(1.5 * _SPACING)]
            case TreeDiagram():
                return [self._tree_block(item)]
            case WritingSpace(line_count, is_ruled=False):
                return [self._box_block(line_count * _BLANK_SIZE.height())]
            case WritingSpace(line_count):
                return [PdfBlock(_BLANK_SIZE.height(), self._paint_ruled_line)] * line_count

    def _box_block(self, height: float) -> PdfBlock:
        def paint(painter: QPainter) -> None:
            painter.setPen(QPen(LIGHT.colour("muted"), 0.8))
            painter.drawRect(QRectF(0, 0, self._width, height))

        return PdfBlock(height, paint)

    def _paint_ruled_line(self, painter: QPainter) -> None:
        painter.setPen(QPen(LIGHT.colour("line"), 0.8))
        painter.drawLine(QLineF(0, _BLANK_SIZE.height(), self._width, _BLANK_SIZE.height()))

    def _text_block(self, text: str, font: QFont | None = None, colour_name: str = "ink") -> PdfBlock:
        font = font or pixel_font(_FONT_SIZE)
        area = QRectF(0, 0, self._width, _text_height(text, font, self._width))
        return PdfBlock(
            area.height() + _SPACING, lambda painter: _draw_text(painter, area, text, font, colour_name)
        )

    def _formula_block(self, box: FormulaBox, blank: Blank | None = None) -> PdfBlock:
        """Return a block with the formula, shrunk to fit if need be, and then any blank."""
        blank_width = _BLANK_SIZE.width() + _SPACING if blank else 0
        scale = min((self._width - _INDENT - blank_width) / box.width, 1)
        ascent = box.ascent * scale
        descent = box.descent * scale
        if blank:
            ascent = max(ascent, 0.5 * _BLANK_SIZE.height() + 5)
            descent = max(descent, 0.5 * _BLANK_SIZE.height() - 5)

        def paint(painter: QPainter) -> None:
            painter.translate(_INDENT, ascent + 2)
            if blank:
                left = box.width * scale + _SPACING / 2
                top = -0.5 * _BLANK_SIZE.height() - 5
                self._paint_blank(
                    painter, QRectF(left, top, _BLANK_SIZE.width(), _BLANK_SIZE.height()), blank, _FONT_SIZE
                )
            painter.setPen(LIGHT.colour("ink"))
            painter.scale(scale, scale)
            box.paint(painter)

        return PdfBlock(ascent + descent + _SPACING + 4, paint)

    def _paint_blank(self, painter: QPainter, area: QRectF, blank: Blank, font_size: int) -> None:
        painter.setPen(QPen(LIGHT.colour("muted"), 0.8))
        painter.drawRect(area)
        if self.document.blank_mode is BlankMode.FILLED:
            text = answer_text(blank, self.document.decimals)
            font = pixel_font(font_size, bold=True)
            text = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
            _draw_text(painter, area, text, font, "accent", _ALIGN.AlignCenter)

    def _lay_out_options(self, blank: Blank) -> list[PdfBlock]:
        """Return a block with options to tick or, if they are many, with a box to write in."""
        if not isinstance(blank, ChoiceBlank) or len(blank.options) > _MAX_OPTIONS_LISTED:
            area = QRectF(_INDENT, 0, self._width / 2, _BLANK_SIZE.height())
            return [
                PdfBlock(
                    area.height() + _SPACING,
                    lambda painter: self._paint_blank(painter, area, blank, _FONT_SIZE),
                )
            ]
        is_answered = self.document.blank_mode is BlankMode.FILLED and not blank.is_spare
        ticked = blank.correct_options if is_answered else ()
        metrics = QFontMetricsF(pixel_font(_FONT_SIZE))
        lines = [""]
        for index, option in enumerate(blank.options):
            text = f"{'●' if index in ticked else '○'} {cell_text(option, self.document.decimals)}"
            if lines[-1] and metrics.horizontalAdvance(lines[-1] + text) > self._width:
                lines.append("")
            lines[-1] += text + " " * 6
        return [self._text_block("\n".join(line.rstrip() for line in lines))]

    def _lay_out_table(self, table: PrintTable) -> list[PdfBlock]:
        """Return a block for each row.

        A table that is too wide gets a smaller font, then is split or narrowed.
        """
        rows = [list(row) for row in table.rows]
        if table.best_row is not None:
            rows[table.best_row][0] = f"{BEST_MARKER} {rows[table.best_row][0]}"
        font_size = (
            _FONT_SIZE
            if sum(self._column_widths(table.headings, rows, _FONT_SIZE)) <= self._width
            else _SMALL_FONT_SIZE
        )
        natural_widths = self._column_widths(table.headings, rows, font_size)
        if len(natural_widths) > _MAX_COLUMNS_NARROWED and sum(natural_widths) > self._width:
            left, right = table.split_columns()
            return [*self._lay_out_table(left), PdfBlock(1.5 * _SPACING), *self._lay_out_table(right)]
        widths = _cap_widths(natural_widths, self._width)

        def row_block(cells: Sequence[str | Blank], fill: str | None) -> PdfBlock:
            return self._row_block(cells, widths, table.numeric_columns, font_size, fill)

        heading = replace(row_block(table.headings, "window"), keep_with_next=True)
        last = len(rows) - 1
        is_short = len(rows) <= _MAX_ROWS_UNBROKEN
        blocks = [heading]
        for index, row in enumerate(rows):
            block = row_block(row, "tint" if index == table.best_row else None)
            # Neither the first row nor the last is left alone on a page.
            keep_with_next = index < last and (is_short or index in (0, last - 1))
            blocks.append(replace(block, repeated_header=heading, keep_with_next=keep_with_next))
        return blocks

    def _column_widths(
        self, headings: Sequence[str], rows: Sequence[Sequence[str | Blank]], font_size: int
    ) -> list[float]:
        metrics = QFontMetricsF(pixel_font(font_size, bold=True))

        def width(cell: str | Blank) -> float:
            if isinstance(cell, ChoiceBlank):  # as wide as any answer, so that its width tells none
                option_widths = [width(cell_text(option, self.document.decimals)) for option in cell.options]
                return max(_BLANK_SIZE.width(), *option_widths)
            content_width = metrics.horizontalAdvance(cell) + 2 if isinstance(cell, str) else 3.8 * font_size
            return content_width + _PADDING.left() + _PADDING.right()

        return [max(map(width, column)) for column in zip(headings, *rows, strict=True)]

    def _row_block(
        self,
        cells: Sequence[str | Blank],
        widths: Sequence[float],
        numeric_columns: Sequence[bool],
        font_size: int,
        fill: str | None,
    ) -> PdfBlock:
        font = pixel_font(font_size, bold=fill is not None)
        side_padding = _PADDING.left() + _PADDING.right()
        heights = (
            _text_height(cell, font, width - side_padding) + 2 * _PADDING.top()
            if isinstance(cell, str)
            else _BLANK_SIZE.height()
            for cell, width in zip(cells, widths, strict=True)
        )
        height = min(max(heights), self.page_size.height() / _MAX_ROWS_UNBROKEN)

        def paint(painter: QPainter) -> None:
            area = QRectF(0, 0, 0, height)
            for cell, width, is_numeric in zip(cells, widths, numeric_columns, strict=True):
                area = QRectF(area.right(), 0, width, height)
                if not isinstance(cell, str):
                    self._paint_blank(painter, area, cell, font_size)
                    continue
                if fill:
                    painter.fillRect(area, LIGHT.colour(fill))
                painter.setPen(QPen(LIGHT.colour("line"), 0.6))
                painter.drawRect(area)
                alignment = _ALIGN.AlignRight if is_numeric else _ALIGN.AlignLeft
                _draw_text(painter, area - _PADDING, cell, font, "ink", alignment | _ALIGN.AlignVCenter)

        return PdfBlock(height, paint)

    def _tree_block(self, diagram: TreeDiagram) -> PdfBlock:
        drawing = TreeDrawing(diagram, MAX_LEAVES_IN_A_WORKBOOK)
        bounds = drawing.bounds
        scale = min(0.9, self._width / bounds.width(), 0.8 * self.page_size.height() / bounds.height())

        def paint(painter: QPainter) -> None:
            painter.translate((self._width - bounds.width() * scale) / 2, 0)
            painter.scale(scale, scale)
            painter.translate(-bounds.topLeft())
            TreePainter(painter, LIGHT, drawing).paint(bounds)

        return PdfBlock(bounds.height() * scale, paint)


def _cap_widths(widths: list[float], available: float) -> list[float]:
    """Return the widths capped so that they fit the available width. The widest give way first."""
    ordered = sorted(widths)
    cap = max((available - sum(ordered[:kept])) / (len(ordered) - kept) for kept in range(len(ordered)))
    return [min(width, cap) for width in widths]


def _wrap_flag(text: str, font: QFont, width: float) -> Qt.TextFlag:
    """Return the flag that wraps at words, or anywhere if one word is wider than `width`."""
    fits = QFontMetricsF(font).boundingRect(QRectF(0, 0, width, 0), _WRAP, text).width() <= width + 1
    return _WRAP if fits else Qt.TextFlag.TextWrapAnywhere


def _text_height(text: str, font: QFont, width: float) -> float:
    wrapping = _wrap_flag(text, font, width)
    return QFontMetricsF(font).boundingRect(QRectF(0, 0, width, 0), wrapping, text).height()


def _draw_text(
    painter: QPainter,
    area: QRectF,
    text: str,
    font: QFont,
    colour_name: str,
    alignment: Qt.AlignmentFlag = _ALIGN.AlignLeft,
) -> None:
    painter.setFont(font)
    painter.setPen(LIGHT.colour(colour_name))
    painter.drawText(area, alignment | _wrap_flag(text, font, area.width()), text)
