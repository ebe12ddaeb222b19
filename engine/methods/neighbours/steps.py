"""The working of a vote."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import TIE, Floats, Ints, ranked
from engine.digits import plain
from engine.features.dataset import Dataset
from engine.messages import Message, counted, message
from engine.methods.common.case import PROBABILITY, formulas
from engine.methods.common.curves import shadow
from engine.methods.common.placing import Point
from engine.methods.common.sums import MOST_FORMULAS, datum, lazy_grid
from engine.methods.neighbours.ballot import Ballot
from engine.methods.neighbours.metric import Metric
from engine.working.expr import (
    Abs,
    Difference,
    Either,
    Expr,
    Holds,
    Largest,
    Number,
    Over,
    Pick,
    Product,
    Rank,
    Ratio,
    Result,
    Vector,
    parts_of,
)
from engine.working.marks import Lines, Mark, Rings
from engine.working.notation import call, variable, words
from engine.working.step import Block, Cell, Formula, Named, Step

_MOST_ROWS_ALL_LISTED, _ROWS_BEYOND = 30, 3


def rule_step(data: Dataset, ballot: Ballot) -> Step:
    return Step(
        message("The rows are the model"),
        (
            message("Nothing is fitted: the {n} training rows are kept as they are.", n=len(data)),
            *rule_of(ballot),
            message("A vote is worked out when a row is explained, or a new case is predicted."),
        ),
    )


def rule_of(ballot: Ballot) -> list[Message]:
    who = (
        counted("The nearest row answers.", "The {n} nearest rows vote.", ballot.k)
        if ballot.radius is None
        else message(
            "The rows within a distance of {radius} vote. If there are none, the nearest do.",
            radius=plain(ballot.radius),
        )
    )
    weight = message("A vote weighs 1/distance, but rows that match exactly vote alone.")
    return [who, *[weight] * ballot.by_distance]


@dataclass(frozen=True, eq=False)
class Vote:
    point: Point
    points: Floats
    metric: Metric
    ballot: Ballot

    @property
    def _data(self) -> Dataset:
        return self.point.case.model.data

    def label(self, row: int) -> str:
        return self._data.table.row_labels([int(self._data.rows[row])])[0]

    def distance(self, row: int) -> Result:
        formula = self.metric.formula(
            self.point.vector, self.point.other(f"row{row}", "r", self.points[:, row])
        )
        return self.point.measure(f"distance{row}", call("d", words(self.label(row))), formula)

    @cached_property
    def distances(self) -> Vector:
        values = self.metric.between(self.point.values[:, None], self.points)[0]
        return Vector("distances", (variable("d", "i"),), values, self.distance)

    @cached_property
    def _weights(self) -> Vector:
        values = self.ballot.weights(self.distances.values[None])[0]
        return Vector("weights of rows", (variable("w", "i"),), values, self._weight)

    @cached_property
    def _answers(self) -> Vector:
        values = self._data.y + (1.0 if self._data.schema.classes else 0.0)
        return Vector("answers", (variable("y", "i"),), values, is_data=True)

    @cached_property
    def voters(self) -> Ints:
        return np.flatnonzero(self._weights.values)

    def circle(self, radius: float) -> Lines:
        space, centre, outline = self.point.space, self.point.values, radius * self.metric.circle
        meaning = (
            message("The circle holds the rows that vote.")
            if len(space) <= 2
            else message(
                "Only the ringed rows vote. Others inside the circle are far off in the other inputs."
            )
        )
        return Lines(lambda plane: shadow(plane, space, centre, lambda _both: outline), meaning, is_bold=True)

    def _marks(self) -> tuple[Mark, ...]:
        rings = Rings(self._data.rows[self.voters], case=self.point.case.x)
        return (rings,) if self.metric.is_cosine else (self.circle(self._edge.value), rings)

    def distances_step(self) -> Step:
        size, is_live = len(self._data), self.point.case.is_live
        rows: Sequence[int]
        if size <= MOST_FORMULAS:
            rows, said = range(size), message("The case is measured against every training row.")
        elif is_live:
            rows, said = range(1), message("All {n} training rows are measured, like this one.", n=size)
        else:
            rows = ranked(self.distances.values, min(max(len(self.voters), 3), 5)).tolist()
            said = message("All {n} training rows are measured. These are the nearest.", n=size)
        results = [self.distance(row) for row in rows]
        cosine = [Formula(part) for part in parts_of(results[0].expr) if isinstance(part, Result)]
        return Step(message("Distances"), (said, *cosine, *formulas(results)), marks=self._marks())

    def step(self) -> Step:
        case, data, weights = self.point.case, self._data, self._weights
        wanted = (
            _MOST_ROWS_ALL_LISTED
            if case.is_live and self.ballot.radius
            else max(len(self.voters), self.ballot.k) + _ROWS_BEYOND
        )
        length = len(data) if len(data) <= _MOST_ROWS_ALL_LISTED else min(wanted, len(data))
        headings: list[Cell] = [
            message("Nearest"),
            message("Row"),
            message("Distance"),
            data.schema.target,
            message("Vote"),
        ]
        blocks: list[Block] = [
            *rule_of(self.ballot),
            lazy_grid(headings, length, self._line),
            *case.aside(*self._remarks()),
        ]
        if not data.schema.classes:
            mean = Result(
                "estimate", (variable("y"),), Ratio(Over(Product(weights, self._answers)), Over(weights))
            )
            return case.estimation([*blocks, Formula(mean)], mean, self._marks())
        votes = self.votes
        shares = case.shares(votes)
        table = case.class_table(votes, (message("Votes"), votes), (PROBABILITY, shares))
        return case.conclusion([*blocks, table], votes, shares, self._marks())

    @cached_property
    def votes(self) -> list[Result]:
        """For each class."""
        return [
            datum(
                f"votes{place}",
                (),
                Over(Product(self._weights, Holds(self._answers, "=", Number(place + 1)))),
            )
            for place in range(len(self._data.schema.classes))
        ]

    def _remarks(self) -> list[Message]:
        distances, ballot = self.distances.values, self.ballot
        if ballot.radius is not None:
            is_empty = distances.min() > ballot.radius * (1 + TIE)
            return [message("No row lies within the radius, so the nearest answers.")] * bool(is_empty)
        is_crowded = np.count_nonzero(distances <= self._edge.value * (1 + TIE)) > ballot.k
        return [message("Of rows that are equally far, those that come first in the table vote.")] * bool(
            is_crowded
        )

    def _place(self, nth: int) -> Result:
        return Result(f"place{nth}", (), Rank(self.distances, nth), is_count=True)

    def _nth_distance(self, nth: int) -> Result:
        return self.point.measure(f"sorted{nth}", (), Pick(self.distances, self._place(nth)))

    @cached_property
    def _labels(self) -> list[str]:
        return self._data.table.row_labels(self._data.rows.tolist())

    def _line(self, line: int) -> list[Cell]:
        place, classes = self._place(line + 1), self._data.schema.classes
        answer = datum(f"answer{line}", (), Pick(self._answers, place))
        return [
            line + 1,
            Named("rows", self._labels, place),
            self._nth_distance(line + 1),
            Named("classes", classes, answer) if classes else answer,
            datum(f"vote{line}", (), Pick(self._weights, place)),
        ]

    @cached_property
    def _edge(self) -> Result:
        """How far the farthest voter may be."""
        kth = self._nth_distance(self.ballot.k)
        return (
            kth
            if self.ballot.radius is None
            else Result("edge", (), Largest((Number(self.ballot.radius), kth)))
        )

    def _weight(self, row: int) -> Result:
        distance, edge, touch = self.distance(row), self._edge, Number(self.ballot.touch)
        slack = Product(Number(TIE), edge)
        votes: Expr = Holds(Difference(distance, edge), "<=", slack)
        if self.ballot.radius is None:
            is_early = Holds(Number(row + 1), "<=", self._place(self.ballot.k))
            votes = Either(Holds(Abs(Difference(distance, edge)), "<=", slack), is_early, votes)
        if self.ballot.by_distance:
            has_a_match = Holds(self._nth_distance(1), "<=", touch)
            votes = Either(
                votes,
                Either(has_a_match, Holds(distance, "<=", touch), Ratio(Number(1), distance)),
                Number(0),
            )
        return datum(f"weight of row{row}", (variable("w"),), votes)
