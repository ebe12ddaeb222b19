"""Validation schemes, which say which rows train a model and which test it."""

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from engine.errors import DataError
from engine.formatting import format_exact
from engine.messages import Message, counted, message
from engine.preprocessing.holdout import Holdout

DEFAULT_RESAMPLES = 10
DEFAULT_HOLDOUT_SHARE = 0.3
_SHARE_PATTERN = r"0?\.[0-9]*[1-9][0-9]*"


class ValidationKind(StrEnum):
    """A kind of validation. The values are the words used on the command line and in project files."""

    TRAINING = "training"
    HOLDOUT = "holdout"
    TIME = "time"  # the latest rows are held out
    K_FOLD = "cv"
    UNSHUFFLED_K_FOLD = "blocks"  # folds of neighbouring rows, unshuffled
    LEAVE_ONE_OUT = "loo"
    BOOTSTRAP = "bootstrap"
    COLUMN = "column"
    SHEET = "sheet"
    FILE = "file"


@dataclass(frozen=True)
class ValidationScheme:
    """A kind of validation with its parameter. `parse` and `str` convert it from and to text."""

    kind: ValidationKind = ValidationKind.K_FOLD
    size: float = 10  # folds, resamples, or the rows held out: a share if it is below 1
    name: str = ""  # of the column, sheet or file

    @classmethod
    def parse(cls, text: str) -> "ValidationScheme":
        """Return the scheme written as in `SCHEME_EXAMPLES`, or raise a DataError."""
        kind, colon, argument = text.partition(":")
        count = int(argument) if re.fullmatch(r"[0-9]{1,7}", argument) else 0
        if kind in (ValidationKind.TRAINING, ValidationKind.LEAVE_ONE_OUT) and not colon:
            return cls(ValidationKind(kind), 0)
        if kind in (ValidationKind.K_FOLD, ValidationKind.UNSHUFFLED_K_FOLD) and count >= 2:
            return cls(ValidationKind(kind), count)
        if kind == ValidationKind.BOOTSTRAP and (count or not colon):
            return cls(ValidationKind.BOOTSTRAP, count or DEFAULT_RESAMPLES)
        if kind == ValidationKind.HOLDOUT and (count or re.fullmatch(_SHARE_PATTERN, argument)):
            return cls(ValidationKind.HOLDOUT, float(argument))
        if kind == ValidationKind.TIME and (
            match := re.fullmatch(f"(.+?)(?::({_SHARE_PATTERN}|[1-9][0-9]{{0,6}}))?", argument)
        ):
            return cls(ValidationKind.TIME, float(match[2] or DEFAULT_HOLDOUT_SHARE), match[1])
        if kind in (ValidationKind.COLUMN, ValidationKind.SHEET, ValidationKind.FILE) and argument:
            return cls(ValidationKind(kind), 0, argument)
        raise DataError(
            message("“{text}” is not a way to test.", text=text),
            message("Give one of {ways}.", ways=SCHEME_EXAMPLES),
        )

    @classmethod
    def from_split_column(cls, column: str) -> "ValidationScheme":
        return cls(ValidationKind.COLUMN, 0, column)

    @classmethod
    def from_holdout(cls, holdout: Holdout) -> "ValidationScheme":
        if holdout.time_column is None:
            return cls(ValidationKind.HOLDOUT, holdout.size)
        return cls(ValidationKind.TIME, holdout.size, holdout.time_column)

    def __str__(self) -> str:
        if self.kind is ValidationKind.TIME and (self.size != DEFAULT_HOLDOUT_SHARE or ":" in self.name):
            return f"{self.kind}:{self.name}:{format_exact(self.size)}"
        if self.name:
            return f"{self.kind}:{self.name}"
        is_default_bootstrap = self.kind is ValidationKind.BOOTSTRAP and self.size == DEFAULT_RESAMPLES
        if is_default_bootstrap or not self.size:
            return str(self.kind)
        return f"{self.kind}:{format_exact(self.size)}"

    @property
    def split_column(self) -> str | None:
        """The name of the column that labels each row as training or test, if the scheme uses one."""
        return self.name if self.kind is ValidationKind.COLUMN else None

    @property
    def holdout(self) -> Holdout | None:
        """The random or the latest rows that are held out, if the scheme is of such a kind."""
        if self.kind is ValidationKind.TIME:
            return Holdout(self.size, self.name)
        return Holdout(self.size) if self.kind is ValidationKind.HOLDOUT else None

    @property
    def refits(self) -> bool:
        """Whether a model is fitted for each fold or sample, to stand in for the one that is evaluated."""
        return self.kind in (
            ValidationKind.K_FOLD,
            ValidationKind.UNSHUFFLED_K_FOLD,
            ValidationKind.LEAVE_ONE_OUT,
            ValidationKind.BOOTSTRAP,
        )

    @property
    def uses_test_table(self) -> bool:
        """Whether the test rows come from another sheet or file."""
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
            ValidationKind.TIME: message("The latest rows by “{name}”", name=self.name),
            ValidationKind.K_FOLD: message("{folds}-fold cross-validation", folds=count),
            ValidationKind.UNSHUFFLED_K_FOLD: message("{folds} folds in the table’s order", folds=count),
            ValidationKind.LEAVE_ONE_OUT: message("Leave one out"),
            ValidationKind.BOOTSTRAP: counted("Bootstrap, one sample", "Bootstrap, {n} samples", count),
            ValidationKind.COLUMN: message("Rows marked test in “{name}”", name=self.name),
            ValidationKind.SHEET: message("The sheet “{name}”", name=self.name),
            ValidationKind.FILE: message("The file “{name}”", name=Path(self.name).name),
        }[self.kind]

    def with_max_folds(self, max_folds: int) -> "ValidationScheme":
        """Return the scheme with no more folds than this, which is the number of rows or of their groups."""
        if self.kind in (ValidationKind.K_FOLD, ValidationKind.UNSHUFFLED_K_FOLD):
            return ValidationScheme(self.kind, min(self.size, max_folds))
        return self


TRAINING_ROWS_SCHEME = ValidationScheme(ValidationKind.TRAINING, 0)
SCHEME_EXAMPLES = (
    "training, holdout:0.3, cv:10, blocks:10, loo, bootstrap, time:NAME, column:NAME, sheet:NAME, file:PATH"
)
