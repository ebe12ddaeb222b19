"""Finds the best threshold of each feature at each node, from keys sorted by node and value."""

from dataclasses import replace

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.tree.criterion import SCORE_TOLERANCE
from engine.models.tree.search.level import BestOptions, BranchCounts, Segments, TreeLevel
from engine.models.tree.settings import TreeSettings


class ThresholdScanner:
    """Scores thresholds by any criterion. A key is a code in the bits above a tag.

    The tag is the row's class, above `count_bits` bits for how many times the row counts. If `count_bits` is
    None, or in regression, the tag is the row's entry in the level instead.

    A run is a stretch of a segment that has no cut worth scoring inside it.
    """

    def __init__(self, level: TreeLevel, tag_bits: int, count_bits: int | None) -> None:
        self._level = level
        self._tags_are_classes = bool(level.criterion.n_classes) and count_bits is not None
        self._count_bits = count_bits or 0
        self.tag_bits = tag_bits
        self._tag_mask = (1 << tag_bits) - 1
        self._count_mask = (1 << self._count_bits) - 1
        self._sizes = np.bincount(level.samples.node)
        self._ends = self._sizes.cumsum() - 1
        self._starts = self._ends + 1 - self._sizes

    def extract_codes(self, keys: IntArray) -> IntArray:
        return keys >> self.tag_bits

    def varies(self, keys: IntArray) -> BoolArray:
        """Return whether each feature has more than one value at each node, with shape (features, nodes)."""
        return keys.take(self._starts, axis=1) ^ keys.take(self._ends, axis=1) > self._tag_mask

    def find_best(
        self, keys: IntArray, has_missing: bool, is_too_close: BoolArray | None = None
    ) -> BestOptions:
        """Return each segment's best split. Its option is the flat index of the last key before the cut.

        `is_too_close` marks the keys after which no cut may be made.
        """
        criterion = self._level.criterion
        totals = np.tile(self._level.totals, len(keys))
        segment_ends = np.cumsum(np.tile(self._sizes, len(keys))) - 1
        keys = keys.ravel()
        run_ends, possible = self._find_runs(keys, segment_ends, has_missing)
        if is_too_close is not None:
            possible &= ~is_too_close.take(run_ends)
        last_runs = np.searchsorted(run_ends, segment_ends)
        starts = np.append(0, last_runs[:-1] + 1)
        lengths = last_runs + 1 - starts
        segments = Segments(criterion, starts, lengths, totals)

        if self._is_plain_gini and not has_missing:
            gain, run = self._best_by_gini(keys, run_ends, possible, segments)
            return BestOptions(gain, gain, run_ends[run], np.zeros(len(run), np.bool_))
        run_counts = self._count_runs(keys, run_ends)
        is_missing = self.extract_codes(keys[run_ends]) == 0 if has_missing else None
        best = find_best_cuts(segments, run_counts, possible, is_missing, self._tags_are_classes)
        return best._replace(option=run_ends[best.option])

    @property
    def _is_plain_gini(self) -> bool:
        criterion = self._level.criterion
        needs_general_search = criterion.settings.uses_entropy or criterion.settings.limits_branch_size
        return self._tags_are_classes and criterion.class_weights is None and not needs_general_search

    def _best_by_gini(
        self, keys: IntArray, run_ends: IntArray, possible: BoolArray, segments: Segments
    ) -> tuple[FloatArray, IntArray]:
        """Return each segment's best gain and its run, by the formula in `fast_thresholds`."""
        classes, counts = self._run_classes_and_sizes(keys, run_ends)
        sizes = segments.totals.sum(axis=0)

        def running_total(counts: FloatArray, totals: FloatArray) -> FloatArray:
            counts[segments.starts[1:]] -= totals[:-1]
            return counts.cumsum(out=counts)

        left = running_total(counts.copy(), sizes)
        is_binary = len(segments.totals) == 2
        gain = np.zeros(len(left))
        for label in [1] if is_binary else np.flatnonzero(segments.totals.any(axis=1)).tolist():
            surplus = running_total(counts * (classes == label), segments.totals[label])
            surplus -= left * segments.repeat_per_option(segments.totals[label] / sizes)
            gain += np.square(surplus, out=surplus)
        left *= segments.repeat_per_option(sizes) - left
        gain /= np.maximum(left, 1, out=left)
        np.copyto(gain, -np.inf, where=~possible)
        best = np.maximum.reduceat(gain, segments.starts)
        scale = 2 if is_binary else 1  # of two classes, only one was summed
        near_best = np.flatnonzero(gain >= segments.repeat_per_option(best - SCORE_TOLERANCE / scale))
        return best * scale, near_best[near_best.searchsorted(segments.starts)]

    def _run_classes_and_sizes(self, keys: IntArray, run_ends: IntArray) -> tuple[IntArray, FloatArray]:
        """Return each run's class, and how many rows it counts as."""
        classes = (keys.take(run_ends) & self._tag_mask) >> self._count_bits
        cumulative = (
            (keys & self._count_mask).cumsum(dtype=np.int32).take(run_ends)
            if self._count_bits
            else run_ends + 1
        )
        counts = cumulative.astype(np.float64)
        counts[1:] -= cumulative[:-1]
        return classes, counts

    def _find_runs(
        self, keys: IntArray, segment_ends: IntArray, has_missing: bool
    ) -> tuple[IntArray, BoolArray]:
        """Return where the runs end, and at which of those ends a cut can be made."""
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
            if has_missing:
                is_missing = self.extract_codes(keys) == 0
                ends |= new_value & is_missing
                ends[1:] |= new_value[1:] & is_missing[:-1]
        ends[segment_ends] = True
        new_value[segment_ends] = False
        run_ends = np.flatnonzero(ends)
        return run_ends, new_value[run_ends]

    def _count_runs(self, keys: IntArray, run_ends: IntArray) -> FloatArray:
        level = self._level
        if self._tags_are_classes:
            classes, counts = self._run_classes_and_sizes(keys, run_ends)
            run_counts: FloatArray = np.eye(level.criterion.n_classes).take(classes, axis=1)
            run_counts *= counts
            return run_counts
        lengths = np.diff(run_ends, prepend=-1)
        entries = keys & self._tag_mask
        weights = None if level.samples.weights is None else level.samples.weights[entries]
        run = np.repeat(np.arange(len(lengths)), lengths)
        return level.criterion.count_by_group(level.y[entries], weights, run, len(lengths))


