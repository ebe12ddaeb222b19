"""Weka's ARFF files, which declare their columns."""

import re
from collections.abc import Callable
from itertools import chain
from typing import TextIO

import arff

from engine.data.column import ColumnKind
from engine.data.column_inference import ColumnDeclaration
from engine.errors import DataError
from engine.io.sheet import RawSheet, columns_from_rows
from engine.messages import message

ARFF_START_PATTERN = re.compile(r"(?:\s*%[^\r\n]*[\r\n])*\s*@relation\b", re.IGNORECASE)
_DATE_TYPE = re.compile(r"""^(@attribute\s+(?:'.*?'|".*?"|\S+)\s+)date\b.*""", re.IGNORECASE)
_DECLARATION = re.compile(r"^\s*(@[a-zA-Z]+)\s+")


def read_arff(stream: TextIO, after_rows: Callable[[int], None]) -> RawSheet:
    """Read an ARFF file. `after_rows` is called with the number of rows read so far."""
    line_number = 0

    def adapt_line(line: str) -> str:
        """Rewrite a line for the library, which knows neither dates nor a tab after a keyword."""
        nonlocal line_number
        line_number += 1
        return _DATE_TYPE.sub(r"\1string", _DECLARATION.sub(r"\1 ", line))

    try:
        decoded = arff.ArffDecoder().decode(map(adapt_line, stream), return_type=arff.DENSE_GEN)
        names, types = zip(*decoded["attributes"], strict=True)
        columns = columns_from_rows(chain([names], decoded["data"]), after_rows)
    except (arff.ArffException, ValueError) as error:
        if isinstance(error, DataError | UnicodeError):
            raise
        raise DataError(
            message("Line {line} of the ARFF file does not fit the format.", line=str(line_number)),
            message("Check that it has one value for each attribute, and only declared ones."),
        ) from error
    # A nominal attribute's type is the list of its values.
    declarations = {
        index: ColumnDeclaration(ColumnKind.CATEGORY, tuple(declared))
        for index, declared in enumerate(types)
        if isinstance(declared, list)
    }
    return RawSheet(columns, declarations=declarations, has_declared_layout=True)
