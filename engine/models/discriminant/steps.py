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
from engine.working.step import Formula, Step, StepBlock, StepCell

_SIGMA = TextRun("Σ", RunStyle.LARGE_OPERATOR)


@dataclass(frozen=True, eq=False)
class CentroidSteps:
    """Builds the steps and results that nearest mean, LDA and QDA have in common."""

    model: CentroidModel
    groups_are_classes: bool  # only then can a spreadsheet find a group's rows
    uses_sample_variance: bool
    shrinkage: float

    @property
    def _preprocessing(self) -> PreprocessingSteps:
        return PreprocessingSteps(self.model.data, self.model.preprocessor)

    def _group_size(self, group: int) -> Result:
        if self.groups_are_classes:
            return class_size(self.model.data, int(self.model.group_classes[group]))
        return make_unpadded_result(
            f"group{group}", (variable("n"),), np.count_nonzero(self.model.row_groups == group)
        )

    def _sum_over_group(self, group: int, value: float, term: Expr) -> Expr:
        """Return the sum of `term` over the group's rows, or just its `value` for a sub-class."""
        if not self.groups_are_classes:
            return Number(value)
        in_class = class_condition(self.model.data, int(self.model.group_classes[group]))
        return RowSum(value, (in_class,), term)

    def mean(self, dimension: int, group: int) -> Result:
        model = self.model
        value = float(model.training_points[dimension, model.row_groups == group].sum())
        total = self._sum_over_group(group, value, self._preprocessing.coordinate_expr(dimension))
        symbol = function_call(
            "μ",
            text_run(model.group_names[group]),
            TextRun(", "),
            text_run(model.preprocessor.dimension_name(dimension)),
        )
        numerator = Result(
            f"sum{group}/{dimension}",
            (_SIGMA, variable("x")),
            total,
            is_count=True,
            keeps_significant_digits=self._is_unscaled,
        )
        return Result(
            f"mean{group}/{dimension}",
            symbol,
            Ratio(numerator, self._group_size(group)),
            keeps_significant_digits=self._is_unscaled,
        )

    @property
    def _is_unscaled(self) -> bool:
        return not self.model.preprocessor.is_scaled.any()

    def mean_vector(self, group: int, letter: str = "μ") -> Vector:
        return Vector(
            f"means{group}",
            (variable(letter, "i"),),
            self.model.means[group],
            partial(self.mean, group=group),
        )

    def means_step(self, overlays: Sequence[Overlay]) -> Step:
        model = self.model
        blocks = (
            message("A mean is the average of its rows, column by column."),
            Formula(self.mean(0, 0)),
            dimension_table(
                model.preprocessor.dimension_name, len(model.preprocessor), model.group_names, self.mean
            ),
        )
        return Step(message("The means"), blocks, overlays=tuple(overlays))

    def _scatter(self, group: int, first: int, second: int) -> Result:
        """Return Σ (xᵢ − μᵢ)(xⱼ − μⱼ) over the group's rows, for the dimensions `first` and `second`."""
        model = self.model
        dimensions = [first, second]
        points = model.training_points[dimensions][:, model.row_groups == group]
        deviations = points - model.means[group, dimensions, None]
        factors = (
            Difference(self._preprocessing.coordinate_expr(dimension), self.mean(dimension, group))
            for dimension in dimensions
        )
        total = self._sum_over_group(group, float(deviations[0] @ deviations[1]), Product(*factors))
        symbol: MathLine = (
            _SIGMA,
            Brackets((variable("x", "i"), operator("−"), variable("μ", "i"))),
            Brackets((variable("x", "j"), operator("−"), variable("μ", "j"))),
        )
        return make_result(f"scatter{group}/{first}/{second}", symbol, total)

    def covariance(self, index: int, first: int, second: int) -> Result:
        """Return the entry of covariance number `index` for the dimensions `first` and `second`."""
        first, second = sorted((first, second))
        groups = range(len(self.model.means)) if self.model.is_pooled else [index]
        group_scatters = tuple(self._scatter(group, first, second) for group in groups)
        scatter = Sum(group_scatters, group_scatters[0], "k") if self.model.is_pooled else group_scatters[0]
        size = training_size(self.model.data) if self.model.is_pooled else self._group_size(index)
        degrees_of_freedom = Difference(size, Number(len(groups))) if self.uses_sample_variance else size
        symbol = (variable("C", f"{first + 1}{second + 1}"),)
        return make_result(f"covariance{index}/{first}/{second}", symbol, Ratio(scatter, degrees_of_freedom))

    def covariance_steps(self, overlays: Sequence[Overlay]) -> StepBuilders:
        return [
            partial(self._covariance_step, index, tuple(overlays))
            for index in range(len(self.model.covariances))
        ]

    def _covariance_step(self, index: int, overlays: tuple[Overlay, ...]) -> Step:
        model = self.model
        dimension_name = model.preprocessor.dimension_name
        n_dimensions = len(model.preprocessor)
        inverse = model.inverse_covariance(index)

        def inverse_entry(i: int, j: int) -> Result:
            return make_result(f"inverse{index}/{i}/{j}", (), inverse[i, j])

        blocks: list[StepBlock] = [
            message("All classes share one covariance, of each row around its own class’s mean.")
            if model.is_pooled
            else message("The covariance C says how the rows are spread around their mean."),
            Formula(self.covariance(index, 0, min(1, n_dimensions - 1))),
            *matrix_blocks(dimension_name, n_dimensions, partial(self.covariance, index)),
        ]
        if self.shrinkage:
            shrinkage = format_exact(self.shrinkage)
            blocks.append(
                message("It is shrunk by {share} towards the columns’ own variances.", share=shrinkage)
            )
        blocks += [
            *model.singular_covariance_notes(model.is_singular[index]),
            message("Its inverse, and the logarithm of its determinant:"),
            *matrix_blocks(dimension_name, n_dimensions, inverse_entry),
            Formula(self.log_determinant(index), with_symbols=False),
        ]
        if model.is_pooled:
            return Step(message("The pooled covariance"), tuple(blocks), overlays=overlays)
        title = message("The covariance of “{name}”", name=model.group_names[index])
        rows = model.data.rows[model.row_groups == index]
        return Step(title, tuple(blocks), rows=rows, overlays=overlays)

    def log_determinant(self, index: int) -> Result:
        return given_result(
            f"determinant{index}",
            (TextRun("ln"), *cardinality(variable("C"))),
            self.model.log_determinants[index],
        )

    def squared_distance(self, point: PreprocessedCase, group: int) -> tuple[Expr, list[StepBlock]]:
        """Return the case's squared distance from a mean and, if it is Mahalanobis, a table of its parts."""
        model = self.model
        mean = point.reference_vector(f"mean{group}", "μ", model.means[group])
        if not len(model.whitening):
            return Reduction(Square(Difference(point.vector, mean))), []
        index = model.covariance_index(group)
        inverse = model.inverse_covariance(index)

        def deviation_element(dimension: int) -> Result:
            difference = Difference(point.vector.element(dimension), mean.element(dimension))
            return point.distance_result(f"apart{group}/{dimension}", (), difference)

        deviation = Vector(
            f"apart{group}", (variable("δ", "i"),), point.values - mean.values, deviation_element
        )

        def weighted_element(dimension: int) -> Result:
            inverse_row = Vector(f"inverse{index}/{dimension}", (), inverse[dimension])
            return make_result(f"turned{group}/{dimension}", (), Reduction(Product(inverse_row, deviation)))

        weighted = Vector(
            f"turned{group}", (variable("u", "i"),), inverse @ deviation.values, weighted_element
        )

        def table_row(dimension: int) -> list[StepCell]:
            name = model.preprocessor.dimension_name(dimension)
            return [name, deviation.element(dimension), weighted.element(dimension)]

        headings = [model.group_names[group], "δ = x − μ", "u = C⁻¹δ"]
        table = lazy_grid(headings, len(model.preprocessor), table_row)
        return Reduction(Product(deviation, weighted)), [table]

    def distance_blocks(
        self, point: PreprocessedCase, is_squared: bool
    ) -> tuple[list[StepBlock], list[Result]]:
        """Return the blocks that work out the case's distances, and the distance from each group's mean."""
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
                blocks += [*table, Formula(distances[-1], with_symbols=group == 0)]
        return blocks, distances
