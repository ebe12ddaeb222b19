"""A table in a project file. Values are stored beside the cells, so no later reader alters them."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import Ints
from engine.messages import verbatim
from engine.progress import Progress
from engine.project.archive import ArchiveReader, ArchiveWriter
from engine.table.addresses import Area
from engine.table.cells import Cells
from engine.table.column import Column, Kind, Role
from engine.table.limits import fits
from engine.table.note import Note, Reread
from engine.table.source import Cleanup, ReadOptions, Source
from engine.table.spelling import Spelling
from engine.table.table import Table

_FLAGS = ("holds_class_codes", "kind_is_chosen", "role_is_chosen", "is_typed_in")


def table_entry(
    table: Table, archive: ArchiveWriter, folder: Path, progress: Progress, prefix: str = ""
) -> dict[str, object]:
    columns = []
    for place, column in enumerate(table.columns):
        progress(place / len(table.columns))
        columns.append(_column_entry(column, archive, f"{prefix}columns/{place}"))
    return {
        "row_ids": archive.put_array(f"{prefix}row_ids", table.row_ids),
        "columns": columns,
        "source": _source_entry(table.source, folder),
        "notes": [_note_entry(note) for note in table.notes],
    }


def table_from(entry: Any, archive: ArchiveReader, folder: Path) -> Table:
    row_ids = archive.array(entry["row_ids"], "i").ravel()
    if not fits(len(row_ids), len(entry["columns"])):
        raise ValueError("The table is too large.")
    columns = tuple(_column_from(column, archive, len(row_ids)) for column in entry["columns"])
    if len({column.id for column in columns}) < len(columns) or len({c.name for c in columns}) < len(columns):
        raise ValueError("Two columns are the same.")
    return Table(
        columns, row_ids, _source_from(entry["source"], folder), tuple(map(_note_from, entry["notes"]))
    )


def _column_entry(column: Column, archive: ArchiveWriter, stem: str) -> dict[str, object]:
    cells, spelling = column.cells, column.spelling
    return {
        "id": column.id,
        "name": column.name,
        "kind": column.kind,
        "role": column.role,
        "why_role": column.why_role and column.why_role.text(),
        **{flag: getattr(column, flag) for flag in _FLAGS},
        "spelling": vars(spelling)
        | {"gap_marks": sorted(spelling.gap_marks), "aliases": dict(spelling.aliases)},
        "texts": cells.texts,
        "codes": archive.put_array(f"{stem}/codes", cells.codes) if cells.texts else None,
        "numbers": None
        if np.isnan(cells.numbers).all()
        else archive.put_array(f"{stem}/numbers", cells.numbers),
        "labels": column.labels,
        "values": None
        if column.values is cells.numbers
        else archive.put_array(f"{stem}/values", column.values),
    }


def _column_from(entry: Any, archive: ArchiveReader, length: int) -> Column:
    kind, blank = Kind(entry["kind"]), Cells.blank(length)
    texts, labels = (tuple(map(str, entry[key])) for key in ("texts", "labels"))
    numbers = archive.array(entry["numbers"], "f", length) if entry["numbers"] else blank.numbers
    codes = _places(archive, entry["codes"], length, len(texts)) if texts else blank.codes
    if kind.is_ordered:
        values = archive.array(entry["values"], "f", length) if entry["values"] else numbers
    else:
        values = _places(archive, entry["values"], length, len(labels))
    return Column(
        int(entry["id"]),
        str(entry["name"]),
        kind,
        Role(entry["role"]),
        Cells(numbers, codes, texts),
        Spelling(**entry["spelling"] | {"gap_marks": frozenset(entry["spelling"]["gap_marks"])}),
        values,
        labels,
        why_role=entry["why_role"] and verbatim(entry["why_role"]),
        **{flag: bool(entry[flag]) for flag in _FLAGS},
    )


def _places(archive: ArchiveReader, name: str, length: int, size: int) -> Ints:
    places = archive.array(name, "i", length)
    if ((places < -1) | (places >= size)).any():
        raise ValueError(f"{name} points outside its list.")
    return places


def _source_entry(source: Source, folder: Path) -> dict[str, object]:
    """The path is relative, so that a project and its source can be sent or moved together."""
    path = source.path
    with suppress(ValueError):  # no path, or one on another drive
        path = Path(os.path.relpath(path, folder)).as_posix()
    return vars(source) | {"path": path, "options": _options_entry(source.options)}


def _source_from(entry: Any, folder: Path) -> Source:
    path = entry["path"] and os.path.normpath(folder / entry["path"])
    return Source(**entry | {"path": path, "options": _options_from(entry["options"])})


def _options_entry(options: ReadOptions) -> dict[str, object]:
    return vars(options) | {"area": options.area and str(options.area), "skipped": sorted(options.skipped)}


def _options_from(entry: Any) -> ReadOptions:
    area, skipped = entry["area"] and Area.parse(entry["area"]), frozenset(map(Cleanup, entry["skipped"]))
    return ReadOptions(**entry | {"area": area, "skipped": skipped})


def _note_entry(note: Note) -> dict[str, object]:
    if isinstance(note.remedy, Reread):
        return {
            "text": str(note),
            "remedy": note.remedy.title.text(),
            "options": _options_entry(note.remedy.options),
        }
    return {"text": str(note)}


def _note_from(entry: Any) -> Note:
    remedy = Reread(verbatim(entry["remedy"]), _options_from(entry["options"])) if "remedy" in entry else None
    return Note(verbatim(entry["text"]), remedy)
