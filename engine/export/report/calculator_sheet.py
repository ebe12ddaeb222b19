"""The Calculator sheet: a new case is typed in, and plain formulas predict it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from engine.data.addresses import absolute_address
from engine.data.row_counts import mask_left_out_rows
from engine.data.table import Table
from engine.export.report.input_cells import InputCells, match_formula
from engine.export.report.live_cells import LiveCells
from engine.export.report.step_writer import StepWriter, create_steps_layout
from engine.export.report.text_input import MAX_TEXT_LENGTH, write_text_input
from engine.export.report.tree_calculator import write_tree_calculator
from engine.export.xlsx.layout import SheetLayout
from engine.export.xlsx.limits import MAX_COLUMNS
from engine.export.xlsx.workbook import LiveFormula, WorkbookWriter
from engine.messages import Message, _, message
from engine.models.base import Model
from engine.models.mixins import CalculatorMixin
from engine.preprocessing.schema import Feature
from engine.working.expr import Result
from engine.working.step import FinalPrediction, Step, StepTable
from engine.working.working import Working

_PREDICTION_ROW = 4
_SPAN = 2  # columns for each value
_MAX_CATEGORIES = 100_000  # of all inputs
_NO_FORMULAS = message(
    "This model cannot be written as formulas, so this case cannot be changed. The app works out any other."
)


def write_calculator(
    book: WorkbookWriter, sheet: Any, model: Model, cases: Table | None = None
) -> list[Message]:
    """Write the Calculator sheet, and return the limits that applied.

    `cases` are those that the sheet starts with. Only a tree takes more than one.
    """
    cases = _default_case(model) if cases is None else cases
    if model.tree:
        refusal = write_tree_calculator(book, sheet, model, model.tree, cases)
    elif isinstance(model, CalculatorMixin):
        refusal = _write_worked_calculator(book, sheet, model, model.explain_as_formulas, cases)
    else:
        return _write_fixed_case(book, sheet, model, cases)
    if refusal is None:
        return []
    page = SheetLayout(book, sheet, [94])
    page.put_line(0, _("Calculator"), "title")
    page.put_line(1, refusal.text())
    page.write()
    return [refusal]


def _default_case(model: Model) -> Table:
    """Return the first row with no target, which is often an exercise's question, or else a training row."""
    table = model.data.table
    unlabelled_rows = np.flatnonzero(model.data.target.is_missing & ~mask_left_out_rows(table))
    return table.take(np.concatenate([unlabelled_rows, model.data.rows])[:1])


def _write_fixed_case(book: WorkbookWriter, sheet: Any, model: Model, case: Table) -> list[Message]:
    """Write the working of one case that cannot be changed, for a model that formulas cannot hold."""
    values = [[name, case.column(name).text(0)] for name in model.data.schema.input_names]
    steps = [
        Step(message("The case"), (StepTable.from_rows([message("Column"), message("Value")], values),)),
        *model.explain(case),
    ]
    page = create_steps_layout(book, sheet, steps, model)
    page.put_line(0, _("One prediction"), "title")
    reason = model.ensemble.wording.why_no_calculator if model.ensemble else _NO_FORMULAS
    page.put_line(1, reason.text(), "muted wrap")
    writer = StepWriter(page, LiveCells(page, None), row=2)
    for step in steps:
        writer.write(step)
    writer.finish()
    return []


def _write_worked_calculator(
    book: WorkbookWriter, sheet: Any, model: Model, explain: Callable[[Table], Working], case: Table
) -> Message | None:
    """Write a prediction's working as formulas on the case's cells. Return the reason if it is too large."""
    refusal = message(
        "This {method} model has too many numbers for a sheet of formulas, so it has no Calculator. "
        "The app works out any prediction.",
        method=model.method.title,
    )
    sizes = [len(feature.categories) for feature in model.data.schema.features]
    if sum(sizes) > _MAX_CATEGORIES or max(sizes) > MAX_COLUMNS // 2:
        return refusal
    steps = list(explain(case))
    page = create_steps_layout(book, sheet, steps, model)
    cells = LiveCells(page, None)
    page.put_line(0, _("Calculator"), "title")
    page.put_line(1, _introduction(model), "muted wrap")
    case_row = _PREDICTION_ROW + len(model.classes) + 2
    first_step_row = _write_case(page, cells, model, case, case_row)
    writer = StepWriter(page, cells, first_step_row)
    for step in steps:
        writer.write(step)
        if cells.is_missing_formula:
            return refusal
    assert steps[-1].final_prediction is not None
    _write_prediction(page, cells, model, steps[-1].final_prediction)
    cells.write_pending()
    if cells.is_missing_formula:
        return refusal
    writer.finish()
    return None


