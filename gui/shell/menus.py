"""The menu bar and the tool bar."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QToolBar

from engine.messages import LANGUAGES, _
from engine.models.mixins import has_picture
from gui.shell.about import show_about
from gui.shell.examples import EXAMPLES_BY_TOPIC
from gui.widgets.factories import (
    add_action_groups,
    escape_mnemonics,
    make_action,
    make_checkable_action,
    make_menu_button,
    plain_tooltip,
)

if TYPE_CHECKING:
    from gui.shell.main_window import MainWindow

_KEY = QKeySequence.StandardKey


def add_menus(window: "MainWindow") -> None:
    session, opener, bar = window.session, window.opener, window.menuBar()
    document, table, working = session.document, window.workspace.data.menus, window.workspace.working
    new = [
        make_action(window, _("New table"), opener.new_table, "new", [_KEY.New]),
        make_action(window, _("New table from the clipboard"), opener.open_clipboard, keys=["Ctrl+Shift+V"]),
        make_action(window, _("Generate data…"), opener.generate_table),
    ]
    open_file = make_action(window, _("Open…"), opener.choose_file, "open", [_KEY.Open])
    rereading = [
        make_action(window, _("Import options…"), opener.choose_import_options),
        make_action(window, _("Reload from the source file"), opener.reload, keys=["Ctrl+R"]),
    ]
    saving = [
        make_action(window, _("Save"), window.saver.save, "save", [_KEY.Save]),
        make_action(window, _("Save as…"), window.saver.save_as, keys=["Ctrl+Shift+S"]),
        make_action(window, _("Save the table as…"), window.exporter.choose_table_file),
    ]
    export = make_action(
        window, _("Export report…"), window.exporter.choose_report_options, "export", ["Ctrl+E"]
    )
    export_tree = make_action(window, _("Export tree…"), window.exporter.choose_tree_file, "export")
    classroom = window.classroom
    practise = make_action(window, _("Practise"), classroom.start_practice, "pencil", ["Ctrl+Shift+P"])
    worksheet = make_action(window, _("Export a worksheet…"), classroom.export_worksheet, "worksheet")
    handout = make_action(window, _("Export the working…"), classroom.export_handout, keys=[_KEY.Print])
    worksheet.setIconText(_("Worksheet"))
    find = make_action(
        window, _("Find and replace…"), window.workspace.begin_search, keys=[_KEY.Find, "Ctrl+H"]
    )
    folds = window.workspace.data.show_folds_action
    examples, history = _examples_menu(window), _history_actions(window)

    def enable() -> None:
        for each in (*saving, find, folds):
            each.setEnabled(document.is_open)
        rereading[0].setEnabled(document.is_open and document.table.source.can_be_read)
        rereading[1].setEnabled(document.is_open and bool(document.table.source.path))
        model = session.selection.model
        for each in (export, practise, worksheet, handout):
            each.setEnabled(model is not None)
        export_tree.setEnabled(model is not None and has_picture(model))

    session.selection.result_changed.connect(enable)
    enable()

    pictures = make_action(window, _("Import pictures…"), opener.choose_pictures)
    opening = [open_file, _recent_menu(window).menuAction(), examples.menuAction(), pictures]
    leave = make_action(window, _("Quit"), window.close, keys=[_KEY.Quit])
    add_action_groups(
        bar.addMenu(_("&File")), new, opening, rereading, saving, [export, export_tree, handout], [leave]
    )
    edit_menu = add_action_groups(bar.addMenu(_("&Edit")), history, table.clipboard_actions, [find])
    table_menu = add_action_groups(
        bar.addMenu(_("&Table")),
        table.row_actions,
        table.column_actions,
        table.sort_filter_actions,
        table.tool_actions,
        [*table.split_actions, folds],
    )
    _fill_view_menu(bar.addMenu(_("&View")), window)
    explain = [window.workspace.tree.explain]
    working_menu = add_action_groups(
        bar.addMenu(_("&Working")),
        list(working.actions_by_key.values()),
        explain,
        [*working.copy_actions, handout],
    )
    add_action_groups(
        bar.addMenu(_("&Classroom")), [practise], [worksheet, handout], [window.presentation.toggle_action]
    )
    for of_the_panels in (edit_menu, table_menu, working_menu):
        classroom.practice_toggled.connect(of_the_panels.menuAction().setDisabled)
    primer = make_action(window, _("How it works"), window.show_method_help, keys=["F1"])
    add_action_groups(
        bar.addMenu(_("&Help")),
        [primer],
        [make_action(window, _("About Chalktree"), partial(show_about, window))],
    )

    tools = QToolBar(_("Tools"), window, movable=False, iconSize=QSize(16, 16))
    tools.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    tools.addActions([new[0], open_file])
    tools.addWidget(make_menu_button(_("Examples"), "examples", examples))
    tools.addAction(saving[0])
    for group in (history, [export, export_tree], [practise, worksheet]):
        tools.addSeparator()
        tools.addActions(group)
    window.addToolBar(tools)


def _examples_menu(window: "MainWindow") -> QMenu:
    menu = QMenu(_("Examples"), window, toolTipsVisible=True)
    for title, examples in EXAMPLES_BY_TOPIC.items():
        topic = menu.addMenu(title.text())
        topic.setToolTipsVisible(True)
        for example in examples:
            choice = make_action(menu, example.title.text(), partial(window.opener.open_example, example))
            choice.setToolTip(plain_tooltip(f"{example.description}\n{example.credit}"))
            topic.addAction(choice)
    return menu


def _recent_menu(window: "MainWindow") -> QMenu:
    menu, preferences = QMenu(_("Open recent"), window, toolTipsVisible=True), window.session.preferences

    def refill() -> None:
        for old in menu.actions():
            menu.removeAction(old)
            old.deleteLater()  # it may be the one that was just chosen
        for path in preferences.recent_files:
            menu.addAction(
                choice := make_action(
                    menu, escape_mnemonics(path.name), partial(window.opener.open_file, path)
                )
            )
            choice.setToolTip(plain_tooltip(str(path)))
        menu.setEnabled(bool(menu.actions()))

    preferences.recent_files_changed.connect(refill)
    refill()
    return menu


def _history_actions(window: "MainWindow") -> list[QAction]:
    history = window.session.document.undo_stack
    undo = make_action(window, _("Undo"), history.undo, "undo", [_KEY.Undo])
    redo = make_action(window, _("Redo"), history.redo, "redo", [_KEY.Redo, "Ctrl+Y"])

    def refresh() -> None:
        undo.setEnabled(history.canUndo())
        redo.setEnabled(history.canRedo())
        undo.setText(
            escape_mnemonics(_("Undo: {change}", change=history.undoText()))
            if history.canUndo()
            else _("Undo")
        )
        redo.setText(
            escape_mnemonics(_("Redo: {change}", change=history.redoText()))
            if history.canRedo()
            else _("Redo")
        )
        for each in (undo, redo):
            each.setToolTip(plain_tooltip(each.text().replace("&&", "&")))

    undo.setIconText(_("Undo"))
    redo.setIconText(_("Redo"))
    window.session.document.undo_stack_changed.connect(refresh)
    both = QActionGroup(window)
    both.setExclusive(False)
    window.classroom.practice_toggled.connect(both.setDisabled)
    refresh()
    return [both.addAction(undo), both.addAction(redo)]


def _fill_view_menu(view: QMenu, window: "MainWindow") -> None:
    workspace, session = window.workspace, window.session
    panels = QActionGroup(view, enabled=False)
    panels.setExclusive(False)
    session.document.opened.connect(lambda: panels.setEnabled(True))
    layouts = [
        make_action(window, _("Tree and plot side by side"), partial(workspace.lay_out, side_by_side=True)),
        make_action(window, _("Large plot"), workspace.enlarge_plot),
        make_action(window, _("Large table"), partial(workspace.lay_out, data_as_tab=True)),
        make_action(window, _("Reset layout"), workspace.lay_out),
    ]
    jumps = view.addMenu(_("Go to"))
    for number, dock in enumerate(workspace.docks, 1):
        jump = make_action(
            window,
            _("{panel} panel", panel=dock.windowTitle()),
            partial(workspace.focus_dock, dock),
            keys=[f"Ctrl+{number}"],
        )
        jumps.addAction(panels.addAction(jump))
    for group in ([dock.toggleViewAction() for dock in workspace.docks], layouts):
        view.addActions([panels.addAction(each) for each in group])
        view.addSeparator()
    preferences = session.preferences
    themes = {"system": _("Colours as the system"), "light": _("Light"), "dark": _("Dark")}
    _add_choices(view, themes, preferences.theme, preferences.set_theme)
    view.addSeparator()
    languages = {"system": _("As the system"), **LANGUAGES}
    spoken = view.addMenu("Language / 语言")
    _add_choices(spoken, languages, preferences.language, preferences.set_language)
    # Another language means a new window, which would lose the answers.
    window.classroom.practice_toggled.connect(spoken.menuAction().setDisabled)


def _add_choices(menu: QMenu, titles: Mapping[str, str], chosen: str, choose: Callable[[str], None]) -> None:
    group = QActionGroup(menu)
    for name, title in titles.items():
        choice = make_checkable_action(menu, title, partial(choose, name))
        choice.setChecked(name == chosen)
        menu.addAction(group.addAction(choice))
