"""Bringing the JSON document of an older project up to the current format."""

from collections.abc import Callable
from typing import Any

FORMAT_VERSION = 2


def migrate(document: Any) -> None:
    """Change `document` in place, one format at a time."""
    for version in range(document["format"], FORMAT_VERSION):
        _MIGRATIONS[version](document)


def _from_format_1(document: Any) -> None:
    document["chosen_model"] = None
    document["datasets"] = {}
    for model in document["models"]:
        # A model with no arrays was trained again on opening. Neighbours never had any, and are restored
        # instead, since training them now could keep more categories and so change their answers.
        if model["method"] not in ("knn", "radius-neighbours"):
            model["arrays"] = model["arrays"] or None
        model.update(dataset=None, tuned=[])
    document.setdefault("test_table", None)
    for table in filter(None, (document["table"], document["test_table"])):
        _table_from_format_1(table)


def _table_from_format_1(table: Any) -> None:
    """Add what format 1 lacked. Its bands and merges were typed into the cells, and stay so."""
    table.update(steps=[], kept_rows=None)
    table["source"]["location_key"] = ""
    for holder in (table["source"], *(note for note in table["notes"] if "options" in note)):
        holder["options"].update(decimal_comma=None, day_first=None)
        holder["options"]["header_row_count"] = 2 if holder["options"].pop("has_two_header_rows") else 1
    for column in table["columns"]:
        column.update(is_derived=False, is_ordinal=False, listed=[], positive_class=None)
        # Its models were trained on the guess, so there is nothing left to ask.
        column["spelling"].update(
            is_a_guess=False, missing_numbers=[], below_limit=None, above_limit=None, declared=[]
        )


_MIGRATIONS: dict[int, Callable[[Any], None]] = {1: _from_format_1}
