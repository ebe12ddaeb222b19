"""New rows, brought into line with the table that a model learnt from."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.column_inference import make_names_unique
from engine.data.frames import cells_from_series, require_frame
from engine.data.parsing import ParseFormat, variant_key
from engine.data.table import Table
from engine.data.type_inference import find_missing_markers
from engine.formatting import format_exact
from engine.messages import Message, counted, message, quote_names
from engine.preprocessing.schema import Feature, Schema

if TYPE_CHECKING:
    import pandas as pd


def read_frame_with_schema(frame: "pd.DataFrame", schema: Schema) -> Table:
    """Read a frame's input columns with the kinds and spellings of the training table.

    Nothing is inferred from the frame, so a row's values do not depend on the rows that come with it.
    """
    require_frame(frame)
    names, _notes = make_names_unique([str(label) for label in frame.columns])
    features = {feature.name: feature for feature in schema.inputs}
    columns = []
    for index, name in enumerate(names):
        if feature := features.get(name):
            cells = cells_from_series(frame.iloc[:, index])
            column = Column.from_cells(
                index, name, cells, feature.kind, ColumnRole.INPUT, _spelling_for(cells, feature)
            )
            column, _remarks = _as_feature(column, feature)
            columns.append(column)
    return Table(tuple(columns), np.arange(1, len(frame) + 1))


def _spelling_for(cells: Cells, feature: Feature) -> ParseFormat:
    spelling = feature.parse_format
    if feature.kind is not ColumnKind.CATEGORY:
        return spelling
    known = set(feature.categories)
    missing_marks = {mark for text in cells.texts for mark in find_missing_markers([text])} - known
    return replace(
        spelling,
        missing_markers=spelling.missing_markers | missing_marks,
        aliases={**_categories_by_number(feature), **spelling.aliases},
    )


def _categories_by_number(feature: Feature) -> dict[str, str]:
    """pandas reads the code 007 as 7, which still names that category if no other has the same value."""
    by_number: defaultdict[str, list[str]] = defaultdict(list)
    for category in feature.categories:
        with suppress(ValueError):
            by_number[format_exact(float(category))].append(category)
    return {number: names[0] for number, names in by_number.items() if len(names) == 1}


def align_to_schema(table: Table, schema: Schema, target: Column) -> tuple[Table, list[Message]]:
    """Names and categories that differ only in case, width or spacing count as the same. The notes say so."""
    notes: list[Message] = []
    answer = Feature(target.name, target.kind, target.categories, target.parse_format)
    for feature in (*schema.inputs, answer):
        alike = [column for column in table.columns if variant_key(column.name) == variant_key(feature.name)]
        exact = [column for column in alike if column.name == feature.name]
        if not exact and (len(alike) != 1 or alike[0].name in (*schema.input_names, target.name)):
            continue
        column = (exact or alike)[0]
        if not exact:
            notes.append(
                message("The column “{theirs}” is taken for “{ours}”.", theirs=column.name, ours=feature.name)
            )
        column, said = _as_feature(replace(column, name=feature.name), feature)
        table, notes = table.with_column(column), notes + said
    return table, notes


def _as_feature(column: Column, feature: Feature) -> tuple[Column, list[Message]]:
    column = column if column.kind is feature.kind else column.parse_as(feature.kind)
    if feature.is_numeric:
        unread = column.is_unparsed.nonzero()[0]
        note = counted(
            "In “{name}”, one cell cannot be read and counts as blank: {texts}.",
            "In “{name}”, {n} cells cannot be read and count as blank: {texts}.",
            len(unread),
            name=feature.name,
            texts=quote_names(dict.fromkeys(map(column.cells.text, unread[:20].tolist()))),
        )
        return column, [note] * bool(len(unread))
    if feature.vocabulary:
        return column, []
    known, usual = set(feature.categories), {variant_key(name): name for name in feature.categories}
    meant = {
        label: feature.parse_format.aliases.get(label) or usual.get(variant_key(label))
        for label in column.labels
    }
    changed = {label: name for label, name in meant.items() if name and label not in known}
    if not changed:
        return column, []
    aliases = {
        written: changed.get(label, label) for written, label in column.parse_format.aliases.items()
    } | changed
    note = message(
        "In “{name}”, other spellings are read as in the training table: {texts}.",
        name=feature.name,
        texts=quote_names(changed),
    )
    return column.parse_as(feature.kind, replace(column.parse_format, aliases=aliases)), [note]
