"""Keeps a trained and tested model for each of the project's recipes, retraining whenever one changes."""

import threading
import time
from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal

from engine.errors import DataError
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.model_selection import ValidationCurve
from engine.messages import Message, _, message
from engine.models.base import Model
from engine.progress import Progress
from engine.project.fitted import FittedProject
from engine.project.project import ModelSpec, Project
from engine.working.chart import Chart
from gui.state.document import Document
from gui.state.jobs import JobRunner

_MOST_CELLS_REMEMBERED = 20_000_000  # each model holds its training rows
_MOST_MODELS_REMEMBERED = 32
_CELLS_PER_ROW_AND_ESTIMATOR = 4  # a full tree has a node of 16 numbers for about every fourth row
# With a large table, training waits a moment: the edit is painted first, and the next may be on its way.
_MOST_ROWS_TRAINED_AT_ONCE, _PAUSE = 10_000, 0.1


class SlowTrainingError(DataError):
    """A training so slow that it starts only when the user asks for it."""

    def __init__(self, warning: Message) -> None:
        super().__init__(
            warning, message("Press “Train” in the Models panel to start. You can cancel it at any time.")
        )


@dataclass(frozen=True)
class TrainingResult:
    model: Model | None = None
    evaluation: Evaluation | None = None
    error: DataError | None = None
    is_stale: bool = False  # the model is from before the last change; a new one is on its way

    @property
    def is_ready(self) -> bool:
        return self.evaluation is not None and not self.is_stale

    @property
    def is_unsupervised(self) -> bool:
        return self.model is not None and not self.model.method.is_supervised


class ModelCache:
    """The fitted models, by all that they depend on, so that neither undo nor the plot need fit one again.

    The plot previews a new model at each step of a drag. Only the latest preview of each recipe is kept,
    so that a drag does not push out the models that undo will want.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._recent: OrderedDict[Hashable, Model] = OrderedDict()
        self._previews: dict[int, tuple[Hashable, Model]] = {}

    def get(self, inputs: Hashable) -> Model | None:
        with self._lock:
            return self._recent.get(inputs) or dict(self._previews.values()).get(inputs)

    def put(self, inputs: Hashable, model: Model) -> None:
        with self._lock:
            self._recent[inputs] = model
            self._recent.move_to_end(inputs)

    def trim(self, newest: Model) -> None:
        """Drop the oldest models, until those left would fit in memory if all were as large as `newest`."""
        estimators = newest.ensemble.n_estimators if newest.ensemble else 1
        cells = newest.data.x.size + _CELLS_PER_ROW_AND_ESTIMATOR * len(newest.data) * estimators
        with self._lock:
            while len(self._recent) > min(_MOST_MODELS_REMEMBERED, 1 + _MOST_CELLS_REMEMBERED // cells):
                self._recent.popitem(last=False)

    def preview(self, project: Project, recipe: ModelSpec, progress: Progress) -> Model:
        """Return the model of a project that is not the document's, fitting it on this thread if need be."""
        inputs = _inputs(project, recipe)
        model = self.get(inputs) or fit_if_quick(project, recipe, progress)
        with self._lock:
            self._previews[recipe.id] = (inputs, model)
        return model

    def drop_preview(self, recipe_id: int) -> None:
        with self._lock:
            self._previews.pop(recipe_id, None)


