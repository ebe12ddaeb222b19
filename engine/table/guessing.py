"""First guesses at each column's name, kind and role. The user can change all of them."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.messages import Message, _, counted, message, quoted
from engine.table.cells import Cells
from engine.table.column import Column, Kind, Role
from engine.table.habits import kind_and_spelling
from engine.table.spelling import trimmed

MOST_CLASS_CODES = 20
_IDENTIFIER_NAME = re.compile(
    r"(?i:^(id|no\.?|nr\.?|#|index|row|key|(full |first |last )?name)$|[ _-](id|no\.?)$|^id[ _-])"
    r"|[a-z]I[Dd]$|(序号|编号|学号|工号|卡号|账号|单号|证号|姓名|ID)$"
)
_TRAIN_OR_TEST = {
    "train",
    "training",
    "test",
    "testing",
    "validation",
    "训练",
    "测试",
    "训练集",
    "测试集",
    "验证集",
}


def guessed_columns(
    headings: Sequence[str], cells: Sequence[Cells], decimal_comma: bool = False
) -> tuple[tuple[Column, ...], tuple[Message, ...]]:
    names, notes = unique_names(headings)
    columns = []
    for place, (name, written) in enumerate(zip(names, cells, strict=True)):
        kind, spelling = kind_and_spelling(written, decimal_comma)
        column = Column.of(place, name, written, kind, Role.INPUT, spelling)
        role, reason = _role(column, is_first=place == 0)
        columns.append(replace(column, role=role, why_role=reason))
    return tuple(columns), tuple(notes)


def unique_names(headings: Sequence[str]) -> tuple[list[str], list[Message]]:
    wanted = [" ".join(trimmed(heading).split()) for heading in headings]
    names: list[str] = []
    taken = set(wanted)
    seen: set[str] = set()
    for place, heading in enumerate(wanted):
        name = heading
        if not heading or heading in seen:
            name = stem = heading or _("Column {n}", n=str(place + 1))
            copy = 1
            while name in taken:
                copy += 1
                name = f"{stem} ({copy})"
        names.append(name)
        taken.add(name)
        seen.add(name)
    made = [name for name, heading in zip(names, wanted, strict=True) if name != heading]
    note = counted(
        "A column with no name of its own is called {names}.",
        "{n} columns with no name of their own are called {names}.",
        len(made),
        names=quoted(made),
    )
    return names, [note] if made and any(wanted) else []


def could_be_classes(column: Column) -> bool:
    """Whether a number column holds a few whole numbers, as class codes such as 0 and 1 do."""
    known = column.values[~column.gaps]
    return bool((known == np.round(known)).all()) and len(np.unique(known)) <= MOST_CLASS_CODES


def _role(column: Column, is_first: bool) -> tuple[Role, Message | None]:
    name = column.name
    if column.gaps.all():
        return Role.IGNORED, message("“{name}” is empty, so it is not used as an input.", name=name)
    if _is_identifier(column, is_first):
        return Role.LABEL, message("“{name}” names the rows, so it is not used as an input.", name=name)
    if column.kind is Kind.DATE:
        return Role.IGNORED, message("“{name}” holds dates, so it is not used as an input.", name=name)
    if column.kind is Kind.TEXT:
        return Role.IGNORED, message("“{name}” holds free text, so it is not used as an input.", name=name)
    if column.labels and all(label.lower() in _TRAIN_OR_TEST for label in column.labels):
        reason = message("“{name}” marks rows as train or test, so it is not used as an input.", name=name)
        return Role.IGNORED, reason
    return Role.INPUT, None


def _is_identifier(column: Column, is_first: bool) -> bool:
    known = column.values[~column.gaps]
    named_so = bool(_IDENTIFIER_NAME.search(column.name))
    if column.kind is Kind.NUMBER:
        # Counting up is not enough: "hours" may well run 1, 2, 3.
        return named_so and bool((known == np.round(known)).all()) and 2 * len(np.unique(known)) > len(known)
    all_differ = len(column.labels) == len(known)
    return (named_so and 2 * len(column.labels) > len(known)) or (
        all_differ and column.kind is Kind.TEXT and (is_first or not any(" " in t for t in column.labels))
    )


def guessed_target(columns: Sequence[Column]) -> tuple[str | None, Message | None]:
    """The last input that can hold classes, and why if that is not plain."""
    inputs = [column for column in columns if column.role is Role.INPUT]
    if not inputs:
        return None, None
    last = inputs[-1]
    if last.kind is not Kind.NUMBER:
        return last.name, None
    if could_be_classes(last) and len(np.unique(last.values)) < len(last):
        return last.name, None
    for column in reversed(inputs):
        if column.kind is Kind.CATEGORY:
            reason = message(
                "“{last}” holds quantities rather than classes, so “{name}” was taken as the target.",
                last=last.name,
                name=column.name,
            )
            return column.name, reason
    return None, None
