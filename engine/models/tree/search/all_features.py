"""The search of a single tree, in which all columns compete at every node."""

import numpy as np

from engine.arrays import BoolArray, IntArray
from engine.models.tree.criterion import (
    Criterion,
    argmax_with_tolerance,
    feature_tie_order,
    find_averaged_features,
    mask_below_average_gain,
)
from engine.models.tree.search.base import BestSplits
from engine.models.tree.search.categorical import CategoricalSearch
from engine.models.tree.search.level import SplitCandidates, TreeLevel
from engine.models.tree.search.numeric import NumericSearch
from engine.models.tree.structure import NodeArrays
from engine.preprocessing.dataset import Dataset


class AllFeaturesSearch:
    def __init__(self, data: Dataset, measure: Criterion) -> None:
        self._data, self._settings = data, measure.settings
        self._numbers, self._categories = NumericSearch(data, measure), CategoricalSearch(data)
        self._tie_order = np.array(feature_tie_order(data.schema, measure.settings))
        self._is_number = np.array([feature.is_numeric for feature in data.schema.features])
        self._spent: BoolArray = np.zeros((len(self._is_number), 1), np.bool_)  # columns × nodes

    def find_best_splits(self, level: TreeLevel, at: IntArray) -> BestSplits:
        offers = SplitCandidates.empty(len(self._tie_order), level.n_nodes)
        self._numbers.search(level, offers)
        self._categories.search(level, offers)
        if not self._settings.reuse_numbers:
            spent = self._spent[:, at]
            offers.gain[spent], offers.score[spent], offers.varies[spent] = -np.inf, -np.inf, False
        score = offers.score
        if self._settings.needs_average_gain:
            score = mask_below_average_gain(offers.gain, score, find_averaged_features(self._data))
        feature = self._tie_order[argmax_with_tolerance(score[self._tie_order])]
        won = feature * level.n_nodes + np.arange(level.n_nodes)
        best, code, threshold = score.take(won), offers.code.take(won), np.full(level.n_nodes, np.nan)
        cuts = np.flatnonzero(self._is_number[feature] & (code > 0) & (best > -np.inf))
        threshold[cuts] = self._numbers.thresholds(
            feature[cuts], code[cuts], offers.next_code.take(won[cuts])
        )
        subsets = tuple(
            (places[has_won], codes[has_won] - 1)
            for columns, places, codes in offers.subsets
            for has_won in [feature[places] == columns]
        )
        return BestSplits(
            feature,
            offers.gain.take(won),
            best,
            offers.varies.sum(axis=0),
            code,
            threshold,
            offers.missing_go_left.take(won),
            subsets,
        )

    def descend(self, nodes: NodeArrays, children: NodeArrays) -> None:
        if not self._settings.reuse_numbers:
            asked = nodes.feature[children.parent]
            self._spent = self._spent[:, children.parent]
            self._spent[asked, np.arange(len(children))] = self._is_number[asked]
