"""Aligning the columns and categories of new rows with those of a model's training table."""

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
    """Read a frame's input columns with the kinds and parse formats of the training table.

    Nothing is inferred from the frame, so a row's values do not depend on the rows that come with it.
    """
    require_frame(frame)
    names, _notes = make_names_unique([str(label) for label in frame.columns])
    features = {feature.name: feature for feature in schema.inputs}
    columns = []
    for index, name in enumerate(names):
        if feature := features.get(name):
            cells = cells_from_series(frame.iloc[:, index])
            parse_format = _adapt_parse_format(cells, feature)
            column = Column.from_cells(index, name, cells, feature.kind, ColumnRole.INPUT, parse_format)
            column, _column_notes = _align_column(column, feature)
            columns.append(column)
    return Table(tuple(columns), np.arange(1, len(frame) + 1))


def _adapt_parse_format(cells: Cells, feature: Feature) -> ParseFormat:
    """Return the feature's parse format, with the missing markers and aliases that these cells need."""
    parse_format = feature.parse_format
    if feature.kind is not ColumnKind.CATEGORY:
        return parse_format
    known = set(feature.categories)
    markers = {marker for text in cells.texts for marker in find_missing_markers([text])} - known
    return replace(
        parse_format,
        missing_markers=parse_format.missing_markers | markers,
        aliases={**_categories_by_number(feature), **parse_format.aliases},
    )


def _categories_by_number(feature: Feature) -> dict[str, str]:
    """Map numbers to categories. pandas reads the code 007 as 7, which names it if no other equals 7."""
    by_number: defaultdict[str, list[str]] = defaultdict(list)
    for category in feature.categories:
        with suppress(ValueError):
            by_number[format_exact(float(category))].append(category)
    return {number: names[0] for number, names in by_number.items() if len(names) == 1}


def align_to_schema(table: Table, schema: Schema, target: Column) -> tuple[Table, list[Message]]:
    """Return the table with the training table's names, kinds and categories, and notes on the changes.

    Names and categories that differ only in case, width or spacing count as the same.
    """
    notes: list[Message] = []
    target_feature = Feature(target.name, target.kind, target.categories, target.parse_format)
    for feature in (*schema.inputs, target_feature):
        similar = [
            column for column in table.columns if variant_key(column.name) == variant_key(feature.name)
        ]
        exact = [column for column in similar if column.name == feature.name]
        if not exact and (len(similar) != 1 or similar[0].name in (*schema.input_names, target.name)):
            continue
        column = (exact or similar)[0]
        if not exact:
            notes.append(
                message("The column “{theirs}” is taken for “{ours}”.", theirs=column.name, ours=feature.name)
            )
        column, column_notes = _align_column(replace(column, name=feature.name), feature)
        table = table.with_column(column)
        notes += column_notes
    return table, notes


def _align_column(column: Column, feature: Feature) -> tuple[Column, list[Message]]:
    """Return the column parsed as the feature was, and notes on unreadable or respelled cells."""
    if column.kind is not feature.kind:
        column = column.parse_as(feature.kind)
    if feature.is_numeric:
        unparsed_rows = column.is_unparsed.nonzero()[0]
        if not len(unparsed_rows):
            return column, []
        note = counted(
            "In “{name}”, one cell cannot be read and counts as blank: {texts}.",
            "In “{name}”, {n} cells cannot be read and count as blank: {texts}.",
            len(unparsed_rows),
            name=feature.name,
            texts=quote_names(dict.fromkeys(map(column.cells.text, unparsed_rows[:20].tolist()))),
        )
        return column, [note]
    if feature.vocabulary:
        return column, []
    known = set(feature.categories)
    categories_by_key = {variant_key(name): name for name in feature.categories}
    new_aliases = {}
    for label in column.labels:
        category = feature.parse_format.aliases.get(label) or categories_by_key.get(variant_key(label))
        if category and label not in known:
            new_aliases[label] = category
    if not new_aliases:
        return column, []
    aliases = {text: new_aliases.get(label, label) for text, label in column.parse_format.aliases.items()}
    aliases.update(new_aliases)
    note = message(
        "In “{name}”, other spellings are read as in the training table: {texts}.",
        name=feature.name,
        texts=quote_names(new_aliases),
    )
    return column.parse_as(feature.kind, replace(column.parse_format, aliases=aliases)), [note]
