"""Presentation mode, for a projector: the picture and the working alone, in large type."""

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMainWindow, QMenu, QToolBar, QWidget

from engine.evaluation.scheme import ValidationKind
from engine.messages import _
from gui.shell.guide import GuideDock
from gui.shell.lecture_layout import LectureLayout
from gui.shell.text_zoom import TextZoom
from gui.state.session import Session
from gui.widgets.factories import (
    STRETCH,
    hbox,
    make_action,
    make_checkable_action,
    make_label,
    make_link_button,
    make_menu_button,
    set_relative_font,
    vbox,
)
from gui.widgets.keys import key_name, key_sequence

_BAR_FONT_SCALE = 0.8


class PresentationMode(QObject):
    """Switches the window to full screen with large type, and restores it afterwards."""

    def __init__(
        self, window: QMainWindow, session: Session, layout: LectureLayout, zoom: TextZoom, notes: QWidget
    ) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._layout = layout
        self._zoom = zoom
        self._notes = notes
        self._saved_state: Qt.WindowState | None = None
        self._guide: GuideDock | None = None  # if it was open as the last presentation began
        self._guide_width = 0
        layout.size_returned.connect(self._restore_guide_width)
        self.menu = QMenu(window)  # for what a lecturer needs from the menu bar, which is hidden
        self.toggle_action = make_checkable_action(
            window, _("Presentation mode"), lambda: self.leave() if self.is_active else self._enter()
        )
        self.toggle_action.setShortcut(key_sequence("F11"))
        key_hint = make_label(
            _("← and → step through the working. {keys} shows the next model.", keys=key_name("Ctrl+Tab")),
            "muted",
            scale=_BAR_FONT_SCALE,
        )
        self._caption = make_label(bold=True, wraps=True)
        leave = make_link_button(_("Leave (Esc)"), self.leave)
        menu_button = make_menu_button(_("Lecture"), "show", self.menu)
        for button in (menu_button, leave):
            set_relative_font(button, _BAR_FONT_SCALE)
        controls = hbox(key_hint, STRETCH, menu_button, leave)
        self.bar = vbox(self._caption, controls, margins=(10, 2), spacing=0)
        session.selection.step_changed.connect(self._update_caption)
        session.selection.result_changed.connect(self._update_caption)
        self.bar.hide()
        window.addActions(
            [self.toggle_action, make_action(window, _("Next model"), self._next_model, keys=["Ctrl+Tab"])]
        )

    @property
    def is_active(self) -> bool:
        return self._saved_state is not None

    def leave(self) -> None:
        if self._saved_state is not None:
            state = self._saved_state
            self._saved_state = None
            self._apply_mode()
            self._window.setWindowState(state)
            if self._guide:
                self._guide.show()
                self._window.activateWindow()  # a floating guide would take the keys
            self._layout.set_presenting(False)

    def _enter(self) -> None:
        self._saved_state = self._window.windowState()
        self._layout.set_presenting(True)
        guide = self._window.findChild(GuideDock)
        self._guide = guide if guide and guide.isVisible() else None
        if self._guide:
            self._guide_width = self._guide.width()
            self._guide.hide()
        self._apply_mode()
        self._window.showFullScreen()

    def _restore_guide_width(self) -> None:
        if self._guide and not self._guide.isFloating() and (layout := self._window.layout()):
            self._window.resizeDocks([self._guide], [self._guide_width], Qt.Orientation.Horizontal)
            layout.activate()

    def _apply_mode(self) -> None:
        """Set the font, and show or hide the window's bars according to `is_active`."""
        window = self._window
        self.toggle_action.setChecked(self.is_active)
        self.bar.setVisible(self.is_active)
        for part in (window.statusBar(), self._notes, *window.findChildren(QToolBar)):
            part.setVisible(not self.is_active)
        # A menu bar that is hidden loses its shortcuts, so it is given no height instead.
        window.menuBar().setMaximumHeight(0 if self.is_active else window.maximumHeight())
        self._zoom.set_presenting(self.is_active)
        self._update_caption()

    def _update_caption(self) -> None:
        """Name the selected model and give its scores, since the Models panel is hidden."""
        session = self._session
        result = self._session.selection.result
        spec = session.document.project.find_spec(session.selection.spec_id) if self.is_active else None
        if spec is None:
            self._caption.clear()
            return
        project = session.document.project
        summary: list[tuple[object, object]] = [*project.distinguishing_settings(spec)]
        is_finished = session.selection.stage is None  # or its size and scores would tell what is to come
        if result.model and is_finished:
            summary += result.model.summary()[:1]
        if (evaluation := result.evaluation) and is_finished and not result.is_stale:
            metric = evaluation.lead_metric
            summary.append((metric.training_title, metric.format_score(evaluation.lead_training_score)))
            if evaluation.scheme != ValidationKind.TRAINING:
                title = _("{metric} ({test})", metric=metric.title, test=evaluation.title)
                summary.append((title, metric.format_score(evaluation.lead_score)))
        texts = (_("{label}: {value}", label=name, value=value) for name, value in summary)
        self._caption.setText(" · ".join([project.model_name(spec), *texts]))

    def _next_model(self) -> None:
        session = self._session
        ids = [spec.id for spec in session.document.project.specs]
        if ids:
            index = ids.index(session.selection.spec_id or ids[-1])
            session.selection.select_model(ids[(index + 1) % len(ids)])
