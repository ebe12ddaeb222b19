"""Something the user should know about a table, with the way to undo it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.arrays import IntArray
from engine.data.source import ReadOptions
from engine.messages import Message

if TYPE_CHECKING:
    from engine.data.table import Table


@dataclass(frozen=True)
class RereadRemedy:
    """Undoes a decision of the reader's, by reading again with other options."""

    title: Message
    options: ReadOptions


@dataclass(frozen=True)
class EditRemedy:
    """Undoes a decision about a column, by an edit."""

    title: Message
    edit: Callable[["Table"], "Table"]


@dataclass(frozen=True, eq=False)
class Note:
    message: Message
    remedy: RereadRemedy | EditRemedy | None = None
    cells: tuple[str, IntArray] | None = None  # the column and rows that it is about

    def __str__(self) -> str:
        return self.message.text()
