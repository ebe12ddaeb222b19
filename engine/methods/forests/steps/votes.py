"""The working of one prediction by trees that vote."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints, first_best, ranked
from engine.messages import message
from engine.methods.common.case import PROBABILITY, Case, formulas
from engine.methods.common.sums import lazy_grid
from engine.methods.forests.forest import Forest, added_up
from engine.methods.forests.proximity import shared_leaves
from engine.methods.forests.steps.sample import ROW, TREE
from engine.methods.trees.flow import Flow
from engine.working.expr import Difference, Ratio, Result, given
from engine.working.marks import Rings
from engine.working.notation import Run, call, variable, words
from engine.working.step import Block, Cell, Formula, Grid, Step, Visit

LEAF = message("Leaf")
FOLLOW = Visit(message("Follow the case through a tree"))
_SIMILAR_ROWS = 5


@dataclass(frozen=True, eq=False)
class VoteSteps:
    case: Case
    forest: Forest
    values: Floats

    @cached_property
    def _leaves(self) -> Ints:
        return self.forest.resting_places(self.case.x[:, None])[:, 0]

    @cached_property
    def _by_tree(self) -> Floats:
        """Classes × trees, or 1 × trees."""
        trees = np.arange(len(self.forest))
        ends = self.forest.ends(self.case.x[:, None], Flow(0 * trees, trees))
        return added_up(self.values, Flow(self.forest.owner[ends.node], ends.node, ends.weights), len(trees))

    @property
    def _trees(self) -> Result:
        return given("trees", (variable("T"),), len(self.forest), is_count=True)

    @cached_property
    def _is_clear_cut(self) -> bool:
        return bool(np.isin(self._by_tree, (0, 1)).all())

    def votes(self) -> Step:
        classes = self.case.model.classes
        shown = [] if not classes or self._is_clear_cut else classes

        def line(tree: int) -> list[Cell]:
            own = self._by_tree[:, tree]
            figures = [given(f"tree{tree}/{place}", (), value) for place, value in enumerate(own)]
            vote: list[Cell] = (
                [classes[first_best(own[:, None])[0]], *figures[: len(shown)]] if classes else [*figures]
            )
            return [str(tree + 1), str(int(self.forest.number[self._leaves[tree]]) + 1), *vote]

        rule = message("The case goes down every tree, and the leaf where it ends gives that tree’s answer.")
        parted = message(
            "Where a leaf is mixed, the tree’s vote is shared among the classes as the leaf’s rows are."
        )
        grid = lazy_grid(
            [TREE, LEAF, message("Vote") if classes else message("Answer"), *shown], len(self.forest), line
        )
        blocks: tuple[Block, ...] = (*self.case.oddities(), rule, *[parted] * bool(shown), grid)
        return Step(message("Ask each tree"), blocks, buttons=(FOLLOW,))

    def tally(self) -> Step:
        sums, classes = self._by_tree.sum(axis=1), self.case.model.classes
        if not classes:
            total = given("total", (Run(message("Sum of the answers")),), sums[0])
            mean = Result("mean", (variable("ŷ"),), Ratio(total, self._trees))
            spread = message(
                "The trees’ answers have a standard deviation of {spread}.", spread=float(self._by_tree.std())
            )
            return self.case.estimation(
                [message("The forest gives the mean of its trees’ answers."), Formula(mean), spread], mean
            )
        votes = [
            given(f"votes{place}", (Run(message("Votes")),), total, is_count=True)
            for place, total in enumerate(sums)
        ]
        shares = [
            Result(f"probability{place}", call("P", words(name)), Ratio(votes[place], self._trees))
            for place, name in enumerate(classes)
        ]
        blocks: list[Block] = [
            message("A class’s probability is its share of the votes."),
            self.case.class_table(shares, (message("Votes"), votes), (PROBABILITY, shares)),
        ]
        if len(classes) > 1:
            first, second = (shares[place] for place in ranked(-sums, 2))
            margin = Result("margin", (Run(message("Margin")),), Difference(first, second))
            blocks += [
                *formulas([first]),
                message("The margin is the winner’s lead over the next class."),
                Formula(margin),
            ]
        return self.case.conclusion(blocks, shares)

    def similar_rows(self, leaves_of_rows: Ints) -> Step:
        data = self.case.model.data
        together = shared_leaves(self.forest.number[self._leaves, None], leaves_of_rows)[0].astype(np.float64)
        is_itself = data.table.row_ids[data.rows] == self.case.table.row_ids[0]
        is_itself &= (
            np.array_equal(data.x[:, is_itself.argmax()], self.case.x, equal_nan=True)
            and self.case.table.source is data.table.source
        )
        together[is_itself] = 0
        nearest = ranked(-together, min(_SIMILAR_ROWS, len(together)))
        rows = data.rows[nearest := nearest[together[nearest] > 0]]
        lines: list[list[Cell]] = []
        for name, row, times in zip(
            data.table.row_labels(rows.tolist()), rows.tolist(), together[nearest], strict=True
        ):
            shared = given(f"together{row}", (), times, is_count=True)
            lines.append(
                [
                    name,
                    data.target.text(row),
                    shared,
                    Result(f"proximity{row}", (), Ratio(shared, self._trees)),
                ]
            )
        meaning = message(
            "The proximity of two rows is the share of the trees in which they end in the same leaf."
        )
        found: Block = (
            Grid.of([ROW, data.schema.target, message("Trees"), message("Proximity")], lines)
            if lines
            else message("No other training row ever ends in the same leaf as the case.")
        )
        return Step(
            message("The most similar rows"),
            (meaning, found),
            rows=rows,
            marks=(Rings(rows, case=self.case.x),),
        )
