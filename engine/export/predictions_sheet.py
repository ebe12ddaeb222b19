from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scheme import Way
from engine.export.book import Book
from engine.export.listing import Field, write_listing
from engine.messages import _
from engine.methods.formatting import score_heading
from engine.methods.model import Model
from engine.progress import Progress
from engine.table.column import Column, Role


def write_predictions(
    book: Book, sheet: Any, model: Model, evaluation: Evaluation, progress: Progress
) -> None:
    """Every row of the table, those with no answer of their own included."""
    table = model.data.table
    target, labels = table.column(model.data.schema.target), table.with_role_of(Role.LABEL)
    held_out = evaluation if evaluation.is_on_own_rows and evaluation.way is not Way.TRAINING else None
    fields = [
        Field.of_column(labels[0]) if labels else Field.of_row_numbers(_("Row"), len(table)),
        Field.of_column(target),
        *(_class_fields if model.classes else _number_fields)(model, target, held_out),
    ]
    write_listing(book, sheet, fields, len(table), progress)
    if model.classes:
        is_wrong = {
            "type": "cell",
            "criteria": "==",
            "value": f'"{_("Wrong")}"',
            "format": book.warning_format(),
        }
        for column in (3, len(fields) - 1) if held_out else (3,):
            sheet.conditional_format(1, column, len(table), column, is_wrong)


def _class_fields(model: Model, target: Column, held_out: Evaluation | None) -> list[Field]:
    x = model.data.schema.encode(model.data.table)
    names = np.array([*target.labels, None], object)
    verdicts = np.array([_("Wrong"), _("Right"), None], object)

    def answers(title: str, predicted: Ints, verdict_title: str) -> list[Field]:
        verdict = np.where((target.values < 0) | (predicted < 0), -1, predicted == target.values)
        return [
            Field(title, lambda rows: names[predicted[rows]].tolist(), "text"),
            Field(verdict_title, lambda rows: verdicts[verdict[rows]].tolist(), "text"),
        ]

    fields = answers(
        _("Predicted"), np.array(model.data.class_places)[model.predict_encoded(x).labels], _("Result")
    )
    for name, shares in zip(model.classes, model.predict_encoded(x).scores.T, strict=True):
        fields.append(Field.of_numbers(score_heading(model, name), shares, "decimals"))
    if held_out:
        tested = np.full(len(target), -1)
        tested[held_out.rows] = held_out.trial.predicted
        fields += answers(_("Predicted when held out"), tested, _("Result when held out"))
    return fields


def _number_fields(model: Model, target: Column, held_out: Evaluation | None) -> list[Field]:
    def answers(title: str, predicted: Floats, error_title: str) -> list[Field]:
        return [
            Field.of_numbers(title, predicted, "decimals"),
            Field.of_numbers(error_title, predicted - target.values, "decimals"),
        ]

    fields = answers(_("Predicted"), model.predict(model.data.table), _("Error"))
    if held_out:
        tested = np.full(len(target), np.nan)
        tested[held_out.rows] = held_out.trial.predicted
        fields += answers(_("Predicted when held out"), tested, _("Error when held out"))
    return fields
