"""Ways through a long working: its chapters, and a slider through a sequence of trees."""

from bisect import bisect_right

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from engine.messages import _
from gui.selection import ScoreQuestion, Selection
from gui.tabs import SmallTabs
from gui.widgets import STRETCH, label, link, menu_text, row, stack_in


class Guide(QWidget):
    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self._selection = selection
        self._chapters = SmallTabs(_("Chapters"))
        self._chapters.tabBarClicked.connect(self._open_chapter)
        self._chapters.currentChanged.connect(self._open_chapter)  # by the keyboard
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setPageStep(1)
        self._slider.setAccessibleName(_("Tree of the sequence"))
        self._slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._slider.valueChanged.connect(lambda position: selection.go_to(position))
        self._row_name = label(bold=True)
        self._row_name.setMinimumWidth(1)
        self._of_training = row(self._chapters, STRETCH, look="bar", margins=(6, 0))
        self._sequence = row(
            label(_("Full tree"), "muted"),
            self._slider,
            label(_("Smallest"), "muted"),
            look="bar",
            margins=(13, 4),
        )
        back = link(_("Back to the training"), lambda: selection.explain(None))
        self._of_row = row(self._row_name, STRETCH, back, look="bar", margins=(13, 1))
        self._explain = link("", lambda: selection.explain(selection.only_row))
        self._offer = row(self._explain, STRETCH, look="bar", margins=(9, 1))
        self._member_name = label(bold=True)
        self._leave = link("", lambda: selection.look_inside(False))
        self._of_member = row(self._member_name, STRETCH, self._leave, look="bar", margins=(13, 1))
        stack_in(self, self._of_member, self._of_training, self._sequence, self._of_row, self._offer)
        selection.rows_changed.connect(self.refresh)

    def refresh(self) -> None:
        selection, tabs = self._selection, self._chapters
        working, position, explained = selection.working, selection.position, selection.explained
        chapters, sequence = (working.chapters, working.sequence) if working else ((), range(0))
        tabs.offer([chapter.title.text() for chapter in chapters])
        with QSignalBlocker(tabs):
            tabs.setCurrentIndex(bisect_right([chapter.start for chapter in chapters], position) - 1)
        self._of_training.setVisible(bool(chapters))
        self._sequence.setVisible(position in sequence)
        self._slider.blockSignals(True)
        self._slider.setRange(sequence.start, sequence.stop - 1)
        self._slider.setValue(position)
        self._slider.blockSignals(False)
        self._of_member.setVisible(selection.is_inside)
        self._member_name.setText(selection.tree.method.title.text() if selection.tree else "")
        self._of_row.setVisible(explained is not None)
        model, chosen = selection.model, selection.only_row
        if model and model.ensemble:
            self._leave.setText(model.ensemble.wording.back_link.text())
        # A tree has this button in its own panel.
        self._offer.setVisible(model is not None and not model.tree and chosen not in (None, explained))
        if model and chosen is not None:
            self._explain.setText(
                menu_text(_("Explain row {row}", row=model.data.table.row_labels([chosen])[0]))
            )
        if isinstance(explained, ScoreQuestion):
            self._row_name.setText(_("A score"))
        elif isinstance(explained, dict):
            self._row_name.setText(_("A new case"))
        elif explained is not None and selection.model:
            (name,) = selection.model.data.table.row_labels([explained])
            self._row_name.setText(_("Row {label}", label=name))

    def _open_chapter(self, place: int) -> None:
        """Until its first step arrives, a new working still has the tabs of the old."""
        if (working := self._selection.working) and place in range(len(working.chapters)):
            self._selection.go_to(working.chapters[place].start)
