"""How often a method is right, beside the guess that ignores the inputs."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Ints
from engine.errors import DataError
from engine.evaluation.scheme import Scheme
from engine.features.dataset import Dataset, dataset_of, usable_target
from engine.messages import Message, counted, message, quoted
from engine.methods.model import Model
from engine.progress import Progress, part, unwatched
from engine.sampling.folds import stratified_folds
from engine.table.marks import is_test
from engine.table.table import Table


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Its public face is `scheme`, `accuracy`, `baseline` and `training_accuracy`."""

    scheme: str
    accuracy: float
    baseline: float  # the accuracy of always guessing the training rows' commonest class
    training_accuracy: float
    seed: int
    rows: Ints  # those that were tested, as places in the table
    predicted: Ints  # their answers, as places among the target column's labels
    notes: tuple[Message, ...]

    @property
    def title(self) -> Message:
        return Scheme.parse(self.scheme).title


def evaluate(
    model: Model, test: str = "cv:10", *, seed: int = 0, progress: Progress = unwatched
) -> Evaluation:
    """Test the model's method and settings on the model's own table."""
    if seed < 0:
        raise DataError(message("The seed cannot be negative."), message("Give a whole number from 0 up."))
    asked = Scheme.parse(test)
    if asked.marks not in (None, model.data.marks):
        model = _fitted(model, dataset_of(model.data.table, marks=asked.marks), progress)
    data = model.data
    scheme, actual = asked.for_rows(len(data)), data.table.column(data.schema.target).values
    rows, predicted = data.rows, _answers(model, data.rows)
    training_accuracy = float(np.mean(predicted == actual[rows]))
    if scheme.marks:
        rows = _test_rows(data.table, scheme.marks)
        predicted = _answers(model, rows)
    elif scheme.folds:
        predicted = _cross_validated(model, stratified_folds(data.y, scheme.folds, seed), progress)
    commonest = data.class_places[np.bincount(data.y).argmax()]
    accuracy, baseline = (float(np.mean(answers == actual[rows])) for answers in (predicted, commonest))
    notes = tuple(_notes(data, asked, scheme))
    return Evaluation(str(scheme), accuracy, baseline, training_accuracy, seed, rows, predicted, notes)


def _fitted(like: Model, data: Dataset, progress: Progress) -> Model:
    return like.method.fit(like.method, data, like.settings, progress)


def _answers(model: Model, rows: Ints) -> Ints:
    data = model.data
    x = data.x if rows is data.rows else data.schema.encode(data.table, rows)
    return np.array(data.class_places)[model.decide(x)]


def _test_rows(table: Table, marks: str) -> Ints:
    rows = np.flatnonzero(is_test(table.column(marks)) & ~usable_target(table).gaps)
    if not len(rows):
        raise DataError(
            message("No row with a class is marked as test in “{name}”.", name=marks),
            message("Mark some rows as test, or choose another way to test."),
        )
    return rows


def _cross_validated(model: Model, fold: Ints, progress: Progress) -> Ints:
    """The answer for each row, from a model trained on the other folds."""
    data, folds = model.data, int(fold.max()) + 1
    predicted = np.empty_like(data.y)
    for turn in range(folds):
        tested = fold == turn
        training = dataset_of(data.table, data.rows[~tested], data.marks)
        fitted = _fitted(model, training, part(progress, turn / folds, (turn + 1) / folds))
        predicted[tested] = _answers(fitted, data.rows[tested])
    return predicted


def _notes(data: Dataset, asked: Scheme, scheme: Scheme) -> list[Message]:
    if scheme.folds is None:
        return []
    if scheme != asked:
        return [
            message("There are only {rows} rows, so each is tested in a fold of its own.", rows=len(data))
        ]
    # With a table this small every class is rare, and saying so would tell nobody anything.
    sizes = np.bincount(data.y)
    rare = [name for name, size in zip(data.schema.classes, sizes, strict=True) if size < scheme.folds]
    if not rare or len(rare) == len(sizes):
        return []
    return [
        counted(
            "The class {names} has fewer rows than there are folds, so its score is uncertain.",
            "The classes {names} have fewer rows than there are folds, so their scores are uncertain.",
            len(rare),
            names=quoted(rare),
        )
    ]
