"""Whether one score is really above another, when both were measured on the same rows."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import IntArray
from engine.evaluation.held_out import HeldOutPredictions
from engine.evaluation.metrics import Metric

_Z_95 = 1.96


@dataclass(frozen=True)
class PairedDifference:
    """The amount by which one model's score exceeds another's, with its standard error."""

    value: float
    standard_error: float

    @classmethod
    def compute(
        cls, metric: Metric, first: HeldOutPredictions, second: HeldOutPredictions, clusters: IntArray
    ) -> "PairedDifference":
        """Return the first score less the second. Entries with one code in `clusters` are not independent."""
        parts = np.bincount(clusters, metric.influences(first) - metric.influences(second))
        cluster_count = np.count_nonzero(np.bincount(clusters))
        variance = parts @ parts * cluster_count / max(cluster_count - 1, 1)
        return cls(metric.score(first) - metric.score(second), float(np.sqrt(variance)))

    @property
    def interval(self) -> tuple[float, float]:
        """The ends of the 95% confidence interval."""
        margin = _Z_95 * self.standard_error
        return self.value - margin, self.value + margin

    @property
    def is_significant(self) -> bool:
        """Whether the whole interval is above 0."""
        return self.interval[0] > 0
