"""The Data sheet, and where the formulas find its columns."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from engine.export.book import Book
from engine.export.listing import Field, write_listing
from engine.messages import _
from engine.methods.mixins import given_rows, validation_rows
from engine.methods.model import Model
from engine.progress import Progress
from engine.table.addresses import fixed_range, on_sheet
from engine.table.cells import Cells
from engine.table.column import Column, Kind, Role
from engine.table.guessing import free_name
from engine.table.marks import test_labels
from engine.table.spelling import Spelling, folded
from engine.working.conditions import Condition, Operand, Relation


class DataSheet:
    """The table without its ignored columns. The rows that a model held out are marked in an added column."""

    def __init__(self, sheet: Any, models: Mapping[str, Model]) -> None:
        data = next(iter(models.values())).data
        # The column that marks test rows has the role Ignored, but the formulas count by it.
        columns = [c for c in data.table.columns if c.role is not Role.IGNORED or c.name == data.marks]
        self.table = table = replace(data.table, columns=tuple(columns))
        unmarked = [
            Condition(marks, Relation.IS_NOT, Operand(marks, label), with_gaps=True)
            for marks in filter(None, [data.marks])
            for label in test_labels(table.column(marks))
        ]
        self._training_rows = dict.fromkeys(models.values(), unmarked)
        for name, model in models.items():
            if len(given_rows(model)) > len(model.data) or data.holdout:
                title = _("Held out for") if len(models) == 1 else _("{model}: held out for", model=name)
                held = _held_out_column(model, free_name(title, self.table.names))
                self.table = replace(self.table, columns=(*self.table.columns, held))
                self._training_rows[model] = [*unmarked, Condition(held.name, Relation.GAP)]
        self.training_rows = unmarked
        self._sheet = sheet
        # The working calls rows by number if they have no labels, so the numbers must be on the page.
        self._first_column = 0 if table.with_role_of(Role.LABEL) else 1
        self.has_lookalikes = cache(self._has_lookalikes)
        self._schema = data.schema
        self._words: list[str] = []  # those that a formula counts; each gets a column after the table's own

    @property
    def name(self) -> str:
        return self._sheet.name

    def seen_by(self, model: Model) -> "DataSheet":
        seen = copy(self)
        seen.training_rows = self._training_rows[model]
        return seen

    def write(self, book: Book, progress: Progress) -> None:
        numbers = [Field.of_row_numbers(_("Row"), len(self.table))] * self._first_column
        fields = [*numbers, *map(Field.of_column, self.table.columns)]
        if self._words:
            counts = dict(zip(self._schema.names, self._schema.encode(self.table), strict=True))
            fields += [Field.of_numbers(word, counts[word], "muted") for word in self._words]
        write_listing(book, self._sheet, fields, len(self.table), progress)

    def cells_of(self, name: str) -> str:
        if name not in (names := [*self.table.names, *self._words]):
            self._words.append(name)
        column = self._first_column + [*names, name].index(name)
        return on_sheet(self._sheet.name, fixed_range(1, column, len(self.table), column))

    def _has_lookalikes(self, name: str) -> bool:
        labels = self.table.column(name).labels if name in self.table.names else ()
        printable = all(label.isprintable() for label in labels)
        return not printable or len({folded(label).casefold() for label in labels}) < len(labels)


def _held_out_column(model: Model, name: str) -> Column:
    """Marks the rows that the working must not count."""
    marks = np.full(len(model.data.table), None, object)
    marks[model.data.test_rows] = _("test")
    marks[validation_rows(model)] = _("validation")
    return Column.of(-1, name, Cells.of(marks.tolist()), Kind.CATEGORY, Role.IGNORED, Spelling())
