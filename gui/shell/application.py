"""Starting Qt, with or without a window."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent, QFontInfo
from PySide6.QtWidgets import QApplication

from engine.messages import _
from engine.user_data import user_data_folder
from gui.shell.language import NO_CHINESE_FONT_WARNING, is_chinese_font_missing

_MIN_POINT_SIZE = 10
# Left to itself, a system set to another language may draw Chinese in Japanese forms.
# DejaVu comes first for signs such as ≤, which the Chinese fonts draw at double width.
_FALLBACK_FAMILIES = ("DejaVu Sans", "Microsoft YaHei UI", "PingFang SC", "Noto Sans CJK SC")


def start_qt(platform: str | None = None) -> QApplication:
    """Return the running application, or create and configure one on the given Qt platform plugin."""
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    arguments = ["chalktree", "-platform", platform] if platform else ["chalktree"]
    application = QApplication(arguments)
    application.setApplicationName("Chalktree")
    application.setDesktopFileName("chalktree")
    configure_application(application)
    return application


def configure_application(application: QApplication) -> None:
    """Set the style and the font, and move garbage collection to a timer on the GUI thread."""
    application.setStyle("Fusion")
    font = application.font()
    font.setPointSizeF(max(font.pointSizeF(), _MIN_POINT_SIZE))
    font.setFamilies([QFontInfo(font).family(), *_FALLBACK_FAMILIES])
    application.setFont(font)
    sys.setswitchinterval(0.0005)  # so that a busy job soon lets the window repaint
    # The cycle collector may run on any thread, and a widget destroyed on a worker thread crashes the app.
    gc.disable()
    gc.freeze()  # or each full collection would walk all the modules, and stall the window
    collector = QTimer(application, interval=1000)
    collector.timeout.connect(partial(_GarbageCollector.collect_if_due, _GarbageCollector()))
    collector.start()


def has_screen() -> bool:
    """Return whether a window can be opened, which on Linux needs a display or a chosen platform."""
    if sys.platform != "linux":
        return True
    return any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))


def run_window(file: Path | None) -> int:
    """Open the main window, with `file` if one is given, and return the exit code when the app ends."""
    from gui.shell.crash_log import CrashLog
    from gui.shell.main_window import MainWindow

    if not has_screen():
        print(
            _("There is no screen to open the window on. For the commands, see “chalktree --help”."),
            file=sys.stderr,
        )
        return 2
    application = start_qt()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C in a terminal ends the app, and is not a crash
    folder = user_data_folder()
    windows: list[MainWindow] = []  # the current window alone; a change of language replaces it

    def adopt_window(window: MainWindow) -> None:
        windows[:] = [window]
        CrashLog(folder, window.banner)
        window.replaced.connect(adopt_window)

    adopt_window(MainWindow(folder))
    windows[0].show_with_saved_geometry()
    if sys.platform == "darwin":  # a filter on the whole application would slow other systems for nothing
        application.installEventFilter(
            FileOpenEventFilter(application, lambda path: windows[0].opener.open_file(path))
        )
    if file is not None:
        windows[0].opener.open_file(file)
    return application.exec()


def start_qt_headless() -> None:
    """Start Qt for a command that draws pictures but opens no window."""
    start_qt("offscreen" if sys.platform == "linux" else None)  # elsewhere that platform finds no fonts
    if is_chinese_font_missing(None):
        print(NO_CHINESE_FONT_WARNING, file=sys.stderr)


class FileOpenEventFilter(QObject):
    """Opens a file that is dropped on the app, which macOS delivers as an event and not an argument."""

    def __init__(self, parent: QObject, open_file: Callable[[Path], None]) -> None:
        super().__init__(parent)
        self._open_file = open_file

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self._open_file(Path(event.file()))
        return isinstance(event, QFileOpenEvent)


class _GarbageCollector:
    def __init__(self) -> None:
        self._processor_time = time.process_time()

    def collect_if_due(self) -> None:
        """Collect as Python would, except that the slow oldest generation waits for an idle second."""
        previous_time = self._processor_time
        self._processor_time = time.process_time()
        is_idle = self._processor_time - previous_time < 0.5
        is_due = [
            count > threshold for count, threshold in zip(gc.get_count(), gc.get_threshold(), strict=True)
        ]
        if all(is_due) and is_idle:
            gc.collect(2)
        elif is_due[0]:
            gc.collect(1 if is_due[1] else 0)
