"""The page for one case, typed into a form, with each model's prediction."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QComboBox, QLineEdit, QScrollArea, QSizePolicy, QWidget

from engine.data.column import Column, ColumnKind
from engine.data.preparation_step import find_original_columns
from engine.errors import DataError
from engine.formatting import format_significant
from engine.messages import _, join_sentences
from engine.models.base import Model
from engine.models.formatting import format_score
from engine.models.mixins import ranked_features
from engine.preparation.new_rows import read_typed_case
from engine.preprocessing.decision_grid import typical_counted_values, values_in_row
from engine.preprocessing.schema import InputValue
from engine.progress import Progress
from gui.state.selection import CaseValues
from gui.state.session import Session
from gui.state.sort_filter import natural_sort_key
from gui.theme.appearance import current_theme
from gui.widgets.factories import (
    STRETCH,
    hbox,
    make_form,
    make_label,
    make_line_edit,
    make_link_button,
    plain_tooltip,
    vbox,
)
from gui.widgets.text_table import SortOrder, TextTable

_MAX_FIELDS = 120
_MAX_CHOICES = 500
_MAX_NAME_WIDTH = 130
_MIN_WIDTH_SIDE_BY_SIDE = 30  # in heights of a line


class CasePage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._selection = session.selection
        self._form_key: object = None  # what the form was built for
        self._columns: list[Column] = []  # those of the file, before any preparation step
        self._fields: dict[str, QLineEdit] = {}
        self._is_typical = True  # the user has not changed the case, so it follows the counts and filters
        self._texts: dict[str, str] = {}  # what is typed for each column, also for those with no field
        self._case: CaseValues = {}  # the prepared values, and those of the columns that they come from
        self._has_invalid_input = False  # a field cannot be parsed, so `_case` is out of date
        self._spec_ids: list[int] = []
        self._form = QScrollArea(widgetResizable=True)
        self._form.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.predictions_table = TextTable(_("Answers"))
        # Or, under the form, its preferred height would count as its least.
        self.predictions_table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.predictions_table.enable_sorting()
        self.predictions_table.sort_changed.connect(self._show_predictions)
        self._caption = make_label(style_name="muted", wraps=True)
        self._from_row = make_link_button(_("Use the selected row"), self._use_selected_row)
        links = hbox(
            self._from_row,
            make_link_button(_("Clear"), lambda: self._set_case({})),
            STRETCH,
            spacing=0,
        )
        self._form_column = vbox(self._form, links, spacing=0)
        self._layout = QBoxLayout(QBoxLayout.Direction.LeftToRight, self)
        self._layout.setContentsMargins(6, 4, 6, 4)
        self._layout.addWidget(self._form_column, 3)
        self._layout.addWidget(vbox(self.predictions_table, self._caption), 2)
        self.predictions_table.cell_activated.connect(lambda row, _column: self._explain(self._spec_ids[row]))
        for signal in (
            self._selection.result_changed,
            self._selection.rows_changed,
            self._selection.step_changed,
        ):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Put the answers under the form where their probabilities would be out of sight beside it."""
        line_height = self.fontMetrics().height()
        is_narrow = self.width() < _MIN_WIDTH_SIDE_BY_SIDE * line_height
        direction = QBoxLayout.Direction
        self._layout.setDirection(direction.TopToBottom if is_narrow else direction.LeftToRight)
        self._layout.setSpacing(0 if is_narrow else 12)
        self._form_column.setMaximumWidth(self.width() if is_narrow else 20 * line_height)

    def copy(self) -> None:
        self.predictions_table.copy()

    def _refresh(self) -> None:
        if not self.isVisible() or (model := self._selection.model) is None:
            return
        self._from_row.setEnabled(self._selection.single_row is not None)
        if _form_key(model) != self._form_key:
            self._build_form(model)
        case = self._selection.explained_case
        if case is not None and case != self._case:
            self._is_typical = False
            self._fill_form(case)
            self._case = case
        self._show_predictions()

    def _build_form(self, model: Model) -> None:
        table = model.data.table
        schema = model.data.schema
        old_kinds = {column.name: column.kind for column in self._columns}
        self._form_key = _form_key(model)
        originals = find_original_columns(table, schema.input_names)
        self._columns = [
            column.with_raw_cells(column.cells) if table.steps else column for column in originals
        ]
        self._fields = {}
        holder, form = make_form()
        names = set(schema.input_names)
        ranked = [name for name in ranked_features(model) if name in names][:_MAX_FIELDS]
        listed = find_original_columns(table, [*ranked, *(text.name for text in schema.text_inputs)])
        listed_names = {column.name for column in listed}
        for column in self._columns:
            if column.name not in listed_names:
                continue
            elided = self.fontMetrics().elidedText(column.name, Qt.TextElideMode.ElideMiddle, _MAX_NAME_WIDTH)
            name = make_label(elided, "muted")
            name.setToolTip(plain_tooltip(column.name))
            form.addRow(name, self._make_field(column))
        if unlisted_count := len(self._columns) - len(listed):
            form.addRow(
                make_label(
                    _("Inputs that count least are not listed: {n}.", n=unlisted_count), "muted", wraps=True
                )
            )
        if old := self._form.takeWidget():
            old.deleteLater()
        self._form.setWidget(vbox(holder, STRETCH, style_name="paper", margins=(2, 0)))
        kept = {
            column.name: self._texts[column.name]
            for column in self._columns
            if old_kinds.get(column.name) is column.kind and not self._is_typical
        }
        self._fill_form(typical_counted_values(table, self._columns), kept)
        self._read_case()

    def _make_field(self, column: Column) -> QWidget:
        field = make_line_edit(column.name, hint=_("not known"))
        self._fields[column.name] = field
        field.textEdited.connect(lambda: self._read_form())
        if column.kind is not ColumnKind.CATEGORY:
            return field
        box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setLineEdit(field)
        box.setCompleter(None)  # type: ignore[arg-type]
        box.addItems(column.categories[:_MAX_CHOICES])
        box.activated.connect(lambda: self._read_form())
        return box

    def _fill_form(self, case: CaseValues, kept_texts: Mapping[str, str] | None = None) -> None:
        self._has_invalid_input = False
        self._texts = {column.name: _format_value(column, case.get(column.name)) for column in self._columns}
        self._texts.update(kept_texts or {})
        for name, field in self._fields.items():
            field.setText(self._texts[name])
            field.home(False)

    def _read_case(self) -> None:
        """Prepare the typed values as the model's table was prepared, or show why they cannot be read."""
        self._texts.update({name: field.text() for name, field in self._fields.items()})
        if (model := self._selection.model) is None:
            return
        try:
            case = read_typed_case(model.data.table, model.data.schema.input_names, self._texts)
        except DataError as error:
            self._has_invalid_input = True
            self.predictions_table.set_rows([[]])
            self._caption.setText(str(error))
        else:
            self._has_invalid_input = False
            self._case = values_in_row(case.columns, 0)

    def _read_form(self) -> None:
        self._is_typical = False
        self._read_case()
        if not self._has_invalid_input:
            self._selection.explain(self._case)
            self._show_predictions()

    def _use_selected_row(self) -> None:
        if (model := self._selection.model) and (row := self._selection.single_row) is not None:
            columns = (model.data.table.column(column.name) for column in self._columns)
            self._set_case(
                values_in_row(
                    (column.with_raw_cells(column.cells.take(np.array([row]))) for column in columns), 0
                )
            )

    def _set_case(self, case: CaseValues) -> None:
        self._fill_form(case)
        self._read_form()

    def _explain(self, spec_id: int) -> None:
        self._selection.select_model(spec_id)
        self._selection.explain(self._case)

    def _show_predictions(self) -> None:
        project = self._session.document.project
        results = self._session.results
        selected_model = self._selection.model
        if selected_model is None or self._has_invalid_input:
            return
        spec_results = ((spec, results.result_for(spec.id)) for spec in project.specs)
        ready = [
            (spec, result.model) for spec, result in spec_results if result.model and not result.is_stale
        ]
        classes = selected_model.classes
        shows_raw_scores = not all(model.has_probabilities for _spec, model in ready)
        headings = [
            _("Model"),
            _("Answer"),
            *(name if shows_raw_scores else f"P({name})" for name in classes),
        ]
        named = [(spec.id, project.model_name(spec), model) for spec, model in ready]

        def show(answers: list[_Answer]) -> None:
            if not self._has_invalid_input:
                self._spec_ids = [answer.spec_id for answer in answers]
                self.predictions_table.set_rows(
                    [headings, *(answer.texts for answer in answers)],
                    lambda _row, column: current_theme().colour("tint") if column == 1 else None,
                    text_columns=(0, 1),
                )

        work = partial(_answer_case, named, self._case, classes, self.predictions_table.sort_order)
        self._session.jobs.start("answers", work, show)
        unseen_notes = [
            _(
                "No training row had “{value}” for “{name}”.",
                value=self._case[feature.name],
                name=feature.name,
            )
            for feature in selected_model.data.schema.inputs
            if feature.kind is ColumnKind.CATEGORY
            and feature.is_unseen(feature.encode_value(self._case.get(feature.name)))
        ]
        self._caption.setText(
            join_sentences(*unseen_notes, _("Click a model for the working of its answer.")).text()
        )


