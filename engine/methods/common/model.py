"""A model that gives each class a score, and answers with the best."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints, blocks_of, first_best, softmax
from engine.errors import DataError
from engine.features.dataset import Dataset
from engine.features.plane import Plane
from engine.features.schema import Task
from engine.features.space import FARTHEST, Space
from engine.messages import Message, message
from engine.methods.common.case import Case
from engine.methods.common.guess import Guess
from engine.methods.common.lattice import Lattice
from engine.methods.mixins import CalculatorMixin, FeatureOrderMixin, NotesMixin, OverlayMixin
from engine.methods.model import Method, Model, Prediction, Preset
from engine.methods.settings import Settings
from engine.progress import Progress, unwatched
from engine.saved_arrays import Arrays, restored_fields, saved_arrays
from engine.table.table import Table
from engine.working.marks import Mark
from engine.working.step import Step
from engine.working.working import Working

Steps = Sequence[Callable[[], Step]]
_ROWS_RANKING_INPUTS = 2000


@dataclass(frozen=True, eq=False, repr=False)
class ScoringModel(NotesMixin, OverlayMixin, CalculatorMixin, FeatureOrderMixin, Model):
    """A model that gives each class a score. A subclass marks the arrays that it learns as `Saved`."""

    KNOTS: ClassVar = 96  # along each side of a plot; the scores between them are interpolated

    @classmethod
    def entry(
        cls,
        name: str,
        title: Message,
        description: Message,
        defaults: Settings,
        textbook: Settings,
        tasks: frozenset[Task] = frozenset({Task.CLASSES}),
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
    def rebuilt(cls, method: Method, data: Dataset, settings: Any, arrays: Arrays) -> Self:
        return cls(method, settings, data, **restored_fields(cls, arrays))

    @classmethod
    def _fit(cls, method: Method, data: Dataset, settings: Settings, progress: Progress) -> Model:
        progress(0)
        if len(data.schema.classes) == 1 or not data.varies:
            return Guess(method, settings, data)
        _require_moderate_numbers(data)
        return cls.train(method, data, settings, progress)

    @classmethod
    def _restore(cls, method: Method, data: Dataset, settings: Settings, arrays: Arrays) -> Model:
        if not arrays:  # there was nothing to learn
            return Guess(method, settings, data)
        model = cls.rebuilt(method, data, settings, arrays)
        scores = model.scores(data.x[:, :1])
        if scores.shape != (max(len(model.classes), 1), 1) or np.isnan(scores).any():
            raise ValueError("The arrays do not fit the table.")
        return model

    def arrays(self) -> Arrays:
        return saved_arrays(self)

    def notes(self) -> list[Message]:
        return []

    def overlays(self) -> tuple[Mark, ...]:
        return ()

    @abstractmethod
    def scores(self, x: Floats) -> Floats:
        """Classes × cases. Their softmax is the probabilities."""

    @property
    def cases_at_a_time(self) -> int:
        return 2_000_000 // (len(self.data.x) + len(self.classes))

    def predict_encoded(self, x: Floats, progress: Progress = unwatched) -> Prediction:
        scores = self.in_blocks(self.scores, x, progress)
        probabilities = softmax(scores).T
        shown = probabilities if self.has_probabilities else scores.T
        return Prediction(first_best(scores).astype(np.intp), probabilities, shown)

    def in_blocks(
        self, work: Callable[[Floats], Floats], x: Floats, progress: Progress = unwatched
    ) -> Floats:
        parts = []
        for block in blocks_of(x.shape[1], self.cases_at_a_time):
            progress(block.start / max(x.shape[1], 1))
            parts.append(work(x[:, block]))
        return np.concatenate(parts, axis=-1)

    def predict_grid(self, plane: Plane, stage: int | None = None) -> Ints | Floats:
        return self._painted(plane, first_best)

    def grid_confidence(self, plane: Plane, stage: int | None = None) -> Floats:
        return self._painted(plane, lambda scores: softmax(scores).max(axis=0))

    def surfaces(self, plane: Plane) -> Floats:
        """Anything × ys × xs: what changes smoothly enough to be interpolated, and gives the scores."""
        scores = self.in_blocks(self.scores, plane.cases())
        return np.maximum(scores - scores.max(axis=0), -1e30).reshape(-1, *plane.shape)

    def scores_from(self, surfaces: Floats) -> Floats:
        return surfaces

    def jumps(self, place: int) -> Floats | None:
        """For a number that is cut into bands, their edges."""
        return None

    def _painted(self, plane: Plane, read: Callable[[Floats], NDArray[Any]]) -> Any:
        lattice = Lattice.over(plane, self.data.schema, self.KNOTS, self.jumps)
        bands = lattice.spread(self.surfaces(lattice.plane))
        return np.concatenate([read(self.scores_from(band)) for band in bands])

    @abstractmethod
    def training_steps(self) -> Steps: ...

    @abstractmethod
    def prediction_steps(self, case: Case) -> Steps: ...

    def _explain_training(self) -> Working:
        return Working.of(self.training_steps())

    def _explain_case(self, case: Table) -> Working:
        return Working.of(self.prediction_steps(Case(self, case, is_live=False)))

    def explain_as_formulas(self, case: Table) -> Working:
        return Working.of(self.prediction_steps(Case(self, case, is_live=True)))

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
        order = np.lexsort((-told, [not feature.is_number for feature in features], told < 1e-12))
        return [features[place].name for place in order]


@dataclass(frozen=True, eq=False, repr=False)
class SpaceModel(ScoringModel):
    """One that sees rows as points."""

    space: Space

    @classmethod
    def scaling_for(cls, settings: Any) -> str:
        return settings.scaling

    @classmethod
    def space_for(cls, data: Dataset, settings: Any) -> Space:
        return Space.of(data, cls.scaling_for(settings))

    @classmethod
    @abstractmethod
    def learn(cls, space: Space, data: Dataset, settings: Any, progress: Progress) -> Arrays:
        """Fit the model, and return its arrays by the keys under which they are saved."""

    @classmethod
    def train(cls, method: Method, data: Dataset, settings: Any, progress: Progress) -> Model:
        if not len(space := cls.space_for(data, settings)):
            return Guess(method, settings, data)
        arrays = cls.learn(space, data, settings, progress)
        return cls(method, settings, data, space, **restored_fields(cls, arrays))

    @classmethod
    def rebuilt(cls, method: Method, data: Dataset, settings: Any, arrays: Arrays) -> Self:
        if Space.is_saved_in(arrays):
            space = Space.restore(data.schema.features, cls.scaling_for(settings), arrays)
        else:  # format 1 did not save it
            space = cls.space_for(data, settings)
        return cls(method, settings, data, space, **restored_fields(cls, arrays))

    def arrays(self) -> Arrays:
        return {**super().arrays(), **self.space.arrays()}

    @cached_property
    def points(self) -> Floats:
        """Dimensions × training rows."""
        return self.space.points(self.data.x)


def _require_moderate_numbers(data: Dataset) -> None:
    sizes = np.fmax(np.fmax.reduce(data.x, axis=1), -np.fmin.reduce(data.x, axis=1))
    if (sizes > FARTHEST).any():
        raise DataError(
            message(
                "“{name}” holds a number that is too large to be squared.",
                name=data.schema.names[np.argmax(sizes > FARTHEST)],
            ),
            message("Correct it, or scale the column so that all its numbers lie within ±1e50."),
        )
