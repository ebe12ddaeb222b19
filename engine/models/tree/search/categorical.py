"""Finds the best split of each categorical feature at each node, by counting, not sorting."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.tree.criterion import ROW_TOLERANCE, Criterion
from engine.models.tree.search.level import BestOptions, BranchCounts, Segments, SplitCandidates, TreeLevel
from engine.models.tree.search.subsets import CategorySubsets
from engine.preprocessing.dataset import Dataset

_COUNTS_AT_A_TIME = 1 << 14
_SEGMENTS_AT_A_TIME = 512  # each has up to 511 subsets


class CategoricalSearch:
    """Searches all the features whose categories have no order."""

    def __init__(self, data: Dataset) -> None:
        sizes = np.array([len(feature.categories) + 1 for feature in data.schema.features])
        features = np.flatnonzero([not feature.is_ordered for feature in data.schema.features])
        self._features = features[np.argsort(sizes[features], kind="stable")]  # like sizes share a block
        self._sizes = sizes[self._features]
        self._codes = np.empty((len(features), len(data)), np.min_scalar_type(sizes.max()))
        for row, feature in enumerate(self._features):
            self._codes[row] = np.fmax(data.x[feature] + 1, 0)

    def search(self, level: TreeLevel, candidates: SplitCandidates) -> None:
        """Fill in the entries of `candidates` for the categorical features."""
        if not len(self._features):
            return
        for batch, categories in count_codes(level, self._codes, self._sizes):
            features = self._features[batch]
            shape = (len(features), level.n_nodes)
            match level.criterion.settings.categorical_split:
                case "multiway":
                    best = categories.score_multiway()
                case "one_vs_rest":
                    best = categories.best_one_vs_rest()
                case _:
                    best, members = categories.best_subset()
                    row, node = np.divmod(categories.segment[members], level.n_nodes)
                    candidates.subsets.append((features[row], node, categories.code[members]))
            candidates.gain[features] = best.gain.reshape(shape)
            candidates.score[features] = best.score.reshape(shape)
            candidates.varies[features] = (categories.segments.lengths > 1).reshape(shape)
            candidates.code[features] = categories.code[best.option].reshape(shape)
            candidates.missing_go_left[features] = best.missing_go_left.reshape(shape)


def count_codes(
    level: TreeLevel, all_codes: IntArray, sizes: IntArray
) -> Iterator[tuple[slice, "CategoryCounts"]]:
    """Yield slices of the features with the counts of their codes at each node.

    `all_codes` has shape (features, rows), and each feature's codes are below its entry in `sizes`.
    Counting goes by blocks of rows that fit the cache, but scoring by batches of categories that do.
    """
    first = 0
    offsets_for_size = cache(partial(_cell_offsets, level))
    pending: list[tuple[FloatArray, IntArray, IntArray]] = []
    for block in level.feature_blocks(len(all_codes)):
        size = int(sizes[block].max())
        codes = all_codes[block].take(level.samples.rows, axis=1)
        counts, used = _count_categories(level, codes, size, offsets_for_size(size))
        segment, code = np.divmod(used, size)
        pending.append((counts, segment + (block.start - first) * level.n_nodes, code))
        if block.stop == len(all_codes) or sum(part[0].size for part in pending) > _COUNTS_AT_A_TIME:
            totals = np.tile(level.totals, block.stop - first)
            joined = (np.concatenate(parts, axis=-1) for parts in zip(*pending, strict=True))
            yield slice(first, block.stop), CategoryCounts(level.criterion, totals, *joined)
            first = block.stop
            pending = []


def find_categorical_candidates(level: TreeLevel, codes: IntArray, size: int) -> SplitCandidates:
    """Return the best multiway or one-against-the-rest split of each row of `codes` at each node.

    `codes` has shape (features, entries) and values below `size`. One row may hold a different feature at
    each node.
    """
    counts, used = _count_categories(level, codes, size, _cell_offsets(level, size))
    categories = CategoryCounts(
        level.criterion, np.tile(level.totals, len(codes)), counts, *np.divmod(used, size)
    )
    best = (
        categories.score_multiway() if level.criterion.settings.is_multiway else categories.best_one_vs_rest()
    )
    code = categories.code[best.option]
    parts = (best.gain, best.score, categories.segments.lengths > 1, code, code, best.missing_go_left)
    return SplitCandidates(*(part.reshape(len(codes), level.n_nodes) for part in parts))  # type: ignore[arg-type]


def _cell_offsets(level: TreeLevel, size: int) -> IntArray:
    """Return what each entry adds to its code to find its cell. A class's cells at a node are consecutive."""
    n_classes = level.criterion.n_classes
    if not n_classes:
        return level.samples.node * size
    return (level.samples.node * n_classes + level.y.astype(np.intp)) * size


def _count_categories(
    level: TreeLevel, codes: IntArray, size: int, offsets: IntArray
) -> tuple[FloatArray, IntArray]:
    """Return the counts of each category that occurs, and its flat index into (features, nodes, size)."""
    n_classes = level.criterion.n_classes
    cells_per_feature = level.n_nodes * size
    n_cells = len(codes) * cells_per_feature
    is_sparse = n_cells > 4 * codes.size
    if is_sparse or not n_classes:
        cells = codes + level.samples.node * size + np.arange(0, n_cells, cells_per_feature)[:, None]
        if is_sparse:
            used, indices = np.unique(cells, return_inverse=True)
            return level.count_by_group(indices.reshape(cells.shape), len(used)), used
        counts = level.count_by_group(cells, n_cells)
    else:
        by_feature = [
            np.bincount(feature_codes + offsets, level.samples.weights, cells_per_feature * n_classes)
            for feature_codes in codes
        ]
        counts = (
            np.array(by_feature, np.float64)
            .reshape(-1, n_classes, size)
            .swapaxes(0, 1)
            .reshape(n_classes, -1)
        )
    used = np.flatnonzero(counts.any(axis=0))
    return counts.take(used, axis=1), used


