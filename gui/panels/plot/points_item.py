"""The item that draws all points: as markers while there is room, and otherwise as one image of dots."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath

from engine.arrays import IntArray
from gui.panels.plot.palette import palette, palette_indices
from gui.panels.plot.points import StyledPoints
from gui.panels.plot.raster import dot_image
from gui.panels.plot.style import PlotStyle
from gui.panels.plot.view_box import PixelItem, PlotViewBox
from gui.plotting.view_transform import ViewTransform
from gui.theme.colours import Theme
from gui.theme.markers import paint_marker

_MIN_MARKER_SIZE = 5  # pixels
_MAX_MARKER_SIZE = 12


class _Marker(NamedTuple):
    """All that decides how one point's marker is drawn, apart from its size and position."""

    shape: int
    palette_index: int
    style: int  # `MarkerStyle` flags
    sector_start: float  # in turns
    sector_sweep: float


class PointsItem(PixelItem):
    """Draws markers while at most `max_markers` points are in view, and dots beyond that."""

    def __init__(self, view_box: PlotViewBox, style: PlotStyle, max_markers: int) -> None:
        super().__init__(view_box)
        self._max_markers = max_markers
        self._style = style
        self._points: StyledPoints | None = None
        self._dots: tuple[ViewTransform, QImage] | None = None  # the latest image, and the view it is for

    def set_points(self, points: StyledPoints | None) -> None:
        if points is not self._points:
            self._points = points
            self._dots = None
            self.update()

    def paint_in(self, painter: QPainter, transform: ViewTransform) -> None:
        points = self._points
        if points is None:
            return
        if self._dots is None or self._dots[0] != transform:
            visible = points.visible(transform, self._max_markers)
            if visible is not None:
                self._paint_markers(painter, transform, points, visible)
                return
            self._dots = (transform, dot_image(points, transform, self._style.theme, self._style.pixel_ratio))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawImage(transform.rect, self._dots[1])

    def _paint_markers(
        self, painter: QPainter, transform: ViewTransform, points: StyledPoints, visible: IntArray
    ) -> None:
        theme = self._style.theme
        ratio = self._style.pixel_ratio
        has_classes = points.cloud.has_classes
        area_per_point = transform.rect.width() * transform.rect.height() / max(len(visible), 1)
        size = int(np.clip(0.3 * math.sqrt(area_per_point) + 2, _MIN_MARKER_SIZE, _MAX_MARKER_SIZE))
        xs, ys = transform.to_pixels(points.x[visible], points.y[visible])
        markers = _build_markers(points, visible)
        if self._style.is_vector:
            for x, y, marker in zip(xs.tolist(), ys.tolist(), markers, strict=True):
                _paint_marker(painter, theme, has_classes, QPointF(x, y), size, marker)
            return
        sprites = {marker: _sprite(theme, has_classes, size, ratio, marker) for marker in set(markers)}
        radius = _sprite_radius(size, ratio)
        lefts = (np.rint(xs * ratio) - radius) / ratio
        tops = (np.rint(ys * ratio) - radius) / ratio
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for left, top, marker in zip(lefts.tolist(), tops.tolist(), markers, strict=True):
            painter.drawImage(QPointF(left, top), sprites[marker])


def _build_markers(points: StyledPoints, visible: IntArray) -> list[_Marker]:
    cloud = points.cloud
    indices = points.cloud_indices[visible]
    codes = cloud.colour_codes[indices]
    shapes = np.maximum(codes, 0) if cloud.has_classes else np.zeros_like(codes)
    fields = (shapes, palette_indices(codes), points.styles[visible], *cloud.sectors(indices))
    return list(map(_Marker._make, zip(*(field.tolist() for field in fields), strict=True)))


def _paint_marker(
    painter: QPainter, theme: Theme, has_classes: bool, centre: QPointF, size: int, marker: _Marker
) -> None:
    colour = palette(theme, has_classes)[marker.palette_index]
    if marker.sector_sweep == 1:
        paint_marker(painter, theme, centre, size, marker.shape, colour, marker.style)
        return
    sector = QPainterPath(centre)
    bounds = QRectF(centre.x() - size, centre.y() - size, 2 * size, 2 * size)
    sector.arcTo(bounds, -360 * marker.sector_start, -360 * marker.sector_sweep)
    painter.save()
    painter.setClipPath(sector, Qt.ClipOperation.IntersectClip)
    # A sector is a little larger than a whole marker, or its shape and colour would be hard to make out.
    paint_marker(painter, theme, centre, 1.15 * size, marker.shape, colour, marker.style)
    painter.restore()


def _sprite_radius(size: int, pixel_ratio: float) -> int:
    return math.ceil((size + 3) * pixel_ratio)


@lru_cache(maxsize=4096)
def _sprite(theme: Theme, has_classes: bool, size: int, pixel_ratio: float, marker: _Marker) -> QImage:
    """Return a marker as a small image, which is quicker to draw than its outline."""
    radius = _sprite_radius(size, pixel_ratio)
    image = QImage(2 * radius, 2 * radius, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _paint_marker(painter, theme, has_classes, QPointF(radius, radius) / pixel_ratio, size, marker)
    return image
