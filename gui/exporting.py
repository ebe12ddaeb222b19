"""Exporting the chosen model's report."""

from pathlib import Path

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from engine.errors import DataError
from engine.evaluation.evaluation import evaluate
from engine.export.report import export_report
from engine.files import WriteError
from engine.messages import _
from engine.progress import Progress, part
from gui.banners import Banner
from gui.dialogs import choose_file
from gui.jobs import CancelledError
from gui.session import Session
from gui.tree.drawing import picture_of


class Exporter(QObject):
    def __init__(self, window: QWidget, session: Session, banner: Banner) -> None:
        super().__init__(window)
        self._window, self._session, self._banner = window, session, banner
        self.running = 0

    def choose_file(self) -> None:
        name = _("{table} report", table=Path(self._session.document.table.source.path).stem)
        start = self._session.preferences.last_folder / f"{name}.xlsx"
        choose_file(
            self._window,
            _("Export the report"),
            start,
            [_("Excel workbook (*.xlsx)")],
            self.export,
            to_save=True,
        )

    def export(self, path: Path) -> None:
        project, outcome = self._session.document.project, self._session.selection.outcome
        recipe, decimals = (
            project.recipe(self._session.selection.recipe_id),
            self._session.preferences.decimals,
        )
        if recipe is None:
            return

        def write(progress: Progress) -> None:
            """If the window is still catching up with an edit, the report does so by itself."""
            model = (
                outcome.model
                if outcome.model and not outcome.is_stale
                else project.fit(recipe, part(progress, 0, 0))
            )
            evaluation = outcome.evaluation if outcome.is_ready else None
            evaluation = evaluation or evaluate(
                model, str(project.scheme), seed=project.seed, progress=part(progress, 0, 0)
            )
            diagram = model.diagram()
            picture = picture_of(diagram) if diagram else None
            export_report(
                model, path, evaluation=evaluation, picture=picture, decimals=decimals, progress=progress
            )

        self._session.preferences.set_last_folder(path.parent)
        self._banner.dismiss()
        self.running += 1
        # A purpose of its own, so that no later job supersedes it.
        self._session.jobs.start(
            object(),
            write,
            lambda _none: self._done(path),
            self._failed,
            _("Exporting “{file}”…", file=path.name),
        )

    def _done(self, path: Path) -> None:
        self.running -= 1
        show = {_("Open it"): lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path))}
        self._banner.say(_("The report is saved as “{file}”.", file=str(path)), "success", show)

    def _failed(self, problem: DataError) -> None:
        self.running -= 1
        if not isinstance(problem, CancelledError):
            self._banner.report(
                problem,
                {_("Choose another name…"): self.choose_file} if isinstance(problem, WriteError) else None,
            )
