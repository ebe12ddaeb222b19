"""Base classes for models that give each class a score and predict the class with the highest."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray, IntArray, argmax_first, batch_slices, softmax
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import Message, message
from engine.models.base import Method, Model, Prediction, Preset
from engine.models.common.case import Case
from engine.models.common.coarse_grid import CoarseGrid
from engine.models.common.majority import MajorityModel
from engine.models.common.preprocessing_steps import category_limit_notes
from engine.models.mixins import CalculatorMixin, FeatureOrderMixin, NotesMixin, OverlayMixin
from engine.models.settings import Settings
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.decision_grid import DecisionGrid
from engine.preprocessing.preprocessor import (
    MAX_MAGNITUDE,
    Preprocessor,
    affordable_category_limit,
    require_room_for,
)
from engine.preprocessing.schema import Task
from engine.progress import Progress, ignore_progress
from engine.saved_arrays import Arrays, restored_fields, saved_arrays
from engine.working.overlays import Overlay
from engine.working.step import Step
from engine.working.working import Working

StepBuilders = Sequence[Callable[[], Step]]
_MAX_RANKING_ROWS = 2000
_FORMAT_1_CATEGORY_LIMIT = 50


@dataclass(frozen=True, eq=False, repr=False)
class ScoringModel(NotesMixin, OverlayMixin, CalculatorMixin, FeatureOrderMixin, Model):
    """A model that gives each class a score. A subclass marks the arrays that it learns as `Saved`."""

    KNOTS_PER_AXIS: ClassVar = 96  # along each side of a plot; the scores between them are interpolated
    SQUARES_INPUTS: ClassVar = True

    @classmethod
    def build_method(
        cls,
        name: str,
        title: Message,
        description: Message,
        defaults: Settings,
        textbook: Settings,
        tasks: frozenset[Task] = frozenset({Task.CLASSIFICATION}),
        presets: Mapping[str, tuple[Message, Settings]] | None = None,
        **method_fields: Any,
    ) -> Method:
        """Return the registry entry for this class of model. `method_fields` are passed on to `Method`."""
        named = {"default": (message("Default"), defaults)} if textbook != defaults else {}
        named |= {"textbook": (message("Textbook"), textbook), **(presets or {})}
        all_presets = {key: Preset(*preset) for key, preset in named.items()}
        method_fields.setdefault("relative_cost", lambda n_rows: 1)
        return Method(
            name, title, description, defaults, tasks, cls._fit, cls._restore, all_presets, **method_fields
        )

    @classmethod
    @abstractmethod
    def train(cls, method: Method, data: Dataset, settings: Any, progress: Progress) -> Model:
        """Fit the model. The data has a feature that varies and, if it has classes, at least two."""

    @classmethod
    def from_arrays(cls, method: Method, data: Dataset, settings: Any, arrays: Arrays) -> Self:
        """Rebuild the model from what `arrays` returned."""
        return cls(method, settings, data, **restored_fields(cls, arrays))

    @classmethod
    def _fit(cls, method: Method, data: Dataset, settings: Settings, progress: Progress) -> Model:
        progress(0)
        if not can_learn_from(data):
            return MajorityModel(method, settings, data)
        _require_moderate_numbers(data)
        if cls.SQUARES_INPUTS:
            _require_measurable_spread(data)
        return cls.train(method, data, settings, progress)

    @classmethod
    def _restore(cls, method: Method, data: Dataset, settings: Settings, arrays: Arrays) -> Model:
        if not arrays:  # there was nothing to learn
            return MajorityModel(method, settings, data)
        model = cls.from_arrays(method, data, settings, arrays)
        scores = model.scores(data.x[:, :1])
        if scores.shape != (max(len(model.classes), 1), 1) or np.isnan(scores).any():
            raise ValueError("The arrays do not fit the table.")
        return model

    def arrays(self) -> Arrays:
        return saved_arrays(self)

    def notes(self) -> list[Message]:
        return []

    def overlays(self) -> tuple[Overlay, ...]:
        return ()

    @abstractmethod
    def scores(self, x: FloatArray) -> FloatArray:
        """Return classes × cases for `x`, which is features × cases. Their softmax is the probabilities."""

    @property
    def batch_size(self) -> int:
        """The number of cases that are scored at once, which bounds the memory used."""
        return 2_000_000 // (len(self.data.x) + len(self.classes))

    def predict_encoded(self, x: FloatArray, progress: Progress = ignore_progress) -> Prediction:
        scores = self.apply_in_batches(self.scores, x, progress)
        probabilities = softmax(scores).T
        shown = probabilities if self.has_probabilities else scores.T
        return Prediction(argmax_first(scores).astype(np.intp), probabilities, shown)

    def apply_in_batches(
        self,
        function: Callable[[FloatArray], FloatArray],
        x: FloatArray,
        progress: Progress = ignore_progress,
    ) -> FloatArray:
        """Apply `function` to batches of the cases of `x`, and join its results along their last axis."""
        parts = []
        for batch in batch_slices(x.shape[1], self.batch_size):
            progress(batch.start / max(x.shape[1], 1))
            parts.append(function(x[:, batch]))
        return np.concatenate(parts, axis=-1)

    def predict_grid(self, grid: DecisionGrid, stage: int | None = None) -> IntArray | FloatArray:
        return self._evaluate_on_grid(grid, argmax_first)

    def grid_confidence(self, grid: DecisionGrid, stage: int | None = None) -> FloatArray:
        return self._evaluate_on_grid(grid, lambda scores: softmax(scores).max(axis=0))

    def decision_surfaces(self, grid: DecisionGrid) -> FloatArray:
        """Return surfaces × ys × xs: values smooth enough to interpolate, from which the scores follow."""
        scores = self.apply_in_batches(self.scores, grid.cases())
        return np.maximum(scores - scores.max(axis=0), -1e30).reshape(-1, *grid.shape)

    def scores_from_surfaces(self, surfaces: FloatArray) -> FloatArray:
        """Turn interpolated `decision_surfaces` into scores, as classes × ys × xs."""
        return surfaces

    def bin_edges_for(self, feature_index: int) -> FloatArray | None:
        """Return the bin edges of a numeric feature, or None if the model does not bin it."""
        return None

    def _evaluate_on_grid(
        self, grid: DecisionGrid, reduce_scores: Callable[[FloatArray], NDArray[Any]]
    ) -> Any:
        """Score a coarse grid, interpolate, and reduce the scores at each point of `grid` to one value."""
        coarse = CoarseGrid.from_grid(grid, self.data.schema, self.KNOTS_PER_AXIS, self.bin_edges_for)
        bands = coarse.interpolate(self.decision_surfaces(coarse.knot_grid))
        return np.concatenate([reduce_scores(self.scores_from_surfaces(band)) for band in bands])

    @abstractmethod
    def training_steps(self) -> StepBuilders:
        """Return a function for each step of the training's working, which builds that step."""

    @abstractmethod
    def prediction_steps(self, case: Case) -> StepBuilders:
        """Return a function for each step of a prediction's working, which builds that step."""

    def _explain_training(self) -> Working:
        return Working.from_builders(self.training_steps())

    def _explain_case(self, case: Table) -> Working:
        return Working.from_builders(self.prediction_steps(Case(self, case, for_spreadsheet=False)))

    def explain_as_formulas(self, case: Table) -> Working:
        return Working.from_builders(self.prediction_steps(Case(self, case, for_spreadsheet=True)))

    def ranked_features(self) -> list[str]:
        return self._features_by_relevance

    @cached_property
    def _features_by_relevance(self) -> list[str]:
        """The feature names, ordered by how much of the target each explains alone.

        Numbers precede categories, since only they show a method's overlays. What explains nothing is last.
        """
        stride = 1 + len(self.data) // _MAX_RANKING_ROWS
        sample = self.data.take(np.arange(0, len(self.data), stride))
        features = sample.schema.features
        n_known = np.isfinite(sample.x).sum(axis=1).clip(1)
        means = np.nansum(sample.x, axis=1, keepdims=True) / n_known[:, None]
        centred = np.nan_to_num(sample.x - means)
        if self.classes:
            targets = np.eye(len(self.classes))[sample.y]
        else:
            targets = (sample.y - sample.y.mean())[:, None]
        targets /= np.linalg.norm(targets, axis=0).clip(1e-300)
        explained = np.square(centred @ targets).sum(axis=1) / np.square(centred).sum(axis=1).clip(1e-300)
        is_category = [not feature.is_numeric for feature in features]
        order = np.lexsort((-explained, is_category, explained < 1e-12))
        return [features[index].name for index in order]


