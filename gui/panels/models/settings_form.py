"""A form for any method's settings, built from their declarations."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QToolButton, QWidget

from engine.data.table import Table
from engine.messages import _
from engine.models.settings import Setting, Settings, SettingSection
from engine.preprocessing.schema import Task
from gui.panels.models.setting_editors import SettingEditor, make_setting_editor
from gui.theme.appearance import set_icon
from gui.widgets.factories import make_form, make_label, plain_tooltip, set_vbox_layout, vbox


class SettingsForm(QWidget):
    edited = Signal(str, object)

    def __init__(self, kind: type[Settings], table: Callable[[], Table]) -> None:
        super().__init__()
        self.settings_type, self._table = kind, table
        parts = {section: make_form() for section in SettingSection}
        parts[SettingSection.MAIN][1].setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
        for section in (SettingSection.DETAILS, SettingSection.CONVENTIONS):
            parts[section][1].setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        self._rows: list[tuple[str, Setting, QFormLayout, SettingEditor]] = []
        for name, declared in kind.declarations().items():
            if (editor := make_setting_editor(declared, partial(self.edited.emit, name), table)) is None:
                continue
            form, widget = parts[declared.section][1], editor[0]
            widget.setToolTip(plain_tooltip(declared.help.text()))
            if isinstance(widget, QCheckBox):
                form.addRow(widget)
            else:
                title = make_label(declared.label.text(), "muted")
                title.setToolTip(widget.toolTip())
                form.addRow(title, widget)
            self._rows.append((name, declared, form, editor))
        titles = {
            SettingSection.LIMITS: (
                _("Limits and weights"),
                _("When to stop, and how much each class counts."),
            ),
            SettingSection.DETAILS: (_("Details"), _("Settings that are seldom needed.")),
            SettingSection.CONVENTIONS: (_("Conventions"), _("Details on which textbooks differ.")),
        }
        self._folds = {section: _folded(*words, parts[section][0]) for section, words in titles.items()}
        set_vbox_layout(self, parts[SettingSection.MAIN][0], *self._folds.values())

    def show_settings(self, settings: Settings, task: Task) -> None:
        in_use = set()
        for name, declared, form, (widget, show_value) in self._rows:
            show_value(getattr(settings, name))
            form.setRowVisible(
                widget,
                bears := declared.is_active(settings, task) and declared.applies_to_table(self._table()),
            )
            in_use |= {declared.section} if bears else set()
        for section, fold in self._folds.items():
            fold.setVisible(section in in_use)


def _folded(title: str, meaning: str, content: QWidget) -> QWidget:
    fold = QToolButton()
    fold.setText(title)
    fold.setToolTip(plain_tooltip(meaning))
    fold.setCheckable(True)
    fold.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    fold.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def unfold(is_open: bool) -> None:
        content.setVisible(is_open)
        set_icon(fold, "down" if is_open else "next")

    fold.toggled.connect(unfold)
    unfold(False)
    return vbox(fold, content, spacing=0)
