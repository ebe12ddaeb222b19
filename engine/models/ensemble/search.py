"""The search of a forest's trees, in which each node has columns of its own."""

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

_CELLS_AT_A_TIME = 1 << 18


class Splitter(Protocol):
    def find_candidates(
        self, level: TreeLevel, blocks: Iterator[IntArray], keys: RandomKeys
    ) -> Iterator[tuple[SplitCandidates, FloatArray]]:
        """For each block of draws × nodes, what those columns offer, with their thresholds."""


class RandomFeatureSearch:
    def __init__(self, plan: ForestPlan, cutter: Splitter, roots: RandomKeys) -> None:
        self._plan, self._cutter, self._keys = plan, cutter, roots

    def descend(self, nodes: NodeArrays, children: NodeArrays) -> None:
        self._keys = derive_keys(self._keys[children.parent], children.branch)

    def find_best_splits(self, level: TreeLevel, at: IntArray) -> BestSplits:
        keys, waiting = self._keys[at], np.arange(len(at))
        draw = FeatureSampler(keys, self._plan.tie_order, self._plan.max_features)
        won = last = self._best(level, draw.next_round(), keys)
        while not draw.is_exhausted and len(stuck := np.flatnonzero(last.score == -np.inf)):
            draw.keep_nodes(stuck)
            level, waiting, keys = level.select_nodes(stuck), waiting[stuck], keys[stuck]
            last = self._best(level, draw.next_round(), keys)
            last.n_candidates[:] += won.n_candidates[waiting]
            for name in BestSplits._fields[:-1]:
                getattr(won, name)[waiting] = getattr(last, name)
        return won

    def _best(self, level: TreeLevel, drawn: IntArray, keys: RandomKeys) -> BestSplits:
        size = max(1, _CELLS_AT_A_TIME // (len(level.samples) * max(1, len(level.totals) // 4)))
        blocks = (drawn[start : start + size] for start in range(0, len(drawn), size))
        offers, thresholds = zip(*self._cutter.find_candidates(level, blocks, keys), strict=True)
        score = np.concatenate([each.score for each in offers])
        won = argmax_with_tolerance(score) * level.n_nodes + np.arange(level.n_nodes)
        gain, code, gaps_go_left = (
            np.concatenate([getattr(each, name) for each in offers]).take(won)
            for name in ("gain", "code", "missing_go_left")
        )
        tried = np.concatenate([each.varies for each in offers]).sum(axis=0)
        threshold = np.concatenate(thresholds).take(won)
        return BestSplits(drawn.take(won), gain, score.take(won), tried, code, threshold, gaps_go_left)
