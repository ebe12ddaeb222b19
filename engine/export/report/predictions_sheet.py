"""The Predictions sheet: each row's target beside the model's prediction."""

from typing import Any

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.column import Column, ColumnRole
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scheme import ValidationKind
from engine.export.xlsx.table_sheet import SheetColumn, write_table_sheet
from engine.export.xlsx.workbook import WorkbookWriter
from engine.messages import _
from engine.models.base import Model
from engine.models.formatting import score_heading
from engine.progress import Progress


def write_predictions(
    book: WorkbookWriter, sheet: Any, model: Model, evaluation: Evaluation, progress: Progress
) -> None:
    """Write a prediction for every row of the table, including those whose target is missing."""
    table = model.data.table
    target = table.column(model.data.schema.target)
    labels = table.columns_with_role(ColumnRole.LABEL)
    has_held_out_rows = (
        evaluation.tests_training_table and evaluation.validation_kind is not ValidationKind.TRAINING
    )
    held_out = evaluation if has_held_out_rows else None
    build_columns = _classification_columns if model.classes else _regression_columns
    columns = [
        SheetColumn.from_column(labels[0]) if labels else SheetColumn.from_row_numbers(_("Row"), len(table)),
        SheetColumn.from_column(target),
        *build_columns(model, target, held_out),
    ]
    write_table_sheet(book, sheet, columns, len(table), progress)
    if model.classes:
        is_wrong = {
            "type": "cell",
            "criteria": "==",
            "value": f'"{_("Wrong")}"',
            "format": book.warning_format(),
        }
        result_columns = (3, len(columns) - 1) if held_out else (3,)
        for column in result_columns:
            sheet.conditional_format(1, column, len(table), column, is_wrong)


def _classification_columns(model: Model, target: Column, held_out: Evaluation | None) -> list[SheetColumn]:
    x = model.data.schema.encode(model.data.table)
    # The code -1 picks the final None, which is an empty cell.
    names = np.array([*target.labels, None], object)
    result_texts = np.array([_("Wrong"), _("Right"), None], object)

    def column_pair(title: str, predicted: IntArray, result_title: str) -> list[SheetColumn]:
        result_codes = np.where((target.values < 0) | (predicted < 0), -1, predicted == target.values)
        return [
            SheetColumn(title, lambda rows: names[predicted[rows]].tolist(), "text"),
            SheetColumn(result_title, lambda rows: result_texts[result_codes[rows]].tolist(), "text"),
        ]

    predictions = model.predict_encoded(x)
    predicted_codes = np.array(model.data.class_codes)[predictions.labels]
    columns = column_pair(_("Predicted"), predicted_codes, _("Result"))
    for name, scores in zip(model.classes, predictions.scores.T, strict=True):
        columns.append(SheetColumn.from_numbers(score_heading(model, name), scores, "decimals"))
    if held_out:
        held_out_predictions = np.full(len(target), -1)
        held_out_predictions[held_out.rows] = held_out.test_predictions.predicted
        columns += column_pair(_("Predicted when held out"), held_out_predictions, _("Result when held out"))
    return columns


def _regression_columns(model: Model, target: Column, held_out: Evaluation | None) -> list[SheetColumn]:
    def column_pair(title: str, predicted: FloatArray, error_title: str) -> list[SheetColumn]:
        return [
            SheetColumn.from_numbers(title, predicted, "decimals"),
            SheetColumn.from_numbers(error_title, predicted - target.values, "decimals"),
        ]

    columns = column_pair(_("Predicted"), model.predict(model.data.table), _("Error"))
    if held_out:
        held_out_predictions = np.full(len(target), np.nan)
        held_out_predictions[held_out.rows] = held_out.test_predictions.predicted
        columns += column_pair(_("Predicted when held out"), held_out_predictions, _("Error when held out"))
    return columns
