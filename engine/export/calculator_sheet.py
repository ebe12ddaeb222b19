"""The Calculator sheet: a new case is typed in, and plain formulas predict it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from engine.export.book import Book, Live
from engine.export.entries import Entries, matches
from engine.export.excel_limits import MAX_COLUMNS
from engine.export.live_cells import LiveCells
from engine.export.page import Page
from engine.export.step_writer import StepWriter, page_for
from engine.export.text_entry import MOST_CHARACTERS, write_text
from engine.export.tree_calculator import write_tree_calculator
from engine.features.schema import Feature
from engine.messages import Message, _, message
from engine.methods.mixins import CalculatorMixin
from engine.methods.model import Model
from engine.table.addresses import fixed_address
from engine.table.table import Table
from engine.working.expr import Result
from engine.working.step import Grid, Step, Verdict
from engine.working.working import Working

_ANSWER_ROW, _SPAN = 4, 2
_MOST_CATEGORIES = 100_000  # of all inputs
_NO_FORMULAS = message(
    "This model cannot be written as formulas, so this case cannot be changed. The app works out any other."
)


def write_calculator(book: Book, sheet: Any, model: Model, cases: Table | None = None) -> list[Message]:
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
    page = Page(book, sheet, [94])
    page.line(0, _("Calculator"), "title")
    page.line(1, refusal.text())
    page.write()
    return [refusal]


def _first_case(model: Model) -> Table:
    """An exercise often has its question as a row with no answer."""
    table = model.data.table
    unanswered = np.flatnonzero(model.data.target.gaps)
    return table.take(np.concatenate([unanswered, model.data.rows])[:1])


def _write_fixed_case(book: Book, sheet: Any, model: Model, case: Table) -> list[Message]:
    """Write the working of one case that cannot be changed, for a model that formulas cannot hold."""
    values = [[name, case.column(name).text(0)] for name in model.data.schema.input_names]
    steps = [
        Step(message("The case"), (Grid.of([message("Column"), message("Value")], values),)),
        *model.explain(case),
    ]
    page = page_for(book, sheet, steps, model)
    page.line(0, _("One prediction"), "title")
    page.line(
        1, (model.ensemble.wording.why_no_calculator if model.ensemble else _NO_FORMULAS).text(), "muted wrap"
    )
    writer = StepWriter(page, LiveCells(page, None), row=2)
    for step in steps:
        writer.write(step)
    writer.finish()
    return []


def _write_worked_calculator(
    book: Book, sheet: Any, model: Model, explain: Callable[[Table], Working], case: Table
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
    page = page_for(book, sheet, steps, model)
    cells = LiveCells(page, None)
    page.line(0, _("Calculator"), "title")
    page.line(1, _introduction(model), "muted wrap")
    writer = StepWriter(
        page, cells, _write_case(page, cells, model, case, _ANSWER_ROW + len(model.classes) + 2)
    )
    for step in steps:
        writer.write(step)
        if cells.lacks_a_formula:
            return refusal
    assert steps[-1].verdict is not None
    _write_answer(page, cells, model, steps[-1].verdict)
    cells.settle()
    if cells.lacks_a_formula:
        return refusal
    writer.finish()
    return None


def _introduction(model: Model) -> str:
    said = _(
        "Type a case into the yellow cells, and every step below follows. Leave a cell empty for a value "
        "that is not known. What the model has learnt stays as exported."
    )
    texts = [
        _("The words in the first {n} characters of a text are counted below it.", n=MOST_CHARACTERS)
    ] * bool(model.data.schema.texts)
    return "\n".join([said, *texts])


def _write_answer(page: Page, cells: LiveCells, model: Model, verdict: Verdict) -> None:
    page.line(_ANSWER_ROW - 1, _("The model’s answer"), "section")
    page.put(_ANSWER_ROW, 0, model.data.schema.target, "bold wrap text")
    answer = verdict.answer
    shown = Live(cells.of_result(answer), answer.value) if isinstance(answer, Result) else cells.named(answer)
    page.put(_ANSWER_ROW, 1, shown, "best boxed right" + " decimals" * isinstance(answer, Result), _SPAN)
    for row, (name, figure) in enumerate(zip(model.classes, verdict.figures, strict=True), _ANSWER_ROW + 1):
        title = (
            _("Probability of “{name}”", name=name)
            if model.has_probabilities
            else _("Score of “{name}”", name=name)
        )
        page.put(row, 0, title, "muted wrap")
        look = "right percent" if model.has_probabilities else "right decimals"
        page.put(row, 1, Live(cells.of_result(figure), figure.value), look, _SPAN)


def _write_case(page: Page, cells: LiveCells, model: Model, case: Table, row: int) -> int:
    """Returns the row after it. Words that the case lacks come last."""
    page.line(row, _("Your case"), "section")
    features, x = model.data.schema.features, model.data.schema.encode(case)
    counts: dict[str, str] = {}
    for text in model.data.schema.texts:
        row += 1
        counts |= write_text(page, cells, row, text, case)
    for place in sorted(range(len(x)), key=lambda place: features[place].is_word and not x[place, 0]):
        feature, row = features[place], row + 1
        if feature.is_word:
            page.put(row, 0, feature.name, "muted wrap text")
            page.put(row, 1, Live(counts[feature.name], x.item(place, 0)), "muted right", _SPAN)
            cells.entries[feature.name] = fixed_address(row, 1)
            continue
        listed = (
            ""
            if feature.is_number
            else cells.of_texts(f"values of {feature.name}", feature.categories or [""])
        )
        (entries := Entries(page, row, feature, listed)).write(case, x[place], _SPAN)
        cells.entries[feature.name] = (
            entries.cell if feature.is_number else _place_of(cells, feature, entries, x[place, 0])
        )
    return row + 1


def _place_of(cells: LiveCells, feature: Feature, entries: Entries, code: float) -> str:
    """A cell with the category's place from 1, or with no number if it is blank or new."""
    found, listed = matches(feature, entries.cell, entries.listed), entries.listed
    place = f"SUMPRODUCT(MAX({found}*COLUMN({listed})))-SUMPRODUCT(MIN(COLUMN({listed})))+1"
    formula = f'IF(AND(TRIM({entries.cell}&"")<>"",SUMPRODUCT({found})>0),{place},"")'
    row, column = cells.margin_cell(feature.name)
    entries.page.put(row, column, Live(formula, float(code + 1) if code >= 0 else ""), "muted")
    return fixed_address(row, column)
