"""Reasons to distrust a score, in plain words."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import FloatArray
from engine.evaluation.metrics import PrimaryMetric
from engine.evaluation.scheme import ValidationKind, ValidationScheme
from engine.messages import Message, counted, message, quote_names
from engine.preprocessing.dataset import Dataset

_OVERFITTED = 0.15  # by which the training score exceeds the tested one
_GIVEN_AWAY = 0.995  # of the guess's errors, mended by one input alone
_FEWEST_ROWS, _MOST_ROWS = 30, 5000  # from which to judge that


def find_score_warnings(
    data: Dataset,
    scheme: ValidationScheme,
    metric: PrimaryMetric,
    score: float,
    on_training: float,
    baseline: float,
) -> Iterator[Message]:
    figures = {
        "score": metric.format_score(score),
        "training": metric.format_score(on_training),
        "guess": metric.format_score(baseline),
    }
    if score <= baseline + 1e-9:
        yield message(
            "The model is no better than guessing: it scores {score}, and the guess {guess}.", **figures
        )
    if on_training - score > _OVERFITTED:
        yield message(
            "The model is overfitted: it scores {training} on its training rows, but {score} on others.",
            **figures,
        )
    if telling := _telling_inputs(data):
        yield counted(
            "The input {names} alone gives the answer away. If it is not known when you predict, ignore it.",
            "Each of the inputs {names} alone gives the answer away. "
            "If they are not known when you predict, ignore them.",
            len(telling),
            names=quote_names(telling),
        )


def find_fold_notes(data: Dataset, asked: ValidationScheme, scheme: ValidationScheme) -> list[Message]:
    if scheme.kind not in (ValidationKind.K_FOLD, ValidationKind.UNSHUFFLED_K_FOLD):
        return []
    if scheme != asked:
        return [
            message("There are only {rows} rows, so each is tested in a fold of its own.", rows=len(data))
        ]
    # With a table this small every class is rare, and saying so would tell nobody anything.
    rare = [name for place, name in enumerate(data.schema.classes) if (data.y == place).sum() < scheme.size]
    if not rare or len(rare) == len(data.schema.classes):
        return []
    return [
        counted(
            "The class {names} has fewer rows than there are folds, so its score is uncertain.",
            "The classes {names} have fewer rows than there are folds, so their scores are uncertain.",
            len(rare),
            names=quote_names(rare),
        )
    ]


def _telling_inputs(data: Dataset) -> list[str]:
    if len(data) < _FEWEST_ROWS:
        return []
    sample = slice(None, None, max(1, len(data) // _MOST_ROWS))
    y, has_classes = data.y[sample], bool(data.schema.classes)
    inputs = zip(data.schema.features, data.x[:, sample], strict=True)
    return [
        feature.name for feature, values in inputs if _gives_away(values, feature.is_numeric, y, has_classes)
    ]


def _gives_away(values: FloatArray, is_number: bool, y: FloatArray, has_classes: bool) -> bool:
    """Whether rows that are neighbours by this input nearly always have the same answer."""
    values = np.nan_to_num(values, nan=np.inf)
    # Equal values are shuffled, so that a table that is sorted by its answer does not seem to be given away.
    order = np.lexsort((np.random.PCG64(0).random_raw(len(y)), values))
    values, y = values[order], y[order]
    are_alike = np.full(len(y) - 1, True) if is_number else values[1:] == values[:-1]
    if are_alike.mean() < 0.5:
        return False
    if not has_classes:
        return bool(np.square(np.diff(y))[are_alike].mean() < 2 * (1 - _GIVEN_AWAY) * y.var())
    counts = np.bincount(y.astype(np.intp))
    unavoidable = np.count_nonzero(counts) - 1 if is_number else 0  # where one class's stretch ends
    changes = np.count_nonzero((y[1:] != y[:-1]) & are_alike) - unavoidable
    others = len(y) - counts.max()
    return bool(others >= 5 * np.count_nonzero(counts) and changes <= 2 * (1 - _GIVEN_AWAY) * others)
