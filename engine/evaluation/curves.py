"""What happens to one class as the probability that it needs is lowered."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.evaluation.held_out import HeldOutPredictions


@dataclass(frozen=True, eq=False)
class ThresholdSweep:
    """The rows that are called positive at each threshold, from one that none reaches down to the least."""

    thresholds: FloatArray
    true_positives: IntArray
    false_positives: IntArray

    @classmethod
    def from_predictions(cls, trial: HeldOutPredictions, label: int) -> "ThresholdSweep":
        negated, group = np.unique(-trial.probabilities[:, label].round(12), return_inverse=True)
        true, false = (
            np.append(0, np.bincount(group[wanted], minlength=len(negated)).cumsum())
            for wanted in (trial.actual == label, trial.actual != label)
        )
        return cls(np.append(np.inf, 0 - negated), true, false)

    @property
    def is_defined(self) -> bool:
        return bool(self.true_positives[-1] and self.false_positives[-1])

    @property
    def recall(self) -> FloatArray:
        recall: FloatArray = self.true_positives / max(self.true_positives[-1], 1)
        return recall

    @property
    def false_positive_rate(self) -> FloatArray:
        rate: FloatArray = self.false_positives / max(self.false_positives[-1], 1)
        return rate

    @property
    def precision(self) -> FloatArray:
        """With no row called positive it is drawn as 1."""
        return np.append(1, self.true_positives[1:] / (self.true_positives + self.false_positives)[1:])

    def threshold_index(self, threshold: float) -> int:
        """Rows with at least this probability are called positive."""
        return int(np.count_nonzero(self.thresholds >= threshold - 1e-12)) - 1


def mann_whitney_u(trial: HeldOutPredictions, label: int) -> float:
    """How often a row of the class has a higher probability than another row. Ties count half."""
    sweep = ThresholdSweep.from_predictions(trial, label)
    return float(np.diff(sweep.false_positives) @ (sweep.true_positives[1:] + sweep.true_positives[:-1]) / 2)
