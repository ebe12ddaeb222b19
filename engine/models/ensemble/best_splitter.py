"""The search for the best split of each drawn feature.

The features change from level to level, so no sorted order can be kept. Instead each sample's node, value
code, class and count are packed into one integer key, and the keys are sorted afresh. They mostly fit in 32
bits, which sort twice as fast.
"""

from collections.abc import Iterator

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.ensemble.plan import ForestPlan
from engine.models.ensemble.random_keys import RandomKeys
from engine.models.tree.search.categorical import find_categorical_candidates
from engine.models.tree.search.level import BestOptions, SplitCandidates, TreeLevel
from engine.models.tree.search.numeric import DistinctValues
from engine.models.tree.search.sorting import rank_values
from engine.models.tree.search.thresholds import ThresholdScanner


class BestSplitter:
    """A `Splitter` that tries every threshold. It is immutable once built, so threads can share it."""

    def __init__(self, plan: ForestPlan) -> None:
        self._plan = plan
        data = plan.data
        # Features × rows: 0 for a missing value, or else 1 + an ordered value's rank or a category's code.
        self._codes = np.empty(data.x.shape, np.int32)
        distinct_values = {}
        for feature_index, (column, codes) in enumerate(zip(data.x, self._codes, strict=True)):
            if plan.is_ordered[feature_index]:
                order, ranks, distinct_values[feature_index] = rank_values(column)
                codes[order] = ranks
            else:
                codes[:] = np.fmax(column + 1, 0)
        self._values = DistinctValues(data.schema.features, distinct_values)
        self._code_bits = int(self._codes.max()).bit_length()
        self._has_missing = self._codes.min(axis=1) == 0
        self._n_codes = np.array([len(feature.categories) + 1 for feature in data.schema.features])
        self._counts_are_whole = not (plan.tree_settings.share_gaps and self._has_missing.any())

    def find_candidates(
        self, level: TreeLevel, blocks: Iterator[IntArray], keys: RandomKeys
    ) -> Iterator[tuple[SplitCandidates, FloatArray]]:
        samples = level.samples
        scanner, base_keys = self._prepare_scan(level)
        for drawn in blocks:
            cells = (drawn * len(self._plan.data)).take(samples.node, axis=1)
            cells += samples.rows
            codes = self._codes.take(cells)
            are_ordered = self._plan.is_ordered[drawn]
            if are_ordered.all():
                yield self._find_numeric_candidates(scanner, base_keys, codes, drawn)
                continue
            # Each search sees the other kind's features as wholly missing.
            is_ordered_cell = are_ordered.take(samples.node, axis=1)
            n_codes = int(self._n_codes[drawn].max())
            candidates = find_categorical_candidates(level, codes * ~is_ordered_cell, n_codes)
            thresholds = np.full(drawn.shape, np.nan)
            if are_ordered.any():
                numeric, thresholds = self._find_numeric_candidates(
                    scanner, base_keys, codes * is_ordered_cell, drawn
                )
                np.copyto(candidates.gain, numeric.gain, where=are_ordered)
                np.copyto(candidates.score, numeric.score, where=are_ordered)
                np.copyto(candidates.varies, numeric.varies, where=are_ordered)
                np.copyto(candidates.code, numeric.code, where=are_ordered)
                np.copyto(candidates.missing_go_left, numeric.missing_go_left, where=are_ordered)
            yield candidates, thresholds

    def _prepare_scan(self, level: TreeLevel) -> tuple[ThresholdScanner, IntArray]:
        """Return the level's scanner, and each sample's sort key with the bits of its value code still 0.

        From its high bits down, a key holds the node, the code and a tag. The tag is the sample's class and
        count where counts are whole numbers, and otherwise the sample's index.
        """
        samples = level.samples
        count_bits = None
        tags = np.arange(len(samples))
        if level.criterion.n_classes and self._counts_are_whole:
            count_bits = 0
            tags = level.y.astype(np.intp, copy=False)
            if samples.weights is not None:
                count_bits = int(samples.weights.max()).bit_length()
                tags = (tags << count_bits) | samples.weights.astype(np.intp)
        tag_bits = int(tags.max()).bit_length()
        key_bits = tag_bits + self._code_bits + (level.n_nodes - 1).bit_length()
        if key_bits > 63:
            raise MemoryError
        base_keys = (samples.node << (tag_bits + self._code_bits)) | tags
        if key_bits < 32:
            base_keys = base_keys.astype(np.int32)
        return ThresholdScanner(level, tag_bits, count_bits), base_keys

    def _find_numeric_candidates(
        self, scanner: ThresholdScanner, base_keys: IntArray, codes: IntArray, drawn: IntArray
    ) -> tuple[SplitCandidates, FloatArray]:
        """Return the best threshold split of each drawn feature, and its threshold, as draws × nodes."""
        keys = codes.astype(base_keys.dtype, copy=False)
        keys <<= scanner.tag_bits
        keys |= base_keys
        keys.sort(axis=1)
        keys &= (1 << (scanner.tag_bits + self._code_bits)) - 1  # the node has served to sort them
        best = scanner.find_best(keys, bool(self._has_missing[drawn].any()))
        gain, score, position, missing_go_left = BestOptions._make(part.reshape(drawn.shape) for part in best)
        code = scanner.extract_codes(keys.take(position))
        next_code = scanner.extract_codes(keys.take(position + 1, mode="clip"))
        has_threshold = (code > 0) & (score > -np.inf)
        thresholds = np.full(drawn.shape, np.nan)
        thresholds[has_threshold] = self._values.thresholds(
            drawn[has_threshold], code[has_threshold], next_code[has_threshold], self._plan.tree_settings
        )
        return SplitCandidates(
            gain, score, scanner.varies(keys), code, next_code, missing_go_left
        ), thresholds
