"""Best-first growth, in which the leaf with the largest rows × gain is always split next."""

import heapq
from collections.abc import Iterator

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.tree.structure import NodeArrays, Tree

_TIE_DECIMALS = 12
_MARGIN = 1e-9  # of the root's rows × impurity; wide enough for no tie to be ruled out


def iter_best_first(tree: Tree, max_leaves: float, root: int = 0) -> Iterator[tuple[int, int]]:
    """Yield the nodes that are split, in their order, each with the number of leaves after its split.

    The splits that a manual choice needs come first, and are made whatever the limit.
    """
    improvement = tree.weighted_sizes * tree.gain
    relative_improvement = np.round(improvement / (improvement.max() or 1), _TIE_DECIMALS)
    priority = np.where(tree.is_protected, -np.inf, -relative_improvement).tolist()
    heap = [(priority[root], root)]
    n_leaves = 1
    while heap:
        _priority, node = heapq.heappop(heap)
        children = tree.children(node)
        if children and (n_leaves + len(children) - 1 <= max_leaves or tree.is_protected[node]):
            n_leaves += len(children) - 1
            yield node, n_leaves
            for child in children:
                heapq.heappush(heap, (priority[child], child))


class BestFirstBound:
    """Rules out the nodes that best-first growth cannot reach, while two-way trees grow a level at a time.

    A split's rank is the least rows × gain on the path to it, including its own. Every split is made before
    any of a lower rank. So once a tree has enough splits to fill its leaf limit, the lowest of their ranks is
    a bar that any other split must reach.
    """

    def __init__(self, roots: NodeArrays, class_weights: FloatArray, max_leaves: int) -> None:
        self._class_weights = class_weights
        self._n_splits = max_leaves - 1
        self._margin = _MARGIN * self._sizes(roots) * roots.impurity
        self._ranks = [np.empty(0)] * len(roots)  # of each tree's best splits so far, highest first
        self._bar = np.full(len(roots), -np.inf)
        # These two have an entry for each node of the current level.
        self._root: IntArray = np.arange(len(roots))
        self._parent_rank = np.full(len(roots), np.inf)

    def mask_unreachable(self, nodes: NodeArrays) -> BoolArray:
        """Return a mask of the current level's nodes whose split could not be made, whatever it is."""
        highest_rank = np.minimum(self._parent_rank, self._sizes(nodes) * nodes.impurity)
        is_unreachable: BoolArray = highest_rank < (self._bar - self._margin)[self._root]
        return is_unreachable

    def descend(self, nodes: NodeArrays, children: NodeArrays) -> None:
        """Take in a level's splits, and move on to the children, whose parents are indices into `nodes`."""
        rank = np.minimum(self._parent_rank, self._sizes(nodes) * nodes.gain)
        is_split = nodes.split_kind > 0
        for root, earlier in enumerate(self._ranks):
            ranks = np.append(earlier, rank[is_split & (self._root == root)])
            self._ranks[root] = np.sort(ranks)[::-1][: self._n_splits]
            if len(ranks) >= self._n_splits:
                self._bar[root] = self._ranks[root][-1]
        self._root = self._root[children.parent]
        self._parent_rank = rank[children.parent]

    def _sizes(self, nodes: NodeArrays) -> FloatArray:
        return nodes.counts @ self._class_weights
