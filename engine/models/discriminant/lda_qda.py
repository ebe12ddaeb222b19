"""Linear and quadratic discriminants: a Gaussian for each class, or for one alone."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated, ClassVar

import numpy as np

from engine.arrays import FloatArray
from engine.formatting import format_exact
from engine.messages import Message, message
from engine.models.common.case import Case, formula_blocks
from engine.models.common.preprocessing_steps import PreprocessedCase, PreprocessingSteps
from engine.models.common.scoring_model import StepBuilders
from engine.models.common.settings import compute_priors, find_class_index
from engine.models.common.step_parts import (
    dimension_table,
    make_result,
    make_unpadded_result,
    prior_blocks,
    prior_results,
)
from engine.models.discriminant.base import CentroidModel
from engine.models.discriminant.fitting import fit_means_and_covariances
from engine.models.discriminant.help import LDA_HELP, QDA_HELP
from engine.models.discriminant.settings import DiscriminantSettings
from engine.models.discriminant.steps import CentroidSteps
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.preprocessor import Preprocessor
from engine.progress import Progress
from engine.saved_arrays import Arrays, Saved
from engine.working.expr import (
    Difference,
    Expr,
    Log,
    Number,
    Product,
    Ratio,
    Reduction,
    Result,
    Vector,
    given_result,
)
from engine.working.notation import Brackets, function_call, text_run, variable
from engine.working.overlays import Overlay
from engine.working.step import Formula, Step, StepBlock

_HALF = Ratio(Number(1), Number(2))


@dataclass(frozen=True, eq=False, repr=False)
class Qda(CentroidModel):
    COVARIANCE_KIND: ClassVar[str] = "own"
    settings: DiscriminantSettings
    priors: Annotated[FloatArray, Saved("priors")]

    @classmethod
    def fit_preprocessor(cls, data: Dataset, settings: DiscriminantSettings) -> Preprocessor:
        return Preprocessor.fit(data, cls.scaling_for(settings), is_lean=True)

    @classmethod
    def scaling_for(cls, settings: DiscriminantSettings) -> str:
        return "none"  # the covariance does the scaling

    @classmethod
    def fit_arrays(
        cls, space: Preprocessor, data: Dataset, settings: DiscriminantSettings, progress: Progress
    ) -> Arrays:
        group = (data.y == find_class_index(data, settings.one_class)) - 1 if settings.one_class else data.y
        priors = compute_priors(
            data, settings.priors if settings.constant_term and not settings.one_class else "data"
        )
        return {
            "priors": priors,
            **fit_means_and_covariances(
                space.transform(data.x), group, cls.COVARIANCE_KIND, settings, progress
            ),
        }

    @property
    def has_probabilities(self) -> bool:
        return not self.settings.one_class

    @cached_property
    def _others(self) -> FloatArray:
        """In the one-class form: 0 for the commonest of the other classes, and less for the rest."""
        sizes = np.bincount(self.data.y)
        return np.log(sizes / np.delete(sizes, self.group_classes).max())

    def scores(self, x: FloatArray) -> FloatArray:
        squares, settings = self.squared_distances(x), self.settings
        if settings.one_class:
            scores = np.repeat(self._others[:, None], x.shape[1], axis=1)
            scores[self.group_classes] = settings.threshold - np.sqrt(squares)
            return scores
        constants = np.log(self.priors) - (0 if self.is_pooled else self.log_determinants / 2)
        return -squares / 2 + (constants[:, None] if settings.constant_term else 0)

    def overlays(self) -> tuple[Overlay, ...]:
        size = self.settings.threshold if self.settings.one_class else 2
        meaning = message(
            "Each ellipse lies at a Mahalanobis distance of {size} from its mean.", size=format_exact(size)
        )
        return (*self.ellipse_overlays(size, meaning), *self.centre_overlays())

    @cached_property
    def _sums(self) -> CentroidSteps:
        return CentroidSteps(self, True, self.settings.variance == "sample", self.settings.shrinkage)

    def training_steps(self) -> StepBuilders:
        return [
            partial(PreprocessingSteps(self.data, self.preprocessor).step, can_be_scaled=False),
            partial(self._sums.means_step, self.centre_overlays()),
            *self._sums.covariance_steps(self.overlays()),
            self._rule_step,
        ]

    def _rule(self) -> Message:
        if self.settings.one_class:
            return message(
                "A case is “{name}” if its Mahalanobis distance is under {threshold}. "
                "Otherwise it is “{other}”, the commonest of the other classes.",
                name=self.settings.one_class,
                threshold=format_exact(self.settings.threshold),
                other=next(
                    n
                    for n, s in zip(self.classes, self._others, strict=True)
                    if n != self.group_names[0] and not s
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
            constants.append(
                Result(f"constant{place}", function_call("c", text_run(self.classes[place])), constant)
            )
        return constants

    def _rule_step(self) -> Step:
        settings, blocks = self.settings, list[StepBlock]([self._rule()])
        if settings.constant_term and not settings.one_class:
            blocks += [
                *prior_blocks(self.data, settings.priors, self.priors),
                *formula_blocks(self._constants()),
            ]
        if self.is_pooled:
            weights, offsets = self._linear_form()
            blocks += [
                message("Less a part that all classes share, each is linear: w·x + w₀, with w = C⁻¹μ."),
                dimension_table(
                    self.preprocessor.dimension_name,
                    len(self.preprocessor),
                    self.classes,
                    lambda at, place: weights[place].element(at),
                ),
                *formula_blocks(offsets),
            ]
        title = message("The threshold") if settings.one_class else message("The discriminants")
        return Step(title, tuple(blocks), overlays=self.overlays())

    def _linear_form(self) -> tuple[list[Vector], list[Result]]:
        inverse, weights, offsets = self.inverse_covariance(0), [], []

        def weight(mean: Vector, at: int) -> Result:
            return make_result(
                f"w/{mean.key}/{at}", (), Reduction(Product(Vector(f"inverse{at}", (), inverse[at]), mean))
            )

        for place, constant in enumerate(self._constants()):
            mean = self._sums.mean_vector(place)
            weights.append(
                Vector(f"w{place}", (variable("w", "i"),), inverse @ mean.values, partial(weight, mean))
            )
            half = Product(_HALF, Reduction(Product(weights[-1], mean)))
            symbol = (variable("w", "0"), Brackets((text_run(self.classes[place]),)))
            offsets.append(
                Result(
                    f"w0/{place}", symbol, Difference(constant if self.settings.constant_term else None, half)
                )
            )
        return weights, offsets

    def prediction_steps(self, case: Case) -> StepBuilders:
        point = PreprocessedCase(case, self.preprocessor)
        if self.settings.one_class:
            return [point.step, partial(self._acceptance_step, point)]
        return [point.step, partial(self._distances_step, point), partial(self._answer_step, point)]

    def _distances_step(self, point: PreprocessedCase) -> Step:
        blocks, _squares = self._sums.distance_blocks(point, is_squared=True)
        return Step(message("Mahalanobis distances"), tuple(blocks), overlays=self.overlays())

    def _answer_step(self, point: PreprocessedCase) -> Step:
        squares, has_constants = (
            self._sums.distance_blocks(point, is_squared=True)[1],
            self.settings.constant_term,
        )
        constants = self._constants() if has_constants else [None] * len(squares)
        scores = [
            Result(
                f"score{place}",
                function_call("g", text_run(name)),
                Difference(constant, Product(_HALF, square)),
            )
            for place, (name, constant, square) in enumerate(
                zip(self.classes, constants, squares, strict=True)
            )
        ]
        ending, shares = point.case.softmax_blocks(scores, message("Discriminant"))
        return point.case.classification_step(
            [self._rule(), *formula_blocks(scores), *ending], scores, shares, self.overlays()
        )

    def _acceptance_step(self, point: PreprocessedCase) -> Step:
        blocks, (distance,) = self._sums.distance_blocks(point, is_squared=False)
        scores = [given_result(f"score{place}", (), score) for place, score in enumerate(self._others)]
        spare = Difference(
            make_unpadded_result("threshold", (variable("t"),), self.settings.threshold), distance
        )
        scores[self.group_classes[0]] = own = Result(
            "own score", function_call("g", text_run(self.group_names[0])), spare
        )
        table = point.case.class_table(scores, (message("Score"), scores))
        return point.case.classification_step(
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
            "columns": self.preprocessor.dimension_names,
            "means": self.means.tolist(),
            "covariances": self.covariances.tolist(),
        }


@dataclass(frozen=True, eq=False, repr=False)
class Lda(Qda):
    COVARIANCE_KIND = "pooled"


LDA = Lda.build_method(
    "lda",
    message("LDA"),
    message(
        "Linear discriminant analysis: a Gaussian for each class, all of one "
        "shape, so the boundaries are straight."
    ),
    DiscriminantSettings(),
    DiscriminantSettings(priors="equal"),
    help=LDA_HELP,
)
QDA = Qda.build_method(
    "qda",
    message("QDA"),
    message("Quadratic discriminant analysis: a Gaussian of its own shape for each class."),
    DiscriminantSettings(),
    DiscriminantSettings(priors="equal"),
    help=QDA_HELP,
)
