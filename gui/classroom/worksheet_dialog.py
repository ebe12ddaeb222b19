"""Choosing what goes on a worksheet."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.classroom.exercise import MOST_ROWS, Exercise
from engine.classroom.variants import MOST_VARIANTS
from engine.classroom.worksheet import BLANKING_NAMES, Blanking, Style
from engine.export.classroom_files import WORKSHEET_SUFFIXES, Order
from engine.messages import _, sentences
from gui.form_dialog import MOST_SEED, FormDialog
from gui.widgets import label

_VARIANTS_AT_FIRST = 4


class WorksheetDialog(FormDialog[tuple[Order, str]]):
    """It gives the order, and the suffix of its files."""

    def __init__(
        self,
        parent: QWidget,
        exercises: Sequence[Exercise],
        decimals: int,
        done: Callable[[tuple[Order, str]], object],
    ) -> None:
        super().__init__(parent, _("Export a worksheet"), _("Choose a file…"), done)
        self._exercises, self._decimals = exercises, decimals
        self._topic = self.add_chooser(_("Topic"), [each.title.text() for each in exercises])
        self._blanking = self.add_chooser(
            _("Left blank"),
            [BLANKING_NAMES[each].text() for each in Blanking],
            list(Blanking).index(Style.blanking),
        )
        self._kind = self.add_chooser(_("File"), [_("Excel workbook (*.xlsx)"), _("PDF document (*.pdf)")])
        self._checks = self.add_tick(_("Self-checking: a blank turns green when it is right"), False)
        self._has_variants = self.add_tick(
            _("Make variants: small tables of the same shape"), len(exercises[0].rows) > MOST_ROWS
        )
        self._variants = self.add_spinner(_("Variants"), 1, MOST_VARIANTS, _VARIANTS_AT_FIRST)
        self._seed = self.add_spinner(_("Seed"), 0, MOST_SEED, exercises[0].model.data.seed)
        self._is_bound = self.add_tick(_("All in one PDF, to print at once"), True)
        self._summary = label(look="muted", wraps=True)
        self._summary.setMinimumHeight(4 * self.fontMetrics().height())
        self._summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.form.addRow(self._summary)
        self.present()

    def preview(self) -> None:
        self._checks.setEnabled(self._suffix == ".xlsx" and self._chosen_blanking is not Blanking.ALL)
        for spinner in (self._variants, self._seed):
            spinner.setEnabled(self._has_variants.isChecked())
        self._is_bound.setEnabled(self._has_variants.isChecked() and self._suffix == ".pdf")
        order, _suffix = self.outcome()
        lines = [
            _("The answers are hidden in the student’s file, so it suits practice rather than a test.")
            if order.style.checks_itself
            else _("The student’s file holds no answers."),
            _("The fully worked key is a file of its own."),
        ]
        if (case := order.exercise.case_sentence) and not order.variants:
            lines.append(case.text())
        self._summary.setText(sentences(*lines).text())

    def outcome(self) -> tuple[Order, str]:
        style = Style(
            self._chosen_blanking, self._checks.isChecked() and self._checks.isEnabled(), self._decimals
        )
        exercise, variants = (
            self._exercises[self._topic.currentIndex()],
            self._variants.value() * self._has_variants.isChecked(),
        )
        if not variants:
            exercise.require_few_rows()
        is_bound = self._is_bound.isChecked() and self._is_bound.isEnabled()
        return Order(exercise, style, variants, self._seed.value(), is_bound), self._suffix

    @property
    def _suffix(self) -> str:
        return WORKSHEET_SUFFIXES[self._kind.currentIndex()]

    @property
    def _chosen_blanking(self) -> Blanking:
        return list(Blanking)[self._blanking.currentIndex()]
