"""Keeps the rows of every node sorted by each numeric feature.

The features are sorted once. From level to level the order is kept by a stable partition: first come all rows
that go down a first branch, then those of the second branches. That is several times as fast as sorting
again.
"""

from collections.abc import Iterator

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.tree.search.level import TreeLevel
from engine.models.tree.search.sorting import rank_values
from engine.preprocessing.dataset import Dataset

_MAX_PARTITIONED_BRANCHES = 24
_AT_LEAF = 255  # in place of a branch, for a row that has reached its leaf


class PresortedIndex:
    """A sorted key for each row and numeric feature.

    A key packs a row's code, class and index into one integer. `SplitCandidates` explains the codes.
    """

    def __init__(self, data: Dataset, features: IntArray) -> None:
        self._row_bits = (len(data) - 1).bit_length()
        self._class_bits = max(len(data.schema.classes) - 1, 0).bit_length()
        self._segment_of_row = np.zeros(len(data), np.intp)
        self._keys = np.empty((len(features), len(data)), np.int64)
        self._codes = np.empty((len(features), len(data)), np.int32)
        self.distinct_values: list[FloatArray] = []  # sorted, for each feature
        low_bits = np.arange(len(data)) | (data.y << self._row_bits if self._class_bits else 0)
        for feature, keys, codes in zip(features.tolist(), self._keys, self._codes, strict=True):
            order, ranks, values = rank_values(data.x[feature])
            self.distinct_values.append(values)
            codes[order] = ranks
            np.bitwise_or(ranks << self._class_bits + self._row_bits, low_bits.take(order), out=keys)
            if len(values) < len(data):
                keys.sort()  # among equal values, a class's rows stand together
        self.has_missing = self._keys[:, 0] >> self._class_bits + self._row_bits == 0
        self.has_ties = np.array([len(values) < len(data) for values in self.distinct_values])
        self._can_partition = True

    def arrange_level(
        self, level: TreeLevel
    ) -> tuple[TreeLevel, IntArray, int, Iterator[tuple[slice, IntArray]]]:
        """Put a level's nodes in the order of the keys, and bring the keys up to date.

        Return the renumbered level, the original index of each of its nodes, the number of bits in a tag, and
        an iterator over each block of features with its keys. These keys are a code above a tag. The tag is
        the class if rows are unweighted and have one, and otherwise the row's entry in the level.
        """
        samples = level.samples
        parent = np.empty(level.n_nodes, np.intp)
        parent[samples.node] = self._segment_of_row[samples.rows]
        indices = np.arange(level.n_nodes)
        first_sibling = indices.copy()
        first_sibling[1:] *= parent[1:] != parent[:-1]
        branch = indices - np.maximum.accumulate(first_sibling)
        self._can_partition &= samples.weights is None and branch.max() < _MAX_PARTITIONED_BRANCHES
        tag_bits = (
            self._class_bits
            if self._class_bits and samples.weights is None
            else (len(samples) - 1).bit_length()
        )
        if not self._can_partition:
            return level, indices, tag_bits, self._iter_resorted(level, tag_bits)
        nodes = np.lexsort((parent, branch))
        segment = nodes.argsort()[samples.node]
        self._segment_of_row[samples.rows] = segment
        reordered = TreeLevel(level.criterion, samples.moved_to(segment), level.y, level.totals[:, nodes])
        return reordered, nodes, tag_bits, self._iter_partitioned(level, branch, tag_bits)

    def _iter_partitioned(
        self, level: TreeLevel, branch: IntArray, tag_bits: int
    ) -> Iterator[tuple[slice, IntArray]]:
        rows = level.samples.rows
        row_mask = (1 << self._row_bits) - 1
        branch_of_row = np.full(len(self._segment_of_row), _AT_LEAF, np.uint8)
        branch_of_row[rows] = branch[level.samples.node]
        entry_of_row = np.empty(0 if self._class_bits else len(branch_of_row), np.intp)
        if not self._class_bits:
            entry_of_row[rows] = np.arange(len(rows))
        previous_keys = self._keys
        self._keys = self._keys[:, : len(rows)]
        branches = range(branch.max() + 1)
        for block in level.feature_blocks(len(previous_keys)):
            previous = previous_keys[block].ravel()
            branch_of_key = branch_of_row.take(previous & row_mask)
            parts = [previous.compress(branch_of_key == index) for index in branches]
            keys = self._keys[block]
            np.concatenate([part.reshape(len(keys), -1) for part in parts], axis=1, out=keys)
            high_bits = keys >> self._row_bits
            if self._class_bits:
                yield block, high_bits
            else:
                yield block, high_bits << tag_bits | entry_of_row.take(keys & row_mask)

    def _iter_resorted(self, level: TreeLevel, tag_bits: int) -> Iterator[tuple[slice, IntArray]]:
        """Sort the keys again, for rows that are shared among nodes or below a node with many branches."""
        samples = level.samples
        bits = tag_bits + self._row_bits + 1
        if bits + (level.n_nodes - 1).bit_length() > 63:
            raise MemoryError
        tags = (
            level.y.astype(np.intp)
            if self._class_bits and samples.weights is None
            else np.arange(len(samples))
        )
        node_and_tag = samples.node << bits | tags
        for block in level.feature_blocks(len(self._codes)):
            keys = self._codes[block].take(samples.rows, axis=1).astype(np.int64) << tag_bits | node_and_tag
            keys.sort(axis=1)
            keys &= (1 << bits) - 1
            yield block, keys
