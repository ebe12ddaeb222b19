"""Predictions written beside their rows: in a copy of the user's workbook, or in a fresh file."""

import io
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import numpy as np

from engine.digits import DEFAULT_DECIMALS, plain
from engine.errors import DataError
from engine.evaluation.predictions import Predictions
from engine.export.added_columns import copy_with_columns
from engine.export.book import writing_book
from engine.export.listing import Field, write_listing
from engine.export.table_file import field_of, require_other_name, require_writable, write_csv
from engine.files import WriteError, reading, replacing
from engine.messages import Message, _, message
from engine.progress import Progress, part, unwatched
from engine.table.guessing import free_name
from engine.table.reading.reader import read_source
from engine.table.table import Table

COPIED_KINDS = (".xlsx", ".xlsm")
_DECIMALS_IN_A_COPY = 4  # its cells have no number format to round them


def why_no_copy(table: Table) -> Message | None:
    source, path = table.source, Path(table.source.path)
    if path.suffix.lower() not in COPIED_KINDS or not is_zipfile(path) or not source.sheet:
        return message("Only an .xlsx or .xlsm workbook can be copied, so the predictions go in a new file.")
    if source.is_edited or not source.has_addresses or not source.header_row:
        return message(
            "The table is no longer as it stands in its workbook, so the predictions go in a new file."
        )
    return None


def losses_of_a_copy(table: Table) -> list[Message]:
    with reading(Path(table.source.path)) as stream, ZipFile(stream) as package:
        is_signed = any(name.startswith("_xmlsignatures/") for name in package.namelist())
    return [message("The workbook’s digital signature will not be valid in the copy.")] * is_signed


def write_copy(predictions: Predictions, path: Path, progress: Progress = unwatched) -> None:
    table, source = predictions.table, Path(predictions.table.source.path)
    if path.suffix.lower() != source.suffix.lower():
        raise WriteError(
            message("A copy of “{file}” must be the same kind of file.", file=source.name),
            message("Give a name that ends in {ending}.", ending=source.suffix.lower()),
        )
    _require_other_name(predictions, path)
    _require_unchanged(table, progress)
    fields, header_row = _fields(predictions, _DECIMALS_IN_A_COPY), table.source.header_row or 1
    with reading(source) as stream:
        original = io.BytesIO(stream.read())
    with ZipFile(original) as package, replacing(path) as copy:
        copy_with_columns(
            package, copy, table.source.sheet or "", header_row, table.row_ids.tolist(), fields, progress
        )


def write_fresh(predictions: Predictions, path: Path, progress: Progress = unwatched) -> None:
    table = predictions.table
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise WriteError(
            message("The predictions cannot be saved as “{file}”.", file=path.name),
            message("Give a name that ends in .xlsx or .csv."),
        )
    _require_other_name(predictions, path)
    added = _fields(predictions, 15)
    if path.suffix.lower() == ".xlsx":
        with writing_book(path, DEFAULT_DECIMALS, progress) as book:
            write_listing(
                book,
                book.add_sheet(_("Predictions")),
                [*map(field_of, table.columns), *added],
                len(table),
                progress,
            )
        return
    texts = {
        field.title: [
            plain(v) if isinstance(v, float) else str(v) for v in field.values(slice(0, len(table)))
        ]
        for field in added
    }
    write_csv(table, path, progress, texts)


def _fields(predictions: Predictions, decimals: int) -> list[Field]:
    model, answers, taken = predictions.model, predictions.answers, predictions.table.names
    target = model.data.schema.target
    title = free_name(
        _("Predicted {target}", target=target) if model.method.needs_a_target else target, taken
    )
    if not model.classes:
        return [Field.of_numbers(title, answers, "decimals")]
    shares = zip(model.classes, predictions.figures.T.round(decimals), strict=True)
    return [
        Field(title, lambda rows: answers[rows].tolist(), "text"),
        *(
            Field.of_numbers(free_name(model.figure_title(name), taken), values, "decimals")
            for name, values in shares
        ),
    ]


def _require_other_name(predictions: Predictions, path: Path) -> None:
    require_other_name(predictions.model.data.table, path)
    require_writable(predictions.table, path)


def _require_unchanged(table: Table, progress: Progress) -> None:
    """Or the answers would stand beside the wrong rows."""
    now = read_source(table.source, part(progress, 0, 0))
    written = [
        [(c.name, c.cells.texts, c.cells.codes.tobytes(), c.cells.numbers.tobytes()) for c in t.columns]
        for t in (table, now)
    ]
    if not np.array_equal(now.row_ids, table.row_ids) or written[0] != written[1]:
        raise DataError(
            message("“{file}” has changed since it was read.", file=table.source.name),
            message("Choose it again, or save the predictions as a new workbook."),
        )
