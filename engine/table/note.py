"""Something the user should know about a table, with the way to undo it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.arrays import Ints
from engine.messages import Message
from engine.table.source import ReadOptions

if TYPE_CHECKING:
    from engine.table.table import Table


@dataclass(frozen=True)
class Reread:
    """Undoes a decision of the reader's, by reading again with other options."""

    title: Message
    options: ReadOptions


@dataclass(frozen=True)
class Mend:
    """Undoes a decision about a column, by an edit."""

    title: Message
    edit: Callable[["Table"], "Table"]


@dataclass(frozen=True, eq=False)
class Note:
    message: Message
    remedy: Reread | Mend | None = None
    cells: tuple[str, Ints] | None = None  # the column and rows that it is about

    def __str__(self) -> str:
        return self.message.text()
