"""The keys under which a dataclass's arrays are saved in a project.

A field is declared as `counts: Annotated[FloatArray, Saved("counts")]`. The key is part of the project format
and never changes, so the field can be renamed freely.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any

from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]  # by their keys


@dataclass(frozen=True)
class Saved:
    """An annotation that marks a dataclass field as saved under `key`."""

    key: str


def saved_arrays(instance: Any, prefix: str = "") -> dict[str, NDArray[Any]]:
    """Return the arrays of a dataclass that are marked as saved, by `prefix` and key."""
    return {prefix + key: getattr(instance, name) for name, key in _keys_by_field(instance)}


def restored_fields(dataclass_type: Any, arrays: Arrays, prefix: str = "") -> dict[str, Any]:
    """Return the constructor's keyword arguments for the saved fields. A missing key raises KeyError."""
    return {name: arrays[prefix + key] for name, key in _keys_by_field(dataclass_type)}


def _keys_by_field(dataclass_or_instance: Any) -> Iterator[tuple[str, str]]:
    for field in fields(dataclass_or_instance):
        for annotation in getattr(field.type, "__metadata__", ()):
            if isinstance(annotation, Saved):
                yield field.name, annotation.key
