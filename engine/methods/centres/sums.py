"""The working of means, covariances and a case's distances from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.digits import plain
from engine.messages import message
from engine.methods.centres.model import Centres
from engine.methods.common.model import Steps
from engine.methods.common.placing import Placing, Point
from engine.methods.common.sums import (
    MOST_FORMULAS,
    class_size,
    datum,
    figure,
    lazy_grid,
    matrix,
    of_class,
    table_by,
    training_size,
)
from engine.working.expr import (
    Difference,
    Expr,
    Number,
    Over,
    Product,
    Ratio,
    Result,
    Root,
    RowSum,
    Square,
    Sum,
    Vector,
    given,
)
from engine.working.marks import Mark
from engine.working.notation import (
    Brackets,
    Line,
    Run,
    Script,
    Style,
    call,
    operator,
    size_of,
    variable,
    words,
)
from engine.working.step import Block, Formula, Step

_SIGMA = Run("Σ", Style.BIG)


@dataclass(frozen=True, eq=False)
class Sums:
    model: Centres
    are_classes: bool  # only then can a spreadsheet find a group's rows
    is_sample: bool
    shrinkage: float

    @property
    def _placing(self) -> Placing:
        return Placing(self.model.data, self.model.space)

    def _size(self, group: int) -> Result:
        if self.are_classes:
            return class_size(self.model.data, int(self.model.owners[group]))
        return datum(f"group{group}", (variable("n"),), np.count_nonzero(self.model.group == group))

    def _over_rows(self, group: int, value: float, term: Expr) -> Expr:
        model = self.model
        return (
            RowSum(value, (of_class(model.data, int(model.owners[group])),), term)
            if self.are_classes
            else Number(value)
        )

    def mean(self, dimension: int, group: int) -> Result:
        model = self.model
        value = float(model.points[dimension, model.group == group].sum())
        total = self._over_rows(group, value, self._placing.coordinate(dimension))
        symbol = call("μ", words(model.names[group]), Run(", "), words(model.space.name(dimension)))
        top = Result(
            f"sum{group}/{dimension}",
            (_SIGMA, variable("x")),
            total,
            is_count=True,
            keeps_digits=self._is_raw,
        )
        return Result(
            f"mean{group}/{dimension}", symbol, Ratio(top, self._size(group)), keeps_digits=self._is_raw
        )

    @property
    def _is_raw(self) -> bool:
        return not self.model.space.is_scaled.any()

    def mean_vector(self, group: int, letter: str = "μ") -> Vector:
        return Vector(
            f"means{group}",
            (variable(letter, "i"),),
            self.model.means[group],
            partial(self.mean, group=group),
        )

    def means_step(self, marks: Sequence[Mark]) -> Step:
        model = self.model
        blocks = (
            message("A mean is the average of its rows, column by column."),
            Formula(self.mean(0, 0)),
            table_by(model.space.name, len(model.space), model.names, self.mean),
        )
        return Step(message("The means"), blocks, marks=tuple(marks))

    def _scatter(self, group: int, first: int, second: int) -> Result:
        model = self.model
        apart = (
            model.points[[first, second]][:, model.group == group] - model.means[group, [first, second], None]
        )
        terms = (
            Difference(self._placing.coordinate(each), self.mean(each, group)) for each in (first, second)
        )
        total = self._over_rows(group, float(apart[0] @ apart[1]), Product(*terms))
        symbol: Line = (
            _SIGMA,
            *(Brackets((variable("x", at), operator("−"), variable("μ", at))) for at in "ij"),
        )
        return figure(f"scatter{group}/{first}/{second}", symbol, total)

    def covariance(self, shape: int, first: int, second: int) -> Result:
        first, second = sorted((first, second))
        groups = range(len(self.model.means)) if self.model.is_pooled else [shape]
        parts = tuple(self._scatter(group, first, second) for group in groups)
        scatters = Sum(parts, parts[0], "k") if self.model.is_pooled else parts[0]
        size = training_size(self.model.data) if self.model.is_pooled else self._size(shape)
        freedom = Difference(size, Number(len(groups))) if self.is_sample else size
        symbol = (variable("C", f"{first + 1}{second + 1}"),)
        return figure(f"covariance{shape}/{first}/{second}", symbol, Ratio(scatters, freedom))

    def covariance_steps(self, marks: Sequence[Mark]) -> Steps:
        return [
            partial(self._covariance_step, shape, tuple(marks))
            for shape in range(len(self.model.covariances))
        ]

    def _covariance_step(self, shape: int, marks: tuple[Mark, ...]) -> Step:
        model, space, inverse = self.model, self.model.space, self.model.inverse(shape)
        shrunk = message(
            "It is shrunk by {share} towards the columns’ own variances.", share=plain(self.shrinkage)
        )
        blocks = (
            message("All classes share one covariance, of each row around its own class’s mean.")
            if model.is_pooled
            else message("The covariance C says how the rows are spread around their mean."),
            Formula(self.covariance(shape, 0, min(1, len(space) - 1))),
            *matrix(space.name, len(space), partial(self.covariance, shape)),
            *[shrunk] * bool(self.shrinkage),
            *model.singularity(model.is_flat[shape]),
            message("Its inverse, and the logarithm of its determinant:"),
            *matrix(
                space.name, len(space), lambda i, j: figure(f"inverse{shape}/{i}/{j}", (), inverse[i, j])
            ),
            Formula(self.log_determinant(shape), with_symbols=False),
        )
        if model.is_pooled:
            return Step(message("The pooled covariance"), blocks, marks=marks)
        title = message("The covariance of “{name}”", name=model.names[shape])
        return Step(title, blocks, rows=model.data.rows[model.group == shape], marks=marks)

    def log_determinant(self, shape: int) -> Result:
        return given(
            f"determinant{shape}", (Run("ln"), *size_of(variable("C"))), self.model.log_determinants[shape]
        )

    def squared_distance(self, point: Point, group: int) -> tuple[Expr, list[Block]]:
        """With the table that leads to it, if it needs one."""
        model, mean = self.model, point.other(f"mean{group}", "μ", self.model.means[group])
        if not len(model.whitening):
            return Over(Square(Difference(point.vector, mean))), []
        shape = model.shape_of(group)
        inverse = model.inverse(shape)
        apart = Vector(
            f"apart{group}",
            (variable("δ", "i"),),
            point.values - mean.values,
            lambda at: point.measure(
                f"apart{group}/{at}", (), Difference(point.vector.element(at), mean.element(at))
            ),
        )

        def turned(at: int) -> Result:
            return figure(
                f"turned{group}/{at}",
                (),
                Over(Product(Vector(f"inverse{shape}/{at}", (), inverse[at]), apart)),
            )

        both = apart, Vector(f"turned{group}", (variable("u", "i"),), inverse @ apart.values, turned)
        grid = lazy_grid(
            [model.names[group], "δ = x − μ", "u = C⁻¹δ"],
            len(model.space),
            lambda at: [model.space.name(at), *(vector.element(at) for vector in both)],
        )
        return Over(Product(*both)), [grid]

    def distance_blocks(self, point: Point, is_squared: bool) -> tuple[list[Block], list[Result]]:
        blocks: list[Block] = []
        distances = []
        for group, name in enumerate(self.model.names):
            square, table = self.squared_distance(point, group)
            letter = Script(variable("d"), above="2") if is_squared else variable("d")
            distances.append(
                point.measure(
                    f"distance{group}",
                    (letter, Brackets((words(name),))),
                    square if is_squared else Root(square),
                )
            )
            if group < MOST_FORMULAS:
                blocks += [*table, Formula(distances[-1], with_symbols=not group)]
        return blocks, distances
