"""The best split of each drawn column.

No order can be kept from level to level, as the columns change. So node, code, class and count are packed in
one integer, which is sorted afresh. Mostly 32 bits hold them, and those sort twice as fast.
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

_OF_AN_OFFER = ("gain", "score", "varies", "code", "missing_go_left")


class BestSplitter:
    """It changes nothing once made, so threads can share it."""

    def __init__(self, plan: ForestPlan) -> None:
        data, self._plan = plan.data, plan
        self._codes = np.empty(data.x.shape, np.int32)
        values = {}
        for place, (line, codes) in enumerate(zip(data.x, self._codes, strict=True)):
            if plan.is_number[place]:
                order, ranks, values[place] = rank_values(line)
                codes[order] = ranks
            else:
                codes[:] = np.fmax(line + 1, 0)
        self._values = DistinctValues(values)
        self._code_bits = int(self._codes.max()).bit_length()
        self._has_gaps = self._codes.min(axis=1) == 0
        self._sizes = np.array([len(feature.categories) + 1 for feature in data.schema.features])
        self._rows_are_whole = not (plan.tree_settings.share_gaps and self._has_gaps.any())

    def find_candidates(
        self, level: TreeLevel, blocks: Iterator[IntArray], keys: RandomKeys
    ) -> Iterator[tuple[SplitCandidates, FloatArray]]:
        flow, is_number = level.samples, self._plan.is_number
        cuts, frame = self._framed(level)
        for drawn in blocks:
            cells = (drawn * len(self._plan.data)).take(flow.node, axis=1)
            cells += flow.rows
            codes, are_numbers = self._codes.take(cells), is_number[drawn]
            if are_numbers.all():
                yield self._of_numbers(cuts, frame, codes, drawn)
                continue
            of_a_number = are_numbers.take(flow.node, axis=1)
            offers = find_categorical_candidates(level, codes * ~of_a_number, int(self._sizes[drawn].max()))
            thresholds = np.full(drawn.shape, np.nan)
            if are_numbers.any():
                others, thresholds = self._of_numbers(cuts, frame, codes * of_a_number, drawn)
                for name in _OF_AN_OFFER:
                    np.copyto(getattr(offers, name), getattr(others, name), where=are_numbers)
            yield offers, thresholds

    def _framed(self, level: TreeLevel) -> tuple[ThresholdScanner, IntArray]:
        """With all of each entry's key but its code."""
        flow, classes = level.samples, level.criterion.n_classes
        count_bits, tags = None, np.arange(len(flow))
        if classes and self._rows_are_whole:
            count_bits, tags = 0, level.y.astype(np.intp, copy=False)
            if flow.weights is not None:
                count_bits = int(flow.weights.max()).bit_length()
                tags = tags << count_bits | flow.weights.astype(np.intp)
        tag_bits = int(tags.max()).bit_length()
        if (bits := tag_bits + self._code_bits + (level.n_nodes - 1).bit_length()) > 63:
            raise MemoryError
        frame = flow.node << tag_bits + self._code_bits | tags
        return ThresholdScanner(level, tag_bits, count_bits), frame.astype(np.int32) if bits < 32 else frame

    def _of_numbers(
        self, cuts: ThresholdScanner, frame: IntArray, codes: IntArray, drawn: IntArray
    ) -> tuple[SplitCandidates, FloatArray]:
        keys = codes.astype(frame.dtype, copy=False)
        keys <<= cuts.tag_bits
        keys |= frame
        keys.sort(axis=1)
        keys &= (1 << cuts.tag_bits + self._code_bits) - 1
        best = cuts.find_best(keys, bool(self._has_gaps[drawn].any()))
        gain, score, cut, gaps_go_left = BestOptions._make(part.reshape(drawn.shape) for part in best)
        code, next_code = (
            cuts.extract_codes(keys.take(cut)),
            cuts.extract_codes(keys.take(cut + 1, mode="clip")),
        )
        thresholds, is_cut = np.full(drawn.shape, np.nan), (code > 0) & (score > -np.inf)
        thresholds[is_cut] = self._values.thresholds(
            drawn[is_cut], code[is_cut], next_code[is_cut], self._plan.tree_settings
        )
        return SplitCandidates(gain, score, cuts.varies(keys), code, next_code, gaps_go_left), thresholds
