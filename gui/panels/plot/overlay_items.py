"""The items that draw the overlays of a model, or of a step of its working, on the plot."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from engine.arrays import FloatArray
from engine.working.overlays import CentroidOverlay, RegionOverlay, RowsOverlay, SplitOverlay
from gui.panels.plot.axis_item import elide
from gui.panels.plot.captions import prediction_text
from gui.panels.plot.scene import MAX_RINGS, Pane, Scene
from gui.panels.plot.style import PlotStyle
from gui.panels.plot.view_box import PixelItem, PlotViewBox
from gui.plotting.view_transform import ViewTransform
from gui.theme.colours import Theme, class_colour
from gui.theme.markers import paint_marker

QUERY_RADIUS = 11  # pixels
_RING_RADIUS = 7.5
_CENTROID_SIZE = 16
_MAX_COORDINATE = 1e5  # Qt stalls on longer lines


class _OverlayItem(PixelItem):
    def __init__(self, view_box: PlotViewBox, style: PlotStyle) -> None:
        super().__init__(view_box)
        self._theme = style.theme
        self._font = style.font
        self._content: tuple[Scene, Pane] | None = None

    def set_content(self, content: tuple[Scene, Pane] | None) -> None:
        self._content = content
        self.update()


class BackgroundOverlayItem(_OverlayItem):
    """Draws curves, splits, outlined regions and rings, which lie under the points."""

    def paint_in(self, painter: QPainter, transform: ViewTransform) -> None:
        if self._content is None:
            return
        scene, pane = self._content
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if pane.regions:
            painter.setPen(QPen(self._theme.colour("accent"), 1.5, Qt.PenStyle.DashLine))
            for handle in pane.regions.manual_handles(transform):
                painter.drawLine(handle.line)
        for curve, segments in pane.curve_segments:
            colour = _overlay_colour(self._theme, pane, curve.class_index)
            painter.setPen(QPen(colour, 1.7 if curve.is_bold else 1))
            painter.drawLines(_segment_lines(transform, segments))
        for overlay in pane.overlays:
            if isinstance(overlay, RegionOverlay) and overlay.conditions:
                self._paint_region(painter, transform, scene, overlay)
            elif isinstance(overlay, SplitOverlay):
                self._paint_split(painter, transform, scene, overlay)
            elif isinstance(overlay, RowsOverlay) and len(overlay.rows) <= MAX_RINGS:
                case = None if overlay.case is None else _case_position(scene, pane, transform, overlay.case)
                self._paint_rings(painter, transform, scene, overlay, case)

    def _paint_region(
        self, painter: QPainter, transform: ViewTransform, scene: Scene, region: RegionOverlay
    ) -> None:
        painter.setPen(QPen(self._theme.colour("accent"), 2))
        x_spans = scene.axes[0].spans_satisfying(region.conditions, transform.view_range[0])
        y_spans = scene.axes[1].spans_satisfying(region.conditions, transform.view_range[1])
        for view_range in product(x_spans, y_spans):
            painter.drawRect(transform.to_pixel_rect(view_range))

    def _paint_split(
        self, painter: QPainter, transform: ViewTransform, scene: Scene, split: SplitOverlay
    ) -> None:
        pen = QPen(self._theme.colour("muted"), 1) if split.is_faint else QPen(self._theme.colour("ink"), 2)
        pen.setStyle(Qt.PenStyle.SolidLine if split.is_final else Qt.PenStyle.DashLine)
        painter.setPen(pen)
        for line in _split_lines(scene, transform, split):
            painter.drawLine(line)

    def _paint_rings(
        self,
        painter: QPainter,
        transform: ViewTransform,
        scene: Scene,
        rings: RowsOverlay,
        case: QPointF | None,
    ) -> None:
        """Ring some rows' points, and join each to the pixel `case` if there is one."""
        points = np.flatnonzero(np.isin(scene.cloud.rows, rings.rows))
        xs, ys = np.clip(scene.cloud.pixels(transform, points), -_MAX_COORDINATE, _MAX_COORDINATE).tolist()
        painter.setPen(QPen(self._theme.colour("muted" if case is None else "ink"), 1))
        for point in map(QPointF, xs, ys):
            painter.drawEllipse(point, _RING_RADIUS, _RING_RADIUS)
            if case is not None:
                painter.drawLine(case, point)


