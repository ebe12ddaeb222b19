"""Sorts and ranks the values of a feature."""

import numpy as np

from engine.arrays import FloatArray, IntArray

_MIN_RADIX_ROWS = 2000


def rank_values(values: FloatArray) -> tuple[IntArray, IntArray, FloatArray]:
    """Return the order that sorts the rows, the code of each row in that order, and the distinct values.

    Missing values come first, with code 0. Other codes count the distinct values from 1.
    """
    order = _argsort(np.fmax(values, -np.inf))
    ordered = values.take(order)
    is_new = np.empty(len(order), np.bool_)
    is_new[0] = True
    is_new[1:] = ordered[1:] != ordered[:-1]
    is_new &= ~np.isnan(ordered)
    return order, is_new.cumsum(), ordered.compress(is_new)


def _argsort(values: FloatArray) -> IntArray:
    """Do the work of `np.argsort`, whose own speed varies sixfold between processors.

    Two radix passes over the bits of single precision leave next to nothing for the last, exact pass.
    """
    if len(values) < _MIN_RADIX_ROWS:
        return values.argsort()
    with np.errstate(over="ignore"):
        bits = values.astype(np.float32).view(np.int32)
    bits ^= bits >> 31 & 0x7FFFFFFF  # negative numbers count backwards
    order = bits.astype(np.uint16).argsort(kind="stable")
    order = order.take((bits.take(order) >> 16).astype(np.int16).argsort(kind="stable"))
    return order.take(values.take(order).argsort(kind="stable"))
