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

_SIDE, _MARGIN = 160, 14
_GREY = QColor("#8A8F94")
_MOST_POINTS, _MOST_CELLS = 160, 14


def colour_of(data: Dataset, answer: float, opacity: float = 1) -> QColor:
    is_class = bool(data.schema.classes)
    colour = (
        class_colour(data.class_codes[int(answer)])
        if is_class
        else sequential_colour(normalise_to_range(answer, data.target_range))
    )
    colour.setAlphaF(opacity)
    return colour


def paint_tree(painter: QPainter, data: Dataset, diagram: TreeDiagram) -> None:
    layout = TreeLayout(diagram.parent, 12)
    depths = layout.depths()
    centres = layout.x_positions(dict.fromkeys(depths, 30.0))
    across = partial(
        np.interp, xp=(min(centres.values()) - 1, max(centres.values()) + 1), fp=(_MARGIN, _SIDE - _MARGIN)
    )
    down = partial(np.interp, xp=(0, max(*depths.values(), 1)), fp=(_MARGIN, _SIDE - _MARGIN))
    places = {
        node: QPointF(float(across(centres[node])), float(down(depth))) for node, depth in depths.items()
    }
    painter.setPen(QPen(_GREY, 2.5))
    for node in filter(None, places):
        painter.drawLine(places[node], places[diagram.parent[node]])
    painter.setPen(Qt.PenStyle.NoPen)
    for node, place in places.items():
        answer = diagram.label[node] if diagram.classes else diagram.value[node]
        painter.setBrush(colour_of(data, answer) if diagram.is_leaf[node] else _GREY)
        painter.drawEllipse(place, *[9 if diagram.is_leaf[node] else 6] * 2)


def paint_regions(painter: QPainter, model: Model, across: int, up: int) -> None:
    data = model.data
    spans = [
        (np.nanmin(line) - 0.1 * np.ptp(line), np.nanmax(line) + 0.1 * np.ptp(line))
        for line in data.x[[across, up]]
    ]
    xs, ys = (np.linspace(*span, _SIDE) for span in spans)
    regions = model.predict_grid(DecisionGrid(across, up, xs, ys, np.nanmedian(data.x, axis=1)))
    for (y, x), answer in np.ndenumerate(regions[::-1]):
        painter.fillRect(x, y, 1, 1, colour_of(data, float(answer), 0.3))
    painter.setPen(Qt.PenStyle.NoPen)
    for row in range(0, len(data), 1 + len(data) // _MOST_POINTS):
        x, y = (
            float(np.interp(data.x[axis, row], span, (0, _SIDE)))
            for axis, span in zip((across, up), spans, strict=True)
        )
        painter.setBrush(colour_of(data, data.y[row]))
        painter.drawEllipse(QPointF(x, _SIDE - y), *[6 if len(data) < 30 else 2.8] * 2)


def paint_cells(painter: QPainter, data: Dataset) -> None:
    """Some of the table, sorted by class."""
    rows = np.argsort(data.y, kind="stable")[
        np.unique(np.linspace(0, len(data) - 1, _MOST_CELLS).astype(int))
    ]
    x = np.nan_to_num(data.x[np.sort(np.argsort(-np.nanstd(data.x, axis=1), kind="stable")[:8])][:, rows])
    x /= np.maximum(x.max(axis=1, keepdims=True), 1)
    width, height = _SIDE / len(x), _SIDE / len(rows)
    for (column, line), value in np.ndenumerate(x):
        cell = QRectF(column * width + 1, line * height + 1, width - 2, height - 2)
        painter.fillRect(cell, colour_of(data, data.y[rows[line]], 0.2 + 0.8 * float(value)))


def paint(painter: QPainter, model: Model, prefers_a_plot: bool) -> None:
    schema = model.data.schema
    leading = map(schema.feature_names.index, ranked_features(model))
    axes = sorted(leading, key=lambda axis: not schema.features[axis].is_numeric)[:2]
    has_a_plane = all(
        len(np.unique(model.data.x[axis])) > 2 and schema.features[axis].is_numeric for axis in axes
    )
    if (diagram := tree_diagram(model, with_cuts=True)) and not prefers_a_plot:
        paint_tree(painter, model.data, diagram)
    elif (
        has_a_plane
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
            paint(painter, project.fit(project.specs[0]), prefers_a_plot=example.table_name == "iris")
        image.save(str(example.thumbnail))


if __name__ == "__main__":
    main()
