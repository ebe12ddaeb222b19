"""Sending rows down a tree, a level at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.dataset import Dataset
from engine.methods.trees.flow import Flow
from engine.methods.trees.node_summary import summary
from engine.methods.trees.scoring import Measure
from engine.methods.trees.split import NO_SLOT, SHARED
from engine.methods.trees.tree import LEAF, Tree


@dataclass(frozen=True, eq=False)
class Router:
    tree: Tree
    x: Floats
    asks: Ints  # whose question each node asks
    learns_shares: bool = False  # share gaps as these rows' own values fall, not as the training rows' did

    @classmethod
    def of(cls, tree: Tree, x: Floats) -> "Router":
        return cls(tree, x, tree.own_questions())

    def step(self, flow: Flow) -> tuple[Flow, Flow]:
        """The entries one level further down, and those that rest: at a leaf, or for want of a branch."""
        tree, asked = self.tree, self.asks[flow.node]
        inner = np.flatnonzero(asked != LEAF)
        nodes = asked[inner]
        child = np.full(len(flow), NO_SLOT)
        child[inner] = tree.next_nodes(nodes, self.x[tree.feature[nodes], flow.rows[inner]])
        onward = flow.at(child).where(child >= 0)
        if tree.shares_gaps and len(gaps := flow.at(asked).where(child == SHARED)):
            sizes = np.bincount(onward.node, onward.amounts, len(tree)) if self.learns_shares else tree.rows
            onward = Flow.joined(
                [onward, gaps.shared_out(tree.child_starts, sizes.astype(np.float64, copy=False))]
            )
        return onward, flow.where(child == NO_SLOT)

    def levels(self, flow: Flow) -> Iterator[tuple[Flow, Flow]]:
        """At each depth: the entries that reach it, and those of them that rest there."""
        while len(flow):
            onward, resting = self.step(flow)
            yield flow, resting
            flow = onward

    def ends(self, flow: Flow) -> Flow:
        return Flow.joined([resting for _reaching, resting in self.levels(flow)] or [flow])


def ends_of(tree: Tree, x: Floats, weights: Floats | None = None) -> Flow:
    """Where each case, or each part of it, comes to rest."""
    return Router.of(tree, x).ends(Flow.at_root(x.shape[1], weights))


def recounted(tree: Tree, data: Dataset, measure: Measure) -> Tree:
    """The tree with the counts and answers that its rows give it, as after a branch is raised."""
    router = Router(tree, data.x, tree.own_questions(), learns_shares=True)
    flow = Flow.joined(
        [reaching for reaching, _resting in router.levels(Flow.at_root(len(data), data.weights))]
    )
    tree = replace(tree, **summary(data, measure, flow, len(tree))._asdict())
    gap_slot = tree.gap_slot.copy()
    met_gap = flow.node[np.isnan(data.x[tree.feature[flow.node], flow.rows])]
    gap_slot[met_gap] = tree.slot_of_gaps[met_gap]
    return replace(tree, label=tree.label[tree.answering], gap_slot=gap_slot)
