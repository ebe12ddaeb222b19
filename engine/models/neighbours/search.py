"""An exact search for Euclidean neighbours among many rows, in bounded memory."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray, IntArray, batch_slices
from engine.models.neighbours.vote_rule import VoteRule

_GROUP_SIZE = 32  # a group of rows is ruled out at once if its nearest row is too far
_PADDING_DISTANCE = 1e30
_MAX_SQUARED_NORM = 1e12  # from a query farther out, single precision cannot tell the rows apart
_VALUES_PER_BATCH = 500_000


@dataclass(frozen=True, eq=False)
class BruteForceSearch:
    """Shortlists rows with one matrix product in single precision, and then measures those exactly."""

    points: FloatArray  # dimensions × rows
    centre: FloatArray  # dimensions × 1
    scale: float  # with `centre`, it maps the points into the unit ball
    # Each column is −2·p and then ‖p‖², for a mapped point p. More columns pad it to whole groups.
    augmented_points: NDArray[np.float32]

    @classmethod
    def build(cls, points: FloatArray) -> "BruteForceSearch":
        n_dimensions, n_rows = points.shape
        centre = points.mean(axis=1, keepdims=True)
        scale = float(np.linalg.norm(points - centre, axis=0).max()) or 1
        scaled = (points - centre) / scale
        n_groups = math.ceil(n_rows / _GROUP_SIZE)
        augmented = np.zeros((n_dimensions + 1, n_groups * _GROUP_SIZE), np.float32)
        augmented[-1] = _PADDING_DISTANCE
        augmented[:, :n_rows] = np.vstack([-2 * scaled, np.square(scaled).sum(axis=0)])
        return cls(points, centre, scale, augmented)

    @staticmethod
    def is_worthwhile(n_rows: int, vote_rule: VoteRule) -> bool:
        """Return whether there are enough groups of rows for a shortlist to save time."""
        return n_rows >= 2 * _GROUP_SIZE * vote_rule.k

    def find_candidates(self, queries: FloatArray, vote_rule: VoteRule) -> tuple[IntArray, FloatArray]:
        """Return the rows that may vote, in ascending order, and their distances, as queries × candidates.

        `queries` is dimensions × queries. A query with fewer candidates is padded with infinite distances.
        """
        n_dimensions, n_queries = queries.shape
        pair_queries, pair_rows = self._candidate_pairs(queries, vote_rule)
        n_pairs = len(pair_rows)
        squared_distances = np.empty(n_pairs)
        for batch in batch_slices(n_pairs, _VALUES_PER_BATCH // n_dimensions):
            batch_queries = queries.take(pair_queries[batch], axis=1)
            differences = batch_queries - self.points.take(pair_rows[batch], axis=1)
            squared_distances[batch] = np.einsum("ij,ij->j", differences, differences)

        counts = np.bincount(pair_queries, minlength=n_queries)
        starts = counts.cumsum() - counts
        candidate_indices = np.arange(n_pairs) - starts[pair_queries]
        shape = (n_queries, counts.max(initial=vote_rule.k))
        rows = np.zeros(shape, np.intp)
        rows[pair_queries, candidate_indices] = pair_rows
        distances = np.full(shape, np.inf)
        distances[pair_queries, candidate_indices] = np.sqrt(squared_distances)
        return rows, distances

    def _candidate_pairs(self, queries: FloatArray, vote_rule: VoteRule) -> tuple[IntArray, IntArray]:
        """Return the query and the row of each shortlisted pair, sorted by query and then by row."""
        n_dimensions, n_queries = queries.shape
        n_padded_rows = self.augmented_points.shape[1]
        n_groups = n_padded_rows // _GROUP_SIZE
        scaled = (queries - self.centre) / self.scale
        squared_norms = np.square(scaled).sum(axis=0)
        is_remote = squared_norms > _MAX_SQUARED_NORM
        scaled[:, is_remote] = 0

        # The product is ‖q − p‖² − ‖q‖², which ranks the rows as the distance does.
        augmented_queries = np.vstack([scaled, np.ones(n_queries)]).T.astype(np.float32)
        approximations = augmented_queries @ self.augmented_points
        approximations = approximations.reshape(n_queries, _GROUP_SIZE, n_groups)
        group_minima = approximations.min(axis=1)

        # The kth least of the groups' minima is no nearer than the kth row.
        kth = vote_rule.k - 1
        bounds = np.partition(group_minima, kth, axis=1)[:, kth].astype(np.float64)
        if vote_rule.radius:
            scaled_radius = min(vote_rule.radius / self.scale, 1e10)
            bounds = np.maximum(bounds, scaled_radius**2 - squared_norms)
        rounding_error = 2.5e-7 * (n_dimensions + 4) * (1 + 2 * np.sqrt(squared_norms)) + 1e-8 * squared_norms
        # A remote query keeps every row, but none of the padding.
        bounds = np.where(is_remote, _PADDING_DISTANCE / 2, bounds + rounding_error)

        query_indices, groups = np.nonzero(group_minima <= bounds[:, None])
        is_candidate = approximations[query_indices, :, groups] <= bounds[query_indices, None]
        hits, members = np.nonzero(is_candidate)
        rows = members * n_groups + groups[hits]
        keys = np.sort(query_indices[hits] * n_padded_rows + rows)
        return keys // n_padded_rows, keys % n_padded_rows
