"""The commands `chalktree methods` and `chalktree inspect`."""

import math
from argparse import Namespace
from textwrap import indent

import numpy as np

from engine.cli.output import CommandOutput, bullet_list, target_flag_notes
from engine.cli.request import table_from_args
from engine.data.column import KIND_NAMES, ROLE_NAMES, Column, ColumnKind
from engine.messages import ItemList, _, format_argument
from engine.models.base import Method
from engine.models.registry import METHODS
from engine.preparation.data_warnings import find_data_warnings
from engine.preparation.suggestions import find_suggestions
from engine.working.render.text import align_columns


def run_methods() -> CommandOutput:
    """Run `chalktree methods`, which lists each method with its settings and presets."""
    return CommandOutput(
        map(_describe_method, METHODS.values()),
        lambda: [
            {
                "name": method.name,
                "title": str(method.title),
                "tasks": sorted(method.tasks),
                "settings": method.defaults.to_json(),
                "presets": {name: preset.settings.to_json() for name, preset in method.presets.items()},
            }
            for method in METHODS.values()
        ],
    )


def _describe_method(method: Method) -> str:
    defaults = method.defaults.to_json()
    settings = [
        [f"{name}={_format_setting(defaults[name])}", f"{setting.help} {setting.describe_allowed_values()}"]
        for name, setting in method.defaults.declarations().items()
    ]
    presets = _("Presets: {names}.", names=ItemList(list(method.presets))) if method.presets else ""
    return f"{method.name}: {method.description} {presets}\n{indent(align_columns(settings), '  ')}"


def run_inspect(args: Namespace) -> CommandOutput:
    """Run `chalktree inspect`, which shows how each column of a file is read."""
    whole = table_from_args(args)
    notes = [*find_data_warnings(whole), *target_flag_notes(whole), *find_suggestions(whole)]
    steps = [str(step.describe()) for step in whole.steps]
    table = whole.kept_part()
    rows = [[_("Column"), _("Kind"), _("Role"), _("Missing"), _("Values")]]
    rows += [
        [
            column.name,
            str(KIND_NAMES[column.kind]),
            str(ROLE_NAMES[column.role]),
            format_argument(int(column.is_missing.sum())),
            _describe_values(column),
        ]
        for column in table.columns
    ]
    size = _("Rows: {rows}. Columns: {columns}.", rows=len(table), columns=len(table.columns))
    return CommandOutput(
        [size, align_columns(rows, [False, False, False, True]), *bullet_list([*steps, *notes])],
        lambda: {
            "rows": len(table),
            "sheet": table.source.sheet,
            "header_row": table.source.header_row,
            "columns": [_column_json(column) for column in table.columns],
            "steps": steps,
            "notes": [str(note) for note in notes],
        },
    )


def _format_setting(value: object) -> str:
    """Return a setting's value as it is given to --set."""
    if value == ():
        return "[]"
    return value if isinstance(value, str) else str(value).lower()


def _describe_values(column: Column) -> str:
    if not column.kind.is_numeric:
        return ItemList(column.categories, max_items=5).text()
    if column.is_missing.all():
        return ""
    minimum = column.text(int(np.nanargmin(column.values)))
    maximum = column.text(int(np.nanargmax(column.values)))
    return _("{least} to {most}", least=minimum, most=maximum)


def _column_json(column: Column) -> dict[str, object]:
    entry = {
        "name": column.name,
        "kind": column.kind,
        "role": column.role,
        "missing": int(column.is_missing.sum()),
    }
    if column.kind is ColumnKind.CATEGORY:
        return entry | {"values": list(dict.fromkeys((*column.listed_categories, *column.categories)))}
    if column.kind is ColumnKind.NUMBER:
        return entry | {"sum": math.fsum(column.values[~column.is_missing].tolist())}
    return entry
