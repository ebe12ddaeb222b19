"""Finds the split of each node that most reduces the squared error of the residuals, from histograms."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import TIE_TOLERANCE, BoolArray, FloatArray, IntArray
from engine.models.boosting.binning import BinnedFeatures, FeatureGroup, PackedResiduals
from engine.models.tree.split import NO_BRANCH, SplitKind


@dataclass(frozen=True)
class SplitRules:
    """What a split must satisfy."""

    min_samples_leaf: int
    category_penalty: float


@dataclass(frozen=True, eq=False)
class NodeTotals:
    """The number of rows at each node of a level, and the sums of their residuals and of their squares."""

    sizes: FloatArray
    sums: FloatArray
    squares: FloatArray  # only the category penalty needs these

    @property
    def variances(self) -> FloatArray:
        """The sample variance of each node's residuals."""
        return np.maximum(self.squares - self.sums**2 / self.sizes, 0) / np.maximum(self.sizes - 1, 1)


@dataclass(frozen=True, eq=False)
class Splits:
    """Splits of nodes whose features are in one group. Each array has the splits first."""

    node: IntArray  # counted within the level
    feature: IntArray
    gain: FloatArray
    goes_right: BoolArray  # splits × bins
    is_right_smaller: BoolArray
    kind: IntArray
    missing_branch: IntArray  # NO_BRANCH if no row at the node has a missing value


class GroupSearch:
    """The gain of every cut of a group's features, at every node of a level.

    A cut divides the bins, taken in some order, into the first few and the rest. Numbers keep their order,
    with the missing values last and then first. Categories are ordered by their mean residual.
    """

    def __init__(
        self,
        group: FeatureGroup,
        histograms: IntArray,
        packing: PackedResiduals,
        totals: NodeTotals,
        rules: SplitRules,
    ) -> None:
        self.group = group
        self._histograms = histograms
        self._packing = packing
        self._totals = totals
        if group.is_ordered:
            left = histograms.cumsum(axis=2)
            if group.has_missing:
                left = np.concatenate([left, left[:, :, :-1] + histograms[:, :, -1:]], axis=2)
        else:
            counts = packing.sizes(histograms)
            means = np.where(counts, packing.sums(histograms) / np.maximum(counts, 1), np.inf)
            self._order = means.argsort(axis=2, kind="stable")
            left = np.take_along_axis(histograms, self._order, axis=2).cumsum(axis=2)
        self._gains = _compute_gains(packing.sums(left), packing.sizes(left), totals, rules.min_samples_leaf)
        self.best_gains: FloatArray = self._gains.max(axis=2)  # nodes × features
        self.penalties = np.zeros(self.best_gains.shape)
        if not group.is_ordered:
            # By chance alone, each further category explains about one variance of the residuals.
            n_further = np.maximum(np.count_nonzero(histograms, axis=2) - 2, 0)
            self.penalties = n_further * (rules.category_penalty * totals.variances[:, None])

    def splits(self, nodes: IntArray, positions: IntArray, is_category: BoolArray) -> Splits:
        """Return the best split at each of `nodes`, on the feature at that position in the group."""
        width = self.group.width
        gains = self.best_gains[nodes, positions]
        cut = (self._gains[nodes, positions] >= gains[:, None] * (1 - TIE_TOLERANCE)).argmax(axis=1)
        counts = self._packing.sizes(self._histograms[nodes, positions])
        goes_right = np.arange(width) > cut[:, None] % width
        if self.group.is_ordered:
            goes_right[:, -1] = cut < width
        else:
            np.put_along_axis(goes_right, self._order[nodes, positions], goes_right.copy(), axis=1)
        n_right = (counts * goes_right).sum(axis=1)
        sizes = self._totals.sizes[nodes]
        n_left = sizes - n_right
        n_missing = counts[:, -1]
        features = self.group.features[positions]
        is_subset = is_category[features]
        if is_subset.any():
            # The listed categories are the smaller side, so a new category goes with most of the rows.
            is_swapped = is_subset & (n_left > n_right)
            goes_right ^= is_swapped[:, None]
            n_left, n_right = np.where(is_swapped, (n_right, n_left), (n_left, n_right))
        if not self.group.is_ordered:
            goes_right |= counts == 0
        kind = np.where(is_subset, SplitKind.SUBSET.value, SplitKind.THRESHOLD.value)
        missing_branch = np.full(len(nodes), NO_BRANCH)
        if n_missing.any():
            isolates_missing = n_missing == np.where(goes_right[:, -1], n_right, n_left)
            n_right = np.where(isolates_missing, n_missing, n_right)
            goes_right[isolates_missing] = np.arange(width) == width - 1
            kind[isolates_missing] = SplitKind.MISSING_VS_REST
            missing_branch = np.where(n_missing, goes_right[:, -1], NO_BRANCH)
        is_right_smaller = 2 * n_right < sizes
        goes_right[:, -1] = np.where(n_missing, goes_right[:, -1], ~is_right_smaller)
        return Splits(nodes, features, gains, goes_right, is_right_smaller, kind, missing_branch)


def find_best_splits(
    binned: BinnedFeatures, searches: Sequence[GroupSearch], min_gain: float
) -> list[Splits]:
    """Return, by group, each node's best split if it gains enough. A tie goes to the first feature."""
    scores = np.zeros((len(searches[0].best_gains), len(binned.features)))
    for search in searches:
        scores[:, search.group.features] = search.best_gains - search.penalties
    best = scores.max(axis=1)
    feature = (scores >= best[:, None] * (1 - TIE_TOLERANCE)).argmax(axis=1)
    feature[best <= min_gain] = -1
    found = []
    for search in searches:
        nodes, positions = (feature[:, None] == search.group.features).nonzero()
        if len(nodes):
            found.append(search.splits(nodes, positions, binned.is_category))
    return found


def _compute_gains(
    left_sums: FloatArray, n_left: FloatArray, totals: NodeTotals, min_samples_leaf: int
) -> FloatArray:
    """Return the fall in squared error for each left side, or 0 where a side would have too few rows.

    With S the sum of the residuals, it is S²/n on the left plus that on the right less that of the node. The
    form used here is equal to it, and takes no difference of large numbers.
    """
    sizes = totals.sizes[:, None, None]
    gains: FloatArray = n_left * (totals.sums[:, None, None] / sizes)
    gains -= left_sums
    gains *= gains
    products = sizes - n_left
    products *= n_left
    # The product of the two sides' sizes grows with the smaller of them.
    smallest = np.where(sizes >= 2 * min_samples_leaf, min_samples_leaf * (sizes - min_samples_leaf), np.inf)
    products[products < smallest] = np.inf
    gains /= products
    gains *= sizes
    return gains
