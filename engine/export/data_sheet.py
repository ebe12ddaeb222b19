"""The Data sheet, and where the formulas find its columns."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from xlsxwriter.utility import xl_range_abs

from engine.export.book import Book
from engine.export.listing import Field, write_listing
from engine.messages import _
from engine.methods.model import Model
from engine.progress import Progress
from engine.table.cells import Cells
from engine.table.column import Column, Kind, Role
from engine.table.guessing import free_name
from engine.table.marks import test_labels
from engine.table.spelling import Spelling, folded
from engine.working.conditions import Condition, Operand, Relation


class DataSheet:
    def __init__(self, sheet: Any, model: Model) -> None:
        data = model.data
        self.table = table = data.table
        self.training_rows = [
            Condition(marks, Relation.IS_NOT, Operand(marks, label), with_gaps=True)
            for marks in filter(None, [data.marks])
            for label in test_labels(table.column(marks))
        ]
        if len(model.given_rows) > len(data):
            held = _held_out_column(model)
            self.table = replace(table, columns=(*table.columns, held))
            is_held = Operand(held.name, held.labels[0])
            self.training_rows.append(Condition(held.name, Relation.IS_NOT, is_held, with_gaps=True))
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


def _held_out_column(model: Model) -> Column:
    """Marks the rows that judged the pruning, which the working must not count."""
    table = model.data.table
    marks = np.full(len(table), None, object)
    marks[model.validation_rows] = _("validation")
    name = free_name(_("Held out for"), table.names)
    return Column.of(-1, name, Cells.of(marks.tolist()), Kind.CATEGORY, Role.IGNORED, Spelling())
