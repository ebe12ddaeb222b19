"""The small class-coloured histogram in a column's header."""

from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from engine.arrays import IntArray
from engine.data.column import Column, ColumnKind
from gui.theme.appearance import current_theme
from gui.theme.colours import class_colour

_MOST_BARS, _MOST_CLASSES, _MOST_ROWS = 14, 24, 5000
_WIDEST_BAR = 16
_known: WeakKeyDictionary[Column, tuple[object, IntArray]] = WeakKeyDictionary()


def histogram_counts(column: Column, target: Column | None) -> IntArray:
    """Bars × (one for rows with no class, then the classes), from an even sample of a long table."""
    rows = np.arange(0, len(column), 1 + len(column) // _MOST_ROWS)
    rows = rows[~column.is_missing[rows]]
    if not len(rows) or column.kind is ColumnKind.TEXT:
        return np.zeros((0, 1), np.intp)
    values = column.values[rows]
    if column.kind.is_numeric:
        values = values / (np.abs(values).max() or 1)  # so that the widest range cannot overflow
        bars = ((values - values.min()) / (np.ptp(values) or 1) * (_MOST_BARS - 1e-9)).astype(np.intp)
    else:
        bars = np.minimum((np.cumsum(np.bincount(values) > 0) - 1)[values], _MOST_BARS - 1)
    has_classes = target is not None and 0 < len(target.labels) <= _MOST_CLASSES
    classes = target.values[rows] + 1 if target is not None and has_classes else np.zeros(len(rows), np.intp)
    width = int(classes.max()) + 1
    return np.bincount(bars * width + classes, minlength=(bars.max() + 1) * width).reshape(-1, width)


def paint_histogram(painter: QPainter, box: QRectF, column: Column, target: Column | None) -> None:
    classes = None if target is None else target.values
    if column not in _known or _known[column][0] is not classes:
        _known[column] = classes, histogram_counts(column, target)
    counts = _known[column][1]
    if not len(counts):
        return
    step, unit = min(box.width() // len(counts), _WIDEST_BAR) or 1, box.height() / counts.sum(axis=1).max()
    width = max(1, step - (1 if column.kind.is_numeric else 2))
    tops = box.bottom() - np.ceil(np.cumsum(counts, axis=1) * unit)
    for bar, place in np.argwhere(counts)[::-1].tolist():  # the top of each stack first
        colour = (
            class_colour(place - 1)
            if place
            else current_theme().blend_with_background(current_theme().colour("muted"), 0.6)
        )
        top = tops[bar, place]
        painter.fillRect(QRectF(box.left() + bar * step, top, width, box.bottom() - top), colour)
