"""Everything that the user should know about how a table was understood."""

import numpy as np

from engine.arrays import Flags
from engine.messages import Listing, Message, counted, message, quoted
from engine.table.column import Column
from engine.table.table import Table

_MOST_CELLS_NAMED = 5


def remarks_on(table: Table) -> list[Message]:
    """What reading decided, then what holds for the cells as they are now."""
    remarks = list(table.notes)
    for column in table.columns:
        if column.why_role:
            remarks.append(column.why_role)
        if column.holds_class_codes:
            remarks.append(
                message("The numbers in “{name}” are taken as the names of classes.", name=column.name)
            )
        if column.unread.any():
            remarks.append(_unread_cells(column))
        if column.spelling.aliases and not column.kind.is_ordered:
            remarks.append(_merged_spellings(column))
    return remarks


def _unread_cells(column: Column) -> Message:
    return counted(
        "In “{name}”, one cell is treated as missing: {cells}.",
        "In “{name}”, {n} cells are treated as missing: {cells}.",
        int(column.unread.sum()),
        name=column.name,
        cells=_cells(column, column.unread),
    )


def _merged_spellings(column: Column) -> Message:
    aliases = column.spelling.aliases
    return message(
        "In “{name}”, the spellings {variants} are merged into {names}.",
        name=column.name,
        variants=quoted(aliases),
        names=quoted(dict.fromkeys(aliases.values())),
    )


def _cells(column: Column, chosen: Flags) -> Listing:
    rows = np.flatnonzero(chosen)
    named = [
        message("“{text}” in row {row}", text=column.cells.text(row), row=str(row + 1))
        for row in rows[:_MOST_CELLS_NAMED].tolist()
    ]
    return Listing(named + [""] * (len(rows) - len(named)), _MOST_CELLS_NAMED)
