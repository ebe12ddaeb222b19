"""A KD-tree as it is built and searched by hand. Answers come from a quicker search."""

from dataclasses import dataclass, field

import numpy as np

from engine.arrays import TIE, Floats, Ints


@dataclass(frozen=True, eq=False)
class Node:
    row: int
    axis: int
    members: Ints  # the rows at and under it, in order along its axis
    parent: int
    side: int  # of its parent: 0 for less, 1 for equal or more
    by_variance: bool
    children: list[int | None] = field(default_factory=lambda: [None, None])


@dataclass(frozen=True)
class Visit:
    node: int
    entered: tuple[int, ...]  # the nodes passed on the way down to it
    best: tuple[int, ...]  # the nearest rows so far, in order
    other_side: int | None
    searches_other_side: bool


@dataclass(frozen=True, eq=False)
class KdTree:
    points: Floats
    nodes: list[Node]  # breadth first

    @classmethod
    def of(cls, points: Floats, axis_rule: str, median: str) -> "KdTree":
        nodes: list[Node] = []
        waiting = [(np.arange(points.shape[1]), -1, 0)]
        for rows, parent, side in waiting:
            by_variance = axis_rule == "max_variance" or (parent < 0 and axis_rule != "cycle")
            if by_variance:
                variances = points[:, rows].var(axis=1)
                axis = int(np.argmax(variances >= variances.max() * (1 - TIE)))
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
            nodes.append(Node(int(rows[middle]), axis, rows, parent, side, by_variance))
        return cls(points, nodes)

    def threshold(self, node: int) -> float:
        return float(self.points[self.nodes[node].axis, self.nodes[node].row])

    def search(self, case: Floats, distances: Floats, k: int) -> list[Visit]:
        """Down to the case's own cell, then back up, looking across each cut that the circle reaches."""
        visits: list[Visit] = []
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
            is_reached = len(best) < k or across <= distances[best[-1]] * (1 + TIE)
            below = other if is_reached else None
            visits.append(Visit(place, entered, tuple(best), other, below is not None))
        return visits

    def _side_of(self, case: Floats, node: int) -> int:
        return int(case[self.nodes[node].axis] >= self.threshold(node))
