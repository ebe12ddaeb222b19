"""Predicts over a decision grid by sending whole rectangles down the tree, not their points."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.models.tree.criterion import argmax_with_tolerance
from engine.models.tree.node_samples import NodeSamples
from engine.models.tree.routing import TreeRouter
from engine.models.tree.split import SplitKind
from engine.models.tree.structure import LEAF, NodeReason, Tree
from engine.preprocessing.decision_grid import DecisionGrid, ThresholdHandles
from engine.preprocessing.schema import Schema

PixelValue = TypeVar("PixelValue", np.int32, np.float64)
_START = 0
_STOP = 1
_RELIABLE_DECIMALS = 9  # decimals past which running sums over a picture cannot be trusted


@dataclass(frozen=True, eq=False)
class TreeRegions:
    """The rectangles of a grid, each with the node at which it stops."""

    tree: Tree
    grid: DecisionGrid
    boxes: IntArray  # (x or y, start or stop, rectangles), as grid indices
    end_samples: NodeSamples
    handles: ThresholdHandles

    @classmethod
    def from_tree(cls, tree: Tree, schema: Schema, grid: DecisionGrid, n_decided: int) -> "TreeRegions":
        """Divide the grid among the tree's nodes. Nodes from index `n_decided` on count as leaves."""
        split_sources = np.where(np.arange(len(tree)) < n_decided, tree.split_sources(), LEAF)
        boxes = _initial_boxes(schema, grid)
        node = np.repeat(np.arange(tree.n_roots), boxes.shape[2])
        boxes = np.tile(boxes, tree.n_roots)
        samples = NodeSamples(np.arange(len(node)), node)
        end_boxes = []
        end_samples = []
        cuts = []
        while len(samples):
            for axis in (0, 1):
                boxes, samples, new_cuts = _cut_boxes(
                    tree, grid, axis, boxes, samples, split_sources[samples.node] != LEAF
                )
                cuts.append(new_cuts)
            onward, resting = TreeRouter(tree, _corner_cases(grid, boxes), split_sources).descend(samples)
            end_boxes.append(boxes[:, :, resting.rows])
            end_samples.append(resting)
            boxes = boxes[:, :, onward.rows]
            samples = NodeSamples(np.arange(len(onward)), onward.node, onward.weights)
        node, axes, line, start, stop = np.concatenate(cuts, axis=1)
        is_manual = tree.reason[node] == NodeReason.MANUAL
        handles = ThresholdHandles(
            tree.node_id[node], axes == 0, tree.operand[node], is_manual, line, start, stop
        )
        return cls(
            tree, grid, np.concatenate(end_boxes, axis=2), NodeSamples.concatenate(end_samples), handles
        )

    def class_image(self) -> IntArray:
        """Return the index of the predicted class at each grid point, with shape (height, width)."""
        if self.end_samples.weights is not None:
            return argmax_with_tolerance(self._probability_images(self.tree.relative_class_weights))
        return self._paint(self.tree.label[self.end_samples.node].astype(np.int32))

    def value_image(self) -> FloatArray:
        """Return the predicted number at each grid point, with shape (height, width)."""
        return self.tree.value.take(self._paint(self.end_samples.node.astype(np.int32)))

    def confidence_image(self) -> FloatArray:
        """Return the predicted class's probability at each grid point, with shape (height, width)."""
        if self.end_samples.weights is not None:
            return np.take_along_axis(self._probability_images(), self.class_image()[None], axis=0)[0]
        nodes = self.end_samples.node
        best = self.tree.class_probabilities(nodes)[np.arange(len(nodes)), self.tree.label[nodes]]
        return best.take(self._paint(np.arange(len(best), dtype=np.int32)))

    def sum_node_values(self, values: FloatArray) -> FloatArray:
        """Sum `values`, of shape (n, nodes), over the nodes where each point stops, as (n, height, width)."""
        ends = self.end_samples
        return np.array([self._paint(row.take(ends.node) * ends.effective_weights) for row in values])

    def _probability_images(self, class_weights: FloatArray | float = 1.0) -> FloatArray:
        values = self.tree.class_probabilities(np.arange(len(self.tree))) * class_weights
        return self.sum_node_values(values.T).round(_RELIABLE_DECIMALS)

    def _paint(self, values: NDArray[PixelValue]) -> NDArray[PixelValue]:
        """Return, at each point, the sum of `values` over the rectangles that cover it.

        Only the four corners of each rectangle are written, and running sums fill in the rest.
        """
        height, width = self.grid.shape
        image = np.zeros((height + 1, width + 1), values.dtype)
        for x, y in ((_START, _START), (_START, _STOP), (_STOP, _START), (_STOP, _STOP)):
            np.add.at(image, (self.boxes[1, y], self.boxes[0, x]), values if x == y else -values)
        # Only lines on which a rectangle starts or stops differ from the one before.
        is_new = np.zeros(height + 1, np.bool_)
        is_new[self.boxes[1].ravel()] = True
        lines = image[is_new].cumsum(axis=0, dtype=values.dtype).cumsum(axis=1, dtype=values.dtype)
        return lines[:, :width].take(is_new.cumsum()[:height] - 1, axis=0)


