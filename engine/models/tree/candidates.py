"""Every split that one column could make at one node. The working finds again what training drops."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.tree.criterion import TIE_TOLERANCE, Criterion, argmax_with_tolerance
from engine.models.tree.search.level import TreeLevel
from engine.models.tree.search.sorting import rank_values
from engine.models.tree.search.subsets import CategorySubsets
from engine.models.tree.settings import TreeSettings
from engine.models.tree.settings.overrides import Override
from engine.models.tree.split import (
    ALL_BRANCHES,
    NO_BRANCH,
    Split,
    SplitKind,
    snap_to_data_value,
    threshold_split_kind,
    thresholds_between,
)
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.schema import Feature

MISSING_VS_REST = -1  # in place of a way: the option that sets the gaps against all values


@dataclass(frozen=True, eq=False)
class CandidateFeature:
    """A column's options, in the order in which they win ties."""

    feature_index: int  # among the inputs
    feature: Feature
    criterion: Criterion
    split_kind: SplitKind
    values: FloatArray  # the distinct values at the node, in order
    totals: FloatArray
    missing_counts: FloatArray | None  # the tally of the rows with no value
    counts: FloatArray  # branches × tally × options
    partition: IntArray  # for each option, which way of parting the values it takes
    missing_branch: IntArray
    partition_operand: Callable[
        [int], float | FloatArray
    ]  # a way's threshold, or the values on its first branch
    n_too_small: int = 0  # options that are left out, as a branch would have too few rows
    has_threshold_penalty: bool = False

    def __len__(self) -> int:
        return len(self.partition)

    @property
    def settings(self) -> TreeSettings:
        return self.criterion.settings

    @property
    def has_missing(self) -> bool:
        return self.missing_counts is not None

    @property
    def has_valid_split(self) -> bool:
        return bool(len(self)) and (
            not self.has_threshold_penalty or self.gains[self.best_option] > TIE_TOLERANCE
        )

    @cached_property
    def n_thresholds(self) -> int:
        return int(np.count_nonzero(np.diff(self.partition, prepend=MISSING_VS_REST - 1)))

    def split(self, option: int) -> Split:
        way, gap_slot = int(self.partition[option]), int(self.missing_branch[option])
        if way == MISSING_VS_REST:
            return Split(self.feature, SplitKind.MISSING_VS_REST, np.nan, (0, 1), 1)
        split = Split(self.feature, self.split_kind, np.nan, tuple(range(len(self.counts))), gap_slot)
        if gap_slot == ALL_BRANCHES:
            sizes = self.criterion.row_count(self.counts[:, :, option].T)
            split = replace(split, branch_shares=tuple((sizes / sizes.sum()).tolist()))
        if self.split_kind is SplitKind.MULTIWAY:
            return replace(split, branches=(*self.values.astype(int).tolist(), *[gap_slot] * (gap_slot >= 0)))
        side = np.atleast_1d(self.partition_operand(way))
        if len(side) > 1:
            return replace(split, subset_codes=tuple(side.astype(int).tolist()))
        return replace(
            split,
            kind=self.split_kind if self.feature.is_numeric else SplitKind.ONE_VS_REST,
            operand=side.item(),
        )

    @property
    def gains(self) -> FloatArray:
        return self._judged[0]

    @property
    def scores(self) -> FloatArray:
        """What ranks this column against the others."""
        return self._judged[1]

    @property
    def option_scores(self) -> FloatArray:
        """What picks among this column's options."""
        return self.scores if self.settings.picks_thresholds_by_ratio else self.gains

    @cached_property
    def best_option(self) -> int:
        return int(argmax_with_tolerance(self.option_scores))

    @cached_property
    def tied_options(self) -> IntArray:
        return np.flatnonzero(self.option_scores >= self.option_scores.max() - TIE_TOLERANCE)

    @property
    def min_branch_rows(self) -> float:
        if not self.feature.is_numeric:
            return float(self.criterion.min_branch_rows)
        return self.criterion.min_side_rows(
            self.totals if self.missing_counts is None else self.totals - self.missing_counts
        ).item()

    def apply_limits(self) -> "CandidateFeature":
        pays = self.feature.is_numeric and self.settings.has_threshold_penalty
        if not self.min_branch_rows or not len(self):
            return replace(self, has_threshold_penalty=pays)
        kept = np.flatnonzero(self.criterion.has_enough_rows(list(self.counts), self.min_branch_rows))
        return replace(
            self,
            counts=self.counts[:, :, kept],
            partition=self.partition[kept],
            missing_branch=self.missing_branch[kept],
            n_too_small=len(self) - len(kept),
            has_threshold_penalty=pays,
        )

    @cached_property
    def _judged(self) -> tuple[FloatArray, FloatArray]:
        shared = self.missing_counts if self.settings.share_gaps else None
        cuts = np.array([self.n_thresholds]) if self.has_threshold_penalty else None
        return self.criterion.score_splits(
            self.criterion.sum_branches(list(self.counts)), self.totals, shared, cuts
        )