class ForegroundOverlayItem(_OverlayItem):
    """Draws the classes' centres and the query marker, which lie over the points."""

    def paint_in(self, painter: QPainter, transform: ViewTransform) -> None:
        if self._content is None:
            return
        scene, pane = self._content
        for overlay in pane.overlays:
            if isinstance(overlay, CentroidOverlay):
                centre = _case_position(scene, pane, transform, overlay.position)
                self._paint_centroid(painter, pane, overlay, centre)
        position = query_position(scene, transform)
        if position is None or scene.request.query is None:
            return
        self._paint_crosshair(painter, position)
        if pane.model:
            painter.setFont(self._font)
            text = prediction_text(pane.model, scene.request.query)
            paint_tag(painter, self._theme, transform, position, text)

    def _paint_centroid(
        self, painter: QPainter, pane: Pane, overlay: CentroidOverlay, position: QPointF | None
    ) -> None:
        if position is None or pane.model is None:
            return
        theme = self._theme
        shape = pane.model.data.class_codes[overlay.class_index]
        colour = _overlay_colour(theme, pane, overlay.class_index)
        paint_marker(painter, theme, position, _CENTROID_SIZE + 6, shape, theme.colour("ink"))
        paint_marker(painter, theme, position, _CENTROID_SIZE, shape, colour)

    def _paint_crosshair(self, painter: QPainter, centre: QPointF) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for colour, width in (("paper", 4.5), ("ink", 1.8)):
            painter.setPen(QPen(self._theme.colour(colour), width))
            painter.drawEllipse(centre, 6.5, 6.5)
            for direction in (QPointF(1, 0), QPointF(-1, 0), QPointF(0, 1), QPointF(0, -1)):
                painter.drawLine(centre + direction * 3, centre + direction * QUERY_RADIUS)


def query_position(scene: Scene, transform: ViewTransform) -> QPointF | None:
    """Return the pixel of the query marker, or None if it is not in view.

    Along an axis whose column is not an input, the marker lies in the middle.
    """
    query = scene.request.query
    if query is None:
        return None
    x, y = (
        axis.position_of(query[axis.name]) if axis.name in query else sum(span) / 2
        for axis, span in zip(scene.axes, transform.view_range, strict=True)
    )
    if np.isnan(x + y):
        return None
    position = transform.to_pixel_point(x, y)
    return position if transform.rect.contains(position) else None


def paint_tag(painter: QPainter, theme: Theme, transform: ViewTransform, anchor: QPointF, text: str) -> None:
    """Paint a line of text in a box beside a point, on the side that keeps it inside the pane."""
    metrics = QFontMetricsF(painter.font())
    text = elide(text, metrics, transform.rect.width() - 14)
    box = QRectF(0, 0, metrics.horizontalAdvance(text) + 12, metrics.height() + 4)
    box.moveBottomLeft(anchor + QPointF(10, -8))
    if box.right() > transform.rect.right():
        box.moveLeft(max(anchor.x() - 10 - box.width(), transform.rect.left() + 1))
    if box.top() < transform.rect.top():
        box.moveTop(anchor.y() + 8)
    painter.setPen(theme.colour("muted"))
    painter.setBrush(theme.colour("paper"))
    painter.drawRoundedRect(box, 4, 4)
    painter.setPen(theme.colour("ink"))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def _overlay_colour(theme: Theme, pane: Pane, class_index: int | None) -> QColor:
    if class_index is None or pane.model is None:
        return theme.colour("ink")
    return class_colour(pane.model.data.class_codes[class_index])


def _case_position(scene: Scene, pane: Pane, transform: ViewTransform, case: FloatArray) -> QPointF | None:
    """Return the pixel of a case that is given as encoded features, or None if it cannot be drawn."""
    if pane.model is None:
        return None
    schema = pane.model.data.schema
    coordinates = []
    for axis in scene.axes:
        index = axis.feature_index(schema)
        if index is None or np.isnan(case[index]):
            return None
        if axis.is_numeric:
            coordinates.append(case[index])
        elif case[index] >= 0:
            coordinates.append(axis.position_of(schema.features[index].format_value(case[index])))
        else:
            return None
    position = transform.to_pixel_point(*coordinates)
    return position if position.manhattanLength() < _MAX_COORDINATE else None


def _segment_lines(transform: ViewTransform, segments: FloatArray) -> list[QLineF]:
    """Return lines in pixels for segments of shape (n, 4), whose rows are x1, y1, x2, y2."""
    x1, y1, x2, y2 = segments.T
    ends = np.column_stack([*transform.to_pixels(x1, y1), *transform.to_pixels(x2, y2)])
    is_drawable = (np.abs(ends) < _MAX_COORDINATE).all(axis=1)
    return [QLineF(*line) for line in ends[is_drawable].tolist()]


def _split_lines(scene: Scene, transform: ViewTransform, split: SplitOverlay) -> Iterator[QLineF]:
    """Yield the lines, in pixels, that a split draws within the view."""
    x_axis, y_axis = scene.axes
    x_span, y_span = transform.view_range
    for x in x_axis.boundaries(split.edge):
        if x_span[0] <= x <= x_span[1]:
            for bottom, top in y_axis.spans_satisfying(split.within, y_span):
                yield QLineF(transform.to_pixel_point(x, bottom), transform.to_pixel_point(x, top))
    for y in y_axis.boundaries(split.edge):
        if y_span[0] <= y <= y_span[1]:
            for left, right in x_axis.spans_satisfying(split.within, x_span):
                yield QLineF(transform.to_pixel_point(left, y), transform.to_pixel_point(right, y))
