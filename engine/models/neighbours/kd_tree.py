"""A KD-tree as it is built and searched by hand. Answers come from a quicker search."""

from dataclasses import dataclass, field

import numpy as np

from engine.arrays import TIE_TOLERANCE, FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class KdNode:
    row: int
    axis: int
    subtree_rows: IntArray  # the rows at and under it, in order along its axis
    parent: int
    side: int  # of its parent: 0 for less, 1 for equal or more
    is_chosen_by_variance: bool
    children: list[int | None] = field(default_factory=lambda: [None, None])


@dataclass(frozen=True)
class KdVisit:
    node: int
    descent_path: tuple[int, ...]  # the nodes passed on the way down to it
    nearest_rows: tuple[int, ...]  # the nearest rows so far, in order
    far_child: int | None
    searches_far_child: bool


@dataclass(frozen=True, eq=False)
class KdTree:
    points: FloatArray
    nodes: list[KdNode]  # breadth first

    @classmethod
    def build(cls, points: FloatArray, axis_rule: str, median: str) -> "KdTree":
        nodes: list[KdNode] = []
        waiting = [(np.arange(points.shape[1]), -1, 0)]
        for rows, parent, side in waiting:
            by_variance = axis_rule == "max_variance" or (parent < 0 and axis_rule != "cycle")
            if by_variance:
                variances = points[:, rows].var(axis=1)
                axis = int(np.argmax(variances >= variances.max() * (1 - TIE_TOLERANCE)))
            else:
                axis = 0 if parent < 0 else (nodes[parent].axis + 1) % len(points)
            rows = rows[np.lexsort((rows, points[axis, rows]))]
            values = points[axis, rows]
            # The first of equal values is the node, so that all the others go right.
            middle = int(values.searchsorted(values[(len(rows) - (median == "lower")) // 2]))
            if parent >= 0:
                nodes[parent].children[side] = len(nodes)
            halves = enumerate((rows[:middle], rows[middle + 1 :]))
            waiting += [(half, len(nodes), place) for place, half in halves if len(half)]
            nodes.append(KdNode(int(rows[middle]), axis, rows, parent, side, by_variance))
        return cls(points, nodes)

    def threshold(self, node: int) -> float:
        return float(self.points[self.nodes[node].axis, self.nodes[node].row])

    def search(self, case: FloatArray, distances: FloatArray, k: int) -> list[KdVisit]:
        """Down to the case's own cell, then back up, looking across each cut that the circle reaches."""
        visits: list[KdVisit] = []
        best: list[int] = []
        path: list[int] = []
        below: int | None = 0
        while path or below is not None:
            depth = len(path)
            while below is not None:
                path.append(below)
                below = self.nodes[below].children[self._side_of(case, below)]
            entered, place = tuple(path[depth:]), path.pop()
            node = self.nodes[place]
            best = sorted([*best, node.row], key=lambda row: (float(f"{distances[row]:.9e}"), row))[:k]
            across = abs(case[node.axis] - self.threshold(place))
            other = node.children[1 - self._side_of(case, place)]
            is_reached = len(best) < k or across <= distances[best[-1]] * (1 + TIE_TOLERANCE)
            below = other if is_reached else None
            visits.append(KdVisit(place, entered, tuple(best), other, below is not None))
        return visits

    def _side_of(self, case: FloatArray, node: int) -> int:
        return int(case[self.nodes[node].axis] >= self.threshold(node))