def find_best_cuts(
    segments: Segments,
    run_counts: FloatArray,
    possible: BoolArray,
    is_missing: BoolArray | None,
    are_counts_whole: bool,
) -> BestOptions:
    """Return, for each segment, the run after which it is best cut. `run_counts` is overwritten.

    The runs of a segment are in ascending order, after those that `is_missing` marks.
    """
    criterion = segments.criterion
    settings = criterion.settings
    totals = segments.totals
    missing_counts = None
    if is_missing is not None:
        missing_counts = np.add.reduceat(run_counts * is_missing, segments.starts, axis=1)
        if settings.share_gaps:
            possible = possible & ~is_missing
            segments = replace(segments, missing_counts=missing_counts)
    left = _running_totals(run_counts, segments, are_counts_whole)
    right = segments.repeat_per_option(totals) - left
    layouts: list[BranchCounts] = [(left, right)]
    if missing_counts is not None:
        layouts = _layouts_with_missing(left, right, segments.repeat_per_option(missing_counts), settings)
    min_rows = criterion.min_side_rows(totals if missing_counts is None else totals - missing_counts)
    return segments.find_best(layouts, possible, min_rows, settings.has_threshold_penalty)


def _running_totals(run_counts: FloatArray, segments: Segments, are_counts_whole: bool) -> FloatArray:
    """Return the cumulative counts within each segment, computed in place in `run_counts`."""
    first = run_counts[:, segments.starts]
    run_counts[:, segments.starts[1:]] -= segments.totals[:, :-1]
    np.cumsum(run_counts, axis=1, out=run_counts)
    if not are_counts_whole:  # rounding left over from a large node would break a small one's ties
        run_counts -= segments.repeat_per_option(run_counts[:, segments.starts] - first)
    return run_counts


def _layouts_with_missing(
    left: FloatArray, right: FloatArray, missing_counts: FloatArray, settings: TreeSettings
) -> list[BranchCounts]:
    """Return the layouts to try for the missing values, which sort first and so are in `left`."""
    below = left - missing_counts
    if not settings.is_regression:
        np.maximum(below, 0, out=below)
    if settings.share_gaps:
        return [(below, right)]
    if settings.is_multiway:
        return [(below, right, missing_counts)]
    return [(below, right + missing_counts), (left, right)]
