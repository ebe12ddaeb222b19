"""The decisions of a pruning, in the order in which they were made."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from typing import Annotated

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.saved_arrays import Saved

_no_figures = partial(np.empty, 0)


class PruningAction(IntEnum):
    """The numbers are part of the project format."""

    KEEP = 0
    PRUNE = 1
    RAISE = 2


@dataclass(frozen=True, eq=False)
class PruningLog:
    """A turn is one step of the working. Only cost-complexity pruning decides several nodes in one."""

    node: Annotated[IntArray, Saved("node")]
    action: Annotated[IntArray, Saved("action")]
    iteration: Annotated[IntArray, Saved("turn")]
    largest_child: Annotated[IntArray, Saved("heir")]  # the child that could be raised
    leaf_loss: Annotated[FloatArray, Saved("as_leaf")]  # the node's loss, in whatever the pruning counts
    split_loss: Annotated[FloatArray, Saved("as_split")]
    raised_loss: Annotated[FloatArray, Saved("as_raised")]
    # Cost-complexity only: a figure for each tree of the sequence, from the full tree on.
    alpha: Annotated[FloatArray, Saved("alpha")] = field(default_factory=_no_figures)
    validation_loss: Annotated[FloatArray, Saved("tested_loss")] = field(
        default_factory=_no_figures
    )  # for each row
    standard_error: Annotated[FloatArray, Saved("standard_error")] = field(default_factory=_no_figures)
    chosen_tree: Annotated[IntArray, Saved("chosen")] = field(
        default_factory=lambda: np.empty(0, np.intp)
    )  # the one tree taken

    @classmethod
    def from_decisions(
        cls, nodes: IntArray, is_cut: Sequence[bool] | BoolArray, as_leaf: FloatArray, as_split: FloatArray
    ) -> "PruningLog":
        """One node in each turn, and nothing raised."""
        action = np.where(is_cut, PruningAction.PRUNE, PruningAction.KEEP)
        return cls(
            nodes, action, np.arange(len(nodes)), nodes, as_leaf, as_split, np.full(len(nodes), np.nan)
        )

    @classmethod
    def empty(cls) -> "PruningLog":
        return cls.from_decisions(np.empty(0, np.intp), [], np.empty(0), np.empty(0))

    @property
    def n_iterations(self) -> int:
        return int(self.iteration[-1]) + 1 if len(self.iteration) else 0

    @property
    def n_applied(self) -> int:
        """How many turns the finished tree has been through."""
        return int(self.chosen_tree[0]) if len(self.chosen_tree) else self.n_iterations

    def count_decisions_before(self, turn: int) -> int:
        """How many decisions come before this turn."""
        return int(np.searchsorted(self.iteration, turn))

    def is_valid(self, nodes: int) -> bool:
        """Whether arrays from a file can be replayed on a tree of this size."""
        lines = (
            self.action,
            self.iteration,
            self.largest_child,
            self.leaf_loss,
            self.split_loss,
            self.raised_loss,
        )
        return bool(
            all(line.shape == self.node.shape for line in lines)
            and ((self.node >= 0) & (self.node <= self.largest_child) & (self.largest_child < nodes)).all()
            and 0 <= self.n_applied <= self.n_iterations
        )
