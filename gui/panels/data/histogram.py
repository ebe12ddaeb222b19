"""The small class-coloured histogram in a column's header."""

import operator
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from engine.arrays import IntArray
from engine.data.column import Column, ColumnKind
from engine.data.row_counts import mask_left_out_rows, row_counts
from engine.data.table import Table
from engine.errors import DataError
from gui.theme.appearance import current_theme
from gui.theme.colours import class_colour

_MAX_BARS = 14
_MAX_CLASSES = 24
_MAX_ROWS_SAMPLED = 5000
_MAX_BAR_WIDTH = 16
# For each column: the target, count column and filter that it was counted with, and the counts.
_counts_cache: WeakKeyDictionary[Column, tuple[tuple[object, ...], IntArray]] = WeakKeyDictionary()


def histogram_counts(column: Column, table: Table) -> IntArray:
    """Return the counts of rows, with shape (bars, 1 + classes). A long table is sampled evenly.

    The first entry of each bar counts the rows that have no class.
    """
    target = table.target
    try:
        copies = row_counts(table)
    except DataError:  # the Models panel says what is wrong with the counts
        copies = (~mask_left_out_rows(table)).astype(np.intp)
    rows = np.flatnonzero(copies)
    if table.count_column is None:  # a sample could miss the few rows that have most of the count
        rows = rows[:: 1 + len(rows) // _MAX_ROWS_SAMPLED]
    rows = rows[~column.is_missing[rows]]
    if not len(rows) or column.kind is ColumnKind.TEXT:
        return np.zeros((0, 1), np.intp)
    values = column.values[rows]
    if column.kind.is_numeric:
        values = values / (np.abs(values).max() or 1)  # so that the widest range cannot overflow
        bars = ((values - values.min()) / (np.ptp(values) or 1) * (_MAX_BARS - 1e-9)).astype(np.intp)
    else:
        ranks = np.cumsum(np.bincount(values) > 0) - 1  # of each code, among those that occur
        bars = np.minimum(ranks[values], _MAX_BARS - 1)
    has_classes = target is not None and 0 < len(target.labels) <= _MAX_CLASSES
    classes = target.values[rows] + 1 if target is not None and has_classes else np.zeros(len(rows), np.intp)
    width = int(classes.max()) + 1
    counts = np.bincount(bars * width + classes, copies[rows], (bars.max() + 1) * width)
    return counts.astype(np.intp).reshape(-1, width)


def paint_histogram(painter: QPainter, box: QRectF, column: Column, table: Table) -> None:
    # The arrays stand for their columns, which as values would keep their own entries alive.
    sources = (*(each and each.values for each in (table.target, table.count_column)), table.is_kept)
    if column not in _counts_cache or any(map(operator.is_not, _counts_cache[column][0], sources)):
        _counts_cache[column] = sources, histogram_counts(column, table)
    counts = _counts_cache[column][1]
    if not len(counts):
        return
    step = min(box.width() // len(counts), _MAX_BAR_WIDTH) or 1
    pixels_per_row = box.height() / counts.sum(axis=1).max()
    width = max(1, step - (1 if column.kind.is_numeric else 2))
    tops = box.bottom() - np.ceil(np.cumsum(counts, axis=1) * pixels_per_row)
    for bar, segment in np.argwhere(counts)[::-1].tolist():  # the top of each stack first
        if segment:
            colour = class_colour(segment - 1)
        else:
            colour = current_theme().blend_with_background(current_theme().colour("muted"), 0.6)
        top = tops[bar, segment]
        painter.fillRect(QRectF(box.left() + bar * step, top, width, box.bottom() - top), colour)
