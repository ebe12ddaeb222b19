"""The working of how the training rows, and then a case, become points."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.features.dataset import Dataset, note_on_words
from engine.features.space import MOST_VALUES, NO_LEVEL, Space
from engine.messages import Message, counted, message, quoted
from engine.methods.common.case import Case
from engine.methods.common.sums import COLUMN, count, datum, figure, lazy_grid, rows_with_answers
from engine.working.conditions import Condition, Operand, Relation
from engine.working.expr import (
    Difference,
    Either,
    Expr,
    Holds,
    InRow,
    Known,
    Number,
    Product,
    Ratio,
    Result,
    Root,
    RowSum,
    Square,
    Sum,
    Vector,
)
from engine.working.notation import Line, call, variable, words
from engine.working.step import Block, Cell, Formula, Offer, Step

UNSCALED = Offer(message("Use the numbers unscaled"), {"scaling": "none"})
_SCALES = {
    "standard": (
        message(
            "Numbers are standardised: less their mean, over their standard deviation (which divides by n)."
        ),
        [message("Deviation")],
    ),
    "range": (
        message("Numbers are scaled to run from 0 to 1: less their least, over their range."),
        [message("Least"), message("Most − least")],
    ),
    "none": (message("Numbers are used as they are, with no scaling."), []),
}


@dataclass(frozen=True, eq=False)
class Placing:
    data: Dataset
    space: Space

    def step(self, can_be_scaled: bool = True) -> Step:
        space = self.space
        scale, headings = _SCALES[space.scaling]
        needs_a_table = space.is_scaled.any() or np.isnan(self.data.x).any()
        grid = lazy_grid([COLUMN, message("Mean"), *headings], len(space), self._line)
        is_constant = np.fmin.reduce(self.data.x, axis=1) == np.fmax.reduce(self.data.x, axis=1)
        has_numbers = any(feature.is_number and not feature.is_word for feature in space.features)
        blocks: list[Block] = [
            message(
                "Each of the {rows} training rows becomes a point with {n} coordinates.",
                rows=len(self.data),
                n=len(space),
            ),
            *self.changes(),
            *[scale] * (has_numbers and can_be_scaled),
            *[message("A column that never varies is divided by 1.")]
            * bool(space.is_scaled.any() and is_constant.any()),
            *[grid] * bool(needs_a_table),
        ]
        return Step(
            message("Preparing the inputs"), tuple(blocks), buttons=(UNSCALED,) * bool(space.is_scaled.any())
        )

    def changes(self) -> list[Message]:
        space, features = self.space, self.space.features
        sizes = np.bincount(space.source, minlength=len(features))
        kept = [(feature, size) for feature, size in zip(features, sizes, strict=True) if size]
        categories = [(feature, size) for feature, size in kept if not feature.is_number]
        said = [
            (
                [feature.name for feature, _size in categories],
                message("Each value of a category becomes a column of 1 and 0: {names}."),
            ),
            (
                [f.name for f, size in categories if size < len(f.categories) <= MOST_VALUES],
                message("The first value gets no column, since it follows from the others: {names}."),
            ),
            (
                [f.name for f, _size in categories if len(f.categories) > MOST_VALUES],
                message("Only the {most} commonest values get a column: {names}."),
            ),
            (
                [feature.name for feature, size in zip(features, sizes, strict=True) if not size],
                message("These never vary, and are left out: {names}."),
            ),
        ]
        changes = [
            Message(text.template, {"names": quoted(names), "most": MOST_VALUES})
            for names, text in said
            if names
        ]
        if gaps := int(np.isnan(self.data.x).sum()):
            filled = counted(
                "One blank is filled with its column’s mean.",
                "{n} blanks are filled with their columns’ means.",
                gaps,
            )
            changes.append(filled if space.fill.any() else message("A blank counts as 0."))
        return [*map(note_on_words, self.data.schema.texts), *changes]

    def coordinate(self, dimension: int) -> Expr:
        """Of a training row, inside a `RowSum`."""
        name = self.space.feature(dimension).name
        filled = Sum(
            (self._in_row(dimension), Product(InRow(Condition(name, Relation.GAP)), self._mean(dimension)))
        )
        if not self.space.is_scaled[dimension]:
            return filled
        centre, spread = self._scale(dimension)
        return Ratio(Difference(filled, centre), spread)

    def _line(self, dimension: int) -> list[Cell]:
        space = self.space
        extra = len(_SCALES[space.scaling][1])
        scale: list[Cell] = [*self._scale(dimension)] if space.is_scaled[dimension] else ["", ""]
        return [space.name(dimension), self._mean(dimension), *scale[2 - extra :]]

    def _in_row(self, dimension: int) -> InRow:
        feature, level = self.space.feature(dimension), self.space.level[dimension]
        if level == NO_LEVEL:
            return InRow(feature.name)
        return InRow(Condition(feature.name, Relation.IS, Operand(feature.name, feature.text(level))))

    def _over_known(self, key: str, dimension: int, mean: float, term: Expr) -> Expr:
        place = self.space.source[dimension]
        known = (*rows_with_answers(self.data), Condition(self.space.features[place].name, Relation.KNOWN))
        size = count(f"known{place}", np.count_nonzero(~np.isnan(self.data.x[place])), *known)
        return Ratio(figure(f"{key}{dimension}", (), RowSum(mean * size.value, known, term)), size)

    def _mean(self, dimension: int) -> Result:
        mean = self._over_known("sum", dimension, self.space.fill[dimension], self._in_row(dimension))
        return figure(f"fill{dimension}", call("μ", words(self.space.name(dimension))), mean)

    def _scale(self, dimension: int) -> tuple[Result, Result]:
        space, mean = self.space, self._mean(dimension)
        values = self.data.x[space.source[dimension]]
        if space.scaling == "range" or np.nanmin(values) == np.nanmax(values):
            return datum(f"centre{dimension}", (), space.centre[dimension]), datum(
                f"spread{dimension}", (), space.spread[dimension]
            )
        square = Square(Difference(self._in_row(dimension), mean))
        variance = self._over_known("squares", dimension, space.spread[dimension] ** 2, square)
        return mean, figure(f"spread{dimension}", call("σ", words(space.name(dimension))), Root(variance))


@dataclass(frozen=True, eq=False)
class Point:
    """A case in a space."""

    case: Case
    space: Space

    @cached_property
    def values(self) -> Floats:
        return self.space.points(self.case.x[:, None])[:, 0]

    @cached_property
    def vector(self) -> Vector:
        return Vector("case", (variable("x", "i"),), self.values, self._coordinate)

    @cached_property
    def dimensions(self) -> list[int]:
        """Those worth a line in a table: of a text, only the words that it has."""
        return [
            place
            for place, value in enumerate(self.values)
            if value or self.case.is_live or not self.space.feature(place).is_word
        ] or [0]

    def other(self, key: str, letter: str, values: Floats) -> Vector:
        """A training row or a centre."""
        return Vector(key, (variable(letter, "i"),), values, is_data=not self.space.is_scaled.any())

    def measure(self, key: str, symbol: Line, expr: Expr) -> Result:
        """Unscaled, a distance may be of any size."""
        return Result(key, symbol, expr, keeps_digits=not self.space.is_scaled.any())

    def step(self) -> Step:
        space, case, shown = self.space, self.case, self.dimensions
        scaled = np.flatnonzero(space.is_scaled).tolist()
        headings = [COLUMN, message("Value"), *[message("Scaled")] * bool(scaled)]

        def line(at: int) -> list[Cell]:
            scaled_value = [self._coordinate(shown[at])] * bool(scaled)
            return [space.name(shown[at]), self._filled(shown[at]), *scaled_value]

        gaps = (
            message("A blank or a new value gets the mean of the training rows.")
            if space.fill.any()
            else message("A blank or a new value counts as 0.")
        )
        blocks = [
            message("The case becomes a point, just as the training rows did."),
            *case.aside(*case.oddities()),
            *[gaps] * bool(case.is_live or case.oddities()),
            *(Formula(self._coordinate(place)) for place in scaled[:1]),
            lazy_grid(headings, len(shown), line),
        ]
        return Step(message("The case"), tuple(blocks))

    def _filled(self, dimension: int) -> Result:
        entry, level = self.case.entry(int(self.space.source[dimension])), int(self.space.level[dimension])
        value = entry if level == NO_LEVEL else Holds(entry, "=", Number(level + 1))
        filled = Either(Known(entry), value, Number(float(self.space.fill[dimension])))
        return datum(f"value{dimension}", (variable("x"),), filled)

    def _coordinate(self, dimension: int) -> Result:
        space, filled = self.space, self._filled(dimension)
        if not space.is_scaled[dimension]:
            return filled
        centre, spread = ("μ", "σ") if space.scaling == "standard" else ("a", "r")
        apart = Difference(filled, figure(f"centre{dimension}", (variable(centre),), space.centre[dimension]))
        scaled = Ratio(apart, figure(f"spread{dimension}", (variable(spread),), space.spread[dimension]))
        return Result(f"scaled{dimension}", (words(space.name(dimension)),), scaled)
