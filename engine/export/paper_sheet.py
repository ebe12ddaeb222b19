"""A paper as a sheet of a workbook."""

import re
from collections import defaultdict

from engine.classroom.marking import Allowance
from engine.classroom.paper import Blanks, Item, Lines, Maths, Paper, Prompt, Room, answer_text
from engine.export.book import Book, Live, Value
from engine.export.page import Page
from engine.export.renderer import MAX_LEAVES_IN_A_WORKBOOK, Renderer
from engine.export.self_checking import RIGHT, WRONG, choice_mark, figure_mark, number_read
from engine.messages import _
from engine.table.addresses import fixed_address, fixed_range
from engine.working.as_text import BEST_MARK, equation_text, line_text
from engine.working.diagram import Diagram
from engine.working.question import Blank, Choice, Figure
from engine.working.step import cell_text
from engine.working.writing import Equation, as_shown, needs_a_power

_FIGURE = re.compile(r"[-−]?(?:0|[1-9][0-9]{0,9})(?:\.([0-9]{1,10}))?")
_COLUMNS_OF_A_LEAD, _COLUMNS_OF_A_CHOICE = 4, 2
_FEWEST_COLUMNS = 7
_FIRST_WIDTH, _WIDTH, _MARKS_WIDTH = 17.0, 13.0, 9.0
_BLANK_HEIGHT = 21  # points
_ROOM_FOR_A_PICTURE = (640, 520)  # pixels


