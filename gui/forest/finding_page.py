"""One of a forest's findings: a chart, or figures for each row."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.errors import DataError
from engine.export.row_figures import with_figures
from engine.messages import Listing, _, message
from engine.methods.model import Model
from engine.table.table import Table
from engine.working.chart import Chart
from engine.working.findings import Finding, RowFigures
from gui.forest.row_list import RowList
from gui.inquiry import Inquiry
from gui.plotting.chart_view import ChartView
from gui.session import Session
from gui.widgets import STRETCH, label, link, row, stack_in, tip

_MOST_COLUMNS_ADDED = 100


class FindingPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._model: Model | None = None
        self._figures: RowFigures | None = None
        self._inquiry = Inquiry(session.jobs, self._show)
        self.chart, self.rows, self._views = ChartView(), RowList(session.selection), QStackedWidget()
        self._views.addWidget(self.chart)
        self._views.addWidget(self.rows)
        self._named = label(look="muted", wraps=True)
        self._add = link(_("Copy into the table"), self._add_columns)
        self._add.setToolTip(
            tip(_("The copy stays as it is when the table changes. Copy again to bring it up to date."))
        )
        self._links = row(
            self._add, link(_("Save with the table…"), self._save), STRETCH, margins=(4, 0), spacing=0
        )
        body = row(self._views, margins=(6, 0))
        self._below = row(self._named, margins=(8, 2))
        stack_in(self, row(self._inquiry, margins=(8, 4)), body, self._below, self._links, grows=body)

    def show_finding(self, model: Model | None, finding: Finding[Chart | RowFigures] | None) -> None:
        self._model = model
        self._inquiry.ask(finding)

    def _show(self, found: Chart | RowFigures | None) -> None:
        self._figures = figures = found if isinstance(found, RowFigures) else None
        self.chart.show_chart(found if isinstance(found, Chart) and found.series else None)
        self._views.setCurrentWidget(self.rows if figures else self.chart)
        self._links.setVisible(figures is not None)
        self._below.setVisible(bool(figures and figures.named_rows))
        if figures and self._model:
            table = self._model.data.table
            self.rows.show_figures(table, figures)
            self._add.setVisible(len(figures.figures) <= _MOST_COLUMNS_ADDED)
            named = [
                message("{meaning}: row {row}", meaning=meaning, row=table.row_labels([place])[0])
                for meaning, place in figures.named_rows
            ]
            self._named.setText(Listing(named, 10, message("; ")).text())

    def _add_columns(self) -> None:
        if (figures := self._figures) and (table := self._widened()):
            self._session.document.edit_table(self._add.text(), table)
            self._session.cells_wanted.emit(table.names[-1], figures.rows[:1])

    def _save(self) -> None:
        if table := self._widened():
            self._session.table_offered.emit(table)

    def _widened(self) -> Table | None:
        table = self._session.document.table
        if (
            self._figures is None
            or self._model is None
            or self._model.data.table.row_ids is not table.row_ids
        ):
            return None
        try:
            return with_figures(table, self._figures)
        except DataError as problem:
            self._session.refused.emit(problem)
            return None
