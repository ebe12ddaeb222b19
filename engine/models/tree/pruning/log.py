"""Records the decisions of a pruning, in the order in which they were made."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from typing import Annotated

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.saved_arrays import Saved

_empty_array = partial(np.empty, 0)


class PruningAction(IntEnum):
    """What pruning did to a node. The numbers are part of the project format."""

    KEEP = 0
    PRUNE = 1
    RAISE = 2  # as in C4.5, the subtree of the node's largest child takes its place


@dataclass(frozen=True, eq=False)
class PruningLog:
    """One entry per decision, as parallel arrays.

    An iteration is one step of the working. Only cost-complexity pruning decides several nodes in one.
    The saved names are fixed by the project format.
    """

    node: Annotated[IntArray, Saved("node")]
    action: Annotated[IntArray, Saved("action")]
    iteration: Annotated[IntArray, Saved("turn")]
    largest_child: Annotated[IntArray, Saved("heir")]  # the child that could be raised
    leaf_loss: Annotated[FloatArray, Saved("as_leaf")]  # the node's loss, in whatever the pruning counts
    split_loss: Annotated[FloatArray, Saved("as_split")]
    raised_loss: Annotated[FloatArray, Saved("as_raised")]
    # In cost-complexity pruning the next three have an entry for each tree, from the full one on. The choice
    # of the best size makes no decisions about nodes, and fills in the last three as `choose_size` says.
    alpha: Annotated[FloatArray, Saved("alpha")] = field(default_factory=_empty_array)
    # `validation_loss` is the mean loss per row.
    validation_loss: Annotated[FloatArray, Saved("tested_loss")] = field(default_factory=_empty_array)
    standard_error: Annotated[FloatArray, Saved("standard_error")] = field(default_factory=_empty_array)
    # `chosen_tree` has one entry, which is an index.
    chosen_tree: Annotated[IntArray, Saved("chosen")] = field(default_factory=lambda: np.empty(0, np.intp))

    @classmethod
    def from_decisions(
        cls,
        nodes: IntArray,
        is_cut: Sequence[bool] | BoolArray,
        leaf_loss: FloatArray,
        split_loss: FloatArray,
    ) -> "PruningLog":
        """Build a log with one node in each iteration and no subtree raising."""
        action = np.where(is_cut, PruningAction.PRUNE, PruningAction.KEEP)
        return cls(
            node=nodes,
            action=action,
            iteration=np.arange(len(nodes)),
            largest_child=nodes,  # no child is raised
            leaf_loss=leaf_loss,
            split_loss=split_loss,
            raised_loss=np.full(len(nodes), np.nan),
        )

    @classmethod
    def empty(cls) -> "PruningLog":
        return cls.from_decisions(np.empty(0, np.intp), [], np.empty(0), np.empty(0))

    @property
    def n_iterations(self) -> int:
        return int(self.iteration[-1]) + 1 if len(self.iteration) else 0

    @property
    def n_applied(self) -> int:
        """Return how many iterations the final tree has been through."""
        return int(self.chosen_tree[0]) if len(self.alpha) else self.n_iterations

    @property
    def chosen_size(self) -> int | None:
        """Return the number of leaves that was chosen as the best size, or None if none was."""
        return int(self.chosen_tree[0]) + 1 if len(self.chosen_tree) and not len(self.alpha) else None

    def count_decisions_before(self, iteration: int) -> int:
        """Return how many decisions come before an iteration."""
        return int(np.searchsorted(self.iteration, iteration))

    def is_valid(self, n_nodes: int) -> bool:
        """Return whether arrays that were read from a file can be replayed on a tree of this size."""
        arrays = (
            self.action,
            self.iteration,
            self.largest_child,
            self.leaf_loss,
            self.split_loss,
            self.raised_loss,
        )
        return bool(
            all(array.shape == self.node.shape for array in arrays)
            and ((self.node >= 0) & (self.node <= self.largest_child) & (self.largest_child < n_nodes)).all()
            and len(self.chosen_tree) >= bool(len(self.alpha))
            and 0 <= self.n_applied <= self.n_iterations
            and (self.chosen_size is None or self._has_valid_sizes())
        )

    def _has_valid_sizes(self) -> bool:
        return bool(0 <= self.chosen_tree[0] < len(self.validation_loss) and len(self.standard_error) == 1)
