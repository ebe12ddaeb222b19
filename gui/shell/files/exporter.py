"""Writing files for other programs: the report, the tree, the plot, predictions, or the table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from engine.data.table import Table
from engine.errors import DataError
from engine.evaluation.predictions import Predictions
from engine.export.predictions_file import write_new_file, write_workbook_copy
from engine.export.report.builder import Report
from engine.export.report.contents import ReportedModel
from engine.export.table_file import save_table
from engine.export.text.sql.dialects import STANDARD_DIALECT, Dialect
from engine.export.tree_file import export_tree
from engine.export.xlsx.limits import CannotAppendColumnsError
from engine.files import OutputFile, WriteError
from engine.messages import _, join_sentences
from engine.models.base import Model
from engine.progress import Progress, sub_progress
from engine.project.project import ModelSpec
from engine.working.chart import Chart
from gui.panels.plot.scene import Options
from gui.shell.files.report_dialog import ReportDialog, ReportSelection
from gui.shell.files.sql_dialog import SqlDialog
from gui.shell.renderer import QtRenderer
from gui.state.jobs import CancelledError
from gui.state.session import Session
from gui.widgets.banner import Banner, BannerActions
from gui.widgets.dialogs import choose_file


class Exporter(QObject):
    def __init__(
        self, window: QWidget, session: Session, banner: Banner, plot_options: Callable[[], Options]
    ) -> None:
        super().__init__(window)
        self._window, self._session, self._banner = window, session, banner
        self._plot_options = plot_options
        self._contents = ReportSelection()
        session.save_picture_requested.connect(self.choose_plot_file)
        session.save_table_requested.connect(self.choose_table_file)
        session.save_predictions_requested.connect(self.choose_predictions_file)

    def choose_report_options(self) -> None:
        def chosen(contents: ReportSelection) -> None:
            self._contents = contents
            self.choose_report_file()

        self._session.document.commit_edits_requested.emit()
        if model := self._session.selection.model:
            ReportDialog(self._window, self._contents, model, 1 + len(self._rivals()), chosen)

    def _rivals(self) -> list[ModelSpec]:
        """The other models that the chosen one can be compared with."""
        session, project = self._session, self._session.document.project
        tested = [r for r in project.specs if r.method.is_supervised]
        if (chosen := project.find_spec(session.selection.spec_id)) not in tested:
            return []
        return [r for r in tested if r is not chosen and not session.results.result_for(r.id).error]

    def choose_predictions_file(self, found: Predictions, as_copy: bool) -> None:
        def save(path: Path) -> None:
            success = _("The predictions are saved as “{file}”.", file=str(path))
            again = partial(self.choose_predictions_file, found, as_copy)
            self.start_export(
                path,
                partial(write_workbook_copy if as_copy else write_new_file, found),
                success,
                again,
                without_copy=partial(self.choose_predictions_file, found, as_copy=False),
            )

        source = Path(found.table.source.name)
        suffix = source.suffix.lower() if as_copy else ".xlsx"
        kinds = [_("Excel workbook (*{ending})", ending=suffix), *[_("CSV (*.csv)")] * (not as_copy)]
        start = self.suggest_path(_("{table} predicted", table=source.stem), suffix)
        choose_file(self._window, _("Save the predictions"), start, kinds, save, to_save=True)

    def choose_report_file(self) -> None:
        start = self.suggest_path(_("{table} report", table=self.file_stem))
        choose_file(
            self._window,
            _("Export the report"),
            start,
            [_("Excel workbook (*.xlsx)")],
            self.write_report,
            to_save=True,
        )

    def choose_table_file(self, table: Table | None = None) -> None:
        """By default, for the project's own."""
        start, kinds = (
            self.suggest_path(_("{table} table", table=self.file_stem)),
            [_("Excel workbook (*.xlsx)"), _("CSV (*.csv)")],
        )
        choose_file(
            self._window, _("Save the table"), start, kinds, partial(self._save_table, table), to_save=True
        )

    def choose_tree_file(self) -> None:
        kinds = [
            *_picture_kinds(),
            _("Graphviz DOT (*.dot)"),
            _("SQL expression (*.sql)"),
        ]
        start = self.suggest_path(_("{table} tree", table=self.file_stem), ".png")
        choose_file(self._window, _("Export the tree"), start, kinds, self._name_tree, to_save=True)

    def choose_plot_file(self, picture: Callable[[str], bytes]) -> None:
        def save(path: Path) -> None:
            def write(output: OutputFile, progress: Progress) -> None:
                content = picture(output.suffix)
                progress(1)
                output.write_bytes(content)

            success = _("The plot is saved as “{file}”.", file=str(path))
            self.start_export(path, write, success, partial(self.choose_plot_file, picture))

        start = self.suggest_path(_("{table} plot", table=self.file_stem), ".png")
        choose_file(self._window, _("Save the plot"), start, _picture_kinds(), save, to_save=True)

    def write_report(self, path: Path) -> None:
        """Write the report. What it is about is read now, and anything out of date is trained in the job."""
        session = self._session
        selection = session.selection
        contents = self._contents
        project = session.document.project
        chosen = project.find_spec(selection.spec_id)
        assert chosen is not None
        recipes = [chosen, *self._rivals()] if contents.has_all_models else [chosen]
        outcomes = [session.results.result_for(recipe.id) for recipe in recipes]
        is_stale = selection.result.is_stale
        row = None if is_stale else selection.explained_row
        query = selection.explained_case
        estimator_index = selection.member_index
        report = Report(
            models=(),
            sheets=contents.sheets,
            decimals=session.preferences.decimals,
            renderer=QtRenderer(self._plot_options()),
            project=project,
            studies=[] if is_stale else self._studies(),
            positive=session.positive_class,
        )

        def write(chosen_model: Model, output: OutputFile, progress: Progress) -> None:
            case = None if row is None else project.table.take([row])
            if query:
                case = chosen_model.data.schema.build_case_table(query)
            catching_up = sub_progress(progress, 0, 0)
            entries = []
            for recipe, outcome in zip(recipes, outcomes, strict=True):
                fresh = None if outcome.is_stale else outcome.model
                model = chosen_model if recipe is chosen else fresh or project.fit(recipe, catching_up)
                evaluation = (outcome.evaluation if fresh else None) or project.evaluate_model(
                    model, catching_up
                )
                entries.append(
                    ReportedModel(
                        project.model_name(recipe),
                        model,
                        evaluation,
                        spec_id=recipe.id,
                        case=case,
                        estimator_index=estimator_index,
                        has_own_sheets=recipe is chosen or contents.has_sheets_for_each,
                    )
                )
            replace(report, models=entries).write(output, progress)

        success = _("The report is saved as “{file}”.", file=str(path))
        self._write_model(path, write, success, self.choose_report_file)

    def _studies(self) -> list[Chart]:
        """Return the learning curves and sweeps of the chosen model that the user has looked at."""
        model = self._session.selection.model
        found = self._session.results.model_selection_cache.get(model, {}) if model else {}
        return [study if isinstance(study, Chart) else study.chart for study in found.values()]

    def _name_tree(self, path: Path) -> None:
        if path.suffix.lower() == ".sql":
            SqlDialog(self._window, self._session.preferences, partial(self._export_tree, path))
        else:
            self._export_tree(path)

    def _export_tree(self, path: Path, dialect: Dialect = STANDARD_DIALECT) -> None:
        success = _("The tree is saved as “{file}”.", file=str(path))
        member = self._session.selection.member_index

        def write(model: Model, output: OutputFile, progress: Progress) -> None:
            export_tree(model, output, QtRenderer(), dialect, member)

        self._write_model(path, write, success, self.choose_tree_file)

    def _write_model(
        self,
        path: Path,
        write: Callable[[Model, OutputFile, Progress], None],
        success: str,
        choose_again: Callable[[], None],
    ) -> None:
        model = self.make_model_getter()
        self.start_export(
            path, lambda output, progress: write(model(progress), output, progress), success, choose_again
        )

    def make_model_getter(self) -> Callable[[Progress], Model]:
        """The chosen model, for a job. If the window is still catching up with an edit, the job does so."""
        project, outcome = self._session.document.project, self._session.selection.result
        model, recipe = (
            None if outcome.is_stale else outcome.model,
            project.find_spec(self._session.selection.spec_id),
        )
        assert recipe is not None
        return lambda progress: model or project.fit(recipe, sub_progress(progress, 0, 0))

    @property
    def file_stem(self) -> str:
        document = self._session.document
        title = "" if document.path else document.table.source.title
        return title.rstrip("?？") or Path(document.name).stem

    def suggest_path(self, name: str, suffix: str = ".xlsx") -> Path:
        self._session.document.commit_edits_requested.emit()
        return self._session.preferences.last_folder / (name + suffix)

    def _save_table(self, table: Table | None, path: Path) -> None:
        write = partial(save_table, table or self._session.document.table)
        self.start_export(
            path,
            write,
            _("The table is saved as “{file}”.", file=str(path)),
            partial(self.choose_table_file, table),
        )

    def start_export(
        self,
        path: Path,
        write: Callable[[OutputFile, Progress], None],
        success: str,
        choose_again: Callable[[], None],
        opens: Path | None = None,
        without_copy: Callable[[], None] | None = None,
    ) -> None:
        """Run an export as a job, and say how it went. Every export of the window comes through here.

        `opens` is what the user is then offered, if not the file itself. `without_copy` is offered if
        predictions do not fit into a copy of their workbook.
        """
        inputs = self._session.input_files()

        def work(progress: Progress) -> OutputFile:
            output = OutputFile(path, inputs)
            write(output, progress)
            return output

        def done(output: OutputFile) -> None:
            self._session.preferences.set_last_folder(path.parent)
            self._banner.show_message(
                join_sentences(success, *dict.fromkeys(map(str, output.notes))).text(),
                "note" if output.notes else "success",
                {_("Open it"): lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(opens or path))},
            )

        def failed(problem: DataError) -> None:
            cures: BannerActions = {}
            if isinstance(problem, WriteError):
                cures = {_("Choose another name…"): choose_again}
            elif isinstance(problem, CannotAppendColumnsError) and without_copy:
                cures = {_("Save as a new file…"): without_copy}
            if not isinstance(problem, CancelledError):
                self._banner.show_error(problem, cures)

        self._banner.dismiss()
        self._session.jobs.start_write(work, done, failed, _("Exporting “{file}”…", file=path.name))


def _picture_kinds() -> list[str]:
    return [_("PNG picture (*.png)"), _("SVG drawing (*.svg)"), _("PDF document (*.pdf)")]
