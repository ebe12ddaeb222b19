"""The scores that judge a classifier's probabilities, and not just its classes."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.evaluation.curves import ThresholdSweep
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.held_out import HeldOutPredictions
from engine.evaluation.scores.score_working import (
    MAX_TERMS,
    ScoreWorking,
    build_mean_working,
    build_score_working,
    count_result,
)
from engine.messages import Message, message
from engine.working.expr import Ratio, Result, given_result
from engine.working.step import StepBlock, StepCell, StepTable

_MIN_PROBABILITY = float(np.finfo(np.float64).eps)  # as in scikit-learn, so that a certain mistake is finite
_CALIBRATION_BINS = 10
_MIN_ROWS_PER_BIN = 10
NO_PROBABILITIES = message("This method gives scores, and no true probabilities, so this is undefined.")


def explain_log_loss(evaluation: Evaluation, label: int | None) -> ScoreWorking:
    predictions = evaluation.test_predictions
    description = message(
        "Log loss is the mean of −ln p, where p is the probability that the model gave to a row’s own class. "
        "Lower is better, and a confident mistake costs most."
    )
    if not evaluation.has_probabilities:
        return ScoreWorking((description, NO_PROBABILITIES), None)
    own = _own_class_probabilities(predictions)
    blocks = [description]
    if (own < _MIN_PROBABILITY).any():
        blocks.append(
            message("A probability of 0 counts as 2.2×10⁻¹⁶, so that its loss is 36.04 and not infinite.")
        )
    losses = 0 - np.log(np.maximum(own, _MIN_PROBABILITY))
    return _explain_mean_loss(message("Log loss"), evaluation, losses, "−ln p", blocks)


def explain_brier_score(evaluation: Evaluation, label: int | None) -> ScoreWorking:
    predictions = evaluation.test_predictions
    own = _own_class_probabilities(predictions)
    if (
        np.count_nonzero(predictions.probabilities.any(axis=0) | predictions.confusion_matrix.any(axis=1))
        <= 2
    ):
        description = message(
            "The Brier score is the mean of (1 − p)², where p is the probability that the model gave to a "
            "row’s own class. Lower is better."
        )
        losses = np.square(1 - own)
    else:
        description = message(
            "A row’s loss is (1 − p)², where p is the probability that the model gave to its own class, plus "
            "the square of every other class’s probability. "
            "The Brier score is the mean loss. Lower is better."
        )
        losses = np.square(1 - own) + np.square(predictions.probabilities).sum(axis=1) - np.square(own)
    if not evaluation.has_probabilities:
        return ScoreWorking((description, NO_PROBABILITIES), None)
    return _explain_mean_loss(message("Brier score"), evaluation, losses, message("Loss"), [description])


def _own_class_probabilities(predictions: HeldOutPredictions) -> FloatArray:
    own: FloatArray = predictions.probabilities[np.arange(len(predictions)), predictions.actual]
    return own


def _explain_mean_loss(
    name: Message,
    evaluation: Evaluation,
    losses: FloatArray,
    loss_heading: str | Message,
    blocks: list[Message],
) -> ScoreWorking:
    """Return a working that shows the first rows' losses, and then the mean of all."""
    predictions = evaluation.test_predictions
    shown = np.argsort(predictions.rows, kind="stable")[:MAX_TERMS].tolist()
    own = _own_class_probabilities(predictions)
    row_labels = evaluation.table.row_labels(predictions.rows[shown].tolist())
    rows: list[list[StepCell]] = [
        [
            row_label,
            predictions.labels[predictions.actual[index]],
            given_result(f"p{index}", (), own[index]),
            given_result(f"loss{index}", (), losses[index]),
        ]
        for row_label, index in zip(row_labels, shown, strict=True)
    ]
    table = StepTable.from_rows([message("Row"), message("Class"), "p", loss_heading], rows)
    total = message(
        "The losses of all {n} tested rows are added up, and divided by their number:", n=len(losses)
    )
    mean = Ratio(given_result("total", (), losses.sum()), count_result("n", len(losses)))
    return build_score_working(name, mean, *blocks, table, total, with_symbols=False)


def explain_average_precision(evaluation: Evaluation, label: int | None) -> ScoreWorking:
    """Return the working for the class `label`. By default it is for the positive class, or else the mean."""
    predictions = evaluation.test_predictions
    description = message(
        "Go down the rows from the likeliest. At each row of the class, take the precision so far: the share "
        "of the class among the rows down to there, ties included. Average precision is the mean of those. "
        "A guess scores the class’s share of all rows."
    )
    if label is None and evaluation.positive_class in predictions.labels:
        label = predictions.labels.index(evaluation.positive_class)
    if label is not None:
        return _explain_class_average_precision(predictions, label, description)
    rows: list[list[StepCell]] = []
    scores = []
    for code in np.flatnonzero(predictions.confusion_matrix.sum(axis=1)).tolist():
        sweep = ThresholdSweep.from_predictions(predictions, code)
        scores.append(_sum_precisions(sweep) / int(sweep.true_positives[-1]))
        rows.append([predictions.labels[code], given_result(f"class{code}", (), scores[-1])])
    table = StepTable.from_rows([message("Class"), message("Average precision")], rows)
    return build_mean_working(message("Mean"), scores, description, table)


