"""A tree as flat arrays, with one entry per node in breadth-first order. A forest is one with many roots."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import BoolArray, FloatArray, IntArray, concatenate_ranges
from engine.models.tree.split import ALL_BRANCHES, NO_BRANCH, Split, SplitKind, find_branches
from engine.preprocessing.schema import Schema
from engine.saved_arrays import Saved

LEAF = -1  # in a list of whose question each node asks


class NodeReason(IntEnum):
    """Why a node is what it is. The numbers are part of the project format."""

    BEST_SPLIT = 0
    MANUAL = 1
    PURE = 2
    NO_ROWS = 3
    DEPTH_LIMIT = 4
    TOO_FEW_ROWS = 5
    NO_CANDIDATE = 6
    SAME_LABEL_LEAVES = 7
    LOW_IMPURITY = 8
    LOW_GAIN = 9
    NO_SPLIT_ALLOWED = 10
    LEAF_LIMIT = 11
    NO_ERROR_REDUCTION = 12
    NEVER_GROWN = 13
    PRUNED = 14


@dataclass(frozen=True, eq=False)
class NodeArrays:
    parent: Annotated[IntArray, Saved("parent")]  # -1 for the root
    branch: Annotated[IntArray, Saved("slot")]  # which answer to the parent's question leads here
    depth: Annotated[IntArray, Saved("depth")]
    counts: Annotated[
        FloatArray, Saved("counts")
    ]  # nodes × classes, before class weights; for a number, nodes × 1
    label: Annotated[IntArray, Saved("label")]
    value: Annotated[FloatArray, Saved("value")]  # the number that the node predicts
    impurity: Annotated[FloatArray, Saved("impurity")]
    reason: Annotated[IntArray, Saved("reason")]
    n_candidates: Annotated[IntArray, Saved("candidates")]  # how many columns were tried
    split_kind: Annotated[IntArray, Saved("test")]
    feature: Annotated[IntArray, Saved("feature")]
    operand: Annotated[FloatArray, Saved("operand")]  # for some values, the number of their subset
    missing_branch: Annotated[
        IntArray, Saved("gap_slot")
    ]  # where training rows with a gap went, or NO_SLOT if there were none
    fallback_branch: Annotated[
        IntArray, Saved("spare_slot")
    ]  # where a gap goes otherwise, or NO_SLOT if it stops here
    gain: Annotated[FloatArray, Saved("gain")]

    def __len__(self) -> int:
        return len(self.parent)


_PER_NODE = [item.name for item in fields(NodeArrays)]
_OF_QUESTION = ("split_kind", "feature", "operand", "missing_branch", "fallback_branch", "gain")


@dataclass(frozen=True, eq=False)
class Tree(NodeArrays):
    node_id: Annotated[IntArray, Saved("number")]  # a node keeps its number when others are pruned away
    subset_keys: Annotated[IntArray, Saved("members")]  # see `member_keys`
    class_weights: Annotated[FloatArray, Saved("class_weights")]

    @classmethod
    def from_levels(
        cls, levels: Sequence[NodeArrays], members: IntArray, class_weights: FloatArray | None
    ) -> "Tree":
        whole = {name: np.concatenate([getattr(level, name) for level in levels]) for name in _PER_NODE}
        weights = np.ones(whole["counts"].shape[1]) if class_weights is None else class_weights
        return cls(
            **whole, node_id=np.arange(len(whole["parent"])), subset_keys=members, class_weights=weights
        )

    @classmethod
    def concatenate(cls, trees: Sequence["Tree"]) -> "Tree":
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

        whole = {name: joined(name) for name in (*_PER_NODE, "node_id") if name != "parent"}
        return replace(trees[0], **whole, parent=place[np.concatenate(parents)[order]])

    @cached_property
    def n_roots(self) -> int:
        return int(np.searchsorted(self.parent, 0))

    def is_valid(self, features: int, classes: int, roots: int = 1) -> bool:
        """Whether arrays from a file make a tree that can be walked."""
        shapes = {getattr(self, name).shape for name in (*_PER_NODE, "node_id") if name != "counts"}
        width = max(classes, 1)
        if shapes != {(len(self),)} or self.counts.shape != (len(self), width) or not len(self):
            return False
        return bool(
            self.parent[0] == -1
            and self.n_roots == roots
            and self.class_weights.shape == (width,)
            and (np.diff(self.parent) >= 0).all()
            and (self.parent < np.arange(len(self))).all()
            and np.array_equal(np.unique(self.parent[roots:]), np.flatnonzero(~self.is_leaf))
            and ((self.feature >= 0) & (self.feature < features)).all()
            and ((self.label >= 0) & (self.label < width)).all()
        )

    @cached_property
    def is_leaf(self) -> BoolArray:
        is_leaf: BoolArray = self.split_kind == SplitKind.NONE
        return is_leaf

    @property
    def n_leaves(self) -> int:
        return int(self.is_leaf.sum())

    @cached_property
    def row_counts(self) -> FloatArray:
        rows: FloatArray = self.counts.sum(axis=1)
        return rows

    @cached_property
    def weighted_counts(self) -> FloatArray:
        return self.counts * self.class_weights

    @cached_property
    def weighted_sizes(self) -> FloatArray:
        sizes: FloatArray = self.weighted_counts.sum(axis=1)
        return sizes

    @cached_property
    def errors(self) -> FloatArray:
        """The weight of the rows that each node would get wrong as a leaf."""
        errors: FloatArray = self.weighted_sizes - self.weighted_counts[np.arange(len(self)), self.label]
        return errors

    @cached_property
    def is_protected(self) -> BoolArray:
        """The splits that a choice made by hand needs: no rule undoes them."""
        return ~self.is_leaf & (self.sum_over_subtree((self.reason == NodeReason.MANUAL) * 1.0) > 0)

    @cached_property
    def distributes_missing(self) -> bool:
        return bool((self.fallback_branch == ALL_BRANCHES).any())

    @cached_property
    def child_starts(self) -> IntArray:
        return np.searchsorted(self.parent, np.arange(len(self) + 1))

    def children(self, node: int) -> range:
        return range(self.child_starts[node], self.child_starts[node + 1])

    def path_to(self, node: int) -> list[int]:
        path = [int(node)]
        while path[-1] > 0:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def split(self, node: int, schema: Schema) -> Split:
        children, test = self.children(node), SplitKind(self.split_kind[node])
        branches = slice(children.start, children.stop)
        members: tuple[int, ...] = ()
        if test is SplitKind.SUBSET:
            key = int(self.operand[node]) << 32
            members = tuple(
                (
                    self.subset_keys[slice(*np.searchsorted(self.subset_keys, [key, key + (1 << 32)]))] - key
                ).tolist()
            )
        return Split(
            schema.features[self.feature[node]],
            test,
            float(self.operand[node]),
            tuple(self.branch[branches].tolist()),
            int(self.missing_branch[node]),
            members,
            self.branch_shares(node) if self.missing_branch[node] == ALL_BRANCHES else (),
        )

    def branch_shares(self, node: int) -> tuple[float, ...]:
        sizes = self.row_counts[self.child_starts[node] : self.child_starts[node + 1]]
        return tuple((sizes / sizes.sum()).tolist()) if sizes.any() else (1 / len(sizes),) * len(sizes)

    def next_nodes(self, nodes: IntArray, values: FloatArray) -> IntArray:
        """The child that each value leads to from its inner node, NO_SLOT if there is none, or SHARED."""
        slots = find_branches(
            values,
            self.split_kind[nodes],
            self.operand[nodes],
            self.effective_missing_branch[nodes],
            self.subset_keys,
        )
        if self._is_binary:
            return np.where(slots < 0, slots, self.child_starts[nodes] + slots)
        wanted = (nodes << 32) + slots
        found = np.minimum(np.searchsorted(self._edges, wanted), len(self) - 1)
        return np.where(self._edges[found] == wanted, found, np.minimum(slots, NO_BRANCH))

    @cached_property
    def predicting_node(self) -> IntArray:
        """The node whose rows give each node's answer: itself, or else the nearest above with rows."""
        nodes = np.arange(len(self))
        while (is_empty := self.row_counts[nodes] == 0).any():
            nodes[is_empty] = self.parent[nodes[is_empty]]
        return nodes

    def class_probabilities(self, nodes: IntArray) -> FloatArray:
        """The class shares at each node."""
        nodes = self.predicting_node[nodes]
        return self.weighted_counts[nodes] / self.weighted_sizes[nodes, None]

    @cached_property
    def levels(self) -> list[slice]:
        starts = np.searchsorted(self.depth, np.arange(self.depth[-1] + 2)).tolist()
        return list(map(slice, starts, starts[1:]))

    def sum_over_subtree(self, values: FloatArray) -> FloatArray:
        """For each node, the sum of `values` over it and all nodes below it."""
        sums = values.astype(np.float64)
        for level in reversed(self.levels[1:]):
            np.add.at(sums, self.parent[level], sums[level])
        return sums

    def sum_over_children(self, values: FloatArray) -> FloatArray:
        """For each node, the sum of `values` over its children."""
        return np.bincount(self.parent[self.n_roots :], values[self.n_roots :], len(self)).astype(np.float64)

    @cached_property
    def impurity_decrease(self) -> FloatArray:
        """Rows × impurity at each inner node, less the same at its children."""
        costs = self.weighted_sizes * self.impurity
        return np.maximum(costs - self.sum_over_children(costs), 0) * ~self.is_leaf

    def descendant_mask(self, nodes: BoolArray) -> BoolArray:
        """The nodes that have one of these above them."""
        is_below = np.zeros(len(self), np.bool_)
        for level in self.levels[1:]:
            is_below[level] = is_below[self.parent[level]] | nodes[self.parent[level]]
        return is_below

    def split_sources(self) -> IntArray:
        return np.where(self.is_leaf, LEAF, np.arange(len(self)))

    def rebuild(self, asks: IntArray, reason: NodeReason = NodeReason.PRUNED, root: int = 0) -> "Tree":
        """The tree in which each node is a LEAF, or takes the question and branches of the one it names."""
        levels, parents, placed = [np.array([root])], [np.array([-1])], 0
        while len(inner := np.flatnonzero(asks[levels[-1]] != LEAF)):
            asked = asks[levels[-1][inner]]
            counts = self.child_starts[asked + 1] - self.child_starts[asked]
            parents.append(np.repeat(placed + inner, counts))
            placed += len(levels[-1])
            levels.append(concatenate_ranges(self.child_starts[asked], counts))
        kept = np.concatenate(levels)
        is_cut = (asks[kept] == LEAF) & ~self.is_leaf[kept]
        asked = np.where(asks[kept] == LEAF, kept, asks[kept])
        arrays = {
            name: getattr(self, name)[asked if name in _OF_QUESTION else kept]
            for name in (*_PER_NODE, "node_id")
        }
        arrays["parent"] = np.concatenate(parents)
        arrays["depth"] = np.repeat(np.arange(len(levels)), list(map(len, levels)))
        arrays["split_kind"][is_cut], arrays["reason"][is_cut] = SplitKind.NONE, reason
        return replace(self, **arrays)

    def collapse(self, to_leaves: BoolArray, reason: NodeReason) -> "Tree":
        """The tree with these nodes made leaves, all below them gone, and the rest numbered afresh."""
        tree = self.rebuild(np.where(to_leaves, LEAF, self.split_sources()), reason)
        return replace(tree, node_id=np.arange(len(tree)))

    @cached_property
    def effective_missing_branch(self) -> IntArray:
        return np.where(self.missing_branch == NO_BRANCH, self.fallback_branch, self.missing_branch)

    @cached_property
    def _is_binary(self) -> bool:
        return not (self.split_kind == SplitKind.MULTIWAY).any() and self.branch.max() <= 1

    @cached_property
    def _edges(self) -> IntArray:
        return (self.parent.astype(np.int64) << 32) + self.branch
