"""Rows on their way down a tree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Floats, Ints, stretches


@dataclass(frozen=True, eq=False)
class Flow:
    """A row that is shared among branches has an entry on each, with a part of its weight."""

    rows: Ints
    node: Ints
    weights: Floats | None = None  # 1 each if None

    @classmethod
    def at_root(cls, rows: int, weights: Floats | None = None) -> "Flow":
        return cls(np.arange(rows), np.zeros(rows, np.intp), weights)

    @classmethod
    def joined(cls, parts: Sequence["Flow"]) -> "Flow":
        is_whole = all(part.weights is None for part in parts)
        return cls(
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.node for part in parts]),
            None if is_whole else np.concatenate([part.amounts for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def amounts(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    def at(self, node: Ints | int) -> "Flow":
        return Flow(self.rows, np.full(len(self), node) if isinstance(node, int) else node, self.weights)

    def where(self, wanted: Flags) -> "Flow":
        (entries,) = wanted.nonzero()
        return self if len(entries) == len(self) else self.take(entries)

    def take(self, entries: Ints) -> "Flow":
        return Flow(
            self.rows.take(entries),
            self.node.take(entries),
            None if self.weights is None else self.weights.take(entries),
        )

    def shared_out(self, child_starts: Ints, sizes: Floats) -> "Flow":
        """Each entry parted among its node's children by their sizes, or evenly if all are empty."""
        first = child_starts[self.node]
        count = child_starts[self.node + 1] - first
        entry, child = np.repeat(np.arange(len(self)), count), stretches(first, count)
        totals = np.bincount(entry, sizes[child])[entry]
        shares = np.divide(sizes[child], totals, out=1 / count[entry], where=totals > 0)
        return Flow(self.rows[entry], child, self.amounts[entry] * shares).where(shares > 0)
