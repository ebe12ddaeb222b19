"""An unexpected error is logged and shown, and the app goes on."""

import sys
import traceback
from datetime import datetime
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, QUrl, Signal, Slot
from PySide6.QtGui import QDesktopServices

from engine.messages import _, join_sentences
from engine.version import VERSION
from gui.widgets.banner import Banner

_MAX_LOG_BYTES = 1_000_000


class CrashLog(QObject):
    """Installs itself as `sys.excepthook`, to log each uncaught error and announce it in the banner."""

    _caught = Signal(bool)  # whether the log holds the error

    def __init__(self, folder: Path, banner: Banner) -> None:
        super().__init__(banner)
        self.path = folder / "errors.log"
        self._banner = banner
        self._caught.connect(self._show_message, Qt.ConnectionType.QueuedConnection)
        self._last_logged: list[str] = []
        sys.excepthook = self._log

    def _log(
        self, error_type: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        lines = traceback.format_exception(error_type, error, trace)
        try:
            if lines != self._last_logged:  # an error in painting repeats many times a second
                self._append(lines)
        except OSError:
            self._caught.emit(False)
        else:
            self._caught.emit(True)

    def _append(self, lines: list[str]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if self.path.exists() and self.path.stat().st_size > _MAX_LOG_BYTES:
            self.path.replace(self.path.with_name("errors.old.log"))
        heading = f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S} Chalktree {VERSION}\n"
        with self.path.open("a", encoding="utf-8") as log:
            log.writelines([heading, *lines, "\n"])
        self._last_logged = lines

    @Slot(bool)
    def _show_message(self, is_logged: bool) -> None:
        apology = _("Something went wrong inside Chalktree, but your work is still here.")
        if not is_logged:
            self._banner.show_message(apology, "alarm")
            return
        self._banner.show_message(
            join_sentences(apology, _("The details are in “{log}”.", log=str(self.path))).text(),
            "alarm",
            {_("Open the log"): lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(self.path))},
        )
