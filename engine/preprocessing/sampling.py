import math

import numpy as np

from engine.arrays import IntArray
from engine.errors import DataError
from engine.messages import message


def require_valid_seed(seed: int) -> None:
    if seed < 0:
        raise DataError(message("The seed cannot be negative."), message("Give a whole number from 0 up."))


def stratified_folds(classes: IntArray, folds: int, seed: int) -> IntArray:
    """Each row's fold. Rows are shuffled, grouped by class and dealt out like cards."""
    fold = np.empty(len(classes), np.intp)
    fold[_shuffled_by_class(classes, seed)] = np.arange(len(classes)) % folds
    return fold


def contiguous_folds(rows: int, folds: int) -> IntArray:
    """Each row's fold. Where the rows do not divide evenly, the first folds have one more."""
    return np.repeat(np.arange(folds), rows // folds + (np.arange(folds) < rows % folds))


def count_holdout_rows(rows: int, size: float) -> int:
    """`size` is a number of rows or, below 1, a share that is rounded up."""
    return int(size) if size >= 1 else math.ceil(round(size * rows, 9))


def bootstrap_sample(rows: int, seed: int, turn: int) -> IntArray:
    """As many rows again, drawn with replacement, in order."""
    require_valid_seed(seed)
    return np.sort(np.random.PCG64(seed).jumped(2 + turn).random_raw(rows) % np.uint64(rows)).astype(np.intp)


def out_of_bag_probability(rows: int) -> float:
    return (1 - 1 / rows) ** rows


def stratified_sample(classes: IntArray, share: float, seed: int) -> IntArray:
    """That share of the rows, with each class in proportion. An edit of one row moves few others."""
    count, order = round(share * len(classes)), _shuffled_by_class(classes, seed, jumps=1)
    in_order = classes[order]
    evenly = ((np.arange(count) + 0.5) * len(classes) / max(count, 1)).astype(np.intp)
    quota = np.bincount(in_order[evenly], minlength=in_order.max(initial=0) + 1)
    rank = np.arange(len(classes)) - np.searchsorted(in_order, in_order)
    return np.sort(order[rank < quota[in_order]])


def _shuffled_by_class(classes: IntArray, seed: int, jumps: int = 0) -> IntArray:
    """Without a jump, data that was generated from the same seed would come out sorted."""
    require_valid_seed(seed)
    # Raw bits, because numpy promises that only these stay the same from version to version.
    return np.lexsort((np.random.PCG64(seed).jumped(jumps).random_raw(len(classes)), classes))
