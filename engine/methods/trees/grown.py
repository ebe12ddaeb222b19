"""A tree together with its training rows: who is at each node, and under what conditions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from engine.arrays import Ints
from engine.features.dataset import Dataset
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.split import Split
from engine.methods.trees.tree import Tree
from engine.working.conditions import Condition, narrowed
from engine.working.diagram import Rule


@dataclass(frozen=True, eq=False)
class GrownTree:
    tree: Tree
    data: Dataset
    settings: TreeSettings

    def split(self, node: int) -> Split:
        return self.tree.split(node, self.data.schema)

    def condition(self, node: int) -> Condition:
        """The condition on the branch into `node`."""
        return self.split(self.tree.parent[node]).condition(int(self.tree.slot[node]))

    def conditions(self, node: int) -> tuple[Condition, ...]:
        return reduce(narrowed, map(self.condition, self.tree.path_to(node)[1:]), ())

    def class_name(self, node: int) -> str:
        return self.data.schema.classes[self.tree.label[node]]

    def rows(self, node: int) -> Ints:
        """The training rows that reach `node`, as places in the dataset."""
        by_leaf, starts = self._rows_by_leaf
        parts = []
        first, last = node, node + 1
        while first < last:  # at each depth, a node's descendants are numbered in one stretch
            parts.append(by_leaf[starts[first] : starts[last]])
            first, last = self.tree.children(first).start, self.tree.children(last - 1).stop
        return np.sort(np.concatenate(parts))

    def rules(self) -> Iterator[Rule]:
        """One for each leaf, from left to right."""
        waiting: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
        while waiting:
            node, path = waiting.pop()
            if self.tree.is_leaf[node]:
                counts = self.tree.counts[node]
                yield Rule(
                    path, self.class_name(node), float(counts.sum()), float(counts[self.tree.label[node]])
                )
            else:
                branches = zip(self.tree.children(node), self.split(node).conditions(), strict=True)
                waiting += reversed([(child, narrowed(path, condition)) for child, condition in branches])

    @cached_property
    def _rows_by_leaf(self) -> tuple[Ints, Ints]:
        leaves = self.tree.end_nodes(self.data.x)
        order = np.argsort(leaves)
        return order, np.searchsorted(leaves[order], np.arange(len(self.tree) + 1))
