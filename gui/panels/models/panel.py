from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QScrollArea

from engine.data.column import ColumnRole
from engine.messages import _
from engine.models.base import Method
from engine.models.registry import FAMILIES, METHODS
from gui.panels.models.details import ModelDetails
from gui.panels.models.model_list import ModelList
from gui.panels.models.validation_combo_box import ValidationComboBox
from gui.state.session import Session
from gui.widgets.factories import (
    STRETCH,
    ComboBox,
    add_action_groups,
    hbox,
    make_action,
    make_form,
    make_label,
    make_menu_button,
    make_tool_button,
    plain_tooltip,
    vbox,
)


class ModelsPanel(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._document = session, session.document
        self._target = ComboBox(_("Predict"), self._choose_target)
        self._target.setPlaceholderText(_("Choose a column"))
        self._target.setToolTip(plain_tooltip(_("The target: the column that the models learn to predict.")))
        task, form = make_form()
        for chooser in (self._target, ValidationComboBox(session)):
            form.addRow(make_label(chooser.accessibleName(), "muted"), chooser)

        methods = QMenu(self, toolTipsVisible=True)
        self._choices = {
            method: make_action(self, method.title.text(), partial(self._add, method))
            for method in METHODS.values()
        }
        self._all = make_action(self, _("All that suit the table"), session.train_all)
        add_action_groups(
            methods, [self._all], *([self._choices[method] for method in family] for family in FAMILIES)
        )
        methods.aboutToShow.connect(self._grey_the_unsuited)
        self._remove = make_action(self, _("Remove the model"), self._remove_chosen, "remove")
        buttons = hbox(
            make_menu_button(_("Add model"), "add", methods),
            STRETCH,
            make_tool_button(self._remove),
            look="bar",
            margins=(0, 3),
        )
        self.setWidget(
            vbox(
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
        session.selection.result_changed.connect(self._refresh)

    def _grey_the_unsuited(self) -> None:
        self._all.setEnabled(self._document.project.with_all_methods() != self._document.project)
        for method, choice in self._choices.items():
            objection = method.data_error(self._document.table)
            choice.setEnabled(objection is None)
            choice.setToolTip(plain_tooltip(str(objection or method.description)))

    def _choose_target(self, place: int) -> None:
        table = self._document.table
        name = table.names[place]
        self._document.edit_table(_("Predict “{name}”", name=name), table.with_role(name, ColumnRole.TARGET))

    def _add(self, method: Method) -> None:
        self._document.edit(
            _("Add {model}", model=method.title), self._document.project.with_model(method.name)
        )
        self._session.selection.select_model(self._document.project.specs[-1].id)

    def _remove_chosen(self) -> None:
        project = self._document.project
        if recipe := project.find_spec(self._session.selection.spec_id):
            self._document.edit(
                _("Remove {model}", model=project.model_name(recipe)), project.without_model(recipe.id)
            )

    def _refresh(self) -> None:
        project = self._document.project
        table = project.table
        self._target.set_items(table.names, table.names.index(table.target.name) if table.target else -1)
        self._remove.setEnabled(project.find_spec(self._session.selection.spec_id) is not None)
