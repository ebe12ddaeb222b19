"""The prunings that weigh a node's loss as a leaf against its loss as a split."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.features.dataset import Dataset
from engine.methods.trees.pruning.log import Log
from engine.methods.trees.pruning.validation import Losses
from engine.methods.trees.split import Test
from engine.methods.trees.tree import Reason, Tree

_DRAW = 1e-12  # as a share of the losses


def pre_pruned(tree: Tree, losses: Losses) -> tuple[Tree, Log]:
    """From the root down, a split must beat the leaf at once. Nothing grows below a refused one."""
    as_split = losses.with_leaves_below(tree)
    refused = ~tree.is_leaf & ~tree.is_protected & (as_split >= losses.as_leaf * (1 - _DRAW))
    never_grown = tree.below(refused)
    nodes = np.flatnonzero(~tree.is_leaf & ~never_grown)
    renumbered = np.cumsum(~tree.below(never_grown)) - 1
    log = Log.of(renumbered[nodes], refused[nodes], losses.as_leaf[nodes], as_split[nodes])
    return tree.cut_back(never_grown, Reason.NEVER_GROWN), log


def from_the_bottom(tree: Tree, as_leaf: Floats, of_split: Floats, cuts_on_draw: bool) -> Log:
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
    return Log.of(nodes, is_cut[nodes], as_leaf[nodes], as_split[nodes])


@dataclass(frozen=True, eq=False)
class Coding:
    """The bits that it takes to write a tree down, with the rows that it gets wrong."""

    rows: int
    classes: int
    choices: Floats  # for each column, how many thresholds or values it has

    @classmethod
    def of(cls, data: Dataset) -> "Coding":
        choices = [
            len(np.unique(values[~np.isnan(values)])) - feature.is_number
            for feature, values in zip(data.schema.features, data.x, strict=True)
        ]
        return cls(len(data), len(data.schema.classes), np.maximum(choices, 1.0))

    @property
    def error_bits(self) -> float:
        """Which row it is, and which of the other classes it has."""
        return float(np.log2(self.rows * max(self.classes - 1, 1)))

    def leaf_bits(self, tree: Tree) -> Floats:
        bits: Floats = 1 + np.log2(self.classes) + tree.errors * self.error_bits
        return bits

    def value_bits(self, tree: Tree) -> Floats:
        """Which threshold or value a test names. A subset takes a bit for each value."""
        choices = self.choices[tree.feature]
        names_one = np.isin(tree.test, (Test.THRESHOLD, Test.BELOW, Test.ONE_VALUE))
        return np.select([names_one, tree.test == Test.SOME_VALUES], [np.log2(choices), choices])

    def test_bits(self, tree: Tree) -> Floats:
        bits: Floats = 1 + np.log2(len(self.choices)) + self.value_bits(tree)
        return bits
