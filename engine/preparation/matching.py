"""Matching the columns of later rows with those of the training table, by name."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from engine.data.column import Column
from engine.data.parsing import name_key
from engine.data.preparation_step import find_original_columns
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import counted, join_sentences, message, quote_names


class UnmatchedColumnsError(DataError):
    """The model needs columns that the new rows do not have under any like name."""

    def __init__(self, needed: Sequence[str], spare: Sequence[str]) -> None:
        cause = counted(
            "The model needs the column {names}.",
            "The model needs the columns {names}.",
            len(needed),
            names=quote_names(needed),
        )
        cure = message("Give the new rows the same column names as the training table.")
        if spare:
            cause = join_sentences(
                cause, message("The new rows also have {names}.", names=quote_names(spare))
            )
        super().__init__(cause, cure)
        self.needed = list(needed)
        self.spare = list(spare)  # the new columns that match no trained one


def match_columns(
    training: Table, wanted: Sequence[Column], new: Table, chosen: Mapping[str, str] | None = None
) -> dict[str, Column]:
    """Return the column of `new` for each wanted training column that has one, by its trained name.

    The user's `chosen` pairs of new and trained names come first, then equal names, then like ones. A like
    name counts only if it is the only one.
    """
    matches = {}
    for new_name, trained_name in (chosen or {}).items():
        matches[_find_trained_name(training, trained_name)] = new.column(new_name)
    spare = {column.name: column for column in new.columns if column.name not in (chosen or {})}
    # Every trained column takes its own name, wanted or not, so that it cannot pass for a like one.
    for get_name in (training.source_name, str):
        for name in training.names:
            if name not in matches and get_name(name) in spare:
                matches[name] = spare.pop(get_name(name))

    spare_by_key = defaultdict(list)
    for column in spare.values():
        spare_by_key[name_key(column.name)].append(column)
    unmatched_by_key = defaultdict(set)
    for column in wanted:
        if column.name not in matches:
            for name in (column.name, training.source_name(column.name)):
                unmatched_by_key[name_key(name)].add(column.name)
    for key, names in unmatched_by_key.items():
        if len(names) == len(spare_by_key[key]) == 1:
            matches.setdefault(names.pop(), spare_by_key[key][0])
    return matches


def _find_trained_name(training: Table, name: str) -> str:
    """Return the name of the column that the user means, or raise DataError."""
    alike = [other for other in training.names if name_key(other) == name_key(name)]
    if name not in training.names and len(alike) != 1:
        raise DataError(
            message("The training table has no column “{name}”.", name=name),
            message("Its columns are {names}.", names=quote_names(training.names, 30)),
        )
    return name if name in training.names else alike[0]


def rename_matched_columns(training: Table, new: Table, chosen: Mapping[str, str]) -> Table:
    """Return `new` with the chosen columns under their trained names, in place of any already so named."""
    names = {new.column(name).name: _find_trained_name(training, trained) for name, trained in chosen.items()}
    taken = {*names.values(), *map(training.source_name, names.values())}
    kept = (column for column in new.columns if column.name in names or column.name not in taken)
    return replace(
        new, columns=tuple(replace(column, name=names.get(column.name, column.name)) for column in kept)
    )


def find_unmatched(training: Table, names: Collection[str], new: Table) -> tuple[list[str], list[str]]:
    """Return the original columns behind `names` that `new` lacks, and then its own that match none."""
    matches = match_columns(training, training.columns, new)
    absent = [name for name in names if name not in matches]
    needed = [column.name for column in find_original_columns(training, absent) if column.name not in matches]
    taken = {column.name for column in matches.values()}
    return needed, [name for name in new.names if name not in taken]
