"""The calculations at one node, which its steps and its live check share."""

from functools import cached_property

import numpy as np

from engine.formatting import MAX_DECIMALS
from engine.models.tree.candidates import CandidateFeature
from engine.models.tree.grown_tree import GrownTree
from engine.models.tree.split_ranking import SplitRanking
from engine.models.tree.steps.formulas import SplitCalculation, SplitFormulas
from engine.models.tree.structure import Tree

_MAX_SMALL_TABLE_ROWS = 200
_MAX_OPTIONS_FOR_SMALL_TABLE = 50
_MAX_OPTIONS_FOR_LARGE_TABLE = 5


def max_printed_options(grown: GrownTree) -> int:
    """Return how many of a feature's options a printed page shows."""
    is_small = len(grown.data) <= _MAX_SMALL_TABLE_ROWS
    return _MAX_OPTIONS_FOR_SMALL_TABLE if is_small else _MAX_OPTIONS_FOR_LARGE_TABLE


def count_extra_decimals(tree: Tree, total_loss: float) -> int:
    """Return how many more decimals to show for values of about one row's share of a loss.

    That share can be tiny or, for squared errors, huge, in which case the result is negative.
    """
    one_row = total_loss / tree.weighted_sizes[0] / tree.row_counts[0]
    return int(np.clip(-np.log10(one_row or 1) - 1, -MAX_DECIMALS, MAX_DECIMALS))


class NodeCalculation:
    """Works out a node's own statistics, and those of any split that it could make."""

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
        """Return the candidate that the node's split came from."""
        return self.ranking.manual_candidate or self.ranking.candidate(
            int(self.grown.tree.feature[self.node])
        )

    @property
    def display_scale(self) -> float:
        """Return the factor that converts the search's gains to the units that the user sees."""
        if self.grown.settings.is_regression:
            return float(self.grown.tree.impurity[self.node])
        return self.grown.criterion.display_scale

    def calculate_split(self, candidate: CandidateFeature, option: int | None = None) -> SplitCalculation:
        """Work out one of the candidate's options, by default its best."""
        option = candidate.best_option if option is None else option
        source = (
            "by_hand" if candidate is self.ranking.manual_candidate else f"input{candidate.feature_index}"
        )
        split = candidate.split(option)
        data = self.grown.data
        if self.grown.settings.is_regression:
            node_rows = self.ranking.samples.rows
            branches = split.find_branches(data.x[candidate.feature_index, node_rows])
            y = data.y[node_rows]
            rows = [y[branches == branch] for branch in split.branches]
        else:
            rows = list(candidate.counts[: len(split.branches), :, option])
        n_thresholds = candidate.n_thresholds if candidate.has_threshold_penalty else None
        return self.formulas.calculate_split(
            f"{self.key}/{source}/option{option}", self.group, split, rows, n_thresholds
        )

    def printed_options(self, candidate: CandidateFeature) -> list[int]:
        """Return the options that a printed page shows: all of them, or the best if there are many."""
        best = np.argsort(-candidate.option_scores, kind="stable")[: max_printed_options(self.grown)]
        return sorted({candidate.best_option, *best.tolist()})
