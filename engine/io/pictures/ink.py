"""Reducing a picture's grey levels to a square grid of ink densities."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import BoolArray, FloatArray

GreyImage = NDArray[np.uint8]  # rows × columns, from 0 for black to 255 for white

_WHITE = 255
_MIN_CONTRAST = 16  # grey levels between ink and paper; any less is the grain of an empty page
_DECIMALS = 3


def flatten_alpha(greys: GreyImage, opacity: GreyImage) -> GreyImage:
    """Return the picture laid on white, or on black if nothing in it is dark enough to show on white."""
    is_solid = opacity > opacity.max() // 2
    paper = 0 if is_solid.any() and greys[is_solid].min() > _WHITE // 2 else _WHITE
    alpha = opacity / np.float32(_WHITE)
    return (alpha * greys + (1 - alpha) * paper).round().astype(np.uint8)


def otsu_threshold(greys: GreyImage) -> int | None:
    """Return the level t that maximises n₀·n₁·(μ₁ − μ₀)² for the pixels up to t and above (Otsu 1979).

    Returns None if the two sides hardly differ.
    """
    counts = np.bincount(greys.ravel()).astype(np.float64)
    levels = np.flatnonzero(counts)
    if len(levels) < 2:
        return None
    cumulative_counts = np.cumsum(counts[levels])
    cumulative_sums = np.cumsum(counts[levels] * levels)
    dark_counts = cumulative_counts[:-1]
    light_counts = cumulative_counts[-1] - dark_counts
    dark_means = cumulative_sums[:-1] / dark_counts
    light_means = (cumulative_sums[-1] - cumulative_sums[:-1]) / light_counts
    contrast = light_means - dark_means
    best = np.argmax(dark_counts * light_counts * contrast**2)
    return int(levels[best]) if contrast[best] >= _MIN_CONTRAST else None


def crop_to_ink(greys: GreyImage) -> BoolArray | None:
    """Return a mask of the ink, cropped to its bounding box, or None for a blank picture."""
    threshold = otsu_threshold(greys)
    if threshold is None:
        return None
    is_dark = greys <= threshold
    # The edge tells which is paper. The commoner shade would not: a solid shape can fill most of a picture.
    edge = np.concatenate([is_dark[0], is_dark[-1], is_dark[:, 0], is_dark[:, -1]])
    ink = ~is_dark if edge.mean() > 0.5 else is_dark
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    return ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def compute_ink_densities(ink: BoolArray, side: int) -> FloatArray:
    """Return the inked fraction of each grid cell (side × side).

    The ink is centred in a square rather than stretched, so that a 1 stays thinner than a 0.
    """
    height, width = ink.shape
    square = max(height, width)
    row_weights = _compute_overlaps(height, square, side)
    column_weights = _compute_overlaps(width, square, side)
    return (row_weights @ ink @ column_weights.T / (2 * square) ** 2).round(_DECIMALS)


def _compute_overlaps(pixel_count: int, square: int, side: int) -> FloatArray:
    """Return the length that each grid cell shares with each pixel along one axis (cells × pixels).

    A cell is 2·square units long, which makes every length a whole number.
    """
    cell_edges = 2.0 * square * np.arange(side + 1)[:, None]
    pixel_edges = side * (square - pixel_count + 2 * np.arange(pixel_count + 1))
    return np.diff(np.clip(pixel_edges, cell_edges[:-1], cell_edges[1:]))
