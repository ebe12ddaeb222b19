"""The steps and roles that a table's columns invite, each offered as a note with a button."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from engine.data.column import ColumnKind, ColumnRole
from engine.data.limits import MAX_HOMEWORK_ROWS
from engine.data.notes import EditRemedy, Note
from engine.data.table import Table
from engine.data.target_inference import could_be_counts, find_rival_targets
from engine.messages import ItemList, Message, message
from engine.preparation.category_steps import CategoryOrder
from engine.preparation.editing import add_step
from engine.preparation.formula_steps import date_part_steps
from engine.preparation.scales import suggest_order


def find_suggestions(table: Table) -> list[Note]:
    return [*find_count_suggestions(table), *find_order_suggestions(table)]


def find_count_suggestions(table: Table) -> Iterator[Note]:
    """Yield an offer of the count role for each column that looks like a count, unless the table has one."""
    for column in table.columns if table.count_column is None else ():
        if not column.role_set_by_user and could_be_counts(column):
            text = message("“{name}” may be a count of how many rows each row stands for.", name=column.name)
            use_as_count = partial(Table.with_role, name=column.name, role=ColumnRole.COUNT)
            yield Note(text, EditRemedy(message("Use as the count"), use_as_count))


def find_order_suggestions(table: Table) -> Iterator[Note]:
    """Yield an offer of an order for each input that looks like a scale.

    Textbooks take low, medium and high as unordered, so a homework table gets none.
    """
    for column in table.columns_with_role(ColumnRole.INPUT) if len(table) > MAX_HOMEWORK_ROWS else ():
        is_unordered = column.kind is ColumnKind.CATEGORY and not column.is_ordinal
        if is_unordered and len(column.labels) < 20 and (order := suggest_order(column.categories)):
            levels = ItemList(order, separator=Message(" < "))
            text = message("“{name}” looks like ordered categories: {order}.", name=column.name, order=levels)
            use_order = partial(add_step, step=CategoryOrder(column.name, order))
            yield Note(text, EditRemedy(message("Use this order"), use_order))


def rival_target_remedies(table: Table) -> tuple[EditRemedy, ...]:
    """Return a button for each column that may be meant in place of a doubtful target."""
    return tuple(
        EditRemedy(
            message("Predict “{name}”", name=name),
            partial(Table.with_role, name=name, role=ColumnRole.TARGET),
        )
        for name in find_rival_targets(table.columns)
    )


def date_part_remedies(table: Table, name: str) -> tuple[EditRemedy, ...]:
    """Return a button for each part of a date that the table has no column for yet."""
    formulas = {getattr(step, "formula", None) for step in table.steps}
    return tuple(
        EditRemedy(title, partial(add_step, step=step))
        for title, step in date_part_steps(table, name, date.today())
        if step.formula not in formulas
    )
