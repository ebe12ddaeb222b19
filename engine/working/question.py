"""Steps turned into questions for practice and worksheets, with their results left blank."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engine.messages import ItemList, Message, message
from engine.working.diagram import TreeDiagram
from engine.working.expr import Result
from engine.working.step import ClassCountsCell, Formula, Step, StepBlock, StepCell, StepTable


@dataclass(frozen=True, eq=False)
class NumberBlank:
    """A number that the student works out."""

    result: Result
    with_symbols: bool = False
    hint: Message | None = None
    is_trivial: bool = False  # it is only read off the table, so an easy exercise gives it
    is_spare: bool = False  # it is to stay empty, and is there so that the form tells no earlier answer


@dataclass(frozen=True, eq=False)
class ChoiceBlank:
    """A multiple-choice question."""

    prompt: Message
    options: Sequence[StepCell]
    correct_options: Sequence[int]  # the one that the working goes on with, then any that tie with it
    hint: Message
    mistakes: Mapping[int, Message] = field(default_factory=dict)  # what a wrong option suggests
    is_trivial: bool = False
    option_on_draw: int | None = None  # what the rule takes if the figures of all options are equal
    is_spare: bool = False


Blank = NumberBlank | ChoiceBlank


def is_spare(cell: object) -> bool:
    """Return whether a cell is a blank that is to stay empty."""
    return isinstance(cell, Blank) and cell.is_spare


@dataclass(frozen=True, eq=False)
class FillInTable:
    """A table with blanks. The first cell of each row names the row."""

    headings: Sequence[StepCell]
    rows: Sequence[Sequence[StepCell | Blank]]

    @classmethod
    def from_grid(
        cls,
        table: StepTable,
        rows: Iterable[int] | None = None,
        hint: Message | None = None,
        keys_with_symbols: Container[str] = (),
    ) -> "FillInTable":
        """Turn each result of `table` into a blank, and each cell of class counts into a blank per class.

        `rows` selects rows of `table`. A result whose key is in `keys_with_symbols` gets its formula in
        symbols too.
        """
        headings: list[StepCell] = []
        for heading in table.headings:
            if heading.is_spreadsheet_only:
                continue
            if heading.classes:
                headings += [
                    message("{label}: {value}", label=heading.text, value=name) for name in heading.classes
                ]
            else:
                headings.append(heading.text)

        def blank_out(cell: StepCell) -> StepCell | Blank:
            if isinstance(cell, Result):
                return NumberBlank(cell, cell.key in keys_with_symbols, hint, cell.is_count)
            return cell

        if rows is None:
            rows = range(table.length)
        return cls(headings, [[blank_out(cell) for cell in _expand_row(table, row)] for row in rows])


QuestionPart = StepBlock | Blank | FillInTable  # a block is given, just as the working shows it


@dataclass(frozen=True, eq=False)
class Question:
    """A step as the student sees it: some given parts and some blanks."""

    title: Message
    parts: Sequence[QuestionPart]
    step: Step  # its solution
    location: Message | ItemList | None = None
    stage: int | None = None  # of the model, for as long as the question is open
    prerequisites: Sequence[Result] = ()  # earlier results that it needs, besides those in its formulas
    # It takes an option of the question's choice, and returns the later questions for one who chose that.
    questions_after: Callable[[int], list["Question"]] | None = None

    @classmethod
    def from_given_step(cls, step: Step) -> "Question":
        """Return a question with no blanks, for a step that only states what later questions need."""
        return cls(step.title, step.blocks, step, step.location, step.stage)

    @property
    def blanks(self) -> list[Blank]:
        """All the blanks in reading order, including those in tables, but without the spare ones."""
        blanks: list[Blank] = []
        for part in self.parts:
            if isinstance(part, FillInTable):
                blanks += [cell for row in part.rows for cell in row if isinstance(cell, Blank)]
            elif isinstance(part, Blank):
                blanks.append(part)
        return [blank for blank in blanks if not is_spare(blank)]

    @property
    def choice(self) -> ChoiceBlank | None:
        """The choice that stands outside any table, if there is one."""
        return next((part for part in self.parts if isinstance(part, ChoiceBlank)), None)

    @property
    def is_given(self) -> bool:
        """Whether the question only states something, and has no place for an answer."""
        return not any(isinstance(part, Blank | FillInTable) for part in self.parts)

    def map_blanks(self, change: Callable[[Blank], Blank]) -> "Question":
        """Return the question with each blank changed, including those in tables."""
        parts: list[QuestionPart] = []
        for part in self.parts:
            if isinstance(part, FillInTable):
                rows = [
                    [change(cell) if isinstance(cell, Blank) else cell for cell in row] for row in part.rows
                ]
                parts.append(replace(part, rows=rows))
            else:
                parts.append(change(part) if isinstance(part, Blank) else part)
        return replace(self, parts=parts)


@dataclass(frozen=True, eq=False)
class Lesson:
    """A stretch of a model's working that can be set as an exercise."""

    name: str  # on the command line
    title: Message
    instructions: Message
    steps: Callable[[], Iterable[Step]]
    # The argument is `on_paper`. On paper all are seen at once, so none may reveal an earlier one's answer.
    questions: Callable[[bool], Iterator[Question]]
    has_case: bool = False  # it is about the prediction of one case
    initial_stage: int | None = None  # the tree that the student starts from
    diagram: Callable[[int | None], TreeDiagram] | None = None  # at a stage, if it is not the model's tree


def to_question_parts(blocks: Sequence[StepBlock], hint: Message | None = None) -> list[QuestionPart]:
    """Return the blocks with their sentences kept, their charts dropped and their results left blank.

    A result that is both in a table and in a formula becomes a blank only in the table.
    """
    keys_with_symbols = {
        block.result.key for block in blocks if isinstance(block, Formula) and block.with_symbols
    }
    tables = {
        block: FillInTable.from_grid(block, None, hint, keys_with_symbols)
        for block in blocks
        if isinstance(block, StepTable)
    }
    cells = (cell for table in tables.values() for row in table.rows for cell in row)
    keys_in_tables = {cell.result.key for cell in cells if isinstance(cell, NumberBlank)}
    parts: list[QuestionPart] = []
    for block in blocks:
        if isinstance(block, StepTable):
            parts.append(tables[block])
        elif isinstance(block, Formula) and block.result.key not in keys_in_tables:
            parts.append(NumberBlank(block.result, block.with_symbols, hint))
        elif isinstance(block, Message):
            parts.append(block)
    return parts


def without_sentences(blocks: Sequence[StepBlock]) -> list[StepBlock]:
    """Return the blocks that are not sentences, for a step whose sentences reveal its answers."""
    return [block for block in blocks if not isinstance(block, Message)]


def find_ties(values: Iterable[float], chosen: int) -> list[int]:
    """Return the index `chosen`, followed by the other indices that have the same value."""
    array = np.array(list(values))
    ties = np.flatnonzero(np.isclose(array, array[chosen], rtol=1e-9, atol=0)).tolist()
    return [chosen, *(index for index in ties if index != chosen)]


def _expand_row(table: StepTable, row: int) -> list[StepCell]:
    """Return a row's visible cells, with a cell for each class in every column of class counts."""
    headings = [heading for heading in table.headings if not heading.is_spreadsheet_only]
    cells: list[StepCell] = []
    for heading, cell in zip(headings, table.visible_cells(row), strict=True):
        if isinstance(cell, ClassCountsCell):
            cells += cell.counts
        elif heading.classes:  # an empty cell stands for all the classes
            cells += [cell] * len(heading.classes)
        else:
            cells.append(cell)
    return cells
