"""Converting columns to and from pandas data frames."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind, ColumnRole, parse_cells
from engine.data.column_inference import ColumnDeclaration, infer_columns
from engine.data.notes import Note
from engine.data.parsing import ParseFormat
from engine.errors import DataError
from engine.formatting import EXCEL_EPOCH, SECONDS_PER_DAY
from engine.messages import message

if TYPE_CHECKING:
    import pandas as pd

_ATTRS_KEY = "chalktree"
_PREPARED_KEY = "chalktree_is_prepared"
_MAX_EXACT_INTEGER = 2**53


def require_frame(value: object) -> None:
    import pandas as pd

    if not isinstance(value, pd.DataFrame):
        raise DataError(
            message("A value of the type {type} is not a table.", type=type(value).__name__),
            message("Give a pandas DataFrame, or a table from read_table."),
        )


def cells_from_series(series: "pd.Series") -> Cells:
    """Return a series as raw cells. An integer that a float cannot hold exactly becomes a text."""
    if series.dtype.kind in "fiu":
        numbers = series.to_numpy(np.float64, copy=True, na_value=np.nan)
        if series.dtype.kind == "f" or not (np.abs(numbers) >= _MAX_EXACT_INTEGER).any():
            return Cells.from_numbers(numbers)
    return Cells.from_values(series.astype(object).where(series.notna(), None).tolist())


def columns_from_frame(frame: "pd.DataFrame") -> tuple[tuple[Column, ...], tuple[Note, ...]]:
    """Infer kinds and roles as for a file, except that a categorical column is always a category."""
    require_frame(frame)
    headings = dict(enumerate(map(str, frame.columns)))
    cells = {index: cells_from_series(series) for index, (_label, series) in enumerate(frame.items())}
    declarations = {
        index: ColumnDeclaration(ColumnKind.CATEGORY, _ordered_categories(dtype))
        for index, dtype in enumerate(frame.dtypes)
        if dtype.name == "category"
    }
    return infer_columns(headings, cells, ",", declarations)


def _ordered_categories(dtype: "pd.CategoricalDtype") -> tuple[str, ...]:
    """Return the categories of an ordered dtype as a column calls them. An unordered one gives none."""
    cells = Cells.from_values(dtype.categories.tolist() if dtype.ordered else [])
    return parse_cells(cells, ColumnKind.CATEGORY, ParseFormat())[1]


def frame_from_columns(columns: Sequence[Column], is_prepared: bool) -> "pd.DataFrame":
    """Copy the columns' values to a frame, and record their kinds and roles in its `attrs`."""
    import pandas as pd

    frame = pd.DataFrame({column.name: _series_from_column(column) for column in columns})
    frame.attrs[_ATTRS_KEY] = {
        column.name: {"dtype": dtype.name, "kind": str(column.kind), "role": str(column.role)}
        for column, dtype in zip(columns, frame.dtypes, strict=True)
    }
    frame.attrs[_PREPARED_KEY] = is_prepared
    return frame


def is_prepared_frame(frame: "pd.DataFrame") -> bool:
    """Return whether the frame's values were copied from a table after its preparation steps."""
    require_frame(frame)
    return bool(frame.attrs.get(_PREPARED_KEY))


def recorded_kinds_and_roles(frame: "pd.DataFrame") -> dict[str, tuple[ColumnKind, ColumnRole]]:
    """Return what `frame_from_columns` recorded, for the columns that still have their name and dtype."""
    records = frame.attrs.get(_ATTRS_KEY, {})
    return {
        name: (ColumnKind(records[name]["kind"]), ColumnRole(records[name]["role"]))
        for name, dtype in frame.dtypes.items()
        if name in records and records[name]["dtype"] == dtype.name
    }


def _series_from_column(column: Column) -> "pd.Series":
    import pandas as pd

    if column.kind is ColumnKind.NUMBER:
        known = column.non_missing_values
        is_integer = ((known == np.round(known)) & (np.abs(known) < _MAX_EXACT_INTEGER)).all()
        return pd.Series(column.values, dtype="Int64" if is_integer else "Float64", copy=True)
    if column.kind.is_numeric:
        seconds = np.round(column.values * SECONDS_PER_DAY).astype("timedelta64[s]")
        return pd.Series(
            seconds if column.kind is ColumnKind.TIME else np.datetime64(EXCEL_EPOCH, "s") + seconds
        )
    labels = pd.Series(pd.Categorical.from_codes(column.values, column.labels))
    if column.kind is ColumnKind.TEXT:
        return labels.astype("string")
    if column.is_ordinal:
        return labels.cat.set_categories(column.listed_categories, ordered=True)
    return labels.cat.set_categories(column.categories)
