"""Finds the best threshold of each numeric feature at each node, in a few array passes."""

from collections.abc import Mapping

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.tree.criterion import Criterion
from engine.models.tree.search.fast_thresholds import FastThresholdScanner
from engine.models.tree.search.level import SplitCandidates, TreeLevel
from engine.models.tree.search.presorted_index import PresortedIndex
from engine.models.tree.search.thresholds import ThresholdScanner
from engine.models.tree.settings import TreeSettings
from engine.models.tree.split import snap_to_data_value, thresholds_between
from engine.preprocessing.dataset import Dataset


class DistinctValues:
    """The sorted distinct values of each numeric feature, to turn codes back into numbers."""

    def __init__(self, by_feature: Mapping[int, FloatArray]) -> None:
        self._by_feature = by_feature
        sizes = np.array(
            [len(by_feature.get(feature, ())) for feature in range(max(by_feature, default=0) + 1)]
        )
        self._starts = sizes.cumsum() - sizes - 1
        self._values = np.concatenate([np.empty(0), *by_feature.values()])

    def thresholds(
        self, features: IntArray, codes: IntArray, next_codes: IntArray, settings: TreeSettings
    ) -> FloatArray:
        """Return the threshold between each code and its next code, in the feature's own units."""
        starts = self._starts[features]
        halfway = thresholds_between(
            self._values[starts + codes], self._values[starts + next_codes], settings
        )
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
    """Searches all the numeric features. It must see every level of one tree, in order."""

    def __init__(self, data: Dataset, criterion: Criterion) -> None:
        self._settings = criterion.settings
        self._features = np.flatnonzero([feature.is_numeric for feature in data.schema.features])
        self._index = PresortedIndex(data, self._features)
        self._values = DistinctValues(
            dict(zip(self._features.tolist(), self._index.distinct_values, strict=True))
        )

    def thresholds(self, features: IntArray, codes: IntArray, next_codes: IntArray) -> FloatArray:
        return self._values.thresholds(features, codes, next_codes, self._settings)

    def search(self, level: TreeLevel, candidates: SplitCandidates) -> None:
        """Fill in the entries of `candidates` for the numeric features."""
        if not len(self._features):
            return
        level, nodes, tag_bits, blocks = self._index.arrange_level(level)
        count_bits = 0 if level.samples.weights is None else None
        scanner = ThresholdScanner(level, tag_bits, count_bits)
        fast_scanner = FastThresholdScanner(level) if FastThresholdScanner.supports(level) else None
        for block, keys in blocks:
            has_missing = bool(self._index.has_missing[block].any())
            indices = self._features[block, None] * level.n_nodes + nodes
            if fast_scanner and not has_missing:
                gain, cut = fast_scanner.find_best(keys, tag_bits, bool(self._index.has_ties[block].any()))
                score = gain
            else:
                gain, score, cut, missing_go_left = scanner.find_best(keys, has_missing)
                candidates.missing_go_left.put(indices, missing_go_left)
            candidates.gain.put(indices, gain)
            candidates.score.put(indices, score)
            candidates.varies.put(indices, scanner.varies(keys))
            candidates.code.put(indices, scanner.extract_codes(keys.take(cut)))
            candidates.next_code.put(indices, scanner.extract_codes(keys.take(cut + 1, mode="clip")))
