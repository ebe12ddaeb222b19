"""Reasons to distrust a score, and notes on how it was measured, in plain words."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import IntArray
from engine.data.row_counts import is_homework
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.paired_difference import PairedDifference
from engine.evaluation.scheme import ValidationKind, ValidationScheme
from engine.messages import Message, counted, message, quote_names
from engine.models.base import Model
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.groups import find_row_groups

_OVERFIT_MARGIN = 0.15  # the margin by which the training score may exceed the test score


def find_score_warnings(evaluation: Evaluation, model: Model) -> Iterator[Message]:
    """Yield warnings for a test of one class, a lead score near the baseline's, and overfitting."""
    predictions = evaluation.test_predictions
    is_homework_table = is_homework(model.data.table)
    if predictions.labels and not np.ptp(predictions.actual) and not is_homework_table:
        yield message(
            "Every tested row is “{name}”, so the score cannot say whether the model tells the classes "
            "apart. Test on other rows.",
            name=predictions.labels[predictions.actual[0]],
        )
        return
    metric = evaluation.lead_metric
    placeholders = {
        "score": metric.format_score(evaluation.lead_score),
        "training": metric.format_score(evaluation.lead_training_score),
        "guess": metric.format_score(evaluation.lead_baseline),
    }
    advantage = PairedDifference.compute(
        metric, predictions, evaluation.baseline_predictions, evaluation.clusters
    )
    if advantage.value <= 1e-9:
        yield message(
            "The model is no better than guessing: it scores {score}, and the guess {guess}.", **placeholders
        )
    elif not advantage.is_significant and not is_homework_table:
        yield message(
            "The model may be no better than guessing: its {score} is within chance of the guess’s {guess}.",
            **placeholders,
        )
    is_overfit_by_design = model.ensemble is not None and model.ensemble.memorises_training_rows
    has_learnt = evaluation.lead_training_score > metric.score(evaluation.baseline_training_predictions)
    score_drop = evaluation.lead_training_score - evaluation.lead_score
    if has_learnt and score_drop > _OVERFIT_MARGIN and not is_overfit_by_design:
        yield message(
            "The model is overfitted: it scores {training} on its training rows, but {score} on others.",
            **placeholders,
        )


def find_fold_notes(data: Dataset, requested: ValidationScheme, scheme: ValidationScheme) -> list[Message]:
    """Return a note if there are fewer rows than the requested folds, or a class has too few for them."""
    if scheme.kind not in (ValidationKind.K_FOLD, ValidationKind.UNSHUFFLED_K_FOLD):
        return []
    if scheme != requested and data.groups is not None:
        return [
            message("There are only {n} groups, so each is tested in a fold of its own.", n=data.group_count)
        ]
    if scheme != requested:
        return [
            message("There are only {rows} rows, so each is tested in a fold of its own.", rows=len(data))
        ]
    rare = [name for code, name in enumerate(data.schema.classes) if (data.y == code).sum() < scheme.size]
    # In a very small table every class is rare, and saying so would tell nobody anything.
    if not rare or len(rare) == len(data.schema.classes):
        return []
    return [
        counted(
            "The class {names} has fewer rows than there are folds, so its score is uncertain.",
            "The classes {names} have fewer rows than there are folds, so their scores are uncertain.",
            len(rare),
            names=quote_names(rare),
        )
    ]


def find_group_notes(model: Model, scheme: ValidationScheme, test_rows: IntArray) -> Iterator[Message]:
    """Yield notes on the groups of rows that the test keeps together, or that marked rows tear apart."""
    groups = find_row_groups(model.data.table)
    if groups is None:
        return
    if scheme.split_column:
        if shared_count := int(np.isin(groups.codes[test_rows], groups.codes[model.data.rows]).sum()):
            yield counted(
                "One test row has a copy or a row of its group among the training rows, "
                "which flatters the score.",
                "{n} test rows have a copy or a row of their group among the training rows, "
                "which flatters the score.",
                shared_count,
            )
    elif scheme.refits or scheme.kind is ValidationKind.HOLDOUT:
        for name in groups.identifiers:
            yield message(
                "Rows with the same “{name}” are tested together, by a model that has seen none of them.",
                name=name,
            )
        if groups.copy_count:
            yield message(
                "{n} rows repeat an earlier one. "
                "Copies are tested together, by a model that has seen none of them.",
                n=groups.copy_count,
            )
