"""The counts behind the ROC and precision-recall curves of one class."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.evaluation.held_out import HeldOutPredictions


@dataclass(frozen=True, eq=False)
class ThresholdSweep:
    """The cumulative true and false positives as the decision threshold is lowered.

    Every array has the shape (thresholds,). The thresholds descend from infinity, which no row reaches, to
    the lowest predicted probability, which every row reaches.
    """

    thresholds: FloatArray
    true_positives: IntArray
    false_positives: IntArray

    @classmethod
    def from_predictions(cls, predictions: HeldOutPredictions, label: int) -> "ThresholdSweep":
        """Return the sweep for the class with the index `label`, against all other classes."""
        negated, group = np.unique(-predictions.probabilities[:, label].round(12), return_inverse=True)

        def cumulative_count(is_counted: BoolArray) -> IntArray:
            return np.append(0, np.bincount(group[is_counted], minlength=len(negated)).cumsum())

        thresholds = np.append(np.inf, 0 - negated)
        return cls(
            thresholds,
            cumulative_count(predictions.actual == label),
            cumulative_count(predictions.actual != label),
        )

    @property
    def is_defined(self) -> bool:
        """Whether the test has both positive and negative rows."""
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
        """The precision at each threshold. It is taken as 1 where no row is predicted positive."""
        return np.append(1, self.true_positives[1:] / (self.true_positives + self.false_positives)[1:])

    def threshold_index(self, threshold: float) -> int:
        """Return the index at which the rows with at least this probability are predicted positive."""
        return int(np.count_nonzero(self.thresholds >= threshold - 1e-12)) - 1


def mann_whitney_u(predictions: HeldOutPredictions, label: int) -> float:
    """Return the number of (positive, negative) pairs in which the positive row has the higher probability.

    A tie counts half.
    """
    sweep = ThresholdSweep.from_predictions(predictions, label)
    return float(np.diff(sweep.false_positives) @ (sweep.true_positives[1:] + sweep.true_positives[:-1]) / 2)


def placement_values(predictions: HeldOutPredictions, label: int) -> FloatArray:
    """Return for each entry the share of its (positive, negative) pairs that are in the right order.

    Their mean over the positive entries is the AUC, as is that over the negative ones. Both must occur.
    """
    is_positive = predictions.actual == label
    levels, level = np.unique(predictions.probabilities[:, label].round(12), return_inverse=True)
    positives = np.bincount(level[is_positive], minlength=len(levels)) / is_positive.sum()
    negatives = np.bincount(level[~is_positive], minlength=len(levels)) / (~is_positive).sum()
    negatives_below = negatives.cumsum() - negatives / 2
    positives_above = 1 - positives.cumsum() + positives / 2
    return np.where(is_positive, negatives_below[level], positives_above[level])
