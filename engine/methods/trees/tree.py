"""A tree as flat arrays, with one entry per node in breadth-first order. A forest is one with many roots."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Floats, Ints, stretches
from engine.features.schema import Schema
from engine.methods.trees.split import NO_SLOT, SHARED, Split, Test, slots_for
from engine.saved_arrays import Saved

LEAF = -1  # in a list of whose question each node asks


class Reason(IntEnum):
    """Why a node is what it is. The numbers are part of the project format."""

    BEST_SPLIT = 0
    CHOSEN_BY_HAND = 1
    PURE = 2
    NO_ROWS = 3
    DEPTH_LIMIT = 4
    TOO_FEW_ROWS = 5
    NO_CANDIDATE = 6
    LEAVES_AGREE = 7
    LOW_IMPURITY = 8
    LOW_GAIN = 9
    NO_SPLIT_ALLOWED = 10
    LEAF_LIMIT = 11
    MENDS_NO_ERROR = 12
    NEVER_GROWN = 13
    PRUNED = 14


@dataclass(frozen=True, eq=False)
class Nodes:
    parent: Annotated[Ints, Saved("parent")]  # -1 for the root
    slot: Annotated[Ints, Saved("slot")]  # which answer to the parent's question leads here
    depth: Annotated[Ints, Saved("depth")]
    counts: Annotated[
        Floats, Saved("counts")
    ]  # nodes × classes, before class weights; for a number, nodes × 1
    label: Annotated[Ints, Saved("label")]
    value: Annotated[Floats, Saved("value")]  # the number that the node predicts
    impurity: Annotated[Floats, Saved("impurity")]
    reason: Annotated[Ints, Saved("reason")]
    candidates: Annotated[Ints, Saved("candidates")]  # how many columns were tried
    test: Annotated[Ints, Saved("test")]
    feature: Annotated[Ints, Saved("feature")]
    operand: Annotated[Floats, Saved("operand")]  # for some values, the number of their subset
    gap_slot: Annotated[
        Ints, Saved("gap_slot")
    ]  # where training rows with a gap went, or NO_SLOT if there were none
    spare_slot: Annotated[
        Ints, Saved("spare_slot")
    ]  # where a gap goes otherwise, or NO_SLOT if it stops here
    gain: Annotated[Floats, Saved("gain")]

    def __len__(self) -> int:
        return len(self.parent)


_PER_NODE = [item.name for item in fields(Nodes)]
_OF_QUESTION = ("test", "feature", "operand", "gap_slot", "spare_slot", "gain")


@dataclass(frozen=True, eq=False)
class Tree(Nodes):
    number: Annotated[Ints, Saved("number")]  # a node keeps its number when others are pruned away
    members: Annotated[Ints, Saved("members")]  # see `member_keys`
    class_weights: Annotated[Floats, Saved("class_weights")]

    @classmethod
    def of_levels(cls, levels: Sequence[Nodes], members: Ints, class_weights: Floats | None) -> "Tree":
        whole = {name: np.concatenate([getattr(level, name) for level in levels]) for name in _PER_NODE}
        weights = np.ones(whole["counts"].shape[1]) if class_weights is None else class_weights
        return cls(**whole, number=np.arange(len(whole["parent"])), members=members, class_weights=weights)

    @classmethod
    def side_by_side(cls, trees: Sequence["Tree"]) -> "Tree":
        """For trees that ask about no subsets. Whole numbers take half the room."""
        order = np.argsort(np.concatenate([tree.depth.astype(np.int32) for tree in trees]), kind="stable")
        place = np.append(np.argsort(order, kind="stable"), -1)
        starts = np.cumsum([0, *map(len, trees)])[:-1]
        parents = [
            np.where(t.parent < 0, -1, t.parent + start) for t, start in zip(trees, starts, strict=True)
        ]

        def joined(name: str) -> NDArray[Any]:
            parts = [getattr(tree, name) for tree in trees]
            return np.concatenate(parts, dtype=np.int32 if parts[0].dtype == np.int64 else None).take(
                order, axis=0
            )

        whole = {name: joined(name) for name in (*_PER_NODE, "number") if name != "parent"}
        return replace(trees[0], **whole, parent=place[np.concatenate(parents)[order]])

    @cached_property
    def roots(self) -> int:
        return int(np.searchsorted(self.parent, 0))

    def is_sound(self, features: int, classes: int, roots: int = 1) -> bool:
        """Whether arrays from a file make a tree that can be walked."""
        shapes = {getattr(self, name).shape for name in (*_PER_NODE, "number") if name != "counts"}
        width = max(classes, 1)
        if shapes != {(len(self),)} or self.counts.shape != (len(self), width) or not len(self):
            return False
        return bool(
            self.parent[0] == -1
            and self.roots == roots
            and self.class_weights.shape == (width,)
            and (np.diff(self.parent) >= 0).all()
            and (self.parent < np.arange(len(self))).all()
            and np.array_equal(np.unique(self.parent[roots:]), np.flatnonzero(~self.is_leaf))
            and ((self.feature >= 0) & (self.feature < features)).all()
            and ((self.label >= 0) & (self.label < width)).all()
        )

    @cached_property
    def is_leaf(self) -> Flags:
        is_leaf: Flags = self.test == Test.NONE
        return is_leaf

    @property
    def leaves(self) -> int:
        return int(self.is_leaf.sum())

    @cached_property
    def rows(self) -> Floats:
        rows: Floats = self.counts.sum(axis=1)
        return rows

    @cached_property
    def weighted_counts(self) -> Floats:
        return self.counts * self.class_weights

    @cached_property
    def sizes(self) -> Floats:
        sizes: Floats = self.weighted_counts.sum(axis=1)
        return sizes

    @cached_property
    def errors(self) -> Floats:
        """The weight of the rows that each node would get wrong as a leaf."""
        errors: Floats = self.sizes - self.weighted_counts[np.arange(len(self)), self.label]
        return errors

    @cached_property
    def is_protected(self) -> Flags:
        """The splits that a choice made by hand needs: no rule undoes them."""
        return ~self.is_leaf & (self.summed_up((self.reason == Reason.CHOSEN_BY_HAND) * 1.0) > 0)

    @cached_property
    def shares_gaps(self) -> bool:
        return bool((self.spare_slot == SHARED).any())

    @cached_property
    def child_starts(self) -> Ints:
        return np.searchsorted(self.parent, np.arange(len(self) + 1))

    def children(self, node: int) -> range:
        return range(self.child_starts[node], self.child_starts[node + 1])

    def path_to(self, node: int) -> list[int]:
        path = [int(node)]
        while path[-1] > 0:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def split(self, node: int, schema: Schema) -> Split:
        children, test = self.children(node), Test(self.test[node])
        branches = slice(children.start, children.stop)
        members: tuple[int, ...] = ()
        if test is Test.SOME_VALUES:
            key = int(self.operand[node]) << 32
            members = tuple(
                (self.members[slice(*np.searchsorted(self.members, [key, key + (1 << 32)]))] - key).tolist()
            )
        return Split(
            schema.features[self.feature[node]],
            test,
            float(self.operand[node]),
            tuple(self.slot[branches].tolist()),
            int(self.gap_slot[node]),
            members,
            self.branch_shares(node) if self.gap_slot[node] == SHARED else (),
        )

    def branch_shares(self, node: int) -> tuple[float, ...]:
        sizes = self.rows[self.child_starts[node] : self.child_starts[node + 1]]
        return tuple((sizes / sizes.sum()).tolist()) if sizes.any() else (1 / len(sizes),) * len(sizes)

    def next_nodes(self, nodes: Ints, values: Floats) -> Ints:
        """The child that each value leads to from its inner node, NO_SLOT if there is none, or SHARED."""
        slots = slots_for(
            values, self.test[nodes], self.operand[nodes], self.slot_of_gaps[nodes], self.members
        )
        if self._is_binary:
            return np.where(slots < 0, slots, self.child_starts[nodes] + slots)
        wanted = (nodes << 32) + slots
        found = np.minimum(np.searchsorted(self._edges, wanted), len(self) - 1)
        return np.where(self._edges[found] == wanted, found, np.minimum(slots, NO_SLOT))

    @cached_property
    def answering(self) -> Ints:
        """The node whose rows give each node's answer: itself, or else the nearest above with rows."""
        nodes = np.arange(len(self))
        while (is_empty := self.rows[nodes] == 0).any():
            nodes[is_empty] = self.parent[nodes[is_empty]]
        return nodes

    def shares(self, nodes: Ints) -> Floats:
        """The class shares at each node."""
        nodes = self.answering[nodes]
        return self.weighted_counts[nodes] / self.sizes[nodes, None]

    @cached_property
    def levels(self) -> list[slice]:
        starts = np.searchsorted(self.depth, np.arange(self.depth[-1] + 2)).tolist()
        return list(map(slice, starts, starts[1:]))

    def summed_up(self, values: Floats) -> Floats:
        """For each node, the sum of `values` over it and all nodes below it."""
        sums = values.astype(np.float64)
        for level in reversed(self.levels[1:]):
            np.add.at(sums, self.parent[level], sums[level])
        return sums

    def of_children(self, values: Floats) -> Floats:
        """For each node, the sum of `values` over its children."""
        return np.bincount(self.parent[self.roots :], values[self.roots :], len(self)).astype(np.float64)

    @cached_property
    def impurity_removed(self) -> Floats:
        """Rows × impurity at each inner node, less the same at its children."""
        costs = self.sizes * self.impurity
        return np.maximum(costs - self.of_children(costs), 0) * ~self.is_leaf

    def below(self, nodes: Flags) -> Flags:
        """The nodes that have one of these above them."""
        is_below = np.zeros(len(self), np.bool_)
        for level in self.levels[1:]:
            is_below[level] = is_below[self.parent[level]] | nodes[self.parent[level]]
        return is_below

    def own_questions(self) -> Ints:
        return np.where(self.is_leaf, LEAF, np.arange(len(self)))

    def reshaped(self, asks: Ints, reason: Reason = Reason.PRUNED, root: int = 0) -> "Tree":
        """The tree in which each node is a LEAF, or takes the question and branches of the one it names."""
        levels, parents, placed = [np.array([root])], [np.array([-1])], 0
        while len(inner := np.flatnonzero(asks[levels[-1]] != LEAF)):
            asked = asks[levels[-1][inner]]
            counts = self.child_starts[asked + 1] - self.child_starts[asked]
            parents.append(np.repeat(placed + inner, counts))
            placed += len(levels[-1])
            levels.append(stretches(self.child_starts[asked], counts))
        kept = np.concatenate(levels)
        is_cut = (asks[kept] == LEAF) & ~self.is_leaf[kept]
        asked = np.where(asks[kept] == LEAF, kept, asks[kept])
        arrays = {
            name: getattr(self, name)[asked if name in _OF_QUESTION else kept]
            for name in (*_PER_NODE, "number")
        }
        arrays["parent"] = np.concatenate(parents)
        arrays["depth"] = np.repeat(np.arange(len(levels)), list(map(len, levels)))
        arrays["test"][is_cut], arrays["reason"][is_cut] = Test.NONE, reason
        return replace(self, **arrays)

    def cut_back(self, to_leaves: Flags, reason: Reason) -> "Tree":
        """The tree with these nodes made leaves, all below them gone, and the rest numbered afresh."""
        tree = self.reshaped(np.where(to_leaves, LEAF, self.own_questions()), reason)
        return replace(tree, number=np.arange(len(tree)))

    @cached_property
    def slot_of_gaps(self) -> Ints:
        return np.where(self.gap_slot == NO_SLOT, self.spare_slot, self.gap_slot)

    @cached_property
    def _is_binary(self) -> bool:
        return not (self.test == Test.EACH_VALUE).any() and self.slot.max() <= 1

    @cached_property
    def _edges(self) -> Ints:
        return (self.parent.astype(np.int64) << 32) + self.slot
