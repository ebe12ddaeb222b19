"""How a plot is drawn on one screen or into one file."""

from dataclasses import dataclass

from PySide6.QtGui import QFont

from gui.theme.colours import Theme


@dataclass(frozen=True)
class PlotStyle:
    theme: Theme
    font: QFont
    pixel_ratio: float  # the pixels of an image to each logical one
    is_export: bool = False
    is_vector: bool = False
