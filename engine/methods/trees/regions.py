"""A tree's answers on a plane, painted a leaf at a time rather than looked up a point at a time."""

import numpy as np

from engine.arrays import Ints
from engine.features.plane import Plane
from engine.methods.trees.tree import Tree


def paint_regions(tree: Tree, plane: Plane, stage: int) -> Ints:
    """Nodes from `stage` on count as leaves."""
    image = np.empty((len(plane.ys), len(plane.xs)), np.uint8)
    waiting = [(0, np.arange(len(plane.ys)), np.arange(len(plane.xs)), False)]
    while waiting:
        node, ys, xs, has_no_branch = waiting.pop()
        if has_no_branch or tree.is_leaf[node] or node >= stage:
            image[ys[:, None], xs] = tree.label[node]
            continue
        feature = tree.feature[node]
        is_across, is_up = feature == plane.across, feature == plane.up != plane.across
        values = plane.xs[xs] if is_across else plane.ys[ys] if is_up else plane.held[[feature]]
        reached = tree.next_nodes(np.full(len(values), node), values)
        for child in set(reached.tolist()):
            goes = reached == child
            waiting.append((child, ys[goes] if is_up else ys, xs[goes] if is_across else xs, child == node))
    return image
