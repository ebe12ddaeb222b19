"""The best split of every category column at every node of a level, by counting rather than sorting."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.dataset import Dataset
from engine.methods.trees.level import Layout, Level, Offers, best_options
from engine.methods.trees.scoring import Sums
from engine.methods.trees.settings import TreeSettings


class CategorySearch:
    def __init__(self, data: Dataset, settings: TreeSettings) -> None:
        self._data = data
        self._settings = settings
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
            counts, segment, code = self._counts(level, block)
            lengths = np.bincount(segment)
            starts = np.cumsum(lengths) - lengths
            totals = np.tile(level.totals, len(features))
            if self._settings.is_multiway:
                score = (
                    Sums.of_branch(counts, self._settings).added_from(starts).score(totals, self._settings)
                )
                offers.score[features] = np.where(lengths > 1, score, -np.inf).reshape(shape)
                continue
            rest = np.repeat(totals, lengths, axis=1) - counts
            layouts: list[Layout] = [(counts, rest)]
            if (has_gaps := code[starts] == 0).any():
                gaps = np.repeat(counts[:, starts] * has_gaps, lengths, axis=1) * (code > 0)
                layouts.append((counts + gaps, np.maximum(rest - gaps, 0)))
            score, best, gaps_go_left = best_options(
                layouts, (lengths > 1)[segment], starts, totals, self._settings
            )
            offers.score[features] = score.reshape(shape)
            offers.code[features] = code[best].reshape(shape)
            offers.gaps_go_left[features] = gaps_go_left.reshape(shape)

    def _counts(self, level: Level, block: slice) -> tuple[Floats, Ints, Ints]:
        """For each value that occurs in each segment (a column at a node): class counts, segment and code."""
        codes = self._codes[block].take(level.rows, axis=1)
        size, classes = int(self._sizes[block].max()), len(level.totals)
        cell_count = len(codes) * level.width * size
        cells = codes + level.node * size
        cells += np.arange(0, cell_count, level.width * size)[:, None]
        used: Ints | None = None
        if cell_count > 4 * cells.size:  # mostly empty: number only the cells that occur
            used, cells = np.unique(cells, return_inverse=True)
            cell_count = len(used)
        cells += self._data.y[level.rows] * cell_count
        weights = None if self._data.weights is None else np.tile(self._data.weights[level.rows], len(codes))
        counts = np.bincount(cells.ravel(), weights, classes * cell_count).reshape(classes, cell_count)
        if used is None:
            used = np.flatnonzero(counts.any(axis=0))
            counts = counts.take(used, axis=1)
        segment = used // size
        return counts.astype(np.float64), segment, used - segment * size
