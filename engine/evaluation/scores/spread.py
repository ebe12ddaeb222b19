"""How far a score may be out."""

from statistics import fmean

import numpy as np

from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scores.sums import Sums, ending_in
from engine.messages import message
from engine.working.expr import Difference, Number, Product, Ratio, Result, Root, given
from engine.working.notation import variable
from engine.working.step import Cell, Grid


def spread(evaluation: Evaluation, label: int | None) -> Sums:
    trial = evaluation.trial
    turns = np.unique(trial.turn).tolist()
    if len(turns) == 1 or len(turns) == len(trial):
        if not trial.labels:
            return Sums(
                (message("The spread of R² needs several folds or samples of several rows each."),), None
            )
        p, n = given("p", (variable("p"),), evaluation.score), given("n", (variable("n"),), len(trial), True)
        told = message(
            "With one test, the spread is the standard error of an accuracy p that is measured on n rows."
        )
        return ending_in(message("SE"), Root(Ratio(Product(p, Difference(Number(1), p)), n)), told)
    by_turn = [trial.turn == turn for turn in turns]
    scores = [
        given(f"turn{n}", (), evaluation.metric.of(trial.predicted[at], trial.actual[at]))
        for n, at in enumerate(by_turn)
    ]
    mean = given("mean", (), fmean(score.value for score in scores))
    rows: list[list[Cell]] = [
        [str(turn + 1), int(at.sum()), score] for turn, at, score in zip(turns, by_turn, scores, strict=True)
    ]
    squares = given("squares", (), sum((score.value - mean.value) ** 2 for score in scores))
    return ending_in(
        message("SD"),
        Root(Ratio(Result("sum", (), squares, more_decimals=2), Difference(Number(len(turns)), Number(1)))),
        message("The spread is the standard deviation of the score from one fold or sample to the next."),
        Grid.of([message("Fold or sample"), message("Rows"), evaluation.metric.title], rows),
        message("Their mean is {mean}. The squared distances from it are added up:", mean=mean.value),
        with_symbols=False,
    )
