"""The working of logistic regression."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.arrays import FloatArray
from engine.formatting import format_exact
from engine.messages import Message, counted, message
from engine.models.common.case import PROBABILITY_HEADING, Case, formula_blocks
from engine.models.common.preprocessing_steps import PreprocessedCase, PreprocessingSteps
from engine.models.common.scoring_model import StepBuilders
from engine.models.common.step_parts import COLUMN_HEADING, MAX_FORMULAS, lazy_grid, make_result
from engine.models.linear.settings import LogisticSettings
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.preprocessor import Preprocessor
from engine.working.chart import Chart, Series
from engine.working.expr import (
    Abs,
    Difference,
    Exp,
    Expr,
    Largest,
    Log,
    Number,
    Product,
    Ratio,
    Reduction,
    Result,
    Sum,
    Vector,
    given_result,
)
from engine.working.notation import function_call, text_run, variable
from engine.working.overlays import Overlay
from engine.working.step import Formula, SettingsButton, Step, StepBlock, StepCell

_ONE = Number(1)


@dataclass(frozen=True, eq=False)
class LogisticSteps:
    data: Dataset
    preprocessor: Preprocessor
    settings: LogisticSettings
    weights: FloatArray
    intercepts: FloatArray
    overlays: tuple[Overlay, ...]

    @property
    def _is_softmax(self) -> bool:
        return len(self.weights) > 1 and self.settings.multiclass == "softmax"

    def _weights(self, place: int) -> Vector:
        def weight(at: int) -> Result:
            return make_result(f"w{place}/{at}", (variable("w"),), self.weights[place, at])

        return Vector(f"w{place}", (variable("w", "i"),), self.weights[place], weight)

    def _intercept(self, place: int) -> Result:
        return given_result(f"b{place}", (variable("b"),), self.intercepts[place])

    def training_steps(self, losses: FloatArray, warnings: list[Message]) -> StepBuilders:
        return [
            PreprocessingSteps(self.data, self.preprocessor).step,
            partial(self._loss_step, losses, warnings),
            *(partial(self._weights_step, place) for place in range(len(self.weights))),
        ]

    def _penalty(self) -> Message:
        l1, l2 = format_exact(self.settings.l1), format_exact(self.settings.l2)
        if self.settings.l1 and self.settings.l2:
            return message("The elastic net adds {l1}·Σ|w| and {l2}/2·Σw² to it.", l1=l1, l2=l2)
        if self.settings.l1:
            return message("The L1 penalty adds {l1}·Σ|w| to it.", l1=l1)
        return (
            message("The L2 penalty adds {l2}/2·Σw² to it.", l2=l2)
            if self.settings.l2
            else message("There is no penalty.")
        )

    def _loss_step(self, losses: FloatArray, warnings: list[Message]) -> Step:
        apart = message("Each class gets a model of its own against the rest, and their losses are added.")
        blocks: tuple[StepBlock, ...] = (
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
                lambda at: [at, make_result(f"loss{at}", (), losses[at])],
            ),
            *warnings,
        )
        cure = SettingsButton(message("Use an L2 penalty"), {"l2": 1})
        return Step(
            message("Lowering the loss"),
            blocks,
            overlays=self.overlays,
            buttons=(cure,) * bool(warnings and self.settings.l2 < 1),
        )

    def _weights_step(self, place: int) -> Step:
        weights, space, classes = self._weights(place), self.preprocessor, self.data.schema.classes
        is_scaled = bool(space.is_scaled.any())
        order = (
            np.argsort(-np.abs(weights.values), kind="stable")
            if len(space) > 2 * MAX_FORMULAS
            else np.arange(len(space))
        )

        def per_unit(at: int) -> Result:
            spread = make_result(f"spread{at}", (variable("σ"),), space.scale[at])
            return (
                make_result(f"unit w{place}/{at}", (variable("w"),), Ratio(weights.element(at), spread))
                if space.is_scaled[at]
                else weights.element(at)
            )

        def odds_ratio(at: int) -> Result:
            return make_result(
                f"odds{place}/{at}",
                function_call("OR", text_run(space.dimension_name(at))),
                Exp(per_unit(at)),
            )

        def line(nth: int) -> list[StepCell]:
            at = int(order[nth])
            return [
                space.dimension_name(at),
                weights.element(at),
                *[per_unit(at)] * is_scaled,
                odds_ratio(at),
            ]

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
        headings = [
            COLUMN_HEADING,
            message("Weight"),
            *[message("Per unit")] * is_scaled,
            message("Odds ratio"),
        ]
        blocks = (
            message("The logit of “{name}” is z = w·x + b.", name=classes[place]),
            lazy_grid(headings, len(space), line),
            Formula(self._intercept(place), with_symbols=False),
            meaning,
            Formula(odds_ratio(int(order[0]))),
        )
        return Step(message("The weights of “{name}”", name=classes[place]), blocks, overlays=self.overlays)

    def prediction_steps(self, case: Case) -> StepBuilders:
        point = PreprocessedCase(case, self.preprocessor)
        return [point.step, partial(self._logits_step, point), partial(self._answer_step, point)]

    def _logits(self, point: PreprocessedCase) -> list[Result]:
        return [
            Result(
                f"logit{place}",
                function_call("z", text_run(name)),
                Sum((Reduction(Product(self._weights(place), point.vector)), self._intercept(place))),
            )
            for place, name in enumerate(self.data.schema.classes[: len(self.weights)])
        ]

    def _logits_step(self, point: PreprocessedCase) -> Step:
        shown, weights = point.shown_dimensions, self._weights(0)

        def line(nth: int) -> list[StepCell]:
            both = weights.element(at := shown[nth]), point.vector.element(at)
            return [self.preprocessor.dimension_name(at), *both, Result(f"term{at}", (), Product(*both))]

        blocks: list[StepBlock] = [
            message("Each input is multiplied by its weight, and the intercept b is added.")
        ]
        blocks += [lazy_grid([COLUMN_HEADING, "w", "x", "w·x"], len(shown), line)] * (len(self.weights) == 1)
        return Step(
            message("The logit") if len(self.weights) == 1 else message("The logits"),
            (*blocks, *formula_blocks(self._logits(point))),
            overlays=self.overlays,
        )

    def _answer_step(self, point: PreprocessedCase) -> Step:
        case, logits, classes = point.case, self._logits(point), self.data.schema.classes
        if self._is_softmax:
            blocks, shares = case.softmax_blocks(logits, message("Logit"))
            return case.classification_step(blocks, logits, shares, self.overlays)
        sigmoids = [
            make_result(
                f"sigmoid{place}",
                function_call("P" if len(logits) == 1 else "σ", text_run(classes[place])),
                Ratio(_ONE, Sum((_ONE, Exp(Difference(None, logit))))),
            )
            for place, logit in enumerate(logits)
        ]
        blocks = [
            message("The sigmoid turns a logit into a number between 0 and 1."),
            *formula_blocks(sigmoids),
        ]
        if len(logits) == 1:
            shares = [
                sigmoids[0],
                make_result("rest", function_call("P", text_run(classes[1])), Difference(_ONE, sigmoids[0])),
            ]
            scores = [logits[0], given_result("no logit", (), 0)]
            blocks += [
                Formula(shares[1]),
                *case.unless_spreadsheet(_sigmoid_curve(logits[0].value)),
                case.class_table(scores, (PROBABILITY_HEADING, shares)),
            ]
        else:
            scores = [Result(f"score{place}", (), _log_sigmoid(logit)) for place, logit in enumerate(logits)]
            shares = case.softmax_blocks(scores, message("Logit"))[1]
            table = case.class_table(scores, (message("Sigmoid"), sigmoids), (PROBABILITY_HEADING, shares))
            blocks += [message("A class’s probability is its share of the sigmoids."), table]
        return case.classification_step(blocks, scores, shares, self.overlays)


def _log_sigmoid(logit: Result) -> Expr:
    """In a form that neither overflows nor vanishes."""
    bend = Log(Sum((_ONE, Exp(Difference(None, Abs(logit))))), natural=True)
    return Difference(Difference(None, Largest((Difference(None, logit), Number(0)))), bend)


def _loss_curve(losses: FloatArray) -> Chart:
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
