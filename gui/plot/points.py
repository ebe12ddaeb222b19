"""Painting the points: as markers while there is room, and else as a picture of dots."""

from dataclasses import dataclass
from functools import cache, lru_cache, partial

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QMarginsF, QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from engine.arrays import Floats, Ints
from gui.frame import Frame
from gui.markers import Look, paint_marker
from gui.plot.cloud import Cloud
from gui.plot.palette import SLOTS, palette, slots_of
from gui.theme import Theme

MOST_MARKERS = 2000
MOST_MARKERS_IN_A_FILE = 20_000
_POINTS_AT_A_TIME = 1 << 15  # blocks of this size stay in the processor's cache
_DOT_LOOKS = (Look.PLAIN, Look.TEST, Look.WRONG, Look.FADED, Look.CHOSEN)  # a dot shows the last that it has
_DOT_OF_LOOK = np.array([look.bit_length() for look in range(16)], np.uint8)


@dataclass(frozen=True, eq=False)
class Points:
    cloud: Cloud
    has_classes: bool
    looks: NDArray[np.uint8]
    dots: NDArray[np.uint8]  # places in the colour table
    lifted: Ints  # those that are drawn over the others

    @classmethod
    def of(cls, cloud: Cloud, has_classes: bool, looks: NDArray[np.uint8]) -> "Points":
        """`looks` is for every row of the table."""
        looks = looks.take(cloud.rows)
        dots = (1 + slots_of(cloud.colour) + (SLOTS + 1) * _DOT_OF_LOOK.take(looks)).astype(np.uint8)
        is_faded = (looks & Look.FADED.value) > 0
        lifted = (looks & Look.CHOSEN.value > 0) | (~is_faded & is_faded.any())
        return cls(cloud, has_classes, looks, dots, np.flatnonzero(lifted))

    def paint(self, painter: QPainter, theme: Theme, frame: Frame, is_for_file: bool = False) -> None:
        most = MOST_MARKERS_IN_A_FILE if is_for_file else MOST_MARKERS
        if (points := self.in_view(frame, most)) is None:
            self.paint_dots(painter, theme, frame)
            return
        points = points[np.lexsort((points, np.isin(points, self.lifted)))]
        room = frame.rect.width() * frame.rect.height() / max(len(points), 1)
        size = int(np.clip(0.3 * room**0.5 + 2, 5, 12))
        colours, xs, ys = self.cloud.colour[points], *self.cloud.pixels(frame, points)
        shapes = np.maximum(colours, 0) * self.has_classes
        styles = zip(shapes.tolist(), slots_of(colours).tolist(), self.looks[points].tolist(), strict=True)
        density, reach = painter.device().devicePixelRatioF(), size + 3
        sprite = cache(partial(_sprite, theme, self.has_classes, size, density))
        for x, y, (shape, slot, look) in zip(xs.tolist(), ys.tolist(), styles, strict=True):
            if is_for_file:
                paint_marker(
                    painter, theme, QPointF(x, y), size, shape, palette(theme, self.has_classes)[slot], look
                )
            else:
                painter.drawImage(round(x) - reach, round(y) - reach, sprite(shape, slot, look))

    def in_view(self, frame: Frame, most: int) -> Ints | None:
        """None if there are more than `most`."""
        spans = (left, right), (bottom, top) = frame.spans_of(frame.rect + QMarginsF(8, 8, 8, 8))
        x, y = self.cloud.x[: 10 * most], self.cloud.y[: 10 * most]
        if np.count_nonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top)) > most:
            return None  # a sample settles it, and far sooner
        return points if len(points := self.cloud.inside(spans)) <= most else None

    def paint_dots(self, painter: QPainter, theme: Theme, frame: Frame) -> None:
        rect, cloud = frame.rect, self.cloud
        side = 3 if len(cloud) < rect.width() * rect.height() / 6 else 2
        width, height = (int(length // side) + 3 for length in (rect.width(), rect.height()))  # with a rim
        width += -width % 4  # as QImage wants its lines
        picture = np.zeros(width * height, np.uint8)
        (left, _right), (_bottom, top), (across, down) = *frame.spans, frame.pixel_size
        blocks: list[slice | Ints] = [
            slice(start, start + _POINTS_AT_A_TIME) for start in range(0, len(cloud), _POINTS_AT_A_TIME)
        ]
        for points in [*blocks, self.lifted]:
            nudge = None if cloud.nudge is None else cloud.nudge[:, points] / side
            x = _lines(
                cloud.x[points],
                left - side * across,
                side * across,
                width,
                None if nudge is None else nudge[0],
            )
            y = _lines(
                cloud.y[points], top + side * down, -side * down, height, None if nudge is None else nudge[1]
            )
            y *= width
            y += x
            picture[y.astype(np.intp)] = self.dots[points]
        image = QImage(picture.data, width, height, width, QImage.Format.Format_Indexed8)
        image.setColorTable(_dot_colours(theme, self.has_classes))
        where = QRectF(rect.left() - side, rect.top() - side, width * side, height * side)
        painter.drawImage(where, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))


def _lines(values: Floats, origin: float, step: float, count: int, nudge: Floats | None) -> NDArray[np.int32]:
    """The line of a picture on which each value lies; one that lies outside it goes on the rim."""
    lines = values - origin
    lines *= 1 / step
    if nudge is not None:
        lines += nudge
    return lines.clip(0, count - 1, out=lines).astype(np.int32)


@cache
def _dot_colours(theme: Theme, has_classes: bool) -> list[int]:
    """A wrong row's dot is darker, and a test row's paler."""

    def seen(colour: QColor, look: Look) -> QColor:
        if look is Look.CHOSEN:
            return theme.colour("ink")
        if look is Look.FADED:
            return QColor(colour.red(), colour.green(), colour.blue(), 60)
        return (
            colour.darker(165)
            if look is Look.WRONG
            else theme.wash(colour, 0.6)
            if look is Look.TEST
            else colour
        )

    table = [0, *(seen(colour, look).rgba() for look in _DOT_LOOKS for colour in palette(theme, has_classes))]
    return table + [0] * (256 - len(table))


@lru_cache(maxsize=4096)
def _sprite(
    theme: Theme, has_classes: bool, size: int, density: float, shape: int, slot: int, look: int
) -> QImage:
    reach = size + 3
    image = QImage(
        round(2 * reach * density), round(2 * reach * density), QImage.Format.Format_ARGB32_Premultiplied
    )
    image.setDevicePixelRatio(density)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint_marker(
            painter, theme, QPointF(reach, reach), size, shape, palette(theme, has_classes)[slot], look
        )
    return image
