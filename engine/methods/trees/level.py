"""What the searches for number splits and category splits share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.methods.trees.scoring import TIE, Sums
from engine.methods.trees.settings import TreeSettings

_CELLS_AT_A_TIME = 1 << 16  # blocks of this size stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Level:
    """The nodes of one depth that may still be split, numbered from 0, and their rows."""

    rows: Ints
    node: Ints  # each row's node
    totals: Floats  # classes × nodes

    @property
    def width(self) -> int:
        return int(self.totals.shape[1])

    def blocks(self, columns: int) -> Iterator[slice]:
        """The columns in batches that are searched together."""
        size = max(1, _CELLS_AT_A_TIME // (len(self.rows) * max(1, len(self.totals) // 4)))
        return (slice(start, min(start + size, columns)) for start in range(0, columns, size))


@dataclass(frozen=True, eq=False)
class Offers:
    """The best split of each column at each node, as columns × nodes. The searches fill it in.

    A code is 0 for a gap, else 1 + a category's place or 1 + a number's rank among the column's values.
    """

    score: Floats  # -inf where the column has a single value
    code: Ints  # the one value, or the last below the threshold; 0 for gaps against the rest
    next_code: Ints  # the first value above the threshold
    gaps_go_left: Flags

    @classmethod
    def empty(cls, columns: int, nodes: int) -> "Offers":
        shape = (columns, nodes)
        return cls(
            np.empty(shape), np.zeros(shape, np.int32), np.zeros(shape, np.int32), np.zeros(shape, np.bool_)
        )


Layout = Sequence[Floats]  # a way to share the rows out: for each branch, classes × options


def best_options(
    layouts: Sequence[Layout], legal: Flags, starts: Ints, totals: Floats, settings: TreeSettings
) -> tuple[Floats, Ints, Flags]:
    """For each run of options from `starts`: the best one's score and place, and if the second layout won.

    Of equal options the earliest wins, and of equal layouts the first.
    """
    lengths = np.diff(starts, append=len(legal))
    if settings.cuts_by_ratio:
        each_total = np.repeat(totals, lengths, axis=1)
        faults = [-Sums.of(layout, settings).score(each_total, settings) for layout in layouts]
        slack = np.full(len(starts), TIE)
    else:  # at one node the gain falls as the branches' cost rises, and that is cheaper to find
        faults = [Sums.of(layout, settings).cost for layout in layouts]
        slack = TIE * totals.sum(axis=0)
    fault = np.where(legal, np.minimum(*faults) if len(faults) > 1 else faults[0], np.inf)
    bar = np.minimum.reduceat(fault, starts) + slack
    good = np.flatnonzero(fault <= np.repeat(bar, lengths))
    best = good[np.searchsorted(good, starts)]
    second = faults[0][best] > bar
    branches = [
        np.where(second, other[:, best], counts[:, best])
        for counts, other in zip(layouts[0], layouts[-1], strict=True)
    ]
    return np.where(legal[best], Sums.of(branches, settings).score(totals, settings), -np.inf), best, second
