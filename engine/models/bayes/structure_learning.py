"""Learning the structure of a tree-augmented network (Friedman, Geiger and Goldszmidt 1997)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray, IntArray, batch_slices
from engine.models.bayes.discrete_feature import DiscreteFeature
from engine.preprocessing.dataset import Dataset
from engine.progress import Progress

TIE_DECIMALS = 11  # weights that agree to this many decimals are tied
_MAX_BATCH_CELLS = 4_000_000


def conditional_mutual_information(
    data: Dataset, features: Sequence[DiscreteFeature], progress: Progress
) -> FloatArray:
    """Return I(X; Y | class) in bits, as features × features. Each pair uses the rows that have both."""
    n_classes = len(data.schema.classes)
    level_counts = [len(feature) for feature in features]
    n_levels = sum(level_counts)
    starts = np.cumsum(level_counts) - level_counts

    def sum_over_levels(values: FloatArray, axis: int) -> FloatArray:
        """Reduce an axis with an entry for each level of every feature to one entry for each feature."""
        return np.add.reduceat(values, starts, axis=axis)

    information = np.zeros((len(features), len(features)))
    n_rows = np.zeros_like(information)
    for class_index in range(n_classes):
        class_x = data.x[:, data.y == class_index]
        class_size = class_x.shape[1]
        joint_counts = np.zeros((n_levels, n_levels))
        for batch in batch_slices(class_size, _MAX_BATCH_CELLS // n_levels):
            progress((class_index + batch.start / max(class_size, 1)) / n_classes)
            one_hot = _one_hot_encode(class_x[:, batch], features)
            joint_counts += one_hot @ one_hot.T
        marginal_counts = sum_over_levels(joint_counts, axis=1)  # levels × the other feature
        pair_totals = sum_over_levels(marginal_counts, axis=0)
        # n·I = Σ n(x,y) log n(x,y) + n log n − Σ n(x) log n(x) − Σ n(y) log n(y)
        joint_terms = sum_over_levels(sum_over_levels(_x_log_x(joint_counts), axis=1), axis=0)
        marginal_terms = sum_over_levels(_x_log_x(marginal_counts), axis=0)
        information += joint_terms + _x_log_x(pair_totals) - marginal_terms - marginal_terms.T
        n_rows += pair_totals
    return (information / n_rows.clip(1)).clip(0)


def _one_hot_encode(x: FloatArray, features: Sequence[DiscreteFeature]) -> NDArray[np.float32]:
    """Return the levels of all features × rows. A missing value is 0 at every level of its feature."""
    indicators = [feature.encode(x) == np.arange(len(feature))[:, None] for feature in features]
    return np.concatenate(indicators, dtype=np.float32)


def _x_log_x(counts: FloatArray) -> FloatArray:
    return counts * np.log2(counts.clip(1))


def maximum_spanning_tree(weights: FloatArray, root: int) -> tuple[IntArray, IntArray]:
    """Return the order in which Prim's algorithm adds the nodes, and each node's parent (-1 for the root).

    `weights` is nodes × nodes and not negative. Of tied nodes, the one with the lowest index joins first.
    """
    weights = weights.round(TIE_DECIMALS)
    join_order = [root]
    parents = np.full(len(weights), root)
    best_weights = weights[root].copy()  # of each node's heaviest edge into the tree
    is_outside = np.arange(len(weights)) != root
    while is_outside.any():
        node = int(np.where(is_outside, best_weights, -1).argmax())
        join_order.append(node)
        is_outside[node] = False
        is_heavier = is_outside & (weights[node] > best_weights)
        parents[is_heavier] = node
        best_weights[is_heavier] = weights[node, is_heavier]
    parents[root] = -1
    return np.array(join_order), parents
