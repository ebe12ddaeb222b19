import numpy as np

from engine.arrays import Ints


def stratified_folds(classes: Ints, folds: int, seed: int) -> Ints:
    """Each row's fold. Rows are shuffled, grouped by class and dealt out like cards."""
    # Raw bits, because numpy promises that only these stay the same from version to version.
    shuffle = np.random.PCG64(seed).random_raw(len(classes))
    fold = np.empty(len(classes), np.intp)
    fold[np.lexsort((shuffle, classes))] = np.arange(len(classes)) % folds
    return fold
