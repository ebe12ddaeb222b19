"""A model that gives each class a score, and answers with the best."""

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
from engine.models.mixins import CalculatorMixin, FeatureOrderMixin, NotesMixin, OverlayMixin
from engine.models.settings import Settings
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.decision_grid import DecisionGrid
from engine.preprocessing.preprocessor import MAX_MAGNITUDE, Preprocessor
from engine.preprocessing.schema import Task
from engine.progress import Progress, ignore_progress
from engine.saved_arrays import Arrays, restored_fields, saved_arrays
from engine.working.overlays import Overlay
from engine.working.step import Step
from engine.working.working import Working

StepBuilders = Sequence[Callable[[], Step]]
_ROWS_RANKING_INPUTS = 2000


@dataclass(frozen=True, eq=False, repr=False)
class ScoringModel(NotesMixin, OverlayMixin, CalculatorMixin, FeatureOrderMixin, Model):
    """A model that gives each class a score. A subclass marks the arrays that it learns as `Saved`."""

    KNOTS_PER_AXIS: ClassVar = 96  # along each side of a plot; the scores between them are interpolated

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
        **more: Any,
    ) -> Method:
        named = {"default": (message("Default"), defaults)} if textbook != defaults else {}
        named |= {"textbook": (message("Textbook"), textbook), **(presets or {})}
        made = {key: Preset(*preset) for key, preset in named.items()}
        return Method(name, title, description, defaults, tasks, cls._fit, cls._restore, made, **more)

    @classmethod
    @abstractmethod
    def train(cls, method: Method, data: Dataset, settings: Any, progress: Progress) -> Model: ...

    @classmethod
    def from_arrays(cls, method: Method, data: Dataset, settings: Any, arrays: Arrays) -> Self:
        return cls(method, settings, data, **restored_fields(cls, arrays))

    @classmethod
    def _fit(cls, method: Method, data: Dataset, settings: Settings, progress: Progress) -> Model:
        progress(0)
        if len(data.schema.classes) == 1 or not data.has_varying_feature:
            return MajorityModel(method, settings, data)
        _require_moderate_numbers(data)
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
        """Classes × cases. Their softmax is the probabilities."""

    @property
    def batch_size(self) -> int:
        return 2_000_000 // (len(self.data.x) + len(self.classes))

    def predict_encoded(self, x: FloatArray, progress: Progress = ignore_progress) -> Prediction:
        scores = self.apply_in_batches(self.scores, x, progress)
        probabilities = softmax(scores).T
        shown = probabilities if self.has_probabilities else scores.T
        return Prediction(argmax_first(scores).astype(np.intp), probabilities, shown)

    def apply_in_batches(
        self, work: Callable[[FloatArray], FloatArray], x: FloatArray, progress: Progress = ignore_progress
    ) -> FloatArray:
        parts = []
        for block in batch_slices(x.shape[1], self.batch_size):
            progress(block.start / max(x.shape[1], 1))
            parts.append(work(x[:, block]))
        return np.concatenate(parts, axis=-1)

    def predict_grid(self, plane: DecisionGrid, stage: int | None = None) -> IntArray | FloatArray:
        return self._painted(plane, argmax_first)

    def grid_confidence(self, plane: DecisionGrid, stage: int | None = None) -> FloatArray:
        return self._painted(plane, lambda scores: softmax(scores).max(axis=0))

    def decision_surfaces(self, plane: DecisionGrid) -> FloatArray:
        """Anything × ys × xs: what changes smoothly enough to be interpolated, and gives the scores."""
        scores = self.apply_in_batches(self.scores, plane.cases())
        return np.maximum(scores - scores.max(axis=0), -1e30).reshape(-1, *plane.shape)

    def scores_from_surfaces(self, surfaces: FloatArray) -> FloatArray:
        return surfaces

    def bin_edges_for(self, place: int) -> FloatArray | None:
        """For a number that is cut into bands, their edges."""
        return None

    def _painted(self, plane: DecisionGrid, read: Callable[[FloatArray], NDArray[Any]]) -> Any:
        lattice = CoarseGrid.from_grid(plane, self.data.schema, self.KNOTS_PER_AXIS, self.bin_edges_for)
        bands = lattice.interpolate(self.decision_surfaces(lattice.knot_grid))
        return np.concatenate([read(self.scores_from_surfaces(band)) for band in bands])

    @abstractmethod
    def training_steps(self) -> StepBuilders: ...

    @abstractmethod
    def prediction_steps(self, case: Case) -> StepBuilders: ...

    def _explain_training(self) -> Working:
        return Working.from_builders(self.training_steps())

    def _explain_case(self, case: Table) -> Working:
        return Working.from_builders(self.prediction_steps(Case(self, case, for_spreadsheet=False)))

    def explain_as_formulas(self, case: Table) -> Working:
        return Working.from_builders(self.prediction_steps(Case(self, case, for_spreadsheet=True)))

    def ranked_features(self) -> list[str]:
        return self._leading_inputs

    @cached_property
    def _leading_inputs(self) -> list[str]:
        """Numbers first, since only they show a method's marks; then by how much they tell alone."""
        sample = self.data.take(np.arange(0, len(self.data), 1 + len(self.data) // _ROWS_RANKING_INPUTS))
        x, features = sample.x, sample.schema.features
        x = np.nan_to_num(
            x - np.nansum(x, axis=1, keepdims=True) / np.isfinite(x).sum(axis=1).clip(1)[:, None]
        )
        answers = (
            np.eye(len(self.classes))[sample.y] if self.classes else (sample.y - sample.y.mean())[:, None]
        )
        answers /= np.linalg.norm(answers, axis=0).clip(1e-300)
        told = np.square(x @ answers).sum(axis=1) / np.square(x).sum(axis=1).clip(1e-300)
        order = np.lexsort((-told, [not feature.is_numeric for feature in features], told < 1e-12))
        return [features[place].name for place in order]


@dataclass(frozen=True, eq=False, repr=False)
class PreprocessedModel(ScoringModel):
    """One that sees rows as points."""

    preprocessor: Preprocessor

    @classmethod
    def scaling_for(cls, settings: Any) -> str:
        return settings.scaling

    @classmethod
    def fit_preprocessor(cls, data: Dataset, settings: Any) -> Preprocessor:
        return Preprocessor.fit(data, cls.scaling_for(settings))

    @classmethod
    @abstractmethod
    def fit_arrays(cls, space: Preprocessor, data: Dataset, settings: Any, progress: Progress) -> Arrays:
        """Fit the model, and return its arrays by the keys under which they are saved."""

    @classmethod
    def train(cls, method: Method, data: Dataset, settings: Any, progress: Progress) -> Model:
        if not len(space := cls.fit_preprocessor(data, settings)):
            return MajorityModel(method, settings, data)
        arrays = cls.fit_arrays(space, data, settings, progress)
        return cls(method, settings, data, space, **restored_fields(cls, arrays))

    @classmethod
    def from_arrays(cls, method: Method, data: Dataset, settings: Any, arrays: Arrays) -> Self:
        if Preprocessor.is_saved_in(arrays):
            space = Preprocessor.restore(data.schema.features, cls.scaling_for(settings), arrays)
        else:  # format 1 did not save it
            space = cls.fit_preprocessor(data, settings)
        return cls(method, settings, data, space, **restored_fields(cls, arrays))

    def arrays(self) -> Arrays:
        return {**super().arrays(), **self.preprocessor.arrays()}

    @cached_property
    def training_points(self) -> FloatArray:
        """Dimensions × training rows."""
        return self.preprocessor.transform(self.data.x)


def _require_moderate_numbers(data: Dataset) -> None:
    sizes = np.fmax(np.fmax.reduce(data.x, axis=1), -np.fmin.reduce(data.x, axis=1))
    if (sizes > MAX_MAGNITUDE).any():
        raise DataError(
            message(
                "“{name}” holds a number that is too large to be squared.",
                name=data.schema.feature_names[np.argmax(sizes > MAX_MAGNITUDE)],
            ),
            message("Correct it, or scale the column so that all its numbers lie within ±1e50."),
        )
