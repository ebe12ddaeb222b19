"""All the sums at one node, which its steps and its check share."""

from functools import cached_property

import numpy as np

from engine.formatting import MAX_DECIMALS
from engine.models.tree.candidates import CandidateFeature
from engine.models.tree.grown_tree import GrownTree
from engine.models.tree.split_ranking import SplitRanking
from engine.models.tree.steps.formulas import SplitCalculation, SplitFormulas
from engine.models.tree.structure import Tree

_SMALL_TABLE = 200  # rows
_OPTIONS_ON_A_PAGE = {True: 50, False: 5}  # by whether the table is small


def max_printed_options(grown: GrownTree) -> int:
    return _OPTIONS_ON_A_PAGE[len(grown.data) <= _SMALL_TABLE]


def count_extra_decimals(tree: Tree, total_loss: float) -> int:
    """For figures of about one row's share of a loss, which can be tiny or, for squares, huge."""
    one_row = total_loss / tree.weighted_sizes[0] / tree.row_counts[0]
    return int(np.clip(-np.log10(one_row or 1) - 1, -MAX_DECIMALS, MAX_DECIMALS))


class NodeCalculation:
    def __init__(self, grown: GrownTree, node: int) -> None:
        self.grown = grown
        self.node = node
        self.key = f"node{node}"
        self.formulas = SplitFormulas(grown.data.schema, grown.criterion)
        self.ranking = SplitRanking(grown, node)
        rows = (
            grown.data.y[self.ranking.samples.rows]
            if grown.settings.is_regression
            else grown.tree.counts[node]
        )
        self.group = self.formulas.calculate_group(self.key, grown.path_conditions(node), rows)

    @cached_property
    def chosen_candidate(self) -> CandidateFeature:
        return self.ranking.manual_candidate or self.ranking.candidate(
            int(self.grown.tree.feature[self.node])
        )

    @property
    def display_scale(self) -> float:
        """What turns the search's gains into the figures on show."""
        is_regression = self.grown.settings.is_regression
        return (
            float(self.grown.tree.impurity[self.node])
            if is_regression
            else self.grown.criterion.display_scale
        )

    def calculate_split(self, candidate: CandidateFeature, option: int | None = None) -> SplitCalculation:
        """By default, of the column's best split."""
        option = candidate.best_option if option is None else option
        whose = "by_hand" if candidate is self.ranking.manual_candidate else f"input{candidate.feature_index}"
        split, data = candidate.split(option), self.grown.data
        if self.grown.settings.is_regression:
            places = self.ranking.samples.rows
            slots, y = split.find_branches(data.x[candidate.feature_index, places]), data.y[places]
            rows = [y[slots == slot] for slot in split.branches]
        else:
            rows = list(candidate.counts[: len(split.branches), :, option])
        cuts = candidate.n_thresholds if candidate.has_threshold_penalty else None
        return self.formulas.calculate_split(
            f"{self.key}/{whose}/option{option}", self.group, split, rows, cuts
        )

    def printed_options(self, candidate: CandidateFeature) -> list[int]:
        """The options that a printed page shows: all of them, or the best if there are many."""
        best = np.argsort(-candidate.option_scores, kind="stable")[: max_printed_options(self.grown)]
        return sorted({candidate.best_option, *best.tolist()})
