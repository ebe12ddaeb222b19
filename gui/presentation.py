"""The window on a projector: the picture and the working alone, in large type."""

from PySide6.QtCore import QByteArray, QObject, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QMainWindow, QToolBar, QWidget

from engine.messages import _
from gui.session import Session
from gui.widgets import STRETCH, action, label, link, row, scaled, switch
from gui.workspace import Workspace

_LINES_ON_THE_SCREEN = 34  # so that the type can be read from the back of a room
_LEAST_SCALE = 1.3


class Presentation(QObject):
    def __init__(self, window: QMainWindow, session: Session, workspace: Workspace, notes: QWidget) -> None:
        super().__init__(window)
        self._window, self._session, self._workspace, self._notes = window, session, workspace, notes
        self._before: tuple[QFont, QByteArray, Qt.WindowState] | None = None
        self.switch = switch(
            window, _("Presentation mode"), lambda: self.leave() if self.is_on else self._enter()
        )
        self.switch.setShortcut("F11")
        keys = label(_("← and → step through the working. Ctrl+Tab shows the next model."), "muted")
        self.bar = row(keys, STRETCH, link(_("Leave (Esc)"), self.leave), margins=(10, 0))
        self.bar.hide()
        self.switch.setEnabled(False)
        session.document.opened.connect(lambda: self.switch.setEnabled(True))
        window.addActions([self.switch, action(window, _("Next model"), self._next_model, keys=["Ctrl+Tab"])])

    @property
    def is_on(self) -> bool:
        return self._before is not None

    def leave(self) -> None:
        if self._before is not None:
            (font, layout, state), self._before = self._before, None
            self._dress(font)
            self._window.setWindowState(state)
            self._workspace.restore(layout)

    def _enter(self) -> None:
        font, window = QApplication.font(), self._window
        self._before = font, self._workspace.saveState(), window.windowState()
        scale = window.screen().size().height() / (_LINES_ON_THE_SCREEN * window.fontMetrics().height())
        self._dress(scaled(font, max(scale, _LEAST_SCALE)))
        self._notes.hide()
        window.showFullScreen()
        self._workspace.present(window.screen().size().width())

    def _dress(self, font: QFont) -> None:
        window = self._window
        self.switch.setChecked(self.is_on)
        self.bar.setVisible(self.is_on)
        for part in (window.statusBar(), *window.findChildren(QToolBar)):
            part.setVisible(not self.is_on)
        # A menu bar that is hidden, and not just flat, loses its keys.
        window.menuBar().setMaximumHeight(0 if self.is_on else window.maximumHeight())
        # Or on a narrow screen the large type would push the window over its edge. Qt reads 0 as automatic.
        window.setMinimumSize(int(self.is_on), 0)
        QApplication.setFont(font)
        window.setStyleSheet(window.styleSheet())  # under a style sheet, widgets take a new font only so
        self._session.retyped.emit()

    def _next_model(self) -> None:
        session = self._session
        if session.document.is_open and (ids := [recipe.id for recipe in session.document.project.recipes]):
            session.selection.choose_model(
                ids[(ids.index(session.selection.recipe_id or ids[-1]) + 1) % len(ids)]
            )
