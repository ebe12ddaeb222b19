"""What a student has before them: the task, the tree so far, and the table."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from engine.classroom.exercise import Exercise
from engine.messages import _
from engine.working.step import Step
from gui.look import theme
from gui.text_table import TextTable
from gui.tree.drawing import TreeDrawing
from gui.tree.view import TreeView
from gui.widgets import column, label, stack_in

_MOST_TIPS = 24


class Givens(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._task, self._case = label(wraps=True), label(wraps=True, bold=True)
        self.tree = TreeView(has_tooltips=False)  # they would tell the counts that are asked for
        self._table = TextTable(_("The exercise’s table"))
        self.tree.setAccessibleName(_("The tree so far"))
        self._table.setTabKeyNavigation(False)
        self._table.verticalHeader().setMinimumSectionSize(1)
        self._table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 3)
        self._split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._split.addWidget(self.tree)
        self._split.addWidget(column(self._table, margins=(10, 2)))
        words = column(self._task, self._case, look="bar", margins=(14, 8))
        stack_in(self, words, self._split, grows=self._split)

    def begin(self, exercise: Exercise) -> None:
        self._exercise = exercise
        self._split.setSizes([1000, 1100 if exercise.lesson.given_stage is None else 400])
        self._task.setText(exercise.task.text())
        self._case.setText(str(exercise.case_sentence or ""))
        self._case.setVisible(exercise.case_sentence is not None)

    def show_step(self, step: Step | None, stage: int | None) -> None:
        """The rows that the step is about are bold, and the others follow them."""
        exercise = self._exercise
        diagram = exercise.tree_at(stage)
        self.tree.setVisible(diagram is not None)
        self.tree.show_tree(TreeDrawing(diagram, _MOST_TIPS) if diagram else None)
        self.tree.show_current(diagram.place(step.node) if diagram and step else None)
        headings, *lines = exercise.data_lines()
        is_in = np.isin(exercise.rows, step.rows if step else ())
        marked = 0 if is_in.all() else int(is_in.sum())
        self._table.show_lines(
            [headings, *(lines[place] for place in np.argsort(~is_in, kind="stable"))],
            lambda line, _column: theme().colour("tint") if line < marked else None,
            words=len(headings),
        )
        self._table.scrollToTop()
