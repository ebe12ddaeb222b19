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

_DEFAULT_VARIANT_COUNT = 4


class WorksheetDialog(FormDialog[tuple[WorksheetExport, str]]):
    """A form whose value is the worksheet export that was asked for, and the suffix of its files."""

    def __init__(
        self,
        parent: QWidget,
        exercises: Sequence[Exercise],
        decimals: int,
        on_done: Callable[[tuple[WorksheetExport, str]], object],
    ) -> None:
        super().__init__(parent, _("Export a worksheet"), _("Choose a file…"), on_done)
        self._exercises = exercises
        self._decimals = decimals
        self._topic_box = self.add_combo_box(_("Topic"), [exercise.title.text() for exercise in exercises])
        self._blank_level_box = self.add_combo_box(
            _("Left blank"),
            [BLANK_LEVEL_NAMES[level].text() for level in BlankLevel],
            list(BlankLevel).index(WorksheetOptions.blank_level),
        )
        self._format_box = self.add_combo_box(
            _("File"), [_("Excel workbook (*.xlsx)"), _("PDF document (*.pdf)")]
        )
        self._self_checking_box = self.add_check_box(
            _("Self-checking: a blank turns green when it is right"), False
        )
        self._variants_box = self.add_check_box(
            _("Make variants: small tables of the same shape"), len(exercises[0].rows) > MAX_EXERCISE_ROWS
        )
        self._variant_count_box = self.add_spin_box(_("Variants"), 1, MAX_VARIANTS, _DEFAULT_VARIANT_COUNT)
        self._seed_box = self.add_spin_box(_("Seed"), 0, MAX_SEED, exercises[0].model.data.seed)
        self._single_pdf_box = self.add_check_box(_("All in one PDF, to print at once"), True)
        self._summary = make_label(style_name="muted", wraps=True)
        self._summary.setMinimumHeight(4 * self.fontMetrics().height())
        self._summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.form.addRow(self._summary)
        self.lay_out_and_open()

    def update_preview(self) -> None:
        self._self_checking_box.setEnabled(
            self._suffix == ".xlsx" and self._blank_level is not BlankLevel.ALL
        )
        for spin_box in (self._variant_count_box, self._seed_box):
            spin_box.setEnabled(self._variants_box.isChecked())
        self._single_pdf_box.setEnabled(self._variants_box.isChecked() and self._suffix == ".pdf")
        export, _suffix = self.build_value()
        if export.options.is_self_checking:
            answers_note = _(
                "The answers are hidden in the student’s file, so it suits practice rather than a test."
            )
        else:
            answers_note = _("The student’s file holds no answers.")
        sentences = [answers_note, _("The fully worked key is a file of its own.")]
        case = export.exercise.case_sentence
        if case and not export.variant_count:
            sentences.append(case.text())
        self._summary.setText(join_sentences(*sentences).text())

    def build_value(self) -> tuple[WorksheetExport, str]:
        is_self_checking = self._self_checking_box.isChecked() and self._self_checking_box.isEnabled()
        options = WorksheetOptions(self._blank_level, is_self_checking, self._decimals)
        exercise = self._exercises[self._topic_box.currentIndex()]
        variant_count = self._variant_count_box.value() if self._variants_box.isChecked() else 0
        if not variant_count:
            exercise.check_row_limit()
        is_single_pdf = self._single_pdf_box.isChecked() and self._single_pdf_box.isEnabled()
        return WorksheetExport(
            exercise, options, variant_count, self._seed_box.value(), is_single_pdf
        ), self._suffix

    @property
    def _suffix(self) -> str:
        return WORKSHEET_SUFFIXES[self._format_box.currentIndex()]

    @property
    def _blank_level(self) -> BlankLevel:
        return list(BlankLevel)[self._blank_level_box.currentIndex()]