def _sum_precisions(sweep: ThresholdSweep) -> float:
    return float(np.diff(sweep.true_positives) @ sweep.precision[1:])


def _explain_class_average_precision(
    predictions: HeldOutPredictions, label: int, description: Message
) -> ScoreWorking:
    name = predictions.labels[label]
    blocks: list[StepBlock] = [description, message("Here the positive class is “{name}”.", name=name)]
    sweep = ThresholdSweep.from_predictions(predictions, label)
    positives = int(sweep.true_positives[-1])
    if not positives:
        reason = message(
            "No tested row has the class “{name}”, so this is 0/0, which is undefined.", name=name
        )
        return ScoreWorking((*blocks, reason), None)
    rows: list[list[StepCell]] = []
    for index in (1 + np.flatnonzero(np.diff(sweep.true_positives))[:MAX_TERMS]).tolist():
        found = int(sweep.true_positives[index])
        taken = found + int(sweep.false_positives[index])
        precision = Result(
            f"precision{index}", (), Ratio(count_result("TP", found), count_result("n", taken))
        )
        threshold = given_result(f"threshold{index}", (), sweep.thresholds[index])
        rows.append([threshold, found - int(sweep.true_positives[index - 1]), found, taken, precision])
    headings: list[str | Message] = [
        message("Threshold"),
        message("Rows of the class"),
        "TP",
        "TP + FP",
        message("Precision"),
    ]
    blocks.append(StepTable.from_rows(headings, rows))
    blocks.append(
        message(
            "The precisions at all {n} rows of the class are added up, and divided by their number:",
            n=positives,
        )
    )
    mean = Ratio(given_result("total", (), _sum_precisions(sweep)), count_result("P", positives))
    return build_score_working(message("Average precision"), mean, *blocks, with_symbols=False)


@dataclass(frozen=True, eq=False)
class CalibrationBins:
    """The tested rows in bins by their probability of one class. Every array has the shape (bins,)."""

    row_counts: IntArray
    expected: FloatArray  # the sum of the rows' probabilities
    actual: IntArray  # how many of the rows have the class

    @classmethod
    def from_predictions(cls, predictions: HeldOutPredictions, label: int) -> "CalibrationBins":
        """Return bins of about equal size, from the least likely rows up. Equal probabilities share a bin."""
        probabilities = predictions.probabilities[:, label].round(12)
        bin_count = min(max(len(predictions) // _MIN_ROWS_PER_BIN, 2), _CALIBRATION_BINS)
        edges = np.quantile(probabilities, np.arange(1, bin_count) / bin_count)
        bins = np.unique(np.searchsorted(edges, probabilities), return_inverse=True)[1]
        row_counts = np.bincount(bins)
        actual = np.bincount(bins[predictions.actual == label], minlength=len(row_counts))
        return cls(row_counts, np.bincount(bins, probabilities).astype(np.float64), actual)


def explain_calibration(evaluation: Evaluation, label: int | None) -> ScoreWorking:
    """Return the figures behind the calibration chart of one class, and the expected calibration error."""
    predictions = evaluation.test_predictions
    if not evaluation.has_probabilities or label is None:
        return ScoreWorking((NO_PROBABILITIES,), None)
    bins = CalibrationBins.from_predictions(predictions, label)
    description = message(
        "The tested rows are sorted by their probability of “{name}”, and cut into bins of about equal size. "
        "In each, the probabilities add up to the number of such rows that the model expects.",
        name=predictions.labels[label],
    )
    rows: list[list[StepCell]] = []
    for index, (row_count, expected, actual) in enumerate(
        zip(bins.row_counts, bins.expected, bins.actual, strict=True)
    ):
        size = count_result("n", row_count)
        expected_count = given_result(f"expected{index}", (), expected)
        predicted_share = Result(f"predicted{index}", (), Ratio(expected_count, size))
        actual_share = Result(f"actual{index}", (), Ratio(count_result("k", actual), size))
        rows.append([int(row_count), expected_count, int(actual), predicted_share, actual_share])
    headings = [
        message("Rows"),
        message("Rows expected"),
        message("Rows of the class"),
        message("Mean probability"),
        message("Actual share"),
    ]
    gaps = given_result("gaps", (), np.abs(bins.expected - bins.actual).sum())
    return build_score_working(
        message("Calibration error"),
        Ratio(gaps, count_result("n", len(predictions))),
        description,
        StepTable.from_rows(headings, rows),
        message("The gaps between expected and actual are added up, and divided by the number of rows:"),
        with_symbols=False,
    )
