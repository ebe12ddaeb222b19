"""The inputs and classes that a model knows, and how rows are encoded for it."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.column import Column, ColumnKind
from engine.data.table import Table
from engine.messages import Message, counted, quote_names
from engine.preprocessing.bag_of_words import count_words, tokenise, word_feature_name

UNSEEN_CODE = -1.0  # a category that no training row had


InputValue = float | str | None  # a number or a date's days, a category or text, or None for missing


class Task(StrEnum):
    """The kind of thing that a model predicts."""

    CLASSIFICATION = "classes"
    REGRESSION = "number"
    UNSUPERVISED = "none"  # the inputs alone are looked at


SUPERVISED_TASKS = frozenset({Task.CLASSIFICATION, Task.REGRESSION})


def infer_task(table: Table) -> Task:
    return Task.REGRESSION if table.target and table.target.kind.is_numeric else Task.CLASSIFICATION


@dataclass(frozen=True)
class Feature:
    """An input column, or one word of a text column, as it was in the training rows."""

    name: str
    kind: ColumnKind
    categories: tuple[str, ...] = ()  # the column's listed ones, then others as the training rows have them
    vocabulary: tuple[str, ...] = ()  # the words that are counted, for a text column
    is_word_count: bool = False  # whether this feature counts one word of a text column
    is_ordinal: bool = False  # whether the categories are a scale, so that their codes have an order
    unused_codes: tuple[int, ...] = ()  # of the listed categories that no training row had

    @property
    def expanded_features(self) -> tuple["Feature", ...]:
        """Return the features that a method sees: a count for each word of a text, or else this one alone."""
        if self.kind is not ColumnKind.TEXT:
            return (self,)
        return tuple(
            Feature(word_feature_name(self.name, word), ColumnKind.NUMBER, is_word_count=True)
            for word in self.vocabulary
        )

    def encode_expanded(self, column: Column, rows: IntArray | slice) -> FloatArray:
        """Return the column's values for `expanded_features` (features × rows)."""
        if self.kind is not ColumnKind.TEXT:
            return self.encode(column, rows)[None]
        if column.kind.is_numeric:
            column = column.parse_as(self.kind)
        return count_words(column, rows, self.vocabulary)

    def encode_value_expanded(self, value: InputValue) -> list[float]:
        """Return one value's encoding for each of `expanded_features`."""
        if self.kind is not ColumnKind.TEXT:
            return [self.encode_value(value)]
        counts = Counter(tokenise(value if isinstance(value, str) else ""))
        return [counts[word] for word in self.vocabulary]

    @property
    def is_numeric(self) -> bool:
        return self.kind.is_numeric

    @property
    def n_used_categories(self) -> int:
        return len(self.categories) - len(self.unused_codes)

    @property
    def is_ordered(self) -> bool:
        """Return whether the encoded values have an order, as numbers and the codes of a scale do."""
        return self.is_numeric or self.is_ordinal

    def encode(self, column: Column, rows: IntArray | slice = slice(None)) -> FloatArray:
        """Return numbers as they are, a category as its code or `UNSEEN_CODE`, and a missing value as NaN."""
        if column.kind is not self.kind:
            column = column.parse_as(self.kind)
        if self.is_numeric:
            return np.asarray(column.values[rows], np.float64)
        codes = [self._category_codes.get(label, UNSEEN_CODE) for label in column.labels]
        encoded: FloatArray = np.array([*codes, np.nan])[column.values[rows]]
        return encoded

    def encode_value(self, value: InputValue) -> float:
        """Encode one value as `encode` does. A value of the wrong type counts as missing."""
        if value is None or isinstance(value, str) == self.is_numeric:
            return np.nan
        return self._category_codes.get(value, UNSEEN_CODE) if isinstance(value, str) else value

    def is_unseen(self, values: FloatArray | float) -> BoolArray:
        """Return whether each encoded value is a category that no training row had, listed or not."""
        return np.isin(values, () if self.is_numeric else (UNSEEN_CODE, *self.unused_codes))

    @cached_property
    def _category_codes(self) -> dict[str, int]:
        return {name: code for code, name in enumerate(self.categories)}

    def format_value(self, value: float) -> str:
        """Return an encoded value as the category, number, date or time that the user knows."""
        if not self.is_numeric:
            return self.categories[int(value)]
        return self.kind.format_value(value)


@dataclass(frozen=True)
class Schema:
    """The input columns, the target and the classes that a model was trained on."""

    inputs: tuple[Feature, ...]  # the columns of the table
    target: str
    classes: tuple[str, ...]  # in order of first appearance in the training rows; empty for regression
    is_supervised: bool = True  # if not, `target` names a score that the model computes, and no column

    @property
    def task(self) -> Task:
        if self.classes:
            return Task.CLASSIFICATION
        return Task.REGRESSION if self.is_supervised else Task.UNSUPERVISED

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """Return the inputs as a method sees them, with a text expanded into one feature for each word."""
        return tuple(part for feature in self.inputs for part in feature.expanded_features)

    @cached_property
    def input_of_feature(self) -> IntArray:
        """Return, for each of `features`, the index of the input that it comes from."""
        sizes = [len(feature.expanded_features) for feature in self.inputs]
        return np.arange(len(sizes)).repeat(sizes)

    def feature_mask(self, input_names: Collection[str]) -> BoolArray:
        """Return, for each of `features`, whether it comes from one of the named inputs."""
        is_named = np.array([name in input_names for name in self.input_names])
        return is_named[self.input_of_feature]

    @property
    def feature_names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def input_names(self) -> list[str]:
        return [feature.name for feature in self.inputs]

    @property
    def text_inputs(self) -> list[Feature]:
        return [feature for feature in self.inputs if feature.kind is ColumnKind.TEXT]

    def encode(self, table: Table, rows: IntArray | slice = slice(None)) -> FloatArray:
        """Return the encoded rows (features × rows) of a table that is prepared as the training table was."""
        return np.concatenate(
            [feature.encode_expanded(table.column(feature.name), rows) for feature in self.inputs]
        )

    def encode_case(self, values: Mapping[str, InputValue]) -> FloatArray:
        """Return one case (features × 1) from its values by input name. An absent input is missing."""
        encoded: list[float] = []
        for feature in self.inputs:
            encoded += feature.encode_value_expanded(values.get(feature.name))
        return np.array([[value] for value in encoded], np.float64)

    def unseen_category_notes(self, table: Table, rows: IntArray | slice = slice(None)) -> list[Message]:
        """Return a note for each feature that has categories in these rows that no training row had."""
        notes = []
        for feature in self.features:
            if feature.is_numeric:
                continue
            column = table.column(feature.name)
            if column.kind is not feature.kind:
                column = column.parse_as(feature.kind)
            codes = np.unique(column.values[rows][feature.is_unseen(feature.encode(column, rows))])
            if unseen := [column.labels[code] for code in codes]:
                notes.append(
                    counted(
                        "In “{name}”, the value {values} is new: no training row had it.",
                        "In “{name}”, the values {values} are new: no training row had them.",
                        len(unseen),
                        name=feature.name,
                        values=quote_names(unseen),
                    )
                )
        return notes
