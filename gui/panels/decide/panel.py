"""The Decide panel: the decision's fields, what it gains, and a chart on which its cut-off is dragged."""

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.evaluation.evaluation import Evaluation
from engine.evaluation.gains import DecisionOutcome, GainsCurve
from engine.evaluation.scheme import ValidationScheme
from engine.evaluation.scores.catalogue import decision_scores
from engine.evaluation.tables import ScoreCell
from engine.messages import _, message
from engine.models.decision import Costs, Decision
from engine.working.chart import Chart
from gui.panels.decide.form import DecisionForm
from gui.plotting.chart_view import ChartView
from gui.state.selection import ScoreReference
from gui.state.session import Session
from gui.widgets.brief_label import BriefLabel
from gui.widgets.factories import (
    STRETCH,
    hbox,
    make_button,
    make_link_button,
    set_vbox_layout,
    vbox,
)
from gui.widgets.scroll_column import ScrollColumn
from gui.widgets.tab_bar import CompactTabBar
from gui.widgets.text_table import TextTable

_MIN_CHART_HEIGHT = 7  # in heights of a line
_NO_CLASS = message("Choose the class to flag under “Look for” in the Table menu, or give each error a cost.")


class DecidePanel(QWidget):
    """While it is hidden it does no work, and updates when shown."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._selection = session.selection
        self._evaluation: Evaluation | None = None  # that of the project, while it is shown
        self._curve: GainsCurve | None = None
        self._shown: object = None  # what the chart was drawn for
        self._dragged: Decision | None = None  # until the button is let go
        self._score_keys: list[str] = []
        self._form = DecisionForm(session)
        self._summary = BriefLabel()
        self._cross_validate = make_button(_("Test by cross-validation"), self._use_cross_validation)
        self._figures = TextTable(_("What it gains"))
        self._figures.fit_height()
        self._figures.cell_activated.connect(lambda _row, column: self._explain(column))
        self._tabs = CompactTabBar(_("Kinds of chart"))
        self._tabs.set_titles([_("Gains"), _("Lift"), _("Cost")])
        self._tabs.currentChanged.connect(lambda: self._refresh())
        self._cheapest = make_link_button(_("Use the cheapest cut-off"), self._use_cheapest_cutoff)
        self._cheapest.setToolTip(
            _("It is chosen on the tested rows, so the gain on new rows may be a little less.")
        )
        self.chart_view = ChartView()
        self.chart_view.on_pick(self._drag_cutoff, self._drop_cutoff)
        self.chart_view.setMinimumHeight(_MIN_CHART_HEIGHT * self.fontMetrics().height())
        # Or the column would scroll to give the chart the height that its legend prefers.
        self.chart_view.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._chart_box = vbox(
            hbox(self._tabs, STRETCH, self._cheapest, style_name="bar", margins=(4, 0)),
            self.chart_view,
            spacing=0,
        )
        self._list_rows = make_button(_("List whom to flag, and why"), self._show_flagged_rows, "primary")
        self._hint = BriefLabel("muted", scale=0.92, margins=(0, 0))
        body = vbox(self._chart_box, STRETCH, spacing=0)
        body.layout().setStretch(0, 1000)  # type: ignore[union-attr]
        footer = hbox(self._list_rows, self._cross_validate, hbox(self._hint), margins=(8, 4))
        footer.layout().setStretch(2, 1)  # type: ignore[union-attr]
        column = ScrollColumn(
            self._form, self._summary, hbox(self._figures, margins=(6, 2)), body, grows=body
        )
        set_vbox_layout(self, column, footer, grows=column)
        session.selection.result_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        result = self._selection.result
        if not self.isVisible() or result.is_stale:  # the frame dims what is stale
            return
        evaluation = result.evaluation if result.model and result.model.classes else None
        outcome = DecisionOutcome(evaluation) if evaluation else None
        is_held_out = outcome is not None and outcome.is_held_out
        has_curve = is_held_out and outcome is not None and outcome.has_cutoff
        has_figures = has_curve or (is_held_out and evaluation is not None and bool(evaluation.decision))
        self._evaluation = evaluation if has_figures else None
        self._figures.setVisible(has_figures)
        self._chart_box.setVisible(has_curve)
        self._list_rows.setVisible(has_curve)
        self._cross_validate.setVisible(outcome is not None and not is_held_out)
        self._hint.set_texts("")
        if evaluation is None or outcome is None:
            self._summary.set_texts(str(result.error or _("Testing…")))
        elif not has_figures:
            self._summary.set_texts(str(_NO_CLASS if is_held_out else outcome.describe()))
        else:
            if has_curve:
                self._hint.set_texts(
                    _("Drag on the chart to move the cut-off. Click a figure for its working."),
                    brief=_("Drag on the chart to move the cut-off."),
                )
                self._show_chart(evaluation)
            else:
                self._hint.set_texts(_("Click a figure for its working."))
            self._show_outcome(evaluation)

    def _show_chart(self, evaluation: Evaluation) -> None:
        project = self._session.document.project
        spec = project.find_spec(self._selection.spec_id)
        name = project.model_name(spec) if spec else ""
        costs = evaluation.decision.costs
        self._cheapest.setVisible(costs is not None and not evaluation.decision.capacity)
        shown = (evaluation.undecided or evaluation, name, costs, self._tabs.currentIndex())
        if shown == self._shown:  # a new cut-off leaves the chart as it is, and so its zoom
            return
        self._shown = shown
        self._curve = curve = GainsCurve.from_evaluation(evaluation)
        chart: Chart
        match self._tabs.currentIndex():
            case 0:
                chart = curve.gains_chart(name)
            case 1:
                chart = curve.lift_chart(name)
            case _:
                chart = curve.cost_chart(name, costs if isinstance(costs, Costs) else Costs())
        self.chart_view.show_chart(chart, needs_title=False)

    def _show_outcome(self, evaluation: Evaluation) -> None:
        outcome = DecisionOutcome(evaluation)
        self._summary.set_texts(outcome.describe().text(), outcome.describe_briefly().text())
        scores = decision_scores(evaluation)
        self._score_keys = [score.key for score in scores]
        texts = [ScoreCell(score.compute(evaluation), score.style_name).text() for score in scores]
        self._figures.set_rows([[score.heading.text() for score in scores], texts], text_columns=())
        if outcome.has_cutoff and (chart := self.chart_view.chart):
            line = chart.series[0]
            self.chart_view.show_marker(outcome.flagged, float(np.interp(outcome.flagged, line.xs, line.ys)))

    def _drag_cutoff(self, x: float, y: float) -> None:
        """Show what flagging this many rows would do, as far as the capacity allows."""
        evaluation = self._evaluation
        if evaluation is None or self._curve is None:
            return
        count = round(x)
        if count > (evaluation.tested_capacity or count):
            self._hint.set_texts(_("The capacity allows no more rows. Empty its field to flag more."))
        cutoff = self._curve.cutoff_for(min(count, evaluation.tested_capacity or count))
        self._dragged = decision = replace(evaluation.decision.as_chosen(), cutoff=cutoff)
        self._show_outcome(evaluation.with_decision(decision))

    def _drop_cutoff(self) -> None:
        if (decision := self._dragged) is not None:
            self._dragged = None
            self._session.change_decision(decision)

    def _use_cheapest_cutoff(self) -> None:
        decision = self._session.document.project.decision
        if self._curve and isinstance(decision.costs, Costs):
            self._session.change_decision(
                replace(decision, cutoff=self._curve.cheapest_cutoff(decision.costs))
            )

    def _use_cross_validation(self) -> None:
        document = self._session.document
        document.edit(_("Test by cross-validation"), document.project.with_scheme(ValidationScheme()))

    def _explain(self, column: int) -> None:
        self._selection.explain(ScoreReference(self._score_keys[column]))

    def _show_flagged_rows(self) -> None:
        self._form.commit()
        self._session.show_ranked_rows_requested.emit()
