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
    """Every row of the table, those with no answer of their own included."""
    table = model.data.table
    target, labels = table.column(model.data.schema.target), table.columns_with_role(ColumnRole.LABEL)
    held_out = (
        evaluation
        if evaluation.tests_training_table and evaluation.validation_kind is not ValidationKind.TRAINING
        else None
    )
    fields = [
        SheetColumn.from_column(labels[0]) if labels else SheetColumn.from_row_numbers(_("Row"), len(table)),
        SheetColumn.from_column(target),
        *(_class_fields if model.classes else _number_fields)(model, target, held_out),
    ]
    write_table_sheet(book, sheet, fields, len(table), progress)
    if model.classes:
        is_wrong = {
            "type": "cell",
            "criteria": "==",
            "value": f'"{_("Wrong")}"',
            "format": book.warning_format(),
        }
        for column in (3, len(fields) - 1) if held_out else (3,):
            sheet.conditional_format(1, column, len(table), column, is_wrong)


def _class_fields(model: Model, target: Column, held_out: Evaluation | None) -> list[SheetColumn]:
    x = model.data.schema.encode(model.data.table)
    names = np.array([*target.labels, None], object)
    verdicts = np.array([_("Wrong"), _("Right"), None], object)

    def answers(title: str, predicted: IntArray, verdict_title: str) -> list[SheetColumn]:
        verdict = np.where((target.values < 0) | (predicted < 0), -1, predicted == target.values)
        return [
            SheetColumn(title, lambda rows: names[predicted[rows]].tolist(), "text"),
            SheetColumn(verdict_title, lambda rows: verdicts[verdict[rows]].tolist(), "text"),
        ]

    fields = answers(
        _("Predicted"), np.array(model.data.class_codes)[model.predict_encoded(x).labels], _("Result")
    )
    for name, shares in zip(model.classes, model.predict_encoded(x).scores.T, strict=True):
        fields.append(SheetColumn.from_numbers(score_heading(model, name), shares, "decimals"))
    if held_out:
        tested = np.full(len(target), -1)
        tested[held_out.rows] = held_out.test_predictions.predicted
        fields += answers(_("Predicted when held out"), tested, _("Result when held out"))
    return fields


def _number_fields(model: Model, target: Column, held_out: Evaluation | None) -> list[SheetColumn]:
    def answers(title: str, predicted: FloatArray, error_title: str) -> list[SheetColumn]:
        return [
            SheetColumn.from_numbers(title, predicted, "decimals"),
            SheetColumn.from_numbers(error_title, predicted - target.values, "decimals"),
        ]

    fields = answers(_("Predicted"), model.predict(model.data.table), _("Error"))
    if held_out:
        tested = np.full(len(target), np.nan)
        tested[held_out.rows] = held_out.test_predictions.predicted
        fields += answers(_("Predicted when held out"), tested, _("Error when held out"))
    return fields
