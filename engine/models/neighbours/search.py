"""Finding each case's voters among many rows, exactly and in bounded memory."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray, IntArray, batch_slices
from engine.models.neighbours.vote_rule import VoteRule

_GROUP = 32
_FAR = 1e30


@dataclass(frozen=True, eq=False)
class BruteForceSearch:
    """Euclidean distances by one product in single precision. The few rows that pass are measured exactly."""

    points: FloatArray
    centre: FloatArray
    scale: float
    augmented_points: NDArray[np.float32]  # −2·point, then its square; padded to whole groups

    @classmethod
    def build(cls, points: FloatArray) -> "BruteForceSearch":
        centre = points.mean(axis=1, keepdims=True)
        size = float(np.linalg.norm(points - centre, axis=0).max()) or 1
        near = (points - centre) / size
        rough = np.zeros((len(points) + 1, -(-points.shape[1] // _GROUP) * _GROUP), np.float32)
        rough[-1] = _FAR
        rough[:, : points.shape[1]] = np.vstack([-2 * near, np.square(near).sum(axis=0)])
        return cls(points, centre, size, rough)

    @staticmethod
    def is_worthwhile(rows: int, ballot: VoteRule) -> bool:
        return rows >= 2 * _GROUP * ballot.k

    def find_candidates(self, cases: FloatArray, ballot: VoteRule) -> tuple[IntArray, FloatArray]:
        """Cases × candidates: ascending rows, and their distances. Spare places are infinitely far."""
        case, row = self._pairs(cases, ballot)
        squares = np.empty(len(row))
        for block in batch_slices(len(row), 500_000 // len(cases)):
            apart = cases.take(case[block], axis=1) - self.points.take(row[block], axis=1)
            squares[block] = np.einsum("ij,ij->j", apart, apart)
        counts = np.bincount(case, minlength=cases.shape[1])
        place = np.arange(len(case)) - (counts.cumsum() - counts)[case]
        shape = (len(counts), counts.max(initial=ballot.k))
        rows, distances = np.zeros(shape, np.intp), np.full(shape, np.inf)
        rows[case, place], distances[case, place] = row, np.sqrt(squares)
        return rows, distances

    def _pairs(self, cases: FloatArray, ballot: VoteRule) -> tuple[IntArray, IntArray]:
        near = (cases - self.centre) / self.scale
        own = np.square(near).sum(axis=0)
        is_remote = own > 1e12  # single precision can tell it nothing
        near[:, is_remote] = 0
        groups = self.augmented_points.shape[1] // _GROUP
        rough = np.vstack([near, np.ones(len(own))]).T.astype(np.float32) @ self.augmented_points
        rough = rough.reshape(len(own), _GROUP, groups)
        least = rough.min(axis=1)
        # The kth least of the groups' minima is no nearer than the kth row.
        bound = np.partition(least, ballot.k - 1, axis=1)[:, ballot.k - 1].astype(np.float64)
        if ballot.radius:
            bound = np.maximum(bound, min(ballot.radius / self.scale, 1e10) ** 2 - own)
        error = 2.5e-7 * (len(near) + 4) * (1 + 2 * np.sqrt(own)) + 1e-8 * own
        bound = np.where(is_remote, _FAR / 2, bound + error)
        case, group = np.nonzero(least <= bound[:, None])
        pair, member = np.nonzero(rough[case, :, group] <= bound[case, None])
        keys = np.sort(case[pair] * self.augmented_points.shape[1] + member * groups + group[pair])
        return keys // self.augmented_points.shape[1], keys % self.augmented_points.shape[1]
