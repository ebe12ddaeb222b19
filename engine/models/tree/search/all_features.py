"""The split search of a single tree, in which all features compete at every node."""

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
from engine.models.tree.search.binned import BinnedSearch
from engine.models.tree.search.categorical import CategoricalSearch
from engine.models.tree.search.level import SplitCandidates, TreeLevel
from engine.models.tree.search.numeric import NumericSearch
from engine.models.tree.structure import NodeArrays
from engine.preprocessing.dataset import Dataset


class AllFeaturesSearch:
    """Searches every feature at every node. `numeric_search` takes the ordered ones."""

    def __init__(
        self,
        data: Dataset,
        criterion: Criterion,
        numeric_search: NumericSearch | BinnedSearch,
        n_roots: int = 1,
    ) -> None:
        self._data = data
        self._settings = criterion.settings
        self._numeric_search = numeric_search
        self._categorical_search = CategoricalSearch(data)
        self._tie_order = np.array(feature_tie_order(data.schema, criterion.settings))
        self._is_numeric = np.array([feature.is_numeric for feature in data.schema.features])
        self._is_ordered = np.array([feature.is_ordered for feature in data.schema.features])
        # Without `reuse_numbers`, this marks the numeric features split on above, as (features, nodes).
        self._is_used_up: BoolArray = np.zeros((len(self._is_numeric), n_roots), np.bool_)

    def find_best_splits(self, level: TreeLevel, indices: IntArray) -> BestSplits:
        candidates = SplitCandidates.empty(len(self._tie_order), level.n_nodes)
        self._numeric_search.search(level, candidates)
        self._categorical_search.search(level, candidates)
        if not self._settings.reuse_numbers:
            is_used_up = self._is_used_up[:, indices]
            candidates.gain[is_used_up] = -np.inf
            candidates.score[is_used_up] = -np.inf
            candidates.varies[is_used_up] = False
        score = candidates.score
        if self._settings.needs_average_gain:
            score = mask_below_average_gain(candidates.gain, score, find_averaged_features(self._data))
        feature = self._tie_order[argmax_with_tolerance(score[self._tie_order])]
        best_indices = feature * level.n_nodes + np.arange(level.n_nodes)
        best_score = score.take(best_indices)
        code = candidates.code.take(best_indices)
        threshold = np.full(level.n_nodes, np.nan)
        threshold_nodes = np.flatnonzero(self._is_ordered[feature] & (code > 0) & (best_score > -np.inf))
        threshold[threshold_nodes] = self._numeric_search.thresholds(
            feature[threshold_nodes],
            code[threshold_nodes],
            candidates.next_code.take(best_indices[threshold_nodes]),
        )
        subsets = []
        for features, nodes, codes in candidates.subsets:
            has_won = feature[nodes] == features
            subsets.append((nodes[has_won], codes[has_won] - 1))
        return BestSplits(
            feature,
            candidates.gain.take(best_indices),
            best_score,
            candidates.varies.sum(axis=0),
            code,
            threshold,
            candidates.missing_go_left.take(best_indices),
            tuple(subsets),
        )

    def descend(self, nodes: NodeArrays, children: NodeArrays) -> None:
        if not self._settings.reuse_numbers:
            parent_feature = nodes.feature[children.parent]
            self._is_used_up = self._is_used_up[:, children.parent]
            self._is_used_up[parent_feature, np.arange(len(children))] = self._is_numeric[parent_feature]