def _introduction(model: Model) -> str:
    text = _(
        "Type a case into the yellow cells, and every step below follows. Leave a cell empty for a value "
        "that is not known. What the model has learnt stays as exported."
    )
    if model.data.schema.text_inputs:
        text += "\n" + _(
            "The words in the first {n} characters of a text are counted below it.", n=MAX_TEXT_LENGTH
        )
    return text


def _write_prediction(page: SheetLayout, cells: LiveCells, model: Model, final: FinalPrediction) -> None:
    page.put_line(_PREDICTION_ROW - 1, _("The model’s answer"), "section")
    page.put(_PREDICTION_ROW, 0, model.data.schema.target, "bold wrap text")
    prediction = final.prediction
    if isinstance(prediction, Result):
        formula = LiveFormula(cells.result_address(prediction), prediction.value)
        page.put(_PREDICTION_ROW, 1, formula, "best boxed right decimals", _SPAN)
    else:
        page.put(_PREDICTION_ROW, 1, cells.lookup_formula(prediction), "best boxed right", _SPAN)
    for row, (name, score) in enumerate(zip(model.classes, final.scores, strict=True), _PREDICTION_ROW + 1):
        if model.has_probabilities:
            title = _("Probability of “{name}”", name=name)
            style = "right percent"
        else:
            title = _("Score of “{name}”", name=name)
            style = "right decimals"
        page.put(row, 0, title, "muted wrap")
        page.put(row, 1, LiveFormula(cells.result_address(score), score.value), style, _SPAN)


def _write_case(page: SheetLayout, cells: LiveCells, model: Model, case: Table, row: int) -> int:
    """Write the input cells, and return the row after them. Words that the case lacks come last."""
    page.put_line(row, _("Your case"), "section")
    features = model.data.schema.features
    x = model.data.schema.encode(case)
    count_formulas: dict[str, str] = {}
    for text in model.data.schema.text_inputs:
        row += 1
        count_formulas |= write_text_input(page, cells, row, text, case)
    for index in sorted(range(len(x)), key=lambda index: features[index].is_word_count and not x[index, 0]):
        feature = features[index]
        row += 1
        if feature.is_word_count:
            page.put(row, 0, feature.name, "muted wrap text")
            count = LiveFormula(count_formulas[feature.name], x.item(index, 0))
            page.put(row, 1, count, "muted right", _SPAN)
            cells.entry_addresses[feature.name] = absolute_address(row, 1)
            continue
        categories_range = ""
        if not feature.is_numeric:
            categories_range = cells.texts_range(f"values of {feature.name}", feature.categories or [""])
        input_cells = InputCells(page, row, feature, categories_range)
        input_cells.write(case, x[index], _SPAN)
        if feature.is_numeric:
            cells.entry_addresses[feature.name] = input_cells.cell
        else:
            cells.entry_addresses[feature.name] = _add_position_cell(cells, feature, input_cells, x[index, 0])
    return row + 1


def _add_position_cell(cells: LiveCells, feature: Feature, input_cells: InputCells, code: float) -> str:
    """Add a margin cell with the typed category's position from 1, and return its address.

    The cell holds no number if the category is blank or new.
    """
    categories = input_cells.categories_range
    matches = match_formula(feature, input_cells.cell, categories)
    position = f"SUMPRODUCT(MAX({matches}*COLUMN({categories})))-SUMPRODUCT(MIN(COLUMN({categories})))+1"
    formula = f'IF(AND(TRIM({input_cells.cell}&"")<>"",SUMPRODUCT({matches})>0),{position},"")'
    row, column = cells.add_margin_cell(feature.name)
    input_cells.layout.put(row, column, LiveFormula(formula, float(code + 1) if code >= 0 else ""), "muted")
    return absolute_address(row, column)
