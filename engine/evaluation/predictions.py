"""A model's answers for new rows."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats
from engine.features.matching import matched
from engine.features.schema import UNSEEN
from engine.messages import Message, counted, message, quoted, sentences
from engine.methods.model import Model
from engine.progress import Progress, unwatched
from engine.table.column import Kind
from engine.table.table import Table

_MAX_QUOTED_LENGTH = 40
_MAX_WARNINGS_A_ROW = 20


@dataclass(frozen=True, eq=False)
class Predictions:
    model: Model
    table: Table  # as it was read
    aligned: Table  # with the model's own names and spellings
    answers: NDArray[Any]  # class names, or numbers
    probabilities: Floats  # rows × the model's classes
    figures: Floats  # the same, or the scores of a method that has no true probabilities
    notes: tuple[Message, ...]
    model_name: str  # as the project lists it

    def row_warnings(self) -> list[str]:
        """Return for each row what is doubtful in its inputs: a new category, or a cell read as blank."""
        found: defaultdict[int, list[Message]] = defaultdict(list)
        for feature in self.model.data.schema.inputs:
            column = self.aligned.column(feature.name)
            for row in np.flatnonzero(column.unread).tolist():
                text = column.cells.text(row)[:_MAX_QUOTED_LENGTH]
                found[row].append(
                    message("“{text}” in “{name}” counts as blank.", text=text, name=column.name)
                )
            if feature.kind is Kind.CATEGORY:
                for row in np.flatnonzero(feature.encode(column) == UNSEEN).tolist():
                    text = column.text(row)[:_MAX_QUOTED_LENGTH]
                    found[row].append(
                        message("“{text}” in “{name}” is a new category.", text=text, name=column.name)
                    )
        warnings = [""] * len(self.table)
        for row, said in found.items():
            warnings[row] = sentences(*said[:_MAX_WARNINGS_A_ROW]).text()
        return warnings


def predictions_for(
    model: Model, table: Table, progress: Progress = unwatched, model_name: str | None = None
) -> Predictions:
    """Predict every row, whether or not it has an answer. By default the model is named by its method."""
    schema, target = model.data.schema, model.data.target
    aligned, notes = matched(table, schema, target)
    x = schema.encode(aligned)
    notes += schema.notes_on_new_values(aligned)
    if blank := int(np.isnan(x).any(axis=0).sum()):
        notes.append(
            counted(
                "One row has a blank input, and is answered without it.",
                "{n} rows have a blank input, and are answered without it.",
                blank,
            )
        )
    if unused := [name for name in aligned.names if name not in (*schema.input_names, schema.target)]:
        notes.append(message("The model does not use {names}.", names=quoted(unused)))
    prediction = model.predict_encoded(x, progress)
    answers = np.array(model.classes, object)[prediction.labels] if model.classes else prediction.labels
    if (
        model.classes
        and schema.target in aligned.names
        and (known := ~(own := aligned.column(schema.target)).gaps).any()
    ):
        right = np.count_nonzero(np.array(own.labels, object)[own.values[known]] == answers[known])
        counts = {"rows": int(known.sum()), "right": int(right)}
        notes.append(
            message(
                "The model agrees with {right} of the {rows} answers that are "
                "there, but it has learnt from them.",
                **counts,
            )
            if table is model.data.table
            else message("The model agrees with {right} of the {rows} answers that are there.", **counts)
        )
    name = model_name or model.method.title.text()
    return Predictions(
        model, table, aligned, answers, prediction.probabilities, prediction.scores, tuple(notes), name
    )
