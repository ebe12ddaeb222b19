"""The picture of a model's answers behind the points."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QImage

from engine.arrays import Floats
from engine.features.plane import Handles, Plane
from engine.features.schema import Schema, Value
from engine.methods.model import Model
from gui.frame import Frame, Spans
from gui.plot.axes import Axis
from gui.plot.palette import SLOTS, palette, shades_of
from gui.theme import Theme

# How strong the colour is: in a crisp region, in a heat map, from least to most certain, and on a boundary.
_FILL, _HEAT, _DOUBTFUL, _CERTAIN, _EDGE = 0.22, 0.4, 0.02, 0.38, 0.7
_CERTAINTIES = 24
_REACH = 4  # pixels within which the pointer is on a boundary


@dataclass(frozen=True)
class Grip:
    """One boundary that can be moved."""

    node: int
    is_upright: bool
    line: QLineF


@dataclass(frozen=True, eq=False)
class Regions:
    image: QImage
    spans: Spans  # that it covers
    handles: Handles | None

    @classmethod
    def of(
        cls,
        model: Model,
        axes: tuple[Axis, Axis],
        held: Mapping[str, Value],
        frame: Frame,
        density: float,
        theme: Theme,
        is_shaded: bool,
        stage: int | None,
        is_movable: bool,
    ) -> "Regions":
        (across, up), (xs, ys) = axes, frame.grid(density)
        plane = plane_of(model.data.schema, axes, held, xs, ys)
        pixels = _colours(theme, bool(model.classes)).take(_places(model, plane, is_shaded, stage))
        pixels[~up.covers(ys)] = pixels[:, ~across.covers(xs)] = theme.colour("paper").rgb()
        image = QImage(np.ascontiguousarray(pixels[::-1]).data, len(xs), len(ys), QImage.Format.Format_RGB32)
        return cls(image.copy(), frame.spans, model.handles(plane) if is_movable else None)

    def grip_at(self, frame: Frame, position: QPointF) -> Grip | None:
        if (handles := self.handles) is None or not len(handles.node):
            return None
        upright, (at, start, stop) = handles.is_upright, self._pixels(handles, frame)
        along, across = (
            np.where(upright, position.y(), position.x()),
            np.where(upright, position.x(), position.y()),
        )
        distance = np.where((along - start) * (along - stop) > 0, np.inf, np.abs(at - across))
        return (
            self._grip(handles, frame, best) if distance[best := int(distance.argmin())] <= _REACH else None
        )

    def chosen_by_hand(self, frame: Frame) -> list[Grip]:
        handles = self.handles
        return (
            [self._grip(handles, frame, place) for place in handles.is_by_hand.nonzero()[0].tolist()]
            if handles
            else []
        )

    def _grip(self, handles: Handles, frame: Frame, place: int) -> Grip:
        at, start, stop = (pixels[place] for pixels in self._pixels(handles, frame))
        is_upright = bool(handles.is_upright[place])
        line = QLineF(at, start, at, stop) if is_upright else QLineF(start, at, stop, at)
        return Grip(int(handles.node[place]), is_upright, line)

    def _pixels(self, handles: Handles, frame: Frame) -> tuple[Floats, Floats, Floats]:
        """Where each lies, and where it starts and stops along its length."""
        box, upright = frame.box(self.spans), handles.is_upright
        origin = np.where(upright, box.bottom(), box.left())
        step = np.where(upright, -box.height() / self.image.height(), box.width() / self.image.width())
        at = np.where(upright, *frame.pixels(handles.threshold, handles.threshold))
        return at, origin + handles.start * step, origin + handles.stop * step


def plane_of(
    schema: Schema, axes: tuple[Axis, Axis], held: Mapping[str, Value], xs: Floats, ys: Floats
) -> Plane:
    across, up = axes
    places, others = (across.input_of(schema), up.input_of(schema)), schema.encode_case(held)[:, 0]
    return Plane(*places, across.encoded(xs, schema), up.encoded(ys, schema), others)


def _places(model: Model, plane: Plane, is_shaded: bool, stage: int | None) -> NDArray[np.uint16]:
    """Each point's place in `_colours`."""
    answers = model.regions(plane, stage)
    if model.classes:
        places = (np.array(model.data.class_places, np.uint16) % SLOTS).take(
            answers.astype(np.int32, copy=False)
        )
    else:
        places = shades_of(answers.astype(np.float64, copy=False), model.data.value_range).astype(np.uint16)
    if is_shaded and model.classes:
        even = 1 / max(len(model.classes), 2)
        certainty = np.clip((model.certainty(plane, stage) - even) / (1 - even), 0, 1)
        return places + SLOTS * (2 + (certainty * (_CERTAINTIES - 1)).round().astype(np.uint16))
    is_edge = np.zeros(answers.shape, np.bool_)
    compared = answers if model.classes else places
    is_edge[1:] = compared[1:] != compared[:-1]
    is_edge[:, 1:] |= compared[:, 1:] != compared[:, :-1]
    places[is_edge] += SLOTS
    return places


@cache
def _colours(theme: Theme, has_classes: bool) -> NDArray[np.uint32]:
    """Every slot's colour inside a region, then on a boundary, then at each certainty."""
    inside, edge = (_FILL, _EDGE) if has_classes else (_HEAT, _HEAT + 0.1)
    strengths = [inside, edge, *np.linspace(_DOUBTFUL, _CERTAIN, _CERTAINTIES).tolist()]
    colours = palette(theme, has_classes)[:SLOTS]
    return np.array(
        [theme.wash(colour, strength).rgb() for strength in strengths for colour in colours], np.uint32
    )
