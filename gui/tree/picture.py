"""A tree as a PNG, SVG or PDF, on white for printing. Safe to call off the GUI thread."""

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from engine.messages import _
from engine.working.diagram import Diagram
from gui.look import png_of
from gui.theme import LIGHT
from gui.tree.cards import font
from gui.tree.drawing import TreeDrawing
from gui.tree.painting import TreePainter

_DOTS_AN_INCH = 96  # whatever the screen
_PNG_DENSITY = 2
_LARGEST_SIDE = 200 * _DOTS_AN_INCH  # the most that PDF readers accept
_MOST_PIXELS = 40e6
_FOOTNOTE = QSizeF(330, 20)


def picture_of(diagram: Diagram, suffix: str, most_tips: int) -> bytes:
    drawing = TreeDrawing(diagram, most_tips)
    size = _page_of(drawing).size()
    largest = _LARGEST_SIDE / max(size.width(), size.height())
    if suffix == ".png":
        return _png(
            drawing, size, min(_PNG_DENSITY, largest, (_MOST_PIXELS / size.width() / size.height()) ** 0.5)
        )
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    if suffix == ".svg":
        _write_svg(buffer, drawing, size)
    else:
        _write_pdf(buffer, drawing, size, min(1, largest))
    return bytes(buffer.data().data())


def _png(drawing: TreeDrawing, size: QSizeF, scale: float) -> bytes:
    image = QImage((size * scale).expandedTo(QSizeF(1, 1)).toSize(), QImage.Format.Format_RGB32)
    image.fill(LIGHT.colour("paper"))
    image.setDotsPerMeterX(round(_DOTS_AN_INCH / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    _paint(image, drawing, scale)
    return png_of(image)


def _write_svg(buffer: QBuffer, drawing: TreeDrawing, size: QSizeF) -> None:
    svg = QSvgGenerator()
    svg.setOutputDevice(buffer)
    svg.setResolution(_DOTS_AN_INCH)
    svg.setSize(size.toSize())
    svg.setViewBox(QRectF(0, 0, size.width(), size.height()))
    svg.setTitle(_("Tree"))
    svg.setDescription("Chalktree")
    _paint(svg, drawing, 1)


def _write_pdf(buffer: QBuffer, drawing: TreeDrawing, size: QSizeF, scale: float) -> None:
    pdf = QPdfWriter(buffer)
    pdf.setTitle(_("Tree"))
    pdf.setCreator("Chalktree")
    pdf.setResolution(_DOTS_AN_INCH)
    exactly = QPageSize.SizeMatchPolicy.ExactMatch
    pdf.setPageSize(QPageSize(size * scale / _DOTS_AN_INCH, QPageSize.Unit.Inch, "", exactly))
    pdf.setPageMargins(QMarginsF())
    _paint(pdf, drawing, scale)


def _page_of(drawing: TreeDrawing) -> QRectF:
    if drawing.outline.is_all_open:
        return drawing.bounds
    return drawing.bounds | QRectF(drawing.bounds.bottomLeft(), _FOOTNOTE)


def _paint(device: QPaintDevice, drawing: TreeDrawing, scale: float) -> None:
    page = _page_of(drawing)
    with QPainter(device) as painter:
        painter.scale(scale, scale)
        painter.translate(-page.topLeft())
        painter.fillRect(page, LIGHT.colour("paper"))
        TreePainter(painter, LIGHT, drawing).paint(page)
        if not drawing.outline.is_all_open:
            painter.setFont(font(11))
            painter.setPen(LIGHT.colour("muted"))
            note = _("A + counts the nodes that are folded away for lack of room.")
            painter.drawText(page - QMarginsF(16, 0, 0, 6), Qt.AlignmentFlag.AlignBottom, note)
