"""From a picture's grey levels to a square grid of ink densities."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import BoolArray, FloatArray

GreyImage = NDArray[np.uint8]  # rows × columns, from 0 for black to 255 for white

_WHITE = 255
_LEAST_CONTRAST = 16  # grey levels between ink and paper; any less is the grain of an empty page
_DECIMALS = 3


def flatten_alpha(greys: GreyImage, opacity: GreyImage) -> GreyImage:
    """Laid on white paper, or on black if nothing in it is dark enough to show on white."""
    is_solid = opacity > opacity.max() // 2
    paper = 0 if is_solid.any() and greys[is_solid].min() > _WHITE // 2 else _WHITE
    cover = opacity / np.float32(_WHITE)
    return (cover * greys + (1 - cover) * paper).round().astype(np.uint8)


def otsu_threshold(greys: GreyImage) -> int | None:
    """The level t that maximises n₀·n₁·(μ₁ − μ₀)² for the pixels up to t and those above (Otsu 1979).

    None if the two sides hardly differ.
    """
    counts = np.bincount(greys.ravel()).astype(np.float64)
    levels = np.flatnonzero(counts)
    if len(levels) < 2:
        return None
    sizes, sums = np.cumsum(counts[levels]), np.cumsum(counts[levels] * levels)
    dark, light = sizes[:-1], sizes[-1] - sizes[:-1]
    contrast = (sums[-1] - sums[:-1]) / light - sums[:-1] / dark
    best = np.argmax(dark * light * contrast**2)
    return int(levels[best]) if contrast[best] >= _LEAST_CONTRAST else None


def crop_to_ink(greys: GreyImage) -> BoolArray | None:
    """Where the ink is, within the smallest box that holds it all. None for a blank picture."""
    if (threshold := otsu_threshold(greys)) is None:
        return None
    is_dark = greys <= threshold
    # The edge tells which is paper. The commoner shade would not: a solid shape can fill most of a picture.
    edge = np.concatenate([is_dark[0], is_dark[-1], is_dark[:, 0], is_dark[:, -1]])
    ink = ~is_dark if edge.mean() > 0.5 else is_dark
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    return ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def compute_ink_densities(ink: BoolArray, side: int) -> FloatArray:
    """The inked share of each cell, with the ink centred in a square so that a 1 stays thinner than a 0."""
    down, across = (_overlaps(pixels, max(ink.shape), side) for pixels in ink.shape)
    return (down @ ink @ across.T / (2 * max(ink.shape)) ** 2).round(_DECIMALS)


def _overlaps(pixels: int, square: int, side: int) -> FloatArray:
    """Cells × pixels: the length that they share, in units of which a cell has 2·square and all are whole."""
    cell_edges = 2.0 * square * np.arange(side + 1)[:, None]
    pixel_edges = side * (square - pixels + 2 * np.arange(pixels + 1))
    return np.diff(np.clip(pixel_edges, cell_edges[:-1], cell_edges[1:]))
