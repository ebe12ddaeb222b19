"""Means and covariances of groups of rows."""

from typing import Any

import numpy as np

from engine.arrays import FloatArray, IntArray, split_by_class
from engine.errors import DataError
from engine.messages import message
from engine.progress import Progress
from engine.saved_arrays import Arrays

# Variances in units of each column's own, over all training rows.
_SINGULAR, FALLBACK_VARIANCE = 1e-10, 0.01
_MOST_ENTRIES = 30_000_000
_MOST_ROUNDS = 100


def fit_means_and_covariances(
    points: FloatArray, group: IntArray, covariance: str | None, settings: Any, progress: Progress
) -> Arrays:
    """`covariance` is "own", "pooled" or None. Rows of group −1 play no part."""
    count, size = int(group.max()) + 1, len(points)
    if covariance and count * size * size > _MOST_ENTRIES:
        raise DataError(
            message("The covariances of {n} columns are too large to be worked with.", n=size),
            message("Ignore some of the inputs, or use naive Bayes or logistic regression."),
        )
    means, scatters = np.empty((count, size)), np.empty((count if covariance else 0, size, size))
    for place, members in enumerate(split_by_class(points, group, count)):
        progress(0.5 * place / count)
        means[place] = members.mean(axis=1)
        if covariance:
            members -= means[place][:, None]
            scatters[place] = members @ members.T
    sizes = np.bincount(group[group >= 0])
    freedom = sizes[: len(scatters)] - (settings.variance == "sample")
    if (group < 0).any():
        units = points.std(axis=1)
    else:  # the same, from what is at hand
        between = sizes @ np.square(means - sizes @ means / len(group))
        units = np.sqrt((np.einsum("gii->i", scatters) + between) / len(group))
    if covariance == "pooled":
        scatters, freedom = scatters.sum(axis=0, keepdims=True), freedom.sum(keepdims=True)
    covariances = scatters / np.maximum(freedom, 1)[:, None, None]
    return {
        "group": group,
        "means": means,
        "covariances": covariances,
        **_inverted(covariances, np.where(units > 0, units, 1), settings.shrinkage, progress),
    }


def _inverted(covariances: FloatArray, units: FloatArray, shrinkage: float, progress: Progress) -> Arrays:
    """A direction with no spread is given a little, since it would make every distance infinite."""
    whitening, log_determinants = np.empty_like(covariances), np.empty(len(covariances))
    is_flat = np.zeros(covariances.shape[:2], np.bool_)
    for place, covariance in enumerate(covariances):
        progress(0.5 + 0.5 * place / len(covariances))
        variances, directions = np.linalg.eigh(covariance / np.outer(units, units))
        variances = (1 - shrinkage) * variances + shrinkage
        is_singular = variances < _SINGULAR
        variances[is_singular] = FALLBACK_VARIANCE
        is_flat[place] = np.square(directions[:, is_singular]).sum(axis=1) > 1e-6
        whitening[place] = (directions / np.sqrt(variances)).T / units
        log_determinants[place] = np.log(variances).sum() + 2 * np.log(units).sum()
    return {"whitening": whitening, "log_determinants": log_determinants, "is_flat": is_flat}


def k_means(points: FloatArray, most: int, random: np.random.Generator, progress: Progress) -> IntArray:
    """Lloyd's rounds from a k-means++ start. The groups are numbered with none left empty."""
    points = points - points.mean(axis=1, keepdims=True)
    centres = [points[:, random.integers(points.shape[1])]]
    nearest = np.square(points - centres[0][:, None]).sum(axis=0)
    while len(centres) < most and nearest.any():
        centres.append(points[:, random.choice(len(nearest), p=nearest / nearest.sum())])
        nearest = np.minimum(nearest, np.square(points - centres[-1][:, None]).sum(axis=0))
    means, group = np.array(centres), np.full(len(nearest), -1)
    for done in range(_MOST_ROUNDS):
        progress(done / _MOST_ROUNDS)
        closest = (np.square(means).sum(axis=1) - 2 * points.T @ means.T).argmin(axis=1)
        before, group = group, np.unique(closest, return_inverse=True)[1]
        if np.array_equal(before, group):
            break
        means = np.array([members.mean(axis=1) for members in split_by_class(points, group, group.max() + 1)])
    return group
