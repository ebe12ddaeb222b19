"""The questions that a worksheet's sections stand for, once a student has chosen otherwise than the key."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from engine.classroom.marks import Response
from engine.classroom.node_list import NodeList
from engine.classroom.own_splits import regrow
from engine.classroom.worksheet import Worksheet
from engine.working.question import Blank, ChoiceBlank, FillInTable, NumberBlank, Question
from engine.working.step import StepCell, cell_text

_Row = Sequence[StepCell | Blank]


@dataclass(frozen=True, eq=False)
class OwnQuestion:
    """The question that a student answered in one section of the sheet.

    The mappings have those of its blanks for which the section has a place, in reading order.
    """

    question: Question
    sheet_blanks: Mapping[Blank, Blank]
    responses: Mapping[Blank, Response]
    is_after_slip: bool

    @property
    def other_option(self) -> int | None:
        """The option that the student chose, unless the question's own working goes on with it too."""
        choice = self.question.choice
        if choice is None or choice not in self.responses:
            return None
        option = self.responses[choice].option
        is_other = option != choice.correct_options[0] and option in range(len(choice.options))
        return option if is_other else None

    @property
    def has_slipped(self) -> bool:
        """Whether this choice or an earlier one is wrong. The other side of a tie is not."""
        choice = self.question.choice
        return self.is_after_slip or bool(choice and self.other_option not in (None, *choice.correct_options))


def find_interpretations(
    worksheet: Worksheet, responses: Mapping[Blank, Response]
) -> Iterator[list[OwnQuestion]]:
    """Yield each way to read the sections: as the key's questions, and as those of the student's choices."""
    reader = _SheetReader(worksheet, responses)
    as_key = [reader.pair(section, section) for section in worksheet.questions]
    yield as_key
    if all(own.other_option is None for own in as_key):
        return
    if worksheet.exercise.lesson.initial_stage is not None:
        yield reader.follow_pruning()
    elif worksheet.exercise.is_on_growing and any(section.stage for section in worksheet.questions):
        # A section is headed both “Node 4” and “Branch 1 of node 2”, which may differ in another tree.
        yield reader.follow_splits(_branch_path)
        yield reader.follow_splits(lambda nodes, node: list(nodes.nodes).index(node))


def _branch_path(nodes: NodeList, node: int) -> tuple[int, ...]:
    """Return the index of each branch on the way from the root to a node."""
    if not node:
        return ()
    parent = nodes.nodes[node].parent
    siblings = [each.node for each in nodes.nodes.values() if each.parent == parent]
    return (*_branch_path(nodes, parent), siblings.index(node))


