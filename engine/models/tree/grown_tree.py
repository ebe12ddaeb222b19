"""A tree together with its training rows: who is at each node, and under what conditions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Protocol

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.base import Prediction
from engine.models.tree.criterion import Criterion, argmax_with_tolerance
from engine.models.tree.node_samples import NodeSamples
from engine.models.tree.routing import route_cases
from engine.models.tree.settings import TreeSettings
from engine.models.tree.settings.overrides import Override
from engine.models.tree.split import Split
from engine.models.tree.structure import NodeReason, Tree
from engine.preprocessing.dataset import Dataset
from engine.working.conditions import Condition, extend_conditions
from engine.working.diagram import Rule


class RandomDraws(Protocol):
    """What was left to chance while a member of a forest grew."""

    @property
    def draws_features(self) -> bool: ...

    @property
    def draws_splits(self) -> bool: ...

    def feature_rounds(self, node: int) -> Iterator[list[int]]:
        """The inputs in the order that wins ties. A further round is drawn only if none so far can split."""

    def drawn_split(self, node: int, place: int, values: FloatArray) -> Override | None:
        """The one split that an input with these values may make, if that is drawn."""


@dataclass(frozen=True, eq=False)
class GrownTree:
    tree: Tree
    data: Dataset
    settings: TreeSettings  # as training read them
    random_draws: RandomDraws | None = None

    @cached_property
    def criterion(self) -> Criterion:
        return Criterion.from_dataset(self.data, self.settings)

    def node_name(self, node: int) -> str:
        """A node's number as the user reads it."""
        return str(self.tree.node_id[node] + 1)

    def split(self, node: int) -> Split:
        return self.tree.split(node, self.data.schema)

    def branch_condition(self, node: int) -> Condition:
        """The condition on the branch into `node`."""
        return self.split(self.tree.parent[node]).condition(int(self.tree.branch[node]))

    def path_conditions(self, node: int) -> tuple[Condition, ...]:
        return reduce(extend_conditions, map(self.branch_condition, self.tree.path_to(node)[1:]), ())

    def node_prediction(self, node: int) -> str | float:
        classes = self.data.schema.classes
        return classes[self.tree.label[node]] if classes else float(self.tree.value[node])

    def predict(self, x: FloatArray) -> Prediction:
        """A case that is shared among leaves adds up their class shares by its weight at each."""
        case_count = x.shape[1]
        ends = route_cases(self.tree, x)
        nodes = np.empty(case_count, np.intp)
        nodes[ends.rows] = ends.node
        if not self.data.schema.classes:
            return Prediction.of_numbers(self.tree.value[nodes])
        shares = self.tree.class_probabilities(ends.node) * ends.effective_weights[:, None]
        probabilities: FloatArray = np.column_stack(
            [np.bincount(ends.rows, share, case_count) for share in shares.T]
        )
        if self.tree.distributes_missing and np.isnan(x).any():
            return Prediction.of_classes(argmax_with_tolerance(probabilities.T), probabilities)
        return Prediction.of_classes(self.tree.label[nodes], probabilities)

    def samples_at(self, node: int) -> NodeSamples:
        """The training rows that reach `node`, in order."""
        by_leaf, starts = self._rows_by_leaf
        parts = []
        first, last = node, node + 1
        while first < last:  # at each depth, a node's descendants are numbered in one stretch
            parts.append(np.arange(starts[first], starts[last]))
            first, last = self.tree.child_starts[first], self.tree.child_starts[last]
        found = by_leaf.take(np.concatenate(parts)).moved_to(int(node))
        if found.weights is None:
            return NodeSamples(np.sort(found.rows), found.node)
        rows, row = np.unique(found.rows, return_inverse=True)
        weights = np.bincount(row, found.weights).astype(np.float64)  # the parts of a row come together again
        weights[np.abs(weights - 1) < 1e-12] = 1
        return NodeSamples(rows, found.node[: len(rows)], None if (weights == 1).all() else weights)

    def table_rows(self, node: int) -> IntArray:
        return self.data.rows[self.samples_at(node).rows]

    def rules(self) -> Iterator[Rule]:
        """One for each leaf, from left to right."""
        tree = self.tree
        waiting: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
        while waiting:
            node, path = waiting.pop()
            if tree.is_leaf[node]:
                correct = float(tree.counts[node, tree.label[node]]) if self.data.schema.classes else None
                yield Rule(
                    int(tree.node_id[node]),
                    path,
                    self.node_prediction(node),
                    float(tree.row_counts[node]),
                    correct,
                    self._miss(node),
                )
            else:
                branches = zip(tree.children(node), self.split(node).conditions(), strict=True)
                waiting += reversed(
                    [(child, extend_conditions(path, condition)) for child, condition in branches]
                )

    def leaf_override(self, node: int) -> Override:
        """The choice that makes `node` a leaf; other choices at the node differ only in their split."""
        path = self.tree.path_to(node)
        splits = list(map(self.split, path[:-1]))
        branches = tuple(
            split.branch_name(self.tree.branch[child]) for split, child in zip(splits, path[1:], strict=True)
        )
        return Override(branches, asked=tuple(split.feature.name for split in splits))

    @cached_property
    def applied_overrides(self) -> dict[int, Override]:
        """The choices made by hand that took effect, by node."""
        found = {}
        for node in np.flatnonzero(self.tree.reason == NodeReason.MANUAL).tolist():
            here = self.leaf_override(node)
            for override in self.settings.overrides:
                if override.path == here.path and override.asked == here.asked[: len(override.asked)]:
                    found[node] = override
        return found

    def _miss(self, node: int) -> float | None:
        return None if self.data.schema.classes else float(np.sqrt(self.tree.impurity[node]))

    @cached_property
    def _rows_by_leaf(self) -> tuple[NodeSamples, IntArray]:
        ends = route_cases(self.tree, self.data.x, self.data.weights)
        ends = ends.take(np.argsort(ends.node))
        return ends, np.searchsorted(ends.node, np.arange(len(self.tree) + 1))
