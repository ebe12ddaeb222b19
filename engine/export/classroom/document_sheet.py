"""A paper as a sheet of a workbook."""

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
from engine.data.addresses import absolute_address, absolute_range
from engine.export.classroom.check_formulas import (
    RIGHT_SIGN,
    WRONG_SIGN,
    grade_choice_formula,
    grade_number_formula,
    parse_number_formula,
)
from engine.export.renderer import MAX_LEAVES_IN_A_WORKBOOK, Renderer
from engine.export.xlsx.layout import SheetLayout
from engine.export.xlsx.workbook import ExcelValue, LiveFormula, WorkbookWriter
from engine.messages import _
from engine.working.diagram import TreeDiagram
from engine.working.equations import Equation, displayed_value, needs_scientific_notation
from engine.working.question import Blank, ChoiceBlank, NumberBlank
from engine.working.render.text import BEST_MARKER, equation_text, line_text
from engine.working.step import cell_text

_FIGURE = re.compile(r"[-−]?(?:0|[1-9][0-9]{0,9})(?:\.([0-9]{1,10}))?")
_COLUMNS_OF_A_LEAD, _COLUMNS_OF_A_CHOICE = 4, 2
_FEWEST_COLUMNS = 7
_FIRST_WIDTH, _WIDTH, _MARKS_WIDTH = 17.0, 13.0, 9.0
_BLANK_HEIGHT = 21  # points
_ROOM_FOR_A_PICTURE = (640, 520)  # pixels