@dataclass(frozen=True, eq=False, repr=False)
class PreprocessedModel(ScoringModel):
    """A scoring model that works on points: rows that are one-hot encoded, imputed and scaled."""

    preprocessor: Preprocessor

    @classmethod
    def scaling_for(cls, settings: Any) -> str:
        """Return the kind of scaling to use: "standard", "range" or "none"."""
        return settings.scaling

    @classmethod
    def drops_redundant(cls, settings: Any) -> bool:
        """Return whether the dimensions that follow from others are left out."""
        return False

    @classmethod
    def category_limit(cls, data: Dataset) -> int:
        """Return how many of a feature's categories can have a dimension each."""
        return affordable_category_limit(data)

    @classmethod
    def count_dense_dimensions(cls, preprocessor: Preprocessor) -> int:
        """Return how many dimensions training writes out for every row."""
        return len(preprocessor)

    @classmethod
    def fit_preprocessor(cls, data: Dataset, settings: Any, max_categories: int) -> Preprocessor:
        return Preprocessor.fit(
            data, cls.scaling_for(settings), cls.drops_redundant(settings), max_categories
        )

    @classmethod
    @abstractmethod
    def fit_arrays(
        cls, preprocessor: Preprocessor, data: Dataset, settings: Any, progress: Progress
    ) -> Arrays:
        """Fit the model, and return its arrays by the keys under which they are saved."""

    @classmethod
    def train(cls, method: Method, data: Dataset, settings: Any, progress: Progress) -> Model:
        preprocessor = cls.fit_preprocessor(data, settings, cls.category_limit(data))
        require_room_for(cls.count_dense_dimensions(preprocessor), len(data))
        if not len(preprocessor):
            return MajorityModel(method, settings, data)
        arrays = cls.fit_arrays(preprocessor, data, settings, progress)
        return cls(method, settings, data, preprocessor, **restored_fields(cls, arrays))

    @classmethod
    def from_arrays(cls, method: Method, data: Dataset, settings: Any, arrays: Arrays) -> Self:
        if Preprocessor.is_saved_in(arrays):
            preprocessor = Preprocessor.restore(data.schema.features, cls.scaling_for(settings), arrays)
        else:  # format 1 did not save it
            preprocessor = cls.fit_preprocessor(data, settings, _FORMAT_1_CATEGORY_LIMIT)
        return cls(method, settings, data, preprocessor, **restored_fields(cls, arrays))

    def arrays(self) -> Arrays:
        return {**super().arrays(), **self.preprocessor.arrays()}

    def notes(self) -> list[Message]:
        return category_limit_notes(self.preprocessor)

    @property
    def batch_size(self) -> int:
        return 2_000_000 // (
            self.count_dense_dimensions(self.preprocessor) + len(self.data.x) + len(self.classes)
        )

    @cached_property
    def training_points(self) -> FloatArray:
        """The preprocessed training rows, as dimensions × rows."""
        return self.preprocessor.transform(self.data.x)


