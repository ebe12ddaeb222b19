"""The search of a single tree, in which all columns compete at every node."""

import numpy as np

from engine.arrays import Flags, Ints
from engine.features.dataset import Dataset
from engine.methods.trees.scoring import Measure, competing, counts_in_average, first_best, tie_order
from engine.methods.trees.search.categories import CategorySearch
from engine.methods.trees.search.level import Level, Offers
from engine.methods.trees.search.numbers import NumberSearch
from engine.methods.trees.search.winners import Winners
from engine.methods.trees.tree import Nodes


class EveryColumn:
    def __init__(self, data: Dataset, measure: Measure) -> None:
        self._data, self._settings = data, measure.settings
        self._numbers, self._categories = NumberSearch(data, measure), CategorySearch(data)
        self._tie_order = np.array(tie_order(data.schema, measure.settings))
        self._is_number = np.array([feature.is_number for feature in data.schema.features])
        self._spent: Flags = np.zeros((len(self._is_number), 1), np.bool_)  # columns × nodes

    def winners(self, level: Level, at: Ints) -> Winners:
        offers = Offers.empty(len(self._tie_order), level.width)
        self._numbers.search(level, offers)
        self._categories.search(level, offers)
        if not self._settings.reuse_numbers:
            spent = self._spent[:, at]
            offers.gain[spent], offers.score[spent], offers.varies[spent] = -np.inf, -np.inf, False
        score = offers.score
        if self._settings.needs_average_gain:
            score = competing(offers.gain, score, counts_in_average(self._data))
        feature = self._tie_order[first_best(score[self._tie_order])]
        won = feature * level.width + np.arange(level.width)
        best, code, threshold = score.take(won), offers.code.take(won), np.full(level.width, np.nan)
        cuts = np.flatnonzero(self._is_number[feature] & (code > 0) & (best > -np.inf))
        threshold[cuts] = self._numbers.thresholds(
            feature[cuts], code[cuts], offers.next_code.take(won[cuts])
        )
        subsets = tuple(
            (places[has_won], codes[has_won] - 1)
            for columns, places, codes in offers.subsets
            for has_won in [feature[places] == columns]
        )
        return Winners(
            feature,
            offers.gain.take(won),
            best,
            offers.varies.sum(axis=0),
            code,
            threshold,
            offers.gaps_go_left.take(won),
            subsets,
        )

    def descend(self, nodes: Nodes, children: Nodes) -> None:
        if not self._settings.reuse_numbers:
            asked = nodes.feature[children.parent]
            self._spent = self._spent[:, children.parent]
            self._spent[asked, np.arange(len(children))] = self._is_number[asked]
