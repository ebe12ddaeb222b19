"""Applies the rules of growth that need a node's descendants to be known."""

import numpy as np

from engine.arrays import BoolArray
from engine.models.tree.best_first import iter_best_first
from engine.models.tree.settings import TreeSettings
from engine.models.tree.structure import NodeReason, Tree

_MIN_ERROR_REDUCTION = 1e-3  # rows; as in C4.5


def postprocess_tree(tree: Tree, settings: TreeSettings) -> Tree:
    """Apply the leaf limit, and undo the splits that the settings count as useless."""
    if settings.max_leaves is not None:
        is_made = np.zeros(len(tree), np.bool_)
        is_made[[node for node, _n_leaves in iter_best_first(tree, settings.max_leaves)]] = True
        tree = tree.collapse(~is_made, NodeReason.LEAF_LIMIT)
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


def _mask_single_label_subtrees(tree: Tree) -> BoolArray:
    """Return a mask of the nodes whose descendants all have the node's own label."""
    differs = tree.label != tree.label[tree.parent]
    differs[0] = False
    agree: BoolArray = tree.sum_over_subtree(differs * 1.0) == differs
    return agree
