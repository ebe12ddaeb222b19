"""The primary metric of a test: accuracy for classification, and R² for regression."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.evaluation.held_out import HeldOutPredictions
from engine.formatting import format_percent, format_rounded
from engine.messages import Message, message


@dataclass(frozen=True)
class PrimaryMetric:
    """The one score that sums up a test, with its titles and its format."""

    key: str  # in JSON
    title: Message
    training_title: Message
    baseline_title: Message
    compute: Callable[[NDArray[Any], NDArray[Any]], float]  # predicted, actual
    format_score: Callable[[float], str]

    def score(self, predictions: HeldOutPredictions) -> float:
        return self.compute(predictions.predicted, predictions.actual)


def _r_squared(predicted: NDArray[Any], actual: NDArray[Any]) -> float:
    """Return R². If the actual values are all equal, it is 1 for a perfect prediction and otherwise 0."""
    residual_squares = np.square(actual - predicted).sum()
    if not np.ptp(actual):
        return float(residual_squares == 0)
    total_squares = np.square(actual - actual.mean()).sum()
    return float(1 - residual_squares / total_squares)


ACCURACY = PrimaryMetric(
    "accuracy",
    message("Accuracy"),
    message("Accuracy on the training rows"),
    message("Majority guess"),
    lambda predicted, actual: float(np.mean(predicted == actual)),
    format_percent,
)
R_SQUARED = PrimaryMetric(
    "r2",
    message("R²"),
    message("R² on the training rows"),
    message("Guessing the mean"),
    _r_squared,
    lambda score: format_rounded(score, 3).replace("-", "−"),
)
