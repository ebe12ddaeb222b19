"""What the working calls a dataset's rows, some of which may be copies of one table row."""

from engine.arrays import IntArray
from engine.data.row_counts import label_with_copies
from engine.messages import _
from engine.preprocessing.dataset import Dataset


def label_counted_rows(data: Dataset, rows: IntArray) -> list[str]:
    """Return the labels of these table rows, each with its number of copies in `data`, as in "3 (×14)"."""
    copies = data.rows.searchsorted(rows, "right") - data.rows.searchsorted(rows)
    return list(map(label_with_copies, data.table.row_labels(rows.tolist()), copies.tolist()))


def label_copy(data: Dataset, index: int) -> str:
    """Return the label of the dataset's row at `index`. It says which copy that is, as in "3 (2 of 14)"."""
    row = int(data.rows[index])
    (label,) = data.table.row_labels([row])
    start, stop = data.rows.searchsorted([row, row + 1]).tolist()
    if stop - start == 1:
        return label
    return _("{row} ({copy} of {n})", row=label, copy=index - start + 1, n=stop - start)
