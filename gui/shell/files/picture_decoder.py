"""Decodes a picture file into grey levels. It is safe to use on any thread."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QImageReader

from engine.io.pictures.ink import GreyImage, flatten_alpha
from engine.io.pictures.reader import SkipReason
from engine.io.pictures.truncation import is_truncated

_MAX_SIDE = 1600  # pixels; far finer than any grid, and a photograph is read several times as fast
_FORMAT = QImage.Format


def decode_picture(path: Path) -> GreyImage | SkipReason:
    """Return the picture's grey levels, of shape (height, width), or the reason to skip the file."""
    reader = QImageReader(str(path))
    reader.setAutoTransform(True)  # upright, as the camera noted it
    if not reader.canRead():
        suffixes = {bytes(name.data()).decode() for name in QImageReader.supportedImageFormats()}
        return SkipReason.UNREADABLE if path.suffix[1:].lower() in suffixes else SkipReason.NOT_A_PICTURE
    if is_truncated(path.read_bytes()):
        return SkipReason.TRUNCATED
    size = reader.size()
    if max(size.width(), size.height()) > _MAX_SIDE:
        smaller = size.scaled(_MAX_SIDE, _MAX_SIDE, Qt.AspectRatioMode.KeepAspectRatio)
        reader.setScaledSize(smaller.expandedTo(QSize(1, 1)))
    image = reader.read()
    if image.isNull():
        return SkipReason.UNREADABLE
    if not image.hasAlphaChannel():
        return _to_array(image, _FORMAT.Format_Grayscale8)
    colours = image.convertToFormat(_FORMAT.Format_ARGB32)
    opaque = colours.convertToFormat(_FORMAT.Format_RGB32)
    return flatten_alpha(
        _to_array(opaque, _FORMAT.Format_Grayscale8), _to_array(colours, _FORMAT.Format_Alpha8)
    )


def _to_array(image: QImage, one_byte_format: QImage.Format) -> GreyImage:
    image = image.convertToFormat(one_byte_format)
    padded = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.bytesPerLine())
    return padded[:, : image.width()].copy()
