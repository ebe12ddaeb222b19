"""The model that ignores the inputs. Every method falls back on it where there is nothing to learn."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import FloatArray
from engine.data.table import Table
from engine.messages import message
from engine.models.base import Method, Model, Prediction
from engine.models.common.case import Case
from engine.models.common.help import MAJORITY_HELP
from engine.models.common.step_parts import class_size, labelled_row_conditions, training_size
from engine.models.mixins import CalculatorMixin
from engine.models.settings import Settings
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.decision_grid import DecisionGrid
from engine.preprocessing.schema import SUPERVISED_TASKS
from engine.progress import Progress, ignore_progress
from engine.saved_arrays import Arrays
from engine.working.expr import Ratio, Result, Total
from engine.working.notation import function_call, text_run, variable
from engine.working.step import Formula, Step, StepBlock
from engine.working.working import Working


@dataclass(frozen=True, eq=False, repr=False)
class MajorityModel(CalculatorMixin, Model):
    """A model that predicts the commonest class, or the mean, for every case."""

    @classmethod
    def fit(cls, method: Method, data: Dataset, settings: Settings, progress: Progress) -> "MajorityModel":
        progress(0)
        return cls(method, settings, data)

    def predict_encoded(self, x: FloatArray, progress: Progress = ignore_progress) -> Prediction:
        if not self.classes:
            return Prediction.of_numbers(np.full(x.shape[1], self.data.y.mean()))
        probabilities = np.tile(np.bincount(self.data.y) / len(self.data), (x.shape[1], 1))
        return Prediction.of_classes(probabilities.argmax(axis=1), probabilities)

    def predict_grid(self, grid: DecisionGrid, stage: int | None = None) -> Any:
        return np.full(grid.shape, self.predict_encoded(grid.fixed_values[:, None]).labels[0])

    def grid_confidence(self, grid: DecisionGrid, stage: int | None = None) -> FloatArray:
        return np.full(grid.shape, self.predict_encoded(grid.fixed_values[:, None]).probabilities.max())

    def arrays(self) -> Arrays:
        return {}

    def _explain_training(self) -> Working:
        return Working.from_builders(
            [lambda: Step(message("A guess without the inputs"), self._blocks(self._results()))]
        )

    def _explain_case(self, case: Table) -> Working:
        return self._prediction_working(Case(self, case, for_spreadsheet=False))

    def explain_as_formulas(self, case: Table) -> Working:
        return self._prediction_working(Case(self, case, for_spreadsheet=True))

    def _prediction_working(self, case: Case) -> Working:
        results = self._results()
        blocks = self._blocks(results)
        if self.classes:
            return Working.from_builders([lambda: case.classification_step(blocks, results)])
        return Working.from_builders([lambda: case.regression_step(blocks, results[0])])

    def _results(self) -> list[Result]:
        """Return each class's share of the training rows, or the mean of the target alone."""
        data = self.data
        size = training_size(data)
        if not self.classes:
            total = Total(float(data.y.sum()), data.schema.target, labelled_row_conditions(data))
            return [Result("mean", (variable("ȳ"),), Ratio(Result("total", (), total), size))]
        return [
            Result(
                f"prior{class_index}",
                function_call("P", text_run(name)),
                Ratio(class_size(data, class_index), size),
            )
            for class_index, name in enumerate(self.classes)
        ]

    def _blocks(self, results: list[Result]) -> tuple[StepBlock, ...]:
        rule = (
            message("Every case gets the class that most training rows have.")
            if self.classes
            else message("Every case gets the mean of the training rows.")
        )
        return (rule, *(Formula(result, with_symbols=False) for result in results))


MAJORITY = Method(
    "majority",
    message("Majority"),
    message("Always the commonest class, or the mean: the guess that a useful model has to beat."),
    Settings(),
    SUPERVISED_TASKS,
    MajorityModel.fit,
    lambda method, data, settings, arrays: MajorityModel(method, settings, data),
    presets={},
    help=MAJORITY_HELP,
)
