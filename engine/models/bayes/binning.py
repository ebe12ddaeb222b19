"""Equal-frequency binning, which makes numeric features discrete for a tree-augmented network."""

import numpy as np

from engine.arrays import FloatArray
from engine.models.bayes.discrete_feature import DiscreteFeature
from engine.preprocessing.dataset import Dataset


def fit_bin_edges(data: Dataset, n_bins: int) -> FloatArray:
    """Return the bin edges with shape (features, n_bins - 1), padded with NaN.

    A categorical feature has none. A word count has one, at 0, which tells whether the word occurs.
    """
    bin_edges = np.full((len(data.x), n_bins - 1), np.nan)
    for feature_index, feature in enumerate(data.schema.features):
        if feature.is_numeric:
            edges = np.zeros(1) if feature.is_word_count else _quantile_edges(data.x[feature_index], n_bins)
            bin_edges[feature_index, : len(edges)] = edges
    return bin_edges


def discretise_features(data: Dataset, bin_edges: FloatArray) -> list[DiscreteFeature]:
    """Return the features that have more than one level, given the edges from `fit_bin_edges`."""
    features = [
        DiscreteFeature(feature_index, feature, edges[~np.isnan(edges)])
        for feature_index, (feature, edges) in enumerate(zip(data.schema.features, bin_edges, strict=True))
    ]
    return [feature for feature in features if len(feature) > 1]


def _quantile_edges(values: FloatArray, n_bins: int) -> FloatArray:
    """Return up to `n_bins - 1` midpoints between neighbouring values, which make bins of similar size."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    lower_indices = np.arange(len(distinct) - 1)  # of the value just below each edge
    if len(distinct) > n_bins:
        cumulative_counts = counts.cumsum()[:-1]
        ideal_counts = np.arange(1, n_bins) * counts.sum() / n_bins
        lower_indices = np.unique([np.abs(cumulative_counts - ideal).argmin() for ideal in ideal_counts])
    return np.array([_midpoint(distinct[index], distinct[index + 1]) for index in lower_indices])


def _midpoint(low: float, high: float) -> float:
    """Return the midpoint to 14 significant digits, or `low` if that would not separate the two values."""
    midpoint = float(f"{(low + high) / 2:.14g}")
    return midpoint if low <= midpoint < high else low
