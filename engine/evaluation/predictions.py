"""A model's predictions for a table of new rows."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray
from engine.data.column import Column, ColumnKind
from engine.data.preparation_step import find_original_columns
from engine.data.table import Table
from engine.evaluation.drift import find_drift_notes
from engine.messages import Message, counted, join_sentences, message, quote_names
from engine.models.base import Model
from engine.models.new_rows import prepare_rows, used_inputs
from engine.progress import Progress, ignore_progress

_MAX_QUOTED_LENGTH = 40
_MAX_WARNINGS_PER_ROW = 20


@dataclass(frozen=True, eq=False)
class Predictions:
    """A prediction for every row of a table, with notes about the table."""

    model: Model
    table: Table  # under its own names, and before any preparation step
    prepared_table: Table  # with the training table's names, spellings and derived columns
    predicted: NDArray[Any]  # class names, or numbers
    probabilities: FloatArray  # shape (rows, the model's classes)
    scores: FloatArray  # the same, or the scores of a method that has no true probabilities
    notes: tuple[Message, ...]
    model_name: str  # as the project lists it

    def row_warnings(self) -> list[str]:
        """Return for each row what is doubtful in its inputs: a new category, or a cell read as blank."""
        by_row: defaultdict[int, list[Message]] = defaultdict(list)
        inputs = self.model.data.schema.input_names
        for trained in find_original_columns(self.model.data.table, inputs):
            column = self.prepared_table.column(trained.name)
            for row in np.flatnonzero(column.is_unparsed).tolist():
                text = column.cells.text(row)[:_MAX_QUOTED_LENGTH]
                by_row[row].append(
                    message("“{text}” in “{name}” counts as blank.", text=text, name=column.name)
                )
        for feature in self.model.data.schema.inputs:
            if feature.kind is ColumnKind.CATEGORY:
                column = self.prepared_table.column(feature.name)
                for row in np.flatnonzero(feature.is_unseen(feature.encode(column))).tolist():
                    text = column.text(row)[:_MAX_QUOTED_LENGTH]
                    by_row[row].append(
                        message("“{text}” in “{name}” is a new category.", text=text, name=column.name)
                    )
        if self.prepared_table.is_kept is not None:
            for row in np.flatnonzero(~self.prepared_table.is_kept).tolist():
                by_row[row].append(message("The training filter would leave this row out."))
        warnings = [""] * len(self.table)
        for row, sentences in by_row.items():
            warnings[row] = join_sentences(*sentences[:_MAX_WARNINGS_PER_ROW]).text()
        return warnings


def predict_table(
    model: Model,
    table: Table,
    progress: Progress = ignore_progress,
    model_name: str | None = None,
    matches: Mapping[str, str] | None = None,
) -> Predictions:
    """Predict every row, whether or not its target is known and whether or not a filter would keep it.

    `model_name` defaults to the title of the model's method. `matches` maps names of the table's columns to
    those of the training table.
    """
    schema = model.data.schema
    prepared = prepare_rows(model, table, matches)
    aligned = prepared.table
    is_training_table = table is model.data.table
    x = schema.encode(aligned)
    notes = [] if is_training_table else find_drift_notes(model, aligned)
    notes += prepared.notes
    notes += schema.unseen_category_notes(aligned)
    if aligned.is_kept is not None and not aligned.is_kept.all():
        notes.append(
            counted(
                "One row would not pass the training filter, but is answered too.",
                "{n} rows would not pass the training filter, but are answered too.",
                int((~aligned.is_kept).sum()),
            )
        )
    is_incomplete = np.zeros(len(table), np.bool_)
    for name in used_inputs(model):
        is_incomplete |= aligned.column(name).is_missing
    if incomplete_count := int(is_incomplete.sum()):
        notes.append(
            counted(
                "One row has a blank input, and is answered without it.",
                "{n} rows have a blank input, and are answered without it.",
                incomplete_count,
            )
        )
    if prepared.unused:
        notes.append(message("The model does not use {names}.", names=quote_names(prepared.unused)))
    prediction = model.predict_encoded(x, progress)
    predicted = np.array(model.classes, object)[prediction.labels] if model.classes else prediction.labels
    if model.classes and schema.target in aligned.names:
        target = aligned.column(schema.target)
        if not target.is_missing.all():
            notes.append(_describe_agreement(target, predicted, is_training_table))
    name = model_name or model.method.title.text()
    return Predictions(
        model,
        prepared.as_read,
        aligned,
        predicted,
        prediction.probabilities,
        prediction.scores,
        tuple(notes),
        name,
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
