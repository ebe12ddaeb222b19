"""The working of logistic regression."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.arrays import Floats
from engine.digits import plain
from engine.features.dataset import Dataset
from engine.features.space import Space
from engine.messages import Message, counted, message
from engine.methods.common.case import PROBABILITY, Case, formulas
from engine.methods.common.model import Steps
from engine.methods.common.placing import Placing, Point
from engine.methods.common.sums import COLUMN, MOST_FORMULAS, figure, lazy_grid
from engine.methods.linear.settings import LogisticSettings
from engine.working.chart import Chart, Series
from engine.working.expr import (
    Abs,
    Difference,
    Exp,
    Expr,
    Largest,
    Log,
    Number,
    Over,
    Product,
    Ratio,
    Result,
    Sum,
    Vector,
    given,
)
from engine.working.marks import Mark
from engine.working.notation import call, variable, words
from engine.working.step import Block, Cell, Formula, Offer, Step

_ONE = Number(1)


@dataclass(frozen=True, eq=False)
class LogisticSteps:
    data: Dataset
    space: Space
    settings: LogisticSettings
    weights: Floats
    intercepts: Floats
    marks: tuple[Mark, ...]

    @property
    def _is_softmax(self) -> bool:
        return len(self.weights) > 1 and self.settings.multiclass == "softmax"

    def _weights(self, place: int) -> Vector:
        def weight(at: int) -> Result:
            return figure(f"w{place}/{at}", (variable("w"),), self.weights[place, at])

        return Vector(f"w{place}", (variable("w", "i"),), self.weights[place], weight)

    def _intercept(self, place: int) -> Result:
        return given(f"b{place}", (variable("b"),), self.intercepts[place])

    def training(self, losses: Floats, warnings: list[Message]) -> Steps:
        return [
            Placing(self.data, self.space).step,
            partial(self._loss_step, losses, warnings),
            *(partial(self._weights_step, place) for place in range(len(self.weights))),
        ]

    def _penalty(self) -> Message:
        l1, l2 = plain(self.settings.l1), plain(self.settings.l2)
        if self.settings.l1 and self.settings.l2:
            return message("The elastic net adds {l1}·Σ|w| and {l2}/2·Σw² to it.", l1=l1, l2=l2)
        if self.settings.l1:
            return message("The L1 penalty adds {l1}·Σ|w| to it.", l1=l1)
        return (
            message("The L2 penalty adds {l2}/2·Σw² to it.", l2=l2)
            if self.settings.l2
            else message("There is no penalty.")
        )

    def _loss_step(self, losses: Floats, warnings: list[Message]) -> Step:
        apart = message("Each class gets a model of its own against the rest, and their losses are added.")
        blocks: tuple[Block, ...] = (
            message(
                "The loss is the sum, over the rows, of −ln of the probability given to the row’s own class."
            ),
            self._penalty(),
            *[apart] * (len(self.weights) > 1 and not self._is_softmax),
            counted(
                "From weights of 0, Newton’s method lowers it in one iteration.",
                "From weights of 0, Newton’s method lowers it in {n} iterations.",
                len(losses) - 1,
            ),
            _loss_curve(losses),
            lazy_grid(
                [message("Iteration"), message("Loss")],
                len(losses),
                lambda at: [at, figure(f"loss{at}", (), losses[at])],
            ),
            *warnings,
        )
        cure = Offer(message("Use an L2 penalty"), {"l2": 1})
        return Step(
            message("Lowering the loss"),
            blocks,
            marks=self.marks,
            buttons=(cure,) * bool(warnings and self.settings.l2 < 1),
        )

    def _weights_step(self, place: int) -> Step:
        weights, space, classes = self._weights(place), self.space, self.data.schema.classes
        is_scaled = bool(space.is_scaled.any())
        order = (
            np.argsort(-np.abs(weights.values), kind="stable")
            if len(space) > 2 * MOST_FORMULAS
            else np.arange(len(space))
        )

        def per_unit(at: int) -> Result:
            spread = figure(f"spread{at}", (variable("σ"),), space.spread[at])
            return (
                figure(f"unit w{place}/{at}", (variable("w"),), Ratio(weights.element(at), spread))
                if space.is_scaled[at]
                else weights.element(at)
            )

        def odds_ratio(at: int) -> Result:
            return figure(f"odds{place}/{at}", call("OR", words(space.name(at))), Exp(per_unit(at)))

        def line(nth: int) -> list[Cell]:
            at = int(order[nth])
            return [space.name(at), weights.element(at), *[per_unit(at)] * is_scaled, odds_ratio(at)]

        meaning = (
            message(
                "An odds ratio is what one more unit multiplies this class’s odds by. "
                "Against another class, divide by that class’s ratio."
            )
            if self._is_softmax
            else message(
                "An odds ratio is what one more unit, in the table’s own units, "
                "multiplies the odds of “{name}” by.",
                name=classes[place],
            )
        )
        headings = [COLUMN, message("Weight"), *[message("Per unit")] * is_scaled, message("Odds ratio")]
        blocks = (
            message("The logit of “{name}” is z = w·x + b.", name=classes[place]),
            lazy_grid(headings, len(space), line),
            Formula(self._intercept(place), with_symbols=False),
            meaning,
            Formula(odds_ratio(int(order[0]))),
        )
        return Step(message("The weights of “{name}”", name=classes[place]), blocks, marks=self.marks)

    def prediction(self, case: Case) -> Steps:
        point = Point(case, self.space)
        return [point.step, partial(self._logits_step, point), partial(self._answer_step, point)]

    def _logits(self, point: Point) -> list[Result]:
        return [
            Result(
                f"logit{place}",
                call("z", words(name)),
                Sum((Over(Product(self._weights(place), point.vector)), self._intercept(place))),
            )
            for place, name in enumerate(self.data.schema.classes[: len(self.weights)])
        ]

    def _logits_step(self, point: Point) -> Step:
        shown, weights = point.dimensions, self._weights(0)

        def line(nth: int) -> list[Cell]:
            both = weights.element(at := shown[nth]), point.vector.element(at)
            return [self.space.name(at), *both, Result(f"term{at}", (), Product(*both))]

        blocks: list[Block] = [
            message("Each input is multiplied by its weight, and the intercept b is added.")
        ]
        blocks += [lazy_grid([COLUMN, "w", "x", "w·x"], len(shown), line)] * (len(self.weights) == 1)
        return Step(
            message("The logit") if len(self.weights) == 1 else message("The logits"),
            (*blocks, *formulas(self._logits(point))),
            marks=self.marks,
        )

    def _answer_step(self, point: Point) -> Step:
        case, logits, classes = point.case, self._logits(point), self.data.schema.classes
        if self._is_softmax:
            blocks, shares = case.softmax(logits, message("Logit"))
            return case.conclusion(blocks, logits, shares, self.marks)
        sigmoids = [
            figure(
                f"sigmoid{place}",
                call("P" if len(logits) == 1 else "σ", words(classes[place])),
                Ratio(_ONE, Sum((_ONE, Exp(Difference(None, logit))))),
            )
            for place, logit in enumerate(logits)
        ]
        blocks = [message("The sigmoid turns a logit into a number between 0 and 1."), *formulas(sigmoids)]
        if len(logits) == 1:
            shares = [
                sigmoids[0],
                figure("rest", call("P", words(classes[1])), Difference(_ONE, sigmoids[0])),
            ]
            scores = [logits[0], given("no logit", (), 0)]
            blocks += [
                Formula(shares[1]),
                *case.aside(_sigmoid_curve(logits[0].value)),
                case.class_table(scores, (PROBABILITY, shares)),
            ]
        else:
            scores = [Result(f"score{place}", (), _log_sigmoid(logit)) for place, logit in enumerate(logits)]
            shares = case.softmax(scores, message("Logit"))[1]
            table = case.class_table(scores, (message("Sigmoid"), sigmoids), (PROBABILITY, shares))
            blocks += [message("A class’s probability is its share of the sigmoids."), table]
        return case.conclusion(blocks, scores, shares, self.marks)


def _log_sigmoid(logit: Result) -> Expr:
    """In a form that neither overflows nor vanishes."""
    bend = Log(Sum((_ONE, Exp(Difference(None, Abs(logit))))), natural=True)
    return Difference(Difference(None, Largest((Difference(None, logit), Number(0)))), bend)


def _loss_curve(losses: Floats) -> Chart:
    iterations = np.arange(len(losses), dtype=np.float64)
    return Chart(
        message("Loss by iteration"),
        message("Iteration"),
        message("Loss"),
        (Series(message("Loss"), iterations, losses, "marked"),),
        highlighted=len(losses) - 1,
    )


def _sigmoid_curve(logit: float) -> Chart:
    reach = max(6, 1.1 * abs(logit))
    xs = np.union1d(np.linspace(-reach, reach, 121), [logit])
    return Chart(
        message("The sigmoid: probability by logit"),
        message("Logit"),
        message("Probability"),
        (Series(message("Probability"), xs, (1 + np.tanh(xs / 2)) / 2),),
        highlighted=int(xs.searchsorted(logit)),
    )