def _initial_boxes(schema: Schema, grid: DecisionGrid) -> IntArray:
    """Return the rectangles at the root. An axis of categories has one for each, unless they are in order."""
    ranges = []
    for feature, values in ((grid.x_feature, grid.xs), (grid.y_feature, grid.ys)):
        if feature is None or schema.features[feature].is_numeric:
            changes = np.empty(0, np.intp)
        elif schema.features[feature].is_ordinal and np.array_equal(values, np.sort(values), equal_nan=True):
            changes = np.flatnonzero(np.diff(np.isnan(values))) + 1  # only missing values are set apart
        else:
            changes = np.flatnonzero(values[1:] != values[:-1]) + 1
        ranges.append(np.array([np.append(0, changes), np.append(changes, len(values))]))
    x_ranges, y_ranges = ranges
    return np.array([np.tile(x_ranges, y_ranges.shape[1]), np.repeat(y_ranges, x_ranges.shape[1], axis=1)])


def _cut_boxes(
    tree: Tree, grid: DecisionGrid, axis: int, boxes: IntArray, samples: NodeSamples, is_inner: BoolArray
) -> tuple[IntArray, NodeSamples, IntArray]:
    """Cut each rectangle that its node's threshold crosses on this axis.

    Return the new rectangles, their samples, and each cut's node, axis, line, start and stop as (5, cuts).
    """
    feature, values = (grid.y_feature, grid.ys) if axis else (grid.x_feature, grid.xs)
    split_kind = tree.split_kind[samples.node]
    is_strict = split_kind == SplitKind.STRICT_THRESHOLD.value
    is_threshold = is_strict | (split_kind == SplitKind.THRESHOLD.value)
    on_axis = np.flatnonzero(is_inner & (tree.feature[samples.node] == feature) & is_threshold)
    threshold = tree.operand[samples.node[on_axis]]
    line = np.where(
        is_strict[on_axis], values.searchsorted(threshold), values.searchsorted(threshold, "right")
    )
    runs_through = (boxes[axis, _START, on_axis] < line) & (line < boxes[axis, _STOP, on_axis])
    crossed = on_axis[runs_through]
    line = line[runs_through]
    new_cuts = np.array(
        [samples.node[crossed], np.full(len(crossed), axis), line, *boxes[1 - axis][:, crossed]]
    )
    entries = np.append(samples.rows, crossed)
    boxes = boxes[:, :, entries]
    boxes[axis, _STOP, crossed] = boxes[axis, _START, len(samples) :] = line
    samples = samples.take(entries)
    return boxes, NodeSamples(np.arange(len(samples)), samples.node, samples.weights), new_cuts


def _corner_cases(grid: DecisionGrid, boxes: IntArray) -> FloatArray:
    """Return one case from each rectangle, as (features, rectangles). All its points take the same branch."""
    cases = np.repeat(grid.fixed_values[:, None], boxes.shape[2], axis=1)
    for axis, (feature, values) in enumerate(((grid.x_feature, grid.xs), (grid.y_feature, grid.ys))):
        if feature is not None:
            cases[feature] = values[boxes[axis, _START]]
    return cases
