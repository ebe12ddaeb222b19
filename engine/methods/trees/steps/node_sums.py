"""All the sums at one node, which its steps and its check share."""

from functools import cached_property

import numpy as np

from engine.digits import MOST_DECIMALS
from engine.methods.trees.candidates import Candidate
from engine.methods.trees.contest import Contest
from engine.methods.trees.grown import GrownTree
from engine.methods.trees.steps.formulas import Formulas, Trial
from engine.methods.trees.tree import Tree

_SMALL_TABLE = 200  # rows
_OPTIONS_ON_A_PAGE = {True: 50, False: 5}  # by whether the table is small


def most_on_a_page(grown: GrownTree) -> int:
    return _OPTIONS_ON_A_PAGE[len(grown.data) <= _SMALL_TABLE]


def more_decimals(tree: Tree, total_loss: float) -> int:
    """For figures of about one row's share of a loss, which can be tiny or, for squares, huge."""
    one_row = total_loss / tree.sizes[0] / tree.rows[0]
    return int(np.clip(-np.log10(one_row or 1) - 1, -MOST_DECIMALS, MOST_DECIMALS))


class NodeSums:
    def __init__(self, grown: GrownTree, node: int) -> None:
        self.grown = grown
        self.node = node
        self.key = f"node{node}"
        self.formulas = Formulas(grown.data.schema, grown.measure)
        self.contest = Contest(grown, node)
        rows = (
            grown.data.y[self.contest.flow.rows] if grown.settings.is_regression else grown.tree.counts[node]
        )
        self.group = self.formulas.group(self.key, grown.conditions(node), rows)

    @cached_property
    def chosen(self) -> Candidate:
        return self.contest.by_hand or self.contest.candidate(int(self.grown.tree.feature[self.node]))

    @property
    def unit(self) -> float:
        """What turns the search's gains into the figures on show."""
        is_regression = self.grown.settings.is_regression
        return float(self.grown.tree.impurity[self.node]) if is_regression else self.grown.measure.unit

    def trial(self, candidate: Candidate, option: int | None = None) -> Trial:
        """By default, of the column's best split."""
        option = candidate.best if option is None else option
        whose = "by_hand" if candidate is self.contest.by_hand else f"input{candidate.place}"
        split, data = candidate.split(option), self.grown.data
        if self.grown.settings.is_regression:
            places = self.contest.flow.rows
            slots, y = split.slots_for(data.x[candidate.place, places]), data.y[places]
            rows = [y[slots == slot] for slot in split.slots]
        else:
            rows = list(candidate.counts[: len(split.slots), :, option])
        cuts = candidate.cuts if candidate.pays_for_cuts else None
        return self.formulas.trial(f"{self.key}/{whose}/option{option}", self.group, split, rows, cuts)

    def shortlist(self, candidate: Candidate) -> list[int]:
        """The options that a printed page shows: all of them, or the best if there are many."""
        best = np.argsort(-candidate.merits, kind="stable")[: most_on_a_page(self.grown)]
        return sorted({candidate.best, *best.tolist()})
