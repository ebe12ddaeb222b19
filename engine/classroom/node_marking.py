"""Marking a student's list of nodes against the tree that their own splits lead to."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from statistics import fmean

from engine.classroom.brief_key import node_line
from engine.classroom.follow_through import OwnFigures, are_made_up
from engine.classroom.marks import Mark, Response, Verdict, mark_choice, mark_number
from engine.classroom.node_list import NodeAnswers, NodeLine, NodeList
from engine.classroom.own_splits import branch_key, regrow
from engine.classroom.weights import node_share
from engine.data.parsing import name_key
from engine.messages import message
from engine.working.question import Blank

_NO_SUCH_NODE = message("The tree has no such node below that parent.")
_WRONG_CLASS = message("A leaf takes the commonest class of its rows.")
_NODE_NUMBER = re.compile(r"\D*(\d{1,4})\D*")  # as in “node 3” or “3号结点”
_ROOT_WORD = re.compile("root|根")


@dataclass(frozen=True)
class MissingNode:
    """A node that the student did not list."""

    path: str
    answers: str  # its path again, with what its line should have said
    blank_count: int


@dataclass(eq=False)
class NodeMarker:
    """Marks the lines from the root down. They may stand in any order, since each names its parent.

    After another split, whether a tie or a slip, the tree is grown again with that split.
    """

    nodes: NodeList
    lines: Sequence[NodeLine]
    responses: Mapping[Blank, Response]
    decimals: int
    marks: dict[Blank, Mark] = field(default_factory=dict)
    missing_nodes: list[MissingNode] = field(default_factory=list)
    _node_shares: list[float] = field(default_factory=list)
    _used_lines: set[NodeLine] = field(default_factory=set)

    def mark(self, root_option: int | None, is_root_right: bool) -> float:
        """Mark every line, and return the share of the list that earns credit."""
        self._follow_split(0, 1, root_option)
        queue: deque[tuple[int, int | None, bool]] = deque(
            [(0, 1, not is_root_right and root_option is not None)]
        )
        while queue:
            parent, parent_number, is_after_slip = queue.popleft()
            children = [node for node in self.nodes.nodes.values() if node.parent == parent]
            lines = self._match_lines(children, parent_number)
            for node in children:
                line = lines.get(node)
                if line is None:
                    self._note_missing(node)
                    # Its children may still be listed, under a parent that cannot be checked.
                    queue.append((node.node, None, is_after_slip))
                    continue
                has_slipped = self._mark_line(node, line, is_after_slip)
                queue.append((node.node, line.number, is_after_slip or has_slipped))
        for line in self._unused_lines():
            self.marks[line.parent] = Mark(Verdict.WRONG, self._response(line.parent).text, "", _NO_SUCH_NODE)
        if self._unused_lines():  # together they count as one wrong node, since one wrong split makes several
            self._node_shares.append(0)
        return fmean(self._node_shares or [0])

    def _note_missing(self, node: NodeAnswers) -> None:
        blank_count = sum(map(bool, (*node.figures, node.decision)))
        answers = node_line(self.nodes, node, self.decimals)
        self.missing_nodes.append(MissingNode(self.nodes.path_text(node.node), answers, blank_count))
        if blank_count:
            self._node_shares.append(0)

    def _response(self, blank: Blank) -> Response:
        return self.responses.get(blank, Response())

    def _parent_numbers(self, line: NodeLine) -> tuple[float, ...]:
        """Return the numbers that a line's parent may stand for. It may be written in words."""
        response = self._response(line.parent)
        key = name_key(response.text)
        if match := _NODE_NUMBER.fullmatch(key):
            return (int(match[1]),)
        return (1,) if _ROOT_WORD.search(key) else response.readings

    def _unused_lines(self) -> list[NodeLine]:
        return [
            line
            for line in self.lines
            if line not in self._used_lines
            and any(self._response(blank).text for blank in line.marked_blanks)
        ]

    def _match_lines(
        self, nodes: list[NodeAnswers], parent_number: int | None
    ) -> dict[NodeAnswers, NodeLine]:
        """Pair sibling nodes with the lines below their parent, the most alike first.

        A line whose parent is missing or mistyped is taken too, if its branch and counts leave no doubt.
        """
        pairs = []
        for node, line in product(nodes, self._unused_lines()):
            has_parent = parent_number in self._parent_numbers(line)
            has_branch = branch_key(self._response(line.branch).text) == branch_key(node.branch)
            counts = self._compare_counts(node, line)
            has_decision = bool(
                node.decision and self._response(line.decision).option in node.decision.correct_options
            )
            if has_parent or (has_branch and all(counts)):
                pairs.append(((has_parent, has_branch, sum(counts), has_decision), node, line))
        matches: dict[NodeAnswers, NodeLine] = {}
        for _likeness, node, line in sorted(pairs, key=lambda pair: pair[0], reverse=True):
            if node not in matches and line not in self._used_lines:
                matches[node] = line
                self._used_lines.add(line)
        return matches

    def _compare_counts(self, node: NodeAnswers, line: NodeLine) -> list[bool]:
        """Return, for each of the node's counts, whether the line has it."""
        return [
            blank.result.value in self._response(cell).readings
            for blank, cell in zip(node.figures, line.figures, strict=True)
            if blank and blank.result.is_count
        ]

    def _mark_line(self, node: NodeAnswers, line: NodeLine, is_after_slip: bool) -> bool:
        """Mark one node's line, and return whether it goes on with a wrong split."""
        decision = self._response(line.decision)
        *statistics, score = node.figures
        if score and decision.option in node.scores:
            score = node.scores[decision.option]
        pairs = zip([*statistics, score], line.figures, strict=True)
        asked = {cell: blank for blank, cell in pairs if blank}
        written = (
            (blank.result, value)
            for cell, blank in asked.items()
            for value in self._response(cell).readings[:1]
        )
        figures = OwnFigures(is_step_made_up=are_made_up(written))
        marks: dict[Blank, Mark] = {
            cell: mark_number(blank, self._response(cell), figures, self.decimals)
            for cell, blank in asked.items()
        }
        has_slipped = False
        if node.decision:
            mark = mark_choice(node.decision, decision, figures, None, self.decimals)
            feature_count = len(self.nodes.exercise.model.data.schema.feature_names)
            is_leaf = min(node.decision.correct_options[0], decision.option or 0) >= feature_count
            if mark.verdict is Verdict.WRONG and is_leaf and not figures.is_step_made_up:
                mark = self._mark_leaf_class(mark, line, (decision.option or 0) - feature_count)
            marks[line.decision] = mark
            has_slipped = not mark.has_credit and decision.option is not None
            self._follow_split(node.node, line.number, decision.option)
        if marks:
            self._node_shares.append(node_share({cell: mark.has_credit for cell, mark in marks.items()}))
        for marked, mark in marks.items():
            follows = is_after_slip and mark.verdict is Verdict.RIGHT
            self.marks[marked] = replace(mark, verdict=Verdict.FOLLOWS) if follows else mark
        return has_slipped

    def _mark_leaf_class(self, mark: Mark, line: NodeLine, label: int) -> Mark:
        """Give credit for a wrong class that is the commonest by the student's own counts."""
        counts = [max(self._response(cell).readings[:1], default=0) for cell in line.figures[:-2]]
        if counts[label] == max(counts) > min(counts):
            return replace(mark, verdict=Verdict.FOLLOWS, slip=None)
        return replace(mark, slip=_WRONG_CLASS)

    def _follow_split(self, node: int, number: int, option: int | None) -> None:
        """Grow the tree again if the student splits the node, which has this number on the sheet, otherwise.

        Their own threshold or categories are read from the branches, and taken if their counts bear them out.
        """
        lines = [line for line in self._unused_lines() if number in self._parent_numbers(line)]

        def count_listed(nodes: NodeList) -> int:
            children = (child for child in nodes.nodes.values() if child.parent == node)
            return sum(any(all(self._compare_counts(child, line)) for line in lines) for child in children)

        before = self.nodes
        self.nodes = regrow(before, node, option)
        for line in lines:
            if count_listed(self.nodes) < len(lines):
                own = regrow(before, node, option, self._response(line.branch).text)
                self.nodes = max(self.nodes, own, key=count_listed)
