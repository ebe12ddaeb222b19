"""Gives a dock more height on a small screen, for as long as its tab is in front."""

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStyle

_WANTED_HEIGHT = 36  # in heights of a line
_MIN_SHARE_BELOW = 0.21  # of the window's height


class DockRoom(QObject):
    """Borrows height for a dock from the dock below, until the user moves the divider between them."""

    def __init__(self, window: QMainWindow, dock: QDockWidget, below: QDockWidget) -> None:
        super().__init__(window)
        self._window = window
        self._dock = dock
        self._below = below
        self._heights: tuple[int, int] | None = None  # of the dock below, before and during the loan
        self._is_enabled = True
        self._is_in_front = False
        self._delay = QTimer(self, singleShot=True, interval=0)  # Qt's signal comes in the midst of a layout
        self._delay.timeout.connect(self._update_height)
        dock.visibilityChanged.connect(self._note_visibility)

    def reset(self) -> None:
        """Start afresh, because the docks are being laid out anew."""
        self._heights = None
        self._is_enabled = True
        self._delay.start()

    def give_back(self) -> None:
        """Restore the height of the dock below, or stop borrowing if the user has resized it since."""
        if self._heights is None:
            return
        before, during = self._heights
        self._heights = None
        if self._below.height() == during:
            self._resize_below(before)
        else:
            self._is_enabled = False

    def _note_visibility(self, is_in_front: bool) -> None:
        self._is_in_front = is_in_front
        self._delay.start()

    def _update_height(self) -> None:
        if not self._is_in_front:
            self.give_back()
        elif self._is_enabled and self._heights is None and self._are_stacked():
            self._borrow()

    def _are_stacked(self) -> bool:
        are_docked = all(dock.isVisible() and not dock.isFloating() for dock in (self._dock, self._below))
        return are_docked and self._below.y() > self._dock.geometry().bottom()

    def _borrow(self) -> None:
        before = self._below.height()
        shortfall = _WANTED_HEIGHT * self._window.fontMetrics().height() - self._dock.height()
        height = max(before - shortfall, round(_MIN_SHARE_BELOW * self._window.height()))
        if height < before:
            self._resize_below(height)
            self._heights = (before, self._below.height())

    def _resize_below(self, height: int) -> None:
        # Qt takes the sizes as proportions, and counts the tab bar as part of the dock above.
        divider = self._window.style().pixelMetric(
            QStyle.PixelMetric.PM_DockWidgetSeparatorExtent, None, self._window
        )
        above = self._window.height() - divider - height
        self._window.resizeDocks([self._dock, self._below], [above, height], Qt.Orientation.Vertical)
        if layout := self._window.layout():
            layout.activate()
