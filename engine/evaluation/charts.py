"""The charts that a test gives at no further cost."""

from collections.abc import Mapping

import numpy as np

from engine.arrays import IntArray
from engine.evaluation.curves import ThresholdSweep
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.held_out import HeldOutPredictions
from engine.messages import message
from engine.working.chart import Chart, Series

_MOST_POINTS, _MOST_DOTS = 300, 2000
_FEWEST_ROWS = 10


def default_positive_class(trial: HeldOutPredictions) -> int:
    """The rarest class that has enough rows for a curve. As a rule it is the one that is looked for."""
    counts = trial.confusion_matrix.sum(axis=1)
    enough = counts[counts >= _FEWEST_ROWS]
    enough = enough if len(enough) > 1 else counts[counts > 0]
    return int(np.flatnonzero(counts == enough.min())[-1])


def roc_chart(evaluations: Mapping[str, Evaluation], positive: str) -> Chart:
    lines = [
        Series(name, sweep.false_positive_rate[at], sweep.recall[at], colour=place)
        for place, name, sweep, at in _sweeps(evaluations, positive)
    ]
    chance = Series(message("Chance"), np.array([0.0, 1]), np.array([0.0, 1]), "dashed")
    title = message("ROC curve for “{name}”", name=positive)
    return Chart(
        title,
        message("False positive rate"),
        message("True positive rate"),
        (*lines, chance),
        is_unit_square=True,
    )


def precision_recall_chart(evaluations: Mapping[str, Evaluation], positive: str) -> Chart:
    sweeps = _sweeps(evaluations, positive)
    lines = [
        Series(name, sweep.recall[at], sweep.precision[at], colour=place) for place, name, sweep, at in sweeps
    ]
    chance = [
        Series(message("Chance"), np.array([0.0, 1]), np.full(2, sweep.precision[-1]), "dashed")
        for _, _, sweep, _ in sweeps[:1]
    ]
    title = message("Precision and recall for “{name}”", name=positive)
    return Chart(title, message("Recall"), message("Precision"), (*lines, *chance), is_unit_square=True)


def actual_vs_predicted_chart(name: str, evaluation: Evaluation) -> Chart:
    trial = evaluation.test_predictions
    at, ends = _thinned(len(trial), _MOST_DOTS), np.array([trial.actual.min(), trial.actual.max()])
    title = (
        message("Actual against predicted")
        if len(at) == len(trial)
        else message(
            "Actual against predicted, for {drawn} of the {rows} rows", drawn=len(at), rows=len(trial)
        )
    )
    dots = Series(name, trial.predicted[at], trial.actual[at], "dots", 0)
    return Chart(
        title,
        message("Predicted"),
        message("Actual"),
        (dots, Series(message("No error"), ends, ends, "dashed")),
    )


def _sweeps(
    evaluations: Mapping[str, Evaluation], positive: str
) -> list[tuple[int, str, ThresholdSweep, IntArray]]:
    trials = ((place, name, each.test_predictions) for place, (name, each) in enumerate(evaluations.items()))
    sweeps = (
        (place, name, ThresholdSweep.from_predictions(t, t.labels.index(positive)))
        for place, name, t in trials
        if positive in t.labels
    )
    return [
        (place, name, s, _thinned(len(s.true_positives), _MOST_POINTS))
        for place, name, s in sweeps
        if s.is_defined
    ]


def _thinned(length: int, most: int) -> IntArray:
    return np.linspace(0, length - 1, min(length, most)).round().astype(np.intp)
