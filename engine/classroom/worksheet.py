"""An exercise on paper, and its key."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from engine.classroom.exercise import Exercise
from engine.classroom.paper import (
    Blanks,
    Item,
    Lines,
    Maths,
    Paper,
    Prompt,
    Room,
    Section,
    answer_text,
    data_table,
    items_of,
    section_of,
)
from engine.digits import DEFAULT_DECIMALS
from engine.errors import DataError
from engine.messages import _, message
from engine.methods.mixins import tree_diagram
from engine.working.expr import Result
from engine.working.notation import Line, operator
from engine.working.question import Blank, Choice, Figure, Form, Part
from engine.working.step import Cell, cell_text
from engine.working.writing import in_symbols

_LINES_TO_WORK_ON = 24
_EQUALS = operator("=")


class Blanking(StrEnum):
    RESULTS = "results"
    FIGURES = "figures"
    ALL = "all"


BLANKING_NAMES = {
    Blanking.RESULTS: message("The results; counts are given"),
    Blanking.FIGURES: message("The counts and the results"),
    Blanking.ALL: message("Everything but the table and the task"),
}


@dataclass(frozen=True)
class Style:
    blanking: Blanking = Blanking.FIGURES
    checks_itself: bool = False
    decimals: int = DEFAULT_DECIMALS

    def __post_init__(self) -> None:
        if self.checks_itself and self.blanking is Blanking.ALL:
            raise DataError(
                message("With everything left blank, a worksheet has no cells that could check themselves."),
                message("Leave less blank, or do without the checking."),
            )


@dataclass(frozen=True, eq=False)
class Worksheet:
    exercise: Exercise
    style: Style
    variant: int | None = None

    def papers(self) -> tuple[list[Paper], list[Paper]]:
        """The student's, and those of the key: the same paper filled in, then the whole working."""
        style, questions = self.style, self.exercise.questions(on_paper=True)
        opening = self._opening()
        working = self._paper(_("Working"), self._working(), Blanks.FILLED)
        if style.blanking is Blanking.ALL:
            rules = [section_of(each.step, self._decimals) for each in questions if not each.blanks]
            room = Section(_("Your working"), [Room(_LINES_TO_WORK_ON)])
            exercise = self._paper(_("Exercise"), [*opening, *rules, room], Blanks.EMPTY)
            return [exercise], [self._paper(_("The task"), opening, Blanks.FILLED), working]
        sections = opening + [
            Section(
                question.title.text(),
                [item for part in question.parts for item in self._items(part)],
                question.place.text() if question.place else "",
            )
            for question in questions
        ]
        blanks = Blanks.SELF_CHECKING if style.checks_itself else Blanks.EMPTY
        answers = self._paper(_("Answers"), sections, Blanks.FILLED)
        return [self._paper(_("Exercise"), sections, blanks)], [answers, working]

    def outcome(self) -> Section:
        """What it all comes to, for marking at a glance."""
        exercise = self.exercise
        if tree := tree_diagram(exercise.model, list(exercise.lesson.steps())[-1].stage):
            return Section(self._title, [tree])
        last = exercise.questions(on_paper=True)[-1]
        return Section(self._title, [item for part in last.parts for item in self._items(part)])

    @property
    def _title(self) -> str:
        title = self.exercise.title
        return _("{title}, variant {n}", title=title, n=self.variant) if self.variant else title.text()

    @property
    def _decimals(self) -> int:
        """With fewer than usual, the figures that are given would be too coarse to work with."""
        return max(self.style.decimals, DEFAULT_DECIMALS)

    def _paper(self, name: str, sections: list[Section], blanks: Blanks) -> Paper:
        subtitle = _("The key") if blanks is Blanks.FILLED else _("Name: ________________")
        return Paper(name, self._title, subtitle, sections, self._decimals, blanks)

    def _opening(self) -> list[Section]:
        exercise = self.exercise
        case = [sentence.text() for sentence in [exercise.case_sentence] if sentence]
        digits = _("Give {n} decimals, or {n} digits of a very small result.", n=self._decimals)
        sections = [
            Section(_("The task"), [exercise.task.text(), *case, digits, data_table(exercise.data_lines())])
        ]
        if tree := exercise.tree_at(exercise.lesson.given_stage):
            sections.append(Section(_("The tree before pruning"), [tree]))
        return sections

    def _working(self) -> list[Section]:
        exercise = self.exercise
        steps = list(exercise.lesson.steps())
        sections = [section_of(step, self._decimals) for step in steps]
        if tree := tree_diagram(exercise.model, steps[-1].stage):
            sections.append(Section(_("The tree"), [tree]))
        return sections

    def _items(self, part: Part) -> Iterator[Item]:
        match part:
            case Figure(result, with_symbols):
                yield Prompt(Maths((*(_rule_for(result) if with_symbols else result.symbol), _EQUALS)), part)
            case Choice():
                yield Prompt(part.prompt.text(), part)
            case Form(headings, lines):
                figures = [cell for line in lines for cell in line if isinstance(cell, Figure)]
                yield from dict.fromkeys(
                    Maths(_rule_for(each.result)) for each in figures if each.with_symbols
                )
                yield Lines(
                    [cell_text(heading, self._decimals) for heading in headings],
                    [list(map(self._cell, line)) for line in lines],
                    [isinstance(cell, Figure | Result | int) for cell in lines[0]],
                )
            case _:
                yield from items_of([part], self._decimals)

    def _cell(self, cell: Cell | Blank) -> str | Blank:
        if not isinstance(cell, Blank):
            return cell_text(cell, self._decimals)
        is_given = cell.is_minor and self.style.blanking is Blanking.RESULTS
        return answer_text(cell, self._decimals) if is_given else cell


def _rule_for(result: Result) -> Line:
    return (*result.symbol, _EQUALS, *in_symbols(result.expr))
