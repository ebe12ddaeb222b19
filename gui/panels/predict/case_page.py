"""One case, typed into a form, with each model's answer."""

import math
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QScrollArea, QWidget

from engine.data.column import ColumnKind, ColumnRole
from engine.data.parsing import ParseFormat, trim_text, variant_key
from engine.errors import DataError
from engine.formatting import format_significant
from engine.messages import _, join_sentences, message
from engine.models.base import Model
from engine.models.formatting import format_score
from engine.models.mixins import ranked_features
from engine.preprocessing.decision_grid import typical_values, values_in_row
from engine.preprocessing.schema import UNSEEN_CODE, Feature, InputValue
from gui.state.selection import CaseValues
from gui.state.session import Session
from gui.theme.appearance import current_theme
from gui.widgets.factories import (
    STRETCH,
    hbox,
    make_form,
    make_label,
    make_line_edit,
    make_link_button,
    plain_tooltip,
    set_vbox_layout,
    vbox,
)
from gui.widgets.text_table import TextTable

_MOST_FIELDS = 120
_WIDEST_NAME = 130


class CasePage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._selection = session, session.selection
        self._features: tuple[Feature, ...] = ()
        self._fields: dict[str, QLineEdit] = {}
        self._case: CaseValues = {}
        self._is_misread = False  # the form holds something that is not in the case
        self._recipe_ids: list[int] = []
        self._form = QScrollArea(widgetResizable=True)
        self._form.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.predictions_table, self._remark = TextTable(_("Answers")), make_label(look="muted", wraps=True)
        self._from_row = make_link_button(_("Use the selected row"), self._take_row)
        links = hbox(
            self._from_row,
            make_link_button(_("Clear"), lambda: self._ask(dict.fromkeys(self._case))),
            STRETCH,
            spacing=0,
        )
        asking = vbox(self._form, links, spacing=0)
        asking.setFixedWidth(15 * self.fontMetrics().height())
        set_vbox_layout(
            self,
            hbox(
                asking,
                vbox(self.predictions_table, self._remark),
                margins=(6, 4),
                spacing=12,
            ),
        )
        self.predictions_table.cell_activated.connect(
            lambda line, _column: self._explain(self._recipe_ids[line])
        )
        for signal in (
            self._selection.result_changed,
            self._selection.rows_changed,
            self._selection.step_changed,
        ):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def copy(self) -> None:
        self.predictions_table.copy()

    def _refresh(self) -> None:
        if not self.isVisible() or (model := self._selection.model) is None:
            return
        self._from_row.setEnabled(self._selection.single_row is not None)
        if model.data.schema.inputs != self._features:
            self._build(model)
        if (query := self._selection.explained_case) is not None and query != self._case:
            self._fill(query)
        self._answer()

    def _build(self, model: Model) -> None:
        kept = {(f.name, f.kind) for f in self._features} & {
            (f.name, f.kind) for f in model.data.schema.inputs
        }
        self._features, self._fields = model.data.schema.inputs, {}
        holder, form = make_form()
        names = set(model.data.schema.input_names)
        leading = set([name for name in ranked_features(model) if name in names][:_MOST_FIELDS])
        leading |= {text.name for text in model.data.schema.text_inputs}
        for feature in (feature for feature in self._features if feature.name in leading):
            name = make_label(
                self.fontMetrics().elidedText(feature.name, Qt.TextElideMode.ElideMiddle, _WIDEST_NAME),
                "muted",
            )
            name.setToolTip(plain_tooltip(feature.name))
            form.addRow(name, self._field_for(feature))
        if rest := len(self._features) - len(leading):
            form.addRow(
                make_label(_("Inputs that count least are not listed: {n}.", n=rest), "muted", wraps=True)
            )
        if old := self._form.takeWidget():
            old.deleteLater()
        self._form.setWidget(vbox(holder, STRETCH, look="paper", margins=(2, 0)))
        typical = typical_values(model.data.table.columns_with_role(ColumnRole.INPUT))
        self._fill(typical | {name: self._case.get(name) for name, _kind in kept})

    def _field_for(self, feature: Feature) -> QWidget:
        field = make_line_edit(feature.name, hint=_("not known"))
        self._fields[feature.name] = field
        field.textEdited.connect(lambda: self._read_form())
        if feature.kind is not ColumnKind.CATEGORY:
            return field
        box = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setLineEdit(field)
        box.setCompleter(None)  # type: ignore[arg-type]
        box.addItems(feature.categories[:500])
        box.activated.connect(lambda: self._read_form())
        return box

    def _fill(self, case: CaseValues) -> None:
        self._is_misread = False
        self._case = {feature.name: case.get(feature.name) for feature in self._features}
        for feature in (feature for feature in self._features if feature.name in self._fields):
            value = self._case[feature.name]
            self._fields[feature.name].setText(
                feature.format_value(value) if isinstance(value, float) else value or ""
            )
            self._fields[feature.name].home(False)

    def _read_form(self) -> None:
        try:
            typed = {
                f.name: _value_of(f, self._fields[f.name].text())
                for f in self._features
                if f.name in self._fields
            }
        except DataError as problem:
            self._is_misread = True
            self.predictions_table.set_rows([[]])
            self._remark.setText(str(problem))
            return
        self._case, self._is_misread = self._case | typed, False
        self._selection.explain(self._case)
        self._answer()

    def _take_row(self) -> None:
        if (model := self._selection.model) and (chosen := self._selection.single_row) is not None:
            self._ask(values_in_row(model.data.table.columns_with_role(ColumnRole.INPUT), chosen))

    def _ask(self, case: CaseValues) -> None:
        self._fill(case)
        self._read_form()

    def _explain(self, recipe_id: int) -> None:
        self._selection.select_model(recipe_id)
        self._selection.explain(self._case)

    def _answer(self) -> None:
        project, results, chosen = (
            self._session.document.project,
            self._session.results,
            self._selection.model,
        )
        if chosen is None or self._is_misread:
            return
        outcomes = ((recipe, results.result_for(recipe.id)) for recipe in project.specs)
        ready = [
            (recipe, outcome.model) for recipe, outcome in outcomes if outcome.model and not outcome.is_stale
        ]
        self._recipe_ids = [recipe.id for recipe, _model in ready]
        lines = [
            [project.model_name(recipe), *self._answer_of(model, chosen.classes)] for recipe, model in ready
        ]
        has_scores = not all(model.has_probabilities for _recipe, model in ready)
        self.predictions_table.set_rows(
            [
                [_("Model"), _("Answer"), *(name if has_scores else f"P({name})" for name in chosen.classes)],
                *lines,
            ],
            lambda _line, place: current_theme().colour("tint") if place == 1 else None,
            words=2,
        )
        new = [
            _("No training row had “{value}” for “{name}”.", value=self._case[f.name], name=f.name)
            for f in self._features
            if f.kind is ColumnKind.CATEGORY and f.encode_value(self._case.get(f.name)) == UNSEEN_CODE
        ]
        self._remark.setText(join_sentences(*new, _("Click a model for the working of its answer.")).text())

    def _answer_of(self, model: Model, classes: list[str]) -> list[str]:
        x = model.data.schema.encode_case(self._case)
        if not model.classes:
            figure, schema = format_significant(model.predict_encoded(x).labels[0]), model.data.schema
            return [
                figure if schema.is_supervised else _("{label}: {value}", label=schema.target, value=figure),
                *[""] * len(classes),
            ]
        figures = dict(
            zip(
                model.classes,
                map(partial(format_score, model), model.predict_encoded(x).scores[0].tolist()),
                strict=True,
            )
        )
        if not model.has_probabilities:
            figures = {name: _("score {score}", score=text) for name, text in figures.items()}
        return [
            model.classes[model.predict_encoded(x).labels[0]],
            *(figures.get(name, "") for name in classes),
        ]


def _value_of(feature: Feature, text: str) -> InputValue:
    if not (text := trim_text(text)):
        return None
    if not feature.is_numeric:
        alike = (name for name in feature.categories if variant_key(name) == variant_key(text))
        return (
            text if text in feature.categories else next(alike, feature.parse_format.aliases.get(text, text))
        )
    readings = (
        spelling.parse_date(text) if feature.kind is ColumnKind.DATE else spelling.parse_number(text)
        for spelling in (ParseFormat(), feature.parse_format)
    )
    if (value := next(filter(math.isfinite, readings), None)) is None:
        raise DataError(
            message("“{text}” is not a value that “{name}” can take.", text=text, name=feature.name),
            message("Give a value such as those in the table, or leave it empty."),
        )
    return value
