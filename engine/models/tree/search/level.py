"""What the numeric and categorical split searches share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.tree.criterion import SCORE_TOLERANCE, Criterion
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
    totals: FloatArray  # (counts, nodes)

    @classmethod
    def from_samples(
        cls, data: Dataset, criterion: Criterion, samples: NodeSamples, n_nodes: int
    ) -> "TreeLevel":
        y = data.y[samples.rows]
        if not criterion.n_classes:
            _sizes, _mean, variance, y = compute_node_moments(y, samples, n_nodes)
            y /= np.sqrt(np.where(variance > 0, variance, 1))[samples.node]
        return cls(criterion, samples, y, criterion.count_by_group(y, samples.weights, samples.node, n_nodes))

    @property
    def n_nodes(self) -> int:
        return int(self.totals.shape[1])

    def select_nodes(self, nodes: IntArray) -> "TreeLevel":
        """Return a level of only these nodes, numbered from 0 again."""
        new_index = np.full(self.n_nodes, -1)
        new_index[nodes] = np.arange(len(nodes))
        node = new_index[self.samples.node]
        entries = np.flatnonzero(node >= 0)
        return TreeLevel(
            self.criterion, self.samples.moved_to(node).take(entries), self.y[entries], self.totals[:, nodes]
        )

    def count_by_group(self, group: IntArray, n_groups: int) -> FloatArray:
        return self.criterion.count_by_group(self.y, self.samples.weights, group, n_groups)

    def feature_blocks(self, n_features: int) -> Iterator[slice]:
        """Yield slices of the features, in blocks small enough to be searched together."""
        size = max(1, _CELLS_AT_A_TIME // (len(self.samples) * max(1, len(self.totals) // 4)))
        return (slice(start, min(start + size, n_features)) for start in range(0, n_features, size))


@dataclass(frozen=True, eq=False)
class SplitCandidates:
    """The searches fill this in with the best split of each feature at each node, as (features, nodes).

    A code is 0 for a missing value. Otherwise it is 1 + the category's index, or 1 + the number's rank among
    the feature's distinct values.
    """

    gain: FloatArray  # -inf where the feature has no split
    score: FloatArray
    varies: BoolArray  # missing counts as a value
    # This is a value on the first branch or the last below the threshold, or 0 for missing against the rest.
    code: IntArray
    next_code: IntArray  # the first value above the threshold
    missing_go_left: BoolArray
    # These are the feature, node and code of each member of a subset.
    subsets: list[tuple[IntArray, IntArray, IntArray]] = field(default_factory=list)

    @classmethod
    def empty(cls, n_features: int, n_nodes: int) -> "SplitCandidates":
        dtypes = (np.float64, np.float64, np.bool_, np.int32, np.int32, np.bool_)
        return cls(*(np.zeros((n_features, n_nodes), dtype) for dtype in dtypes))  # type: ignore[arg-type]


# A layout is one way to assign the rows to branches. It has a (counts, options) array for each branch.
BranchCounts = Sequence[FloatArray]


class BestOptions(NamedTuple):
    """The best option of each segment. The gain is -inf if there is no split."""

    gain: FloatArray
    score: FloatArray
    option: IntArray
    missing_go_left: BoolArray


@dataclass(frozen=True, eq=False)
class Segments:
    """A segment is one feature at one node. The options of all segments are concatenated along one axis."""

    criterion: Criterion
    starts: IntArray
    lengths: IntArray
    totals: FloatArray
    missing_counts: FloatArray | None = None  # the rows with a missing value, if they are on no branch

    def repeat_per_option(self, values: FloatArray) -> FloatArray:
        """Repeat each segment's value for each of its options."""
        return np.repeat(values, self.lengths, axis=-1)

    def find_best(
        self,
        layouts: Sequence[BranchCounts],
        possible: BoolArray,
        min_rows: FloatArray | float,
        has_threshold_penalty: bool = False,
    ) -> BestOptions:
        """Return the best `possible` option of each segment that gives two branches `min_rows` rows.

        A second layout, if given, has the missing values on the left. Ties go to the earliest option, and
        then to the first layout.
        """
        criterion = self.criterion
        allowed = [possible] * len(layouts)
        if np.any(min_rows):
            min_rows = min_rows if isinstance(min_rows, float | int) else self.repeat_per_option(min_rows)
            allowed = [possible & criterion.has_enough_rows(layout, min_rows) for layout in layouts]
        n_thresholds = (
            np.add.reduceat(np.any(allowed, axis=0), self.starts) if has_threshold_penalty else None
        )
        losses = [
            np.where(is_allowed, self._compute_loss(layout, n_thresholds), np.inf)
            for is_allowed, layout in zip(allowed, layouts, strict=True)
        ]
        loss = np.minimum(*losses) if len(losses) > 1 else losses[0]
        tolerance = (
            SCORE_TOLERANCE
            if criterion.settings.picks_thresholds_by_ratio
            else SCORE_TOLERANCE * criterion.weighted_size(self.totals)
        )
        limit = np.minimum.reduceat(loss, self.starts) + tolerance
        near_best = np.flatnonzero(loss <= self.repeat_per_option(limit))
        best = near_best[np.searchsorted(near_best, self.starts)]
        is_second_layout = losses[0][best] > limit
        branches = [
            np.where(is_second_layout, other[:, best], counts[:, best])
            for counts, other in zip(layouts[0], layouts[-1], strict=True)
        ]
        gain, score = criterion.score_splits(
            criterion.sum_branches(branches), self.totals, self.missing_counts, n_thresholds
        )
        has_split = limit < np.inf
        if has_threshold_penalty:
            has_split &= gain > SCORE_TOLERANCE
        return BestOptions(
            np.where(has_split, gain, -np.inf), np.where(has_split, score, -np.inf), best, is_second_layout
        )

    def _compute_loss(self, layout: BranchCounts, n_thresholds: IntArray | None) -> FloatArray:
        """Return a value for each option that is lowest for the best option of a segment."""
        criterion = self.criterion
        if not criterion.settings.picks_thresholds_by_ratio:
            # At one node the gain falls as the branches' cost rises, and that is cheaper to find.
            return sum(map(criterion.cost, layout[1:]), criterion.cost(layout[0]))
        shared_counts = None if self.missing_counts is None else self.repeat_per_option(self.missing_counts)
        n_thresholds = None if n_thresholds is None else np.repeat(n_thresholds, self.lengths)
        totals = self.repeat_per_option(self.totals)
        _gain, score = criterion.score_splits(
            criterion.sum_branches(layout), totals, shared_counts, n_thresholds
        )
        return -score
