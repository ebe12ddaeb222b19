"""Two rows are close if they often end in the same leaf (Breiman and Cutler)."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray, IntArray, batch_slices
from engine.preprocessing.dataset import Dataset
from engine.progress import Progress

MAX_COMPARED_ROWS = 1000  # of a class; they stand for the rest of it
_CELLS_AT_A_TIME = 1 << 17


def count_shared_leaves(leaves: IntArray, others: IntArray) -> IntArray:
    """For two arrays of trees × rows, in how many trees each pair of rows ends in one leaf."""
    counts = np.zeros((leaves.shape[1], others.shape[1]), np.uint16)
    for own, theirs in zip(leaves, others, strict=True):
        counts += own[:, None] == theirs
    return counts


@dataclass(frozen=True, eq=False)
class Proximity:
    """Where a number is predicted, all rows are one class. A row's proximity to itself is 1, and counts."""

    squared_sums: FloatArray  # for each row, the sum of its squared proximities within its class
    raw_scores: FloatArray
    medians: FloatArray  # of `raw`, for each class
    deviations: FloatArray
    outlier_scores: FloatArray
    typical_rows: IntArray  # for each class, the row that is closest to its rows on average

    @classmethod
    def compute(cls, data: Dataset, leaves: IntArray, progress: Progress) -> "Proximity":
        sums, done = np.empty((2, len(data))), 0
        groups = [np.flatnonzero(data.strata == place) for place in range(max(len(data.schema.classes), 1))]
        for rows in groups:
            compared = rows[
                np.linspace(0, len(rows) - 1, min(len(rows), MAX_COMPARED_ROWS)).round().astype(np.intp)
            ]
            others = leaves.take(compared, axis=1)
            for block in (rows[each] for each in batch_slices(len(rows), _CELLS_AT_A_TIME // len(compared))):
                progress((done := done + len(block)) / len(data))
                near, itself = (
                    count_shared_leaves(leaves[:, block], others) / len(leaves),
                    np.isin(block, compared),
                )
                scale = (len(rows) - 1) / np.maximum(len(compared) - itself, 1)
                sums[:, block] = 1 + scale * (
                    np.array([near.sum(axis=1), np.square(near).sum(axis=1)]) - itself
                )
        raw = len(data) / sums[1]
        medians = np.array([np.median(raw[rows]) for rows in groups])
        above = raw - medians[data.strata]
        deviations = np.array(
            [_deviation(np.abs(above[rows]), median) for rows, median in zip(groups, medians, strict=True)]
        )
        typical = np.array([rows[sums[0, rows].round(9).argmax()] for rows in groups])
        return cls(sums[1], raw, medians, deviations, above / deviations[data.strata], typical)


def _deviation(distances: FloatArray, median: float) -> float:
    """The median one. Where most rows are alike that is 0, and the mean stands in, or else 1."""
    return next(
        (float(each) for each in (np.median(distances), distances.mean()) if each > 1e-9 * median), 1.0
    )
