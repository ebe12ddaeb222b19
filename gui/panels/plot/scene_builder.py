"""Building a scene from a request. This runs off the GUI thread."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray
from engine.data.column import ColumnRole
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import _
from engine.models.base import Model
from engine.models.mixins import is_estimator, model_overlays
from engine.progress import Progress
from engine.project.project import ModelSpec, Project
from engine.working.overlays import CurvesOverlay, Overlay, RowsOverlay
from gui.panels.plot.axes import Axis
from gui.panels.plot.cloud import PointCloud
from gui.panels.plot.held_values import held_values
from gui.panels.plot.points import StyledPoints
from gui.panels.plot.regions import RegionGrid, Regions, slice_plane
from gui.panels.plot.scene import Pane, Scene, SceneRequest
from gui.panels.plot.scene_cache import SceneCache
from gui.plotting.legend import LegendContents
from gui.plotting.view_transform import ViewRange
from gui.state.results import ModelCache, TrainingResult
from gui.theme.colours import Theme
from gui.theme.markers import MarkerStyle


class SceneBuilder:
    """Builds all of a scene but its regions, which depend on the view and are added by `with_regions`."""

    def __init__(
        self,
        request: SceneRequest,
        previous: Scene | None,
        cache: SceneCache,
        models: ModelCache,
        progress: Progress,
    ) -> None:
        self._request = request
        self._options = request.options
        self._previous = previous
        self._cache = cache
        self._models = models
        self._progress = progress
        self._project: Project = (
            cache.call(request.draft, request.project) if request.draft else request.project
        )
        self._table = self._project.table
        self._target = self._table.target
        model = request.chosen_outcome.model
        is_alone = len(request.outcomes) == 1 and not request.is_refitted
        if model and is_alone and not model.method.is_supervised and model.data.table is self._table:
            self._target = model.data.target  # the points take the colours of their scores

    def build(self) -> Scene:
        hidden = self._options.hidden_classes
        axes = (self._axis(0), self._axis(1))
        cloud = self._cache.call(PointCloud.build, *axes, self._target, hidden)
        recipes = [recipe for recipe in self._project.specs if recipe.id in self._request.outcomes]
        panes = [self._pane(recipe, cloud) for recipe in recipes] or [Pane(None, "", self._points(cloud))]
        looks = MarkerStyle.PLAIN
        for pane in panes:
            looks |= int(np.bitwise_or.reduce(pane.points.looks))
        legend = self._cache.call(LegendContents.from_target, self._target, hidden, looks)
        held = held_values(self._request, self._target, self._previous, self._cache)
        return Scene(self._request, self._table, axes, cloud, legend, held, tuple(panes))

    def _axis(self, dimension: int) -> Axis:
        column = self._table.column(self._options.columns[dimension])
        if self._request.draft and self._previous and self._previous.axes[dimension].name == column.name:
            # While the user drags, no category comes or goes.
            return self._cache.call(Axis, column, self._previous.axes[dimension].categories)
        return self._cache.call(Axis.from_column, column)

    def _pane(self, recipe: ModelSpec, cloud: PointCloud) -> Pane:
        request = self._request
        outcome = self._outcome(recipe)
        model = outcome.model
        target_name = self._target and self._target.name
        if model and recipe.method.is_supervised and model.data.schema.target != target_name:
            model = None
        shows_the_working = (
            recipe.id == request.chosen_recipe
            and model is request.outcomes[recipe.id].model
            and not outcome.is_stale
            and not request.draft
        )
        stage = request.stage if shows_the_working else None
        marks = request.step.overlays if shows_the_working and request.step else ()
        if model and not marks and self._options.shows_marks:
            marks = self._own_marks(model)
        predictions = None
        if model and self._has_the_rows_of(model):
            predictions = self._cache.get(("predictions", model), partial(_predict, model, self._progress))
        if predictions is not None and stage is None and self._options.marks_wrong_rows:
            points = self._points(cloud, model, predictions)
        else:
            points = self._points(cloud)
        title = self._project.model_name(recipe)
        if model and is_estimator(model):
            title = _("{label}: {value}", label=title, value=model.method.title)
        problem = None if model else outcome.error
        return Pane(recipe.id, title, points, model, predictions, problem, outcome.is_stale, stage, marks)

    def _outcome(self, recipe: ModelSpec) -> TrainingResult:
        """Return the session's model, or a preview if the plot shows a refit or an unfinished edit."""
        request = self._request
        is_edited = self._table is not request.project.table or recipe not in request.project.specs
        if request.is_refitted or is_edited:
            return self._preview(recipe)
        outcome = request.outcomes[recipe.id]
        if outcome.is_stale and self._previous and not self._previous.is_refitted:
            # After a drag, its last preview is nearer to the coming model than the one from before the drag.
            for pane in self._previous.panes:
                if pane.recipe_id == recipe.id and pane.model:
                    return replace(outcome, model=pane.model)
        return outcome

    def _preview(self, recipe: ModelSpec) -> TrainingResult:
        project = self._project
        if self._request.is_refitted:
            table = self._cache.call(_with_only_inputs, self._table, self._options.columns)
            project = replace(project, table=table)
            recipe = replace(recipe, settings=recipe.settings.without_records())
        try:
            return TrainingResult(self._models.preview(project, recipe, self._progress))
        except DataError as problem:
            self._progress(1)  # a cancelled job ends here
            return TrainingResult(error=problem)

    def _has_the_rows_of(self, model: Model) -> bool:
        return model.data.table.row_ids is self._table.row_ids

    def _own_marks(self, model: Model) -> tuple[Overlay, ...]:
        marks = self._cache.get(("marks", model), lambda: model_overlays(model))
        return tuple(
            mark for mark in marks if self._has_the_rows_of(model) or not isinstance(mark, RowsOverlay)
        )

    def _points(
        self, cloud: PointCloud, model: Model | None = None, predictions: NDArray[Any] | None = None
    ) -> StyledPoints:
        """Return the points with their looks. If a model is given, the rows it gets wrong are marked."""
        table = self._table
        target = self._target
        step = self._request.highlighted_step
        selected = self._request.selected_rows
        if table.row_ids is not self._request.project.table.row_ids:
            selected = selected[:0]

        def style() -> StyledPoints:
            looks = np.zeros(len(table), np.uint8)
            if target is table.target:
                looks[self._project.test_rows()] |= MarkerStyle.TEST.value
            if model and model.classes and target and cloud.has_classes:
                looks[(predictions != target.values) & ~target.is_missing] |= MarkerStyle.MISCLASSIFIED.value
            if step:
                looks[np.delete(np.arange(len(table)), step.rows)] |= MarkerStyle.FADED.value
            looks[selected[selected < len(table)]] |= MarkerStyle.SELECTED.value
            return StyledPoints.build(cloud, looks)

        return self._cache.get((cloud, model, step, self._project.training_key, selected.tobytes()), style)


