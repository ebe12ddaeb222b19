"""The points of one pane with their looks, ready to be drawn."""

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
DOT_LOOKS = (
    MarkerStyle.PLAIN,
    MarkerStyle.TEST,
    MarkerStyle.MISCLASSIFIED,
    MarkerStyle.FADED,
    MarkerStyle.SELECTED,
)  # a dot shows the last that it has
_DOT_LOOK_INDICES = np.array([look.bit_length() for look in range(16)], np.uint8)
_MARKER_MARGINS = QMarginsF(8, 8, 8, 8)  # a marker just outside the view reaches into it


@dataclass(frozen=True, eq=False)
class StyledPoints:
    """The points of a cloud that no other hides exactly. Arrays have shape (n_drawn,), lowest point first."""

    cloud: PointCloud
    cloud_indices: IntArray
    x: FloatArray
    y: FloatArray
    looks: NDArray[np.uint8]
    dot_codes: NDArray[np.uint8]  # 0 stands for no dot; then comes the palette for each of `DOT_LOOKS`

    @classmethod
    def build(cls, cloud: PointCloud, row_looks: NDArray[np.uint8]) -> "StyledPoints":
        """Return the points with selected and unfaded rows on top. `row_looks` has shape (n_rows,)."""
        looks = row_looks.take(cloud.rows)
        is_raised = (looks & MarkerStyle.SELECTED.value) > 0
        is_faded = (looks & MarkerStyle.FADED.value) > 0
        if is_faded.any():
            is_raised |= ~is_faded
        order = np.concatenate([np.flatnonzero(~is_raised), np.flatnonzero(is_raised)])
        if cloud.overlaps is not None:
            groups = cloud.overlaps.groups[order]
            topmost = np.empty(len(order), np.intp)
            topmost[groups] = order
            order = order[topmost[groups] == order]
        looks = looks[order]
        colours = palette_indices(cloud.colour_codes[order])
        dot_codes = 1 + colours + (PALETTE_SIZE + 1) * _DOT_LOOK_INDICES.take(looks)
        return cls(cloud, order, cloud.x[order], cloud.y[order], looks, dot_codes.astype(np.uint8))

    def __len__(self) -> int:
        return len(self.x)

    def visible(self, frame: ViewTransform, limit: int) -> IntArray | None:
        """Return the indices of the points in view, lowest first, or None if there are more than `limit`."""
        spans = frame.to_view_range(frame.rect + _MARKER_MARGINS)
        if np.count_nonzero(self._is_within(spans, slice(4 * limit))) > limit:
            return None  # a sample settles it, and far sooner
        is_visible = self._is_within(spans, slice(None))
        return np.flatnonzero(is_visible) if np.count_nonzero(is_visible) <= limit else None

    def _is_within(self, spans: ViewRange, part: slice) -> BoolArray:
        (left, right), (bottom, top) = spans
        x = self.x[part]
        y = self.y[part]
        return (x >= left) & (x <= right) & (y >= bottom) & (y <= top)
