"""A worksheet, an answer key or another PrintDocument as a sheet of a workbook."""

import re
from collections import defaultdict

from engine.classroom.grading import Tolerance
from engine.classroom.print_document import (
    BlankMode,
    PrintDocument,
    PrintFormula,
    PrintItem,
    PrintPrompt,
    PrintTable,
    WritingSpace,
    answer_text,
)
from engine.data.addresses import CellArea, absolute_address, absolute_range
from engine.export.classroom.check_formulas import (
    RIGHT_SIGN,
    WRONG_SIGN,
    grade_choice_formula,
    grade_number_formula,
    parse_number_formula,
)
from engine.export.classroom.sheet_tags import make_tag
from engine.export.renderer import MAX_LEAVES_IN_A_WORKBOOK, Renderer
from engine.export.xlsx.layout import SheetLayout
from engine.export.xlsx.workbook import ExcelValue, LiveFormula, WorkbookWriter
from engine.messages import _
from engine.working.diagram import TreeDiagram
from engine.working.equations import Equation, displayed_value, needs_scientific_notation
from engine.working.question import Blank, ChoiceBlank, NumberBlank
from engine.working.render.text import BEST_MARKER, equation_text, line_text, text_width
from engine.working.step import cell_text

_NUMBER = re.compile(r"[-−]?(?:0|[1-9][0-9]{0,9})(?:\.([0-9]{1,10}))?")
_PROMPT_SPAN = 4  # columns for the text before a blank
_CHOICE_SPAN = 2
_MIN_COLUMNS = 7
# Widths of columns are in characters.
_MAX_FIRST_WIDTH = 17.0
_MAX_WIDTH = 13.0
_MIN_WIDTH = 8.5
_PAGE_WIDTH = 88.0  # what an upright page holds at full size
_CHOICE_WIDTH = 10.0  # of each column under a choice
_GRADES_WIDTH = 9.0
_BLANK_HEIGHT = 21  # points
_MAX_PICTURE_SIZE = (640, 520)  # pixels


