"""Which rows train a model and which test it."""

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from engine.digits import plain
from engine.errors import DataError
from engine.messages import Message, counted, message

USUAL_RESAMPLES = 10


class Way(StrEnum):
    """The words are those of the command line and the project file."""

    TRAINING = "training"
    HOLDOUT = "holdout"
    FOLDS = "cv"
    BLOCKS = "blocks"  # folds of neighbouring rows, unshuffled
    LEAVE_ONE_OUT = "loo"
    BOOTSTRAP = "bootstrap"
    COLUMN = "column"
    SHEET = "sheet"
    FILE = "file"


@dataclass(frozen=True)
class Scheme:
    way: Way = Way.FOLDS
    size: float = 10  # folds, resamples, or the rows held out: a share if it is below 1
    name: str = ""  # of the column, sheet or file

    @classmethod
    def parse(cls, text: str) -> "Scheme":
        word, colon, rest = text.partition(":")
        whole = int(rest) if re.fullmatch(r"[0-9]{1,7}", rest) else 0
        if word in (Way.TRAINING, Way.LEAVE_ONE_OUT) and not colon:
            return cls(Way(word), 0)
        if word in (Way.FOLDS, Way.BLOCKS) and whole >= 2:
            return cls(Way(word), whole)
        if word == Way.BOOTSTRAP and (whole or not colon):
            return cls(Way.BOOTSTRAP, whole or USUAL_RESAMPLES)
        if word == Way.HOLDOUT and (whole or re.fullmatch(r"0?\.[0-9]*[1-9][0-9]*", rest)):
            return cls(Way.HOLDOUT, float(rest))
        if word in (Way.COLUMN, Way.SHEET, Way.FILE) and rest:
            return cls(Way(word), 0, rest)
        raise DataError(
            message("“{text}” is not a way to test.", text=text),
            message("Give one of {ways}.", ways=EXAMPLES),
        )

    @classmethod
    def marked(cls, column: str) -> "Scheme":
        return cls(Way.COLUMN, 0, column)

    def __str__(self) -> str:
        is_usual = self.way is Way.BOOTSTRAP and self.size == USUAL_RESAMPLES
        detail = self.name or ("" if is_usual or not self.size else plain(self.size))
        return f"{self.way}:{detail}" if detail else str(self.way)

    @property
    def marks(self) -> str | None:
        return self.name if self.way is Way.COLUMN else None

    @property
    def holdout(self) -> float:
        return self.size if self.way is Way.HOLDOUT else 0

    @property
    def retrains(self) -> bool:
        """Whether other models, trained in the same way, stand in for the one that is judged."""
        return self.way in (Way.FOLDS, Way.BLOCKS, Way.LEAVE_ONE_OUT, Way.BOOTSTRAP)

    @property
    def has_its_own_table(self) -> bool:
        return self.way in (Way.SHEET, Way.FILE)

    @property
    def title(self) -> Message:
        count = int(self.size)
        held_out = (
            counted("One row held out", "{n} rows held out", count)
            if count
            else message("{share}% held out", share=plain(round(100 * self.size, 6)))
        )
        return {
            Way.TRAINING: message("Training rows"),
            Way.HOLDOUT: held_out,
            Way.FOLDS: message("{folds}-fold cross-validation", folds=count),
            Way.BLOCKS: message("{folds} folds in the table’s order", folds=count),
            Way.LEAVE_ONE_OUT: message("Leave one out"),
            Way.BOOTSTRAP: counted("Bootstrap, one sample", "Bootstrap, {n} samples", count),
            Way.COLUMN: message("Rows marked test in “{name}”", name=self.name),
            Way.SHEET: message("The sheet “{name}”", name=self.name),
            Way.FILE: message("The file “{name}”", name=Path(self.name).name),
        }[self.way]

    def for_rows(self, rows: int) -> "Scheme":
        """There cannot be more folds than rows."""
        return Scheme(self.way, min(self.size, rows)) if self.way in (Way.FOLDS, Way.BLOCKS) else self


ON_TRAINING_ROWS = Scheme(Way.TRAINING, 0)
EXAMPLES = "training, holdout:0.3, cv:10, blocks:10, loo, bootstrap, column:NAME, sheet:NAME, file:PATH"
