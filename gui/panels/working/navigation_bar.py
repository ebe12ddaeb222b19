"""Ways through a long working: its chapters, and a slider through a sequence of trees."""

from bisect import bisect_right

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from engine.messages import _
from gui.state.selection import ScoreReference, Selection
from gui.widgets.factories import (
    STRETCH,
    escape_mnemonics,
    hbox,
    make_label,
    make_link_button,
    set_vbox_layout,
)
from gui.widgets.tab_bar import CompactTabBar


class WorkingNavigationBar(QWidget):
    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self._selection = selection
        self._chapters = CompactTabBar(_("Chapters"))
        self._chapters.tabBarClicked.connect(self._open_chapter)
        self._chapters.currentChanged.connect(self._open_chapter)  # by the keyboard
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setPageStep(1)
        self._slider.setAccessibleName(_("Tree of the sequence"))
        self._slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._slider.valueChanged.connect(lambda position: selection.go_to_step(position))
        self._row_name = make_label(bold=True)
        self._row_name.setMinimumWidth(1)
        self._of_training = hbox(self._chapters, STRETCH, look="bar", margins=(6, 0))
        self._sequence = hbox(
            make_label(_("Full tree"), "muted"),
            self._slider,
            make_label(_("Smallest"), "muted"),
            look="bar",
            margins=(13, 4),
        )
        back = make_link_button(_("Back to the training"), lambda: selection.explain(None))
        self._of_row = hbox(self._row_name, STRETCH, back, look="bar", margins=(13, 1))
        self._explain = make_link_button("", lambda: selection.explain(selection.single_row))
        self._offer = hbox(self._explain, STRETCH, look="bar", margins=(9, 1))
        self._member_name = make_label(bold=True)
        self._leave = make_link_button("", lambda: selection.show_member_working(False))
        self._of_member = hbox(self._member_name, STRETCH, self._leave, look="bar", margins=(13, 1))
        set_vbox_layout(self, self._of_member, self._of_training, self._sequence, self._of_row, self._offer)
        selection.rows_changed.connect(self.refresh)

    def refresh(self) -> None:
        selection, tabs = self._selection, self._chapters
        working, position, explained = selection.working, selection.step_index, selection.explained
        chapters, sequence = (working.chapters, working.pruning_steps) if working else ((), range(0))
        tabs.set_titles([chapter.title.text() for chapter in chapters])
        with QSignalBlocker(tabs):
            tabs.setCurrentIndex(bisect_right([chapter.start for chapter in chapters], position) - 1)
        self._of_training.setVisible(bool(chapters))
        self._sequence.setVisible(position in sequence)
        self._slider.blockSignals(True)
        self._slider.setRange(sequence.start, sequence.stop - 1)
        self._slider.setValue(position)
        self._slider.blockSignals(False)
        self._of_member.setVisible(selection.shows_member_working)
        self._member_name.setText(
            selection.displayed_model.method.title.text() if selection.displayed_model else ""
        )
        self._of_row.setVisible(explained is not None)
        model, chosen = selection.model, selection.single_row
        if model and model.ensemble:
            self._leave.setText(model.ensemble.wording.back_link.text())
        # A tree has this button in its own panel.
        self._offer.setVisible(model is not None and not model.tree and chosen not in (None, explained))
        if model and chosen is not None:
            self._explain.setText(
                escape_mnemonics(_("Explain row {row}", row=model.data.table.row_labels([chosen])[0]))
            )
        if isinstance(explained, ScoreReference):
            self._row_name.setText(_("A score"))
        elif isinstance(explained, dict):
            self._row_name.setText(_("A new case"))
        elif explained is not None and selection.model:
            (name,) = selection.model.data.table.row_labels([explained])
            self._row_name.setText(_("Row {label}", label=name))

    def _open_chapter(self, place: int) -> None:
        """Until its first step arrives, a new working still has the tabs of the old."""
        if (working := self._selection.working) and place in range(len(working.chapters)):
            self._selection.go_to_step(working.chapters[place].start)
