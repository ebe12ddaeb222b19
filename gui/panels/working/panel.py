from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from engine.formatting import MAX_DECIMALS
from engine.messages import _
from engine.working.render.latex import step_latex
from engine.working.render.text import step_text
from engine.working.step import MemberLink, SettingsButton, Step, StepLink
from gui.panels.working.navigation_bar import WorkingNavigationBar
from gui.panels.working.step_view import StepView
from gui.state.selection import FollowMode
from gui.state.session import Session
from gui.theme.appearance import set_icon
from gui.widgets.factories import (
    STRETCH,
    SpinBox,
    hbox,
    make_action,
    make_label,
    make_menu_button,
    make_tool_button,
    set_vbox_layout,
)

PLAY_INTERVAL_MS = 2000  # milliseconds a step


class WorkingPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._selection = session, session.selection
        self._timer = QTimer(self, interval=PLAY_INTERVAL_MS)
        self._shown_position = 0
        self._first = make_action(self, _("First step"), lambda: self._go(0), "first", ["Alt+Home"])
        self._back = make_action(
            self, _("Previous step"), lambda: self._go(self._selection.step_index - 1), "back", ["Alt+Left"]
        )
        self._next = make_action(
            self, _("Next step"), lambda: self._go(self._selection.step_index + 1), "next", ["Alt+Right"]
        )
        self._last = make_action(
            self, _("Last step"), lambda: self._go(self._length - 1), "last", ["Alt+End"]
        )
        self._play = make_action(self, _("Play"), self._play_or_pause, "play", ["F5"])
        self.copy_actions = [
            make_action(
                self, _("Copy the step as text"), lambda: self._copy(step_text), keys=["Ctrl+Shift+C"]
            ),
            make_action(
                self, _("Copy the step as LaTeX"), lambda: self._copy(step_latex), keys=["Ctrl+Shift+L"]
            ),
        ]
        # The window passes on these plain keys when no other widget wants them.
        self.actions_by_key: dict[int, QAction] = {
            Qt.Key.Key_Home: self._first,
            Qt.Key.Key_Left: self._back,
            Qt.Key.Key_Right: self._next,
            Qt.Key.Key_End: self._last,
            Qt.Key.Key_Space: self._play,
        }
        self._counter = make_label()
        self._counter.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._decimals = SpinBox(_("Decimals"), 0, MAX_DECIMALS, session.preferences.set_decimals)
        self._decimals.set_value_silently(session.preferences.decimals)
        self.view, self._guide = StepView(self._follow_button), WorkingNavigationBar(session.selection)
        set_vbox_layout(self, self._bar(), self._guide, self.view, grows=self.view)

        self._timer.timeout.connect(self._play_on)
        self._selection.step_changed.connect(self._show_step)
        self._selection.model_changed.connect(self._pause)
        session.preferences.decimals_changed.connect(self._show_step)
        session.font_changed.connect(self._show_step)
        self._pause()

    def turn_page(self, is_down: bool) -> None:
        """A presenter's remote control has no other keys, so a long step is first read to its end."""
        bar = self.view.verticalScrollBar()
        if bar.value() == (bar.maximum() if is_down else 0):
            (self._next if is_down else self._back).trigger()
        else:
            bar.setValue(bar.value() + (1 if is_down else -1) * bar.pageStep() * 4 // 5)

    @property
    def _length(self) -> int:
        return len(self._selection.working or ())

    def _bar(self) -> QWidget:
        copy_menu = QMenu(self)
        copy_menu.addActions(self.copy_actions)
        return hbox(
            *map(make_tool_button, (self._first, self._back)),
            self._counter,
            *map(make_tool_button, (self._next, self._last, self._play)),
            STRETCH,
            hbox(make_label(_("Decimals"), "muted"), self._decimals, margins=(4, 0)),
            make_menu_button(_("Copy the step"), "copy", copy_menu, with_text=False),
            look="bar",
            margins=(4, 3),
            spacing=0,
        )

    def _go(self, position: int) -> None:
        self._selection.go_to_step(position)
        self._pause()

    def _follow_button(self, pressed: StepLink | SettingsButton | MemberLink) -> None:
        selection = self._selection
        if isinstance(pressed, StepLink):
            self._go(pressed.step_index)
        elif isinstance(pressed, MemberLink):
            selection.show_member_working(True)
        elif recipe := self._session.document.project.find_spec(selection.spec_id):
            self._session.change_settings(pressed.label.text(), recipe.settings.with_values(pressed.changes))

    def _play_or_pause(self) -> None:
        if self._timer.isActive():
            self._pause()
            return
        position = self._selection.step_index
        self._selection.go_to_step(0 if position == self._length - 1 else position)
        self._timer.start()
        self._show_controls()

    def _play_on(self) -> None:
        if self._selection.follow_mode is FollowMode.GROWTH:
            self._selection.go_to_step(self._selection.step_index + 1)
        if (
            self._selection.follow_mode is not FollowMode.GROWTH
            or self._selection.step_index == self._length - 1
        ):
            self._pause()

    def _pause(self) -> None:
        self._timer.stop()
        self._show_controls()

    def _copy(self, write: Callable[[Step, int], str]) -> None:
        if step := self._selection.step:
            QGuiApplication.clipboard().setText(write(step, self._session.preferences.decimals))

    def _show_step(self) -> None:
        if step := self._selection.step:
            bar = self.view.verticalScrollBar()
            scrolled = bar.value() if self._selection.step_index == self._shown_position else 0
            self._shown_position = self._selection.step_index
            self.view.show_step(step, self._session.preferences.decimals)
            if scrolled:  # after an edit, keep the figures that the user is watching in view
                QTimer.singleShot(0, bar, lambda: bar.setValue(scrolled))
        self._show_controls()

    def _show_controls(self) -> None:
        position, length = self._selection.step_index, self._length
        self._guide.refresh()
        widest = _("{step} of {steps}", step=max(length, 88), steps=max(length, 88))
        # The buttons stay put.
        self._counter.setMinimumWidth(self.fontMetrics().horizontalAdvance(widest) + 6)
        self._counter.setText(_("{step} of {steps}", step=position + 1, steps=length))
        self._first.setEnabled(
            length > 0 and (position > 0 or self._selection.follow_mode is not FollowMode.GROWTH)
        )
        self._back.setEnabled(length > 0 and position > 0)
        for onward in (self._next, self._last):
            onward.setEnabled(position < length - 1)
        for other in (self._play, *self.copy_actions):
            other.setEnabled(length > 0)
        self._play.setText(_("Pause") if self._timer.isActive() else _("Play"))
        self._play.setToolTip(_("{action} (Space)", action=self._play.text()))
        set_icon(self._play, "pause" if self._timer.isActive() else "play")
