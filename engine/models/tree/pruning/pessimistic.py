"""C4.5's pessimistic pruning, which estimates errors without validation rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from engine.arrays import FloatArray
from engine.models.tree.criterion import ROW_TOLERANCE, Criterion
from engine.models.tree.node_samples import NodeSamples
from engine.models.tree.pruning.log import PruningAction, PruningLog
from engine.models.tree.routing import TreeRouter
from engine.models.tree.settings import TreeSettings
from engine.models.tree.structure import LEAF, Tree
from engine.preprocessing.dataset import Dataset
from engine.progress import Progress


@dataclass(frozen=True)
class PessimisticEstimator:
    """Estimates a leaf's errors on new rows from its errors on the training rows."""

    settings: TreeSettings

    @property
    def z(self) -> float:
        """Return the standard normal quantile for the confidence level."""
        return NormalDist().inv_cdf(1 - self.settings.confidence)

    def expected_errors(self, rows: FloatArray, errors: FloatArray) -> FloatArray:
        """Return the errors expected of leaves with this many rows and training errors, or 0 if empty."""
        n = np.where(rows > ROW_TOLERANCE, rows, 1)
        if self.settings.error_estimate == "half":
            expected = errors + 0.5
        elif self.settings.error_estimate == "normal":
            expected = self._upper_limit(n, errors)
        else:
            # With no errors the limit is known exactly, and the normal approximation is poor.
            if_no_errors = n * (1 - self.settings.confidence ** (1 / n))
            at_least_one = np.maximum(errors, 1)
            expected = np.where(
                at_least_one + 0.5 >= n, np.maximum(n, at_least_one), self._upper_limit(n, at_least_one + 0.5)
            )
            expected = np.where(errors < 1, if_no_errors + errors * (expected - if_no_errors), expected)
        return np.where(rows > ROW_TOLERANCE, expected, 0)

    def _upper_limit(self, n: FloatArray, errors: FloatArray) -> FloatArray:
        """Return n times the upper limit of the Wilson score interval for the error rate."""
        z = self.z
        f = np.minimum(errors / n, 1)
        limit: FloatArray = (
            n * (f + z * z / (2 * n) + z * np.sqrt(f * (1 - f) / n + z * z / (4 * n * n))) / (1 + z * z / n)
        )
        return limit


def prune_pessimistic(
    tree: Tree, data: Dataset, settings: TreeSettings, progress: Progress, first_actions: Sequence[int] = ()
) -> PruningLog:
    """Return the log of pruning from the bottom up, with subtree raising if the settings allow it.

    The first decisions are those of `first_actions`, whatever the estimates say.
    """
    pruner = _PessimisticPruner(tree, data, settings, first_actions)
    # Each visit yields the children that it needs visited, since a deep tree would overflow Python's stack.
    visits = [pruner.visit(0, NodeSamples.at_root(len(data), data.weights))] if len(tree) > 1 else []
    while visits:
        progress(min(len(pruner.decisions) / (len(tree) - tree.n_leaves), 1))
        if child_visit := next(visits[-1], None):
            visits.append(pruner.visit(*child_visit))
        else:
            visits.pop()
    columns = np.array(pruner.decisions).reshape(-1, 6).T
    node, action, largest_child = columns[:3].astype(np.intp)
    return PruningLog(node, action, np.arange(len(node)), largest_child, *columns[3:])


class _PessimisticPruner:
    def __init__(
        self, tree: Tree, data: Dataset, settings: TreeSettings, first_actions: Sequence[int]
    ) -> None:
        self.decisions: list[tuple[int, PruningAction, int, float, float, float]] = []
        self._first_actions = first_actions
        self._tree = tree
        self._data = data
        self._settings = settings
        self._criterion = Criterion.from_dataset(data, settings)
        self._estimator = PessimisticEstimator(settings)
        self._split_sources = tree.split_sources()
        self._router = TreeRouter(tree, data.x, self._split_sources, recomputes_shares=True)
        self._subtree_errors = np.zeros(len(tree))  # of each subtree that has been visited

    def visit(self, node: int, samples: NodeSamples) -> Iterator[tuple[int, NodeSamples]]:
        """Decide a node, after yielding each inner child and its samples to be visited first.

        When a subtree is raised, the node is decided again with its new split.
        """
        leaf_loss = self._estimate_leaf_errors(samples)
        self._subtree_errors[node] = leaf_loss
        while self._split_sources[node] != LEAF:
            onward, resting = self._router.descend(samples)
            children = np.array(self._tree.children(self._split_sources[node]))
            is_inner = self._split_sources[children] != LEAF
            at_leaves = NodeSamples.concatenate(
                [resting, onward.where(self._split_sources[onward.node] == LEAF)]
            )
            for child in children[is_inner].tolist():
                yield child, onward.where(onward.node == child)
            subtree_errors = float(self._subtree_errors[children[is_inner]].sum())
            split_loss = self._estimate_leaf_errors(at_leaves) + subtree_errors

            sizes = np.bincount(onward.node - children[0], onward.effective_weights, len(children))
            largest_child = int(children[np.flatnonzero(sizes >= sizes.max() - ROW_TOLERANCE)[-1]])
            may_raise = self._settings.subtree_raising and self._split_sources[largest_child] != LEAF
            raised_loss = np.nan
            if may_raise:
                raised_loss = self._estimate_leaf_errors(
                    self._router.route_to_ends(samples.moved_to(largest_child))
                )
            if self._tree.is_protected[node]:
                action = PruningAction.KEEP
            elif len(self.decisions) < len(self._first_actions):
                action = PruningAction(self._first_actions[len(self.decisions)])
            else:
                action = self._choose_action(leaf_loss, split_loss, raised_loss)
            self.decisions.append((node, action, largest_child, leaf_loss, split_loss, raised_loss))
            if action is PruningAction.KEEP:
                self._subtree_errors[node] = split_loss
                return
            self._split_sources[node] = (
                LEAF if action is PruningAction.PRUNE else self._split_sources[largest_child]
            )

    def _choose_action(self, leaf_loss: float, split_loss: float, raised_loss: float) -> PruningAction:
        slack = self._settings.pruning_slack + ROW_TOLERANCE
        if leaf_loss <= np.fmin(split_loss, raised_loss) + slack:
            return PruningAction.PRUNE
        return PruningAction.RAISE if raised_loss <= split_loss + slack else PruningAction.KEEP

    def _estimate_leaf_errors(self, samples: NodeSamples) -> float:
        """Return the total expected errors if each node that these samples are at were a leaf."""
        nodes, leaf = np.unique(samples.node, return_inverse=True)
        counts = self._criterion.count_by_group(self._data.y[samples.rows], samples.weights, leaf, len(nodes))
        counts = self._criterion.apply_class_weights(counts)
        rows = counts.sum(axis=0)
        return float(self._estimator.expected_errors(rows, rows - counts.max(axis=0)).sum())
