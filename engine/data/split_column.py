"""A column that marks each row as train or test."""

from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import BoolArray
from engine.data.column import Column, ColumnRole

if TYPE_CHECKING:
    from engine.data.table import Table

_TRAIN = {"train", "training", "训练", "训练集"}
_TEST = {"test", "testing", "测试", "测试集"}
_VALIDATION = {"validation", "valid", "验证", "验证集"}


def is_split_column(column: Column) -> bool:
    names = column.categories if len(column.labels) < 50 else ()
    words = {name.lower() for name in names}
    # A column that says nothing but "test" in every row is more likely about something else.
    return (
        bool(words)
        and words <= _TRAIN | _TEST | _VALIDATION
        and bool(words & _TRAIN or column.is_missing.any() or column.role_set_by_user)
    )


def find_split_column(table: "Table") -> Column | None:
    return next((c for c in table.columns if c.role is not ColumnRole.TARGET and is_split_column(c)), None)


def find_train_labels(column: Column) -> list[str]:
    return _labels(column, _TRAIN)


def find_test_labels(column: Column) -> list[str]:
    """Books that hold out only one set of rows call it by either name."""
    return _labels(column, _TEST) or _labels(column, _VALIDATION)


def mask_test_rows(column: Column) -> BoolArray:
    """An unmarked row is for training."""
    return _has_label(column, find_test_labels(column))


def mask_validation_rows(column: Column) -> BoolArray:
    return _has_label(column, _labels(column, _VALIDATION) or _labels(column, _TEST))


def _labels(column: Column, words: set[str]) -> list[str]:
    return [name for name in column.categories if name.lower() in words]


def _has_label(column: Column, names: list[str]) -> BoolArray:
    return np.isin(column.values, [column.labels.index(name) for name in names])
