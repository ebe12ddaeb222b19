"""Sends rows down a tree, a level at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.tree.criterion import Criterion
from engine.models.tree.node_samples import NodeSamples
from engine.models.tree.node_statistics import compute_node_statistics
from engine.models.tree.split import ALL_BRANCHES, NO_BRANCH
from engine.models.tree.structure import LEAF, Tree
from engine.preprocessing.dataset import Dataset


@dataclass(frozen=True, eq=False)
class TreeRouter:
    """Routes the cases in `x`, of shape (features, cases), through a tree."""

    tree: Tree
    x: FloatArray
    split_sources: IntArray  # see `Tree.split_sources`
    # If true, missing values are shared out as these rows divide, not as the training rows did.
    recomputes_shares: bool = False

    @classmethod
    def from_tree(cls, tree: Tree, x: FloatArray) -> "TreeRouter":
        return cls(tree, x, tree.split_sources())

    def descend(self, samples: NodeSamples) -> tuple[NodeSamples, NodeSamples]:
        """Return the entries one level down, and those that stop at a leaf or have no branch to take."""
        tree = self.tree
        sources = self.split_sources[samples.node]
        inner = np.flatnonzero(sources != LEAF)
        nodes = sources[inner]
        child = np.full(len(samples), NO_BRANCH)
        child[inner] = tree.next_nodes(nodes, self.x[tree.feature[nodes], samples.rows[inner]])
        onward = samples.moved_to(child).where(child >= 0)
        if tree.distributes_missing:
            shared = samples.moved_to(sources).where(child == ALL_BRANCHES)
            if len(shared):
                sizes = (
                    np.bincount(onward.node, onward.effective_weights, len(tree))
                    if self.recomputes_shares
                    else tree.row_counts
                )
                parts = shared.distribute_to_children(tree.child_starts, sizes.astype(np.float64, copy=False))
                onward = NodeSamples.concatenate([onward, parts])
        return onward, samples.where(child == NO_BRANCH)

    def iter_levels(self, samples: NodeSamples) -> Iterator[tuple[NodeSamples, NodeSamples]]:
        """Yield, for each depth, the entries that reach it and those of them that stop there."""
        while len(samples):
            onward, resting = self.descend(samples)
            yield samples, resting
            samples = onward

    def route_to_ends(self, samples: NodeSamples) -> NodeSamples:
        """Return the entries at the nodes where they stop."""
        return NodeSamples.concatenate(
            [resting for _reaching, resting in self.iter_levels(samples)] or [samples]
        )


def route_cases(tree: Tree, x: FloatArray, weights: FloatArray | None = None) -> NodeSamples:
    """Return the node at which each case of `x`, or each part of a case, stops."""
    return TreeRouter.from_tree(tree, x).route_to_ends(NodeSamples.at_root(x.shape[1], weights))


def recompute_node_statistics(tree: Tree, data: Dataset, criterion: Criterion) -> Tree:
    """Return the tree with the counts and predictions that `data` gives it, as after subtree raising."""
    router = TreeRouter(tree, data.x, tree.split_sources(), recomputes_shares=True)
    levels = router.iter_levels(NodeSamples.at_root(len(data), data.weights))
    samples = NodeSamples.concatenate([reaching for reaching, _resting in levels])
    tree = replace(tree, **compute_node_statistics(data, criterion, samples, len(tree))._asdict())
    missing_branch = tree.missing_branch.copy()
    nodes_with_missing = samples.node[np.isnan(data.x[tree.feature[samples.node], samples.rows])]
    missing_branch[nodes_with_missing] = tree.effective_missing_branch[nodes_with_missing]
    return replace(tree, label=tree.label[tree.predicting_node], missing_branch=missing_branch)
