"""The folds of cross-validation and the bootstrap.

They depend only on the rows and the seed, so all models are tested on the same ones.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import IntArray
from engine.evaluation.scheme import ValidationKind, ValidationScheme
from engine.messages import Message, message
from engine.models.base import Model
from engine.models.mixins import rows_before_validation
from engine.models.settings import Settings
from engine.preprocessing.dataset import Dataset, build_dataset
from engine.preprocessing.sampling import bootstrap_sample, contiguous_folds
from engine.progress import Progress


@dataclass(frozen=True, eq=False)
class Fold:
    """One split into training and test rows, both as indices into the table."""

    training_rows: IntArray
    test_rows: IntArray

    def fit(self, template: Model, progress: Progress, settings: Settings | None = None) -> Model:
        """Fit a model with the method of `template` on the training rows, by default with its settings too.

        Nothing of the test rows reaches the model, not even which categories there are.
        """
        data = template.data
        training = build_dataset(data.table, self.training_rows, data.split_column, data.seed)
        return template.method.fit(training, settings or template.settings, progress)


def full_training_data(model: Model) -> Dataset:
    """Return the model's training data, including any rows that it held out for its own validation."""
    rows = rows_before_validation(model)
    return model.data.encode_rows(rows) if len(rows) > len(model.data) else model.data


def count_folds(scheme: ValidationScheme, data: Dataset) -> int:
    """Return how many models the scheme fits."""
    if scheme.kind is ValidationKind.LEAVE_ONE_OUT:
        return len(data.first_copies)
    return int(scheme.limited_to_rows(len(data)).size)


def make_folds(scheme: ValidationScheme, data: Dataset, seed: int) -> Iterator[Fold]:
    """Yield the scheme's folds. For the bootstrap, each is a sample with its out-of-bag rows."""
    count = count_folds(scheme, data)
    if scheme.kind is ValidationKind.BOOTSTRAP:
        for index in range(count):
            sample = bootstrap_sample(len(data), seed, index)
            yield Fold(data.rows[sample], np.delete(data.rows, sample))
        return
    fold_of_row = _assign_folds(scheme, data, seed)
    if scheme.kind is ValidationKind.LEAVE_ONE_OUT:
        # Whichever copy of a row is left out, the same rows remain, so one model serves for all its copies.
        for index, first_copy in enumerate(data.first_copies):
            yield Fold(np.delete(data.rows, first_copy), data.rows[fold_of_row == index])
        return
    for index in range(count):
        yield Fold(data.rows[fold_of_row != index], data.rows[fold_of_row == index])


def label_rows_by_fold(
    scheme: ValidationScheme, data: Dataset, seed: int
) -> tuple[list[Message | None], IntArray]:
    """Return labels such as "fold 3", and for each row of the table the index of its label.

    The first label is None, for rows outside `data`. A bootstrap is described by its first sample.
    """
    labels: list[Message | None] = [None]
    codes = np.zeros(len(data.table), np.intp)
    rows = data.rows[data.first_copies]
    if scheme.kind is ValidationKind.BOOTSTRAP:
        drawn_rows = data.rows[bootstrap_sample(len(data), seed, 0)]
        times_drawn = np.bincount(drawn_rows, minlength=len(data.table))[rows]
        amounts, label_indices = np.unique(times_drawn, return_inverse=True)
        codes[rows] = 1 + label_indices
        labels.extend(message("drawn {n}×", n=n) if n else message("test") for n in amounts.tolist())
    else:
        folds = _assign_folds(scheme, data, seed)
        first_fold = np.minimum.reduceat(folds, data.first_copies)
        last_fold = np.maximum.reduceat(folds, data.first_copies)
        labels.extend(message("fold {n}", n=n + 1) for n in range(count_folds(scheme, data)))
        codes[rows] = np.where(first_fold == last_fold, 1 + first_fold, len(labels))
        if (first_fold != last_fold).any():
            labels.append(message("several folds"))
    return labels, codes


def _assign_folds(scheme: ValidationScheme, data: Dataset, seed: int) -> IntArray:
    """Return the index of the fold in which each row of `data` is tested."""
    count = count_folds(scheme, data)
    if scheme.kind is ValidationKind.K_FOLD:
        return data.assign_folds(count, seed)
    if scheme.kind is ValidationKind.LEAVE_ONE_OUT:
        return np.unique(data.rows, return_inverse=True)[1]
    return contiguous_folds(len(data), count)
