"""The split search of a forest's trees, in which each node draws its own features."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.ensemble.plan import ForestPlan
from engine.models.ensemble.random_keys import FeatureSampler, RandomKeys, derive_keys
from engine.models.tree.criterion import argmax_with_tolerance
from engine.models.tree.search.base import BestSplits
from engine.models.tree.search.level import SplitCandidates, TreeLevel
from engine.models.tree.structure import NodeArrays

_CELLS_PER_BLOCK = 1 << 18


class Splitter(Protocol):
    """A way to find one candidate split for each drawn feature at each node of a level."""

    def find_candidates(
        self, level: TreeLevel, blocks: Iterator[IntArray], keys: RandomKeys
    ) -> Iterator[tuple[SplitCandidates, FloatArray]]:
        """Yield the candidate splits and their thresholds for each block, all as draws × nodes.

        A block holds the indices of the drawn features, and `keys` holds each node's random key.
        """


class RandomFeatureSearch:
    """A `SplitSearch` over random features. A node that finds no split among them draws more."""

    def __init__(self, plan: ForestPlan, splitter: Splitter, root_keys: RandomKeys) -> None:
        self._plan = plan
        self._splitter = splitter
        self._keys = root_keys  # one for each node of the current level

    def descend(self, nodes: NodeArrays, children: NodeArrays) -> None:
        self._keys = derive_keys(self._keys[children.parent], children.branch)

    def find_best_splits(self, level: TreeLevel, indices: IntArray) -> BestSplits:
        keys = self._keys[indices]
        pending = np.arange(len(indices))
        sampler = FeatureSampler(keys, self._plan.tie_order, self._plan.max_features)
        best = self._search_round(level, sampler.next_round(), keys)
        latest = best
        while not sampler.is_exhausted:
            unsplit = np.flatnonzero(latest.score == -np.inf)
            if not len(unsplit):
                break
            sampler.keep_nodes(unsplit)
            level = level.select_nodes(unsplit)
            pending = pending[unsplit]
            keys = keys[unsplit]
            latest = self._search_round(level, sampler.next_round(), keys)
            best.feature[pending] = latest.feature
            best.gain[pending] = latest.gain
            best.score[pending] = latest.score
            best.n_candidates[pending] += latest.n_candidates
            best.code[pending] = latest.code
            best.threshold[pending] = latest.threshold
            best.missing_go_left[pending] = latest.missing_go_left
        return best

    def _search_round(self, level: TreeLevel, drawn: IntArray, keys: RandomKeys) -> BestSplits:
        """Return each node's best split among the features of `drawn`, which is draws × nodes."""
        cells_per_draw = len(level.samples) * max(1, len(level.totals) // 4)
        block_size = max(1, _CELLS_PER_BLOCK // cells_per_draw)
        blocks = (drawn[start : start + block_size] for start in range(0, len(drawn), block_size))
        candidates, thresholds = zip(*self._splitter.find_candidates(level, blocks, keys), strict=True)
        score = np.concatenate([block.score for block in candidates])
        best_indices = argmax_with_tolerance(score) * level.n_nodes + np.arange(level.n_nodes)  # flat indices
        return BestSplits(
            feature=drawn.take(best_indices),
            gain=np.concatenate([block.gain for block in candidates]).take(best_indices),
            score=score.take(best_indices),
            n_candidates=np.concatenate([block.varies for block in candidates]).sum(axis=0),
            code=np.concatenate([block.code for block in candidates]).take(best_indices),
            threshold=np.concatenate(thresholds).take(best_indices),
            missing_go_left=np.concatenate([block.missing_go_left for block in candidates]).take(
                best_indices
            ),
        )
