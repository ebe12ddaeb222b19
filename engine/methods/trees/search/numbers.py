"""The best threshold of every number column at every node of a level, in a few array passes.

Node, rank and tag are packed in one integer, so that a single sort lines up the rows of all nodes.
The tag is the row's class where that says all there is to say of it, and else its place in the level.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Floats, Ints
from engine.features.dataset import Dataset
from engine.methods.trees.scoring import Measure
from engine.methods.trees.search.level import Best, Layout, Level, Offers, Segments
from engine.methods.trees.search.quick_cuts import QuickCuts
from engine.methods.trees.split import threshold_between

Keys = NDArray[np.signedinteger[Any]]


class NumberSearch:
    def __init__(self, data: Dataset, measure: Measure) -> None:
        self._settings = measure.settings
        self._features = np.flatnonzero([feature.is_number for feature in data.schema.features])
        self._codes = np.zeros((len(self._features), len(data)), np.int32)
        self._values = {
            feature: _rank(data.x[feature], codes)
            for feature, codes in zip(self._features.tolist(), self._codes, strict=True)
        }
        self._code_bits = max(map(len, self._values.values()), default=0).bit_length()
        self._has_gaps = self._codes.min(axis=1) == 0

    def threshold(self, feature: int, code: int, next_code: int) -> float:
        values = self._values[feature]
        return threshold_between(values.item(code - 1), values.item(next_code - 1), values, self._settings)

    def search(self, level: Level, offers: Offers) -> None:
        if not len(self._features):
            return
        sorter = _Sorter(level, self._code_bits)
        quick = QuickCuts(level) if QuickCuts.suit(level) else None
        for block in level.blocks(len(self._features)):
            keys = sorter.sorted(self._codes[block])
            features, has_gaps = self._features[block], bool(self._has_gaps[block].any())
            shape = (len(features), level.width)
            if quick and not has_gaps:
                gain, cut = quick.best(keys, sorter.tag_bits)
                score = gain
            else:
                gain, score, cut, gaps_go_left = sorter.best_cuts(keys, has_gaps)
                offers.gaps_go_left[features] = gaps_go_left.reshape(shape)
            offers.gain[features], offers.score[features] = gain.reshape(shape), score.reshape(shape)
            offers.varies[features] = sorter.varies(keys)
            offers.code[features] = sorter.code(keys.take(cut)).reshape(shape)
            offers.next_code[features] = sorter.code(keys.take(cut + 1, mode="clip")).reshape(shape)


class _Sorter:
    """The keys of one level."""

    def __init__(self, level: Level, code_bits: int) -> None:
        flow, classes = level.flow, level.measure.classes
        self._level = level
        self._tags_are_classes = bool(classes) and flow.weights is None
        self.tag_bits = ((classes if self._tags_are_classes else len(flow)) - 1).bit_length()
        self._tag_mask = (1 << self.tag_bits) - 1
        self._key_bits = self.tag_bits + code_bits
        bits = self._key_bits + (level.width - 1).bit_length()
        if bits > 63:
            raise MemoryError
        tags: Any = level.y if self._tags_are_classes else np.arange(len(flow))
        # The short keys sort twice as fast.
        self._frame = (flow.node << self._key_bits | tags).astype(np.int32 if bits < 32 else np.int64)
        self._sizes = np.bincount(flow.node)
        self._ends = np.cumsum(self._sizes) - 1
        self._starts = self._ends + 1 - self._sizes

    def sorted(self, codes: Ints) -> Keys:
        keys: Keys = codes.take(self._level.flow.rows, axis=1).astype(self._frame.dtype, copy=False)
        keys <<= self.tag_bits
        keys |= self._frame
        keys.sort(axis=1)
        return keys

    def code(self, keys: Keys) -> Keys:
        return (keys & ((1 << self._key_bits) - 1)) >> self.tag_bits

    def varies(self, keys: Keys) -> Flags:
        return keys.take(self._starts, axis=1) ^ keys.take(self._ends, axis=1) > self._tag_mask

    def best_cuts(self, keys: Keys, has_gaps: bool) -> Best:
        """A run is a stretch of a segment with no cut worth scoring."""
        measure, settings = self._level.measure, self._level.measure.settings
        totals = np.tile(self._level.totals, len(keys))
        segment_ends = np.cumsum(np.tile(self._sizes, len(keys))) - 1
        keys = keys.ravel()
        run_ends, possible = self._runs(keys, segment_ends, has_gaps)
        last_runs = np.searchsorted(run_ends, segment_ends)
        starts = np.append(0, last_runs[:-1] + 1)
        lengths = last_runs + 1 - starts

        runs = self._tallies(keys, run_ends)
        gaps = None
        if has_gaps:
            is_gap = self.code(keys[run_ends]) == 0
            gaps = np.add.reduceat(runs * is_gap, starts, axis=1)
            if settings.share_gaps:
                possible &= ~is_gap
        segments = Segments(measure, starts, lengths, totals, gaps if settings.share_gaps else None)
        left = self._running_totals(runs, segments)
        right = segments.spread(totals) - left
        layouts = [(left, right)] if gaps is None else self._with_gaps(left, right, segments.spread(gaps))
        least = measure.least_side(totals if gaps is None else totals - gaps)
        best = segments.best(layouts, possible, least, settings.charges_for_cuts)
        return best._replace(option=run_ends[best.option])

    def _with_gaps(self, left: Floats, right: Floats, gaps: Floats) -> list[Layout]:
        """Gaps sort first, so they are in `left`."""
        settings = self._level.measure.settings
        below = left - gaps
        if not settings.is_regression:
            np.maximum(below, 0, out=below)
        if settings.share_gaps:
            return [(below, right)]
        return [(below, right, gaps)] if settings.is_multiway else [(below, right + gaps), (left, right)]

    def _runs(self, keys: Keys, segment_ends: Ints, has_gaps: bool) -> tuple[Ints, Flags]:
        """Where the runs end, and at which of those ends a cut can be made."""
        settings = self._level.measure.settings
        change = np.empty_like(keys)
        np.bitwise_xor(keys[1:], keys[:-1], out=change[:-1])
        change[segment_ends] = self._tag_mask + 1
        new_value = change > self._tag_mask
        if not self._tags_are_classes:
            ends = new_value.copy()
        elif settings.tries_every_cut:
            ends = change != 0
        else:
            # Gain peaks only where the class changes (Fayyad and Irani 1992), or beside equal values.
            ends = (change & self._tag_mask) != 0
            ends[1:] |= new_value[1:] & ~new_value[:-1]
            ends[:-1] |= new_value[:-1] & ~new_value[1:]
            if has_gaps:
                is_gap = self.code(keys) == 0
                ends |= new_value & is_gap
                ends[1:] |= new_value[1:] & is_gap[:-1]
        ends[segment_ends] = True
        new_value[segment_ends] = False
        run_ends = np.flatnonzero(ends)
        return run_ends, new_value[run_ends]

    def _tallies(self, keys: Keys, run_ends: Ints) -> Floats:
        level, lengths = self._level, np.diff(run_ends, prepend=-1)
        if self._tags_are_classes:
            runs: Floats = np.eye(level.measure.classes).take(keys[run_ends] & self._tag_mask, axis=1)
            runs *= lengths
            return runs
        entries = keys & self._tag_mask
        weights = None if level.flow.weights is None else level.flow.weights[entries]
        run = np.repeat(np.arange(len(lengths)), lengths)
        return level.measure.tallied(level.y[entries], weights, run, len(lengths))

    def _running_totals(self, runs: Floats, segments: Segments) -> Floats:
        """The tally up to the end of each run, starting afresh in each segment. Uses up `runs`."""
        first = runs[:, segments.starts]
        runs[:, segments.starts[1:]] -= segments.totals[:, :-1]
        np.cumsum(runs, axis=1, out=runs)
        if not self._tags_are_classes:  # rounding left over from a large node would break a small one's ties
            runs -= segments.spread(runs[:, segments.starts] - first)
        return runs


def _rank(values: Floats, codes: Ints) -> Floats:
    """Fills in each row's code, and gives the distinct values in order."""
    known = np.flatnonzero(~np.isnan(values))
    order = known[np.argsort(values[known])] if len(known) < len(values) else np.argsort(values)
    ordered = values[order]
    is_new = np.ones(len(order), np.bool_)
    is_new[1:] = ordered[1:] != ordered[:-1]
    codes[order] = np.cumsum(is_new)
    return ordered[is_new]
