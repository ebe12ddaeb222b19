"""Random forests, bagging and extra trees: the trees vote, or their numbers are averaged."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from engine.arrays import Floats, Ints
from engine.messages import Message, message
from engine.methods.common.case import Case
from engine.methods.forests.importance import bars_of, by_impurity, by_shuffling
from engine.methods.forests.member import Member, sample_of
from engine.methods.forests.model import ForestModel
from engine.methods.forests.out_of_bag import OutOfBag
from engine.methods.forests.proximity import Proximity
from engine.methods.forests.steps.insights import (
    HOW_IT_IS_JUDGED,
    NO_ROW_LEFT_OUT,
    OUT_OF_BAG,
    OUTLIER_SCORE,
    out_of_bag_step,
    proximity_step,
)
from engine.methods.forests.steps.sample import forest_step
from engine.methods.forests.steps.votes import VoteSteps
from engine.methods.mixins import ImportanceMixin
from engine.progress import Once, Progress, part, unwatched
from engine.table.table import Table
from engine.working.chart import Chart, Series
from engine.working.findings import Bars, Finding, Findings, RowFigure, RowFigures
from engine.working.working import Working


@dataclass(frozen=True, eq=False, repr=False)
class VotingForest(ImportanceMixin, ForestModel):
    @cached_property
    def node_values(self) -> Floats:
        nodes = self.forest.nodes
        return (
            np.ascontiguousarray((nodes.counts / nodes.rows[:, None]).T)
            if self.classes
            else nodes.value[None]
        )

    def estimator(self, index: int) -> Member:
        return Member.of(self.method, self.plan, index, self.forest.tree(index), sample_of(self.plan, index))

    def _explain_training(self) -> Working:
        return Working.of(
            [
                partial(forest_step, self.plan, self.forest),
                lambda: out_of_bag_step(self.data, self._out_of_bag(unwatched)),
                lambda: proximity_step(self.data, self._proximity(unwatched)),
            ]
        )

    def _explain_case(self, case: Table) -> Working:
        steps = VoteSteps(Case(self, case, is_live=False), self.forest, self.node_values)
        return Working.of(
            [steps.votes, lambda: steps.similar_rows(self._leaves_of_rows(unwatched)), steps.tally]
        )

    def oob_error(self, progress: Progress) -> float | None:
        return self._out_of_bag(progress).error if self.plan.leaves_rows_out else None

    def feature_importances(self) -> dict[str, float]:
        bars = self._by_impurity
        return dict.fromkeys(self.data.schema.names, 0.0) | dict(
            zip(bars.names, bars.values.tolist(), strict=True)
        )

    def importance_rankings(self) -> list[Finding[Bars]]:
        by_impurity = Finding(
            message("By impurity"),
            message(
                "Each column’s share of the impurity that a tree’s splits remove: the mean over the trees, "
                "± their standard deviation."
            ),
            lambda progress: self._by_impurity,
        )
        meaning = (
            message(
                "How much a tree’s error rate on the rows that it left out rises when the column is "
                "shuffled: the mean over the trees, ± their standard deviation."
            )
            if self.classes
            else message(
                "How much a tree’s mean squared error on the rows that it left out rises when the column is "
                "shuffled: the mean over the trees, ± their standard deviation."
            )
        )
        return [
            by_impurity,
            *[Finding(message("By permutation"), meaning, self._by_shuffling)] * self.plan.leaves_rows_out,
        ]

    def diagnostics(self) -> Findings:
        outliers = Finding(
            message("Outliers"),
            message("A training row that seldom shares a leaf with others of its class scores high."),
            self._outliers,
        )
        return [*[Finding(OUT_OF_BAG, HOW_IT_IS_JUDGED, self._curve)] * self.plan.leaves_rows_out, outliers]

    def summary(self) -> list[tuple[Message, int]]:
        return [
            *super().summary(),
            *[(message("Columns drawn"), self.plan.columns)] * self.plan.draws_columns,
        ]

    def to_json(self) -> dict[str, object]:
        return super().to_json() | {
            "out_of_bag_error": self.oob_error(unwatched),
            "importance": self.feature_importances(),
        }

    @cached_property
    def _out_of_bag(self) -> Once[OutOfBag]:
        return Once(partial(OutOfBag.of, self.plan, self.forest, self.node_values))

    @cached_property
    def _by_impurity(self) -> Bars:
        return bars_of(self.data.schema.names, by_impurity(self.forest, len(self.data.x)))

    @cached_property
    def _by_shuffling(self) -> Once[Bars]:
        rises = partial(by_shuffling, self.plan, self.forest, self.node_values)
        return Once(lambda progress: bars_of(self.data.schema.names, rises(progress), bool(self.classes)))

    @cached_property
    def _leaves_of_rows(self) -> Once[Ints]:
        return Once(lambda progress: self.forest.number[self.forest.resting_places(self.data.x, progress)])

    @cached_property
    def _proximity(self) -> Once[Proximity]:
        return Once(
            lambda progress: Proximity.of(
                self.data, self._leaves_of_rows(part(progress, 0, 0.3)), part(progress, 0.3, 1)
            )
        )

    def _curve(self, progress: Progress) -> Chart:
        found = self._out_of_bag(progress)
        points = ~np.isnan(found.errors)
        series = Series(
            message("Out of bag"),
            found.trees[points],
            found.errors[points],
            "line" if points.sum() > 20 else "marked",
            0,
        )
        title = message("Out-of-bag error: {error}", error=found.error) if points.any() else NO_ROW_LEFT_OUT
        return Chart(
            title,
            message("Trees"),
            message("Error rate") if self.classes else message("RMSE"),
            (series,) * int(points.any()),
        )

    def _outliers(self, progress: Progress) -> RowFigures:
        found, rows = self._proximity(progress), self.data.rows
        titles = [message("Typical of “{name}”", name=name) for name in self.classes] or [message("Typical")]
        typical = list(zip(titles, rows[found.typical].tolist(), strict=True))
        return RowFigures(rows, [RowFigure(OUTLIER_SCORE, found.scores)], is_ranked=True, named_rows=typical)
