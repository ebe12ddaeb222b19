"""Which rows train a model and which test it."""

import re
from dataclasses import dataclass

import numpy as np

from engine.arrays import Ints
from engine.errors import DataError
from engine.messages import Message, message
from engine.sampling.folds import stratified_folds


@dataclass(frozen=True)
class Scheme:
    folds: int | None = 10  # None tests on the training rows themselves

    @classmethod
    def parse(cls, text: str) -> "Scheme":
        if text == "training":
            return cls(None)
        if (folds := re.fullmatch(r"cv:([0-9]{1,7})", text)) and int(folds[1]) >= 2:
            return cls(int(folds[1]))
        raise DataError(
            message("“{text}” is not a way to test.", text=text),
            message("Give “training”, or “cv:10” for cross-validation with 10 folds (2 or more)."),
        )

    def __str__(self) -> str:
        return "training" if self.folds is None else f"cv:{self.folds}"

    @property
    def title(self) -> Message:
        if self.folds is None:
            return message("Training rows")
        return message("{folds}-fold cross-validation", folds=self.folds)

    def for_rows(self, rows: int) -> "Scheme":
        """There cannot be more folds than rows."""
        return self if self.folds is None else Scheme(min(self.folds, rows))

    def folds_of(self, classes: Ints, seed: int) -> Ints:
        """The round in which each row is tested."""
        return (
            np.zeros(len(classes), np.intp)
            if self.folds is None
            else stratified_folds(classes, self.folds, seed)
        )
