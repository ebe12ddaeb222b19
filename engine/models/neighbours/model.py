"""Classification and regression by the k nearest neighbours, or by the neighbours within a radius."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray, IntArray, argmax_first
from engine.data.table import Table
from engine.messages import Message, message
from engine.models.base import Method, Model, Prediction
from engine.models.common.case import Case
from engine.models.common.coarse_grid import unique_axis_values
from engine.models.common.lessons import build_prediction_lesson, preprocessing_questions
from engine.models.common.preprocessing_steps import PreprocessedCase, PreprocessingSteps
from engine.models.common.scoring_model import PreprocessedModel, StepBuilders, can_learn_from
from engine.models.mixins import GraphMixin, LessonMixin
from engine.models.neighbours.coded_distances import CodedDistances
from engine.models.neighbours.kd_steps import KdTreeSteps
from engine.models.neighbours.kd_tree import KdTree
from engine.models.neighbours.metric import DistanceMetric
from engine.models.neighbours.neighbourhood import automatic_radius
from engine.models.neighbours.questions import vote_questions
from engine.models.neighbours.search import BruteForceSearch
from engine.models.neighbours.settings import KnnSettings, RadiusSettings
from engine.models.neighbours.steps import NeighbourVote, describe_vote_rule, vote_rule_step
from engine.models.neighbours.tiles import predict_grid_by_tiles
from engine.models.neighbours.vote_rule import VoteRule
from engine.models.settings import Settings
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.decision_grid import DecisionGrid
from engine.preprocessing.design_matrix import find_dense_dimensions
from engine.preprocessing.preprocessor import Preprocessor
from engine.progress import Progress, ignore_progress
from engine.saved_arrays import Arrays
from engine.working.overlays import Overlay
from engine.working.question import Lesson, Question
from engine.working.step import LabelledTree

_MAX_KD_TREE_ROWS = 1000
_MAX_COSINE_PAIRS = 20_000_000  # cells of a grid × rows
_MIN_COSINE_CELLS_PER_AXIS = 48
_MAX_COSINE_CELLS_PER_AXIS = 240

_SEARCH_SPEEDUP = 15  # about how many times as fast a shortlist goes through a dimension


@dataclass(frozen=True, eq=False, repr=False)
class NeighboursModel(GraphMixin, LessonMixin, PreprocessedModel):
    """A model that keeps its training rows, and predicts by the vote of those near a case."""

    settings: KnnSettings | RadiusSettings

    @classmethod
    def fit_arrays(
        cls, preprocessor: Preprocessor, data: Dataset, settings: Any, progress: Progress
    ) -> Arrays:
        return {}

    @classmethod
    def _restore(cls, method: Method, data: Dataset, settings: Settings, arrays: Arrays) -> Model:
        if not arrays and can_learn_from(data):  # format 1 saved no arrays for neighbours
            model = cls.from_arrays(method, data, settings, arrays)
            if len(model.preprocessor):
                return model
        return super()._restore(method, data, settings, arrays)

    @cached_property
    def metric(self) -> DistanceMetric:
        return DistanceMetric.from_name(self.settings.metric, self.settings.p)

    @cached_property
    def vote_rule(self) -> VoteRule:
        settings = self.settings
        if isinstance(settings, RadiusSettings):
            k = 1
            radius = settings.radius
            if radius is None:
                radius = automatic_radius(self.training_points, self.metric)
        else:
            k = settings.k
            radius = None
        extent = 1.0 if self.metric.is_cosine else float(np.ptp(self.training_points, axis=1).max())
        return VoteRule(
            min(k, len(self.data)),
            radius,
            is_distance_weighted=settings.weights == "distance",
            match_tolerance=1e-13 * (extent or 1),
            alpha=settings.alpha if self.classes else 0,
        )

    @cached_property
    def _coded_distances(self) -> CodedDistances | None:
        """Return the distances by look-up, or None unless they are quicker than written-out dimensions."""
        preprocessor = self.preprocessor
        n_terms = len(find_dense_dimensions(preprocessor)) + len(preprocessor.features)
        speedup_without = _SEARCH_SPEEDUP if self._can_search else 1
        if self.metric.is_cosine or n_terms * speedup_without > len(preprocessor):
            return None
        return CodedDistances.build(self.metric, preprocessor, self.data.x)

    @property
    def _can_search(self) -> bool:
        return self.metric.name == "euclidean" and BruteForceSearch.is_worthwhile(
            len(self.data), self.vote_rule
        )

    @cached_property
    def _search(self) -> BruteForceSearch | None:
        """Return the quick Euclidean search, or None if every row is to be measured exactly."""
        if self._can_search and not self._coded_distances:
            return BruteForceSearch.build(self.training_points)
        return None

    @property
    def batch_size(self) -> int:
        pairs_per_batch = 2_000_000 if self._search or self.metric.is_cosine else 60_000
        return pairs_per_batch // len(self.data)

    def scores(self, x: FloatArray) -> FloatArray:
        """Return the shares of the vote as classes × cases, or in regression the predictions as 1 × cases."""
        rows: IntArray = np.arange(len(self.data))
        if self._search:
            rows, distances = self._search.find_candidates(self.preprocessor.transform(x), self.vote_rule)
        elif self._coded_distances:
            distances = self._coded_distances.measure(x)
        else:
            distances = self.metric.pairwise(self.preprocessor.transform(x), self.training_points)
        return self._scores_from_votes(self.vote_rule.weights(distances), rows)

    def _scores_from_votes(self, weights: FloatArray, rows: IntArray) -> FloatArray:
        """Return `scores`, given the weights of the votes as cases × candidates.

        `rows` holds the candidates' training rows. It has the same shape, or is 1-D if all cases share them.
        """
        targets = self.data.y[rows]
        n_classes = len(self.classes)
        if not n_classes:
            means = (weights * targets).sum(axis=1) / weights.sum(axis=1)
            return means[None]
        if rows.ndim == 1:
            one_hot = targets == np.arange(n_classes)[:, None]
            votes = one_hot @ weights.T
        else:
            n_cases = len(rows)
            flat_indices = targets * n_cases + np.arange(n_cases)[:, None]
            votes = np.bincount(flat_indices.ravel(), weights.ravel(), n_classes * n_cases)
            votes = votes.reshape(n_classes, -1)
        votes = votes + self.vote_rule.alpha
        return votes / votes.sum(axis=0)

    def _predict_from_scores(self, scores: FloatArray) -> NDArray[Any]:
        """Return each case's class index, or in regression its number."""
        return argmax_first(scores).astype(np.intp) if self.classes else scores[0]

    def predict_encoded(self, x: FloatArray, progress: Progress = ignore_progress) -> Prediction:
        scores = self.apply_in_batches(self.scores, x, progress)
        if not self.classes:
            return Prediction.of_numbers(scores[0])
        return Prediction.of_classes(self._predict_from_scores(scores), scores.T)

    def predict_grid(self, grid: DecisionGrid, stage: int | None = None) -> IntArray | FloatArray:
        is_majority_vote = self.classes and not self.vote_rule.is_distance_weighted
        max_minority = (self.vote_rule.k - 1) // 2 if is_majority_vote else 0
        predictions = self._vote_on_grid(grid, self._predict_from_scores, max_minority)
        return predictions.astype(np.intp) if self.classes else predictions.astype(np.float64)

    def grid_confidence(self, grid: DecisionGrid, stage: int | None = None) -> FloatArray:
        return self._vote_on_grid(grid, lambda scores: scores.max(axis=0))

    def _vote_on_grid(
        self, grid: DecisionGrid, reduce_scores: Callable[[FloatArray], NDArray[Any]], max_minority: int = 0
    ) -> NDArray[Any]:
        """Reduce the scores at each cell of `grid` to one value, and return those as ys × xs.

        `max_minority` is how many voters may differ from the rest without changing that value.
        """
        xs, x_indices = unique_axis_values(grid.xs, grid.x_feature)
        ys, y_indices = unique_axis_values(grid.ys, grid.y_feature)
        if self.metric.is_cosine:  # it cannot be bounded on a tile, so a large table gets coarser cells
            cells_per_axis = int((_MAX_COSINE_PAIRS / len(self.data)) ** 0.5)
            cells_per_axis = min(max(cells_per_axis, _MIN_COSINE_CELLS_PER_AXIS), _MAX_COSINE_CELLS_PER_AXIS)
            x_stride = math.ceil(len(xs) / cells_per_axis)
            y_stride = math.ceil(len(ys) / cells_per_axis)
            coarse = replace(grid, xs=xs[::x_stride], ys=ys[::y_stride])
            values = reduce_scores(self.apply_in_batches(self.scores, coarse.cases())).reshape(coarse.shape)
            return values[y_indices // y_stride][:, x_indices // x_stride]
        values = predict_grid_by_tiles(
            replace(grid, xs=xs, ys=ys),
            self.preprocessor,
            self.training_points,
            self.data.y,
            self.metric,
            self.vote_rule,
            lambda weights, rows: reduce_scores(self._scores_from_votes(weights, rows)),
            max_minority,
        )
        return values[y_indices][:, x_indices]

    @cached_property
    def kd_tree(self) -> KdTree | None:
        """Return the KD-tree that the working shows, or None if none is wanted or the table is too large."""
        settings = self.settings
        if isinstance(settings, KnnSettings) and settings.has_kd_tree and len(self.data) <= _MAX_KD_TREE_ROWS:
            return KdTree.build(self.training_points, settings.axis_rule, settings.median)
        return None

    @cached_property
    def _kd_steps(self) -> KdTreeSteps | None:
        return KdTreeSteps(self.data, self.preprocessor, self.kd_tree) if self.kd_tree else None

    def overlays(self) -> tuple[Overlay, ...]:
        return self._kd_steps.split_overlays() if self._kd_steps else ()

    def graph(self) -> LabelledTree | None:
        return self._kd_steps.graph() if self._kd_steps else None

    def training_steps(self) -> StepBuilders:
        split_steps = self._kd_steps.split_steps() if self._kd_steps else []
        return [
            PreprocessingSteps(self.data, self.preprocessor).step,
            *split_steps,
            lambda: vote_rule_step(self.data, self.vote_rule),
        ]

    def prediction_steps(self, case: Case) -> StepBuilders:
        point = PreprocessedCase(case, self.preprocessor)
        vote = NeighbourVote(point, self.training_points, self.metric, self.vote_rule)
        if self._kd_steps and not case.for_spreadsheet:
            search_steps = self._kd_steps.search_steps(vote)
        else:
            search_steps = [vote.distances_step]
        return [point.step, *search_steps, vote.vote_step]

    def lessons(self, case: Table) -> list[Lesson]:
        return [build_prediction_lesson(self, case, describe_vote_rule(self.vote_rule), self._questions)]

    def _questions(self, case: Case) -> Iterator[Question]:
        point = PreprocessedCase(case, self.preprocessor)
        yield from preprocessing_questions(point)
        yield from vote_questions(NeighbourVote(point, self.training_points, self.metric, self.vote_rule))

    def summary(self) -> list[tuple[Message, int]]:
        return [(message("Rows kept"), len(self.data))]

    def notes(self) -> list[Message]:
        settings = self.settings
        notes = super().notes()
        if isinstance(settings, KnnSettings) and settings.k > len(self.data):
            notes.append(message("There are only {n} training rows, so all of them vote.", n=len(self.data)))
        if isinstance(settings, KnnSettings) and settings.has_kd_tree and self.kd_tree is None:
            notes.append(
                message(
                    "A KD-tree is shown for up to {n} rows. "
                    "The working measures every row, with the same result.",
                    n=_MAX_KD_TREE_ROWS,
                )
            )
        return notes
