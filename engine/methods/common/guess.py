"""The model that ignores the inputs. Every method falls back on it where there is nothing to learn."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.features.dataset import Dataset
from engine.features.plane import Plane
from engine.features.schema import ANY_TARGET
from engine.messages import message
from engine.methods.common.case import Case
from engine.methods.common.primers import MAJORITY_PRIMER
from engine.methods.common.sums import class_size, rows_with_answers, training_size
from engine.methods.mixins import CalculatorMixin
from engine.methods.model import Method, Model, Prediction
from engine.methods.settings import Settings
from engine.progress import Progress, unwatched
from engine.saved_arrays import Arrays
from engine.table.table import Table
from engine.working.expr import Ratio, Result, Total
from engine.working.notation import call, variable, words
from engine.working.step import Block, Formula, Step
from engine.working.working import Working


@dataclass(frozen=True, eq=False, repr=False)
class Guess(CalculatorMixin, Model):
    @classmethod
    def fit(cls, method: Method, data: Dataset, settings: Settings, progress: Progress) -> "Guess":
        progress(0)
        return cls(method, settings, data)

    def predict_encoded(self, x: Floats, progress: Progress = unwatched) -> Prediction:
        if not self.classes:
            return Prediction.of_numbers(np.full(x.shape[1], self.data.y.mean()))
        probabilities = np.tile(np.bincount(self.data.y) / len(self.data), (x.shape[1], 1))
        return Prediction.of_classes(probabilities.argmax(axis=1), probabilities)

    def predict_grid(self, plane: Plane, stage: int | None = None) -> Any:
        return np.full(plane.shape, self.predict_encoded(plane.held[:, None]).labels[0])

    def grid_confidence(self, plane: Plane, stage: int | None = None) -> Floats:
        return np.full(plane.shape, self.predict_encoded(plane.held[:, None]).probabilities.max())

    def arrays(self) -> Arrays:
        return {}

    def _explain_training(self) -> Working:
        return Working.of(
            [lambda: Step(message("A guess without the inputs"), self._blocks(self._figures()))]
        )

    def _explain_case(self, case: Table) -> Working:
        return self._answer(Case(self, case, is_live=False))

    def explain_as_formulas(self, case: Table) -> Working:
        return self._answer(Case(self, case, is_live=True))

    def _answer(self, case: Case) -> Working:
        figures = self._figures()
        blocks = self._blocks(figures)
        return Working.of(
            [
                lambda: (
                    case.conclusion(blocks, figures) if self.classes else case.estimation(blocks, figures[0])
                )
            ]
        )

    def _figures(self) -> list[Result]:
        data, size = self.data, training_size(self.data)
        if not self.classes:
            total = Total(float(data.y.sum()), data.schema.target, rows_with_answers(data))
            return [Result("mean", (variable("ȳ"),), Ratio(Result("total", (), total), size))]
        return [
            Result(f"prior{place}", call("P", words(name)), Ratio(class_size(data, place), size))
            for place, name in enumerate(self.classes)
        ]

    def _blocks(self, figures: list[Result]) -> tuple[Block, ...]:
        rule = (
            message("Every case gets the class that most training rows have.")
            if self.classes
            else message("Every case gets the mean of the training rows.")
        )
        return (rule, *(Formula(figure, with_symbols=False) for figure in figures))


MAJORITY = Method(
    "majority",
    message("Majority"),
    message("Always the commonest class, or the mean: the guess that a useful model has to beat."),
    Settings(),
    ANY_TARGET,
    Guess.fit,
    lambda method, data, settings, arrays: Guess(method, settings, data),
    presets={},
    primer=MAJORITY_PRIMER,
)
