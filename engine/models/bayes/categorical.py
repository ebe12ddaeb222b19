"""The factor of an input with a few values: a count, over the size of its class."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import FloatArray
from engine.messages import Message, message
from engine.models.bayes.base import (
    LikelihoodFactor,
    conditional_probability_symbol,
    log_or_zero,
    smoothed_probabilities,
    smoothed_probability_expr,
)
from engine.models.bayes.discrete_feature import DiscreteFeature
from engine.models.common.case import Case
from engine.models.common.step_parts import (
    class_condition,
    lazy_grid,
    make_count,
    make_result,
    make_unpadded_result,
)
from engine.preprocessing.dataset import Dataset
from engine.working.conditions import Condition
from engine.working.expr import Difference, Either, Expr, Number, Pick, Product, Result, Sum, Vector
from engine.working.notation import variable
from engine.working.step import Formula, StepBlock, StepCell


def count_levels(data: Dataset, levels: DiscreteFeature, parent: DiscreteFeature | None = None) -> FloatArray:
    """Levels × the parent's levels × classes. The last of the parent's is for all rows, whatever it is."""
    classes, above = len(data.schema.classes), len(parent) + 1 if parent else 1
    keys = (levels.encode(data.x) * above + (parent.encode(data.x) if parent else 0)) * classes + data.y
    counts = np.bincount(keys, minlength=(len(levels) + 1) * above * classes).reshape(-1, above, classes)[:-1]
    counts[:, -1] = counts.sum(axis=1)
    return counts.astype(np.float64)


@dataclass(frozen=True, eq=False)
class CategoricalLikelihood:
    data: Dataset
    levels: DiscreteFeature
    counts: FloatArray  # as `tally` gives them
    alpha: float
    parent: DiscreteFeature | None = None

    @cached_property
    def probabilities(self) -> FloatArray:
        return smoothed_probabilities(self.counts, self.alpha)

    @cached_property
    def has_zeros(self) -> bool:
        return not self.probabilities.all()

    def add_log_likelihoods(self, x: FloatArray, logs: FloatArray, zeros: FloatArray) -> None:
        keys = self.levels.encode(x) * self.counts.shape[1] + (self.parent.encode(x) if self.parent else 0)
        table = (
            np.concatenate([self.probabilities, np.ones_like(self.probabilities[:1])])
            .reshape(-1, len(logs))
            .T
        )
        logs += log_or_zero(table).take(keys, axis=1)
        if self.has_zeros:
            zeros += (table == 0).take(keys, axis=1)

    def _given(self, above: int, place: int) -> tuple[Condition, ...]:
        return (class_condition(self.data, place), *(self.parent.conditions(above) if self.parent else ()))

    def _count(self, level: int, above: int, place: int) -> Result:
        key = f"count{self.levels.feature_index}/{level}/{above}/{place}"
        return make_count(
            key, self.counts[level, above, place], *self._given(above, place), *self.levels.conditions(level)
        )

    def _chance(self, level: int, above: int, place: int) -> Result:
        key, size = f"{self.levels.feature_index}/{above}/{place}", self.counts[:, above, place].sum()
        known = make_count(f"size of {key}", size, *self._given(above, place), self.levels.known_condition)
        conditions = [
            self.data.schema.classes[place],
            *([self.parent.describe_level(above)] if self.parent else []),
        ]
        fraction = smoothed_probability_expr(
            self._count(level, above, place), known, self.alpha, len(self.levels)
        )
        return make_result(
            f"chance{level} of {key}",
            conditional_probability_symbol(self.levels.describe_level(level), *conditions),
            fraction,
        )

    def training_blocks(self) -> list[StepBlock]:
        classes, parent, size = self.data.schema.classes, self.parent, len(self.levels)

        def line(at: int) -> list[StepCell]:
            above, level = divmod(at, size)
            figures = (
                each(level, above, place)
                for each in (self._count, self._chance)
                for place in range(len(classes))
            )
            return [
                *([parent.level_label(above)] if parent else []),
                self.levels.level_label(level),
                *figures,
            ]

        headings: list[StepCell] = [each.feature.name for each in (parent, self.levels) if each]
        headings += [*(f"n({name})" for name in classes), *(f"P(·|{name})" for name in classes)]
        return [
            *(Formula(self._chance(0, 0, place), with_symbols=False) for place in range(2)),
            lazy_grid(headings, size * (len(parent) if parent else 1), line),
            *self.zero_count_notes()[:1],
        ]

    def zero_count_notes(self) -> list[Message]:
        return [
            message(
                "A count is 0: no row of “{name}” has {value}. "
                "A case with that value is ruled out for that class.",
                name=self.data.schema.classes[place],
                value=self.levels.describe_level(level),
            )
            for level, place in np.argwhere(self.probabilities[:, -1] == 0)[:1].tolist()
        ]

    def factor(self, case: Case, place: int) -> LikelihoodFactor:
        key, level = f"{self.levels.feature_index}/{place}", self.levels.case_level(case)
        counts, sizes = self.counts[..., place], self.counts[..., place].sum(axis=0)
        conditions, at = [self.data.schema.classes[place]], level
        size: Expr = Number(float(sizes[0]))
        if self.parent:
            conditions.append(self.parent.describe_case(case))
            own = self.parent.case_level(case)
            above = make_unpadded_result(
                f"parent of{self.levels.feature_index}", (), Either(own, own, Number(len(sizes)))
            )
            at = make_unpadded_result(
                f"cell{self.levels.feature_index}",
                (),
                Sum((Product(Difference(above, Number(1)), Number(len(counts))), level)),
            )
            size = Pick(Vector(f"sizes{key}", (), sizes, is_data=True), above)
        picked = Either(
            level, Pick(Vector(f"counts{key}", (), counts.T.ravel(), is_data=True), at), Number(0)
        )
        top, bottom = (
            make_unpadded_result(f"count{key}", (variable("n", "x"),), picked),
            make_unpadded_result(f"size{key}", (variable("n"),), size),
        )
        name = self.levels.describe_case(case)
        fraction = Either(level, smoothed_probability_expr(top, bottom, self.alpha, len(counts)), Number(1))
        chance = make_result(f"factor{key}", conditional_probability_symbol(name, *conditions), fraction)
        return LikelihoodFactor.from_probability(name, chance, self.has_zeros, is_skipped=not level.value)
