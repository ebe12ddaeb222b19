from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray, IntArray, argmax_first
from engine.data.table import Table
from engine.messages import Message, message
from engine.models.base import Prediction
from engine.models.common.case import Case
from engine.models.common.coarse_grid import unique_axis_values
from engine.models.common.lessons import build_prediction_lesson, preprocessing_questions
from engine.models.common.preprocessing_steps import PreprocessedCase, PreprocessingSteps
from engine.models.common.scoring_model import PreprocessedModel, StepBuilders
from engine.models.mixins import GraphMixin, LessonMixin
from engine.models.neighbours import kd_steps
from engine.models.neighbours.kd_tree import KdTree
from engine.models.neighbours.metric import DistanceMetric
from engine.models.neighbours.questions import vote_questions
from engine.models.neighbours.search import BruteForceSearch
from engine.models.neighbours.settings import KnnSettings, RadiusSettings
from engine.models.neighbours.steps import NeighbourVote, describe_vote_rule, vote_rule_step
from engine.models.neighbours.tiles import predict_grid_by_tiles
from engine.models.neighbours.vote_rule import VoteRule
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.decision_grid import DecisionGrid
from engine.preprocessing.preprocessor import Preprocessor
from engine.progress import Progress, ignore_progress
from engine.saved_arrays import Arrays
from engine.working.overlays import Overlay
from engine.working.question import Lesson, Question
from engine.working.step import LabelledTree

_MOST_ROWS_IN_A_KD_TREE = 1000
_MOST_COSINES = 20_000_000  # points of a plot × rows


@dataclass(frozen=True, eq=False, repr=False)
class NeighboursModel(GraphMixin, LessonMixin, PreprocessedModel):
    settings: KnnSettings | RadiusSettings

    @classmethod
    def fit_arrays(cls, space: Preprocessor, data: Dataset, settings: Any, progress: Progress) -> Arrays:
        return {}

    @cached_property
    def metric(self) -> DistanceMetric:
        return DistanceMetric.from_name(self.settings.metric, self.settings.p)

    @cached_property
    def vote_rule(self) -> VoteRule:
        settings = self.settings
        k, radius = (1, settings.radius) if isinstance(settings, RadiusSettings) else (settings.k, None)
        extent = 1 if self.metric.is_cosine else float(np.ptp(self.training_points, axis=1).max()) or 1
        return VoteRule(min(k, len(self.data)), radius, settings.weights == "distance", 1e-13 * extent)

    @cached_property
    def _sieve(self) -> BruteForceSearch | None:
        is_useful = self.metric.name == "euclidean" and BruteForceSearch.is_worthwhile(
            len(self.data), self.vote_rule
        )
        return BruteForceSearch.build(self.training_points) if is_useful else None

    @property
    def batch_size(self) -> int:
        return (2_000_000 if self._sieve or self.metric.is_cosine else 60_000) // len(self.data)

    def scores(self, x: FloatArray) -> FloatArray:
        """The shares of the vote or, for a number, one line of estimates."""
        cases = self.preprocessor.transform(x)
        if self._sieve:
            rows, distances = self._sieve.find_candidates(cases, self.vote_rule)
        else:
            rows, distances = np.arange(len(self.data)), self.metric.pairwise(cases, self.training_points)
        return self._tally(self.vote_rule.weights(distances), rows)

    def _tally(self, weights: FloatArray, rows: IntArray) -> FloatArray:
        answers, classes = self.data.y[rows], len(self.classes)
        if not classes:
            return ((weights * answers).sum(axis=1) / weights.sum(axis=1))[None]
        if rows.ndim == 1:
            votes = (answers == np.arange(classes)[:, None]) @ weights.T
        else:
            places = answers * len(rows) + np.arange(len(rows))[:, None]
            votes = np.bincount(places.ravel(), weights.ravel(), classes * len(rows)).reshape(classes, -1)
        return votes / votes.sum(axis=0)

    def _answers(self, shares: FloatArray) -> Any:
        return argmax_first(shares).astype(np.intp) if self.classes else shares[0]

    def predict_encoded(self, x: FloatArray, progress: Progress = ignore_progress) -> Prediction:
        shares = self.apply_in_batches(self.scores, x, progress)
        if not self.classes:
            return Prediction.of_numbers(shares[0])
        return Prediction.of_classes(self._answers(shares), shares.T)

    def predict_grid(self, plane: DecisionGrid, stage: int | None = None) -> IntArray | FloatArray:
        is_by_count = self.classes and not self.vote_rule.is_distance_weighted
        return self._painted(plane, self._answers, (self.vote_rule.k - 1) // 2 if is_by_count else 0).astype(
            np.intp if self.classes else np.float64
        )

    def grid_confidence(self, plane: DecisionGrid, stage: int | None = None) -> FloatArray:
        return self._painted(plane, lambda shares: shares.max(axis=0))

    def _painted(
        self, plane: DecisionGrid, read: Callable[[FloatArray], NDArray[Any]], dissent: int = 0
    ) -> Any:
        (xs, across), (ys, up) = (
            unique_axis_values(plane.xs, plane.x_feature),
            unique_axis_values(plane.ys, plane.y_feature),
        )
        if self.metric.is_cosine:  # it cannot be bounded on a tile, so a large table gets coarser cells
            most = min(max(int((_MOST_COSINES / len(self.data)) ** 0.5), 48), 240)
            step_x, step_y = (-(-len(values) // most) for values in (xs, ys))
            coarse = replace(plane, xs=xs[::step_x], ys=ys[::step_y])
            painted = read(self.apply_in_batches(self.scores, coarse.cases())).reshape(coarse.shape)
            return painted[up // step_y][:, across // step_x]
        painted = predict_grid_by_tiles(
            replace(plane, xs=xs, ys=ys),
            self.preprocessor,
            self.training_points,
            self.data.y,
            self.metric,
            self.vote_rule,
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
            return KdTree.build(self.training_points, settings.axis_rule, settings.median)
        return None

    @cached_property
    def _kd_steps(self) -> kd_steps.KdTreeSteps | None:
        return kd_steps.KdTreeSteps(self.data, self.preprocessor, self.kd_tree) if self.kd_tree else None

    def overlays(self) -> tuple[Overlay, ...]:
        return self._kd_steps.cut_overlays() if self._kd_steps else ()

    def graph(self) -> LabelledTree | None:
        return self._kd_steps.graph() if self._kd_steps else None

    def training_steps(self) -> StepBuilders:
        building = self._kd_steps.build_steps() if self._kd_steps else []
        return [
            PreprocessingSteps(self.data, self.preprocessor).step,
            *building,
            lambda: vote_rule_step(self.data, self.vote_rule),
        ]

    def prediction_steps(self, case: Case) -> StepBuilders:
        vote = NeighbourVote(
            PreprocessedCase(case, self.preprocessor), self.training_points, self.metric, self.vote_rule
        )
        searching = (
            self._kd_steps.search_steps(vote)
            if self._kd_steps and not case.for_spreadsheet
            else [vote.distances_step]
        )
        return [vote.point.step, *searching, vote.vote_step]

    def lessons(self, case: Table) -> list[Lesson]:
        return [build_prediction_lesson(self, case, describe_vote_rule(self.vote_rule), self._questions)]

    def _questions(self, case: Case) -> Iterator[Question]:
        point = PreprocessedCase(case, self.preprocessor)
        yield from preprocessing_questions(point)
        yield from vote_questions(NeighbourVote(point, self.training_points, self.metric, self.vote_rule))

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
