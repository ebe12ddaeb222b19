"""The best threshold of every number column at every node of a level, in a few array passes.

Node, rank and class are packed in one integer, so that a single sort lines up the rows of all nodes.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Floats, Ints
from engine.features.dataset import Dataset
from engine.methods.trees.gini_cuts import GiniCuts
from engine.methods.trees.level import Layout, Level, Offers, best_options
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.split import midpoint

Keys = NDArray[np.signedinteger[Any]]


class NumberSearch:
    def __init__(self, data: Dataset, settings: TreeSettings) -> None:
        self._settings = settings
        self._features = np.flatnonzero([feature.is_number for feature in data.schema.features])
        tags, self._tag_counts = _tags(data)
        self._is_weighted = data.weights is not None
        self._tag_bits = (self._tag_counts.shape[1] - 1).bit_length()
        key_type = _key_type(self._tag_bits + len(data).bit_length())
        self._keys = np.empty((len(self._features), len(data)), key_type)
        self._values: dict[int, Floats] = {}
        for line, feature in enumerate(self._features.tolist()):
            codes, self._values[feature] = _ranked(data.x[feature])
            self._keys[line] = (codes << self._tag_bits) | tags
        most_values = max(map(len, self._values.values()), default=0)
        self._key_bits = self._tag_bits + most_values.bit_length()
        self._has_gaps = self._keys.min(axis=1) >> self._tag_bits == 0

    def threshold(self, feature: int, code: int, next_code: int) -> float:
        values = self._values[feature]
        return midpoint(values.item(code - 1), values.item(next_code - 1))

    def search(self, level: Level, offers: Offers) -> None:
        if not len(self._features):
            return
        key_type = _key_type(self._key_bits + (level.width - 1).bit_length())
        node_keys = (level.node << self._key_bits).astype(key_type)
        shortcut = GiniCuts(level) if self._settings.criterion == "gini" and not self._is_weighted else None
        for block in level.blocks(len(self._features)):
            keys = self._keys[block].take(level.rows, axis=1).astype(key_type, copy=False)
            keys |= node_keys
            keys.sort(axis=1)
            features, has_gaps = self._features[block], bool(self._has_gaps[block].any())
            shape = (len(features), level.width)
            if shortcut and not has_gaps:
                score, cut = shortcut.best(keys, self._tag_bits)
            else:
                score, cut, gaps_go_left = self._best_cuts(keys, level, has_gaps)
                offers.gaps_go_left[features] = gaps_go_left.reshape(shape)
            offers.score[features] = score.reshape(shape)
            offers.code[features] = self._code(keys.take(cut)).reshape(shape)
            offers.next_code[features] = self._code(keys.take(cut + 1, mode="clip")).reshape(shape)

    def _best_cuts(self, keys: Keys, level: Level, has_gaps: bool) -> tuple[Floats, Ints, Flags]:
        """A segment is one column at one node, and a run is a stretch of it with no cut worth scoring."""
        columns = len(keys)
        segment_ends = np.cumsum(np.tile(np.bincount(level.node), columns)) - 1
        keys = keys.ravel()
        run_ends, legal = self._runs(keys, segment_ends, has_gaps)
        last_runs = np.searchsorted(run_ends, segment_ends)
        starts = np.append(0, last_runs[:-1] + 1)
        lengths = last_runs + 1 - starts
        totals = np.tile(level.totals, columns)

        run_keys = keys[run_ends]
        runs = self._tag_counts.take(run_keys & ((1 << self._tag_bits) - 1), axis=1)
        runs *= np.diff(run_ends, prepend=-1)
        gaps = np.add.reduceat(runs * (self._code(run_keys) == 0), starts, axis=1) if has_gaps else None
        left = self._running_counts(runs, starts, lengths, totals)
        right = np.repeat(totals, lengths, axis=1) - left

        layouts: list[Layout] = [(left, right)]
        if gaps is not None:  # gaps sort first, so they are in `left`
            gaps = np.repeat(gaps, lengths, axis=1)
            below = np.maximum(left - gaps, 0)
            layouts = (
                [(below, right, gaps)]
                if self._settings.is_multiway
                else [(below, right + gaps), (left, right)]
            )
        score, best, gaps_go_left = best_options(layouts, legal, starts, totals, self._settings)
        return score, run_ends[best], gaps_go_left

    def _runs(self, keys: Keys, segment_ends: Ints, has_gaps: bool) -> tuple[Ints, Flags]:
        """Where the runs end, and at which of those ends a cut can be made."""
        tag_mask = (1 << self._tag_bits) - 1
        change = np.empty_like(keys)
        np.bitwise_xor(keys[1:], keys[:-1], out=change[:-1])
        change[segment_ends] = tag_mask + 1
        new_value = change > tag_mask
        ends = (change & tag_mask) != 0
        if self._settings.cuts_by_ratio:
            ends |= new_value
        else:
            # Gain peaks only where the class changes (Fayyad and Irani 1992), or beside equal values.
            ends[1:] |= new_value[1:] & ~new_value[:-1]
            ends[:-1] |= new_value[:-1] & ~new_value[1:]
            if has_gaps:
                ends |= new_value & (self._code(keys) == 0)
        ends[segment_ends] = True
        new_value[segment_ends] = False
        run_ends = np.flatnonzero(ends)
        return run_ends, new_value[run_ends]

    def _running_counts(self, runs: Floats, starts: Ints, lengths: Ints, totals: Floats) -> Floats:
        """Class counts up to the end of each run, starting afresh in each segment. Uses up `runs`."""
        first = runs[:, starts]
        runs[:, starts[1:]] -= totals[:, :-1]
        np.cumsum(runs, axis=1, out=runs)
        if self._is_weighted:  # rounding left over from a large node would break the ties of a small one
            runs -= np.repeat(runs[:, starts] - first, lengths, axis=1)
        return runs

    def _code(self, keys: Keys) -> Keys:
        return (keys & ((1 << self._key_bits) - 1)) >> self._tag_bits


def _key_type(bits: int) -> type[np.signedinteger[Any]]:
    return np.int32 if bits < 32 else np.int64  # the short keys sort twice as fast


def _tags(data: Dataset) -> tuple[Ints, Floats]:
    """A tag for each pair of class and weight: each row's tag, and what each tag adds to each class."""
    unit_counts = np.eye(len(data.schema.classes))
    if data.weights is None:
        return data.y, unit_counts
    pairs, tags = np.unique(np.column_stack([data.y, data.weights]), axis=0, return_inverse=True)
    return tags.ravel(), unit_counts[:, pairs[:, 0].astype(np.intp)] * pairs[:, 1]


def _ranked(values: Floats) -> tuple[Ints, Floats]:
    """Each row's code, and the distinct values in order."""
    gaps = np.isnan(values)
    known = np.flatnonzero(~gaps)
    order = known[np.argsort(values[known])] if len(known) < len(values) else np.argsort(values)
    ordered = values[order]
    is_new = np.ones(len(order), np.bool_)
    is_new[1:] = ordered[1:] != ordered[:-1]
    codes = np.zeros(len(values), np.intp)
    codes[order] = np.cumsum(is_new)
    return codes, ordered[is_new]
