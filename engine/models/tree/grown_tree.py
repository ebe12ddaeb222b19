"""Pairs a tree with its training data, to find the rows and conditions at each node."""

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
from engine.working.diagram import Rule, compute_class_rate


class RandomDraws(Protocol):
    """Replays the random choices that were made while a member of an ensemble grew."""

    @property
    def draws_features(self) -> bool:
        """Return whether each node tries only a random subset of the features."""

    @property
    def draws_splits(self) -> bool:
        """Return whether each feature's split is drawn at random instead of searched for."""

    def feature_rounds(self, node: int) -> Iterator[list[int]]:
        """Yield the feature indices drawn at a node, a round at a time, in the order that wins ties.

        A further round counts only if no feature so far can split the node.
        """

    def drawn_split(self, node: int, feature_index: int, values: FloatArray) -> Override | None:
        """Return the split drawn for the feature at `feature_index`, or None if splits are not drawn.

        `values` holds the feature's value in each of the node's rows.
        """


@dataclass(frozen=True, eq=False)
class GrownTree:
    """A tree together with the data and settings that it was grown from."""

    tree: Tree
    data: Dataset
    settings: TreeSettings  # as adjusted by `TreeSettings.for_task`
    random_draws: RandomDraws | None = None

    @cached_property
    def criterion(self) -> Criterion:
        return Criterion.from_dataset(self.data, self.settings)

    def node_name(self, node: int) -> str:
        """Return the node's number as the user sees it, counting from 1."""
        return str(self.tree.node_id[node] + 1)

    def split(self, node: int) -> Split:
        return self.tree.split(node, self.data.schema)

    def branch_condition(self, node: int) -> Condition:
        """Return the condition on the branch that leads into `node`."""
        return self.split(self.tree.parent[node]).condition(int(self.tree.branch[node]))

    def path_conditions(self, node: int) -> tuple[Condition, ...]:
        """Return the conditions that a row must meet to get from the root to `node`."""
        return reduce(extend_conditions, map(self.branch_condition, self.tree.path_to(node)[1:]), ())

    def node_prediction(self, node: int) -> str | float:
        """Return the class name or the number that `node` predicts."""
        classes = self.data.schema.classes
        return classes[self.tree.label[node]] if classes else float(self.tree.value[node])

    def predict(self, x: FloatArray) -> Prediction:
        """Predict the cases in `x`, which has shape (features, cases).

        A case that is shared among leaves gets the sum of their class probabilities, weighted by its part at
        each, and the class with the largest class weight × probability.
        """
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
            scores = probabilities * self.tree.relative_class_weights
            return Prediction.of_classes(argmax_with_tolerance(scores.T), probabilities)
        return Prediction.of_classes(self.tree.label[nodes], probabilities)

    def samples_at(self, node: int) -> NodeSamples:
        """Return the training rows that reach `node`, in ascending order."""
        by_leaf, starts = self._rows_by_leaf
        parts = []
        first = node
        last = node + 1
        while first < last:  # at each depth, a node's descendants are numbered in one stretch
            parts.append(np.arange(starts[first], starts[last]))
            first = self.tree.child_starts[first]
            last = self.tree.child_starts[last]
        samples = by_leaf.take(np.concatenate(parts)).moved_to(int(node))
        if samples.weights is None:
            return NodeSamples(np.sort(samples.rows), samples.node)
        rows, inverse = np.unique(samples.rows, return_inverse=True)
        # The parts of a shared row come together again.
        weights = np.bincount(inverse, samples.weights).astype(np.float64)
        weights[np.abs(weights - 1) < 1e-12] = 1
        return NodeSamples(rows, samples.node[: len(rows)], None if (weights == 1).all() else weights)

    def table_rows(self, node: int) -> IntArray:
        """Return the table indices of the training rows that reach `node`."""
        return self.data.rows[self.samples_at(node).rows]

    def rules(self) -> Iterator[Rule]:
        """Yield a rule for each leaf, from left to right."""
        tree = self.tree
        stack: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
        while stack:
            node, path = stack.pop()
            if tree.is_leaf[node]:
                correct = float(tree.counts[node, tree.label[node]]) if self.data.schema.classes else None
                yield Rule(
                    int(tree.node_id[node]),
                    path,
                    self.node_prediction(node),
                    float(tree.row_counts[node]),
                    correct,
                    self._root_mean_squared_error(node),
                    compute_class_rate(
                        tree.counts, node, self.data.schema.classes, self.data.class_of_interest
                    ),
                )
            else:
                branches = zip(tree.children(node), self.split(node).conditions(), strict=True)
                stack += reversed(
                    [(child, extend_conditions(path, condition)) for child, condition in branches]
                )

    def leaf_override(self, node: int) -> Override:
        """Return the override that makes `node` a leaf. Other overrides there differ only in their split."""
        path = self.tree.path_to(node)
        splits = list(map(self.split, path[:-1]))
        branches = tuple(
            split.branch_name(self.tree.branch[child]) for split, child in zip(splits, path[1:], strict=True)
        )
        return Override(branches, asked=tuple(split.feature.name for split in splits))

    @cached_property
    def applied_overrides(self) -> dict[int, Override]:
        """Return the overrides that took effect, by node."""
        applied = {}
        for node in np.flatnonzero(self.tree.reason == NodeReason.MANUAL).tolist():
            here = self.leaf_override(node)
            for override in self.settings.overrides:
                if override.path == here.path and override.asked == here.asked[: len(override.asked)]:
                    applied[node] = override
        return applied

    def _root_mean_squared_error(self, node: int) -> float | None:
        return None if self.data.schema.classes else float(np.sqrt(self.tree.impurity[node]))

    @cached_property
    def _rows_by_leaf(self) -> tuple[NodeSamples, IntArray]:
        """Return the training samples sorted by the node where they end, and each node's start among them."""
        ends = route_cases(self.tree, self.data.x, self.data.weights)
        ends = ends.take(np.argsort(ends.node))
        return ends, np.searchsorted(ends.node, np.arange(len(self.tree) + 1))
