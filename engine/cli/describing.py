"""`chalktree methods` and `chalktree inspect`."""

import math
from argparse import Namespace
from dataclasses import asdict
from textwrap import indent

import numpy as np

from engine.cli.answer import Answer, listed
from engine.cli.opening import table_given
from engine.messages import Listing, _, shown
from engine.methods.model import Method
from engine.methods.registry import METHODS
from engine.table.column import KIND_NAMES, ROLE_NAMES, Column, Kind
from engine.table.remarks import remarks_on
from engine.working.as_text import aligned


def methods() -> Answer:
    def described(method: Method) -> str:
        defaults = asdict(method.defaults)
        settings = [
            [f"{name}={_typed(defaults[name])}", f"{declared.help} {declared.allowed()}"]
            for name, declared in method.defaults.declarations().items()
        ]
        presets = _("Presets: {names}.", names=Listing(list(method.presets))) * bool(method.presets)
        return f"{method.name}: {method.description} {presets}\n{indent(aligned(settings), '  ')}"

    return Answer(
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


def inspect(given: Namespace) -> Answer:
    table = table_given(given)
    notes = remarks_on(table)
    rows = [[_("Column"), _("Kind"), _("Role"), _("Missing"), _("Values")]]
    rows += [
        [c.name, str(KIND_NAMES[c.kind]), str(ROLE_NAMES[c.role]), shown(int(c.gaps.sum())), _range_of(c)]
        for c in table.columns
    ]
    size = _("Rows: {rows}. Columns: {columns}.", rows=len(table), columns=len(table.columns))
    return Answer(
        [size, aligned(rows, [False, False, False, True]), *listed(notes)],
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
    if not column.kind.is_ordered:
        return Listing(column.categories, most=5).text()
    if column.gaps.all():
        return ""
    least, most = (column.text(int(find(column.values))) for find in (np.nanargmin, np.nanargmax))
    return _("{least} to {most}", least=least, most=most)


def _column_json(column: Column) -> dict[str, object]:
    described = {
        "name": column.name,
        "kind": column.kind,
        "role": column.role,
        "missing": int(column.gaps.sum()),
    }
    if column.kind is Kind.CATEGORY:
        return described | {"values": column.categories}
    if column.kind is Kind.NUMBER:
        return described | {"sum": math.fsum(column.values[~column.gaps].tolist())}
    return described
