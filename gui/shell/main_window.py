from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from engine.messages import _
from engine.models.registry import METHODS
from gui.shell.classroom import ClassroomController
from gui.shell.files.exporter import Exporter
from gui.shell.files.opener import Opener
from gui.shell.files.recovery import CrashRecovery
from gui.shell.files.saver import Saver
from gui.shell.language import NO_CHINESE_FONT_WARNING, apply_language, is_chinese_font_missing
from gui.shell.menus import add_menus
from gui.shell.method_help_dialog import MethodHelpDialog
from gui.shell.notes_bar import NotesBar
from gui.shell.presentation import PresentationMode
from gui.shell.status_bar import StatusBar
from gui.shell.welcome import WelcomePage
from gui.shell.workspace import Workspace
from gui.state.session import Session
from gui.theme.appearance import apply_theme, load_icon
from gui.widgets.banner import Banner, BannerActions
from gui.widgets.dialogs import ask_question
from gui.widgets.factories import set_vbox_layout, vbox

_SMALL_SCREEN = 1500  # pixels across


class MainWindow(QMainWindow):
    replaced = Signal(object)  # by a new window, which speaks another language

    def __init__(self, folder: Path) -> None:
        """`folder` is where the app keeps its own files."""
        super().__init__()
        self.session = session = Session(folder, self)
        apply_language(session.preferences.language)
        self.banner, recovery_banner = Banner(), Banner()
        self.saver = Saver(self, session, self.banner)
        self.exporter = Exporter(
            self, session, self.banner, lambda: self.workspace.plot.controller.current_options()
        )
        self.opener = Opener(self, session, self.banner, self.saver)
        self.notes_bar = NotesBar(session, self.opener.reload_with_options, self.opener.choose_import_options)
        self.workspace = Workspace(session)
        self.classroom = ClassroomController(self, session, self.banner, self.exporter)
        notes = vbox(self.notes_bar)  # which comes and goes by itself, so a presentation hides its holder
        self.presentation = PresentationMode(self, session, self.workspace, notes)
        self._recovery = CrashRecovery(session, self.saver, recovery_banner)
        self._may_close = False
        self._pages, self._desk = QStackedWidget(), QWidget()
        set_vbox_layout(self._desk, notes, self.workspace, grows=self.workspace)
        self._pages.addWidget(WelcomePage(self.opener, session.preferences))
        self._pages.addWidget(self._desk)
        self._pages.addWidget(self.classroom.page)
        self.setCentralWidget(centre := QWidget())
        set_vbox_layout(
            centre, recovery_banner, self.banner, self._pages, self.presentation.bar, grows=self._pages
        )
        self.setStatusBar(StatusBar(session, self.notes_bar.reopen_button))
        add_menus(self)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setAcceptDrops(True)
        self.setWindowTitle("Chalktree")
        self.setWindowIcon(load_icon("chalktree"))
        self.resize(1366, 768)

        session.document.opened.connect(self._show_project)
        session.document.changed.connect(self._show_title)
        session.document.saved.connect(self._show_title)
        self.classroom.practice_toggled.connect(self._show_practice)
        session.error_occurred.connect(self.banner.show_error)
        session.preferences.theme_changed.connect(self._recolour)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._recolour)
        session.preferences.language_changed.connect(self._hand_over, Qt.ConnectionType.QueuedConnection)
        session.method_help_requested.connect(self.show_method_help)
        self._recolour()
        self._check_fonts()

    def show_method_help(self) -> None:
        document = self.session.document
        recipe = document.project.find_spec(self.session.selection.spec_id) if document.is_open else None
        MethodHelpDialog(
            self, recipe.method if recipe else next(iter(METHODS.values())), self.opener.open_example
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if len(files) == 1:
            self.opener.open_file(files[0])
        else:
            self.banner.show_message(_("Several files were dropped. Drop one at a time."), "alarm")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.classroom.page.isVisible():
            super().keyPressEvent(event)
        elif stepping := self.workspace.working.actions_by_key.get(event.key()):
            stepping.trigger()
        elif event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.workspace.working.turn_page(is_down=event.key() == Qt.Key.Key_PageDown)
        elif event.key() == Qt.Key.Key_Escape and self.presentation.is_active:
            self.presentation.leave()
        elif event.key() == Qt.Key.Key_Escape:
            self.session.selection.stop_following()
        else:
            super().keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        session = self.session
        session.document.commit_edits_requested.emit()
        self.presentation.leave()
        if self._may_close or not (session.document.has_unsaved_work() or session.jobs.is_writing):
            session.jobs.close()
            self._recovery.close()
            self.workspace.save_layout()
            session.preferences.set_layout("window", self.saveGeometry())
            return
        event.ignore()
        leave = partial(self.saver.maybe_save_then, self.close_now)
        if session.jobs.is_writing:
            answers: BannerActions = {
                _("Close when it is done"): self._close_when_written,
                _("Close now"): leave,
            }
            ask_question(
                self, _("A file is still being written."), _("If you close now, it will not be."), answers
            )
        else:
            leave()

    def close_now(self) -> None:
        self._may_close = True
        self.close()

    def show_with_saved_geometry(self) -> None:
        """As it was last closed; the first time, filling a small screen."""
        geometry = self.session.preferences.layout("window")
        if (
            not (geometry and self.restoreGeometry(geometry))
            and self.screen().availableSize().width() < _SMALL_SCREEN
        ):
            self.resize(self.screen().availableSize())
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.show()

    def _hand_over(self) -> None:
        """Widgets keep the words that they were made with, so a new window takes the project over."""
        session, document = self.session, self.session.document
        if session.jobs.is_writing:
            QTimer.singleShot(100, self, self._hand_over)
            return
        document.commit_edits_requested.emit()
        self.presentation.leave()
        self.workspace.save_layout()
        heir = MainWindow(session.user_data_folder)
        heir.restoreGeometry(self.saveGeometry())
        heir.classroom.practices = self.classroom.practices
        heir.show()
        if document.is_open:
            heir.session.document.copy_state_from(document, session.results.fitted_project().fitted_models)
            heir.session.selection.select_model(session.selection.spec_id)
        self.replaced.emit(heir)
        self.close_now()
        self.deleteLater()

    def _check_fonts(self) -> None:
        document = self.session.document
        if is_chinese_font_missing(document.table if document.is_open else None):
            self.banner.show_message(NO_CHINESE_FONT_WARNING, "alarm")

    def _close_when_written(self) -> None:
        """A file that could not be written keeps the window open, to say so."""
        if self.session.jobs.is_writing:
            QTimer.singleShot(100, self, self._close_when_written)
        elif not self.banner.shows_error:
            self.close()

    def _show_project(self) -> None:
        self._pages.setCurrentWidget(self._desk)
        self._check_fonts()
        if self.session.document.table.columns:
            self.workspace.setFocus()
        else:
            QTimer.singleShot(0, self, self.workspace.begin_typing)  # once the panels have caught up

    def _show_practice(self, is_on: bool) -> None:
        self._pages.setCurrentWidget(self.classroom.page if is_on else self._desk)
        self.notes_bar.reopen_button.setDisabled(is_on)
        if not is_on:
            self.workspace.setFocus()

    def _show_title(self) -> None:
        document = self.session.document
        self.setWindowTitle(_("{file} – Chalktree", file=document.name + "*" * document.is_modified))

    def _recolour(self) -> None:
        apply_theme(self.session.preferences.theme, self)
        self.session.theme_applied.emit()
