"""What the row headings say of each row's part in the test."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.arrays import IntArray
from engine.data.split_column import find_split_column, mask_test_rows
from engine.evaluation.folds import label_rows_by_fold
from engine.messages import Message, _, message
from gui.state.session import Session

SplitAssignment = tuple[list[Message | None], IntArray]


class RowSplitLabels(QObject):
    """Test rows always say so. Folds, which every row has, are named only on request."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self.shows_folds = session, False
        self._parts: SplitAssignment | None = None
        self._made_for: object = None
        session.document.changed.connect(self._catch_up)

    def header_text(self, row: int) -> str:
        names, places = self._parts or ([], np.empty(0, np.intp))
        part = names[places[row]] if row < len(places) else None
        return _("{part} · {row}", part=part, row=str(row + 1)) if part else str(row + 1)

    def show_folds(self, is_wanted: bool) -> None:
        self.shows_folds = is_wanted
        self._catch_up()

    def _catch_up(self) -> None:
        project, jobs = self._session.document.project, self._session.jobs
        if (wanted := (project.table, project.scheme, project.seed, self.shows_folds)) == self._made_for:
            return
        self._made_for = wanted
        jobs.discard("row parts")
        if self.shows_folds and project.scheme.refits:
            jobs.start(
                "row parts",
                lambda progress: label_rows_by_fold(project.scheme, project.build_dataset(), project.seed),
                self._show,
                lambda problem: self._show(None),
            )
            return
        marks, places = find_split_column(project.table), np.zeros(len(project.table), np.intp)
        places[project.test_rows() if project.scheme.holdout or marks is None else mask_test_rows(marks)] = 1
        self._show(([None, message("test")], places) if places.any() else None)

    def _show(self, parts: SplitAssignment | None) -> None:
        if parts or self._parts:
            self._parts = parts
            self.changed.emit()
