"""The working of a KD-tree: a step for each cut, and one for each node that a search visits."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from engine.arrays import TIE
from engine.digits import brief
from engine.features.dataset import Dataset
from engine.features.space import NO_LEVEL, Space
from engine.messages import Listing, Message, message, verbatim
from engine.methods.common.model import Steps
from engine.methods.common.placing import UNSCALED
from engine.methods.common.sums import COLUMN, datum, figure, lazy_grid
from engine.methods.neighbours.kd_tree import KdTree, Visit
from engine.methods.neighbours.steps import Vote
from engine.working.conditions import Condition, Operand, Relation
from engine.working.expr import Abs, Difference, Over, Ratio, Result, Square, Vector
from engine.working.marks import Area, Cut, Mark, Rings
from engine.working.notation import call, variable, words
from engine.working.step import Block, Cell, Formula, Graph, Grid, Step, headings_of

_MOST_NODES_DRAWN, _MOST_CUTS_DRAWN = 63, 255


@dataclass(frozen=True, eq=False)
class KdSteps:
    data: Dataset
    space: Space
    tree: KdTree

    @cached_property
    def _labels(self) -> list[str]:
        return self.data.table.row_labels(self.data.rows.tolist())

    def _name(self, node: int) -> str:
        return self._labels[self.tree.nodes[node].row]

    def _side(self, node: int, side: int) -> Condition:
        """In the table's own units."""
        axis, row = self.tree.nodes[node].axis, self.tree.nodes[node].row
        feature, level = self.space.feature(axis), self.space.level[axis]
        if level != NO_LEVEL:
            is_all = side and self.tree.threshold(node) <= 0
            test = Condition(
                feature.name, (Relation.IS_NOT, Relation.IS)[side], Operand(feature.name, feature.text(level))
            )
            return Condition(feature.name, Relation.KNOWN) if is_all else test
        value = float(f"{self.space.unscaled(self.tree.points[:, row])[self.space.source[axis]]:.12g}")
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
    def _cuts(self) -> tuple[Cut, ...]:
        nodes = range(min(len(self.tree.nodes), _MOST_CUTS_DRAWN))
        return tuple(
            Cut(self._side(node, 1), self._cell(node), is_final=True, is_faint=True) for node in nodes
        )

    def cuts(self, before: int | None = None) -> tuple[Mark, ...]:
        return self._cuts[:before]

    def graph(self, built: int | None = None) -> Graph:
        nodes = self.tree.nodes[:_MOST_NODES_DRAWN][:built]
        meaning = message("The KD-tree. Each box is a training row, with the column that it cuts.")
        if len(self.tree.nodes) > _MOST_NODES_DRAWN:
            meaning = message(
                "The top {n} nodes of the KD-tree. Each is a row, with the column that it cuts.",
                n=_MOST_NODES_DRAWN,
            )
        return Graph(
            [f"{self._title(node.row)}\n{self.space.name(node.axis)}" for node in nodes],
            [node.parent for node in nodes],
            ["" if node.parent < 0 else self._side(node.parent, node.side).label().text() for node in nodes],
            meaning,
        )

    def _title(self, row: int) -> str:
        values = self.space.unscaled(self.tree.points[:, row])
        is_short = (
            len(values) <= 3 and len(self.space) == len(values) and (self.space.level == NO_LEVEL).all()
        )
        return f"{self._labels[row]} ({', '.join(map(brief, values))})" if is_short else self._labels[row]

    def building(self) -> Steps:
        return [
            partial(self._building_step, at)
            for at, node in enumerate(self.tree.nodes)
            if len(node.members) > 1
        ]

    def _building_step(self, place: int) -> Step:
        node, points = self.tree.nodes[place], self.tree.points
        rows, column = node.members.tolist(), self.space.name(node.axis)
        middle = rows.index(node.row)

        def line(at: int) -> list[Cell]:
            goes = (
                message("left") if at < middle else message("right") if at > middle else message("the node")
            )
            return [
                self._labels[rows[at]],
                datum(f"kd{node.axis}/{rows[at]}", (), points[node.axis, rows[at]]),
                goes,
            ]

        is_scaled = bool(self.space.is_scaled.any())
        blocks = [
            *[message("These numbers are scaled. The picture gives each cut in the table’s own units.")]
            * is_scaled,
            *(
                self._variances(place)
                if node.by_variance
                else [message("It is the turn of “{column}”.", column=column)]
            ),
            message(
                "The rows are sorted by it. The median becomes the node; less goes left, and the rest right."
            ),
            Grid(headings_of(message("Row"), column, message("Goes")), len(rows), line, middle),
        ]
        last = max(
            (child for each in self.tree.nodes[: place + 1] for child in each.children if child), default=0
        )
        return Step(
            message("Cut “{column}” at row {row}", column=column, row=self._name(place)),
            tuple(blocks),
            rows=self.data.rows[node.members],
            marks=(
                *self.cuts(place),
                Area(self._cell(place)),
                Cut(self._side(place, 1), self._cell(place), True),
            ),
            graph=replace(self.graph(last + 1), current=place),
            buttons=(UNSCALED,) * is_scaled,
        )

    def _variances(self, place: int) -> list[Block]:
        node = self.tree.nodes[place]

        def variance(axis: int) -> Result:
            values = Vector(
                f"kd{place}/{axis}/values",
                (variable("x", "i"),),
                self.tree.points[axis, node.members],
                is_data=True,
            )
            mean = Result(f"kd{place}/{axis}/mean", (variable("μ"),), Ratio(Over(values), size))
            squares = Over(Square(Difference(values, mean)))
            return figure(
                f"kd{place}/{axis}/variance", call("Var", words(self.space.name(axis))), Ratio(squares, size)
            )

        size = datum(f"kd{place}/size", (variable("n"),), len(node.members))
        grid = lazy_grid(
            [COLUMN, message("Variance")],
            len(self.space),
            lambda axis: [self.space.name(axis), variance(axis)],
        )
        variances = self.tree.points[:, node.members].var(axis=1)
        said = (
            message(
                "The largest variances are level, so the first of those columns is cut: “{column}”.",
                column=self.space.name(node.axis),
            )
            if np.count_nonzero(variances >= variances.max() * (1 - TIE)) > 1
            else message(
                "“{column}” has the largest variance, so it is cut.", column=self.space.name(node.axis)
            )
        )
        return [Formula(variance(node.axis)), replace(grid, best=node.axis), said]

    def searching(self, vote: Vote) -> Steps:
        visits = self.tree.search(vote.point.values, vote.distances.values, vote.ballot.k)
        return [partial(self._search_step, vote, visits, place) for place in range(len(visits))]

    def _search_step(self, vote: Vote, visits: list[Visit], place: int) -> Step:
        visit = visits[place]
        node, radius = self.tree.nodes[visit.node], float(vote.distances.values[visit.best[-1]])
        way = Listing([self._name(each) for each in visit.entered], 20, verbatim(" → "))
        apart = Difference(
            vote.point.vector.element(node.axis),
            datum("cut", (variable("c"),), self.tree.threshold(visit.node)),
        )
        blocks: list[Block] = [
            message("Go down the case’s side of each cut, through the rows {way}.", way=way)
            if visit.entered
            else message("Go back up."),
            Formula(vote.distance(node.row)),
            message("This row is among the nearest so far.")
            if node.row in visit.best
            else message("This row is no nearer than those found so far."),
            Grid.of(
                [message("Nearest so far"), message("Distance")],
                [[self._labels[row], vote.distance(row)] for row in visit.best],
            ),
            Formula(vote.point.measure("to the cut", (words(message("To the cut")),), Abs(apart))),
            _outlook(visit, len(visit.best) < vote.ballot.k),
        ]
        if visit is visits[-1]:
            blocks.append(
                message(
                    "The search ends. It measured {n} of the {rows} rows.", n=len(visits), rows=len(self.data)
                )
            )
        seen = {each for earlier in visits[: place + 1] for each in earlier.entered}
        return Step(
            message("Search: row {row}", row=self._name(visit.node)),
            tuple(blocks),
            marks=(
                *self.cuts(),
                Cut(self._side(visit.node, 1), self._cell(visit.node), is_final=True),
                vote.circle(radius),
                Rings(self.data.rows[list(visit.best)], case=vote.point.case.x),
            ),
            graph=replace(self.graph(), current=visit.node, faded=frozenset(range(_MOST_NODES_DRAWN)) - seen),
        )


def _outlook(visit: Visit, lacks_rows: bool) -> Message:
    if visit.other_side is None:
        return message("No row lies under this node on the other side of its cut.")
    if lacks_rows:
        return message("Too few rows are found so far, so the other side is searched.")
    if visit.searches_other_side:
        return message("The circle reaches across the cut, so the other side is searched.")
    return message("The circle does not reach the cut, so the other side is skipped.")
