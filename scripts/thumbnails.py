"""Draws the examples' thumbnails. With no text and no background, they suit any language or theme."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from engine.models.base import Model
from engine.models.mixins import ranked_features, tree_diagram
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.decision_grid import DecisionGrid
from engine.working.diagram import TreeDiagram
from gui.panels.tree.layout import TreeLayout
from gui.shell.application import start_qt
from gui.shell.examples import EXAMPLES
from gui.theme.colours import class_colour, normalise_to_range, sequential_colour

_SIDE = 160  # pixels
_MARGIN = 14
_GREY = QColor("#8A8F94")
_MAX_POINTS = 160
_MAX_ROWS = 14
_MAX_COLUMNS = 8


def target_colour(data: Dataset, target: float, opacity: float = 1) -> QColor:
    """Return the colour of a class index or, in regression, of a target value."""
    if data.schema.classes:
        colour = class_colour(data.class_codes[int(target)])
    else:
        colour = sequential_colour(normalise_to_range(target, data.target_range))
    colour.setAlphaF(opacity)
    return colour


def paint_tree(painter: QPainter, data: Dataset, diagram: TreeDiagram) -> None:
    layout = TreeLayout(diagram.parent, 12)
    depths = layout.depths()
    centres = layout.x_positions(dict.fromkeys(depths, 30.0))
    to_pixel_x = partial(
        np.interp, xp=(min(centres.values()) - 1, max(centres.values()) + 1), fp=(_MARGIN, _SIDE - _MARGIN)
    )
    to_pixel_y = partial(np.interp, xp=(0, max(*depths.values(), 1)), fp=(_MARGIN, _SIDE - _MARGIN))
    positions = {
        node: QPointF(float(to_pixel_x(centres[node])), float(to_pixel_y(depth)))
        for node, depth in depths.items()
    }
    painter.setPen(QPen(_GREY, 2.5))
    for node in positions:
        if node != 0:  # the root has no parent
            painter.drawLine(positions[node], positions[diagram.parent[node]])
    painter.setPen(Qt.PenStyle.NoPen)
    for node, position in positions.items():
        target = diagram.label[node] if diagram.classes else diagram.value[node]
        painter.setBrush(target_colour(data, target) if diagram.is_leaf[node] else _GREY)
        radius = 9 if diagram.is_leaf[node] else 6
        painter.drawEllipse(position, radius, radius)


def paint_regions(painter: QPainter, model: Model, x_feature: int, y_feature: int) -> None:
    """Paint the model's decision regions over two features, with a sample of the rows on top."""
    data = model.data
    ranges = [
        (np.nanmin(values) - 0.1 * np.ptp(values), np.nanmax(values) + 0.1 * np.ptp(values))
        for values in data.x[[x_feature, y_feature]]
    ]
    xs, ys = (np.linspace(*axis_range, _SIDE) for axis_range in ranges)
    regions = model.predict_grid(DecisionGrid(x_feature, y_feature, xs, ys, np.nanmedian(data.x, axis=1)))
    for (y, x), target in np.ndenumerate(regions[::-1]):
        painter.fillRect(x, y, 1, 1, target_colour(data, float(target), 0.3))
    painter.setPen(Qt.PenStyle.NoPen)
    radius = 6 if len(data) < 30 else 2.8
    for row in range(0, len(data), 1 + len(data) // _MAX_POINTS):
        x, y = (
            float(np.interp(data.x[axis, row], axis_range, (0, _SIDE)))
            for axis, axis_range in zip((x_feature, y_feature), ranges, strict=True)
        )
        painter.setBrush(target_colour(data, data.y[row]))
        painter.drawEllipse(QPointF(x, _SIDE - y), radius, radius)


def paint_cells(painter: QPainter, data: Dataset) -> None:
    """Paint a heat map of the features that vary most, for a sample of the rows sorted by class."""
    ranks = np.unique(np.linspace(0, len(data) - 1, _MAX_ROWS).astype(int))
    rows = np.argsort(data.y, kind="stable")[ranks]
    features = np.sort(np.argsort(-np.nanstd(data.x, axis=1), kind="stable")[:_MAX_COLUMNS])
    x = np.nan_to_num(data.x[features][:, rows])
    x /= np.maximum(x.max(axis=1, keepdims=True), 1)
    width, height = _SIDE / len(x), _SIDE / len(rows)
    for (column, row), value in np.ndenumerate(x):
        cell = QRectF(column * width + 1, row * height + 1, width - 2, height - 2)
        painter.fillRect(cell, target_colour(data, data.y[rows[row]], 0.2 + 0.8 * float(value)))


def paint(painter: QPainter, model: Model, prefers_plot: bool) -> None:
    """Paint the model's tree, its decision regions or its table, whichever is the first to apply."""
    schema = model.data.schema
    ranked = map(schema.feature_names.index, ranked_features(model))
    axes = sorted(ranked, key=lambda axis: not schema.features[axis].is_numeric)[:2]
    has_continuous_axes = all(
        len(np.unique(model.data.x[axis])) > 2 and schema.features[axis].is_numeric for axis in axes
    )
    diagram = tree_diagram(model, with_cuts=True)
    if diagram and not prefers_plot:
        paint_tree(painter, model.data, diagram)
    elif (
        has_continuous_axes
        and len(schema.features) < 40
        and not schema.text_inputs
        and model.method.name != "rocchio"
    ):
        paint_regions(painter, model, *axes)
    else:
        paint_cells(painter, model.data)


def main() -> None:
    start_qt("offscreen")
    for example in EXAMPLES:
        project = example.build_project()
        image = QImage(_SIDE, _SIDE, QImage.Format.Format_ARGB32)
        image.fill(Qt.GlobalColor.transparent)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint(painter, project.fit(project.specs[0]), prefers_plot=example.table_name == "iris")
        image.save(str(example.thumbnail))


if __name__ == "__main__":
    main()
