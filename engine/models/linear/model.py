from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated

import numpy as np

from engine.arrays import BoolArray, FloatArray, softmax
from engine.messages import Message, message
from engine.models.common.case import Case
from engine.models.common.contours import find_contours
from engine.models.common.scoring_model import PreprocessedModel, StepBuilders
from engine.models.linear.help import LOGISTIC_HELP
from engine.models.linear.newton import MAX_ITERATIONS, NewtonSolver
from engine.models.linear.settings import LogisticSettings
from engine.models.linear.steps import LogisticSteps
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.decision_grid import DecisionGrid
from engine.preprocessing.preprocessor import Preprocessor
from engine.progress import Progress, sub_progress
from engine.saved_arrays import Arrays, Saved
from engine.working.overlays import CurvesOverlay, Overlay


@dataclass(frozen=True, eq=False, repr=False)
class LogisticModel(PreprocessedModel):
    settings: LogisticSettings
    weights: Annotated[FloatArray, Saved("weights")]  # classes × dimensions; of two classes, the first alone
    intercepts: Annotated[FloatArray, Saved("intercepts")]
    losses: Annotated[FloatArray, Saved("losses")]
    is_separated: Annotated[BoolArray, Saved("is_separated")]  # for each model that was fitted

    @classmethod
    def fit_preprocessor(cls, data: Dataset, settings: LogisticSettings) -> Preprocessor:
        return Preprocessor.fit(data, settings.scaling, is_lean=not settings.has_penalty)

    @classmethod
    def fit_arrays(
        cls, space: Preprocessor, data: Dataset, settings: LogisticSettings, progress: Progress
    ) -> Arrays:
        """The solver always gets standardised numbers, with each penalty rescaled to match."""
        standard = (
            space
            if space.scaling == "standard"
            else Preprocessor.fit(data, "standard", not settings.has_penalty)
        )
        units, classes = space.scale / standard.scale, len(data.schema.classes)
        points = standard.transform(data.x, with_ones=True)
        answers = (data.y == np.arange(classes if classes > 2 else 1)[:, None]).astype(np.float64)
        parts = answers[:, None] if settings.multiclass == "one_vs_rest" else answers[None]
        penalties = np.append(settings.l2 * units**2, 0), np.append(settings.l1 * units, 0)
        found = [
            NewtonSolver(points, own, *penalties).solve(
                sub_progress(progress, at / len(parts), (at + 1) / len(parts))
            )
            for at, own in enumerate(parts)
        ]
        both = np.concatenate([each.weights for each in found])
        intercepts = both[:, -1] - both[:, :-1] @ ((standard.centre - space.centre) / standard.scale)
        longest = max(len(each.losses) for each in found)
        return {
            "weights": both[:, :-1] * units,
            "intercepts": intercepts - (intercepts.mean() if len(parts[0]) > 1 else 0),
            "losses": np.sum(
                [np.pad(each.losses, (0, longest - len(each.losses)), "edge") for each in found], axis=0
            ),
            "is_separated": np.array([each.is_separated for each in found]),
        }

    def scores(self, x: FloatArray) -> FloatArray:
        logits = self.weights @ self.preprocessor.transform(x) + self.intercepts[:, None]
        if len(logits) == 1:
            return np.concatenate([logits, np.zeros_like(logits)])
        return logits if self.settings.multiclass == "softmax" else -np.logaddexp(0, -logits)

    def overlays(self) -> tuple[Overlay, ...]:
        def heights(place: int, plane: DecisionGrid) -> FloatArray:
            """The log odds, which are straight where the probabilities are not."""
            chance = (
                softmax(self.scores(plane.cases()))[place].clip(1e-300, 1 - 1e-16).reshape(1, *plane.shape)
            )
            return np.log(chance / (1 - chance))

        meaning = message("The lines mark where a class’s probability is 70% and 90%.")
        levels = np.log([7 / 3, 9]).tolist()
        return tuple(
            CurvesOverlay(
                partial(find_contours, heights=partial(heights, place), levels=levels), meaning, place
            )
            for place in range(len(self.classes))
            if len(self.classes) <= 6
        )

    @cached_property
    def _steps(self) -> LogisticSteps:
        return LogisticSteps(
            self.data, self.preprocessor, self.settings, self.weights, self.intercepts, self.overlays()
        )

    def training_steps(self) -> StepBuilders:
        return self._steps.training_steps(self.losses, self.notes())

    def prediction_steps(self, case: Case) -> StepBuilders:
        return self._steps.prediction_steps(case)

    def notes(self) -> list[Message]:
        if self.is_separated.any():
            return [
                message(
                    "The classes are perfectly separated, in whole or in part, so "
                    "the weights would grow without end. "
                    "They and the odds ratios are unreliable. An L2 penalty cures that."
                )
            ]
        stopped = message(
            "Training stopped after {n} iterations, short of the best weights. A larger L2 penalty helps.",
            n=MAX_ITERATIONS,
        )
        return [stopped] * (len(self.losses) > MAX_ITERATIONS)

    def summary(self) -> list[tuple[Message, int]]:
        return [
            (message("Weights"), int(np.count_nonzero(self.weights))),
            (message("Iterations"), len(self.losses) - 1),
        ]

    def to_json(self) -> dict[str, object]:
        return {
            "columns": self.preprocessor.dimension_names,
            "weights": self.weights.tolist(),
            "intercepts": self.intercepts.tolist(),
            "separable": bool(self.is_separated.any()),
        }


LOGISTIC = LogisticModel.build_method(
    "logistic",
    message("Logistic regression"),
    message("Weighs the inputs, adds them up, and turns the sum into a probability."),
    LogisticSettings(),
    LogisticSettings(l2=0, scaling="none"),
    estimate_seconds=lambda data, settings: 3e-8 * data.x.size * (len(data.schema.classes) - 1),
    help=LOGISTIC_HELP,
)
