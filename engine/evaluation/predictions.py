"""A model's predictions for a table of new rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.class_balance import find_positive_class
from engine.data.column import Column, ColumnKind
from engine.data.preparation_step import find_original_columns
from engine.data.table import Table
from engine.errors import DataError
from engine.evaluation.drift import find_drift_notes
from engine.evaluation.row_ranking import choose_ranked_class
from engine.messages import Message, _, counted, join_sentences, message, quote_names
from engine.models.base import Model, Prediction
from engine.models.capacity import ListPlace, RankedRows
from engine.models.contributions import ContributionMixin, Contributions
from engine.models.decision import CutoffRule, round_probabilities
from engine.models.new_rows import prepare_rows, used_inputs
from engine.models.reason_texts import describe_reasons
from engine.progress import Progress, ignore_progress, sub_progress

DEFAULT_REASON_COUNT = 3
_MAX_QUOTED_LENGTH = 40
_MAX_WARNINGS_PER_ROW = 20


@dataclass(frozen=True, eq=False)
class Predictions:
    """A prediction for every row of a table, with notes about the table."""

    model: Model
    table: Table  # under its own names, and before any preparation step
    prepared_table: Table  # with the training table's names, spellings and derived columns
    predicted: NDArray[Any]  # class names, or numbers
    labels: NDArray[Any]  # the same, with each class as its index in the model's classes
    probabilities: FloatArray  # shape (rows, the model's classes)
    scores: FloatArray  # the same, or the scores of a method that has no true probabilities
    notes: tuple[Message, ...]
    warnings: tuple[Message, ...]  # those of the notes that cast doubt on some of the predictions
    model_name: str  # as the project lists it
    ranked_class: str | None  # the class that ranks and reasons are for; None where a number is predicted
    ranks: IntArray  # from 1, for the likeliest row
    is_passed_over: BoolArray  # the capacity is kept for other rows, whose target is blank
    top_count: int  # how many of the likeliest rows are marked
    contributions: Contributions | None
    reason_count: int  # how many of each row's contributions are written out

    @property
    def is_top(self) -> BoolArray:
        return self.ranks <= self.top_count

    def list_place(self, row: int) -> ListPlace | None:
        """Return where a row stands, if its answer depends on the other rows through a capacity."""
        if not (self.model.classes and self.model.decision.capacity):
            return None
        return ListPlace(self.ranks.item(row), self.labels.item(row), self.is_passed_over.item(row))

    def reason_heading(self, place: int) -> str:
        """Return the heading of the largest reasons for `place` 0, of the next for 1, and so on."""
        if len(self.model.classes) > 2:
            return _("Reason {n} for “{name}”", n=place + 1, name=self.ranked_class)
        return _("Reason {n}", n=place + 1)

    def reasons(self, rows: Sequence[int], place: int) -> list[str]:
        """Return, as text, each row's largest contribution for `place` 0, the next for 1, and so on."""
        contributions = self.contributions
        assert contributions is not None
        columns = [self.prepared_table.column(name) for name in self.model.data.schema.input_names]
        indices = np.array(rows, np.intp)
        inputs = contributions.largest_first(indices)[:, place]
        parts = contributions.values[indices, inputs]
        return describe_reasons(
            [columns[index] for index in inputs.tolist()], rows, parts, contributions.scale
        )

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
    top_count: int | None = None,
    reason_count: int = 0,
) -> Predictions:
    """Predict every row, whether or not its target is known and whether or not a filter would keep it.

    `model_name` defaults to the title of the model's method. `matches` maps names of the table's columns to
    those of the training table. `top_count` defaults to the capacity of the model's decision.
    """
    if reason_count and not isinstance(model, ContributionMixin):
        raise DataError(
            message("{method} cannot share an answer among the columns.", method=model.method.title),
            message(
                "For reasons, use a tree, a random forest, boosting, logistic regression or naive Bayes."
            ),
        )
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
    warnings = tuple(notes)
    if prepared.unused:
        notes.append(message("The model does not use {names}.", names=quote_names(prepared.unused)))
    prediction = model.predict_encoded(x, sub_progress(progress, 0, 0.3 if reason_count else 1))
    ranked_class = choose_ranked_class(model)
    label = None if ranked_class is None else model.classes.index(ranked_class)
    values = prediction.labels if label is None else round_probabilities(prediction.probabilities[:, label])
    ranked = RankedRows.from_table(values, aligned, model.data, model.decision.capacity)
    labels, decision_notes = _decide_in_order(model, prediction, ranked)
    predicted = np.array(model.classes, object)[labels] if model.classes else labels
    notes[:0] = decision_notes
    if len(model.classes) > 2 and (top_count or reason_count):
        notes.append(message("Ranks and reasons are about “{name}”.", name=ranked_class))
    if top_count is None:
        top_count = ranked.n_within_capacity if ranked.capacity and model.classes else 0
    contributions = None
    if reason_count and isinstance(model, ContributionMixin):
        contributions = model.contributions(x, label or 0, sub_progress(progress, 0.3, 1))
    # Rows that could not get any of the capacity say nothing of how well the model agrees.
    if model.classes and schema.target in aligned.names and not ranked.are_candidates_unlabelled:
        target = aligned.column(schema.target)
        if not target.is_missing.all():
            notes.append(_describe_agreement(target, predicted, is_training_table))
    name = model_name or model.method.title.text()
    return Predictions(
        model,
        prepared.as_read,
        aligned,
        predicted,
        labels,
        prediction.probabilities,
        prediction.scores,
        tuple(notes),
        warnings,
        name,
        ranked_class,
        ranks=np.argsort(ranked.order) + 1,
        is_passed_over=ranked.is_passed_over,
        top_count=min(top_count, len(table)),
        contributions=contributions,
        reason_count=min(reason_count, len(schema.inputs)),
    )


def _decide_in_order(
    model: Model, prediction: Prediction, ranked: RankedRows
) -> tuple[NDArray[Any], list[Message]]:
    """Return the labels that the decision chooses for rows that compete for any capacity, and notes."""
    decision = model.effective_decision
    classes = model.data.schema.classes
    positive_class = find_positive_class(model.data.table)
    rule = decision.build_rule(classes, positive_class)
    description = decision.describe(classes, positive_class)
    if rule is None or description is None:
        return prediction.labels, []
    if isinstance(rule, CutoffRule) and decision.capacity:
        labels = rule.choose(prediction.probabilities, ranked.order, ranked.n_within_capacity)
        return labels, [description, *ranked.capacity_notes(rule.cutoff)]
    return rule.choose(prediction.probabilities), [description]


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
