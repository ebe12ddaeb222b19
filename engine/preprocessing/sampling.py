"""Folds, holdout samples and bootstrap samples that are the same on every machine for one seed."""

import math

import numpy as np

from engine.arrays import IntArray
from engine.errors import DataError
from engine.messages import message


def require_valid_seed(seed: int) -> None:
    if seed < 0:
        raise DataError(message("The seed cannot be negative."), message("Give a whole number from 0 up."))


def stratified_folds(classes: IntArray, fold_count: int, seed: int) -> IntArray:
    """Return each row's fold. Rows are shuffled, grouped by class and dealt out like cards."""
    fold = np.empty(len(classes), np.intp)
    fold[_shuffle_within_classes(classes, seed)] = np.arange(len(classes)) % fold_count
    return fold


def contiguous_folds(row_count: int, fold_count: int) -> IntArray:
    """Return each row's fold, unshuffled. If the rows do not divide evenly, the first folds get one more."""
    return np.repeat(
        np.arange(fold_count), row_count // fold_count + (np.arange(fold_count) < row_count % fold_count)
    )


def count_holdout_rows(row_count: int, size: float) -> int:
    """Return how many rows to hold out. `size` is a count or, below 1, a fraction that is rounded up."""
    return int(size) if size >= 1 else math.ceil(round(size * row_count, 9))


def bootstrap_sample(row_count: int, seed: int, repetition: int) -> IntArray:
    """Return `row_count` sorted row indices, drawn with replacement. Each `repetition` draws others."""
    require_valid_seed(seed)
    random_bits = np.random.PCG64(seed).jumped(2 + repetition).random_raw(row_count)
    return np.sort(random_bits % np.uint64(row_count)).astype(np.intp)


def out_of_bag_probability(row_count: int) -> float:
    """Return the probability that a bootstrap sample leaves out a given row."""
    return (1 - 1 / row_count) ** row_count


def stratified_sample(classes: IntArray, fraction: float, seed: int) -> IntArray:
    """Return the sorted indices of a fraction of the rows, with each class in proportion.

    Editing one row moves few others into or out of the sample.
    """
    count = round(fraction * len(classes))
    # Without a jump, data that was generated from the same seed would come out sorted.
    order = _shuffle_within_classes(classes, seed, jumps=1)
    sorted_classes = classes[order]
    evenly_spaced = ((np.arange(count) + 0.5) * len(classes) / max(count, 1)).astype(np.intp)
    quota = np.bincount(sorted_classes[evenly_spaced], minlength=sorted_classes.max(initial=0) + 1)
    rank = np.arange(len(classes)) - np.searchsorted(sorted_classes, sorted_classes)
    return np.sort(order[rank < quota[sorted_classes]])


def grouped_folds(classes: IntArray, groups: IntArray, fold_count: int, seed: int) -> IntArray:
    """Return each row's fold, the same for a whole group. The groups are dealt out by class and by size."""
    _codes, first_rows, group_of_row, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    largest_first_by_class = classes[first_rows].astype(np.int64) * (len(groups) + 1) - sizes
    return stratified_folds(largest_first_by_class, fold_count, seed)[group_of_row]


def grouped_sample(classes: IntArray, groups: IntArray, fraction: float, seed: int) -> IntArray:
    """Return the sorted indices of the rows of a fraction of the groups, with each class in proportion."""
    codes, first_rows = np.unique(groups, return_index=True)
    sampled = codes[stratified_sample(classes[first_rows], fraction, seed)]
    return np.flatnonzero(np.isin(groups, sampled))


def _shuffle_within_classes(classes: IntArray, seed: int, jumps: int = 0) -> IntArray:
    """Return the row indices grouped by class and shuffled within each. `jumps` picks the random stream."""
    require_valid_seed(seed)
    # Raw bits, because numpy promises that only these stay the same from version to version.
    return np.lexsort((np.random.PCG64(seed).jumped(jumps).random_raw(len(classes)), classes))
