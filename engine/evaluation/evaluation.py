"""How well a method does, beside the guess that ignores the inputs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import IntArray
from engine.data.table import Table
from engine.errors import DataError
from engine.evaluation.folds import count_folds, full_training_data, make_folds
from engine.evaluation.held_out import HeldOutPredictions
from engine.evaluation.metrics import ACCURACY, R_SQUARED, PrimaryMetric
from engine.evaluation.scheme import ValidationKind, ValidationScheme
from engine.evaluation.score_warnings import find_fold_notes, find_score_warnings
from engine.io.reader import read_table
from engine.messages import Message, counted, message
from engine.models.base import Method, Model
from engine.models.mixins import given_rows, unpruned_model, validation_rows
from engine.preprocessing.alignment import align_to_schema
from engine.preprocessing.dataset import build_dataset
from engine.preprocessing.sampling import require_valid_seed
from engine.progress import Progress, ignore_progress, sub_progress

_ROWS_NO_COINCIDENCE = 10


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Its public face is `scheme`, `baseline`, and `accuracy` or `r2`, each with a `training_` twin."""

    scheme: str
    seed: int
    table: Table  # whose rows were tested
    test_predictions: HeldOutPredictions
    training_predictions: HeldOutPredictions
    baseline_predictions: HeldOutPredictions  # always the training rows' commonest class, or their mean
    baseline_training_predictions: HeldOutPredictions
    unpruned_predictions: HeldOutPredictions | None
    fit_seconds: float | None  # that training took
    test_rows_chose_pruning: bool  # whether the tested rows had a say in the model
    notes: tuple[Message, ...] = ()
    score_warnings: tuple[Message, ...] = ()

    @property
    def metric(self) -> PrimaryMetric:
        return ACCURACY if self.test_predictions.labels else R_SQUARED

    @property
    def score(self) -> float:
        return self.metric.score(self.test_predictions)

    @property
    def baseline(self) -> float:
        return self.metric.score(self.baseline_predictions)

    @property
    def training_score(self) -> float:
        return self.metric.score(self.training_predictions)

    @property
    def accuracy(self) -> float | None:
        return self.score if self.metric is ACCURACY else None

    @property
    def training_accuracy(self) -> float | None:
        return self.training_score if self.metric is ACCURACY else None

    @property
    def r2(self) -> float | None:
        return self.score if self.metric is R_SQUARED else None

    @property
    def training_r2(self) -> float | None:
        return self.training_score if self.metric is R_SQUARED else None

    @property
    def rows(self) -> IntArray:
        return self.test_predictions.rows

    @property
    def validation_kind(self) -> ValidationKind:
        return ValidationScheme.parse(self.scheme).kind

    @property
    def tests_training_table(self) -> bool:
        return not ValidationScheme.parse(self.scheme).uses_test_table

    @property
    def title(self) -> Message:
        title = ValidationScheme.parse(self.scheme).title
        if self.test_rows_chose_pruning:
            return message("{rows}, which also chose the pruning", rows=title)
        return title

    def starred_score(self) -> str:
        """The star says that the tested rows also chose the pruning."""
        return self.metric.format_score(self.score) + "*" * self.test_rows_chose_pruning

    def baseline_evaluation(self) -> "Evaluation":
        guess, on_training = self.baseline_predictions, self.baseline_training_predictions
        return replace(
            self,
            test_predictions=guess,
            training_predictions=on_training,
            unpruned_predictions=None,
            fit_seconds=None,
            score_warnings=(),
        )


def evaluate(
    model: Model,
    test: str = "cv:10",
    *,
    seed: int = 0,
    against: Table | None = None,
    progress: Progress = ignore_progress,
) -> Evaluation:
    """Test the model's method and settings. `against` stands for the sheet or file that `test` names."""
    require_valid_seed(seed)
    if not model.method.is_supervised:
        raise no_target_error(model.method)
    asked = ValidationScheme.parse(test)
    model = _kept_from_the_test_rows(model, asked, seed, progress)
    data, scheme = model.data, asked.limited_to_rows(len(given_rows(model)))
    table, labels, notes = data.table, data.table.column(data.schema.target).labels, list[Message]()
    if scheme.uses_test_table:
        table, notes = _other_table(
            model, read_test_table(data.table, scheme) if against is None else against
        )
        labels = tuple(dict.fromkeys((*labels, *table.column(data.schema.target).categories)))
    on_training = HeldOutPredictions.from_model(
        model, data.table, data.rows, labels, progress=sub_progress(progress, 0, 0.2)
    )
    progress = sub_progress(progress, 0.2, 1)
    if scheme.refits:
        trial, unpruned = _in_turns(model, scheme, seed, labels, progress)
        notes += find_fold_notes(full_training_data(model), asked, scheme)
    else:
        rows = _rows_to_test(model, scheme, table)
        trial = (
            on_training
            if scheme.kind is ValidationKind.TRAINING
            else HeldOutPredictions.from_model(model, table, rows, labels, progress=progress)
        )
        unpruned = (
            HeldOutPredictions.from_model(full, table, rows, labels)
            if (full := unpruned_model(model))
            else None
        )
        notes += data.schema.unseen_category_notes(table, rows)
    if chose_the_pruning := bool(scheme.split_column and np.isin(trial.rows, validation_rows(model)).any()):
        notes.append(message("The test rows also chose the pruning, so the score is likely to be too high."))
    if scheme.refits and model.settings != model.settings.without_records():
        notes.append(
            message("Choices by hand were made with the tested rows in view, so the score may be too high.")
        )
    known = data.table.column(data.schema.target).values[given_rows(model)]
    found = Evaluation(
        str(scheme),
        seed,
        table,
        trial,
        on_training,
        _guessed(trial, known),
        _guessed(on_training, known),
        unpruned,
        model.seconds,
        chose_the_pruning,
        tuple(notes),
    )
    is_overfit_by_design = model.ensemble is not None and model.ensemble.memorises_training_rows
    scores = (found.score, found.score if is_overfit_by_design else found.training_score, found.baseline)
    return replace(
        found,
        score_warnings=tuple(find_score_warnings(full_training_data(model), scheme, found.metric, *scores)),
    )


