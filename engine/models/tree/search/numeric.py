"""Finds the best threshold of each numeric or ordinal feature at each node, in a few array passes."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.tree.criterion import Criterion
from engine.models.tree.search.fast_thresholds import FastThresholdScanner
from engine.models.tree.search.level import SplitCandidates, TreeLevel
from engine.models.tree.search.presorted_index import PresortedIndex
from engine.models.tree.search.thresholds import ThresholdScanner
from engine.models.tree.settings import TreeSettings
from engine.models.tree.thresholds import (
    coarsest_time_unit,
    snap_to_data_value,
    thresholds_between,
    value_tolerance,
)
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.schema import Feature


class DistinctValues:
    """The sorted distinct values of each ordered feature, to turn codes back into numbers."""

    def __init__(self, features: Sequence[Feature], by_feature: Mapping[int, FloatArray]) -> None:
        self._time_units = np.array([coarsest_time_unit(feature) for feature in features])
        self._by_feature = by_feature
        sizes = np.array(
            [len(by_feature.get(feature, ())) for feature in range(max(by_feature, default=0) + 1)]
        )
        self._starts = sizes.cumsum() - sizes
        self._values = np.concatenate([[np.nan], *by_feature.values()])

    def decode(self, features: IntArray, codes: IntArray) -> FloatArray:
        """Return the value that each code stands for. The result for a missing value means nothing."""
        return self._values[self._starts[features] + codes]

    def thresholds(
        self, features: IntArray, codes: IntArray, next_codes: IntArray, settings: TreeSettings
    ) -> FloatArray:
        """Return the threshold between each code and its next code, in the feature's own units."""
        below = self.decode(features, codes)
        above = self.decode(features, next_codes)
        halfway = thresholds_between(below, above, self._time_units[features], settings)
        if settings.threshold_at != "value":
            return halfway
        pairs = zip(halfway.tolist(), features.tolist(), strict=True)
        return np.array(
            [
                snap_to_data_value(threshold, self._by_feature[feature], settings)
                for threshold, feature in pairs
            ]
        )


class NumericSearch:
    """Searches all the ordered features. It must see every level of one tree, in order."""

    def __init__(self, data: Dataset, criterion: Criterion) -> None:
        self._settings = criterion.settings
        features = data.schema.features
        self._features = np.flatnonzero([feature.is_ordered for feature in features])
        self._tolerances = np.array([value_tolerance(feature, self._settings) for feature in features])
        self._index = PresortedIndex(data, self._features)
        self._values = DistinctValues(
            features, dict(zip(self._features.tolist(), self._index.distinct_values, strict=True))
        )

    def thresholds(self, features: IntArray, codes: IntArray, next_codes: IntArray) -> FloatArray:
        return self._values.thresholds(features, codes, next_codes, self._settings)

    def search(self, level: TreeLevel, candidates: SplitCandidates) -> None:
        """Fill in the entries of `candidates` for the ordered features."""
        if not len(self._features):
            return
        level, nodes, tag_bits, blocks = self._index.arrange_level(level)
        count_bits = 0 if level.samples.weights is None else None
        scanner = ThresholdScanner(level, tag_bits, count_bits)
        fast_scanner = FastThresholdScanner(level) if FastThresholdScanner.supports(level) else None
        for block, keys in blocks:
            has_missing = bool(self._index.has_missing[block].any())
            indices = self._features[block, None] * level.n_nodes + nodes
            is_too_close = None
            if self._settings.value_tolerance:
                is_too_close = self._mask_close_values(
                    self._features[block, None], scanner.extract_codes(keys)
                )
            if fast_scanner and not has_missing and is_too_close is None:
                gain, cut = fast_scanner.find_best(keys, tag_bits, bool(self._index.has_ties[block].any()))
                score = gain
            else:
                gain, score, cut, missing_go_left = scanner.find_best(keys, has_missing, is_too_close)
                candidates.missing_go_left.put(indices, missing_go_left)
            candidates.gain.put(indices, gain)
            candidates.score.put(indices, score)
            candidates.varies.put(indices, scanner.varies(keys))
            candidates.code.put(indices, scanner.extract_codes(keys.take(cut)))
            candidates.next_code.put(indices, scanner.extract_codes(keys.take(cut + 1, mode="clip")))

    def _mask_close_values(self, features: IntArray, codes: IntArray) -> BoolArray:
        """Return whether each of the sorted `codes` (features, entries) counts as equal to the next one."""
        values = self._values.decode(features, codes)
        next_values = np.roll(values, -1, axis=1)
        is_close: BoolArray = (codes > 0) & (values + self._tolerances[features] >= next_values)
        return is_close
