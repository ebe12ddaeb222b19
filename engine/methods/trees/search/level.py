"""What the searches for number splits and category splits share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.features.dataset import Dataset
from engine.methods.trees.flow import Flow
from engine.methods.trees.node_summary import moments
from engine.methods.trees.scoring import TIE, Measure

_CELLS_AT_A_TIME = 1 << 16  # blocks of this size stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Level:
    """The nodes of one depth that may still be split, numbered from 0, and their rows."""

    measure: Measure
    flow: Flow
    y: Floats  # each entry's class, or its z-score at its node, so that ties do not depend on units
    totals: Floats  # a tally for each node

    @classmethod
    def of(cls, data: Dataset, measure: Measure, flow: Flow, width: int) -> "Level":
        y = data.y[flow.rows]
        if not measure.classes:
            _sizes, _mean, variance, y = moments(y, flow, width)
            y /= np.sqrt(np.where(variance > 0, variance, 1))[flow.node]
        return cls(measure, flow, y, measure.tallied(y, flow.weights, flow.node, width))

    @property
    def width(self) -> int:
        return int(self.totals.shape[1])

    def at_nodes(self, nodes: Ints) -> "Level":
        """Some of the nodes, numbered afresh."""
        place = np.full(self.width, -1)
        place[nodes] = np.arange(len(nodes))
        node = place[self.flow.node]
        entries = np.flatnonzero(node >= 0)
        return Level(self.measure, self.flow.at(node).take(entries), self.y[entries], self.totals[:, nodes])

    def tallied(self, group: Ints, groups: int) -> Floats:
        return self.measure.tallied(self.y, self.flow.weights, group, groups)

    def blocks(self, columns: int) -> Iterator[slice]:
        """The columns in batches that are searched together."""
        size = max(1, _CELLS_AT_A_TIME // (len(self.flow) * max(1, len(self.totals) // 4)))
        return (slice(start, min(start + size, columns)) for start in range(0, columns, size))


@dataclass(frozen=True, eq=False)
class Offers:
    """The best split of each column at each node, as columns × nodes. The searches fill it in.

    A code is 0 for a gap, else 1 + a category's place or 1 + a number's rank among the column's values.
    """

    gain: Floats  # -inf where the column offers no split
    score: Floats
    varies: Flags  # a gap counts as a value
    code: Ints  # a value of the first branch, or the last below the threshold; 0 for gaps against the rest
    next_code: Ints  # the first value above the threshold
    gaps_go_left: Flags
    subsets: list[tuple[Ints, Ints, Ints]] = field(default_factory=list)  # column, node and code of members

    @classmethod
    def empty(cls, columns: int, nodes: int) -> "Offers":
        kinds = (np.float64, np.float64, np.bool_, np.int32, np.int32, np.bool_)
        return cls(*(np.zeros((columns, nodes), kind) for kind in kinds))  # type: ignore[arg-type]


Layout = Sequence[Floats]  # a way to share the rows out: for each branch, a tally for each option


class Best(NamedTuple):
    gain: Floats
    score: Floats
    option: Ints
    is_second_layout: Flags


@dataclass(frozen=True, eq=False)
class Segments:
    """A segment is one column at one node. The options of all segments stand in one row."""

    measure: Measure
    starts: Ints
    lengths: Ints
    totals: Floats
    shared: Floats | None = None  # the rows with a gap, where they are on no branch

    def spread(self, values: Floats) -> Floats:
        """Each segment's value, for each of its options."""
        return np.repeat(values, self.lengths, axis=-1)

    def best(
        self, layouts: Sequence[Layout], possible: Flags, least: Floats | float, pays_for_cuts: bool = False
    ) -> Best:
        """Of equal options the earliest wins, and of equal layouts the first."""
        measure = self.measure
        allowed = [possible] * len(layouts)
        if np.any(least):
            least = least if isinstance(least, float | int) else self.spread(least)
            allowed = [possible & measure.has_enough(layout, least) for layout in layouts]
        cuts = np.add.reduceat(np.any(allowed, axis=0), self.starts) if pays_for_cuts else None
        faults = [
            np.where(legal, self._fault(layout, cuts), np.inf)
            for legal, layout in zip(allowed, layouts, strict=True)
        ]
        fault = np.minimum(*faults) if len(faults) > 1 else faults[0]
        slack = TIE if measure.settings.cuts_by_ratio else TIE * measure.size(self.totals)
        bar = np.minimum.reduceat(fault, self.starts) + slack
        good = np.flatnonzero(fault <= self.spread(bar))
        best = good[np.searchsorted(good, self.starts)]
        second = faults[0][best] > bar
        branches = [
            np.where(second, other[:, best], counts[:, best])
            for counts, other in zip(layouts[0], layouts[-1], strict=True)
        ]
        gain, score = measure.judged(measure.sums(branches), self.totals, self.shared, cuts)
        offered = (bar < np.inf) & (gain > TIE) if pays_for_cuts else bar < np.inf
        return Best(np.where(offered, gain, -np.inf), np.where(offered, score, -np.inf), best, second)

    def _fault(self, layout: Layout, cuts: Ints | None) -> Floats:
        measure = self.measure
        if not measure.settings.cuts_by_ratio:
            # At one node the gain falls as the branches' cost rises, and that is cheaper to find.
            return sum(map(measure.cost, layout[1:]), measure.cost(layout[0]))
        shared = None if self.shared is None else self.spread(self.shared)
        cuts = None if cuts is None else np.repeat(cuts, self.lengths)
        return -measure.judged(measure.sums(layout), self.spread(self.totals), shared, cuts)[1]
