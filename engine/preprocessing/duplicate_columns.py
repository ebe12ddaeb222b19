"""Finding columns that are copies of one quantity, such as minutes and the charge for those minutes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.column import Column

# Iris's petal length and width, which are related but distinct, have a rank correlation of 0.94.
_MIN_ASSOCIATION = 0.98
_MIN_SHARED_ROWS = 5


def group_duplicate_columns(
    columns: Iterable[Column], rows: IntArray, max_groups: int | None = None
) -> dict[Column, list[Column]]:
    """Map each column that is no copy of an earlier one to its later copies, as far as `rows` show."""
    samples: dict[Column, _Sample] = {}
    copies: dict[Column, list[Column]] = {}
    for column in columns:
        if len(copies) == max_groups:
            break
        sample = _Sample.from_column(column, rows)
        for original, earlier in samples.items():
            if _association(sample, earlier) >= _MIN_ASSOCIATION:
                copies[original].append(column)
                break
        else:
            samples[column] = sample
            copies[column] = []
    return copies


@dataclass(frozen=True, eq=False)
class _Sample:
    """Some rows of a column. Each array has the shape (rows,)."""

    is_numeric: bool
    is_known: BoolArray
    codes: IntArray  # the index of each value among the distinct ones
    ranks: FloatArray  # equal values share their mean rank

    @classmethod
    def from_column(cls, column: Column, rows: IntArray) -> "_Sample":
        _values, codes, counts = np.unique(column.values[rows], return_inverse=True, return_counts=True)
        ranks = counts.cumsum() - counts / 2
        return cls(column.kind.is_numeric, ~column.is_missing[rows], codes, ranks[codes])


def _association(first: _Sample, second: _Sample) -> float:
    """Return how nearly two columns say the same, from 0 to 1, on the rows that have both values."""
    is_shared = first.is_known & second.is_known
    if np.count_nonzero(is_shared) < _MIN_SHARED_ROWS:
        return 0
    if first.is_numeric and second.is_numeric:
        return _absolute_correlation(first.ranks[is_shared], second.ranks[is_shared])
    if first.is_numeric or second.is_numeric:
        numbers, categories = (first, second) if first.is_numeric else (second, first)
        return _correlation_ratio(categories.codes[is_shared], numbers.ranks[is_shared])
    return _code_agreement(first.codes[is_shared], second.codes[is_shared])


def _absolute_correlation(x: FloatArray, y: FloatArray) -> float:
    x = x - x.mean()
    y = y - y.mean()
    norm = np.sqrt((x @ x) * (y @ y))
    return float(abs(x @ y) / norm) if norm else 0


def _correlation_ratio(codes: IntArray, y: FloatArray) -> float:
    """Return the correlation ratio, adjusted so that having many categories does not by itself raise it."""
    counts = np.bincount(codes)
    degrees_of_freedom = len(y) - np.count_nonzero(counts)
    if degrees_of_freedom < _MIN_SHARED_ROWS or not y.var():
        return 0
    residuals = y - np.bincount(codes, y)[codes] / counts[codes]
    unexplained = residuals @ residuals / degrees_of_freedom / y.var(ddof=1)
    return float(np.sqrt(max(1 - unexplained, 0)))


def _code_agreement(first: IntArray, second: IntArray) -> float:
    """Return the lesser of Goodman and Kruskal's two λ, which is 1 if the categories match one to one."""
    width = int(second.max()) + 1
    cells, counts = np.unique(first * width + second, return_counts=True)
    if len(first) - len(cells) < _MIN_SHARED_ROWS:  # any two columns of unique names match one to one
        return 0
    lambdas = []
    for given, predicted in ((cells // width, second), (cells % width, first)):
        modal_counts = np.zeros(given.max() + 1, np.intp)
        np.maximum.at(modal_counts, given, counts)
        baseline_errors = len(predicted) - np.bincount(predicted).max()
        errors = len(predicted) - modal_counts.sum()
        lambdas.append(1 - errors / baseline_errors if baseline_errors else 0)
    return float(min(lambdas))
