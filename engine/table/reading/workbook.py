"""Workbooks from Excel and its relatives."""

from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

from engine.errors import DataError
from engine.messages import message, quoted
from engine.progress import Progress
from engine.table.reading.sheet import Sheet, gathered


def read_workbook(path: Path, wanted: str | None, progress: Progress) -> Sheet:
    """The sheet named `wanted`, or else the first that holds anything."""
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            if wanted is not None and wanted not in names:
                raise DataError(
                    message("“{file}” has no sheet “{name}”.", file=path.name, name=wanted),
                    message("Its sheets are {names}.", names=quoted(names, most=30)),
                )
            sheets = (book.get_sheet_by_name(name) for name in ([wanted] if wanted else names))
            sheet = next((sheet for sheet in sheets if sheet.height), None)
            if sheet is None:
                return Sheet(wanted, [])
            height = sheet.total_height + 1
            return Sheet(sheet.name, gathered(sheet.iter_rows(), lambda rows: progress(rows / height)))
    except PasswordError as error:
        raise DataError(
            message("“{file}” is protected by a password.", file=path.name),
            message("Save a copy without the password, and open that."),
        ) from error
    except CalamineError as error:
        raise DataError(
            message("“{file}” is damaged, or is not a workbook.", file=path.name),
            message("Open it in Excel, save it again as .xlsx, and open that."),
        ) from error
