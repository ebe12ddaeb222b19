"""The working of a support vector machine."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.formatting import format_exact
from engine.messages import Message, counted, message
from engine.models.common.case import Case, formula_blocks
from engine.models.common.contours import find_contours
from engine.models.common.preprocessing_steps import PreprocessedCase, PreprocessingSteps
from engine.models.common.scoring_model import StepBuilders
from engine.models.common.step_parts import (
    CLASS_HEADING,
    MAX_FORMULAS,
    dimension_table,
    lazy_grid,
    make_result,
    make_unpadded_result,
)
from engine.models.svm.one_vs_one import OneVsOneSvm
from engine.preprocessing.decision_grid import DecisionGrid
from engine.working.expr import (
    Abs,
    Difference,
    Expr,
    Indicator,
    Number,
    Product,
    Ratio,
    Reduction,
    Result,
    Root,
    Square,
    Sum,
    Vector,
    given_result,
)
from engine.working.notation import TextRun, function_call, text_run, variable
from engine.working.overlays import CurvesOverlay, Overlay, RowsOverlay
from engine.working.step import Formula, Step, StepBlock, StepCell

_ROW = message("Row")
_ALPHA_Y = (variable("α", "i"), variable("y", "i"))
_MOST_KERNELS_LISTED_LIVE = 30


@dataclass(frozen=True, eq=False)
class SvmSteps:
    model: OneVsOneSvm

    @cached_property
    def _labels(self) -> list[str]:
        return self.model.data.table.row_labels(self.model.data.rows[self.model.support_indices].tolist())

    def _names(self, pair: int) -> dict[str, str]:
        first, second = self.model.class_pairs[pair]
        return {"first": self.model.classes[first], "second": self.model.classes[second]}

    def overlays(self, pair: int | None = None) -> tuple[Overlay, ...]:
        """Without a pair, of them all."""
        model = self.model
        pair = 0 if len(model.class_pairs) == 1 else pair
        kept = (
            model.support_indices
            if pair is None
            else model.support_indices[model.dual_coefficients[pair] != 0]
        )
        rings = RowsOverlay(model.data.rows[kept], message("Ringed rows are support vectors."))
        if pair is None:
            return (rings,)

        def heights(plane: DecisionGrid) -> FloatArray:
            return model.decision_surfaces(plane)[pair : pair + 1]

        meaning = message("The thin lines are the margin’s edges, where f is 1 and −1.")
        edges = (
            CurvesOverlay(partial(find_contours, heights=heights, levels=[level]), meaning, place)
            for level, place in zip((1, -1), model.class_pairs[pair], strict=True)
        )
        return (
            CurvesOverlay(partial(find_contours, heights=heights, levels=[0]), meaning, is_bold=True),
            *edges,
            rings,
        )

    def training_steps(self) -> StepBuilders:
        pairs = (partial(self._pair_step, pair) for pair in range(len(self.model.class_pairs)))
        return [PreprocessingSteps(self.model.data, self.model.preprocessor).step, self._problem_step, *pairs]

    def _problem_step(self) -> Step:
        model, settings = self.model, self.model.settings
        blocks = [
            message(
                "The machine looks for the widest margin between two classes, "
                "which it calls y = 1 and y = −1."
            ),
            model.kernel.describe(),
            message(
                "Each row gets a multiplier α, chosen to make Σα − ½·ΣΣ α·α′·y·y′·K greatest while Σα·y = 0."
            ),
            message("The margin is soft, so each α lies between 0 and C = {c}.", c=format_exact(settings.c))
            if settings.margin == "soft"
            else message("The margin is hard, so each α is 0 or more, and no row may lie inside it."),
            counted(
                "SMO improves two multipliers at a time. It took one round.",
                "SMO improves two multipliers at a time. It took {n} rounds.",
                model.iterations.sum(),
            ),
            *[
                message(
                    "Each of the {n} pairs of classes gets a machine, and they vote.",
                    n=len(model.class_pairs),
                )
            ]
            * (len(model.class_pairs) > 1),
            *model.notes(),
        ]
        return Step(message("The widest margin"), tuple(blocks), overlays=self.overlays())

    def _pair_step(self, pair: int) -> Step:
        model = self.model
        kept = np.flatnonzero(model.dual_coefficients[pair])
        signed, outputs = model.dual_coefficients[pair, kept], model.support_decision_values[pair, kept]
        is_free = (np.abs(signed) < model.settings.c) | (model.settings.margin == "hard")

        def line(at: int) -> list[StepCell]:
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
                make_unpadded_result(f"y{pair}/{at}", (), sign),
                make_result(f"alpha{pair}/{at}", (), abs(signed[at])),
                given_result(f"u{pair}/{at}", (), outputs[at] - model.intercepts[pair]),
                place,
            ]

        table, is_short = (
            lazy_grid([_ROW, "y", "α", "u", message("Margin")], len(kept), line),
            len(kept) <= MAX_FORMULAS,
        )
        multipliers = Vector(f"pair{pair}", _ALPHA_Y, signed)
        sums = Vector(f"sums{pair}", (variable("u", "i"),), outputs - model.intercepts[pair])
        blocks: list[StepBlock] = [
            message(
                "“{first}” is y = 1 and “{second}” is y = −1. "
                "The rows whose α is above 0 are the support vectors.",
                **self._names(pair),
            ),
            *[table] * is_short,
        ]
        if model.kernel.name == "linear":
            weights = self._weights(pair, multipliers, kept)
            grid = dimension_table(
                model.preprocessor.dimension_name,
                len(model.preprocessor),
                ["w"],
                lambda at, _column: weights.element(at),
            )
            blocks += [Formula(weights.element(0)), grid, message("A support vector’s u is its w·x.")]
            square: Expr = Reduction(Square(weights))
        else:
            blocks.append(message("A support vector’s u is its kernel sum, Σ α·y·K."))
            square = Reduction(Product(multipliers, sums))
        length = make_result(f"length{pair}", (TextRun("‖"), variable("w"), TextRun("‖")), Root(square))
        width = make_result(f"width{pair}", (text_run(message("Margin width")),), Ratio(Number(2), length))
        blocks += [
            *self._offset_blocks(pair, np.sign(signed[is_free]), sums.values[is_free]),
            Formula(length),
            Formula(width),
            *[table] * (not is_short),
        ]
        return Step(
            message("“{first}” against “{second}”", **self._names(pair)),
            tuple(blocks),
            overlays=self.overlays(pair),
        )

    def _weights(self, pair: int, multipliers: Vector, kept: IntArray) -> Vector:
        model = self.model

        def weight(at: int) -> Result:
            values = Vector(
                f"x{pair}/{at}",
                (variable("x", "i"),),
                model.support_vectors[at, kept],
                is_data=not model.preprocessor.is_scaled[at],
            )
            return make_result(
                f"w{pair}/{at}",
                function_call("w", text_run(model.preprocessor.dimension_name(at))),
                Reduction(Product(multipliers, values)),
            )

        return Vector(f"w{pair}", (variable("w", "i"),), model.weights[pair], weight)

    def _offset_blocks(self, pair: int, signs: FloatArray, sums: FloatArray) -> list[StepBlock]:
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
            Ratio(Reduction(apart), make_unpadded_result(f"edge{pair}", (variable("m"),), len(signs))),
        )
        return [
            message("On the margin’s edge u + b = y, so b is the mean of y − u over the m rows there."),
            Formula(offset),
        ]

    def _offset(self, pair: int) -> Result:
        return given_result(f"b{pair}", (variable("b"),), self.model.intercepts[pair])

    def prediction_steps(self, case: Case) -> StepBuilders:
        point = PreprocessedCase(case, self.model.preprocessor)
        kernels = [partial(self._kernels_step, point)] * (self.model.kernel.name != "linear")
        return [point.step, *kernels, partial(self._answer_step, point)]

    def _kernels(self, point: PreprocessedCase) -> Vector:
        model = self.model

        def kernel(at: int) -> Result:
            formula = model.kernel.formula(
                point.vector, point.reference_vector(f"support{at}", "s", model.support_vectors[:, at])
            )
            return make_result(f"kernel{at}", function_call("K", text_run(self._labels[at])), formula)

        return Vector(
            "kernels",
            (variable("K", "i"),),
            model.kernel.pairwise(model.support_vectors, point.values[:, None])[:, 0],
            kernel,
        )

    def _kernels_step(self, point: PreprocessedCase) -> Step:
        model, kernels = self.model, self._kernels(point)
        order = (
            np.arange(min(len(model.support_indices), _MOST_KERNELS_LISTED_LIVE))
            if point.case.for_spreadsheet
            else np.argsort(-kernels.values, kind="stable")
        )

        def line(nth: int) -> list[StepCell]:
            at = int(order[nth])
            multiplier = make_result(f"multiplier{at}", (), model.dual_coefficients[0, at])
            term = make_result(f"term{at}", (), Product(multiplier, kernels.element(at)))
            return [
                self._labels[at],
                model.classes[model.data.y[model.support_indices[at]]],
                kernels.element(at),
                multiplier,
                term,
            ][: len(headings)]

        headings: list[StepCell] = [
            _ROW,
            CLASS_HEADING,
            "K",
            *["α·y", "α·y·K"] * (len(model.class_pairs) == 1),
        ]
        blocks = (
            message(
                "The kernel says how like each of the {n} support vectors the case is.",
                n=len(model.support_indices),
            ),
            Formula(kernels.element(int(order[0]))),
            lazy_grid(headings, len(order), line),
        )
        return Step(message("The kernels"), blocks, overlays=self.overlays())

    def _answer_step(self, point: PreprocessedCase) -> Step:
        model, case, is_linear = self.model, point.case, self.model.kernel.name == "linear"
        values = point.vector if is_linear else self._kernels(point)
        decisions = []
        for pair, own in enumerate(model.weights if is_linear else model.dual_coefficients):
            total = Reduction(
                Product(
                    Vector(f"factors{pair}", (variable("w", "i"),) if is_linear else _ALPHA_Y, own), values
                )
            )
            symbol = (
                function_call("f", text_run(", ".join(self._names(pair).values())))
                if len(model.class_pairs) > 1
                else function_call("f", variable("x"))
            )
            decisions.append(Result(f"f{pair}", symbol, Sum((total, self._offset(pair)))))
        blocks, scores = (
            self._voting(case, decisions) if len(decisions) > 1 else self._siding(case, decisions[0])
        )
        return case.classification_step([*formula_blocks(decisions), *blocks], scores, marks=self.overlays())

    def _siding(self, case: Case, decision: Result) -> tuple[list[StepBlock], list[Result]]:
        scores = [decision, Result("minus f", (), Difference(None, decision))]
        rule = message(
            "A positive f means “{first}”, and a negative one “{second}”. It is a score, not a probability.",
            **self._names(0),
        )
        return [rule, case.class_table(scores, (message("Score"), scores))], scores

    def _voting(self, case: Case, decisions: list[Result]) -> tuple[list[StepBlock], list[Result]]:
        votes, scores = [], []
        for place in range(len(self.model.classes)):
            own = [
                (decision, pair[0] == place)
                for decision, pair in zip(decisions, self.model.class_pairs, strict=True)
                if place in pair
            ]
            wins = (
                Indicator(Number(0), "<=", f) if is_first else Indicator(f, "<", Number(0))
                for f, is_first in own
            )
            votes.append(make_unpadded_result(f"votes{place}", (), Sum(tuple(wins))))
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
