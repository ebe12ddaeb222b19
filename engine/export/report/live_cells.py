"""The cells that hold each result on a sheet of working, and the formulas that go into them."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from engine.data.addresses import absolute_address, absolute_range, cell_address
from engine.data.column import ColumnKind
from engine.export.report.data_sheet import DataSheet
from engine.export.xlsx.layout import SheetLayout
from engine.export.xlsx.limits import MAX_COLUMNS, fit_formula
from engine.export.xlsx.table_sheet import value_style
from engine.export.xlsx.workbook import ExcelValue, LiveFormula
from engine.messages import _
from engine.working.conditions import Condition, Operand
from engine.working.equations import needs_scientific_notation
from engine.working.expr import LOG_ZERO, Either, Entry, Number, Result, RowAggregate, Vector
from engine.working.render.excel import excel_formula
from engine.working.render.text import line_text
from engine.working.step import LookupCell

_DIGITS_THAT_EXCEL_COMPARES = 15
_MAX_CELLS_COUNTED = 10_000_000  # rows × live counts; Excel works through them all on opening
_MAX_CELLS_IN_LISTS = 250_000


class _TooLargeError(Exception):
    """A list does not fit on the sheet."""


class _NoDataSheetError(Exception):
    """A formula would count rows that the workbook does not hold for this model."""


class LiveCells:
    """Gives results their cells and formulas. It is the `CellResolver` of a sheet of working.

    A result is calculated in the cell where it first appears, and other cells refer to that one.
    Whatever a formula needs that stands nowhere on the page gets a cell in the margin, which is not printed.
    """

    def __init__(self, page: SheetLayout, data: DataSheet | None) -> None:
        """Start with an empty margin. Without `data`, every count of rows is a fixed number."""
        self.entry_addresses: dict[str, str] = {}  # the cell that holds each input of a case
        self.is_missing_formula = False
        self.counts_are_live = data is not None
        self.has_long_formula = False
        self.has_long_number = False
        self._page = page
        self._source = data
        self._counts_left = _MAX_CELLS_COUNTED // len(data.table) if data else 0
        self._cells_left = _MAX_CELLS_IN_LISTS
        self._margin_ranges: dict[tuple[str, str], str] = {}
        self._result_cells: dict[str, tuple[int, int]] = {}
        self._operand_cells: dict[Operand, tuple[int, int]] = {}
        self._pending: list[tuple[int, int, Result, str]] = []
        self._margin_row = 0
        self._margin_column = len(page.widths) + 1

    def place_result(self, row: int, column: int, result: Result, style: str) -> None:
        """Reserve a cell for a result. `write_pending` fills it, once the results it needs have cells too."""
        self._result_cells.setdefault(result.key, (row, column))
        self._pending.append((row, column, result, f"{style} {self._number_style(result)}"))

    def _number_style(self, result: Result) -> str:
        decimals = result.decimals(self._page.book.decimals)
        if isinstance(result.expr, Either) and result.expr.then == Number(LOG_ZERO):
            return "or-ruled-out"
        is_exact_count = result.is_count and round(result.value, decimals) == result.value
        if needs_scientific_notation(result, result.value) and not is_exact_count:
            return "power"
        is_whole_count = result.is_count and round(result.value, 9).is_integer()
        return "" if is_whole_count else f"decimals{decimals}"

    def place_operand(self, row: int, column: int, operand: Operand, style: str) -> None:
        """Write a threshold or a category into a cell, to which formulas then refer."""
        self._operand_cells[operand] = (row, column)
        if isinstance(operand.value, str):
            style += " text"
        elif operand.kind is not ColumnKind.NUMBER:
            style += " " + value_style(operand.kind, np.array([operand.value]))
        else:
            self.has_long_number |= float(f"{operand.value:.{_DIGITS_THAT_EXCEL_COMPARES}g}") != operand.value
        self._page.put(row, column, operand.value, style)

    def apply_count_budget(self) -> None:
        """Keep a step's counts live only if all of them fit the budget. Call it before `write_pending`."""
        pending_counts = sum(
            isinstance(result.expr, RowAggregate) and self._result_cells[result.key] == (row, column)
            for row, column, result, _style in self._pending
        )
        self.counts_are_live &= pending_counts <= self._counts_left

    def write_pending(self) -> None:
        """Fill every reserved cell, including those that the formulas reserve in the margin meanwhile."""
        while self._pending:
            row, column, result, style = self._pending.pop()
            self._page.put(row, column, self._cell_content(result, (row, column)), style)

    def formula_or_value(
        self, build_formula: Callable[[], str], value: float | str, is_needed: bool = True
    ) -> ExcelValue:
        """Return a live formula, or the bare value where Excel could not take the formula.

        `is_needed` says whether other cells depend on the formula, so that its loss sets
        `is_missing_formula`.
        """
        with suppress(_TooLargeError):
            if text := fit_formula(build_formula()):
                return LiveFormula(text, value)
        self.has_long_formula = True
        self.is_missing_formula |= is_needed
        return value

    def lookup_formula(self, lookup: LookupCell) -> ExcelValue:
        """Return a formula that picks one of a list of texts by a calculated position."""

        def build_formula() -> str:
            texts = self.texts_range(lookup.key, lookup.texts)
            return f"INDEX({texts},1,{self.result_address(lookup.position)})"

        return self.formula_or_value(build_formula, str(lookup))

    def texts_range(self, key: str, texts: Sequence[str]) -> str:
        """Return the range in the margin that holds the texts, which are written once for each key."""

        def put_item(row: int, column: int, index: int) -> None:
            self._page.put(row, column, texts[index], "muted text")

        return self._margin_range(("texts", key), "", len(texts), put_item)

    def vector_range(self, vector: Vector) -> str:
        """Return the range in the margin that holds the vector's elements."""

        def put_item(row: int, column: int, index: int) -> None:
            if vector.build_element:
                self.place_result(row, column, vector.build_element(index), "muted")
            else:
                self._page.put(row, column, float(vector.values[index]), "muted")

        return self._margin_range(
            ("numbers", vector.key), line_text(vector.symbol), len(vector.values), put_item
        )

    def _margin_range(
        self, key: tuple[str, str], label: str, length: int, put_item: Callable[[int, int, int], None]
    ) -> str:
        """Return the range of a list along a row of the margin, and write the list if its key is new."""
        if key not in self._margin_ranges:
            if length > min(self._cells_left, MAX_COLUMNS - self._margin_column - 1):
                raise _TooLargeError
            self._cells_left -= length
            row, first = self.add_margin_cell(label)
            self._margin_ranges[key] = absolute_range(row, first, row, first + length - 1)
            for index in range(length):
                put_item(row, first + index, index)
        return self._margin_ranges[key]

    def entry_address(self, entry: Entry) -> str:
        """Return the address of a case's input, or its value as a literal if the case has no cells."""
        if address := self.entry_addresses.get(entry.column):
            return address
        return '""' if math.isnan(entry.value) else f"({entry.value!r})"

    @property
    def _data(self) -> DataSheet:
        if self._source is None:
            raise _NoDataSheetError
        return self._source

    def result_address(self, result: Result) -> str:
        """Return the address of a result, which gets a cell in the margin if it has none."""
        if result.key not in self._result_cells:
            row, column = self.add_margin_cell(line_text(result.symbol))
            self.place_result(row, column, result, "muted")
        return cell_address(*self._result_cells[result.key])

    def operand_address(self, operand: Operand) -> str:
        """Return the address of an operand, which gets a cell in the margin if it has none."""
        if operand not in self._operand_cells:
            row, column = self.add_margin_cell(operand.column)
            self.place_operand(row, column, operand, "muted right")
        return absolute_address(*self._operand_cells[operand])

    def column_range(self, name: str) -> str:
        return self._data.column_range(name)

    def training_conditions(self) -> list[Condition]:
        return self._data.training_conditions

    def weight_column(self) -> str | None:
        return self._data.weight_column

    def needs_exact_match(self, name: str) -> bool:
        return self._data.needs_exact_match(name)

    def _cell_content(self, result: Result, cell: tuple[int, int]) -> ExcelValue:
        if self._result_cells[result.key] != cell:
            return LiveFormula(self.result_address(result), result.value)
        if isinstance(result.expr, RowAggregate):
            self.counts_are_live &= self._counts_left > 0
            if not self.counts_are_live:
                return result.value
            self._counts_left -= 1
        if isinstance(result.expr, Number):
            return result.value
        try:
            return self.formula_or_value(partial(excel_formula, result.expr, self), result.value)
        except _NoDataSheetError:
            return result.value

    def add_margin_cell(self, label: str) -> tuple[int, int]:
        """Start a labelled row in the margin, and return the row and column of the cell after the label."""
        if not self._margin_row:
            self._page.put(0, self._margin_column, _("Cells for the formulas (not printed)"), "muted")
            self._page.sheet.set_column(self._margin_column, self._margin_column + 1, 24)
        self._margin_row += 1
        self._page.put(self._margin_row, self._margin_column, label, "muted")
        return self._margin_row, self._margin_column + 1
