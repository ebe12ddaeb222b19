"""Steps set as questions, for practice and worksheets: the same results, with the answers held back."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.messages import ItemList, Message, message
from engine.working.expr import Result
from engine.working.step import ClassCountsCell, Formula, Step, StepBlock, StepCell, StepTable


@dataclass(frozen=True, eq=False)
class NumberBlank:
    """A number to be worked out."""

    result: Result
    with_symbols: bool = False
    hint: Message | None = None
    is_trivial: bool = False  # it is only read off the table, so an easy exercise gives it


@dataclass(frozen=True, eq=False)
class ChoiceBlank:
    prompt: Message
    options: Sequence[StepCell]
    correct_options: Sequence[int]  # the one that the working goes on with, then any that tie with it
    hint: Message
    mistakes: Mapping[int, Message] = field(default_factory=dict)  # what a wrong option suggests
    is_trivial: bool = False


Blank = NumberBlank | ChoiceBlank


@dataclass(frozen=True, eq=False)
class FillInTable:
    """A table to be filled in. The first cell of a line names it."""

    headings: Sequence[StepCell]
    rows: Sequence[Sequence[StepCell | Blank]]

    @classmethod
    def from_grid(
        cls,
        grid: StepTable,
        rows: Iterable[int] | None = None,
        hint: Message | None = None,
        in_symbols: Container[str] = (),
    ) -> "FillInTable":
        """Each result of the grid becomes a blank, and each tally a blank for every class."""
        headings: list[StepCell] = []
        for heading in (heading for heading in grid.headings if not heading.is_spreadsheet_only):
            headings += [message("{label}: {value}", label=heading.text, value=c) for c in heading.classes]
            headings += [heading.text] * (not heading.classes)
        lines = [
            [
                NumberBlank(each, each.key in in_symbols, hint, each.is_count)
                if isinstance(each, Result)
                else each
                for cell in _cells_of(grid, row)
                for each in (cell.counts if isinstance(cell, ClassCountsCell) else [cell])
            ]
            for row in (range(grid.length) if rows is None else rows)
        ]
        return cls(headings, lines)


QuestionPart = StepBlock | Blank | FillInTable  # a block is given, just as the working shows it


@dataclass(frozen=True, eq=False)
class Question:
    title: Message
    parts: Sequence[QuestionPart]
    step: Step  # its solution
    location: Message | ItemList | None = None
    stage: int | None = None  # of the model, for as long as the question is open
    prerequisites: Sequence[Result] = ()  # earlier results that it needs, besides those in its formulas

    @classmethod
    def from_given_step(cls, step: Step) -> "Question":
        """For a step that only states what later questions need."""
        return cls(step.title, step.blocks, step, step.location, step.stage)

    @property
    def blanks(self) -> list[Blank]:
        cells = (
            cell
            for part in self.parts
            for line in (part.rows if isinstance(part, FillInTable) else [[part]])
            for cell in line
        )
        return [cell for cell in cells if isinstance(cell, Blank)]


@dataclass(frozen=True, eq=False)
class Lesson:
    """A stretch of a model's working that can be set as an exercise."""

    name: str  # on the command line
    title: Message
    instructions: Message
    steps: Callable[[], Iterable[Step]]
    # Given true, they are for paper. All are then seen at once, so none may word an earlier one's answer.
    questions: Callable[[bool], Iterator[Question]]
    has_case: bool = False
    initial_stage: int | None = None  # the tree that the student starts from


def to_question_parts(blocks: Sequence[StepBlock], hint: Message | None = None) -> list[QuestionPart]:
    """Sentences stay, and each result becomes a blank once: in its table, if it is in one."""
    in_symbols = {block.result.key for block in blocks if isinstance(block, Formula) and block.with_symbols}
    forms = {
        block: FillInTable.from_grid(block, None, hint, in_symbols)
        for block in blocks
        if isinstance(block, StepTable)
    }
    cells = (cell for form in forms.values() for line in form.rows for cell in line)
    in_a_table = {cell.result.key for cell in cells if isinstance(cell, NumberBlank)}
    parts: list[QuestionPart] = []
    for block in blocks:
        if isinstance(block, StepTable):
            parts.append(forms[block])
        elif isinstance(block, Formula) and block.result.key not in in_a_table:
            parts.append(NumberBlank(block.result, block.with_symbols, hint))
        elif isinstance(block, Message):
            parts.append(block)
    return parts


def without_sentences(blocks: Sequence[StepBlock]) -> list[StepBlock]:
    """For a step whose sentences tell its answers."""
    return [block for block in blocks if not isinstance(block, Message)]


def find_ties(values: Iterable[float], taken: int) -> list[int]:
    """The place that was taken, then the others with the same value."""
    every = np.array(list(values))
    ties = np.flatnonzero(np.isclose(every, every[taken], rtol=1e-9, atol=0)).tolist()
    return [taken, *(place for place in ties if place != taken)]


def _cells_of(grid: StepTable, row: int) -> list[StepCell]:
    """An empty cell under a heading for tallies stands for all its classes."""
    shown = [heading for heading in grid.headings if not heading.is_spreadsheet_only]
    return [
        cell
        for heading, cell in zip(shown, grid.visible_cells(row), strict=True)
        for _each in range(1 if isinstance(cell, ClassCountsCell) else len(heading.classes) or 1)
    ]
