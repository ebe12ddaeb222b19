"""The best split of each drawn column.

No order can be kept from level to level, as the columns change. So node, code, class and count are packed in
one integer, which is sorted afresh. Mostly 32 bits hold them, and those sort twice as fast.
"""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats, Ints
from engine.methods.forests.chance import Keys
from engine.methods.forests.plan import Plan
from engine.methods.trees.search.categories import category_offers
from engine.methods.trees.search.cuts import Cuts
from engine.methods.trees.search.level import Best, Level, Offers
from engine.methods.trees.search.numbers import DistinctValues
from engine.methods.trees.search.ranking import ranked

_OF_AN_OFFER = ("gain", "score", "varies", "code", "gaps_go_left")


class BestCuts:
    """It changes nothing once made, so threads can share it."""

    def __init__(self, plan: Plan) -> None:
        data, self._plan = plan.data, plan
        self._codes = np.empty(data.x.shape, np.int32)
        values = {}
        for place, (line, codes) in enumerate(zip(data.x, self._codes, strict=True)):
            if plan.is_number[place]:
                order, ranks, values[place] = ranked(line)
                codes[order] = ranks
            else:
                codes[:] = np.fmax(line + 1, 0)
        self._values = DistinctValues(values)
        self._code_bits = int(self._codes.max()).bit_length()
        self._has_gaps = self._codes.min(axis=1) == 0
        self._sizes = np.array([len(feature.categories) + 1 for feature in data.schema.features])
        self._rows_are_whole = not (plan.growth.share_gaps and self._has_gaps.any())

    def offers(self, level: Level, blocks: Iterator[Ints], keys: Keys) -> Iterator[tuple[Offers, Floats]]:
        flow, is_number = level.flow, self._plan.is_number
        cuts, frame = self._framed(level)
        for drawn in blocks:
            cells = (drawn * len(self._plan.data)).take(flow.node, axis=1)
            cells += flow.rows
            codes, are_numbers = self._codes.take(cells), is_number[drawn]
            if are_numbers.all():
                yield self._of_numbers(cuts, frame, codes, drawn)
                continue
            of_a_number = are_numbers.take(flow.node, axis=1)
            offers = category_offers(level, codes * ~of_a_number, int(self._sizes[drawn].max()))
            thresholds = np.full(drawn.shape, np.nan)
            if are_numbers.any():
                others, thresholds = self._of_numbers(cuts, frame, codes * of_a_number, drawn)
                for name in _OF_AN_OFFER:
                    np.copyto(getattr(offers, name), getattr(others, name), where=are_numbers)
            yield offers, thresholds

    def _framed(self, level: Level) -> tuple[Cuts, Ints]:
        """With all of each entry's key but its code."""
        flow, classes = level.flow, level.measure.classes
        count_bits, tags = None, np.arange(len(flow))
        if classes and self._rows_are_whole:
            count_bits, tags = 0, level.y.astype(np.intp, copy=False)
            if flow.weights is not None:
                count_bits = int(flow.weights.max()).bit_length()
                tags = tags << count_bits | flow.weights.astype(np.intp)
        tag_bits = int(tags.max()).bit_length()
        if (bits := tag_bits + self._code_bits + (level.width - 1).bit_length()) > 63:
            raise MemoryError
        frame = flow.node << tag_bits + self._code_bits | tags
        return Cuts(level, tag_bits, count_bits), frame.astype(np.int32) if bits < 32 else frame

    def _of_numbers(self, cuts: Cuts, frame: Ints, codes: Ints, drawn: Ints) -> tuple[Offers, Floats]:
        keys = codes.astype(frame.dtype, copy=False)
        keys <<= cuts.tag_bits
        keys |= frame
        keys.sort(axis=1)
        keys &= (1 << cuts.tag_bits + self._code_bits) - 1
        best = cuts.best_cuts(keys, bool(self._has_gaps[drawn].any()))
        gain, score, cut, gaps_go_left = Best._make(part.reshape(drawn.shape) for part in best)
        code, next_code = cuts.code(keys.take(cut)), cuts.code(keys.take(cut + 1, mode="clip"))
        thresholds, is_cut = np.full(drawn.shape, np.nan), (code > 0) & (score > -np.inf)
        thresholds[is_cut] = self._values.thresholds(
            drawn[is_cut], code[is_cut], next_code[is_cut], self._plan.growth
        )
        return Offers(gain, score, cuts.varies(keys), code, next_code, gaps_go_left), thresholds
