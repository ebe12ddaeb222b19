"""The window on a projector: the picture and the working alone, in large type."""

from PySide6.QtCore import QByteArray, QObject, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QMainWindow, QToolBar, QWidget

from engine.messages import _
from gui.session import Session
from gui.widgets import STRETCH, action, column, label, link, retype, row, scaled, switch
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
        keys = label(
            _("← and → step through the working. Ctrl+Tab shows the next model."), "muted", scale=0.8
        )
        self._caption = label(bold=True, wraps=True)
        leave = link(_("Leave (Esc)"), self.leave)
        self.bar = column(self._caption, row(keys, STRETCH, leave), margins=(10, 2), spacing=0)
        session.selection.outcome_changed.connect(self._name_the_model)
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
        window.showFullScreen()
        self._workspace.present(window.screen().size().width())

    def _dress(self, font: QFont) -> None:
        window = self._window
        self.switch.setChecked(self.is_on)
        self.bar.setVisible(self.is_on)
        for part in (window.statusBar(), self._notes, *window.findChildren(QToolBar)):
            part.setVisible(not self.is_on)
        # A menu bar that is hidden, and not just flat, loses its keys.
        window.menuBar().setMaximumHeight(0 if self.is_on else window.maximumHeight())
        # Or on a narrow screen the large type would push the window over its edge. Qt reads 0 as automatic.
        window.setMinimumSize(int(self.is_on), 0)
        retype(window, font)
        self._session.retyped.emit()
        self._name_the_model()

    def _name_the_model(self) -> None:
        """The Models panel is out of sight."""
        session, outcome = self._session, self._session.selection.outcome
        if not self.is_on or not (recipe := session.document.project.recipe(session.selection.recipe_id)):
            self._caption.clear()
            return
        project = session.document.project
        facts: list[tuple[object, object]] = [*project.what_sets_apart(recipe)]
        facts += outcome.model.summary()[:1] if outcome.model else []
        if (found := outcome.evaluation) and not outcome.is_stale:
            metric = found.metric
            facts.append((metric.training_title, metric.text(found.training_score)))
            facts.append((metric.title, found.starred_score()))
        said = (_("{label}: {value}", label=name, value=value) for name, value in facts)
        self._caption.setText(" · ".join([project.name_of(recipe), *said]))

    def _next_model(self) -> None:
        session = self._session
        if session.document.is_open and (ids := [recipe.id for recipe in session.document.project.recipes]):
            session.selection.choose_model(
                ids[(ids.index(session.selection.recipe_id or ids[-1]) + 1) % len(ids)]
            )
