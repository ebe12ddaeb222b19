"""What the Classroom menu does with the chosen model."""

from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.classroom.exercise import Exercise, build_exercises
from engine.classroom.handout import build_handout
from engine.classroom.practice import Practice
from engine.classroom.variants import generate_variants
from engine.errors import DataError
from engine.export.classroom.files import WorksheetExport, write_papers
from engine.files import OutputFile
from engine.formatting import DEFAULT_DECIMALS
from engine.messages import _, counted, quote_names
from engine.progress import Progress, sub_progress
from gui.classroom.practice_page import PracticePage
from gui.classroom.worksheet_dialog import WorksheetDialog
from gui.shell.files.exporter import Exporter
from gui.shell.renderer import QtRenderer
from gui.state.jobs import CancelledError
from gui.state.session import Session
from gui.widgets.banner import Banner, BannerActions
from gui.widgets.dialogs import ask_question, choose_file

_JOB = "exercise"


class ClassroomController(QObject):
    practice_toggled = Signal(bool)

    def __init__(self, window: QWidget, session: Session, banner: Banner, exporter: Exporter) -> None:
        super().__init__(window)
        self._window, self._session, self._banner, self._exporter = window, session, banner, exporter
        self._topics: list[Exercise] = []
        self._topic = 0
        self._variant = 0  # the seed of the one in hand; 0 for the table itself
        # Every exercise that was begun, so that the student finds their answers when they come back.
        self.practices: dict[Hashable, Practice] = {}
        self.page = PracticePage()
        self.page.leave_requested.connect(self._leave)
        self.page.topic_chosen.connect(self._practise_topic)
        self.page.variant_requested.connect(self._practise_on_a_variant)
        session.document.changed.connect(self._leave)
        session.document.opened.connect(self._leave)

    def start_practice(self) -> None:
        def begin(topics: list[Exercise]) -> None:
            if [each.identity for each in topics] != [each.identity for each in self._topics]:
                self._topic = self._variant = 0
            self._topics = topics
            self._practise_topic(self._topic)

        self._with_exercises(begin)

    def export_worksheet(self) -> None:
        def offer(topics: list[Exercise]) -> None:
            decimals = self._session.preferences.decimals
            WorksheetDialog(self._window, topics, decimals, lambda chosen: self._name_worksheet(*chosen))

        self._with_exercises(offer)

    def export_handout(self) -> None:
        start = self._exporter.suggest_path(_("{table} working", table=self._exporter.file_stem), ".pdf")
        kinds = [_("PDF document (*.pdf)"), _("Markdown with LaTeX (*.md)")]
        choose_file(self._window, _("Export the working"), start, kinds, self.write_handout, to_save=True)

    def _with_exercises(self, then: Callable[[list[Exercise]], None]) -> None:
        """They are about the case whose working is on show, if there is one."""
        session, selection = self._session, self._session.selection
        session.document.commit_edits_requested.emit()
        fresh_model, on_show = self._exporter.make_model_getter(), selection.model
        query, row = selection.explained_case, selection.explained_row

        def work(progress: Progress) -> list[Exercise]:
            model = fresh_model(progress)
            if row is not None and model is on_show:
                return build_exercises(model, model.data.table.take([row]))
            return build_exercises(model, model.data.schema.build_case_table(query) if query else None)

        session.jobs.start(_JOB, work, then, self._report, _("Setting the exercise…"))

    def _practise_on_a_variant(self) -> None:
        self._variant += 1
        self._practise_topic(self._topic)

    def _practise_topic(self, topic: int) -> None:
        self._topic, own, seed = topic, self._topics[topic], self._variant
        decimals = max(self._session.preferences.decimals, DEFAULT_DECIMALS)
        cures = {} if seed else {_("Practise on a small table"): self._practise_on_a_variant}

        def work(progress: Progress) -> tuple[Exercise, Practice]:
            exercise = generate_variants(own, 1, seed, progress)[0] if seed else own
            return exercise, Practice(exercise.questions(on_paper=False), decimals)

        def show(made: tuple[Exercise, Practice]) -> None:
            exercise, unanswered = made
            practice = self.practices.setdefault(exercise.identity, unanswered)
            practice.decimals = decimals
            self._banner.dismiss()
            self.practice_toggled.emit(True)
            self.page.start(exercise, practice, self._topics)

        self._session.jobs.start(
            _JOB, work, show, partial(self._report, cures=cures), _("Setting the exercise…")
        )

    def _leave(self) -> None:
        self._session.jobs.discard(_JOB)
        if self.page.isVisible():
            self.practice_toggled.emit(False)

    def _report(self, problem: DataError, cures: BannerActions | None = None) -> None:
        if not isinstance(problem, CancelledError):
            self._banner.show_error(problem, cures)

    def _name_worksheet(self, order: WorksheetExport, suffix: str) -> None:
        start = self._exporter.suggest_path(_("{table} worksheet", table=self._exporter.file_stem), suffix)
        kind = _("PDF document (*.pdf)") if suffix == ".pdf" else _("Excel workbook (*.xlsx)")
        choose_file(
            self._window, _("Export a worksheet"), start, [kind], partial(self._confirm, order), to_save=True
        )

    def _confirm(self, order: WorksheetExport, path: Path) -> None:
        """The file dialog has asked only about the name that was typed."""
        in_the_way = order.existing_sibling_files(path)
        write = partial(self._write_worksheet, order, path, in_the_way)
        if in_the_way:
            names = quote_names(file.name for file in in_the_way)
            detail = counted(
                "{files} is already there.", "{files} are already there.", len(in_the_way), files=names
            )
            ask_question(self._window, _("Replace the earlier files?"), detail.text(), {_("Replace"): write})
        else:
            write()

    def _write_worksheet(self, order: WorksheetExport, path: Path, confirmed: list[Path]) -> None:
        def write(output: OutputFile, progress: Progress) -> None:
            order.write(output, QtRenderer(), progress, confirmed)

        files = order.output_paths(path)
        exercise, key = files[0]
        if len(files) == 1:
            success = _(
                "The exercise is saved as “{file}”, and its key as “{key}”.", file=str(exercise), key=key.name
            )
        else:
            success = _(
                "{n} exercises and their keys are saved in “{folder}”.", n=len(files), folder=str(path.parent)
            )
        again = partial(self._name_worksheet, order, path.suffix.lower())
        shown = path.parent if files[1:] else files[0][0]
        self._exporter.start_export(path, write, success, again, shown)

    def write_handout(self, path: Path) -> None:
        selection, decimals = self._session.selection, self._session.preferences.decimals
        on_show, working = (
            selection.displayed_model if selection.shows_member_working else selection.model,
            selection.working,
        )
        is_of_training, fresh_model = selection.explained is None, self._exporter.make_model_getter()
        may_catch_up = is_of_training and not selection.shows_member_working

        def write(output: OutputFile, progress: Progress) -> None:
            model = fresh_model(progress) if may_catch_up or on_show is None else on_show
            steps = model.explain() if may_catch_up or working is None else working
            write_papers(
                [build_handout(model, steps, is_of_training, decimals, sub_progress(progress, 0, 0.5))],
                output,
                QtRenderer(),
                sub_progress(progress, 0.5, 1),
            )

        self._exporter.start_export(
            path, write, _("The working is saved as “{file}”.", file=str(path)), self.export_handout
        )
