"""Rendering a scene onto a page, with its legend and caption. All of this must run on the GUI thread."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyqtgraph as pg
import shiboken6
from PySide6.QtCore import QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from gui.panels.plot.captions import caption
from gui.panels.plot.figure import Figure
from gui.panels.plot.scene import Scene
from gui.panels.plot.style import PlotStyle
from gui.plotting.view_transform import ViewRange
from gui.theme.appearance import pixel_font
from gui.theme.colours import LIGHT

_MARGINS = QMarginsF(12, 10, 12, 8)
_FONT_SIZE = 14  # pixels
_CAPTION_FONT_SIZE = 12
_MAX_LEGEND_LINES = 12
_MAX_HELD_VALUES = 12
_CAPTION_FLAGS = Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap


def pane_size(scene: Scene, view_range: ViewRange, page: QSizeF) -> tuple[float, float]:
    """Return the width and height that each pane gets on a page."""
    with _offscreen_figure(scene, view_range, page, pixel_ratio=1, is_vector=False) as figure:
        rect = figure.panes[0].view_transform.rect
        return rect.width(), rect.height()


def paint_page(
    painter: QPainter, scene: Scene, view_range: ViewRange, page: QSizeF, pixel_ratio: float, is_vector: bool
) -> None:
    """Paint the legend, the panes and the caption on a page whose size is in logical pixels."""
    content = _content_area(page)
    painter.save()
    painter.setFont(pixel_font(_FONT_SIZE))
    painter.translate(content.topLeft())
    scene.legend.paint(painter, LIGHT, content.width(), _MAX_LEGEND_LINES)
    painter.restore()
    painter.setFont(pixel_font(_CAPTION_FONT_SIZE))
    painter.setPen(LIGHT.colour("muted"))
    painter.drawText(content, _CAPTION_FLAGS, caption(scene, _MAX_HELD_VALUES))
    with _offscreen_figure(scene, view_range, page, pixel_ratio, is_vector) as figure:
        page_rect = QRectF(0, 0, page.width(), page.height())
        figure.scene().render(painter, page_rect, page_rect)


def _content_area(page: QSizeF) -> QRectF:
    return QRectF(0, 0, page.width(), page.height()) - _MARGINS


@contextmanager
def _offscreen_figure(
    scene: Scene, view_range: ViewRange, page: QSizeF, pixel_ratio: float, is_vector: bool
) -> Iterator[Figure]:
    """Yield a figure that is laid out between the legend and the caption, in a view that is never shown."""
    style = PlotStyle(LIGHT, pixel_font(_FONT_SIZE), pixel_ratio, is_export=True, is_vector=is_vector)
    content = _content_area(page)
    legend_height = scene.legend.height(QFontMetricsF(style.font), content.width(), _MAX_LEGEND_LINES)
    caption_metrics = QFontMetricsF(pixel_font(_CAPTION_FONT_SIZE))
    caption_box = caption_metrics.boundingRect(content, _CAPTION_FLAGS, caption(scene, _MAX_HELD_VALUES))
    area = content - QMarginsF(0, legend_height + 2, 0, caption_box.height() + 4)
    view = pg.GraphicsView()  # pyqtgraph's axes draw nothing without one
    try:
        figure = Figure()
        view.addItem(figure)
        figure.show_scene(scene, view_range, QRectF(area.toRect()), style)
        yield figure
    finally:
        shiboken6.delete(view)  # at once, since the command line runs no event loop for `deleteLater`