class _Answer(NamedTuple):
    """One model's line of the table, with a key for each cell by which the best or the first sorts first."""

    spec_id: int
    texts: list[str]
    keys: list[Any]


def _answer_case(
    models: list[tuple[int, str, Model]],
    case: CaseValues,
    classes: list[str],
    order: SortOrder | None,
    progress: Progress,
) -> list[_Answer]:
    """Return the line of each model, which is given with its spec's id and its name."""
    answers = []
    for spec_id, name, model in models:
        progress(0)
        schema = model.data.schema
        prediction = model.decide(schema.encode_case(case))
        label = prediction.labels[0]
        text = model.classes[label] if model.classes else format_significant(label)
        if not schema.is_supervised:
            text = _("{label}: {value}", label=schema.target, value=text)
        scores = dict(zip(model.classes, prediction.scores[0].tolist(), strict=True))
        score_texts = {each: format_score(model, score) for each, score in scores.items()}
        if not model.has_probabilities:
            score_texts = {each: _("score {score}", score=value) for each, value in score_texts.items()}
        answer_key = (natural_sort_key(text), 0) if model.classes else (b"", -label)
        answers.append(
            _Answer(
                spec_id,
                [name, text, *(score_texts.get(each, "") for each in classes)],
                [natural_sort_key(name), answer_key, *(-scores.get(each, -np.inf) for each in classes)],
            )
        )
    if order and order.column < 2 + len(classes):
        answers.sort(key=lambda answer: answer.keys[order.column], reverse=order.is_reversed)
    return answers


def _form_key(model: Model) -> object:
    """Return all that the form's fields and their typical values depend on, apart from the cells."""
    table = model.data.table
    return model.data.schema.inputs, table.steps, table.count_column and table.count_column.name


def _format_value(column: Column, value: InputValue) -> str:
    """Return a value as it would be typed: a number has the decimal mark of its column."""
    if not isinstance(value, float):
        return value or ""
    text = column.kind.format_value(value)
    return text.replace(".", ",") if column.parse_format.decimal_comma else text
