"""The pages of the Scores panel that hold a chart."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSlider, QWidget

from engine.arrays import FloatArray
from engine.errors import DataError
from engine.evaluation import charts, model_selection
from engine.evaluation.curves import ThresholdSweep
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.model_selection import ValidationCurve
from engine.evaluation.scheme import ValidationKind
from engine.formatting import format_exact, format_rounded, format_significant
from engine.messages import _, format_argument, join_sentences
from engine.models.base import Model
from engine.progress import Progress
from engine.working.chart import Chart
from gui.panels.scores.table_pages import ScoresPage
from gui.plotting.chart_view import ChartView
from gui.state.session import Session
from gui.widgets.clipboard import copy_table
from gui.widgets.factories import (
    STRETCH,
    ComboBox,
    hbox,
    make_button,
    make_label,
    make_link_button,
    set_vbox_layout,
)

_STEPS = 100  # of the threshold's slider


class _ChartPage(ScoresPage):
    def __init__(self, session: Session, title: str, *controls: QWidget | None) -> None:
        super().__init__(session)
        self.title, self.view, self.caption = title, ChartView(), make_label(look="muted", wraps=True)
        self.controls = hbox(*controls, margins=(8, 0))
        set_vbox_layout(self, self.view, self.controls, hbox(self.caption, margins=(8, 4)), grows=self.view)

    def copy(self) -> None:
        if chart := self.view.chart:
            lines = (
                (
                    format_argument(series.name),
                    chart.x_categories[int(x)] if chart.x_categories else format_exact(x),
                    format_exact(y),
                )
                for series in chart.series
                for x, y in zip(series.xs.tolist(), series.ys.tolist(), strict=True)
            )
            copy_table([(_("Line"), chart.x_label.text(), chart.y_label.text()), *lines])


class ActualVsPredictedPage(_ChartPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Actual and predicted"))

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        self.view.show_chart(charts.actual_vs_predicted_chart(name, evaluations[name]))
        self.caption.setText(_("Tested on: {test}.", test=evaluations[name].title))


class ThresholdCurvePage(_ChartPage):
    """All models' curves, with a threshold that moves along the chosen one's."""

    uses_positive_class = True

    def __init__(self, session: Session, is_roc: bool) -> None:
        self._slider, self._reading = QSlider(Qt.Orientation.Horizontal), make_label(bold=True)
        title = _("ROC") if is_roc else _("Precision–recall")
        self._scale = make_label(_("Threshold"), "muted")
        super().__init__(session, title, self._scale, self._slider, self._reading)
        self._is_roc, self._threshold = is_roc, 0.5
        self._sweep: ThresholdSweep | None = None
        self._slider.setAccessibleName(_("Threshold"))
        self._slider.setRange(0, _STEPS)
        self._slider.valueChanged.connect(lambda step: self._move(step / _STEPS))
        self.view.on_pick(self._point)

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        trial, wanted = evaluations[name].test_predictions, self.session.positive_class

        def work() -> tuple[Chart, ThresholdSweep]:
            positive = (
                trial.labels.index(wanted) if wanted in trial.labels else charts.default_positive_class(trial)
            )
            chart = (charts.roc_chart if self._is_roc else charts.precision_recall_chart)(
                evaluations, trial.labels[positive]
            )
            return chart, ThresholdSweep.from_predictions(trial, positive)

        def show(found: tuple[Chart, ThresholdSweep]) -> None:
            self.view.show_chart(found[0])
            self._sweep = found[1] if found[1].is_defined else None
            self._move(self._threshold)

        self.start_job(work, show)

    def _places(self, sweep: ThresholdSweep) -> tuple[FloatArray, FloatArray]:
        return (sweep.false_positive_rate, sweep.recall) if self._is_roc else (sweep.recall, sweep.precision)

    def _point(self, x: float, y: float) -> None:
        if sweep := self._sweep:
            xs, ys = self._places(sweep)
            self._move(sweep.thresholds[1 + np.hypot(xs[1:] - x, ys[1:] - y).argmin()])

    def _move(self, threshold: float) -> None:
        self._threshold, sweep = threshold, self._sweep
        self.controls.setEnabled(sweep is not None)
        self._reading.setText(format_rounded(threshold, 2))
        model = self.session.selection.model
        self._scale.setText(
            _("Threshold")
            if model is None or model.has_probabilities
            else _("Threshold on the scores’ softmax")
        )
        self._slider.blockSignals(True)
        self._slider.setValue(round(threshold * _STEPS))
        self._slider.blockSignals(False)
        if sweep is None:
            self.caption.setText(
                _("The curve is undefined: it needs tested rows both of this class and of another.")
            )
            return
        at, (xs, ys) = sweep.threshold_index(threshold), self._places(sweep)
        self.view.show_marker(xs[at], ys[at])
        self.caption.setText(
            _(
                "At this threshold, {true} of the class’s {positives} "
                "rows are found, and {false} of the "
                "{negatives} others are taken for it; a row just at the threshold is taken. "
                "Precision: {precision}. Recall: {recall}.",
                true=int(sweep.true_positives[at]),
                positives=int(sweep.true_positives[-1]),
                false=int(sweep.false_positives[at]),
                negatives=int(sweep.false_positives[-1]),
                precision=format_rounded(sweep.precision[at], 3) if at else _("undefined"),
                recall=format_rounded(sweep.recall[at], 3),
            )
        )


class _ModelSelectionPage(_ChartPage):
    """It trains many models, so it starts only when it is on show, and is remembered for the model."""

    def __init__(self, session: Session, title: str, *controls: QWidget) -> None:
        self._again = make_link_button(_("Try again"), lambda: self.compute())
        super().__init__(session, title, *controls, self._again, STRETCH)
        self._begun: tuple[Model, str] | None = None
        self._again.hide()

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        self.compute()

    def hideEvent(self, event: QHideEvent) -> None:
        self._begun = None
        self.session.jobs.discard((_ModelSelectionPage, self.title))

    def compute(self) -> None:
        raise NotImplementedError

    def show_result(self, found: Chart | ValidationCurve | None) -> None:
        raise NotImplementedError

    def start_cached_job(
        self, model: Model, key: str, work: Callable[[Progress], Chart | ValidationCurve], doing: str
    ) -> None:
        known = self.session.results.model_selection_cache.setdefault(model, {})

        def done(found: Chart | ValidationCurve) -> None:
            known[key], self._begun = found, None
            self.show_result(found)

        def failed(problem: DataError) -> None:
            self._begun = None
            self._again.show()
            self.caption.setText(str(problem))

        self._again.hide()
        if key in known:
            self.session.jobs.discard((_ModelSelectionPage, self.title))
            done(known[key])
        elif self._begun != (model, key):
            self._begun = (model, key)
            self.show_result(None)
            self.caption.setText(doing)
            self.session.jobs.start((_ModelSelectionPage, self.title), work, done, failed, doing)


class LearningCurvePage(_ModelSelectionPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Learning"))

    def compute(self) -> None:
        if model := self.selection.model:
            self.start_cached_job(
                model,
                "",
                partial(model_selection.compute_learning_curve, model),
                _("Training on ever more rows…"),
            )

    def show_result(self, found: Chart | ValidationCurve | None) -> None:
        self.view.show_chart(found if isinstance(found, Chart) else None)
        self.caption.setText(_("If the solid line still falls at the right, more rows would help."))


class TuningPage(_ModelSelectionPage):
    def __init__(self, session: Session) -> None:
        self._setting, self._adopt = (
            ComboBox(_("Setting"), lambda _place: self.compute()),
            make_button("", lambda: self._use()),
        )
        self._setting.setMinimumContentsLength(12)
        super().__init__(session, _("Tune"), make_label(_("Setting"), "muted"), self._setting, self._adopt)
        self._tuning: ValidationCurve | None = None
        self._place = 0
        self.view.on_pick(lambda x, _y: self._mark(round(x)))

    def compute(self) -> None:
        if (model := self.selection.model) is None:
            return
        names, declared = model_selection.tunable_settings(model), model.settings.declarations()
        place = min(max(self._setting.currentIndex(), 0), len(names) - 1)
        self._setting.set_items([declared[name].label.text() for name in names], place)
        if names:
            self.start_cached_job(
                model,
                names[place],
                partial(model_selection.compute_validation_curve, model, names[place]),
                _("Trying each value…"),
            )
        else:
            self.show_result(None)
            self.caption.setText(_("This method has no setting to tune."))

    def show_result(self, found: Chart | ValidationCurve | None) -> None:
        self._tuning = found if isinstance(found, ValidationCurve) else None
        self._adopt.setVisible(self._tuning is not None)
        self.view.show_chart(self._tuning.chart if self._tuning else None)
        if self._tuning:
            self._mark(self._tuning.best_index)
            tuning, scheme = self._tuning, self.session.document.project.scheme
            words = [
                _(
                    "The least error is {error}, at {value}.",
                    error=format_significant(tuning.errors.min()),
                    value=tuning.chart.x_categories[tuning.best_index],
                ),
                _("For a score that the tuning cannot flatter, test on rows that are held out.")
                if scheme.refits or scheme.kind is ValidationKind.TRAINING
                else _("The test rows had no say in this."),
            ]
            self.caption.setText(join_sentences(*words).text())

    def _mark(self, place: int) -> None:
        if tuning := self._tuning:
            self._place = place = min(max(place, 0), len(tuning.values) - 1)
            self.view.show_marker(place, tuning.errors[place])
            value = tuning.chart.x_categories[place]
            self._adopt.setText(
                _("Use the best: {value}", value=value)
                if place == tuning.best_index
                else _("Use {value}", value=value)
            )

    def _use(self) -> None:
        if (tuning := self._tuning) and (
            recipe := self.session.document.project.find_spec(self.selection.spec_id)
        ):
            settings = recipe.settings.with_values({tuning.setting_name: tuning.values[self._place]})
            self.session.change_settings(
                _("Change “{setting}”", setting=self._setting.currentText()), settings
            )