class PrintDocumentSheet:
    """Writes one document as a new sheet.

    To the right of the page, hidden columns hold the lists to choose from, and any grading formulas. A
    sheet with a `code` also has the tags by which it is marked when it comes back.
    """

    def __init__(
        self, book: WorkbookWriter, document: PrintDocument, renderer: Renderer, code: str = ""
    ) -> None:
        widths = _column_widths(document)
        self._column_count = len(widths)
        self._is_self_checking = document.blank_mode is BlankMode.SELF_CHECKING
        if self._is_self_checking:
            widths.append(_GRADES_WIDTH)
        self._page = SheetLayout(book, book.add_sheet(document.name), widths)
        self._document = document
        self._renderer = renderer
        self._code = code
        self._row = 0
        self.blank_positions: dict[Blank, tuple[int, int]] = {}  # each a row and a column
        self.data_range = ""  # of the first table, which holds the exercise's rows
        # For each row: how many hidden cells it has, and the addresses of those that hold a grade.
        self._hidden_counts: defaultdict[int, int] = defaultdict(int)
        self._grade_cells: defaultdict[int, list[str]] = defaultdict(list)
        self._grade_formats = {RIGHT_SIGN: book.grading_format(True), WRONG_SIGN: book.grading_format(False)}

    def write(self) -> None:
        page = self._page
        document = self._document
        # These are the rows before which a page may break.
        section_rows = set()
        item_rows = set()
        if self._code:
            self._add_hidden_cell(make_tag("sheet", self._code))
        page.put(self._row, 0, document.title, "title")
        self._row += 1
        self._write_line(document.subtitle, "muted")
        self._write_line(self._instructions(), "muted wrap")
        for section in document.sections:
            self._row += 1
            section_rows.add(self._row)
            self._write_line(section.title, "section")
            if section.location:
                self._write_line(section.location, "muted wrap")
            for index, item in enumerate(section.items):
                if index > 0:
                    item_rows.add(self._row)
                self._write_item(item)
        if self._grade_cells:
            self._write_grades()
        if self._code:
            self._write_column_tags()
        if self._hidden_counts:
            first = len(page.widths)
            last = first + max(self._hidden_counts.values()) - 1
            page.sheet.set_column(first, last, None, None, {"hidden": True})
        page.write()
        page.sheet.print_area(0, 0, self._row, len(page.widths) - 1)
        page.set_page_breaks(section_rows, item_rows, self._row, min_fill=0.4)
        if document.blank_mode is not BlankMode.FILLED:
            # The scale depends on the fonts of the student's computer, so only its program can fill a page.
            page.sheet.set_h_pagebreaks([])

    def fit_to_one_page(self) -> None:
        self._page.sheet.set_h_pagebreaks([])
        self._page.sheet.fit_to_pages(1, 1)

    def _write_column_tags(self) -> None:
        row = self._row + 1
        self._page.sheet.set_row(row, None, None, {"hidden": True})
        for column in range(self._column_count):
            self._page.put(row, column, make_tag("column", column))
        self._page.put(row, len(self._page.widths), make_tag("sheet", self._code))

    def _end_line(self) -> None:
        """Move on from a line that may have blanks."""
        if self._code and any(row == self._row for row, _column in self.blank_positions.values()):
            self._add_hidden_cell(make_tag("row", self._row))
        self._row += 1

    def _instructions(self) -> str:
        sections = self._document.sections
        has_blanks = any(isinstance(item, PrintPrompt) for section in sections for item in section.items)
        if self._document.blank_mode is BlankMode.FILLED or not has_blanks:
            return ""
        return _("Fill in the shaded cells. Type a fraction as =5/14; a cell may hold any formula.")

    def _write_line(self, text: str, style: str) -> None:
        self._page.put_line(self._row, text, style)
        self._row += 1

    def _write_item(self, item: PrintItem) -> None:
        match item:
            case str():
                self._write_line(item, "wrap")
            case Equation():
                self._write_line(equation_text(item), "inset wrap")
            case PrintFormula(line):
                self._write_line(line_text(line), "inset wrap")
            case PrintPrompt(lead, blank):
                span = _MIN_COLUMNS - _PROMPT_SPAN if isinstance(blank, ChoiceBlank) else 1
                text = line_text(lead.line) if isinstance(lead, PrintFormula) else lead
                self._page.put(self._row, 0, text.strip() + " ", "right wrap", _PROMPT_SPAN)
                self._write_blank(_PROMPT_SPAN, blank, span)
                self._end_line()
            case PrintTable():
                self._write_table(item)
            case TreeDiagram():
                self._write_picture(self._renderer.draw_tree(item, ".png", MAX_LEAVES_IN_A_WORKBOOK))
            case WritingSpace(lines):
                self._row += lines

    def _write_table(self, table: PrintTable) -> None:
        alignments = ["right" if is_numeric else "left" for is_numeric in table.numeric_columns]
        for column in range(1, len(alignments)):
            if alignments[column - 1 : column + 1] == ["right", "left"]:  # or the two texts would touch
                alignments[column] = "inset"
        spans = [*[1] * (len(table.headings) - 1), _last_span(table)]
        if not self.data_range:
            self.data_range = str(
                CellArea(self._row, 0, self._row + len(table.rows), len(table.headings) - 1)
            )
        for column, heading in enumerate(table.headings):
            self._page.put(self._row, column, heading, f"heading boxed {alignments[column]}", spans[column])
        self._row += 1
        for index, line in enumerate(table.rows):
            for column, cell in enumerate(line):
                if not isinstance(cell, str):
                    self._write_blank(column, cell, spans[column], table.headings[column])
                    continue
                is_best = index == table.best_row
                text = f"{BEST_MARKER} {cell}" if is_best and column == 0 else cell
                value, number_style = _number_or_text_cell(text)
                highlight = "best" if is_best else ""
                style = f"boxed wrap {alignments[column]} {number_style} {highlight}"
                self._page.put(self._row, column, value, style)
            self._end_line()
        self._page.put(self._row, 0, None)
        self._page.set_min_row_height(self._row, 6)
        self._row += 1

    def _write_blank(self, column: int, blank: Blank, span: int = 1, heading: str = "") -> None:
        """Write a cell to fill in, or its answer if the document is a key. In a table it has a `heading`."""
        page = self._page
        row = self._row
        decimals = self._document.decimals
        page.set_min_row_height(row, _BLANK_HEIGHT)
        if self._document.blank_mode is BlankMode.FILLED:
            value, style = _answer_cell(blank, decimals)
            page.put(row, column, value, f"entry bold {style}", span)
            return
        cell = absolute_address(row, column)
        self.blank_positions[blank] = (row, column)
        if isinstance(blank, NumberBlank):
            page.put(row, column, None, "entry right" if blank.result.is_count else "entry right answer")
            if self._is_self_checking and not blank.is_spare:
                number = self._add_hidden_cell(LiveFormula(parse_number_formula(cell), ""))
                tolerance = Tolerance.for_result(blank.result)
                self._add_grading(column, grade_number_formula(cell, number, tolerance))
            return
        page.put(row, column, None, "entry inset text", span)
        if list(blank.options) == [""]:  # free text
            return
        options = [self._add_hidden_cell(cell_text(option, decimals)) for option in blank.options]
        page.add_validation(
            row, column, column, {"validate": "list", "source": f"={options[0]}:{options[-1]}"}
        )
        if self._is_self_checking and not blank.is_spare:
            right_options = [options[index] for index in blank.correct_options]
            self._add_grading(column, grade_choice_formula(cell, right_options))

    def _add_hidden_cell(self, value: ExcelValue) -> str:
        """Put the value in the current row's next hidden column, and return its address."""
        column = len(self._page.widths) + self._hidden_counts[self._row]
        self._hidden_counts[self._row] += 1
        self._page.put(self._row, column, value)
        return absolute_address(self._row, column)

    def _add_grading(self, column: int, formula: str) -> None:
        """Hide the grading formula of the blank in this column, and colour the blank by its result."""
        grade_cell = self._add_hidden_cell(LiveFormula(formula, ""))
        self._grade_cells[self._row].append(grade_cell)
        for sign, style in self._grade_formats.items():
            rule = {"type": "formula", "criteria": f'={grade_cell}="{sign}"', "format": style}
            self._page.sheet.conditional_format(self._row, column, self._row, column, rule)

    def _write_grades(self) -> None:
        """Write a tick or a cross for each blank at the end of its line, and the score at the top."""
        page = self._page
        for row, grade_cells in self._grade_cells.items():
            page.put(row, self._column_count, LiveFormula("&".join(grade_cells), ""), "inset")
        first = len(page.widths)
        hidden = absolute_range(0, first, self._row, first + max(self._hidden_counts.values()) - 1)
        # A NUL stands in for the count until the translated sentence has been quoted for the formula.
        score = _("Right: {right} of {blanks}", right="\0", blanks=sum(map(len, self._grade_cells.values())))
        score_formula = score.replace('"', '""').replace("\0", f'"&SUMPRODUCT(1*({hidden}="{RIGHT_SIGN}"))&"')
        page.put_line(3, LiveFormula(f'"{score_formula}"', score.replace("\0", "0")), "bold right")

    def _write_picture(self, png: bytes) -> None:
        self._page.put_picture(self._row, png, _("The tree"), _MAX_PICTURE_SIZE, top=4)
        self._row += 1


