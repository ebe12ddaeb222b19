"""One cut at random for each drawn column (Geurts, Ernst and Wehenkel 2006)."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.ensemble.plan import ForestPlan, SplitStrategy
from engine.models.ensemble.random_keys import RandomKeys, derive_keys, random_fractions, split_keys
from engine.models.tree.search.level import BranchCounts, Segments, SplitCandidates, TreeLevel
from engine.models.tree.split import round_to_decimals

_DIGITS = 3  # a threshold is rounded to about a thousandth of its column's range, so that it can be read


def draw_split_values(
    values: FloatArray, sizes: IntArray, is_number: BoolArray, keys: RandomKeys
) -> FloatArray:
    """A threshold or a category for each of draws × nodes, or NaN where fewer than two values are known.

    `values` are draws × entries, with those of each node together.
    """
    starts = sizes.cumsum() - sizes
    least, most = (extreme.reduceat(values, starts, axis=1) for extreme in (np.fmin, np.fmax))
    share, half_range = random_fractions(keys), most / 2 - least / 2
    decimals = _DIGITS - np.floor(np.log10(np.fmax(half_range, 1e-300)) + np.log10(2))
    cuts = round_to_decimals(least * (1 - share) + most * share, np.maximum(decimals, 0))
    cuts = np.where((least <= cuts) & (cuts < most), cuts, least)
    if not is_number.all():  # the category with the lowest ticket
        is_category = ~np.isnan(values) & ~is_number.repeat(sizes, axis=1)
        codes = np.where(is_category, values, 0).astype(np.int64)
        tickets = (derive_keys(keys.repeat(sizes, axis=1), codes) >> np.uint64(34)).view(
            np.int64
        ) << 32 | codes
        tickets[~is_category] = 1 << 62
        cuts = np.where(is_number, cuts, np.minimum.reduceat(tickets, starts, axis=1) & 0xFFFFFFFF)
    return np.where(least < most, cuts, np.nan)


class RandomSplitter:
    def __init__(self, plan: ForestPlan) -> None:
        self._plan = plan

    def find_candidates(
        self, level: TreeLevel, blocks: Iterator[IntArray], keys: RandomKeys
    ) -> Iterator[tuple[SplitCandidates, FloatArray]]:
        order = level.samples.node.astype(np.min_scalar_type(level.n_nodes)).argsort(kind="stable")
        level = TreeLevel(level.criterion, level.samples.take(order), level.y[order], level.totals)
        x, node, sizes = self._plan.data.x, level.samples.node, np.bincount(level.samples.node)
        for drawn in blocks:
            values: FloatArray = x.take((drawn * x.shape[1]).take(node, axis=1) + level.samples.rows)
            is_number = self._plan.is_number[drawn]
            cuts = draw_split_values(values, sizes, is_number, split_keys(keys, drawn))
            cut = cuts.take(node, axis=1)
            is_right = values > cut
            if not is_number.all():
                is_right = np.where(is_number.take(node, axis=1), is_right, values != cut) & ~np.isnan(cut)
            sides = np.where(np.isnan(values), 2, is_right) * drawn.size
            sides += node + np.arange(0, drawn.size, level.n_nodes)[:, None]
            tallies = level.count_by_group(sides, 3 * drawn.size).reshape(-1, 3, drawn.size).swapaxes(0, 1)
            code = np.where(np.isnan(cuts), 0, np.where(is_number, 0, cuts) + 1).astype(np.intp)
            judged: list[Any] = [part.reshape(drawn.shape) for part in self._judged(level, *tallies)]
            gain, score, varies, gaps_go_left = judged
            yield SplitCandidates(gain, score, varies, code, code, gaps_go_left), cuts

    def _judged(
        self, level: TreeLevel, left: FloatArray, right: FloatArray, gaps: FloatArray
    ) -> tuple[FloatArray, FloatArray, BoolArray, BoolArray]:
        """A column with one value and some gaps sets the gaps apart."""
        measure, count = level.criterion, left.shape[1]
        on_left, on_right = measure.row_count(left), measure.row_count(right)
        has_cut = on_right > 0
        varies = (on_left > 0) & (has_cut | (measure.row_count(gaps) > 0))
        if self._plan.split_strategy is SplitStrategy.TOTALLY_RANDOM:
            return np.zeros(count), np.where(varies, 0, -np.inf), varies, has_cut & (on_left > on_right)
        layouts: list[BranchCounts] = [(left, right + gaps), (left + gaps * has_cut, right + gaps * ~has_cut)]
        segments = Segments(measure, np.arange(count), np.ones(count, np.intp), left + right + gaps)
        best = segments.find_best(layouts if gaps.any() else layouts[:1], varies, measure.min_branch_rows)
        return best.gain, best.score, varies, best.missing_go_left
