"""A model's predictions for a table of new rows."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray
from engine.data.column import Column, ColumnKind
from engine.data.table import Table
from engine.messages import Message, counted, join_sentences, message, quote_names
from engine.models.base import Model
from engine.preprocessing.alignment import align_to_schema
from engine.preprocessing.schema import UNSEEN_CODE
from engine.progress import Progress, ignore_progress

_MAX_QUOTED_LENGTH = 40
_MAX_WARNINGS_PER_ROW = 20


@dataclass(frozen=True, eq=False)
class Predictions:
    """A prediction for every row of a table, with notes about the table."""

    model: Model
    table: Table  # as it was read
    matched_table: Table  # with the model's own names and spellings
    predicted: NDArray[Any]  # class names, or numbers
    probabilities: FloatArray  # shape (rows, the model's classes)
    scores: FloatArray  # the same, or the scores of a method that has no true probabilities
    notes: tuple[Message, ...]
    model_name: str  # as the project lists it

    def row_warnings(self) -> list[str]:
        """Return for each row what is doubtful in its inputs: a new category, or a cell read as blank."""
        by_row: defaultdict[int, list[Message]] = defaultdict(list)
        for feature in self.model.data.schema.inputs:
            column = self.matched_table.column(feature.name)
            for row in np.flatnonzero(column.is_unparsed).tolist():
                text = column.cells.text(row)[:_MAX_QUOTED_LENGTH]
                by_row[row].append(
                    message("“{text}” in “{name}” counts as blank.", text=text, name=column.name)
                )
            if feature.kind is ColumnKind.CATEGORY:
                for row in np.flatnonzero(feature.encode(column) == UNSEEN_CODE).tolist():
                    text = column.text(row)[:_MAX_QUOTED_LENGTH]
                    by_row[row].append(
                        message("“{text}” in “{name}” is a new category.", text=text, name=column.name)
                    )
        warnings = [""] * len(self.table)
        for row, sentences in by_row.items():
            warnings[row] = join_sentences(*sentences[:_MAX_WARNINGS_PER_ROW]).text()
        return warnings


def predict_table(
    model: Model, table: Table, progress: Progress = ignore_progress, model_name: str | None = None
) -> Predictions:
    """Predict every row, whether or not its target is known.

    `model_name` defaults to the title of the model's method.
    """
    schema = model.data.schema
    aligned, notes = align_to_schema(table, schema, model.data.target)
    x = schema.encode(aligned)
    notes += schema.unseen_category_notes(aligned)
    if incomplete_count := int(np.isnan(x).any(axis=0).sum()):
        notes.append(
            counted(
                "One row has a blank input, and is answered without it.",
                "{n} rows have a blank input, and are answered without it.",
                incomplete_count,
            )
        )
    if unused := [name for name in aligned.names if name not in (*schema.input_names, schema.target)]:
        notes.append(message("The model does not use {names}.", names=quote_names(unused)))
    prediction = model.predict_encoded(x, progress)
    predicted = np.array(model.classes, object)[prediction.labels] if model.classes else prediction.labels
    if model.classes and schema.target in aligned.names:
        target = aligned.column(schema.target)
        if not target.is_missing.all():
            notes.append(_describe_agreement(target, predicted, is_training_table=table is model.data.table))
    name = model_name or model.method.title.text()
    return Predictions(
        model, table, aligned, predicted, prediction.probabilities, prediction.scores, tuple(notes), name
    )


def _describe_agreement(target: Column, predicted: NDArray[Any], is_training_table: bool) -> Message:
    """Return a note that says how many of the known classes the predictions match."""
    is_known = ~target.is_missing
    actual = np.array(target.labels, object)[target.values[is_known]]
    counts = {"rows": int(is_known.sum()), "right": int(np.count_nonzero(actual == predicted[is_known]))}
    if is_training_table:
        return message(
            "The model agrees with {right} of the {rows} answers that are "
            "there, but it has learnt from them.",
            **counts,
        )
    return message("The model agrees with {right} of the {rows} answers that are there.", **counts)
