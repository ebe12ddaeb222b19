from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints, first_best
from engine.features.dataset import Dataset
from engine.features.plane import Plane
from engine.features.space import Space
from engine.messages import Message, message
from engine.methods.common.case import Case
from engine.methods.common.lattice import distinct
from engine.methods.common.lessons import lesson_on, placing_questions
from engine.methods.common.model import SpaceModel, Steps
from engine.methods.common.placing import Placing, Point
from engine.methods.mixins import GraphMixin, LessonMixin
from engine.methods.model import Prediction
from engine.methods.neighbours import kd_steps
from engine.methods.neighbours.ballot import Ballot
from engine.methods.neighbours.kd_tree import KdTree
from engine.methods.neighbours.metric import Metric
from engine.methods.neighbours.questions import vote_questions
from engine.methods.neighbours.search import Sieve
from engine.methods.neighbours.settings import KnnSettings, RadiusSettings
from engine.methods.neighbours.steps import Vote, rule_of, rule_step
from engine.methods.neighbours.tiles import tiled
from engine.progress import Progress, unwatched
from engine.saved_arrays import Arrays
from engine.table.table import Table
from engine.working.marks import Mark
from engine.working.question import Lesson, Question
from engine.working.step import Graph

_MOST_ROWS_IN_A_KD_TREE = 1000
_MOST_COSINES = 20_000_000  # points of a plot × rows


