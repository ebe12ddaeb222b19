"""The best threshold of every number column at every node of a level, in a few array passes."""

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
    """Those of each number column, in order, which turn codes back into numbers."""

    def __init__(self, by_feature: Mapping[int, FloatArray]) -> None:
        self._by_feature = by_feature
        sizes = np.array([len(by_feature.get(at, ())) for at in range(max(by_feature, default=0) + 1)])
        self._starts = sizes.cumsum() - sizes - 1
        self._values = np.concatenate([np.empty(0), *by_feature.values()])

    def thresholds(
        self, features: IntArray, codes: IntArray, next_codes: IntArray, settings: TreeSettings
    ) -> FloatArray:
        starts = self._starts[features]
        halfway = thresholds_between(
            self._values[starts + codes], self._values[starts + next_codes], settings
        )
        if settings.threshold_at != "value":
            return halfway
        pairs = zip(halfway.tolist(), features.tolist(), strict=True)
        return np.array(
            [snap_to_data_value(each, self._by_feature[feature], settings) for each, feature in pairs]
        )


class NumericSearch:
    """It must see every level of one tree, in order."""

    def __init__(self, data: Dataset, measure: Criterion) -> None:
        self._settings = measure.settings
        self._features = np.flatnonzero([feature.is_numeric for feature in data.schema.features])
        self._lineup = PresortedIndex(data, self._features)
        self._values = DistinctValues(
            dict(zip(self._features.tolist(), self._lineup.distinct_values, strict=True))
        )

    def thresholds(self, features: IntArray, codes: IntArray, next_codes: IntArray) -> FloatArray:
        return self._values.thresholds(features, codes, next_codes, self._settings)

    def search(self, level: TreeLevel, offers: SplitCandidates) -> None:
        if not len(self._features):
            return
        level, nodes, tag_bits, blocks = self._lineup.arrange_level(level)
        cuts = ThresholdScanner(level, tag_bits, 0 if level.samples.weights is None else None)
        quick = FastThresholdScanner(level) if FastThresholdScanner.supports(level) else None
        for block, keys in blocks:
            has_gaps = bool(self._lineup.has_missing[block].any())
            places = self._features[block, None] * level.n_nodes + nodes
            if quick and not has_gaps:
                gain, cut = quick.find_best(keys, tag_bits, bool(self._lineup.has_ties[block].any()))
                score = gain
            else:
                gain, score, cut, gaps_go_left = cuts.find_best(keys, has_gaps)
                offers.missing_go_left.put(places, gaps_go_left)
            offers.gain.put(places, gain)
            offers.score.put(places, score)
            offers.varies.put(places, cuts.varies(keys))
            offers.code.put(places, cuts.extract_codes(keys.take(cut)))
            offers.next_code.put(places, cuts.extract_codes(keys.take(cut + 1, mode="clip")))
