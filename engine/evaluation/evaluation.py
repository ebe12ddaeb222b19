"""How well a method does, beside the guess that ignores the inputs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ints
from engine.errors import DataError
from engine.evaluation.cautions import cautions_on, notes_on_folds
from engine.evaluation.metrics import ACCURACY, R_SQUARED, Metric
from engine.evaluation.scheme import Scheme, Way
from engine.evaluation.trial import Trial
from engine.evaluation.turns import count_of_turns, given_to, turns_of
from engine.features.dataset import dataset_of
from engine.features.matching import matched
from engine.messages import Message, counted, message
from engine.methods.mixins import given_rows, unpruned_model, validation_rows
from engine.methods.model import Method, Model
from engine.progress import Progress, part, unwatched
from engine.sampling.folds import require_usable
from engine.table.reading.reader import read_table
from engine.table.table import Table

_ROWS_NO_COINCIDENCE = 10


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Its public face is `scheme`, `baseline`, and `accuracy` or `r2`, each with a `training_` twin."""

    scheme: str
    seed: int
    table: Table  # whose rows were tested
    trial: Trial
    on_training: Trial
    guess: Trial  # always the training rows' commonest class, or their mean
    guess_on_training: Trial
    unpruned: Trial | None
    seconds: float | None  # that training took
    chose_the_pruning: bool  # whether the tested rows had a say in the model
    notes: tuple[Message, ...] = ()
    cautions: tuple[Message, ...] = ()

    @property
    def metric(self) -> Metric:
        return ACCURACY if self.trial.labels else R_SQUARED

    @property
    def score(self) -> float:
        return self.metric.on(self.trial)

    @property
    def baseline(self) -> float:
        return self.metric.on(self.guess)

    @property
    def training_score(self) -> float:
        return self.metric.on(self.on_training)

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
    def rows(self) -> Ints:
        return self.trial.rows

    @property
    def way(self) -> Way:
        return Scheme.parse(self.scheme).way

    @property
    def is_on_own_rows(self) -> bool:
        return not Scheme.parse(self.scheme).has_its_own_table

    @property
    def title(self) -> Message:
        title = Scheme.parse(self.scheme).title
        if self.chose_the_pruning:
            return message("{rows}, which also chose the pruning", rows=title)
        return title

    def starred_score(self) -> str:
        """The star says that the tested rows also chose the pruning."""
        return self.metric.text(self.score) + "*" * self.chose_the_pruning

    def of_the_guess(self) -> "Evaluation":
        guess, on_training = self.guess, self.guess_on_training
        return replace(self, trial=guess, on_training=on_training, unpruned=None, seconds=None, cautions=())


def evaluate(
    model: Model,
    test: str = "cv:10",
    *,
    seed: int = 0,
    against: Table | None = None,
    progress: Progress = unwatched,
) -> Evaluation:
    """Test the model's method and settings. `against` stands for the sheet or file that `test` names."""
    require_usable(seed)
    if not model.method.needs_a_target:
        raise untestable(model.method)
    asked = Scheme.parse(test)
    model = _kept_from_the_test_rows(model, asked, seed, progress)
    data, scheme = model.data, asked.for_rows(len(given_rows(model)))
    table, labels, notes = data.table, data.table.column(data.schema.target).labels, list[Message]()
    if scheme.has_its_own_table:
        table, notes = _other_table(
            model, table_to_test_on(data.table, scheme) if against is None else against
        )
        labels = tuple(dict.fromkeys((*labels, *table.column(data.schema.target).categories)))
    on_training = Trial.of(model, data.table, data.rows, labels, progress=part(progress, 0, 0.2))
    progress = part(progress, 0.2, 1)
    if scheme.retrains:
        trial, unpruned = _in_turns(model, scheme, seed, labels, progress)
        notes += notes_on_folds(given_to(model), asked, scheme)
    else:
        rows = _rows_to_test(model, scheme, table)
        trial = (
            on_training
            if scheme.way is Way.TRAINING
            else Trial.of(model, table, rows, labels, progress=progress)
        )
        unpruned = Trial.of(full, table, rows, labels) if (full := unpruned_model(model)) else None
        notes += data.schema.notes_on_new_values(table, rows)
    if chose_the_pruning := bool(scheme.marks and np.isin(trial.rows, validation_rows(model)).any()):
        notes.append(message("The test rows also chose the pruning, so the score is likely to be too high."))
    if scheme.retrains and model.settings != model.settings.without_records():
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
    return replace(found, cautions=tuple(cautions_on(given_to(model), scheme, found.metric, *scores)))


