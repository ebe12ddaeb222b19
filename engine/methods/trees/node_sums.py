"""All the sums at one node, which its steps and its check share."""

from functools import cached_property

import numpy as np

from engine.methods.trees.candidates import Candidate, Contest
from engine.methods.trees.formulas import Formulas, Trial
from engine.methods.trees.grown import GrownTree

_SMALL_TABLE = 200  # rows
_OPTIONS_ON_A_PAGE = {True: 50, False: 5}  # by whether the table is small


class NodeSums:
    def __init__(self, grown: GrownTree, node: int) -> None:
        self.grown = grown
        self.node = node
        self.key = f"node{node}"
        self.formulas = Formulas(grown.data.schema, grown.settings)
        self.contest = Contest(grown, node)
        self.group = self.formulas.group(self.key, grown.conditions(node), grown.tree.counts[node])

    @cached_property
    def chosen(self) -> Candidate:
        return self.contest.candidate(int(self.grown.tree.feature[self.node]))

    def trial(self, candidate: Candidate, option: int | None = None) -> Trial:
        """By default, of the column's best split."""
        option = candidate.best if option is None else option
        key = f"{self.key}/input{candidate.place}/option{option}"
        return self.formulas.trial(key, self.group, candidate.split(option), candidate.branch_counts(option))

    def shortlist(self, candidate: Candidate) -> list[int]:
        """The options that a printed page shows: all of them, or the best if there are many."""
        most = _OPTIONS_ON_A_PAGE[len(self.grown.data) <= _SMALL_TABLE]
        return sorted({candidate.best, *np.argsort(-candidate.merits, kind="stable")[:most].tolist()})
