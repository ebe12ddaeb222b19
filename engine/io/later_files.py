"""Finding the table in a test file or a new file, by what is known of the training table.

Every row of such a file is owed an answer, so none is left out for merely looking odd.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from engine.arrays import IntArray
from engine.data.column import ColumnKind, ColumnRole
from engine.data.parsing import name_key
from engine.data.table import Table
from engine.io.block_profile import CellType, infer_cell_type
from engine.io.cell_blocks import CellBlock
from engine.io.extra_rows import normalise_label
from engine.io.header_detection import HeaderRows, find_unit_rows, read_column_names
from engine.io.total_rows import find_total_rows

_MAX_ROWS_EXAMINED = 40
_MAX_HEADER_ROWS = 6
_PLAIN_TOTAL = re.compile(
    r"(?:.{1,40} )?(?:sub-?)?totals?|sum|average|mean|median|(?:gesamt|zwischen)?summe|gesamt"
    r"|.{0,20}(?:[合总總小共] *[计計]|汇总|总和|平均[值分数]?)(?: ?\(.{1,10}\))?"
)
_PLAIN_UNIT = re.compile(r"[(\[].*[)\]]|:?[-=]{3,}:?|%")


class TrainedTable:
    """What the training table tells about the layout of a later file."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._columns = [column for column in table.columns if not column.is_derived]
        self._name_keys = {name_key(each) for name in table.names for each in (name, table.source_name(name))}

    @property
    def names(self) -> list[str]:
        """Return what the columns are called in the training file."""
        return [self._table.source_name(column.name) for column in self._columns]

    @property
    def has_header(self) -> bool:
        return self._table.source.header_row is not None or not self._table.source.has_addresses

    @property
    def has_one_input(self) -> bool:
        return sum(column.role is not ColumnRole.TARGET for column in self._columns) == 1

    @property
    def has_decimal_comma(self) -> bool:
        return any(
            column.kind is ColumnKind.NUMBER and column.parse_format.decimal_comma for column in self._columns
        )

    def has_name(self, text: str) -> bool:
        return name_key(text) in self._name_keys

    def find_names(self, names: Mapping[int, str]) -> dict[int, str]:
        """Return the key of each name that the training table has too, by column."""
        return {column: name_key(name) for column, name in names.items() if self.has_name(name)}

    def find_header(self, block: CellBlock) -> HeaderRows | None:
        """Return the first rows that hold the most trained names, or None if no row has enough of them."""
        best = None
        best_count = 0
        for row in block.rows[:_MAX_ROWS_EXAMINED].tolist():
            for top in range(row, row - _MAX_HEADER_ROWS, -1):
                if not block.row_width(top):
                    break
                header = HeaderRows(tuple(range(top, row + 1)), row + 1)
                keys = set(self.find_names(read_column_names(block, header)).values())
                if len(keys) > best_count and self._are_enough_names(keys, block):
                    best, best_count = header, len(keys)
            if best and best_count >= min(len(block.columns), len(self._columns) - 1):
                break
        return best

    def _are_enough_names(self, keys: set[str], block: CellBlock) -> bool:
        """Return whether a row with these names is no record. One may hold a name by chance, or numbers."""
        word_count = sum(infer_cell_type(key) is CellType.WORD for key in keys)
        return word_count > 1 or 2 * len(keys) > min(block.typical_width, len(self._columns) - 1)

    def name_by_position(self, columns: Sequence[int]) -> dict[int, str]:
        """Return the trained names for the filled columns of a file with no header. Others get no name."""
        trained = sorted((column for column in self._columns if column.id >= 0), key=lambda column: column.id)
        names = {column.id: self._table.source_name(column.name) for column in trained}
        inputs = [names[column.id] for column in trained if column.role is not ColumnRole.TARGET]
        is_one_short = len(columns) == len(inputs) == columns[-1] - columns[0] + 1
        if len(columns) == len(names):
            return dict(zip(columns, names.values(), strict=True))
        if is_one_short and (columns[0] == min(names) or not names.keys() >= set(columns)):
            return dict(zip(columns, inputs, strict=True))
        return {column: names.get(column, "") for column in columns}  # an empty column shifts no other

    def find_unit_rows(self, block: CellBlock, rows: IntArray) -> IntArray:
        """Return the first `rows` if they plainly give units, and hold nothing that a training row held."""
        found = find_unit_rows(block, rows)
        texts = [text for row in found.tolist() for text in block.profile.row_texts(row) if text]
        word_count = sum(infer_cell_type(text) is CellType.WORD for text in texts)
        is_plain = word_count > 1 or all(map(_PLAIN_UNIT.fullmatch, texts))
        return found if texts and is_plain and self._texts.isdisjoint(texts) else rows[:0]

    def find_total_rows(self, block: CellBlock, rows: IntArray) -> IntArray:
        """Return those of `rows` that are totals and say so, in a word that is no trained category."""
        found = [
            row
            for row in find_total_rows(block, rows).tolist()
            if any(
                _PLAIN_TOTAL.fullmatch(label) and label not in self._texts
                for label in map(normalise_label, block.profile.row_texts(row))
            )
        ]
        return np.array(found, np.intp)

    @cached_property
    def _texts(self) -> set[str]:
        """Return the words in the training rows. Those with a digit are left out, to spare the numbers."""
        texts = (text for column in self._columns for text in column.cells.texts)
        return {normalise_label(text) for text in texts if not text[-1].isdigit()}
