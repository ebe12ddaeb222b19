"""The menu bar and the tool bar."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox, QToolBar

from engine.messages import _
from engine.version import VERSION
from gui.examples import EXAMPLES
from gui.widgets import action, menu_button, menu_text, tip

if TYPE_CHECKING:
    from gui.window import MainWindow

_KEY = QKeySequence.StandardKey


def add_menus(window: "MainWindow") -> None:
    session, bar = window.session, window.menuBar()
    open_file = action(window, _("Open…"), window.opener.choose_file, "open", [_KEY.Open])
    export = action(window, _("Export report…"), window.exporter.choose_file, "export", ["Ctrl+E"])
    export.setEnabled(False)
    session.selection.outcome_changed.connect(lambda: export.setEnabled(session.selection.model is not None))
    examples = QMenu(_("Examples"), window, toolTipsVisible=True)
    for example in EXAMPLES:
        examples.addAction(
            choice := action(window, example.title.text(), partial(window.opener.open_example, example))
        )
        choice.setToolTip(tip(f"{example.about}\n{example.credit}"))
    history = _history_actions(window)

    file = bar.addMenu(_("&File"))
    file.addAction(open_file)
    file.addMenu(examples)
    file.addSeparator()
    file.addAction(export)
    file.addSeparator()
    file.addAction(action(window, _("Quit"), window.close, keys=[_KEY.Quit]))
    bar.addMenu(_("&Edit")).addActions(history)
    _fill_view_menu(bar.addMenu(_("&View")), window)
    working = bar.addMenu(_("&Working"))
    working.addActions(list(window.workspace.working.keys.values()))
    working.addSeparator()
    working.addActions(window.workspace.working.copy_actions)
    bar.addMenu(_("&Help")).addAction(action(window, _("About Chalktree"), partial(_show_about, window)))

    tools = QToolBar(_("Tools"), window, movable=False, iconSize=QSize(16, 16))
    tools.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    tools.addAction(open_file)
    tools.addWidget(menu_button(_("Examples"), "examples", examples))
    for group in (history, [export]):
        tools.addSeparator()
        tools.addActions(group)
    window.addToolBar(tools)


def _history_actions(window: "MainWindow") -> list[QAction]:
    history = window.session.document.history
    undo = action(window, _("Undo"), history.undo, "undo", [_KEY.Undo])
    redo = action(window, _("Redo"), history.redo, "redo", [_KEY.Redo, "Ctrl+Y"])

    def refresh() -> None:
        undo.setEnabled(history.canUndo())
        redo.setEnabled(history.canRedo())
        undo.setText(
            menu_text(_("Undo: {change}", change=history.undoText())) if history.canUndo() else _("Undo")
        )
        redo.setText(
            menu_text(_("Redo: {change}", change=history.redoText())) if history.canRedo() else _("Redo")
        )
        for each in (undo, redo):
            each.setToolTip(tip(each.text().replace("&&", "&")))

    undo.setIconText(_("Undo"))
    redo.setIconText(_("Redo"))
    window.session.document.history_changed.connect(refresh)
    refresh()
    return [undo, redo]


def _fill_view_menu(view: QMenu, window: "MainWindow") -> None:
    workspace, session = window.workspace, window.session
    panels = QActionGroup(view, enabled=False)
    panels.setExclusive(False)
    session.document.opened.connect(lambda: panels.setEnabled(True))
    layouts = [
        action(window, _("Tree and plot side by side"), partial(workspace.lay_out, side_by_side=True)),
        action(window, _("Reset layout"), workspace.lay_out),
    ]
    for group in ([dock.toggleViewAction() for dock in workspace.docks], layouts):
        view.addActions([panels.addAction(each) for each in group])
        view.addSeparator()
    themes = QActionGroup(view)
    for name, title in (("system", _("Colours as the system")), ("light", _("Light")), ("dark", _("Dark"))):
        choice = action(window, title, partial(session.preferences.set_theme, name))
        choice.setCheckable(True)
        choice.setChecked(name == session.preferences.theme)
        view.addAction(themes.addAction(choice))


def _show_about(window: "MainWindow") -> None:
    credits = [_("{label}: {value}", label=example.title, value=example.credit) for example in EXAMPLES]
    about = [
        f"Chalktree {VERSION}",
        _("Train a classifier on your table, and see every step of the working."),
        "",
        _("The examples’ data:"),
    ]
    QMessageBox.about(window, _("About Chalktree"), "\n".join([*about, *credits]))
