"""Steps of the working, laid out on a page as live formulas."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from engine.export.book import LONG_FORMULAS_ARE_VALUES, Book, Live
from engine.export.live_cells import LiveCells
from engine.export.page import Page
from engine.messages import Message, _, message
from engine.methods.model import Model
from engine.working.as_excel import check_formula, filled_in
from engine.working.as_text import line_text, text_width
from engine.working.conditions import Operand
from engine.working.expr import Number, Result, XLogX, parts_of
from engine.working.step import Cell, Check, Formula, Grid, Named, Step, Tally, cell_text
from engine.working.writing import in_live_numbers, in_symbols, value_text

_FEWEST_COLUMNS = 8  # also the width of a formula with its result
_MOST_ROWS_OF_A_TABLE = 200


def page_for(book: Book, sheet: Any, steps: Sequence[Step], model: Model) -> Page:
    grids = [block for step in steps for block in step.blocks if isinstance(block, Grid)]
    columns = max([_FEWEST_COLUMNS, *map(_columns_of, grids)])
    longest_class = max(map(text_width, model.classes), default=0)
    room = book.decimals + (4 if model.tree else 9)  # the others need powers of ten
    return Page(book, sheet, [24, *[max(min(longest_class + 1, 11), room, 8.5)] * (columns - 1)])


def lines_of(step: Step) -> int:
    return 3 + sum(len(_rows_of(block)) + 2 if isinstance(block, Grid) else 1 for block in step.blocks)


def _rows_of(grid: Grid) -> list[int]:
    return list(grid.shortlist or range(min(grid.length, _MOST_ROWS_OF_A_TABLE)))


def _columns_of(grid: Grid) -> int:
    return sum(len(heading.classes) or 1 for heading in grid.headings)


class StepWriter:
    def __init__(self, page: Page, cells: LiveCells, row: int) -> None:
        self.row = row
        self.step_rows: set[int] = set()
        self.block_rows: set[int] = set()
        self.has_logarithms = False
        self._page = page
        self._cells = cells
        self._decimals = page.book.decimals
        self._were_counts_live = cells.counts_are_live
        self._first_fixed: Message | None = None
        self._has_shortlists = False
        self._formulas: list[tuple[int, Result]] = []

    def write(self, step: Step) -> None:
        self.row += 1
        self.step_rows.add(self.row)
        self._line(step.title.text(), "section")
        if step.place:
            self._line(step.place.text(), "muted wrap")
        for place, block in enumerate(step.blocks):
            match block:
                case Message():
                    self.block_rows |= {self.row} if place else set()
                    self._line(block.text(self._decimals), "wrap")
                case Formula():
                    self._formula(block)
                case Grid():
                    self.row += bool(place) and isinstance(step.blocks[place - 1], Grid)
                    self._grid(block)
        self._cells.ration_counts()
        self._fill_in_formulas()
        if step.check is not None:
            self._check(step.check() if self._cells.counts_are_live else None)
        self._cells.settle()
        if self._were_counts_live and not self._cells.counts_are_live:
            self._first_fixed = self._first_fixed or step.title

    def finish(self) -> None:
        self._page.write()
        self._page.sheet.print_area(0, 0, self.row, len(self._page.widths) - 1)
        self._page.break_pages(self.step_rows, self.block_rows, self.row)

    def limits(self) -> list[Message]:
        limits = [
            (
                self._has_shortlists,
                message("Where a column has many possible splits, the Working sheet lists only the best."),
            ),
            (
                self._first_fixed is not None,
                message(
                    "The table is large, so from “{step}” on, the Working sheet’s counts "
                    "are fixed numbers, not formulas.",
                    step=self._first_fixed,
                ),
            ),
            (
                self._cells.met_long_formula,
                LONG_FORMULAS_ARE_VALUES,
            ),
            (
                self._cells.met_long_number,
                message(
                    "A threshold has more digits than Excel compares, so Excel may count it differently."
                ),
            ),
        ]
        return [limit for applies, limit in limits if applies]

    def _line(self, text: str, look: str) -> None:
        self._page.line(self.row, text, look)
        self.row += 1

    def _formula(self, block: Formula) -> None:
        page, result, last = self._page, block.result, _FEWEST_COLUMNS - 1
        page.put(self.row, 0, line_text(result.symbol), "right wrap bold")
        if isinstance(result.expr, Number):
            self._cells.place_result(self.row, 1, result, "bold boxed")
            self.row += 1
            return
        if block.with_symbols and in_symbols(result.expr) != in_live_numbers(result.expr, lambda used: ""):
            page.put(self.row, 1, "= " + line_text(in_symbols(result.expr)), "inset wrap", last - 1)
            self.row += 1
        self._cells.place_result(self.row, last, result, "bold boxed")
        self._formulas.append((self.row, result))
        self.has_logarithms |= any(isinstance(part, XLogX) for part in parts_of(result.expr))
        self.row += 1

    def _fill_in_formulas(self) -> None:
        for row, result in self._formulas:
            numbers = in_live_numbers(result.expr, lambda used: value_text(used, self._decimals))
            text = self._cells.live(
                partial(filled_in, result.expr, self._cells, self._decimals),
                "= " + line_text(numbers),
                is_needed=False,
            )
            self._page.put(row, 1, text, "inset wrap", _FEWEST_COLUMNS - 2)
        self._formulas.clear()

    def _grid(self, grid: Grid) -> None:
        rows = _rows_of(grid)
        if any(heading.classes for heading in grid.headings):
            self._upper_headings(grid)
        titles = [title for heading in grid.headings for title in heading.classes or [heading.text]]
        self._grid_row(titles, "heading")
        for row in rows:
            cells: list[Cell] = []
            for heading, cell in zip(grid.headings, grid.row(row), strict=True):
                cells += cell.counts if isinstance(cell, Tally) else [cell] * (len(heading.classes) or 1)
            self._grid_row(cells, "best" if row == grid.best else "")
        if len(rows) < grid.length and not grid.shortlist:
            self._line(
                _(
                    "These are the first {n} of {rows} lines. The app shows them all.",
                    n=len(rows),
                    rows=grid.length,
                ),
                "muted wrap",
            )
        elif len(rows) < grid.length:
            self._has_shortlists = True
            self._line(
                _(
                    "These are the best {shown} of the {tried} that were tried.",
                    shown=len(rows),
                    tried=grid.length,
                ),
                "muted wrap",
            )

    def _upper_headings(self, grid: Grid) -> None:
        """A tally's title stands over its classes and over the minor columns that follow them."""
        spans: list[tuple[str, int]] = []
        for heading in grid.headings:
            if heading.is_minor:
                spans[-1] = (spans[-1][0], spans[-1][1] + 1)
            else:
                spans.append(
                    (
                        cell_text(heading.text, self._decimals) if heading.classes else "",
                        len(heading.classes) or 1,
                    )
                )
        column = 0
        for title, span in spans:
            if title:
                self._page.put(self.row, column, title, "heading boxed centre", span)
            column += span
        self.row += 1

    def _grid_row(self, cells: list[Cell], look: str) -> None:
        for column, cell in enumerate(cells):
            cell_look = f"boxed {look} {'right' if column else 'left'}"
            if isinstance(cell, Result):
                self._cells.place_result(self.row, column, cell, cell_look)
            elif isinstance(cell, Named):
                self._page.put(self.row, column, self._cells.named(cell), f"{cell_look} wrap")
            elif isinstance(cell, Operand):
                self._cells.place_operand(self.row, column, cell, f"{cell_look} wrap")
            else:
                value = cell if isinstance(cell, int) else cell_text(cell, self._decimals)
                self._page.put(self.row, column, value, f"{cell_look} wrap")
        self.row += 1

    def _check(self, check: Check | None) -> None:
        page = self._page
        page.put(self.row, 0, _("Check"), "right bold")
        if check is None:
            verdict = _("Not checked: this node’s counts are fixed numbers.")
            page.put(self.row, 1, verdict, "inset muted wrap", len(page.widths) - 1)
        else:
            live = self._cells.live(partial(check_formula, check, self._cells), check.otherwise.text())
            page.put(
                self.row,
                1,
                live
                if isinstance(live, Live)
                else _("Not checked: the formula would be too long for Excel."),
                "inset best wrap",
                len(page.widths) - 1,
            )
            has_changed = {"type": "cell", "criteria": "!=", "value": f'"{check.otherwise}"'}
            page.sheet.conditional_format(
                self.row, 1, self.row, 1, has_changed | {"format": page.book.warning_format()}
            )
        self.row += 1
