"""The scores of a model that predicts a number."""

import numpy as np

from engine.evaluation.scores.sums import Sums, ending_in
from engine.evaluation.trial import Trial
from engine.messages import message
from engine.working.expr import Difference, Number, Ratio, Result, Root, given
from engine.working.notation import variable, words


def _squared_error(trial: Trial) -> Result:
    return given("SSE", (words("SSE"),), np.square(trial.actual - trial.predicted).sum())


def _rows(trial: Trial) -> Result:
    return given("n", (variable("n"),), len(trial), True)


def r_squared(trial: Trial) -> Sums:
    told = message(
        "SSE is the sum of the squared errors. SST is that of always answering with the tested rows’ mean."
    )
    if not np.ptp(trial.actual):
        return Sums(
            (told, message("The tested rows all have the same answer, so SST is 0 and R² is undefined.")),
            None,
        )
    spread = given("SST", (words("SST"),), np.square(trial.actual - trial.actual.mean()).sum())
    return ending_in(message("R²"), Difference(Number(1), Ratio(_squared_error(trial), spread)), told)


def rmse(trial: Trial) -> Sums:
    told = message(
        "SSE is the sum of the squared errors of the n rows tested. The result is in the target’s own units."
    )
    return ending_in(message("RMSE"), Root(Ratio(_squared_error(trial), _rows(trial))), told)


def mae(trial: Trial) -> Sums:
    total = given("SAE", (words("SAE"),), np.abs(trial.actual - trial.predicted).sum())
    told = message("SAE is the sum of the errors of the n rows tested, each without its sign.")
    return ending_in(message("MAE"), Ratio(total, _rows(trial)), told)
