"""New rows, brought into line with the table that a model learnt from."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from engine.digits import plain
from engine.features.schema import Feature, Schema
from engine.messages import Message, counted, message, quoted
from engine.table.cells import Cells
from engine.table.column import Column, Kind, Role
from engine.table.frames import cells_from_series, require_frame
from engine.table.guessing import unique_names
from engine.table.habits import gap_marks_in
from engine.table.spelling import Spelling, variant_key
from engine.table.table import Table

if TYPE_CHECKING:
    import pandas as pd


def table_for_schema(frame: "pd.DataFrame", schema: Schema) -> Table:
    """Read a frame's input columns with the kinds and spellings of the training table.

    Nothing is inferred from the frame, so a row's values do not depend on the rows that come with it.
    """
    require_frame(frame)
    names, _notes = unique_names([str(label) for label in frame.columns])
    features = {feature.name: feature for feature in schema.inputs}
    columns = []
    for index, name in enumerate(names):
        if feature := features.get(name):
            cells = cells_from_series(frame.iloc[:, index])
            column = Column.of(index, name, cells, feature.kind, Role.INPUT, _spelling_for(cells, feature))
            column, _remarks = _as_feature(column, feature)
            columns.append(column)
    return Table(tuple(columns), np.arange(1, len(frame) + 1))


def _spelling_for(cells: Cells, feature: Feature) -> Spelling:
    spelling = feature.spelling
    if feature.kind is not Kind.CATEGORY:
        return spelling
    known = set(feature.categories)
    missing_marks = {mark for text in cells.texts for mark in gap_marks_in([text])} - known
    return replace(
        spelling,
        gap_marks=spelling.gap_marks | missing_marks,
        aliases={**_categories_by_number(feature), **spelling.aliases},
    )


def _categories_by_number(feature: Feature) -> dict[str, str]:
    """pandas reads the code 007 as 7, which still names that category if no other has the same value."""
    by_number: defaultdict[str, list[str]] = defaultdict(list)
    for category in feature.categories:
        with suppress(ValueError):
            by_number[plain(float(category))].append(category)
    return {number: names[0] for number, names in by_number.items() if len(names) == 1}


def matched(table: Table, schema: Schema, target: Column) -> tuple[Table, list[Message]]:
    """Names and categories that differ only in case, width or spacing count as the same. The notes say so."""
    notes: list[Message] = []
    answer = Feature(target.name, target.kind, target.categories, target.spelling)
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
    column = column if column.kind is feature.kind else column.read_as(feature.kind)
    if feature.is_number:
        unread = column.unread.nonzero()[0]
        note = counted(
            "In “{name}”, one cell cannot be read and counts as blank: {texts}.",
            "In “{name}”, {n} cells cannot be read and count as blank: {texts}.",
            len(unread),
            name=feature.name,
            texts=quoted(dict.fromkeys(map(column.cells.text, unread[:20].tolist()))),
        )
        return column, [note] * bool(len(unread))
    if feature.words:
        return column, []
    known, usual = set(feature.categories), {variant_key(name): name for name in feature.categories}
    meant = {
        label: feature.spelling.aliases.get(label) or usual.get(variant_key(label)) for label in column.labels
    }
    changed = {label: name for label, name in meant.items() if name and label not in known}
    if not changed:
        return column, []
    aliases = {
        written: changed.get(label, label) for written, label in column.spelling.aliases.items()
    } | changed
    note = message(
        "In “{name}”, other spellings are read as in the training table: {texts}.",
        name=feature.name,
        texts=quoted(changed),
    )
    return column.read_as(feature.kind, replace(column.spelling, aliases=aliases)), [note]
