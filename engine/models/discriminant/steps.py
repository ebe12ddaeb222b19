"""The working of means, covariances and a case's distances from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.formatting import format_exact
from engine.messages import message
from engine.models.common.preprocessing_steps import PreprocessedCase, PreprocessingSteps
from engine.models.common.scoring_model import StepBuilders
from engine.models.common.step_parts import (
    MAX_FORMULAS,
    class_condition,
    class_size,
    dimension_table,
    lazy_grid,
    make_result,
    make_unpadded_result,
    matrix_blocks,
    training_size,
)
from engine.models.discriminant.base import CentroidModel
from engine.working.expr import (
    Difference,
    Expr,
    Number,
    Product,
    Ratio,
    Reduction,
    Result,
    Root,
    RowSum,
    Square,
    Sum,
    Vector,
    given_result,
)
from engine.working.notation import (
    Brackets,
    MathLine,
    RunStyle,
    Scripted,
    TextRun,
    cardinality,
    function_call,
    operator,
    text_run,
    variable,
)
from engine.working.overlays import Overlay
from engine.working.step import Formula, Step, StepBlock

_SIGMA = TextRun("Σ", RunStyle.LARGE_OPERATOR)


@dataclass(frozen=True, eq=False)
class CentroidSteps:
    model: CentroidModel
    groups_are_classes: bool  # only then can a spreadsheet find a group's rows
    uses_sample_variance: bool
    shrinkage: float

    @property
    def _placing(self) -> PreprocessingSteps:
        return PreprocessingSteps(self.model.data, self.model.preprocessor)

    def _size(self, group: int) -> Result:
        if self.groups_are_classes:
            return class_size(self.model.data, int(self.model.group_classes[group]))
        return make_unpadded_result(
            f"group{group}", (variable("n"),), np.count_nonzero(self.model.row_groups == group)
        )

    def _over_rows(self, group: int, value: float, term: Expr) -> Expr:
        model = self.model
        return (
            RowSum(value, (class_condition(model.data, int(model.group_classes[group])),), term)
            if self.groups_are_classes
            else Number(value)
        )

    def mean(self, dimension: int, group: int) -> Result:
        model = self.model
        value = float(model.training_points[dimension, model.row_groups == group].sum())
        total = self._over_rows(group, value, self._placing.coordinate_expr(dimension))
        symbol = function_call(
            "μ",
            text_run(model.group_names[group]),
            TextRun(", "),
            text_run(model.preprocessor.dimension_name(dimension)),
        )
        top = Result(
            f"sum{group}/{dimension}",
            (_SIGMA, variable("x")),
            total,
            is_count=True,
            keeps_significant_digits=self._is_raw,
        )
        return Result(
            f"mean{group}/{dimension}",
            symbol,
            Ratio(top, self._size(group)),
            keeps_significant_digits=self._is_raw,
        )

    @property
    def _is_raw(self) -> bool:
        return not self.model.preprocessor.is_scaled.any()

    def mean_vector(self, group: int, letter: str = "μ") -> Vector:
        return Vector(
            f"means{group}",
            (variable(letter, "i"),),
            self.model.means[group],
            partial(self.mean, group=group),
        )

    def means_step(self, marks: Sequence[Overlay]) -> Step:
        model = self.model
        blocks = (
            message("A mean is the average of its rows, column by column."),
            Formula(self.mean(0, 0)),
            dimension_table(
                model.preprocessor.dimension_name, len(model.preprocessor), model.group_names, self.mean
            ),
        )
        return Step(message("The means"), blocks, overlays=tuple(marks))

    def _scatter(self, group: int, first: int, second: int) -> Result:
        model = self.model
        apart = (
            model.training_points[[first, second]][:, model.row_groups == group]
            - model.means[group, [first, second], None]
        )
        terms = (
            Difference(self._placing.coordinate_expr(each), self.mean(each, group))
            for each in (first, second)
        )
        total = self._over_rows(group, float(apart[0] @ apart[1]), Product(*terms))
        symbol: MathLine = (
            _SIGMA,
            *(Brackets((variable("x", at), operator("−"), variable("μ", at))) for at in "ij"),
        )
        return make_result(f"scatter{group}/{first}/{second}", symbol, total)

    def covariance(self, shape: int, first: int, second: int) -> Result:
        first, second = sorted((first, second))
        groups = range(len(self.model.means)) if self.model.is_pooled else [shape]
        parts = tuple(self._scatter(group, first, second) for group in groups)
        scatters = Sum(parts, parts[0], "k") if self.model.is_pooled else parts[0]
        size = training_size(self.model.data) if self.model.is_pooled else self._size(shape)
        freedom = Difference(size, Number(len(groups))) if self.uses_sample_variance else size
        symbol = (variable("C", f"{first + 1}{second + 1}"),)
        return make_result(f"covariance{shape}/{first}/{second}", symbol, Ratio(scatters, freedom))

    def covariance_steps(self, marks: Sequence[Overlay]) -> StepBuilders:
        return [
            partial(self._covariance_step, shape, tuple(marks))
            for shape in range(len(self.model.covariances))
        ]

    def _covariance_step(self, shape: int, marks: tuple[Overlay, ...]) -> Step:
        model, space, inverse = self.model, self.model.preprocessor, self.model.inverse_covariance(shape)
        shrunk = message(
            "It is shrunk by {share} towards the columns’ own variances.", share=format_exact(self.shrinkage)
        )
        blocks = (
            message("All classes share one covariance, of each row around its own class’s mean.")
            if model.is_pooled
            else message("The covariance C says how the rows are spread around their mean."),
            Formula(self.covariance(shape, 0, min(1, len(space) - 1))),
            *matrix_blocks(space.dimension_name, len(space), partial(self.covariance, shape)),
            *[shrunk] * bool(self.shrinkage),
            *model.singular_covariance_notes(model.is_singular[shape]),
            message("Its inverse, and the logarithm of its determinant:"),
            *matrix_blocks(
                space.dimension_name,
                len(space),
                lambda i, j: make_result(f"inverse{shape}/{i}/{j}", (), inverse[i, j]),
            ),
            Formula(self.log_determinant(shape), with_symbols=False),
        )
        if model.is_pooled:
            return Step(message("The pooled covariance"), blocks, overlays=marks)
        title = message("The covariance of “{name}”", name=model.group_names[shape])
        return Step(title, blocks, rows=model.data.rows[model.row_groups == shape], overlays=marks)

    def log_determinant(self, shape: int) -> Result:
        return given_result(
            f"determinant{shape}",
            (TextRun("ln"), *cardinality(variable("C"))),
            self.model.log_determinants[shape],
        )

    def squared_distance(self, point: PreprocessedCase, group: int) -> tuple[Expr, list[StepBlock]]:
        """With the table that leads to it, if it needs one."""
        model, mean = self.model, point.reference_vector(f"mean{group}", "μ", self.model.means[group])
        if not len(model.whitening):
            return Reduction(Square(Difference(point.vector, mean))), []
        shape = model.covariance_index(group)
        inverse = model.inverse_covariance(shape)
        apart = Vector(
            f"apart{group}",
            (variable("δ", "i"),),
            point.values - mean.values,
            lambda at: point.distance_result(
                f"apart{group}/{at}", (), Difference(point.vector.element(at), mean.element(at))
            ),
        )

        def turned(at: int) -> Result:
            return make_result(
                f"turned{group}/{at}",
                (),
                Reduction(Product(Vector(f"inverse{shape}/{at}", (), inverse[at]), apart)),
            )

        both = apart, Vector(f"turned{group}", (variable("u", "i"),), inverse @ apart.values, turned)
        grid = lazy_grid(
            [model.group_names[group], "δ = x − μ", "u = C⁻¹δ"],
            len(model.preprocessor),
            lambda at: [model.preprocessor.dimension_name(at), *(vector.element(at) for vector in both)],
        )
        return Reduction(Product(*both)), [grid]

    def distance_blocks(
        self, point: PreprocessedCase, is_squared: bool
    ) -> tuple[list[StepBlock], list[Result]]:
        blocks: list[StepBlock] = []
        distances = []
        for group, name in enumerate(self.model.group_names):
            square, table = self.squared_distance(point, group)
            letter = Scripted(variable("d"), superscript="2") if is_squared else variable("d")
            distances.append(
                point.distance_result(
                    f"distance{group}",
                    (letter, Brackets((text_run(name),))),
                    square if is_squared else Root(square),
                )
            )
            if group < MAX_FORMULAS:
                blocks += [*table, Formula(distances[-1], with_symbols=not group)]
        return blocks, distances
