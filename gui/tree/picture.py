"""A tree as a picture. Safe to call off the GUI thread."""

from collections.abc import Callable

from PySide6.QtCore import QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter

from engine.messages import _
from engine.working.diagram import Diagram
from engine.working.step import Graph
from gui.look import exact_font
from gui.pictures import DOTS_AN_INCH, picture_bytes
from gui.theme import LIGHT
from gui.tree.drawing import TreeDrawing
from gui.tree.graph_drawing import GraphDrawing
from gui.tree.painting import TreePainter

_PNG_DENSITY = 2
_LARGEST_SIDE = 200 * DOTS_AN_INCH  # the most that PDF readers accept
_MOST_PIXELS = 40e6
_FOOTNOTE = QSizeF(360, 20)


def picture_of(diagram: Diagram | Graph, suffix: str, most_tips: int) -> bytes:
    if isinstance(diagram, Graph):
        graph = GraphDrawing(diagram)
        return _as_file(suffix, graph.bounds, lambda painter: graph.paint(painter, LIGHT))
    drawing = TreeDrawing(diagram, most_tips)
    is_folded = not drawing.outline.is_all_open
    page = drawing.bounds | QRectF(drawing.bounds.bottomLeft(), _FOOTNOTE) if is_folded else drawing.bounds

    def paint(painter: QPainter) -> None:
        TreePainter(painter, LIGHT, drawing).paint(page)
        if is_folded:
            painter.setFont(exact_font(11))
            painter.setPen(LIGHT.colour("muted"))
            note = _("A + counts the nodes that are folded away for lack of room.")
            painter.drawText(page - QMarginsF(16, 0, 0, 6), Qt.AlignmentFlag.AlignBottom, note)

    return _as_file(suffix, page, paint)


def _as_file(suffix: str, page: QRectF, paint_in_place: Callable[[QPainter], None]) -> bytes:
    def paint(painter: QPainter) -> None:
        painter.translate(-page.topLeft())
        paint_in_place(painter)

    scale = min(_PNG_DENSITY, (_MOST_PIXELS / page.width() / page.height()) ** 0.5) if suffix == ".png" else 1
    scale = min(scale, _LARGEST_SIDE / max(page.width(), page.height()))
    return picture_bytes(suffix, _("Tree"), page.size(), scale, paint)
