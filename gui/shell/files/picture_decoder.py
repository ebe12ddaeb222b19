"""A picture file as grey levels. Safe on any thread."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QImageReader

from engine.io.pictures.ink import GreyImage, flatten_alpha
from engine.io.pictures.reader import SkipReason
from engine.io.pictures.truncation import is_truncated

_LONGEST_SIDE = 1600  # pixels; far finer than any grid, and a photograph is read several times as fast
_FORMAT = QImage.Format


def decode_picture(path: Path) -> GreyImage | SkipReason:
    reader = QImageReader(str(path))
    reader.setAutoTransform(True)  # upright, as the camera noted it
    if not reader.canRead():
        kinds = {bytes(kind.data()).decode() for kind in QImageReader.supportedImageFormats()}
        return SkipReason.UNREADABLE if path.suffix[1:].lower() in kinds else SkipReason.NOT_A_PICTURE
    if is_truncated(path.read_bytes()):
        return SkipReason.TRUNCATED
    if max((size := reader.size()).width(), size.height()) > _LONGEST_SIDE:
        smaller = size.scaled(_LONGEST_SIDE, _LONGEST_SIDE, Qt.AspectRatioMode.KeepAspectRatio)
        reader.setScaledSize(smaller.expandedTo(QSize(1, 1)))
    if (image := reader.read()).isNull():
        return SkipReason.UNREADABLE
    if not image.hasAlphaChannel():
        return _levels(image, _FORMAT.Format_Grayscale8)
    colours = image.convertToFormat(_FORMAT.Format_ARGB32)
    opaque = colours.convertToFormat(_FORMAT.Format_RGB32)
    return flatten_alpha(_levels(opaque, _FORMAT.Format_Grayscale8), _levels(colours, _FORMAT.Format_Alpha8))


def _levels(image: QImage, one_byte: QImage.Format) -> GreyImage:
    image = image.convertToFormat(one_byte)
    padded = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.bytesPerLine())
    return padded[:, : image.width()].copy()