@dataclass(frozen=True, eq=False)
class _SheetReader:
    worksheet: Worksheet
    responses: Mapping[Blank, Response]

    def follow_pruning(self) -> list[OwnQuestion]:
        """Pair each section with the question of its title in the pruning that the student carries out.

        A section that this pruning skips keeps the key's question, so a wrong cut saves no work.
        """
        ahead = list(self.worksheet.questions)
        interpretation: list[OwnQuestion] = []
        for section in self.worksheet.questions:
            is_after_slip = bool(interpretation) and interpretation[-1].has_slipped
            titles = [question.title.text() for question in ahead]
            if section.title.text() not in titles:
                interpretation.append(self.pair(section, section, is_after_slip))
                continue
            question, *ahead = ahead[titles.index(section.title.text()) :]
            own = self.pair(section, question, is_after_slip)
            interpretation.append(own)
            if own.other_option is not None and question.questions_after:
                ahead = question.questions_after(own.other_option)
        return interpretation

    def follow_splits(self, locate: Callable[[NodeList, int], object]) -> list[OwnQuestion]:
        """Pair each section with the node that has the same place, by `locate`, in the student's own tree.

        A section for a place that this tree does not have is left out.
        """
        sections = self.worksheet.questions
        key = NodeList(self.worksheet.exercise, sections)
        interpretation = [self.pair(section, section) for section in sections if not section.stage]
        nodes = self._follow_root(key, interpretation)
        is_after_slip = any(own.has_slipped for own in interpretation)
        for section in sections[len(interpretation) :]:
            place = locate(key, section.stage or 0)
            node = next((node for node in nodes.nodes if locate(nodes, node) == place), None)
            if node is None:
                continue
            question = next(question for question in nodes.questions if question.stage == node)
            own = self.pair(section, question, is_after_slip)
            interpretation.append(own)
            is_after_slip = own.has_slipped
            nodes = regrow(nodes, node, own.other_option)
        return interpretation

    def pair(self, section: Question, question: Question, is_after_slip: bool = False) -> OwnQuestion:
        """Give each of a question's blanks the response that stands in its place in a section."""
        places: dict[object, object] = {question.choice: section.choice}
        for kind in (NumberBlank, FillInTable):
            parts = ([part for part in each.parts if isinstance(part, kind)] for each in (question, section))
            for part, sheet_part in zip(*parts, strict=False):
                if isinstance(part, FillInTable) and isinstance(sheet_part, FillInTable):
                    for row, sheet_row in self._pair_rows(part, sheet_part):
                        cells = zip(row, sheet_row, strict=False)
                        places |= {cell: place for cell, place in cells if isinstance(cell, Blank)}
                else:
                    places[part] = sheet_part
        sheet_blanks: dict[Blank, Blank] = {
            blank: place
            for blank in question.blanks
            if isinstance(place := places.get(blank), Blank) and place in self._asked
        }
        responses = {blank: self._response(blank, place) for blank, place in sheet_blanks.items()}
        return OwnQuestion(question, sheet_blanks, responses, is_after_slip)

    @cached_property
    def _asked(self) -> set[Blank]:
        return set(self.worksheet.blanks)

    def _follow_root(self, key: NodeList, root: Sequence[OwnQuestion]) -> NodeList:
        """Return the tree with the student's feature at the root, and their choice of its best split."""
        decision = root[-1].question.choice
        if decision is None or len(decision.options) < len(key.decision_options):
            return key
        feature = root[-1].responses.get(decision, Response()).option
        branch = ""
        for own in root[:-1]:
            choice = own.question.choice
            is_on_feature = any(
                isinstance(blank, NumberBlank) and blank.result.key.startswith(f"node0/input{feature}/")
                for blank in own.question.blanks
            )
            if choice and is_on_feature and own.other_option is not None:
                branch = cell_text(choice.options[own.other_option], self.worksheet.decimals)
        return regrow(key, 0, feature, branch)

    def _pair_rows(self, table: FillInTable, sheet_table: FillInTable) -> Iterator[tuple[_Row, _Row]]:
        """Yield each row with its line on the sheet. Lines that the student names may be in any order."""
        lines = list(sheet_table.rows)
        unnamed = []
        for row in table.rows:
            named = [index for index, line in enumerate(lines) if self._is_named(line[0], row[0])]
            if named:
                yield row, lines.pop(named[0])
            else:
                unnamed.append(row)
        yield from zip(unnamed, lines, strict=False)

    def _is_named(self, place: object, name: object) -> bool:
        if not isinstance(place, ChoiceBlank) or not isinstance(name, ChoiceBlank):
            return False
        return self._response(name, place).option in name.correct_options

    def _response(self, blank: Blank, place: Blank) -> Response:
        """Return the response in a place, with its option counted among those of `blank`."""
        response = self.responses.get(place, Response())
        if (
            response.option is None
            or not isinstance(blank, ChoiceBlank)
            or not isinstance(place, ChoiceBlank)
        ):
            return response
        if blank is place:
            return response
        decimals = self.worksheet.decimals
        texts = [cell_text(option, decimals) for option in blank.options]
        chosen = cell_text(place.options[response.option], decimals)
        return replace(response, option=texts.index(chosen) if chosen in texts else len(texts))
