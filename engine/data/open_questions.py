"""The decimal marks and date orders that nothing in a file settles, so that the user must be asked."""

from dataclasses import dataclass, replace

import numpy as np

from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.conventions import is_ambiguous_date, is_ambiguous_number
from engine.data.preparation_step import find_original_columns
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import Message, message


@dataclass(frozen=True, eq=False)
class OpenQuestion:
    """A column that could be read in two ways, with a cell that shows the difference."""

    column: Column
    row: int

    @property
    def is_about_dates(self) -> bool:
        return self.column.kind is ColumnKind.DATE

    def reading(self, choice: bool) -> str:
        """Return the cell's value. A true `choice` means the day first, or a decimal comma."""
        return _settle(self.column.take(np.array([self.row])), choice).text(0)

    @property
    def problem(self) -> Message:
        return message(
            "In “{name}”, “{text}” in row {row} could be {one} or {other}, "
            "and nothing in the file tells which.",
            name=self.column.name,
            text=self.column.cells.text(self.row),
            row=str(self.row + 1),
            one=self.reading(False),
            other=self.reading(True),
        )

    def answer(self, table: Table, choice: bool) -> Table:
        """Return the table with this question settled, for all its columns of this kind and for a reload."""
        for column in table.columns:
            if column.kind is self.column.kind and column.parse_format.is_ambiguous:
                table = table.with_column(_settle(column, choice))
        options = table.source.options
        options = (
            replace(options, day_first=choice)
            if self.is_about_dates
            else replace(options, decimal_comma=choice)
        )
        return replace(table, source=replace(table.source, options=options)).with_steps_reapplied()


class OpenQuestionError(DataError):
    """Work cannot go on until a question is answered. The cure is that for a caller in Python."""

    def __init__(self, question: OpenQuestion) -> None:
        keyword = "day_first" if question.is_about_dates else "decimal_comma"
        cure = message("Read the file with {keyword}=True or {keyword}=False.", keyword=keyword)
        super().__init__(question.problem, cure)
        self.question = question


def require_settled(table: Table) -> None:
    """Raise OpenQuestionError if training depends on a column that could be read in two ways."""
    if question := find_open_question(table):
        raise OpenQuestionError(question)


def find_open_question(table: Table) -> OpenQuestion | None:
    """Return a question about a column that training depends on, or None if there is none."""
    if not any(column.parse_format.is_ambiguous for column in table.columns):
        return None
    return next(filter(None, map(question_about, find_used_columns(table))), None)


def find_used_columns(table: Table) -> list[Column]:
    """Return the columns of the file that training depends on, directly or through the steps."""
    used = [
        column.name for column in table.columns if column.role not in (ColumnRole.IGNORED, ColumnRole.LABEL)
    ]
    used += [name for step in table.steps if step.output is None for name in step.sources]
    return find_original_columns(table, used)


def question_about(column: Column) -> OpenQuestion | None:
    """Return the question that a column leaves open, whether or not it is used."""
    if not column.parse_format.is_ambiguous or column.kind not in (ColumnKind.NUMBER, ColumnKind.DATE):
        return None
    is_ambiguous = is_ambiguous_date if column.kind is ColumnKind.DATE else is_ambiguous_number
    for code, text in enumerate(column.cells.texts):
        if is_ambiguous(text) and len(rows := np.flatnonzero(column.cells.codes == code)):
            return OpenQuestion(column, int(rows[0]))
    return None


def _settle(column: Column, choice: bool) -> Column:
    parse_format = replace(column.parse_format, is_ambiguous=False)
    if column.kind is ColumnKind.DATE:
        return column.with_raw_cells(column.cells, replace(parse_format, day_first=choice))
    return column.with_raw_cells(column.cells, replace(parse_format, decimal_comma=choice))
