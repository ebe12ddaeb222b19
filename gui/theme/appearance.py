"""The theme in force, and the icons that take their colour from it."""

from functools import cache

from PySide6.QtCore import QBuffer, QByteArray, Qt
from PySide6.QtGui import QAction, QFont, QGuiApplication, QIcon, QImage, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

import resources
from gui.theme.colours import DARK, LIGHT, Theme

_ICON_NAME = "iconName"
_ICON_PIXELS = (16, 20, 32, 40, 64, 128)
_current = LIGHT


def current_theme() -> Theme:
    return _current


def apply_theme(name: str, window: QWidget) -> None:
    """`name` is light, dark or system."""
    global _current
    system_is_dark = QGuiApplication.styleHints().colorScheme() is Qt.ColorScheme.Dark
    _current = DARK if name == "dark" or (name == "system" and system_is_dark) else LIGHT
    QApplication.setPalette(_current.palette())
    window.setStyleSheet(_current.style_sheet())
    holders: list[QAction | QAbstractButton] = [
        *window.findChildren(QAction),
        *window.findChildren(QAbstractButton),
    ]
    for holder in holders:
        if icon_name := holder.property(_ICON_NAME):
            set_icon(holder, icon_name)


def set_icon(holder: QAction | QAbstractButton, name: str) -> None:
    holder.setProperty(_ICON_NAME, name)
    holder.setIcon(load_icon(name))


def load_icon(name: str) -> QIcon:
    return _icon(name, _current.ink, _current.blend_with_background(_current.colour("muted"), 0.45).name())


def encode_png(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


@cache
def _icon(name: str, colour: str, disabled_colour: str) -> QIcon:
    drawing = (resources.FOLDER / "icons" / f"{name}.svg").read_bytes()
    made = QIcon()
    for mode, ink in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Disabled, disabled_colour)):
        renderer = QSvgRenderer(QByteArray(drawing.replace(b"currentColor", ink.encode())))
        for size in _ICON_PIXELS:
            pixmap = QPixmap(size, size)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                renderer.render(painter)
            made.addPixmap(pixmap, mode)
    return made


def pixel_font(pixels: int, bold: bool = False) -> QFont:
    """In pixels and unhinted, so that text scales exactly with its box."""
    made = QGuiApplication.font()
    made.setPixelSize(pixels)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return made
