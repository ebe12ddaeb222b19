"""The best threshold of every number column at every node of a level, in a few array passes."""

from collections.abc import Mapping

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.dataset import Dataset
from engine.methods.trees.scoring import Measure
from engine.methods.trees.search.cuts import Cuts
from engine.methods.trees.search.level import Level, Offers
from engine.methods.trees.search.lineup import Lineup
from engine.methods.trees.search.quick_cuts import QuickCuts
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.split import at_a_value, thresholds_between


class DistinctValues:
    """Those of each number column, in order, which turn codes back into numbers."""

    def __init__(self, by_feature: Mapping[int, Floats]) -> None:
        self._by_feature = by_feature
        sizes = np.array([len(by_feature.get(at, ())) for at in range(max(by_feature, default=0) + 1)])
        self._starts = sizes.cumsum() - sizes - 1
        self._values = np.concatenate([np.empty(0), *by_feature.values()])

    def thresholds(self, features: Ints, codes: Ints, next_codes: Ints, settings: TreeSettings) -> Floats:
        starts = self._starts[features]
        halfway = thresholds_between(
            self._values[starts + codes], self._values[starts + next_codes], settings
        )
        if settings.threshold_at != "value":
            return halfway
        pairs = zip(halfway.tolist(), features.tolist(), strict=True)
        return np.array([at_a_value(each, self._by_feature[feature], settings) for each, feature in pairs])


class NumberSearch:
    """It must see every level of one tree, in order."""

    def __init__(self, data: Dataset, measure: Measure) -> None:
        self._settings = measure.settings
        self._features = np.flatnonzero([feature.is_number for feature in data.schema.features])
        self._lineup = Lineup(data, self._features)
        self._values = DistinctValues(dict(zip(self._features.tolist(), self._lineup.values, strict=True)))

    def thresholds(self, features: Ints, codes: Ints, next_codes: Ints) -> Floats:
        return self._values.thresholds(features, codes, next_codes, self._settings)

    def search(self, level: Level, offers: Offers) -> None:
        if not len(self._features):
            return
        level, nodes, tag_bits, blocks = self._lineup.arranged(level)
        cuts = Cuts(level, tag_bits, 0 if level.flow.weights is None else None)
        quick = QuickCuts(level) if QuickCuts.suit(level) else None
        for block, keys in blocks:
            has_gaps = bool(self._lineup.has_gaps[block].any())
            places = self._features[block, None] * level.width + nodes
            if quick and not has_gaps:
                gain, cut = quick.best(keys, tag_bits, bool(self._lineup.has_ties[block].any()))
                score = gain
            else:
                gain, score, cut, gaps_go_left = cuts.best_cuts(keys, has_gaps)
                offers.gaps_go_left.put(places, gaps_go_left)
            offers.gain.put(places, gain)
            offers.score.put(places, score)
            offers.varies.put(places, cuts.varies(keys))
            offers.code.put(places, cuts.code(keys.take(cut)))
            offers.next_code.put(places, cuts.code(keys.take(cut + 1, mode="clip")))
