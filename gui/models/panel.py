from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QScrollArea, QWidget

from engine.digits import percent
from engine.evaluation.scheme import Scheme
from engine.messages import _
from engine.methods.model import Method
from engine.methods.registry import METHODS
from engine.table.column import Role
from engine.table.marks import marks_column
from gui.jobs import CancelledError
from gui.models.model_list import ModelList
from gui.models.settings_form import SettingsForm
from gui.session import Session
from gui.widgets import (
    STRETCH,
    Chooser,
    action,
    button,
    column,
    label,
    menu_button,
    new_form,
    row,
    stack_in,
    tip,
    tool_button,
)

_SCHEMES = (Scheme(10), Scheme(5), Scheme(3), Scheme(None))


class ModelsPanel(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._document = session, session.document
        self._target = Chooser(_("Predict"), self._choose_target)
        self._target.setPlaceholderText(_("Choose a column"))
        self._target.setToolTip(tip(_("The target: the column whose classes the models learn to predict.")))
        self._scheme = Chooser(_("Test on"), self._choose_scheme)
        self._scheme.setToolTip(
            tip(
                _("With folds, each row is tested by a model that was trained without it (cross-validation).")
            )
        )
        task, form = new_form()
        for chooser in (self._target, self._scheme):
            form.addRow(label(chooser.accessibleName(), "muted"), chooser)

        methods = QMenu(self, toolTipsVisible=True)
        for method in METHODS.values():
            methods.addAction(choice := action(self, method.title.text(), partial(self._add, method)))
            choice.setToolTip(tip(method.description.text()))
        self._remove = action(self, _("Remove the model"), self._remove_chosen, "remove")
        self._title, self._facts = label(bold=True), label(look="muted", wraps=True)
        self._retry = button(_("Train again"), session.results.retry)
        self._form: SettingsForm | None = None
        self._form_holder = QWidget()
        self._form_place = stack_in(self._form_holder)
        self._details = column(self._title, self._facts, self._retry, self._form_holder, spacing=4)
        buttons = row(
            menu_button(_("Add model"), "add", methods),
            STRETCH,
            tool_button(self._remove),
            look="bar",
            margins=(0, 3),
        )
        self.setWidget(
            column(task, ModelList(session), buttons, self._details, STRETCH, look="paper", margins=(10, 8))
        )
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(17 * self.fontMetrics().horizontalAdvance("M"))
        session.selection.outcome_changed.connect(self._refresh)

    def _choose_target(self, place: int) -> None:
        table = self._document.table
        name = table.names[place]
        self._document.edit_table(_("Predict “{name}”", name=name), table.with_role(name, Role.TARGET))

    def _choose_scheme(self, place: int) -> None:
        self._document.edit(
            _("Change the test"), replace(self._document.project, scheme=self._schemes()[place])
        )

    def _schemes(self) -> list[Scheme]:
        marks = marks_column(self._document.table)
        marked = [Scheme(None, marks.name)] if marks else []
        return list(dict.fromkeys([*_SCHEMES, *marked, self._document.project.scheme]))

    def _add(self, method: Method) -> None:
        self._document.edit(
            _("Add {model}", model=method.title), self._document.project.with_model(method.name)
        )
        self._session.selection.choose_model(self._document.project.recipes[-1].id)

    def _remove_chosen(self) -> None:
        project = self._document.project
        if recipe := project.recipe(self._session.selection.recipe_id):
            self._document.edit(
                _("Remove {model}", model=project.name_of(recipe)), project.without_model(recipe.id)
            )

    def _change_setting(self, name: str, value: object) -> None:
        project = self._document.project
        if recipe := project.recipe(self._session.selection.recipe_id):
            description = _("Change “{setting}”", setting=recipe.settings.declarations()[name].label)
            self._document.edit(
                description, project.with_settings(recipe.id, recipe.settings.changed({name: value}))
            )

    def _refresh(self) -> None:
        project, outcome = self._document.project, self._session.selection.outcome
        table, schemes = project.table, self._schemes()
        self._target.offer(table.names, table.names.index(table.target.name) if table.target else -1)
        titles = [
            _("{n} folds", n=s.folds) if s.folds else _("Marked rows") if s.marks else _("Training rows")
            for s in schemes
        ]
        self._scheme.offer(titles, schemes.index(project.scheme))
        recipe = project.recipe(self._session.selection.recipe_id)
        self._remove.setEnabled(recipe is not None)
        self._details.setVisible(recipe is not None)
        if recipe is None:
            return
        self._title.setText(project.name_of(recipe))
        facts = (
            [_("{label}: {value}", label=name, value=value) for name, value in outcome.model.facts()]
            if outcome.model
            else []
        )
        accuracy = percent(outcome.evaluation.training_accuracy) if outcome.evaluation else "…"
        self._facts.setText(
            "    ".join(facts) + "\n" + _("On the training rows: {accuracy}", accuracy=accuracy)
        )
        self._facts.setVisible(outcome.model is not None)
        self._facts.setEnabled(not outcome.is_stale)
        self._retry.setVisible(isinstance(outcome.problem, CancelledError))
        if self._form is None or self._form.kind is not type(recipe.settings):
            if self._form is not None:
                self._form.deleteLater()
            self._form = SettingsForm(type(recipe.settings))
            self._form.edited.connect(self._change_setting)
            self._form_place.addWidget(self._form)
        self._form.show_settings(recipe.settings)
