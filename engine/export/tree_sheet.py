from itertools import islice
from typing import Any

from engine.export.book import Book, Live
from engine.export.page import Page
from engine.messages import Message, _, message
from engine.methods.mixins import is_estimator, model_graph
from engine.methods.model import Model
from engine.working.conditions import all_of
from engine.working.diagram import Rule

_MOST_RULES = 2000
_WIDTHS: list[float] = [6, 66, 18, 10, 10, 11, 10]
_ROOM = (900, 520)  # pixels for the picture, which then fits a landscape page
_RULES_UNDER_A_PICTURE = 5


def write_tree(book: Book, sheet: Any, model: Model, picture: bytes | None) -> list[Message]:
    """Returns the limits that it had to apply."""
    page = Page(book, sheet, _WIDTHS)
    sheet.set_landscape()
    page.line(0, model.method.title.text() if is_estimator(model) else _("Tree"), "title")
    if picture is not None and (graph := model_graph(model)):
        page.line(1, graph.meaning.text(), "muted wrap")
        page.put_picture(3, picture, _("The tree"), _ROOM)
        page.write()
        return []
    row = 2
    if picture is not None:
        page.put_picture(row, picture, _("The tree"), _ROOM)
        row += 2
    rules = list(islice(model.tree.rules() if model.tree else (), _MOST_RULES + 1))
    limits = [message("Only the first {n} rules are listed.", n=_MOST_RULES)] * (len(rules) > _MOST_RULES)
    if picture is not None and len(rules) > _RULES_UNDER_A_PICTURE:
        sheet.set_h_pagebreaks([row])
    page.line(row, _("Rules"), "section")
    for limit in limits:
        row += 1
        page.line(row, limit.text())
    row += 1
    quality = [_("Right"), _("Accuracy")] if model.classes else [_("Standard deviation")]
    for column, title in enumerate([_("Node"), _("If"), _("Then"), _("Rows"), _("Coverage"), *quality]):
        page.put(row, column, title, f"heading boxed {'right' if column > 2 else 'left'}")
    for rule in rules[:_MOST_RULES]:
        row += 1
        page.put(row, 0, rule.node + 1, "boxed left")
        _write_rule(page, row, rule, len(model.data))
    page.write()
    return limits


def write_plot(book: Book, sheet: Any, model: Model, picture: bytes) -> None:
    page = Page(book, sheet, [sum(_WIDTHS)])
    sheet.set_landscape()
    page.line(0, _("Plot of {model}", model=model.method.title), "title")
    page.put_picture(2, picture, _("Plot"), _ROOM)
    page.write()


def _write_rule(page: Page, row: int, rule: Rule, training_rows: int) -> None:
    def put_rows(column: int, rows: float) -> None:
        page.put(row, column, rows, "boxed" if rows.is_integer() else "boxed decimals")

    page.put(row, 1, all_of(rule.conditions).text() or _("Always"), "boxed wrap")
    page.put(row, 2, rule.answer, "boxed left bold " + ("decimals" if rule.correct is None else "wrap"))
    put_rows(3, rule.covered)
    page.put(row, 4, Live(f"D{row + 1}/{training_rows}", rule.covered / training_rows), "boxed percent")
    if rule.correct is None:
        page.put(row, 5, rule.deviation, "boxed decimals")
    else:
        put_rows(5, rule.correct)
        accuracy = None if rule.accuracy is None else Live(f"F{row + 1}/D{row + 1}", rule.accuracy)
        page.put(row, 6, accuracy, "boxed percent")
