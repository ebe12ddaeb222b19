"""The questions of a tree's growth."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from engine.messages import Message, message
from engine.methods.trees.candidates import Candidate
from engine.methods.trees.grown import GrownTree
from engine.methods.trees.steps.choice_blocks import split_name
from engine.methods.trees.steps.growth import node_step, steps_at_each_node
from engine.methods.trees.steps.node_sums import NodeSums
from engine.methods.trees.tree import Reason
from engine.working.question import Blank, Choice, Figure, Form, Part, Question, asked, level_with
from engine.working.step import Cell, Grid, Step

_MOST_OPTIONS = 12
_UNFORESEEABLE = (Reason.CHOSEN_BY_HAND, Reason.LEAVES_AGREE, Reason.MENDS_NO_ERROR, Reason.LEAF_LIMIT)


def growing_questions(grown: GrownTree, on_paper: bool) -> Iterator[Question]:
    for node, steps in enumerate(steps_at_each_node(grown.tree).tolist()):
        if not steps:
            continue
        questions = _NodeQuestions(NodeSums(grown, node), steps)
        if on_paper and node:
            yield questions.in_brief()
        else:
            yield from questions.in_full(on_paper)


@dataclass(frozen=True, eq=False)
class _NodeQuestions:
    sums: NodeSums
    steps: int

    def in_full(self, on_paper: bool) -> Iterator[Question]:
        sums, name = self.sums, self.sums.grown.name(self.sums.node)
        title = message("Node {node}: count the rows", node=name)
        if not self._tries_columns:
            yield self._question(title, [*self._counts(), *self._decision()], self._last_step)
            return
        yield self._question(title, self._counts(), node_step(sums, 0))
        for turn, place in enumerate(sums.contest.places, 1):
            step = node_step(sums, turn)
            yield self._question(step.title, self._trial(sums.contest.candidate(place), step), step)
        scores: list[Part] = [] if on_paper or not self._candidates else [self._scores(is_asked=False)]
        title = message("Node {node}: decide", node=name)
        yield self._question(title, [*scores, *self._decision()], self._last_step)

    def in_brief(self) -> Question:
        """It names neither the node's branch nor its columns, which would tell the splits above."""
        grown, node = self.sums.grown, self.sums.node
        parent = int(grown.tree.parent[node])
        place = message(
            "Branch {n} of node {node}",
            n=list(grown.tree.children(parent)).index(node) + 1,
            node=grown.name(parent),
        )
        order = message(
            "Nodes are numbered level by level. Branches stand in the order in which their values "
            "first appear in the table; of two, the one that passes the test (= or ≤) comes first."
        )
        parts: list[Part] = [*[order] * (node == 1), *self._counts()]
        if self._tries_columns and self._candidates:
            lead = message(
                "List the columns that can split these rows, from left to right, each with its best split’s "
                "scores."
            )
            parts += [lead, self._scores(is_asked=True)]
        title = message("Node {node}", node=grown.name(node))
        return Question(title, [*parts, *self._decision()], self._last_step, place, node)

    @property
    def _tries_columns(self) -> bool:
        return self.steps > 1

    @cached_property
    def _last_step(self) -> Step:
        return node_step(self.sums, self.steps - 1)

    @cached_property
    def _candidates(self) -> list[Candidate]:
        return sorted(self.sums.contest.offered, key=lambda candidate: candidate.place)

    def _question(self, title: Message, parts: list[Part], step: Step) -> Question:
        return Question(title, parts, step, step.place, self.sums.node)

    def _counts(self) -> list[Part]:
        group, titles = self.sums.group, self.sums.formulas.figure_titles
        if not group.size.value:
            return [message("No row comes this way.")]
        counts = Grid.of([self.sums.formulas.schema.target, *titles], [[message("Rows"), *group.figures]])
        return [Form.of(counts), Figure(group.impurity, with_symbols=True)]

    def _trial(self, candidate: Candidate, step: Step) -> list[Part]:
        blocks = step.blocks if candidate.is_offered or not len(candidate) else step.blocks[:-1]
        grid = next((block for block in blocks if isinstance(block, Grid)), None)
        if grid is None or grid.best is None:
            return asked(blocks)
        options = _some_options(candidate)
        parts = asked(list(takewhile(lambda block: block is not grid, blocks)))
        parts += [message("Try only these {n} of them.", n=len(options))] * (len(options) < len(candidate))
        best = Choice(
            message("Which of them is the best?"),
            [split_name(candidate.split(option)) for option in options],
            [
                options.index(o)
                for o in dict.fromkeys([candidate.best, *candidate.equal_best])
                if o in options
            ],
            message("Look for the largest figure in the last column."),
        )
        trial, settings = self.sums.trial(candidate), candidate.settings
        results = [trial.gain] * (trial.gain is not trial.plain_gain)
        results += [trial.split_info] * (settings.by_ratio and settings.ratio_denominator == "split_info")
        results += [trial.ratio] * settings.by_ratio
        return [*parts, Form.of(grid, options), best, *(Figure(each, with_symbols=True) for each in results)]

    def _scores(self, is_asked: bool) -> Form:
        sums, names = self.sums, self.sums.formulas.schema.names
        by_ratio = sums.grown.settings.by_ratio
        lines: list[list[Cell | Blank]] = []
        for candidate in self._candidates:
            trial = sums.trial(candidate)
            results = [trial.after, trial.gain, *[trial.ratio] * by_ratio]
            hint = message("A column can split the rows if it has more than one value among them.")
            column = Choice(message("Column"), names, [candidate.place], hint, is_minor=True)
            lines.append([column, *map(Figure, results)] if is_asked else [split_name(trial.split), *results])
        titles = [message("Weighted"), message("Gain"), *[sums.formulas.score_title] * by_ratio]
        return Form([message("Column") if is_asked else message("Split"), *titles], lines)

    def _decision(self) -> list[Part]:
        sums, tree, schema = self.sums, self.sums.grown.tree, self.sums.formulas.schema
        leaves = [message("A leaf for “{label}”", label=name) for name in schema.classes] or [
            message("A leaf")
        ]
        splits = [message("Split on “{column}”", column=name) for name in schema.names]
        is_unforeseeable = tree.reason[sums.node] in _UNFORESEEABLE
        prompt = message("What becomes of this node?")
        if tree.is_leaf[sums.node]:
            counts = tree.weighted_counts[tree.answering[sums.node]]
            right = level_with(counts, int(tree.label[sums.node])) if schema.classes else [0]
            if is_unforeseeable:
                hint = message("A leaf takes the commonest class of its rows.")
                return [message("This node is to be a leaf."), Choice(prompt, leaves, right, hint)]
            hint = message(
                "Rows that agree, or that cannot or may not be split, make a leaf for the commonest class."
            )
            return [Choice(prompt, [*splits, *leaves], [len(splits) + place for place in right], hint)]
        if is_unforeseeable:
            return [
                message(
                    "The split was chosen by hand: {split}.", split=split_name(sums.grown.split(sums.node))
                )
            ]
        right = list(
            dict.fromkeys([sums.chosen.place, *(rival.place for rival, _option in sums.contest.ties)])
        )
        hint = (
            message(
                "Of the columns with at least the average gain, take the one with the largest gain ratio."
            )
            if sums.grown.settings.needs_average_gain
            else message(
                "Compare the columns by this score, and take the largest: {score}.",
                score=sums.formulas.score_title,
            )
        )
        return [Choice(prompt, [*splits, *leaves], right, hint, self._slips())]

    def _slips(self) -> dict[int, Message]:
        trials = {candidate.place: self.sums.trial(candidate) for candidate in self._candidates}
        most_mixed = max(trials, key=lambda place: trials[place].after.value)
        slips = {most_mixed: message("That column leaves the rows most mixed. Take the one that gains most.")}
        if self.sums.grown.settings.by_ratio:
            by_gain = max(trials, key=lambda place: trials[place].gain.value)
            slips[by_gain] = message("That column has the largest gain, but here the gain ratio decides.")
        return slips


def _some_options(candidate: Candidate) -> list[int]:
    """Of very many, some that are evenly spread. The best takes the place of the one nearest to it."""
    options = np.linspace(0, len(candidate) - 1, min(len(candidate), _MOST_OPTIONS)).round().astype(int)
    options[np.argmin(np.abs(options - candidate.best))] = candidate.best
    return options.tolist()
