"""Weakest-link pruning: ever smaller trees, and the choice of one."""

import heapq
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.tree.criterion import TIE_TOLERANCE
from engine.models.tree.grower import grow_tree
from engine.models.tree.pruning.log import PruningLog
from engine.models.tree.pruning.validation import NodeLosses
from engine.models.tree.settings import TreeSettings
from engine.models.tree.structure import Tree
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.sampling import stratified_folds
from engine.progress import Progress, sub_progress


def compute_leaf_costs(tree: Tree, settings: TreeSettings) -> FloatArray:
    """R(t) of each node, times the size of the root."""
    if settings.cost == "error":
        return tree.errors
    if settings.cost == "impurity":
        return tree.weighted_sizes * tree.impurity
    costs: FloatArray = tree.weighted_sizes - np.square(tree.weighted_counts).sum(axis=1) / np.where(
        tree.weighted_sizes, tree.weighted_sizes, 1
    )
    return costs


@dataclass(frozen=True, eq=False)
class PruningPath:
    """Tree k is the full tree after k turns of the log."""

    tree: Tree
    log: PruningLog

    @classmethod
    def from_tree(cls, tree: Tree, settings: TreeSettings) -> "PruningPath":
        costs = compute_leaf_costs(tree, settings) / tree.weighted_sizes[0]
        tie = TIE_TOLERANCE * costs[0]
        nodes, alpha, saving = _weakest_links(tree, costs, tie)
        rank = np.cumsum(np.diff(alpha, prepend=-np.inf) > tie) - 1  # equally weak links share one
        order = np.lexsort((nodes, rank))
        nodes, as_leaf = nodes[order], costs[nodes[order]]
        turn = rank if settings.weakest_tie == "all" else np.arange(len(nodes))
        alpha = np.append(0, alpha[np.unique(turn, return_index=True)[1]])
        log = PruningLog.from_decisions(nodes, [True] * len(nodes), as_leaf, as_leaf - saving[order])
        return cls(tree, replace(log, iteration=turn, alpha=np.where(alpha > tie, alpha, 0)))

    @cached_property
    def pruned_at(self) -> IntArray:
        """For each node, the first tree in which it is a leaf or is gone."""
        until = np.where(self.tree.is_leaf, 0, self.log.n_iterations + 1)
        until[self.log.node] = self.log.iteration + 1
        for level in self.tree.levels[1:]:
            until[level] = np.minimum(until[level], until[self.tree.parent[level]])
        return until

    def sum_per_tree(self, as_leaf: FloatArray, at_rest: FloatArray | float = 0.0) -> FloatArray:
        """For each tree, the sum of `as_leaf` over its leaves, and of `at_rest` over its inner nodes."""
        change = at_rest + self.tree.sum_over_children(as_leaf) - as_leaf
        by_tree = np.bincount(self.pruned_at, change, self.log.n_iterations + 2)
        totals: FloatArray = as_leaf[0] + np.cumsum(by_tree[:0:-1])[::-1]
        return np.where(totals > TIE_TOLERANCE * as_leaf[0], totals, 0)

    @cached_property
    def leaf_counts(self) -> IntArray:
        return self.sum_per_tree(np.ones(len(self.tree))).round().astype(np.intp)

    def validation_loss(self, tested: Dataset) -> FloatArray:
        losses = NodeLosses.compute(self.tree, tested)
        loss: FloatArray = (
            self.sum_per_tree(losses.leaf_loss, losses.stopped_loss) / losses.reaching_weight[0]
        )
        return loss

    def index_for_alpha(self, alpha: FloatArray | float) -> IntArray:
        """The smallest tree that is best at each α."""
        places: IntArray = np.searchsorted(self.log.alpha, np.multiply(alpha, 1 + 1e-9), side="right") - 1
        return places


def prune_cost_complexity(
    tree: Tree, data: Dataset, held_out: Dataset | None, settings: TreeSettings, progress: Progress
) -> PruningLog:
    sequence = PruningPath.from_tree(tree, settings)
    log = sequence.log
    if settings.choose_by == "alpha":
        return replace(log, chosen_tree=sequence.index_for_alpha(np.array([settings.alpha])))
    if settings.choose_by == "leaves":
        too_large = np.count_nonzero(sequence.leaf_counts > settings.pruned_leaves)
        return replace(log, chosen_tree=np.array([min(too_large, log.n_iterations)]))
    if held_out is not None:
        log = replace(log, validation_loss=sequence.validation_loss(held_out))
    elif log.n_iterations:
        losses = _cross_validated(log.alpha, data, settings, progress)
        standard_error = losses.std(axis=0, ddof=1) / np.sqrt(len(losses))
        log = replace(log, validation_loss=losses.mean(axis=0), standard_error=standard_error)
    else:
        return replace(log, chosen_tree=np.array([0]))
    best = find_last_within(log.validation_loss, log.validation_loss.min())
    if settings.choose_by == "one_se":
        best = find_last_within(log.validation_loss, log.validation_loss[best] + log.standard_error[best])
    return replace(log, chosen_tree=np.array([best]))


def find_last_within(losses: FloatArray, bar: float) -> int:
    return int(np.flatnonzero(losses <= bar + TIE_TOLERANCE * losses.max())[-1])


def _cross_validated(
    alpha: FloatArray, data: Dataset, settings: TreeSettings, progress: Progress
) -> FloatArray:
    """Folds × trees. A tree is stood in for by the fold's tree at the geometric middle of its range of α."""
    typical = np.append(np.sqrt(alpha[:-1]) * np.sqrt(alpha[1:]), np.inf)
    folds = min(settings.pruning_folds, len(data))
    fold = stratified_folds(data.strata, folds, data.seed)
    losses = []
    for turn in range(folds):
        training = data.take(np.flatnonzero(fold != turn))
        tree = grow_tree(training, settings, sub_progress(progress, turn / folds, (turn + 1) / folds))
        sequence = PruningPath.from_tree(tree, settings)
        losses.append(
            sequence.validation_loss(data.take(np.flatnonzero(fold == turn)))[
                sequence.index_for_alpha(typical)
            ]
        )
    return np.array(losses)


_Link = tuple[float, int, float, int]  # −α, its node, the cost that it saves, and the leaves that it adds


def _weakest_links(tree: Tree, costs: FloatArray, tie: float) -> tuple[IntArray, FloatArray, FloatArray]:
    """The nodes that get cut, weakest first, each with its α and saving at that time.

    A link that is no weaker than the node above it never gets a turn: it goes when that node does.
    """
    savings = np.maximum(costs - tree.sum_over_children(costs), 0).tolist()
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
