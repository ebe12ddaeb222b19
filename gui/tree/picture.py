"""A tree or a graph as a picture file. It is safe to call off the GUI thread."""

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

_PNG_SCALE = 2
_MAX_SIDE = 200 * DOTS_AN_INCH  # the most that PDF readers accept
_MAX_PIXELS = 40e6
_FOOTNOTE_SIZE = QSizeF(360, 20)


def picture_of(diagram: Diagram | Graph, suffix: str, most_tips: int) -> bytes:
    """Return a .png, .svg or .pdf file. Levels that would take a tree past `most_tips` leaves are folded."""
    if isinstance(diagram, Graph):
        graph = GraphDrawing(diagram)
        return _render(suffix, graph.bounds, lambda painter: graph.paint(painter, LIGHT))
    drawing = TreeDrawing(diagram, most_tips)
    is_folded = not drawing.layout.is_fully_expanded
    page = drawing.bounds
    if is_folded:
        page = page.united(QRectF(page.bottomLeft(), _FOOTNOTE_SIZE))

    def paint(painter: QPainter) -> None:
        TreePainter(painter, LIGHT, drawing).paint(page)
        if is_folded:
            painter.setFont(exact_font(11))
            painter.setPen(LIGHT.colour("muted"))
            note = _("A + counts the nodes that are folded away for lack of room.")
            painter.drawText(page - QMarginsF(16, 0, 0, 6), Qt.AlignmentFlag.AlignBottom, note)

    return _render(suffix, page, paint)


def _render(suffix: str, page: QRectF, paint_content: Callable[[QPainter], None]) -> bytes:
    def paint(painter: QPainter) -> None:
        painter.translate(-page.topLeft())
        paint_content(painter)

    scale = 1.0
    if suffix == ".png":
        scale = min(_PNG_SCALE, (_MAX_PIXELS / page.width() / page.height()) ** 0.5)
    scale = min(scale, _MAX_SIDE / max(page.width(), page.height()))
    return picture_bytes(suffix, _("Tree"), page.size(), scale, paint)
