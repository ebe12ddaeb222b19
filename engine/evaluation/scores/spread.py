"""How far a score may be out."""

from statistics import fmean

import numpy as np

from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scores.score_working import ScoreWorking, build_score_working
from engine.messages import message
from engine.working.expr import Difference, Number, Product, Ratio, Result, Root, given_result
from engine.working.notation import variable
from engine.working.step import StepCell, StepTable


def explain_spread(evaluation: Evaluation, label: int | None) -> ScoreWorking:
    trial = evaluation.test_predictions
    turns = np.unique(trial.fold).tolist()
    if len(turns) == 1 or len(turns) == len(trial):
        if not trial.labels:
            return ScoreWorking(
                (message("The spread of R² needs several folds or samples of several rows each."),), None
            )
        p, n = (
            given_result("p", (variable("p"),), evaluation.score),
            given_result("n", (variable("n"),), len(trial), True),
        )
        told = message(
            "With one test, the spread is the standard error of an accuracy p that is measured on n rows."
        )
        return build_score_working(message("SE"), Root(Ratio(Product(p, Difference(Number(1), p)), n)), told)
    by_turn = [trial.fold == turn for turn in turns]
    scores = [
        given_result(f"turn{n}", (), evaluation.metric.compute(trial.predicted[at], trial.actual[at]))
        for n, at in enumerate(by_turn)
    ]
    mean = given_result("mean", (), fmean(score.value for score in scores))
    rows: list[list[StepCell]] = [
        [str(turn + 1), int(at.sum()), score] for turn, at, score in zip(turns, by_turn, scores, strict=True)
    ]
    squares = given_result("squares", (), sum((score.value - mean.value) ** 2 for score in scores))
    return build_score_working(
        message("SD"),
        Root(Ratio(Result("sum", (), squares, extra_decimals=2), Difference(Number(len(turns)), Number(1)))),
        message("The spread is the standard deviation of the score from one fold or sample to the next."),
        StepTable.from_rows([message("Fold or sample"), message("Rows"), evaluation.metric.title], rows),
        message("Their mean is {mean}. The squared distances from it are added up:", mean=mean.value),
        with_symbols=False,
    )
