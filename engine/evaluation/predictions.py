"""A model's answers for new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats
from engine.features.matching import matched
from engine.messages import Message, counted, message, quoted
from engine.methods.model import Model
from engine.progress import Progress, unwatched
from engine.table.table import Table


@dataclass(frozen=True, eq=False)
class Predictions:
    model: Model
    table: Table  # as it was read
    aligned: Table  # with the model's own names and spellings
    answers: NDArray[Any]  # class names, or numbers
    probabilities: Floats  # rows × the model's classes
    figures: Floats  # the same, or the scores of a method that has no true probabilities
    notes: tuple[Message, ...]


def predictions_for(model: Model, table: Table, progress: Progress = unwatched) -> Predictions:
    """Every row gets an answer, whether or not it has one of its own."""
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
    answers, probabilities = model.judge(x, progress)
    answers = np.array(model.classes, object)[answers] if model.classes else answers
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
    figures = probabilities if model.has_probabilities else model.figures(x)
    return Predictions(model, table, aligned, answers, probabilities, figures, tuple(notes))
