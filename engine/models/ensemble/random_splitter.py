"""One random split for each drawn feature, as in extra trees (Geurts, Ernst and Wehenkel 2006)."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.ensemble.plan import ForestPlan, SplitStrategy
from engine.models.ensemble.random_keys import RandomKeys, derive_keys, random_fractions, split_keys
from engine.models.tree.search.level import BranchCounts, Segments, SplitCandidates, TreeLevel
from engine.models.tree.thresholds import round_to_decimals, round_to_time_units

_THRESHOLD_DIGITS = (
    3  # a threshold is rounded to about a thousandth of its column's range, so that it can be read
)


def draw_split_values(
    values: FloatArray, sizes: IntArray, is_ordered: BoolArray, time_units: IntArray, keys: RandomKeys
) -> FloatArray:
    """Return draws × nodes: a random threshold or category, or NaN where fewer than two values are known.

    `values` is draws × samples, grouped by node, and `sizes` gives each node's number of samples.
    `is_ordered`, `time_units` and `keys` are draws × nodes.
    """
    starts = sizes.cumsum() - sizes
    low = np.fmin.reduceat(values, starts, axis=1)
    high = np.fmax.reduceat(values, starts, axis=1)
    fraction = random_fractions(keys)
    half_range = high / 2 - low / 2  # the whole range could overflow
    decimals = _THRESHOLD_DIGITS - np.floor(np.log10(np.fmax(half_range, 1e-300)) + np.log10(2))
    drawn = low * (1 - fraction) + high * fraction
    split_values = np.where(
        time_units > 0,
        round_to_time_units(drawn, low, high, time_units, is_strict=False),
        round_to_decimals(drawn, np.maximum(decimals, 0)),
    )
    split_values = np.where((low <= split_values) & (split_values < high), split_values, low)
    if not is_ordered.all():
        # Each category at a node gets a random priority, and the lowest wins. Its code is in the low bits.
        is_category = ~np.isnan(values) & ~is_ordered.repeat(sizes, axis=1)
        codes = np.where(is_category, values, 0).astype(np.int64)
        random_bits = derive_keys(keys.repeat(sizes, axis=1), codes) >> np.uint64(34)
        priorities = (random_bits.view(np.int64) << 32) | codes
        priorities[~is_category] = 1 << 62
        split_values = np.where(
            is_ordered, split_values, np.minimum.reduceat(priorities, starts, axis=1) & 0xFFFFFFFF
        )
    return np.where(low < high, split_values, np.nan)


class RandomSplitter:
    """A `Splitter` that draws one split for each feature instead of searching for the best."""

    def __init__(self, plan: ForestPlan) -> None:
        self._plan = plan

    def find_candidates(
        self, level: TreeLevel, blocks: Iterator[IntArray], keys: RandomKeys
    ) -> Iterator[tuple[SplitCandidates, FloatArray]]:
        order = level.samples.node.astype(np.min_scalar_type(level.n_nodes)).argsort(kind="stable")
        level = TreeLevel(level.criterion, level.samples.take(order), level.y[order], level.totals)
        x = self._plan.data.x
        node = level.samples.node
        sizes = np.bincount(node)
        for drawn in blocks:
            values: FloatArray = x.take((drawn * x.shape[1]).take(node, axis=1) + level.samples.rows)
            is_ordered = self._plan.is_ordered[drawn]
            split_values = draw_split_values(
                values, sizes, is_ordered, self._plan.time_units[drawn], split_keys(keys, drawn)
            )
            per_sample = split_values.take(node, axis=1)
            is_right = values > per_sample
            if not is_ordered.all():
                is_right = np.where(
                    is_ordered.take(node, axis=1), is_right, values != per_sample
                ) & ~np.isnan(per_sample)
            # Each (side, draw, node) is a group, where the side is 0 for left, 1 for right or 2 for missing.
            groups = np.where(np.isnan(values), 2, is_right) * drawn.size
            groups += node + np.arange(0, drawn.size, level.n_nodes)[:, None]
            counts = level.count_by_group(groups, 3 * drawn.size).reshape(-1, 3, drawn.size).swapaxes(0, 1)
            code = np.where(np.isnan(split_values), 0, np.where(is_ordered, 0, split_values) + 1).astype(
                np.intp
            )
            scored: list[Any] = [part.reshape(drawn.shape) for part in self._score_splits(level, *counts)]
            gain, score, varies, missing_go_left = scored
            yield SplitCandidates(gain, score, varies, code, code, missing_go_left), split_values

    def _score_splits(
        self, level: TreeLevel, left: FloatArray, right: FloatArray, missing: FloatArray
    ) -> tuple[FloatArray, FloatArray, BoolArray, BoolArray]:
        """Return the gain, score, `varies` and `missing_go_left` of each split, from the counts on its sides.

        A feature with one known value and some missing ones splits the missing values from the rest.
        """
        criterion = level.criterion
        n_splits = left.shape[1]
        n_left = criterion.row_count(left)
        n_right = criterion.row_count(right)
        has_cut = n_right > 0
        varies = (n_left > 0) & (has_cut | (criterion.row_count(missing) > 0))
        if self._plan.split_strategy is SplitStrategy.TOTALLY_RANDOM:
            return np.zeros(n_splits), np.where(varies, 0, -np.inf), varies, has_cut & (n_left > n_right)
        # The missing values go right, or else left. Without a cut they make up the right side in both.
        layouts: list[BranchCounts] = [
            (left, right + missing),
            (left + missing * has_cut, right + missing * ~has_cut),
        ]
        segments = Segments(
            criterion, np.arange(n_splits), np.ones(n_splits, np.intp), left + right + missing
        )
        best = segments.find_best(
            layouts if missing.any() else layouts[:1], varies, criterion.min_branch_rows
        )
        return best.gain, best.score, varies, best.missing_go_left
