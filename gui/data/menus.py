"""The table editor's commands as actions, and the menus that hold them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from engine.messages import Message, _
from engine.table.column import KIND_NAMES, ROLE_NAMES, Column, Kind
from engine.table.table import Table
from gui.data.commands import Commands
from gui.data.filter_dialog import FilterDialog
from gui.data.grid import Grid
from gui.data.tool_dialogs import (
    MOST_CATEGORIES_LISTED,
    BandsDialog,
    CategoriesDialog,
    GapsDialog,
    RandomMarksDialog,
)
from gui.row_view import Filter, RowView
from gui.session import Session
from gui.widgets import Keys, action, add_groups

_KEY = QKeySequence.StandardKey


class TableMenus(QObject):
    def __init__(self, session: Session, grid: Grid, commands: Commands) -> None:
        super().__init__(grid)
        self._document, self._grid, self._commands = session.document, grid, commands
        self._conditions: dict[QAction, Callable[[], bool]] = {}
        on_cells, on_rows, on_column = self._on_cells, self._on_rows, self._on_column
        self.clipboard = [
            on_cells(_("Cut"), commands.cut, [_KEY.Cut]),
            on_cells(_("Copy"), commands.copy, [_KEY.Copy]),
            on_cells(_("Copy with column names"), partial(commands.copy, with_names=True)),
            self._action(_("Paste"), commands.paste, [_KEY.Paste]),
            on_cells(_("Clear cells"), commands.clear, ["Del"]),
            on_cells(_("Fill down"), commands.fill_down, ["Ctrl+D"]),
        ]
        self.rows = [
            self._action(_("Insert rows"), commands.insert_rows),
            on_rows(_("Delete rows"), commands.delete_rows),
        ]
        self._action(_("Insert"), commands.insert, ["Ctrl++"])
        self._action(_("Delete"), commands.delete, ["Ctrl+-"])
        self.marks = [
            on_rows(_("Mark rows as train"), partial(commands.mark_chosen, as_test=False)),
            on_rows(_("Mark rows as test"), partial(commands.mark_chosen, as_test=True)),
            self._action(
                _("Mark test rows at random…"),
                self._mark_at_random,
                applies=lambda: len(grid.cells.table) > 1,
            ),
        ]
        self.columns = [
            on_column(_("Rename the column"), lambda _column: grid.rename(grid.currentIndex().column())),
            self._action(_("Insert columns"), commands.insert_columns),
            on_cells(_("Delete columns"), commands.delete_columns),
        ]
        self.arranging = [
            on_column(_("Sort ascending"), partial(self._sort, is_descending=False)),
            on_column(_("Sort descending"), partial(self._sort, is_descending=True)),
            on_column(_("Filter…"), self._filter),
            self._action(
                _("Clear sort and filter"),
                self.show_plainly,
                applies=lambda: not grid.cells.row_view.is_plain,
            ),
        ]
        self.tools = [
            on_column(
                _("Cut into bands…"),
                self._tool(BandsDialog, _("Cut into bands")),
                lambda c: c.kind is Kind.NUMBER,
            ),
            on_column(
                _("Rename or merge categories…"),
                self._tool(CategoriesDialog, _("Rename categories")),
                lambda c: 0 < len(c.labels) <= MOST_CATEGORIES_LISTED,
            ),
            on_column(
                _("Fill or drop gaps…"),
                self._tool(GapsDialog, _("Fill or drop gaps")),
                lambda c: c.gaps.any(),
            ),
        ]
        grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        grid.customContextMenuRequested.connect(self._offer_cell_menu)
        grid.verticalHeader().setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        grid.verticalHeader().customContextMenuRequested.connect(self._offer_row_menu)
        grid.header.menu_wanted.connect(self._offer_column_menu)
        for signal in (grid.selectionModel().selectionChanged, session.document.changed):
            signal.connect(self._enable)
        self._enable()

    def show_plainly(self) -> None:
        self._document.arrange(_("Clear sort and filter"), RowView())

    @property
    def _column(self) -> Column | None:
        return self._grid.cells.column_at(self._grid.currentIndex().column())

    def _action(
        self,
        text: str,
        do: Callable[[], object],
        keys: Sequence[Keys] = (),
        applies: Callable[[], bool] = lambda: True,
    ) -> QAction:
        def after_typing() -> None:
            self._grid.end_typing()
            do()

        made = action(self._grid, text, after_typing, keys=keys)
        made.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._grid.addAction(made)
        self._conditions[made] = applies
        return made

    def _on_cells(self, text: str, do: Callable[[], object], keys: Sequence[Keys] = ()) -> QAction:
        return self._action(text, do, keys, lambda: bool(self._grid.chosen_columns()))

    def _on_rows(self, text: str, do: Callable[[], object], keys: Sequence[Keys] = ()) -> QAction:
        return self._action(text, do, keys, lambda: bool(len(self._grid.chosen_lines())))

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
        RandomMarksDialog(self._grid, self._document.table, self._commands.adopt_marks)

    def _sort(self, column: Column, is_descending: bool) -> None:
        view = self._document.row_view.sorted(self._document.table, column, is_descending)
        self._document.arrange(_("Sort by “{name}”", name=column.name), view)

    def _filter(self, column: Column) -> None:
        table, view = self._document.table, self._document.row_view

        def done(wanted: Filter) -> None:
            self._document.arrange(
                _("Filter by “{name}”", name=column.name), view.filtered(table, column, wanted)
            )

        FilterDialog(self._grid, column, view.filters.get(column.id, Filter()), done)

    def _popup(self, where: QPoint, *groups: Sequence[QAction], menu: QMenu | None = None) -> None:
        menu = menu or QMenu(self._grid)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._enable()
        add_groups(menu, *groups)
        menu.popup(where)

    def _offer_cell_menu(self, point: QPoint) -> None:
        self._popup(
            self._grid.viewport().mapToGlobal(point),
            self.clipboard,
            self.rows,
            self.columns[1:],
            self.marks[:2],
        )

    def _offer_row_menu(self, point: QPoint) -> None:
        if (line := self._grid.rowAt(point.y())) >= 0 and line not in self._grid.chosen_lines():
            self._grid.selectRow(line)
        self._popup(self._grid.verticalHeader().mapToGlobal(point), self.clipboard, self.rows, self.marks)

    def _offer_column_menu(self, place: int, where: QPoint) -> None:
        grid, menu = self._grid, QMenu(self._grid)
        grid.end_typing()
        grid.go_to(max(grid.rowAt(0), 0), place)
        column = grid.cells.table.columns[place]

        def choices(
            names: Mapping[Any, Message], now: str, description: str, edit: Callable[..., Table]
        ) -> list[QAction]:
            def choose(value: str) -> None:
                self._commands.change(description, lambda table: edit(table, column.name, value))

            group = QActionGroup(menu)
            for value, name in names.items():
                choice = group.addAction(action(menu, name.text(), partial(choose, value)))
                choice.setCheckable(True)
                choice.setChecked(value == now)
            return group.actions()

        roles = choices(
            ROLE_NAMES, column.role, _("Change the role of “{name}”", name=column.name), Table.with_role
        )
        kinds = choices(
            KIND_NAMES, column.kind, _("Change the kind of “{name}”", name=column.name), Table.with_kind
        )
        self._popup(where, roles, kinds, self.arranging[:3], self.tools, self.columns, menu=menu)
