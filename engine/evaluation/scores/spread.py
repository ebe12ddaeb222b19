"""The uncertainty of the accuracy or of R²."""

from statistics import fmean

import numpy as np

from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scheme import ValidationKind
from engine.evaluation.scores.score_working import ScoreWorking, build_score_working
from engine.messages import message
from engine.working.expr import Difference, Number, Product, Ratio, Result, Root, given_result
from engine.working.notation import variable
from engine.working.step import StepCell, StepTable


def explain_spread(evaluation: Evaluation, label: int | None) -> ScoreWorking:
    """Return the working of the score's standard deviation over the folds.

    With a single fold, or one row in each, it is the standard error of the accuracy instead.
    """
    predictions = evaluation.test_predictions
    folds = np.unique(predictions.fold).tolist()
    if len(folds) in (1, len(predictions)) or evaluation.validation_kind is ValidationKind.LEAVE_ONE_OUT:
        return _explain_standard_error(evaluation)
    return _explain_standard_deviation(evaluation, folds)


def _explain_standard_error(evaluation: Evaluation) -> ScoreWorking:
    predictions = evaluation.test_predictions
    if not predictions.labels:
        reason = message("The spread of R² needs several folds or samples of several rows each.")
        return ScoreWorking((reason,), None)
    p = given_result("p", (variable("p"),), evaluation.score)
    n = given_result("n", (variable("n"),), len(predictions), is_count=True)
    description = message(
        "With one test, the spread is the standard error of an accuracy p that is measured on n rows."
    )
    variance = Ratio(Product(p, Difference(Number(1), p)), n)
    return build_score_working(message("SE"), Root(variance), description)


def _explain_standard_deviation(evaluation: Evaluation, folds: list[int]) -> ScoreWorking:
    predictions = evaluation.test_predictions
    scores = []
    rows: list[list[StepCell]] = []
    for index, fold in enumerate(folds):
        in_fold = predictions.fold == fold
        value = evaluation.metric.score(predictions.where(in_fold))
        score = given_result(f"turn{index}", (), value)
        scores.append(score)
        rows.append([str(fold + 1), int(in_fold.sum()), score])
    mean = given_result("mean", (), fmean(score.value for score in scores))
    squares = given_result("squares", (), sum((score.value - mean.value) ** 2 for score in scores))
    variance = Ratio(Result("sum", (), squares, extra_decimals=2), Difference(Number(len(folds)), Number(1)))
    return build_score_working(
        message("SD"),
        Root(variance),
        message("The spread is the standard deviation of the score from one fold or sample to the next."),
        StepTable.from_rows([message("Fold or sample"), message("Rows"), evaluation.metric.title], rows),
        message("Their mean is {mean}. The squared distances from it are added up:", mean=mean.value),
        with_symbols=False,
    )
