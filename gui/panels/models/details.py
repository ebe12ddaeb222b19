"""The chosen model: its size, its preset and its settings."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.errors import DataError
from engine.messages import _, message
from engine.preprocessing.schema import Task, infer_task
from engine.project.project import ModelSpec
from gui.panels.models.settings_form import SettingsForm
from gui.state.jobs import CancelledError
from gui.state.results import SlowTrainingError, TrainingResult
from gui.state.session import Session
from gui.widgets.factories import (
    ComboBox,
    hbox,
    make_button,
    make_form,
    make_label,
    make_link_button,
    plain_tooltip,
    set_vbox_layout,
    vbox,
)


class ModelDetails(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._title, self._facts = make_label(bold=True, wraps=True), make_label(look="muted", wraps=True)
        self._retry = make_button("", lambda: session.results.train_anyway(session.selection.spec_id))
        self._preset = ComboBox(_("Preset"), self._choose_preset)
        self._preset.setPlaceholderText(_("No preset"))
        self._preset.setToolTip(
            plain_tooltip(_("A preset sets everything as a textbook or another program has it."))
        )
        self._forget = make_link_button(_("Forget all choices by hand"), self._forget_choices)
        self._title.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        how = make_link_button(_("How it works"), session.method_help_requested.emit)
        self._form: SettingsForm | None = None
        form_holder = QWidget()
        self._form_place = set_vbox_layout(form_holder)
        self._presets, line = make_form()
        line.addRow(make_label(_("Preset"), "muted"), self._preset)
        set_vbox_layout(
            self,
            vbox(
                hbox(self._title, how, spacing=0),
                self._facts,
                self._retry,
                self._forget,
                self._presets,
                form_holder,
                spacing=4,
            ),
        )
        session.selection.result_changed.connect(self._refresh)

    @property
    def _recipe(self) -> ModelSpec | None:
        return self._session.document.project.find_spec(self._session.selection.spec_id)

    def _choose_preset(self, place: int) -> None:
        if recipe := self._recipe:
            preset = list(recipe.method.presets.values())[place]
            description = _("Use the preset “{name}”", name=preset.title)
            self._session.change_settings(description, recipe.settings.with_preset(preset.settings))

    def _forget_choices(self) -> None:
        if recipe := self._recipe:
            self._session.change_settings(self._forget.text(), recipe.settings.without_records())

    def _change_setting(self, name: str, value: object) -> None:
        if (recipe := self._recipe) is None:
            return
        declared = recipe.settings.declarations()[name]
        try:
            settings = recipe.settings.with_values({name: value})
        except DataError as problem:
            cause = message("“{setting}” cannot be “{value}”.", setting=declared.label, value=str(value))
            self._session.error_occurred.emit(DataError(cause, problem.cure))
        else:
            self._session.change_settings(_("Change “{setting}”", setting=declared.label), settings)

    def _refresh(self) -> None:
        project, outcome, recipe = (
            self._session.document.project,
            self._session.selection.result,
            self._recipe,
        )
        self.setVisible(recipe is not None)
        if recipe is None:
            return
        settings, presets = recipe.settings, recipe.method.presets.values()
        self._title.setText(project.model_name(recipe))
        matches = (
            place for place, preset in enumerate(presets) if settings.with_preset(preset.settings) == settings
        )
        self._preset.set_items([preset.title.text() for preset in presets], next(matches, -1))
        self._facts.setText(_facts_of(outcome))
        self._facts.setVisible(outcome.model is not None)
        self._facts.setEnabled(not outcome.is_stale)
        self._retry.setText(_("Train") if isinstance(outcome.error, SlowTrainingError) else _("Train again"))
        self._retry.setVisible(isinstance(outcome.error, CancelledError | SlowTrainingError))
        self._presets.setVisible(bool(presets))
        self._forget.setVisible(settings != settings.without_records())
        if self._form is None or self._form.settings_type is not type(settings):
            if self._form is not None:
                self._form.hide()
                self._form.deleteLater()
            self._form = SettingsForm(type(settings), lambda: self._session.document.table)
            self._form.edited.connect(self._change_setting)
            self._form_place.addWidget(self._form)
        task = infer_task(project.table)
        self._form.show_settings(settings, task if task in recipe.method.tasks else Task.CLASSIFICATION)


def _facts_of(outcome: TrainingResult) -> str:
    evaluation, facts = outcome.evaluation, outcome.model.summary() if outcome.model else []
    sizes = [_("{label}: {value}", label=name, value=value) for name, value in facts]
    score = evaluation.metric.format_score(evaluation.training_score) if evaluation else "…"
    lines = [
        *["    ".join(sizes[:2])] * bool(sizes),
        *sizes[2:],
        *[_("On the training rows: {score}", score=score)] * (not outcome.is_unsupervised),
    ]
    if evaluation and evaluation.test_rows_chose_pruning:
        lines.append(_("* The test rows also chose the pruning."))
    return "\n".join(lines)
