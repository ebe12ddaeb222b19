"""The dialog for choosing a node's split by hand, which previews its branches and its score."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt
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

from engine.data.parsing import ParseFormat
from engine.errors import DataError
from engine.formatting import format_date, format_exact, format_rounded
from engine.messages import _, format_argument, message
from engine.models.node_choices import ManualSplit, NodeChoices, SplitAlternative
from engine.models.settings import Settings
from gui.widgets.factories import STRETCH, make_form, make_label, make_line_edit, plain_tooltip, vbox
from gui.widgets.form_dialog import FormDialog
from gui.widgets.step_table_view import StepTableView

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_VISIBLE_COLUMNS = 12


class SplitDialog(FormDialog[Settings]):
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
        self._columns = self._build_column_list()
        self._threshold = make_line_edit(_("Threshold"))
        self._threshold.textEdited.connect(lambda: self.refresh())
        self._values = QListWidget()
        self._values.setAccessibleName(_("First branch"))
        self._values.setFixedHeight(6 * (self.fontMetrics().height() + 2))
        self._values.itemChanged.connect(lambda: self.refresh())
        details, self._details = make_form()
        self._details.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        for field in (self._threshold, self._values):
            self._details.addRow(make_label(field.accessibleName(), "muted"), field)
        self._score = make_label(bold=True)
        self._branches = QScrollArea(widgetResizable=True)
        self._branches.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._branches.setMinimumWidth(22 * self.fontMetrics().height())

        names = [alternative.best_split.column for alternative in alternatives]
        initial = alternatives[0].best_split
        if choices.current_split and choices.current_split.column in names:
            initial = choices.current_split
        self._columns.setCurrentIndex(self._columns.model().index(names.index(initial.column), 0))
        self._show_split(initial)
        self._columns.currentItemChanged.connect(lambda: self._choose_column())
        self.lay_out_and_open(beside=vbox(details, self._branches, self._score), form_width=23)

    def build_value(self) -> Settings:
        return self._choices.with_split(self._entered_split())

    def update_preview(self) -> None:
        self._branches.setWidget(QWidget())
        self._score.setText(" ")
        grid, score = self._choices.preview(self._entered_split())
        self._branches.setWidget(
            vbox(StepTableView(grid, self._decimals), STRETCH, look="paper", margins=(4, 2))
        )
        self._score.setText(
            _(
                "{label}: {value}",
                label=self._choices.score_title,
                value=format_rounded(score, self._decimals),
            )
        )

    @property
    def _alternative(self) -> SplitAlternative:
        return self._alternatives[self._columns.currentIndex().row()]

    def _build_column_list(self) -> QTreeWidget:
        columns = QTreeWidget()
        columns.setAccessibleName(_("Columns"))
        columns.setHeaderLabels([_("Column, at its best"), self._choices.score_title.text()])
        columns.headerItem().setTextAlignment(1, _RIGHT)
        columns.setRootIsDecorated(False)
        columns.header().setStretchLastSection(False)
        columns.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        columns.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        for alternative in self._alternatives:
            item = QTreeWidgetItem(
                columns,
                [format_argument(alternative.name), format_rounded(alternative.score, self._decimals)],
            )
            item.setToolTip(0, plain_tooltip(item.text(0)))
            item.setTextAlignment(1, _RIGHT)
        columns.setFixedHeight(_VISIBLE_COLUMNS * (self.fontMetrics().height() + 9))
        self.form.addRow(columns)
        return columns

    def _choose_column(self) -> None:
        self._show_split(self._alternative.best_split)
        self.refresh()

    def _show_split(self, split: ManualSplit) -> None:
        alternative = self._alternative
        format_threshold = format_date if alternative.is_date else format_exact
        self._threshold.setText("" if split.threshold is None else format_threshold(split.threshold))
        self._values.blockSignals(True)
        self._values.clear()
        for value in sorted(alternative.categories, key=lambda value: value not in split.values):
            item = QListWidgetItem(value, self._values)
            item.setCheckState(Qt.CheckState.Checked if value in split.values else Qt.CheckState.Unchecked)
        self._values.blockSignals(False)
        self._details.setRowVisible(self._threshold, alternative.is_number)
        self._details.setRowVisible(self._values, len(alternative.categories) > 1)

    def _entered_split(self) -> ManualSplit:
        alternative = self._alternative
        text = self._threshold.text().strip()
        items = map(self._values.item, range(self._values.count()))
        values = tuple(item.text() for item in items if item.checkState() is Qt.CheckState.Checked)
        if alternative.best_split.values and not values:
            raise DataError(message("The first branch has no value."), message("Tick at least one."))
        if not text:
            return ManualSplit(alternative.best_split.column, None, values)
        threshold = (
            ParseFormat().parse_date(text) if alternative.is_date else ParseFormat().parse_number(text)
        )
        if not math.isfinite(threshold):
            raise DataError(
                message(
                    "“{text}” is not a value that “{name}” can take.",
                    text=text,
                    name=alternative.best_split.column,
                ),
                message("Give a value such as those in the column."),
            )
        return ManualSplit(alternative.best_split.column, threshold)
