"""The best split of every category column at every node of a level, by counting rather than sorting."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.tree.criterion import ROW_TOLERANCE, Criterion
from engine.models.tree.search.level import BestOptions, BranchCounts, Segments, SplitCandidates, TreeLevel
from engine.models.tree.search.subsets import CategorySubsets
from engine.preprocessing.dataset import Dataset

_TALLIES_AT_A_TIME = 1 << 14
_SEGMENTS_AT_A_TIME = 512  # each has up to 511 subsets


class CategoricalSearch:
    def __init__(self, data: Dataset) -> None:
        sizes = np.array([len(feature.categories) + 1 for feature in data.schema.features])
        features = np.flatnonzero([not feature.is_numeric for feature in data.schema.features])
        self._features = features[np.argsort(sizes[features], kind="stable")]  # like sizes share a block
        self._sizes = sizes[self._features]
        self._codes = np.empty((len(features), len(data)), np.min_scalar_type(sizes.max()))
        for line, feature in enumerate(self._features):
            self._codes[line] = np.fmax(data.x[feature] + 1, 0)

    def search(self, level: TreeLevel, offers: SplitCandidates) -> None:
        for batch, values in self._batches(level) if len(self._features) else ():
            features = self._features[batch]
            shape = (len(features), level.n_nodes)
            match level.criterion.settings.categorical_split:
                case "multiway":
                    best = values.score_multiway()
                case "one_vs_rest":
                    best = values.best_one_vs_rest()
                case _:
                    best, members = values.best_subset()
                    line, node = np.divmod(values.segment[members], level.n_nodes)
                    offers.subsets.append((features[line], node, values.code[members]))
            offers.gain[features], offers.score[features] = (
                best.gain.reshape(shape),
                best.score.reshape(shape),
            )
            offers.varies[features] = (values.segments.lengths > 1).reshape(shape)
            offers.code[features] = values.code[best.option].reshape(shape)
            offers.missing_go_left[features] = best.missing_go_left.reshape(shape)

    def _batches(self, level: TreeLevel) -> Iterator[tuple[slice, "_CategoryCounts"]]:
        """Counting goes by blocks of rows that fit the cache, but scoring by batches of values that do."""
        first, frames = 0, cache(partial(_frame, level))
        counted: list[tuple[FloatArray, IntArray, IntArray]] = []
        for block in level.feature_blocks(len(self._features)):
            size = int(self._sizes[block].max())
            tallies, used = _counted(
                level, self._codes[block].take(level.samples.rows, axis=1), size, frames(size)
            )
            segment, code = np.divmod(used, size)
            counted.append((tallies, segment + (block.start - first) * level.n_nodes, code))
            if (
                block.stop == len(self._features)
                or sum(part[0].size for part in counted) > _TALLIES_AT_A_TIME
            ):
                totals = np.tile(level.totals, block.stop - first)
                joined = (np.concatenate(parts, axis=-1) for parts in zip(*counted, strict=True))
                yield slice(first, block.stop), _CategoryCounts(level.criterion, totals, *joined)
                first, counted = block.stop, []


def find_categorical_candidates(level: TreeLevel, codes: IntArray, size: int) -> SplitCandidates:
    """For lines of codes below `size`, one for each entry, that may be of another column at each node."""
    tallies, used = _counted(level, codes, size, _frame(level, size))
    values = _CategoryCounts(
        level.criterion, np.tile(level.totals, len(codes)), tallies, *np.divmod(used, size)
    )
    best = values.score_multiway() if level.criterion.settings.is_multiway else values.best_one_vs_rest()
    code = values.code[best.option]
    parts = (best.gain, best.score, values.segments.lengths > 1, code, code, best.missing_go_left)
    return SplitCandidates(*(part.reshape(len(codes), level.n_nodes) for part in parts))  # type: ignore[arg-type]


def _frame(level: TreeLevel, size: int) -> IntArray:
    """What each row adds to its code to find its cell. The cells of a class and node stand together."""
    classes = level.criterion.n_classes
    return (level.samples.node * classes + level.y.astype(np.intp) if classes else level.samples.node) * size


def _counted(level: TreeLevel, codes: IntArray, size: int, frame: IntArray) -> tuple[FloatArray, IntArray]:
    """A tally for each value that occurs, and its place in columns × nodes × `size`."""
    classes, in_a_column = level.criterion.n_classes, level.n_nodes * size
    count = len(codes) * in_a_column
    is_sparse = count > 4 * codes.size
    if is_sparse or not classes:
        cells = codes + level.samples.node * size + np.arange(0, count, in_a_column)[:, None]
        if is_sparse:
            used, places = np.unique(cells, return_inverse=True)
            return level.count_by_group(places.reshape(cells.shape), len(used)), used
        tallies = level.count_by_group(cells, count)
    else:
        lines = [np.bincount(line + frame, level.samples.weights, in_a_column * classes) for line in codes]
        tallies = np.array(lines, np.float64).reshape(-1, classes, size).swapaxes(0, 1).reshape(classes, -1)
    used = np.flatnonzero(tallies.any(axis=0))
    return tallies.take(used, axis=1), used


@dataclass(frozen=True, eq=False)
class _CategoryCounts:
    """Each value that occurs in each segment. A segment's gaps, if it has any, come first."""

    criterion: Criterion
    totals: FloatArray
    counts: FloatArray
    segment: IntArray
    code: IntArray

    @cached_property
    def segments(self) -> Segments:
        lengths = np.bincount(self.segment)
        starts = np.cumsum(lengths) - lengths
        gaps = (
            self.counts[:, starts] * (self.code[starts] == 0) if self.criterion.settings.share_gaps else None
        )
        return Segments(self.criterion, starts, lengths, self.totals, gaps)

    @cached_property
    def _has_gaps(self) -> BoolArray:
        has_gaps: BoolArray = self.code[self.segments.starts] == 0
        return has_gaps

    @cached_property
    def _gaps(self) -> FloatArray:
        return self.counts[:, self.segments.starts] * self._has_gaps

    def score_multiway(self) -> BestOptions:
        measure, segments = self.criterion, self.segments
        branches = self.counts if segments.missing_counts is None else self.counts * (self.code > 0)
        sums = measure.sum_branches([branches]).sum_segments(segments.starts)
        gain, score = measure.score_splits(sums, self.totals, segments.missing_counts)
        is_large = measure.row_count(branches) >= max(measure.min_branch_rows - ROW_TOLERANCE, ROW_TOLERANCE)
        offered = np.add.reduceat(is_large, segments.starts) > 1
        gain, score = np.where(offered, gain, -np.inf), np.where(offered, score, -np.inf)
        return BestOptions(gain, score, segments.starts, np.zeros_like(offered))

    def best_one_vs_rest(self) -> BestOptions:
        gaps = self._gaps if self._has_gaps.any() else None
        return _best_of(self.segments, self.counts, gaps, self.code == 0)

    def best_subset(self) -> tuple[BestOptions, IntArray]:
        """Also the values on the first branch of each segment's best split."""
        best = self.best_one_vs_rest()
        members: list[IntArray] = [np.empty(0, np.intp)]
        known = self.segments.lengths - self._has_gaps
        for count in np.unique(known[known > 3]).tolist():  # three values only part as one against the rest
            alike = np.flatnonzero(known == count)
            for start in range(0, len(alike), _SEGMENTS_AT_A_TIME):
                members.append(self._search_subsets(alike[start : start + _SEGMENTS_AT_A_TIME], count, best))
        return best, np.concatenate(members)

    def _search_subsets(self, chosen: IntArray, count: int, best: BestOptions) -> IntArray:
        """For segments with `count` values each. Option 0 sets the gaps apart."""
        starts, gaps = self.segments.starts[chosen], self._gaps[:, chosen]
        places = (starts + self._has_gaps[chosen])[:, None] + np.arange(count)
        subsets = CategorySubsets(self.criterion, self.counts[:, places])
        lefts = np.concatenate([gaps[:, :, None], subsets.left_counts()], axis=2)
        options = lefts.shape[2]
        segments = Segments(
            self.criterion,
            np.arange(len(chosen)) * options,
            np.full(len(chosen), options),
            self.totals[:, chosen],
            gaps if self.criterion.settings.share_gaps else None,
        )
        found = _best_of(
            segments, lefts.reshape(len(lefts), -1), gaps, np.arange(lefts[0].size) % options == 0
        )
        option = found.option - segments.starts
        is_member = subsets.left_mask(option - 1) & (option > 0)[:, None]
        first = np.where(option > 0, places[:, 0] + is_member.argmax(axis=1), starts)
        for whole, part in zip(best, found._replace(option=first), strict=True):
            whole[chosen] = part
        members: IntArray = places[is_member & (is_member.sum(axis=1) > 1)[:, None]]
        return members


def _best_of(
    segments: Segments, left: FloatArray, gaps: FloatArray | None, is_gaps_alone: BoolArray
) -> BestOptions:
    """The best of each segment's two-way splits, given their first branches."""
    measure = segments.criterion

    def less(whole: FloatArray, part: FloatArray) -> FloatArray:
        return np.maximum(whole - part, 0) if measure.n_classes else whole - part

    rest = less(segments.repeat_per_option(segments.totals), left)
    layouts: list[BranchCounts] = [(left, rest)]
    if gaps is not None:
        beside = segments.repeat_per_option(gaps) * ~is_gaps_alone
        layouts.append((left + beside, less(rest, beside)))
        if segments.missing_counts is not None:
            layouts = [(left * ~is_gaps_alone, less(rest, beside))]
    possible = (measure.row_count(layouts[0][0]) > ROW_TOLERANCE) & (
        measure.row_count(layouts[-1][1]) > ROW_TOLERANCE
    )
    return segments.find_best(layouts, possible, measure.min_branch_rows)
