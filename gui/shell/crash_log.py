"""An unexpected error is logged and shown, and the app goes on."""

import sys
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, QUrl, Signal, Slot
from PySide6.QtGui import QDesktopServices

from engine.messages import _
from engine.version import VERSION
from gui.widgets.banner import Banner

_MAX_LOG_BYTES = 1_000_000  # an error in painting repeats many times a second


class CrashLog(QObject):
    """Installs itself as `sys.excepthook`, to log each uncaught error and announce it in the banner."""

    _caught = Signal()

    def __init__(self, folder: Path, banner: Banner) -> None:
        super().__init__(banner)
        self.path = folder / "errors.log"
        self._banner = banner
        self._caught.connect(self._show_message, Qt.ConnectionType.QueuedConnection)
        sys.excepthook = self._log

    def _log(
        self, error_type: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        heading = f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S} Chalktree {VERSION}\n"
        with suppress(OSError):  # there is nowhere left to report a log that cannot be written
            self.path.parent.mkdir(parents=True, exist_ok=True)
            is_full = self.path.exists() and self.path.stat().st_size > _MAX_LOG_BYTES
            with self.path.open("w" if is_full else "a", encoding="utf-8") as log:
                log.writelines([heading, *traceback.format_exception(error_type, error, trace), "\n"])
        self._caught.emit()

    @Slot()
    def _show_message(self) -> None:
        text = _(
            "Something went wrong inside Chalktree, but your work is still here. The details are in “{log}”.",
            log=str(self.path),
        )
        self._banner.show_message(
            text,
            "alarm",
            {_("Open the log"): lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(self.path))},
        )
