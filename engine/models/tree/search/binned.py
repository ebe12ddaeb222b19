"""Finds good thresholds by counting rows in bins, which is several times as fast as trying every one."""

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.tree.search.categorical import count_codes
from engine.models.tree.search.level import Segments, SplitCandidates, TreeLevel
from engine.models.tree.search.thresholds import find_best_cuts
from engine.models.tree.settings import TreeSettings
from engine.models.tree.thresholds import coarsest_time_unit, thresholds_between
from engine.preprocessing.dataset import Dataset

MAX_BINS = 64


class BinnedSearch:
    """Searches all the ordered features, with a threshold only between two bins.

    It keeps nothing from level to level, so one row may be in several trees that grow side by side.
    """

    def __init__(self, data: Dataset, settings: TreeSettings) -> None:
        self._settings = settings
        self._time_units = np.array([coarsest_time_unit(feature) for feature in data.schema.features])
        self._features = np.flatnonzero([feature.is_ordered for feature in data.schema.features])
        self._codes = np.empty((len(self._features), len(data)), np.uint8)  # 0 for a missing value
        # These hold the least and the greatest value in each bin, as (features, codes).
        self._lowest = np.zeros((len(data.x), MAX_BINS + 1))
        self._highest = np.zeros_like(self._lowest)
        for feature, codes in zip(self._features.tolist(), self._codes, strict=True):
            values = data.x[feature]
            lowest, highest = _find_bins(values)
            self._lowest[feature, 1 : len(lowest) + 1] = lowest
            self._highest[feature, 1 : len(lowest) + 1] = highest
            # For so few bins, comparing with every edge is quicker than a binary search.
            np.sum((values >= lowest[:, None]).view(np.uint8), axis=0, dtype=np.uint8, out=codes)

    def thresholds(self, features: IntArray, codes: IntArray, next_codes: IntArray) -> FloatArray:
        below = self._highest[features, codes]
        above = self._lowest[features, next_codes]
        return thresholds_between(below, above, self._time_units[features], self._settings)

    def search(self, level: TreeLevel, candidates: SplitCandidates) -> None:
        """Fill in the entries of `candidates` for the ordered features."""
        for batch, bins in count_codes(level, self._codes, np.full(len(self._codes), MAX_BINS + 1)):
            features = self._features[batch]
            lengths = np.bincount(bins.segment)
            ends = lengths.cumsum()
            possible = np.ones(len(bins.code), np.bool_)
            possible[ends - 1] = False
            is_missing = None if bins.code.all() else bins.code == 0
            segments = Segments(level.criterion, ends - lengths, lengths, bins.totals)
            is_whole = bool(level.criterion.n_classes) and level.samples.weights is None
            best = find_best_cuts(segments, bins.counts, possible, is_missing, is_whole)
            shape = (len(features), level.n_nodes)
            candidates.gain[features] = best.gain.reshape(shape)
            candidates.score[features] = best.score.reshape(shape)
            candidates.varies[features] = (lengths > 1).reshape(shape)
            candidates.code[features] = bins.code[best.option].reshape(shape)
            candidates.next_code[features] = bins.code.take(best.option + 1, mode="clip").reshape(shape)
            candidates.missing_go_left[features] = best.missing_go_left.reshape(shape)


def _find_bins(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the least and the greatest value of each bin. A feature with few values has a bin for each."""
    ordered = np.sort(values[~np.isnan(values)])
    if not len(ordered):
        return ordered, ordered
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    if len(starts) > MAX_BINS:
        # Bins are even in rows and distinct values together, so that a common value does not use them all up.
        position = starts / len(ordered) + np.arange(len(starts)) / len(starts)
        bin_of_value = (position * (MAX_BINS / 2)).astype(np.intp)
        starts = starts[np.diff(bin_of_value, prepend=-1) > 0]
    return ordered[starts], ordered[np.append(starts[1:], len(ordered)) - 1]
