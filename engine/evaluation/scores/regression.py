"""The scores of a model that predicts a number."""

import numpy as np

from engine.evaluation.held_out import HeldOutPredictions
from engine.evaluation.scores.score_working import ScoreWorking, build_score_working
from engine.messages import message
from engine.working.expr import Difference, Number, Ratio, Result, Root, given_result
from engine.working.notation import text_run, variable


def _sum_of_squared_errors(predictions: HeldOutPredictions) -> Result:
    return given_result(
        "SSE", (text_run("SSE"),), np.square(predictions.actual - predictions.predicted).sum()
    )


def _row_count(predictions: HeldOutPredictions) -> Result:
    return given_result("n", (variable("n"),), len(predictions), is_count=True)


def explain_r_squared(predictions: HeldOutPredictions) -> ScoreWorking:
    """Return the working of R², which is undefined if the actual values are all equal."""
    description = message(
        "SSE is the sum of the squared errors. SST is that of always answering with the tested rows’ mean."
    )
    if not np.ptp(predictions.actual):
        return ScoreWorking(
            (
                description,
                message("The tested rows all have the same answer, so SST is 0 and R² is undefined."),
            ),
            None,
        )
    total_squares = given_result(
        "SST", (text_run("SST"),), np.square(predictions.actual - predictions.actual.mean()).sum()
    )
    return build_score_working(
        message("R²"),
        Difference(Number(1), Ratio(_sum_of_squared_errors(predictions), total_squares)),
        description,
    )


def explain_rmse(predictions: HeldOutPredictions) -> ScoreWorking:
    description = message(
        "SSE is the sum of the squared errors of the n rows tested. The result is in the target’s own units."
    )
    return build_score_working(
        message("RMSE"),
        Root(Ratio(_sum_of_squared_errors(predictions), _row_count(predictions))),
        description,
    )


def explain_mae(predictions: HeldOutPredictions) -> ScoreWorking:
    total = given_result("SAE", (text_run("SAE"),), np.abs(predictions.actual - predictions.predicted).sum())
    description = message("SAE is the sum of the errors of the n rows tested, each without its sign.")
    return build_score_working(message("MAE"), Ratio(total, _row_count(predictions)), description)
