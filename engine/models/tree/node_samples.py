"""Tracks which rows are at which nodes as they go down a tree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray, concatenate_ranges


@dataclass(frozen=True, eq=False)
class NodeSamples:
    """A list of entries, each a row at a node, held as parallel arrays.

    A row that is shared among branches has an entry on each, with a part of its weight.
    """

    rows: IntArray
    node: IntArray
    weights: FloatArray | None = None  # 1 each if None

    @classmethod
    def at_root(cls, n_rows: int, weights: FloatArray | None = None) -> "NodeSamples":
        return cls(np.arange(n_rows), np.zeros(n_rows, np.intp), weights)

    @classmethod
    def concatenate(cls, parts: Sequence["NodeSamples"]) -> "NodeSamples":
        is_unweighted = all(part.weights is None for part in parts)
        return cls(
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.node for part in parts]),
            None if is_unweighted else np.concatenate([part.effective_weights for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def effective_weights(self) -> FloatArray:
        return np.ones(len(self)) if self.weights is None else self.weights

    def moved_to(self, node: IntArray | int) -> "NodeSamples":
        """Return the same entries at other nodes: one node for all, or one for each."""
        return NodeSamples(
            self.rows, np.full(len(self), node) if isinstance(node, int) else node, self.weights
        )

    def where(self, mask: BoolArray) -> "NodeSamples":
        """Return the entries for which `mask` is true."""
        (entries,) = mask.nonzero()
        return self if len(entries) == len(self) else self.take(entries)

    def take(self, entries: IntArray) -> "NodeSamples":
        return NodeSamples(
            self.rows.take(entries),
            self.node.take(entries),
            None if self.weights is None else self.weights.take(entries),
        )

    def distribute_to_children(self, child_starts: IntArray, sizes: FloatArray) -> "NodeSamples":
        """Share each entry among its node's children by their `sizes`, or evenly if all are empty."""
        first = child_starts[self.node]
        count = child_starts[self.node + 1] - first
        entry = np.repeat(np.arange(len(self)), count)
        child = concatenate_ranges(first, count)
        totals = np.bincount(entry, sizes[child])[entry]
        shares = np.divide(sizes[child], totals, out=1 / count[entry], where=totals > 0)
        return NodeSamples(self.rows[entry], child, self.effective_weights[entry] * shares).where(shares > 0)
