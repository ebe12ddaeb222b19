"""Columns of cells from the fields of delimited text.

A field keeps its spelling unless it is one of many different measurements in its batch of rows. Those
become numbers at once, since a string for each would take ten times the memory.
"""

import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import BoolArray, FloatArray, batch_slices
from engine.data.cells import Cells

_SAMPLE_ROWS = 500
_MAX_DISTINCT_KEPT_AS_TEXT = 100
_DELETE_NUMERALS = dict.fromkeys(map(ord, "-0123456789.\n"))
_CODE = re.compile(r"\n(?:0[0-9]|[0-9]{16})")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?")
_SURELY_DECIMAL = re.compile(r"\.(?:[0-9]{1,2}\n|[0-9]{4})")
_SURELY_DECIMAL_PADDED = re.compile(rb"\.(?:[0-9]{1,2}\0|[0-9]{4})")
_NUMERAL_BYTES = 32


@dataclass(frozen=True)
class Dialect:
    """What is known of how a text writes its fields."""

    separator: str
    has_decimal_point: bool  # so that 1.234 cannot be a thousand and more


def cells_from_fields(fields: Sequence[str], dialect: Dialect) -> Cells:
    """Convert one column of one batch of rows."""
    if len(set(fields[:_SAMPLE_ROWS])) <= _MAX_DISTINCT_KEPT_AS_TEXT:
        return Cells.from_values(fields)
    joined = "\n" + "\n".join(fields) + "\n"
    if not dialect.has_decimal_point and (
        "," in joined or ("." in joined and not _SURELY_DECIMAL.search(joined))
    ):
        # 1.234 may be a thousand and more, which only the whole column can tell.
        return Cells.from_values(fields)
    other_characters = joined.replace("e-", "").replace("e+", "").translate(_DELETE_NUMERALS)
    if not other_characters and not _CODE.search(joined):
        with suppress(ValueError):
            return Cells.from_numbers(np.array([field or "nan" for field in fields], np.float64))
    return Cells.from_values([float(field) if _PLAIN_NUMBER.fullmatch(field) else field for field in fields])


def columns_from_lines(lines: list[str], dialect: Dialect, width: int, batch_rows: int) -> list[Cells] | None:
    """Parse whole batches of lines with pandas, to the same cells as `cells_from_fields` gives.

    Returns None unless each line is one row of at most `width` fields.
    """
    import pandas as pd

    separator = dialect.separator
    # pandas takes the width from the first row, and would drop a byte order mark there.
    text = '""' + separator * (width - 1) + "\n" + "".join(lines)
    # pandas cuts a field short at a NUL, miscounts rows that end in a bare CR, and limits no field's size.
    if "\0" in text or text.count("\n") != len(lines) + 1 or max(map(len, lines)) > csv.field_size_limit():
        return None
    try:
        data = text.encode()
        inferred = _read_csv(data, separator, na_values=[""], keep_default_na=False)
    except (UnicodeEncodeError, pd.errors.ParserError):
        return None
    if len(inferred[0]) != len(lines):
        return None

    batches = list(batch_slices(len(lines), batch_rows))
    measurements = {
        index: values.astype(np.float64)
        for index, values in enumerate(inferred)
        if values.dtype.kind == "f" and all(_has_many_values(values[batch]) for batch in batches)
    }
    # Only the spelling tells the code 007 from the number 7. Fixed-width bytes are quick to check.
    dtypes = {index: f"S{_NUMERAL_BYTES}" if index in measurements else object for index in range(width)}
    columns = []
    for index, fields in enumerate(_read_csv(data, separator, dtype=dtypes, na_filter=False)):
        if index not in measurements:
            columns.append(_cells_from_strings(fields, dialect, batches))
            continue
        numerals = np.ascontiguousarray(fields, f"S{_NUMERAL_BYTES}")
        characters = numerals.view(np.uint8).reshape(len(lines), _NUMERAL_BYTES)
        if characters[:, -1].any():  # cut short
            return None
        numbers = measurements[index]
        is_unambiguous = dialect.has_decimal_point or all(
            _is_surely_decimal(numerals[batch]) for batch in batches
        )
        if is_unambiguous and _are_plain_numerals(characters, numbers):
            numbers[(numbers == 0) & (characters[:, 0] == ord("-"))] = -0.0  # an integer has no such sign
            columns.append(Cells.from_numbers(numbers))
        else:
            columns.append(_cells_from_strings(numerals.astype(str).astype(object), dialect, batches))
    return columns


def _read_csv(data: bytes, separator: str, **options: Any) -> list[NDArray[Any]]:
    """Return an array for each column, without the first row."""
    import pandas as pd

    frame = pd.read_csv(
        io.BytesIO(data),
        sep=separator,
        header=None,
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
        **options,
    )
    return [np.asarray(series)[1:] for _label, series in frame.items()]


def _cells_from_strings(fields: NDArray[np.object_], dialect: Dialect, batches: list[slice]) -> Cells:
    import pandas as pd

    codes, distinct = pd.factorize(fields)
    if len(distinct) <= _MAX_DISTINCT_KEPT_AS_TEXT:
        return Cells.from_values(distinct.tolist()).take(codes)
    return Cells.concatenate([cells_from_fields(fields[batch].tolist(), dialect) for batch in batches])


def _has_many_values(numbers: FloatArray) -> bool:
    ordered = np.sort(numbers[:_SAMPLE_ROWS])
    return bool(np.count_nonzero(ordered[1:] > ordered[:-1]) >= _MAX_DISTINCT_KEPT_AS_TEXT)


def _is_surely_decimal(numerals: NDArray[np.bytes_]) -> bool:
    """Return whether the fields have no point, or have one that cannot be a thousands separator."""
    padded = numerals.tobytes()
    return b"." not in padded or bool(_SURELY_DECIMAL_PADDED.search(padded))


def _are_plain_numerals(characters: NDArray[np.uint8], numbers: FloatArray) -> bool:
    """Tell whether `numbers` lose nothing of their fields, given as rows × NUL-padded bytes."""
    if (np.isnan(numbers) != (characters[:, 0] == 0)).any():
        return False
    has_leading_zero = (characters[:, 0] == ord("0")) & _is_digit(characters[:, 1])
    long_fields = characters[_is_digit(characters[:, 15]), :16]
    if has_leading_zero.any() or _is_digit(long_fields).all(axis=1).any():
        return False
    flat = characters.ravel()
    others = np.flatnonzero((flat > ord("9")) | ((flat < ord("-")) & (flat != 0)))
    starts_exponent = (flat[others] == ord("e")) & ~_is_digit(flat[others + 1])
    signs_exponent = (flat[others] == ord("+")) & (flat[others - 1] == ord("e"))
    return bool((starts_exponent | signs_exponent).all())


def _is_digit(characters: NDArray[np.uint8]) -> BoolArray:
    return (characters >= ord("0")) & (characters <= ord("9"))
