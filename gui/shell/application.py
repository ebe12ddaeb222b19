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

_SMALLEST_TEXT = 10  # points
# Left to itself, a system set to another language may draw Chinese in Japanese forms.
# DejaVu comes first for signs such as ≤, which the Chinese fonts draw at double width.
_SPARE_FAMILIES = ("DejaVu Sans", "Microsoft YaHei UI", "PingFang SC", "Noto Sans CJK SC")


def start_qt(platform: str | None = None) -> QApplication:
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    application = QApplication(["chalktree", *(["-platform", platform] if platform else [])])
    application.setApplicationName("Chalktree")
    application.setDesktopFileName("chalktree")
    configure_application(application)
    return application


def configure_application(application: QApplication) -> None:
    application.setStyle("Fusion")
    font = application.font()
    font.setPointSizeF(max(font.pointSizeF(), _SMALLEST_TEXT))
    font.setFamilies([QFontInfo(font).family(), *_SPARE_FAMILIES])
    application.setFont(font)
    sys.setswitchinterval(0.0005)  # so that a busy job soon lets the window repaint
    # The cycle collector may run on any thread, and a widget destroyed on a worker's takes the app down.
    gc.disable()
    gc.freeze()  # or each full collection would walk all the modules, and stall the window
    collector = QTimer(application, interval=1000)
    collector.timeout.connect(partial(_GarbageCollector.collect_if_due, _GarbageCollector()))
    collector.start()


def has_screen() -> bool:
    return sys.platform != "linux" or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    )


def run_window(file: Path | None) -> int:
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
    windows: list[MainWindow] = []

    def attend(window: MainWindow) -> None:
        windows[:] = [window]
        CrashLog(folder, window.banner)
        window.replaced.connect(attend)

    attend(MainWindow(folder))
    windows[0].show_with_saved_geometry()
    if sys.platform == "darwin":  # a filter on the whole application would slow the others for nothing
        application.installEventFilter(
            FileOpenEventFilter(application, lambda path: windows[0].opener.open_file(path))
        )
    if file is not None:
        windows[0].opener.open_file(file)
    return application.exec()


def start_qt_headless() -> None:
    start_qt("offscreen" if sys.platform == "linux" else None)  # elsewhere that platform finds no fonts
    if is_chinese_font_missing(None):
        print(NO_CHINESE_FONT_WARNING, file=sys.stderr)


class FileOpenEventFilter(QObject):
    """macOS hands over a file that is dropped on the app as an event, not as an argument."""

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
        """As Python would, but the oldest generation is slow, and waits for an idle second."""
        before, self._processor_time = self._processor_time, time.process_time()
        is_idle = self._processor_time - before < 0.5
        due = [count > most for count, most in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if due[0]:
            gc.collect(2 if all(due) and is_idle else int(due[1]))
