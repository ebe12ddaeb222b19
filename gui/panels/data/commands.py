"""The commands of a spreadsheet, done to the grid's selection."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtGui import QGuiApplication

from engine.arrays import IntArray
from engine.data import edits
from engine.data.cells import Cells
from engine.data.split_column import find_split_column, mask_test_rows
from engine.data.table import Table
from engine.data.transforms import assign_rows_to_split
from engine.errors import DataError
from engine.evaluation.scheme import ValidationScheme
from engine.io.delimited import parse_clipboard_cells
from engine.messages import _, counted, message
from gui.panels.data.table_view import DataTableView
from gui.state.session import Session
from gui.widgets.clipboard import copy_table

_MOST_BLOCKS_FILLED = 500


class TableCommands:
    def __init__(self, session: Session, grid: DataTableView) -> None:
        self._session, self._document = session, session.document
        self._grid, self._cells = grid, grid.table_model

    def apply_edit(self, description: str, edit: Callable[[Table], Table]) -> None:
        """An edit that cannot be made is explained instead."""
        try:
            self._document.edit_table(description, edit(self._document.table))
        except DataError as problem:
            self._session.error_occurred.emit(problem)

    def set_cell(self, line: int, place: int, text: str) -> None:
        self.apply_edit(
            _("Type “{text}”", text=text[:30]), lambda table: self._written(table, line, place, [[text]])
        )

    def set_selected_cells(self, text: str) -> None:
        def filled(table: Table) -> Table:
            for lines, places in self._few_blocks():
                lines, places = self._within_the_table(lines, places)
                table = self._written(table, lines[0], places[0], [[text] * len(places)] * len(lines))
            return table

        self.apply_edit(_("Type “{text}”", text=text[:30]), filled)

    def rename_column(self, place: int, name: str) -> None:
        self.apply_edit(
            _("Name a column “{name}”", name=name),
            lambda t: edits.rename_column(_reaching(t, 0, place + 1), place, name),
        )

    def copy(self, with_names: bool = False) -> None:
        columns = [self._cells.table.columns[place] for place in self._grid.selected_columns()]
        rows = self._chosen_rows().tolist()
        lines = [[column.name for column in columns]] * with_names + [
            [c.display_text(row) for c in columns] for row in rows
        ]
        copy_table(lines)

    def cut(self) -> None:
        self.copy()
        self.clear()

    def paste(self) -> None:
        if not self._document.table.columns:
            self._session.open_clipboard_requested.emit()
        elif QGuiApplication.clipboard().text():
            self.apply_edit(_("Paste"), self._pasted)

    def clear(self) -> None:
        def cleared(table: Table) -> Table:
            for rows, places in self._blocks():
                filled = [place for place in places if table.columns[place].cells.is_filled[rows].any()]
                table = (
                    edits.set_cells(table, dict.fromkeys(filled, (rows, Cells.blank(len(rows)))))
                    if filled
                    else table
                )
            return table

        self.apply_edit(_("Clear cells"), cleared)

    def fill_down(self) -> None:
        """From the top of the selection or, if it is one row high, from the row above."""

        def filled(table: Table) -> Table:
            for lines, places in self._few_blocks():
                source = lines[0] - (len(lines) == 1)
                if 0 <= source < len(self._cells.visible_rows) and (
                    columns := table.columns[places.start : places.stop]
                ):
                    texts = [column.display_text(int(self._cells.visible_rows[source])) for column in columns]
                    last = (
                        lines[-1]
                        if len(lines) < self._cells.rowCount()
                        else len(self._cells.visible_rows) - 1
                    )
                    table = self._written(table, source + 1, places[0], [texts] * (last - source))
            return table

        self.apply_edit(_("Fill down"), filled)

    def insert(self) -> None:
        (self.insert_columns if self._grid.has_whole_columns_selected() else self.insert_rows)()

    def delete(self) -> None:
        (self.delete_columns if self._grid.has_whole_columns_selected() else self.delete_rows)()

    def insert_rows(self) -> None:
        rows = self._chosen_rows()
        before, count = int(rows[0]) if len(rows) else len(self._document.table), max(len(rows), 1)
        description = counted("Insert a row", "Insert {n} rows", count).text()
        self.apply_edit(description, lambda table: edits.insert_blank_rows(table, before, count))

    def delete_rows(self) -> None:
        if len(rows := self._chosen_rows()):
            top = int(self._grid.selected_view_rows()[0])
            description = counted("Delete a row", "Delete {n} rows", len(rows)).text()
            self._grid.go_to_cell(top, self._grid.currentIndex().column())
            self.apply_edit(description, lambda table: edits.drop_rows(table, rows))

    def insert_columns(self) -> None:
        places = self._grid.selected_columns() or [len(self._document.table.columns)]
        description = counted("Insert a column", "Insert {n} columns", len(places)).text()
        self.apply_edit(description, lambda table: edits.insert_blank_columns(table, places[0], len(places)))

    def delete_columns(self) -> None:
        if places := self._grid.selected_columns():
            description = counted("Delete a column", "Delete {n} columns", len(places)).text()
            self._grid.go_to_cell(self._grid.currentIndex().row(), places[0])
            self.apply_edit(description, lambda table: edits.drop_columns(table, places))

    def assign_selected_rows(self, as_test: bool) -> None:
        if len(rows := self._chosen_rows()):
            self.apply_split_column(assign_rows_to_split(self._document.table, rows, as_test))

    def apply_split_column(self, table: Table) -> None:
        """Whoever marks rows as test wants the models tested on them."""
        project, marks = self._document.project_with_table(table), find_split_column(table)
        scheme = (
            ValidationScheme.from_split_column(marks.name)
            if marks is not None and mask_test_rows(marks).any()
            else ValidationScheme()
        )
        self._document.edit(_("Mark rows"), project.with_scheme(scheme))

    def _chosen_rows(self) -> IntArray:
        return self._cells.visible_rows[self._grid.selected_view_rows()]

    def _blocks(self) -> list[tuple[IntArray, range]]:
        """The selection as rows and columns of the table."""
        places = range(len(self._cells.table.columns))
        alike: dict[range, list[IntArray]] = {}
        for lines, columns in self._grid.selected_ranges():
            alike.setdefault(places[columns.start : columns.stop], []).append(
                self._cells.visible_rows[lines.start : lines.stop]
            )
        return [(np.concatenate(rows), columns) for columns, rows in alike.items()]

    def _few_blocks(self) -> list[tuple[range, range]]:
        if len(blocks := self._grid.selected_ranges()) > _MOST_BLOCKS_FILLED:
            raise DataError(
                message("The selection is in {n} separate pieces, which is too many to fill.", n=len(blocks)),
                message("Sort or filter the table so that these rows stand together."),
            )
        return blocks

    def _pasted(self, table: Table) -> Table:
        """A block is repeated over a selection that is a whole number of times its size."""
        block, here = parse_clipboard_cells(QGuiApplication.clipboard().text()), self._grid.currentIndex()
        if not self._grid.selected_ranges():
            self._grid.go_to_cell(here.row(), here.column())
        lines, places = self._within_the_table(*self._grid.selected_ranges()[0])
        if len(lines) % len(block) == 0 == len(places) % len(block[0]):
            block = [line * (len(places) // len(line)) for line in block] * (len(lines) // len(block))
        return self._written(table, lines[0], places[0], block)

    def _within_the_table(self, lines: range, places: range) -> tuple[range, range]:
        """A whole row or column ends where the table does."""
        if len(lines) == self._cells.rowCount():
            lines = lines[: len(self._cells.visible_rows) or 1]
        if len(places) == self._cells.columnCount():
            places = places[: len(self._cells.table.columns) or 1]
        return lines, places

    def _written(self, table: Table, line: int, place: int, block: Sequence[Sequence[str]]) -> Table:
        """Past the last row or column, the table grows."""
        shown = self._cells.visible_rows
        added = np.arange(len(table), len(table) + max(0, line + len(block) - len(shown)))
        rows = np.concatenate([shown, added])[line : line + len(block)]
        table = _reaching(table, len(table) + len(added), place + max(map(len, block), default=0))
        return edits.set_cell_texts(
            table, {p: (rows, texts) for p, texts in enumerate(zip(*block, strict=True), place)}
        )


def _reaching(table: Table, rows: int, columns: int) -> Table:
    table = edits.insert_blank_columns(table, len(table.columns), columns - len(table.columns))
    return edits.insert_blank_rows(table, len(table), rows - len(table)) if rows > len(table) else table
