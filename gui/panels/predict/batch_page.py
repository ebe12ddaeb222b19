"""Many rows at once: from another file or sheet, or the table's own."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from engine.arrays import BoolArray
from engine.data.table import Table
from engine.evaluation.predictions import Predictions, predict_table
from engine.export.predictions_file import find_copy_obstacle, find_copy_warnings
from engine.formatting import format_significant
from engine.messages import ItemList, Message, _, counted, join_sentences, message
from engine.models.base import Model
from engine.models.formatting import format_score, prediction_heading, score_heading
from engine.preprocessing.decision_grid import values_in_row
from engine.progress import Progress
from gui.state.session import Session
from gui.theme.appearance import current_theme
from gui.widgets.clipboard import copy_table
from gui.widgets.factories import STRETCH, hbox, make_button, make_label, plain_tooltip, set_vbox_layout
from gui.widgets.table_picker import pick_table
from gui.widgets.text_table import TextTable

_ROWS_PREVIEWED, _MOST_NOTES = 200, 4


class BatchPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._is_asked = False
        self._made_for: object = None
        self._found: Predictions | None = None
        self.preview, self._notes = TextTable(_("Predictions")), make_label(wraps=True)
        self._rows: list[int] = []  # of the table, for each line of the preview
        self.preview.enable_sorting()
        self.preview.sort_changed.connect(self._list)
        self.preview.cell_activated.connect(lambda line, _column: self._explain(self._rows[line]))
        self._about_the_copy = make_label(look="muted", wraps=True)
        self._copy = make_button(
            _("Save in a copy of the workbook…"), partial(self._save, as_copy=True), "primary"
        )
        self._fresh = make_button(_("Save as a new file…"), partial(self._save, as_copy=False))
        choose = partial(pick_table, self, session, _("Choose the rows to predict"), self._predict)
        sources = hbox(
            make_button(_("Choose a file…"), choose),
            make_button(_("Use this table"), partial(self._predict, None)),
            STRETCH,
            margins=(8, 4),
        )
        body = hbox(self.preview, margins=(6, 0))
        saving = hbox(self._copy, self._fresh, STRETCH, margins=(8, 4))
        set_vbox_layout(
            self,
            sources,
            hbox(self._notes, margins=(8, 2)),
            body,
            hbox(self._about_the_copy, margins=(8, 2)),
            saving,
            grows=body,
        )
        session.selection.result_changed.connect(self._refresh)
        session.document.opened.connect(self._start_afresh)
        self._start_afresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def copy(self) -> None:
        if found := self._found:
            self._session.jobs.start(
                "copy", lambda progress: _lines(found, range(len(found.table))), copy_table
            )

    def _start_afresh(self) -> None:
        self._session.new_rows, self._is_asked, self._made_for = None, False, None
        self._session.jobs.discard("predictions")
        self._say(_("Columns are matched by name. Every row gets an answer, also where the target is blank."))

    def _predict(self, table: Table | None) -> None:
        self._session.new_rows, self._is_asked, self._made_for = table, True, None
        self._refresh()

    def _refresh(self) -> None:
        model, is_stale = self._session.selection.model, self._session.selection.result.is_stale
        if is_stale or model is None:
            self._made_for = None
            self._session.jobs.discard("predictions")
            self._offer(None)
        elif self._is_asked and self.isVisible() and self._made_for is not model:
            self._made_for, table = (
                model,
                model.data.table if self._session.new_rows is None else self._session.new_rows,
            )
            self._say(_("Predicting…"))
            project = self._session.document.project
            recipe = project.find_spec(self._session.selection.spec_id)
            self._session.jobs.start(
                "predictions",
                partial(_predicted, model, project.model_name(recipe) if recipe else None, table),
                self._show,
                lambda problem: self._say(str(problem)),
            )

    def _say(self, text: str) -> None:
        self._notes.setText(text)
        self._notes.setToolTip("")
        self._about_the_copy.clear()
        self.preview.set_rows([[]])
        self._offer(None)

    def _offer(self, found: Predictions | None, can_be_copied: bool = False) -> None:
        self._found = found
        self._copy.setVisible(can_be_copied)
        self._fresh.setVisible(found is not None)

    def _show(self, result: tuple[Predictions, Message, Message | None, list[Message]]) -> None:
        found, headline, no_copy, losses = result
        table = found.table
        notes = list(
            map(str, [headline, *found.notes, *(table.notes if self._session.new_rows is not None else ())])
        )
        rest = [_("Hold the pointer here for more notes ({n}).", n=len(notes) - _MOST_NOTES)] * (
            len(notes) > _MOST_NOTES
        )
        self._notes.setText(join_sentences(*notes[:_MOST_NOTES], *rest).text())
        self._notes.setToolTip(plain_tooltip("\n".join(notes)))
        kept = _(
            "A copy keeps all sheets, formats, formulas and pictures, and has the answers beside their rows."
        )
        order = [_("Rows with a blank target are shown first.")] * (
            0 < int(_unanswered(found).sum()) < len(table)
        )
        clicks = _("Click a row for its working, or a heading to sort.")
        self._about_the_copy.setText(
            join_sentences(*order, clicks, *([no_copy] if no_copy else [kept, *losses])).text()
        )
        self._offer(found, no_copy is None)
        self._list()

    def _list(self) -> None:
        if found := self._found:
            self._rows = np.argsort(_ranks(found, self.preview.sort_column), kind="stable")[
                :_ROWS_PREVIEWED
            ].tolist()
            self.preview.set_rows(
                _lines(found, self._rows),
                lambda _line, place: current_theme().colour("tint") if place == 1 else None,
                words=2,
            )

    def _explain(self, row: int) -> None:
        if found := self._found:
            inputs = map(found.matched_table.column, found.model.data.schema.input_names)
            self._session.selection.explain(
                values_in_row(inputs, row) if self._session.new_rows is not None else row
            )

    def _save(self, as_copy: bool) -> None:
        self._session.save_predictions_requested.emit(self._found, as_copy)


def _predicted(
    model: Model, model_name: str | None, table: Table, progress: Progress
) -> tuple[Predictions, Message, Message | None, list[Message]]:
    found, no_copy = predict_table(model, table, progress, model_name), find_copy_obstacle(table)
    done = counted(
        "{model} has predicted one row of “{file}”.",
        "{model} has predicted {n} rows of “{file}”.",
        len(table),
        file=table.source.name,
        model=found.model_name,
    )
    return found, join_sentences(done, _tally(found)), no_copy, [] if no_copy else find_copy_warnings(table)


def _unanswered(found: Predictions) -> BoolArray:
    table, target = found.table, found.model.data.schema.target
    return table.column(target).is_missing if target in table.names else np.zeros(len(table), np.bool_)


def _ranks(found: Predictions, place: int | None) -> NDArray[Any]:
    """The rows of the least come first: the largest in that column of `_lines`, or else the unanswered."""
    answers = np.unique(found.predicted, return_inverse=True)[1] if place == 1 else found.predicted
    columns = [
        answers,
        *found.scores.T[: len(found.model.classes)],
        *(c.values for c in found.table.columns),
    ]
    return -columns[place - 1] if place and place <= len(columns) else ~_unanswered(found)


def _tally(found: Predictions) -> Message | None:
    if not found.model.classes:
        return None
    counts = [
        message("{name}: {count}", name=name, count=n) for name, n in Counter(found.predicted).most_common()
    ]
    return message("Its answers: {counts}.", counts=ItemList(counts, 5))


def _lines(found: Predictions, rows: Sequence[int]) -> list[list[str]]:
    table, classes = found.table, found.model.classes
    lines = (
        [
            name,
            found.predicted[at] if classes else format_significant(found.predicted[at]),
            *map(partial(format_score, found.model), found.scores[at].tolist()),
            *(each.display_text(at) for each in table.columns),
        ]
        for at, name in zip(rows, table.row_labels(rows), strict=True)
    )
    return [
        [
            _("Row"),
            prediction_heading(found.model),
            *map(partial(score_heading, found.model), classes),
            *table.names,
        ],
        *lines,
    ]
