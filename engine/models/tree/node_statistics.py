"""What the rows at each node come to: their counts, the node's answer and its impurity."""

from typing import NamedTuple

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.tree.criterion import TIE_TOLERANCE, Criterion
from engine.models.tree.node_samples import NodeSamples
from engine.preprocessing.dataset import Dataset


class NodeStatistics(NamedTuple):
    counts: FloatArray
    label: IntArray
    value: FloatArray
    impurity: FloatArray


def compute_node_statistics(
    data: Dataset, measure: Criterion, flow: NodeSamples, width: int
) -> NodeStatistics:
    y = data.y.take(flow.rows)
    if measure.n_classes:
        counts = measure.count_by_group(y, flow.weights, flow.node, width)
        weighted, size = measure.apply_class_weights(counts), measure.weighted_size(counts)
        label = (weighted >= weighted.max(axis=0) - TIE_TOLERANCE * size).argmax(axis=0)
        impurity = np.maximum(measure.cost(counts), 0) * measure.display_scale / np.where(size > 0, size, 1)
        return NodeStatistics(
            counts.T, label, np.zeros(width), np.where((counts > 0).sum(axis=0) > 1, impurity, 0)
        )
    sizes, mean, variance, _deviations = compute_node_moments(y, flow, width)
    value = mean if measure.settings.leaf_value == "mean" else _medians(y, flow.node, width)
    return NodeStatistics(sizes[:, None], np.zeros(width, np.intp), value, variance)


def compute_node_moments(
    y: FloatArray, flow: NodeSamples, width: int
) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
    """Each node's size, mean and variance, and each entry's distance from its node's mean."""
    sizes = np.bincount(flow.node, flow.weights, width).astype(np.float64)

    def average(values: FloatArray) -> FloatArray:
        return np.bincount(flow.node, values * flow.effective_weights, width) / np.where(sizes > 0, sizes, 1)

    origin = np.zeros(width)
    origin[flow.node] = y  # any one of the node's own numbers: equal numbers then differ by exactly 0
    deviations = y - origin[flow.node]
    offset = average(deviations)
    deviations -= offset[flow.node]
    return sizes, origin + offset, average(np.square(deviations)), deviations


def _medians(y: FloatArray, node: IntArray, width: int) -> FloatArray:
    ordered, sizes = y[np.lexsort((y, node))], np.bincount(node, minlength=width)
    starts = np.cumsum(sizes) - sizes
    lower, upper = (ordered.take(starts + half, mode="clip") for half in ((sizes - 1) // 2, sizes // 2))
    return lower / 2 + upper / 2
