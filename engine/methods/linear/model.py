from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated

import numpy as np

from engine.arrays import Flags, Floats, softmax
from engine.features.dataset import Dataset
from engine.features.plane import Plane
from engine.features.space import Space
from engine.messages import Message, message
from engine.methods.common.case import Case
from engine.methods.common.curves import contours
from engine.methods.common.model import SpaceModel, Steps
from engine.methods.linear.newton import MOST_ITERATIONS, Problem
from engine.methods.linear.primers import LOGISTIC_PRIMER
from engine.methods.linear.settings import LogisticSettings
from engine.methods.linear.steps import LogisticSteps
from engine.progress import Progress, part
from engine.saved_arrays import Arrays, Saved
from engine.working.marks import Lines, Mark


@dataclass(frozen=True, eq=False, repr=False)
class Logistic(SpaceModel):
    settings: LogisticSettings
    weights: Annotated[Floats, Saved("weights")]  # classes × dimensions; of two classes, the first alone
    intercepts: Annotated[Floats, Saved("intercepts")]
    losses: Annotated[Floats, Saved("losses")]
    is_separated: Annotated[Flags, Saved("is_separated")]  # for each model that was fitted

    @classmethod
    def space_for(cls, data: Dataset, settings: LogisticSettings) -> Space:
        return Space.of(data, settings.scaling, is_lean=not settings.has_penalty)

    @classmethod
    def learn(cls, space: Space, data: Dataset, settings: LogisticSettings, progress: Progress) -> Arrays:
        """The solver always gets standardised numbers, with each penalty rescaled to match."""
        standard = (
            space if space.scaling == "standard" else Space.of(data, "standard", not settings.has_penalty)
        )
        units, classes = space.spread / standard.spread, len(data.schema.classes)
        points = standard.points(data.x, with_ones=True)
        answers = (data.y == np.arange(classes if classes > 2 else 1)[:, None]).astype(np.float64)
        parts = answers[:, None] if settings.multiclass == "one_vs_rest" else answers[None]
        penalties = np.append(settings.l2 * units**2, 0), np.append(settings.l1 * units, 0)
        found = [
            Problem(points, own, *penalties).solved(part(progress, at / len(parts), (at + 1) / len(parts)))
            for at, own in enumerate(parts)
        ]
        both = np.concatenate([each.weights for each in found])
        intercepts = both[:, -1] - both[:, :-1] @ ((standard.centre - space.centre) / standard.spread)
        longest = max(len(each.losses) for each in found)
        return {
            "weights": both[:, :-1] * units,
            "intercepts": intercepts - (intercepts.mean() if len(parts[0]) > 1 else 0),
            "losses": np.sum(
                [np.pad(each.losses, (0, longest - len(each.losses)), "edge") for each in found], axis=0
            ),
            "is_separated": np.array([each.is_separated for each in found]),
        }

    def scores(self, x: Floats) -> Floats:
        logits = self.weights @ self.space.points(x) + self.intercepts[:, None]
        if len(logits) == 1:
            return np.concatenate([logits, np.zeros_like(logits)])
        return logits if self.settings.multiclass == "softmax" else -np.logaddexp(0, -logits)

    def overlays(self) -> tuple[Mark, ...]:
        def heights(place: int, plane: Plane) -> Floats:
            """The log odds, which are straight where the probabilities are not."""
            chance = (
                softmax(self.scores(plane.cases()))[place].clip(1e-300, 1 - 1e-16).reshape(1, *plane.shape)
            )
            return np.log(chance / (1 - chance))

        meaning = message("The lines mark where a class’s probability is 70% and 90%.")
        levels = np.log([7 / 3, 9]).tolist()
        return tuple(
            Lines(partial(contours, heights=partial(heights, place), levels=levels), meaning, place)
            for place in range(len(self.classes))
            if len(self.classes) <= 6
        )

    @cached_property
    def _steps(self) -> LogisticSteps:
        return LogisticSteps(
            self.data, self.space, self.settings, self.weights, self.intercepts, self.overlays()
        )

    def training_steps(self) -> Steps:
        return self._steps.training(self.losses, self.notes())

    def prediction_steps(self, case: Case) -> Steps:
        return self._steps.prediction(case)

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
            n=MOST_ITERATIONS,
        )
        return [stopped] * (len(self.losses) > MOST_ITERATIONS)

    def summary(self) -> list[tuple[Message, int]]:
        return [
            (message("Weights"), int(np.count_nonzero(self.weights))),
            (message("Iterations"), len(self.losses) - 1),
        ]

    def to_json(self) -> dict[str, object]:
        return {
            "columns": self.space.names,
            "weights": self.weights.tolist(),
            "intercepts": self.intercepts.tolist(),
            "separable": bool(self.is_separated.any()),
        }


LOGISTIC = Logistic.entry(
    "logistic",
    message("Logistic regression"),
    message("Weighs the inputs, adds them up, and turns the sum into a probability."),
    LogisticSettings(),
    LogisticSettings(l2=0, scaling="none"),
    effort=lambda data, settings: 3e-8 * data.x.size * (len(data.schema.classes) - 1),
    primer=LOGISTIC_PRIMER,
)
