"""How well a method does, beside the guess that ignores the inputs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ints
from engine.errors import DataError
from engine.evaluation.metrics import ACCURACY, R_SQUARED, Metric
from engine.evaluation.scheme import Scheme
from engine.features.dataset import Dataset, dataset_of, usable_target
from engine.messages import Message, counted, message, quoted
from engine.methods.model import Model
from engine.progress import Progress, part, unwatched
from engine.sampling.folds import require_usable, stratified_folds
from engine.table.marks import is_test
from engine.table.table import Table


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Its public face is `scheme`, `baseline`, and `accuracy` or `r2`, each with a `training_` twin."""

    scheme: str
    metric: Metric
    score: float
    baseline: float  # the score of always guessing the training rows' commonest class, or their mean
    training_score: float
    seed: int
    rows: Ints  # those that were tested, as places in the table
    predicted: NDArray[Any]  # their answers: numbers, or places among the target column's labels
    chose_the_pruning: bool  # whether the tested rows had a say in the model
    notes: tuple[Message, ...]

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
    def title(self) -> Message:
        title = Scheme.parse(self.scheme).title
        if self.chose_the_pruning:
            return message("{rows}, which also chose the pruning", rows=title)
        return title


def evaluate(
    model: Model, test: str = "cv:10", *, seed: int = 0, progress: Progress = unwatched
) -> Evaluation:
    """Test the model's method and settings on the model's own table."""
    require_usable(seed)
    asked = Scheme.parse(test)
    if asked.marks not in (None, model.data.marks):
        training = dataset_of(model.data.table, marks=asked.marks, seed=model.data.seed)
        model = model.method.fit(training, model.settings, progress)
    data, scheme = model.data, asked.for_rows(len(model.given_rows))
    metric, actual = ACCURACY if model.classes else R_SQUARED, data.table.column(data.schema.target).values
    rows, predicted = data.rows, _answers(model, data.rows)
    training_score = metric.of(predicted, actual[rows])
    notes: list[Message] = []
    if scheme.marks:
        rows = _test_rows(data.table, scheme.marks)
        predicted = _answers(model, rows)
        notes += data.schema.notes_on_new_values(data.table, rows)
    elif scheme.folds:
        given = data.on_rows(model.given_rows) if len(model.given_rows) > len(data) else data
        fold = stratified_folds(given.strata, scheme.folds, seed)
        rows, predicted = given.rows, _cross_validated(model, given, fold, progress)
        notes += _notes_on_folds(given, asked, scheme.folds)
    if chose_the_pruning := bool(scheme.marks and np.isin(rows, model.validation_rows).any()):
        notes.append(message("The test rows also chose the pruning, so the score is likely to be too high."))
    if scheme.folds and model.settings != model.settings.without_records():
        notes.append(
            message("Choices by hand were made with the tested rows in view, so the score may be too high.")
        )
    guess = data.class_places[np.bincount(data.y).argmax()] if model.classes else data.y.mean()
    score, baseline = (metric.of(answers, actual[rows]) for answers in (predicted, np.array([guess])))
    return Evaluation(
        str(scheme),
        metric,
        score,
        baseline,
        training_score,
        seed,
        rows,
        predicted,
        chose_the_pruning,
        tuple(notes),
    )


def _answers(model: Model, rows: Ints) -> NDArray[Any]:
    data = model.data
    x = data.x if rows is data.rows else data.schema.encode(data.table, rows)
    return np.array(data.class_places)[model.decide(x)] if model.classes else model.estimate(x)


def _test_rows(table: Table, marks: str) -> Ints:
    rows = np.flatnonzero(is_test(table.column(marks)) & ~usable_target(table).gaps)
    if not len(rows):
        raise DataError(
            message("No row with an answer is marked as test in “{name}”.", name=marks),
            message("Mark some rows as test, or choose another way to test."),
        )
    return rows


def _cross_validated(model: Model, data: Dataset, fold: Ints, progress: Progress) -> NDArray[Any]:
    """The answer for each row, from a model trained, and pruned, on the other folds alone."""
    folds, predicted = int(fold.max()) + 1, np.empty_like(data.y)
    for turn in range(folds):
        tested = fold == turn
        training = dataset_of(data.table, data.rows[~tested], data.marks, data.seed)
        fitted = model.method.fit(training, model.settings, part(progress, turn / folds, (turn + 1) / folds))
        predicted[tested] = _answers(fitted, data.rows[tested])
    return predicted


def _notes_on_folds(data: Dataset, asked: Scheme, folds: int) -> list[Message]:
    if folds != asked.folds:
        return [
            message("There are only {rows} rows, so each is tested in a fold of its own.", rows=len(data))
        ]
    # With a table this small every class is rare, and saying so would tell nobody anything.
    rare = [name for place, name in enumerate(data.schema.classes) if (data.y == place).sum() < folds]
    if not rare or len(rare) == len(data.schema.classes):
        return []
    return [
        counted(
            "The class {names} has fewer rows than there are folds, so its score is uncertain.",
            "The classes {names} have fewer rows than there are folds, so their scores are uncertain.",
            len(rare),
            names=quoted(rare),
        )
    ]
