"""Charts that need only the test predictions, and no further training."""

from collections.abc import Mapping

import numpy as np

from engine.arrays import IntArray
from engine.evaluation.curves import ThresholdSweep
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scores.probability import CalibrationBins
from engine.messages import message
from engine.working.chart import Chart, Series

_MAX_CURVE_POINTS = 300
_MAX_SCATTER_POINTS = 2000
_MIN_POSITIVE_ROWS = 10


def default_curve_class(evaluation: Evaluation) -> str:
    """Return the positive class or, if there is none, the rarest class that has enough rows for a curve."""
    if evaluation.positive_class:
        return evaluation.positive_class
    predictions = evaluation.test_predictions
    counts = predictions.confusion_matrix.sum(axis=1)
    eligible = counts[counts >= _MIN_POSITIVE_ROWS]
    if len(eligible) < 2:
        eligible = counts[counts > 0]
    return predictions.labels[int(np.flatnonzero(counts == eligible.min())[-1])]


def roc_chart(evaluations: Mapping[str, Evaluation], positive_class: str) -> Chart:
    """Return a chart with the ROC curve of each named model, for `positive_class` against the rest."""
    lines = [
        Series(name, sweep.false_positive_rate[points], sweep.recall[points], colour=index)
        for index, name, sweep, points in _compute_sweeps(evaluations, positive_class)
    ]
    diagonal = Series(message("Chance"), np.array([0.0, 1]), np.array([0.0, 1]), "dashed")
    title = message("ROC curve for “{name}”", name=positive_class)
    return Chart(
        title,
        message("False positive rate"),
        message("True positive rate"),
        (*lines, diagonal),
        is_unit_square=True,
    )


def precision_recall_chart(evaluations: Mapping[str, Evaluation], positive_class: str) -> Chart:
    """Return a chart with the precision-recall curve of each named model, for `positive_class`."""
    sweeps = _compute_sweeps(evaluations, positive_class)
    lines = [
        Series(name, sweep.recall[points], sweep.precision[points], colour=index)
        for index, name, sweep, points in sweeps
    ]
    if sweeps:
        _index, _name, first_sweep, _points = sweeps[0]
        prevalence = first_sweep.precision[-1]
        lines.append(Series(message("Chance"), np.array([0.0, 1]), np.full(2, prevalence), "dashed"))
    title = message("Precision and recall for “{name}”", name=positive_class)
    return Chart(title, message("Recall"), message("Precision"), tuple(lines), is_unit_square=True)


def calibration_chart(evaluations: Mapping[str, Evaluation], positive_class: str) -> Chart:
    """Return a chart of actual shares against predicted probabilities, for each model that has true ones."""
    lines = []
    for index, (name, evaluation) in enumerate(evaluations.items()):
        predictions = evaluation.test_predictions
        if evaluation.has_probabilities and positive_class in predictions.labels:
            bins = CalibrationBins.from_predictions(predictions, predictions.labels.index(positive_class))
            lines.append(
                Series(name, bins.expected / bins.row_counts, bins.actual / bins.row_counts, "marked", index)
            )
    # A rare class is never very likely, and would be crowded into a corner of the unit square.
    extent = np.array([0, max((max(line.xs.max(), line.ys.max()) for line in lines), default=1)], np.float64)
    diagonal = Series(message("Perfect"), extent, extent, "dashed")
    title = message("Calibration for “{name}”", name=positive_class)
    return Chart(title, message("Mean probability"), message("Actual share"), (*lines, diagonal))


def actual_vs_predicted_chart(name: str, evaluation: Evaluation) -> Chart:
    """Return a scatter plot of a regression model's test predictions, thinned if they are many."""
    predictions = evaluation.test_predictions
    points = _evenly_spaced_indices(len(predictions), _MAX_SCATTER_POINTS)
    if len(points) == len(predictions):
        title = message("Actual against predicted")
    else:
        title = message(
            "Actual against predicted, for {drawn} of the {rows} rows",
            drawn=len(points),
            rows=len(predictions),
        )
    dots = Series(name, predictions.predicted[points], predictions.actual[points], "dots", 0)
    extent = np.array([predictions.actual.min(), predictions.actual.max()])
    diagonal = Series(message("No error"), extent, extent, "dashed")
    return Chart(title, message("Predicted"), message("Actual"), (dots, diagonal))


def _compute_sweeps(
    evaluations: Mapping[str, Evaluation], positive_class: str
) -> list[tuple[int, str, ThresholdSweep, IntArray]]:
    """Return the index, name, sweep and indices of the points to draw, for each model that has a curve."""
    sweeps = []
    for index, (name, evaluation) in enumerate(evaluations.items()):
        predictions = evaluation.test_predictions
        if positive_class not in predictions.labels:
            continue
        sweep = ThresholdSweep.from_predictions(predictions, predictions.labels.index(positive_class))
        if sweep.is_defined:
            sweeps.append(
                (index, name, sweep, _evenly_spaced_indices(len(sweep.true_positives), _MAX_CURVE_POINTS))
            )
    return sweeps


def _evenly_spaced_indices(length: int, max_count: int) -> IntArray:
    return np.linspace(0, length - 1, min(length, max_count)).round().astype(np.intp)
