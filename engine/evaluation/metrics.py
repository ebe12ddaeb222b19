"""The one figure that sums up a test: for classes, and for a number."""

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
    key: str  # in JSON
    title: Message
    training_title: Message
    baseline_title: Message
    compute: Callable[[NDArray[Any], NDArray[Any]], float]  # predicted, actual
    format_score: Callable[[float], str]

    def score(self, trial: HeldOutPredictions) -> float:
        return self.compute(trial.predicted, trial.actual)


def _r_squared(predicted: NDArray[Any], actual: NDArray[Any]) -> float:
    """Where the actual values are all alike it is 1 for a perfect prediction and else 0."""
    missed, spread = np.square(actual - predicted).sum(), np.square(actual - actual.mean()).sum()
    return float(1 - missed / spread if np.ptp(actual) else missed == 0)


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
