"""Reasons to distrust a score, in plain words."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import FloatArray
from engine.evaluation.metrics import PrimaryMetric
from engine.evaluation.scheme import ValidationKind, ValidationScheme
from engine.messages import Message, counted, message, quote_names
from engine.preprocessing.dataset import Dataset

_OVERFIT_MARGIN = 0.15  # the margin by which the training score may exceed the test score
_LEAK_THRESHOLD = 0.995  # an input leaks the target if it alone removes this share of the baseline's errors
_MIN_LEAK_ROWS = 30  # with fewer rows, leaks are not looked for
_LEAK_SAMPLE_SIZE = 5000  # a much larger table is thinned to about this many rows


def find_score_warnings(
    data: Dataset,
    scheme: ValidationScheme,
    metric: PrimaryMetric,
    score: float,
    training_score: float,
    baseline: float,
) -> Iterator[Message]:
    """Yield a warning for a score no better than the baseline, for overfitting, and for target leakage."""
    placeholders = {
        "score": metric.format_score(score),
        "training": metric.format_score(training_score),
        "guess": metric.format_score(baseline),
    }
    if score <= baseline + 1e-9:
        yield message(
            "The model is no better than guessing: it scores {score}, and the guess {guess}.", **placeholders
        )
    if training_score - score > _OVERFIT_MARGIN:
        yield message(
            "The model is overfitted: it scores {training} on its training rows, but {score} on others.",
            **placeholders,
        )
    if leaking := _find_leaking_inputs(data):
        yield counted(
            "The input {names} alone gives the answer away. If it is not known when you predict, ignore it.",
            "Each of the inputs {names} alone gives the answer away. "
            "If they are not known when you predict, ignore them.",
            len(leaking),
            names=quote_names(leaking),
        )


def find_fold_notes(data: Dataset, requested: ValidationScheme, scheme: ValidationScheme) -> list[Message]:
    """Return a note if there are fewer rows than the requested folds, or a class has too few for them."""
    if scheme.kind not in (ValidationKind.K_FOLD, ValidationKind.UNSHUFFLED_K_FOLD):
        return []
    if scheme != requested:
        return [
            message("There are only {rows} rows, so each is tested in a fold of its own.", rows=len(data))
        ]
    rare = [name for code, name in enumerate(data.schema.classes) if (data.y == code).sum() < scheme.size]
    # In a very small table every class is rare, and saying so would tell nobody anything.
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


def _find_leaking_inputs(data: Dataset) -> list[str]:
    if len(data) < _MIN_LEAK_ROWS:
        return []
    sample = slice(None, None, max(1, len(data) // _LEAK_SAMPLE_SIZE))
    y = data.y[sample]
    has_classes = bool(data.schema.classes)
    inputs = zip(data.schema.features, data.x[:, sample], strict=True)
    return [
        feature.name
        for feature, values in inputs
        if _leaks_target(values, feature.is_numeric, y, has_classes)
    ]


def _leaks_target(values: FloatArray, is_numeric: bool, y: FloatArray, has_classes: bool) -> bool:
    """Return whether rows that are neighbours when sorted by this input nearly always share their target."""
    values = np.nan_to_num(values, nan=np.inf)
    # Equal values are shuffled, so that a table that is sorted by its target does not seem to leak it.
    order = np.lexsort((np.random.PCG64(0).random_raw(len(y)), values))
    values, y = values[order], y[order]
    are_neighbours = np.full(len(y) - 1, True) if is_numeric else values[1:] == values[:-1]
    if are_neighbours.mean() < 0.5:
        return False
    if not has_classes:
        return bool(np.square(np.diff(y))[are_neighbours].mean() < 2 * (1 - _LEAK_THRESHOLD) * y.var())
    counts = np.bincount(y.astype(np.intp))
    unavoidable = np.count_nonzero(counts) - 1 if is_numeric else 0  # where one class's range ends
    changes = np.count_nonzero((y[1:] != y[:-1]) & are_neighbours) - unavoidable
    baseline_errors = len(y) - counts.max()
    return bool(
        baseline_errors >= 5 * np.count_nonzero(counts)
        and changes <= 2 * (1 - _LEAK_THRESHOLD) * baseline_errors
    )
