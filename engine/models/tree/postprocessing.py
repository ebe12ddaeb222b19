"""The rules of growth that can only be applied once the nodes below are known."""

import heapq

import numpy as np

from engine.arrays import BoolArray
from engine.models.tree.settings import TreeSettings
from engine.models.tree.structure import NodeReason, Tree

_LEAST_MENDING = 1e-3  # rows; as in C4.5


def postprocess_tree(tree: Tree, settings: TreeSettings) -> Tree:
    if settings.max_leaves is not None:
        tree = tree.collapse(~_best_splits(tree, settings.max_leaves), NodeReason.LEAF_LIMIT)
    if settings.collapse_same_label:
        tree = tree.collapse(_leaves_agree(tree) & ~tree.is_protected, NodeReason.SAME_LABEL_LEAVES)
    if settings.collapse_unhelpful:
        mended = tree.errors - tree.sum_over_subtree(tree.errors * tree.is_leaf)
        tree = tree.collapse((mended <= _LEAST_MENDING) & ~tree.is_protected, NodeReason.NO_ERROR_REDUCTION)
    return tree


def _best_splits(tree: Tree, most_leaves: int) -> BoolArray:
    """The splits that are made if the leaf with the largest rows × gain is always split next."""
    worth = tree.weighted_sizes * tree.gain
    urgency = np.where(tree.is_protected, -np.inf, -np.round(worth / (worth.max() or 1), 12)).tolist()
    is_made = np.zeros(len(tree), np.bool_)
    waiting, leaves = [(urgency[0], 0)], 1
    while waiting:
        _urgency, node = heapq.heappop(waiting)
        children = tree.children(node)
        if children and (leaves + len(children) - 1 <= most_leaves or tree.is_protected[node]):
            is_made[node] = True
            leaves += len(children) - 1
            for child in children:
                heapq.heappush(waiting, (urgency[child], child))
    return is_made


def _leaves_agree(tree: Tree) -> BoolArray:
    differs = tree.label != tree.label[tree.parent]
    differs[0] = False
    agree: BoolArray = tree.sum_over_subtree(differs * 1.0) == differs
    return agree
