"""The inputs and classes that a model knows, and how other rows are put in its terms."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.digits import date_text, plain
from engine.errors import DataError
from engine.features.words import word_counts, word_feature_name, words_in
from engine.messages import Message, counted, message, quoted
from engine.table.cells import Cells
from engine.table.column import Column, Kind, Role
from engine.table.spelling import Spelling
from engine.table.table import Table

UNSEEN = -1.0  # a category that no training row had


Value = float | str | None  # a number or a date's days, a category, or a gap


class Task(StrEnum):
    """What is predicted."""

    CLASSES = "classes"
    NUMBER = "number"
    NONE = "none"  # the inputs alone are looked at


ANY_TARGET = frozenset({Task.CLASSES, Task.NUMBER})


def task_of(table: Table) -> Task:
    return Task.NUMBER if table.target and table.target.kind.is_ordered else Task.CLASSES


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Kind
    categories: tuple[str, ...] = ()  # in order of first appearance in the training rows
    spelling: Spelling = Spelling()
    words: tuple[str, ...] = ()  # of a text: those that are counted
    is_word: bool = False  # a count of one of them

    @property
    def parts(self) -> tuple["Feature", ...]:
        """What a method sees of this column."""
        if self.kind is not Kind.TEXT:
            return (self,)
        return tuple(
            Feature(word_feature_name(self.name, word), Kind.NUMBER, is_word=True) for word in self.words
        )

    def lines(self, column: Column, rows: Ints | slice) -> Floats:
        """Parts × rows."""
        if self.kind is not Kind.TEXT:
            return self.encode(column, rows)[None]
        return word_counts(column.read_as(self.kind) if column.kind.is_ordered else column, rows, self.words)

    def codes(self, value: Value) -> list[float]:
        """One for each part."""
        if self.kind is not Kind.TEXT:
            return [self.code(value)]
        counts = Counter(words_in(value if isinstance(value, str) else ""))
        return [counts[word] for word in self.words]

    @property
    def is_number(self) -> bool:
        return self.kind.is_ordered

    def encode(self, column: Column, rows: Ints | slice = slice(None)) -> Floats:
        """Numbers as they are, a category as its place in `categories`, a gap as NaN."""
        if column.kind is not self.kind:
            column = column.read_as(self.kind)
        if self.is_number:
            return np.asarray(column.values[rows], np.float64)
        codes = [self._places.get(self.spelling.aliases.get(label, label), UNSEEN) for label in column.labels]
        encoded: Floats = np.array([*codes, np.nan])[column.values[rows]]
        return encoded

    def code(self, value: Value) -> float:
        if value is None or isinstance(value, str) == self.is_number:
            return np.nan
        return self._places.get(value, UNSEEN) if isinstance(value, str) else value

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.categories)}

    def text(self, value: float) -> str:
        """An encoded value as the user wrote it."""
        if not self.is_number:
            return self.categories[int(value)]
        return date_text(value) if self.kind is Kind.DATE else plain(value)


@dataclass(frozen=True)
class Schema:
    inputs: tuple[Feature, ...]  # the columns of the table
    target: str
    classes: tuple[str, ...]  # in order of first appearance in the training rows; none for a number
    has_answers: bool = True  # if not, `target` names a number that the model makes up, and no column

    @property
    def task(self) -> Task:
        return Task.CLASSES if self.classes else Task.NUMBER if self.has_answers else Task.NONE

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """The inputs as a method sees them: a text has one for each word."""
        return tuple(part for feature in self.inputs for part in feature.parts)

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def input_names(self) -> list[str]:
        return [feature.name for feature in self.inputs]

    @property
    def texts(self) -> list[Feature]:
        return [feature for feature in self.inputs if feature.kind is Kind.TEXT]

    def encode(self, table: Table, rows: Ints | slice = slice(None)) -> Floats:
        """One line of values per feature, matched to the table's columns by name."""
        present = set(table.names)
        if absent := [name for name in self.input_names if name not in present]:
            raise DataError(
                counted(
                    "The model needs the column {names}.",
                    "The model needs the columns {names}.",
                    len(absent),
                    names=quoted(absent),
                ),
                message("Give the new rows the same column names as the training table."),
            )
        return np.concatenate([feature.lines(table.column(feature.name), rows) for feature in self.inputs])

    def encode_case(self, values: Mapping[str, Value]) -> Floats:
        return np.array([[code] for f in self.inputs for code in f.codes(values.get(f.name))], np.float64)

    def notes_on_new_values(self, table: Table, rows: Ints | slice = slice(None)) -> list[Message]:
        """The categories in these rows that no training row had."""
        notes = []
        for feature in (feature for feature in self.features if not feature.is_number):
            column = table.column(feature.name)
            column = column if column.kind is feature.kind else column.read_as(feature.kind)
            codes = np.unique(column.values[rows][feature.encode(column, rows) == UNSEEN])
            if new := [column.labels[code] for code in codes]:
                notes.append(
                    counted(
                        "In “{name}”, the value {values} is new: no training row had it.",
                        "In “{name}”, the values {values} are new: no training row had them.",
                        len(new),
                        name=feature.name,
                        values=quoted(new),
                    )
                )
        return notes

    def case(self, values: Mapping[str, object]) -> Table:
        """A one-row table from typed values. An input that is not given is a gap."""
        if unknown := [name for name in values if name not in self.input_names]:
            raise DataError(
                message("The model has no input “{name}”.", name=unknown[0]),
                message("Its inputs are {names}.", names=quoted(self.input_names, most=30)),
            )
        columns = []
        for place, feature in enumerate(self.inputs):
            cells = Cells.of([values.get(feature.name)])
            column = Column.of(place, feature.name, cells, feature.kind, Role.INPUT, feature.spelling)
            if feature.is_number and column.unread[0]:
                raise DataError(
                    message(
                        "“{text}” is not a value that “{name}” can take.",
                        text=cells.text(0),
                        name=feature.name,
                    ),
                    message("Give a value such as those in the table, or leave it empty."),
                )
            columns.append(column)
        return Table(tuple(columns), np.array([1]))
