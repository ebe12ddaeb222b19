"""A tree's answers on a plane. Whole rectangles go down the tree in place of their points."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Floats, Ints
from engine.features.plane import Handles, Plane
from engine.features.schema import Schema
from engine.methods.trees.flow import Flow
from engine.methods.trees.routing import Router
from engine.methods.trees.scoring import first_best
from engine.methods.trees.split import Test
from engine.methods.trees.tree import LEAF, Reason, Tree

Number = TypeVar("Number", np.int32, np.float64)
_START, _STOP = 0, 1
_NOISE = 9  # decimals past which running sums over a picture cannot be trusted


@dataclass(frozen=True, eq=False)
class Patches:
    """The rectangles of a plane that come to rest at each node."""

    tree: Tree
    plane: Plane
    boxes: Ints  # across or up × start or stop × patches, in lines of the grid
    resting: Flow
    handles: Handles

    @classmethod
    def of(cls, tree: Tree, schema: Schema, plane: Plane, decided: int) -> "Patches":
        """Nodes from `decided` on count as leaves."""
        asks = np.where(np.arange(len(tree)) < decided, tree.own_questions(), LEAF)
        boxes = _cells(schema, plane)
        node = np.repeat(np.arange(tree.roots), boxes.shape[2])
        boxes, flow = np.tile(boxes, tree.roots), Flow(np.arange(len(node)), node)
        ended, rests, cuts = [], [], []
        while len(flow):
            for axis in (0, 1):
                boxes, flow, made = _cut(tree, plane, axis, boxes, flow, asks[flow.node] != LEAF)
                cuts.append(made)
            onward, resting = Router(tree, _corners(plane, boxes), asks).step(flow)
            ended.append(boxes[:, :, resting.rows])
            rests.append(resting)
            boxes, flow = boxes[:, :, onward.rows], Flow(np.arange(len(onward)), onward.node, onward.weights)
        node, axes, start, stop = np.concatenate(cuts, axis=1)
        is_by_hand = tree.reason[node] == Reason.CHOSEN_BY_HAND
        handles = Handles(tree.number[node], axes == 0, tree.operand[node], is_by_hand, start, stop)
        return cls(tree, plane, np.concatenate(ended, axis=2), Flow.joined(rests), handles)

    def classes(self) -> Ints:
        if self.resting.weights is not None:
            return first_best(self._shares())
        return self._painted(self.tree.label[self.resting.node].astype(np.int32))

    def numbers(self) -> Floats:
        return self.tree.value.take(self._painted(self.resting.node.astype(np.int32)))

    def certainty(self) -> Floats:
        if self.resting.weights is not None:
            best: Floats = self._shares().max(axis=0)
            return best
        best = self.tree.shares(self.resting.node).max(axis=1)
        return best.take(self._painted(np.arange(len(best), dtype=np.int32)))

    def sums(self, values: Floats) -> Floats:
        """For anything × nodes, the sum over the nodes at which each point comes to rest."""
        return np.array(
            [self._painted(line.take(self.resting.node) * self.resting.amounts) for line in values]
        )

    def _shares(self) -> Floats:
        return self.sums(self.tree.shares(np.arange(len(self.tree))).T).round(_NOISE)

    def _painted(self, values: NDArray[Number]) -> NDArray[Number]:
        """The sum at each point over the patches that cover it, from their four corners."""
        height, width = self.plane.shape
        image = np.zeros((height + 1, width + 1), values.dtype)
        for x, y in ((_START, _START), (_START, _STOP), (_STOP, _START), (_STOP, _STOP)):
            np.add.at(image, (self.boxes[1, y], self.boxes[0, x]), values if x == y else -values)
        # Only lines on which a patch starts or stops differ from the one before.
        is_new = np.zeros(height + 1, np.bool_)
        is_new[self.boxes[1].ravel()] = True
        lines = image[is_new].cumsum(axis=0, dtype=values.dtype).cumsum(axis=1, dtype=values.dtype)
        return lines[:, :width].take(is_new.cumsum()[:height] - 1, axis=0)


def _cells(schema: Schema, plane: Plane) -> Ints:
    """The first rectangles: along an axis of categories there is one for each."""
    runs = []
    for place, values in ((plane.across, plane.xs), (plane.up, plane.ys)):
        by_category = place is not None and not schema.features[place].is_number
        changes = np.flatnonzero(values[1:] != values[:-1]) + 1 if by_category else np.empty(0, np.intp)
        runs.append(np.array([np.append(0, changes), np.append(changes, len(values))]))
    across, up = runs
    return np.array([np.tile(across, up.shape[1]), np.repeat(up, across.shape[1], axis=1)])


def _cut(
    tree: Tree, plane: Plane, axis: int, boxes: Ints, flow: Flow, is_asked: Flags
) -> tuple[Ints, Flow, Ints]:
    """Parts each rectangle that its node's threshold runs through. Gives each cut's node, axis and ends."""
    place, values = (plane.up, plane.ys) if axis else (plane.across, plane.xs)
    test = tree.test[flow.node]
    is_below = test == Test.BELOW.value
    on_axis = np.flatnonzero(
        is_asked & (tree.feature[flow.node] == place) & (is_below | (test == Test.THRESHOLD.value))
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
    return boxes, Flow(np.arange(len(flow)), flow.node, flow.weights), made


def _corners(plane: Plane, boxes: Ints) -> Floats:
    """A case from each rectangle, which answers its node's question for all of it."""
    cases = np.repeat(plane.held[:, None], boxes.shape[2], axis=1)
    for axis, (place, values) in enumerate(((plane.across, plane.xs), (plane.up, plane.ys))):
        if place is not None:
            cases[place] = values[boxes[axis, _START]]
    return cases
