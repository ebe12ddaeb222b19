"""The window on a projector: the picture and the working alone, in large type."""

from PySide6.QtCore import QByteArray, QObject, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QMainWindow, QToolBar, QWidget

from engine.messages import _
from gui.shell.workspace import Workspace
from gui.state.session import Session
from gui.widgets.factories import (
    STRETCH,
    apply_application_font,
    hbox,
    make_action,
    make_checkable_action,
    make_label,
    make_link_button,
    scaled_font,
    vbox,
)

_LINES_ON_THE_SCREEN = 34  # so that the type can be read from the back of a room
_LEAST_SCALE = 1.3


class PresentationMode(QObject):
    def __init__(self, window: QMainWindow, session: Session, workspace: Workspace, notes: QWidget) -> None:
        super().__init__(window)
        self._window, self._session, self._workspace, self._notes = window, session, workspace, notes
        self._before: tuple[QFont, QByteArray, Qt.WindowState] | None = None
        self.toggle_action = make_checkable_action(
            window, _("Presentation mode"), lambda: self.leave() if self.is_active else self._enter()
        )
        self.toggle_action.setShortcut("F11")
        keys = make_label(
            _("← and → step through the working. Ctrl+Tab shows the next model."), "muted", scale=0.8
        )
        self._caption = make_label(bold=True, wraps=True)
        leave = make_link_button(_("Leave (Esc)"), self.leave)
        self.bar = vbox(self._caption, hbox(keys, STRETCH, leave), margins=(10, 2), spacing=0)
        session.selection.result_changed.connect(self._name_the_model)
        self.bar.hide()
        self.toggle_action.setEnabled(False)
        session.document.opened.connect(lambda: self.toggle_action.setEnabled(True))
        window.addActions(
            [self.toggle_action, make_action(window, _("Next model"), self._next_model, keys=["Ctrl+Tab"])]
        )

    @property
    def is_active(self) -> bool:
        return self._before is not None

    def leave(self) -> None:
        if self._before is not None:
            (font, layout, state), self._before = self._before, None
            self._dress(font)
            self._window.setWindowState(state)
            self._workspace.restore_layout(layout)

    def _enter(self) -> None:
        font, window = QApplication.font(), self._window
        self._before = font, self._workspace.saveState(), window.windowState()
        scale = window.screen().size().height() / (_LINES_ON_THE_SCREEN * window.fontMetrics().height())
        self._dress(scaled_font(font, max(scale, _LEAST_SCALE)))
        window.showFullScreen()
        self._workspace.lay_out_for_presentation(window.screen().size().width())

    def _dress(self, font: QFont) -> None:
        window = self._window
        self.toggle_action.setChecked(self.is_active)
        self.bar.setVisible(self.is_active)
        for part in (window.statusBar(), self._notes, *window.findChildren(QToolBar)):
            part.setVisible(not self.is_active)
        # A menu bar that is hidden, and not just flat, loses its keys.
        window.menuBar().setMaximumHeight(0 if self.is_active else window.maximumHeight())
        # Or on a narrow screen the large type would push the window over its edge. Qt reads 0 as automatic.
        window.setMinimumSize(int(self.is_active), 0)
        apply_application_font(window, font)
        self._session.font_changed.emit()
        self._name_the_model()

    def _name_the_model(self) -> None:
        """The Models panel is out of sight."""
        session, outcome = self._session, self._session.selection.result
        if not self.is_active or not (
            recipe := session.document.project.find_spec(session.selection.spec_id)
        ):
            self._caption.clear()
            return
        project = session.document.project
        facts: list[tuple[object, object]] = [*project.distinguishing_settings(recipe)]
        facts += outcome.model.summary()[:1] if outcome.model else []
        if (found := outcome.evaluation) and not outcome.is_stale:
            metric = found.metric
            facts.append((metric.training_title, metric.format_score(found.training_score)))
            facts.append((metric.title, found.starred_score()))
        said = (_("{label}: {value}", label=name, value=value) for name, value in facts)
        self._caption.setText(" · ".join([project.model_name(recipe), *said]))

    def _next_model(self) -> None:
        session = self._session
        if session.document.is_open and (ids := [recipe.id for recipe in session.document.project.specs]):
            session.selection.select_model(
                ids[(ids.index(session.selection.spec_id or ids[-1]) + 1) % len(ids)]
            )
