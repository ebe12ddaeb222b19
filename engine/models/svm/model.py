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
from engine.working.overlays import Overlay

_MOST_CLASSES = 40


@dataclass(frozen=True, eq=False, repr=False)
class Svm(OneVsOneSvm):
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
        stopped = message(
            "Training stopped after {n} rounds, short of the widest margin. Scale the inputs, or lower C.",
            n=int(self.iterations.max()),
        )
        return [stopped] * (not self.has_converged.all())

    def summary(self) -> list[tuple[Message, int]]:
        return [(message("Support vectors"), len(self.support_indices))]

    def to_json(self) -> dict[str, object]:
        linear = (
            {"columns": self.preprocessor.dimension_names, "weights": self.weights.tolist()}
            if self.kernel.name == "linear"
            else {}
        )
        return {
            "support_vectors": len(self.support_indices),
            "intercepts": self.intercepts.tolist(),
            **linear,
        }


def _objection(table: Table) -> DataError | None:
    if table.target and len(table.target.categories) > _MOST_CLASSES:
        return DataError(
            message(
                "An SVM needs a machine for each pair of classes, so it takes at most {n} classes.",
                n=_MOST_CLASSES,
            ),
            message("Use logistic regression or nearest neighbours."),
        )
    return None


def _effort(data: Dataset, settings: SvmSettings) -> float:
    return len(data) ** 2 * (2e-9 + 1.5e-10 * len(data.x)) * (1 if settings.kernel == "rbf" else 4)


SVM = Svm.build_method(
    "svm",
    message("SVM"),
    message("A support vector machine: the boundary with the widest margin between the classes."),
    SvmSettings(),
    SvmSettings(kernel="linear", scaling="none"),
    check_data=_objection,
    estimate_seconds=_effort,
    help=SVM_HELP,
)
