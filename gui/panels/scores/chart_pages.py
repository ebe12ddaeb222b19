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

_SLIDER_STEPS = 100


class _ChartPage(ScoresPage):
    def __init__(self, session: Session, title: str, *controls: QWidget | None) -> None:
        super().__init__(session)
        self.title = title
        self.view = ChartView()
        self.caption = make_label(style_name="muted", wraps=True)
        self.controls = hbox(*controls, margins=(8, 0))
        set_vbox_layout(self, self.view, self.controls, hbox(self.caption, margins=(8, 4)), grows=self.view)

    def copy(self) -> None:
        if chart := self.view.chart:
            rows = (
                (
                    format_argument(series.name),
                    chart.x_categories[int(x)] if chart.x_categories else format_exact(x),
                    format_exact(y),
                )
                for series in chart.series
                for x, y in zip(series.xs.tolist(), series.ys.tolist(), strict=True)
            )
            copy_table([(_("Line"), chart.x_label.text(), chart.y_label.text()), *rows])


class ActualVsPredictedPage(_ChartPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Actual and predicted"))

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        self.view.show_chart(charts.actual_vs_predicted_chart(name, evaluations[name]))
        self.caption.setText(_("Tested on: {test}.", test=evaluations[name].title))


class ThresholdCurvePage(_ChartPage):
    """Shows every model's ROC or precision–recall curve, and a threshold along the selected one's."""

    uses_positive_class = True

    def __init__(self, session: Session, is_roc: bool) -> None:
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._threshold_value = make_label(bold=True)
        title = _("ROC") if is_roc else _("Precision–recall")
        self._threshold_label = make_label(_("Threshold"), "muted")
        super().__init__(session, title, self._threshold_label, self._slider, self._threshold_value)
        self._is_roc = is_roc
        self._threshold = 0.5
        self._sweep: ThresholdSweep | None = None
        self._slider.setAccessibleName(_("Threshold"))
        self._slider.setRange(0, _SLIDER_STEPS)
        self._slider.valueChanged.connect(lambda step: self._set_threshold(step / _SLIDER_STEPS))
        self.view.on_pick(self._pick_threshold)

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        predictions = evaluations[name].test_predictions
        positive_class = self.session.positive_class

        def work() -> tuple[Chart, ThresholdSweep]:
            if positive_class in predictions.labels:
                positive_index = predictions.labels.index(positive_class)
            else:
                positive_index = charts.default_positive_class(predictions)
            build_chart = charts.roc_chart if self._is_roc else charts.precision_recall_chart
            chart = build_chart(evaluations, predictions.labels[positive_index])
            return chart, ThresholdSweep.from_predictions(predictions, positive_index)

        def show(result: tuple[Chart, ThresholdSweep]) -> None:
            chart, sweep = result
            self.view.show_chart(chart)
            self._sweep = sweep if sweep.is_defined else None
            self._set_threshold(self._threshold)

        self.start_job(work, show)

    def _curve_points(self, sweep: ThresholdSweep) -> tuple[FloatArray, FloatArray]:
        return (sweep.false_positive_rate, sweep.recall) if self._is_roc else (sweep.recall, sweep.precision)

    def _pick_threshold(self, x: float, y: float) -> None:
        """Move the threshold to the curve's point nearest to (x, y), other than its starting point."""
        if sweep := self._sweep:
            xs, ys = self._curve_points(sweep)
            self._set_threshold(sweep.thresholds[1 + np.hypot(xs[1:] - x, ys[1:] - y).argmin()])

    def _set_threshold(self, threshold: float) -> None:
        self._threshold = threshold
        sweep = self._sweep
        self.controls.setEnabled(sweep is not None)
        self._threshold_value.setText(format_rounded(threshold, 2))
        model = self.session.selection.model
        self._threshold_label.setText(
            _("Threshold")
            if model is None or model.has_probabilities
            else _("Threshold on the scores’ softmax")
        )
        self._slider.blockSignals(True)
        self._slider.setValue(round(threshold * _SLIDER_STEPS))
        self._slider.blockSignals(False)
        if sweep is None:
            self.caption.setText(
                _("The curve is undefined: it needs tested rows both of this class and of another.")
            )
            return
        index = sweep.threshold_index(threshold)
        xs, ys = self._curve_points(sweep)
        self.view.show_marker(xs[index], ys[index])
        self.caption.setText(
            _(
                "At this threshold, {true} of the class’s {positives} "
                "rows are found, and {false} of the "
                "{negatives} others are taken for it; a row just at the threshold is taken. "
                "Precision: {precision}. Recall: {recall}.",
                true=int(sweep.true_positives[index]),
                positives=int(sweep.true_positives[-1]),
                false=int(sweep.false_positives[index]),
                negatives=int(sweep.false_positives[-1]),
                precision=format_rounded(sweep.precision[index], 3) if index else _("undefined"),
                recall=format_rounded(sweep.recall[index], 3),
            )
        )


class _ModelSelectionPage(_ChartPage):
    """A page that trains many models, so it runs only while visible and caches its results by model."""

    def __init__(self, session: Session, title: str, *controls: QWidget) -> None:
        self._retry = make_link_button(_("Try again"), lambda: self.compute())
        super().__init__(session, title, *controls, self._retry, STRETCH)
        self._running: tuple[Model, str] | None = None  # the model and key of the job under way
        self._retry.hide()

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        self.compute()

    def hideEvent(self, event: QHideEvent) -> None:
        self._running = None
        self.session.jobs.discard((_ModelSelectionPage, self.title))

    def compute(self) -> None:
        """Start what the page shows for the selected model, with `start_cached_job`."""
        raise NotImplementedError

    def show_result(self, result: Chart | ValidationCurve | None) -> None:
        """Show a finished result, or clear the page for None."""
        raise NotImplementedError

    def start_cached_job(
        self, model: Model, key: str, work: Callable[[Progress], Chart | ValidationCurve], status: str
    ) -> None:
        """Show the result cached under the model and `key`, or start `work` and show `status` meanwhile."""
        cache = self.session.results.model_selection_cache.setdefault(model, {})

        def done(result: Chart | ValidationCurve) -> None:
            cache[key] = result
            self._running = None
            self.show_result(result)

        def failed(error: DataError) -> None:
            self._running = None
            self._retry.show()
            self.caption.setText(str(error))

        self._retry.hide()
        if key in cache:
            self.session.jobs.discard((_ModelSelectionPage, self.title))
            done(cache[key])
        elif self._running != (model, key):
            self._running = (model, key)
            self.show_result(None)
            self.caption.setText(status)
            self.session.jobs.start((_ModelSelectionPage, self.title), work, done, failed, status)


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

    def show_result(self, result: Chart | ValidationCurve | None) -> None:
        self.view.show_chart(result if isinstance(result, Chart) else None)
        self.caption.setText(_("If the solid line still falls at the right, more rows would help."))


class TuningPage(_ModelSelectionPage):
    """Shows the validation curve of one setting, and lets the user adopt one of its values."""

    def __init__(self, session: Session) -> None:
        self._setting = ComboBox(_("Setting"), lambda _index: self.compute())
        self._use_button = make_button("", lambda: self._use_marked_value())
        self._setting.setMinimumContentsLength(12)
        super().__init__(
            session, _("Tune"), make_label(_("Setting"), "muted"), self._setting, self._use_button
        )
        self._curve: ValidationCurve | None = None
        self._marked_index = 0
        self.view.on_pick(lambda x, _y: self._mark_value(round(x)))

    def compute(self) -> None:
        if (model := self.selection.model) is None:
            return
        names = model_selection.tunable_settings(model)
        declarations = model.settings.declarations()
        index = min(max(self._setting.currentIndex(), 0), len(names) - 1)
        self._setting.set_items([declarations[name].label.text() for name in names], index)
        if names:
            self.start_cached_job(
                model,
                names[index],
                partial(model_selection.compute_validation_curve, model, names[index]),
                _("Trying each value…"),
            )
        else:
            self.show_result(None)
            self.caption.setText(_("This method has no setting to tune."))

    def show_result(self, result: Chart | ValidationCurve | None) -> None:
        self._curve = result if isinstance(result, ValidationCurve) else None
        self._use_button.setVisible(self._curve is not None)
        self.view.show_chart(self._curve.chart if self._curve else None)
        if self._curve:
            self._mark_value(self._curve.best_index)
            curve = self._curve
            scheme = self.session.document.project.scheme
            best = _(
                "The least error is {error}, at {value}.",
                error=format_significant(curve.errors.min()),
                value=curve.chart.x_categories[curve.best_index],
            )
            if scheme.refits or scheme.kind is ValidationKind.TRAINING:
                advice = _("For a score that the tuning cannot flatter, test on rows that are held out.")
            else:
                advice = _("The test rows had no say in this.")
            self.caption.setText(join_sentences(best, advice).text())

    def _mark_value(self, index: int) -> None:
        if curve := self._curve:
            index = min(max(index, 0), len(curve.values) - 1)
            self._marked_index = index
            self.view.show_marker(index, curve.errors[index])
            value = curve.chart.x_categories[index]
            self._use_button.setText(
                _("Use the best: {value}", value=value)
                if index == curve.best_index
                else _("Use {value}", value=value)
            )

    def _use_marked_value(self) -> None:
        curve = self._curve
        spec = self.session.document.project.find_spec(self.selection.spec_id)
        if curve and spec:
            settings = spec.settings.with_values({curve.setting_name: curve.values[self._marked_index]})
            self.session.change_settings(
                _("Change “{setting}”", setting=self._setting.currentText()), settings
            )
