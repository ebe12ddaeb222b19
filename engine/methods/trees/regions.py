"""A tree's answers on a plane, painted a leaf at a time rather than looked up a point at a time."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.plane import Plane
from engine.methods.trees.scoring import first_best
from engine.methods.trees.split import NO_SLOT, SHARED
from engine.methods.trees.tree import Tree


def paint_classes(tree: Tree, plane: Plane, decided: int) -> Ints:
    """Nodes from `decided` on count as leaves."""
    shape = (len(plane.ys), len(plane.xs))
    patches = list(_patches(tree, plane, decided))
    if any(weight < 1 for _node, _ys, _xs, weight in patches):
        shares = np.zeros((*shape, tree.counts.shape[1]))
        for node, ys, xs, weight in patches:
            shares[ys[:, None], xs] += weight * tree.shares(np.array([node]))
        return first_best(np.moveaxis(shares, 2, 0)).astype(np.uint8)
    image = np.empty(shape, np.uint8)
    for node, ys, xs, _weight in patches:
        image[ys[:, None], xs] = tree.label[node]
    return image


def paint_numbers(tree: Tree, plane: Plane, decided: int) -> Floats:
    image = np.empty((len(plane.ys), len(plane.xs)))
    for node, ys, xs, _weight in _patches(tree, plane, decided):
        image[ys[:, None], xs] = tree.value[node]
    return image


def _patches(tree: Tree, plane: Plane, decided: int) -> Iterator[tuple[int, Ints, Ints, float]]:
    """Each node at which some points rest, their lines of the grid, and the part of each that rests there."""
    waiting = [(0, np.arange(len(plane.ys)), np.arange(len(plane.xs)), 1.0)]
    while waiting:
        node, ys, xs, weight = waiting.pop()
        if tree.is_leaf[node] or node >= decided:
            yield node, ys, xs, weight
            continue
        feature = tree.feature[node]
        is_across, is_up = feature == plane.across, feature == plane.up != plane.across
        values = plane.xs[xs] if is_across else plane.ys[ys] if is_up else plane.held[[feature]]
        reached = tree.next_nodes(np.full(len(values), node), values)
        for child in set(reached.tolist()):
            goes = reached == child
            lines = (ys[goes] if is_up else ys, xs[goes] if is_across else xs)
            if child == NO_SLOT:
                yield node, *lines, weight
            elif child == SHARED:
                shares = zip(tree.children(node), tree.branch_shares(node), strict=True)
                waiting += [(each, *lines, weight * share) for each, share in shares if share]
            else:
                waiting.append((child, *lines, weight))
