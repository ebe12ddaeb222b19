"""Preparing later rows as the training table was: a test file, a new file, a frame or a typed case."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.column_inference import make_names_unique
from engine.data.frames import cells_from_series, require_frame
from engine.data.open_questions import OpenQuestionError, question_about
from engine.data.parsing import ParseFormat
from engine.data.preparation_step import PreparationStep, apply_steps, find_original_columns
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import Message, message, quote_names
from engine.preparation.category_steps import CategoryOrder, CategoryRename, RareCategoryMerge
from engine.preparation.cell_reading import read_like_training
from engine.preparation.matching import UnmatchedColumnsError, match_columns

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class PreparedRows:
    """Later rows with the training table's names, kinds, categories and derived columns."""

    table: Table  # it has a row for each new one, and a blank column for each wanted one that was absent
    as_read: Table  # the new rows under their own names, with numbers and dates as they were understood
    notes: list[Message]
    absent: list[str]  # the wanted columns that could not be prepared
    unused: list[str]  # the new columns that were not needed


def prepare_new_rows(
    training: Table,
    new: Table,
    wanted: Collection[str],
    required: Collection[str] = (),
    matches: Mapping[str, str] | None = None,
    is_prepared: bool = False,
) -> PreparedRows:
    """Read the raw cells of `new` as those of `training` were read, and apply its steps to them.

    Args:
        training: The table that a model was trained on.
        new: The later rows. Whatever was inferred when they were read is disregarded.
        wanted: The names of the training columns to prepare. The filters are applied too, if they can be.
        required: Those of them that must not be absent.
        matches: Names of new columns, each with the name of the training column that it stands for.
        is_prepared: Whether the cells were copied from a table after its steps.

    Raises:
        UnmatchedColumnsError: If a required column is absent, or one that it is computed from.
        DataError: If nothing tells the decimal mark or the date order of such a column.
    """
    filter_sources = [name for step in training.steps if step.output is None for name in step.sources]
    relevant = _with_all_sources(training, {*wanted, *filter_sources})
    found = match_columns(training, relevant, new, matches)
    steps, available = _find_applicable_steps(training, relevant, found, is_prepared)
    if lacking := [name for name in required if name not in available]:
        needed = [
            column.name for column in find_original_columns(training, lacking) if column.name not in found
        ]
        taken = [column.name for column in found.values()]
        raise UnmatchedColumnsError(needed, [name for name in new.names if name not in taken])

    computed = {step.added_column for step in steps}
    read = [column for column in relevant if column.name in found and column.name not in computed]
    read_columns, notes = read_like_training(training, new, [(column, found[column.name]) for column in read])
    needed_names = {column.name for column in _with_all_sources(training, set(required))}
    for column in read_columns:
        if column.name in needed_names or column.role is ColumnRole.TARGET:
            _require_settled(replace(column, name=found[column.name].name), new)
    given = {column.name: replace(column, is_derived=False) for column in read_columns}
    blank = Cells.blank(len(new))
    columns = tuple(
        given.get(column.name) or replace(column.with_raw_cells(blank), is_derived=column.name in computed)
        for column in relevant
        if column.role is not ColumnRole.COUNT or column.name in available  # without it, each row counts once
    )
    table = apply_steps(Table(columns, new.row_ids, new.source), steps, is_training=False)

    renamed = [
        message(
            "The column “{theirs}” is taken for “{ours}”.", theirs=found[column.name].name, ours=column.name
        )
        for column in read
        if found[column.name].name not in (column.name, training.source_name(column.name))
    ]
    used = {found[column.name].name for column in relevant if column.name in found}
    return PreparedRows(
        replace(table, steps=training.steps),
        _as_read(new, {found[column.name].name: column for column in read_columns}),
        [*renamed, *notes, *_describe_unlisted(read_columns, table)],
        [name for name in wanted if name not in available],
        [name for name in new.names if name not in used],
    )


def _require_settled(column: Column, new: Table) -> None:
    question = question_about(column)
    if question and new.source.path:
        raise OpenQuestionError(question)
    if question:
        raise DataError(
            message(
                "In “{name}”, “{text}” could be {one} or {other}.",
                name=column.name,
                text=column.cells.text(question.row),
                one=question.reading(False),
                other=question.reading(True),
            ),
            message("Write it in one of those two ways."),
        )


def _describe_unlisted(read_columns: Sequence[Column], prepared: Table) -> Iterator[Message]:
    """Yield a note for each ordered column with categories that its order lacks."""
    for column in read_columns:
        ordered = prepared.column(column.name)
        codes = np.unique(column.values[ordered.is_missing & ~column.is_missing])
        if ordered.is_ordinal and len(codes):
            yield message(
                "The order of “{name}” has no place for {texts}, so those cells count as blank.",
                name=column.name,
                texts=quote_names(column.labels[code] for code in codes.tolist()),
            )


