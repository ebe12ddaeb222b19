"""Computes the counts, prediction and impurity of nodes from their rows."""

from typing import NamedTuple

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.tree.criterion import SCORE_TOLERANCE, Criterion
from engine.models.tree.node_samples import NodeSamples
from engine.preprocessing.dataset import Dataset


class NodeStatistics(NamedTuple):
    """The statistics of each node, as parallel arrays named as in `NodeArrays`."""

    counts: FloatArray
    label: IntArray
    value: FloatArray
    impurity: FloatArray


def compute_node_statistics(
    data: Dataset, criterion: Criterion, samples: NodeSamples, n_nodes: int
) -> NodeStatistics:
    y = data.y.take(samples.rows)
    if criterion.n_classes:
        counts = criterion.count_by_group(y, samples.weights, samples.node, n_nodes)
        weighted = criterion.apply_class_weights(counts)
        size = criterion.weighted_size(counts)
        label = (weighted >= weighted.max(axis=0) - SCORE_TOLERANCE * size).argmax(axis=0)
        impurity = (
            np.maximum(criterion.cost(counts), 0) * criterion.display_scale / np.where(size > 0, size, 1)
        )
        is_mixed = (counts > 0).sum(axis=0) > 1
        return NodeStatistics(counts.T, label, np.zeros(n_nodes), np.where(is_mixed, impurity, 0))
    sizes, mean, variance, _deviations = compute_node_moments(y, samples, n_nodes)
    value = mean if criterion.settings.leaf_value == "mean" else _compute_medians(y, samples.node, n_nodes)
    return NodeStatistics(sizes[:, None], np.zeros(n_nodes, np.intp), value, variance)


def compute_node_moments(
    y: FloatArray, samples: NodeSamples, n_nodes: int
) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
    """Return each node's size, mean and variance, and each entry's deviation from its node's mean."""
    sizes = np.bincount(samples.node, samples.weights, n_nodes).astype(np.float64)

    def average(values: FloatArray) -> FloatArray:
        return np.bincount(samples.node, values * samples.effective_weights, n_nodes) / np.where(
            sizes > 0, sizes, 1
        )

    origin = np.zeros(n_nodes)
    origin[samples.node] = y  # any one of the node's own numbers: equal numbers then differ by exactly 0
    deviations = y - origin[samples.node]
    offset = average(deviations)
    deviations -= offset[samples.node]
    return sizes, origin + offset, average(np.square(deviations)), deviations


def _compute_medians(y: FloatArray, node: IntArray, n_nodes: int) -> FloatArray:
    ordered = y[np.lexsort((y, node))]
    sizes = np.bincount(node, minlength=n_nodes)
    starts = np.cumsum(sizes) - sizes
    lower = ordered.take(starts + (sizes - 1) // 2, mode="clip")
    upper = ordered.take(starts + sizes // 2, mode="clip")
    return lower / 2 + upper / 2
