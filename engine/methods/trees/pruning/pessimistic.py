"""C4.5's pruning, with no held-out rows: it expects the worst of each leaf."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from engine.arrays import Floats
from engine.features.dataset import Dataset
from engine.methods.trees.flow import Flow
from engine.methods.trees.pruning.log import Action, Log
from engine.methods.trees.routing import Router
from engine.methods.trees.scoring import ROW_SLACK, Measure
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.tree import LEAF, Tree
from engine.progress import Progress


@dataclass(frozen=True)
class Pessimist:
    settings: TreeSettings

    @property
    def z(self) -> float:
        return NormalDist().inv_cdf(1 - self.settings.confidence)

    def expected_errors(self, rows: Floats, errors: Floats) -> Floats:
        """For leaves with this many rows and training errors. An empty leaf is expected to make none."""
        n = np.where(rows > ROW_SLACK, rows, 1)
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
        return np.where(rows > ROW_SLACK, expected, 0)

    def _upper_limit(self, n: Floats, errors: Floats) -> Floats:
        z, f = self.z, np.minimum(errors / n, 1)
        limit: Floats = (
            n * (f + z * z / (2 * n) + z * np.sqrt(f * (1 - f) / n + z * z / (4 * n * n))) / (1 + z * z / n)
        )
        return limit


def pessimistic_log(tree: Tree, data: Dataset, settings: TreeSettings, progress: Progress) -> Log:
    pruner = _Pruner(tree, data, settings)
    # Each visit yields the children that it needs visited, since a deep tree would overflow Python's stack.
    visits = [pruner.visit(0, Flow.at_root(len(data), data.weights))] if len(tree) > 1 else []
    while visits:
        progress(min(len(pruner.decisions) / (len(tree) - tree.leaves), 1))
        if needed := next(visits[-1], None):
            visits.append(pruner.visit(*needed))
        else:
            visits.pop()
    lines = np.array(pruner.decisions).reshape(-1, 6).T
    node, action, heir = lines[:3].astype(np.intp)
    return Log(node, action, np.arange(len(node)), heir, *lines[3:])


class _Pruner:
    def __init__(self, tree: Tree, data: Dataset, settings: TreeSettings) -> None:
        self.decisions: list[tuple[int, Action, int, float, float, float]] = []
        self._tree, self._data, self._settings = tree, data, settings
        self._measure = Measure.of(data, settings)
        self._pessimist = Pessimist(settings)
        self._asks = tree.own_questions()
        self._router = Router(tree, data.x, self._asks, learns_shares=True)
        self._expected = np.zeros(len(tree))  # of each subtree that has been visited

    def visit(self, node: int, flow: Flow) -> Iterator[tuple[int, Flow]]:
        as_leaf = self._expected[node] = self._errors(flow)
        while self._asks[node] != LEAF:
            onward, resting = self._router.step(flow)
            children = np.array(self._tree.children(self._asks[node]))
            is_inner = self._asks[children] != LEAF
            at_leaves = Flow.joined([resting, onward.where(self._asks[onward.node] == LEAF)])
            for child in children[is_inner].tolist():
                yield child, onward.where(onward.node == child)
            as_split = self._errors(at_leaves) + float(self._expected[children[is_inner]].sum())

            sizes = np.bincount(onward.node - children[0], onward.amounts, len(children))
            heir = int(children[np.flatnonzero(sizes >= sizes.max() - ROW_SLACK)[-1]])
            may_raise = self._settings.subtree_raising and self._asks[heir] != LEAF
            as_raised = self._errors(self._router.ends(flow.at(heir))) if may_raise else np.nan
            action = (
                Action.KEEP if self._tree.is_protected[node] else self._best(as_leaf, as_split, as_raised)
            )
            self.decisions.append((node, action, heir, as_leaf, as_split, as_raised))
            if action is Action.KEEP:
                self._expected[node] = as_split
                return
            self._asks[node] = LEAF if action is Action.CUT else self._asks[heir]

    def _best(self, as_leaf: float, as_split: float, as_raised: float) -> Action:
        slack = self._settings.pruning_slack + ROW_SLACK
        if as_leaf <= np.fmin(as_split, as_raised) + slack:
            return Action.CUT
        return Action.RAISE if as_raised <= as_split + slack else Action.KEEP

    def _errors(self, flow: Flow) -> float:
        """If each node that these rows are at were a leaf."""
        nodes, leaf = np.unique(flow.node, return_inverse=True)
        counts = self._measure.weighted(
            self._measure.tallied(self._data.y[flow.rows], flow.weights, leaf, len(nodes))
        )
        rows = counts.sum(axis=0)
        return float(self._pessimist.expected_errors(rows, rows - counts.max(axis=0)).sum())
