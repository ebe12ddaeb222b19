"""What the rows at each node come to: their counts, the node's answer and its impurity."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.dataset import Dataset
from engine.methods.trees.flow import Flow
from engine.methods.trees.scoring import TIE, Measure


class Summary(NamedTuple):
    counts: Floats
    label: Ints
    value: Floats
    impurity: Floats


def summary(data: Dataset, measure: Measure, flow: Flow, width: int) -> Summary:
    y = data.y.take(flow.rows)
    if measure.classes:
        counts = measure.tallied(y, flow.weights, flow.node, width)
        weighted, size = measure.weighted(counts), measure.size(counts)
        label = (weighted >= weighted.max(axis=0) - TIE * size).argmax(axis=0)
        impurity = np.maximum(measure.cost(counts), 0) * measure.unit / np.where(size > 0, size, 1)
        return Summary(counts.T, label, np.zeros(width), np.where((counts > 0).sum(axis=0) > 1, impurity, 0))
    sizes, mean, variance, _deviations = moments(y, flow, width)
    value = mean if measure.settings.leaf_value == "mean" else _medians(y, flow.node, width)
    return Summary(sizes[:, None], np.zeros(width, np.intp), value, variance)


def moments(y: Floats, flow: Flow, width: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Each node's size, mean and variance, and each entry's distance from its node's mean."""
    sizes = np.bincount(flow.node, flow.weights, width).astype(np.float64)

    def average(values: Floats) -> Floats:
        return np.bincount(flow.node, values * flow.amounts, width) / np.where(sizes > 0, sizes, 1)

    origin = np.zeros(width)
    origin[flow.node] = y  # any one of the node's own numbers: equal numbers then differ by exactly 0
    deviations = y - origin[flow.node]
    offset = average(deviations)
    deviations -= offset[flow.node]
    return sizes, origin + offset, average(np.square(deviations)), deviations


def _medians(y: Floats, node: Ints, width: int) -> Floats:
    ordered, sizes = y[np.lexsort((y, node))], np.bincount(node, minlength=width)
    starts = np.cumsum(sizes) - sizes
    lower, upper = (ordered.take(starts + half, mode="clip") for half in ((sizes - 1) // 2, sizes // 2))
    return lower / 2 + upper / 2
