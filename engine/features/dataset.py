"""The training rows of a table, as arrays."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, in_order_of_appearance
from engine.errors import DataError
from engine.features.schema import Feature, Schema
from engine.messages import Message, counted, message
from engine.table.column import Column, Role
from engine.table.table import Table

MOST_CLASSES = 200


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    x: Floats  # inputs × rows, encoded by the schema
    y: Ints  # each row's place in `schema.classes`
    table: Table
    rows: Ints  # each row's place in `table`
    weights: Floats | None = None  # how many times each row counts; once if None

    def __len__(self) -> int:
        return len(self.y)

    @property
    def class_places(self) -> tuple[int, ...]:
        """Each class's place among the target column's labels, which fixes its colour."""
        return tuple(map(self.table.column(self.schema.target).labels.index, self.schema.classes))

    def class_counts(self, rows: Ints, groups: Ints, group_count: int) -> Floats:
        """The weight of `rows` in each class and group, as classes × groups."""
        classes = len(self.schema.classes)
        weights = None if self.weights is None else self.weights[rows]
        counts = np.bincount(self.y[rows] * group_count + groups, weights, classes * group_count)
        return counts.reshape(classes, group_count).astype(np.float64)


def dataset_of(table: Table, rows: Ints | None = None) -> Dataset:
    """Categories and classes come from `rows` alone (by default, every row that has a class)."""
    target = usable_target(table)
    rows = labelled_rows(table) if rows is None else rows
    inputs = table.with_role_of(Role.INPUT)
    *features, outcome = (_feature(column, rows) for column in (*inputs, target))
    schema = Schema(tuple(features), target.name, outcome.categories)
    return Dataset(
        schema, schema.encode(table, rows), outcome.encode(target, rows).astype(np.intp), table, rows
    )


def labelled_rows(table: Table) -> Ints:
    return np.flatnonzero(~usable_target(table).gaps)


def usable_target(table: Table) -> Column:
    """The target column, if a classifier can be trained for it."""
    target = table.target
    if target is None:
        raise DataError(message("No column is the target."), message("Choose the column to predict."))
    if target.kind.is_ordered:
        raise DataError(
            message("“{name}” holds quantities or dates, and a classifier needs classes.", name=target.name),
            message("Choose another target, or change this column’s kind to Category."),
        )
    classes = target.categories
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


def dataset_notes(data: Dataset) -> list[Message]:
    notes = []
    if unlabelled := int(data.table.column(data.schema.target).gaps.sum()):
        notes.append(
            counted(
                "One row has no “{name}”, so it is left out of training.",
                "{n} rows have no “{name}”, so they are left out of training.",
                unlabelled,
                name=data.schema.target,
            )
        )
    if not any(_varies(values) for values in data.x):
        notes.append(
            message("No input varies from row to row, so the model can only guess the commonest class.")
        )
    return notes


def _varies(values: Floats) -> bool:
    return not np.isnan(values).all() and bool((values != values[0]).any())


def _feature(column: Column, rows: Ints) -> Feature:
    if column.kind.is_ordered:
        return Feature(column.name, column.kind, (), column.spelling)
    codes = in_order_of_appearance(column.values[rows], len(column.labels))
    return Feature(column.name, column.kind, tuple(column.labels[code] for code in codes), column.spelling)
