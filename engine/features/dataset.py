"""The training rows of a table, as arrays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints, in_order_of_appearance
from engine.errors import DataError
from engine.features.schema import Feature, Schema
from engine.features.words import MOST_WORDS, vocabulary
from engine.messages import Message, counted, message
from engine.sampling.folds import held_out_count, stratified_sample
from engine.table.cells import Cells
from engine.table.column import Column, Kind, Role
from engine.table.marks import is_test, marks_rows
from engine.table.spelling import Spelling
from engine.table.table import Table

MOST_CLASSES = 200
_LARGEST_ANSWER = 1e100


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    x: Floats  # inputs × rows, encoded by the schema
    y: NDArray[Any]  # each row's place in `schema.classes`, or its number
    table: Table
    rows: Ints  # each row's place in `table`
    marks: str | None = None  # the column whose test rows were kept out
    weights: Floats | None = None  # how many times each row counts; once if None
    seed: int = 0  # for whatever training leaves to chance
    holdout: float = 0  # the rows that were kept out at random: their number or, below 1, their share

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def target(self) -> Column:
        """The column of answers; for a model that makes up its own, one that the table does not have."""
        if self.schema.has_answers:
            return self.table.column(self.schema.target)
        values = np.full(len(self.table), np.nan)
        values[self.rows] = self.y
        return Column.of(
            -1, self.schema.target, Cells.of_numbers(values), Kind.NUMBER, Role.TARGET, Spelling()
        )

    def answering(self, name: str, y: Floats) -> "Dataset":
        """With numbers that a model made up as its answers."""
        return replace(self, schema=replace(self.schema, target=name, classes=(), has_answers=False), y=y)

    @property
    def class_places(self) -> tuple[int, ...]:
        """Each class's place among the target column's labels, which fixes its colour."""
        return tuple(map(self.target.labels.index, self.schema.classes))

    @cached_property
    def value_range(self) -> tuple[float, float]:
        """The least and greatest of the target, which fix the colours of numbers."""
        values = self.target.values
        return float(np.nanmin(values)), float(np.nanmax(values))

    @property
    def varies(self) -> bool:
        return any(np.fmin.reduce(values) < np.fmax.reduce(values) for values in self.x)

    @property
    def strata(self) -> Ints:
        """What a fair sample keeps in proportion."""
        return self.y if self.schema.classes else np.zeros(len(self), np.intp)

    @cached_property
    def test_rows(self) -> Ints:
        """Those that were kept out of training to test it."""
        return kept_for_testing(self.table, self.marks, self.holdout, self.seed)

    def take(self, places: Ints) -> "Dataset":
        """Some of the rows, under the same schema."""
        weights = None if self.weights is None else self.weights[places]
        x = self.x.take(places, axis=1)
        return replace(self, x=x, y=self.y[places], rows=self.rows[places], weights=weights)

    def on_rows(self, rows: Ints) -> "Dataset":
        """Other rows of the table, under the same schema. A class that it lacks becomes -1."""
        target = self.table.column(self.schema.target)
        y = Feature(target.name, target.kind, self.schema.classes).encode(target, rows)
        y = y.astype(self.y.dtype)
        return replace(self, x=self.schema.encode(self.table, rows), y=y, rows=rows, weights=None)


def dataset_of(
    table: Table, rows: Ints | None = None, marks: str | None = None, seed: int = 0, holdout: float = 0
) -> Dataset:
    """Categories and classes come from `rows` alone: by default, all with an answer but the test rows."""
    table = _with_split_column_ignored(table, marks)
    target = usable_target(table)
    if rows is None:
        rows = (
            _without_holdout(table, target, holdout, seed)
            if holdout
            else _training_rows(table, target, marks)
        )
    inputs = tuple(_input(column, rows) for column in table.with_role_of(Role.INPUT))
    outcome = _feature(target, rows)
    schema = Schema(inputs, target.name, outcome.categories)
    _require_features(schema)
    return encode_dataset(table, schema, rows, marks, seed, holdout)


def encode_dataset(
    table: Table, schema: Schema, rows: Ints, marks: str | None, seed: int, holdout: float
) -> Dataset:
    """Return these rows of the table, encoded by a schema that is already known."""
    x = schema.encode(table, rows)
    if not schema.has_answers:
        return Dataset(schema, x, np.zeros(len(rows)), table, rows, seed=seed)
    table = _with_split_column_ignored(table, marks)
    target = table.column(schema.target)
    y = Feature(target.name, target.kind, schema.classes, target.spelling).encode(target, rows)
    y = y.astype(np.intp if schema.classes else np.float64)
    return Dataset(schema, x, y, table, rows, marks, seed=seed, holdout=holdout)


def _with_split_column_ignored(table: Table, marks: str | None) -> Table:
    if marks is not None and table.column(marks).role is Role.INPUT:
        return table.with_role(marks, Role.IGNORED)
    return table


def dataset_of_inputs(table: Table, marks: str | None, seed: int) -> Dataset:
    """All rows, with no answers. A column of measurements that is the target only by a guess is an input."""
    columns = [
        column
        for column in table.columns
        if (column.role is Role.INPUT and column.name != marks)
        or (column is table.target and column.kind.is_ordered and not column.role_is_chosen)
    ]
    if len(table) < 2 or not columns:
        raise DataError(
            message("There is nothing to compare: that takes two rows and a column with the role Input."),
            message("Add rows, or give a column the role Input."),
        )
    rows = np.arange(len(table))
    schema = Schema(tuple(_input(column, rows) for column in columns), "", (), has_answers=False)
    _require_features(schema)
    return encode_dataset(table, schema, rows, None, seed, 0)


def _require_features(schema: Schema) -> None:
    if not schema.features:
        raise DataError(
            message("“{name}” has no words to count in the training rows.", name=schema.inputs[0].name),
            message("Give another column the role Input."),
        )


def kept_for_testing(table: Table, marks: str | None, holdout: float, seed: int) -> Ints:
    """Of the rows that have an answer."""
    if (target := table.target) is None or not (marks or holdout):
        return np.empty(0, np.intp)
    if marks is not None:
        return np.flatnonzero(is_test(table.column(marks)) & ~target.gaps)
    rows = np.flatnonzero(~target.gaps)
    strata = np.zeros(len(rows), np.intp) if target.kind.is_ordered else target.values[rows]
    share = min(held_out_count(len(rows), holdout) / max(len(rows), 1), 1)
    return rows[stratified_sample(strata, share, seed)]


def _without_holdout(table: Table, target: Column, holdout: float, seed: int) -> Ints:
    rows = np.setdiff1d(np.flatnonzero(~target.gaps), kept_for_testing(table, None, holdout, seed))
    if len(np.unique(target.values[rows])) < 2:
        raise DataError(
            message(
                "Of the {rows} rows with an answer, {left} would be left to train on, which is too few.",
                rows=int((~target.gaps).sum()),
                left=len(rows),
            ),
            message("Hold out fewer rows, or choose another way to test."),
        )
    return rows


def _training_rows(table: Table, target: Column, marks: str | None) -> Ints:
    if marks is None:
        return np.flatnonzero(~target.gaps)
    if not marks_rows(table.column(marks)):
        raise DataError(
            message("“{name}” does not mark rows as train or test.", name=marks),
            message("Choose a column that holds only the words train and test."),
        )
    rows = np.flatnonzero(~target.gaps & ~is_test(table.column(marks)))
    if len(np.unique(target.values[rows])) < 2:
        raise DataError(
            message(
                "The rows that “{name}” leaves for training have fewer than two different answers.",
                name=marks,
            ),
            message("Mark more rows as train, or choose another way to test."),
        )
    return rows


def usable_target(table: Table) -> Column:
    """The target column, if a model can be trained for it."""
    target = table.target
    if not len(table):
        raise DataError(
            message("The table is empty."),
            message("Type the columns’ names with Tab between them, then Enter, then the rows. Or paste."),
        )
    if target is None:
        raise DataError(message("No column is the target."), message("Choose the column to predict."))
    if target.kind is Kind.DATE:
        raise DataError(
            message("“{name}” holds dates, and a model predicts classes or numbers.", name=target.name),
            message("Choose another target, or change this column’s kind to Category."),
        )
    classes = _extremes(target) if target.kind.is_ordered else target.categories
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
    if target.kind.is_ordered and np.nanmax(np.abs(target.values)) > _LARGEST_ANSWER:
        raise DataError(
            message("“{name}” holds a number that is too large to be squared.", name=target.name),
            message("Correct it, or scale the column so that all its numbers lie within ±1e100."),
        )
    if len(classes) > MOST_CLASSES:
        raise DataError(
            message(
                "“{name}” has {n} different values, which is too many for classes.",
                name=target.name,
                n=len(classes),
            ),
            message("Choose a target with at most {n} values.", n=MOST_CLASSES),
        )
    if not table.with_role_of(Role.INPUT):
        raise DataError(
            message("No column is an input, so there is nothing to predict “{name}” from.", name=target.name),
            message("Give at least one other column the role Input."),
        )
    return target


def _extremes(numbers: Column) -> list[str]:
    if numbers.gaps.all():
        return []
    rows = {int(np.nanargmin(numbers.values)), int(np.nanargmax(numbers.values))}
    return [numbers.text(row) for row in rows]


def dataset_notes(data: Dataset) -> list[Message]:
    notes = []
    if unlabelled := int(data.target.gaps.sum()):
        notes.append(
            counted(
                "One row has no “{name}”, so it is left out of training.",
                "{n} rows have no “{name}”, so they are left out of training.",
                unlabelled,
                name=data.schema.target,
            )
        )
    if data.marks and (held := int(is_test(data.table.column(data.marks)).sum())):
        notes.append(
            counted(
                "One row is marked as test in “{name}”, so it is kept out of training.",
                "{n} rows are marked as test in “{name}”, so they are kept out of training.",
                held,
                name=data.marks,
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
    notes += map(note_on_words, data.schema.texts)
    if not data.varies:
        notes.append(
            message("No input varies from row to row, so the model gives every row the same answer.")
        )
    return notes


def note_on_words(text: Feature) -> Message:
    return message(
        "“{name}” is read as counts of words, Chinese by pairs of characters. "
        "Words counted: {n}. The limit is {most}, and those in most rows come first.",
        name=text.name,
        n=len(text.words),
        most=MOST_WORDS,
    )


def _input(column: Column, rows: Ints) -> Feature:
    if column.kind is Kind.TEXT:
        return Feature(column.name, column.kind, (), column.spelling, vocabulary(column, rows))
    return _feature(column, rows)


def _feature(column: Column, rows: Ints) -> Feature:
    if column.kind.is_ordered:
        return Feature(column.name, column.kind, (), column.spelling)
    codes = in_order_of_appearance(column.values[rows], len(column.labels))
    return Feature(column.name, column.kind, tuple(column.labels[code] for code in codes), column.spelling)
