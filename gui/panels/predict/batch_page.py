"""The page that predicts many rows at once: those of another file or sheet, or the table's own."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from engine.data.table import Table
from engine.evaluation.predictions import DEFAULT_REASON_COUNT, Predictions, predict_table
from engine.evaluation.row_ranking import is_worth_ranking
from engine.export.predictions_file import find_copy_obstacle, find_copy_warnings
from engine.messages import ItemList, Message, _, counted, join_sentences, message
from engine.models.base import Model
from engine.models.contributions import ContributionMixin
from engine.models.new_rows import used_inputs
from engine.preparation.matching import find_unmatched
from engine.preprocessing.decision_grid import values_in_row
from engine.progress import Progress
from gui.panels.predict.preview import build_columns, format_rows, mask_missing_targets, order_rows
from gui.state.session import Session
from gui.theme.appearance import current_theme
from gui.widgets.brief_label import BriefLabel, with_more_notes_hint
from gui.widgets.clipboard import copy_table
from gui.widgets.factories import STRETCH, hbox, make_button, set_vbox_layout
from gui.widgets.match_dialog import MatchDialog
from gui.widgets.table_picker import pick_table
from gui.widgets.text_table import TextTable

_MIN_ROWS_PREVIEWED = 200
_MAX_ROWS_PREVIEWED = 2000  # so that a larger capacity is seen whole
_MAX_NOTES = 4
_MAX_BRIEF_WARNINGS = 1


class _BatchResult(NamedTuple):
    predictions: Predictions
    headline: Message
    copy_obstacle: Message | None  # why the predictions cannot go into a copy of their workbook
    copy_warnings: list[Message]  # what such a copy would lose


class BatchPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._is_requested = False
        self._matches: dict[str, str] = {}  # the trained name of each new column that the user has matched
        self._predicted_with: object = None
        self._predictions: Predictions | None = None
        self.preview = TextTable(_("Predictions"))
        self._notes = BriefLabel()
        self._hints: list[str | Message] = []
        self._copy_warnings: list[Message] = []
        self._rows: list[int] = []  # the table's row for each row of the preview
        self.preview.enable_sorting()
        self.preview.sort_changed.connect(self._fill_preview)
        self.preview.cell_activated.connect(
            lambda preview_row, _column: self._explain(self._rows[preview_row])
        )
        self._caption = BriefLabel("muted")
        self._save_copy = make_button(
            _("Save in a copy of the workbook…"), partial(self._save, as_copy=True), "primary"
        )
        self._save_new = make_button(_("Save as a new file…"), partial(self._save, as_copy=False))
        choose = partial(pick_table, self, session, _("Choose the rows to predict"), self._predict)
        self._match_button = make_button(_("Match the columns…"), self._match_columns)
        sources = hbox(
            make_button(_("Choose a file…"), choose),
            make_button(_("Use this table"), partial(self._predict, None)),
            self._match_button,
            STRETCH,
            margins=(8, 4),
        )
        body = hbox(self.preview, margins=(6, 0))
        saving = hbox(self._save_copy, self._save_new, STRETCH, margins=(8, 4))
        set_vbox_layout(self, sources, self._notes, body, self._caption, saving, grows=body)
        session.selection.result_changed.connect(self._refresh)
        session.document.opened.connect(self._reset)
        self._reset()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def copy(self) -> None:
        """Copy the predictions for all rows, not only the previewed ones, to the clipboard."""
        if predictions := self._predictions:
            columns = build_columns(predictions, is_worth_ranking(predictions.model))
            rows = range(len(predictions.table))
            self._session.jobs.start("copy", lambda progress: format_rows(columns, rows), copy_table)

    def show_ranked_rows(self) -> None:
        """Predict the chosen file, or else the table's own rows, with the likeliest first."""
        self.preview.sort_order = None
        self._is_requested = True
        self._use_matches(self._matches)

    def _reset(self) -> None:
        self._session.new_rows = None
        self._match_button.hide()
        self._matches = {}
        self.preview.sort_order = None
        self._is_requested = False
        self._predicted_with = None
        self._session.jobs.discard("predictions")
        self._show_status(
            _("Columns are matched by name. Every row gets an answer, also where the target is blank.")
        )

    def _predict(self, table: Table | None) -> None:
        """Predict the rows of `table`, or the model's own table if it is None."""
        self._session.new_rows = table
        self.preview.sort_order = None
        self._is_requested = True
        self._use_matches({})
        model = self._session.selection.model
        if model and table is not None and all(find_unmatched(model.data.table, used_inputs(model), table)):
            self._match_columns()

    def _use_matches(self, matches: dict[str, str]) -> None:
        self._matches = matches
        self._predicted_with = None
        self._refresh()

    def _find_unmatched(self) -> tuple[list[str], list[str]]:
        """Return the columns of the model's inputs that the new rows lack, and their own spare ones."""
        model = self._session.selection.model
        new_rows = self._session.new_rows
        if model is None or new_rows is None:
            return [], []
        return find_unmatched(model.data.table, model.data.schema.input_names, new_rows)

    def _match_columns(self) -> None:
        MatchDialog(self, *self._find_unmatched(), self._use_matches, self._matches)

    def _refresh(self) -> None:
        model = self._session.selection.model
        is_stale = self._session.selection.result.is_stale
        if is_stale or model is None:
            self._predicted_with = None
            self._session.jobs.discard("predictions")
            self._set_predictions(None)
        elif self._is_requested and self.isVisible() and self._predicted_with is not model:
            self._predicted_with = model
            table = model.data.table if self._session.new_rows is None else self._session.new_rows
            self._show_status(_("Predicting…"))
            needed, spare = self._find_unmatched()
            self._match_button.setVisible(bool(needed and spare))
            matches = {
                new: trained for new, trained in self._matches.items() if trained in needed and new in spare
            }
            project = self._session.document.project
            spec = project.find_spec(self._session.selection.spec_id)
            self._session.jobs.start(
                "predictions",
                partial(_run_predictions, model, project.model_name(spec) if spec else None, table, matches),
                self._show,
                lambda error: self._show_status(str(error)),
            )

    def _show_status(self, text: str) -> None:
        self._session.jobs.discard("preview")
        self._notes.set_texts(text)
        self._caption.set_texts("")
        self.preview.set_rows([[]])
        self._set_predictions(None)

    def _set_predictions(self, predictions: Predictions | None, can_be_copied: bool = False) -> None:
        self._predictions = predictions
        self._save_copy.setVisible(can_be_copied)
        self._save_new.setVisible(predictions is not None)

    def _show(self, result: _BatchResult) -> None:
        predictions, headline, copy_obstacle, copy_warnings = result
        reading_notes = () if self._session.new_rows is None else predictions.table.notes
        notes = [headline, *predictions.notes, *reading_notes]
        self._notes.set_texts(
            _join_notes(notes[:_MAX_NOTES], len(notes)),
            _join_notes([headline, *predictions.warnings[:_MAX_BRIEF_WARNINGS]], len(notes)),
            details="\n".join(map(str, notes)),
        )
        sentences: list[str | Message] = []
        sentences.append(
            _("Click a row for its working. Click a heading, or press Space in its column, to sort.")
        )
        if copy_obstacle:
            sentences.append(copy_obstacle)
        else:
            kept = _(
                "A copy keeps all sheets, formats, formulas and pictures, "
                "and has the answers beside their rows."
            )
            sentences += [kept, *copy_warnings]
        self._hints = sentences
        self._copy_warnings = copy_warnings
        self._set_predictions(predictions, copy_obstacle is None)
        self._fill_preview()

    def _fill_preview(self) -> None:
        if (predictions := self._predictions) is None:
            return
        is_ranked = is_worth_ranking(predictions.model)
        columns = build_columns(predictions, is_ranked)
        sort_order = self.preview.sort_order
        max_rows = min(max(predictions.top_count, _MIN_ROWS_PREVIEWED), _MAX_ROWS_PREVIEWED)

        def sort_and_format(progress: Progress) -> tuple[list[int], list[Sequence[str]]]:
            rows = order_rows(predictions, columns, sort_order, is_ranked)[:max_rows].tolist()
            return rows, format_rows(columns, rows)

        def show(result: tuple[list[int], list[Sequence[str]]]) -> None:
            self._rows, texts = result
            self.preview.set_rows(
                texts,
                lambda _row, column_index: current_theme().colour("tint") if column_index == 1 else None,
                text_columns={index for index, column in enumerate(columns) if column.is_text},
            )
            order = None if sort_order else _describe_default_order(predictions, is_ranked)
            limit = _("The first {n} are shown.", n=max_rows) if max_rows < len(predictions.table) else None
            self._caption.set_texts(
                join_sentences(order, limit, *self._hints).text(),
                join_sentences(limit, _("Click a row for its working."), *self._copy_warnings).text(),
            )

        self._session.jobs.start("preview", sort_and_format, show)

    def _explain(self, row: int) -> None:
        if predictions := self._predictions:
            case = values_in_row(predictions.prepared_table.columns, row)
            case.pop(predictions.model.data.schema.target, None)
            self._session.selection.explain(
                row if self._session.new_rows is None else case, predictions.list_place(row)
            )

    def _save(self, as_copy: bool) -> None:
        self._session.save_predictions_requested.emit(self._predictions, as_copy)