def with_regions(
    scene: Scene,
    spans: ViewRange,
    size: tuple[float, float],
    pixel_ratio: float,
    theme: Theme,
    cache: SceneCache,
) -> Scene:
    """Return the scene with regions and curves for a view whose panes have this `size` in pixels."""
    is_shaded = scene.request.options.is_shaded
    grid = RegionGrid(scene.axes, tuple(scene.held.items()), spans, size, pixel_ratio, theme, is_shaded)

    def complete(pane: Pane) -> Pane:
        if pane.model is None or scene.has_a_text_axis:
            return pane
        has_handles = pane.stage is None and scene.request.draft is None and not scene.is_refitted
        regions = cache.call(Regions.compute, pane.model, grid, pane.stage, has_handles)
        curves = tuple(mark for mark in pane.marks if isinstance(mark, CurvesOverlay))
        return replace(pane, regions=regions, traced=cache.call(_trace, curves, pane.model, grid))

    return replace(scene, panes=tuple(map(complete, scene.panes)))


def _trace(
    curves: tuple[CurvesOverlay, ...], model: Model, grid: RegionGrid
) -> tuple[tuple[CurvesOverlay, FloatArray], ...]:
    if not curves or not all(axis.is_numeric for axis in grid.axes):
        return ()
    xs, ys = map(np.array, grid.spans)
    plane = slice_plane(model.data.schema, grid.axes, dict(grid.held), xs, ys)
    traced = ((curve, curve.compute_segments(plane)) for curve in curves)
    return tuple((curve, segments) for curve, segments in traced if len(segments))


def _with_only_inputs(table: Table, names: tuple[str, ...]) -> Table:
    for column in table.columns:
        is_wanted = column.name in names
        if column.role is not ColumnRole.TARGET and is_wanted != (column.role is ColumnRole.INPUT):
            table = table.with_role(column.name, ColumnRole.INPUT if is_wanted else ColumnRole.IGNORED)
    return table


def _predict(model: Model, progress: Progress) -> NDArray[Any]:
    """Return an index among the target's labels, or a number, for every row of the model's table."""
    data = model.data
    x = data.x if len(data) == len(data.table) else data.schema.encode(data.table)
    predictions = model.predict_encoded(x, progress).labels
    return np.array(data.class_codes)[predictions] if model.classes else predictions
