"""Which rows train a model and which test it."""

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from engine.errors import DataError
from engine.formatting import format_exact
from engine.messages import Message, counted, message

DEFAULT_RESAMPLES = 10


class ValidationKind(StrEnum):
    """The words are those of the command line and the project file."""

    TRAINING = "training"
    HOLDOUT = "holdout"
    K_FOLD = "cv"
    UNSHUFFLED_K_FOLD = "blocks"  # folds of neighbouring rows, unshuffled
    LEAVE_ONE_OUT = "loo"
    BOOTSTRAP = "bootstrap"
    COLUMN = "column"
    SHEET = "sheet"
    FILE = "file"


@dataclass(frozen=True)
class ValidationScheme:
    kind: ValidationKind = ValidationKind.K_FOLD
    size: float = 10  # folds, resamples, or the rows held out: a share if it is below 1
    name: str = ""  # of the column, sheet or file

    @classmethod
    def parse(cls, text: str) -> "ValidationScheme":
        word, colon, rest = text.partition(":")
        whole = int(rest) if re.fullmatch(r"[0-9]{1,7}", rest) else 0
        if word in (ValidationKind.TRAINING, ValidationKind.LEAVE_ONE_OUT) and not colon:
            return cls(ValidationKind(word), 0)
        if word in (ValidationKind.K_FOLD, ValidationKind.UNSHUFFLED_K_FOLD) and whole >= 2:
            return cls(ValidationKind(word), whole)
        if word == ValidationKind.BOOTSTRAP and (whole or not colon):
            return cls(ValidationKind.BOOTSTRAP, whole or DEFAULT_RESAMPLES)
        if word == ValidationKind.HOLDOUT and (whole or re.fullmatch(r"0?\.[0-9]*[1-9][0-9]*", rest)):
            return cls(ValidationKind.HOLDOUT, float(rest))
        if word in (ValidationKind.COLUMN, ValidationKind.SHEET, ValidationKind.FILE) and rest:
            return cls(ValidationKind(word), 0, rest)
        raise DataError(
            message("“{text}” is not a way to test.", text=text),
            message("Give one of {ways}.", ways=SCHEME_EXAMPLES),
        )

    @classmethod
    def from_split_column(cls, column: str) -> "ValidationScheme":
        return cls(ValidationKind.COLUMN, 0, column)

    def __str__(self) -> str:
        is_usual = self.kind is ValidationKind.BOOTSTRAP and self.size == DEFAULT_RESAMPLES
        detail = self.name or ("" if is_usual or not self.size else format_exact(self.size))
        return f"{self.kind}:{detail}" if detail else str(self.kind)

    @property
    def split_column(self) -> str | None:
        return self.name if self.kind is ValidationKind.COLUMN else None

    @property
    def holdout(self) -> float:
        return self.size if self.kind is ValidationKind.HOLDOUT else 0

    @property
    def refits(self) -> bool:
        """Whether other models, trained in the same way, stand in for the one that is judged."""
        return self.kind in (
            ValidationKind.K_FOLD,
            ValidationKind.UNSHUFFLED_K_FOLD,
            ValidationKind.LEAVE_ONE_OUT,
            ValidationKind.BOOTSTRAP,
        )

    @property
    def uses_test_table(self) -> bool:
        return self.kind in (ValidationKind.SHEET, ValidationKind.FILE)

    @property
    def title(self) -> Message:
        count = int(self.size)
        held_out = (
            counted("One row held out", "{n} rows held out", count)
            if count
            else message("{share}% held out", share=format_exact(round(100 * self.size, 6)))
        )
        return {
            ValidationKind.TRAINING: message("Training rows"),
            ValidationKind.HOLDOUT: held_out,
            ValidationKind.K_FOLD: message("{folds}-fold cross-validation", folds=count),
            ValidationKind.UNSHUFFLED_K_FOLD: message("{folds} folds in the table’s order", folds=count),
            ValidationKind.LEAVE_ONE_OUT: message("Leave one out"),
            ValidationKind.BOOTSTRAP: counted("Bootstrap, one sample", "Bootstrap, {n} samples", count),
            ValidationKind.COLUMN: message("Rows marked test in “{name}”", name=self.name),
            ValidationKind.SHEET: message("The sheet “{name}”", name=self.name),
            ValidationKind.FILE: message("The file “{name}”", name=Path(self.name).name),
        }[self.kind]

    def limited_to_rows(self, rows: int) -> "ValidationScheme":
        """There cannot be more folds than rows."""
        return (
            ValidationScheme(self.kind, min(self.size, rows))
            if self.kind in (ValidationKind.K_FOLD, ValidationKind.UNSHUFFLED_K_FOLD)
            else self
        )


TRAINING_ROWS_SCHEME = ValidationScheme(ValidationKind.TRAINING, 0)
SCHEME_EXAMPLES = (
    "training, holdout:0.3, cv:10, blocks:10, loo, bootstrap, column:NAME, sheet:NAME, file:PATH"
)
