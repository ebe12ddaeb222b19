"""An exercise on paper, and its key."""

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

_LINES_TO_WORK_ON = 24
_EQUALS = operator("=")


class BlankLevel(StrEnum):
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
    exercise: Exercise
    options: WorksheetOptions
    variant: int | None = None

    def build_documents(self) -> tuple[list[PrintDocument], list[PrintDocument]]:
        """The student's, and those of the key: the same paper filled in, then the whole working."""
        style, questions = self.options, self.exercise.questions(on_paper=True)
        opening = self._opening()
        working = self._paper(_("Working"), self._working(), BlankMode.FILLED)
        if style.blank_level is BlankLevel.ALL:
            rules = [step_to_section(each.step, self._decimals) for each in questions if not each.blanks]
            room = PrintSection(_("Your working"), [WritingSpace(_LINES_TO_WORK_ON)])
            exercise = self._paper(_("Exercise"), [*opening, *rules, room], BlankMode.EMPTY)
            return [exercise], [self._paper(_("The task"), opening, BlankMode.FILLED), working]
        sections = opening + [
            PrintSection(
                question.title.text(),
                [item for part in question.parts for item in self._items(part)],
                question.location.text() if question.location else "",
            )
            for question in questions
        ]
        blanks = BlankMode.SELF_CHECKING if style.is_self_checking else BlankMode.EMPTY
        answers = self._paper(_("Answers"), sections, BlankMode.FILLED)
        return [self._paper(_("Exercise"), sections, blanks)], [answers, working]

    def final_answer_section(self) -> PrintSection:
        """What it all comes to, for marking at a glance."""
        exercise = self.exercise
        if tree := tree_diagram(exercise.model, list(exercise.lesson.steps())[-1].stage):
            return PrintSection(self._title, [tree])
        last = exercise.questions(on_paper=True)[-1]
        return PrintSection(self._title, [item for part in last.parts for item in self._items(part)])

    @property
    def _title(self) -> str:
        title = self.exercise.title
        return _("{title}, variant {n}", title=title, n=self.variant) if self.variant else title.text()

    @property
    def _decimals(self) -> int:
        """With fewer than usual, the figures that are given would be too coarse to work with."""
        return max(self.options.decimals, DEFAULT_DECIMALS)

    def _paper(self, name: str, sections: list[PrintSection], blanks: BlankMode) -> PrintDocument:
        subtitle = _("The key") if blanks is BlankMode.FILLED else _("Name: ________________")
        return PrintDocument(name, self._title, subtitle, sections, self._decimals, blanks)

    def _opening(self) -> list[PrintSection]:
        exercise = self.exercise
        case = [sentence.text() for sentence in [exercise.case_sentence] if sentence]
        digits = _("Give {n} decimals, or {n} digits of a very small result.", n=self._decimals)
        sections = [
            PrintSection(
                _("The task"),
                [exercise.instructions.text(), *case, digits, build_data_table(exercise.data_rows())],
            )
        ]
        if tree := exercise.tree_at(exercise.lesson.initial_stage):
            sections.append(PrintSection(_("The tree before pruning"), [tree]))
        return sections

    def _working(self) -> list[PrintSection]:
        exercise = self.exercise
        steps = list(exercise.lesson.steps())
        sections = [step_to_section(step, self._decimals) for step in steps]
        if tree := tree_diagram(exercise.model, steps[-1].stage):
            sections.append(PrintSection(_("The tree"), [tree]))
        return sections

    def _items(self, part: QuestionPart) -> Iterator[PrintItem]:
        match part:
            case NumberBlank(result, with_symbols):
                yield PrintPrompt(
                    PrintFormula((*(_rule_for(result) if with_symbols else result.symbol), _EQUALS)), part
                )
            case ChoiceBlank():
                yield PrintPrompt(part.prompt.text(), part)
            case FillInTable(headings, lines):
                figures = [cell for line in lines for cell in line if isinstance(cell, NumberBlank)]
                yield from dict.fromkeys(
                    PrintFormula(_rule_for(each.result)) for each in figures if each.with_symbols
                )
                yield PrintTable(
                    [cell_text(heading, self._decimals) for heading in headings],
                    [list(map(self._cell, line)) for line in lines],
                    [isinstance(cell, NumberBlank | Result | int) for cell in lines[0]],
                )
            case _:
                yield from blocks_to_items([part], self._decimals)

    def _cell(self, cell: StepCell | Blank) -> str | Blank:
        if not isinstance(cell, Blank):
            return cell_text(cell, self._decimals)
        is_given = cell.is_trivial and self.options.blank_level is BlankLevel.RESULTS
        return answer_text(cell, self._decimals) if is_given else cell


def _rule_for(result: Result) -> MathLine:
    return (*result.symbol, _EQUALS, *symbolic_form(result.expr))
