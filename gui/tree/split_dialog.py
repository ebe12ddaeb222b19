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

from engine.digits import date_text, plain, rounded
from engine.errors import DataError
from engine.messages import _, message, shown
from engine.methods.choices import Alternative, NodeChoices, Wish
from engine.methods.settings import Settings
from engine.table.spelling import Spelling
from gui.form_dialog import FormDialog
from gui.grid_view import GridView
from gui.widgets import STRETCH, column, entry, label, new_form, tip

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_VISIBLE_COLUMNS = 12


class SplitDialog(FormDialog[Settings]):
    def __init__(
        self,
        parent: QWidget,
        node: int,
        choices: NodeChoices,
        alternatives: list[Alternative],
        decimals: int,
        done: Callable[[Settings], object],
    ) -> None:
        super().__init__(parent, _("Choose the split at node {node}", node=str(node + 1)), _("Split"), done)
        self._choices = choices
        self._alternatives = alternatives
        self._decimals = decimals
        self.form.addRow(label(choices.place.text(), "muted", wraps=True))
        self._columns = self._build_column_list()
        self._threshold = entry(_("Threshold"))
        self._threshold.textEdited.connect(lambda: self.refresh())
        self._values = QListWidget()
        self._values.setAccessibleName(_("First branch"))
        self._values.setFixedHeight(6 * (self.fontMetrics().height() + 2))
        self._values.itemChanged.connect(lambda: self.refresh())
        details, self._details = new_form()
        self._details.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        for field in (self._threshold, self._values):
            self._details.addRow(label(field.accessibleName(), "muted"), field)
        self._score = label(bold=True)
        self._branches = QScrollArea(widgetResizable=True)
        self._branches.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._branches.setMinimumWidth(22 * self.fontMetrics().height())

        names = [alternative.best.column for alternative in alternatives]
        initial = alternatives[0].best
        if choices.current and choices.current.column in names:
            initial = choices.current
        self._columns.setCurrentIndex(self._columns.model().index(names.index(initial.column), 0))
        self._show_split(initial)
        self._columns.currentItemChanged.connect(lambda: self._choose_column())
        self.present(beside=column(details, self._branches, self._score), form_width=23)

    def outcome(self) -> Settings:
        return self._choices.with_split(self._entered_split())

    def preview(self) -> None:
        self._branches.setWidget(QWidget())
        self._score.setText(" ")
        grid, score = self._choices.preview(self._entered_split())
        self._branches.setWidget(
            column(GridView(grid, self._decimals), STRETCH, look="paper", margins=(4, 2))
        )
        self._score.setText(
            _("{label}: {value}", label=self._choices.score_title, value=rounded(score, self._decimals))
        )

    @property
    def _alternative(self) -> Alternative:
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
                columns, [shown(alternative.name), rounded(alternative.score, self._decimals)]
            )
            item.setToolTip(0, tip(item.text(0)))
            item.setTextAlignment(1, _RIGHT)
        columns.setFixedHeight(_VISIBLE_COLUMNS * (self.fontMetrics().height() + 9))
        self.form.addRow(columns)
        return columns

    def _choose_column(self) -> None:
        self._show_split(self._alternative.best)
        self.refresh()

    def _show_split(self, split: Wish) -> None:
        alternative = self._alternative
        format_threshold = date_text if alternative.is_date else plain
        self._threshold.setText("" if split.threshold is None else format_threshold(split.threshold))
        self._values.blockSignals(True)
        self._values.clear()
        for value in sorted(alternative.values, key=lambda value: value not in split.values):
            item = QListWidgetItem(value, self._values)
            item.setCheckState(Qt.CheckState.Checked if value in split.values else Qt.CheckState.Unchecked)
        self._values.blockSignals(False)
        self._details.setRowVisible(self._threshold, alternative.is_number)
        self._details.setRowVisible(self._values, len(alternative.values) > 1)

    def _entered_split(self) -> Wish:
        alternative = self._alternative
        text = self._threshold.text().strip()
        items = map(self._values.item, range(self._values.count()))
        values = tuple(item.text() for item in items if item.checkState() is Qt.CheckState.Checked)
        if alternative.best.values and not values:
            raise DataError(message("The first branch has no value."), message("Tick at least one."))
        if not text:
            return Wish(alternative.best.column, None, values)
        threshold = Spelling().date(text) if alternative.is_date else Spelling().number(text)
        if not math.isfinite(threshold):
            raise DataError(
                message(
                    "“{text}” is not a value that “{name}” can take.", text=text, name=alternative.best.column
                ),
                message("Give a value such as those in the column."),
            )
        return Wish(alternative.best.column, threshold)
