"""The factor of an input with a few values: a count, over the size of its class."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.features.dataset import Dataset
from engine.messages import Message, message
from engine.methods.bayes.levels import Levels
from engine.methods.bayes.product import Factor, chances, given_class, logs_of, smoothed
from engine.methods.common.case import Case
from engine.methods.common.sums import count, datum, figure, lazy_grid, of_class
from engine.working.conditions import Condition
from engine.working.expr import Difference, Either, Expr, Number, Pick, Product, Result, Sum, Vector
from engine.working.notation import variable
from engine.working.step import Block, Cell, Formula


def tally(data: Dataset, levels: Levels, parent: Levels | None = None) -> Floats:
    """Levels × the parent's levels × classes. The last of the parent's is for all rows, whatever it is."""
    classes, above = len(data.schema.classes), len(parent) + 1 if parent else 1
    keys = (levels.of(data.x) * above + (parent.of(data.x) if parent else 0)) * classes + data.y
    counts = np.bincount(keys, minlength=(len(levels) + 1) * above * classes).reshape(-1, above, classes)[:-1]
    counts[:, -1] = counts.sum(axis=1)
    return counts.astype(np.float64)


@dataclass(frozen=True, eq=False)
class Counted:
    data: Dataset
    levels: Levels
    counts: Floats  # as `tally` gives them
    alpha: float
    parent: Levels | None = None

    @cached_property
    def chances(self) -> Floats:
        return chances(self.counts, self.alpha)

    @cached_property
    def has_zeros(self) -> bool:
        return not self.chances.all()

    def multiply(self, x: Floats, logs: Floats, zeros: Floats) -> None:
        keys = self.levels.of(x) * self.counts.shape[1] + (self.parent.of(x) if self.parent else 0)
        table = np.concatenate([self.chances, np.ones_like(self.chances[:1])]).reshape(-1, len(logs)).T
        logs += logs_of(table).take(keys, axis=1)
        if self.has_zeros:
            zeros += (table == 0).take(keys, axis=1)

    def _given(self, above: int, place: int) -> tuple[Condition, ...]:
        return (of_class(self.data, place), *(self.parent.conditions(above) if self.parent else ()))

    def _count(self, level: int, above: int, place: int) -> Result:
        key = f"count{self.levels.place}/{level}/{above}/{place}"
        return count(
            key, self.counts[level, above, place], *self._given(above, place), *self.levels.conditions(level)
        )

    def _chance(self, level: int, above: int, place: int) -> Result:
        key, size = f"{self.levels.place}/{above}/{place}", self.counts[:, above, place].sum()
        known = count(f"size of {key}", size, *self._given(above, place), self.levels.is_known)
        conditions = [self.data.schema.classes[place], *([self.parent.phrase(above)] if self.parent else [])]
        fraction = smoothed(self._count(level, above, place), known, self.alpha, len(self.levels))
        return figure(
            f"chance{level} of {key}", given_class(self.levels.phrase(level), *conditions), fraction
        )

    def blocks(self) -> list[Block]:
        classes, parent, size = self.data.schema.classes, self.parent, len(self.levels)

        def line(at: int) -> list[Cell]:
            above, level = divmod(at, size)
            figures = (
                each(level, above, place)
                for each in (self._count, self._chance)
                for place in range(len(classes))
            )
            return [*([parent.label(above)] if parent else []), self.levels.label(level), *figures]

        headings: list[Cell] = [each.feature.name for each in (parent, self.levels) if each]
        headings += [*(f"n({name})" for name in classes), *(f"P(·|{name})" for name in classes)]
        return [
            *(Formula(self._chance(0, 0, place), with_symbols=False) for place in range(2)),
            lazy_grid(headings, size * (len(parent) if parent else 1), line),
            *self.zero_counts()[:1],
        ]

    def zero_counts(self) -> list[Message]:
        return [
            message(
                "A count is 0: no row of “{name}” has {value}. "
                "A case with that value is ruled out for that class.",
                name=self.data.schema.classes[place],
                value=self.levels.phrase(level),
            )
            for level, place in np.argwhere(self.chances[:, -1] == 0)[:1].tolist()
        ]

    def factor(self, case: Case, place: int) -> Factor:
        key, level = f"{self.levels.place}/{place}", self.levels.of_case(case)
        counts, sizes = self.counts[..., place], self.counts[..., place].sum(axis=0)
        conditions, at = [self.data.schema.classes[place]], level
        size: Expr = Number(float(sizes[0]))
        if self.parent:
            conditions.append(self.parent.in_case(case))
            own = self.parent.of_case(case)
            above = datum(f"parent of{self.levels.place}", (), Either(own, own, Number(len(sizes))))
            at = datum(
                f"cell{self.levels.place}",
                (),
                Sum((Product(Difference(above, Number(1)), Number(len(counts))), level)),
            )
            size = Pick(Vector(f"sizes{key}", (), sizes, is_data=True), above)
        picked = Either(
            level, Pick(Vector(f"counts{key}", (), counts.T.ravel(), is_data=True), at), Number(0)
        )
        top, bottom = (
            datum(f"count{key}", (variable("n", "x"),), picked),
            datum(f"size{key}", (variable("n"),), size),
        )
        name = self.levels.in_case(case)
        fraction = Either(level, smoothed(top, bottom, self.alpha, len(counts)), Number(1))
        chance = figure(f"factor{key}", given_class(name, *conditions), fraction)
        return Factor.of_chance(name, chance, self.has_zeros, is_skipped=not level.value)
