"""The training rows of a table, as arrays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray, IntArray, codes_by_first_appearance
from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.parsing import ParseFormat
from engine.data.split_column import is_split_column, mask_test_rows
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import Message, counted, message
from engine.preprocessing.bag_of_words import MAX_WORDS, build_vocabulary
from engine.preprocessing.sampling import count_holdout_rows, stratified_sample
from engine.preprocessing.schema import Feature, Schema

MAX_CLASSES = 200
_LARGEST_ANSWER = 1e100


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    x: FloatArray  # inputs × rows, encoded by the schema
    y: NDArray[Any]  # each row's place in `schema.classes`, or its number
    table: Table
    rows: IntArray  # each row's place in `table`
    split_column: str | None = None  # the column whose test rows were kept out
    weights: FloatArray | None = None  # how many times each row counts; once if None
    seed: int = 0  # for whatever training leaves to chance
    holdout: float = 0  # the rows that were kept out at random: their number or, below 1, their share

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def target(self) -> Column:
        """The column of answers; for a model that makes up its own, one that the table does not have."""
        if self.schema.is_supervised:
            return self.table.column(self.schema.target)
        values = np.full(len(self.table), np.nan)
        values[self.rows] = self.y
        return Column.from_cells(
            -1,
            self.schema.target,
            Cells.from_numbers(values),
            ColumnKind.NUMBER,
            ColumnRole.TARGET,
            ParseFormat(),
        )

    def with_synthetic_target(self, name: str, y: FloatArray) -> "Dataset":
        """With numbers that a model made up as its answers."""
        return replace(self, schema=replace(self.schema, target=name, classes=(), is_supervised=False), y=y)

    @property
    def class_codes(self) -> tuple[int, ...]:
        """Each class's place among the target column's labels, which fixes its colour."""
        return tuple(map(self.target.labels.index, self.schema.classes))

    @cached_property
    def target_range(self) -> tuple[float, float]:
        """The least and greatest of the target, which fix the colours of numbers."""
        values = self.target.values
        return float(np.nanmin(values)), float(np.nanmax(values))

    @property
    def has_varying_feature(self) -> bool:
        return any(np.fmin.reduce(values) < np.fmax.reduce(values) for values in self.x)

    @property
    def strata(self) -> IntArray:
        """What a fair sample keeps in proportion."""
        return self.y if self.schema.classes else np.zeros(len(self), np.intp)

    @cached_property
    def test_rows(self) -> IntArray:
        """Those that were kept out of training to test it."""
        return select_test_rows(self.table, self.split_column, self.holdout, self.seed)

    def take(self, places: IntArray) -> "Dataset":
        """Some of the rows, under the same schema."""
        weights = None if self.weights is None else self.weights[places]
        x = self.x.take(places, axis=1)
        return replace(self, x=x, y=self.y[places], rows=self.rows[places], weights=weights)

    def encode_rows(self, rows: IntArray) -> "Dataset":
        """Other rows of the table, under the same schema. A class that it lacks becomes -1."""
        target = self.table.column(self.schema.target)
        y = Feature(target.name, target.kind, self.schema.classes).encode(target, rows)
        y = y.astype(self.y.dtype)
        return replace(self, x=self.schema.encode(self.table, rows), y=y, rows=rows, weights=None)


def build_dataset(
    table: Table, rows: IntArray | None = None, marks: str | None = None, seed: int = 0, holdout: float = 0
) -> Dataset:
    """Categories and classes come from `rows` alone: by default, all with an answer but the test rows."""
    table = _with_split_column_ignored(table, marks)
    target = require_target(table)
    if rows is None:
        rows = (
            _without_holdout(table, target, holdout, seed)
            if holdout
            else _training_rows(table, target, marks)
        )
    inputs = tuple(_input(column, rows) for column in table.columns_with_role(ColumnRole.INPUT))
    outcome = _feature(target, rows)
    schema = Schema(inputs, target.name, outcome.categories)
    _require_features(schema)
    return encode_dataset(table, schema, rows, marks, seed, holdout)


def encode_dataset(
    table: Table, schema: Schema, rows: IntArray, marks: str | None, seed: int, holdout: float
) -> Dataset:
    """Return these rows of the table, encoded by a schema that is already known."""
    x = schema.encode(table, rows)
    if not schema.is_supervised:
        return Dataset(schema, x, np.zeros(len(rows)), table, rows, seed=seed)
    table = _with_split_column_ignored(table, marks)
    target = table.column(schema.target)
    y = Feature(target.name, target.kind, schema.classes, target.parse_format).encode(target, rows)
    y = y.astype(np.intp if schema.classes else np.float64)
    return Dataset(schema, x, y, table, rows, marks, seed=seed, holdout=holdout)


def _with_split_column_ignored(table: Table, marks: str | None) -> Table:
    if marks is not None and table.column(marks).role is ColumnRole.INPUT:
        return table.with_role(marks, ColumnRole.IGNORED)
    return table


def build_unsupervised_dataset(table: Table, marks: str | None, seed: int) -> Dataset:
    """All rows, with no answers. A column of measurements that is the target only by a guess is an input."""
    columns = [
        column
        for column in table.columns
        if (column.role is ColumnRole.INPUT and column.name != marks)
        or (column is table.target and column.kind.is_numeric and not column.role_set_by_user)
    ]
    if len(table) < 2 or not columns:
        raise DataError(
            message("There is nothing to compare: that takes two rows and a column with the role Input."),
            message("Add rows, or give a column the role Input."),
        )
    rows = np.arange(len(table))
    schema = Schema(tuple(_input(column, rows) for column in columns), "", (), is_supervised=False)
    _require_features(schema)
    return encode_dataset(table, schema, rows, None, seed, 0)


def _require_features(schema: Schema) -> None:
    if not schema.features:
        raise DataError(
            message("“{name}” has no words to count in the training rows.", name=schema.inputs[0].name),
            message("Give another column the role Input."),
        )


def select_test_rows(table: Table, marks: str | None, holdout: float, seed: int) -> IntArray:
    """Of the rows that have an answer."""
    if (target := table.target) is None or not (marks or holdout):
        return np.empty(0, np.intp)
    if marks is not None:
        return np.flatnonzero(mask_test_rows(table.column(marks)) & ~target.is_missing)
    rows = np.flatnonzero(~target.is_missing)
    strata = np.zeros(len(rows), np.intp) if target.kind.is_numeric else target.values[rows]
    share = min(count_holdout_rows(len(rows), holdout) / max(len(rows), 1), 1)
    return rows[stratified_sample(strata, share, seed)]


def _without_holdout(table: Table, target: Column, holdout: float, seed: int) -> IntArray:
    rows = np.setdiff1d(np.flatnonzero(~target.is_missing), select_test_rows(table, None, holdout, seed))
    if len(np.unique(target.values[rows])) < 2:
        raise DataError(
            message(
                "Of the {rows} rows with an answer, {left} would be left to train on, which is too few.",
                rows=int((~target.is_missing).sum()),
                left=len(rows),
            ),
            message("Hold out fewer rows, or choose another way to test."),
        )
    return rows


def _training_rows(table: Table, target: Column, marks: str | None) -> IntArray:
    if marks is None:
        return np.flatnonzero(~target.is_missing)
    if not is_split_column(table.column(marks)):
        raise DataError(
            message("“{name}” does not mark rows as train or test.", name=marks),
            message("Choose a column that holds only the words train and test."),
        )
    rows = np.flatnonzero(~target.is_missing & ~mask_test_rows(table.column(marks)))
    if len(np.unique(target.values[rows])) < 2:
        raise DataError(
            message(
                "The rows that “{name}” leaves for training have fewer than two different answers.",
                name=marks,
            ),
            message("Mark more rows as train, or choose another way to test."),
        )
    return rows


def require_target(table: Table) -> Column:
    """The target column, if a model can be trained for it."""
    target = table.target
    if not len(table):
        raise DataError(
            message("The table is empty."),
            message("Type the columns’ names with Tab between them, then Enter, then the rows. Or paste."),
        )
    if target is None:
        raise DataError(message("No column is the target."), message("Choose the column to predict."))
    if target.kind is ColumnKind.DATE:
        raise DataError(
            message("“{name}” holds dates, and a model predicts classes or numbers.", name=target.name),
            message("Choose another target, or change this column’s kind to Category."),
        )
    classes = _extremes(target) if target.kind.is_numeric else target.categories
    if len(classes) < 2:
        cause = (
            message(
                "“{name}” has only the value “{value}”, so there is nothing to tell apart.",
                name=target.name,
                value=classes[0],
            )
            if classes
            else message("“{name}” is empty, so there is nothing to learn.", name=target.name)
        )
        raise DataError(
            cause, message("The target needs at least two values. Choose another, or add a second class.")
        )
    if target.kind.is_numeric and np.nanmax(np.abs(target.values)) > _LARGEST_ANSWER:
        raise DataError(
            message("“{name}” holds a number that is too large to be squared.", name=target.name),
            message("Correct it, or scale the column so that all its numbers lie within ±1e100."),
        )
    if len(classes) > MAX_CLASSES:
        raise DataError(
            message(
                "“{name}” has {n} different values, which is too many for classes.",
                name=target.name,
                n=len(classes),
            ),
            message("Choose a target with at most {n} values.", n=MAX_CLASSES),
        )
    if not table.columns_with_role(ColumnRole.INPUT):
        raise DataError(
            message("No column is an input, so there is nothing to predict “{name}” from.", name=target.name),
            message("Give at least one other column the role Input."),
        )
    return target


def _extremes(numbers: Column) -> list[str]:
    if numbers.is_missing.all():
        return []
    rows = {int(np.nanargmin(numbers.values)), int(np.nanargmax(numbers.values))}
    return [numbers.text(row) for row in rows]


def dataset_notes(data: Dataset) -> list[Message]:
    notes = []
    if unlabelled := int(data.target.is_missing.sum()):
        notes.append(
            counted(
                "One row has no “{name}”, so it is left out of training.",
                "{n} rows have no “{name}”, so they are left out of training.",
                unlabelled,
                name=data.schema.target,
            )
        )
    if data.split_column and (held := int(mask_test_rows(data.table.column(data.split_column)).sum())):
        notes.append(
            counted(
                "One row is marked as test in “{name}”, so it is kept out of training.",
                "{n} rows are marked as test in “{name}”, so they are kept out of training.",
                held,
                name=data.split_column,
            )
        )
    if data.holdout:
        notes.append(
            counted(
                "One row is held out at random to test the model.",
                "{n} rows are held out at random to test the model.",
                len(data.test_rows),
            )
        )
    notes += map(vocabulary_note, data.schema.text_inputs)
    if not data.has_varying_feature:
        notes.append(
            message("No input varies from row to row, so the model gives every row the same answer.")
        )
    return notes


def vocabulary_note(text: Feature) -> Message:
    return message(
        "“{name}” is read as counts of words, Chinese by pairs of characters. "
        "Words counted: {n}. The limit is {most}, and those in most rows come first.",
        name=text.name,
        n=len(text.vocabulary),
        most=MAX_WORDS,
    )


def _input(column: Column, rows: IntArray) -> Feature:
    if column.kind is ColumnKind.TEXT:
        return Feature(column.name, column.kind, (), column.parse_format, build_vocabulary(column, rows))
    return _feature(column, rows)


def _feature(column: Column, rows: IntArray) -> Feature:
    if column.kind.is_numeric:
        return Feature(column.name, column.kind, (), column.parse_format)
    codes = codes_by_first_appearance(column.values[rows], len(column.labels))
    return Feature(
        column.name, column.kind, tuple(column.labels[code] for code in codes), column.parse_format
    )
