"""How a table's rows are shared among its classes, and which class is of interest."""

import numpy as np

from engine.data.row_counts import is_homework, mask_left_out_rows
from engine.data.table import Table

_MIN_DOMINANT_SHARE = 0.6
_MAX_RARE_FRACTION = 1 / 3  # of the share that each class would have if all were even


def count_classes(table: Table) -> dict[str, float]:
    """Return how many rows each class of the target has. It is empty if the target has no classes."""
    target = table.target
    if target is None or target.kind.is_numeric:
        return {}
    is_counted = ~(target.is_missing | mask_left_out_rows(table))
    column = table.count_column
    weights = np.nan_to_num(column.values[is_counted]) if column and column.kind.is_numeric else None
    totals = np.bincount(target.values[is_counted], weights, len(target.labels))
    count_by_label = dict(zip(target.labels, totals.tolist(), strict=True))
    return {name: count_by_label[name] for name in target.categories if count_by_label[name] > 0}


def has_uneven_classes(table: Table) -> bool:
    """Return whether one class is so common, or so rare, that accuracy would mislead."""
    counts = list(count_classes(table).values())
    if len(counts) < 2:
        return False
    has_dominant_class = max(counts) >= _MIN_DOMINANT_SHARE * sum(counts)
    return has_dominant_class or min(counts) < _MAX_RARE_FRACTION * sum(counts) / len(counts)


def find_positive_class(table: Table) -> str | None:
    """Return the class that the user has chosen, or else the rarer of two. A tie goes to the second."""
    counts = count_classes(table)
    if table.target and table.target.positive_class in counts:
        return table.target.positive_class
    return min(reversed(counts), key=counts.__getitem__) if len(counts) == 2 else None


def find_class_of_interest(table: Table) -> str | None:
    """Return the class that nodes, rules and scores are about, or None if they treat all classes alike.

    It is the positive class. But until the user chooses, there is none in a homework table, which is shown
    as the textbooks have it, or where neither class is the rarer.
    """
    positive_class = find_positive_class(table)
    is_chosen = table.target is not None and table.target.positive_class == positive_class
    is_tied = len(set(count_classes(table).values())) == 1
    return positive_class if is_chosen or not (is_tied or is_homework(table)) else None
