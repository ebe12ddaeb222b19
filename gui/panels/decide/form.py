"""The fields in which the project's decision is typed."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QLineEdit, QWidget

from engine.data.class_balance import count_classes, find_positive_class
from engine.errors import DataError
from engine.formatting import format_exact, format_percent
from engine.messages import _, message
from engine.models.decision import CostMatrix, Costs, Decision
from gui.panels.decide.cost_matrix_dialog import MAX_MATRIX_CLASSES, CostMatrixDialog
from gui.state.session import Session
from gui.widgets.brief_label import BriefLabel
from gui.widgets.factories import (
    STRETCH,
    hbox,
    make_button,
    make_label,
    make_line_edit,
    make_link_button,
    set_vbox_layout,
    vbox,
)
from gui.widgets.form_dialog import parse_number

_FIELD_PADDING = 10  # pixels


class DecisionForm(QWidget):
    """Changes the decision as soon as a field is left, or says why what is typed cannot be used."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._commits: list[Callable[[], None]] = []
        self._boxes: list[QWidget] = []
        self._missed = self._add_field(
            _("A miss costs"),
            _("What it costs not to flag a row of the class that you look for."),
            partial(_with_cost, "missed"),
        )
        self._false_alarm = self._add_field(
            _("A false alarm costs"),
            _("What it costs to flag a row of another class."),
            partial(_with_cost, "false_alarm"),
        )
        self._capacity = self._add_field(
            _("Capacity"), _("The most rows that you can act on."), _with_capacity
        )
        self._cutoff = self._add_field(
            _("Cut-off"), _("The probability from which a row is flagged, such as 20% or 0.2."), _with_cutoff
        )
        self._capacity.setPlaceholderText(_("No limit"))
        for field, longest_text in ((self._capacity, _("No limit")), (self._cutoff, "99.9%")):
            field.setMinimumWidth(self.fontMetrics().horizontalAdvance(longest_text) + _FIELD_PADDING)
        self._matrix = make_button(_("A cost for each error…"), self._edit_matrix)
        self._clear = make_link_button(_("Clear"), lambda: session.change_decision(Decision()))
        self._class_label = BriefLabel("muted", scale=0.92)
        self._error = BriefLabel("fault", margins=(8, 0))
        buttons = vbox(STRETCH, hbox(self._matrix, STRETCH, self._clear, spacing=0))
        self._field_row = hbox(*self._boxes)
        fields = QWidget()
        self._layout = QBoxLayout(QBoxLayout.Direction.LeftToRight, fields)
        self._layout.setContentsMargins(8, 4, 8, 4)
        self._layout.setSpacing(4)
        self._layout.addWidget(self._field_row, alignment=Qt.AlignmentFlag.AlignLeft)
        self._layout.addWidget(buttons, 1)
        set_vbox_layout(self, self._class_label, fields, self._error)
        session.document.changed.connect(self._refresh)
        session.selection.result_changed.connect(self._show_implied_cutoff)
        session.document.commit_edits_requested.connect(self.commit)

    def commit(self) -> None:
        """Apply whatever has been typed and not yet entered."""
        for commit in self._commits:
            commit()

    def _add_field(
        self, name: str, explanation: str, change: Callable[[Decision, float | None], Decision]
    ) -> QLineEdit:
        field = make_line_edit(name)
        field.setToolTip(explanation)
        field.setMaximumWidth(7 * self.fontMetrics().height())

        def commit() -> None:
            if not field.isModified():
                return
            field.setModified(False)
            try:
                number = parse_number(field.text()) if field.text().strip() else None
                decision = change(self._session.document.project.decision, number)
            except DataError as error:
                self._error.set_texts(str(error))
            else:
                self._session.change_decision(decision)
                self._refresh()

        field.editingFinished.connect(commit)
        field.returnPressed.connect(lambda: self.window().setFocus())  # so that Ctrl+Z undoes the change
        self._commits.append(commit)
        self._boxes.append(vbox(make_label(name, "muted", scale=0.92), field, spacing=1))
        return field

    def _refresh(self) -> None:
        project = self._session.document.project
        decision = project.decision
        costs = decision.costs if isinstance(decision.costs, Costs) else None
        texts = {
            self._missed: format_exact(costs.missed) if costs else "",
            self._false_alarm: format_exact(costs.false_alarm) if costs else "",
            self._capacity: str(decision.capacity or ""),
            self._cutoff: ""
            if decision.cutoff is None
            else format_exact(round(100 * decision.cutoff, 10)) + "%",
        }
        for field, text in texts.items():
            if not field.isModified():
                field.setText(text)
        self._missed.setPlaceholderText("1")
        self._false_alarm.setPlaceholderText("1")
        self._show_implied_cutoff()
        has_cutoff = find_positive_class(project.table) is not None and not isinstance(
            decision.costs, CostMatrix
        )
        explanation = _(
            "Rows are flagged as “{name}”. A miss is such a row that is not flagged.",
            name=find_positive_class(project.table),
        )
        self._class_label.set_texts(explanation if has_cutoff else "", brief="")
        self._field_row.setVisible(has_cutoff)
        self._matrix.setVisible(
            2 < len(count_classes(project.table)) <= MAX_MATRIX_CLASSES
            or isinstance(decision.costs, CostMatrix)
        )
        is_crowded = has_cutoff and not self._matrix.isHidden()  # one line would not fit a small screen
        direction = QBoxLayout.Direction
        self._layout.setDirection(direction.TopToBottom if is_crowded else direction.LeftToRight)
        self._clear.setEnabled(bool(decision))
        self._error.set_texts("")

    def _show_implied_cutoff(self) -> None:
        """Show the cut-off that the costs give the chosen model, as long as none is typed."""
        evaluation = self._session.selection.result.evaluation
        decision = evaluation.decision if evaluation else Decision()
        self._cutoff.setPlaceholderText(
            format_percent(decision.min_probability) if isinstance(decision.costs, Costs) else _("None")
        )

    def _edit_matrix(self) -> None:
        project = self._session.document.project
        classes = tuple(count_classes(project.table))[:MAX_MATRIX_CLASSES]
        positive_class = find_positive_class(project.table)
        costs = project.decision.costs
        matrix = (costs if isinstance(costs, CostMatrix) else CostMatrix()).matrix(classes)
        if isinstance(costs, Costs) and positive_class in classes:
            positive = classes.index(positive_class)
            matrix[positive] *= costs.missed
            matrix[:, positive] *= costs.false_alarm
        CostMatrixDialog(self, classes, matrix, lambda typed: self._session.change_decision(Decision(typed)))


def _with_cost(name: str, decision: Decision, cost: float | None) -> Decision:
    """Return the decision with one cost changed, whose cut-off then takes over from any chosen by hand."""
    costs = decision.costs if isinstance(decision.costs, Costs) else Costs()
    costs = replace(costs, **{name: getattr(Costs(), name) if cost is None else cost})
    return replace(decision, costs=None if cost is None and costs == Costs() else costs, cutoff=None)


def _with_capacity(decision: Decision, capacity: float | None) -> Decision:
    if capacity is not None and capacity != math.floor(capacity):
        raise DataError(message("A capacity is a number of rows."), message("Give a whole number."))
    return replace(decision, capacity=None if capacity is None else int(capacity))


def _with_cutoff(decision: Decision, cutoff: float | None) -> Decision:
    is_percentage = cutoff is not None and 1 < cutoff <= 100  # typed without its sign
    return replace(decision, cutoff=cutoff / 100 if cutoff and is_percentage else cutoff)
