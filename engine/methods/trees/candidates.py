"""Every split that one node could have made. Training keeps none of this; the working finds it again."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.schema import Feature
from engine.methods.trees.grown import GrownTree
from engine.methods.trees.scoring import TIE, Sums, first_best, tie_order
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.split import NO_SLOT, Split, Test, midpoint

_GAPS_ALONE = -1  # in place of a value: the option that sets the gaps against all values


@dataclass(frozen=True, eq=False)
class Candidate:
    """One column at one node, with its options in the order in which they win ties."""

    place: int  # among the inputs
    feature: Feature
    settings: TreeSettings
    test: Test
    values: Floats  # the distinct values at the node, in order
    counts: Floats  # branches × classes × options
    value: Ints  # for each option, the place in `values` of the one value or of the last below the threshold
    gap_slot: Ints

    def __len__(self) -> int:
        return len(self.value)

    def split(self, option: int) -> Split:
        at, gap_slot = self.value[option], int(self.gap_slot[option])
        if self.test is Test.EACH_VALUE:
            slots = [*self.values.astype(int).tolist(), *[gap_slot] * (gap_slot != NO_SLOT)]
            return Split(self.feature, self.test, np.nan, tuple(slots), gap_slot)
        if at == _GAPS_ALONE:
            return Split(self.feature, Test.HAS_VALUE, np.nan, (0, 1), 1)
        operand = self.values.item(at)
        if self.test is Test.THRESHOLD:
            operand = midpoint(operand, self.values.item(at + 1))
        return Split(self.feature, self.test, operand, tuple(range(len(self.counts))), gap_slot)

    def branch_counts(self, option: int) -> Floats:
        """Branches × classes, for the branches of `split(option)`."""
        counts = self.counts[:, :, option]
        return counts[counts.any(axis=1)]

    @property
    def has_gaps(self) -> bool:
        return bool(self.gap_slot[0] != NO_SLOT)

    @cached_property
    def merits(self) -> Floats:
        """What picks among this column's options."""
        return self.scores if self.settings.cuts_by_ratio else self._sums.gain(self._totals, self.settings)

    @cached_property
    def scores(self) -> Floats:
        """What ranks this column against the others."""
        return self._sums.score(self._totals, self.settings)

    @cached_property
    def best(self) -> int:
        return int(first_best(self.merits))

    @cached_property
    def equal_best(self) -> Ints:
        return np.flatnonzero(self.merits >= self.merits.max() - TIE)

    @property
    def _totals(self) -> Floats:
        totals: Floats = self.counts[:, :, :1].sum(axis=0)
        return totals

    @cached_property
    def _sums(self) -> Sums:
        return Sums.of(list(self.counts), self.settings)


@dataclass(frozen=True, eq=False)
class Contest:
    """The candidates at one node. Each is worked out when first needed."""

    grown: GrownTree
    node: int
    _known: dict[int, Candidate] = field(default_factory=dict)

    @cached_property
    def rows(self) -> Ints:
        return self.grown.rows(self.node)

    @cached_property
    def places(self) -> list[int]:
        """The inputs that take more than one value here, a gap counting as a value."""
        lines = (np.nan_to_num(line[self.rows], nan=np.inf) for line in self.grown.data.x)
        return [place for place, values in enumerate(lines) if values.min() != values.max()]

    def candidate(self, place: int) -> Candidate:
        if place not in self._known:
            self._known[place] = _candidate(self.grown, self.rows, place)
        return self._known[place]

    @cached_property
    def in_tie_order(self) -> list[Candidate]:
        order = tie_order(self.grown.data.schema, self.grown.settings)
        return [self.candidate(place) for place in order if place in self.places]

    @cached_property
    def ranking(self) -> list[Candidate]:
        waiting = list(self.in_tie_order)
        scores = np.array([candidate.scores[candidate.best] for candidate in waiting])
        ranking = []
        while waiting:
            best = int(first_best(scores))
            ranking.append(waiting.pop(best))
            scores = np.delete(scores, best)
        return ranking

    @cached_property
    def ties(self) -> list[tuple[Candidate, int]]:
        """The winner, then every option that is as good."""
        winner = self.ranking[0]
        bar = winner.scores[winner.best] - TIE
        return [
            (candidate, option)
            for candidate in self.in_tie_order
            if candidate.scores[candidate.best] >= bar
            for option in candidate.equal_best[candidate.scores[candidate.equal_best] >= bar].tolist()
        ]


def _candidate(grown: GrownTree, rows: Ints, place: int) -> Candidate:
    data, settings = grown.data, grown.settings
    feature = data.schema.features[place]
    values, group = np.unique(data.x[place, rows], return_inverse=True)
    counts = data.class_counts(rows, group, len(values))
    gaps = None
    if np.isnan(values[-1]):
        values, counts, gaps = values[:-1], counts[:, :-1], counts[:, -1:]
    if settings.is_multiway and not feature.is_number:
        branches = counts if gaps is None else np.hstack([counts, gaps])
        gap_slot = np.array([NO_SLOT if gaps is None else len(feature.categories)])
        return Candidate(
            place, feature, settings, Test.EACH_VALUE, values, branches.T[:, :, None], np.array([0]), gap_slot
        )

    known = counts.sum(axis=1, keepdims=True)
    if feature.is_number:
        test, left = Test.THRESHOLD, np.cumsum(counts, axis=1)[:, :-1]
    else:  # of two values, the second against the rest is the same split as the first
        test, left = Test.ONE_VALUE, counts if len(values) > 2 else counts[:, :-1]
    options = _with_gaps(left, known - left, known, gaps, settings)
    return Candidate(place, feature, settings, test, values, *options)


def _with_gaps(
    left: Floats, right: Floats, known: Floats, gaps: Floats | None, settings: TreeSettings
) -> tuple[Floats, Ints, Ints]:
    """The counts, value and gap slot of each option, once the gaps are given their places."""
    value = np.arange(left.shape[1])
    if gaps is None:
        return np.array([left, right]), value, np.full(len(value), NO_SLOT)
    if settings.is_multiway:
        counts, gap_slot = np.array([left, right, gaps + 0 * left]), np.full(len(value), 2)
        alone = np.array([known, gaps, 0 * gaps])
    else:
        both_sides = np.stack([[left, right + gaps], [left + gaps, right]], axis=-1)
        counts = both_sides.reshape(2, len(left), 2 * len(value))
        value, gap_slot = np.repeat(value, 2), np.tile([1, 0], len(value))
        alone = np.array([known, gaps])
    return np.concatenate([alone, counts], axis=2), np.append(_GAPS_ALONE, value), np.append(1, gap_slot)
