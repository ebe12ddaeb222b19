"""The best threshold of each column at each node, from keys that are sorted by node and value."""

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.tree.criterion import TIE_TOLERANCE
from engine.models.tree.search.level import BestOptions, BranchCounts, Segments, TreeLevel


class ThresholdScanner:
    """Any cut by any criterion. A key is a code above a tag.

    The tag is a class above `count_bits` for how often the row counts. Where that cannot say all there is to
    say of a row, `count_bits` is None or a number is predicted, and the tag is the row's place in the level.
    """

    def __init__(self, level: TreeLevel, tag_bits: int, count_bits: int | None) -> None:
        self._level = level
        self._tags_are_classes = bool(level.criterion.n_classes) and count_bits is not None
        self._count_bits = count_bits or 0
        self.tag_bits, self._tag_mask = tag_bits, (1 << tag_bits) - 1
        self._count_mask = (1 << self._count_bits) - 1
        self._sizes = np.bincount(level.samples.node)
        self._ends = self._sizes.cumsum() - 1
        self._starts = self._ends + 1 - self._sizes

    def extract_codes(self, keys: IntArray) -> IntArray:
        return keys >> self.tag_bits

    def varies(self, keys: IntArray) -> BoolArray:
        return keys.take(self._starts, axis=1) ^ keys.take(self._ends, axis=1) > self._tag_mask

    def find_best(self, keys: IntArray, has_gaps: bool) -> BestOptions:
        """A run is a stretch of a segment with no cut worth scoring."""
        measure, settings = self._level.criterion, self._level.criterion.settings
        totals = np.tile(self._level.totals, len(keys))
        segment_ends = np.cumsum(np.tile(self._sizes, len(keys))) - 1
        keys = keys.ravel()
        run_ends, possible = self._runs(keys, segment_ends, has_gaps)
        last_runs = np.searchsorted(run_ends, segment_ends)
        starts = np.append(0, last_runs[:-1] + 1)
        lengths = last_runs + 1 - starts

        if self._is_plain_gini and not has_gaps:
            gain, run = self._best_by_gini(
                keys, run_ends, possible, Segments(measure, starts, lengths, totals)
            )
            return BestOptions(gain, gain, run_ends[run], np.zeros(len(run), np.bool_))
        runs = self._tallies(keys, run_ends)
        gaps = None
        if has_gaps:
            is_gap = self.extract_codes(keys[run_ends]) == 0
            gaps = np.add.reduceat(runs * is_gap, starts, axis=1)
            if settings.share_gaps:
                possible &= ~is_gap
        segments = Segments(measure, starts, lengths, totals, gaps if settings.share_gaps else None)
        left = self._running_totals(runs, segments)
        right = segments.repeat_per_option(totals) - left
        layouts = (
            [(left, right)]
            if gaps is None
            else self._with_gaps(left, right, segments.repeat_per_option(gaps))
        )
        least = measure.min_side_rows(totals if gaps is None else totals - gaps)
        best = segments.find_best(layouts, possible, least, settings.has_threshold_penalty)
        return best._replace(option=run_ends[best.option])

    @property
    def _is_plain_gini(self) -> bool:
        measure = self._level.criterion
        has_rules = measure.settings.uses_entropy or measure.settings.limits_branch_size
        return self._tags_are_classes and measure.class_weights is None and not has_rules

    def _best_by_gini(
        self, keys: IntArray, run_ends: IntArray, possible: BoolArray, segments: Segments
    ) -> tuple[FloatArray, IntArray]:
        """Each segment's best gain and its run, by the formula of `quick_cuts`."""
        classes, counts = self._counted(keys, run_ends)
        sizes = segments.totals.sum(axis=0)

        def running(counts: FloatArray, totals: FloatArray) -> FloatArray:
            counts[segments.starts[1:]] -= totals[:-1]
            return counts.cumsum(out=counts)

        left = running(counts.copy(), sizes)
        is_of_two = len(segments.totals) == 2
        gain = np.zeros(len(left))
        for label in [1] if is_of_two else np.flatnonzero(segments.totals.any(axis=1)).tolist():
            surplus = running(counts * (classes == label), segments.totals[label])
            surplus -= left * segments.repeat_per_option(segments.totals[label] / sizes)
            gain += np.square(surplus, out=surplus)
        left *= segments.repeat_per_option(sizes) - left
        gain /= np.maximum(left, 1, out=left)
        np.copyto(gain, -np.inf, where=~possible)
        best = np.maximum.reduceat(gain, segments.starts)
        good = np.flatnonzero(gain >= segments.repeat_per_option(best - TIE_TOLERANCE / (1 + is_of_two)))
        return best * (1 + is_of_two), good[good.searchsorted(segments.starts)]

    def _counted(self, keys: IntArray, run_ends: IntArray) -> tuple[IntArray, FloatArray]:
        """Each run's class, and how many rows it counts as."""
        classes = (keys.take(run_ends) & self._tag_mask) >> self._count_bits
        so_far = (
            (keys & self._count_mask).cumsum(dtype=np.int32).take(run_ends)
            if self._count_bits
            else run_ends + 1
        )
        counts = so_far.astype(np.float64)
        counts[1:] -= so_far[:-1]
        return classes, counts

    def _with_gaps(self, left: FloatArray, right: FloatArray, gaps: FloatArray) -> list[BranchCounts]:
        """Gaps sort first, so they are in `left`."""
        settings = self._level.criterion.settings
        below = left - gaps
        if not settings.is_regression:
            np.maximum(below, 0, out=below)
        if settings.share_gaps:
            return [(below, right)]
        return [(below, right, gaps)] if settings.is_multiway else [(below, right + gaps), (left, right)]

    def _runs(self, keys: IntArray, segment_ends: IntArray, has_gaps: bool) -> tuple[IntArray, BoolArray]:
        """Where the runs end, and at which of those ends a cut can be made."""
        settings = self._level.criterion.settings
        change = np.empty_like(keys)
        np.bitwise_xor(keys[1:], keys[:-1], out=change[:-1])
        change[segment_ends] = self._tag_mask + 1
        new_value = change > self._tag_mask
        if not self._tags_are_classes:
            ends = new_value.copy()
        elif settings.tries_every_threshold:
            ends = change > self._count_mask
        else:
            # Gain peaks only where the class changes (Fayyad and Irani 1992), or beside equal values.
            ends = (change & self._tag_mask) > self._count_mask
            ends[1:] |= new_value[1:] & ~new_value[:-1]
            ends[:-1] |= new_value[:-1] & ~new_value[1:]
            if has_gaps:
                is_gap = self.extract_codes(keys) == 0
                ends |= new_value & is_gap
                ends[1:] |= new_value[1:] & is_gap[:-1]
        ends[segment_ends] = True
        new_value[segment_ends] = False
        run_ends = np.flatnonzero(ends)
        return run_ends, new_value[run_ends]

    def _tallies(self, keys: IntArray, run_ends: IntArray) -> FloatArray:
        level = self._level
        if self._tags_are_classes:
            classes, counts = self._counted(keys, run_ends)
            runs: FloatArray = np.eye(level.criterion.n_classes).take(classes, axis=1)
            runs *= counts
            return runs
        lengths = np.diff(run_ends, prepend=-1)
        entries = keys & self._tag_mask
        weights = None if level.samples.weights is None else level.samples.weights[entries]
        run = np.repeat(np.arange(len(lengths)), lengths)
        return level.criterion.count_by_group(level.y[entries], weights, run, len(lengths))

    def _running_totals(self, runs: FloatArray, segments: Segments) -> FloatArray:
        """The tally up to the end of each run, starting afresh in each segment. Uses up `runs`."""
        first = runs[:, segments.starts]
        runs[:, segments.starts[1:]] -= segments.totals[:, :-1]
        np.cumsum(runs, axis=1, out=runs)
        if not self._tags_are_classes:  # rounding left over from a large node would break a small one's ties
            runs -= segments.repeat_per_option(runs[:, segments.starts] - first)
        return runs
