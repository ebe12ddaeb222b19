"""What drives a model: the inputs that it needs most on tested rows, and which way each of them pushes."""

from dataclasses import dataclass

from engine.evaluation.evaluation import Evaluation
from engine.evaluation.importance import compute_permutation_importance, describe_permutation_importance
from engine.evaluation.partial_dependence import PartialDependence
from engine.messages import ItemList, Message, join_sentences, message
from engine.models.base import Model
from engine.progress import Progress, sub_progress
from engine.working.diagnostics import ColumnImportances

_MAX_DRIVERS = 6
_MIN_STANDARD_ERRORS = 2  # by which an input's importance must exceed 0 for it to be called a driver


@dataclass(frozen=True, eq=False)
class Driver:
    """An input that the model clearly needs."""

    name: str
    importance: float
    dependence: PartialDependence | None  # None for a text

    def describe(self) -> Message:
        return self.dependence.describe() if self.dependence else message("Its words count.")


@dataclass(frozen=True, eq=False)
class Drivers:
    """The permutation importance of a model's inputs, and the foremost of those that clearly matter."""

    importances: ColumnImportances
    description: Message  # of the importances
    foremost: list[Driver]

    @classmethod
    def compute(cls, model: Model, evaluation: Evaluation, progress: Progress) -> "Drivers":
        importances = compute_permutation_importance(model, evaluation, sub_progress(progress, 0, 0.9))
        assert importances.standard_deviations is not None
        clear = [
            (name, value)
            for name, value, error in zip(
                importances.names, importances.values.tolist(), importances.standard_deviations, strict=True
            )
            if value > _MIN_STANDARD_ERRORS * error
        ]
        foremost = []
        for name, value in clear[:_MAX_DRIVERS]:
            copies = importances.copies.get(name, ())
            dependence = PartialDependence.compute(model, name, copies, sub_progress(progress, 0.9, 0.9))
            foremost.append(Driver(name, value, dependence))
        meaning = describe_permutation_importance(model, evaluation)
        return cls(importances, join_sentences(meaning, _describe_copies(importances)), foremost)


def _describe_copies(importances: ColumnImportances) -> Message | None:
    """Return a sentence that names the columns which count under another's name, if there are any."""
    pairs = [
        message("“{copy}” under “{name}”", copy=copy, name=name)
        for name, copies in importances.copies.items()
        for copy in copies
    ]
    if not pairs:
        return None
    return message("Copies of one quantity count as one column: {pairs}.", pairs=ItemList(pairs))
