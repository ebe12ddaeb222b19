"""The working of a KD-tree: a step for each cut, and one for each node that a search visits."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from engine.arrays import TIE_TOLERANCE
from engine.formatting import format_significant
from engine.messages import ItemList, Message, message, verbatim
from engine.models.common.preprocessing_steps import USE_NO_SCALING
from engine.models.common.scoring_model import StepBuilders
from engine.models.common.step_parts import COLUMN_HEADING, lazy_grid, make_result, make_unpadded_result
from engine.models.neighbours.kd_tree import KdTree, KdVisit
from engine.models.neighbours.steps import NeighbourVote
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.preprocessor import NO_CATEGORY, Preprocessor
from engine.working.conditions import Condition, Operand, Relation
from engine.working.expr import Abs, Difference, Ratio, Reduction, Result, Square, Vector
from engine.working.notation import function_call, text_run, variable
from engine.working.overlays import Overlay, RegionOverlay, RowsOverlay, SplitOverlay
from engine.working.step import Formula, LabelledTree, Step, StepBlock, StepCell, StepTable, make_headings

_MOST_NODES_DRAWN, _MOST_CUTS_DRAWN = 63, 255


@dataclass(frozen=True, eq=False)
class KdTreeSteps:
    data: Dataset
    preprocessor: Preprocessor
    tree: KdTree

    @cached_property
    def _labels(self) -> list[str]:
        return self.data.table.row_labels(self.data.rows.tolist())

    def _name(self, node: int) -> str:
        return self._labels[self.tree.nodes[node].row]

    def _side(self, node: int, side: int) -> Condition:
        """In the table's own units."""
        axis, row = self.tree.nodes[node].axis, self.tree.nodes[node].row
        feature, level = self.preprocessor.source_feature(axis), self.preprocessor.category_codes[axis]
        if level != NO_CATEGORY:
            is_all = side and self.tree.threshold(node) <= 0
            test = Condition(
                feature.name,
                (Relation.IS_NOT, Relation.IS)[side],
                Operand(feature.name, feature.format_value(level)),
            )
            return Condition(feature.name, Relation.NOT_MISSING) if is_all else test
        unscaled = self.preprocessor.inverse_transform(self.tree.points[:, row])
        value = float(f"{unscaled[self.preprocessor.feature_indices[axis]]:.12g}")
        return Condition(
            feature.name, (Relation.BELOW, Relation.AT_LEAST)[side], Operand(feature.name, value)
        )

    def _cell(self, node: int) -> tuple[Condition, ...]:
        conditions = []
        while (here := self.tree.nodes[node]).parent >= 0:
            conditions.append(self._side(here.parent, here.side))
            node = here.parent
        return tuple(conditions)

    @cached_property
    def _cuts(self) -> tuple[SplitOverlay, ...]:
        nodes = range(min(len(self.tree.nodes), _MOST_CUTS_DRAWN))
        return tuple(
            SplitOverlay(self._side(node, 1), self._cell(node), is_final=True, is_faint=True)
            for node in nodes
        )

    def cut_overlays(self, before: int | None = None) -> tuple[Overlay, ...]:
        return self._cuts[:before]

    def graph(self, built: int | None = None) -> LabelledTree:
        nodes = self.tree.nodes[:_MOST_NODES_DRAWN][:built]
        meaning = message("The KD-tree. Each box is a training row, with the column that it cuts.")
        if len(self.tree.nodes) > _MOST_NODES_DRAWN:
            meaning = message(
                "The top {n} nodes of the KD-tree. Each is a row, with the column that it cuts.",
                n=_MOST_NODES_DRAWN,
            )
        return LabelledTree(
            [f"{self._title(node.row)}\n{self.preprocessor.dimension_name(node.axis)}" for node in nodes],
            [node.parent for node in nodes],
            ["" if node.parent < 0 else self._side(node.parent, node.side).label().text() for node in nodes],
            meaning,
        )

    def _title(self, row: int) -> str:
        values = self.preprocessor.inverse_transform(self.tree.points[:, row])
        is_short = (
            len(values) <= 3
            and len(self.preprocessor) == len(values)
            and (self.preprocessor.category_codes == NO_CATEGORY).all()
        )
        return (
            f"{self._labels[row]} ({', '.join(map(format_significant, values))})"
            if is_short
            else self._labels[row]
        )

    def build_steps(self) -> StepBuilders:
        return [
            partial(self._building_step, at)
            for at, node in enumerate(self.tree.nodes)
            if len(node.subtree_rows) > 1
        ]

    def _building_step(self, place: int) -> Step:
        node, points = self.tree.nodes[place], self.tree.points
        rows, column = node.subtree_rows.tolist(), self.preprocessor.dimension_name(node.axis)
        middle = rows.index(node.row)

        def line(at: int) -> list[StepCell]:
            goes = (
                message("left") if at < middle else message("right") if at > middle else message("the node")
            )
            return [
                self._labels[rows[at]],
                make_unpadded_result(f"kd{node.axis}/{rows[at]}", (), points[node.axis, rows[at]]),
                goes,
            ]

        is_scaled = bool(self.preprocessor.is_scaled.any())
        blocks = [
            *[message("These numbers are scaled. The picture gives each cut in the table’s own units.")]
            * is_scaled,
            *(
                self._variances(place)
                if node.is_chosen_by_variance
                else [message("It is the turn of “{column}”.", column=column)]
            ),
            message(
                "The rows are sorted by it. The median becomes the node; less goes left, and the rest right."
            ),
            StepTable(make_headings(message("Row"), column, message("Goes")), len(rows), line, middle),
        ]
        last = max(
            (child for each in self.tree.nodes[: place + 1] for child in each.children if child), default=0
        )
        return Step(
            message("Cut “{column}” at row {row}", column=column, row=self._name(place)),
            tuple(blocks),
            rows=self.data.rows[node.subtree_rows],
            overlays=(
                *self.cut_overlays(place),
                RegionOverlay(self._cell(place)),
                SplitOverlay(self._side(place, 1), self._cell(place), True),
            ),
            graph=replace(self.graph(last + 1), current=place),
            buttons=(USE_NO_SCALING,) * is_scaled,
        )

    def _variances(self, place: int) -> list[StepBlock]:
        node = self.tree.nodes[place]

        def variance(axis: int) -> Result:
            values = Vector(
                f"kd{place}/{axis}/values",
                (variable("x", "i"),),
                self.tree.points[axis, node.subtree_rows],
                is_data=True,
            )
            mean = Result(f"kd{place}/{axis}/mean", (variable("μ"),), Ratio(Reduction(values), size))
            squares = Reduction(Square(Difference(values, mean)))
            return make_result(
                f"kd{place}/{axis}/variance",
                function_call("Var", text_run(self.preprocessor.dimension_name(axis))),
                Ratio(squares, size),
            )

        size = make_unpadded_result(f"kd{place}/size", (variable("n"),), len(node.subtree_rows))
        grid = lazy_grid(
            [COLUMN_HEADING, message("Variance")],
            len(self.preprocessor),
            lambda axis: [self.preprocessor.dimension_name(axis), variance(axis)],
        )
        variances = self.tree.points[:, node.subtree_rows].var(axis=1)
        said = (
            message(
                "The largest variances are level, so the first of those columns is cut: “{column}”.",
                column=self.preprocessor.dimension_name(node.axis),
            )
            if np.count_nonzero(variances >= variances.max() * (1 - TIE_TOLERANCE)) > 1
            else message(
                "“{column}” has the largest variance, so it is cut.",
                column=self.preprocessor.dimension_name(node.axis),
            )
        )
        return [Formula(variance(node.axis)), replace(grid, best_row=node.axis), said]

    def search_steps(self, vote: NeighbourVote) -> StepBuilders:
        visits = self.tree.search(vote.point.values, vote.distances.values, vote.vote_rule.k)
        return [partial(self._search_step, vote, visits, place) for place in range(len(visits))]

    def _search_step(self, vote: NeighbourVote, visits: list[KdVisit], place: int) -> Step:
        visit = visits[place]
        node, radius = self.tree.nodes[visit.node], float(vote.distances.values[visit.nearest_rows[-1]])
        way = ItemList([self._name(each) for each in visit.descent_path], 20, verbatim(" → "))
        apart = Difference(
            vote.point.vector.element(node.axis),
            make_unpadded_result("cut", (variable("c"),), self.tree.threshold(visit.node)),
        )
        blocks: list[StepBlock] = [
            message("Go down the case’s side of each cut, through the rows {way}.", way=way)
            if visit.descent_path
            else message("Go back up."),
            Formula(vote.distance(node.row)),
            message("This row is among the nearest so far.")
            if node.row in visit.nearest_rows
            else message("This row is no nearer than those found so far."),
            StepTable.from_rows(
                [message("Nearest so far"), message("Distance")],
                [[self._labels[row], vote.distance(row)] for row in visit.nearest_rows],
            ),
            Formula(vote.point.distance_result("to the cut", (text_run(message("To the cut")),), Abs(apart))),
            _outlook(visit, len(visit.nearest_rows) < vote.vote_rule.k),
        ]
        if visit is visits[-1]:
            blocks.append(
                message(
                    "The search ends. It measured {n} of the {rows} rows.", n=len(visits), rows=len(self.data)
                )
            )
        seen = {each for earlier in visits[: place + 1] for each in earlier.descent_path}
        return Step(
            message("Search: row {row}", row=self._name(visit.node)),
            tuple(blocks),
            overlays=(
                *self.cut_overlays(),
                SplitOverlay(self._side(visit.node, 1), self._cell(visit.node), is_final=True),
                vote.circle_overlay(radius),
                RowsOverlay(self.data.rows[list(visit.nearest_rows)], case=vote.point.case.x),
            ),
            graph=replace(self.graph(), current=visit.node, faded=frozenset(range(_MOST_NODES_DRAWN)) - seen),
        )


def _outlook(visit: KdVisit, lacks_rows: bool) -> Message:
    if visit.far_child is None:
        return message("No row lies under this node on the other side of its cut.")
    if lacks_rows:
        return message("Too few rows are found so far, so the other side is searched.")
    if visit.searches_far_child:
        return message("The circle reaches across the cut, so the other side is searched.")
    return message("The circle does not reach the cut, so the other side is skipped.")
