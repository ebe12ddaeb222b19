"""What the Classroom menu does with the chosen model."""

from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine.classroom.exercise import Exercise, exercises_of
from engine.classroom.handout import handout
from engine.classroom.practice import Practice
from engine.classroom.variants import variants_of
from engine.digits import DEFAULT_DECIMALS
from engine.errors import DataError
from engine.export.classroom_files import Order, write_papers
from engine.files import OutputFile
from engine.messages import _, counted, quoted
from engine.progress import Progress, part
from gui.banners import Banner, Cures
from gui.classroom.practice_page import PracticePage
from gui.classroom.worksheet_dialog import WorksheetDialog
from gui.dialogs import ask, choose_file
from gui.files.exporting import Exporter
from gui.jobs import CancelledError
from gui.renderer import QtRenderer
from gui.session import Session

_JOB = "exercise"


class Classroom(QObject):
    practising = Signal(bool)

    def __init__(self, window: QWidget, session: Session, banner: Banner, exporter: Exporter) -> None:
        super().__init__(window)
        self._window, self._session, self._banner, self._exporter = window, session, banner, exporter
        self._topics: list[Exercise] = []
        self._topic = 0
        self._variant = 0  # the seed of the one in hand; 0 for the table itself
        # Every exercise that was begun, so that the student finds their answers when they come back.
        self.practices: dict[Hashable, Practice] = {}
        self.page = PracticePage()
        self.page.left.connect(self._leave)
        self.page.topic_chosen.connect(self._practise_topic)
        self.page.another_wanted.connect(self._practise_on_a_variant)
        session.document.changed.connect(self._leave)
        session.document.opened.connect(self._leave)

    def practise(self) -> None:
        def begin(topics: list[Exercise]) -> None:
            if [each.identity for each in topics] != [each.identity for each in self._topics]:
                self._topic = self._variant = 0
            self._topics = topics
            self._practise_topic(self._topic)

        self._with_exercises(begin)

    def choose_worksheet(self) -> None:
        def offer(topics: list[Exercise]) -> None:
            decimals = self._session.preferences.decimals
            WorksheetDialog(self._window, topics, decimals, lambda chosen: self._name_worksheet(*chosen))

        self._with_exercises(offer)

    def choose_handout(self) -> None:
        start = self._exporter.suggested(_("{table} working", table=self._exporter.stem), ".pdf")
        kinds = [_("PDF document (*.pdf)"), _("Markdown with LaTeX (*.md)")]
        choose_file(self._window, _("Export the working"), start, kinds, self.write_handout, to_save=True)

    def _with_exercises(self, then: Callable[[list[Exercise]], None]) -> None:
        """They are about the case whose working is on show, if there is one."""
        session, selection = self._session, self._session.selection
        session.document.typing_must_end.emit()
        fresh_model, on_show = self._exporter.fresh_model(), selection.model
        query, row = selection.query, selection.explained_row

        def work(progress: Progress) -> list[Exercise]:
            model = fresh_model(progress)
            if row is not None and model is on_show:
                return exercises_of(model, model.data.table.take([row]))
            return exercises_of(model, model.data.schema.case(query) if query else None)

        session.jobs.start(_JOB, work, then, self._report, _("Setting the exercise…"))

    def _practise_on_a_variant(self) -> None:
        self._variant += 1
        self._practise_topic(self._topic)

    def _practise_topic(self, topic: int) -> None:
        self._topic, own, seed = topic, self._topics[topic], self._variant
        decimals = max(self._session.preferences.decimals, DEFAULT_DECIMALS)
        cures = {} if seed else {_("Practise on a small table"): self._practise_on_a_variant}

        def work(progress: Progress) -> tuple[Exercise, Practice]:
            exercise = variants_of(own, 1, seed, progress)[0] if seed else own
            return exercise, Practice(exercise.questions(on_paper=False), decimals)

        def show(made: tuple[Exercise, Practice]) -> None:
            exercise, unanswered = made
            practice = self.practices.setdefault(exercise.identity, unanswered)
            practice.decimals = decimals
            self._banner.dismiss()
            self.practising.emit(True)
            self.page.begin(exercise, practice, self._topics)

        self._session.jobs.start(
            _JOB, work, show, partial(self._report, cures=cures), _("Setting the exercise…")
        )

    def _leave(self) -> None:
        self._session.jobs.drop(_JOB)
        if self.page.isVisible():
            self.practising.emit(False)

    def _report(self, problem: DataError, cures: Cures | None = None) -> None:
        if not isinstance(problem, CancelledError):
            self._banner.report(problem, cures)

    def _name_worksheet(self, order: Order, suffix: str) -> None:
        start = self._exporter.suggested(_("{table} worksheet", table=self._exporter.stem), suffix)
        kind = _("PDF document (*.pdf)") if suffix == ".pdf" else _("Excel workbook (*.xlsx)")
        choose_file(
            self._window, _("Export a worksheet"), start, [kind], partial(self._confirm, order), to_save=True
        )

    def _confirm(self, order: Order, path: Path) -> None:
        """The file dialog has asked only about the name that was typed."""
        in_the_way = order.unnamed_files_in_the_way(path)
        write = partial(self._write_worksheet, order, path, in_the_way)
        if in_the_way:
            names = quoted(file.name for file in in_the_way)
            detail = counted(
                "{files} is already there.", "{files} are already there.", len(in_the_way), files=names
            )
            ask(self._window, _("Replace the earlier files?"), detail.text(), {_("Replace"): write})
        else:
            write()

    def _write_worksheet(self, order: Order, path: Path, confirmed: list[Path]) -> None:
        def write(output: OutputFile, progress: Progress) -> None:
            order.write(output, QtRenderer(), progress, confirmed)

        files = order.files(path)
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
        self._exporter.write(path, write, success, again, shown)

    def write_handout(self, path: Path) -> None:
        selection, decimals = self._session.selection, self._session.preferences.decimals
        on_show, working = selection.tree if selection.is_inside else selection.model, selection.working
        is_of_training, fresh_model = selection.explained is None, self._exporter.fresh_model()
        may_catch_up = is_of_training and not selection.is_inside

        def write(output: OutputFile, progress: Progress) -> None:
            model = fresh_model(progress) if may_catch_up or on_show is None else on_show
            steps = model.explain() if may_catch_up or working is None else working
            write_papers(
                [handout(model, steps, is_of_training, decimals, part(progress, 0, 0.5))],
                output,
                QtRenderer(),
                part(progress, 0.5, 1),
            )

        self._exporter.write(
            path, write, _("The working is saved as “{file}”.", file=str(path)), self.choose_handout
        )
