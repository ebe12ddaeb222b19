"""Who votes, and with what weight."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import TIE_TOLERANCE, FloatArray


@dataclass(frozen=True)
class VoteRule:
    k: int  # with a radius it is 1: the nearest rows vote if none is inside
    radius: float | None
    is_distance_weighted: bool
    match_tolerance: float  # a distance up to this is an exact match

    def max_voter_distance(self, kth_distance: FloatArray) -> FloatArray:
        """How far away a voter can be."""
        return np.maximum(kth_distance, self.radius or 0) * (1 + TIE_TOLERANCE)

    def weights(self, distances: FloatArray) -> FloatArray:
        """Cases × candidates, which are in the order of the table and include every voter."""
        kth = np.partition(distances, self.k - 1, axis=1)[:, self.k - 1 : self.k]
        votes = distances <= self.max_voter_distance(kth)
        if self.radius is None and len(crowded := np.flatnonzero(np.count_nonzero(votes, axis=1) > self.k)):
            is_sure = distances[crowded] < kth[crowded] * (1 - TIE_TOLERANCE)
            is_tied = votes[crowded] & ~is_sure
            votes[crowded] = is_sure | (
                is_tied & (is_tied.cumsum(axis=1) <= self.k - is_sure.sum(axis=1)[:, None])
            )
        if not self.is_distance_weighted:
            return votes.astype(np.float64)
        matches = votes & (distances <= self.match_tolerance)
        return np.where(
            matches.any(axis=1, keepdims=True), matches, votes / np.maximum(distances, self.match_tolerance)
        )
