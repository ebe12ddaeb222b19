"""A tree together with its training rows: who is at each node, and under what conditions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Protocol

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.dataset import Dataset
from engine.methods.model import Prediction
from engine.methods.trees.flow import Flow
from engine.methods.trees.routing import ends_of
from engine.methods.trees.scoring import Measure, first_best
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.settings.overrides import Override
from engine.methods.trees.split import Split
from engine.methods.trees.tree import Reason, Tree
from engine.working.conditions import Condition, narrowed
from engine.working.diagram import Rule


class Lots(Protocol):
    """What was left to chance while a member of a forest grew."""

    @property
    def draws_columns(self) -> bool: ...

    @property
    def draws_cuts(self) -> bool: ...

    def rounds(self, node: int) -> Iterator[list[int]]:
        """The inputs in the order that wins ties. A further round is drawn only if none so far can split."""

    def cut(self, node: int, place: int, values: Floats) -> Override | None:
        """The one split that an input with these values may make, if that is drawn."""


@dataclass(frozen=True, eq=False)
class GrownTree:
    tree: Tree
    data: Dataset
    settings: TreeSettings  # as training read them
    lots: Lots | None = None

    @cached_property
    def measure(self) -> Measure:
        return Measure.of(self.data, self.settings)

    def name(self, node: int) -> str:
        """A node's number as the user reads it."""
        return str(self.tree.number[node] + 1)

    def split(self, node: int) -> Split:
        return self.tree.split(node, self.data.schema)

    def condition(self, node: int) -> Condition:
        """The condition on the branch into `node`."""
        return self.split(self.tree.parent[node]).condition(int(self.tree.slot[node]))

    def conditions(self, node: int) -> tuple[Condition, ...]:
        return reduce(narrowed, map(self.condition, self.tree.path_to(node)[1:]), ())

    def answer(self, node: int) -> str | float:
        classes = self.data.schema.classes
        return classes[self.tree.label[node]] if classes else float(self.tree.value[node])

    def predict(self, x: Floats) -> Prediction:
        """A case that is shared among leaves adds up their class shares by its weight at each."""
        case_count = x.shape[1]
        ends = ends_of(self.tree, x)
        nodes = np.empty(case_count, np.intp)
        nodes[ends.rows] = ends.node
        if not self.data.schema.classes:
            return Prediction.of_numbers(self.tree.value[nodes])
        shares = self.tree.shares(ends.node) * ends.amounts[:, None]
        probabilities: Floats = np.column_stack(
            [np.bincount(ends.rows, share, case_count) for share in shares.T]
        )
        if self.tree.shares_gaps and np.isnan(x).any():
            return Prediction.of_classes(first_best(probabilities.T), probabilities)
        return Prediction.of_classes(self.tree.label[nodes], probabilities)

    def flow(self, node: int) -> Flow:
        """The training rows that reach `node`, in order."""
        by_leaf, starts = self._rows_by_leaf
        parts = []
        first, last = node, node + 1
        while first < last:  # at each depth, a node's descendants are numbered in one stretch
            parts.append(np.arange(starts[first], starts[last]))
            first, last = self.tree.child_starts[first], self.tree.child_starts[last]
        found = by_leaf.take(np.concatenate(parts)).at(int(node))
        if found.weights is None:
            return Flow(np.sort(found.rows), found.node)
        rows, row = np.unique(found.rows, return_inverse=True)
        weights = np.bincount(row, found.weights).astype(np.float64)  # the parts of a row come together again
        weights[np.abs(weights - 1) < 1e-12] = 1
        return Flow(rows, found.node[: len(rows)], None if (weights == 1).all() else weights)

    def table_rows(self, node: int) -> Ints:
        return self.data.rows[self.flow(node).rows]

    def rules(self) -> Iterator[Rule]:
        """One for each leaf, from left to right."""
        tree = self.tree
        waiting: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
        while waiting:
            node, path = waiting.pop()
            if tree.is_leaf[node]:
                correct = float(tree.counts[node, tree.label[node]]) if self.data.schema.classes else None
                yield Rule(
                    int(tree.number[node]),
                    path,
                    self.answer(node),
                    float(tree.rows[node]),
                    correct,
                    self._miss(node),
                )
            else:
                branches = zip(tree.children(node), self.split(node).conditions(), strict=True)
                waiting += reversed([(child, narrowed(path, condition)) for child, condition in branches])

    def leaf_at(self, node: int) -> Override:
        """The choice that makes `node` a leaf; other choices at the node differ only in their split."""
        path = self.tree.path_to(node)
        splits = list(map(self.split, path[:-1]))
        branches = tuple(
            split.branch_name(self.tree.slot[child]) for split, child in zip(splits, path[1:], strict=True)
        )
        return Override(branches, asked=tuple(split.feature.name for split in splits))

    @cached_property
    def overrides(self) -> dict[int, Override]:
        """The choices made by hand that took effect, by node."""
        found = {}
        for node in np.flatnonzero(self.tree.reason == Reason.CHOSEN_BY_HAND).tolist():
            here = self.leaf_at(node)
            for override in self.settings.overrides:
                if override.path == here.path and override.asked == here.asked[: len(override.asked)]:
                    found[node] = override
        return found

    def _miss(self, node: int) -> float | None:
        return None if self.data.schema.classes else float(np.sqrt(self.tree.impurity[node]))

    @cached_property
    def _rows_by_leaf(self) -> tuple[Flow, Ints]:
        ends = ends_of(self.tree, self.data.x, self.data.weights)
        ends = ends.take(np.argsort(ends.node))
        return ends, np.searchsorted(ends.node, np.arange(len(self.tree) + 1))
