"""The turns of a test that trains afresh. They depend only on the rows and the seed, so models share them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import IntArray
from engine.evaluation.scheme import ValidationKind, ValidationScheme
from engine.messages import Message, message
from engine.models.base import Model
from engine.models.mixins import given_rows
from engine.models.settings import Settings
from engine.preprocessing.dataset import Dataset, build_dataset
from engine.preprocessing.sampling import bootstrap_sample, contiguous_folds, stratified_folds
from engine.progress import Progress


@dataclass(frozen=True, eq=False)
class Fold:
    training_rows: IntArray  # places in the table
    test_rows: IntArray

    def fit(self, like: Model, progress: Progress, settings: Settings | None = None) -> Model:
        """Nothing of the tested rows reaches it: not even which categories there are."""
        data = like.data
        training = build_dataset(data.table, self.training_rows, data.split_column, data.seed)
        return like.method.fit(training, settings or like.settings, progress)


def full_training_data(model: Model) -> Dataset:
    """The model's training rows, with those that it held out for itself."""
    return (
        model.data.encode_rows(given_rows(model)) if len(given_rows(model)) > len(model.data) else model.data
    )


def count_folds(scheme: ValidationScheme, rows: int) -> int:
    return rows if scheme.kind is ValidationKind.LEAVE_ONE_OUT else int(scheme.limited_to_rows(rows).size)


def make_folds(scheme: ValidationScheme, data: Dataset, seed: int) -> Iterator[Fold]:
    count = count_folds(scheme, len(data))
    if scheme.kind is ValidationKind.BOOTSTRAP:
        for turn in range(count):
            drawn = bootstrap_sample(len(data), seed, turn)
            yield Fold(data.rows[drawn], np.delete(data.rows, drawn))
        return
    fold = _folds(scheme, data, seed)
    for turn in range(count):
        yield Fold(data.rows[fold != turn], data.rows[fold == turn])


def label_rows_by_fold(
    scheme: ValidationScheme, data: Dataset, seed: int
) -> tuple[list[Message | None], IntArray]:
    """What rows are called in a test that trains afresh, and which name each row of the table has."""
    places = np.zeros(len(data.table), np.intp)
    if scheme.kind is ValidationKind.BOOTSTRAP:
        drawn = np.bincount(bootstrap_sample(len(data), seed, 0), minlength=len(data))
        places[data.rows] = 1 + drawn
        return [
            None,
            message("test"),
            *(message("drawn {n}×", n=n) for n in range(1, drawn.max() + 1)),
        ], places
    count = count_folds(scheme, len(data))
    places[data.rows] = 1 + _folds(scheme, data, seed)
    return [None, *(message("fold {n}", n=n + 1) for n in range(count))], places


def _folds(scheme: ValidationScheme, data: Dataset, seed: int) -> IntArray:
    count = count_folds(scheme, len(data))
    return (
        stratified_folds(data.strata, count, seed)
        if scheme.kind is ValidationKind.K_FOLD
        else contiguous_folds(len(data), count)
    )