class PaperSheet:
    """To the right of the page, hidden columns hold the lists to choose from, and any checking."""

    def __init__(self, book: Book, paper: Paper, renderer: Renderer) -> None:
        tables = (item for section in paper.sections for item in section.items if isinstance(item, Lines))
        self._columns = max([_FEWEST_COLUMNS, *(len(table.headings) for table in tables)])
        self._checks = paper.blanks is Blanks.SELF_CHECKING
        widths = [_FIRST_WIDTH, *[_WIDTH] * (self._columns - 1), *[_MARKS_WIDTH] * self._checks]
        self._page = Page(book, book.add_sheet(paper.name), widths)
        self._paper = paper
        self._renderer = renderer
        self._row = 0
        self._hidden: defaultdict[int, int] = defaultdict(int)  # how many cells each row has there
        self._marks: defaultdict[int, list[str]] = defaultdict(list)
        self._marking = {RIGHT: book.marking_format(True), WRONG: book.marking_format(False)}

    def write(self) -> None:
        page, paper, starts, items = self._page, self._paper, set(), set()
        self._line(paper.title, "title")
        self._line(paper.subtitle, "muted")
        self._line(self._advice(), "muted wrap")
        for section in paper.sections:
            self._row += 1
            starts.add(self._row)
            self._line(section.title, "section")
            if section.place:
                self._line(section.place, "muted wrap")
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
        page.break_pages(starts, items, self._row, least_fill=0.4)

    def _advice(self) -> str:
        sections = self._paper.sections
        has_blanks = any(isinstance(item, Prompt) for section in sections for item in section.items)
        if self._paper.blanks is Blanks.FILLED or not has_blanks:
            return ""
        return _("Fill in the shaded cells. Type a fraction as =5/14; a cell may hold any formula.")

    def _line(self, text: str, look: str) -> None:
        self._page.line(self._row, text, look)
        self._row += 1

    def _item(self, item: Item) -> None:
        match item:
            case str():
                self._line(item, "wrap")
            case Equation():
                self._line(equation_text(item), "inset wrap")
            case Maths(line):
                self._line(line_text(line), "inset wrap")
            case Prompt(lead, blank):
                span = _COLUMNS_OF_A_CHOICE if isinstance(blank, Choice) else 1
                text = line_text(lead.line) if isinstance(lead, Maths) else lead
                self._page.put(self._row, 0, text.strip() + " ", "right wrap", _COLUMNS_OF_A_LEAD)
                self._blank(_COLUMNS_OF_A_LEAD, blank, span)
                self._row += 1
            case Lines():
                self._table(item)
            case Diagram():
                self._picture(self._renderer.draw_tree(item, ".png", MAX_LEAVES_IN_A_WORKBOOK))
            case Room(lines):
                self._row += lines

    def _table(self, table: Lines) -> None:
        sides = ["right" if is_figure else "left" for is_figure in table.are_figures]
        for column, heading in enumerate(table.headings):
            self._page.put(self._row, column, heading, f"heading boxed {sides[column]}")
        for place, line in enumerate(table.lines):
            self._row += 1
            for column, cell in enumerate(line):
                if not isinstance(cell, str):
                    self._blank(column, cell)
                    continue
                is_best = place == table.best
                value, digits = _typed(f"{BEST_MARK} {cell}" if is_best and not column else cell)
                self._page.put(
                    self._row, column, value, f"boxed wrap {sides[column]} {digits} {'best' * is_best}"
                )
        self._row += 1
        self._page.put(self._row, 0, None)
        self._page.heighten(self._row, 6)
        self._row += 1

    def _blank(self, column: int, blank: Blank, span: int = 1) -> None:
        page, row, decimals = self._page, self._row, self._paper.decimals
        page.heighten(row, _BLANK_HEIGHT)
        if self._paper.blanks is Blanks.FILLED:
            value, look = _answer(blank, decimals)
            page.put(row, column, value, f"entry bold {look}", span)
            return
        cell = fixed_address(row, column)
        if isinstance(blank, Figure):
            page.put(row, column, None, "entry right" if blank.result.is_count else "entry right answer")
            if self._checks:
                number = self._hide(Live(number_read(cell), ""))
                self._check(column, figure_mark(cell, number, Allowance.of(blank.result)))
            return
        page.put(row, column, None, "entry left text", span)
        options = [self._hide(cell_text(option, decimals)) for option in blank.options]
        page.validate(row, column, column, {"validate": "list", "source": f"={options[0]}:{options[-1]}"})
        if self._checks:
            self._check(column, choice_mark(cell, [options[place] for place in blank.right]))

    def _hide(self, value: Value) -> str:
        column = len(self._page.widths) + self._hidden[self._row]
        self._hidden[self._row] += 1
        self._page.put(self._row, column, value)
        return fixed_address(self._row, column)

    def _check(self, column: int, formula: str) -> None:
        mark = self._hide(Live(formula, ""))
        self._marks[self._row].append(mark)
        for sign, style in self._marking.items():
            rule = {"type": "formula", "criteria": f'={mark}="{sign}"', "format": style}
            self._page.sheet.conditional_format(self._row, column, self._row, column, rule)

    def _write_marks(self) -> None:
        """A tick or a cross for each blank at the end of its line, and the score at the top."""
        page = self._page
        for row, marks in self._marks.items():
            page.put(row, self._columns, Live("&".join(marks), ""), "inset")
        hidden = fixed_range(
            0, len(page.widths), self._row, len(page.widths) + max(self._hidden.values()) - 1
        )
        score = _("Right: {right} of {blanks}", right="\0", blanks=sum(map(len, self._marks.values())))
        counting = score.replace('"', '""').replace("\0", f'"&SUMPRODUCT(1*({hidden}="{RIGHT}"))&"')
        page.line(3, Live(f'"{counting}"', score.replace("\0", "0")), "bold right")

    def _picture(self, png: bytes) -> None:
        self._page.put_picture(self._row, png, _("The tree"), _ROOM_FOR_A_PICTURE, top=4)
        self._row += 1


def _answer(blank: Blank, decimals: int) -> tuple[Value, str]:
    """With its look."""
    if isinstance(blank, Choice):
        return answer_text(blank, decimals), "left text wrap"
    result = blank.result
    if needs_a_power(result, result.value):
        return as_shown(result, decimals), "right power"
    return as_shown(
        result, decimals
    ), "right" if result.is_count else f"right decimals{result.decimals(decimals)}"


def _typed(text: str) -> tuple[Value, str]:
    """A figure goes in as a number, for the student's formulas, with the look that keeps its digits."""
    if not (figure := _FIGURE.fullmatch(text)):
        return text, ""
    return float(text.replace("−", "-")), f"decimals{len(figure[1] or '')}"
