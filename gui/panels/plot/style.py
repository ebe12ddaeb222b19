"""How a plot is drawn on one screen or into one file."""

from dataclasses import dataclass

from PySide6.QtGui import QFont

from gui.theme.colours import Theme


@dataclass(frozen=True)
class PlotStyle:
    theme: Theme
    font: QFont
    pixel_ratio: float  # image pixels per logical pixel
    is_export: bool = False
    is_vector: bool = False
