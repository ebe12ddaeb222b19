"""Every split that one column could make at one node. The working finds again what training drops."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.features.dataset import Dataset
from engine.features.schema import Feature
from engine.methods.trees.scoring import TIE, Measure, first_best
from engine.methods.trees.search.level import Level
from engine.methods.trees.search.ranking import ranked
from engine.methods.trees.search.subsets import Subsets
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.settings.overrides import Override
from engine.methods.trees.split import (
    NO_SLOT,
    SHARED,
    Split,
    Test,
    at_a_value,
    threshold_test,
    thresholds_between,
)

GAPS_ALONE = -1  # in place of a way: the option that sets the gaps against all values


@dataclass(frozen=True, eq=False)
class Candidate:
    """A column's options, in the order in which they win ties."""

    place: int  # among the inputs
    feature: Feature
    measure: Measure
    test: Test
    values: Floats  # the distinct values at the node, in order
    totals: Floats
    gaps: Floats | None  # the tally of the rows with no value
    counts: Floats  # branches × tally × options
    way: Ints  # for each option, which way of parting the values it takes
    gap_slot: Ints
    first_side: Callable[[int], float | Floats]  # a way's threshold, or the values on its first branch
    too_small: int = 0  # options that are left out, as a branch would have too few rows
    pays_for_cuts: bool = False

    def __len__(self) -> int:
        return len(self.way)

    @property
    def settings(self) -> TreeSettings:
        return self.measure.settings

    @property
    def has_gaps(self) -> bool:
        return self.gaps is not None

    @property
    def is_offered(self) -> bool:
        return bool(len(self)) and (not self.pays_for_cuts or self.gains[self.best] > TIE)

    @cached_property
    def cuts(self) -> int:
        return int(np.count_nonzero(np.diff(self.way, prepend=GAPS_ALONE - 1)))

    def split(self, option: int) -> Split:
        way, gap_slot = int(self.way[option]), int(self.gap_slot[option])
        if way == GAPS_ALONE:
            return Split(self.feature, Test.HAS_VALUE, np.nan, (0, 1), 1)
        split = Split(self.feature, self.test, np.nan, tuple(range(len(self.counts))), gap_slot)
        if gap_slot == SHARED:
            sizes = self.measure.rows(self.counts[:, :, option].T)
            split = replace(split, shares=tuple((sizes / sizes.sum()).tolist()))
        if self.test is Test.EACH_VALUE:
            return replace(split, slots=(*self.values.astype(int).tolist(), *[gap_slot] * (gap_slot >= 0)))
        side = np.atleast_1d(self.first_side(way))
        if len(side) > 1:
            return replace(split, members=tuple(side.astype(int).tolist()))
        return replace(
            split, test=self.test if self.feature.is_number else Test.ONE_VALUE, operand=side.item()
        )

    @property
    def gains(self) -> Floats:
        return self._judged[0]

    @property
    def scores(self) -> Floats:
        """What ranks this column against the others."""
        return self._judged[1]

    @property
    def merits(self) -> Floats:
        """What picks among this column's options."""
        return self.scores if self.settings.cuts_by_ratio else self.gains

    @cached_property
    def best(self) -> int:
        return int(first_best(self.merits))

    @cached_property
    def equal_best(self) -> Ints:
        return np.flatnonzero(self.merits >= self.merits.max() - TIE)

    @property
    def least_rows(self) -> float:
        if not self.feature.is_number:
            return float(self.measure.least_rows)
        return self.measure.least_side(self.totals if self.gaps is None else self.totals - self.gaps).item()

    def within_limits(self) -> "Candidate":
        pays = self.feature.is_number and self.settings.charges_for_cuts
        if not self.least_rows or not len(self):
            return replace(self, pays_for_cuts=pays)
        kept = np.flatnonzero(self.measure.has_enough(list(self.counts), self.least_rows))
        return replace(
            self,
            counts=self.counts[:, :, kept],
            way=self.way[kept],
            gap_slot=self.gap_slot[kept],
            too_small=len(self) - len(kept),
            pays_for_cuts=pays,
        )

    @cached_property
    def _judged(self) -> tuple[Floats, Floats]:
        shared = self.gaps if self.settings.share_gaps else None
        cuts = np.array([self.cuts]) if self.pays_for_cuts else None
        return self.measure.judged(self.measure.sums(list(self.counts)), self.totals, shared, cuts)


