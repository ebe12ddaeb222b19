"""Marking one student's answers to a worksheet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from engine.classroom.follow_through import OwnFigures, are_made_up
from engine.classroom.marks import Mark, Response, Verdict, mark_choice, mark_number
from engine.classroom.node_marking import MissingNode, NodeMarker
from engine.classroom.own_questions import OwnQuestion, find_interpretations
from engine.classroom.print_document import answer_text
from engine.classroom.weights import Part, group_blanks, node_share, round_points
from engine.classroom.worksheet import Worksheet
from engine.working.question import Blank, ChoiceBlank, NumberBlank


@dataclass(frozen=True, eq=False)
class MarkedWork:
    """A worksheet with a student's responses, their marks and the score."""

    worksheet: Worksheet
    responses: Mapping[Blank, Response]
    marks: Mapping[Blank, Mark]
    missing_nodes: list[MissingNode]
    points: Mapping[Part, float]  # earned in each part that the sheet has

    @property
    def score(self) -> float:
        return round_points(sum(self.points.values()))

    @property
    def unreadable(self) -> list[Response]:
        """The entries that were marked wrong because they could not be read."""
        return [self.responses[blank] for blank, mark in self.marks.items() if mark.is_unreadable]

    @property
    def slips(self) -> list[str]:
        """The name of the slip in each wrong answer, in the worksheet's order."""
        return [mark.slip.text() for mark in self.marks.values() if mark.slip]

    def count(self, verdict: Verdict) -> int:
        """Return how many answers have the verdict. The blanks of a missing node count as empty."""
        unlisted = sum(node.blank_count for node in self.missing_nodes) if verdict is Verdict.EMPTY else 0
        return unlisted + sum(mark.verdict is verdict for mark in self.marks.values())


def mark_worksheet(worksheet: Worksheet, responses: Mapping[Blank, Response]) -> MarkedWork:
    """Mark the responses. Real work that follows from a slip keeps its credit.

    After another choice than the key's, the student may have gone on from either, so the better mark counts.
    """
    works = (
        _mark_interpretation(worksheet, responses, interpretation)
        for interpretation in find_interpretations(worksheet, responses)
    )
    return max(works, key=lambda work: work.score)


def _mark_question(own: OwnQuestion, figures: OwnFigures, decimals: int) -> dict[Blank, Mark]:
    """Return the marks of a question's blanks, and record its figures for the later questions."""
    figures.note_question(own.question)
    figures.is_step_made_up = are_made_up(
        (blank.result, response.readings[0])
        for blank, response in own.responses.items()
        if isinstance(blank, NumberBlank) and response.readings
    )
    marks = {}
    for blank, response in own.responses.items():
        if isinstance(blank, ChoiceBlank):
            mark = mark_choice(blank, response, figures, own.question, decimals)
        else:
            mark = mark_number(blank, response, figures, decimals)
        differs_from_key = mark.answer != answer_text(own.sheet_blanks[blank], decimals)
        if mark.verdict is Verdict.RIGHT and own.is_after_slip and differs_from_key:
            mark = replace(mark, verdict=Verdict.FOLLOWS)
        marks[blank] = mark
    return marks


def _mark_interpretation(
    worksheet: Worksheet, responses: Mapping[Blank, Response], interpretation: Sequence[OwnQuestion]
) -> MarkedWork:
    decimals = worksheet.decimals
    figures = OwnFigures()
    own_marks: dict[Blank, Mark] = {}
    for own in interpretation:
        own_marks |= _mark_question(own, figures, decimals)
    marks = {cell: own_marks[blank] for own in interpretation for blank, cell in own.sheet_blanks.items()}
    shares = {}
    questions = [own.question for own in interpretation]
    for part, groups in group_blanks(questions, own_marks, worksheet.exercise.is_on_growing).items():
        credits = [{blank: own_marks[blank].has_credit for blank in group} for group in groups]
        is_nodes = part is Part.REST_OF_TREE
        shares[part] = fmean(node_share(each) if is_nodes else fmean(each.values()) for each in credits)
    missing_nodes = []
    if nodes := worksheet.node_list:
        root = worksheet.questions[-1].choice
        is_free = root is not None and len(root.options) == len(nodes.decision_options)
        option = responses.get(root, Response()).option if root and is_free else None
        marker = NodeMarker(nodes, worksheet.node_lines, responses, decimals)
        is_root_right = root is None or marks[root].verdict is Verdict.RIGHT
        shares[Part.REST_OF_TREE] = marker.mark(option, is_root_right)
        marks |= marker.marks
        missing_nodes = marker.missing_nodes
    points = {part: worth * shares.get(part, 0) for part, worth in worksheet.part_points.items()}
    return MarkedWork(worksheet, responses, marks, missing_nodes, points)
