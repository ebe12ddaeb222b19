from dataclasses import dataclass
from functools import cached_property

from engine.errors import DataError
from engine.features.dataset import Dataset
from engine.messages import Message, message
from engine.methods.common.case import Case
from engine.methods.common.model import Steps
from engine.methods.svm.machines import Machines
from engine.methods.svm.primers import SVM_PRIMER
from engine.methods.svm.settings import SvmSettings
from engine.methods.svm.steps import SvmSteps
from engine.table.table import Table
from engine.working.marks import Mark

_MOST_CLASSES = 40


@dataclass(frozen=True, eq=False, repr=False)
class Svm(Machines):
    @cached_property
    def _steps(self) -> SvmSteps:
        return SvmSteps(self)

    def overlays(self) -> tuple[Mark, ...]:
        return self._steps.marks()

    def training_steps(self) -> Steps:
        return self._steps.training()

    def prediction_steps(self, case: Case) -> Steps:
        return self._steps.prediction(case)

    def notes(self) -> list[Message]:
        stopped = message(
            "Training stopped after {n} rounds, short of the widest margin. Scale the inputs, or lower C.",
            n=int(self.iterations.max()),
        )
        return [stopped] * (not self.has_converged.all())

    def summary(self) -> list[tuple[Message, int]]:
        return [(message("Support vectors"), len(self.support))]

    def to_json(self) -> dict[str, object]:
        linear = (
            {"columns": self.space.names, "weights": self.weights.tolist()}
            if self.kernel.name == "linear"
            else {}
        )
        return {"support_vectors": len(self.support), "intercepts": self.offsets.tolist(), **linear}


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


SVM = Svm.entry(
    "svm",
    message("SVM"),
    message("A support vector machine: the boundary with the widest margin between the classes."),
    SvmSettings(),
    SvmSettings(kernel="linear", scaling="none"),
    objector=_objection,
    effort=_effort,
    primer=SVM_PRIMER,
)