def no_target_error(method: Method) -> DataError:
    return DataError(
        message("{method} has no target, so there is nothing to test it against.", method=method.title),
        message("Look at the score that it gives each row."),
    )


def read_test_table(own: Table, scheme: ValidationScheme) -> Table:
    if scheme.kind is ValidationKind.FILE:
        return read_table(scheme.name)
    if not own.source.path:
        raise DataError(
            message("The table did not come from a workbook, so it has no sheet “{name}”.", name=scheme.name),
            message("Test on a file, or in another way."),
        )
    return read_table(own.source.path, scheme.name)


def _kept_from_the_test_rows(model: Model, scheme: ValidationScheme, seed: int, progress: Progress) -> Model:
    data = model.data
    if scheme.split_column not in (None, data.split_column):
        training = build_dataset(data.table, marks=scheme.split_column, seed=data.seed)
    elif scheme.holdout and (scheme.holdout, seed) != (data.holdout, data.seed):
        training = build_dataset(data.table, seed=seed, holdout=scheme.holdout)
    else:
        return model
    return model.method.fit(training, model.settings, progress)


def _other_table(model: Model, table: Table) -> tuple[Table, list[Message]]:
    schema = model.data.schema
    table, notes = align_to_schema(table, schema, model.data.table.column(schema.target))
    if schema.target not in table.names:
        raise DataError(
            message("The rows to test on have no column “{name}”.", name=schema.target),
            message("A test needs the right answers. To get the model’s answers alone, use Predict."),
        )
    learnt = {case.tobytes() for case in model.data.x.T}
    if len(table) >= _ROWS_NO_COINCIDENCE and all(
        case.tobytes() in learnt for case in schema.encode(table).T
    ):
        notes.append(
            message("Every row to test on is also a training row, so the score is likely to be too high.")
        )
    if blank := int(table.column(schema.target).is_missing.sum()):
        notes.append(
            counted(
                "One row to test on has no answer, and is left out.",
                "{n} rows to test on have no answer, and are left out.",
                blank,
            )
        )
    return table, notes


def _rows_to_test(model: Model, scheme: ValidationScheme, table: Table) -> IntArray:
    if scheme.kind is ValidationKind.TRAINING:
        return model.data.rows
    target = table.column(model.data.schema.target)
    rows = np.flatnonzero(~target.is_missing) if scheme.uses_test_table else model.data.test_rows
    if len(rows):
        return rows
    if scheme.split_column:
        raise DataError(
            message("No row with an answer is marked as test in “{name}”.", name=scheme.split_column),
            message("Mark some rows as test, or choose another way to test."),
        )
    raise _nothing_to_test()


def _nothing_to_test() -> DataError:
    return DataError(
        message("No row with an answer is left to test."), message("Choose another way to test.")
    )


def _in_turns(
    model: Model, scheme: ValidationScheme, seed: int, labels: tuple[str, ...], progress: Progress
) -> tuple[HeldOutPredictions, HeldOutPredictions | None]:
    """Each row is answered by a model that was trained and pruned without it, and by that one unpruned."""
    given, trials, unpruned = full_training_data(model), [], []
    count = count_folds(scheme, len(given))
    for place, turn in enumerate(make_folds(scheme, given, seed)):
        if len(turn.test_rows):
            own = sub_progress(progress, place / count, (place + 1) / count)
            fitted = turn.fit(model, sub_progress(own, 0, 0.9))
            trials.append(
                HeldOutPredictions.from_model(
                    fitted, given.table, turn.test_rows, labels, place, sub_progress(own, 0.9, 1)
                )
            )
            if full := unpruned_model(fitted):
                unpruned.append(
                    HeldOutPredictions.from_model(full, given.table, turn.test_rows, labels, place)
                )
    if not trials:
        raise _nothing_to_test()
    return HeldOutPredictions.concatenate(trials), HeldOutPredictions.concatenate(
        unpruned
    ) if unpruned else None


def _guessed(trial: HeldOutPredictions, known: NDArray[Any]) -> HeldOutPredictions:
    if not trial.labels:
        return replace(trial, predicted=np.full(len(trial), known.mean()))
    shares = np.bincount(known, minlength=len(trial.labels)) / len(known)
    commonest = known[np.argmax(shares[known])]  # of equals, the first in the table
    probabilities = np.broadcast_to(shares, trial.probabilities.shape)
    return replace(trial, predicted=np.full(len(trial), commonest), probabilities=probabilities)
