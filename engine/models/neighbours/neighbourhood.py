"""Choosing how many rows vote, or how far off they may be, to suit a table."""

import math

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.neighbours.metric import DistanceMetric

_MINORITY_VOTERS = 8  # an average vote should have about this many rows from outside the commonest class
_MAX_VOTERS = 99
_SAMPLED_QUERIES = 100
_SAMPLED_ROWS = 1500


def practical_neighbour_count(class_codes: IntArray) -> int:
    """Return an odd k that is large enough for the rarer classes to be heard, and at most about √rows."""
    n_rows = len(class_codes)
    n_minority_rows = n_rows - int(np.bincount(class_codes).max(initial=0))
    k = min(_MINORITY_VOTERS * n_rows // max(n_minority_rows, 1), math.isqrt(n_rows), _MAX_VOTERS)
    return k if k % 2 else k + 1


def automatic_radius(points: FloatArray, metric: DistanceMetric) -> float:
    """Return a radius that holds about 2·√rows of the points (dimensions × rows), on average."""
    n_rows = points.shape[1]
    queries = points[:, :: math.ceil(n_rows / _SAMPLED_QUERIES)]
    others = np.ascontiguousarray(points[:, :: math.ceil(n_rows / _SAMPLED_ROWS)])
    distances = metric.pairwise(queries, others).ravel()
    first_outside = np.quantile(distances, min(2 / math.sqrt(n_rows), 0.5), method="higher")
    # Categories make many distances equal, and a radius that reached those could take in every row.
    last_inside = distances[distances < first_outside * (1 - 1e-9)].max(initial=0)
    return float(f"{(last_inside + first_outside) / 2:.3g}")
