"""An exercise as documents to print: the student's worksheet and its answer key."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from engine.classroom.exercise import Exercise
from engine.classroom.print_document import (
    BlankMode,
    PrintDocument,
    PrintFormula,
    PrintItem,
    PrintPrompt,
    PrintSection,
    PrintTable,
    WritingSpace,
    answer_text,
    blocks_to_items,
    build_data_table,
    step_to_section,
)
from engine.errors import DataError
from engine.formatting import DEFAULT_DECIMALS
from engine.messages import _, message
from engine.models.mixins import tree_diagram
from engine.working.equations import symbolic_form
from engine.working.expr import Result
from engine.working.notation import MathLine, operator
from engine.working.question import Blank, ChoiceBlank, FillInTable, NumberBlank, QuestionPart
from engine.working.step import StepCell, cell_text

_WRITING_LINE_COUNT = 24
_EQUALS = operator("=")


class BlankLevel(StrEnum):
    """How much of the working a worksheet leaves blank."""

    RESULTS = "results"
    COUNTS_AND_RESULTS = "figures"
    ALL = "all"


BLANK_LEVEL_NAMES = {
    BlankLevel.RESULTS: message("The results; counts are given"),
    BlankLevel.COUNTS_AND_RESULTS: message("The counts and the results"),
    BlankLevel.ALL: message("Everything but the table and the task"),
}


@dataclass(frozen=True)
class WorksheetOptions:
    blank_level: BlankLevel = BlankLevel.COUNTS_AND_RESULTS
    is_self_checking: bool = False
    decimals: int = DEFAULT_DECIMALS

    def __post_init__(self) -> None:
        if self.is_self_checking and self.blank_level is BlankLevel.ALL:
            raise DataError(
                message("With everything left blank, a worksheet has no cells that could check themselves."),
                message("Leave less blank, or do without the checking."),
            )


@dataclass(frozen=True, eq=False)
class Worksheet:
    """An exercise with its print options. `variant` is its number, from 1, if it is one of the variants."""

    exercise: Exercise
    options: WorksheetOptions
    variant: int | None = None

    def build_documents(self) -> tuple[list[PrintDocument], list[PrintDocument]]:
        """Return the student's documents, and those of the key: the worksheet filled in, then the working."""
        options = self.options
        questions = self.exercise.questions(on_paper=True)
        opening = self._task_sections()
        working = self._build_document(_("Working"), self._working_sections(), BlankMode.FILLED)
        if options.blank_level is BlankLevel.ALL:
            rules = [
                step_to_section(question.step, self._decimals)
                for question in questions
                if not question.blanks
            ]
            writing_space = PrintSection(_("Your working"), [WritingSpace(_WRITING_LINE_COUNT)])
            worksheet = self._build_document(
                _("Exercise"), [*opening, *rules, writing_space], BlankMode.EMPTY
            )
            return [worksheet], [self._build_document(_("The task"), opening, BlankMode.FILLED), working]
        sections = opening + [
            PrintSection(
                question.title.text(),
                [item for part in question.parts for item in self._part_to_items(part)],
                question.location.text() if question.location else "",
            )
            for question in questions
        ]
        blank_mode = BlankMode.SELF_CHECKING if options.is_self_checking else BlankMode.EMPTY
        answers = self._build_document(_("Answers"), sections, BlankMode.FILLED)
        return [self._build_document(_("Exercise"), sections, blank_mode)], [answers, working]

    def final_answer_section(self) -> PrintSection:
        """Return the finished tree, or else the last question, for grading at a glance."""
        exercise = self.exercise
        last_step = list(exercise.lesson.steps())[-1]
        if tree := tree_diagram(exercise.model, last_step.stage):
            return PrintSection(self._title, [tree])
        last = exercise.questions(on_paper=True)[-1]
        return PrintSection(self._title, [item for part in last.parts for item in self._part_to_items(part)])

    @property
    def _title(self) -> str:
        title = self.exercise.title
        return _("{title}, variant {n}", title=title, n=self.variant) if self.variant else title.text()

    @property
    def _decimals(self) -> int:
        """The decimals to print. With fewer than the default, given values would be too coarse to use."""
        return max(self.options.decimals, DEFAULT_DECIMALS)

    def _build_document(
        self, name: str, sections: list[PrintSection], blank_mode: BlankMode
    ) -> PrintDocument:
        subtitle = _("The key") if blank_mode is BlankMode.FILLED else _("Name: ________________")
        return PrintDocument(name, self._title, subtitle, sections, self._decimals, blank_mode)

    def _task_sections(self) -> list[PrintSection]:
        exercise = self.exercise
        items: list[PrintItem] = [exercise.instructions.text()]
        if case := exercise.case_sentence:
            items.append(case.text())
        items.append(_("Give {n} decimals, or {n} digits of a very small result.", n=self._decimals))
        items.append(build_data_table(exercise.data_rows()))
        sections = [PrintSection(_("The task"), items)]
        if tree := exercise.tree_at(exercise.lesson.initial_stage):
            sections.append(PrintSection(_("The tree before pruning"), [tree]))
        return sections

    def _working_sections(self) -> list[PrintSection]:
        exercise = self.exercise
        steps = list(exercise.lesson.steps())
        sections = [step_to_section(step, self._decimals) for step in steps]
        if tree := tree_diagram(exercise.model, steps[-1].stage):
            sections.append(PrintSection(_("The tree"), [tree]))
        return sections

    def _part_to_items(self, part: QuestionPart) -> Iterator[PrintItem]:
        match part:
            case NumberBlank(result, with_symbols):
                left_side = _symbolic_equation(result) if with_symbols else result.symbol
                yield PrintPrompt(PrintFormula((*left_side, _EQUALS)), part)
            case ChoiceBlank():
                yield PrintPrompt(part.prompt.text(), part)
            case FillInTable(headings, rows):
                blanks = [cell for row in rows for cell in row if isinstance(cell, NumberBlank)]
                formulas = [
                    PrintFormula(_symbolic_equation(blank.result)) for blank in blanks if blank.with_symbols
                ]
                yield from dict.fromkeys(formulas)  # each formula only once
                yield PrintTable(
                    [cell_text(heading, self._decimals) for heading in headings],
                    [list(map(self._format_cell, row)) for row in rows],
                    [isinstance(cell, NumberBlank | Result | int) for cell in rows[0]],
                )
            case _:
                yield from blocks_to_items([part], self._decimals)

    def _format_cell(self, cell: StepCell | Blank) -> str | Blank:
        if not isinstance(cell, Blank):
            return cell_text(cell, self._decimals)
        is_given = cell.is_trivial and self.options.blank_level is BlankLevel.RESULTS
        return answer_text(cell, self._decimals) if is_given else cell


def _symbolic_equation(result: Result) -> MathLine:
    return (*result.symbol, _EQUALS, *symbolic_form(result.expr))
