"""The losses that boosting reduces. Scores are outputs × rows, and each output has its own trees."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray, softmax
from engine.preprocessing.dataset import Dataset


class Loss(ABC):
    """How scores are read as predictions, and how far those are from the truth."""

    @abstractmethod
    def targets(self, y: NDArray[Any]) -> FloatArray:
        """Return what the predictions aim at, as outputs × rows: the number, or 1 and 0 for a class."""

    @abstractmethod
    def initial_scores(self, targets: FloatArray) -> FloatArray:
        """Return the constant score of each output that has the least loss."""

    @abstractmethod
    def predictions(self, scores: FloatArray) -> FloatArray:
        """Return the number or the probability that each score stands for."""

    @abstractmethod
    def weights(self, predictions: FloatArray) -> FloatArray:
        """Return the second derivative of the loss at each prediction."""

    @abstractmethod
    def measure(self, targets: FloatArray, scores: FloatArray) -> float:
        """Return the loss of these rows as users see it: the RMSE, or the mean log loss."""


class SquaredError(Loss):
    """For a number, the score is the prediction itself."""

    def targets(self, y: NDArray[Any]) -> FloatArray:
        return y[None]

    def initial_scores(self, targets: FloatArray) -> FloatArray:
        return np.asarray(targets.mean(axis=1))

    def predictions(self, scores: FloatArray) -> FloatArray:
        return scores

    def weights(self, predictions: FloatArray) -> FloatArray:
        return np.ones_like(predictions)

    def measure(self, targets: FloatArray, scores: FloatArray) -> float:
        return float(np.sqrt(np.mean((targets - scores) ** 2)))


class LogLoss(Loss):
    """The base of the losses for classes."""

    def weights(self, predictions: FloatArray) -> FloatArray:
        return predictions * (1 - predictions)

    @abstractmethod
    def probabilities(self, scores: FloatArray) -> FloatArray:
        """Return the probability of every class, as classes × ..."""


@dataclass(frozen=True)
class BinaryLogLoss(LogLoss):
    """With two classes there is one score: the log-odds of the class `positive`."""

    positive: int

    def targets(self, y: NDArray[Any]) -> FloatArray:
        return np.asarray(y[None] == self.positive, np.float64)

    def initial_scores(self, targets: FloatArray) -> FloatArray:
        return _log_shares(targets) - _log_shares(1 - targets)

    def predictions(self, scores: FloatArray) -> FloatArray:
        with np.errstate(over="ignore"):
            return 1 / (1 + np.exp(-scores))

    def probabilities(self, scores: FloatArray) -> FloatArray:
        return self.predictions(np.concatenate([-scores, scores] if self.positive else [scores, -scores]))

    def measure(self, targets: FloatArray, scores: FloatArray) -> float:
        # This is ln(1 + eᶠ) − y·F, in a form that cannot overflow.
        return float(np.mean(np.log(1 + np.exp(-np.abs(scores))) + np.maximum(scores, 0) - targets * scores))


@dataclass(frozen=True)
class MultinomialLogLoss(LogLoss):
    """Every class has a score, and the probabilities are their softmax."""

    n_classes: int

    def targets(self, y: NDArray[Any]) -> FloatArray:
        return np.asarray(y == np.arange(self.n_classes)[:, None], np.float64)

    def initial_scores(self, targets: FloatArray) -> FloatArray:
        return _log_shares(targets)

    def predictions(self, scores: FloatArray) -> FloatArray:
        return softmax(scores)

    def probabilities(self, scores: FloatArray) -> FloatArray:
        return softmax(scores)

    def measure(self, targets: FloatArray, scores: FloatArray) -> float:
        scores = scores - scores.max(axis=0)
        return float(np.mean(np.log(np.exp(scores).sum(axis=0)) - (targets * scores).sum(axis=0)))


def _log_shares(targets: FloatArray) -> FloatArray:
    """Return the logarithm of each class's share, which stays finite for a class that a subset lacks."""
    return np.asarray(np.log(np.maximum(targets.mean(axis=1), np.finfo(float).eps)))


def choose_loss(data: Dataset) -> Loss:
    """Return the loss for the target.

    With two classes, the score is the log-odds of the class of interest, or else of the rarer class.
    """
    n_classes = len(data.schema.classes)
    if n_classes == 2 and data.class_of_interest:
        return BinaryLogLoss(data.schema.classes.index(data.class_of_interest))
    if n_classes == 2:
        return BinaryLogLoss(int(np.bincount(data.y, minlength=2).argmin()))
    return MultinomialLogLoss(n_classes) if n_classes else SquaredError()
