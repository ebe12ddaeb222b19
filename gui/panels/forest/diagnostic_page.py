"""One of a forest's findings: a chart, or figures for each row."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.data.table import Table
from engine.errors import DataError
from engine.export.row_statistics import with_row_statistics
from engine.messages import ItemList, _, message
from engine.models.base import Model
from engine.working.chart import Chart
from engine.working.diagnostics import Diagnostic, RowStatistics
from gui.panels.forest.row_statistics_view import RowStatisticsView
from gui.plotting.chart_view import ChartView
from gui.state.session import Session
from gui.widgets.diagnostic_loader import DiagnosticLoader
from gui.widgets.factories import STRETCH, hbox, make_label, make_link_button, plain_tooltip, set_vbox_layout

_MOST_COLUMNS_ADDED = 100


class DiagnosticPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._model: Model | None = None
        self._figures: RowStatistics | None = None
        self._inquiry = DiagnosticLoader(session.jobs, self._show)
        self.chart_view, self.row_statistics_view, self._views = (
            ChartView(),
            RowStatisticsView(session.selection),
            QStackedWidget(),
        )
        self._views.addWidget(self.chart_view)
        self._views.addWidget(self.row_statistics_view)
        self._named = make_label(look="muted", wraps=True)
        self._add = make_link_button(_("Copy into the table"), self._add_columns)
        self._add.setToolTip(
            plain_tooltip(
                _("The copy stays as it is when the table changes. Copy again to bring it up to date.")
            )
        )
        self._links = hbox(
            self._add,
            make_link_button(_("Save with the table…"), self._save),
            STRETCH,
            margins=(4, 0),
            spacing=0,
        )
        body = hbox(self._views, margins=(6, 0))
        self._below = hbox(self._named, margins=(8, 2))
        set_vbox_layout(self, hbox(self._inquiry, margins=(8, 4)), body, self._below, self._links, grows=body)

    def show_diagnostic(self, model: Model | None, finding: Diagnostic[Chart | RowStatistics] | None) -> None:
        self._model = model
        self._inquiry.load(finding)

    def _show(self, found: Chart | RowStatistics | None) -> None:
        self._figures = figures = found if isinstance(found, RowStatistics) else None
        self.chart_view.show_chart(found if isinstance(found, Chart) and found.series else None)
        self._views.setCurrentWidget(self.row_statistics_view if figures else self.chart_view)
        self._links.setVisible(figures is not None)
        self._below.setVisible(bool(figures and figures.notable_rows))
        if figures and self._model:
            table = self._model.data.table
            self.row_statistics_view.show_statistics(table, figures)
            self._add.setVisible(len(figures.statistics) <= _MOST_COLUMNS_ADDED)
            named = [
                message("{meaning}: row {row}", meaning=meaning, row=table.row_labels([place])[0])
                for meaning, place in figures.notable_rows
            ]
            self._named.setText(ItemList(named, 10, message("; ")).text())

    def _add_columns(self) -> None:
        if (figures := self._figures) and (table := self._widened()):
            self._session.document.edit_table(self._add.text(), table)
            self._session.show_cells_requested.emit(table.names[-1], figures.rows[:1])

    def _save(self) -> None:
        if table := self._widened():
            self._session.save_table_requested.emit(table)

    def _widened(self) -> Table | None:
        table = self._session.document.table
        if (
            self._figures is None
            or self._model is None
            or self._model.data.table.row_ids is not table.row_ids
        ):
            return None
        try:
            return with_row_statistics(table, self._figures)
        except DataError as problem:
            self._session.error_occurred.emit(problem)
            return None
