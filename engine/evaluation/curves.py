"""What happens to one class as the probability that it needs is lowered."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.evaluation.trial import Trial


@dataclass(frozen=True, eq=False)
class Sweep:
    """The rows that are called positive at each threshold, from one that none reaches down to the least."""

    thresholds: Floats
    true: Ints
    false: Ints

    @classmethod
    def of(cls, trial: Trial, label: int) -> "Sweep":
        negated, group = np.unique(-trial.probabilities[:, label].round(12), return_inverse=True)
        true, false = (
            np.append(0, np.bincount(group[wanted], minlength=len(negated)).cumsum())
            for wanted in (trial.actual == label, trial.actual != label)
        )
        return cls(np.append(np.inf, 0 - negated), true, false)

    @property
    def is_defined(self) -> bool:
        return bool(self.true[-1] and self.false[-1])

    @property
    def recall(self) -> Floats:
        recall: Floats = self.true / max(self.true[-1], 1)
        return recall

    @property
    def false_rate(self) -> Floats:
        rate: Floats = self.false / max(self.false[-1], 1)
        return rate

    @property
    def precision(self) -> Floats:
        """With no row called positive it is drawn as 1."""
        return np.append(1, self.true[1:] / (self.true + self.false)[1:])

    def place_of(self, threshold: float) -> int:
        """Rows with at least this probability are called positive."""
        return int(np.count_nonzero(self.thresholds >= threshold - 1e-12)) - 1


def pairs_in_order(trial: Trial, label: int) -> float:
    """How often a row of the class has a higher probability than another row. Ties count half."""
    sweep = Sweep.of(trial, label)
    return float(np.diff(sweep.false) @ (sweep.true[1:] + sweep.true[:-1]) / 2)
