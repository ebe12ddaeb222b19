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
    """Build the window's menu bar and tool bar, and keep their actions enabled only while they apply."""
    session = window.session
    opener = window.opener
    menu_bar = window.menuBar()
    document = session.document
    table_menus = window.workspace.data.menus
    working = window.workspace.working
    new_actions = [
        make_action(window, _("New table"), opener.new_table, "new", [_KEY.New]),
        make_action(window, _("New table from the clipboard"), opener.open_clipboard, keys=["Ctrl+Shift+V"]),
        make_action(window, _("Generate data…"), opener.generate_table),
    ]
    open_file = make_action(window, _("Open…"), opener.choose_file, "open", [_KEY.Open])
    import_options = make_action(window, _("Import options…"), opener.choose_import_options)
    reload = make_action(window, _("Reload from the source file"), opener.reload, keys=["Ctrl+R"])
    save = make_action(window, _("Save"), window.saver.save, "save", [_KEY.Save])
    save_actions = [
        save,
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
    show_folds = window.workspace.data.show_folds_action
    examples = _make_examples_menu(window)
    undo_actions = _make_undo_actions(window)

    def update_enabled() -> None:
        for action in (*save_actions, find, show_folds):
            action.setEnabled(document.is_open)
        import_options.setEnabled(document.is_open and document.table.source.can_be_read)
        reload.setEnabled(document.is_open and bool(document.table.source.path))
        model = session.selection.model
        for action in (export, practise, worksheet, handout):
            action.setEnabled(model is not None)
        export_tree.setEnabled(model is not None and has_picture(model))

    session.selection.result_changed.connect(update_enabled)
    update_enabled()

    pictures = make_action(window, _("Import pictures…"), opener.choose_pictures)
    open_actions = [open_file, _make_recent_menu(window).menuAction(), examples.menuAction(), pictures]
    quit_action = make_action(window, _("Quit"), window.close, keys=[_KEY.Quit])
    add_action_groups(
        menu_bar.addMenu(_("&File")),
        new_actions,
        open_actions,
        [import_options, reload],
        save_actions,
        [export, export_tree, handout],
        [quit_action],
    )
    edit_menu = add_action_groups(
        menu_bar.addMenu(_("&Edit")), undo_actions, table_menus.clipboard_actions, [find]
    )
    table_menu = add_action_groups(
        menu_bar.addMenu(_("&Table")),
        table_menus.row_actions,
        table_menus.column_actions,
        table_menus.sort_filter_actions,
        table_menus.tool_actions,
        [*table_menus.split_actions, show_folds],
    )
    _fill_view_menu(menu_bar.addMenu(_("&View")), window)
    explain = [window.workspace.tree.explain]
    working_menu = add_action_groups(
        menu_bar.addMenu(_("&Working")),
        list(working.actions_by_key.values()),
        explain,
        [*working.copy_actions, handout],
    )
    add_action_groups(
        menu_bar.addMenu(_("&Classroom")),
        [practise],
        [worksheet, handout],
        [window.presentation.toggle_action],
    )
    for panel_menu in (edit_menu, table_menu, working_menu):
        classroom.practice_toggled.connect(panel_menu.menuAction().setDisabled)
    method_help = make_action(window, _("How it works"), window.show_method_help, keys=["F1"])
    add_action_groups(
        menu_bar.addMenu(_("&Help")),
        [method_help],
        [make_action(window, _("About Chalktree"), partial(show_about, window))],
    )

    tool_bar = QToolBar(_("Tools"), window, movable=False, iconSize=QSize(16, 16))
    tool_bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    tool_bar.addActions([new_actions[0], open_file])
    tool_bar.addWidget(make_menu_button(_("Examples"), "examples", examples))
    tool_bar.addAction(save)
    for group in (undo_actions, [export, export_tree], [practise, worksheet]):
        tool_bar.addSeparator()
        tool_bar.addActions(group)
    window.addToolBar(tool_bar)


def _make_examples_menu(window: "MainWindow") -> QMenu:
    menu = QMenu(_("Examples"), window, toolTipsVisible=True)
    for title, examples in EXAMPLES_BY_TOPIC.items():
        submenu = menu.addMenu(title.text())
        submenu.setToolTipsVisible(True)
        for example in examples:
            action = make_action(menu, example.title.text(), partial(window.opener.open_example, example))
            action.setToolTip(plain_tooltip(f"{example.description}\n{example.credit}"))
            submenu.addAction(action)
    return menu


def _make_recent_menu(window: "MainWindow") -> QMenu:
    menu = QMenu(_("Open recent"), window, toolTipsVisible=True)
    preferences = window.session.preferences

    def refill() -> None:
        for old in menu.actions():
            menu.removeAction(old)
            old.deleteLater()  # it may be the one that was just chosen
        for path in preferences.recent_files:
            action = make_action(menu, escape_mnemonics(path.name), partial(window.opener.open_file, path))
            menu.addAction(action)
            action.setToolTip(plain_tooltip(str(path)))
        menu.setEnabled(bool(menu.actions()))

    preferences.recent_files_changed.connect(refill)
    refill()
    return menu


def _make_undo_actions(window: "MainWindow") -> list[QAction]:
    undo_stack = window.session.document.undo_stack
    undo = make_action(window, _("Undo"), undo_stack.undo, "undo", [_KEY.Undo])
    redo = make_action(window, _("Redo"), undo_stack.redo, "redo", [_KEY.Redo, "Ctrl+Y"])

    def refresh() -> None:
        undo.setEnabled(undo_stack.canUndo())
        redo.setEnabled(undo_stack.canRedo())
        undo_text = _("Undo: {change}", change=undo_stack.undoText()) if undo_stack.canUndo() else _("Undo")
        redo_text = _("Redo: {change}", change=undo_stack.redoText()) if undo_stack.canRedo() else _("Redo")
        undo.setText(escape_mnemonics(undo_text))
        redo.setText(escape_mnemonics(redo_text))
        for action in (undo, redo):
            action.setToolTip(plain_tooltip(action.text().replace("&&", "&")))

    undo.setIconText(_("Undo"))
    redo.setIconText(_("Redo"))
    window.session.document.undo_stack_changed.connect(refresh)
    group = QActionGroup(window)
    group.setExclusive(False)
    window.classroom.practice_toggled.connect(group.setDisabled)
    refresh()
    return [group.addAction(undo), group.addAction(redo)]


def _fill_view_menu(view: QMenu, window: "MainWindow") -> None:
    workspace = window.workspace
    session = window.session
    panels = QActionGroup(view, enabled=False)
    panels.setExclusive(False)
    session.document.opened.connect(lambda: panels.setEnabled(True))
    layouts = [
        make_action(window, _("Tree and plot side by side"), partial(workspace.lay_out, side_by_side=True)),
        make_action(window, _("Large plot"), workspace.enlarge_plot),
        make_action(window, _("Large table"), partial(workspace.lay_out, data_as_tab=True)),
        make_action(window, _("Reset layout"), workspace.lay_out),
    ]
    go_to_menu = view.addMenu(_("Go to"))
    for number, dock in enumerate(workspace.docks, 1):
        go_to = make_action(
            window,
            _("{panel} panel", panel=dock.windowTitle()),
            partial(workspace.focus_dock, dock),
            keys=[f"Ctrl+{number}"],
        )
        go_to_menu.addAction(panels.addAction(go_to))
    for group in ([dock.toggleViewAction() for dock in workspace.docks], layouts):
        view.addActions([panels.addAction(action) for action in group])
        view.addSeparator()
    preferences = session.preferences
    themes = {"system": _("Colours as the system"), "light": _("Light"), "dark": _("Dark")}
    _add_choices(view, themes, preferences.theme, preferences.set_theme)
    view.addSeparator()
    languages = {"system": _("As the system"), **LANGUAGES}
    language_menu = view.addMenu("Language / 语言")
    _add_choices(language_menu, languages, preferences.language, preferences.set_language)
    # Another language means a new window, which would lose the student's answers.
    window.classroom.practice_toggled.connect(language_menu.menuAction().setDisabled)


def _add_choices(menu: QMenu, titles: Mapping[str, str], current: str, choose: Callable[[str], None]) -> None:
    """Add one exclusive, checkable action for each title. `choose` receives the title's key."""
    group = QActionGroup(menu)
    for name, title in titles.items():
        action = make_checkable_action(menu, title, partial(choose, name))
        action.setChecked(name == current)
        menu.addAction(group.addAction(action))
