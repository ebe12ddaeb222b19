"""Spreadsheet commands that act on the selection of the table view."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtGui import QGuiApplication

from engine.arrays import IntArray
from engine.data import edits
from engine.data.cells import Cells
from engine.data.column_inference import default_column_name, find_unused_name
from engine.data.split_column import find_split_column, mask_test_rows
from engine.data.table import Table
from engine.errors import DataError
from engine.evaluation.scheme import ValidationScheme
from engine.io.delimited import parse_clipboard_cells
from engine.messages import _, counted, message
from engine.preparation.editing import add_step, replace_step
from engine.preparation.formula_steps import FormulaColumn, find_formula_step
from gui.panels.data.steps.base import StepEdit
from gui.panels.data.steps.formula_dialogs import FormulaColumnDialog
from gui.panels.data.table_view import DataTableView
from gui.state.session import Session
from gui.widgets.clipboard import copy_table

_MAX_RANGES_FILLED = 500


class TableCommands:
    """Turns each command into one undoable edit of the document."""

    def __init__(self, session: Session, view: DataTableView) -> None:
        self._session = session
        self._document = session.document
        self._view = view
        self._model = view.table_model

    def set_cell(self, view_row: int, column_index: int, text: str) -> None:
        """Type into a cell. As in Excel, = starts a formula, unless an apostrophe stands before it."""
        if _is_formula(text):
            self._set_formula(column_index, text)
            return
        if _is_formula(text.removeprefix("'")):
            text = text[1:]
        self._session.edit_table(
            _("Type “{text}”", text=text[:30]),
            lambda table: self._write_block(table, view_row, column_index, [[text]]),
        )

    def _set_formula(self, column_index: int, formula: str) -> None:
        """Fill a column by a formula. One with a mistake opens in the dialog, so that it can be mended."""
        table = self._document.table
        column = self._model.column_at(column_index)
        index = find_formula_step(table, column.name) if column else None
        if column and index is None and (column.is_derived or column.cells.is_filled.any()):
            self._session.error_occurred.emit(
                DataError(
                    message(
                        "A formula fills a whole column, and “{name}” has values already.", name=column.name
                    ),
                    message(
                        "Type the formula into an empty column. To type it as text, start with an apostrophe."
                    ),
                )
            )
            return
        name = column.name if column else find_unused_name(default_column_name(column_index), table.names)
        step = FormulaColumn(name, formula)
        done = partial(self._document.edit_table, _("Type “{text}”", text=formula[:30]))
        try:
            if column and index is None:
                table = edits.drop_columns(table, [column_index])
            prepared = add_step(table, step) if index is None else replace_step(table, index, step)
        except DataError:
            FormulaColumnDialog(self._view, StepEdit(table, done, index), step)
        else:
            done(edits.move_column(prepared, name, column_index))

    def set_selected_cells(self, text: str) -> None:
        if _is_formula(text):
            self._set_formula(self._view.currentIndex().column(), text)
            return

        def fill(table: Table) -> Table:
            for view_rows, column_indices in self._ranges_to_fill():
                view_rows, column_indices = self._clip_to_table(view_rows, column_indices)
                table = self._write_block(
                    table, view_rows[0], column_indices[0], [[text] * len(column_indices)] * len(view_rows)
                )
            return table

        self._session.edit_table(_("Type “{text}”", text=text[:30]), fill)

    def rename_column(self, column_index: int, name: str) -> None:
        self._session.edit_table(
            _("Name a column “{name}”", name=name),
            lambda table: edits.rename_column(_grow_to(table, 0, column_index + 1), column_index, name),
        )

    def copy(self, with_names: bool = False) -> None:
        """Copy the selected cells as displayed, under their columns' names if `with_names` is set."""
        columns = [self._model.table.columns[column_index] for column_index in self._view.selected_columns()]
        rows = self._selected_rows().tolist()
        texts = [[column.display_text(row) for column in columns] for row in rows]
        if with_names:
            texts.insert(0, [column.name for column in columns])
        copy_table(texts)

    def cut(self) -> None:
        self.copy()
        self.clear()

    def paste(self) -> None:
        """Paste at the selection or, if the table has no columns, open the clipboard as a new table."""
        text = QGuiApplication.clipboard().text().strip("\r\n")
        column_index = max(self._view.currentIndex().column(), 0)
        column = self._model.column_at(column_index)
        takes_formula = column is None or column.is_derived or not column.cells.is_filled.any()
        is_one_cell = "\t" not in text and "\n" not in text
        if not self._document.table.columns:
            self._session.open_clipboard_requested.emit()
        elif takes_formula and is_one_cell and _is_formula(text):
            self._set_formula(column_index, text)
        elif QGuiApplication.clipboard().text():
            self._session.edit_table(_("Paste"), self._paste_into)

    def clear(self) -> None:
        def clear_selection(table: Table) -> Table:
            for rows, column_indices in self._selected_blocks():
                filled = [
                    index for index in column_indices if table.columns[index].cells.is_filled[rows].any()
                ]
                if filled:
                    table = edits.set_cells(table, dict.fromkeys(filled, (rows, Cells.blank(len(rows)))))
            return table

        self._session.edit_table(_("Clear cells"), clear_selection)

    def fill_down(self) -> None:
        """Fill the selection from its top row or, if it is one row high, from the row above."""

        def fill(table: Table) -> Table:
            for view_rows, column_indices in self._ranges_to_fill():
                source = view_rows[0] - 1 if len(view_rows) == 1 else view_rows[0]
                columns = table.columns[column_indices.start : column_indices.stop]
                visible_rows = self._model.visible_rows
                if not columns or not 0 <= source < len(visible_rows):
                    continue
                texts = [column.display_text(int(visible_rows[source])) for column in columns]
                last = view_rows[-1] if len(view_rows) < self._model.rowCount() else len(visible_rows) - 1
                table = self._write_block(table, source + 1, column_indices[0], [texts] * (last - source))
            return table

        self._session.edit_table(_("Fill down"), fill)

    def insert(self) -> None:
        """Insert columns if whole columns are selected, and otherwise rows."""
        if self._view.has_whole_columns_selected():
            self.insert_columns()
        else:
            self.insert_rows()

    def delete(self) -> None:
        """Delete columns if whole columns are selected, and otherwise rows."""
        if self._view.has_whole_columns_selected():
            self.delete_columns()
        else:
            self.delete_rows()

    def insert_rows(self) -> None:
        rows = self._selected_rows()
        before = int(rows[0]) if len(rows) else len(self._document.table)
        count = max(len(rows), 1)
        description = counted("Insert a row", "Insert {n} rows", count).text()
        self._session.edit_table(description, lambda table: edits.insert_blank_rows(table, before, count))

    def delete_rows(self) -> None:
        if len(rows := self._selected_rows()):
            top = int(self._view.selected_view_rows()[0])
            description = counted("Delete a row", "Delete {n} rows", len(rows)).text()
            self._view.go_to_cell(top, self._view.currentIndex().column())
            self._session.edit_table(description, lambda table: edits.drop_rows(table, rows))

    def insert_columns(self) -> None:
        column_indices = self._view.selected_columns() or [len(self._document.table.columns)]
        description = counted("Insert a column", "Insert {n} columns", len(column_indices)).text()
        self._session.edit_table(
            description,
            lambda table: edits.insert_blank_columns(table, column_indices[0], len(column_indices)),
        )

    def delete_columns(self) -> None:
        if column_indices := self._view.selected_columns():
            description = counted("Delete a column", "Delete {n} columns", len(column_indices)).text()
            self._view.go_to_cell(self._view.currentIndex().row(), column_indices[0])
            self._session.edit_table(description, lambda table: edits.drop_columns(table, column_indices))

    def assign_selected_rows(self, as_test: bool) -> None:
        """Mark the selected rows as test or as train in the split column."""
        if len(rows := self._selected_rows()):
            self.apply_split_column(edits.assign_rows_to_split(self._document.table, rows, as_test))

    def apply_split_column(self, table: Table) -> None:
        """Adopt a table whose split column has changed, and test the models on its test rows, if any."""
        project = self._document.project_with_table(table)
        split_column = find_split_column(table)
        if split_column is not None and mask_test_rows(split_column).any():
            scheme = ValidationScheme.from_split_column(split_column.name)
        else:
            scheme = ValidationScheme()
        self._document.edit(_("Mark rows"), project.with_scheme(scheme))

    def _selected_rows(self) -> IntArray:
        return self._model.visible_rows[self._view.selected_view_rows()]

    def _selected_blocks(self) -> list[tuple[IntArray, range]]:
        """Return the selection as pairs of table rows and the range of columns selected in them."""
        column_indices = range(len(self._model.table.columns))
        rows_by_columns: dict[range, list[IntArray]] = {}
        for view_rows, columns in self._view.selected_ranges():
            rows = self._model.visible_rows[view_rows.start : view_rows.stop]
            rows_by_columns.setdefault(column_indices[columns.start : columns.stop], []).append(rows)
        return [(np.concatenate(rows), columns) for columns, rows in rows_by_columns.items()]

    def _ranges_to_fill(self) -> list[tuple[range, range]]:
        blocks = self._view.selected_ranges()
        if len(blocks) > _MAX_RANGES_FILLED:
            raise DataError(
                message("The selection is in {n} separate pieces, which is too many to fill.", n=len(blocks)),
                message("Sort or filter the table so that these rows stand together."),
            )
        return blocks

    def _paste_into(self, table: Table) -> Table:
        """Return the table with the clipboard's cells, tiled if the selection is a multiple of their size."""
        block = parse_clipboard_cells(QGuiApplication.clipboard().text())
        current = self._view.currentIndex()
        if not self._view.selected_ranges():
            self._view.go_to_cell(current.row(), current.column())
        view_rows, column_indices = self._clip_to_table(*self._view.selected_ranges()[0])
        if len(view_rows) % len(block) == 0 and len(column_indices) % len(block[0]) == 0:
            widened = [texts * (len(column_indices) // len(texts)) for texts in block]
            block = widened * (len(view_rows) // len(block))
        return self._write_block(table, view_rows[0], column_indices[0], block)

    def _clip_to_table(self, view_rows: range, column_indices: range) -> tuple[range, range]:
        """Return the ranges, with a whole row or column cut short of the view's spare cells."""
        if len(view_rows) == self._model.rowCount():
            view_rows = view_rows[: len(self._model.visible_rows) or 1]
        if len(column_indices) == self._model.columnCount():
            column_indices = column_indices[: len(self._model.table.columns) or 1]
        return view_rows, column_indices

    def _write_block(
        self, table: Table, view_row: int, column_index: int, block: Sequence[Sequence[str]]
    ) -> Table:
        """Return the table with `block` written from this top left cell, and grown if it does not fit."""
        visible_rows = self._model.visible_rows
        added = np.arange(len(table), len(table) + max(0, view_row + len(block) - len(visible_rows)))
        rows = np.concatenate([visible_rows, added])[view_row : view_row + len(block)]
        table = _grow_to(table, len(table) + len(added), column_index + max(map(len, block), default=0))
        texts_by_column = enumerate(zip(*block, strict=True), column_index)
        return edits.set_cell_texts(table, {index: (rows, texts) for index, texts in texts_by_column})


def _is_formula(text: str) -> bool:
    return len(text.strip()) > 1 and text.lstrip()[0] in "=＝"


def _grow_to(table: Table, row_count: int, column_count: int) -> Table:
    """Return the table with blank rows and columns added until it has at least this size."""
    table = edits.insert_blank_columns(table, len(table.columns), column_count - len(table.columns))
    if row_count > len(table):
        table = edits.insert_blank_rows(table, len(table), row_count - len(table))
    return table
