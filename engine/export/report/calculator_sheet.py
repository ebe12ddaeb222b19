"""The Calculator sheet: a new case is typed in, and plain formulas predict it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from engine.data.addresses import absolute_address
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

_ANSWER_ROW, _SPAN = 4, 2
_MOST_CATEGORIES = 100_000  # of all inputs
_NO_FORMULAS = message(
    "This model cannot be written as formulas, so this case cannot be changed. The app works out any other."
)


def write_calculator(
    book: WorkbookWriter, sheet: Any, model: Model, cases: Table | None = None
) -> list[Message]:
    """`cases` are those that it starts with; only a tree takes several. Returns the limits that applied."""
    cases = _first_case(model) if cases is None else cases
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


def _first_case(model: Model) -> Table:
    """An exercise often has its question as a row with no answer."""
    table = model.data.table
    unanswered = np.flatnonzero(model.data.target.is_missing)
    return table.take(np.concatenate([unanswered, model.data.rows])[:1])


def _write_fixed_case(book: WorkbookWriter, sheet: Any, model: Model, case: Table) -> list[Message]:
    """Write the working of one case that cannot be changed, for a model that formulas cannot hold."""
    values = [[name, case.column(name).text(0)] for name in model.data.schema.input_names]
    steps = [
        Step(message("The case"), (StepTable.from_rows([message("Column"), message("Value")], values),)),
        *model.explain(case),
    ]
    page = create_steps_layout(book, sheet, steps, model)
    page.put_line(0, _("One prediction"), "title")
    page.put_line(
        1, (model.ensemble.wording.why_no_calculator if model.ensemble else _NO_FORMULAS).text(), "muted wrap"
    )
    writer = StepWriter(page, LiveCells(page, None), row=2)
    for step in steps:
        writer.write(step)
    writer.finish()
    return []


def _write_worked_calculator(
    book: WorkbookWriter, sheet: Any, model: Model, explain: Callable[[Table], Working], case: Table
) -> Message | None:
    """The working of a prediction, hung on the cells of the case. Returns why there is none."""
    refusal = message(
        "This {method} model has too many numbers for a sheet of formulas, so it has no Calculator. "
        "The app works out any prediction.",
        method=model.method.title,
    )
    sizes = [len(feature.categories) for feature in model.data.schema.features]
    if sum(sizes) > _MOST_CATEGORIES or max(sizes) > MAX_COLUMNS // 2:
        return refusal
    steps = list(explain(case))
    page = create_steps_layout(book, sheet, steps, model)
    cells = LiveCells(page, None)
    page.put_line(0, _("Calculator"), "title")
    page.put_line(1, _introduction(model), "muted wrap")
    writer = StepWriter(
        page, cells, _write_case(page, cells, model, case, _ANSWER_ROW + len(model.classes) + 2)
    )
    for step in steps:
        writer.write(step)
        if cells.is_missing_formula:
            return refusal
    assert steps[-1].final_prediction is not None
    _write_answer(page, cells, model, steps[-1].final_prediction)
    cells.write_pending()
    if cells.is_missing_formula:
        return refusal
    writer.finish()
    return None


def _introduction(model: Model) -> str:
    said = _(
        "Type a case into the yellow cells, and every step below follows. Leave a cell empty for a value "
        "that is not known. What the model has learnt stays as exported."
    )
    texts = [
        _("The words in the first {n} characters of a text are counted below it.", n=MAX_TEXT_LENGTH)
    ] * bool(model.data.schema.text_inputs)
    return "\n".join([said, *texts])


def _write_answer(page: SheetLayout, cells: LiveCells, model: Model, verdict: FinalPrediction) -> None:
    page.put_line(_ANSWER_ROW - 1, _("The model’s answer"), "section")
    page.put(_ANSWER_ROW, 0, model.data.schema.target, "bold wrap text")
    answer = verdict.prediction
    shown = (
        LiveFormula(cells.result_address(answer), answer.value)
        if isinstance(answer, Result)
        else cells.lookup_formula(answer)
    )
    page.put(_ANSWER_ROW, 1, shown, "best boxed right" + " decimals" * isinstance(answer, Result), _SPAN)
    for row, (name, figure) in enumerate(zip(model.classes, verdict.scores, strict=True), _ANSWER_ROW + 1):
        title = (
            _("Probability of “{name}”", name=name)
            if model.has_probabilities
            else _("Score of “{name}”", name=name)
        )
        page.put(row, 0, title, "muted wrap")
        look = "right percent" if model.has_probabilities else "right decimals"
        page.put(row, 1, LiveFormula(cells.result_address(figure), figure.value), look, _SPAN)


def _write_case(page: SheetLayout, cells: LiveCells, model: Model, case: Table, row: int) -> int:
    """Returns the row after it. Words that the case lacks come last."""
    page.put_line(row, _("Your case"), "section")
    features, x = model.data.schema.features, model.data.schema.encode(case)
    counts: dict[str, str] = {}
    for text in model.data.schema.text_inputs:
        row += 1
        counts |= write_text_input(page, cells, row, text, case)
    for place in sorted(range(len(x)), key=lambda place: features[place].is_word_count and not x[place, 0]):
        feature, row = features[place], row + 1
        if feature.is_word_count:
            page.put(row, 0, feature.name, "muted wrap text")
            page.put(row, 1, LiveFormula(counts[feature.name], x.item(place, 0)), "muted right", _SPAN)
            cells.entry_addresses[feature.name] = absolute_address(row, 1)
            continue
        listed = (
            ""
            if feature.is_numeric
            else cells.texts_range(f"values of {feature.name}", feature.categories or [""])
        )
        (entries := InputCells(page, row, feature, listed)).write(case, x[place], _SPAN)
        cells.entry_addresses[feature.name] = (
            entries.cell if feature.is_numeric else _place_of(cells, feature, entries, x[place, 0])
        )
    return row + 1


def _place_of(cells: LiveCells, feature: Feature, entries: InputCells, code: float) -> str:
    """A cell with the category's place from 1, or with no number if it is blank or new."""
    found, listed = match_formula(feature, entries.cell, entries.categories_range), entries.categories_range
    place = f"SUMPRODUCT(MAX({found}*COLUMN({listed})))-SUMPRODUCT(MIN(COLUMN({listed})))+1"
    formula = f'IF(AND(TRIM({entries.cell}&"")<>"",SUMPRODUCT({found})>0),{place},"")'
    row, column = cells.add_margin_cell(feature.name)
    entries.layout.put(row, column, LiveFormula(formula, float(code + 1) if code >= 0 else ""), "muted")
    return absolute_address(row, column)