class PrintDocumentSheet:
    """To the right of the page, hidden columns hold the lists to choose from, and any checking."""

    def __init__(self, book: WorkbookWriter, paper: PrintDocument, renderer: Renderer) -> None:
        tables = (
            item for section in paper.sections for item in section.items if isinstance(item, PrintTable)
        )
        self._columns = max([_FEWEST_COLUMNS, *(len(table.headings) for table in tables)])
        self._checks = paper.blank_mode is BlankMode.SELF_CHECKING
        widths = [_FIRST_WIDTH, *[_WIDTH] * (self._columns - 1), *[_MARKS_WIDTH] * self._checks]
        self._page = SheetLayout(book, book.add_sheet(paper.name), widths)
        self._paper = paper
        self._renderer = renderer
        self._row = 0
        self._hidden: defaultdict[int, int] = defaultdict(int)  # how many cells each row has there
        self._marks: defaultdict[int, list[str]] = defaultdict(list)
        self._marking = {RIGHT_SIGN: book.grading_format(True), WRONG_SIGN: book.grading_format(False)}

    def write(self) -> None:
        page, paper, starts, items = self._page, self._paper, set(), set()
        self._line(paper.title, "title")
        self._line(paper.subtitle, "muted")
        self._line(self._advice(), "muted wrap")
        for section in paper.sections:
            self._row += 1
            starts.add(self._row)
            self._line(section.title, "section")
            if section.location:
                self._line(section.location, "muted wrap")
            for place, item in enumerate(section.items):
                items |= {self._row} if place else set()
                self._item(item)
        if self._marks:
            self._write_marks()
        if self._hidden:
            first = len(page.widths)
            page.sheet.set_column(first, first + max(self._hidden.values()) - 1, None, None, {"hidden": True})
        page.write()
        page.sheet.print_area(0, 0, self._row, len(page.widths) - 1)
        page.set_page_breaks(starts, items, self._row, least_fill=0.4)

    def _advice(self) -> str:
        sections = self._paper.sections
        has_blanks = any(isinstance(item, PrintPrompt) for section in sections for item in section.items)
        if self._paper.blank_mode is BlankMode.FILLED or not has_blanks:
            return ""
        return _("Fill in the shaded cells. Type a fraction as =5/14; a cell may hold any formula.")

    def _line(self, text: str, look: str) -> None:
        self._page.put_line(self._row, text, look)
        self._row += 1

    def _item(self, item: PrintItem) -> None:
        match item:
            case str():
                self._line(item, "wrap")
            case Equation():
                self._line(equation_text(item), "inset wrap")
            case PrintFormula(line):
                self._line(line_text(line), "inset wrap")
            case PrintPrompt(lead, blank):
                span = _COLUMNS_OF_A_CHOICE if isinstance(blank, ChoiceBlank) else 1
                text = line_text(lead.line) if isinstance(lead, PrintFormula) else lead
                self._page.put(self._row, 0, text.strip() + " ", "right wrap", _COLUMNS_OF_A_LEAD)
                self._blank(_COLUMNS_OF_A_LEAD, blank, span)
                self._row += 1
            case PrintTable():
                self._table(item)
            case TreeDiagram():
                self._picture(self._renderer.draw_tree(item, ".png", MAX_LEAVES_IN_A_WORKBOOK))
            case WritingSpace(lines):
                self._row += lines

    def _table(self, table: PrintTable) -> None:
        sides = ["right" if is_figure else "left" for is_figure in table.numeric_columns]
        for column, heading in enumerate(table.headings):
            self._page.put(self._row, column, heading, f"heading boxed {sides[column]}")
        for place, line in enumerate(table.rows):
            self._row += 1
            for column, cell in enumerate(line):
                if not isinstance(cell, str):
                    self._blank(column, cell)
                    continue
                is_best = place == table.best_row
                value, digits = _typed(f"{BEST_MARKER} {cell}" if is_best and not column else cell)
                self._page.put(
                    self._row, column, value, f"boxed wrap {sides[column]} {digits} {'best' * is_best}"
                )
        self._row += 1
        self._page.put(self._row, 0, None)
        self._page.set_min_row_height(self._row, 6)
        self._row += 1

    def _blank(self, column: int, blank: Blank, span: int = 1) -> None:
        page, row, decimals = self._page, self._row, self._paper.decimals
        page.set_min_row_height(row, _BLANK_HEIGHT)
        if self._paper.blank_mode is BlankMode.FILLED:
            value, look = _answer(blank, decimals)
            page.put(row, column, value, f"entry bold {look}", span)
            return
        cell = absolute_address(row, column)
        if isinstance(blank, NumberBlank):
            page.put(row, column, None, "entry right" if blank.result.is_count else "entry right answer")
            if self._checks:
                number = self._hide(LiveFormula(parse_number_formula(cell), ""))
                self._check(column, grade_number_formula(cell, number, Tolerance.for_result(blank.result)))
            return
        page.put(row, column, None, "entry left text", span)
        options = [self._hide(cell_text(option, decimals)) for option in blank.options]
        page.add_validation(
            row, column, column, {"validate": "list", "source": f"={options[0]}:{options[-1]}"}
        )
        if self._checks:
            self._check(
                column, grade_choice_formula(cell, [options[place] for place in blank.correct_options])
            )

    def _hide(self, value: ExcelValue) -> str:
        column = len(self._page.widths) + self._hidden[self._row]
        self._hidden[self._row] += 1
        self._page.put(self._row, column, value)
        return absolute_address(self._row, column)

    def _check(self, column: int, formula: str) -> None:
        mark = self._hide(LiveFormula(formula, ""))
        self._marks[self._row].append(mark)
        for sign, style in self._marking.items():
            rule = {"type": "formula", "criteria": f'={mark}="{sign}"', "format": style}
            self._page.sheet.conditional_format(self._row, column, self._row, column, rule)

    def _write_marks(self) -> None:
        """A tick or a cross for each blank at the end of its line, and the score at the top."""
        page = self._page
        for row, marks in self._marks.items():
            page.put(row, self._columns, LiveFormula("&".join(marks), ""), "inset")
        hidden = absolute_range(
            0, len(page.widths), self._row, len(page.widths) + max(self._hidden.values()) - 1
        )
        score = _("Right: {right} of {blanks}", right="\0", blanks=sum(map(len, self._marks.values())))
        counting = score.replace('"', '""').replace("\0", f'"&SUMPRODUCT(1*({hidden}="{RIGHT_SIGN}"))&"')
        page.put_line(3, LiveFormula(f'"{counting}"', score.replace("\0", "0")), "bold right")

    def _picture(self, png: bytes) -> None:
        self._page.put_picture(self._row, png, _("The tree"), _ROOM_FOR_A_PICTURE, top=4)
        self._row += 1


def _answer(blank: Blank, decimals: int) -> tuple[ExcelValue, str]:
    """With its look."""
    if isinstance(blank, ChoiceBlank):
        return answer_text(blank, decimals), "left text wrap"
    result = blank.result
    if needs_scientific_notation(result, result.value):
        return displayed_value(result, decimals), "right power"
    return displayed_value(
        result, decimals
    ), "right" if result.is_count else f"right decimals{result.decimals(decimals)}"


def _typed(text: str) -> tuple[ExcelValue, str]:
    """A figure goes in as a number, for the student's formulas, with the look that keeps its digits."""
    if not (figure := _FIGURE.fullmatch(text)):
        return text, ""
    return float(text.replace("−", "-")), f"decimals{len(figure[1] or '')}"