def _run_predictions(
    model: Model, model_name: str | None, table: Table, matches: dict[str, str], progress: Progress
) -> _BatchResult:
    reason_count = (
        DEFAULT_REASON_COUNT if is_worth_ranking(model) and isinstance(model, ContributionMixin) else 0
    )
    predictions = predict_table(model, table, progress, model_name, matches, reason_count=reason_count)
    copy_obstacle = find_copy_obstacle(table)
    headline = counted(
        "{model} has predicted one row of “{file}”.",
        "{model} has predicted {n} rows of “{file}”.",
        len(table),
        file=table.source.name,
        model=predictions.model_name,
    )
    copy_warnings = [] if copy_obstacle else find_copy_warnings(table)
    return _BatchResult(
        predictions,
        join_sentences(headline, _describe_class_counts(predictions)),
        copy_obstacle,
        copy_warnings,
    )


def _join_notes(listed: Sequence[object], total: int) -> str:
    """Return the listed notes as a paragraph, which ends with how many more of the `total` there are."""
    return join_sentences(*with_more_notes_hint(listed, total)).text()


def _describe_default_order(predictions: Predictions, is_ranked: bool) -> Message | None:
    if is_ranked and predictions.ranked_class is None:
        return message("The largest predictions come first.")
    if is_ranked:
        return message("The rows likeliest to be “{name}” come first.", name=predictions.ranked_class)
    is_missing = mask_missing_targets(predictions)
    return (
        message("Rows with a blank target are shown first.") if is_missing.any() != is_missing.all() else None
    )


def _describe_class_counts(predictions: Predictions) -> Message | None:
    if not predictions.model.classes:
        return None
    counts = [
        message("{name}: {count}", name=name, count=count)
        for name, count in Counter(predictions.predicted).most_common()
    ]
    return message("Its answers: {counts}.", counts=ItemList(counts, 5))
