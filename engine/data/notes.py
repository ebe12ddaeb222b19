"""Notes that tell the user how a table was interpreted, and remedies that undo those decisions."""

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
    """A way to undo a decision of the reader's, by reading the source again with other options."""

    title: Message
    options: ReadOptions


@dataclass(frozen=True)
class EditRemedy:
    """A way to undo a decision about a column, by editing the table."""

    title: Message
    edit: Callable[["Table"], "Table"]


@dataclass(frozen=True, eq=False)
class Note:
    """Something that the user should know about a table, with a remedy if there is one."""

    message: Message
    remedy: RereadRemedy | EditRemedy | None = None
    cells: tuple[str, IntArray] | None = None  # the name of the column and the rows that it is about
    alternatives: tuple[EditRemedy, ...] = ()  # further remedies, offered after the first

    def __str__(self) -> str:
        return self.message.text()
