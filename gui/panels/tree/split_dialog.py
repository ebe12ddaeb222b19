"""The dialog for choosing a node's split by hand, which previews its branches and its score."""

import math
from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QFormLayout,
    QHeaderView,
    QListWidget,
    QListWidgetItem,
    QScrollArea,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from engine.errors import DataError
from engine.formatting import format_rounded
from engine.messages import _, format_argument, message
from engine.models.node_choices import ManualSplit, NodeChoices, SplitAlternative
from engine.models.settings import Settings
from gui.widgets.factories import STRETCH, make_form, make_label, make_line_edit, plain_tooltip, vbox
from gui.widgets.form_dialog import FormDialog
from gui.widgets.step_table_view import StepTableView

_ALIGN_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_VISIBLE_COLUMNS = 12  # the lines of the list of columns that show without scrolling


class SplitDialog(FormDialog[Settings]):
    """Lists each column's best split, lets the user adjust one, and passes the new settings to `done`."""

    def __init__(
        self,
        parent: QWidget,
        node: int,
        choices: NodeChoices,
        alternatives: list[SplitAlternative],
        decimals: int,
        done: Callable[[Settings], object],
    ) -> None:
        super().__init__(parent, _("Choose the split at node {node}", node=str(node + 1)), _("Split"), done)
        self._choices = choices
        self._alternatives = alternatives
        self._decimals = decimals
        self.form.addRow(make_label(choices.location.text(), "muted", wraps=True))
        self._column_list = self._build_column_list()
        self._threshold_edit = make_line_edit(_("Threshold"))
        self._threshold_edit.textEdited.connect(lambda: self.refresh())
        self._value_list = QListWidget()
        self._value_list.setAccessibleName(_("First branch"))
        self._value_list.setFixedHeight(6 * (self.fontMetrics().height() + 2))
        self._value_list.itemChanged.connect(self._tick_value)
        details, self._details = make_form()
        self._details.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        for field in (self._threshold_edit, self._value_list):
            self._details.addRow(make_label(field.accessibleName(), "muted"), field)
        self._score_label = make_label(bold=True)
        self._branches = QScrollArea(widgetResizable=True)
        self._branches.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._branches.setMinimumWidth(22 * self.fontMetrics().height())

        names = [alternative.best_split.column for alternative in alternatives]
        initial = alternatives[0].best_split
        if choices.current_split and choices.current_split.column in names:
            initial = choices.current_split
        self._column_list.setCurrentIndex(self._column_list.model().index(names.index(initial.column), 0))
        self._show_split(initial)
        self._column_list.currentItemChanged.connect(lambda: self._choose_column())
        self.lay_out_and_open(beside=vbox(details, self._branches, self._score_label), form_width=23)

    def build_value(self) -> Settings:
        return self._choices.with_split(self._entered_split())

    def update_preview(self) -> None:
        # The old preview goes first, because the entered split may be refused.
        self._branches.setWidget(QWidget())
        self._score_label.setText(" ")
        step_table, score = self._choices.preview(self._entered_split())
        table_view = StepTableView(step_table, self._decimals)
        self._branches.setWidget(vbox(table_view, STRETCH, style_name="paper", margins=(4, 2)))
        score_text = format_rounded(score, self._decimals)
        self._score_label.setText(_("{label}: {value}", label=self._choices.score_title, value=score_text))

    @property
    def _alternative(self) -> SplitAlternative:
        return self._alternatives[self._column_list.currentIndex().row()]

    def _build_column_list(self) -> QTreeWidget:
        columns = QTreeWidget()
        columns.setAccessibleName(_("Columns"))
        columns.setHeaderLabels([_("Column, at its best"), self._choices.score_title.text()])
        columns.headerItem().setTextAlignment(1, _ALIGN_RIGHT)
        columns.setRootIsDecorated(False)
        columns.header().setStretchLastSection(False)
        columns.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        columns.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        for alternative in self._alternatives:
            texts = [format_argument(alternative.name), format_rounded(alternative.score, self._decimals)]
            item = QTreeWidgetItem(columns, texts)
            item.setToolTip(0, plain_tooltip(item.text(0)))
            item.setTextAlignment(1, _ALIGN_RIGHT)
        columns.setFixedHeight(_VISIBLE_COLUMNS * (self.fontMetrics().height() + 9))
        self.form.addRow(columns)
        return columns

    def _choose_column(self) -> None:
        self._show_split(self._alternative.best_split)
        self.refresh()

    def _tick_value(self, changed: QListWidgetItem) -> None:
        """Preview the new split. In an order, the values before a tick are ticked too, and no others."""
        if self._alternative.is_ordinal:
            n_ticked = self._value_list.row(changed) + (changed.checkState() is Qt.CheckState.Checked)
            with QSignalBlocker(self._value_list):
                for row in range(self._value_list.count()):
                    state = Qt.CheckState.Checked if row < n_ticked else Qt.CheckState.Unchecked
                    self._value_list.item(row).setCheckState(state)
        self.refresh()

    def _show_split(self, split: ManualSplit) -> None:
        alternative = self._alternative
        format_threshold = alternative.kind.format_value
        self._threshold_edit.setText("" if split.threshold is None else format_threshold(split.threshold))
        self._value_list.blockSignals(True)
        self._value_list.clear()
        for value in sorted(alternative.categories, key=lambda value: value not in split.values):
            item = QListWidgetItem(value, self._value_list)
            item.setCheckState(Qt.CheckState.Checked if value in split.values else Qt.CheckState.Unchecked)
        self._value_list.blockSignals(False)
        self._details.setRowVisible(self._threshold_edit, alternative.kind.is_numeric)
        self._details.setRowVisible(self._value_list, len(alternative.categories) > 1)

    def _entered_split(self) -> ManualSplit:
        """Return the split that the fields describe, or raise `DataError` if they describe none."""
        alternative = self._alternative
        name = alternative.best_split.column
        text = self._threshold_edit.text().strip()
        items = map(self._value_list.item, range(self._value_list.count()))
        values = tuple(item.text() for item in items if item.checkState() is Qt.CheckState.Checked)
        if alternative.best_split.values and not values:
            raise DataError(message("The first branch has no value."), message("Tick at least one."))
        if not text:
            return ManualSplit(name, None, values)
        threshold = alternative.kind.parse_value(text)
        if not math.isfinite(threshold):
            raise DataError(
                message("“{text}” is not a value that “{name}” can take.", text=text, name=name),
                message("Give a value such as those in the column."),
            )
        return ManualSplit(name, threshold)
