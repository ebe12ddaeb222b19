"""The chosen model: its size, its preset and its settings."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.errors import DataError
from engine.features.schema import Task, task_of
from engine.messages import _, message
from engine.project.project import Recipe
from gui.jobs import CancelledError
from gui.models.settings_form import SettingsForm
from gui.results import Outcome, WaitingError
from gui.session import Session
from gui.widgets import Chooser, button, column, label, link, new_form, row, stack_in, tip


class ModelDetails(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._title, self._facts = label(bold=True, wraps=True), label(look="muted", wraps=True)
        self._retry = button("", lambda: session.results.train_anyway(session.selection.recipe_id))
        self._preset = Chooser(_("Preset"), self._choose_preset)
        self._preset.setPlaceholderText(_("No preset"))
        self._preset.setToolTip(tip(_("A preset sets everything as a textbook or another program has it.")))
        self._forget = link(_("Forget all choices by hand"), self._forget_choices)
        self._title.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        how = link(_("How it works"), session.primer_wanted.emit)
        self._form: SettingsForm | None = None
        form_holder = QWidget()
        self._form_place = stack_in(form_holder)
        self._presets, line = new_form()
        line.addRow(label(_("Preset"), "muted"), self._preset)
        stack_in(
            self,
            column(
                row(self._title, how, spacing=0),
                self._facts,
                self._retry,
                self._forget,
                self._presets,
                form_holder,
                spacing=4,
            ),
        )
        session.selection.outcome_changed.connect(self._refresh)

    @property
    def _recipe(self) -> Recipe | None:
        return self._session.document.project.recipe(self._session.selection.recipe_id)

    def _choose_preset(self, place: int) -> None:
        if recipe := self._recipe:
            preset = list(recipe.method.presets.values())[place]
            description = _("Use the preset “{name}”", name=preset.title)
            self._session.change_settings(description, recipe.settings.like(preset.settings))

    def _forget_choices(self) -> None:
        if recipe := self._recipe:
            self._session.change_settings(self._forget.text(), recipe.settings.without_records())

    def _change_setting(self, name: str, value: object) -> None:
        if (recipe := self._recipe) is None:
            return
        declared = recipe.settings.declarations()[name]
        try:
            settings = recipe.settings.changed({name: value})
        except DataError as problem:
            cause = message("“{setting}” cannot be “{value}”.", setting=declared.label, value=str(value))
            self._session.refused.emit(DataError(cause, problem.cure))
        else:
            self._session.change_settings(_("Change “{setting}”", setting=declared.label), settings)

    def _refresh(self) -> None:
        project, outcome, recipe = (
            self._session.document.project,
            self._session.selection.outcome,
            self._recipe,
        )
        self.setVisible(recipe is not None)
        if recipe is None:
            return
        settings, presets = recipe.settings, recipe.method.presets.values()
        self._title.setText(project.name_of(recipe))
        matches = (
            place for place, preset in enumerate(presets) if settings.like(preset.settings) == settings
        )
        self._preset.offer([preset.title.text() for preset in presets], next(matches, -1))
        self._facts.setText(_facts_of(outcome))
        self._facts.setVisible(outcome.model is not None)
        self._facts.setEnabled(not outcome.is_stale)
        self._retry.setText(_("Train") if isinstance(outcome.problem, WaitingError) else _("Train again"))
        self._retry.setVisible(isinstance(outcome.problem, CancelledError | WaitingError))
        self._presets.setVisible(bool(presets))
        self._forget.setVisible(settings != settings.without_records())
        if self._form is None or self._form.kind is not type(settings):
            if self._form is not None:
                self._form.hide()
                self._form.deleteLater()
            self._form = SettingsForm(type(settings), lambda: self._session.document.table)
            self._form.edited.connect(self._change_setting)
            self._form_place.addWidget(self._form)
        task = task_of(project.table)
        self._form.show_settings(settings, task if task in recipe.method.tasks else Task.CLASSES)


def _facts_of(outcome: Outcome) -> str:
    evaluation, facts = outcome.evaluation, outcome.model.summary() if outcome.model else []
    sizes = [_("{label}: {value}", label=name, value=value) for name, value in facts]
    score = evaluation.metric.text(evaluation.training_score) if evaluation else "…"
    lines = [
        *["    ".join(sizes[:2])] * bool(sizes),
        *sizes[2:],
        *[_("On the training rows: {score}", score=score)] * (not outcome.needs_no_test),
    ]
    if evaluation and evaluation.chose_the_pruning:
        lines.append(_("* The test rows also chose the pruning."))
    return "\n".join(lines)
