"""Linear and quadratic discriminants: a Gaussian for each class, or for one alone."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated, ClassVar

import numpy as np

from engine.arrays import Floats
from engine.digits import plain
from engine.features.dataset import Dataset
from engine.features.space import Space
from engine.messages import Message, message
from engine.methods.centres.fitting import fitted
from engine.methods.centres.model import Centres
from engine.methods.centres.primers import LDA_PRIMER, QDA_PRIMER
from engine.methods.centres.settings import DiscriminantSettings
from engine.methods.centres.sums import Sums
from engine.methods.common.case import Case, formulas
from engine.methods.common.model import Steps
from engine.methods.common.placing import Placing, Point
from engine.methods.common.settings import class_named, priors_of
from engine.methods.common.sums import datum, figure, prior_blocks, prior_results, table_by
from engine.progress import Progress
from engine.saved_arrays import Arrays, Saved
from engine.working.expr import (
    Difference,
    Expr,
    Log,
    Number,
    Over,
    Product,
    Ratio,
    Result,
    Vector,
    given,
)
from engine.working.marks import Mark
from engine.working.notation import Brackets, call, variable, words
from engine.working.step import Block, Formula, Step

_HALF = Ratio(Number(1), Number(2))


@dataclass(frozen=True, eq=False, repr=False)
class Qda(Centres):
    COVARIANCE: ClassVar[str] = "own"
    settings: DiscriminantSettings
    priors: Annotated[Floats, Saved("priors")]

    @classmethod
    def space_for(cls, data: Dataset, settings: DiscriminantSettings) -> Space:
        return Space.of(data, cls.scaling_for(settings), is_lean=True)

    @classmethod
    def scaling_for(cls, settings: DiscriminantSettings) -> str:
        return "none"  # the covariance does the scaling

    @classmethod
    def learn(cls, space: Space, data: Dataset, settings: DiscriminantSettings, progress: Progress) -> Arrays:
        group = (data.y == class_named(data, settings.one_class)) - 1 if settings.one_class else data.y
        priors = priors_of(
            data, settings.priors if settings.constant_term and not settings.one_class else "data"
        )
        return {"priors": priors, **fitted(space.points(data.x), group, cls.COVARIANCE, settings, progress)}

    @property
    def has_probabilities(self) -> bool:
        return not self.settings.one_class

    @cached_property
    def _others(self) -> Floats:
        """In the one-class form: 0 for the commonest of the other classes, and less for the rest."""
        sizes = np.bincount(self.data.y)
        return np.log(sizes / np.delete(sizes, self.owners).max())

    def scores(self, x: Floats) -> Floats:
        squares, settings = self.squared_distances(x), self.settings
        if settings.one_class:
            scores = np.repeat(self._others[:, None], x.shape[1], axis=1)
            scores[self.owners] = settings.threshold - np.sqrt(squares)
            return scores
        constants = np.log(self.priors) - (0 if self.is_pooled else self.log_determinants / 2)
        return -squares / 2 + (constants[:, None] if settings.constant_term else 0)

    def overlays(self) -> tuple[Mark, ...]:
        size = self.settings.threshold if self.settings.one_class else 2
        meaning = message(
            "Each ellipse lies at a Mahalanobis distance of {size} from its mean.", size=plain(size)
        )
        return (*self.ellipses(size, meaning), *self.centre_marks())

    @cached_property
    def _sums(self) -> Sums:
        return Sums(self, True, self.settings.variance == "sample", self.settings.shrinkage)

    def training_steps(self) -> Steps:
        return [
            partial(Placing(self.data, self.space).step, can_be_scaled=False),
            partial(self._sums.means_step, self.centre_marks()),
            *self._sums.covariance_steps(self.overlays()),
            self._rule_step,
        ]

    def _rule(self) -> Message:
        if self.settings.one_class:
            return message(
                "A case is “{name}” if its Mahalanobis distance is under {threshold}. "
                "Otherwise it is “{other}”, the commonest of the other classes.",
                name=self.settings.one_class,
                threshold=plain(self.settings.threshold),
                other=next(
                    n for n, s in zip(self.classes, self._others, strict=True) if n != self.names[0] and not s
                ),
            )
        if self.settings.constant_term:
            return message(
                "A discriminant g is −½ the squared Mahalanobis distance, plus a constant c. "
                "The greatest wins."
            )
        return message("A discriminant g is −½ the squared Mahalanobis distance. The greatest wins.")

    def _constants(self) -> list[Result]:
        constants = []
        for place, prior in enumerate(prior_results(self.data, self.settings.priors, self.priors)):
            constant: Expr = Log(prior, natural=True)
            if not self.is_pooled:
                constant = Difference(constant, Product(_HALF, self._sums.log_determinant(place)))
            constants.append(Result(f"constant{place}", call("c", words(self.classes[place])), constant))
        return constants

    def _rule_step(self) -> Step:
        settings, blocks = self.settings, list[Block]([self._rule()])
        if settings.constant_term and not settings.one_class:
            blocks += [*prior_blocks(self.data, settings.priors, self.priors), *formulas(self._constants())]
        if self.is_pooled:
            weights, offsets = self._linear_form()
            blocks += [
                message("Less a part that all classes share, each is linear: w·x + w₀, with w = C⁻¹μ."),
                table_by(
                    self.space.name,
                    len(self.space),
                    self.classes,
                    lambda at, place: weights[place].element(at),
                ),
                *formulas(offsets),
            ]
        title = message("The threshold") if settings.one_class else message("The discriminants")
        return Step(title, tuple(blocks), marks=self.overlays())

    def _linear_form(self) -> tuple[list[Vector], list[Result]]:
        inverse, weights, offsets = self.inverse(0), [], []

        def weight(mean: Vector, at: int) -> Result:
            return figure(
                f"w/{mean.key}/{at}", (), Over(Product(Vector(f"inverse{at}", (), inverse[at]), mean))
            )

        for place, constant in enumerate(self._constants()):
            mean = self._sums.mean_vector(place)
            weights.append(
                Vector(f"w{place}", (variable("w", "i"),), inverse @ mean.values, partial(weight, mean))
            )
            half = Product(_HALF, Over(Product(weights[-1], mean)))
            symbol = (variable("w", "0"), Brackets((words(self.classes[place]),)))
            offsets.append(
                Result(
                    f"w0/{place}", symbol, Difference(constant if self.settings.constant_term else None, half)
                )
            )
        return weights, offsets

    def prediction_steps(self, case: Case) -> Steps:
        point = Point(case, self.space)
        if self.settings.one_class:
            return [point.step, partial(self._acceptance_step, point)]
        return [point.step, partial(self._distances_step, point), partial(self._answer_step, point)]

    def _distances_step(self, point: Point) -> Step:
        blocks, _squares = self._sums.distance_blocks(point, is_squared=True)
        return Step(message("Mahalanobis distances"), tuple(blocks), marks=self.overlays())

    def _answer_step(self, point: Point) -> Step:
        squares, has_constants = (
            self._sums.distance_blocks(point, is_squared=True)[1],
            self.settings.constant_term,
        )
        constants = self._constants() if has_constants else [None] * len(squares)
        scores = [
            Result(f"score{place}", call("g", words(name)), Difference(constant, Product(_HALF, square)))
            for place, (name, constant, square) in enumerate(
                zip(self.classes, constants, squares, strict=True)
            )
        ]
        ending, shares = point.case.softmax(scores, message("Discriminant"))
        return point.case.conclusion(
            [self._rule(), *formulas(scores), *ending], scores, shares, self.overlays()
        )

    def _acceptance_step(self, point: Point) -> Step:
        blocks, (distance,) = self._sums.distance_blocks(point, is_squared=False)
        scores = [given(f"score{place}", (), score) for place, score in enumerate(self._others)]
        spare = Difference(datum("threshold", (variable("t"),), self.settings.threshold), distance)
        scores[self.owners[0]] = own = Result("own score", call("g", words(self.names[0])), spare)
        table = point.case.class_table(scores, (message("Score"), scores))
        return point.case.conclusion(
            [*blocks, self._rule(), Formula(own), table], scores, marks=self.overlays()
        )

    def notes(self) -> list[Message]:
        said = message(
            "The one-class form tells only “{name}” from the rest, and calls every other case by the "
            "commonest other class. "
            "For a fair score, merge the other classes into one in the target column’s menu.",
            name=self.settings.one_class,
        )
        return [*super().notes(), *[said] * (bool(self.settings.one_class) and len(self.classes) > 2)]

    def to_json(self) -> dict[str, object]:
        return {
            "columns": self.space.names,
            "means": self.means.tolist(),
            "covariances": self.covariances.tolist(),
        }


@dataclass(frozen=True, eq=False, repr=False)
class Lda(Qda):
    COVARIANCE = "pooled"


LDA = Lda.entry(
    "lda",
    message("LDA"),
    message(
        "Linear discriminant analysis: a Gaussian for each class, all of one "
        "shape, so the boundaries are straight."
    ),
    DiscriminantSettings(),
    DiscriminantSettings(priors="equal"),
    primer=LDA_PRIMER,
)
QDA = Qda.entry(
    "qda",
    message("QDA"),
    message("Quadratic discriminant analysis: a Gaussian of its own shape for each class."),
    DiscriminantSettings(),
    DiscriminantSettings(priors="equal"),
    primer=QDA_PRIMER,
)
