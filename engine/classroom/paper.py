"""A document with its texts settled. A workbook, a PDF and Markdown each lay it out their own way."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from engine.messages import Message, _
from engine.working.diagram import Diagram
from engine.working.notation import Line
from engine.working.question import Blank, Figure
from engine.working.step import Block, Formula, Grid, Step, cell_text
from engine.working.writing import Equation, equation, value_text

_MOST_LINES = 200  # of one table


@dataclass(frozen=True, eq=False)
class Lines:
    """A table."""

    headings: Sequence[str]
    lines: Sequence[Sequence[str | Blank]]
    are_figures: Sequence[bool]
    best: int | None = None


@dataclass(frozen=True)
class Maths:
    line: Line


@dataclass(frozen=True, eq=False)
class Prompt:
    """A blank on a line of its own."""

    lead: Maths | str
    blank: Blank


@dataclass(frozen=True)
class Room:
    """Space to write in."""

    lines: int


Item = str | Equation | Maths | Lines | Prompt | Diagram | Room


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    items: Sequence[Item]
    place: str = ""


class Blanks(Enum):
    EMPTY = auto()
    SELF_CHECKING = auto()
    FILLED = auto()


@dataclass(frozen=True, eq=False)
class Paper:
    name: str  # short enough for a sheet's tab
    title: str
    subtitle: str
    sections: Sequence[Section]
    decimals: int
    blanks: Blanks = Blanks.FILLED


def answer_text(blank: Blank, decimals: int) -> str:
    if isinstance(blank, Figure):
        return value_text(blank.result, decimals)
    return cell_text(blank.options[blank.right[0]], decimals)


def data_table(lines: Sequence[Sequence[str]]) -> Lines:
    return Lines(lines[0], lines[1:], [False] * len(lines[0]))


def section_of(step: Step, decimals: int) -> Section:
    place = step.place.text(decimals) if step.place else ""
    return Section(step.title.text(decimals), list(items_of(step.blocks, decimals)), place)


def items_of(blocks: Iterable[Block], decimals: int) -> Iterator[Item]:
    """A curve is left out, since its table has the same figures."""
    for block in blocks:
        match block:
            case Message():
                yield block.text(decimals)
            case Formula(result, with_symbols):
                yield equation(result, decimals, with_symbols)
            case Grid():
                rows = list(block.shortlist or range(min(block.length, _MOST_LINES)))
                yield Lines(
                    block.heading_texts(decimals),
                    [block.row_texts(row, decimals) for row in rows],
                    block.figure_columns(),
                    rows.index(block.best) if block.best in rows else None,
                )
                if len(rows) < block.length:
                    yield _(
                        "These are {n} of {rows} lines. The app shows them all.",
                        n=len(rows),
                        rows=block.length,
                    )
