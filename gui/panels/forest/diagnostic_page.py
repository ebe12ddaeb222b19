"""The page that shows one diagnostic of an ensemble: a chart, or statistics for each row."""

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

_MAX_COLUMNS_ADDED = 100
_MAX_NOTABLE_ROWS = 10


class DiagnosticPage(QWidget):
    """Computes a diagnostic in a job and shows it. Row statistics can be copied into the table or saved."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._model: Model | None = None
        self._statistics: RowStatistics | None = None
        self._loader = DiagnosticLoader(session.jobs, self._show_result)
        self.chart_view = ChartView()
        self.row_statistics_view = RowStatisticsView(session.selection)
        self._views = QStackedWidget()
        self._views.addWidget(self.chart_view)
        self._views.addWidget(self.row_statistics_view)
        self._notable_rows_label = make_label(style_name="muted", wraps=True)
        self._copy_link = make_link_button(_("Copy into the table"), self._add_columns)
        tooltip = _("The copy stays as it is when the table changes. Copy again to bring it up to date.")
        self._copy_link.setToolTip(plain_tooltip(tooltip))
        save_link = make_link_button(_("Save with the table…"), self._save)
        self._links = hbox(self._copy_link, save_link, STRETCH, margins=(4, 0), spacing=0)
        body = hbox(self._views, margins=(6, 0))
        self._footer = hbox(self._notable_rows_label, margins=(8, 2))
        header = hbox(self._loader, margins=(8, 4))
        set_vbox_layout(self, header, body, self._footer, self._links, grows=body)

    def show_diagnostic(
        self, model: Model | None, diagnostic: Diagnostic[Chart | RowStatistics] | None
    ) -> None:
        """Clear the page, and start computing one of the model's diagnostics if one is given."""
        self._model = model
        self._loader.load(diagnostic)

    def _show_result(self, result: Chart | RowStatistics | None) -> None:
        statistics = result if isinstance(result, RowStatistics) else None
        self._statistics = statistics
        self.chart_view.show_chart(result if isinstance(result, Chart) and result.series else None)
        self._views.setCurrentWidget(self.row_statistics_view if statistics else self.chart_view)
        self._links.setVisible(statistics is not None)
        self._footer.setVisible(bool(statistics and statistics.notable_rows))
        if statistics and self._model:
            table = self._model.data.table
            self.row_statistics_view.show_statistics(table, statistics)
            self._copy_link.setVisible(len(statistics.statistics) <= _MAX_COLUMNS_ADDED)
            notable_rows = [
                message("{meaning}: row {row}", meaning=meaning, row=table.row_labels([row])[0])
                for meaning, row in statistics.notable_rows
            ]
            self._notable_rows_label.setText(ItemList(notable_rows, _MAX_NOTABLE_ROWS, message("; ")).text())

    def _add_columns(self) -> None:
        statistics = self._statistics
        table = self._table_with_statistics()
        if statistics and table:
            self._session.document.edit_table(self._copy_link.text(), table)
            self._session.show_cells_requested.emit(table.names[-1], statistics.rows[:1])

    def _save(self) -> None:
        table = self._table_with_statistics()
        if table:
            self._session.save_table_requested.emit(table)

    def _table_with_statistics(self) -> Table | None:
        """Return the document's table with a column for each statistic, or None if they cannot be added."""
        table = self._session.document.table
        if self._statistics is None or self._model is None:
            return None
        if self._model.data.table.row_ids is not table.row_ids:  # the rows have changed since training
            return None
        try:
            return with_row_statistics(table, self._statistics)
        except DataError as error:
            self._session.error_occurred.emit(error)
            return None
