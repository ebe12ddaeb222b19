"""A tree as flat arrays, with one entry per node in breadth-first order."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.features.schema import Schema
from engine.methods.trees.split import NO_SLOT, Split, Test, slots_for


class Reason(IntEnum):
    """Why a node is what it is."""

    BEST_SPLIT = 0
    CHOSEN_BY_HAND = 1
    PURE = 2
    NO_ROWS = 3
    DEPTH_LIMIT = 4
    TOO_FEW_ROWS = 5
    NO_CANDIDATE = 6
    LEAVES_AGREE = 7


@dataclass(frozen=True, eq=False)
class Tree:
    parent: Ints  # -1 for the root
    slot: Ints  # which answer to the parent's question leads here
    depth: Ints
    counts: Floats  # nodes × classes
    label: Ints
    reason: Ints
    candidates: Ints  # how many columns could have split the node
    test: Ints
    feature: Ints
    operand: Floats
    gap_slot: Ints  # where training rows with a gap went, or NO_SLOT if there were none
    spare_slot: Ints  # where a gap goes otherwise, or NO_SLOT if it stops here

    @classmethod
    def of_levels(cls, levels: Sequence["Tree"]) -> "Tree":
        return cls(*(np.concatenate([getattr(level, item.name) for level in levels]) for item in fields(cls)))

    def __len__(self) -> int:
        return len(self.parent)

    def is_sound(self, features: int, classes: int) -> bool:
        """Whether arrays from a file make a tree that can be walked."""
        shapes = {getattr(self, item.name).shape for item in fields(self) if item.name != "counts"}
        if shapes != {(len(self),)} or self.counts.shape != (len(self), classes) or not len(self):
            return False
        asked = self.feature[~self.is_leaf]
        return bool(
            self.parent[0] == -1
            and (np.diff(self.parent) >= 0).all()
            and (self.parent < np.arange(len(self))).all()
            and np.array_equal(np.unique(self.parent[1:]), np.flatnonzero(~self.is_leaf))
            and ((asked >= 0) & (asked < features)).all()
            and ((self.label >= 0) & (self.label < classes)).all()
        )

    @cached_property
    def is_leaf(self) -> Flags:
        is_leaf: Flags = self.test == Test.NONE
        return is_leaf

    @cached_property
    def _child_starts(self) -> Ints:
        return np.searchsorted(self.parent, np.arange(len(self) + 1))

    def children(self, node: int) -> range:
        return range(self._child_starts[node], self._child_starts[node + 1])

    def path_to(self, node: int) -> list[int]:
        path = [node]
        while path[-1] > 0:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def split(self, node: int, schema: Schema) -> Split:
        children = self.children(node)
        return Split(
            schema.features[self.feature[node]],
            Test(self.test[node]),
            float(self.operand[node]),
            tuple(self.slot[children.start : children.stop].tolist()),
            int(self.gap_slot[node]),
        )

    def next_nodes(self, nodes: Ints, values: Floats) -> Ints:
        """The child that each value leads to from its inner node, or that node if it has no such branch."""
        slots = slots_for(values, self.test[nodes], self.operand[nodes], self._slot_of_gaps[nodes])
        if self._is_binary:
            return np.where(slots == NO_SLOT, nodes, self._child_starts[nodes] + slots)
        wanted = (nodes << 32) + slots
        found = np.minimum(np.searchsorted(self._edges, wanted), len(self) - 1)
        return np.where(self._edges[found] == wanted, found, nodes)

    def end_nodes(self, x: Floats) -> Ints:
        """Where each case comes to rest: at a leaf, or at a node with no branch for its value."""
        ends = np.zeros(x.shape[1], np.intp)
        cases = np.flatnonzero(~self.is_leaf[ends])
        while len(cases):
            nodes = ends[cases]
            ends[cases] = reached = self.next_nodes(nodes, x[self.feature[nodes], cases])
            cases = cases[(reached != nodes) & ~self.is_leaf[reached]]
        return ends

    def shares(self, nodes: Ints) -> Floats:
        """The class shares at each node. A leaf with no rows takes its parent's."""
        counts = self.counts[np.where(self.reason[nodes] == Reason.NO_ROWS, self.parent[nodes], nodes)]
        shares: Floats = counts / counts.sum(axis=1, keepdims=True)
        return shares

    def levels(self) -> list[slice]:
        starts = np.searchsorted(self.depth, np.arange(self.depth[-1] + 2)).tolist()
        return list(map(slice, starts, starts[1:]))

    def cut_back(self, to_leaves: Flags, reason: Reason) -> "Tree":
        """The tree with these nodes made leaves, and all below them gone."""
        kept = np.ones(len(self), np.bool_)
        for level in self.levels()[1:]:
            kept[level] = kept[self.parent[level]] & ~to_leaves[self.parent[level]]
        changed = replace(
            self,
            parent=np.append(np.cumsum(kept) - 1, -1)[self.parent],
            test=np.where(to_leaves, Test.NONE, self.test),
            reason=np.where(to_leaves, reason, self.reason),
        )
        return Tree(*(getattr(changed, item.name)[kept] for item in fields(self)))

    @cached_property
    def _slot_of_gaps(self) -> Ints:
        return np.where(self.gap_slot == NO_SLOT, self.spare_slot, self.gap_slot)

    @cached_property
    def _is_binary(self) -> bool:
        return not (self.test == Test.EACH_VALUE).any() and self.slot.max() <= 1

    @cached_property
    def _edges(self) -> Ints:
        return (self.parent.astype(np.int64) << 32) + self.slot
