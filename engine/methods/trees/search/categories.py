"""The best split of every category column at every node of a level, by counting rather than sorting."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.features.dataset import Dataset
from engine.methods.trees.scoring import ROW_SLACK, Measure
from engine.methods.trees.search.level import Best, Layout, Level, Offers, Segments
from engine.methods.trees.search.subsets import Subsets

_TALLIES_AT_A_TIME = 1 << 14
_SEGMENTS_AT_A_TIME = 512  # each has up to 511 subsets


class CategorySearch:
    def __init__(self, data: Dataset) -> None:
        sizes = np.array([len(feature.categories) + 1 for feature in data.schema.features])
        features = np.flatnonzero([not feature.is_number for feature in data.schema.features])
        self._features = features[np.argsort(sizes[features], kind="stable")]  # like sizes share a block
        self._sizes = sizes[self._features]
        self._codes = np.empty((len(features), len(data)), np.min_scalar_type(sizes.max()))
        for line, feature in enumerate(self._features):
            self._codes[line] = np.fmax(data.x[feature] + 1, 0)

    def search(self, level: Level, offers: Offers) -> None:
        for batch, values in self._batches(level) if len(self._features) else ():
            features = self._features[batch]
            shape = (len(features), level.width)
            match level.measure.settings.categorical_split:
                case "multiway":
                    best = values.each_apart()
                case "one_vs_rest":
                    best = values.best_one()
                case _:
                    best, members = values.best_subset()
                    line, node = np.divmod(values.segment[members], level.width)
                    offers.subsets.append((features[line], node, values.code[members]))
            offers.gain[features], offers.score[features] = (
                best.gain.reshape(shape),
                best.score.reshape(shape),
            )
            offers.varies[features] = (values.segments.lengths > 1).reshape(shape)
            offers.code[features] = values.code[best.option].reshape(shape)
            offers.gaps_go_left[features] = best.is_second_layout.reshape(shape)

    def _batches(self, level: Level) -> Iterator[tuple[slice, "_Values"]]:
        """Counting goes by blocks of rows that fit the cache, but scoring by batches of values that do."""
        first, frames = 0, cache(partial(_frame, level))
        counted: list[tuple[Floats, Ints, Ints]] = []
        for block in level.blocks(len(self._features)):
            size = int(self._sizes[block].max())
            tallies, used = _counted(
                level, self._codes[block].take(level.flow.rows, axis=1), size, frames(size)
            )
            segment, code = np.divmod(used, size)
            counted.append((tallies, segment + (block.start - first) * level.width, code))
            if (
                block.stop == len(self._features)
                or sum(part[0].size for part in counted) > _TALLIES_AT_A_TIME
            ):
                totals = np.tile(level.totals, block.stop - first)
                joined = (np.concatenate(parts, axis=-1) for parts in zip(*counted, strict=True))
                yield slice(first, block.stop), _Values(level.measure, totals, *joined)
                first, counted = block.stop, []


def category_offers(level: Level, codes: Ints, size: int) -> Offers:
    """For lines of codes below `size`, one for each entry, that may be of another column at each node."""
    tallies, used = _counted(level, codes, size, _frame(level, size))
    values = _Values(level.measure, np.tile(level.totals, len(codes)), tallies, *np.divmod(used, size))
    best = values.each_apart() if level.measure.settings.is_multiway else values.best_one()
    code = values.code[best.option]
    parts = (best.gain, best.score, values.segments.lengths > 1, code, code, best.is_second_layout)
    return Offers(*(part.reshape(len(codes), level.width) for part in parts))  # type: ignore[arg-type]


def _frame(level: Level, size: int) -> Ints:
    """What each row adds to its code to find its cell. The cells of a class and node stand together."""
    classes = level.measure.classes
    return (level.flow.node * classes + level.y.astype(np.intp) if classes else level.flow.node) * size


def _counted(level: Level, codes: Ints, size: int, frame: Ints) -> tuple[Floats, Ints]:
    """A tally for each value that occurs, and its place in columns × nodes × `size`."""
    classes, in_a_column = level.measure.classes, level.width * size
    count = len(codes) * in_a_column
    is_sparse = count > 4 * codes.size
    if is_sparse or not classes:
        cells = codes + level.flow.node * size + np.arange(0, count, in_a_column)[:, None]
        if is_sparse:
            used, places = np.unique(cells, return_inverse=True)
            return level.tallied(places.reshape(cells.shape), len(used)), used
        tallies = level.tallied(cells, count)
    else:
        lines = [np.bincount(line + frame, level.flow.weights, in_a_column * classes) for line in codes]
        tallies = np.array(lines, np.float64).reshape(-1, classes, size).swapaxes(0, 1).reshape(classes, -1)
    used = np.flatnonzero(tallies.any(axis=0))
    return tallies.take(used, axis=1), used


@dataclass(frozen=True, eq=False)
class _Values:
    """Each value that occurs in each segment. A segment's gaps, if it has any, come first."""

    measure: Measure
    totals: Floats
    tallies: Floats
    segment: Ints
    code: Ints

    @cached_property
    def segments(self) -> Segments:
        lengths = np.bincount(self.segment)
        starts = np.cumsum(lengths) - lengths
        gaps = (
            self.tallies[:, starts] * (self.code[starts] == 0) if self.measure.settings.share_gaps else None
        )
        return Segments(self.measure, starts, lengths, self.totals, gaps)

    @cached_property
    def _has_gaps(self) -> Flags:
        has_gaps: Flags = self.code[self.segments.starts] == 0
        return has_gaps

    @cached_property
    def _gaps(self) -> Floats:
        return self.tallies[:, self.segments.starts] * self._has_gaps

    def each_apart(self) -> Best:
        measure, segments = self.measure, self.segments
        branches = self.tallies if segments.shared is None else self.tallies * (self.code > 0)
        sums = measure.sums([branches]).added_from(segments.starts)
        gain, score = measure.judged(sums, self.totals, segments.shared)
        is_large = measure.rows(branches) >= max(measure.least_rows - ROW_SLACK, ROW_SLACK)
        offered = np.add.reduceat(is_large, segments.starts) > 1
        gain, score = np.where(offered, gain, -np.inf), np.where(offered, score, -np.inf)
        return Best(gain, score, segments.starts, np.zeros_like(offered))

    def best_one(self) -> Best:
        gaps = self._gaps if self._has_gaps.any() else None
        return _best_of(self.segments, self.tallies, gaps, self.code == 0)

    def best_subset(self) -> tuple[Best, Ints]:
        """Also the values on the first branch of each segment's best split."""
        best = self.best_one()
        members: list[Ints] = [np.empty(0, np.intp)]
        known = self.segments.lengths - self._has_gaps
        for count in np.unique(known[known > 3]).tolist():  # three values only part as one against the rest
            alike = np.flatnonzero(known == count)
            for start in range(0, len(alike), _SEGMENTS_AT_A_TIME):
                members.append(self._search_subsets(alike[start : start + _SEGMENTS_AT_A_TIME], count, best))
        return best, np.concatenate(members)

    def _search_subsets(self, chosen: Ints, count: int, best: Best) -> Ints:
        """For segments with `count` values each. Option 0 sets the gaps apart."""
        starts, gaps = self.segments.starts[chosen], self._gaps[:, chosen]
        places = (starts + self._has_gaps[chosen])[:, None] + np.arange(count)
        subsets = Subsets(self.measure, self.tallies[:, places])
        lefts = np.concatenate([gaps[:, :, None], subsets.lefts()], axis=2)
        options = lefts.shape[2]
        segments = Segments(
            self.measure,
            np.arange(len(chosen)) * options,
            np.full(len(chosen), options),
            self.totals[:, chosen],
            gaps if self.measure.settings.share_gaps else None,
        )
        found = _best_of(
            segments, lefts.reshape(len(lefts), -1), gaps, np.arange(lefts[0].size) % options == 0
        )
        option = found.option - segments.starts
        is_member = subsets.members(option - 1) & (option > 0)[:, None]
        first = np.where(option > 0, places[:, 0] + is_member.argmax(axis=1), starts)
        for whole, part in zip(best, found._replace(option=first), strict=True):
            whole[chosen] = part
        members: Ints = places[is_member & (is_member.sum(axis=1) > 1)[:, None]]
        return members


def _best_of(segments: Segments, left: Floats, gaps: Floats | None, is_gaps_alone: Flags) -> Best:
    """The best of each segment's two-way splits, given their first branches."""
    measure = segments.measure

    def less(whole: Floats, part: Floats) -> Floats:
        return np.maximum(whole - part, 0) if measure.classes else whole - part

    rest = less(segments.spread(segments.totals), left)
    layouts: list[Layout] = [(left, rest)]
    if gaps is not None:
        beside = segments.spread(gaps) * ~is_gaps_alone
        layouts.append((left + beside, less(rest, beside)))
        if segments.shared is not None:
            layouts = [(left * ~is_gaps_alone, less(rest, beside))]
    possible = (measure.rows(layouts[0][0]) > ROW_SLACK) & (measure.rows(layouts[-1][1]) > ROW_SLACK)
    return segments.best(layouts, possible, measure.least_rows)
