"""The points of one pane with their marker styles, ready to be drawn."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QMarginsF

from engine.arrays import BoolArray, FloatArray, IntArray
from gui.panels.plot.cloud import PointCloud
from gui.panels.plot.palette import PALETTE_SIZE, palette_indices
from gui.plotting.view_transform import ViewRange, ViewTransform
from gui.theme.markers import MarkerStyle

MAX_MARKERS = 2000  # more points in view are drawn as dots
# A dot can show only one style, which is the last of these that its row has.
DOT_STYLES = (
    MarkerStyle.PLAIN,
    MarkerStyle.TEST,
    MarkerStyle.MISCLASSIFIED,
    MarkerStyle.FADED,
    MarkerStyle.SELECTED,
)
# This maps each combination of `MarkerStyle` flags to that style's index in `DOT_STYLES`.
_DOT_STYLE_INDICES = np.array([flags.bit_length() for flags in range(16)], np.uint8)
_MARKER_MARGINS = QMarginsF(8, 8, 8, 8)  # a marker just outside the view reaches into it


@dataclass(frozen=True, eq=False)
class StyledPoints:
    """The points of a cloud, less those that another hides exactly.

    Arrays have shape (n_drawn,) and are in drawing order, topmost last.
    """

    cloud: PointCloud
    cloud_indices: IntArray
    x: FloatArray
    y: FloatArray
    styles: NDArray[np.uint8]  # `MarkerStyle` flags
    dot_codes: NDArray[np.uint8]  # 0 stands for no dot; then comes the palette for each of `DOT_STYLES`

    @classmethod
    def build(cls, cloud: PointCloud, row_styles: NDArray[np.uint8]) -> "StyledPoints":
        """Return the points with selected and unfaded rows on top. `row_styles` has shape (n_rows,)."""
        styles = row_styles.take(cloud.rows)
        is_raised = (styles & MarkerStyle.SELECTED.value) > 0
        is_faded = (styles & MarkerStyle.FADED.value) > 0
        if is_faded.any():
            is_raised |= ~is_faded
        order = np.concatenate([np.flatnonzero(~is_raised), np.flatnonzero(is_raised)])
        if cloud.overlaps is not None:
            groups = cloud.overlaps.groups[order]
            topmost = np.empty(len(order), np.intp)
            topmost[groups] = order
            order = order[topmost[groups] == order]
        styles = styles[order]
        colours = palette_indices(cloud.colour_codes[order])
        dot_codes = 1 + colours + (PALETTE_SIZE + 1) * _DOT_STYLE_INDICES.take(styles)
        return cls(cloud, order, cloud.x[order], cloud.y[order], styles, dot_codes.astype(np.uint8))

    def __len__(self) -> int:
        return len(self.x)

    def visible(self, transform: ViewTransform, limit: int) -> IntArray | None:
        """Return the indices of the points in view, in drawing order, or None if there are over `limit`."""
        view_range = transform.to_view_range(transform.rect + _MARKER_MARGINS)
        if np.count_nonzero(self._is_within(view_range, slice(4 * limit))) > limit:
            return None  # the first few points often settle it, and far sooner than all
        is_visible = self._is_within(view_range, slice(None))
        return np.flatnonzero(is_visible) if np.count_nonzero(is_visible) <= limit else None

    def _is_within(self, view_range: ViewRange, part: slice) -> BoolArray:
        (left, right), (bottom, top) = view_range
        x = self.x[part]
        y = self.y[part]
        return (x >= left) & (x <= right) & (y >= bottom) & (y <= top)
