"""Finding target leakage: an input that nearly gives the answer away by itself."""

from functools import partial

import numpy as np

from engine.arrays import FloatArray
from engine.data.column import ColumnRole
from engine.data.notes import EditRemedy, Note
from engine.data.table import Table
from engine.messages import counted, quote_names
from engine.preprocessing.dataset import Dataset

# What a leaking input may leave unexplained, as a share of the baseline's errors. With many classes an honest
# measurement often comes close, as the petals of irises do.
_MAX_ERRORS_OF_TWO_CLASSES = 0.1
_MAX_ERRORS_OF_MANY = 0.02
_MAX_UNEXPLAINED_VARIANCE = 0.005
_MIN_ROWS = 30  # with fewer rows, leaks are not looked for
_SAMPLE_SIZE = 5000  # a much larger table is thinned to about this many rows


def find_leak_warning(data: Dataset) -> Note | None:
    """Return a warning about the inputs that leak the target, with a remedy that ignores them."""
    names = _find_leaking_inputs(data)
    if not names:
        return None
    text = counted(
        "The input {names} alone nearly gives the answer away. "
        "If it is not known when you predict, leave it out.",
        "Each of the inputs {names} alone nearly gives the answer away. "
        "If they are not known when you predict, leave them out.",
        len(names),
        names=quote_names(names),
    )
    title = counted("Leave it out", "Leave them out", len(names))
    return Note(text, EditRemedy(title, partial(_ignore_columns, names=names)))


def _ignore_columns(table: Table, names: list[str]) -> Table:
    for name in names:
        table = table.with_role(name, ColumnRole.IGNORED)
    return table


def _find_leaking_inputs(data: Dataset) -> list[str]:
    if len(data) < _MIN_ROWS:
        return []
    sample = np.arange(len(data))
    if data.groups is not None and data.group_count >= _MIN_ROWS:
        # Rows of one group are neighbours by every input, and share their answer.
        sample = np.unique(data.groups, return_index=True)[1]
    sample = sample[:: max(1, len(sample) // _SAMPLE_SIZE)]
    y = data.y[sample]
    has_classes = bool(data.schema.classes)
    inputs = zip(data.schema.features, data.x[:, sample], strict=True)
    return [
        feature.name
        for feature, values in inputs
        if not feature.is_word_count and _leaks_target(values, feature.is_numeric, y, has_classes)
    ]


def _leaks_target(values: FloatArray, is_numeric: bool, y: FloatArray, has_classes: bool) -> bool:
    """Return whether rows that are neighbours when sorted by this input nearly always share their target."""
    values = np.nan_to_num(values, nan=np.inf)
    # Equal values are shuffled, so that a table that is sorted by its target does not seem to leak it.
    order = np.lexsort((np.random.PCG64(0).random_raw(len(y)), values))
    values, y = values[order], y[order]
    are_neighbours = np.full(len(y) - 1, True) if is_numeric else values[1:] == values[:-1]
    if are_neighbours.mean() < 0.5:
        return False
    if not has_classes:
        return bool(np.square(np.diff(y))[are_neighbours].mean() < 2 * _MAX_UNEXPLAINED_VARIANCE * y.var())
    counts = np.bincount(y.astype(np.intp))
    unavoidable = np.count_nonzero(counts) - 1 if is_numeric else 0  # where one class's range ends
    changes = np.count_nonzero((y[1:] != y[:-1]) & are_neighbours) - unavoidable
    baseline_errors = len(y) - counts.max()
    class_count = np.count_nonzero(counts)
    max_errors = baseline_errors * (_MAX_ERRORS_OF_TWO_CLASSES if class_count == 2 else _MAX_ERRORS_OF_MANY)
    return bool(
        baseline_errors >= 5 * class_count and changes <= 2 * max_errors
    )  # an error makes two changes
