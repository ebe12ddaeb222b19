"""Exporting the chosen model's report or tree, the plot, or the table by itself."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from engine.errors import DataError
from engine.evaluation.evaluation import evaluate
from engine.export.report import export_report
from engine.export.table_file import save_table
from engine.export.tree_file import TIPS_IN_A_REPORT, export_tree
from engine.files import WriteError, replacing
from engine.messages import _
from engine.methods.model import Model
from engine.progress import Progress, part
from gui.banners import Banner
from gui.dialogs import choose_file
from gui.jobs import CancelledError
from gui.session import Session
from gui.tree.picture import picture_of


class Exporter(QObject):
    def __init__(self, window: QWidget, session: Session, banner: Banner) -> None:
        super().__init__(window)
        self._window, self._session, self._banner = window, session, banner
        session.picture_offered.connect(self.choose_plot_file)

    def choose_report_file(self) -> None:
        start = self._suggested(_("{table} report", table=self._stem))
        choose_file(
            self._window,
            _("Export the report"),
            start,
            [_("Excel workbook (*.xlsx)")],
            self.export,
            to_save=True,
        )

    def choose_table_file(self) -> None:
        start, kinds = (
            self._suggested(_("{table} table", table=self._stem)),
            [_("Excel workbook (*.xlsx)"), _("CSV (*.csv)")],
        )
        choose_file(self._window, _("Save the table"), start, kinds, self._save_table, to_save=True)

    def choose_tree_file(self) -> None:
        kinds = [
            *_picture_kinds(),
            _("Graphviz DOT (*.dot)"),
            _("SQL expression (*.sql)"),
        ]
        start = self._suggested(_("{table} tree", table=self._stem), ".png")
        choose_file(self._window, _("Export the tree"), start, kinds, self._export_tree, to_save=True)

    def choose_plot_file(self, picture: Callable[[str], bytes]) -> None:
        def save(path: Path) -> None:
            def write(progress: Progress) -> None:
                content = picture(path.suffix.lower())
                progress(1)
                with replacing(path) as stream:
                    stream.write(content)

            success = _("The plot is saved as “{file}”.", file=str(path))
            self._write(path, write, success, partial(self.choose_plot_file, picture))

        start = self._suggested(_("{table} plot", table=self._stem), ".png")
        choose_file(self._window, _("Save the plot"), start, _picture_kinds(), save, to_save=True)

    def export(self, path: Path) -> None:
        project, outcome = self._session.document.project, self._session.selection.outcome
        decimals = self._session.preferences.decimals

        def write(model: Model, progress: Progress) -> None:
            evaluation = outcome.evaluation if outcome.is_ready else None
            evaluation = evaluation or evaluate(
                model, str(project.scheme), seed=project.seed, progress=part(progress, 0, 0)
            )
            diagram = model.diagram()
            picture = picture_of(diagram, ".png", TIPS_IN_A_REPORT) if diagram else None
            export_report(
                model, path, evaluation=evaluation, picture=picture, decimals=decimals, progress=progress
            )

        success = _("The report is saved as “{file}”.", file=str(path))
        self._write_model(path, write, success, self.choose_report_file)

    def _export_tree(self, path: Path) -> None:
        success = _("The tree is saved as “{file}”.", file=str(path))
        self._write_model(
            path, lambda model, progress: export_tree(model, path, picture_of), success, self.choose_tree_file
        )

    def _write_model(
        self,
        path: Path,
        write: Callable[[Model, Progress], None],
        success: str,
        choose_again: Callable[[], None],
    ) -> None:
        """If the window is still catching up with an edit, the export does so by itself."""
        project, outcome = self._session.document.project, self._session.selection.outcome
        model = None if outcome.is_stale else outcome.model
        if recipe := project.recipe(self._session.selection.recipe_id):
            self._write(
                path,
                lambda progress: write(model or project.fit(recipe, part(progress, 0, 0)), progress),
                success,
                choose_again,
            )

    @property
    def _stem(self) -> str:
        return Path(self._session.document.name).stem

    def _suggested(self, name: str, suffix: str = ".xlsx") -> Path:
        self._session.document.typing_must_end.emit()
        return self._session.preferences.last_folder / (name + suffix)

    def _save_table(self, path: Path) -> None:
        write = partial(save_table, self._session.document.table, path)
        self._write(path, write, _("The table is saved as “{file}”.", file=str(path)), self.choose_table_file)

    def _write(
        self, path: Path, write: Callable[[Progress], None], success: str, choose_again: Callable[[], None]
    ) -> None:
        def done() -> None:
            self._session.preferences.set_last_folder(path.parent)
            self._banner.say(
                success, "success", {_("Open it"): lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path))}
            )

        def failed(problem: DataError) -> None:
            if not isinstance(problem, CancelledError):
                self._banner.report(
                    problem,
                    {_("Choose another name…"): choose_again} if isinstance(problem, WriteError) else None,
                )

        self._banner.dismiss()
        self._session.jobs.write(write, done, failed, _("Exporting “{file}”…", file=path.name))


def _picture_kinds() -> list[str]:
    return [_("PNG picture (*.png)"), _("SVG drawing (*.svg)"), _("PDF document (*.pdf)")]
