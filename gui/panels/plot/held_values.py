"""The values at which a slice holds the inputs that are on no axis."""

from collections.abc import Mapping

import numpy as np

from engine.data.column import Column, ColumnRole
from engine.models.base import Model
from engine.preprocessing.decision_grid import typical_values, values_in_row
from engine.preprocessing.schema import InputValue
from gui.panels.plot.scene import Scene, SceneRequest
from gui.panels.plot.scene_cache import SceneCache

_N_CANDIDATE_SLICES = 20
_N_SCORING_ROWS = 200
_MIN_IMPROVEMENT = 0.08  # in the share of rows on which a slice agrees with the whole model


def held_values(
    request: SceneRequest, target: Column | None, previous: Scene | None, cache: SceneCache
) -> Mapping[str, InputValue]:
    """Return a value for every input. Each source below overrides those before it."""
    options = request.options
    inputs = _inputs(request)
    model = None if request.chosen_outcome.is_stale else request.chosen_outcome.model
    held = dict(cache.call(typical_values, inputs))

    # The key leaves the model out, so that the slice stays where it is through edits.
    key = ("slice", options.columns, tuple(held), request.chosen_recipe, target and target.name)
    if model is not None or key in cache:
        held |= cache.get(key, lambda: _better_slice(model, options.columns, held) if model else {})
    if request.draft and previous:
        return previous.held

    step = request.highlighted_step
    if step and step.node and len(step.rows):  # the slice then passes through the step's node
        held |= cache.get(("node", inputs, step), lambda: typical_values(inputs, step.rows))
    if model and not model.tree and request.explained_row is not None:
        held |= values_in_row(inputs, request.explained_row)
    rows = request.selected_rows
    if options.follows_row and len(rows) == 1 and rows[0] < len(request.project.table):
        held |= values_in_row(inputs, int(rows[0]))
    chosen = {**options.held, **(request.query or {})}
    return {name: chosen.get(name, value) for name, value in held.items()}


def _inputs(request: SceneRequest) -> tuple[Column, ...]:
    table = request.project.table
    inputs = tuple(table.columns_with_role(ColumnRole.INPUT))
    model = request.chosen_outcome.model
    is_unsupervised = model is not None and not model.method.is_supervised
    if model and is_unsupervised and table.target and table.target.name in model.data.schema.input_names:
        return (*inputs, table.target)
    return inputs


def _better_slice(
    model: Model, on_axes: tuple[str, ...], typical: Mapping[str, InputValue]
) -> dict[str, InputValue]:
    """Return a training row's values if the slice through it shows clearly more of the model, else none."""
    data = model.data
    features = data.schema.features
    if not model.classes or data.schema.text_inputs:
        return {}
    x = data.x[:, :: max(1, len(data) // _N_SCORING_ROWS)]
    candidates = np.linspace(0, len(data) - 1, _N_CANDIDATE_SLICES).astype(np.intp)
    slices = np.column_stack([data.schema.encode_case(typical), data.x[:, candidates]])
    is_on_an_axis = np.array([feature.name in on_axes for feature in features])[:, None, None]
    cases = np.where(is_on_an_axis, x[:, None, :], slices[:, :, None]).reshape(len(features), -1)
    agreement = (
        model.predict_encoded(cases).labels.reshape(slices.shape[1], -1) == model.predict_encoded(x).labels
    ).mean(axis=1)
    if agreement.max() < agreement[0] + _MIN_IMPROVEMENT:
        return {}
    row = int(data.rows[candidates[agreement.argmax() - 1]])
    return values_in_row(data.table.columns_with_role(ColumnRole.INPUT), row)
