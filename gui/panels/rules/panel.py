"""A model's rules as a table that can be sorted, clicked and copied."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QSizePolicy, QTableView, QWidget

from engine.messages import _, counted
from engine.models.mixins import is_estimator
from gui.panels.rules.table_model import IF_COLUMN, THEN_COLUMN, RulesTableModel
from gui.state.session import Session
from gui.widgets.clipboard import copy_table
from gui.widgets.factories import hbox, make_action, make_label, make_tool_button, set_vbox_layout


class RulesPanel(QWidget):
    """Lists the rules of the displayed tree. While it is hidden it does no work, and updates when shown."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._selection = session.selection
        self._rules: RulesTableModel | None = None
        self._count = make_label(style_name="muted", wraps=True)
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
        copy = make_tool_button(make_action(self, _("Copy the rules"), self._copy, "copy"), with_text=True)
        bar = hbox(self._count, copy, margins=(8, 2))
        self._count.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        body = hbox(table, margins=(6, 0))
        set_vbox_layout(self, bar, body, grows=body)
        self._selection.displayed_model_changed.connect(self._load_rules)

    def showEvent(self, event: QShowEvent) -> None:
        self._load_rules()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_rows()

    def _load_rules(self) -> None:
        self._session.jobs.discard("rules")
        model = self._selection.displayed_model
        tree = model.tree if model else None
        if model is None or tree is None or not self.isVisible():
            return
        if self._rules and self._rules.model is model:
            return
        self._session.jobs.start(
            "rules",
            lambda progress: list(tree.rules()),
            lambda rules: self._show(RulesTableModel(model, rules)),
            title=_("Listing the rules…"),
        )

    def _show(self, rules: RulesTableModel) -> None:
        table = self.table
        header = self.table.horizontalHeader()
        table.setModel(rules)
        self._rules = rules
        rules.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        rules.modelReset.connect(self._fit_rows)
        table.selectionModel().selectionChanged.connect(self._go_to_leaf)
        table.resizeColumnsToContents()
        table.setColumnWidth(THEN_COLUMN, min(table.columnWidth(THEN_COLUMN), table.width() // 4))
        header.setSectionResizeMode(IF_COLUMN, QHeaderView.ResizeMode.Stretch)
        if is_estimator(rules.model):
            summary = counted(
                "{tree} has one rule.",
                "{tree} has {n} rules, measured on its sample.",
                len(rules.rules),
                tree=rules.model.method.title,
            )
        else:
            summary = counted(
                "One rule, measured on the training rows.",
                "{n} rules, measured on the training rows.",
                len(rules.rules),
            )
        self._count.setText(summary.text())
        self._fit_rows()

    def _fit_rows(self) -> None:
        """Fit the heights of only the rows in view, since there may be thousands."""
        table = self.table
        row = max(table.rowAt(0), 0)
        while self._rules and row < len(self._rules.rules) and table.rowViewportPosition(row) < self.height():
            table.setRowHeight(row, table.sizeHintForRow(row) + 8)
            row += 1

    def _go_to_leaf(self) -> None:
        rules = self._rules
        selected = self.table.selectedIndexes()
        if rules and rules.model is self._selection.displayed_model and selected:
            self._selection.explain(None)
            self._selection.go_to_node(rules.rules[selected[0].row()].node)

    def _copy(self) -> None:
        if rules := self._rules:
            rows = [
                [rules.text(rule, column) for column in range(len(rules.columns))] for rule in rules.rules
            ]
            copy_table([[column.title for column in rules.columns], *rows])
