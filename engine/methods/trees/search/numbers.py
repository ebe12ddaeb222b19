"""The best threshold of every number column at every node of a level, in a few array passes."""

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.features.dataset import Dataset
from engine.methods.trees.scoring import Measure
from engine.methods.trees.search.level import Best, Layout, Level, Offers, Segments
from engine.methods.trees.search.lineup import Lineup
from engine.methods.trees.search.quick_cuts import QuickCuts
from engine.methods.trees.split import threshold_between


class NumberSearch:
    """It must see every level of one tree, in order."""

    def __init__(self, data: Dataset, measure: Measure) -> None:
        self._settings = measure.settings
        self._features = np.flatnonzero([feature.is_number for feature in data.schema.features])
        self._lineup = Lineup(data, self._features)
        self._values = dict(zip(self._features.tolist(), self._lineup.values, strict=True))

    def threshold(self, feature: int, code: int, next_code: int) -> float:
        values = self._values[feature]
        return threshold_between(values.item(code - 1), values.item(next_code - 1), values, self._settings)

    def search(self, level: Level, offers: Offers) -> None:
        if not len(self._features):
            return
        level, nodes, tag_bits, blocks = self._lineup.arranged(level)
        cuts = _Cuts(level, tag_bits)
        quick = QuickCuts(level) if QuickCuts.suit(level) else None
        for block, keys in blocks:
            has_gaps = bool(self._lineup.has_gaps[block].any())
            places = self._features[block, None] * level.width + nodes
            if quick and not has_gaps:
                gain, cut = quick.best(keys, tag_bits, bool(self._lineup.has_ties[block].any()))
                score = gain
            else:
                gain, score, cut, gaps_go_left = cuts.best_cuts(keys, has_gaps)
                offers.gaps_go_left.put(places, gaps_go_left)
            offers.gain.put(places, gain)
            offers.score.put(places, score)
            offers.varies.put(places, cuts.varies(keys))
            offers.code.put(places, cuts.code(keys.take(cut)))
            offers.next_code.put(places, cuts.code(keys.take(cut + 1, mode="clip")))


class _Cuts:
    """Any cut by any criterion, from the keys of one level."""

    def __init__(self, level: Level, tag_bits: int) -> None:
        self._level = level
        self._tags_are_classes = bool(level.measure.classes) and level.flow.weights is None
        self._tag_bits, self._tag_mask = tag_bits, (1 << tag_bits) - 1
        self._sizes = np.bincount(level.flow.node)
        self._ends = self._sizes.cumsum() - 1
        self._starts = self._ends + 1 - self._sizes

    def code(self, keys: Ints) -> Ints:
        return keys >> self._tag_bits

    def varies(self, keys: Ints) -> Flags:
        return keys.take(self._starts, axis=1) ^ keys.take(self._ends, axis=1) > self._tag_mask

    def best_cuts(self, keys: Ints, has_gaps: bool) -> Best:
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

    def _runs(self, keys: Ints, segment_ends: Ints, has_gaps: bool) -> tuple[Ints, Flags]:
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

    def _tallies(self, keys: Ints, run_ends: Ints) -> Floats:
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