def untestable(method: Method) -> DataError:
    return DataError(
        message("{method} has no target, so there is nothing to test it against.", method=method.title),
        message("Look at the score that it gives each row."),
    )


def table_to_test_on(own: Table, scheme: Scheme) -> Table:
    if scheme.way is Way.FILE:
        return read_table(scheme.name)
    if not own.source.path:
        raise DataError(
            message("The table did not come from a workbook, so it has no sheet “{name}”.", name=scheme.name),
            message("Test on a file, or in another way."),
        )
    return read_table(own.source.path, scheme.name)


def _kept_from_the_test_rows(model: Model, scheme: Scheme, seed: int, progress: Progress) -> Model:
    data = model.data
    if scheme.marks not in (None, data.marks):
        training = dataset_of(data.table, marks=scheme.marks, seed=data.seed)
    elif scheme.holdout and (scheme.holdout, seed) != (data.holdout, data.seed):
        training = dataset_of(data.table, seed=seed, holdout=scheme.holdout)
    else:
        return model
    return model.method.fit(training, model.settings, progress)


def _other_table(model: Model, table: Table) -> tuple[Table, list[Message]]:
    schema = model.data.schema
    table, notes = matched(table, schema, model.data.table.column(schema.target))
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
    if blank := int(table.column(schema.target).gaps.sum()):
        notes.append(
            counted(
                "One row to test on has no answer, and is left out.",
                "{n} rows to test on have no answer, and are left out.",
                blank,
            )
        )
    return table, notes


def _rows_to_test(model: Model, scheme: Scheme, table: Table) -> Ints:
    if scheme.way is Way.TRAINING:
        return model.data.rows
    target = table.column(model.data.schema.target)
    rows = np.flatnonzero(~target.gaps) if scheme.has_its_own_table else model.data.test_rows
    if len(rows):
        return rows
    if scheme.marks:
        raise DataError(
            message("No row with an answer is marked as test in “{name}”.", name=scheme.marks),
            message("Mark some rows as test, or choose another way to test."),
        )
    raise _nothing_to_test()


def _nothing_to_test() -> DataError:
    return DataError(
        message("No row with an answer is left to test."), message("Choose another way to test.")
    )


def _in_turns(
    model: Model, scheme: Scheme, seed: int, labels: tuple[str, ...], progress: Progress
) -> tuple[Trial, Trial | None]:
    """Each row is answered by a model that was trained and pruned without it, and by that one unpruned."""
    given, trials, unpruned = given_to(model), [], []
    count = count_of_turns(scheme, len(given))
    for place, turn in enumerate(turns_of(scheme, given, seed)):
        if len(turn.tested):
            own = part(progress, place / count, (place + 1) / count)
            fitted = turn.fit(model, part(own, 0, 0.9))
            trials.append(Trial.of(fitted, given.table, turn.tested, labels, place, part(own, 0.9, 1)))
            if full := unpruned_model(fitted):
                unpruned.append(Trial.of(full, given.table, turn.tested, labels, place))
    if not trials:
        raise _nothing_to_test()
    return Trial.joined(trials), Trial.joined(unpruned) if unpruned else None


def _guessed(trial: Trial, known: NDArray[Any]) -> Trial:
    if not trial.labels:
        return replace(trial, predicted=np.full(len(trial), known.mean()))
    shares = np.bincount(known, minlength=len(trial.labels)) / len(known)
    commonest = known[np.argmax(shares[known])]  # of equals, the first in the table
    probabilities = np.broadcast_to(shares, trial.probabilities.shape)
    return replace(trial, predicted=np.full(len(trial), commonest), probabilities=probabilities)