@dataclass(frozen=True, eq=False, repr=False)
class Neighbours(GraphMixin, LessonMixin, SpaceModel):
    settings: KnnSettings | RadiusSettings

    @classmethod
    def learn(cls, space: Space, data: Dataset, settings: Any, progress: Progress) -> Arrays:
        return {}

    @cached_property
    def metric(self) -> Metric:
        return Metric.named(self.settings.metric, self.settings.p)

    @cached_property
    def ballot(self) -> Ballot:
        settings = self.settings
        k, radius = (1, settings.radius) if isinstance(settings, RadiusSettings) else (settings.k, None)
        extent = 1 if self.metric.is_cosine else float(np.ptp(self.points, axis=1).max()) or 1
        return Ballot(min(k, len(self.data)), radius, settings.weights == "distance", 1e-13 * extent)

    @cached_property
    def _sieve(self) -> Sieve | None:
        is_useful = self.metric.name == "euclidean" and Sieve.suits(len(self.data), self.ballot)
        return Sieve.of(self.points) if is_useful else None

    @property
    def cases_at_a_time(self) -> int:
        return (2_000_000 if self._sieve or self.metric.is_cosine else 60_000) // len(self.data)

    def scores(self, x: Floats) -> Floats:
        """The shares of the vote or, for a number, one line of estimates."""
        cases = self.space.points(x)
        if self._sieve:
            rows, distances = self._sieve.candidates(cases, self.ballot)
        else:
            rows, distances = np.arange(len(self.data)), self.metric.between(cases, self.points)
        return self._tally(self.ballot.weights(distances), rows)

    def _tally(self, weights: Floats, rows: Ints) -> Floats:
        answers, classes = self.data.y[rows], len(self.classes)
        if not classes:
            return ((weights * answers).sum(axis=1) / weights.sum(axis=1))[None]
        if rows.ndim == 1:
            votes = (answers == np.arange(classes)[:, None]) @ weights.T
        else:
            places = answers * len(rows) + np.arange(len(rows))[:, None]
            votes = np.bincount(places.ravel(), weights.ravel(), classes * len(rows)).reshape(classes, -1)
        return votes / votes.sum(axis=0)

    def _answers(self, shares: Floats) -> Any:
        return first_best(shares).astype(np.intp) if self.classes else shares[0]

    def predict_encoded(self, x: Floats, progress: Progress = unwatched) -> Prediction:
        shares = self.in_blocks(self.scores, x, progress)
        if not self.classes:
            return Prediction.of_numbers(shares[0])
        return Prediction.of_classes(self._answers(shares), shares.T)

    def predict_grid(self, plane: Plane, stage: int | None = None) -> Ints | Floats:
        is_by_count = self.classes and not self.ballot.by_distance
        return self._painted(plane, self._answers, (self.ballot.k - 1) // 2 if is_by_count else 0).astype(
            np.intp if self.classes else np.float64
        )

    def grid_confidence(self, plane: Plane, stage: int | None = None) -> Floats:
        return self._painted(plane, lambda shares: shares.max(axis=0))

    def _painted(self, plane: Plane, read: Callable[[Floats], NDArray[Any]], dissent: int = 0) -> Any:
        (xs, across), (ys, up) = distinct(plane.xs, plane.across), distinct(plane.ys, plane.up)
        if self.metric.is_cosine:  # it cannot be bounded on a tile, so a large table gets coarser cells
            most = min(max(int((_MOST_COSINES / len(self.data)) ** 0.5), 48), 240)
            step_x, step_y = (-(-len(values) // most) for values in (xs, ys))
            coarse = replace(plane, xs=xs[::step_x], ys=ys[::step_y])
            painted = read(self.in_blocks(self.scores, coarse.cases())).reshape(coarse.shape)
            return painted[up // step_y][:, across // step_x]
        painted = tiled(
            replace(plane, xs=xs, ys=ys),
            self.space,
            self.points,
            self.data.y,
            self.metric,
            self.ballot,
            lambda weights, rows: read(self._tally(weights, rows)),
            dissent,
        )
        return painted[up][:, across]

    @cached_property
    def kd_tree(self) -> KdTree | None:
        settings = self.settings
        if (
            isinstance(settings, KnnSettings)
            and settings.has_kd_tree
            and len(self.data) <= _MOST_ROWS_IN_A_KD_TREE
        ):
            return KdTree.of(self.points, settings.axis_rule, settings.median)
        return None

    @cached_property
    def _kd_steps(self) -> kd_steps.KdSteps | None:
        return kd_steps.KdSteps(self.data, self.space, self.kd_tree) if self.kd_tree else None

    def overlays(self) -> tuple[Mark, ...]:
        return self._kd_steps.cuts() if self._kd_steps else ()

    def graph(self) -> Graph | None:
        return self._kd_steps.graph() if self._kd_steps else None

    def training_steps(self) -> Steps:
        building = self._kd_steps.building() if self._kd_steps else []
        return [Placing(self.data, self.space).step, *building, lambda: rule_step(self.data, self.ballot)]

    def prediction_steps(self, case: Case) -> Steps:
        vote = Vote(Point(case, self.space), self.points, self.metric, self.ballot)
        searching = (
            self._kd_steps.searching(vote) if self._kd_steps and not case.is_live else [vote.distances_step]
        )
        return [vote.point.step, *searching, vote.step]

    def lessons(self, case: Table) -> list[Lesson]:
        return [lesson_on(self, case, rule_of(self.ballot), self._questions)]

    def _questions(self, case: Case) -> Iterator[Question]:
        point = Point(case, self.space)
        yield from placing_questions(point)
        yield from vote_questions(Vote(point, self.points, self.metric, self.ballot))

    def summary(self) -> list[tuple[Message, int]]:
        return [(message("Rows kept"), len(self.data))]

    def notes(self) -> list[Message]:
        settings, notes = self.settings, []
        if isinstance(settings, KnnSettings) and settings.k > len(self.data):
            notes.append(message("There are only {n} training rows, so all of them vote.", n=len(self.data)))
        if isinstance(settings, KnnSettings) and settings.has_kd_tree and self.kd_tree is None:
            notes.append(
                message(
                    "A KD-tree is shown for up to {n} rows. "
                    "The working measures every row, with the same result.",
                    n=_MOST_ROWS_IN_A_KD_TREE,
                )
            )
        return notes
