"""How often a method is right, beside the guess that ignores the inputs."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Ints
from engine.errors import DataError
from engine.evaluation.scheme import Scheme
from engine.features.dataset import Dataset, dataset_of
from engine.messages import Message, counted, message, quoted
from engine.methods.model import Model
from engine.progress import Progress, part, unwatched


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Its public face is `scheme`, `accuracy`, `baseline` and `training_accuracy`."""

    scheme: str
    accuracy: float
    baseline: float  # the accuracy of always guessing the training rows' commonest class
    training_accuracy: float
    seed: int
    predicted: Ints  # for each training row, the class it was given when it was tested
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
    data, asked = model.data, Scheme.parse(test)
    scheme = asked.for_rows(len(data))
    on_training = model.decide(data.x)
    guessed: Ints
    if scheme.folds is None:
        predicted, guessed = on_training, np.full(len(data), np.bincount(data.y).argmax())
    else:
        predicted, guessed = _cross_validated(model, scheme.folds_of(data.y, seed), progress)
    accuracy, baseline, training = (
        float(np.mean(answers == data.y)) for answers in (predicted, guessed, on_training)
    )
    return Evaluation(
        str(scheme), accuracy, baseline, training, seed, predicted, tuple(_notes(data, asked, scheme))
    )


def _cross_validated(model: Model, fold: Ints, progress: Progress) -> tuple[Ints, Ints]:
    """The model's and the majority guess's answer for each row, from the rows of the other folds."""
    data, folds = model.data, int(fold.max()) + 1
    predicted, guessed = np.empty_like(data.y), np.empty_like(data.y)
    for turn in range(folds):
        tested = fold == turn
        training = dataset_of(data.table, data.rows[~tested])
        fitted = model.method.fit(
            model.method, training, model.settings, part(progress, turn / folds, (turn + 1) / folds)
        )
        places = np.array([data.schema.classes.index(name) for name in training.schema.classes])
        predicted[tested] = places[fitted.decide(training.schema.encode(data.table, data.rows[tested]))]
        guessed[tested] = places[np.bincount(training.y).argmax()]
    return predicted, guessed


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
