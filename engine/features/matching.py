"""New rows, brought into line with the table that a model learnt from."""

from dataclasses import replace

from engine.features.schema import Feature, Schema
from engine.messages import Message, counted, message, quoted
from engine.table.column import Column
from engine.table.spelling import variant_key
from engine.table.table import Table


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
