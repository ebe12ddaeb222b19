from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from engine.messages import _
from gui.banners import Banner, NotesBar
from gui.dialogs import ask
from gui.exporting import Exporter
from gui.look import apply_theme, icon
from gui.menus import add_menus
from gui.opening import Opener
from gui.session import Session
from gui.status import StatusBar
from gui.welcome import Welcome
from gui.widgets import stack_in
from gui.workspace import Workspace


class MainWindow(QMainWindow):
    def __init__(self, folder: Path) -> None:
        """`folder` is where the app keeps its own files."""
        super().__init__()
        self.session = session = Session(folder, self)
        self.banner, self.notes = Banner(), NotesBar(session)
        self.opener, self.exporter = Opener(self, session, self.banner), Exporter(self, session, self.banner)
        self.workspace = Workspace(session)
        self._may_close = False
        self._pages = QStackedWidget()
        self._pages.addWidget(Welcome(self.opener.choose_file, self.opener.open_example))
        self._pages.addWidget(self.workspace)
        self.setCentralWidget(centre := QWidget())
        stack_in(centre, self.banner, self.notes, self._pages, grows=self._pages)
        self.setStatusBar(StatusBar(session))
        add_menus(self)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setAcceptDrops(True)
        self.setWindowTitle("Chalktree")
        self.setWindowIcon(icon("chalktree"))
        self.resize(1366, 768)

        session.document.opened.connect(self._show_project)
        session.preferences.theme_changed.connect(self._recolour)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._recolour)
        self._recolour()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(files) == 1:
            self.opener.open_file(files[0])
        else:
            self.banner.say(_("Several files were dropped. Drop one at a time."), "alarm")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if stepping := self.workspace.working.keys.get(event.key()):
            stepping.trigger()
        elif event.key() == Qt.Key.Key_Escape:
            self.session.selection.stop_following()
        else:
            super().keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._may_close or (self.session.document.history.isClean() and not self.exporter.running):
            self.session.jobs.close()
            return
        event.ignore()
        if self.exporter.running:
            detail = _("If you close now, it will not be written.")
            leave = {_("Close anyway"): lambda: self.opener.after_leaving(self.close_now)}
            ask(self, _("A report is still being exported."), detail, leave)
        else:
            self.opener.after_leaving(self.close_now)

    def close_now(self) -> None:
        self._may_close = True
        self.close()

    def _show_project(self) -> None:
        self._pages.setCurrentWidget(self.workspace)
        self.workspace.tree.view.setFocus()
        self.setWindowTitle(_("{file} – Chalktree", file=Path(self.session.document.table.source.path).name))

    def _recolour(self) -> None:
        apply_theme(self.session.preferences.theme, self)
        self.session.recoloured.emit()
