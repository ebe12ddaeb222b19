"""A form for any method's settings, built from their declarations."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QToolButton, QWidget

from engine.features.schema import Task
from engine.messages import _
from engine.methods.settings import Section, Setting, Settings
from engine.table.table import Table
from gui.look import set_icon
from gui.models.editors import Editor, editor_for
from gui.widgets import column, label, new_form, stack_in, tip


class SettingsForm(QWidget):
    edited = Signal(str, object)

    def __init__(self, kind: type[Settings], table: Callable[[], Table]) -> None:
        super().__init__()
        self.kind, self._table = kind, table
        parts = {section: new_form() for section in Section}
        parts[Section.MAIN][1].setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)
        for section in (Section.DETAILS, Section.CONVENTIONS):
            parts[section][1].setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        self._rows: list[tuple[str, Setting, QFormLayout, Editor]] = []
        for name, declared in kind.declarations().items():
            if (editor := editor_for(declared, partial(self.edited.emit, name), table)) is None:
                continue
            form, widget = parts[declared.section][1], editor[0]
            widget.setToolTip(tip(declared.help.text()))
            if isinstance(widget, QCheckBox):
                form.addRow(widget)
            else:
                title = label(declared.label.text(), "muted")
                title.setToolTip(widget.toolTip())
                form.addRow(title, widget)
            self._rows.append((name, declared, form, editor))
        titles = {
            Section.LIMITS: (_("Limits and weights"), _("When to stop, and how much each class counts.")),
            Section.DETAILS: (_("Details"), _("Settings that are seldom needed.")),
            Section.CONVENTIONS: (_("Conventions"), _("Details on which textbooks differ.")),
        }
        self._folds = {section: _folded(*words, parts[section][0]) for section, words in titles.items()}
        stack_in(self, parts[Section.MAIN][0], *self._folds.values())

    def show_settings(self, settings: Settings, task: Task) -> None:
        in_use = set()
        for name, declared, form, (widget, show_value) in self._rows:
            show_value(getattr(settings, name))
            form.setRowVisible(
                widget, bears := declared.bears_on(settings, task) and declared.suits(self._table())
            )
            in_use |= {declared.section} if bears else set()
        for section, fold in self._folds.items():
            fold.setVisible(section in in_use)


def _folded(title: str, meaning: str, content: QWidget) -> QWidget:
    fold = QToolButton()
    fold.setText(title)
    fold.setToolTip(tip(meaning))
    fold.setCheckable(True)
    fold.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    fold.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def unfold(is_open: bool) -> None:
        content.setVisible(is_open)
        set_icon(fold, "down" if is_open else "next")

    fold.toggled.connect(unfold)
    unfold(False)
    return column(fold, content, spacing=0)
