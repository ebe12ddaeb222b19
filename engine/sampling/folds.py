import math

import numpy as np

from engine.arrays import Ints
from engine.errors import DataError
from engine.messages import message


def require_usable(seed: int) -> None:
    if seed < 0:
        raise DataError(message("The seed cannot be negative."), message("Give a whole number from 0 up."))


def stratified_folds(classes: Ints, folds: int, seed: int) -> Ints:
    """Each row's fold. Rows are shuffled, grouped by class and dealt out like cards."""
    fold = np.empty(len(classes), np.intp)
    fold[_shuffled_by_class(classes, seed)] = np.arange(len(classes)) % folds
    return fold


def blocks_in_order(rows: int, folds: int) -> Ints:
    """Each row's fold. Where the rows do not divide evenly, the first folds have one more."""
    return np.repeat(np.arange(folds), rows // folds + (np.arange(folds) < rows % folds))


def held_out_count(rows: int, size: float) -> int:
    """`size` is a number of rows or, below 1, a share that is rounded up."""
    return int(size) if size >= 1 else math.ceil(round(size * rows, 9))


def bootstrap_sample(rows: int, seed: int, turn: int) -> Ints:
    """As many rows again, drawn with replacement, in order."""
    require_usable(seed)
    return np.sort(np.random.PCG64(seed).jumped(2 + turn).random_raw(rows) % np.uint64(rows)).astype(np.intp)


def chance_of_being_left_out(rows: int) -> float:
    return (1 - 1 / rows) ** rows


def stratified_sample(classes: Ints, share: float, seed: int) -> Ints:
    """That share of the rows, with each class in proportion. An edit of one row moves few others."""
    count, order = round(share * len(classes)), _shuffled_by_class(classes, seed, jumps=1)
    in_order = classes[order]
    evenly = ((np.arange(count) + 0.5) * len(classes) / max(count, 1)).astype(np.intp)
    quota = np.bincount(in_order[evenly], minlength=in_order.max(initial=0) + 1)
    rank = np.arange(len(classes)) - np.searchsorted(in_order, in_order)
    return np.sort(order[rank < quota[in_order]])


def _shuffled_by_class(classes: Ints, seed: int, jumps: int = 0) -> Ints:
    """Without a jump, data that was generated from the same seed would come out sorted."""
    require_usable(seed)
    # Raw bits, because numpy promises that only these stay the same from version to version.
    return np.lexsort((np.random.PCG64(seed).jumped(jumps).random_raw(len(classes)), classes))
