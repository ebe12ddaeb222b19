"""A document to print, with its texts already formatted.

The writers of workbooks, PDF, Word, LaTeX and Markdown each lay it out in their own way.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from engine.messages import Message, _
from engine.working.chart import Waterfall
from engine.working.diagram import TreeDiagram
from engine.working.equations import Equation, build_equation, value_text
from engine.working.notation import MathLine
from engine.working.question import Blank, NumberBlank
from engine.working.render.text import BEST_MARKER, text_width
from engine.working.step import Formula, Step, StepBlock, StepTable, cell_text

_MAX_TABLE_ROWS = 200  # of one table
MAX_COLUMN_CHARACTERS = 60
_CELL_MARGINS = 3  # in characters
_MAX_COLUMNS_WRAPPED = 4


@dataclass(frozen=True, eq=False)
class PrintTable:
    """A table whose cells are texts or blanks. `best_row` is the index of a row to highlight."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str | Blank]]
    numeric_columns: Sequence[bool]
    best_row: int | None = None

    def row_texts(self) -> list[list[str]]:
        """Return the rows of a table that has no blanks, with a star before the best one."""
        rows = [list(map(str, row)) for row in self.rows]
        if self.best_row is not None:
            rows[self.best_row][0] = f"{BEST_MARKER} {rows[self.best_row][0]}"
        return rows

    def column_widths(self) -> list[int]:
        """Return each column's width in characters, with its margins. A very long text is taken to wrap."""
        columns = zip(self.headings, *self.row_texts(), strict=True)
        return [min(max(map(text_width, texts)) + _CELL_MARGINS, MAX_COLUMN_CHARACTERS) for texts in columns]

    def split_columns(self) -> list["PrintTable"]:
        """Split a wide table into two. Each starts with the first column, which names the rows."""
        count = len(self.headings)
        return [
            PrintTable(
                [self.headings[column] for column in columns],
                [[row[column] for column in columns] for row in self.rows],
                [self.numeric_columns[column] for column in columns],
                self.best_row,
            )
            for columns in (range(count // 2 + 1), [0, *range(count // 2 + 1, count)])
        ]

    def split_to_fit(self, max_characters: int) -> list["PrintTable"]:
        """Split a table that has no blanks until each part fits a line, or has few enough columns to wrap."""
        if len(self.headings) <= _MAX_COLUMNS_WRAPPED or sum(self.column_widths()) <= max_characters:
            return [self]
        return [part for half in self.split_columns() for part in half.split_to_fit(max_characters)]


@dataclass(frozen=True)
class PrintFormula:
    line: MathLine


@dataclass(frozen=True, eq=False)
class PrintPrompt:
    """A blank on a line of its own."""

    label: PrintFormula | str
    blank: Blank


@dataclass(frozen=True)
class WritingSpace:
    """Empty lines for the student to write on, or else a box of their height to draw in."""

    line_count: int
    is_ruled: bool = True


PrintItem = str | Equation | PrintFormula | PrintTable | PrintPrompt | TreeDiagram | WritingSpace


@dataclass(frozen=True, eq=False)
class PrintSection:
    title: str
    items: Sequence[PrintItem]
    location: str = ""  # where in the tree the step is


class BlankMode(Enum):
    """How a document shows its blanks."""

    EMPTY = auto()
    SELF_CHECKING = auto()
    FILLED = auto()


@dataclass(frozen=True, eq=False)
class PrintDocument:
    name: str  # short enough for a sheet's tab
    title: str
    subtitle: str
    sections: Sequence[PrintSection]
    decimals: int
    blank_mode: BlankMode = BlankMode.FILLED
    starts_on_front: bool = False  # on an odd page, so that two-sided printing gives it a new sheet


def answer_text(blank: Blank, decimals: int) -> str:
    """Return the blank's correct answer. Of tied options, it is the one that the working goes on with."""
    if blank.is_spare:
        return ""
    if isinstance(blank, NumberBlank):
        return value_text(blank.result, decimals)
    return cell_text(blank.options[blank.correct_options[0]], decimals)


def build_data_table(lines: Sequence[Sequence[str]]) -> PrintTable:
    """Return a left-aligned table of texts. The first line holds the headings."""
    return PrintTable(lines[0], lines[1:], [False] * len(lines[0]))


def step_to_section(step: Step, decimals: int) -> PrintSection:
    location = step.location.text(decimals) if step.location else ""
    return PrintSection(step.title.text(decimals), list(blocks_to_items(step.blocks, decimals)), location)


def blocks_to_items(blocks: Iterable[StepBlock], decimals: int) -> Iterator[PrintItem]:
    """Yield the printable form of each block. A curve is left out, since its table has the same values."""
    for block in blocks:
        match block:
            case Message():
                yield block.text(decimals)
            case Formula(result, with_symbols):
                yield build_equation(result, decimals, with_symbols)
            case Waterfall():
                yield from blocks_to_items([StepTable.from_waterfall(block)], decimals)
            case StepTable():
                rows = list(block.shortlist or range(min(block.length, _MAX_TABLE_ROWS)))
                yield PrintTable(
                    block.heading_texts(decimals),
                    [block.row_texts(row, decimals) for row in rows],
                    block.numeric_columns(),
                    rows.index(block.best_row) if block.best_row in rows else None,
                )
                if len(rows) < block.length:
                    yield _(
                        "These are {n} of {rows} lines. The app shows them all.",
                        n=len(rows),
                        rows=block.length,
                    )
