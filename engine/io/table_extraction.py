"""Building a table from a sheet and the layout that was detected in it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.arrays import IntArray
from engine.data.addresses import CellArea, cell_address, list_first_items
from engine.data.cells import Cells
from engine.data.column_inference import infer_columns
from engine.data.notes import Note, RereadRemedy
from engine.data.source import Cleanup, ReadOptions, TableSource
from engine.data.table import Table
from engine.errors import DataError
from engine.io.sheet import RawSheet
from engine.io.table_detection import TableLayout
from engine.messages import counted, message, quote_names
from engine.progress import Progress


def extract_table(sheet: RawSheet, layout: TableLayout, source: TableSource, progress: Progress) -> Table:
    """Return the table with inferred kinds, roles and target, or raise DataError if it has no data."""
    if not layout.cell_count:
        raise _no_rows_error(sheet, layout, source)
    merged = (
        [] if Cleanup.MERGED_CELLS in source.options.skipped_cleanups else _find_merged_areas(sheet, layout)
    )
    part_rows = layout.find_part_rows(sheet)
    cells = _take_records(_fill_merged_cells(sheet, layout, merged), layout.parts, part_rows)
    names = {column: layout.names[column] for column in cells}
    columns, name_notes = infer_columns(
        names, cells, sheet.separator, sheet.declarations, source.options, progress
    )
    if all(column.is_missing.all() for column in columns):
        raise DataError(
            message(
                "“{file}” has no usable data: every cell is an error or is marked as missing.",
                file=source.name,
            ),
            message("Mend the cells in Excel, or choose another sheet."),
        )
    notes = (
        *layout.notes,
        *_notes_on_merges(merged, sheet, source),
        *name_notes,
        *_notes_on_sheet(sheet, layout, source),
    )
    header_row = layout.header_rows[-1] + 1 if layout.header_rows else None
    resolved_source = replace(
        source,
        sheet=sheet.name,
        header_row=header_row,
        is_edited=False,
        has_addresses=sheet.has_addresses and layout.part_count == 1,
    )
    row_ids = np.concatenate([rows + 1 + index * sheet.height for index, rows in enumerate(part_rows)])
    return Table(columns, row_ids, resolved_source, notes).with_inferred_target()


def _take_records(
    columns: dict[int, Cells], parts: list[list[int]], part_rows: list[IntArray]
) -> dict[int, Cells]:
    """Return the cells of the records, by the columns of the first part, with any other parts under it."""
    if len(parts) > 1:
        return {
            same[0]: Cells.concatenate(
                [columns[column].take(rows) for column, rows in zip(same, part_rows, strict=True)]
            )
            for same in zip(*parts, strict=True)
        }
    (rows,) = part_rows
    first, last = int(rows[0]), int(rows[-1])
    selection = slice(first, last + 1) if last - first < len(rows) else rows  # a slice copies nothing
    return {column: cells.take(selection) for column, cells in columns.items()}


def _no_rows_error(sheet: RawSheet, layout: TableLayout, source: TableSource) -> DataError:
    cure = message("Choose a file or sheet with a row of column names and rows of data under it.")
    if sheet.metadata.uncalculated_cells:
        cause = message("“{file}” has formulas, but not their results.", file=source.name)
        return DataError(cause, message("Open it in Excel and save it once."))
    if names := [name for name in layout.names.values() if name]:
        cause = message(
            "“{file}” has no data rows, only the names {names}.", file=source.name, names=quote_names(names)
        )
        return DataError(cause, cure)
    return DataError(message("“{file}” has no data rows.", file=source.name), cure)


def _find_merged_areas(sheet: RawSheet, layout: TableLayout) -> list[CellArea]:
    """Return the merged areas that start at a filled cell of a record and cover another cell."""
    rows = set(layout.rows.tolist()) if sheet.metadata.merged_ranges else set()
    return [
        area
        for area in sheet.metadata.merged_ranges
        if area.top in rows
        and area.left in layout.names
        and sheet.text(area.top, area.left)
        and (area.bottom > area.top or layout.names.keys() & range(area.left + 1, area.right + 1))
    ]


def _fill_merged_cells(sheet: RawSheet, layout: TableLayout, merged: list[CellArea]) -> dict[int, Cells]:
    """Return the table's columns, with each merged cell's value copied to all the cells that it covers."""
    covered: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for area in merged:
        rows = range(area.top, min(area.bottom + 1, sheet.height))
        for column in layout.names.keys() & range(area.left, area.right + 1):
            covered[column].update(dict.fromkeys(rows, sheet.text(area.top, area.left)))
    cells = {index: sheet.columns[index] for index in layout.names}
    for column, texts in covered.items():
        cells[column] = cells[column].put(np.array(list(texts)), Cells.from_typed_texts(list(texts.values())))
    return cells


def _notes_on_merges(merged: list[CellArea], sheet: RawSheet, source: TableSource) -> Iterator[Note]:
    if merged:
        text = message(
            "Merged cells give their value to every cell that they cover: {cells}.",
            cells=list_first_items(merged, str),
        )
        options = replace(source.options, sheet=sheet.name).without_cleanup(Cleanup.MERGED_CELLS)
        yield Note(text, RereadRemedy(message("Leave those blank"), options))


def _notes_on_sheet(sheet: RawSheet, layout: TableLayout, source: TableSource) -> Iterator[Note]:
    yield from sheet.notes
    others = [name for name in sheet.sheet_names if name != sheet.name]
    if source.options.sheet is None and others:
        text = counted(
            "The sheet “{name}” was read. The other sheet is {others}.",
            "The sheet “{name}” was read. The other sheets are {others}.",
            len(others),
            name=sheet.name,
            others=quote_names(others),
        )
        yield Note(
            text,
            RereadRemedy(
                message("Read “{name}”", name=others[0]),
                ReadOptions(others[0], training=source.options.training),
            ),
        )
    uncalculated = sheet.metadata.uncalculated_cells
    cells = [(row, column) for row, column in uncalculated if not _is_row_left_out(row, sheet, layout)]
    if cells:
        text = message(
            "Some formulas have no stored result, and count as blank: {cells}. "
            "Save the file once in Excel to fill them in.",
            cells=list_first_items(cells, lambda cell: cell_address(*cell)),
        )
        yield Note(text)
    if cells := sheet.metadata.stray_cells:
        listed = list_first_items(cells, lambda cell: cell_address(*cell))
        yield Note(message("Stray cells far from the table were left out: {cells}.", cells=listed))


def _is_row_left_out(row: int, sheet: RawSheet, layout: TableLayout) -> bool:
    index = np.searchsorted(layout.rows, row)
    is_a_record = index < len(layout.rows) and layout.rows[index] == row
    return not is_a_record and any(sheet.text(row, column) for column in layout.names)
