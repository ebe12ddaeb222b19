"""The flags that prepare a table: the roles and kinds of its columns, and its preparation steps."""

import csv
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial

from engine.data.column import ColumnKind, ColumnRole
from engine.data.column_inference import normalise_name
from engine.data.parsing import ParseFormat
from engine.data.preparation_step import PreparationStep
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import _, message
from engine.preparation.bands import Bands
from engine.preparation.category_steps import CategoryOrder, CategoryRename, RareCategoryMerge
from engine.preparation.editing import add_step
from engine.preparation.formula_steps import FormulaColumn, RowFilter
from engine.preparation.missing_steps import MissingFill

# Returns the table, changed as far as the step needs, and the step for a flag's text.
_StepMaker = Callable[[str, Table], tuple[Table, PreparationStep]]


def add_step_flags(command: ArgumentParser) -> None:
    """Add a flag for each kind of step. They collect in one list, so that they apply in the order given."""
    flags: list[tuple[str, str, _StepMaker, str]] = [
        ("--derive", "'NAME=FORMULA'", _derive, _("Add a column, as in 'rate=[charge]/[minutes]'.")),
        ("--keep", "'FORMULA'", _keep, _("Train and test only on some rows, as in '[year]>=2024'.")),
        ("--order", "'COL=A,B,C'", _order, _("Put a column’s categories in order, from the lowest.")),
        ("--bands", "'COL=30,50'", _bands, _("Cut a column of numbers into bands at these edges.")),
        ("--merge", "'COL=A,B=NEW'", _merge, _("Give one or more categories a new name.")),
        ("--merge-rare", "COL=N", _merge_rare, _("Merge the categories that fewer than N rows have.")),
        ("--fill", "COL=VALUE", _fill, _("Give the missing cells of a column this value.")),
    ]
    for flag, metavar, make_step, purpose in flags:
        command.add_argument(
            flag,
            action="append",
            dest="steps",
            default=[],
            type=partial(partial, make_step),
            metavar=metavar,
            help=purpose,
        )


def apply_preparation_flags(table: Table, args: Namespace) -> Table:
    """Return the table after the flags. A flag for a column that a step adds waits for that step."""
    roles = [*args.role, *((name, ColumnRole.IGNORED) for name in args.ignore)]
    if args.target is not None:
        roles.insert(0, (args.target, ColumnRole.TARGET))
    pending = [(name, partial(Table.with_role, name=name, role=role)) for name, role in roles]
    pending += [(name, partial(Table.with_kind, name=name, kind=kind)) for name, kind in args.kind]
    for make_step in args.steps:
        names = table.names
        for change in [change for name, change in pending if name in names]:
            table = change(table)
        pending = [(name, change) for name, change in pending if name not in names]
        table = add_step(*make_step(table))
    for _name, change in pending:
        table = change(table)
    table = table if table.target else table.with_inferred_target()
    return table if args.positive is None else table.with_positive_class(args.positive)


def _split_at_column(text: str, table: Table) -> tuple[str, str]:
    """Split COLUMN=REST, where the column's name may itself hold an equals sign."""
    for name in sorted(table.names, key=len, reverse=True):
        if text.startswith(f"{name}="):
            return name, text[len(name) + 1 :]
    name, sign, rest = text.partition("=")
    if not sign:
        raise _malformed_error(text)
    return table.column(name.strip()).name, rest


def _malformed_error(text: str) -> DataError:
    return DataError(
        message("“{text}” does not have the form that its flag needs.", text=text),
        message("See “{command} --help”.", command="chalktree train"),
    )


def _split_list(text: str) -> list[str]:
    """Split a list at its commas. An item that holds one is written in double quotes."""
    separator = "，" if "，" in text and "," not in text else ","
    items = next(csv.reader([" ".join(text.splitlines())], delimiter=separator, skipinitialspace=True))
    return list(map(ParseFormat().parse_category, items))


def _derive(text: str, table: Table) -> tuple[Table, PreparationStep]:
    name, sign, formula = text.partition("=")
    if not sign:
        raise _malformed_error(text)
    return table, FormulaColumn(normalise_name(name), formula)


def _keep(text: str, table: Table) -> tuple[Table, PreparationStep]:
    return table, RowFilter(text)


def _as_categories(table: Table, name: str) -> Table:
    is_category = table.column(name).kind is ColumnKind.CATEGORY
    return table if is_category else table.with_kind(name, ColumnKind.CATEGORY)


def _order(text: str, table: Table) -> tuple[Table, PreparationStep]:
    name, categories = _split_at_column(text, table)
    table = _as_categories(table, name)
    return table, CategoryOrder.from_typed(table.column(name), _split_list(categories))


def _bands(text: str, table: Table) -> tuple[Table, PreparationStep]:
    name, edge_texts = _split_at_column(text, table)
    edges = list(map(ParseFormat().parse_number, _split_list(edge_texts)))
    return table, Bands.with_default_names(table, name, edges)


def _merge(text: str, table: Table) -> tuple[Table, PreparationStep]:
    name, rest = _split_at_column(text, table)
    old_names, sign, new_name = rest.rpartition("=")
    if not sign:
        raise _malformed_error(text)
    return _as_categories(table, name), CategoryRename(
        name, dict.fromkeys(_split_list(old_names), new_name.strip())
    )


def _merge_rare(text: str, table: Table) -> tuple[Table, PreparationStep]:
    name, count = _split_at_column(text, table)
    if not count.strip().isdecimal():
        raise _malformed_error(text)
    return _as_categories(table, name), RareCategoryMerge(name, int(count), _("Other"))


def _fill(text: str, table: Table) -> tuple[Table, PreparationStep]:
    name, value = _split_at_column(text, table)
    return table, MissingFill.from_typed_text(table.column(name), value)
