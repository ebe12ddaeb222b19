"""The table editor's commands as actions, and the menus that hold them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from engine.data.column import KIND_NAMES, ROLE_NAMES, Column, ColumnKind
from engine.data.table import Table
from engine.messages import Message, _
from gui.panels.data.commands import TableCommands
from gui.panels.data.filter_dialog import FilterDialog
from gui.panels.data.table_view import DataTableView
from gui.panels.data.tool_dialogs import (
    MAX_CATEGORIES_LISTED,
    BandsDialog,
    CategoriesDialog,
    MissingValuesDialog,
    RandomSplitDialog,
)
from gui.state.session import Session
from gui.state.sort_filter import ColumnFilter, SortFilterState
from gui.widgets.factories import KeyBinding, add_action_groups, make_action

_KEY = QKeySequence.StandardKey


class TableMenus(QObject):
    def __init__(self, session: Session, grid: DataTableView, commands: TableCommands) -> None:
        super().__init__(grid)
        self._document, self._grid, self._commands = session.document, grid, commands
        self._conditions: dict[QAction, Callable[[], bool]] = {}
        on_cells, on_rows, on_column = self._on_cells, self._on_rows, self._on_column
        self.clipboard_actions = [
            on_cells(_("Cut"), commands.cut, [_KEY.Cut]),
            on_cells(_("Copy"), commands.copy, [_KEY.Copy]),
            on_cells(_("Copy with column names"), partial(commands.copy, with_names=True)),
            self._action(_("Paste"), commands.paste, [_KEY.Paste]),
            on_cells(_("Clear cells"), commands.clear, ["Del"]),
            on_cells(_("Fill down"), commands.fill_down, ["Ctrl+D"]),
        ]
        self.row_actions = [
            self._action(_("Insert rows"), commands.insert_rows),
            on_rows(_("Delete rows"), commands.delete_rows),
        ]
        self._action(_("Insert"), commands.insert, ["Ctrl++"])
        self._action(_("Delete"), commands.delete, ["Ctrl+-"])
        self.split_actions = [
            on_rows(_("Mark rows as train"), partial(commands.assign_selected_rows, as_test=False)),
            on_rows(_("Mark rows as test"), partial(commands.assign_selected_rows, as_test=True)),
            self._action(
                _("Mark test rows at random…"),
                self._mark_at_random,
                applies=lambda: len(grid.table_model.table) > 1,
            ),
        ]
        self.column_actions = [
            on_column(
                _("Rename the column"), lambda _column: grid.begin_renaming(grid.currentIndex().column())
            ),
            self._action(_("Insert columns"), commands.insert_columns),
            on_cells(_("Delete columns"), commands.delete_columns),
        ]
        self.sort_filter_actions = [
            on_column(_("Sort ascending"), partial(self._sort, is_descending=False)),
            on_column(_("Sort descending"), partial(self._sort, is_descending=True)),
            on_column(_("Filter…"), self._filter),
            self._action(
                _("Clear sort and filter"),
                self.clear_sort_filter,
                applies=lambda: not grid.table_model.sort_filter.is_default,
            ),
        ]
        self.tool_actions = [
            on_column(
                _("Cut into bands…"),
                self._tool(BandsDialog, _("Cut into bands")),
                lambda c: c.kind is ColumnKind.NUMBER,
            ),
            on_column(
                _("Rename or merge categories…"),
                self._tool(CategoriesDialog, _("Rename categories")),
                lambda c: 0 < len(c.labels) <= MAX_CATEGORIES_LISTED,
            ),
            on_column(
                _("Fill or drop gaps…"),
                self._tool(MissingValuesDialog, _("Fill or drop gaps")),
                lambda c: c.is_missing.any(),
            ),
        ]
        grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        grid.customContextMenuRequested.connect(self._offer_cell_menu)
        grid.verticalHeader().setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        grid.verticalHeader().customContextMenuRequested.connect(self._offer_row_menu)
        grid.header.menu_requested.connect(self._offer_column_menu)
        for signal in (grid.selectionModel().selectionChanged, session.document.changed):
            signal.connect(self._enable)
        self._enable()

    def clear_sort_filter(self) -> None:
        self._document.set_sort_filter(_("Clear sort and filter"), SortFilterState())

    @property
    def _column(self) -> Column | None:
        return self._grid.table_model.column_at(self._grid.currentIndex().column())

    def _action(
        self,
        text: str,
        do: Callable[[], object],
        keys: Sequence[KeyBinding] = (),
        applies: Callable[[], bool] = lambda: True,
    ) -> QAction:
        def after_typing() -> None:
            self._grid.commit_edits()
            do()

        made = make_action(self._grid, text, after_typing, keys=keys)
        made.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._grid.addAction(made)
        self._conditions[made] = applies
        return made

    def _on_cells(self, text: str, do: Callable[[], object], keys: Sequence[KeyBinding] = ()) -> QAction:
        return self._action(text, do, keys, lambda: bool(self._grid.selected_columns()))

    def _on_rows(self, text: str, do: Callable[[], object], keys: Sequence[KeyBinding] = ()) -> QAction:
        return self._action(text, do, keys, lambda: bool(len(self._grid.selected_view_rows())))

    def _on_column(
        self,
        text: str,
        do: Callable[[Column], object],
        suits: Callable[[Column], object] = lambda column: True,
    ) -> QAction:
        def applies() -> bool:
            return self._column is not None and bool(suits(self._column))

        return self._action(text, lambda: None if self._column is None else do(self._column), applies=applies)

    def _enable(self) -> None:
        for each, applies in self._conditions.items():
            each.setEnabled(self._document.is_open and applies())

    def _tool(self, dialog: Callable[..., object], description: str) -> Callable[[Column], object]:
        done = partial(self._document.edit_table, description)
        return lambda column: dialog(self._grid, self._document.table, column, done)

    def _mark_at_random(self) -> None:
        RandomSplitDialog(self._grid, self._document.table, self._commands.apply_split_column)

    def _sort(self, column: Column, is_descending: bool) -> None:
        view = self._document.sort_filter.with_sort(self._document.table, column, is_descending)
        self._document.set_sort_filter(_("Sort by “{name}”", name=column.name), view)

    def _filter(self, column: Column) -> None:
        table, view = self._document.table, self._document.sort_filter

        def done(wanted: ColumnFilter) -> None:
            self._document.set_sort_filter(
                _("Filter by “{name}”", name=column.name), view.with_filter(table, column, wanted)
            )

        FilterDialog(self._grid, column, view.filters.get(column.id, ColumnFilter()), done)

    def _popup(self, where: QPoint, *groups: Sequence[QAction], menu: QMenu | None = None) -> None:
        menu = menu or QMenu(self._grid)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._enable()
        add_action_groups(menu, *groups)
        menu.popup(where)

    def _offer_cell_menu(self, point: QPoint) -> None:
        self._popup(
            self._grid.viewport().mapToGlobal(point),
            self.clipboard_actions,
            self.row_actions,
            self.column_actions[1:],
            self.split_actions[:2],
        )

    def _offer_row_menu(self, point: QPoint) -> None:
        if (line := self._grid.rowAt(point.y())) >= 0 and line not in self._grid.selected_view_rows():
            self._grid.selectRow(line)
        self._popup(
            self._grid.verticalHeader().mapToGlobal(point),
            self.clipboard_actions,
            self.row_actions,
            self.split_actions,
        )

    def _offer_column_menu(self, place: int, where: QPoint) -> None:
        grid, menu = self._grid, QMenu(self._grid)
        grid.commit_edits()
        grid.go_to_cell(max(grid.rowAt(0), 0), place)
        column = grid.table_model.table.columns[place]

        def choices(
            names: Mapping[Any, Message], now: str, description: str, edit: Callable[..., Table]
        ) -> list[QAction]:
            def choose(value: str) -> None:
                self._commands.apply_edit(description, lambda table: edit(table, column.name, value))

            group = QActionGroup(menu)
            for value, name in names.items():
                choice = group.addAction(make_action(menu, name.text(), partial(choose, value)))
                choice.setCheckable(True)
                choice.setChecked(value == now)
            return group.actions()

        roles = choices(
            ROLE_NAMES, column.role, _("Change the role of “{name}”", name=column.name), Table.with_role
        )
        kinds = choices(
            KIND_NAMES, column.kind, _("Change the kind of “{name}”", name=column.name), Table.with_kind
        )
        self._popup(
            where,
            roles,
            kinds,
            self.sort_filter_actions[:3],
            self.tool_actions,
            self.column_actions,
            menu=menu,
        )
