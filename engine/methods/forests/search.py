"""The search of a forest's trees, in which each node has columns of its own."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from engine.arrays import Floats, Ints
from engine.methods.forests.chance import ColumnDraw, Keys, derived
from engine.methods.forests.plan import Plan
from engine.methods.trees.scoring import first_best
from engine.methods.trees.search.level import Level, Offers
from engine.methods.trees.search.winners import Winners
from engine.methods.trees.tree import Nodes

_CELLS_AT_A_TIME = 1 << 18


class Cutter(Protocol):
    def offers(self, level: Level, blocks: Iterator[Ints], keys: Keys) -> Iterator[tuple[Offers, Floats]]:
        """For each block of draws × nodes, what those columns offer, with their thresholds."""


class DrawnColumns:
    def __init__(self, plan: Plan, cutter: Cutter, roots: Keys) -> None:
        self._plan, self._cutter, self._keys = plan, cutter, roots

    def descend(self, nodes: Nodes, children: Nodes) -> None:
        self._keys = derived(self._keys[children.parent], children.slot)

    def winners(self, level: Level, at: Ints) -> Winners:
        keys, waiting = self._keys[at], np.arange(len(at))
        draw = ColumnDraw(keys, self._plan.tie_order, self._plan.columns)
        won = last = self._best(level, draw.next_round(), keys)
        while not draw.is_over and len(stuck := np.flatnonzero(last.score == -np.inf)):
            draw.keep(stuck)
            level, waiting, keys = level.at_nodes(stuck), waiting[stuck], keys[stuck]
            last = self._best(level, draw.next_round(), keys)
            last.candidates[:] += won.candidates[waiting]
            for name in Winners._fields[:-1]:
                getattr(won, name)[waiting] = getattr(last, name)
        return won

    def _best(self, level: Level, drawn: Ints, keys: Keys) -> Winners:
        size = max(1, _CELLS_AT_A_TIME // (len(level.flow) * max(1, len(level.totals) // 4)))
        blocks = (drawn[start : start + size] for start in range(0, len(drawn), size))
        offers, thresholds = zip(*self._cutter.offers(level, blocks, keys), strict=True)
        score = np.concatenate([each.score for each in offers])
        won = first_best(score) * level.width + np.arange(level.width)
        gain, code, gaps_go_left = (
            np.concatenate([getattr(each, name) for each in offers]).take(won)
            for name in ("gain", "code", "gaps_go_left")
        )
        tried = np.concatenate([each.varies for each in offers]).sum(axis=0)
        threshold = np.concatenate(thresholds).take(won)
        return Winners(drawn.take(won), gain, score.take(won), tried, code, threshold, gaps_go_left)
