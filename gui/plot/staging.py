"""Working a scene out from a request. This runs off the GUI thread."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Floats, Ints
from engine.errors import DataError
from engine.features.plane import typical_values, values_in_row
from engine.features.schema import Value
from engine.messages import _
from engine.methods.model import Model
from engine.progress import Progress
from engine.project.project import Recipe
from engine.table.column import Role
from engine.working.marks import Lines, Rings
from engine.working.step import Step
from gui.frame import Frame
from gui.legend import Key
from gui.markers import Look
from gui.plot.axes import Axis
from gui.plot.cloud import Cloud
from gui.plot.points import Points
from gui.plot.regions import Regions, plane_of
from gui.plot.scene import Pane, Request, Scene
from gui.results import Outcome, fitted_if_quick
from gui.theme import Theme

T = TypeVar("T")
_SLICES_TRIED, _ROWS_JUDGING_A_SLICE, _CLEARLY_MORE = 20, 200, 0.08


class Memory:
    """What one scene worked out, for the next to use again. What a scene does not ask for is let go."""

    def __init__(self, before: "Memory | None" = None) -> None:
        self._old: dict[Hashable, Any] = before._kept if before else {}
        self._kept: dict[Hashable, Any] = {}

    def of(self, key: Hashable, work: Callable[[], T]) -> T:
        if key not in self._kept:
            self._kept[key] = self._old[key] if key in self._old else work()
        found: T = self._kept[key]
        return found

    def has(self, key: Hashable) -> bool:
        return key in self._old

    def let_go(self) -> None:
        self._old = {}


def scene_for(request: Request, before: Scene | None, memory: Memory, progress: Progress) -> Scene:
    """Without regions, which depend on the view."""
    return _Builder(request, before, memory, progress).scene()


def with_regions(scene: Scene, frame: Frame, density: float, theme: Theme, memory: Memory) -> Scene:
    is_shaded, size = scene.request.options.is_shaded, frame.rect.size().toTuple()
    view = (scene.axes, tuple(scene.held.items()), frame.spans, size, density, theme, is_shaded)

    def painted(pane: Pane) -> Pane:
        if pane.model is None or scene.has_a_text_axis:
            return pane
        is_movable = pane.stage is None and scene.request.draft is None and not scene.is_refitted
        paint = partial(
            Regions.of,
            pane.model,
            scene.axes,
            scene.held,
            frame,
            density,
            theme,
            is_shaded,
            pane.stage,
            is_movable,
        )
        regions = memory.of((pane.model, pane.stage, is_movable, view), paint)
        lines = tuple(mark for mark in pane.marks if isinstance(mark, Lines))
        trace = partial(_traced, lines, pane.model, scene, frame)
        return replace(pane, regions=regions, traced=memory.of((lines, view), trace) if lines else ())

    return replace(scene, panes=tuple(map(painted, scene.panes)))


def _traced(
    lines: tuple[Lines, ...], model: Model, scene: Scene, frame: Frame
) -> tuple[tuple[Lines, Floats], ...]:
    if not all(axis.is_number for axis in scene.axes):
        return ()
    across, up = map(np.array, frame.spans)
    plane = plane_of(model.data.schema, scene.axes, scene.held, across, up)
    return tuple((mark, pieces) for mark in lines if len(pieces := mark.trace(plane)))


class _Builder:
    def __init__(self, request: Request, before: Scene | None, memory: Memory, progress: Progress) -> None:
        self._request, self._before, self._memory, self._progress = request, before, memory, progress
        self._options, draft = request.options, request.draft
        self._project = (
            memory.of((request.project, draft), partial(draft, request.project)) if draft else request.project
        )
        self._table, self._target = self._project.table, self._project.table.target
        model = self._chosen_outcome.model
        is_alone = len(request.outcomes) == 1 and not request.is_refitted
        if model and is_alone and not model.method.needs_a_target and model.data.table is self._table:
            self._target = model.data.target  # the points take the colours of their scores

    def scene(self) -> Scene:
        request, target, remembered, hidden = (
            self._request,
            self._target,
            self._memory.of,
            self._options.hidden,
        )
        across, up = map(self._axis, (0, 1))
        cloud = remembered((across, up, target, hidden), partial(Cloud.of, across, up, target, hidden))
        recipes = [recipe for recipe in self._project.recipes if recipe.id in request.outcomes]
        panes = [self._pane(recipe, cloud) for recipe in recipes] or [Pane(None, "", self._points(cloud))]
        looks = Look(int(np.bitwise_or.reduce([np.bitwise_or.reduce(pane.points.looks) for pane in panes])))
        key = remembered((target, hidden, looks), partial(Key.of, target, hidden, looks))
        return Scene(request, self._table, (across, up), cloud, key, self._held(), tuple(panes))

    def _axis(self, side: int) -> Axis:
        """While the user drags, no category comes or goes."""
        column = self._table.column(self._options.names[side])
        if self._request.draft and self._before and self._before.axes[side].name == column.name:
            return self._memory.of(column, partial(Axis, column, self._before.axes[side].names))
        return self._memory.of((Axis, column), partial(Axis.of, column))

    def _held(self) -> Mapping[str, Value]:
        request, table, remembered = self._request, self._request.project.table, self._memory.of
        inputs, step, outcome = tuple(table.with_role_of(Role.INPUT)), self._step, self._chosen_outcome
        if outcome.needs_no_test and table.target:  # which it may take for an input
            inputs += (table.target,) * (
                outcome.model is not None and table.target.name in outcome.model.data.schema.input_names
            )
        held, model = (
            dict(remembered(inputs, partial(typical_values, inputs))),
            None if outcome.is_stale else outcome.model,
        )
        purpose = (
            self._options.names,
            tuple(held),
            request.chosen_recipe,
            self._target and self._target.name,
        )
        if model is not None or self._memory.has(purpose):  # once found, they stay through edits
            held |= remembered(
                purpose, lambda: _telling_values(model, self._options.names, held) if model else {}
            )
        if request.draft and self._before:
            return self._before.held
        if step and step.node and len(step.rows):  # the slice then passes through the step's node
            held |= remembered((inputs, step), partial(typical_values, inputs, step.rows))
        if model and not model.method.grows_a_tree and request.explained_row is not None:
            held |= values_in_row(inputs, request.explained_row)
        if self._options.follows_row and len(rows := request.chosen_rows) == 1 and rows[0] < len(table):
            held |= values_in_row(inputs, int(rows[0]))
        wished = {**self._options.held, **(request.query or {})}
        return {name: wished.get(name, value) for name, value in held.items()}

    @property
    def _chosen_outcome(self) -> Outcome:
        return self._request.outcomes.get(self._request.chosen_recipe or 0, Outcome())

    @property
    def _step(self) -> Step | None:
        """The one whose rows stand out, if they are rows of this table."""
        request, outcome = self._request, self._chosen_outcome
        is_current = not outcome.is_stale and request.query is None and request.draft is None
        return request.step if is_current and request.step and request.step.has_rows else None

    def _pane(self, recipe: Recipe, cloud: Cloud) -> Pane:
        request, options, outcome = self._request, self._options, self._request.outcomes[recipe.id]
        model, problem, is_stale = outcome.model, outcome.problem, outcome.is_stale
        is_refitted = request.is_refitted
        if is_refitted or (request.draft and not self._is_as_saved(recipe)):
            (model, problem), is_stale = self._fitted(recipe, is_refitted), False
        elif is_stale:
            model = self._last_seen(recipe) or model
        is_of_another_target = model and model.data.schema.target != (self._target and self._target.name)
        if is_of_another_target and recipe.method.needs_a_target:
            model = None
        is_own = (
            recipe.id == request.chosen_recipe
            and model is outcome.model
            and not is_stale
            and not request.draft
        )
        stage, marks = (request.stage, request.step.marks if request.step else ()) if is_own else (None, ())
        is_of_these_rows = model is not None and model.data.table.row_ids is self._table.row_ids
        if model and not marks and options.shows_marks:
            marks = self._memory.of(("marks", model), model.marks)
            marks = tuple(mark for mark in marks if is_of_these_rows or not isinstance(mark, Rings))
        answers = (
            self._memory.of(model, partial(_answers, model, self._progress))
            if model and is_of_these_rows
            else None
        )
        judged = model if answers is not None and stage is None and options.marks_wrong_rows else None
        points = self._points(cloud, judged, answers)
        problem, title = None if model else problem, self._project.name_of(recipe)
        if model and model.is_a_member:
            title = _("{label}: {value}", label=title, value=model.method.title)
        return Pane(recipe.id, title, points, model, answers, problem, is_stale, stage, marks)

    def _is_as_saved(self, recipe: Recipe) -> bool:
        return self._table is self._request.project.table and recipe in self._request.project.recipes

    def _last_seen(self, recipe: Recipe) -> Model | None:
        """After a drag, this is nearer to the model that is on its way than the one from before it."""
        if self._before is None or self._before.is_refitted:
            return None
        return next((pane.model for pane in self._before.panes if pane.recipe_id == recipe.id), None)

    def _fitted(self, recipe: Recipe, on_the_axes: bool) -> tuple[Model | None, DataError | None]:
        settings, names = (
            recipe.settings.without_records() if on_the_axes else recipe.settings,
            self._options.names,
        )

        def fit() -> tuple[Model | None, DataError | None]:
            table = self._table
            for column in table.columns if on_the_axes else ():
                if column.role is not Role.TARGET and (column.name in names) != (column.role is Role.INPUT):
                    table = table.with_role(column.name, Role.INPUT if column.name in names else Role.IGNORED)
            try:
                return fitted_if_quick(
                    replace(self._project, table=table), replace(recipe, settings=settings), self._progress
                ), None
            except DataError as problem:
                self._progress(1)  # a cancelled job ends here
                return None, problem

        project = self._project
        key = (
            project.training_key,
            recipe.method_name,
            settings,
            on_the_axes and names,
        )
        return self._memory.of(key, fit)

    def _points(
        self, cloud: Cloud, judged: Model | None = None, answers: NDArray[Any] | None = None
    ) -> Points:
        table, target, step = self._table, self._target, self._step
        chosen = (
            self._request.chosen_rows
            if table.row_ids is self._request.project.table.row_ids
            else np.empty(0, np.intp)
        )
        has_classes = target is None or not target.kind.is_ordered

        def styled() -> Points:
            looks = np.zeros(len(table), np.uint8)

            def give(look: Look, rows: Flags | Ints) -> None:
                looks[rows] |= np.uint8(look)

            if target is table.target:
                give(Look.TEST, self._project.test_rows())
            if judged and judged.classes and target and has_classes:
                give(Look.WRONG, (answers != target.values) & ~target.gaps)
            if step:
                give(Look.FADED, np.delete(np.arange(len(table)), step.rows))
            give(Look.CHOSEN, chosen[chosen < len(table)])
            return Points.of(cloud, has_classes, looks)

        return self._memory.of((cloud, judged, step, self._project.training_key, chosen.tobytes()), styled)


def _answers(model: Model, progress: Progress) -> NDArray[Any]:
    data = model.data
    x = data.x if len(data) == len(data.table) else data.schema.encode(data.table)
    answers = model.answers(x, progress)
    return np.array(data.class_places)[answers] if model.classes else answers


def _telling_values(model: Model, on_axes: tuple[str, ...], typical: Mapping[str, Value]) -> dict[str, Value]:
    """Those of a training row, if the slice through it shows clearly more of the model's answers."""
    data, features = model.data, model.data.schema.features
    if not model.classes or data.schema.texts:
        return {}
    x = data.x[:, :: max(1, len(data) // _ROWS_JUDGING_A_SLICE)]
    tried = np.linspace(0, len(data) - 1, _SLICES_TRIED).astype(np.intp)
    slices = np.column_stack([data.schema.encode_case(typical), data.x[:, tried]])
    is_on_an_axis = np.array([feature.name in on_axes for feature in features])[:, None, None]
    cases = np.where(is_on_an_axis, x[:, None, :], slices[:, :, None]).reshape(len(features), -1)
    agreement = (model.decide(cases).reshape(slices.shape[1], -1) == model.decide(x)).mean(axis=1)
    if agreement.max() < agreement[0] + _CLEARLY_MORE:
        return {}
    row = int(data.rows[tried[agreement.argmax() - 1]])
    return values_in_row(data.table.with_role_of(Role.INPUT), row)