class ResultStore(QObject):
    changed = Signal()

    def __init__(self, document: Document, jobs: JobRunner) -> None:
        super().__init__(document)
        self._document, self._jobs = document, jobs
        self._outcomes: dict[int, TrainingResult] = {}
        self._wanted: dict[int, Hashable] = {}
        self.models = ModelCache()
        # The learning curves and sweeps that the user has asked for, for the report too.
        self.model_selection_cache: WeakKeyDictionary[Model, dict[str, Chart | ValidationCurve]] = (
            WeakKeyDictionary()
        )
        document.opened.connect(self._forget)
        document.changed.connect(self._catch_up)

    def result_for(self, id: int | None) -> TrainingResult:
        return self._outcomes.get(id or 0, TrainingResult())

    def fitted_project(self) -> FittedProject:
        """The project with those of its models that are up to date."""
        fresh = {id: o.model for id, o in self._outcomes.items() if o.model and not o.is_stale}
        return FittedProject(self._document.project, fresh)

    def evaluations(self) -> dict[str, Evaluation]:
        """Of the models that are up to date, by name."""
        project = self._document.project
        outcomes = ((project.model_name(recipe), self.result_for(recipe.id)) for recipe in project.specs)
        return {name: each.evaluation for name, each in outcomes if each.evaluation and not each.is_stale}

    def train_anyway(self, id: int | None) -> None:
        if recipe := self._document.project.find_spec(id):
            self._train(recipe, _inputs(self._document.project, recipe), is_patient=True)
            self.changed.emit()

    def _forget(self) -> None:
        for id in list(self._outcomes):
            self._drop(id)
        project, saved = self._document.project, self._document.saved_models
        self.models = ModelCache()
        for recipe in project.specs:
            if recipe.id in saved:
                self.models.put(_inputs(project, recipe), saved[recipe.id])

    def _drop(self, id: int) -> None:
        self._jobs.discard(("model", id))
        self._outcomes.pop(id)
        self._wanted.pop(id, None)
        self.models.drop_preview(id)

    def _catch_up(self) -> None:
        project = self._document.project
        for id in set(self._outcomes) - {recipe.id for recipe in project.specs}:
            self._drop(id)
        for recipe in project.specs:
            inputs = _inputs(project, recipe)
            if self._wanted.get(recipe.id) != (wanted := (inputs, project.scheme, project.test_table)):
                self._wanted[recipe.id] = wanted
                self._train(recipe, inputs)
        self.changed.emit()

    def _train(self, recipe: ModelSpec, inputs: Hashable, is_patient: bool = False) -> None:
        if (model := self.models.get(inputs)) is not None:
            self._trained(recipe, inputs, model)
            return
        self._outcomes[recipe.id] = replace(self.result_for(recipe.id), error=None, is_stale=True)
        self._jobs.start(
            ("model", recipe.id),
            partial(Project.fit if is_patient else _fitted, self._document.project, recipe),
            partial(self._trained, recipe, inputs),
            lambda problem: self._set(recipe, TrainingResult(error=problem)),
            _("Training {model}…", model=recipe.method.title),
        )

    def _trained(self, recipe: ModelSpec, inputs: Hashable, model: Model) -> None:
        self.models.put(inputs, model)
        self.models.trim(model)
        self._jobs.start(
            ("model", recipe.id),
            partial(self._document.project.evaluate_model, model),
            lambda evaluation: self._set(recipe, TrainingResult(model, evaluation)),
            lambda problem: self._set(recipe, TrainingResult(model, error=problem)),
            _("Testing {model}…", model=recipe.method.title),
        )
        self._set(recipe, TrainingResult(model))

    def _set(self, recipe: ModelSpec, outcome: TrainingResult) -> None:
        self._outcomes[recipe.id] = outcome
        self.changed.emit()


def _inputs(project: Project, recipe: ModelSpec) -> Hashable:
    """All that a fitted model depends on."""
    return project.training_key, recipe.method_name, recipe.settings


def _fitted(project: Project, recipe: ModelSpec, progress: Progress) -> Model:
    if len(project.table) > _MOST_ROWS_TRAINED_AT_ONCE:
        time.sleep(_PAUSE)
        progress(0)
    return fit_if_quick(project, recipe, progress)


def fit_if_quick(project: Project, recipe: ModelSpec, progress: Progress) -> Model:
    data, method = project.build_dataset(recipe), recipe.method
    if not method.data_error(data.table) and (warning := method.slow_training_warning(data, recipe.settings)):
        raise SlowTrainingError(warning)
    return method.fit(data, recipe.settings, progress)
