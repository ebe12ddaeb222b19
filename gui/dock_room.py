"""Gives a dock more room on a small screen, for as long as its tab is in front."""

from PySide6.QtCore import QObject, QSize, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QMainWindow

_WANTED_WIDTH = 54  # in heights of a line
_WANTED_HEIGHT = 36
_MIN_SHARE_BESIDE = 0.24  # of the window's width
_MIN_SHARE_BELOW = 0.21  # of its height


class DockRoom(QObject):
    """The room comes from the docks below and beside it. Once the user resizes the dock, the size is theirs."""

    def __init__(
        self, window: QMainWindow, dock: QDockWidget, below: QDockWidget, beside: QDockWidget
    ) -> None:
        super().__init__(window)
        self._window = window
        self._dock = dock
        self._below = below
        self._beside = beside
        self._loan: tuple[QSize, QSize] | None = None  # the room that was taken, and what the lenders kept
        self._is_enabled = True
        self._is_in_front = False
        self._settled = QTimer(
            self, singleShot=True, interval=0
        )  # Qt's signal comes in the midst of a layout
        self._settled.timeout.connect(self._follow_tab)
        dock.visibilityChanged.connect(self._note_visibility)

    def reset(self) -> None:
        """Start afresh, because the docks are being laid out anew."""
        self._loan = None
        self._is_enabled = True
        self._settled.start()

    def give_back(self) -> None:
        if self._loan is None:
            return
        taken, kept = self._loan
        self._loan = None
        if self._lenders_size() == kept:
            self._resize_lenders(kept + taken)
        else:
            self._is_enabled = False

    def _note_visibility(self, is_in_front: bool) -> None:
        self._is_in_front = is_in_front
        self._settled.start()

    def _follow_tab(self) -> None:
        if not self._is_in_front:
            self.give_back()
        elif (
            self._is_enabled and self._loan is None and self._dock.isVisible() and not self._dock.isFloating()
        ):
            self._borrow()

    def _borrow(self) -> None:
        line = self._window.fontMetrics().height()
        box = self._dock.geometry()
        before = self._lenders_size()
        width = height = 0
        if _is_docked(self._beside) and self._beside.x() > box.right():
            spare = before.width() - round(_MIN_SHARE_BESIDE * self._window.width())
            width = max(0, min(_WANTED_WIDTH * line - box.width(), spare))
        if _is_docked(self._below) and self._below.y() > box.bottom():
            spare = before.height() - round(_MIN_SHARE_BELOW * self._window.height())
            height = max(0, min(_WANTED_HEIGHT * line - box.height(), spare))
        if width or height:
            self._resize_lenders(before - QSize(width, height))
            self._loan = (before - self._lenders_size(), self._lenders_size())

    def _lenders_size(self) -> QSize:
        return QSize(self._beside.width(), self._below.height())

    def _resize_lenders(self, size: QSize) -> None:
        """Set the width of the dock beside and the height of the one below, at this dock's cost or gain."""
        gain = self._lenders_size() - size
        if gain.width():
            widths = [self._dock.width() + gain.width(), size.width()]
            self._window.resizeDocks([self._dock, self._beside], widths, Qt.Orientation.Horizontal)
        if gain.height():
            self._window.resizeDocks([self._below], [size.height()], Qt.Orientation.Vertical)
        if layout := self._window.layout():
            layout.activate()


def _is_docked(dock: QDockWidget) -> bool:
    return dock.isVisible() and not dock.isFloating()
