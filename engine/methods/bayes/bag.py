"""The multinomial factors: columns that count words, or anything else, drawn from one bag."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.dataset import Dataset
from engine.features.space import FARTHEST
from engine.messages import message
from engine.methods.bayes.product import Factor, chances, given_class, logs_of, smoothed
from engine.methods.common.case import Case
from engine.methods.common.sums import datum, figure, of_class, table_by
from engine.working.expr import Either, Holds, Known, Log, Number, Over, Product, Result, Total, Vector
from engine.working.notation import call, variable, words
from engine.working.step import Block, Formula

_MOST_TOTALS_LIVE = 50  # of a longer bag, a class's size is taken as given


def totals(data: Dataset, places: Ints) -> Floats:
    """Columns × classes."""
    return (
        np.nan_to_num(data.x[places], copy=False) @ np.eye(len(data.schema.classes))[data.y]
        if len(places)
        else np.empty((0, len(data.schema.classes)))
    )


@dataclass(frozen=True, eq=False)
class Bag:
    data: Dataset
    places: Ints
    totals: Floats
    alpha: float

    @cached_property
    def chances(self) -> Floats:
        return chances(self.totals, self.alpha)

    @cached_property
    def _sizes(self) -> Floats:
        return self.totals.sum(axis=0)

    def multiply(self, x: Floats, logs: Floats, zeros: Floats) -> None:
        counts = np.nan_to_num(x[self.places], copy=False).clip(-FARTHEST, FARTHEST)
        logs += logs_of(self.chances).T @ counts
        if not self.chances.all():
            zeros += (self.chances == 0).T.astype(np.float64) @ (counts > 0)

    def _name(self, at: int) -> str:
        return self.data.schema.features[self.places[at]].name

    def _total(self, at: int, place: int) -> Result:
        total = Total(float(self.totals[at, place]), self._name(at), (of_class(self.data, place),))
        return datum(f"total{self.places[at]}/{place}", (variable("N", "i"),), total)

    def _size(self, place: int, is_summed: bool) -> Result:
        key = f"bag{self.places[0]}/{place}"
        parts = Vector(key, (variable("N", "i"),), self.totals[:, place], lambda at: self._total(at, place))
        symbol = call("N", words(self.data.schema.classes[place]))
        return datum(f"size of {key}", symbol, Over(parts) if is_summed else self._sizes[place])

    def _chance(self, at: int, place: int, total: Result, size: Result) -> Result:
        symbol = given_class(self._name(at), self.data.schema.classes[place])
        return figure(
            f"factor{self.places[at]}/{place}", symbol, smoothed(total, size, self.alpha, len(self.places))
        )

    def blocks(self) -> list[Block]:
        classes = self.data.schema.classes
        sizes = [self._size(place, len(self.places) <= _MOST_TOTALS_LIVE) for place in range(len(classes))]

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
            table_by(self._name, len(self.places), headings, cell),
        ]

    def factor(self, at: int, case: Case, place: int) -> Factor:
        entry, key = case.entry(int(self.places[at])), f"{self.places[at]}/{place}"
        times = datum(f"value{self.places[at]}", (variable("x"),), Either(Known(entry), entry, Number(0)))
        total = datum(f"total{key}", (variable("N", "i"),), self.totals[at, place])
        chance = self._chance(at, place, total, self._size(place, is_summed=False))
        if not self.chances[at, place]:
            return Factor(
                entry.column,
                chance,
                datum(f"ln factor{key}", (), 0),
                Holds(times, ">", Number(0)),
                times,
                not times.value,
            )
        log = Result(f"ln factor{key}", (), Product(times, Log(chance, natural=True)))
        return Factor(entry.column, chance, log, None, times, not times.value)
