"""A tree's answers on a plane. Whole rectangles go down the tree in place of their points."""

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
_START, _STOP = 0, 1
_NOISE = 9  # decimals past which running sums over a picture cannot be trusted


@dataclass(frozen=True, eq=False)
class TreeRegions:
    """The rectangles of a plane that come to rest at each node."""

    tree: Tree
    grid: DecisionGrid
    boxes: IntArray  # across or up × start or stop × patches, in lines of the grid
    end_samples: NodeSamples
    handles: ThresholdHandles

    @classmethod
    def from_tree(cls, tree: Tree, schema: Schema, plane: DecisionGrid, decided: int) -> "TreeRegions":
        """Nodes from `decided` on count as leaves."""
        asks = np.where(np.arange(len(tree)) < decided, tree.split_sources(), LEAF)
        boxes = _cells(schema, plane)
        node = np.repeat(np.arange(tree.n_roots), boxes.shape[2])
        boxes, flow = np.tile(boxes, tree.n_roots), NodeSamples(np.arange(len(node)), node)
        ended, rests, cuts = [], [], []
        while len(flow):
            for axis in (0, 1):
                boxes, flow, made = _cut(tree, plane, axis, boxes, flow, asks[flow.node] != LEAF)
                cuts.append(made)
            onward, resting = TreeRouter(tree, _corners(plane, boxes), asks).descend(flow)
            ended.append(boxes[:, :, resting.rows])
            rests.append(resting)
            boxes, flow = (
                boxes[:, :, onward.rows],
                NodeSamples(np.arange(len(onward)), onward.node, onward.weights),
            )
        node, axes, start, stop = np.concatenate(cuts, axis=1)
        is_by_hand = tree.reason[node] == NodeReason.MANUAL
        handles = ThresholdHandles(tree.node_id[node], axes == 0, tree.operand[node], is_by_hand, start, stop)
        return cls(tree, plane, np.concatenate(ended, axis=2), NodeSamples.concatenate(rests), handles)

    def class_image(self) -> IntArray:
        if self.end_samples.weights is not None:
            return argmax_with_tolerance(self._shares())
        return self._painted(self.tree.label[self.end_samples.node].astype(np.int32))

    def value_image(self) -> FloatArray:
        return self.tree.value.take(self._painted(self.end_samples.node.astype(np.int32)))

    def confidence_image(self) -> FloatArray:
        if self.end_samples.weights is not None:
            best: FloatArray = self._shares().max(axis=0)
            return best
        best = self.tree.class_probabilities(self.end_samples.node).max(axis=1)
        return best.take(self._painted(np.arange(len(best), dtype=np.int32)))

    def sum_node_values(self, values: FloatArray) -> FloatArray:
        """For anything × nodes, the sum over the nodes at which each point comes to rest."""
        return np.array(
            [
                self._painted(line.take(self.end_samples.node) * self.end_samples.effective_weights)
                for line in values
            ]
        )

    def _shares(self) -> FloatArray:
        return self.sum_node_values(self.tree.class_probabilities(np.arange(len(self.tree))).T).round(_NOISE)

    def _painted(self, values: NDArray[PixelValue]) -> NDArray[PixelValue]:
        """The sum at each point over the patches that cover it, from their four corners."""
        height, width = self.grid.shape
        image = np.zeros((height + 1, width + 1), values.dtype)
        for x, y in ((_START, _START), (_START, _STOP), (_STOP, _START), (_STOP, _STOP)):
            np.add.at(image, (self.boxes[1, y], self.boxes[0, x]), values if x == y else -values)
        # Only lines on which a patch starts or stops differ from the one before.
        is_new = np.zeros(height + 1, np.bool_)
        is_new[self.boxes[1].ravel()] = True
        lines = image[is_new].cumsum(axis=0, dtype=values.dtype).cumsum(axis=1, dtype=values.dtype)
        return lines[:, :width].take(is_new.cumsum()[:height] - 1, axis=0)


def _cells(schema: Schema, plane: DecisionGrid) -> IntArray:
    """The first rectangles: along an axis of categories there is one for each."""
    runs = []
    for place, values in ((plane.x_feature, plane.xs), (plane.y_feature, plane.ys)):
        by_category = place is not None and not schema.features[place].is_numeric
        changes = np.flatnonzero(values[1:] != values[:-1]) + 1 if by_category else np.empty(0, np.intp)
        runs.append(np.array([np.append(0, changes), np.append(changes, len(values))]))
    across, up = runs
    return np.array([np.tile(across, up.shape[1]), np.repeat(up, across.shape[1], axis=1)])


def _cut(
    tree: Tree, plane: DecisionGrid, axis: int, boxes: IntArray, flow: NodeSamples, is_asked: BoolArray
) -> tuple[IntArray, NodeSamples, IntArray]:
    """Parts each rectangle that its node's threshold runs through. Gives each cut's node, axis and ends."""
    place, values = (plane.y_feature, plane.ys) if axis else (plane.x_feature, plane.xs)
    test = tree.split_kind[flow.node]
    is_below = test == SplitKind.STRICT_THRESHOLD.value
    on_axis = np.flatnonzero(
        is_asked & (tree.feature[flow.node] == place) & (is_below | (test == SplitKind.THRESHOLD.value))
    )
    threshold = tree.operand[flow.node[on_axis]]
    line = np.where(
        is_below[on_axis], values.searchsorted(threshold), values.searchsorted(threshold, "right")
    )
    runs_through = (boxes[axis, _START, on_axis] < line) & (line < boxes[axis, _STOP, on_axis])
    parted, line = on_axis[runs_through], line[runs_through]
    made = np.array([flow.node[parted], np.full(len(parted), axis), *boxes[1 - axis][:, parted]])
    every = np.append(flow.rows, parted)
    boxes = boxes[:, :, every]
    boxes[axis, _STOP, parted] = boxes[axis, _START, len(flow) :] = line
    flow = flow.take(every)
    return boxes, NodeSamples(np.arange(len(flow)), flow.node, flow.weights), made


def _corners(plane: DecisionGrid, boxes: IntArray) -> FloatArray:
    """A case from each rectangle, which answers its node's question for all of it."""
    cases = np.repeat(plane.fixed_values[:, None], boxes.shape[2], axis=1)
    for axis, (place, values) in enumerate(((plane.x_feature, plane.xs), (plane.y_feature, plane.ys))):
        if place is not None:
            cases[place] = values[boxes[axis, _START]]
    return cases
