"""An exercise as documents to print: the student's worksheet and its answer key."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from engine.classroom import brief_key
from engine.classroom.class_list import Student
from engine.classroom.exercise import Exercise
from engine.classroom.node_list import NodeLine, NodeList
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
from engine.classroom.weights import Part, describe_weights, group_blanks, share_points
from engine.errors import DataError
from engine.formatting import DEFAULT_DECIMALS
from engine.messages import _, counted, message
from engine.working.diagram import TreeDiagram
from engine.working.equations import symbolic_form
from engine.working.expr import Result
from engine.working.notation import MathLine, operator
from engine.working.question import Blank, ChoiceBlank, FillInTable, NumberBlank, Question, QuestionPart
from engine.working.step import StepCell, cell_text

DEFAULT_POINTS = 100
MAX_POINTS = 1000
_WRITING_LINE_COUNT = 24
_DRAWING_LINE_COUNT = 10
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


class TreeScope(StrEnum):
    """How much of a tree the student grows."""

    ROOT = "root"
    TREE = "tree"
    NODES = "nodes"


TREE_SCOPE_NAMES = {
    TreeScope.ROOT: message("The root only"),
    TreeScope.TREE: message("The whole tree, drawn and listed"),
    TreeScope.NODES: message("Node by node, which shows the tree’s shape"),
}


@dataclass(frozen=True)
class WorksheetOptions:
    """The teacher's choices. An empty title or wording stands for the exercise's own."""

    blank_level: BlankLevel = BlankLevel.COUNTS_AND_RESULTS
    is_self_checking: bool = False
    decimals: int = DEFAULT_DECIMALS
    scope: TreeScope = TreeScope.TREE
    title: str = ""
    wording: str = ""
    points: int | None = None

    def __post_init__(self) -> None:
        if self.is_self_checking and self.blank_level is BlankLevel.ALL:
            raise DataError(
                message("With everything left blank, a worksheet has no cells that could check themselves."),
                message("Leave less blank, or do without the checking."),
            )

    @property
    def out_of(self) -> int:
        return self.points or DEFAULT_POINTS


@dataclass(frozen=True, eq=False)
class Worksheet:
    """An exercise with its print options. `variant` is its number, from 1, if it is one of the variants."""

    exercise: Exercise
    options: WorksheetOptions
    variant: int | None = None
    student: Student | None = None

    @cached_property
    def questions(self) -> list[Question]:
        """The questions that are set out step by step."""
        if self._scope is TreeScope.NODES:
            return self._all_questions
        return [question for question in self._all_questions if not question.stage]

    @cached_property
    def node_list(self) -> NodeList | None:
        """The nodes that the student lists, if the rest of a tree is asked for in that way."""
        is_listed = self._scope is TreeScope.TREE
        if not is_listed or (self.options.blank_level is BlankLevel.ALL and not self.student):
            return None
        return NodeList(self.exercise, self._all_questions)

    @cached_property
    def node_lines(self) -> list[NodeLine]:
        nodes = self.node_list
        return nodes.empty_lines() if nodes else []

    @cached_property
    def student_document(self) -> PrintDocument:
        sections = self.task_sections()
        if self.options.blank_level is BlankLevel.ALL:
            sections += self._free_working_sections()
        else:
            sections += self.question_sections(self.questions)
        if nodes := self.node_list:
            sections.append(_node_section(nodes.empty_table(self.node_lines)))
        if self._scope is TreeScope.TREE:
            prompt = _("Draw the whole tree, with the test at each split and the answer at each leaf:")
            space = WritingSpace(_DRAWING_LINE_COUNT, is_ruled=False)
            sections.append(PrintSection(_("Your tree"), [prompt, space]))
        blank_mode = BlankMode.SELF_CHECKING if self.options.is_self_checking else BlankMode.EMPTY
        return self._build_document(_("Exercise"), sections, blank_mode)

    @cached_property
    def blanks(self) -> list[Blank]:
        """The blanks of the student's document, in reading order."""
        blanks = []
        for section in self.student_document.sections:
            for item in section.items:
                if isinstance(item, PrintPrompt):
                    blanks.append(item.blank)
                elif isinstance(item, PrintTable):
                    blanks += [cell for row in item.rows for cell in row if not isinstance(cell, str)]
        return blanks

    @cached_property
    def part_points(self) -> dict[Part, float]:
        """What each part of the sheet is worth."""
        parts = list(group_blanks(self.questions, self.blanks, self.exercise.is_on_growing))
        if self.node_list and self.node_list.nodes:
            parts.append(Part.REST_OF_TREE)
        return share_points(parts, self.options.out_of)

    def key_documents(self) -> list[PrintDocument]:
        """Return the documents of the full key: the worksheet filled in, and then the working."""
        working = self._build_document(_("Working"), self._working_sections(), BlankMode.FILLED)
        sections = self.task_sections()
        if self.options.blank_level is BlankLevel.ALL:
            return [self._build_document(_("The task"), sections, BlankMode.FILLED), working]
        sections += self.question_sections(self.questions)
        if nodes := self.node_list:
            sections.append(_node_section(nodes.filled_table()))
        return [self._build_document(_("Answers"), sections, BlankMode.FILLED), working]

    def brief_key_document(self) -> PrintDocument:
        """Return the answers alone, and the finished tree, for one page."""
        lines: list[PrintItem] = [str(self.exercise.case_sentence)] if self.exercise.lesson.has_case else []
        if self._scope is TreeScope.ROOT or not self.exercise.is_on_growing:
            lines += brief_key.question_lines(self.questions, self.decimals)
        else:
            root = [question for question in self.questions if not question.stage]
            lines += brief_key.question_lines(root, self.decimals)
            lines += brief_key.node_lines(NodeList(self.exercise, self._all_questions), self.decimals)
        lines.append(describe_weights(self.part_points))
        if tree := self._final_tree():
            lines.append(tree)
        return self._build_document(_("Answers"), [PrintSection(_("Answers"), lines)], BlankMode.FILLED)

    def final_answer_section(self) -> PrintSection:
        """Return the finished tree, or else the last question, for grading at a glance."""
        tree = self._final_tree()
        return PrintSection(self.title, [tree] if tree else self._question_items(self.questions[-1]))

    @property
    def common_title(self) -> str:
        """The title that all sheets of a set share."""
        return self.options.title or self.exercise.title.text()

    @property
    def title(self) -> str:
        if self.student:
            return _("{title} — {student}", title=self.common_title, student=self.student.label)
        if self.variant:
            return _("{title}, variant {n}", title=self.common_title, n=self.variant)
        return self.common_title

    @property
    def decimals(self) -> int:
        """The decimals to print. With fewer than the default, given values would be too coarse to use."""
        return max(self.options.decimals, DEFAULT_DECIMALS)

    @cached_property
    def _all_questions(self) -> list[Question]:
        is_root_only = self._scope is TreeScope.ROOT
        return self.exercise.root_questions() if is_root_only else self.exercise.questions(on_paper=True)

    @property
    def _scope(self) -> TreeScope:
        """The scope that applies. A cell can check itself only if it is known which node it is about."""
        options = self.options
        if self.exercise.is_on_growing and not self.exercise.has_scope:
            return TreeScope.ROOT
        if not self.exercise.is_on_growing or (options.is_self_checking and options.scope is TreeScope.TREE):
            return TreeScope.NODES
        return options.scope

    def _final_tree(self) -> TreeDiagram | None:
        if self._scope is TreeScope.ROOT or not self.exercise.model.tree:
            return None
        return self.exercise.diagram(list(self.exercise.lesson.steps())[-1].stage)

    def _build_document(
        self, name: str, sections: list[PrintSection], blank_mode: BlankMode
    ) -> PrintDocument:
        is_key = blank_mode is BlankMode.FILLED
        subtitle = _("The key") if is_key else _("Name: ________________")
        if self.student and not is_key:
            subtitle = _("Name: {name}", name=self.student.label)
        if self.student or self.options.points:
            points = counted("{n} point", "{n} points", self.options.out_of)
            subtitle = f"{subtitle}  ·  {points}"
        return PrintDocument(
            name, self.title, subtitle, sections, self.decimals, blank_mode, starts_on_front=not is_key
        )

    def task_sections(self) -> list[PrintSection]:
        exercise = self.exercise
        items: list[PrintItem] = [line for line in self.options.wording.splitlines() if line.strip()]
        # The rules stay under the teacher's wording, since the marks depend on them.
        items.append(exercise.instructions.text())
        if self._scope is TreeScope.ROOT:
            items.append(_("Work out only the split at the root."))
        if case := exercise.case_sentence:
            items.append(case.text())
        items.append(_("Give {n} decimals, or {n} digits of a very small result.", n=self.decimals))
        items.append(build_data_table(exercise.data_rows()))
        sections = [PrintSection(_("The task"), items)]
        if tree := exercise.tree_at(exercise.lesson.initial_stage):
            sections.append(PrintSection(_("The tree before pruning"), [tree]))
        return sections

    def question_sections(self, questions: Sequence[Question]) -> list[PrintSection]:
        return [
            PrintSection(question.title.text(), self._question_items(question), str(question.location or ""))
            for question in questions
        ]

    def _question_items(self, question: Question) -> list[PrintItem]:
        return [item for part in question.parts for item in self._part_to_items(part)]

    def _free_working_sections(self) -> list[PrintSection]:
        """Return the given rules and room to write. A named sheet also asks for an answer to be marked."""
        given = [question for question in self.questions if question.is_given]
        sections = [step_to_section(question.step, self.decimals) for question in given]
        sections.append(PrintSection(_("Your working"), [WritingSpace(_WRITING_LINE_COUNT)]))
        if self.student:
            # Of a tree that is pruned node by node, every decision is part of the answer.
            is_pruning = self.exercise.lesson.initial_stage is not None
            for question in self.questions if is_pruning else self.questions[-1:]:
                last_blanks = [part for part in question.parts if isinstance(part, Blank)][-1:]
                if items := [item for blank in last_blanks for item in self._part_to_items(blank)]:
                    sections.append(PrintSection(question.title.text(), items))
        return sections

    def _working_sections(self) -> list[PrintSection]:
        exercise = self.exercise
        steps = list(exercise.lesson.steps())
        if self._scope is TreeScope.ROOT:
            steps = [step for step in steps if step.node == 0]
        sections = [step_to_section(step, self.decimals) for step in steps]
        if tree := self._final_tree():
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
                    [cell_text(heading, self.decimals) for heading in headings],
                    [list(map(self._format_cell, row)) for row in rows],
                    [isinstance(cell, NumberBlank | Result | int) for cell in rows[0]],
                )
            case _:
                yield from blocks_to_items([part], self.decimals)

    def _format_cell(self, cell: StepCell | Blank) -> str | Blank:
        if not isinstance(cell, Blank):
            return cell_text(cell, self.decimals)
        is_given = cell.is_trivial and self.options.blank_level is BlankLevel.RESULTS
        return answer_text(cell, self.decimals) if is_given else cell


def _node_section(table: PrintTable) -> PrintSection:
    instructions = _(
        "Grow the rest of the tree, and give each further node a line, in any order. The root is node 1. "
        "Write the number of the node’s parent, the value on its branch, its rows and its impurity. For a "
        "split, add the best score. Leave the spare lines empty."
    )
    return PrintSection(_("The rest of the tree"), [instructions, table])


def _symbolic_equation(result: Result) -> MathLine:
    return (*result.symbol, _EQUALS, *symbolic_form(result.expr))
