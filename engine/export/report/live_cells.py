"""Which cell of a sheet of working holds each result, and what goes into it."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from engine.data.addresses import absolute_address, absolute_range, cell_address
from engine.export.report.data_sheet import DataSheet
from engine.export.xlsx.layout import SheetLayout
from engine.export.xlsx.limits import MAX_COLUMNS, fit_formula
from engine.export.xlsx.workbook import ExcelValue, LiveFormula
from engine.messages import _
from engine.working.conditions import Condition, Operand
from engine.working.equations import needs_scientific_notation
from engine.working.expr import LOG_ZERO, Either, Entry, Number, Result, RowAggregate, Vector
from engine.working.render.excel import excel_formula
from engine.working.render.text import line_text
from engine.working.step import LookupCell

_DIGITS_THAT_EXCEL_COMPARES = 15
_MOST_CELLS_COUNTED = 10_000_000  # rows × live counts; Excel works through them all on opening
_MOST_CELLS_IN_LISTS = 250_000


class _TooLargeError(Exception):
    """A list does not fit on the sheet."""


class LiveCells:
    """A result is calculated where it first stands, and quoted elsewhere.

    Whatever a formula needs that stands nowhere on the page gets a cell in the margin, which is not printed.
    """

    def __init__(self, page: SheetLayout, data: DataSheet | None) -> None:
        """Without data, every count of rows is a fixed number."""
        self.entry_addresses: dict[str, str] = {}  # the cell that holds each input of a case
        self.is_missing_formula = False
        self.counts_are_live = data is not None
        self.has_long_formula = False
        self.has_long_number = False
        self._page = page
        self._source = data
        self._counts_left = _MOST_CELLS_COUNTED // len(data.table) if data else 0
        self._cells_left = _MOST_CELLS_IN_LISTS
        self._lists: dict[tuple[str, str], str] = {}
        self._results: dict[str, tuple[int, int]] = {}
        self._operands: dict[Operand, tuple[int, int]] = {}
        self._waiting: list[tuple[int, int, Result, str]] = []
        self._margin_row = 0
        self._margin_column = len(page.widths) + 1

    def place_result(self, row: int, column: int, result: Result, look: str) -> None:
        """The cell is filled by `settle`, once the results that it needs have their places too."""
        self._results.setdefault(result.key, (row, column))
        self._waiting.append((row, column, result, f"{look} {self._number_look(result)}"))

    def _number_look(self, result: Result) -> str:
        decimals = result.decimals(self._page.book.decimals)
        if isinstance(result.expr, Either) and result.expr.then == Number(LOG_ZERO):
            return "or-ruled-out"
        if needs_scientific_notation(result, result.value) and not (
            result.is_count and round(result.value, decimals) == result.value
        ):
            return "power"
        return "" if result.is_count and round(result.value, 9).is_integer() else f"decimals{decimals}"

    def place_operand(self, row: int, column: int, operand: Operand, look: str) -> None:
        self._operands[operand] = (row, column)
        if isinstance(operand.value, str):
            look += " text"
        elif operand.is_date:
            look += " moment" if operand.value % 1 else " date"
        else:
            self.has_long_number |= float(f"{operand.value:.{_DIGITS_THAT_EXCEL_COMPARES}g}") != operand.value
        self._page.put(row, column, operand.value, look)

    def apply_count_budget(self) -> None:
        """Before a step is settled: its counts are live only if all of them can be."""
        waiting = sum(
            isinstance(result.expr, RowAggregate) and self._results[result.key] == (row, column)
            for row, column, result, _look in self._waiting
        )
        self.counts_are_live &= waiting <= self._counts_left

    def write_pending(self) -> None:
        while self._waiting:
            row, column, result, look = self._waiting.pop()
            self._page.put(row, column, self._content(result, (row, column)), look)

    def formula_or_value(
        self, written: Callable[[], str], value: float | str, is_needed: bool = True
    ) -> ExcelValue:
        """The bare value, where Excel could not take the formula."""
        with suppress(_TooLargeError):
            if text := fit_formula(written()):
                return LiveFormula(text, value)
        self.has_long_formula = True
        self.is_missing_formula |= is_needed
        return value

    def lookup_formula(self, named: LookupCell) -> ExcelValue:
        return self.formula_or_value(
            lambda: (
                f"INDEX({self.texts_range(named.key, named.texts)},1,{self.result_address(named.position)})"
            ),
            str(named),
        )

    def texts_range(self, key: str, texts: Sequence[str]) -> str:
        return self._list(
            ("texts", key),
            "",
            len(texts),
            lambda row, column, at: self._page.put(row, column, texts[at], "muted text"),
        )

    def vector_range(self, vector: Vector) -> str:
        def place(row: int, column: int, at: int) -> None:
            if vector.build_element:
                self.place_result(row, column, vector.build_element(at), "muted")
            else:
                self._page.put(row, column, float(vector.values[at]), "muted")

        return self._list(("numbers", vector.key), line_text(vector.symbol), len(vector.values), place)

    def _list(
        self, key: tuple[str, str], label: str, length: int, place: Callable[[int, int, int], None]
    ) -> str:
        """Along a row of the margin."""
        if key not in self._lists:
            if length > min(self._cells_left, MAX_COLUMNS - self._margin_column - 1):
                raise _TooLargeError
            self._cells_left -= length
            row, first = self.add_margin_cell(label)
            self._lists[key] = absolute_range(row, first, row, first + length - 1)
            for at in range(length):
                place(row, first + at, at)
        return self._lists[key]

    def entry_address(self, entry: Entry) -> str:
        """Its value, where the case has no cells."""
        return self.entry_addresses.get(entry.column) or (
            '""' if math.isnan(entry.value) else f"({entry.value!r})"
        )

    @property
    def _data(self) -> DataSheet:
        assert self._source is not None
        return self._source

    def result_address(self, result: Result) -> str:
        if result.key not in self._results:
            self.place_result(*self.add_margin_cell(line_text(result.symbol)), result, "muted")
        return cell_address(*self._results[result.key])

    def operand_address(self, operand: Operand) -> str:
        if operand not in self._operands:
            self.place_operand(*self.add_margin_cell(operand.column), operand, "muted right")
        return absolute_address(*self._operands[operand])

    def column_range(self, name: str) -> str:
        return self._data.column_range(name)

    def training_conditions(self) -> list[Condition]:
        return self._data.training_conditions

    def needs_exact_match(self, name: str) -> bool:
        return self._data.needs_exact_match(name)

    def _content(self, result: Result, cell: tuple[int, int]) -> ExcelValue:
        if self._results[result.key] != cell:
            return LiveFormula(self.result_address(result), result.value)
        if isinstance(result.expr, RowAggregate):
            self.counts_are_live &= self._counts_left > 0
            if not self.counts_are_live:
                return result.value
            self._counts_left -= 1
        if isinstance(result.expr, Number):
            return result.value
        return self.formula_or_value(partial(excel_formula, result.expr, self), result.value)

    def add_margin_cell(self, label: str) -> tuple[int, int]:
        if not self._margin_row:
            self._page.put(0, self._margin_column, _("Cells for the formulas (not printed)"), "muted")
            self._page.sheet.set_column(self._margin_column, self._margin_column + 1, 24)
        self._margin_row += 1
        self._page.put(self._margin_row, self._margin_column, label, "muted")
        return self._margin_row, self._margin_column + 1