def build_candidate(
    data: Dataset, node: TreeLevel, place: int, wanted: Override | None = None
) -> CandidateFeature:
    """All options, whatever the limits on a branch's rows; or only those that `wanted` asks for."""
    feature, measure, settings = data.schema.features[place], node.criterion, node.criterion.settings
    order, codes, values = rank_values(data.x[place].take(node.samples.rows))
    group = np.empty_like(codes)
    group[order] = codes
    tallies = node.count_by_group(group, len(values) + 1)
    tallies, gaps = tallies[:, 1:], None if codes[0] else tallies[:, :1]
    wanted = wanted or Override(())
    if feature.is_numeric:
        test, ways = (
            threshold_split_kind(settings),
            _thresholds(data.x[place], values, tallies, settings, wanted),
        )
    elif wanted.values or not settings.is_multiway:
        is_wanted = np.array(
            [feature.format_value(value) in wanted.values for value in values.tolist()], np.bool_
        )
        test, ways = (
            SplitKind.SUBSET,
            _subsets(values, tallies, measure, is_wanted if wanted.values else None),
        )
    else:
        options = _each_apart(tallies, gaps, ALL_BRANCHES if settings.share_gaps else len(feature.categories))
        return CandidateFeature(
            place, feature, measure, SplitKind.MULTIWAY, values, node.totals, gaps, *options, float
        )
    left, first_side = ways
    may_part_gaps = bool(len(values)) and wanted.threshold is None and not wanted.values
    options = _with_gaps(left, tallies.sum(axis=1, keepdims=True), gaps, settings, may_part_gaps)
    return CandidateFeature(place, feature, measure, test, values, node.totals, gaps, *options, first_side)


_Ways = tuple[
    FloatArray, Callable[[int], float | FloatArray]
]  # the tallies of their first branches, and what is on each
_Options = tuple[FloatArray, IntArray, IntArray]  # the counts, way and gap slot of each


def _thresholds(
    column: FloatArray, values: FloatArray, tallies: FloatArray, settings: TreeSettings, wanted: Override
) -> _Ways:
    left = np.cumsum(tallies, axis=1)[:, :-1]
    if (threshold := wanted.threshold) is not None:
        below = int(
            np.count_nonzero(values <= threshold if settings.on_threshold == "left" else values < threshold)
        )
        return left[:, max(below - 1, 0) : below], lambda way: threshold
    halfway = thresholds_between(values[:-1], values[1:], settings)
    if settings.threshold_at != "value":
        return left, halfway.item
    everywhere = np.unique(column[~np.isnan(column)])
    return left, lambda way: snap_to_data_value(halfway.item(way), everywhere, settings)


def _subsets(values: FloatArray, tallies: FloatArray, measure: Criterion, wanted: BoolArray | None) -> _Ways:
    if wanted is not None:
        left = tallies[:, wanted].sum(axis=1, keepdims=True)
        return left if 0 < wanted.sum() < len(values) else left[:, :0], lambda way: values[wanted]
    if measure.settings.categorical_split == "subsets" and len(values) > 3:
        subsets = CategorySubsets(measure, tallies[:, None])
        return subsets.left_counts()[:, 0], lambda way: values[subsets.left_mask(np.array([way]))[0]]
    # Of two values, the second against the rest is the same split as the first.
    return tallies if len(values) > 2 else tallies[:, :-1], values.item


def _each_apart(tallies: FloatArray, gaps: FloatArray | None, gap_slot: int) -> _Options:
    branches = tallies if gaps is None or gap_slot == ALL_BRANCHES else np.hstack([tallies, gaps])
    options = int(branches.shape[1] > 1)
    counts = branches.T[:, :, None][:, :, :options]
    return counts, np.arange(options), np.full(options, NO_BRANCH if gaps is None else gap_slot)


def _with_gaps(
    left: FloatArray, known: FloatArray, gaps: FloatArray | None, settings: TreeSettings, may_part_gaps: bool
) -> _Options:
    right = known - left if settings.is_regression else np.maximum(known - left, 0)
    way: IntArray = np.arange(left.shape[1])
    if gaps is None or settings.share_gaps:
        return np.array([left, right]), way, np.full(len(way), NO_BRANCH if gaps is None else ALL_BRANCHES)
    if settings.is_multiway:
        counts, gap_slot = np.array([left, right, gaps + 0 * left]), np.full(len(way), 2)
        alone = np.array([known, gaps, 0 * gaps])
    else:
        both_sides = np.stack([[left, right + gaps], [left + gaps, right]], axis=-1)
        counts = both_sides.reshape(2, len(left), 2 * len(way))
        way, gap_slot = np.repeat(way, 2), np.tile([1, 0], len(way))
        alone = np.array([known, gaps])
    if not may_part_gaps:
        return counts, way, gap_slot
    return np.concatenate([alone, counts], axis=2), np.append(MISSING_VS_REST, way), np.append(1, gap_slot)


def build_manual_candidate(data: Dataset, node: TreeLevel, override: Override) -> CandidateFeature | None:
    """The column as the user narrowed it, or None if that cannot part the node's rows."""
    if override.feature not in data.schema.feature_names:
        return None
    place = data.schema.feature_names.index(override.feature)
    is_number = data.schema.features[place].is_numeric
    if override.values if is_number else override.threshold is not None:
        return None
    candidate = build_candidate(data, node, place, override)
    if (
        override.threshold is None
        and not override.values
        and (limited := candidate.apply_limits()).has_valid_split
    ):
        return limited
    return candidate if len(candidate) else None
