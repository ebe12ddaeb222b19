"""C4.5's pruning, with no held-out rows: it expects the worst of each leaf."""

from collections.abc import Iterator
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
    settings: TreeSettings

    @property
    def z(self) -> float:
        return NormalDist().inv_cdf(1 - self.settings.confidence)

    def expected_errors(self, rows: FloatArray, errors: FloatArray) -> FloatArray:
        """For leaves with this many rows and training errors. An empty leaf is expected to make none."""
        n = np.where(rows > ROW_TOLERANCE, rows, 1)
        if self.settings.error_estimate == "half":
            expected = errors + 0.5
        elif self.settings.error_estimate == "normal":
            expected = self._upper_limit(n, errors)
        else:
            with_none = n * (1 - self.settings.confidence ** (1 / n))  # exact, where the normal curve is poor
            counted = np.maximum(errors, 1)
            expected = np.where(
                counted + 0.5 >= n, np.maximum(n, counted), self._upper_limit(n, counted + 0.5)
            )
            expected = np.where(errors < 1, with_none + errors * (expected - with_none), expected)
        return np.where(rows > ROW_TOLERANCE, expected, 0)

    def _upper_limit(self, n: FloatArray, errors: FloatArray) -> FloatArray:
        z, f = self.z, np.minimum(errors / n, 1)
        limit: FloatArray = (
            n * (f + z * z / (2 * n) + z * np.sqrt(f * (1 - f) / n + z * z / (4 * n * n))) / (1 + z * z / n)
        )
        return limit


def prune_pessimistic(tree: Tree, data: Dataset, settings: TreeSettings, progress: Progress) -> PruningLog:
    pruner = _PessimisticPruner(tree, data, settings)
    # Each visit yields the children that it needs visited, since a deep tree would overflow Python's stack.
    visits = [pruner.visit(0, NodeSamples.at_root(len(data), data.weights))] if len(tree) > 1 else []
    while visits:
        progress(min(len(pruner.decisions) / (len(tree) - tree.n_leaves), 1))
        if needed := next(visits[-1], None):
            visits.append(pruner.visit(*needed))
        else:
            visits.pop()
    lines = np.array(pruner.decisions).reshape(-1, 6).T
    node, action, heir = lines[:3].astype(np.intp)
    return PruningLog(node, action, np.arange(len(node)), heir, *lines[3:])


class _PessimisticPruner:
    def __init__(self, tree: Tree, data: Dataset, settings: TreeSettings) -> None:
        self.decisions: list[tuple[int, PruningAction, int, float, float, float]] = []
        self._tree, self._data, self._settings = tree, data, settings
        self._measure = Criterion.from_dataset(data, settings)
        self._pessimist = PessimisticEstimator(settings)
        self._asks = tree.split_sources()
        self._router = TreeRouter(tree, data.x, self._asks, recomputes_shares=True)
        self._expected = np.zeros(len(tree))  # of each subtree that has been visited

    def visit(self, node: int, flow: NodeSamples) -> Iterator[tuple[int, NodeSamples]]:
        as_leaf = self._expected[node] = self._errors(flow)
        while self._asks[node] != LEAF:
            onward, resting = self._router.descend(flow)
            children = np.array(self._tree.children(self._asks[node]))
            is_inner = self._asks[children] != LEAF
            at_leaves = NodeSamples.concatenate([resting, onward.where(self._asks[onward.node] == LEAF)])
            for child in children[is_inner].tolist():
                yield child, onward.where(onward.node == child)
            as_split = self._errors(at_leaves) + float(self._expected[children[is_inner]].sum())

            sizes = np.bincount(onward.node - children[0], onward.effective_weights, len(children))
            heir = int(children[np.flatnonzero(sizes >= sizes.max() - ROW_TOLERANCE)[-1]])
            may_raise = self._settings.subtree_raising and self._asks[heir] != LEAF
            as_raised = self._errors(self._router.route_to_ends(flow.moved_to(heir))) if may_raise else np.nan
            action = (
                PruningAction.KEEP
                if self._tree.is_protected[node]
                else self._best(as_leaf, as_split, as_raised)
            )
            self.decisions.append((node, action, heir, as_leaf, as_split, as_raised))
            if action is PruningAction.KEEP:
                self._expected[node] = as_split
                return
            self._asks[node] = LEAF if action is PruningAction.PRUNE else self._asks[heir]

    def _best(self, as_leaf: float, as_split: float, as_raised: float) -> PruningAction:
        slack = self._settings.pruning_slack + ROW_TOLERANCE
        if as_leaf <= np.fmin(as_split, as_raised) + slack:
            return PruningAction.PRUNE
        return PruningAction.RAISE if as_raised <= as_split + slack else PruningAction.KEEP

    def _errors(self, flow: NodeSamples) -> float:
        """If each node that these rows are at were a leaf."""
        nodes, leaf = np.unique(flow.node, return_inverse=True)
        counts = self._measure.apply_class_weights(
            self._measure.count_by_group(self._data.y[flow.rows], flow.weights, leaf, len(nodes))
        )
        rows = counts.sum(axis=0)
        return float(self._pessimist.expected_errors(rows, rows - counts.max(axis=0)).sum())
