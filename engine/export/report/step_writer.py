"""Steps of the working, laid out on a page as live formulas."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from engine.export.report.live_cells import LiveCells
from engine.export.xlsx.layout import SheetLayout
from engine.export.xlsx.workbook import LONG_FORMULAS_NOTE, LiveFormula, WorkbookWriter
from engine.messages import Message, _, message
from engine.models.base import Model
from engine.working.conditions import Operand
from engine.working.equations import live_numeric_form, symbolic_form, value_text
from engine.working.expr import Number, Result, XLogX, walk_expr
from engine.working.render.excel import check_formula, substitution_formula
from engine.working.render.text import line_text, text_width
from engine.working.step import (
    ClassCountsCell,
    Formula,
    LiveCheck,
    LookupCell,
    Step,
    StepCell,
    StepTable,
    cell_text,
)

_FEWEST_COLUMNS = 8  # also the width of a formula with its result
_MOST_ROWS_OF_A_TABLE = 200


def create_steps_layout(book: WorkbookWriter, sheet: Any, steps: Sequence[Step], model: Model) -> SheetLayout:
    grids = [block for step in steps for block in step.blocks if isinstance(block, StepTable)]
    columns = max([_FEWEST_COLUMNS, *map(_columns_of, grids)])
    longest_class = max(map(text_width, model.classes), default=0)
    room = book.decimals + (4 if model.tree else 9)  # the others need powers of ten
    return SheetLayout(book, sheet, [24, *[max(min(longest_class + 1, 11), room, 8.5)] * (columns - 1)])


def count_step_rows(step: Step) -> int:
    return 3 + sum(len(_rows_of(block)) + 2 if isinstance(block, StepTable) else 1 for block in step.blocks)


def _rows_of(grid: StepTable) -> list[int]:
    return list(grid.shortlist or range(min(grid.length, _MOST_ROWS_OF_A_TABLE)))


def _columns_of(grid: StepTable) -> int:
    return sum(len(heading.classes) or 1 for heading in grid.headings)


class StepWriter:
    def __init__(self, page: SheetLayout, cells: LiveCells, row: int) -> None:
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
        if step.location:
            self._line(step.location.text(), "muted wrap")
        for place, block in enumerate(step.blocks):
            match block:
                case Message():
                    self.block_rows |= {self.row} if place else set()
                    self._line(block.text(self._decimals), "wrap")
                case Formula():
                    self._formula(block)
                case StepTable():
                    self.row += bool(place) and isinstance(step.blocks[place - 1], StepTable)
                    self._grid(block)
        self._cells.apply_count_budget()
        self._fill_in_formulas()
        if step.check is not None:
            self._check(step.check() if self._cells.counts_are_live else None)
        self._cells.write_pending()
        if self._were_counts_live and not self._cells.counts_are_live:
            self._first_fixed = self._first_fixed or step.title

    def finish(self) -> None:
        self._page.write()
        self._page.sheet.print_area(0, 0, self.row, len(self._page.widths) - 1)
        self._page.set_page_breaks(self.step_rows, self.block_rows, self.row)

    def limit_notes(self) -> list[Message]:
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
                self._cells.has_long_formula,
                LONG_FORMULAS_NOTE,
            ),
            (
                self._cells.has_long_number,
                message(
                    "A threshold has more digits than Excel compares, so Excel may count it differently."
                ),
            ),
        ]
        return [limit for applies, limit in limits if applies]

    def _line(self, text: str, look: str) -> None:
        self._page.put_line(self.row, text, look)
        self.row += 1

    def _formula(self, block: Formula) -> None:
        page, result, last = self._page, block.result, _FEWEST_COLUMNS - 1
        page.put(self.row, 0, line_text(result.symbol), "right wrap bold")
        if isinstance(result.expr, Number):
            self._cells.place_result(self.row, 1, result, "bold boxed")
            self.row += 1
            return
        if block.with_symbols and symbolic_form(result.expr) != live_numeric_form(
            result.expr, lambda used: ""
        ):
            page.put(self.row, 1, "= " + line_text(symbolic_form(result.expr)), "inset wrap", last - 1)
            self.row += 1
        self._cells.place_result(self.row, last, result, "bold boxed")
        self._formulas.append((self.row, result))
        self.has_logarithms |= any(isinstance(part, XLogX) for part in walk_expr(result.expr))
        self.row += 1

    def _fill_in_formulas(self) -> None:
        for row, result in self._formulas:
            numbers = live_numeric_form(result.expr, lambda used: value_text(used, self._decimals))
            text = self._cells.formula_or_value(
                partial(substitution_formula, result.expr, self._cells, self._decimals),
                "= " + line_text(numbers),
                is_needed=False,
            )
            self._page.put(row, 1, text, "inset wrap", _FEWEST_COLUMNS - 2)
        self._formulas.clear()

    def _grid(self, grid: StepTable) -> None:
        rows = _rows_of(grid)
        if any(heading.classes for heading in grid.headings):
            self._upper_headings(grid)
        titles = [title for heading in grid.headings for title in heading.classes or [heading.text]]
        self._grid_row(titles, "heading")
        for row in rows:
            cells: list[StepCell] = []
            for heading, cell in zip(grid.headings, grid.row(row), strict=True):
                cells += (
                    cell.counts if isinstance(cell, ClassCountsCell) else [cell] * (len(heading.classes) or 1)
                )
            self._grid_row(cells, "best" if row == grid.best_row else "")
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

    def _upper_headings(self, grid: StepTable) -> None:
        """A tally's title stands over its classes and over the minor columns that follow them."""
        spans: list[tuple[str, int]] = []
        for heading in grid.headings:
            if heading.is_spreadsheet_only:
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

    def _grid_row(self, cells: list[StepCell], look: str) -> None:
        for column, cell in enumerate(cells):
            cell_look = f"boxed {look} {'right' if column else 'left'}"
            if isinstance(cell, Result):
                self._cells.place_result(self.row, column, cell, cell_look)
            elif isinstance(cell, LookupCell):
                self._page.put(self.row, column, self._cells.lookup_formula(cell), f"{cell_look} wrap")
            elif isinstance(cell, Operand):
                self._cells.place_operand(self.row, column, cell, f"{cell_look} wrap")
            else:
                value = cell if isinstance(cell, int) else cell_text(cell, self._decimals)
                self._page.put(self.row, column, value, f"{cell_look} wrap")
        self.row += 1

    def _check(self, check: LiveCheck | None) -> None:
        page = self._page
        page.put(self.row, 0, _("Check"), "right bold")
        if check is None:
            verdict = _("Not checked: this node’s counts are fixed numbers.")
            page.put(self.row, 1, verdict, "inset muted wrap", len(page.widths) - 1)
        else:
            live = self._cells.formula_or_value(
                partial(check_formula, check, self._cells), check.otherwise.text()
            )
            page.put(
                self.row,
                1,
                live
                if isinstance(live, LiveFormula)
                else _("Not checked: the formula would be too long for Excel."),
                "inset best wrap",
                len(page.widths) - 1,
            )
            has_changed = {"type": "cell", "criteria": "!=", "value": f'"{check.otherwise}"'}
            page.sheet.conditional_format(
                self.row, 1, self.row, 1, has_changed | {"format": page.book.warning_format()}
            )
        self.row += 1
