"""The labels in the row headers that say which rows are test rows, or which fold each is in."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.arrays import IntArray
from engine.data.split_column import find_split_column, mask_test_rows
from engine.errors import DataError
from engine.evaluation.folds import Folds
from engine.messages import Message, _, message
from gui.state.session import Session

# The names of the parts (None for no label), and for each table row an index into those names.
SplitAssignment = tuple[list[Message | None], IntArray]


class RowSplitLabels(QObject):
    """Labels test rows always. Folds, which every row has, are labelled only on request."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.shows_folds = False
        self._had_filter = False
        self._assignment: SplitAssignment | None = None
        self._computed_for: object = None
        session.document.changed.connect(self._refresh)

    def header_text(self, row: int) -> str:
        """Return the header of a table row: its number from 1, after its label if it has one."""
        names, codes = self._assignment or ([], np.empty(0, np.intp))
        part = names[codes[row]] if row < len(codes) else None
        is_kept = self._session.document.table.is_kept
        if is_kept is not None and row < len(is_kept) and not is_kept[row]:
            part = message("not used")
        return _("{part} · {row}", part=part, row=str(row + 1)) if part else str(row + 1)

    def show_folds(self, is_shown: bool) -> None:
        self.shows_folds = is_shown
        self._refresh()

    def _refresh(self) -> None:
        project = self._session.document.project
        jobs = self._session.jobs
        inputs = (project.table, project.scheme, project.seed, self.shows_folds)
        if inputs == self._computed_for:
            return
        self._computed_for = inputs
        jobs.discard("row parts")
        if project.table.is_kept is not None or self._had_filter:
            self.changed.emit()
        self._had_filter = project.table.is_kept is not None
        if self.shows_folds and project.scheme.refits:
            jobs.start(
                "row parts",
                lambda progress: Folds(project.scheme, project.build_dataset(), project.seed).label_rows(),
                self._set_assignment,
                lambda error: self._set_assignment(None),
            )
            return
        split_column = find_split_column(project.table)
        codes = np.zeros(len(project.table), np.intp)
        if project.scheme.holdout or split_column is None:
            with suppress(DataError):  # the Models panel says what is wrong with the counts
                codes[project.test_rows()] = 1
        else:
            codes[mask_test_rows(split_column)] = 1
        self._set_assignment(([None, message("test")], codes) if codes.any() else None)

    def _set_assignment(self, assignment: SplitAssignment | None) -> None:
        if assignment or self._assignment:
            self._assignment = assignment
            self.changed.emit()
