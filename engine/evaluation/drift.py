"""Saying when later rows look unlike those that a model was trained on."""

import numpy as np

from engine.data.column import Column
from engine.data.table import Table
from engine.messages import Message, join_sentences, message
from engine.models.base import Model
from engine.models.new_rows import used_inputs
from engine.preprocessing.schema import Feature

_MIN_SHARE = 0.2  # of the new rows must be odd, beyond the share that chance or the training rows explain
_MIN_ODD_ROWS = 3  # fewer are remarked on only if they are all the rows
_MAX_COLUMNS_NAMED = 5


def find_drift_notes(model: Model, table: Table) -> list[Message]:
    """Return a note if many of the prepared rows are out of range, blank or new in a column that is used."""
    used = set(used_inputs(model))
    findings = []
    for feature in model.data.schema.inputs:
        if feature.name in used and len(table):
            trained = model.data.table.column(feature.name).take(model.data.rows)
            findings += _compare_column(feature, trained, table.column(feature.name))
    if not findings:
        return []
    lead = message("The new rows look unlike the training rows, so their answers may be poor.")
    return [join_sentences(lead, *findings[:_MAX_COLUMNS_NAMED])]


def _compare_column(feature: Feature, trained: Column, column: Column) -> list[Message]:
    row_count = len(column)

    def is_remarkable(odd_count: int, expected_share: float) -> bool:
        is_enough = odd_count >= min(_MIN_ODD_ROWS, row_count)
        return is_enough and odd_count / row_count >= _MIN_SHARE + expected_share

    findings = []
    details = {"name": feature.name, "rows": row_count}
    blank_count = int(column.is_missing.sum())
    if is_remarkable(blank_count, trained.is_missing.mean()):
        findings.append(message("“{name}” is blank in {n} of {rows}.", n=blank_count, **details))
    known = trained.non_missing_values
    if not len(known) or feature.vocabulary:
        return findings
    if feature.is_numeric:
        outside_count = int(((column.values < known.min()) | (column.values > known.max())).sum())
        if is_remarkable(outside_count, 2 / (len(known) + 1)):  # the chance of a new extreme
            findings.append(
                message(
                    "“{name}” is outside the training range, {least} to {most}, in {n} of {rows}.",
                    least=feature.format_value(known.min()),
                    most=feature.format_value(known.max()),
                    n=outside_count,
                    **details,
                )
            )
        return findings
    new_count = int(feature.is_unseen(feature.encode(column)).sum())
    # The share of rows whose category occurs once estimates that of new ones (Good 1953).
    if is_remarkable(new_count, np.count_nonzero(np.bincount(known) == 1) / len(known)):
        findings.append(message("“{name}” has a new category in {n} of {rows}.", n=new_count, **details))
    return findings
