"""Weakest-link pruning, which finds a sequence of ever smaller trees, and chooses one."""

import heapq
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.tree.criterion import SCORE_TOLERANCE
from engine.models.tree.grower import grow_tree
from engine.models.tree.pruning.log import PruningLog
from engine.models.tree.pruning.validation import NodeLosses
from engine.models.tree.settings import TreeSettings
from engine.models.tree.structure import LEAF, Tree
from engine.preprocessing.dataset import Dataset
from engine.progress import Progress, sub_progress


def compute_leaf_costs(tree: Tree, settings: TreeSettings) -> FloatArray:
    """Return each node's cost as a leaf, R(t), times the size of the root."""
    if settings.cost == "error":
        return tree.errors
    if settings.cost == "impurity":
        return tree.weighted_sizes * tree.impurity
    sum_of_squares = np.square(tree.weighted_counts).sum(axis=1)
    nonzero_sizes = np.where(tree.weighted_sizes, tree.weighted_sizes, 1)
    costs: FloatArray = tree.weighted_sizes - sum_of_squares / nonzero_sizes
    return costs


@dataclass(frozen=True, eq=False)
class PruningPath:
    """The sequence of pruned trees. Tree k is the full tree after k iterations of the log."""

    tree: Tree
    log: PruningLog

    @classmethod
    def from_tree(cls, tree: Tree, settings: TreeSettings) -> "PruningPath":
        costs = compute_leaf_costs(tree, settings) / tree.weighted_sizes[0]
        tolerance = SCORE_TOLERANCE * costs[0]
        nodes, alpha, saving = _find_weakest_links(tree, costs, tolerance)
        rank = np.cumsum(np.diff(alpha, prepend=-np.inf) > tolerance) - 1  # equally weak links share one
        order = np.lexsort((nodes, rank))
        nodes = nodes[order]
        leaf_loss = costs[nodes]
        iteration = rank if settings.weakest_tie == "all" else np.arange(len(nodes))
        alpha = np.append(0, alpha[np.unique(iteration, return_index=True)[1]])
        log = PruningLog.from_decisions(nodes, [True] * len(nodes), leaf_loss, leaf_loss - saving[order])
        return cls(tree, replace(log, iteration=iteration, alpha=np.where(alpha > tolerance, alpha, 0)))

    @cached_property
    def pruned_at(self) -> IntArray:
        """Return, for each node, the index of the first tree in which it is a leaf or is gone."""
        first_tree = np.where(self.tree.is_leaf, 0, self.log.n_iterations + 1)
        first_tree[self.log.node] = self.log.iteration + 1
        for level in self.tree.levels[1:]:
            first_tree[level] = np.minimum(first_tree[level], first_tree[self.tree.parent[level]])
        return first_tree

    def sum_per_tree(self, leaf_values: FloatArray, inner_values: FloatArray | float = 0.0) -> FloatArray:
        """Sum `leaf_values` over the leaves of each tree, plus `inner_values` over its inner nodes."""
        change = inner_values + self.tree.sum_over_children(leaf_values) - leaf_values
        by_tree = np.bincount(self.pruned_at, change, self.log.n_iterations + 2)
        totals: FloatArray = leaf_values[0] + np.cumsum(by_tree[:0:-1])[::-1]
        return np.where(totals > SCORE_TOLERANCE * leaf_values[0], totals, 0)

    @cached_property
    def leaf_counts(self) -> IntArray:
        return self.sum_per_tree(np.ones(len(self.tree))).round().astype(np.intp)

    def validation_loss(self, validation_data: Dataset) -> FloatArray:
        """Return each tree's mean loss on the validation rows."""
        losses = NodeLosses.compute(self.tree, validation_data)
        loss: FloatArray = (
            self.sum_per_tree(losses.leaf_loss, losses.stopped_loss) / losses.reaching_weight[0]
        )
        return loss

    def index_for_alpha(self, alpha: FloatArray | float) -> IntArray:
        """Return the index of the smallest tree that is optimal at each α."""
        # On a path that a student's cut has changed, α may fall again.
        least_from = np.minimum.accumulate(self.log.alpha[::-1])[::-1]
        indices: IntArray = np.searchsorted(least_from, np.multiply(alpha, 1 + 1e-9), side="right") - 1
        return indices

    def index_for_limit(self, settings: TreeSettings) -> int | None:
        """Return the index of the tree that a given α or number of leaves takes, or None if none is given."""
        if settings.choose_by == "alpha":
            return int(self.index_for_alpha(settings.alpha))
        if settings.choose_by == "leaves":
            too_large = int(np.count_nonzero(self.leaf_counts > settings.pruned_leaves))
            return min(too_large, self.log.n_iterations)
        return None


