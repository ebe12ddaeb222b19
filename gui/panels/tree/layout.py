"""Which nodes of a tree are visible, and where they lie. It needs no Qt: sizes come from the caller."""

from collections.abc import Mapping

import numpy as np

from engine.arrays import FloatArray, IntArray

_NODE_SPACING = 12


class TreeLayout:
    """A tree's shape, and which of its nodes are expanded.

    `parent` has the shape (nodes,), in breadth-first order, with -1 for the root. At first, whole levels
    are expanded for as long as the visible tree has at most `max_leaves` leaves.
    """

    def __init__(self, parent: IntArray, max_leaves: int) -> None:
        self._parent = parent
        # The children of node i are the nodes from entry i up to entry i + 1.
        self._first_child = np.searchsorted(parent, np.arange(len(parent) + 1))
        self.expanded: set[int] = set()
        self.expand_next_level()
        for _level in range(1, max_leaves // 2):  # a long, thin tree would be too small to read as well
            collapsed = self._collapsed_nodes()
            if not collapsed or self._leaf_count_after_expanding(collapsed) > max_leaves:
                break
            self.expanded.update(collapsed)

    def children(self, node: int) -> range:
        return range(self._first_child[node], self._first_child[node + 1])

    def visible_nodes(self) -> list[int]:
        """Return the nodes whose ancestors are all expanded, in breadth-first order."""
        nodes = [0]
        for node in nodes:
            if node in self.expanded:
                nodes += self.children(node)
        return nodes

    def descendant_count(self, node: int) -> int:
        count = 0
        start = node
        stop = node + 1
        while start < stop:  # the descendants on each level are consecutive
            start = int(self._first_child[start])
            stop = int(self._first_child[stop])
            count += stop - start
        return count

    def reveal(self, node: int) -> bool:
        """Expand the ancestors of `node`, and return whether any of them was collapsed."""
        count_before = len(self.expanded)
        ancestor = int(self._parent[node])
        while ancestor >= 0:
            self.expanded.add(ancestor)
            ancestor = int(self._parent[ancestor])
        return len(self.expanded) > count_before

    @property
    def is_fully_expanded(self) -> bool:
        return not self._collapsed_nodes()

    def toggle(self, node: int) -> None:
        """Expand a node if it is collapsed, or collapse it if it is expanded."""
        self.expanded ^= {node}

    def expand_next_level(self) -> None:
        self.expanded.update(self._collapsed_nodes())

    def collapse_last_level(self) -> None:
        depths = self.depths()
        deepest = max(depths.values())
        self.expanded = {node for node in self.expanded if depths.get(node, deepest) < deepest - 1}

    def depths(self) -> dict[int, int]:
        """Return the depth of each visible node, with 0 for the root."""
        depths = {0: 0}
        for node in self.visible_nodes()[1:]:
            depths[node] = depths[int(self._parent[node])] + 1
        return depths

    def x_positions(self, widths: Mapping[int, float]) -> dict[int, float]:
        """Return the x of each visible node's centre, in the units of `widths`, with the root at 0.

        Subtrees are pushed together until their contours nearly touch. A contour has the shape
        (levels, 2), and holds how far left and right a subtree reaches on each of its levels.
        """
        nodes = self.visible_nodes()
        offsets = {0: 0.0}  # from the parent
        contours: dict[int, FloatArray] = {}
        for node in reversed(nodes):
            contours[node] = np.array([[-widths[node] / 2, widths[node] / 2]])
            children = self.children(node)
            if node in self.expanded and children:
                child_offsets, below = _pack([contours.pop(child) for child in children])
                offsets.update(zip(children, child_offsets, strict=True))
                contours[node] = np.vstack([contours[node], below])
        positions = dict(offsets)
        for node in nodes[1:]:
            positions[node] += positions[int(self._parent[node])]
        return positions

    def _collapsed_nodes(self) -> list[int]:
        """Return the visible nodes whose children are hidden."""
        return [node for node in self.visible_nodes() if node not in self.expanded and self.children(node)]

    def _leaf_count_after_expanding(self, collapsed: list[int]) -> int:
        leaves = sum(node not in self.expanded for node in self.visible_nodes())
        return leaves + sum(len(self.children(node)) - 1 for node in collapsed)


def _pack(contours: list[FloatArray]) -> tuple[list[float], FloatArray]:
    """Put sibling subtrees side by side around x = 0, and return their offsets and their joint contour."""
    joint = contours[0]
    offsets = [0.0]
    for contour in contours[1:]:
        shared = min(len(joint), len(contour))
        offset = float((joint[:shared, 1] - contour[:shared, 0]).max()) + _NODE_SPACING
        offsets.append(offset)
        shifted = contour + offset
        joint[:shared, 1] = shifted[:shared, 1]
        joint = np.vstack([joint, shifted[shared:]])
    middle = offsets[-1] / 2
    return [offset - middle for offset in offsets], joint - middle
