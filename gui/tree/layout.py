"""Which nodes of a tree are on show, and where. No Qt here: sizes come from the caller."""

from collections.abc import Mapping

import numpy as np

_GAP = 12  # between neighbouring nodes


class Outline:
    """A tree's shape, and which of its nodes are open."""

    def __init__(self, parent: np.ndarray, most_tips: int) -> None:
        self._parent = parent
        self._starts = np.searchsorted(parent, np.arange(len(parent) + 1))
        self.open: set[int] = set()
        self.open_next_level()
        for _level in range(1, most_tips // 2):  # a long, thin tree would be too small to read as well
            if (closed := self._closed()) and self._tips_after_opening(closed) <= most_tips:
                self.open.update(closed)

    def children(self, node: int) -> range:
        return range(self._starts[node], self._starts[node + 1])

    def shown(self) -> list[int]:
        """Breadth-first."""
        nodes = [0]
        for node in nodes:
            if node in self.open:
                nodes += self.children(node)
        return nodes

    def nodes_below(self, node: int) -> int:
        count, first, last = 0, node, node + 1
        while first < last:
            first, last = int(self._starts[first]), int(self._starts[last])
            count += last - first
        return count

    def reveal(self, node: int) -> bool:
        """Open the way to `node`; True if that changed anything."""
        before = len(self.open)
        while (node := int(self._parent[node])) >= 0:
            self.open.add(node)
        return len(self.open) > before

    @property
    def is_all_open(self) -> bool:
        return not self._closed()

    def open_next_level(self) -> None:
        self.open.update(self._closed())

    def close_last_level(self) -> None:
        depths = self.depths()
        deepest = max(depths.values())
        self.open = {node for node in self.open if depths.get(node, deepest) < deepest - 1}

    def depths(self) -> dict[int, int]:
        depths = {-1: -1}
        for node in self.shown():
            depths[node] = depths[int(self._parent[node])] + 1
        del depths[-1]
        return depths

    def centres(self, widths: Mapping[int, float]) -> dict[int, float]:
        """Each shown node's x. Subtrees are pushed together until their edges nearly touch."""
        shown = self.shown()
        offsets = {0: 0.0}
        edges: dict[int, np.ndarray] = {}  # for each depth of a subtree, how far left and right it reaches
        for node in reversed(shown):
            own = np.array([[-widths[node] / 2, widths[node] / 2]])
            if node not in self.open or not (children := self.children(node)):
                edges[node] = own
                continue
            joined, places = edges.pop(children[0]), [0.0]
            for child in children[1:]:
                reach = edges.pop(child)
                both = min(len(joined), len(reach))
                places.append(float((joined[:both, 1] - reach[:both, 0]).max()) + _GAP)
                reach = reach + places[-1]
                joined[:both, 1] = reach[:both, 1]
                joined = np.vstack([joined, reach[both:]])
            middle = places[-1] / 2
            offsets.update({child: place - middle for child, place in zip(children, places, strict=True)})
            edges[node] = np.vstack([own, joined - middle])
        for node in shown[1:]:
            offsets[node] += offsets[int(self._parent[node])]
        return offsets

    def _closed(self) -> list[int]:
        return [node for node in self.shown() if node not in self.open and self.children(node)]

    def _tips_after_opening(self, closed: list[int]) -> int:
        tips = sum(node not in self.open for node in self.shown())
        return tips + sum(len(self.children(node)) - 1 for node in closed)
