"""The working of one prediction by trees that vote."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import FloatArray, IntArray, argmax_first, argsort_smallest
from engine.messages import message
from engine.models.common.case import PROBABILITY_HEADING, Case, formula_blocks
from engine.models.common.step_parts import lazy_grid
from engine.models.ensemble.forest import Forest, sum_by_case
from engine.models.ensemble.proximity import count_shared_leaves
from engine.models.ensemble.steps.training import ROW_HEADING, TREE_HEADING
from engine.models.tree.node_samples import NodeSamples
from engine.working.expr import Difference, Ratio, Result, given_result
from engine.working.notation import TextRun, function_call, text_run, variable
from engine.working.overlays import RowsOverlay
from engine.working.step import Formula, MemberLink, Step, StepBlock, StepCell, StepTable

LEAF_HEADING = message("Leaf")
FOLLOW_CASE_BUTTON = MemberLink(message("Follow the case through a tree"))
_SIMILAR_ROWS = 5


@dataclass(frozen=True, eq=False)
class VoteSteps:
    case: Case
    forest: Forest
    node_values: FloatArray

    @cached_property
    def _leaves(self) -> IntArray:
        return self.forest.find_end_nodes(self.case.x[:, None])[:, 0]

    @cached_property
    def _by_tree(self) -> FloatArray:
        """Classes × trees, or 1 × trees."""
        trees = np.arange(len(self.forest))
        ends = self.forest.route_to_ends(self.case.x[:, None], NodeSamples(0 * trees, trees))
        return sum_by_case(
            self.node_values,
            NodeSamples(self.forest.tree_index[ends.node], ends.node, ends.weights),
            len(trees),
        )

    @property
    def _trees(self) -> Result:
        return given_result("trees", (variable("T"),), len(self.forest), is_count=True)

    @cached_property
    def _is_clear_cut(self) -> bool:
        return bool(np.isin(self._by_tree, (0, 1)).all())

    def votes_step(self) -> Step:
        classes = self.case.model.classes
        shown = [] if not classes or self._is_clear_cut else classes

        def line(tree: int) -> list[StepCell]:
            own = self._by_tree[:, tree]
            figures = [given_result(f"tree{tree}/{place}", (), value) for place, value in enumerate(own)]
            vote: list[StepCell] = (
                [classes[argmax_first(own[:, None])[0]], *figures[: len(shown)]] if classes else [*figures]
            )
            return [str(tree + 1), str(int(self.forest.node_id[self._leaves[tree]]) + 1), *vote]

        rule = message("The case goes down every tree, and the leaf where it ends gives that tree’s answer.")
        parted = message(
            "Where a leaf is mixed, the tree’s vote is shared among the classes as the leaf’s rows are."
        )
        grid = lazy_grid(
            [TREE_HEADING, LEAF_HEADING, message("Vote") if classes else message("Answer"), *shown],
            len(self.forest),
            line,
        )
        blocks: tuple[StepBlock, ...] = (
            *self.case.missing_and_unseen_notes(),
            rule,
            *[parted] * bool(shown),
            grid,
        )
        return Step(message("Ask each tree"), blocks, buttons=(FOLLOW_CASE_BUTTON,))

    def result_step(self) -> Step:
        sums, classes = self._by_tree.sum(axis=1), self.case.model.classes
        if not classes:
            total = given_result("total", (TextRun(message("Sum of the answers")),), sums[0])
            mean = Result("mean", (variable("ŷ"),), Ratio(total, self._trees))
            spread = message(
                "The trees’ answers have a standard deviation of {spread}.", spread=float(self._by_tree.std())
            )
            return self.case.regression_step(
                [message("The forest gives the mean of its trees’ answers."), Formula(mean), spread], mean
            )
        votes = [
            given_result(f"votes{place}", (TextRun(message("Votes")),), total, is_count=True)
            for place, total in enumerate(sums)
        ]
        shares = [
            Result(
                f"probability{place}", function_call("P", text_run(name)), Ratio(votes[place], self._trees)
            )
            for place, name in enumerate(classes)
        ]
        blocks: list[StepBlock] = [
            message("A class’s probability is its share of the votes."),
            self.case.class_table(shares, (message("Votes"), votes), (PROBABILITY_HEADING, shares)),
        ]
        if len(classes) > 1:
            first, second = (shares[place] for place in argsort_smallest(-sums, 2))
            margin = Result("margin", (TextRun(message("Margin")),), Difference(first, second))
            blocks += [
                *formula_blocks([first]),
                message("The margin is the winner’s lead over the next class."),
                Formula(margin),
            ]
        return self.case.classification_step(blocks, shares)

    def similar_rows_step(self, leaves_of_rows: IntArray) -> Step:
        data = self.case.model.data
        together = count_shared_leaves(self.forest.node_id[self._leaves, None], leaves_of_rows)[0].astype(
            np.float64
        )
        is_itself = data.table.row_ids[data.rows] == self.case.table.row_ids[0]
        is_itself &= (
            np.array_equal(data.x[:, is_itself.argmax()], self.case.x, equal_nan=True)
            and self.case.table.source is data.table.source
        )
        together[is_itself] = 0
        nearest = argsort_smallest(-together, min(_SIMILAR_ROWS, len(together)))
        rows = data.rows[nearest := nearest[together[nearest] > 0]]
        lines: list[list[StepCell]] = []
        for name, row, times in zip(
            data.table.row_labels(rows.tolist()), rows.tolist(), together[nearest], strict=True
        ):
            shared = given_result(f"together{row}", (), times, is_count=True)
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
        found: StepBlock = (
            StepTable.from_rows(
                [ROW_HEADING, data.schema.target, message("Trees"), message("Proximity")], lines
            )
            if lines
            else message("No other training row ever ends in the same leaf as the case.")
        )
        return Step(
            message("The most similar rows"),
            (meaning, found),
            rows=rows,
            overlays=(RowsOverlay(rows, case=self.case.x),),
        )
