"""What a test found: for each row tested, its answer and the model's."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray, IntArray
from engine.data.table import Table
from engine.models.base import Model
from engine.progress import Progress, ignore_progress


@dataclass(frozen=True, eq=False)
class HeldOutPredictions:
    """A class is a place in `labels`. A bootstrap tests a row in several turns, and has an entry for each."""

    labels: tuple[str, ...]  # none for a number
    rows: IntArray  # places in the table that was tested
    fold: IntArray  # the fold or sample
    actual: NDArray[Any]
    predicted: NDArray[Any]
    probabilities: FloatArray  # entries × labels

    @classmethod
    def from_model(
        cls,
        model: Model,
        table: Table,
        rows: IntArray,
        labels: tuple[str, ...],
        turn: int = 0,
        progress: Progress = ignore_progress,
    ) -> "HeldOutPredictions":
        data, target = model.data, table.column(model.data.schema.target)
        x = data.x if table is data.table and rows is data.rows else data.schema.encode(table, rows)
        turns, probabilities = np.full(len(rows), turn), np.zeros((len(rows), len(labels)))
        prediction = model.predict_encoded(x, progress)
        answers = prediction.labels
        if not model.classes:
            return cls(labels, rows, turns, target.values[rows], answers, probabilities)
        places = {name: place for place, name in enumerate(labels)}
        own = np.array([places[name] for name in model.classes])
        actual = np.array([places.get(name, -1) for name in target.labels])[target.values[rows]]
        probabilities[:, own] = prediction.probabilities
        return cls(labels, rows, turns, actual, own[answers], probabilities)

    @classmethod
    def concatenate(cls, parts: Sequence["HeldOutPredictions"]) -> "HeldOutPredictions":
        arrays = (np.concatenate([getattr(part, item.name) for part in parts]) for item in fields(cls)[1:])
        return cls(parts[0].labels, *arrays)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def present_classes(self) -> list[int]:
        """Those that a tested row has or was given."""
        places: list[int] = np.union1d(self.actual, self.predicted).tolist() if self.labels else []
        return places

    @cached_property
    def confusion_matrix(self) -> IntArray:
        """Actual × predicted, for all labels."""
        size = len(self.labels)
        return np.bincount(self.actual * size + self.predicted, minlength=size * size).reshape(size, size)

    @property
    def error_count(self) -> int:
        return int(np.count_nonzero(self.actual != self.predicted))

    def rows_where(self, actual: Sequence[int], predicted: Sequence[int]) -> IntArray:
        return np.unique(self.rows[np.isin(self.actual, actual) & np.isin(self.predicted, predicted)])
