"""The rows of every node in the order of each number column.

The columns are sorted once. From level to level the order is kept by dealing the rows out: first all that
go down a first branch, then those of the second branches. That is several times as fast as sorting again.
"""

from collections.abc import Iterator

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.tree.search.level import TreeLevel
from engine.models.tree.search.sorting import rank_values
from engine.preprocessing.dataset import Dataset

_MOST_BRANCHES_DEALT = 24
_GONE = 255  # in place of a branch, for a row that has reached its leaf


class PresortedIndex:
    """A key is a row's code, class and number, packed in one integer. For codes, see `Offers`."""

    def __init__(self, data: Dataset, features: IntArray) -> None:
        self._row_bits = (len(data) - 1).bit_length()
        self._class_bits = max(len(data.schema.classes) - 1, 0).bit_length()
        self._segment_of_row = np.zeros(len(data), np.intp)
        self._keys = np.empty((len(features), len(data)), np.int64)
        self._codes = np.empty((len(features), len(data)), np.int32)
        self.distinct_values: list[FloatArray] = []  # each column's distinct ones, in order
        tails = np.arange(len(data)) | (data.y << self._row_bits if self._class_bits else 0)
        for feature, keys, codes in zip(features.tolist(), self._keys, self._codes, strict=True):
            order, ranks, values = rank_values(data.x[feature])
            self.distinct_values.append(values)
            codes[order] = ranks
            np.bitwise_or(ranks << self._class_bits + self._row_bits, tails.take(order), out=keys)
            if len(values) < len(data):
                keys.sort()  # among equal values, a class's rows stand together
        self.has_missing = self._keys[:, 0] >> self._class_bits + self._row_bits == 0
        self.has_ties = np.array([len(values) < len(data) for values in self.distinct_values])
        self._can_deal = True

    def arrange_level(
        self, level: TreeLevel
    ) -> tuple[TreeLevel, IntArray, int, Iterator[tuple[slice, IntArray]]]:
        """The level with its nodes renumbered as they stand in line, and the node that each of those is.

        Then the keys of each block of columns, as code and tag, with the number of bits that a tag has.
        The tag is the class where that says all there is to say of a row, and else its place in the level.
        """
        flow = level.samples
        parent = np.empty(level.n_nodes, np.intp)
        parent[flow.node] = self._segment_of_row[flow.rows]
        place = np.arange(level.n_nodes)
        first_sibling = place.copy()
        first_sibling[1:] *= parent[1:] != parent[:-1]
        branch = place - np.maximum.accumulate(first_sibling)
        self._can_deal &= flow.weights is None and branch.max() < _MOST_BRANCHES_DEALT
        tag_bits = (
            self._class_bits if self._class_bits and flow.weights is None else (len(flow) - 1).bit_length()
        )
        if not self._can_deal:
            return level, place, tag_bits, self._sorted_afresh(level, tag_bits)
        nodes = np.lexsort((parent, branch))
        segment = nodes.argsort()[flow.node]
        self._segment_of_row[flow.rows] = segment
        lined_up = TreeLevel(level.criterion, flow.moved_to(segment), level.y, level.totals[:, nodes])
        return lined_up, nodes, tag_bits, self._dealt(level, branch, tag_bits)

    def _dealt(self, level: TreeLevel, branch: IntArray, tag_bits: int) -> Iterator[tuple[slice, IntArray]]:
        rows, row_mask = level.samples.rows, (1 << self._row_bits) - 1
        branch_of_row = np.full(len(self._segment_of_row), _GONE, np.uint8)
        branch_of_row[rows] = branch[level.samples.node]
        entry_of_row = np.empty(0 if self._class_bits else len(branch_of_row), np.intp)
        if not self._class_bits:
            entry_of_row[rows] = np.arange(len(rows))
        before, self._keys = self._keys, self._keys[:, : len(rows)]
        branches = range(branch.max() + 1)
        for block in level.feature_blocks(len(before)):
            old = before[block].ravel()
            taken = branch_of_row.take(old & row_mask)
            parts = [old.compress(taken == each) for each in branches]
            keys = self._keys[block]
            np.concatenate([part.reshape(len(keys), -1) for part in parts], axis=1, out=keys)
            heads = keys >> self._row_bits
            yield block, heads if self._class_bits else heads << tag_bits | entry_of_row.take(keys & row_mask)

    def _sorted_afresh(self, level: TreeLevel, tag_bits: int) -> Iterator[tuple[slice, IntArray]]:
        """For rows that are shared among nodes, and below a node with very many branches."""
        flow, bits = level.samples, tag_bits + self._row_bits + 1
        if bits + (level.n_nodes - 1).bit_length() > 63:
            raise MemoryError
        tags = level.y.astype(np.intp) if self._class_bits and flow.weights is None else np.arange(len(flow))
        frame = flow.node << bits | tags
        for block in level.feature_blocks(len(self._codes)):
            keys = self._codes[block].take(flow.rows, axis=1).astype(np.int64) << tag_bits | frame
            keys.sort(axis=1)
            keys &= (1 << bits) - 1
            yield block, keys
