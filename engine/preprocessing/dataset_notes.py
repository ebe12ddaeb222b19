"""What the user should know about which rows and words training uses."""

from collections.abc import Iterator

from engine.data.row_counts import row_counts
from engine.data.split_column import mask_test_rows
from engine.messages import Message, counted, message
from engine.preprocessing.bag_of_words import MAX_WORDS
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.holdout import Holdout
from engine.preprocessing.schema import Feature


def dataset_notes(data: Dataset) -> list[Message]:
    """Return a note for each filter, count, held-out part and text input that shapes the training."""
    notes = []
    counts = row_counts(data.table)
    if data.table.is_kept is not None:
        notes.append(
            message(
                "The filter keeps {kept} of the {rows} rows for training and testing.",
                kept=int(data.table.is_kept.sum()),
                rows=len(data.table),
            )
        )
    if count_column := data.table.count_column:
        notes.append(
            message(
                "Each row stands for as many as “{name}” says, which makes {n} in all.",
                name=count_column.name,
                n=int(counts.sum()),
            )
        )
    if unlabelled := int(counts[data.target.is_missing].sum()):
        notes.append(
            counted(
                "One row has no “{name}”, so it is left out of training.",
                "{n} rows have no “{name}”, so they are left out of training.",
                unlabelled,
                name=data.schema.target,
            )
        )
    test_count = (
        int(counts[mask_test_rows(data.table.column(data.split_column))].sum()) if data.split_column else 0
    )
    if test_count:
        notes.append(
            counted(
                "One row is marked as test in “{name}”, so it is kept out of training.",
                "{n} rows are marked as test in “{name}”, so they are kept out of training.",
                test_count,
                name=data.split_column,
            )
        )
    if data.holdout:
        notes += _holdout_notes(data, data.holdout)
    notes += map(vocabulary_note, data.schema.text_inputs)
    if not data.has_varying_feature:
        notes.append(
            message("No input varies from row to row, so the model gives every row the same answer.")
        )
    return notes


def _holdout_notes(data: Dataset, holdout: Holdout) -> Iterator[Message]:
    if holdout.time_column is None:
        yield counted(
            "One row is held out at random to test the model.",
            "{n} rows are held out at random to test the model.",
            len(data.test_rows),
        )
        return
    column = data.table.column(holdout.time_column)
    yield counted(
        "The latest row by “{name}” is held out to test the model.",
        "The {n} latest rows by “{name}” are held out to test the model.",
        len(data.test_rows),
        name=column.name,
    )
    if undated_count := int(column.is_missing[data.rows].sum()):
        yield counted(
            "One row has no “{name}”, so it is trained on and not tested.",
            "{n} rows have no “{name}”, so they are trained on and not tested.",
            undated_count,
            name=column.name,
        )


def vocabulary_note(feature: Feature) -> Message:
    return message(
        "“{name}” is read as counts of words, Chinese by pairs of characters. "
        "Words counted: {n}. The limit is {most}, and those in most rows come first.",
        name=feature.name,
        n=len(feature.vocabulary),
        most=MAX_WORDS,
    )
