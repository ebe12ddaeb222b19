"""The scores that are shown, in their order."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from engine.evaluation.evaluation import Evaluation
from engine.evaluation.held_out import HeldOutPredictions
from engine.evaluation.scheme import ValidationKind
from engine.evaluation.scores.classification import (
    AUC,
    BALANCED_ACCURACY,
    F1,
    PRECISION,
    RECALL,
    explain_accuracy,
    explain_kappa,
)
from engine.evaluation.scores.regression import explain_mae, explain_r_squared, explain_rmse
from engine.evaluation.scores.score_working import ScoreWorking
from engine.evaluation.scores.spread import explain_spread
from engine.messages import Message, message
from engine.preprocessing.sampling import out_of_bag_probability

ScoreStyle = Literal["percent", "decimals", "brief", "seconds"]


@dataclass(frozen=True)
class ScoreDefinition:
    key: str  # in JSON
    heading: Message
    title: Message
    style_name: ScoreStyle
    pick_best: Callable[..., float] | None  # max or min, if one model can be better by it
    explain: Callable[[Evaluation, int | None], ScoreWorking]  # for one class or, with None, for all

    def compute(self, evaluation: Evaluation, label: int | None = None) -> float | None:
        return self.explain(evaluation, label).value


def _tested(
    work: Callable[[HeldOutPredictions], ScoreWorking],
) -> Callable[[Evaluation, int | None], ScoreWorking]:
    def worked(evaluation: Evaluation, label: int | None) -> ScoreWorking:
        sums, rows = work(evaluation.test_predictions), len(evaluation.training_predictions)
        if evaluation.validation_kind is not ValidationKind.BOOTSTRAP:
            return sums
        left_out = message(
            "Each sample draws {rows} rows with replacement. A row is left out of it with the chance "
            "(1 − 1/{rows})^{rows} = {chance}, and is then tested. All samples’ tests count together.",
            rows=rows,
            chance=out_of_bag_probability(rows),
        )
        return ScoreWorking((left_out, *sums.blocks), sums.value)

    return worked


def _time(evaluation: Evaluation, label: int | None) -> ScoreWorking:
    if evaluation.fit_seconds is None:
        return ScoreWorking((message("Nothing was trained just now, so there is no time to give."),), None)
    return ScoreWorking(
        (message("Training the model once took {seconds} seconds.", seconds=evaluation.fit_seconds),),
        evaluation.fit_seconds,
    )


_SPREAD, _TRAINING = message("±"), message("Training")
_TIME = ScoreDefinition("seconds", message("Time"), message("Time to train"), "seconds", None, _time)
PER_CLASS_SCORES = (
    ScoreDefinition("precision", message("Precision"), message("Precision"), "decimals", max, PRECISION),
    ScoreDefinition("recall", message("Recall"), message("Recall"), "decimals", max, RECALL),
    ScoreDefinition("f1", message("F1"), message("F1"), "decimals", max, F1),
    ScoreDefinition("auc", message("AUC"), message("Area under the ROC curve"), "decimals", max, AUC),
)
_FOR_CLASSES = (
    ScoreDefinition(
        "accuracy", message("Accuracy"), message("Accuracy"), "percent", max, _tested(explain_accuracy)
    ),
    ScoreDefinition("spread", _SPREAD, message("Spread of the accuracy"), "percent", None, explain_spread),
    ScoreDefinition(
        "training_accuracy",
        _TRAINING,
        message("Accuracy on the training rows"),
        "percent",
        None,
        lambda e, _label: explain_accuracy(e.training_predictions),
    ),
    ScoreDefinition(
        "balanced_accuracy",
        message("Balanced"),
        message("Balanced accuracy"),
        "percent",
        max,
        lambda e, _label: BALANCED_ACCURACY(e, None),
    ),
    *PER_CLASS_SCORES[:3],
    ScoreDefinition(
        "kappa", message("Kappa"), message("Cohen’s kappa"), "decimals", max, _tested(explain_kappa)
    ),
    PER_CLASS_SCORES[3],
    _TIME,
)
_FOR_NUMBERS = (
    ScoreDefinition("r2", message("R²"), message("R²"), "decimals", max, _tested(explain_r_squared)),
    ScoreDefinition("spread", _SPREAD, message("Spread of R²"), "decimals", None, explain_spread),
    ScoreDefinition(
        "training_r2",
        _TRAINING,
        message("R² on the training rows"),
        "decimals",
        None,
        lambda e, _label: explain_r_squared(e.training_predictions),
    ),
    ScoreDefinition(
        "rmse", message("RMSE"), message("Root mean squared error"), "brief", min, _tested(explain_rmse)
    ),
    ScoreDefinition(
        "mae", message("MAE"), message("Mean absolute error"), "brief", min, _tested(explain_mae)
    ),
    _TIME,
)


def applicable_scores(evaluation: Evaluation) -> tuple[ScoreDefinition, ...]:
    return _FOR_CLASSES if evaluation.test_predictions.labels else _FOR_NUMBERS
