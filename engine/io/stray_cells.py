"""Finding the few cells that lie far from all others. calamine sets memory aside for every cell between."""

import numpy as np

from engine.arrays import BoolArray, IntArray
from engine.data.limits import require_within_limits

_MAX_SPARSE_AREA = 2_000_000  # cells
# Up to _MAX_STRAYS cells are strays if a larger gap than these parts them from the rest.
_MAX_ROW_GAP = 1000
_MAX_COLUMN_GAP = 50
_MAX_STRAYS = 1000


def is_sparse(row_count: int, column_count: int, filled_count: int) -> bool:
    """Return whether a sheet of this extent would take far more memory than its filled cells need."""
    return row_count * column_count > max(_MAX_SPARSE_AREA, 30 * filled_count)


def mask_strays(rows: IntArray, columns: IntArray) -> BoolArray:
    """Return which of the filled cells are strays, or raise DataError if the rest is still too large."""
    is_stray = _mask_beyond_gap(rows, _MAX_ROW_GAP) | _mask_beyond_gap(columns, _MAX_COLUMN_GAP)
    if not is_stray.all():
        require_within_limits(int(rows[~is_stray].max()), int(np.ptp(columns[~is_stray])) + 1)
    return is_stray


def _mask_beyond_gap(indices: IntArray, gap: int) -> BoolArray:
    """Return which of the highest indices are parted from the others by more than `gap`."""
    last = np.sort(indices)[-min(_MAX_STRAYS, len(indices) // 2) - 1 :]
    jumps = np.flatnonzero(np.diff(last) > gap)
    return indices > last[jumps[0] if len(jumps) else -1]
