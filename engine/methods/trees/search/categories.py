"""The best split of every category column at every node of a level, by counting rather than sorting."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.features.dataset import Dataset
from engine.methods.trees.scoring import ROW_SLACK, Measure
from engine.methods.trees.search.level import Best, Layout, Level, Offers, Segments
from engine.methods.trees.search.subsets import Subsets

_SEGMENTS_AT_A_TIME = 512  # each has up to 511 subsets


class CategorySearch:
    def __init__(self, data: Dataset) -> None:
        sizes = np.array([len(feature.categories) + 1 for feature in data.schema.features])
        features = np.flatnonzero([not feature.is_number for feature in data.schema.features])
        self._features = features[np.argsort(sizes[features], kind="stable")]  # like sizes share a block
        self._sizes = sizes[self._features]
        self._codes = np.empty((len(features), len(data)), np.int32)
        for line, feature in enumerate(self._features):
            self._codes[line] = np.fmax(data.x[feature] + 1, 0)

    def search(self, level: Level, offers: Offers) -> None:
        for block in level.blocks(len(self._features)):
            features = self._features[block]
            shape = (len(features), level.width)
            values = self._values(level, block)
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

    def _values(self, level: Level, block: slice) -> "_Values":
        codes = self._codes[block].take(level.flow.rows, axis=1)
        size = int(self._sizes[block].max())
        cell_count = len(codes) * level.width * size
        cells = codes + level.flow.node * size
        cells += np.arange(0, cell_count, level.width * size)[:, None]
        if cell_count > 4 * cells.size:  # mostly empty: number only the cells that occur
            used, places = np.unique(cells, return_inverse=True)
            tallies = level.tallied(places.reshape(cells.shape), len(used))
        else:
            tallies = level.tallied(cells, cell_count)
            used = np.flatnonzero(tallies.any(axis=0))
            tallies = tallies.take(used, axis=1)
        segment = used // size
        return _Values(
            level.measure, np.tile(level.totals, len(codes)), tallies, segment, used - segment * size
        )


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
