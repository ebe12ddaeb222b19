"""The questions of a tree's growth."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from engine.messages import Message, message
from engine.models.tree.candidates import CandidateFeature
from engine.models.tree.grown_tree import GrownTree
from engine.models.tree.steps.choice_blocks import split_name
from engine.models.tree.steps.growth import count_steps_per_node, node_step
from engine.models.tree.steps.node_calculation import NodeCalculation
from engine.models.tree.structure import NodeReason
from engine.working.question import (
    Blank,
    ChoiceBlank,
    FillInTable,
    NumberBlank,
    Question,
    QuestionPart,
    find_ties,
    to_question_parts,
)
from engine.working.step import Step, StepCell, StepTable

_MOST_OPTIONS = 12
_UNFORESEEABLE = (
    NodeReason.MANUAL,
    NodeReason.SAME_LABEL_LEAVES,
    NodeReason.NO_ERROR_REDUCTION,
    NodeReason.LEAF_LIMIT,
)


def growth_questions(grown: GrownTree, on_paper: bool) -> Iterator[Question]:
    for node, steps in enumerate(count_steps_per_node(grown.tree).tolist()):
        if not steps:
            continue
        questions = _NodeQuestions(NodeCalculation(grown, node), steps)
        if on_paper and node:
            yield questions.brief_question()
        else:
            yield from questions.full_questions(on_paper)


@dataclass(frozen=True, eq=False)
class _NodeQuestions:
    calculation: NodeCalculation
    n_steps: int

    def full_questions(self, on_paper: bool) -> Iterator[Question]:
        sums, name = self.calculation, self.calculation.grown.node_name(self.calculation.node)
        title = message("Node {node}: count the rows", node=name)
        if not self._tries_columns:
            yield self._question(title, [*self._counts(), *self._decision()], self._last_step)
            return
        yield self._question(title, self._counts(), node_step(sums, 0))
        for turn, place in enumerate(sums.ranking.tried_features, 1):
            step = node_step(sums, turn)
            yield self._question(step.title, self._trial(sums.ranking.candidate(place), step), step)
        scores: list[QuestionPart] = (
            [] if on_paper or not self._candidates else [self._scores(is_asked=False)]
        )
        title = message("Node {node}: decide", node=name)
        yield self._question(title, [*scores, *self._decision()], self._last_step)

    def brief_question(self) -> Question:
        """It names neither the node's branch nor its columns, which would tell the splits above."""
        grown, node = self.calculation.grown, self.calculation.node
        parent = int(grown.tree.parent[node])
        place = message(
            "Branch {n} of node {node}",
            n=list(grown.tree.children(parent)).index(node) + 1,
            node=grown.node_name(parent),
        )
        order = message(
            "Nodes are numbered level by level. Branches stand in the order in which their values "
            "first appear in the table; of two, the one that passes the test (= or ≤) comes first."
        )
        parts: list[QuestionPart] = [*[order] * (node == 1), *self._counts()]
        if self._tries_columns and self._candidates:
            lead = message(
                "List the columns that can split these rows, from left to right, each with its best split’s "
                "scores."
            )
            parts += [lead, self._scores(is_asked=True)]
        title = message("Node {node}", node=grown.node_name(node))
        return Question(title, [*parts, *self._decision()], self._last_step, place, node)

    @property
    def _tries_columns(self) -> bool:
        return self.n_steps > 1

    @cached_property
    def _last_step(self) -> Step:
        return node_step(self.calculation, self.n_steps - 1)

    @cached_property
    def _candidates(self) -> list[CandidateFeature]:
        return sorted(
            self.calculation.ranking.valid_candidates, key=lambda candidate: candidate.feature_index
        )

    def _question(self, title: Message, parts: list[QuestionPart], step: Step) -> Question:
        return Question(title, parts, step, step.location, self.calculation.node)

    def _counts(self) -> list[QuestionPart]:
        group, titles = self.calculation.group, self.calculation.formulas.statistic_titles
        if not group.size.value:
            return [message("No row comes this way.")]
        counts = StepTable.from_rows(
            [self.calculation.formulas.schema.target, *titles], [[message("Rows"), *group.statistics]]
        )
        return [FillInTable.from_grid(counts), NumberBlank(group.impurity, with_symbols=True)]

    def _trial(self, candidate: CandidateFeature, step: Step) -> list[QuestionPart]:
        blocks = step.blocks if candidate.has_valid_split or not len(candidate) else step.blocks[:-1]
        grid = next((block for block in blocks if isinstance(block, StepTable)), None)
        if grid is None or grid.best_row is None:
            return to_question_parts(blocks)
        options = _some_options(candidate)
        parts = to_question_parts(list(takewhile(lambda block: block is not grid, blocks)))
        parts += [message("Try only these {n} of them.", n=len(options))] * (len(options) < len(candidate))
        best = ChoiceBlank(
            message("Which of them is the best?"),
            [split_name(candidate.split(option)) for option in options],
            [
                options.index(o)
                for o in dict.fromkeys([candidate.best_option, *candidate.tied_options])
                if o in options
            ],
            message("Look for the largest figure in the last column."),
        )
        trial, settings = self.calculation.calculate_split(candidate), candidate.settings
        results = [trial.gain] * (trial.gain is not trial.unpenalised_gain)
        results += [trial.split_info] * (
            settings.uses_gain_ratio and settings.ratio_denominator == "split_info"
        )
        results += [trial.gain_ratio] * settings.uses_gain_ratio
        return [
            *parts,
            FillInTable.from_grid(grid, options),
            best,
            *(NumberBlank(each, with_symbols=True) for each in results),
        ]

    def _scores(self, is_asked: bool) -> FillInTable:
        sums, names = self.calculation, self.calculation.formulas.schema.feature_names
        by_ratio = sums.grown.settings.uses_gain_ratio
        lines: list[list[StepCell | Blank]] = []
        for candidate in self._candidates:
            trial = sums.calculate_split(candidate)
            results = [trial.weighted_impurity, trial.gain, *[trial.gain_ratio] * by_ratio]
            hint = message("A column can split the rows if it has more than one value among them.")
            column = ChoiceBlank(message("Column"), names, [candidate.feature_index], hint, is_trivial=True)
            lines.append(
                [column, *map(NumberBlank, results)] if is_asked else [split_name(trial.split), *results]
            )
        titles = [message("Weighted"), message("Gain"), *[sums.formulas.score_title] * by_ratio]
        return FillInTable([message("Column") if is_asked else message("Split"), *titles], lines)

    def _decision(self) -> list[QuestionPart]:
        sums, tree, schema = self.calculation, self.calculation.grown.tree, self.calculation.formulas.schema
        leaves = [message("A leaf for “{label}”", label=name) for name in schema.classes] or [
            message("A leaf")
        ]
        splits = [message("Split on “{column}”", column=name) for name in schema.feature_names]
        is_unforeseeable = tree.reason[sums.node] in _UNFORESEEABLE
        prompt = message("What becomes of this node?")
        if tree.is_leaf[sums.node]:
            counts = tree.weighted_counts[tree.predicting_node[sums.node]]
            right = find_ties(counts, int(tree.label[sums.node])) if schema.classes else [0]
            if is_unforeseeable:
                hint = message("A leaf takes the commonest class of its rows.")
                return [message("This node is to be a leaf."), ChoiceBlank(prompt, leaves, right, hint)]
            hint = message(
                "Rows that agree, or that cannot or may not be split, make a leaf for the commonest class."
            )
            return [ChoiceBlank(prompt, [*splits, *leaves], [len(splits) + place for place in right], hint)]
        if is_unforeseeable:
            return [
                message(
                    "The split was chosen by hand: {split}.", split=split_name(sums.grown.split(sums.node))
                )
            ]
        right = list(
            dict.fromkeys(
                [
                    sums.chosen_candidate.feature_index,
                    *(rival.feature_index for rival, _option in sums.ranking.ties),
                ]
            )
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
        return [ChoiceBlank(prompt, [*splits, *leaves], right, hint, self._slips())]

    def _slips(self) -> dict[int, Message]:
        trials = {
            candidate.feature_index: self.calculation.calculate_split(candidate)
            for candidate in self._candidates
        }
        most_mixed = max(trials, key=lambda place: trials[place].weighted_impurity.value)
        slips = {most_mixed: message("That column leaves the rows most mixed. Take the one that gains most.")}
        if self.calculation.grown.settings.uses_gain_ratio:
            by_gain = max(trials, key=lambda place: trials[place].gain.value)
            slips[by_gain] = message("That column has the largest gain, but here the gain ratio decides.")
        return slips


def _some_options(candidate: CandidateFeature) -> list[int]:
    """Of very many, some that are evenly spread. The best takes the place of the one nearest to it."""
    options = np.linspace(0, len(candidate) - 1, min(len(candidate), _MOST_OPTIONS)).round().astype(int)
    options[np.argmin(np.abs(options - candidate.best_option))] = candidate.best_option
    return options.tolist()
