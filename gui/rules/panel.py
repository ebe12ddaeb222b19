"""A model's rules as a table that can be sorted, clicked and copied."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QSizePolicy, QTableView, QWidget

from engine.messages import _, counted
from engine.methods.mixins import is_estimator
from gui.clipboard import copy_table
from gui.rules.rules_model import IF, THEN, RulesModel
from gui.session import Session
from gui.widgets import action, label, row, stack_in, tool_button


class RulesPanel(QWidget):
    """While it is hidden behind another tab it lists nothing, and catches up when shown."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._selection = session, session.selection
        self._rules: RulesModel | None = None
        self._count = label(look="muted", wraps=True)
        self.table = table = QTableView()
        table.setAccessibleName(_("Rules"))
        table.setShowGrid(False)
        table.setAlternatingRowColors(True)
        table.setIconSize(QSize(10, 10))
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        table.verticalHeader().hide()
        table.horizontalHeader().setHighlightSections(False)
        table.horizontalHeader().setResizeContentsPrecision(50)
        table.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
        table.setSortingEnabled(True)
        table.verticalScrollBar().valueChanged.connect(self._fit_rows)
        table.horizontalHeader().sectionResized.connect(self._fit_rows)
        copy = tool_button(action(self, _("Copy the rules"), self._copy, "copy"), with_text=True)
        bar = row(self._count, copy, margins=(8, 2))
        self._count.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        body = row(table, margins=(6, 0))
        stack_in(self, bar, body, grows=body)
        self._selection.tree_changed.connect(self._list)

    def showEvent(self, event: QShowEvent) -> None:
        self._list()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_rows()

    def _list(self) -> None:
        self._session.jobs.drop("rules")
        model = self._selection.tree
        if (
            model
            and (tree := model.tree)
            and self.isVisible()
            and not (self._rules and self._rules.model is model)
        ):
            self._session.jobs.start(
                "rules",
                lambda progress: list(tree.rules()),
                lambda rules: self._show(RulesModel(model, rules)),
                title=_("Listing the rules…"),
            )

    def _show(self, rules: RulesModel) -> None:
        table, header = self.table, self.table.horizontalHeader()
        table.setModel(rules)
        self._rules = rules
        rules.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        rules.modelReset.connect(self._fit_rows)
        table.selectionModel().selectionChanged.connect(self._go_to_leaf)
        table.resizeColumnsToContents()
        table.setColumnWidth(THEN, min(table.columnWidth(THEN), table.width() // 4))
        header.setSectionResizeMode(IF, QHeaderView.ResizeMode.Stretch)
        self._count.setText(
            counted(
                "{tree} has one rule.",
                "{tree} has {n} rules, measured on its sample.",
                len(rules.rules),
                tree=rules.model.method.title,
            ).text()
            if is_estimator(rules.model)
            else counted(
                "One rule, measured on the training rows.",
                "{n} rules, measured on the training rows.",
                len(rules.rules),
            ).text()
        )
        self._fit_rows()

    def _fit_rows(self) -> None:
        """Only those in view, since there may be thousands."""
        table = self.table
        line = max(table.rowAt(0), 0)
        while (
            self._rules and line < len(self._rules.rules) and table.rowViewportPosition(line) < self.height()
        ):
            table.setRowHeight(line, table.sizeHintForRow(line) + 8)
            line += 1

    def _go_to_leaf(self) -> None:
        rules = self._rules
        if rules and rules.model is self._selection.tree and (chosen := self.table.selectedIndexes()):
            self._selection.explain(None)
            self._selection.go_to_node(rules.rules[chosen[0].row()].node)

    def _copy(self) -> None:
        if rules := self._rules:
            lines = [
                [rules.text(rule, column) for column in range(len(rules.columns))] for rule in rules.rules
            ]
            copy_table([[column.title for column in rules.columns], *lines])
