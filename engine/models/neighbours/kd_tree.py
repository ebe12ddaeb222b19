"""A KD-tree that is built and searched as by hand, for the working. Predictions use a quicker search."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from engine.arrays import TIE_TOLERANCE, FloatArray, IntArray

LEFT = 0  # the side of a split with the smaller values
RIGHT = 1  # the side with the equal or greater values


@dataclass(frozen=True, eq=False)
class KdNode:
    """A training row that splits the rows of its subtree along one dimension."""

    row: int
    dimension: int
    subtree_rows: IntArray  # includes `row`, and is sorted along `dimension`
    parent: int  # -1 for the root
    side: int  # LEFT or RIGHT of its parent
    is_chosen_by_variance: bool
    children: list[int | None] = field(default_factory=lambda: [None, None])  # indexed by side


@dataclass(frozen=True)
class KdVisit:
    """The state of a search just after it has measured the distance to one node's row."""

    node: int
    descent_path: tuple[int, ...]  # the nodes passed on the way down, or none if the search backtracked
    nearest_rows: tuple[int, ...]  # the nearest rows so far, the nearest first
    far_child: int | None  # the child on the other side of the split from the query
    searches_far_child: bool


@dataclass(frozen=True, eq=False)
class KdTree:
    """A KD-tree with a node for each training row."""

    points: FloatArray  # dimensions × rows
    nodes: list[KdNode]  # in breadth-first order

    @classmethod
    def build(cls, points: FloatArray, axis_rule: str, median: str) -> "KdTree":
        """Split `points` at medians. `axis_rule` and `median` take the values of those settings."""
        nodes: list[KdNode] = []
        queue = deque([(np.arange(points.shape[1]), -1, LEFT)])
        while queue:
            rows, parent, side = queue.popleft()
            is_root = parent < 0
            is_chosen_by_variance = axis_rule == "max_variance" or (is_root and axis_rule != "cycle")
            if is_chosen_by_variance:
                variances = points[:, rows].var(axis=1)
                dimension = int(np.argmax(variances >= variances.max() * (1 - TIE_TOLERANCE)))
            elif is_root:
                dimension = 0
            else:
                dimension = (nodes[parent].dimension + 1) % len(points)

            rows = rows[np.lexsort((rows, points[dimension, rows]))]
            values = points[dimension, rows]
            median_index = (len(rows) - 1) // 2 if median == "lower" else len(rows) // 2
            # The first of equal values is the node, so that all the others go right.
            split_index = int(values.searchsorted(values[median_index]))

            node_index = len(nodes)
            nodes.append(KdNode(int(rows[split_index]), dimension, rows, parent, side, is_chosen_by_variance))
            if not is_root:
                nodes[parent].children[side] = node_index
            for child_side, child_rows in ((LEFT, rows[:split_index]), (RIGHT, rows[split_index + 1 :])):
                if len(child_rows):
                    queue.append((child_rows, node_index, child_side))
        return cls(points, nodes)

    def threshold(self, node_index: int) -> float:
        """Return the value at which a node splits, in preprocessed units."""
        node = self.nodes[node_index]
        return float(self.points[node.dimension, node.row])

    def search(self, query: FloatArray, distances: FloatArray, k: int) -> list[KdVisit]:
        """Return the visits that find the `k` rows nearest to `query`, given its distance to every row.

        The search descends to the query's cell and backtracks, crossing each split that may hide a neighbour.
        """

        def sort_key(row: int) -> tuple[float, int]:
            # Distances that differ only by rounding error are a tie, which the earlier row wins.
            return float(f"{distances[row]:.9e}"), row

        visits: list[KdVisit] = []
        nearest_rows: list[int] = []
        stack: list[int] = []
        next_index: int | None = 0
        while stack or next_index is not None:
            descent_path = []
            while next_index is not None:
                descent_path.append(next_index)
                next_index = self.nodes[next_index].children[self._side_of(query, next_index)]
            stack += descent_path

            node_index = stack.pop()
            node = self.nodes[node_index]
            nearest_rows = sorted([*nearest_rows, node.row], key=sort_key)[:k]
            split_distance = abs(query[node.dimension] - self.threshold(node_index))
            radius = distances[nearest_rows[-1]] * (1 + TIE_TOLERANCE)
            far_child = node.children[1 - self._side_of(query, node_index)]
            if len(nearest_rows) < k or split_distance <= radius:
                next_index = far_child
            searches_far_child = next_index is not None
            visits.append(
                KdVisit(node_index, tuple(descent_path), tuple(nearest_rows), far_child, searches_far_child)
            )
        return visits

    def _side_of(self, query: FloatArray, node_index: int) -> int:
        return RIGHT if query[self.nodes[node_index].dimension] >= self.threshold(node_index) else LEFT
