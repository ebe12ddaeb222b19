"""The Data sheet, and where the formulas find its columns."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from engine.data.addresses import absolute_range, sheet_reference
from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.column_inference import find_unused_name
from engine.data.parsing import ParseFormat, normalise_text
from engine.data.split_column import find_test_labels
from engine.export.xlsx.table_sheet import SheetColumn, write_table_sheet
from engine.export.xlsx.workbook import WorkbookWriter
from engine.messages import _
from engine.models.base import Model
from engine.models.mixins import given_rows, validation_rows
from engine.progress import Progress
from engine.working.conditions import Condition, Operand, Relation


class DataSheet:
    """The table without its ignored columns. The rows that a model held out are marked in an added column."""

    def __init__(self, sheet: Any, models: Mapping[str, Model]) -> None:
        data = next(iter(models.values())).data
        # The column that marks test rows has the role Ignored, but the formulas count by it.
        columns = [
            c for c in data.table.columns if c.role is not ColumnRole.IGNORED or c.name == data.split_column
        ]
        self.table = table = replace(data.table, columns=tuple(columns))
        unmarked = [
            Condition(marks, Relation.IS_NOT, Operand(marks, label), includes_missing=True)
            for marks in filter(None, [data.split_column])
            for label in find_test_labels(table.column(marks))
        ]
        self._training_rows = dict.fromkeys(models.values(), unmarked)
        for name, model in models.items():
            if len(given_rows(model)) > len(model.data) or data.holdout:
                title = _("Held out for") if len(models) == 1 else _("{model}: held out for", model=name)
                held = _held_out_column(model, find_unused_name(title, self.table.names))
                self.table = replace(self.table, columns=(*self.table.columns, held))
                self._training_rows[model] = [*unmarked, Condition(held.name, Relation.MISSING)]
        self.training_conditions = unmarked
        self._sheet = sheet
        # The working calls rows by number if they have no labels, so the numbers must be on the page.
        self._first_column = 0 if table.columns_with_role(ColumnRole.LABEL) else 1
        self.needs_exact_match = cache(self._has_lookalikes)
        self._schema = data.schema
        self._words: list[str] = []  # those that a formula counts; each gets a column after the table's own

    @property
    def name(self) -> str:
        return self._sheet.name

    def for_model(self, model: Model) -> "DataSheet":
        seen = copy(self)
        seen.training_conditions = self._training_rows[model]
        return seen

    def write(self, book: WorkbookWriter, progress: Progress) -> None:
        numbers = [SheetColumn.from_row_numbers(_("Row"), len(self.table))] * self._first_column
        fields = [*numbers, *map(SheetColumn.from_column, self.table.columns)]
        if self._words:
            counts = dict(zip(self._schema.feature_names, self._schema.encode(self.table), strict=True))
            fields += [SheetColumn.from_numbers(word, counts[word], "muted") for word in self._words]
        write_table_sheet(book, self._sheet, fields, len(self.table), progress)

    def column_range(self, name: str) -> str:
        if name not in (names := [*self.table.names, *self._words]):
            self._words.append(name)
        column = self._first_column + [*names, name].index(name)
        return sheet_reference(self._sheet.name, absolute_range(1, column, len(self.table), column))

    def _has_lookalikes(self, name: str) -> bool:
        labels = self.table.column(name).labels if name in self.table.names else ()
        printable = all(label.isprintable() for label in labels)
        return not printable or len({normalise_text(label).casefold() for label in labels}) < len(labels)


def _held_out_column(model: Model, name: str) -> Column:
    """Marks the rows that the working must not count."""
    marks = np.full(len(model.data.table), None, object)
    marks[model.data.test_rows] = _("test")
    marks[validation_rows(model)] = _("validation")
    return Column.from_cells(
        -1, name, Cells.from_values(marks.tolist()), ColumnKind.CATEGORY, ColumnRole.IGNORED, ParseFormat()
    )
