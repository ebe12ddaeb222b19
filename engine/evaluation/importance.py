"""Permutation importance: how far a score on tested rows falls when a column is shuffled among them."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import IntArray, batch_slices
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.folds import Fold, Folds, full_training_data, is_ranked_by_fold, max_fit_threads
from engine.evaluation.held_out import HeldOutPredictions
from engine.evaluation.input_groups import MAX_MEASURED_INPUTS, group_inputs
from engine.evaluation.paired_difference import PairedDifference
from engine.evaluation.scheme import ValidationKind, ValidationScheme
from engine.evaluation.validation import refit_without_test_rows
from engine.messages import Message, counted, join_sentences, message
from engine.models.base import Model
from engine.models.given_figures import no_importance_error
from engine.models.new_rows import used_inputs
from engine.parallel import parallel_map
from engine.progress import Progress, sub_progress
from engine.working.diagnostics import ColumnImportances

_MAX_PREDICTIONS = 40_000  # inputs × rows, as far as the next two limits allow
_MIN_ROWS = 500  # a smaller test is shuffled several times, to make up about this many
_MAX_ROWS = 2000
_MAX_REPEATS = 10
_CELLS_PER_BATCH = 2_000_000


def describe_permutation_importance(model: Model, evaluation: Evaluation) -> Message:
    """Return what the figures of `compute_permutation_importance` mean."""
    meaning = message(
        "How far the score ({metric}) falls on rows that the model has not seen, when the column is "
        "shuffled among them, ± its standard error.",
        metric=evaluation.lead_metric.title,
    )
    if (left_out := len(model.data.schema.inputs) - MAX_MEASURED_INPUTS) <= 0:
        return meaning
    limit = counted(
        "One less promising column is not tried.", "{n} less promising columns are not tried.", left_out
    )
    return join_sentences(meaning, limit)


def compute_permutation_importance(
    model: Model, evaluation: Evaluation, progress: Progress
) -> ColumnImportances:
    """Return the fall in the lead score for each input that makes any difference, the greatest first.

    Copies of one quantity are shuffled together, and have one importance.
    As many of the test's folds are used as give enough rows. A test on the training rows is replaced by
    cross-validation, since there a model would seem to need every column that it has memorised.
    """
    # The models of the folds may use other inputs too, but those do not drive this one.
    groups = _keep_used(group_inputs(model), model)
    # A lazy method's cross-validation takes as long as predicting each row twice.
    budget = min(len(model.data), _MAX_PREDICTIONS) if model.method.is_lazy else _MAX_PREDICTIONS
    max_rows = int(np.clip(budget // max(len(groups), 1), _MIN_ROWS, _MAX_ROWS))
    scheme = ValidationScheme.parse(evaluation.scheme)
    if scheme.kind is ValidationKind.TRAINING:
        if model.data.table.given_figures:
            raise no_importance_error()
        scheme = ValidationScheme()
    folds = _choose_folds(model, scheme, evaluation, max_rows)
    rows = np.concatenate([fold.test_rows for fold in folds])
    repeats = int(np.clip(_MIN_ROWS // len(rows), 1, _MAX_REPEATS))
    # Values are shuffled across the folds, since a fold may have a single row.
    rng = np.random.default_rng(evaluation.seed)
    ends = np.cumsum([len(fold.test_rows) for fold in folds])[:-1]
    donors = np.split(np.array([rng.permutation(rows) for _ in range(repeats)]), ends, axis=1)

    def test_fold(index: int, progress: Progress) -> list[HeldOutPredictions]:
        fit_progress = sub_progress(progress, 0, 0.5)
        if scheme.refits:
            fitted = folds[index].fit(model, fit_progress)
        else:
            fitted = refit_without_test_rows(model, scheme, evaluation.seed, fit_progress)
        test = _ShuffledTest(
            fitted, evaluation, np.tile(folds[index].test_rows, repeats), donors[index].ravel()
        )
        parts = test.predict(groups, sub_progress(progress, 0.5, 1))
        return [replace(part, fold=np.full(len(part), index)) for part in parts]

    by_fold = parallel_map(test_fold, range(len(folds)), progress, max_fit_threads(model.data))
    intact, *shuffled = (
        HeldOutPredictions.concatenate(parts, is_ranked_by_fold(scheme, model.data))
        for parts in zip(*by_fold, strict=True)
    )
    metric = evaluation.lead_metric
    falls = {
        name: PairedDifference.compute(metric, intact, predictions, intact.rows)
        for name, predictions in zip(groups, shuffled, strict=True)
        if predictions.differs_from(intact)
    }
    names = sorted(falls, key=lambda name: -falls[name].value)
    return ColumnImportances(
        names,
        np.array([falls[name].value for name in names]),
        np.array([falls[name].standard_error for name in names]),
        is_proportion=metric.key == "accuracy",
        decimals=3,
        copies={name: groups[name] for name in names if groups[name]},
    )


def _keep_used(groups: dict[str, list[str]], model: Model) -> dict[str, list[str]]:
    used = set(used_inputs(model))
    return {name: copies for name, copies in groups.items() if used & {name, *copies}}


def _choose_folds(
    model: Model, scheme: ValidationScheme, evaluation: Evaluation, max_rows: int
) -> list[Fold]:
    """Return folds, drawn at random, with up to `max_rows` test rows in all."""
    rng = np.random.default_rng(evaluation.seed)
    if not scheme.refits:
        return [Fold(model.data.rows, rng.permutation(evaluation.rows)[:max_rows])]
    all_folds = Folds(scheme, full_training_data(model), evaluation.seed)
    folds = []
    for index in rng.permutation(len(all_folds)).tolist():
        fold = all_folds[index]
        if len(rows := rng.permutation(fold.test_rows)[:max_rows]):
            folds.append(replace(fold, test_rows=rows))
            max_rows -= len(rows)
        if not max_rows:
            break
    return folds


@dataclass(frozen=True, eq=False)
class _ShuffledTest:
    """A model, some rows that it has not seen, and for each of those a row that lends it a value."""

    model: Model
    evaluation: Evaluation
    rows: IntArray
    donors: IntArray

    def predict(self, groups: dict[str, list[str]], progress: Progress) -> list[HeldOutPredictions]:
        """Return the predictions for the rows as they are, and then with each group of inputs shuffled."""
        schema = self.model.data.schema
        table = self.evaluation.table
        labels = self.evaluation.test_predictions.labels
        x = schema.encode(table, self.rows)
        lent = schema.encode(table, self.donors)
        intact = HeldOutPredictions.from_model(self.model, table, self.rows, labels)
        used = list(_keep_used(groups, self.model))
        results = dict.fromkeys(groups, intact)
        for batch in batch_slices(len(used), _CELLS_PER_BATCH // x.size) if used else ():
            names = used[batch]
            masks = [schema.feature_mask([name, *groups[name]]) for name in names]
            cases = np.hstack([np.where(mask[:, None], lent, x) for mask in masks])
            batch_progress = sub_progress(progress, batch.start / len(used), min(batch.stop / len(used), 1))
            prediction = self.model.predict_encoded(cases, batch_progress)
            together = HeldOutPredictions.from_prediction(
                self.model, prediction, table, np.tile(self.rows, len(names)), labels
            )
            owners = np.arange(len(names)).repeat(len(self.rows))
            results.update({name: together.where(owners == index) for index, name in enumerate(names)})
        return [intact, *results.values()]
