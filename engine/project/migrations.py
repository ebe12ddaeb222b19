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
        model["arrays"] = model["arrays"] or None  # one with no arrays was trained again on opening
    document.setdefault("test_table", None)
    for table in filter(None, (document["table"], document["test_table"])):
        table["source"]["location_key"] = ""


_MIGRATIONS: dict[int, Callable[[Any], None]] = {1: _from_format_1}
