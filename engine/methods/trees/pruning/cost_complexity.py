"""Weakest-link pruning: ever smaller trees, and the choice of one."""

import heapq
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.dataset import Dataset
from engine.methods.trees.grower import grow
from engine.methods.trees.pruning.log import Log
from engine.methods.trees.pruning.validation import Losses
from engine.methods.trees.scoring import TIE
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.tree import Tree
from engine.progress import Progress, part
from engine.sampling.folds import stratified_folds


def leaf_costs(tree: Tree, settings: TreeSettings) -> Floats:
    """R(t) of each node, times the size of the root."""
    if settings.cost == "error":
        return tree.errors
    if settings.cost == "impurity":
        return tree.sizes * tree.impurity
    costs: Floats = tree.sizes - np.square(tree.weighted_counts).sum(axis=1) / np.where(
        tree.sizes, tree.sizes, 1
    )
    return costs


@dataclass(frozen=True, eq=False)
class TreeSequence:
    """Tree k is the full tree after k turns of the log."""

    tree: Tree
    log: Log

    @classmethod
    def of(cls, tree: Tree, settings: TreeSettings) -> "TreeSequence":
        costs = leaf_costs(tree, settings) / tree.sizes[0]
        tie = TIE * costs[0]
        nodes, alpha, saving = _weakest_links(tree, costs, tie)
        rank = np.cumsum(np.diff(alpha, prepend=-np.inf) > tie) - 1  # equally weak links share one
        order = np.lexsort((nodes, rank))
        nodes, as_leaf = nodes[order], costs[nodes[order]]
        turn = rank if settings.weakest_tie == "all" else np.arange(len(nodes))
        alpha = np.append(0, alpha[np.unique(turn, return_index=True)[1]])
        log = Log.of(nodes, [True] * len(nodes), as_leaf, as_leaf - saving[order])
        return cls(tree, replace(log, turn=turn, alpha=np.where(alpha > tie, alpha, 0)))

    @cached_property
    def inner_until(self) -> Ints:
        """For each node, the first tree in which it is a leaf or is gone."""
        until = np.where(self.tree.is_leaf, 0, self.log.turns + 1)
        until[self.log.node] = self.log.turn + 1
        for level in self.tree.levels[1:]:
            until[level] = np.minimum(until[level], until[self.tree.parent[level]])
        return until

    def totals(self, as_leaf: Floats, at_rest: Floats | float = 0.0) -> Floats:
        """For each tree, the sum of `as_leaf` over its leaves, and of `at_rest` over its inner nodes."""
        change = at_rest + self.tree.of_children(as_leaf) - as_leaf
        by_tree = np.bincount(self.inner_until, change, self.log.turns + 2)
        totals: Floats = as_leaf[0] + np.cumsum(by_tree[:0:-1])[::-1]
        return np.where(totals > TIE * as_leaf[0], totals, 0)

    @cached_property
    def leaves(self) -> Ints:
        return self.totals(np.ones(len(self.tree))).round().astype(np.intp)

    def tested_loss(self, tested: Dataset) -> Floats:
        losses = Losses.of(self.tree, tested)
        loss: Floats = self.totals(losses.as_leaf, losses.at_rest) / losses.reaching[0]
        return loss

    def at(self, alpha: Floats | float) -> Ints:
        """The smallest tree that is best at each α."""
        places: Ints = np.searchsorted(self.log.alpha, np.multiply(alpha, 1 + 1e-9), side="right") - 1
        return places


def cost_complexity_log(
    tree: Tree, data: Dataset, held_out: Dataset | None, settings: TreeSettings, progress: Progress
) -> Log:
    sequence = TreeSequence.of(tree, settings)
    log = sequence.log
    if settings.choose_by == "alpha":
        return replace(log, chosen=sequence.at(np.array([settings.alpha])))
    if settings.choose_by == "leaves":
        too_large = np.count_nonzero(sequence.leaves > settings.pruned_leaves)
        return replace(log, chosen=np.array([min(too_large, log.turns)]))
    if held_out is not None:
        log = replace(log, tested_loss=sequence.tested_loss(held_out))
    elif log.turns:
        losses = _cross_validated(log.alpha, data, settings, progress)
        standard_error = losses.std(axis=0, ddof=1) / np.sqrt(len(losses))
        log = replace(log, tested_loss=losses.mean(axis=0), standard_error=standard_error)
    else:
        return replace(log, chosen=np.array([0]))
    best = last_within(log.tested_loss, log.tested_loss.min())
    if settings.choose_by == "one_se":
        best = last_within(log.tested_loss, log.tested_loss[best] + log.standard_error[best])
    return replace(log, chosen=np.array([best]))


def last_within(losses: Floats, bar: float) -> int:
    return int(np.flatnonzero(losses <= bar + TIE * losses.max())[-1])


def _cross_validated(alpha: Floats, data: Dataset, settings: TreeSettings, progress: Progress) -> Floats:
    """Folds × trees. A tree is stood in for by the fold's tree at the geometric middle of its range of α."""
    typical = np.append(np.sqrt(alpha[:-1]) * np.sqrt(alpha[1:]), np.inf)
    folds = min(settings.pruning_folds, len(data))
    fold = stratified_folds(data.strata, folds, data.seed)
    losses = []
    for turn in range(folds):
        training = data.take(np.flatnonzero(fold != turn))
        tree = grow(training, settings, part(progress, turn / folds, (turn + 1) / folds))
        sequence = TreeSequence.of(tree, settings)
        losses.append(sequence.tested_loss(data.take(np.flatnonzero(fold == turn)))[sequence.at(typical)])
    return np.array(losses)


_Link = tuple[float, int, float, int]  # −α, its node, the cost that it saves, and the leaves that it adds


def _weakest_links(tree: Tree, costs: Floats, tie: float) -> tuple[Ints, Floats, Floats]:
    """The nodes that get cut, weakest first, each with its α and saving at that time.

    A link that is no weaker than the node above it never gets a turn: it goes when that node does.
    """
    savings = np.maximum(costs - tree.of_children(costs), 0).tolist()
    added, parents = (np.diff(tree.child_starts) - 1).tolist(), tree.parent.tolist()
    below: dict[int, list[_Link]] = {}
    for node in np.flatnonzero(~tree.is_leaf & ~tree.is_protected)[::-1].tolist():
        links, saving, leaves = below.pop(node, []), savings[node], added[node]
        while links and -links[0][0] >= saving / leaves - tie:
            _alpha, _node, its_saving, its_leaves = heapq.heappop(links)
            saving, leaves = saving + its_saving, leaves + its_leaves
        heapq.heappush(links, (-saving / leaves, node, saving, leaves))
        fewer, more = sorted((links, below.get(parents[node], [])), key=len)
        for link in fewer:
            heapq.heappush(more, link)
        below[parents[node]] = more
    found = np.array(sorted((link for links in below.values() for link in links), reverse=True)).reshape(
        -1, 4
    )
    return found[:, 1].astype(np.intp), -found[:, 0], found[:, 2]
