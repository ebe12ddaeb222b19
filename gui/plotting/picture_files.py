"""A painting as a PNG, SVG or PDF, on white for printing. Safe to call off the GUI thread."""

import re
from collections.abc import Callable

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from gui.theme.appearance import encode_png
from gui.theme.colours import LIGHT

PaintFunction = Callable[[QPainter], None]
DPI = 96  # whatever the screen
_NOT_ALLOWED_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def render_picture(suffix: str, title: str, size: QSizeF, scale: float, painting: PaintFunction) -> bytes:
    """The painting fills `size`, and the picture is `scale` times as large."""
    if suffix == ".png":
        return encode_png(render_image(size, scale, painting))
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    device = (_svg if suffix == ".svg" else _pdf)(buffer, size * scale)
    device.setTitle(title)
    _paint(device, size, scale, painting)
    content = bytes(buffer.data().data())
    if suffix == ".svg":  # Qt writes the user's text as it is
        content = _NOT_ALLOWED_IN_XML.sub("\ufffd", content.decode(errors="replace")).encode()
    return content


def render_image(size: QSizeF, scale: float, painting: PaintFunction) -> QImage:
    image = QImage((size * scale).expandedTo(QSizeF(1, 1)).toSize(), QImage.Format.Format_RGB32)
    image.fill(LIGHT.colour("paper"))
    image.setDotsPerMeterX(round(DPI / 0.0254))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    _paint(image, size, scale, painting)
    return image


def _svg(buffer: QBuffer, size: QSizeF) -> QSvgGenerator:
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default, SVG Tiny, cannot clip
    svg.setOutputDevice(buffer)
    svg.setResolution(DPI)
    svg.setSize(size.toSize())
    svg.setViewBox(QRectF(0, 0, size.width(), size.height()))
    svg.setDescription("Chalktree")
    return svg


def _pdf(buffer: QBuffer, size: QSizeF) -> QPdfWriter:
    pdf = QPdfWriter(buffer)
    pdf.setCreator("Chalktree")
    pdf.setResolution(DPI)
    pdf.setPageSize(QPageSize(size / DPI, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch))
    pdf.setPageMargins(QMarginsF())
    return pdf


def _paint(device: QPaintDevice, size: QSizeF, scale: float, painting: PaintFunction) -> None:
    with QPainter(device) as painter:
        painter.scale(scale, scale)
        painter.fillRect(QRectF(0, 0, size.width(), size.height()), LIGHT.colour("paper"))
        painting(painter)
