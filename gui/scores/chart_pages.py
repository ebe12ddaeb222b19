"""The pages of the Scores panel that hold a chart."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSlider, QWidget

from engine.arrays import Floats
from engine.digits import brief, plain, rounded
from engine.errors import DataError
from engine.evaluation import charts, studies
from engine.evaluation.curves import Sweep
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scheme import Way
from engine.evaluation.studies import Tuning
from engine.messages import _, sentences, shown
from engine.methods.model import Model
from engine.progress import Progress
from engine.working.chart import Chart
from gui.clipboard import copy_table
from gui.plotting.chart_view import ChartView
from gui.scores.pages import Page
from gui.session import Session
from gui.widgets import STRETCH, Chooser, button, label, link, row, stack_in

_STEPS = 100  # of the threshold's slider


class _ChartPage(Page):
    def __init__(self, session: Session, title: str, *controls: QWidget | None) -> None:
        super().__init__(session)
        self.title, self.view, self.remark = title, ChartView(), label(look="muted", wraps=True)
        self.controls = row(*controls, margins=(8, 0))
        stack_in(self, self.view, self.controls, row(self.remark, margins=(8, 4)), grows=self.view)

    def copy(self) -> None:
        if chart := self.view.chart:
            lines = (
                (shown(series.name), chart.x_categories[int(x)] if chart.x_categories else plain(x), plain(y))
                for series in chart.series
                for x, y in zip(series.xs.tolist(), series.ys.tolist(), strict=True)
            )
            copy_table([(_("Line"), chart.x_label.text(), chart.y_label.text()), *lines])


class ActualAgainstPredicted(_ChartPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Actual and predicted"))

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        self.view.show_chart(charts.actual_chart(name, evaluations[name]))
        self.remark.setText(_("Tested on: {test}.", test=evaluations[name].title))


class ThresholdCurve(_ChartPage):
    """All models' curves, with a threshold that moves along the chosen one's."""

    has_class_chooser = True

    def __init__(self, session: Session, is_roc: bool) -> None:
        self._slider, self._reading = QSlider(Qt.Orientation.Horizontal), label(bold=True)
        title = _("ROC") if is_roc else _("Precision–recall")
        self._scale = label(_("Threshold"), "muted")
        super().__init__(session, title, self._scale, self._slider, self._reading)
        self._is_roc, self._threshold = is_roc, 0.5
        self._sweep: Sweep | None = None
        self._slider.setAccessibleName(_("Threshold"))
        self._slider.setRange(0, _STEPS)
        self._slider.valueChanged.connect(lambda step: self._move(step / _STEPS))
        self.view.on_pick(self._point)

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        trial, wanted = evaluations[name].trial, self.session.positive

        def work() -> tuple[Chart, Sweep]:
            positive = trial.labels.index(wanted) if wanted in trial.labels else charts.usual_positive(trial)
            chart = (charts.roc_chart if self._is_roc else charts.precision_chart)(
                evaluations, trial.labels[positive]
            )
            return chart, Sweep.of(trial, positive)

        def show(found: tuple[Chart, Sweep]) -> None:
            self.view.show_chart(found[0])
            self._sweep = found[1] if found[1].is_defined else None
            self._move(self._threshold)

        self.work_out(work, show)

    def _places(self, sweep: Sweep) -> tuple[Floats, Floats]:
        return (sweep.false_rate, sweep.recall) if self._is_roc else (sweep.recall, sweep.precision)

    def _point(self, x: float, y: float) -> None:
        if sweep := self._sweep:
            xs, ys = self._places(sweep)
            self._move(sweep.thresholds[1 + np.hypot(xs[1:] - x, ys[1:] - y).argmin()])

    def _move(self, threshold: float) -> None:
        self._threshold, sweep = threshold, self._sweep
        self.controls.setEnabled(sweep is not None)
        self._reading.setText(rounded(threshold, 2))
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
            self.remark.setText(
                _("The curve is undefined: it needs tested rows both of this class and of another.")
            )
            return
        at, (xs, ys) = sweep.place_of(threshold), self._places(sweep)
        self.view.show_marker(xs[at], ys[at])
        self.remark.setText(
            _(
                "At this threshold, {true} of the class’s {positives} "
                "rows are found, and {false} of the "
                "{negatives} others are taken for it; a row just at the threshold is taken. "
                "Precision: {precision}. Recall: {recall}.",
                true=int(sweep.true[at]),
                positives=int(sweep.true[-1]),
                false=int(sweep.false[at]),
                negatives=int(sweep.false[-1]),
                precision=rounded(sweep.precision[at], 3) if at else _("undefined"),
                recall=rounded(sweep.recall[at], 3),
            )
        )


class _StudyPage(_ChartPage):
    """It trains many models, so it starts only when it is on show, and is remembered for the model."""

    def __init__(self, session: Session, title: str, *controls: QWidget) -> None:
        self._again = link(_("Try again"), lambda: self.study())
        super().__init__(session, title, *controls, self._again, STRETCH)
        self._begun: tuple[Model, str] | None = None
        self._again.hide()

    def refresh(self, name: str, evaluations: Mapping[str, Evaluation]) -> None:
        self.study()

    def hideEvent(self, event: QHideEvent) -> None:
        self._begun = None
        self.session.jobs.drop((_StudyPage, self.title))

    def study(self) -> None:
        raise NotImplementedError

    def present(self, found: Chart | Tuning | None) -> None:
        raise NotImplementedError

    def begin(self, model: Model, key: str, work: Callable[[Progress], Chart | Tuning], doing: str) -> None:
        known = self.session.results.studies.setdefault(model, {})

        def done(found: Chart | Tuning) -> None:
            known[key], self._begun = found, None
            self.present(found)

        def failed(problem: DataError) -> None:
            self._begun = None
            self._again.show()
            self.remark.setText(str(problem))

        self._again.hide()
        if key in known:
            self.session.jobs.drop((_StudyPage, self.title))
            done(known[key])
        elif self._begun != (model, key):
            self._begun = (model, key)
            self.present(None)
            self.remark.setText(doing)
            self.session.jobs.start((_StudyPage, self.title), work, done, failed, doing)


class Learning(_StudyPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Learning"))

    def study(self) -> None:
        if model := self.selection.model:
            self.begin(model, "", partial(studies.learning_curve, model), _("Training on ever more rows…"))

    def present(self, found: Chart | Tuning | None) -> None:
        self.view.show_chart(found if isinstance(found, Chart) else None)
        self.remark.setText(_("If the solid line still falls at the right, more rows would help."))


class Tune(_StudyPage):
    def __init__(self, session: Session) -> None:
        self._setting, self._adopt = (
            Chooser(_("Setting"), lambda _place: self.study()),
            button("", lambda: self._use()),
        )
        self._setting.setMinimumContentsLength(12)
        super().__init__(session, _("Tune"), label(_("Setting"), "muted"), self._setting, self._adopt)
        self._tuning: Tuning | None = None
        self._place = 0
        self.view.on_pick(lambda x, _y: self._mark(round(x)))

    def study(self) -> None:
        if (model := self.selection.model) is None:
            return
        names, declared = studies.tunable(model), model.settings.declarations()
        place = min(max(self._setting.currentIndex(), 0), len(names) - 1)
        self._setting.offer([declared[name].label.text() for name in names], place)
        if names:
            self.begin(
                model, names[place], partial(studies.tuning_of, model, names[place]), _("Trying each value…")
            )
        else:
            self.present(None)
            self.remark.setText(_("This method has no setting to tune."))

    def present(self, found: Chart | Tuning | None) -> None:
        self._tuning = found if isinstance(found, Tuning) else None
        self._adopt.setVisible(self._tuning is not None)
        self.view.show_chart(self._tuning.chart if self._tuning else None)
        if self._tuning:
            self._mark(self._tuning.best)
            tuning, scheme = self._tuning, self.session.document.project.scheme
            words = [
                _(
                    "The least error is {error}, at {value}.",
                    error=brief(tuning.errors.min()),
                    value=tuning.chart.x_categories[tuning.best],
                ),
                _("For a score that the tuning cannot flatter, test on rows that are held out.")
                if scheme.retrains or scheme.way is Way.TRAINING
                else _("The test rows had no say in this."),
            ]
            self.remark.setText(sentences(*words).text())

    def _mark(self, place: int) -> None:
        if tuning := self._tuning:
            self._place = place = min(max(place, 0), len(tuning.values) - 1)
            self.view.show_marker(place, tuning.errors[place])
            value = tuning.chart.x_categories[place]
            self._adopt.setText(
                _("Use the best: {value}", value=value)
                if place == tuning.best
                else _("Use {value}", value=value)
            )

    def _use(self) -> None:
        if (tuning := self._tuning) and (
            recipe := self.session.document.project.recipe(self.selection.recipe_id)
        ):
            settings = recipe.settings.changed({tuning.name: tuning.values[self._place]})
            self.session.change_settings(
                _("Change “{setting}”", setting=self._setting.currentText()), settings
            )
