"""The Data sheet, and where the formulas find its columns."""

from functools import cache
from typing import Any

from xlsxwriter.utility import xl_range_abs

from engine.export.book import Book
from engine.export.listing import Field, write_listing
from engine.features.dataset import Dataset
from engine.messages import _
from engine.progress import Progress
from engine.table.column import Role
from engine.table.marks import test_labels
from engine.table.spelling import folded
from engine.working.conditions import Condition, Operand, Relation


class DataSheet:
    def __init__(self, sheet: Any, data: Dataset) -> None:
        self.table = table = data.table
        self.training_rows = [
            Condition(marks, Relation.IS_NOT, Operand(marks, label), with_gaps=True)
            for marks in filter(None, [data.marks])
            for label in test_labels(table.column(marks))
        ]
        self._sheet = sheet
        # The working calls rows by number if they have no labels, so the numbers must be on the page.
        self._first_column = 0 if table.with_role_of(Role.LABEL) else 1
        self.has_lookalikes = cache(self._has_lookalikes)

    def write(self, book: Book, progress: Progress) -> None:
        numbers = [Field.of_row_numbers(_("Row"), len(self.table))] * self._first_column
        fields = [*numbers, *map(Field.of_column, self.table.columns)]
        write_listing(book, self._sheet, fields, len(self.table), progress)

    def cells_of(self, name: str) -> str:
        column = self._first_column + self.table.names.index(name)
        sheet = self._sheet.name if self._sheet.name.isalpha() else f"'{self._sheet.name}'"
        return f"{sheet}!{xl_range_abs(1, column, len(self.table), column)}"

    def _has_lookalikes(self, name: str) -> bool:
        labels = self.table.column(name).labels
        printable = all(label.isprintable() for label in labels)
        return not printable or len({folded(label).casefold() for label in labels}) < len(labels)
