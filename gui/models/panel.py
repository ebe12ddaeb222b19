from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QScrollArea

from engine.messages import _
from engine.methods.model import Method
from engine.methods.registry import FAMILIES, METHODS
from engine.table.column import Role
from gui.models.details import ModelDetails
from gui.models.model_list import ModelList
from gui.models.scheme_chooser import SchemeChooser
from gui.session import Session
from gui.widgets import (
    STRETCH,
    Chooser,
    action,
    add_groups,
    column,
    label,
    menu_button,
    new_form,
    row,
    tip,
    tool_button,
)


class ModelsPanel(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._document = session, session.document
        self._target = Chooser(_("Predict"), self._choose_target)
        self._target.setPlaceholderText(_("Choose a column"))
        self._target.setToolTip(tip(_("The target: the column that the models learn to predict.")))
        task, form = new_form()
        for chooser in (self._target, SchemeChooser(session)):
            form.addRow(label(chooser.accessibleName(), "muted"), chooser)

        methods = QMenu(self, toolTipsVisible=True)
        self._choices = {
            method: action(self, method.title.text(), partial(self._add, method))
            for method in METHODS.values()
        }
        self._all = action(self, _("All that suit the table"), session.train_all)
        add_groups(
            methods, [self._all], *([self._choices[method] for method in family] for family in FAMILIES)
        )
        methods.aboutToShow.connect(self._grey_the_unsuited)
        self._remove = action(self, _("Remove the model"), self._remove_chosen, "remove")
        buttons = row(
            menu_button(_("Add model"), "add", methods),
            STRETCH,
            tool_button(self._remove),
            look="bar",
            margins=(0, 3),
        )
        self.setWidget(
            column(
                task,
                ModelList(session),
                buttons,
                ModelDetails(session),
                STRETCH,
                look="paper",
                margins=(10, 8),
            )
        )
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(18 * self.fontMetrics().horizontalAdvance("M"))
        session.selection.outcome_changed.connect(self._refresh)

    def _grey_the_unsuited(self) -> None:
        self._all.setEnabled(self._document.project.with_all_methods() != self._document.project)
        for method, choice in self._choices.items():
            objection = method.objection(self._document.table)
            choice.setEnabled(objection is None)
            choice.setToolTip(tip(str(objection or method.description)))

    def _choose_target(self, place: int) -> None:
        table = self._document.table
        name = table.names[place]
        self._document.edit_table(_("Predict “{name}”", name=name), table.with_role(name, Role.TARGET))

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

    def _refresh(self) -> None:
        project = self._document.project
        table = project.table
        self._target.offer(table.names, table.names.index(table.target.name) if table.target else -1)
        self._remove.setEnabled(project.recipe(self._session.selection.recipe_id) is not None)
