"""Painting a grid of ink densities in the theme's text colour."""

import numpy as np
from PySide6.QtCore import QRect
from PySide6.QtGui import QImage, QPainter

from engine.arrays import FloatArray
from gui.theme.appearance import current_theme


def paint_ink_grid(painter: QPainter, box: QRect, densities: FloatArray) -> None:
    """Fill the box with a square grid of densities, from 0 (transparent) to 1 (opaque)."""
    side = len(densities)
    ink = current_theme().colour("ink")
    pixels = np.empty((side, side, 4), np.uint8)
    pixels[..., :3] = (ink.red(), ink.green(), ink.blue())
    pixels[..., 3] = (255 * densities).round()
    painter.save()
    # Cells stay sharp squares, unless they are so small that some would be lost or doubled.
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, box.width() < 2 * side)
    painter.drawImage(box, QImage(pixels.data, side, side, 4 * side, QImage.Format.Format_RGBA8888))
    painter.restore()
