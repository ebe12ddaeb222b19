"""One step of the working. Panel, command line and report only render these."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from engine.arrays import Ints
from engine.messages import Listing, Message, shown
from engine.working.chart import Chart
from engine.working.conditions import Operand
from engine.working.expr import Expr, Result
from engine.working.marks import Mark
from engine.working.writing import value_text


@dataclass(frozen=True)
class Tally:
    """A count for each class, shown in one cell where space is short."""

    counts: tuple[Result, ...]


@dataclass(frozen=True, eq=False)
class Named:
    """One of some texts, chosen by a calculation."""

    key: str  # of the texts
    texts: Sequence[str]
    place: Result  # from 1

    def __str__(self) -> str:
        return self.texts[round(self.place.value) - 1]


Cell = str | int | Message | Listing | Operand | Result | Tally | Named


@dataclass(frozen=True)
class Heading:
    text: Cell
    classes: tuple[Operand, ...] = ()  # for a column of tallies
    is_minor: bool = False  # a stepping stone that only a spreadsheet needs


def headings_of(*titles: Cell) -> tuple[Heading, ...]:
    return tuple(map(Heading, titles))


@dataclass(frozen=True, eq=False)
class Grid:
    """A table. It can be very long, so a row is built only when someone looks at it."""

    headings: tuple[Heading, ...]
    length: int
    row: Callable[[int], Sequence[Cell]]
    best: int | None = None
    shortlist: Sequence[int] | None = None  # the rows for a page that has no room for all

    @classmethod
    def of(cls, headings: Sequence[Cell], rows: Sequence[Sequence[Cell]], best: int | None = None) -> "Grid":
        return cls(headings_of(*headings), len(rows), rows.__getitem__, best)

    def heading_texts(self, decimals: int) -> list[str]:
        return [cell_text(heading.text, decimals) for heading in self.headings if not heading.is_minor]

    def shown_cells(self, row: int) -> list[Cell]:
        return [
            cell for heading, cell in zip(self.headings, self.row(row), strict=True) if not heading.is_minor
        ]

    def row_texts(self, row: int, decimals: int) -> list[str]:
        return [cell_text(cell, decimals) for cell in self.shown_cells(row)]

    def figure_columns(self) -> list[bool]:
        """Which of the columns on show hold figures rather than words."""
        return [isinstance(cell, int | Result | Tally) for cell in self.shown_cells(0)]


@dataclass(frozen=True)
class Formula:
    result: Result
    with_symbols: bool = True


Block = Message | Formula | Grid | Chart


@dataclass(frozen=True, eq=False)
class Graph:
    """A tree of labelled boxes. A parent comes before its children."""

    labels: Sequence[str]
    parent: Sequence[int]  # -1 for the root
    edge_labels: Sequence[str]
    meaning: Message
    hub: str | None = None  # one more box, with an arrow to every other
    current: int | None = None
    faded: frozenset[int] = frozenset()


@dataclass(frozen=True, eq=False)
class Verdict:
    """Where the working of a prediction ends."""

    answer: Named | Result
    figures: Sequence[Result] = ()  # each class's probability or score


@dataclass(frozen=True)
class Comparison:
    left: Expr
    sign: Literal[">", ">=", "<>"]
    right: Expr


@dataclass(frozen=True)
class Check:
    """What a live copy of the working says once its data is edited: the first warning that applies."""

    warnings: tuple[tuple[Message, tuple[Comparison, ...]], ...]  # each applies if any comparison holds
    otherwise: Message


@dataclass(frozen=True)
class Link:
    """A button in the window that leads to another step."""

    label: Message
    position: int


@dataclass(frozen=True, eq=False)
class Offer:
    """A button in the window that changes the model's settings."""

    label: Message
    changes: Mapping[str, object]


@dataclass(frozen=True)
class Visit:
    """A button in the window that opens the working of the member that is on show."""

    label: Message


@dataclass(frozen=True, eq=False)
class Step:
    title: Message
    blocks: tuple[Block, ...]
    place: Message | Listing | None = None  # where in the model the step happens
    node: int | None = None
    rows: Ints = field(default_factory=lambda: np.empty(0, np.intp))  # places in the table
    stage: int | None = None  # how far training has come, in the model's own terms; None for all the way
    marks: tuple[Mark, ...] = ()
    check: Callable[[], Check] | None = None
    buttons: tuple[Link | Offer | Visit, ...] = ()
    graph: Graph | None = None
    verdict: Verdict | None = None

    @property
    def has_rows(self) -> bool:
        """Whether it is about some rows; at a node, that may be none."""
        return self.node is not None or bool(len(self.rows))


def cell_text(cell: Cell, decimals: int) -> str:
    if isinstance(cell, Result):
        return value_text(cell, decimals)
    if isinstance(cell, Tally):
        return " : ".join(value_text(count, decimals) for count in cell.counts)
    return shown(cell, decimals)
