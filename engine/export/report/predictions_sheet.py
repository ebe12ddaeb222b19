"""The Predictions sheet: each row's target beside the model's prediction."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray, IntArray
from engine.data.column import Column
from engine.data.row_counts import kept_rows
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scheme import ValidationKind
from engine.export.report.data_sheet import row_heading_columns
from engine.export.xlsx.table_sheet import SheetColumn, write_table_sheet
from engine.export.xlsx.workbook import WorkbookWriter
from engine.messages import _
from engine.models.base import Model
from engine.models.formatting import score_heading
from engine.progress import Progress


def write_predictions(
    book: WorkbookWriter, sheet: Any, model: Model, evaluation: Evaluation, progress: Progress
) -> None:
    """Write a prediction for every kept row of the table, including those whose target is missing."""
    table = model.data.table
    rows = kept_rows(table)
    predictions = model.predict_encoded(model.data.schema.encode(table, rows))
    columns = row_heading_columns(table)
    marks = [(len(columns) + 1, "==", f'"{_("Wrong")}"')]  # the columns to redden, each with its test
    predicted = np.array(model.data.class_codes)[predictions.labels] if model.classes else predictions.labels
    target = model.data.target.take(rows)
    columns += _prediction_columns(target, predicted, _("Predicted"), _("Result"), _("Error"))
    if model.classes:
        for name, scores in zip(model.classes, predictions.scores.T, strict=True):
            columns.append(SheetColumn.from_numbers(score_heading(model, name), scores, "decimals"))
    if evaluation.tests_training_table and evaluation.validation_kind is not ValidationKind.TRAINING:
        if table.count_column:
            columns += _counted_held_out_columns(evaluation, rows)
            marks.append((len(columns) - 1, ">", "0"))
        else:
            held_out = np.full(len(table), -1 if model.classes else np.nan)
            held_out[evaluation.rows] = evaluation.test_predictions.predicted
            titles = _("Predicted when held out"), _("Result when held out"), _("Error when held out")
            columns += _prediction_columns(target, held_out[rows], *titles)
            marks.append((len(columns) - 1, "==", f'"{_("Wrong")}"'))
    write_table_sheet(book, sheet, columns, len(rows), progress)
    for column, criteria, value in marks if model.classes else ():
        is_wrong = {"type": "cell", "criteria": criteria, "value": value, "format": book.warning_format()}
        sheet.conditional_format(1, column, len(rows), column, is_wrong)


def _prediction_columns(
    target: Column, predicted: NDArray[Any], title: str, result_title: str, error_title: str
) -> list[SheetColumn]:
    """Return a column of predictions, and one with each class's result or each number's error."""
    if target.kind.is_numeric:
        return [
            SheetColumn.from_numbers(title, predicted, "decimals"),
            SheetColumn.from_numbers(error_title, predicted - target.values, "decimals"),
        ]
    # The code -1 picks the final None, which is an empty cell.
    names = np.array([*target.labels, None], object)
    result_texts = np.array([_("Wrong"), _("Right"), None], object)
    result_codes = np.where((target.values < 0) | (predicted < 0), -1, predicted == target.values)
    return [
        SheetColumn(title, lambda rows: names[predicted[rows]].tolist(), "text"),
        SheetColumn(result_title, lambda rows: result_texts[result_codes[rows]].tolist(), "text"),
    ]


def _counted_held_out_columns(evaluation: Evaluation, rows: IntArray) -> list[SheetColumn]:
    """Return totals over each row's copies, which different models may have predicted differently."""
    tested = evaluation.test_predictions

    def sum_by_row(amounts: NDArray[Any]) -> FloatArray:
        return np.bincount(tested.rows, amounts, len(evaluation.table))[rows].astype(np.float64)

    times = sum_by_row(np.ones(len(tested)))
    divisors = np.where(times > 0, times, np.nan)
    columns = [SheetColumn.from_numbers(_("Times held out"), times, "")]
    if tested.labels:
        wrong = sum_by_row(tested.predicted != tested.actual)
        return [*columns, SheetColumn.from_numbers(_("Wrong when held out"), wrong, "")]
    mean_errors = sum_by_row(tested.predicted - tested.actual) / divisors
    return [*columns, SheetColumn.from_numbers(_("Mean error when held out"), mean_errors, "decimals")]
