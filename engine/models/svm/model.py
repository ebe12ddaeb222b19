"""The support vector classifier, which adds its working and its summary to the one-vs-one machines."""

from dataclasses import dataclass
from functools import cached_property

from engine.data.table import Table
from engine.errors import DataError
from engine.messages import Message, message
from engine.models.common.case import Case
from engine.models.common.scoring_model import StepBuilders
from engine.models.svm.help import SVM_HELP
from engine.models.svm.one_vs_one import OneVsOneSvm
from engine.models.svm.settings import SvmSettings
from engine.models.svm.steps import SvmSteps
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.preprocessor import count_dimensions
from engine.working.overlays import Overlay

_MAX_CLASSES = 40


@dataclass(frozen=True, eq=False, repr=False)
class SvmModel(OneVsOneSvm):
    @cached_property
    def _steps(self) -> SvmSteps:
        return SvmSteps(self)

    def overlays(self) -> tuple[Overlay, ...]:
        return self._steps.overlays()

    def training_steps(self) -> StepBuilders:
        return self._steps.training_steps()

    def prediction_steps(self, case: Case) -> StepBuilders:
        return self._steps.prediction_steps(case)

    def notes(self) -> list[Message]:
        not_converged = message(
            "Training stopped after {n} rounds, short of the widest margin. Scale the inputs, or lower C.",
            n=int(self.iterations.max()),
        )
        return super().notes() if self.has_converged.all() else [*super().notes(), not_converged]

    def summary(self) -> list[tuple[Message, int]]:
        return [(message("Support vectors"), len(self.support_indices))]

    def to_json(self) -> dict[str, object]:
        parameters: dict[str, object] = {
            "support_vectors": len(self.support_indices),
            "intercepts": self.intercepts.tolist(),
        }
        if self.kernel.name == "linear":
            parameters["columns"] = self.preprocessor.dimension_names
            parameters["weights"] = self.weights.tolist()
        return parameters


def _check_data(table: Table) -> DataError | None:
    """Return an error if the target has too many classes, or else None."""
    if table.target and len(table.target.categories) > _MAX_CLASSES:
        return DataError(
            message(
                "An SVM needs a machine for each pair of classes, so it takes at most {n} classes.",
                n=_MAX_CLASSES,
            ),
            message("Use logistic regression or nearest neighbours."),
        )
    return None


def _estimate_seconds(data: Dataset, settings: SvmSettings) -> float:
    seconds_per_pair = 2e-9 + 1.5e-10 * count_dimensions(data)
    kernel_factor = 1 if settings.kernel == "rbf" else 4
    return len(data) ** 2 * seconds_per_pair * kernel_factor


SVM = SvmModel.build_method(
    "svm",
    message("SVM"),
    message("A support vector machine: the boundary with the widest margin between the classes."),
    SvmSettings(),
    SvmSettings(kernel="linear", scaling="none"),
    check_data=_check_data,
    estimate_seconds=_estimate_seconds,
    relative_cost=lambda n_rows: 2 + n_rows / 60,
    help=SVM_HELP,
)
