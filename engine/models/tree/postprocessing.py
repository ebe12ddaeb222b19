"""Applies the rules of growth that need a node's descendants to be known."""

import heapq

import numpy as np

from engine.arrays import BoolArray
from engine.models.tree.settings import TreeSettings
from engine.models.tree.structure import NodeReason, Tree

_MIN_ERROR_REDUCTION = 1e-3  # rows; as in C4.5


def postprocess_tree(tree: Tree, settings: TreeSettings) -> Tree:
    """Apply the leaf limit, and undo the splits that the settings count as useless."""
    if settings.max_leaves is not None:
        tree = tree.collapse(~_select_best_first(tree, settings.max_leaves), NodeReason.LEAF_LIMIT)
    if settings.collapse_same_label:
        tree = tree.collapse(
            _mask_single_label_subtrees(tree) & ~tree.is_protected, NodeReason.SAME_LABEL_LEAVES
        )
    if settings.collapse_unhelpful:
        error_reduction = tree.errors - tree.sum_over_subtree(tree.errors * tree.is_leaf)
        tree = tree.collapse(
            (error_reduction <= _MIN_ERROR_REDUCTION) & ~tree.is_protected, NodeReason.NO_ERROR_REDUCTION
        )
    return tree


def _select_best_first(tree: Tree, max_leaves: int) -> BoolArray:
    """Return a mask of the splits made if the leaf with the largest rows × gain is always split next."""
    improvement = tree.weighted_sizes * tree.gain
    relative_improvement = np.round(improvement / (improvement.max() or 1), 12)
    priority = np.where(tree.is_protected, -np.inf, -relative_improvement).tolist()
    is_made = np.zeros(len(tree), np.bool_)
    heap = [(priority[0], 0)]
    n_leaves = 1
    while heap:
        _priority, node = heapq.heappop(heap)
        children = tree.children(node)
        if children and (n_leaves + len(children) - 1 <= max_leaves or tree.is_protected[node]):
            is_made[node] = True
            n_leaves += len(children) - 1
            for child in children:
                heapq.heappush(heap, (priority[child], child))
    return is_made


def _mask_single_label_subtrees(tree: Tree) -> BoolArray:
    """Return a mask of the nodes whose descendants all have the node's own label."""
    differs = tree.label != tree.label[tree.parent]
    differs[0] = False
    agree: BoolArray = tree.sum_over_subtree(differs * 1.0) == differs
    return agree
