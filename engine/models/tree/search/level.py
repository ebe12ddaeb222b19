"""What the searches for number splits and category splits share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.tree.criterion import TIE_TOLERANCE, Criterion
from engine.models.tree.node_samples import NodeSamples
from engine.models.tree.node_statistics import compute_node_moments
from engine.preprocessing.dataset import Dataset

_CELLS_AT_A_TIME = 1 << 16  # blocks of this size stay in the processor's cache


@dataclass(frozen=True, eq=False)
class TreeLevel:
    """The nodes of one depth that may still be split, numbered from 0, and their rows."""

    criterion: Criterion
    samples: NodeSamples
    y: FloatArray  # each entry's class, or its z-score at its node, so that ties do not depend on units
    totals: FloatArray  # a tally for each node

    @classmethod
    def from_samples(cls, data: Dataset, measure: Criterion, flow: NodeSamples, width: int) -> "TreeLevel":
        y = data.y[flow.rows]
        if not measure.n_classes:
            _sizes, _mean, variance, y = compute_node_moments(y, flow, width)
            y /= np.sqrt(np.where(variance > 0, variance, 1))[flow.node]
        return cls(measure, flow, y, measure.count_by_group(y, flow.weights, flow.node, width))

    @property
    def n_nodes(self) -> int:
        return int(self.totals.shape[1])

    def select_nodes(self, nodes: IntArray) -> "TreeLevel":
        """Some of the nodes, numbered afresh."""
        place = np.full(self.n_nodes, -1)
        place[nodes] = np.arange(len(nodes))
        node = place[self.samples.node]
        entries = np.flatnonzero(node >= 0)
        return TreeLevel(
            self.criterion, self.samples.moved_to(node).take(entries), self.y[entries], self.totals[:, nodes]
        )

    def count_by_group(self, group: IntArray, groups: int) -> FloatArray:
        return self.criterion.count_by_group(self.y, self.samples.weights, group, groups)

    def feature_blocks(self, columns: int) -> Iterator[slice]:
        """The columns in batches that are searched together."""
        size = max(1, _CELLS_AT_A_TIME // (len(self.samples) * max(1, len(self.totals) // 4)))
        return (slice(start, min(start + size, columns)) for start in range(0, columns, size))


@dataclass(frozen=True, eq=False)
class SplitCandidates:
    """The best split of each column at each node, as columns × nodes. The searches fill it in.

    A code is 0 for a gap, else 1 + a category's place or 1 + a number's rank among the column's values.
    """

    gain: FloatArray  # -inf where the column offers no split
    score: FloatArray
    varies: BoolArray  # a gap counts as a value
    code: (
        IntArray  # a value of the first branch, or the last below the threshold; 0 for gaps against the rest
    )
    next_code: IntArray  # the first value above the threshold
    missing_go_left: BoolArray
    subsets: list[tuple[IntArray, IntArray, IntArray]] = field(
        default_factory=list
    )  # column, node and code of members

    @classmethod
    def empty(cls, columns: int, nodes: int) -> "SplitCandidates":
        kinds = (np.float64, np.float64, np.bool_, np.int32, np.int32, np.bool_)
        return cls(*(np.zeros((columns, nodes), kind) for kind in kinds))  # type: ignore[arg-type]


BranchCounts = Sequence[FloatArray]  # a way to share the rows out: for each branch, a tally for each option


class BestOptions(NamedTuple):
    gain: FloatArray
    score: FloatArray
    option: IntArray
    missing_go_left: BoolArray


@dataclass(frozen=True, eq=False)
class Segments:
    """A segment is one column at one node. The options of all segments stand in one row."""

    criterion: Criterion
    starts: IntArray
    lengths: IntArray
    totals: FloatArray
    missing_counts: FloatArray | None = None  # the rows with a gap, where they are on no branch

    def repeat_per_option(self, values: FloatArray) -> FloatArray:
        """Each segment's value, for each of its options."""
        return np.repeat(values, self.lengths, axis=-1)

    def find_best(
        self,
        layouts: Sequence[BranchCounts],
        possible: BoolArray,
        least: FloatArray | float,
        pays_for_cuts: bool = False,
    ) -> BestOptions:
        """Of equal options the earliest wins, and of equal layouts the first."""
        measure = self.criterion
        allowed = [possible] * len(layouts)
        if np.any(least):
            least = least if isinstance(least, float | int) else self.repeat_per_option(least)
            allowed = [possible & measure.has_enough_rows(layout, least) for layout in layouts]
        cuts = np.add.reduceat(np.any(allowed, axis=0), self.starts) if pays_for_cuts else None
        faults = [
            np.where(legal, self._fault(layout, cuts), np.inf)
            for legal, layout in zip(allowed, layouts, strict=True)
        ]
        fault = np.minimum(*faults) if len(faults) > 1 else faults[0]
        slack = (
            TIE_TOLERANCE
            if measure.settings.picks_thresholds_by_ratio
            else TIE_TOLERANCE * measure.weighted_size(self.totals)
        )
        bar = np.minimum.reduceat(fault, self.starts) + slack
        good = np.flatnonzero(fault <= self.repeat_per_option(bar))
        best = good[np.searchsorted(good, self.starts)]
        second = faults[0][best] > bar
        branches = [
            np.where(second, other[:, best], counts[:, best])
            for counts, other in zip(layouts[0], layouts[-1], strict=True)
        ]
        gain, score = measure.score_splits(
            measure.sum_branches(branches), self.totals, self.missing_counts, cuts
        )
        offered = (bar < np.inf) & (gain > TIE_TOLERANCE) if pays_for_cuts else bar < np.inf
        return BestOptions(np.where(offered, gain, -np.inf), np.where(offered, score, -np.inf), best, second)

    def _fault(self, layout: BranchCounts, cuts: IntArray | None) -> FloatArray:
        measure = self.criterion
        if not measure.settings.picks_thresholds_by_ratio:
            # At one node the gain falls as the branches' cost rises, and that is cheaper to find.
            return sum(map(measure.cost, layout[1:]), measure.cost(layout[0]))
        shared = None if self.missing_counts is None else self.repeat_per_option(self.missing_counts)
        cuts = None if cuts is None else np.repeat(cuts, self.lengths)
        return -measure.score_splits(
            measure.sum_branches(layout), self.repeat_per_option(self.totals), shared, cuts
        )[1]
