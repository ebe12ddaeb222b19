"""The rule for which training rows vote on a case, and with what weight."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import TIE_TOLERANCE, BoolArray, FloatArray


@dataclass(frozen=True)
class VoteRule:
    """Selects and weights the k nearest rows, or the rows within a radius."""

    k: int  # with a radius it is 1: the nearest rows vote if none is inside
    radius: float | None
    is_distance_weighted: bool
    match_tolerance: float  # a distance up to this is an exact match
    alpha: float  # added to every class's votes before they become probabilities

    def max_voter_distance(self, kth_distance: FloatArray) -> FloatArray:
        """Return the greatest distance at which a row can vote, given that of the kth nearest row."""
        return np.maximum(kth_distance, self.radius or 0) * (1 + TIE_TOLERANCE)

    def weights(self, distances: FloatArray) -> FloatArray:
        """Return the weight of each candidate's vote, or 0 if it has none, as cases × candidates.

        `distances` has that shape too. The candidates must be in the table's order, and include every voter.
        """
        is_voter = self._voter_mask(distances)
        if not self.is_distance_weighted:
            return is_voter.astype(np.float64)
        is_match = is_voter & (distances <= self.match_tolerance)
        inverse_distances = is_voter / np.maximum(distances, self.match_tolerance)
        return np.where(is_match.any(axis=1, keepdims=True), is_match, inverse_distances)

    def _voter_mask(self, distances: FloatArray) -> BoolArray:
        kth_distances = np.partition(distances, self.k - 1, axis=1)[:, self.k - 1 : self.k]
        is_voter = distances <= self.max_voter_distance(kth_distances)
        if self.radius is not None:
            return is_voter
        # Of the rows that tie with the kth, the first in the table make the number up to k.
        tied_cases = np.flatnonzero(np.count_nonzero(is_voter, axis=1) > self.k)
        if len(tied_cases):
            is_nearer = distances[tied_cases] < kth_distances[tied_cases] * (1 - TIE_TOLERANCE)
            is_tied = is_voter[tied_cases] & ~is_nearer
            n_needed = self.k - is_nearer.sum(axis=1, keepdims=True)
            is_voter[tied_cases] = is_nearer | (is_tied & (is_tied.cumsum(axis=1) <= n_needed))
        return is_voter
