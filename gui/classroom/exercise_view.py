"""What a student has before them: the task, the tree so far, and the table."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from engine.classroom.exercise import Exercise
from engine.messages import _
from engine.working.step import Step
from gui.panels.tree.drawing import TreeDrawing
from gui.panels.tree.view import TreeView
from gui.theme.appearance import current_theme
from gui.widgets.factories import make_label, set_vbox_layout, vbox
from gui.widgets.text_table import TextTable

_MOST_TIPS = 24


class ExerciseView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._task, self._case = make_label(wraps=True), make_label(wraps=True, bold=True)
        self.tree_view = TreeView(has_tooltips=False)  # they would tell the counts that are asked for
        self._table = TextTable(_("The exercise’s table"))
        self.tree_view.setAccessibleName(_("The tree so far"))
        self._table.setTabKeyNavigation(False)
        self._table.verticalHeader().setMinimumSectionSize(1)
        self._table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 3)
        self._split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._split.addWidget(self.tree_view)
        self._split.addWidget(vbox(self._table, margins=(10, 2)))
        words = vbox(self._task, self._case, look="bar", margins=(14, 8))
        set_vbox_layout(self, words, self._split, grows=self._split)

    def set_exercise(self, exercise: Exercise) -> None:
        self._exercise = exercise
        self._split.setSizes([1000, 1100 if exercise.lesson.initial_stage is None else 400])
        self._task.setText(exercise.instructions.text())
        self._case.setText(str(exercise.case_sentence or ""))
        self._case.setVisible(exercise.case_sentence is not None)

    def show_step(self, step: Step | None, stage: int | None) -> None:
        """The rows that the step is about are bold, and the others follow them."""
        exercise = self._exercise
        diagram = exercise.tree_at(stage)
        self.tree_view.setVisible(diagram is not None)
        self.tree_view.show_tree(TreeDrawing(diagram, _MOST_TIPS) if diagram else None)
        self.tree_view.show_current(diagram.node_index(step.node) if diagram and step else None)
        headings, *lines = exercise.data_rows()
        is_in = np.isin(exercise.rows, step.rows if step else ())
        marked = 0 if is_in.all() else int(is_in.sum())
        self._table.set_rows(
            [headings, *(lines[place] for place in np.argsort(~is_in, kind="stable"))],
            lambda line, _column: current_theme().colour("tint") if line < marked else None,
            words=len(headings),
        )
        self._table.scrollToTop()
