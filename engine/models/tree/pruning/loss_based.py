"""The prunings that compare a node's loss as a leaf with its loss as a split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.tree.pruning.log import PruningAction, PruningLog
from engine.models.tree.pruning.validation import NodeLosses
from engine.models.tree.split import SplitKind
from engine.models.tree.structure import NodeReason, Tree
from engine.preprocessing.dataset import Dataset

_RELATIVE_TOLERANCE = 1e-12  # losses closer than this share are tied


def prune_top_down(tree: Tree, losses: NodeLosses, first_actions: Sequence[int] = ()) -> PruningLog:
    """Refuse, from the root down, each split that does not beat the leaf by itself, as pre-pruning does.

    The first decisions are those of `first_actions`, whatever the losses say.
    """
    split_loss = losses.stump_loss(tree)
    refused = (
        ~tree.is_leaf & ~tree.is_protected & (split_loss >= losses.leaf_loss * (1 - _RELATIVE_TOLERANCE))
    )

    def find_tested_nodes() -> IntArray:
        return np.flatnonzero(~tree.is_leaf & ~tree.descendant_mask(refused))

    for index, action in enumerate(first_actions):
        refused[find_tested_nodes()[index]] = action == PruningAction.PRUNE
    nodes = find_tested_nodes()
    return PruningLog.from_decisions(nodes, refused[nodes], losses.leaf_loss[nodes], split_loss[nodes])


def drop_never_grown(tree: Tree, log: PruningLog) -> tuple[Tree, PruningLog]:
    """Return the tree without what would have grown below the refused splits, and the log for that tree."""
    refused = np.isin(np.arange(len(tree)), log.node[log.action == PruningAction.PRUNE])
    never_grown = tree.descendant_mask(refused)
    nodes = (np.cumsum(~tree.descendant_mask(never_grown)) - 1)[log.node]
    return tree.collapse(never_grown, NodeReason.NEVER_GROWN), replace(log, node=nodes, largest_child=nodes)


def prune_bottom_up(
    tree: Tree,
    leaf_loss: FloatArray,
    inner_loss: FloatArray,
    cuts_on_draw: bool,
    first_actions: Sequence[int] = (),
) -> PruningLog:
    """Prune the deepest level first, from left to right.

    `inner_loss` is what an inner node loses itself, apart from its children. If `cuts_on_draw` is true, a tie
    goes to the leaf. The first decisions are those of `first_actions`, whatever the losses say.
    """
    inner = np.flatnonzero(~tree.is_leaf)
    nodes = inner[np.argsort(-tree.depth[inner], kind="stable")]
    given = nodes[: len(first_actions)]
    split_loss = inner_loss.copy()
    is_cut = np.zeros(len(tree), np.bool_)
    for level in reversed(tree.levels):
        if cuts_on_draw:
            leaf_wins = leaf_loss[level] <= split_loss[level] * (1 + _RELATIVE_TOLERANCE)
        else:
            leaf_wins = leaf_loss[level] < split_loss[level] * (1 - _RELATIVE_TOLERANCE)
        is_cut[level] = leaf_wins & ~tree.is_protected[level]
        is_cut[given] = np.equal(first_actions, PruningAction.PRUNE)
        if level.start:
            loss = np.where(is_cut[level] | tree.is_leaf[level], leaf_loss[level], split_loss[level])
            np.add.at(split_loss, tree.parent[level], loss)
    return PruningLog.from_decisions(nodes, is_cut[nodes], leaf_loss[nodes], split_loss[nodes])


@dataclass(frozen=True, eq=False)
class DescriptionLength:
    """Counts the bits needed to encode a tree and the rows that it gets wrong."""

    n_rows: int
    n_classes: int
    n_split_values: FloatArray  # for each column, how many thresholds or values it has

    @classmethod
    def from_dataset(cls, data: Dataset) -> "DescriptionLength":
        n_values = [
            len(np.unique(values[~np.isnan(values)])) - feature.is_ordered
            for feature, values in zip(data.schema.features, data.x, strict=True)
        ]
        return cls(len(data), len(data.schema.classes), np.maximum(n_values, 1.0))

    @property
    def error_bits(self) -> float:
        """Return the bits for one error: which row it is, and which of the other classes it has."""
        return float(np.log2(self.n_rows * max(self.n_classes - 1, 1)))

    def leaf_bits(self, tree: Tree) -> FloatArray:
        """Return each node's bits as a leaf: its kind, its class and its errors."""
        bits: FloatArray = 1 + np.log2(self.n_classes) + tree.errors * self.error_bits
        return bits

    def value_bits(self, tree: Tree) -> FloatArray:
        """Return the bits that name each split's threshold or value. A subset takes a bit for each value."""
        n_values = self.n_split_values[tree.feature]
        names_one_value = np.isin(
            tree.split_kind, (SplitKind.THRESHOLD, SplitKind.STRICT_THRESHOLD, SplitKind.ONE_VS_REST)
        )
        return np.select(
            [names_one_value, tree.split_kind == SplitKind.SUBSET], [np.log2(n_values), n_values]
        )

    def split_bits(self, tree: Tree) -> FloatArray:
        """Return each node's bits as a split, without its children: its kind, its feature and its value."""
        bits: FloatArray = 1 + np.log2(len(self.n_split_values)) + self.value_bits(tree)
        return bits
