"""`chalktree methods` and `chalktree inspect`."""

import math
from argparse import Namespace
from dataclasses import asdict
from textwrap import indent

import numpy as np

from engine.cli.output import CommandOutput, bullet_list
from engine.cli.request import table_from_args
from engine.data.column import KIND_NAMES, ROLE_NAMES, Column, ColumnKind
from engine.data.data_warnings import find_data_warnings
from engine.messages import ItemList, _, format_argument
from engine.models.base import Method
from engine.models.registry import METHODS
from engine.working.render.text import align_columns


def run_methods() -> CommandOutput:
    def described(method: Method) -> str:
        defaults = asdict(method.defaults)
        settings = [
            [f"{name}={_typed(defaults[name])}", f"{declared.help} {declared.describe_allowed_values()}"]
            for name, declared in method.defaults.declarations().items()
        ]
        presets = _("Presets: {names}.", names=ItemList(list(method.presets))) * bool(method.presets)
        return f"{method.name}: {method.description} {presets}\n{indent(align_columns(settings), '  ')}"

    return CommandOutput(
        map(described, METHODS.values()),
        lambda: [
            {
                "name": method.name,
                "title": str(method.title),
                "tasks": sorted(method.tasks),
                "settings": asdict(method.defaults),
                "presets": {name: asdict(preset.settings) for name, preset in method.presets.items()},
            }
            for method in METHODS.values()
        ],
    )


def run_inspect(given: Namespace) -> CommandOutput:
    table = table_from_args(given)
    notes = find_data_warnings(table)
    rows = [[_("Column"), _("Kind"), _("Role"), _("Missing"), _("Values")]]
    rows += [
        [
            c.name,
            str(KIND_NAMES[c.kind]),
            str(ROLE_NAMES[c.role]),
            format_argument(int(c.is_missing.sum())),
            _range_of(c),
        ]
        for c in table.columns
    ]
    size = _("Rows: {rows}. Columns: {columns}.", rows=len(table), columns=len(table.columns))
    return CommandOutput(
        [size, align_columns(rows, [False, False, False, True]), *bullet_list(notes)],
        lambda: {
            "rows": len(table),
            "sheet": table.source.sheet,
            "header_row": table.source.header_row,
            "columns": [_column_json(column) for column in table.columns],
            "notes": [str(note) for note in notes],
        },
    )


def _typed(value: object) -> str:
    """A setting's value as it is given to --set."""
    return "[]" if value == () else value if isinstance(value, str) else str(value).lower()


def _range_of(column: Column) -> str:
    if not column.kind.is_numeric:
        return ItemList(column.categories, max_items=5).text()
    if column.is_missing.all():
        return ""
    least, most = (column.text(int(find(column.values))) for find in (np.nanargmin, np.nanargmax))
    return _("{least} to {most}", least=least, most=most)


def _column_json(column: Column) -> dict[str, object]:
    described = {
        "name": column.name,
        "kind": column.kind,
        "role": column.role,
        "missing": int(column.is_missing.sum()),
    }
    if column.kind is ColumnKind.CATEGORY:
        return described | {"values": column.categories}
    if column.kind is ColumnKind.NUMBER:
        return described | {"sum": math.fsum(column.values[~column.is_missing].tolist())}
    return described
