"""The Importance panel: how much a model needs each column, and which way the chosen one pushes."""

from functools import partial
from weakref import WeakKeyDictionary

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from engine.data.row_counts import is_homework
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.importance import (
    compute_permutation_importance,
    describe_permutation_importance,
)
from engine.evaluation.input_groups import MAX_MEASURED_INPUTS, find_copies
from engine.evaluation.partial_dependence import PartialDependence
from engine.messages import ItemList, _, join_sentences, message, quote_names
from engine.models.base import Model
from engine.models.mixins import importance_rankings
from engine.models.odds_ratios import odds_ratios
from engine.progress import Progress
from engine.working.diagnostics import ColumnImportances, Diagnostic
from gui.panels.importance.bar_list import ImportanceList
from gui.plotting.chart_view import ChartView
from gui.state.session import Session
from gui.widgets.clipboard import copy_table
from gui.widgets.diagnostic_loader import DiagnosticLoader
from gui.widgets.factories import (
    STRETCH,
    hbox,
    make_action,
    make_label,
    make_tool_button,
    set_vbox_layout,
    vbox,
)
from gui.widgets.tab_bar import CompactTabBar

_MAX_ODDS_RATIOS = 2
_ON_TESTED_ROWS = message("On tested rows")


class ImportancePanel(QWidget):
    """While it is hidden it does no work, and updates when shown."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._jobs = session.jobs
        self._selection = session.selection
        self._shown: object = None  # what the list was loaded for
        self._cache: WeakKeyDictionary[Evaluation, ColumnImportances] = WeakKeyDictionary()
        self._list = ImportanceList()
        self._list.currentItemChanged.connect(lambda: self._load_dependence())
        self._unused = make_label(style_name="muted", wraps=True, scale=0.92)
        self._loader = DiagnosticLoader(session.jobs, self._show)
        self._tabs = CompactTabBar(_("Kinds of importance"))
        self._tabs.currentChanged.connect(lambda: self._refresh())
        self.chart_view = ChartView()
        self._direction = make_label(wraps=True)
        self._dependence_box = vbox(self.chart_view, hbox(self._direction, margins=(8, 2)), spacing=0)
        self._dependence_box.layout().setStretch(0, 1)  # type: ignore[union-attr]
        copy = make_tool_button(make_action(self, _("Copy the table"), self._copy, "copy"))
        body = hbox(self._list, margins=(6, 0))
        layout = set_vbox_layout(
            self,
            hbox(self._tabs, STRETCH, copy, style_name="bar", margins=(4, 0)),
            hbox(self._loader, margins=(8, 2)),
            body,
            hbox(self._unused, margins=(8, 2)),
            self._dependence_box,
            grows=body,
        )
        layout.setStretchFactor(body, 2)
        layout.setStretchFactor(self._dependence_box, 3)  # the list can scroll, and the chart cannot
        session.selection.result_changed.connect(self._refresh)
        session.document.opened.connect(lambda: self._tabs.set_titles([]))

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _copy(self) -> None:
        copy_table([(_("Column"), _("Importance")), *self._list.lines])

    def _refresh(self) -> None:
        result = self._selection.result
        model = result.model
        if model is None or not self.isVisible():
            self._shown = None
            self._loader.load(None)
            return
        if result.is_stale:
            return
        rankings: list[Diagnostic[ColumnImportances] | None] = [*importance_rankings(model)]
        titles = [ranking.title.text() for ranking in importance_rankings(model)]
        evaluation = result.evaluation and (result.evaluation.undecided or result.evaluation)
        if model.method.is_supervised:
            # The textbooks rank by impurity, and a few tested rows say little.
            place = len(rankings) if is_homework(model.data.table) else 0
            rankings.insert(place, self._build_permutation_ranking(model, evaluation) if evaluation else None)
            titles.insert(place, _ON_TESTED_ROWS.text())
        self._tabs.set_titles(titles)
        ranking = rankings[self._tabs.currentIndex()] if rankings else None
        shown = (model.data, model.method, model.settings, evaluation, self._tabs.currentIndex())
        if shown != self._shown:
            self._shown = shown
            self._loader.load(ranking, waiting_text=str(result.error or _("Testing…")))

    def _build_permutation_ranking(
        self, model: Model, evaluation: Evaluation
    ) -> Diagnostic[ColumnImportances]:
        cache = self._cache

        def compute(progress: Progress) -> ColumnImportances:
            if evaluation not in cache:
                cache[evaluation] = compute_permutation_importance(model, evaluation, progress)
            return cache[evaluation]

        return Diagnostic(_ON_TESTED_ROWS, describe_permutation_importance(model, evaluation), compute)

    def _show(self, bars: ColumnImportances | None) -> None:
        model = self._selection.model
        self._list.show_bars(bars if model else None)
        self._unused.clear()
        self._load_dependence()
        if bars is None or model is None:
            return
        schema = model.data.schema
        names = schema.feature_names
        if self._tabs.tabText(self._tabs.currentIndex()) == _ON_TESTED_ROWS.text():
            names = schema.input_names if len(schema.inputs) <= MAX_MEASURED_INPUTS else []
        used = set(bars.names).union(*bars.copies.values())
        if unused := [name for name in names if name not in used]:
            self._unused.setText(_("These play no part: {names}.", names=ItemList(unused, 6)))

    def _load_dependence(self) -> None:
        model = self._selection.model
        name = self._list.current_name
        self._jobs.discard("dependence")
        if model and model.method.is_supervised and name in model.data.schema.input_names:
            self._jobs.start("dependence", partial(_describe_push, model, name), self._show_dependence)
        else:
            self._show_dependence((None, ""))

    def _show_dependence(self, result: tuple[PartialDependence | None, str]) -> None:
        dependence, description = result
        self._dependence_box.setVisible(dependence is not None)
        self.chart_view.show_chart(dependence.chart() if dependence else None)
        self._direction.setText(description)


def _describe_push(model: Model, name: str, progress: Progress) -> tuple[PartialDependence | None, str]:
    """Return an input's partial dependence, and sentences on its direction, odds ratios and copies."""
    copies = find_copies(model, name)
    dependence = PartialDependence.compute(model, name, copies, progress)
    ratios = [ratio.describe() for ratio in odds_ratios(model) if ratio.column == name]
    sentences = [dependence and dependence.describe(), *(ratios if len(ratios) <= _MAX_ODDS_RATIOS else ())]
    if copies:
        sentences.append(message("It counts as one column with {names}.", names=quote_names(copies)))
    return dependence, join_sentences(*sentences).text()