def prune_cost_complexity(
    tree: Tree, data: Dataset, validation_data: Dataset | None, settings: TreeSettings, progress: Progress
) -> PruningLog:
    """Return the log of the whole pruning path, with the tree that the settings choose from it."""
    path = PruningPath.from_tree(tree, settings)
    log = path.log
    if (limited := path.index_for_limit(settings)) is not None:
        return replace(log, chosen_tree=np.array([limited]))
    if validation_data is not None:
        log = replace(log, validation_loss=path.validation_loss(validation_data))
    elif log.n_iterations:
        losses = _cross_validate(log.alpha, data, settings, progress)
        standard_error = losses.std(axis=0, ddof=1) / np.sqrt(len(losses))
        log = replace(log, validation_loss=losses.mean(axis=0), standard_error=standard_error)
    else:
        return replace(log, chosen_tree=np.array([0]))
    best = find_last_within(log.validation_loss, log.validation_loss.min())
    if settings.choose_by == "one_se":
        best = find_last_within(log.validation_loss, log.validation_loss[best] + log.standard_error[best])
    return replace(log, chosen_tree=np.array([best]))


def continue_path(
    tree: Tree, settings: TreeSettings, log: PruningLog, iteration: int, node: int
) -> PruningLog:
    """Return the log with `node` cut in an iteration, and the weakest links of what is left after that.

    No tree is tested, so the log has a chosen one only if the settings give an α or a number of leaves.
    """
    done = slice(log.count_decisions_before(iteration))
    sources = tree.split_sources()
    sources[log.node[done]] = LEAF
    before = tree.rebuild(sources)
    costs = compute_leaf_costs(before, settings) / tree.weighted_sizes[0]
    (index,) = np.flatnonzero(before.node_id == node)
    subtree_cost = before.sum_over_subtree(costs * before.is_leaf)[index]
    n_leaves = before.sum_over_subtree(before.is_leaf.astype(np.float64))[index]
    alpha = (costs[index] - subtree_cost) / (n_leaves - 1)

    sources[node] = LEAF
    after = tree.rebuild(sources)
    rest = PruningPath.from_tree(after, settings).log
    nodes = np.concatenate([log.node[done], [node], after.node_id[rest.node]])
    own = replace(
        PruningLog.from_decisions(
            nodes,
            [True] * len(nodes),
            np.concatenate([log.leaf_loss[done], [costs[index]], rest.leaf_loss]),
            np.concatenate([log.split_loss[done], [subtree_cost], rest.split_loss]),
        ),
        iteration=np.concatenate([log.iteration[done], [iteration], iteration + 1 + rest.iteration]),
        alpha=np.concatenate([log.alpha[: iteration + 1], [alpha], rest.alpha[1:]]),
    )
    limited = PruningPath(tree, own).index_for_limit(settings)
    return own if limited is None else replace(own, chosen_tree=np.array([limited]))


def find_last_within(losses: FloatArray, limit: float) -> int:
    """Return the last index, and so the smallest tree, whose loss is at most `limit`."""
    return int(np.flatnonzero(losses <= limit + SCORE_TOLERANCE * losses.max())[-1])


def _cross_validate(
    alpha: FloatArray, data: Dataset, settings: TreeSettings, progress: Progress
) -> FloatArray:
    """Return the cross-validated losses, with shape (folds, trees).

    Each tree is represented by the fold's tree at the geometric middle of its range of α.
    """
    typical_alpha = np.append(np.sqrt(alpha[:-1]) * np.sqrt(alpha[1:]), np.inf)
    n_folds = min(settings.pruning_folds, max(data.group_count, 2))
    fold_of_row = data.assign_folds(n_folds, data.seed)
    losses = []
    for fold in range(n_folds):
        training = data.take(np.flatnonzero(fold_of_row != fold))
        tree = grow_tree(training, settings, sub_progress(progress, fold / n_folds, (fold + 1) / n_folds))
        path = PruningPath.from_tree(tree, settings)
        fold_losses = path.validation_loss(data.take(np.flatnonzero(fold_of_row == fold)))
        losses.append(fold_losses[path.index_for_alpha(typical_alpha)])
    return np.array(losses)


_Link = tuple[float, int, float, int]  # −α, its node, the cost that it saves, and the leaves that it adds


def _find_weakest_links(
    tree: Tree, costs: FloatArray, tolerance: float
) -> tuple[IntArray, FloatArray, FloatArray]:
    """Return the nodes that get cut, weakest first, with the α and saving of each when it is cut.

    A link that is no weaker than the node above it is not listed, because it goes when that node does.
    """
    savings = np.maximum(costs - tree.sum_over_children(costs), 0).tolist()
    leaves_added = (np.diff(tree.child_starts) - 1).tolist()
    parents = tree.parent.tolist()
    links_below: dict[int, list[_Link]] = {}
    for node in np.flatnonzero(~tree.is_leaf & ~tree.is_protected)[::-1].tolist():
        links = links_below.pop(node, [])
        saving = savings[node]
        leaves = leaves_added[node]
        while links and -links[0][0] >= saving / leaves - tolerance:
            _alpha, _node, link_saving, link_leaves = heapq.heappop(links)
            saving += link_saving
            leaves += link_leaves
        heapq.heappush(links, (-saving / leaves, node, saving, leaves))
        smaller, larger = sorted((links, links_below.get(parents[node], [])), key=len)
        for link in smaller:
            heapq.heappush(larger, link)
        links_below[parents[node]] = larger
    weakest_first = sorted((link for links in links_below.values() for link in links), reverse=True)
    table = np.array(weakest_first).reshape(-1, 4)
    return table[:, 1].astype(np.intp), -table[:, 0], table[:, 2]
