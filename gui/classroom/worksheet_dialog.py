"""Choosing what goes on a worksheet."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.classroom.exercise import MAX_EXERCISE_ROWS, Exercise
from engine.classroom.variants import MAX_VARIANTS
from engine.classroom.worksheet import BLANK_LEVEL_NAMES, BlankLevel, WorksheetOptions
from engine.export.classroom.files import WORKSHEET_SUFFIXES, WorksheetExport
from engine.messages import _, join_sentences
from gui.widgets.factories import make_label
from gui.widgets.form_dialog import MAX_SEED, FormDialog

_VARIANTS_AT_FIRST = 4


class WorksheetDialog(FormDialog[tuple[WorksheetExport, str]]):
    """It gives the order, and the suffix of its files."""

    def __init__(
        self,
        parent: QWidget,
        exercises: Sequence[Exercise],
        decimals: int,
        done: Callable[[tuple[WorksheetExport, str]], object],
    ) -> None:
        super().__init__(parent, _("Export a worksheet"), _("Choose a file…"), done)
        self._exercises, self._decimals = exercises, decimals
        self._topic = self.add_combo_box(_("Topic"), [each.title.text() for each in exercises])
        self._blanking = self.add_combo_box(
            _("Left blank"),
            [BLANK_LEVEL_NAMES[each].text() for each in BlankLevel],
            list(BlankLevel).index(WorksheetOptions.blank_level),
        )
        self._kind = self.add_combo_box(_("File"), [_("Excel workbook (*.xlsx)"), _("PDF document (*.pdf)")])
        self._checks = self.add_check_box(_("Self-checking: a blank turns green when it is right"), False)
        self._has_variants = self.add_check_box(
            _("Make variants: small tables of the same shape"), len(exercises[0].rows) > MAX_EXERCISE_ROWS
        )
        self._variants = self.add_spin_box(_("Variants"), 1, MAX_VARIANTS, _VARIANTS_AT_FIRST)
        self._seed = self.add_spin_box(_("Seed"), 0, MAX_SEED, exercises[0].model.data.seed)
        self._is_bound = self.add_check_box(_("All in one PDF, to print at once"), True)
        self._summary = make_label(look="muted", wraps=True)
        self._summary.setMinimumHeight(4 * self.fontMetrics().height())
        self._summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.form.addRow(self._summary)
        self.lay_out_and_open()

    def update_preview(self) -> None:
        self._checks.setEnabled(self._suffix == ".xlsx" and self._chosen_blanking is not BlankLevel.ALL)
        for spinner in (self._variants, self._seed):
            spinner.setEnabled(self._has_variants.isChecked())
        self._is_bound.setEnabled(self._has_variants.isChecked() and self._suffix == ".pdf")
        order, _suffix = self.build_value()
        lines = [
            _("The answers are hidden in the student’s file, so it suits practice rather than a test.")
            if order.options.is_self_checking
            else _("The student’s file holds no answers."),
            _("The fully worked key is a file of its own."),
        ]
        if (case := order.exercise.case_sentence) and not order.variant_count:
            lines.append(case.text())
        self._summary.setText(join_sentences(*lines).text())

    def build_value(self) -> tuple[WorksheetExport, str]:
        style = WorksheetOptions(
            self._chosen_blanking, self._checks.isChecked() and self._checks.isEnabled(), self._decimals
        )
        exercise, variants = (
            self._exercises[self._topic.currentIndex()],
            self._variants.value() * self._has_variants.isChecked(),
        )
        if not variants:
            exercise.check_row_limit()
        is_bound = self._is_bound.isChecked() and self._is_bound.isEnabled()
        return WorksheetExport(exercise, style, variants, self._seed.value(), is_bound), self._suffix

    @property
    def _suffix(self) -> str:
        return WORKSHEET_SUFFIXES[self._kind.currentIndex()]

    @property
    def _chosen_blanking(self) -> BlankLevel:
        return list(BlankLevel)[self._blanking.currentIndex()]
