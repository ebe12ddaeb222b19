"""Where the panes of a plot stand, and the ticks that they share."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QFontMetricsF

from gui.frame import Frame, Spans
from gui.plot.axes import Axis
from gui.plot.ticks import ticks_of
from gui.round_numbers import Tick

_NARROWEST_PANE = 1.15  # its width over its height, below which a second row of panes is better
_MARGIN_STEP = 14  # so that the frame does not tremble as the ticks change


@dataclass(frozen=True)
class Sheet:
    """Panes side by side, all with the same view."""

    frames: tuple[Frame, ...]
    columns: int
    across: list[Tick]
    up: list[Tick]
    left_margin: float

    @classmethod
    def of(
        cls, area: QRectF, panes: int, axes: tuple[Axis, Axis], spans: Spans, metrics: QFontMetricsF
    ) -> "Sheet":
        """Only those at the left and at the foot have room for labels."""
        shapes = ((columns, math.ceil(panes / columns)) for columns in range(1, panes + 1))
        columns, rows = max(
            shapes, key=lambda s: min(area.width() / s[0] / _NARROWEST_PANE, area.height() / s[1])
        )
        line = metrics.height()
        top, height = line + 4 if panes > 1 else 4, (area.height() - 2 * line - 8) / rows
        tall = max(height - top, 8)
        up = ticks_of(axes[1], spans[1], tall / line / (2.2 if axes[1].is_number else 0.9))
        left = line + 8 + _MARGIN_STEP * math.ceil(min(_widest(up, metrics), area.width() / 3) / _MARGIN_STEP)
        width = (area.width() - left) / columns
        wide = max(width - 10, 8)
        longest = _widest(ticks_of(axes[0], spans[0], wide / line), metrics)
        # Names are cut short.
        room = longest + 1.3 * line if axes[0].is_number else min(longest + 4, 2.2 * line)
        corners = (
            (area.left() + left + width * (place % columns), area.top() + height * (place // columns) + top)
            for place in range(panes)
        )
        frames = (Frame(QRectF(QRect(int(x), int(y), int(wide), int(tall))), spans) for x, y in corners)
        return cls(tuple(frames), columns, ticks_of(axes[0], spans[0], wide / room), up, left)


def _widest(ticks: list[Tick], metrics: QFontMetricsF) -> float:
    return max((metrics.horizontalAdvance(text) for _position, text in ticks), default=0)
