"""The working of a vote."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import TIE_TOLERANCE, FloatArray, IntArray, argsort_smallest
from engine.formatting import format_exact
from engine.messages import Message, counted, message
from engine.models.common.case import PROBABILITY_HEADING, formula_blocks
from engine.models.common.contours import project_outline
from engine.models.common.preprocessing_steps import PreprocessedCase
from engine.models.common.step_parts import MAX_FORMULAS, lazy_grid, make_unpadded_result
from engine.models.neighbours.metric import DistanceMetric
from engine.models.neighbours.vote_rule import VoteRule
from engine.preprocessing.dataset import Dataset
from engine.working.expr import (
    Abs,
    Difference,
    Either,
    Expr,
    Indicator,
    Largest,
    Number,
    Pick,
    Product,
    Rank,
    Ratio,
    Reduction,
    Result,
    Vector,
    walk_expr,
)
from engine.working.notation import function_call, text_run, variable
from engine.working.overlays import CurvesOverlay, Overlay, RowsOverlay
from engine.working.step import Formula, LookupCell, Step, StepBlock, StepCell

_MOST_ROWS_ALL_LISTED, _ROWS_BEYOND = 30, 3


def vote_rule_step(data: Dataset, ballot: VoteRule) -> Step:
    return Step(
        message("The rows are the model"),
        (
            message("Nothing is fitted: the {n} training rows are kept as they are.", n=len(data)),
            *describe_vote_rule(ballot),
            message("A vote is worked out when a row is explained, or a new case is predicted."),
        ),
    )


def describe_vote_rule(ballot: VoteRule) -> list[Message]:
    who = (
        counted("The nearest row answers.", "The {n} nearest rows vote.", ballot.k)
        if ballot.radius is None
        else message(
            "The rows within a distance of {radius} vote. If there are none, the nearest do.",
            radius=format_exact(ballot.radius),
        )
    )
    weight = message("A vote weighs 1/distance, but rows that match exactly vote alone.")
    return [who, *[weight] * ballot.is_distance_weighted]


@dataclass(frozen=True, eq=False)
class NeighbourVote:
    point: PreprocessedCase
    training_points: FloatArray
    metric: DistanceMetric
    vote_rule: VoteRule

    @property
    def _data(self) -> Dataset:
        return self.point.case.model.data

    def row_label(self, row: int) -> str:
        return self._data.table.row_labels([int(self._data.rows[row])])[0]

    def distance(self, row: int) -> Result:
        formula = self.metric.formula(
            self.point.vector, self.point.reference_vector(f"row{row}", "r", self.training_points[:, row])
        )
        return self.point.distance_result(
            f"distance{row}", function_call("d", text_run(self.row_label(row))), formula
        )

    @cached_property
    def distances(self) -> Vector:
        values = self.metric.pairwise(self.point.values[:, None], self.training_points)[0]
        return Vector("distances", (variable("d", "i"),), values, self.distance)

    @cached_property
    def _weights(self) -> Vector:
        values = self.vote_rule.weights(self.distances.values[None])[0]
        return Vector("weights of rows", (variable("w", "i"),), values, self._weight)

    @cached_property
    def _answers(self) -> Vector:
        values = self._data.y + (1.0 if self._data.schema.classes else 0.0)
        return Vector("answers", (variable("y", "i"),), values, is_data=True)

    @cached_property
    def voters(self) -> IntArray:
        return np.flatnonzero(self._weights.values)

    def circle_overlay(self, radius: float) -> CurvesOverlay:
        space, centre, outline = self.point.preprocessor, self.point.values, radius * self.metric.unit_circle
        meaning = (
            message("The circle holds the rows that vote.")
            if len(space) <= 2
            else message(
                "Only the ringed rows vote. Others inside the circle are far off in the other inputs."
            )
        )
        return CurvesOverlay(
            lambda plane: project_outline(plane, space, centre, lambda _both: outline), meaning, is_bold=True
        )

    def _marks(self) -> tuple[Overlay, ...]:
        rings = RowsOverlay(self._data.rows[self.voters], case=self.point.case.x)
        return (rings,) if self.metric.is_cosine else (self.circle_overlay(self._edge.value), rings)

    def distances_step(self) -> Step:
        size, is_live = len(self._data), self.point.case.for_spreadsheet
        rows: Sequence[int]
        if size <= MAX_FORMULAS:
            rows, said = range(size), message("The case is measured against every training row.")
        elif is_live:
            rows, said = range(1), message("All {n} training rows are measured, like this one.", n=size)
        else:
            rows = argsort_smallest(self.distances.values, min(max(len(self.voters), 3), 5)).tolist()
            said = message("All {n} training rows are measured. These are the nearest.", n=size)
        results = [self.distance(row) for row in rows]
        cosine = [Formula(part) for part in walk_expr(results[0].expr) if isinstance(part, Result)]
        return Step(message("Distances"), (said, *cosine, *formula_blocks(results)), overlays=self._marks())

    def vote_step(self) -> Step:
        case, data, weights = self.point.case, self._data, self._weights
        wanted = (
            _MOST_ROWS_ALL_LISTED
            if case.for_spreadsheet and self.vote_rule.radius
            else max(len(self.voters), self.vote_rule.k) + _ROWS_BEYOND
        )
        length = len(data) if len(data) <= _MOST_ROWS_ALL_LISTED else min(wanted, len(data))
        headings: list[StepCell] = [
            message("Nearest"),
            message("Row"),
            message("Distance"),
            data.schema.target,
            message("Vote"),
        ]
        blocks: list[StepBlock] = [
            *describe_vote_rule(self.vote_rule),
            lazy_grid(headings, length, self._line),
            *case.unless_spreadsheet(*self._remarks()),
        ]
        if not data.schema.classes:
            mean = Result(
                "estimate",
                (variable("y"),),
                Ratio(Reduction(Product(weights, self._answers)), Reduction(weights)),
            )
            return case.regression_step([*blocks, Formula(mean)], mean, self._marks())
        votes = self.class_votes
        shares = case.normalise_weights(votes)
        table = case.class_table(votes, (message("Votes"), votes), (PROBABILITY_HEADING, shares))
        return case.classification_step([*blocks, table], votes, shares, self._marks())

    @cached_property
    def class_votes(self) -> list[Result]:
        """For each class."""
        return [
            make_unpadded_result(
                f"votes{place}",
                (),
                Reduction(Product(self._weights, Indicator(self._answers, "=", Number(place + 1)))),
            )
            for place in range(len(self._data.schema.classes))
        ]

    def _remarks(self) -> list[Message]:
        distances, ballot = self.distances.values, self.vote_rule
        if ballot.radius is not None:
            is_empty = distances.min() > ballot.radius * (1 + TIE_TOLERANCE)
            return [message("No row lies within the radius, so the nearest answers.")] * bool(is_empty)
        is_crowded = np.count_nonzero(distances <= self._edge.value * (1 + TIE_TOLERANCE)) > ballot.k
        return [message("Of rows that are equally far, those that come first in the table vote.")] * bool(
            is_crowded
        )

    def _place(self, nth: int) -> Result:
        return Result(f"place{nth}", (), Rank(self.distances, nth), is_count=True)

    def _nth_distance(self, nth: int) -> Result:
        return self.point.distance_result(f"sorted{nth}", (), Pick(self.distances, self._place(nth)))

    @cached_property
    def _labels(self) -> list[str]:
        return self._data.table.row_labels(self._data.rows.tolist())

    def _line(self, line: int) -> list[StepCell]:
        place, classes = self._place(line + 1), self._data.schema.classes
        answer = make_unpadded_result(f"answer{line}", (), Pick(self._answers, place))
        return [
            line + 1,
            LookupCell("rows", self._labels, place),
            self._nth_distance(line + 1),
            LookupCell("classes", classes, answer) if classes else answer,
            make_unpadded_result(f"vote{line}", (), Pick(self._weights, place)),
        ]

    @cached_property
    def _edge(self) -> Result:
        """How far the farthest voter may be."""
        kth = self._nth_distance(self.vote_rule.k)
        return (
            kth
            if self.vote_rule.radius is None
            else Result("edge", (), Largest((Number(self.vote_rule.radius), kth)))
        )

    def _weight(self, row: int) -> Result:
        distance, edge, touch = self.distance(row), self._edge, Number(self.vote_rule.match_tolerance)
        slack = Product(Number(TIE_TOLERANCE), edge)
        votes: Expr = Indicator(Difference(distance, edge), "<=", slack)
        if self.vote_rule.radius is None:
            is_early = Indicator(Number(row + 1), "<=", self._place(self.vote_rule.k))
            votes = Either(Indicator(Abs(Difference(distance, edge)), "<=", slack), is_early, votes)
        if self.vote_rule.is_distance_weighted:
            has_a_match = Indicator(self._nth_distance(1), "<=", touch)
            votes = Either(
                votes,
                Either(has_a_match, Indicator(distance, "<=", touch), Ratio(Number(1), distance)),
                Number(0),
            )
        return make_unpadded_result(f"weight of row{row}", (variable("w"),), votes)
