"""The scores of a model that predicts a number."""

import numpy as np

from engine.evaluation.held_out import HeldOutPredictions
from engine.evaluation.scores.score_working import ScoreWorking, build_score_working
from engine.messages import message
from engine.working.expr import Difference, Number, Ratio, Result, Root, given_result
from engine.working.notation import text_run, variable


def _squared_error(trial: HeldOutPredictions) -> Result:
    return given_result("SSE", (text_run("SSE"),), np.square(trial.actual - trial.predicted).sum())


def _rows(trial: HeldOutPredictions) -> Result:
    return given_result("n", (variable("n"),), len(trial), True)


def explain_r_squared(trial: HeldOutPredictions) -> ScoreWorking:
    told = message(
        "SSE is the sum of the squared errors. SST is that of always answering with the tested rows’ mean."
    )
    if not np.ptp(trial.actual):
        return ScoreWorking(
            (told, message("The tested rows all have the same answer, so SST is 0 and R² is undefined.")),
            None,
        )
    spread = given_result("SST", (text_run("SST"),), np.square(trial.actual - trial.actual.mean()).sum())
    return build_score_working(
        message("R²"), Difference(Number(1), Ratio(_squared_error(trial), spread)), told
    )


def explain_rmse(trial: HeldOutPredictions) -> ScoreWorking:
    told = message(
        "SSE is the sum of the squared errors of the n rows tested. The result is in the target’s own units."
    )
    return build_score_working(message("RMSE"), Root(Ratio(_squared_error(trial), _rows(trial))), told)


def explain_mae(trial: HeldOutPredictions) -> ScoreWorking:
    total = given_result("SAE", (text_run("SAE"),), np.abs(trial.actual - trial.predicted).sum())
    told = message("SAE is the sum of the errors of the n rows tested, each without its sign.")
    return build_score_working(message("MAE"), Ratio(total, _rows(trial)), told)
