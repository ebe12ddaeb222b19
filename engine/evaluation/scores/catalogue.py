"""The scores that are shown, in their order."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scheme import Way
from engine.evaluation.scores.of_classes import AUC, BALANCED, F1, PRECISION, RECALL, accuracy, kappa
from engine.evaluation.scores.of_numbers import mae, r_squared, rmse
from engine.evaluation.scores.spread import spread
from engine.evaluation.scores.sums import Sums
from engine.evaluation.trial import Trial
from engine.messages import Message, message
from engine.sampling.folds import chance_of_being_left_out

Look = Literal["percent", "decimals", "brief", "seconds"]


@dataclass(frozen=True)
class Score:
    key: str  # in JSON
    heading: Message
    title: Message
    look: Look
    best: Callable[..., float] | None  # max or min, if one model can be better by it
    work: Callable[[Evaluation, int | None], Sums]  # for one class or, with None, for all

    def of(self, evaluation: Evaluation, label: int | None = None) -> float | None:
        return self.work(evaluation, label).value


def _tested(work: Callable[[Trial], Sums]) -> Callable[[Evaluation, int | None], Sums]:
    def worked(evaluation: Evaluation, label: int | None) -> Sums:
        sums, rows = work(evaluation.trial), len(evaluation.on_training)
        if evaluation.way is not Way.BOOTSTRAP:
            return sums
        left_out = message(
            "Each sample draws {rows} rows with replacement. A row is left out of it with the chance "
            "(1 − 1/{rows})^{rows} = {chance}, and is then tested. All samples’ tests count together.",
            rows=rows,
            chance=chance_of_being_left_out(rows),
        )
        return Sums((left_out, *sums.blocks), sums.value)

    return worked


def _time(evaluation: Evaluation, label: int | None) -> Sums:
    if evaluation.seconds is None:
        return Sums((message("Nothing was trained just now, so there is no time to give."),), None)
    return Sums(
        (message("Training the model once took {seconds} seconds.", seconds=evaluation.seconds),),
        evaluation.seconds,
    )


_SPREAD, _TRAINING = message("±"), message("Training")
_TIME = Score("seconds", message("Time"), message("Time to train"), "seconds", None, _time)
PER_CLASS = (
    Score("precision", message("Precision"), message("Precision"), "decimals", max, PRECISION),
    Score("recall", message("Recall"), message("Recall"), "decimals", max, RECALL),
    Score("f1", message("F1"), message("F1"), "decimals", max, F1),
    Score("auc", message("AUC"), message("Area under the ROC curve"), "decimals", max, AUC),
)
_FOR_CLASSES = (
    Score("accuracy", message("Accuracy"), message("Accuracy"), "percent", max, _tested(accuracy)),
    Score("spread", _SPREAD, message("Spread of the accuracy"), "percent", None, spread),
    Score(
        "training_accuracy",
        _TRAINING,
        message("Accuracy on the training rows"),
        "percent",
        None,
        lambda e, _label: accuracy(e.on_training),
    ),
    Score(
        "balanced_accuracy",
        message("Balanced"),
        message("Balanced accuracy"),
        "percent",
        max,
        lambda e, _label: BALANCED(e, None),
    ),
    *PER_CLASS[:3],
    Score("kappa", message("Kappa"), message("Cohen’s kappa"), "decimals", max, _tested(kappa)),
    PER_CLASS[3],
    _TIME,
)
_FOR_NUMBERS = (
    Score("r2", message("R²"), message("R²"), "decimals", max, _tested(r_squared)),
    Score("spread", _SPREAD, message("Spread of R²"), "decimals", None, spread),
    Score(
        "training_r2",
        _TRAINING,
        message("R² on the training rows"),
        "decimals",
        None,
        lambda e, _label: r_squared(e.on_training),
    ),
    Score("rmse", message("RMSE"), message("Root mean squared error"), "brief", min, _tested(rmse)),
    Score("mae", message("MAE"), message("Mean absolute error"), "brief", min, _tested(mae)),
    _TIME,
)


def scores_for(evaluation: Evaluation) -> tuple[Score, ...]:
    return _FOR_CLASSES if evaluation.trial.labels else _FOR_NUMBERS
