"""The turns of a test that trains afresh. They depend only on the rows and the seed, so models share them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Ints
from engine.evaluation.scheme import Scheme, Way
from engine.features.dataset import Dataset, dataset_of
from engine.messages import Message, message
from engine.methods.mixins import given_rows
from engine.methods.model import Model
from engine.methods.settings import Settings
from engine.progress import Progress
from engine.sampling.folds import blocks_in_order, bootstrap_sample, stratified_folds


@dataclass(frozen=True, eq=False)
class Turn:
    training: Ints  # places in the table
    tested: Ints

    def fit(self, like: Model, progress: Progress, settings: Settings | None = None) -> Model:
        """Nothing of the tested rows reaches it: not even which categories there are."""
        data = like.data
        training = dataset_of(data.table, self.training, data.marks, data.seed)
        return like.method.fit(training, settings or like.settings, progress)


def given_to(model: Model) -> Dataset:
    """The model's training rows, with those that it held out for itself."""
    return model.data.on_rows(given_rows(model)) if len(given_rows(model)) > len(model.data) else model.data


def count_of_turns(scheme: Scheme, rows: int) -> int:
    return rows if scheme.way is Way.LEAVE_ONE_OUT else int(scheme.for_rows(rows).size)


def turns_of(scheme: Scheme, data: Dataset, seed: int) -> Iterator[Turn]:
    count = count_of_turns(scheme, len(data))
    if scheme.way is Way.BOOTSTRAP:
        for turn in range(count):
            drawn = bootstrap_sample(len(data), seed, turn)
            yield Turn(data.rows[drawn], np.delete(data.rows, drawn))
        return
    fold = _folds(scheme, data, seed)
    for turn in range(count):
        yield Turn(data.rows[fold != turn], data.rows[fold == turn])


def parts_of_rows(scheme: Scheme, data: Dataset, seed: int) -> tuple[list[Message | None], Ints]:
    """What rows are called in a test that trains afresh, and which name each row of the table has."""
    places = np.zeros(len(data.table), np.intp)
    if scheme.way is Way.BOOTSTRAP:
        drawn = np.bincount(bootstrap_sample(len(data), seed, 0), minlength=len(data))
        places[data.rows] = 1 + drawn
        return [
            None,
            message("test"),
            *(message("drawn {n}×", n=n) for n in range(1, drawn.max() + 1)),
        ], places
    count = count_of_turns(scheme, len(data))
    places[data.rows] = 1 + _folds(scheme, data, seed)
    return [None, *(message("fold {n}", n=n + 1) for n in range(count))], places


def _folds(scheme: Scheme, data: Dataset, seed: int) -> Ints:
    count = count_of_turns(scheme, len(data))
    return (
        stratified_folds(data.strata, count, seed)
        if scheme.way is Way.FOLDS
        else blocks_in_order(len(data), count)
    )