def _column_widths(document: PrintDocument) -> list[float]:
    """Return widths that just hold the tables' words, since a wider sheet is printed in smaller type."""
    items = (item for section in document.sections for item in section.items)
    tables = [item for item in items if isinstance(item, PrintTable)]
    count = max([_MIN_COLUMNS, *(len(table.headings) + _last_span(table) - 1 for table in tables)])
    widths = [_MIN_WIDTH] * count
    for table in tables:
        for column, cells in enumerate(zip(table.headings, *table.rows, strict=True)):
            words = (word for cell in cells if isinstance(cell, str) for word in cell.split())
            needed = max(map(text_width, words), default=0) + 2
            widths[column] = max(widths[column], min(needed, _MAX_WIDTH if column else _MAX_FIRST_WIDTH))
        if _last_span(table) > 1:
            for column in range(len(table.headings) - 1, len(table.headings) - 1 + _CHOICE_SPAN):
                widths[column] = max(widths[column], _CHOICE_WIDTH)
    spare = max(0, _PAGE_WIDTH - sum(widths)) / count
    return [width + spare for width in widths]


def _last_span(table: PrintTable) -> int:
    """Return how many columns the table's last one takes. A choice needs room for its words."""
    return _CHOICE_SPAN if table.rows and isinstance(table.rows[0][-1], ChoiceBlank) else 1


def _answer_cell(blank: Blank, decimals: int) -> tuple[ExcelValue, str]:
    """Return the right answer to a blank, and the style of its cell."""
    if isinstance(blank, ChoiceBlank) or blank.is_spare:
        return answer_text(blank, decimals), "inset text wrap"
    result = blank.result
    if needs_scientific_notation(result, result.value):
        style = "right power"
    elif result.is_count:
        style = "right"
    else:
        style = f"right decimals{result.decimals(decimals)}"
    return displayed_value(result, decimals), style


def _number_or_text_cell(text: str) -> tuple[ExcelValue, str]:
    """Return a cell's value and style. A number goes in as one, for formulas, and keeps its decimals."""
    number = _NUMBER.fullmatch(text)
    if not number:
        return text, ""
    return float(text.replace("−", "-")), f"decimals{len(number[1] or '')}"
