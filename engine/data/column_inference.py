"""First guesses at each column's name, kind and role. The user can change all of them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.notes import Note
from engine.data.parsing import trim_text
from engine.data.split_column import is_split_column
from engine.data.type_inference import detect_decimal_comma, infer_kind_and_format
from engine.messages import Message, _, counted, message, quote_names
from engine.progress import Progress, ignore_progress

MAX_CLASS_CODES = 20
_IDENTIFIER_NAME = re.compile(
    r"(?i:^(id|no\.?|nr\.?|#|index|row|key|(full |first |last )?name)$|[ _-](id|no\.?)$|^id[ _-])"
    r"|[a-z]I[Dd]$|(序号|编号|学号|工号|卡号|账号|单号|证号|手机号|电话|姓名|ID)$"
)
_COUNTER_NAME = re.compile(r"(?i)day|example|instance|case|sample|record|[rt]id|unnamed: 0|样本|实例")
_DATE_NAME = re.compile(r"(?i)(\b|_)date(\b|_)|日期")
_REMARKS_NAME = re.compile(r"(?i)notes?|remarks?|comments?|备注|说明")
_TARGET_NAME = re.compile(r"(?i)class|label|target|outcome|y|类别|分类|标签|结果")
_SEVERAL_WORDS = re.compile(r"\w\W* \w|[\u3400-\u9fff]{5}")
_RECENT_DAYS = (18_264, 54_789)  # 1950 to 2050, as Excel counts them
_FEWEST_ROWS_OF_A_COUNTER = 21


def infer_columns(
    headings: Mapping[int, str],
    cells: Mapping[int, Cells],
    separator: str | None = None,
    kinds: Mapping[int, ColumnKind] | None = None,
    progress: Progress = ignore_progress,
) -> tuple[tuple[Column, ...], tuple[Note, ...]]:
    """All are by column id. `kinds` are those that the file declares."""
    names, notes = make_names_unique(list(headings.values()))
    habits = {detect_decimal_comma(written) for written in cells.values()} - {None}
    habit = habits.pop() if len(habits) == 1 else None
    columns = []
    for place, (id, name) in enumerate(zip(headings, names, strict=True)):
        progress(place / len(names))
        kind, spelling = infer_kind_and_format(cells[id], habit)
        if separator == "," and not any("," in text for text in cells[id].texts):
            spelling = replace(spelling, is_ambiguous=spelling.is_ambiguous and kind is ColumnKind.DATE)
        elif separator == ";" and spelling.is_ambiguous and kind is ColumnKind.NUMBER:
            spelling = replace(spelling, decimal_comma=any("," in text for text in cells[id].texts))
        columns.append(
            Column.from_cells(id, name, cells[id], (kinds or {}).get(id, kind), ColumnRole.INPUT, spelling)
        )
    settled = _with_shared_gap_marks(list(map(_with_serial_dates, columns)))
    is_named = [bool(trim_text(heading)) for heading in headings.values()]
    cast = [with_inferred_role(c, place == 0, len(names), is_named[place]) for place, c in enumerate(settled)]
    return tuple(_with_texts_if_needed(cast)), notes


def _with_texts_if_needed(columns: list[Column]) -> list[Column]:
    """A sheet of messages has nothing else to learn from."""
    if sum(column.role is ColumnRole.INPUT for column in columns) != 1:
        return columns
    return [
        replace(c, role=ColumnRole.INPUT, role_reason=None)
        if c.kind is ColumnKind.TEXT
        and not _IDENTIFIER_NAME.search(c.name)
        and any(map(_SEVERAL_WORDS.search, c.labels))
        else c
        for c in columns
    ]


def make_names_unique(headings: Sequence[str]) -> tuple[list[str], tuple[Note, ...]]:
    wanted = [normalise_name(heading) for heading in headings]
    names: dict[str, None] = {}
    taken = set(wanted)
    for place, heading in enumerate(wanted):
        is_usable = heading and heading not in names
        name = heading if is_usable else find_unused_name(heading or default_column_name(place), taken)
        names[name] = None
        taken.add(name)
    made = [name for name, heading in zip(names, wanted, strict=True) if name != heading]
    note = counted(
        "A column with no name of its own is called {names}.",
        "{n} columns with no name of their own are called {names}.",
        len(made),
        names=quote_names(made),
    )
    return list(names), (Note(note),) if made and any(wanted) else ()


def normalise_name(heading: str) -> str:
    return " ".join(trim_text(heading).split())


def default_column_name(place: int) -> str:
    return _("Column {n}", n=str(place + 1))


def binned_column_name(name: str) -> str:
    return _("{name} (bands)", name=name)


def find_unused_name(stem: str, taken: Collection[str]) -> str:
    names = (f"{stem} ({copy})" if copy > 1 else stem for copy in count(1))
    return next(name for name in names if name not in taken)


def could_be_classes(column: Column) -> bool:
    """Whether a number column holds a few whole numbers, as class codes such as 0 and 1 do."""
    return _is_whole(column) and len(np.unique(column.non_missing_values)) <= MAX_CLASS_CODES


def with_inferred_role(column: Column, is_first: bool, column_count: int, is_named: bool = True) -> Column:
    name, role, reason = column.name, ColumnRole.IGNORED, None
    if column.is_missing.all():
        reason = message("“{name}” is empty, so it is not used as an input.", name=name)
    elif _is_identifier(column, is_first) or (is_first and _counts_the_rows(column, column_count, is_named)):
        role, reason = (
            ColumnRole.LABEL,
            message("“{name}” names the rows, so it is not used as an input.", name=name),
        )
    elif column.kind is ColumnKind.DATE:
        reason = message("“{name}” holds dates, so it is not used as an input.", name=name)
    elif column.kind is ColumnKind.TEXT or (
        _REMARKS_NAME.fullmatch(name) and column.kind is ColumnKind.CATEGORY
    ):
        reason = message("“{name}” holds free text, so it is not used as an input.", name=name)
    elif is_split_column(column):
        reason = message("“{name}” marks rows as train or test, so it is not used as an input.", name=name)
    else:
        role = ColumnRole.INPUT
    return replace(column, role=role, role_reason=reason)


def infer_target(columns: Sequence[Column]) -> tuple[str | None, Message | None]:
    """The last input that can hold classes or else the last number; and why if that is not plain."""
    inputs = [
        column for column in columns if column.role is ColumnRole.INPUT and column.kind is not ColumnKind.TEXT
    ]
    if inputs and _could_be_the_target(inputs[-1]):
        return inputs[-1].name, None
    chosen = next(filter(_could_be_the_target, _by_promise(inputs)), None)
    if chosen is None:
        return _last_as_a_number(inputs)
    reason = message(
        "“{last}” holds quantities rather than classes, so “{name}” was taken as the target.",
        last=inputs[-1].name,
        name=chosen.name,
    )
    return chosen.name, reason


def _last_as_a_number(inputs: list[Column]) -> tuple[str | None, Message | None]:
    if len(inputs) < 2:
        return None, None
    name = inputs[-1].name
    return name, message("No column holds classes, so the number “{name}” is predicted.", name=name)


def _by_promise(inputs: list[Column]) -> Iterator[Column]:
    yield from (column for column in inputs if _TARGET_NAME.fullmatch(column.name))
    yield from (column for column in reversed(inputs) if column.kind is ColumnKind.CATEGORY)
    yield from inputs[:1]  # where many classic data sets keep their class codes


def _could_be_the_target(column: Column) -> bool:
    if column.kind is not ColumnKind.NUMBER:
        return True
    return could_be_classes(column) and len(np.unique(column.values)) < len(column)


def _is_whole(column: Column) -> bool:
    return bool((column.non_missing_values == np.round(column.non_missing_values)).all())


def _is_identifier(column: Column, is_first: bool) -> bool:
    known, named_so = column.non_missing_values, bool(_IDENTIFIER_NAME.search(column.name))
    if column.kind is ColumnKind.NUMBER:
        is_long = (
            len(known) > 5
            and known.min() >= 1e10
            and len(str(int(known.min()))) == len(str(int(known.max())))
        )
        return (named_so or is_long) and _is_whole(column) and 2 * len(np.unique(known)) > len(known)
    all_differ = len(column.labels) == len(known)
    return (named_so and 2 * len(column.labels) > len(known)) or (
        all_differ
        and column.kind is ColumnKind.TEXT
        and (is_first or not any(" " in t for t in column.labels))
    )


def _counts_the_rows(column: Column, column_count: int, is_named: bool) -> bool:
    """Counting up is not enough: "hours" may well run 1, 2, 3."""
    if (
        column.kind is not ColumnKind.NUMBER
        or column_count < 3
        or len(column) < 4
        or (np.diff(column.values) != 1).any()
    ):
        return False
    return (
        not is_named or len(column) >= _FEWEST_ROWS_OF_A_COUNTER or bool(_COUNTER_NAME.fullmatch(column.name))
    )


def _with_serial_dates(column: Column) -> Column:
    """A date that has lost its format is a number such as 45292."""
    if column.kind is not ColumnKind.NUMBER or not _DATE_NAME.search(column.name):
        return column
    first, last = _RECENT_DAYS
    return (
        column.parse_as(ColumnKind.DATE)
        if ((column.non_missing_values >= first) & (column.non_missing_values <= last)).all()
        else column
    )


def _with_shared_gap_marks(columns: list[Column]) -> list[Column]:
    """NA may name a market. But in a file that writes it for missing numbers, it means missing throughout."""
    if not any(column.kind is ColumnKind.NUMBER and "NA" in column.cells.texts for column in columns):
        return columns
    return [
        c.parse_as(c.kind, replace(c.parse_format, missing_markers=c.parse_format.missing_markers | {"NA"}))
        if "NA" in c.labels
        else c
        for c in columns
    ]