@dataclass(frozen=True, eq=False)
class CategoryCounts:
    """The counts of each category that occurs in each segment. Missing values come first."""

    criterion: Criterion
    totals: FloatArray
    counts: FloatArray
    segment: IntArray
    code: IntArray

    @cached_property
    def segments(self) -> Segments:
        lengths = np.bincount(self.segment)
        starts = np.cumsum(lengths) - lengths
        missing_counts = (
            self.counts[:, starts] * (self.code[starts] == 0) if self.criterion.settings.share_gaps else None
        )
        return Segments(self.criterion, starts, lengths, self.totals, missing_counts)

    @cached_property
    def _has_missing(self) -> BoolArray:
        has_missing: BoolArray = self.code[self.segments.starts] == 0
        return has_missing

    @cached_property
    def _missing_counts(self) -> FloatArray:
        return self.counts[:, self.segments.starts] * self._has_missing

    def score_multiway(self) -> BestOptions:
        criterion = self.criterion
        segments = self.segments
        branches = self.counts if segments.missing_counts is None else self.counts * (self.code > 0)
        sums = criterion.sum_branches([branches]).sum_segments(segments.starts)
        gain, score = criterion.score_splits(sums, self.totals, segments.missing_counts)
        min_rows = max(criterion.min_branch_rows - ROW_TOLERANCE, ROW_TOLERANCE)
        is_large = criterion.row_count(branches) >= min_rows
        has_split = np.add.reduceat(is_large, segments.starts) > 1
        gain = np.where(has_split, gain, -np.inf)
        score = np.where(has_split, score, -np.inf)
        return BestOptions(gain, score, segments.starts, np.zeros_like(has_split))

    def best_one_vs_rest(self) -> BestOptions:
        missing_counts = self._missing_counts if self._has_missing.any() else None
        return _find_best_two_way(self.segments, self.counts, missing_counts, self.code == 0)

    def best_subset(self) -> tuple[BestOptions, IntArray]:
        """Return each segment's best split, and the entries on the first branch of those that are subsets."""
        best = self.best_one_vs_rest()
        members: list[IntArray] = [np.empty(0, np.intp)]
        n_values = self.segments.lengths - self._has_missing
        for n_categories in np.unique(
            n_values[n_values > 3]
        ).tolist():  # three values only part as one against the rest
            same_size = np.flatnonzero(n_values == n_categories)
            for start in range(0, len(same_size), _SEGMENTS_AT_A_TIME):
                members.append(
                    self._search_subsets(same_size[start : start + _SEGMENTS_AT_A_TIME], n_categories, best)
                )
        return best, np.concatenate(members)

    def _search_subsets(self, chosen: IntArray, n_categories: int, best: BestOptions) -> IntArray:
        """Write the best subsets of the `chosen` segments into `best`, and return their members' entries.

        Each of these segments has `n_categories` categories. Option 0 sets the missing values apart.
        """
        starts = self.segments.starts[chosen]
        missing_counts = self._missing_counts[:, chosen]
        indices = (starts + self._has_missing[chosen])[:, None] + np.arange(n_categories)
        subsets = CategorySubsets(self.criterion, self.counts[:, indices])
        left = np.concatenate([missing_counts[:, :, None], subsets.left_counts()], axis=2)
        n_options = left.shape[2]
        segments = Segments(
            self.criterion,
            np.arange(len(chosen)) * n_options,
            np.full(len(chosen), n_options),
            self.totals[:, chosen],
            missing_counts if self.criterion.settings.share_gaps else None,
        )
        is_missing_alone = np.arange(left[0].size) % n_options == 0
        found = _find_best_two_way(segments, left.reshape(len(left), -1), missing_counts, is_missing_alone)
        option = found.option - segments.starts
        is_member = subsets.left_mask(option - 1) & (option > 0)[:, None]
        first = np.where(option > 0, indices[:, 0] + is_member.argmax(axis=1), starts)
        for whole, part in zip(best, found._replace(option=first), strict=True):
            whole[chosen] = part
        members: IntArray = indices[is_member & (is_member.sum(axis=1) > 1)[:, None]]
        return members


def _find_best_two_way(
    segments: Segments, left: FloatArray, missing_counts: FloatArray | None, is_missing_alone: BoolArray
) -> BestOptions:
    """Return the best of each segment's two-way splits, given the counts on their first branches."""
    criterion = segments.criterion

    def subtract(whole: FloatArray, part: FloatArray) -> FloatArray:
        return np.maximum(whole - part, 0) if criterion.n_classes else whole - part

    rest = subtract(segments.repeat_per_option(segments.totals), left)
    layouts: list[BranchCounts] = [(left, rest)]
    if missing_counts is not None:
        missing_beside = segments.repeat_per_option(missing_counts) * ~is_missing_alone
        layouts.append((left + missing_beside, subtract(rest, missing_beside)))
        if segments.missing_counts is not None:
            layouts = [(left * ~is_missing_alone, subtract(rest, missing_beside))]
    has_left = criterion.row_count(layouts[0][0]) > ROW_TOLERANCE
    has_right = criterion.row_count(layouts[-1][1]) > ROW_TOLERANCE
    return segments.find_best(layouts, has_left & has_right, criterion.min_branch_rows)
