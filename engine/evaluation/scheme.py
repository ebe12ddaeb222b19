"""Which rows train a model and which test it."""

import re
from dataclasses import dataclass

from engine.errors import DataError
from engine.messages import Message, message


@dataclass(frozen=True)
class Scheme:
    """With neither folds nor marks, the training rows themselves are tested."""

    folds: int | None = 10
    marks: str | None = None  # the column that marks rows as train or test

    @classmethod
    def parse(cls, text: str) -> "Scheme":
        if text == "training":
            return cls(None)
        if (folds := re.fullmatch(r"cv:([0-9]{1,7})", text)) and int(folds[1]) >= 2:
            return cls(int(folds[1]))
        if marks := re.fullmatch(r"column:(.+)", text):
            return cls(None, marks[1])
        raise DataError(
            message("“{text}” is not a way to test.", text=text),
            message(
                "Give “training”, “cv:10” for cross-validation with 10 folds (2 or more), "
                "or “column:NAME” for the rows that a column marks as test."
            ),
        )

    def __str__(self) -> str:
        return f"column:{self.marks}" if self.marks else f"cv:{self.folds}" if self.folds else "training"

    @property
    def title(self) -> Message:
        if self.marks:
            return message("Rows marked test in “{name}”", name=self.marks)
        if self.folds:
            return message("{folds}-fold cross-validation", folds=self.folds)
        return message("Training rows")

    def for_rows(self, rows: int) -> "Scheme":
        """There cannot be more folds than rows."""
        return self if self.folds is None else Scheme(min(self.folds, rows))
