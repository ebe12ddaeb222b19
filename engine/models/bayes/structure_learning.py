"""Finding a tree-augmented network (Friedman, Geiger and Goldszmidt 1997)."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import FloatArray, IntArray, batch_slices
from engine.models.bayes.discrete_feature import DiscreteFeature
from engine.preprocessing.dataset import Dataset
from engine.progress import Progress


def find_bin_edges(values: FloatArray, bands: int) -> FloatArray:
    """Each halfway between two neighbouring values, near to where an equal share of the rows ends."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    below = np.arange(len(distinct) - 1)
    if len(distinct) > bands:
        ends, wanted = counts.cumsum()[:-1], np.arange(1, bands) * counts.sum() / bands
        below = np.unique([np.abs(ends - end).argmin() for end in wanted])
    return np.array([_between(distinct[at], distinct[at + 1]) for at in below])


def _between(low: float, high: float) -> float:
    middle = float(f"{(low + high) / 2:.14g}")
    return middle if low <= middle < high else low


def conditional_mutual_information(
    data: Dataset, inputs: Sequence[DiscreteFeature], progress: Progress
) -> FloatArray:
    """I(X; Y | class) in bits for every pair, each over the rows that have both."""
    sizes = [len(each) for each in inputs]
    starts, owner = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(inputs)), sizes)
    information, rows = np.zeros((2, len(inputs), len(inputs)))
    for place in range(classes := len(data.schema.classes)):
        members, joint = data.x[:, data.y == place], np.zeros((len(owner), len(owner)))
        for block in batch_slices(members.shape[1], 4_000_000 // len(owner)):
            progress((place + block.start / max(members.shape[1], 1)) / classes)
            flags = np.concatenate(
                [each.encode(members[:, block]) == np.arange(len(each))[:, None] for each in inputs],
                dtype=np.float32,
            )
            joint += flags @ flags.T
        single = np.add.reduceat(joint, starts, axis=1)  # levels × the other input
        both = np.add.reduceat(single, starts, axis=0)
        own = np.add.reduceat(_x_log_x(single), starts, axis=0)
        information += (
            np.add.reduceat(np.add.reduceat(_x_log_x(joint), starts, axis=1), starts, axis=0)
            + _x_log_x(both)
            - own
            - own.T
        )
        rows += both
    return (information / rows.clip(1)).clip(0)


def _x_log_x(counts: FloatArray) -> FloatArray:
    return counts * np.log2(counts.clip(1))


def maximum_spanning_tree(weights: FloatArray, root: int) -> tuple[IntArray, IntArray]:
    """By Prim's rule: the order in which the inputs join, and each one's parent. Ties go to the leftmost."""
    weights = weights.round(11)
    order, parent, best = [root], np.full(len(weights), root), weights[root].copy()
    is_out = np.arange(len(weights)) != root
    while is_out.any():
        order.append(joined := int(np.where(is_out, best, -1).argmax()))
        is_out[joined] = False
        is_nearer = is_out & (weights[joined] > best)
        parent[is_nearer], best[is_nearer] = joined, weights[joined, is_nearer]
    parent[root] = -1
    return np.array(order), parent
