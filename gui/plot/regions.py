"""The picture of a model's answers behind the points."""

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats
from engine.features.plane import Plane
from engine.methods.model import Model
from gui.plot.axes import Axis
from gui.plot.colouring import colour_places, shades
from gui.theme import Theme, class_colour

_FILL, _EDGE = 0.2, 0.55  # how strong the colour is inside a region and on its boundary
_FILL_OF_NUMBERS = 0.36  # neighbouring shades are harder to tell apart than classes


def region_colours(model: Model, theme: Theme) -> NDArray[np.uint8]:
    """RGBA for each class or shade, inside its region and on the boundary."""
    colours = [class_colour(place) for place in model.data.class_places] or shades()
    fill = _FILL if model.classes else _FILL_OF_NUMBERS
    return np.array(
        [[theme.wash(c, strength).getRgb() for c in colours] for strength in (fill, _EDGE)], np.uint8
    )


def region_image(
    model: Model,
    axes: tuple[Axis, Axis],
    xs: Floats,
    ys: Floats,
    held: Floats,
    stage: int | None,
    colours: NDArray[np.uint8],
) -> NDArray[np.uint8]:
    across, up = axes
    answers = model.regions(Plane(across.input, up.input, across.encoded(xs), up.encoded(ys), held), stage)
    is_edge = np.zeros(answers.shape, np.uint8)
    is_edge[1:] = answers[1:] != answers[:-1]
    is_edge[:, 1:] |= answers[:, 1:] != answers[:, :-1]
    pixels = colours.view(np.uint32)[is_edge, colour_places(model, answers)]
    pixels[~up.covers(ys)] = 0
    pixels[:, ~across.covers(xs)] = 0
    image: NDArray[np.uint8] = pixels.view(np.uint8)
    return image
