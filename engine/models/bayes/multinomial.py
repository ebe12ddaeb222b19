"""The multinomial factors: columns that count words, or anything else, drawn from one bag."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.messages import message
from engine.models.bayes.base import (
    LikelihoodFactor,
    conditional_probability_symbol,
    log_or_zero,
    smoothed_probabilities,
    smoothed_probability_expr,
)
from engine.models.common.case import Case
from engine.models.common.step_parts import (
    class_condition,
    dimension_table,
    make_result,
    make_unpadded_result,
)
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.preprocessor import MAX_MAGNITUDE
from engine.working.expr import (
    Either,
    Indicator,
    Known,
    Log,
    Number,
    Product,
    Reduction,
    Result,
    Total,
    Vector,
)
from engine.working.notation import function_call, text_run, variable
from engine.working.step import Formula, StepBlock

_MOST_TOTALS_LIVE = 50  # of a longer bag, a class's size is taken as given


def sum_by_class(data: Dataset, places: IntArray) -> FloatArray:
    """Columns × classes."""
    return (
        np.nan_to_num(data.x[places], copy=False) @ np.eye(len(data.schema.classes))[data.y]
        if len(places)
        else np.empty((0, len(data.schema.classes)))
    )


@dataclass(frozen=True, eq=False)
class MultinomialLikelihood:
    data: Dataset
    feature_indices: IntArray
    totals: FloatArray
    alpha: float

    @cached_property
    def probabilities(self) -> FloatArray:
        return smoothed_probabilities(self.totals, self.alpha)

    @cached_property
    def _sizes(self) -> FloatArray:
        return self.totals.sum(axis=0)

    def add_log_likelihoods(self, x: FloatArray, logs: FloatArray, zeros: FloatArray) -> None:
        counts = np.nan_to_num(x[self.feature_indices], copy=False).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
        logs += log_or_zero(self.probabilities).T @ counts
        if not self.probabilities.all():
            zeros += (self.probabilities == 0).T.astype(np.float64) @ (counts > 0)

    def _name(self, at: int) -> str:
        return self.data.schema.features[self.feature_indices[at]].name

    def _total(self, at: int, place: int) -> Result:
        total = Total(float(self.totals[at, place]), self._name(at), (class_condition(self.data, place),))
        return make_unpadded_result(f"total{self.feature_indices[at]}/{place}", (variable("N", "i"),), total)

    def _size(self, place: int, is_summed: bool) -> Result:
        key = f"bag{self.feature_indices[0]}/{place}"
        parts = Vector(key, (variable("N", "i"),), self.totals[:, place], lambda at: self._total(at, place))
        symbol = function_call("N", text_run(self.data.schema.classes[place]))
        return make_unpadded_result(
            f"size of {key}", symbol, Reduction(parts) if is_summed else self._sizes[place]
        )

    def _chance(self, at: int, place: int, total: Result, size: Result) -> Result:
        symbol = conditional_probability_symbol(self._name(at), self.data.schema.classes[place])
        return make_result(
            f"factor{self.feature_indices[at]}/{place}",
            symbol,
            smoothed_probability_expr(total, size, self.alpha, len(self.feature_indices)),
        )

    def training_blocks(self) -> list[StepBlock]:
        classes = self.data.schema.classes
        sizes = [
            self._size(place, len(self.feature_indices) <= _MOST_TOTALS_LIVE) for place in range(len(classes))
        ]

        def cell(at: int, column: int) -> Result:
            total = self._total(at, place := column % len(classes))
            return total if column < len(classes) else self._chance(at, place, total, sizes[place])

        headings = [*(f"N({name})" for name in classes), *(f"P(·|{name})" for name in classes)]
        return [
            message(
                "Each column’s counts are added up within a class. "
                "Its probability is its share of the class’s total."
            ),
            *(Formula(size, with_symbols=False) for size in sizes),
            Formula(cell(0, len(classes))),
            dimension_table(self._name, len(self.feature_indices), headings, cell),
        ]

    def factor(self, at: int, case: Case, place: int) -> LikelihoodFactor:
        entry, key = case.entry(int(self.feature_indices[at])), f"{self.feature_indices[at]}/{place}"
        times = make_unpadded_result(
            f"value{self.feature_indices[at]}", (variable("x"),), Either(Known(entry), entry, Number(0))
        )
        total = make_unpadded_result(f"total{key}", (variable("N", "i"),), self.totals[at, place])
        chance = self._chance(at, place, total, self._size(place, is_summed=False))
        if not self.probabilities[at, place]:
            return LikelihoodFactor(
                entry.column,
                chance,
                make_unpadded_result(f"ln factor{key}", (), 0),
                Indicator(times, ">", Number(0)),
                times,
                not times.value,
            )
        log = Result(f"ln factor{key}", (), Product(times, Log(chance, natural=True)))
        return LikelihoodFactor(entry.column, chance, log, None, times, not times.value)
