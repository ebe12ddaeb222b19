"""Sending rows down a tree, a level at a time."""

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
    tree: Tree
    x: FloatArray
    split_sources: IntArray  # whose question each node asks
    recomputes_shares: bool = (
        False  # share gaps as these rows' own values fall, not as the training rows' did
    )

    @classmethod
    def from_tree(cls, tree: Tree, x: FloatArray) -> "TreeRouter":
        return cls(tree, x, tree.split_sources())

    def descend(self, flow: NodeSamples) -> tuple[NodeSamples, NodeSamples]:
        """The entries one level further down, and those that rest: at a leaf, or for want of a branch."""
        tree, asked = self.tree, self.split_sources[flow.node]
        inner = np.flatnonzero(asked != LEAF)
        nodes = asked[inner]
        child = np.full(len(flow), NO_BRANCH)
        child[inner] = tree.next_nodes(nodes, self.x[tree.feature[nodes], flow.rows[inner]])
        onward = flow.moved_to(child).where(child >= 0)
        if tree.distributes_missing and len(gaps := flow.moved_to(asked).where(child == ALL_BRANCHES)):
            sizes = (
                np.bincount(onward.node, onward.effective_weights, len(tree))
                if self.recomputes_shares
                else tree.row_counts
            )
            onward = NodeSamples.concatenate(
                [onward, gaps.distribute_to_children(tree.child_starts, sizes.astype(np.float64, copy=False))]
            )
        return onward, flow.where(child == NO_BRANCH)

    def iter_levels(self, flow: NodeSamples) -> Iterator[tuple[NodeSamples, NodeSamples]]:
        """At each depth: the entries that reach it, and those of them that rest there."""
        while len(flow):
            onward, resting = self.descend(flow)
            yield flow, resting
            flow = onward

    def route_to_ends(self, flow: NodeSamples) -> NodeSamples:
        return NodeSamples.concatenate([resting for _reaching, resting in self.iter_levels(flow)] or [flow])


def route_cases(tree: Tree, x: FloatArray, weights: FloatArray | None = None) -> NodeSamples:
    """Where each case, or each part of it, comes to rest."""
    return TreeRouter.from_tree(tree, x).route_to_ends(NodeSamples.at_root(x.shape[1], weights))


def recompute_node_statistics(tree: Tree, data: Dataset, measure: Criterion) -> Tree:
    """The tree with the counts and answers that its rows give it, as after a branch is raised."""
    router = TreeRouter(tree, data.x, tree.split_sources(), recomputes_shares=True)
    flow = NodeSamples.concatenate(
        [reaching for reaching, _resting in router.iter_levels(NodeSamples.at_root(len(data), data.weights))]
    )
    tree = replace(tree, **compute_node_statistics(data, measure, flow, len(tree))._asdict())
    gap_slot = tree.missing_branch.copy()
    met_gap = flow.node[np.isnan(data.x[tree.feature[flow.node], flow.rows])]
    gap_slot[met_gap] = tree.effective_missing_branch[met_gap]
    return replace(tree, label=tree.label[tree.predicting_node], missing_branch=gap_slot)