def candidate_of(data: Dataset, node: Level, place: int, wanted: Override | None = None) -> Candidate:
    """All options, whatever the limits on a branch's rows; or only those that `wanted` asks for."""
    feature, measure, settings = data.schema.features[place], node.measure, node.measure.settings
    order, codes, values = ranked(data.x[place].take(node.flow.rows))
    group = np.empty_like(codes)
    group[order] = codes
    tallies = node.tallied(group, len(values) + 1)
    tallies, gaps = tallies[:, 1:], None if codes[0] else tallies[:, :1]
    wanted = wanted or Override(())
    if feature.is_number:
        test, ways = threshold_test(settings), _thresholds(data.x[place], values, tallies, settings, wanted)
    elif wanted.values or not settings.is_multiway:
        is_wanted = np.array([feature.text(value) in wanted.values for value in values.tolist()], np.bool_)
        test, ways = (
            Test.SOME_VALUES,
            _subsets(values, tallies, measure, is_wanted if wanted.values else None),
        )
    else:
        options = _each_apart(tallies, gaps, SHARED if settings.share_gaps else len(feature.categories))
        return Candidate(place, feature, measure, Test.EACH_VALUE, values, node.totals, gaps, *options, float)
    left, first_side = ways
    may_part_gaps = bool(len(values)) and wanted.threshold is None and not wanted.values
    options = _with_gaps(left, tallies.sum(axis=1, keepdims=True), gaps, settings, may_part_gaps)
    return Candidate(place, feature, measure, test, values, node.totals, gaps, *options, first_side)


_Ways = tuple[
    Floats, Callable[[int], float | Floats]
]  # the tallies of their first branches, and what is on each
_Options = tuple[Floats, Ints, Ints]  # the counts, way and gap slot of each


def _thresholds(
    column: Floats, values: Floats, tallies: Floats, settings: TreeSettings, wanted: Override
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
    return left, lambda way: at_a_value(halfway.item(way), everywhere, settings)


def _subsets(values: Floats, tallies: Floats, measure: Measure, wanted: Flags | None) -> _Ways:
    if wanted is not None:
        left = tallies[:, wanted].sum(axis=1, keepdims=True)
        return left if 0 < wanted.sum() < len(values) else left[:, :0], lambda way: values[wanted]
    if measure.settings.categorical_split == "subsets" and len(values) > 3:
        subsets = Subsets(measure, tallies[:, None])
        return subsets.lefts()[:, 0], lambda way: values[subsets.members(np.array([way]))[0]]
    # Of two values, the second against the rest is the same split as the first.
    return tallies if len(values) > 2 else tallies[:, :-1], values.item


def _each_apart(tallies: Floats, gaps: Floats | None, gap_slot: int) -> _Options:
    branches = tallies if gaps is None or gap_slot == SHARED else np.hstack([tallies, gaps])
    options = int(branches.shape[1] > 1)
    counts = branches.T[:, :, None][:, :, :options]
    return counts, np.arange(options), np.full(options, NO_SLOT if gaps is None else gap_slot)


def _with_gaps(
    left: Floats, known: Floats, gaps: Floats | None, settings: TreeSettings, may_part_gaps: bool
) -> _Options:
    right = known - left if settings.is_regression else np.maximum(known - left, 0)
    way: Ints = np.arange(left.shape[1])
    if gaps is None or settings.share_gaps:
        return np.array([left, right]), way, np.full(len(way), NO_SLOT if gaps is None else SHARED)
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
    return np.concatenate([alone, counts], axis=2), np.append(GAPS_ALONE, way), np.append(1, gap_slot)


def chosen_by_hand(data: Dataset, node: Level, override: Override) -> Candidate | None:
    """The column as the user narrowed it, or None if that cannot part the node's rows."""
    if override.feature not in data.schema.names:
        return None
    place = data.schema.names.index(override.feature)
    is_number = data.schema.features[place].is_number
    if override.values if is_number else override.threshold is not None:
        return None
    candidate = candidate_of(data, node, place, override)
    if (
        override.threshold is None
        and not override.values
        and (limited := candidate.within_limits()).is_offered
    ):
        return limited
    return candidate if len(candidate) else None