def _as_read(new: Table, read: Mapping[str, Column]) -> Table:
    """Return the new rows to show and to save. Categories and doubtful cells stay as they were written."""
    columns = []
    for column in new.columns:
        understood = read.get(column.name)
        if understood and understood.kind.is_numeric:
            column = replace(understood, id=column.id, name=column.name, role=column.role, cells=column.cells)
        elif understood or column.parse_format.is_ambiguous:
            column = column.parse_as(ColumnKind.CATEGORY, ParseFormat())
        columns.append(column)
    return replace(new, columns=tuple(columns))


def _with_all_sources(training: Table, names: set[str]) -> list[Column]:
    for step in reversed(training.steps):
        if step.output in names:
            names.update(step.sources)
    return [column for column in training.columns if column.name in names]


def _find_applicable_steps(
    training: Table, relevant: Sequence[Column], found: Mapping[str, Column], is_prepared: bool
) -> tuple[list[PreparationStep], set[str]]:
    """Return the steps that the found columns allow, and the names of the columns that are there after them.

    A derived column whose sources are absent may itself be given, as in a table that Chalktree has saved.
    """
    names = {column.name for column in relevant}
    available = names.intersection(found)
    steps = []
    for index, step in enumerate(training.steps):
        is_done = is_prepared and _cannot_be_repeated(training, index, found)
        if not is_done and step.output in (*names, None) and available.issuperset(step.sources):
            steps.append(step)
            available.update(filter(None, [step.added_column]))
    return steps, available


def _cannot_be_repeated(training: Table, index: int, found: Mapping[str, Column]) -> bool:
    """Return whether a step would spoil values that are prepared already.

    Every other step is applied again, because the values may have been edited since.
    """
    step = training.steps[index]
    if step.output is None or step.output not in found:
        return False
    if isinstance(step, CategoryRename | RareCategoryMerge):
        return set(found[step.output].cells.texts) <= set(training.column(step.output).labels)
    changed_later = {
        later.output for later in training.steps[index + 1 :] if not isinstance(later, CategoryOrder)
    }
    return bool(step.added_column) and not changed_later.isdisjoint(step.sources)


def read_frame_cells(frame: "pd.DataFrame") -> Table:
    """Return a frame's cells as a table, without inferring anything from them."""
    require_frame(frame)
    names, _notes = make_names_unique([str(label) for label in frame.columns])
    cells = [cells_from_series(series) for _label, series in frame.items()]
    return _unparsed_table(dict(zip(names, cells, strict=True)), len(frame))


def read_typed_case(training: Table, inputs: Sequence[str], values: Mapping[str, object]) -> Table:
    """Return one prepared row from values that are typed as in the training file. An absent one is missing.

    `inputs` are the model's. DataError is raised for an unknown name, and for a value that cannot be read.
    """
    originals = [column.name for column in find_original_columns(training, inputs)]
    typed = _unparsed_table({name: Cells.from_values([value]) for name, value in values.items()}, 1)
    accepted = _with_all_sources(training, set(inputs))
    found = match_columns(training, accepted, typed)
    known = {found[column.name].name for column in accepted if column.name in found}
    if unknown := [name for name in values if name not in known]:
        raise DataError(
            message("The model has no input “{name}”.", name=unknown[0]),
            message("Its inputs are {names}.", names=quote_names(originals, 30)),
        )
    # A derived column that is typed in stands for its sources. Any other absent column is blank.
    is_replaced = {column.name for column in find_original_columns(training, found)}
    cells = {name: Cells.blank(1) for name in originals if name not in is_replaced}
    cells |= {name: column.cells for name, column in found.items()}
    case = prepare_new_rows(training, _unparsed_table(cells, 1), inputs, inputs).table
    for name in found:
        column = case.column(name).with_raw_cells(case.column(name).cells)
        is_marker = column.cells.numbers[0] in column.parse_format.missing_numbers
        if column.kind.is_numeric and column.is_unparsed[0] and not is_marker:
            raise DataError(
                message(
                    "“{text}” is not a value that “{name}” can take.", text=column.cells.text(0), name=name
                ),
                message("Give a value such as those in the table, or leave it empty."),
            )
    return case


def build_case_table(training: Table, values: Mapping[str, object]) -> Table:
    """Return one row from values that are prepared already, such as those of a point on the plot."""
    columns = []
    for column in training.columns:
        cells = Cells.from_values([values.get(column.name)])
        columns.append(
            column.with_raw_cells(cells, ParseFormat(declared_categories=column.listed_categories))
        )
    return Table(tuple(columns), np.array([0]), steps=training.steps)


def _unparsed_table(cells: Mapping[str, Cells], row_count: int) -> Table:
    """Return a table that only carries raw cells. No row has an id, so none is taken for a training row."""
    no_values = np.broadcast_to(np.int32(-1), row_count)
    columns = tuple(
        Column(index, name, ColumnKind.CATEGORY, ColumnRole.INPUT, column_cells, ParseFormat(), no_values, ())
        for index, (name, column_cells) in enumerate(cells.items())
    )
    return Table(columns, np.zeros(row_count, np.intp))
