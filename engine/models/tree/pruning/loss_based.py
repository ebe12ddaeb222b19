"""The prunings that weigh a node's loss as a leaf against its loss as a split."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
from engine.models.tree.pruning.log import PruningLog
from engine.models.tree.pruning.validation import NodeLosses
from engine.models.tree.split import SplitKind
from engine.models.tree.structure import NodeReason, Tree
from engine.preprocessing.dataset import Dataset

_DRAW = 1e-12  # as a share of the losses


def pre_prune(tree: Tree, losses: NodeLosses) -> tuple[Tree, PruningLog]:
    """From the root down, a split must beat the leaf at once. Nothing grows below a refused one."""
    as_split = losses.stump_loss(tree)
    refused = ~tree.is_leaf & ~tree.is_protected & (as_split >= losses.leaf_loss * (1 - _DRAW))
    never_grown = tree.descendant_mask(refused)
    nodes = np.flatnonzero(~tree.is_leaf & ~never_grown)
    renumbered = np.cumsum(~tree.descendant_mask(never_grown)) - 1
    log = PruningLog.from_decisions(
        renumbered[nodes], refused[nodes], losses.leaf_loss[nodes], as_split[nodes]
    )
    return tree.collapse(never_grown, NodeReason.NEVER_GROWN), log


def prune_bottom_up(tree: Tree, as_leaf: FloatArray, of_split: FloatArray, cuts_on_draw: bool) -> PruningLog:
    """The deepest level first, from left to right. `of_split` is what an inner node itself loses."""
    as_split, is_cut = of_split.copy(), np.zeros(len(tree), np.bool_)
    for level in reversed(tree.levels):
        bar = as_split[level] * (1 + _DRAW if cuts_on_draw else 1 - _DRAW)
        wins = as_leaf[level] <= bar if cuts_on_draw else as_leaf[level] < bar
        is_cut[level] = wins & ~tree.is_protected[level]
        if level.start:
            loss = np.where(is_cut[level] | tree.is_leaf[level], as_leaf[level], as_split[level])
            np.add.at(as_split, tree.parent[level], loss)
    inner = np.flatnonzero(~tree.is_leaf)
    nodes = inner[np.argsort(-tree.depth[inner], kind="stable")]
    return PruningLog.from_decisions(nodes, is_cut[nodes], as_leaf[nodes], as_split[nodes])


@dataclass(frozen=True, eq=False)
class DescriptionLength:
    """The bits that it takes to write a tree down, with the rows that it gets wrong."""

    n_rows: int
    n_classes: int
    n_split_values: FloatArray  # for each column, how many thresholds or values it has

    @classmethod
    def from_dataset(cls, data: Dataset) -> "DescriptionLength":
        choices = [
            len(np.unique(values[~np.isnan(values)])) - feature.is_numeric
            for feature, values in zip(data.schema.features, data.x, strict=True)
        ]
        return cls(len(data), len(data.schema.classes), np.maximum(choices, 1.0))

    @property
    def error_bits(self) -> float:
        """Which row it is, and which of the other classes it has."""
        return float(np.log2(self.n_rows * max(self.n_classes - 1, 1)))

    def leaf_bits(self, tree: Tree) -> FloatArray:
        bits: FloatArray = 1 + np.log2(self.n_classes) + tree.errors * self.error_bits
        return bits

    def value_bits(self, tree: Tree) -> FloatArray:
        """Which threshold or value a test names. A subset takes a bit for each value."""
        choices = self.n_split_values[tree.feature]
        names_one = np.isin(
            tree.split_kind, (SplitKind.THRESHOLD, SplitKind.STRICT_THRESHOLD, SplitKind.ONE_VS_REST)
        )
        return np.select([names_one, tree.split_kind == SplitKind.SUBSET], [np.log2(choices), choices])

    def split_bits(self, tree: Tree) -> FloatArray:
        bits: FloatArray = 1 + np.log2(len(self.n_split_values)) + self.value_bits(tree)
        return bits
