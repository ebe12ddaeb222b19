"""The working of a support vector machine."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from engine.arrays import Floats, Ints
from engine.digits import plain
from engine.features.plane import Plane
from engine.messages import Message, counted, message
from engine.methods.common.case import Case, formulas
from engine.methods.common.curves import contours
from engine.methods.common.model import Steps
from engine.methods.common.placing import Placing, Point
from engine.methods.common.sums import CLASS, MOST_FORMULAS, datum, figure, lazy_grid, table_by
from engine.methods.svm.machines import Machines
from engine.working.expr import (
    Abs,
    Difference,
    Expr,
    Holds,
    Number,
    Over,
    Product,
    Ratio,
    Result,
    Root,
    Square,
    Sum,
    Vector,
    given,
)
from engine.working.marks import Lines, Mark, Rings
from engine.working.notation import Run, call, variable, words
from engine.working.step import Block, Cell, Formula, Step

_ROW = message("Row")
_ALPHA_Y = (variable("α", "i"), variable("y", "i"))
_MOST_KERNELS_LISTED_LIVE = 30


@dataclass(frozen=True, eq=False)
class SvmSteps:
    model: Machines

    @cached_property
    def _labels(self) -> list[str]:
        return self.model.data.table.row_labels(self.model.data.rows[self.model.support].tolist())

    def _names(self, pair: int) -> dict[str, str]:
        first, second = self.model.pairs[pair]
        return {"first": self.model.classes[first], "second": self.model.classes[second]}

    def marks(self, pair: int | None = None) -> tuple[Mark, ...]:
        """Without a pair, of them all."""
        model = self.model
        pair = 0 if len(model.pairs) == 1 else pair
        kept = model.support if pair is None else model.support[model.multipliers[pair] != 0]
        rings = Rings(model.data.rows[kept], message("Ringed rows are support vectors."))
        if pair is None:
            return (rings,)

        def heights(plane: Plane) -> Floats:
            return model.surfaces(plane)[pair : pair + 1]

        meaning = message("The thin lines are the margin’s edges, where f is 1 and −1.")
        edges = (
            Lines(partial(contours, heights=heights, levels=[level]), meaning, place)
            for level, place in zip((1, -1), model.pairs[pair], strict=True)
        )
        return (Lines(partial(contours, heights=heights, levels=[0]), meaning, is_bold=True), *edges, rings)

    def training(self) -> Steps:
        pairs = (partial(self._pair_step, pair) for pair in range(len(self.model.pairs)))
        return [Placing(self.model.data, self.model.space).step, self._problem_step, *pairs]

    def _problem_step(self) -> Step:
        model, settings = self.model, self.model.settings
        blocks = [
            message(
                "The machine looks for the widest margin between two classes, "
                "which it calls y = 1 and y = −1."
            ),
            model.kernel.described(),
            message(
                "Each row gets a multiplier α, chosen to make Σα − ½·ΣΣ α·α′·y·y′·K greatest while Σα·y = 0."
            ),
            message("The margin is soft, so each α lies between 0 and C = {c}.", c=plain(settings.c))
            if settings.margin == "soft"
            else message("The margin is hard, so each α is 0 or more, and no row may lie inside it."),
            counted(
                "SMO improves two multipliers at a time. It took one round.",
                "SMO improves two multipliers at a time. It took {n} rounds.",
                model.iterations.sum(),
            ),
            *[message("Each of the {n} pairs of classes gets a machine, and they vote.", n=len(model.pairs))]
            * (len(model.pairs) > 1),
            *model.notes(),
        ]
        return Step(message("The widest margin"), tuple(blocks), marks=self.marks())

    def _pair_step(self, pair: int) -> Step:
        model = self.model
        kept = np.flatnonzero(model.multipliers[pair])
        signed, outputs = model.multipliers[pair, kept], model.outputs[pair, kept]
        is_free = (np.abs(signed) < model.settings.c) | (model.settings.margin == "hard")

        def line(at: int) -> list[Cell]:
            sign = int(np.sign(signed[at]))
            place = (
                message("on the edge")
                if is_free[at]
                else message("inside")
                if sign * outputs[at] > 0
                else message("wrong side")
            )
            return [
                self._labels[kept[at]],
                datum(f"y{pair}/{at}", (), sign),
                figure(f"alpha{pair}/{at}", (), abs(signed[at])),
                given(f"u{pair}/{at}", (), outputs[at] - model.offsets[pair]),
                place,
            ]

        table, is_short = (
            lazy_grid([_ROW, "y", "α", "u", message("Margin")], len(kept), line),
            len(kept) <= MOST_FORMULAS,
        )
        multipliers = Vector(f"pair{pair}", _ALPHA_Y, signed)
        sums = Vector(f"sums{pair}", (variable("u", "i"),), outputs - model.offsets[pair])
        blocks: list[Block] = [
            message(
                "“{first}” is y = 1 and “{second}” is y = −1. "
                "The rows whose α is above 0 are the support vectors.",
                **self._names(pair),
            ),
            *[table] * is_short,
        ]
        if model.kernel.name == "linear":
            weights = self._weights(pair, multipliers, kept)
            grid = table_by(
                model.space.name, len(model.space), ["w"], lambda at, _column: weights.element(at)
            )
            blocks += [Formula(weights.element(0)), grid, message("A support vector’s u is its w·x.")]
            square: Expr = Over(Square(weights))
        else:
            blocks.append(message("A support vector’s u is its kernel sum, Σ α·y·K."))
            square = Over(Product(multipliers, sums))
        length = figure(f"length{pair}", (Run("‖"), variable("w"), Run("‖")), Root(square))
        width = figure(f"width{pair}", (words(message("Margin width")),), Ratio(Number(2), length))
        blocks += [
            *self._offset_blocks(pair, np.sign(signed[is_free]), sums.values[is_free]),
            Formula(length),
            Formula(width),
            *[table] * (not is_short),
        ]
        return Step(
            message("“{first}” against “{second}”", **self._names(pair)),
            tuple(blocks),
            marks=self.marks(pair),
        )

    def _weights(self, pair: int, multipliers: Vector, kept: Ints) -> Vector:
        model = self.model

        def weight(at: int) -> Result:
            values = Vector(
                f"x{pair}/{at}",
                (variable("x", "i"),),
                model.vectors[at, kept],
                is_data=not model.space.is_scaled[at],
            )
            return figure(
                f"w{pair}/{at}", call("w", words(model.space.name(at))), Over(Product(multipliers, values))
            )

        return Vector(f"w{pair}", (variable("w", "i"),), model.weights[pair], weight)

    def _offset_blocks(self, pair: int, signs: Floats, sums: Floats) -> list[Block]:
        if not len(signs):
            return [
                message("No row lies on the margin’s edge, so b is the middle of the values that fit."),
                Formula(self._offset(pair), with_symbols=False),
            ]
        apart = Difference(
            Vector(f"edge y{pair}", (variable("y", "i"),), signs, is_data=True),
            Vector(f"edge u{pair}", (variable("u", "i"),), sums),
        )
        offset = Result(
            f"b{pair}",
            (variable("b"),),
            Ratio(Over(apart), datum(f"edge{pair}", (variable("m"),), len(signs))),
        )
        return [
            message("On the margin’s edge u + b = y, so b is the mean of y − u over the m rows there."),
            Formula(offset),
        ]

    def _offset(self, pair: int) -> Result:
        return given(f"b{pair}", (variable("b"),), self.model.offsets[pair])

    def prediction(self, case: Case) -> Steps:
        point = Point(case, self.model.space)
        kernels = [partial(self._kernels_step, point)] * (self.model.kernel.name != "linear")
        return [point.step, *kernels, partial(self._answer_step, point)]

    def _kernels(self, point: Point) -> Vector:
        model = self.model

        def kernel(at: int) -> Result:
            formula = model.kernel.formula(
                point.vector, point.other(f"support{at}", "s", model.vectors[:, at])
            )
            return figure(f"kernel{at}", call("K", words(self._labels[at])), formula)

        return Vector(
            "kernels",
            (variable("K", "i"),),
            model.kernel.between(model.vectors, point.values[:, None])[:, 0],
            kernel,
        )

    def _kernels_step(self, point: Point) -> Step:
        model, kernels = self.model, self._kernels(point)
        order = (
            np.arange(min(len(model.support), _MOST_KERNELS_LISTED_LIVE))
            if point.case.is_live
            else np.argsort(-kernels.values, kind="stable")
        )

        def line(nth: int) -> list[Cell]:
            at = int(order[nth])
            multiplier = figure(f"multiplier{at}", (), model.multipliers[0, at])
            term = figure(f"term{at}", (), Product(multiplier, kernels.element(at)))
            return [
                self._labels[at],
                model.classes[model.data.y[model.support[at]]],
                kernels.element(at),
                multiplier,
                term,
            ][: len(headings)]

        headings: list[Cell] = [_ROW, CLASS, "K", *["α·y", "α·y·K"] * (len(model.pairs) == 1)]
        blocks = (
            message(
                "The kernel says how like each of the {n} support vectors the case is.", n=len(model.support)
            ),
            Formula(kernels.element(int(order[0]))),
            lazy_grid(headings, len(order), line),
        )
        return Step(message("The kernels"), blocks, marks=self.marks())

    def _answer_step(self, point: Point) -> Step:
        model, case, is_linear = self.model, point.case, self.model.kernel.name == "linear"
        values = point.vector if is_linear else self._kernels(point)
        decisions = []
        for pair, own in enumerate(model.weights if is_linear else model.multipliers):
            total = Over(
                Product(
                    Vector(f"factors{pair}", (variable("w", "i"),) if is_linear else _ALPHA_Y, own), values
                )
            )
            symbol = (
                call("f", words(", ".join(self._names(pair).values())))
                if len(model.pairs) > 1
                else call("f", variable("x"))
            )
            decisions.append(Result(f"f{pair}", symbol, Sum((total, self._offset(pair)))))
        blocks, scores = (
            self._voting(case, decisions) if len(decisions) > 1 else self._siding(case, decisions[0])
        )
        return case.conclusion([*formulas(decisions), *blocks], scores, marks=self.marks())

    def _siding(self, case: Case, decision: Result) -> tuple[list[Block], list[Result]]:
        scores = [decision, Result("minus f", (), Difference(None, decision))]
        rule = message(
            "A positive f means “{first}”, and a negative one “{second}”. It is a score, not a probability.",
            **self._names(0),
        )
        return [rule, case.class_table(scores, (message("Score"), scores))], scores

    def _voting(self, case: Case, decisions: list[Result]) -> tuple[list[Block], list[Result]]:
        votes, scores = [], []
        for place in range(len(self.model.classes)):
            own = [
                (decision, pair[0] == place)
                for decision, pair in zip(decisions, self.model.pairs, strict=True)
                if place in pair
            ]
            wins = (
                Holds(Number(0), "<=", f) if is_first else Holds(f, "<", Number(0)) for f, is_first in own
            )
            votes.append(datum(f"votes{place}", (), Sum(tuple(wins))))
            lead = Result(
                f"lead{place}", (), Sum(tuple(f if is_first else Difference(None, f) for f, is_first in own))
            )
            scores.append(
                Result(
                    f"score{place}",
                    (),
                    Sum((votes[-1], Ratio(lead, Product(Number(3), Sum((Abs(lead), Number(1))))))),
                )
            )
        rule: Message = message(
            "Each machine votes for its first class if f is positive, and otherwise for its second. "
            "A score is the votes plus t / (3·(|t| + 1)), where t is the sum of f in "
            "the class’s favour; that breaks a tie."
        )
        return [rule, case.class_table(scores, (message("Votes"), votes), (message("Score"), scores))], scores
