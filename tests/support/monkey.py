"""A seeded user who does anything at all, and seldom waits for the window."""

import random

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QSlider, QTabBar

from engine.models.registry import METHODS
from tests.support.tables import EXAMPLES, HARD_CASES
from tests.support.user import LEFT, PLAIN

FILES = [
    *(EXAMPLES / f"{name}.csv" for name in ("weather", "watermelon.zh", "blood-pressure")),
    *(
        HARD_CASES / f"{name}.csv"
        for name in ("missing-target", "only-constant-columns", "close-values-large")
    ),
]
TEXTS = ["", "1", "2.5", "-40", "yes", "no", "是", "?", "1e300", "2024-05-01"]
OPENS_A_DIALOG = ("…", "Close the panel", "Open it", "Play", "Pause")


class Monkey:
    def __init__(self, user, seed):
        self.user, self.random = user, random.Random(seed)
        self.window, self.session = user.window, user.window.session
        self._deeds = {
            self.open_file: 1, self.edit: 6, self.undo: 5, self.redo: 2, self.add_model: 0.6, self.cancel: 1,
            self.choose: 8, self.press_button: 10, self.slide: 2, self.switch_tab: 2, self.flip_option: 2,
            self.use_mouse: 12, self.turn_wheel: 2, self.press_key: 2, self.user.wait: 3,
        }  # fmt: skip

    def act(self):
        self.random.choices(list(self._deeds), list(self._deeds.values()))[0]()
        QApplication.processEvents()
        for popup in (QApplication.activePopupWidget(), QApplication.activeModalWidget()):
            if popup:
                popup.close()

    def open_file(self):
        self.session.document.mark_saved(self.session.document.project, None)
        self.window.opener.open_file(self.random.choice(FILES))

    def edit(self):
        table = self.session.document.table
        line, place = self.random.randint(0, len(table)), self.random.randrange(max(len(table.columns), 1))
        self.user.data.delegate.cell_edited.emit(line, place, self.random.choice(TEXTS))

    def undo(self):
        self.session.document.undo_stack.undo()

    def redo(self):
        self.session.document.undo_stack.redo()

    def add_model(self):
        project = self.session.document.project
        if len(project.specs) < 3:
            self.session.document.edit("Add", project.with_model(self.random.choice(list(METHODS))))

    def cancel(self):
        for ticket in [ticket for ticket in self.session.jobs.handles if ticket.title][:1]:
            self.session.jobs.cancel(ticket)

    def choose(self):
        if (box := self._any(QComboBox)) and box.count():
            box.setCurrentIndex(place := self.random.randrange(box.count()))
            box.activated.emit(place)

    def press_button(self):
        button = self._any(QAbstractButton)
        if (
            button
            and not getattr(button, "menu", lambda: None)()
            and not button.text().endswith(OPENS_A_DIALOG)
        ):
            QTest.mouseClick(button, LEFT)

    def slide(self):
        if slider := self._any(QSlider):
            slider.setValue(self.random.randint(slider.minimum(), slider.maximum()))

    def switch_tab(self):
        if (bar := self._any(QTabBar)) and bar.count():
            QTest.mouseClick(
                bar, LEFT, PLAIN, bar.tabRect(self.random.choice([1, 1, 1, *range(bar.count())])).center()
            )

    def flip_option(self):
        if menus := [b.menu() for b in self._all(QAbstractButton) if b.text() == "Show"]:
            self.random.choice(self.random.choice(menus).actions()).trigger()

    def use_mouse(self):
        """At times something else happens in the middle of a drag."""
        widget = self.user.plot.canvas if self.user.plot.canvas.isVisible() else self.user.tree.viewport()
        start, scene = self._spot(widget), self.user.plot.scene
        if widget is self.user.plot.canvas and scene and len(scene.cloud) and self.random.random() < 0.5:
            start = self.user.plot.point_of(self.random.choice(scene.cloud.rows) + 1).toPoint()
        if widget.isVisible() and widget.rect().contains(start):
            QTest.mousePress(widget, LEFT, PLAIN, end := start)
            for _ in range(self.random.randrange(3)):
                QTest.mouseMove(
                    widget, end := end + QPoint(self.random.randint(-30, 30), self.random.randint(-30, 30))
                )
                self.random.choice([QApplication.processEvents] * 8 + [self.undo, self.user.wait])()
            QTest.mouseRelease(widget, LEFT, PLAIN, end)

    def turn_wheel(self):
        canvas = self.user.plot.canvas
        self.user.turn_wheel(canvas, self._spot(canvas), self.random.randint(-9, 30))

    def press_key(self):
        QTest.keyClick(
            self.window, Qt.Key[f"Key_{self.random.choice(['Right', 'Right', 'Left', 'End', 'Escape'])}"]
        )

    def _spot(self, widget):
        return QPoint(self.random.randrange(1, widget.width()), self.random.randrange(1, widget.height()))

    def _all(self, kind):
        return [
            each for each in self.window.workspace.findChildren(kind) if each.isVisible() and each.isEnabled()
        ]

    def _any(self, kind):
        return self.random.choice(found) if (found := self._all(kind)) else None
