"""The one figure that sums up a test: for classes, and for a number."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.digits import percent, rounded
from engine.evaluation.trial import Trial
from engine.messages import Message, message


@dataclass(frozen=True)
class Metric:
    key: str  # in JSON
    title: Message
    training_title: Message
    baseline_title: Message
    of: Callable[[NDArray[Any], NDArray[Any]], float]  # predicted, actual
    text: Callable[[float], str]

    def on(self, trial: Trial) -> float:
        return self.of(trial.predicted, trial.actual)


def _r_squared(predicted: NDArray[Any], actual: NDArray[Any]) -> float:
    """Where the actual values are all alike it is 1 for a perfect prediction and else 0."""
    missed, spread = np.square(actual - predicted).sum(), np.square(actual - actual.mean()).sum()
    return float(1 - missed / spread if np.ptp(actual) else missed == 0)


ACCURACY = Metric(
    "accuracy",
    message("Accuracy"),
    message("Accuracy on the training rows"),
    message("Majority guess"),
    lambda predicted, actual: float(np.mean(predicted == actual)),
    percent,
)
R_SQUARED = Metric(
    "r2",
    message("R²"),
    message("R² on the training rows"),
    message("Guessing the mean"),
    _r_squared,
    lambda score: rounded(score, 3).replace("-", "−"),
)
