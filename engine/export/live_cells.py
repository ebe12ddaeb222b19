"""Which cell of the Working sheet holds each result, and what goes into it."""

from xlsxwriter.utility import xl_rowcol_to_cell

from engine.export.book import LONGEST_FORMULA, Live, Value
from engine.export.data_sheet import DataSheet
from engine.export.page import Page
from engine.messages import _
from engine.working.as_excel import formula
from engine.working.as_text import line_text
from engine.working.conditions import Condition, Operand
from engine.working.expr import Counted, Result

_DIGITS_THAT_EXCEL_COMPARES = 15


class LiveCells:
    """A result is calculated where it first stands, and quoted elsewhere.

    Whatever a formula needs that stands nowhere on the page gets a cell in the margin, which is not printed.
    """

    def __init__(self, page: Page, data: DataSheet) -> None:
        self.counts_made = 0
        self.counts_are_live = True
        self.met_long_formula = False
        self.met_long_number = False
        self._page = page
        self._data = data
        self._results: dict[str, tuple[int, int]] = {}
        self._operands: dict[Operand, tuple[int, int]] = {}
        self._waiting: list[tuple[int, int, Result, str]] = []
        self._margin_row = 0
        self._margin_column = len(page.widths) + 1

    def place_result(self, row: int, column: int, result: Result, look: str) -> None:
        """The cell is filled by `settle`, once the results that it needs have their places too."""
        self._results.setdefault(result.key, (row, column))
        if not (result.is_count and round(result.value, 9).is_integer()):
            look += f" decimals{result.decimals(self._page.book.decimals)}"
        self._waiting.append((row, column, result, look))

    def place_operand(self, row: int, column: int, operand: Operand, look: str) -> None:
        self._operands[operand] = (row, column)
        if isinstance(operand.value, str):
            look += " text"
        elif operand.is_date:
            look += " moment" if operand.value % 1 else " date"
        else:
            self.met_long_number |= float(f"{operand.value:.{_DIGITS_THAT_EXCEL_COMPARES}g}") != operand.value
        self._page.put(row, column, operand.value, look)

    def counts_waiting(self) -> int:
        return sum(
            isinstance(result.expr, Counted) and self._results[result.key] == (row, column)
            for row, column, result, _look in self._waiting
        )

    def settle(self) -> None:
        while self._waiting:
            row, column, result, look = self._waiting.pop()
            self._page.put(row, column, self._content(result, (row, column)), look)

    def live(self, text: str, value: float | str) -> Value:
        if len(text) < LONGEST_FORMULA:
            return Live(text, value)
        self.met_long_formula = True
        return value

    def of_result(self, result: Result) -> str:
        if result.key not in self._results:
            self.place_result(*self._margin_cell(line_text(result.symbol)), result, "muted")
        return xl_rowcol_to_cell(*self._results[result.key])

    def of_operand(self, operand: Operand) -> str:
        if operand not in self._operands:
            self.place_operand(*self._margin_cell(operand.column), operand, "muted right")
        return xl_rowcol_to_cell(*self._operands[operand], row_abs=True, col_abs=True)

    def of_column(self, name: str) -> str:
        return self._data.cells_of(name)

    def training_rows(self) -> list[Condition]:
        return self._data.training_rows

    def has_lookalikes(self, name: str) -> bool:
        return self._data.has_lookalikes(name)

    def _content(self, result: Result, cell: tuple[int, int]) -> Value:
        if self._results[result.key] != cell:
            return Live(self.of_result(result), result.value)
        if isinstance(result.expr, Counted):
            if not self.counts_are_live:
                return result.value
            self.counts_made += 1
        return self.live(formula(result.expr, self), result.value)

    def _margin_cell(self, label: str) -> tuple[int, int]:
        if not self._margin_row:
            self._page.put(0, self._margin_column, _("Cells for the formulas (not printed)"), "muted")
            self._page.sheet.set_column(self._margin_column, self._margin_column + 1, 24)
        self._margin_row += 1
        self._page.put(self._margin_row, self._margin_column, label, "muted")
        return self._margin_row, self._margin_column + 1
