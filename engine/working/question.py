"""Steps set as questions, for practice and worksheets: the same results, with the answers held back."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.messages import Listing, Message, message
from engine.working.expr import Result
from engine.working.step import Block, Cell, Formula, Grid, Step, Tally


@dataclass(frozen=True, eq=False)
class Figure:
    """A number to be worked out."""

    result: Result
    with_symbols: bool = False
    hint: Message | None = None
    is_minor: bool = False  # it is only read off the table, so an easy exercise gives it


@dataclass(frozen=True, eq=False)
class Choice:
    prompt: Message
    options: Sequence[Cell]
    right: Sequence[int]  # the one that the working goes on with, then any that tie with it
    hint: Message
    slips: Mapping[int, Message] = field(default_factory=dict)  # what a wrong option suggests
    is_minor: bool = False


Blank = Figure | Choice


@dataclass(frozen=True, eq=False)
class Form:
    """A table to be filled in. The first cell of a line names it."""

    headings: Sequence[Cell]
    lines: Sequence[Sequence[Cell | Blank]]

    @classmethod
    def of(
        cls,
        grid: Grid,
        rows: Iterable[int] | None = None,
        hint: Message | None = None,
        in_symbols: Container[str] = (),
    ) -> "Form":
        """Each result of the grid becomes a blank, and each tally a blank for every class."""
        headings: list[Cell] = []
        for heading in (heading for heading in grid.headings if not heading.is_minor):
            headings += [message("{label}: {value}", label=heading.text, value=c) for c in heading.classes]
            headings += [heading.text] * (not heading.classes)
        lines = [
            [
                Figure(each, each.key in in_symbols, hint, each.is_count)
                if isinstance(each, Result)
                else each
                for cell in _cells_of(grid, row)
                for each in (cell.counts if isinstance(cell, Tally) else [cell])
            ]
            for row in (range(grid.length) if rows is None else rows)
        ]
        return cls(headings, lines)


Part = Block | Blank | Form  # a block is given, just as the working shows it


@dataclass(frozen=True, eq=False)
class Question:
    title: Message
    parts: Sequence[Part]
    step: Step  # its solution
    place: Message | Listing | None = None
    stage: int | None = None  # of the model, for as long as the question is open
    builds_on: Sequence[Result] = ()  # earlier results that it needs, besides those in its formulas

    @classmethod
    def giving(cls, step: Step) -> "Question":
        """For a step that only states what later questions need."""
        return cls(step.title, step.blocks, step, step.place, step.stage)

    @property
    def blanks(self) -> list[Blank]:
        cells = (
            cell
            for part in self.parts
            for line in (part.lines if isinstance(part, Form) else [[part]])
            for cell in line
        )
        return [cell for cell in cells if isinstance(cell, Blank)]


@dataclass(frozen=True, eq=False)
class Lesson:
    """A stretch of a model's working that can be set as an exercise."""

    name: str  # on the command line
    title: Message
    task: Message
    steps: Callable[[], Iterable[Step]]
    # Given true, they are for paper. All are then seen at once, so none may word an earlier one's answer.
    questions: Callable[[bool], Iterator[Question]]
    is_about_a_case: bool = False
    given_stage: int | None = None  # the tree that the student starts from


def asked(blocks: Sequence[Block], hint: Message | None = None) -> list[Part]:
    """Sentences stay, and each result becomes a blank once: in its table, if it is in one."""
    in_symbols = {block.result.key for block in blocks if isinstance(block, Formula) and block.with_symbols}
    forms = {block: Form.of(block, None, hint, in_symbols) for block in blocks if isinstance(block, Grid)}
    cells = (cell for form in forms.values() for line in form.lines for cell in line)
    in_a_table = {cell.result.key for cell in cells if isinstance(cell, Figure)}
    parts: list[Part] = []
    for block in blocks:
        if isinstance(block, Grid):
            parts.append(forms[block])
        elif isinstance(block, Formula) and block.result.key not in in_a_table:
            parts.append(Figure(block.result, block.with_symbols, hint))
        elif isinstance(block, Message):
            parts.append(block)
    return parts


def without_words(blocks: Sequence[Block]) -> list[Block]:
    """For a step whose sentences tell its answers."""
    return [block for block in blocks if not isinstance(block, Message)]


def level_with(values: Iterable[float], taken: int) -> list[int]:
    """The place that was taken, then the others with the same value."""
    every = np.array(list(values))
    ties = np.flatnonzero(np.isclose(every, every[taken], rtol=1e-9, atol=0)).tolist()
    return [taken, *(place for place in ties if place != taken)]


def _cells_of(grid: Grid, row: int) -> list[Cell]:
    """An empty cell under a heading for tallies stands for all its classes."""
    shown = [heading for heading in grid.headings if not heading.is_minor]
    return [
        cell
        for heading, cell in zip(shown, grid.shown_cells(row), strict=True)
        for _each in range(1 if isinstance(cell, Tally) else len(heading.classes) or 1)
    ]
