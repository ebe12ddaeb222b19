from typing import Any

import numpy as np

from engine.arrays import Ints
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scheme import Scheme
from engine.export.book import Book
from engine.export.listing import Field, write_listing
from engine.messages import _
from engine.methods.model import Model
from engine.progress import Progress
from engine.table.column import Role


def write_predictions(
    book: Book, sheet: Any, model: Model, evaluation: Evaluation, progress: Progress
) -> None:
    """Every row of the table, those with no class of their own included."""
    data, table = model.data, model.data.table
    x = data.schema.encode(table)
    probabilities = model.probabilities(x)
    target = table.column(data.schema.target)
    actual, tested = target.values, np.full(len(table), -1)
    tested[evaluation.rows] = evaluation.predicted
    names = np.array([*target.labels, None], object)
    verdicts = np.array([_("Wrong"), _("Right"), None], object)

    def answers(title: str, predicted: Ints, verdict_title: str) -> list[Field]:
        verdict = np.where((actual < 0) | (predicted < 0), -1, predicted == actual)
        return [
            Field(title, lambda rows: names[predicted[rows]].tolist(), "text"),
            Field(verdict_title, lambda rows: verdicts[verdict[rows]].tolist(), "text"),
        ]

    def probability(place: int) -> Field:
        return Field(
            f"P({model.classes[place]})", lambda rows: probabilities[rows, place].tolist(), "decimals"
        )

    labels = table.with_role_of(Role.LABEL)
    fields = [
        Field.of_column(labels[0]) if labels else Field.of_row_numbers(_("Row"), len(table)),
        Field.of_column(target),
        *answers(_("Predicted"), np.array(data.class_places)[model.decide(x)], _("Result")),
        *map(probability, range(len(model.classes))),
    ]
    verdict_columns = [3]
    if Scheme.parse(evaluation.scheme) != Scheme(None):
        fields += answers(_("Predicted when held out"), tested, _("Result when held out"))
        verdict_columns.append(len(fields) - 1)
    write_listing(book, sheet, fields, len(table), progress)
    is_wrong = {
        "type": "cell",
        "criteria": "==",
        "value": f'"{verdicts[0]}"',
        "format": book.warning_format(),
    }
    for column in verdict_columns:
        sheet.conditional_format(1, column, len(table), column, is_wrong)
