"""Many points as one image of dots, which is far quicker than painting each."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage

from engine.arrays import FloatArray, IntArray
from gui.panels.plot.palette import PALETTE_SIZE, palette
from gui.panels.plot.points import DOT_STYLES, StyledPoints
from gui.plotting.view_transform import ViewTransform
from gui.theme.colours import Theme
from gui.theme.markers import MarkerStyle

_MAX_ROUND_DOTS = 30_000
_MIN_DIAMETER = 2.5  # pixels
_MAX_DIAMETER = 4.5
_MAX_FINELY_SAMPLED_AREA = 400_000  # pixels; a larger plot is supersampled twice rather than three times
_BLOCK_SIZE = 1 << 15  # blocks of this many points stay in the processor's cache
_FIRST_SELECTED_CODE = 1 + (PALETTE_SIZE + 1) * DOT_STYLES.index(MarkerStyle.SELECTED)

DotCodes = NDArray[np.uint8]


def dot_image(points: StyledPoints, transform: ViewTransform, theme: Theme, pixel_ratio: float) -> QImage:
    """Return a transparent image of the dots, to be drawn over the whole of `transform.rect`."""
    colours = _colour_table(theme, points.cloud.has_classes)
    visible = points.visible(transform, _MAX_ROUND_DOTS)
    if visible is None:
        return _to_image(_fine_dots(points, transform), colours)
    is_small = transform.rect.width() * transform.rect.height() <= _MAX_FINELY_SAMPLED_AREA
    scale = max(3 if is_small else 2, math.ceil(pixel_ratio))
    supersampled = _to_image(_round_dots(points, visible, transform, scale), colours)
    size = (transform.rect.size() * pixel_ratio).toSize()
    return supersampled.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)


def _round_dots(points: StyledPoints, visible: IntArray, transform: ViewTransform, scale: int) -> DotCodes:
    """Return discs on a grid of shape (height, width), with `scale` cells to a pixel each way."""
    area_per_point = transform.rect.width() * transform.rect.height() / max(len(visible), 1)
    radius = scale * np.clip(0.6 * math.sqrt(area_per_point), _MIN_DIAMETER, _MAX_DIAMETER) / 2
    half_width = math.ceil(radius)
    dy, dx = np.mgrid[-half_width:half_width, -half_width:half_width]
    is_in_disc = np.hypot(dx + 0.5, dy + 0.5) <= radius
    dx = dx[is_in_disc]
    dy = dy[is_in_disc]

    border = 2 * half_width  # the discs of points outside the view fall wholly into this border
    width = round(transform.rect.width() * scale) + 2 * border
    height = round(transform.rect.height() * scale) + 2 * border
    x, y = transform.to_pixels(points.x[visible], points.y[visible])
    columns = np.clip(np.rint((x - transform.rect.left()) * scale) + border, half_width, width - half_width)
    rows = np.clip(np.rint((y - transform.rect.top()) * scale) + border, half_width, height - half_width)
    cells = (rows * width + columns).astype(np.intp)[:, None] + (dy * width + dx)

    starts, sweeps = points.cloud.sectors(points.cloud_indices[visible])
    shared = np.flatnonzero(sweeps < 1)
    angles = np.arctan2(dy + 0.5, dx + 0.5) / math.tau  # in turns
    is_in_sector = (angles - starts[shared, None]) % 1 <= sweeps[shared, None]
    cells[shared] *= is_in_sector  # cell 0 lies in the border

    grid = np.zeros((height, width), np.uint8)
    grid.ravel()[cells.ravel()] = points.dot_codes[visible].repeat(len(dx))
    return grid[border:-border, border:-border]


def _fine_dots(points: StyledPoints, transform: ViewTransform) -> DotCodes:
    """Return dots of 2 × 2 pixels on a grid of shape (height, width), with one cell to a pixel."""
    (left, _right), (_bottom, top) = transform.view_range
    x_step, y_step = transform.pixel_size
    # A cell stands for a corner between pixels. Points outside the view fall on a border around those.
    width = round(transform.rect.width()) + 3
    height = round(transform.rect.height()) + 3
    grid = np.zeros((height, width), np.uint8)
    for start in range(0, len(points), _BLOCK_SIZE):
        block = slice(start, start + _BLOCK_SIZE)
        cells = _grid_indices(points.y[block], top + 1.5 * y_step, -y_step, height)
        cells *= width
        cells += _grid_indices(points.x[block], left - 1.5 * x_step, x_step, width)
        grid.ravel()[cells.astype(np.intp)] = points.dot_codes[block]
    corners = grid[1:-1, 1:-1]
    widened = _merge_dots(corners[:, :-1], corners[:, 1:])
    return _merge_dots(widened[:-1], widened[1:])


def _grid_indices(values: FloatArray, origin: float, step: float, count: int) -> NDArray[np.int32]:
    """Return the index of the cell that each value falls in, clipped to a line of `count` cells."""
    indices = values - origin
    indices *= 1 / step
    return indices.clip(0, count - 1, out=indices).astype(np.int32)


def _merge_dots(upper: DotCodes, lower: DotCodes) -> DotCodes:
    """Return `upper`, but `lower` where that is a selected row's dot or `upper` is empty."""
    shows_through = (upper == 0) | (lower >= _FIRST_SELECTED_CODE)
    return np.maximum(upper, lower * shows_through)  # several times as fast as `np.where`


def _to_image(codes: DotCodes, colours: list[int]) -> QImage:
    codes = np.ascontiguousarray(codes)
    height, width = codes.shape
    image = QImage(codes.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable(colours)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


@cache
def _colour_table(theme: Theme, has_classes: bool) -> list[int]:
    """Return the ARGB colour of each of the 256 dot codes."""
    colours = palette(theme, has_classes)
    table = [0, *(_dot_colour(theme, colour, style).rgba() for style in DOT_STYLES for colour in colours)]
    return table + [0] * (256 - len(table))


def _dot_colour(theme: Theme, colour: QColor, style: MarkerStyle) -> QColor:
    match style:
        case MarkerStyle.SELECTED:
            return theme.colour("ink")
        case MarkerStyle.FADED:
            return QColor(colour.red(), colour.green(), colour.blue(), 60)
        case MarkerStyle.MISCLASSIFIED:
            return colour.darker(165)
        case MarkerStyle.TEST:
            return theme.blend_with_background(colour, 0.6)
    return colour