def can_learn_from(data: Dataset) -> bool:
    return len(data.schema.classes) != 1 and data.has_varying_feature


def _require_moderate_numbers(data: Dataset) -> None:
    """Raise DataError if a feature holds a number so large that sums of squares could overflow."""
    magnitudes = np.fmax(np.fmax.reduce(data.x, axis=1), -np.fmin.reduce(data.x, axis=1))
    if (magnitudes > MAX_MAGNITUDE).any():
        raise DataError(
            message(
                "“{name}” holds a number that is too large to be squared.",
                name=data.schema.feature_names[np.argmax(magnitudes > MAX_MAGNITUDE)],
            ),
            message("Correct it, or scale the column so that all its numbers lie within ±1e50."),
        )


def _require_measurable_spread(data: Dataset) -> None:
    """Raise DataError if a feature varies by so little that it would be taken for a constant."""
    spreads = np.fmax.reduce(data.x, axis=1) - np.fmin.reduce(data.x, axis=1)
    for index in np.flatnonzero((spreads > 0) & (spreads <= 1 / MAX_MAGNITUDE)):
        name = data.schema.features[index].name
        # In a fold that lacks the column's few ordinary numbers, the rest do well as a constant.
        if np.ptp(data.table.column(name).non_missing_values) <= 1 / MAX_MAGNITUDE:
            raise DataError(
                message("The numbers in “{name}” are too small to be squared.", name=name),
                message("Scale the column so that its numbers differ by more than 1e-50, or use a tree."),
            )
