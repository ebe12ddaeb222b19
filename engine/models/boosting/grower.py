"""Grows one regression tree on binned features, a level at a time."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.boosting.binning import BinnedFeatures, PackedResiduals
from engine.models.boosting.search import GroupSearch, NodeTotals, SplitRules, Splits, find_best_splits
from engine.progress import Progress

_NOISE = 1e-12  # a gain below this share of the residuals' sum of squares is a rounding error


@dataclass(frozen=True, eq=False)
class ResidualTree:
    """A tree as it was grown. Its nodes are numbered breadth-first, and the arrays have an entry for each."""

    parent: IntArray
    depth: IntArray
    splits: list[tuple[IntArray, Splits]]  # each with the numbers of its nodes
    # The totals of the rows that end at the node, which are 0 for an inner node.
    sizes: FloatArray
    sums: FloatArray
    squares: FloatArray


def grow_residual_tree(
    binned: BinnedFeatures, residuals: FloatArray, max_depth: int, rules: SplitRules, progress: Progress
) -> tuple[ResidualTree, IntArray]:
    """Fit a tree to `residuals` by least squares, and return it with the leaf of each binned row.

    The residuals are those of the first rows. Any later rows are for validation, and only follow the splits.
    """
    n_rows = len(residuals)
    packed = PackedResiduals.from_residuals(residuals)
    squares = residuals * residuals
    node: IntArray = np.zeros(binned.bins.shape[1], np.intp)
    parents = [np.array([-1])]
    splits = []
    histograms = [group.histograms(slice(n_rows), None, packed.terms, 1) for group in binned.groups]
    level_squares = squares.sum(keepdims=True)
    min_gain = _NOISE * level_squares.item()
    has_penalties = not all(group.is_ordered for group in binned.groups)
    level_start = 0
    for depth in range(max_depth if binned.groups else 0):
        progress(0)
        level_end = level_start + len(parents[-1])
        sums = histograms[0][:, 0].sum(axis=1)
        totals = NodeTotals(packed.sizes(sums), packed.sums(sums), level_squares)
        searches = [
            GroupSearch(*pair, packed, totals, rules) for pair in zip(binned.groups, histograms, strict=True)
        ]
        found = find_best_splits(binned, searches, min_gain)
        if not found:
            break
        split_nodes = np.sort(np.concatenate([part.node for part in found]))
        splits += [(level_start + part.node, part) for part in found]
        parents.append(level_start + split_nodes.repeat(2))
        node = _descend(binned, node, found, split_nodes, range(level_start, level_end))
        level_start = level_end
        if depth + 1 < max_depth:
            if has_penalties:
                level_squares = np.bincount(node[:n_rows], squares)[level_start:]
            smaller = np.arange(0, 2 * len(split_nodes), 2)
            for part in found:
                smaller[split_nodes.searchsorted(part.node)] += part.is_right_smaller
            parent_histograms = [part[split_nodes] for part in histograms]
            histograms = _child_histograms(
                binned, parent_histograms, node[:n_rows], packed.terms, level_start, smaller
            )
    parent = np.concatenate(parents)
    depths = np.arange(len(parents)).repeat(list(map(len, parents)))
    leaf_totals = np.zeros((3, len(parent)))
    for row, terms in zip(leaf_totals, (np.ones(n_rows), residuals, squares), strict=True):
        np.add.at(row, node[:n_rows], terms)
    return ResidualTree(parent, depths, splits, *leaf_totals), node


def _descend(
    binned: BinnedFeatures, node: IntArray, found: list[Splits], split_nodes: IntArray, level: range
) -> IntArray:
    """Return each row's node after the level's splits. A row at a leaf stays there."""
    next_node = np.arange(level.stop).repeat(binned.width).reshape(level.stop, binned.width)
    feature = np.zeros(level.stop, np.intp)
    for part in found:
        left_child = level.stop + 2 * split_nodes.searchsorted(part.node)
        next_node[level.start + part.node, : part.goes_right.shape[1]] = left_child[:, None] + part.goes_right
        feature[level.start + part.node] = part.feature
    if level.stop == 1:
        return next_node.take(binned.bins[feature[0]])
    cells = (feature * len(node)).take(node)
    cells += np.arange(len(node))
    places = node * binned.width
    places += binned.bins.take(cells)
    return next_node.take(places)


def _child_histograms(
    binned: BinnedFeatures,
    parents: list[IntArray],
    node: IntArray,
    terms: IntArray,
    first_child: int,
    smaller: IntArray,
) -> list[IntArray]:
    """Return each group's histograms for the new level.

    Only the rows of the `smaller` of two siblings are summed. The other has the rest of their parent's.
    """
    n_pairs = len(smaller)
    is_summed = np.zeros(first_child + 2 * n_pairs, np.bool_)
    is_summed[first_child + smaller] = True
    rows = is_summed.take(node).nonzero()[0]
    pair = (node.take(rows) - first_child) >> 1
    terms = terms.take(rows)
    histograms: list[IntArray] = []
    for group, parent in zip(binned.groups, parents, strict=True):
        summed = group.histograms(rows, pair, terms, n_pairs)
        children = np.empty((2 * n_pairs, *parent.shape[1:]), np.int64)
        children[smaller] = summed
        children[smaller ^ 1] = parent - summed
        histograms.append(children)
    return histograms
