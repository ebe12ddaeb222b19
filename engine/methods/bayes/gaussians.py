"""The factors of measurements: a bell curve for each column and class."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from engine.arrays import Flags, Floats, Ints, by_class
from engine.features.dataset import Dataset
from engine.features.plane import Plane
from engine.features.space import FARTHEST
from engine.messages import Message, message, quoted
from engine.methods.bayes.product import Factor, given_class
from engine.methods.bayes.settings import NaiveSettings
from engine.methods.common.case import Case
from engine.methods.common.curves import CIRCLE, NO_PIECES, pieces_of
from engine.methods.common.sums import CLASS, count, datum, figure, of_class
from engine.working.conditions import Condition, Relation
from engine.working.expr import (
    Difference,
    Either,
    Exp,
    Expr,
    Known,
    Log,
    Number,
    Product,
    Ratio,
    Result,
    Root,
    Square,
    SquaredDistances,
    Total,
)
from engine.working.marks import Centre, Lines, Mark
from engine.working.notation import Run, call, variable, words
from engine.working.step import Block, Formula, Grid

_FLAT, _STAND_IN = 1e-10, 0.01  # as parts of the column's variance over all rows
_MOST_NUMBERS_LISTED = 12
_ROOT_OF_TWO_PI = Result("root of two pi", (Run("√2π"),), Number(math.sqrt(2 * math.pi)))


def moments(data: Dataset, places: Ints) -> Floats:
    """The count, the mean and the sum of squares, each as classes × columns."""
    found = []
    for members in by_class(
        data.x if len(places) == len(data.x) else data.x[places], data.y, len(data.schema.classes)
    ):
        sizes, sums, gaps = np.full(len(places), members.shape[1]), members.sum(axis=1), None
        if np.isnan(sums).any():
            members[gaps := np.isnan(members)] = 0
            sizes, sums = sizes - gaps.sum(axis=1), members.sum(axis=1)
        members -= (means := sums / sizes.clip(1))[:, None]
        if gaps is not None:
            members[gaps] = 0
        found.append([sizes, means, np.einsum("ij,ij->i", members, members)])
    return np.array(found).transpose(1, 0, 2)


@dataclass(frozen=True, eq=False)
class Gaussians:
    data: Dataset
    settings: NaiveSettings
    places: Ints
    moments: Floats

    @cached_property
    def _overall(self) -> tuple[Floats, Floats]:
        sizes, means, squares = self.moments
        mean = (sizes * means).sum(axis=0) / sizes.sum(axis=0)
        variance = (squares + sizes * np.square(means - mean)).sum(axis=0) / sizes.sum(axis=0)
        return mean, variance.clip(FARTHEST**-2)

    @cached_property
    def means(self) -> Floats:
        return np.where(self.moments[0] > 0, self.moments[1], self._overall[0])

    @cached_property
    def _measured(self) -> Floats:
        sizes, _means, squares = self.moments
        variances = np.where(
            sizes > 0, squares / (sizes - (self.settings.variance == "sample")).clip(1), self._overall[1]
        )
        return variances + self.settings.var_smoothing * self._overall[1].max(initial=0)

    @cached_property
    def _is_flat(self) -> Flags:
        return self._measured <= _FLAT * self._overall[1]

    @cached_property
    def deviations(self) -> Floats:
        return np.sqrt(np.where(self._is_flat, _STAND_IN * self._overall[1], self._measured))

    def multiply(self, x: Floats, logs: Floats, zeros: Floats) -> None:
        values = x[self.places].clip(-FARTHEST, FARTHEST)
        gaps = np.isnan(values)
        heights = np.log(self.deviations * _ROOT_OF_TWO_PI.value)
        logs -= heights @ ~gaps if gaps.any() else heights.sum(axis=1, keepdims=True)
        for line, means, deviations in zip(logs, self.means, self.deviations, strict=True):
            apart = values - means[:, None]
            apart[gaps] = 0
            line -= 0.5 / np.square(deviations) @ np.square(apart, out=apart)

    def marks(self) -> list[Mark]:
        def ellipse(place: int, plane: Plane) -> Floats:
            if plane.across not in (columns := self.places.tolist()) or plane.up not in columns:
                return NO_PIECES
            both = [columns.index(plane.across), columns.index(plane.up)]
            return pieces_of(self.means[place, both, None] + 2 * self.deviations[place, both, None] * CIRCLE)

        centres = np.full((len(self.means), len(self.data.x)), np.nan)
        centres[:, self.places] = self.means
        meaning = message("Each ellipse lies 2 standard deviations from its class’s mean.")
        return [
            mark
            for place, centre in enumerate(centres)
            for mark in (Lines(partial(ellipse, place), meaning, place, is_bold=True), Centre(centre, place))
            if len(self.places) > 1
        ]

    def flatness(self, columns: slice = slice(None)) -> list[Message]:
        names = [
            self.data.schema.features[place].name
            for place in self.places[columns][self._is_flat[:, columns].any(axis=0)]
        ]
        said = message(
            "Within some class these do not vary, so there they are given "
            "{share} of the column’s variance: {names}.",
            names=quoted(names),
            share=f"{_STAND_IN:.0%}",
        )
        return [said] * bool(names)

    def _figures(self, at: int, place: int) -> tuple[Result, Result, Result]:
        """Size, mean and standard deviation."""
        name, key = self.data.schema.features[self.places[at]].name, f"{self.places[at]}/{place}"
        rows = (of_class(self.data, place), Condition(name, Relation.KNOWN))
        known, centre, squares = self.moments[:, place, at].tolist()
        values = self.data.x[self.places[at], self.data.y == place]
        listed = tuple(values[~np.isnan(values)].tolist()) if known <= _MOST_NUMBERS_LISTED else ()
        size, owner = count(f"known{key}", known, *rows), words(self.data.schema.classes[place])
        average = Ratio(Total(centre * known, name, rows, listed), size) if known else self.means[place, at]
        mean = figure(f"mean{key}", call("μ", owner), average)
        freedom = Difference(size, Number(1)) if self.settings.variance == "sample" else size
        spread: Expr | float = Root(Ratio(SquaredDistances(squares, name, rows, mean), freedom))
        if self._is_flat[place, at] or self.settings.var_smoothing or not known:
            spread = self.deviations[place, at]
        return size, mean, figure(f"deviation{key}", call("σ", owner), spread)

    def blocks(self, at: int) -> list[Block]:
        lines = [(name, *self._figures(at, place)) for place, name in enumerate(self.data.schema.classes)]
        return [
            message("Each class gets a bell curve, with its own mean μ and standard deviation σ."),
            *map(Formula, lines[0][2:]),
            Grid.of([CLASS, message("Rows"), "μ", "σ"], lines),
            *[message("A class with no value here takes the mean and deviation of all rows.")]
            * (not self.moments[0, :, at].all()),
            *self.flatness(slice(at, at + 1)),
        ]

    def factor(self, at: int, case: Case, place: int) -> Factor:
        entry, key = case.entry(int(self.places[at])), f"{self.places[at]}/{place}"
        value = datum(f"value{self.places[at]}", (variable("x"),), Either(Known(entry), entry, Number(0)))
        mean = figure(f"mean{key}", (variable("μ"),), self.means[place, at])
        deviation = figure(f"deviation{key}", (variable("σ"),), self.deviations[place, at])
        exponent = Difference(
            None, Ratio(Square(Difference(value, mean)), Product(Number(2), Square(deviation)))
        )
        width = Product(_ROOT_OF_TWO_PI, deviation)
        name = (
            entry.column
            if case.is_live
            else f"{entry.column} = {self.data.schema.features[self.places[at]].text(value.value)}"
        )
        symbol = (variable("p"), *given_class(name, self.data.schema.classes[place])[1:])
        density = figure(
            f"factor{key}",
            symbol,
            Either(Known(entry), Product(Ratio(Number(1), width), Exp(exponent)), Number(1)),
        )
        log = Result(
            f"ln factor{key}",
            (),
            Either(Known(entry), Difference(exponent, Log(width, natural=True)), Number(0)),
        )
        return Factor(name, density, log, is_skipped=math.isnan(entry.value))
