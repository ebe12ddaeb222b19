"""Grown trees as one set of arrays, and the quick ways through them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Floats, Ints, blocks_of
from engine.methods.trees.flow import Flow
from engine.methods.trees.routing import Router
from engine.methods.trees.split import Test
from engine.methods.trees.tree import Tree
from engine.parallel import in_parallel
from engine.progress import Progress, part, unwatched

_WALKS_AT_A_TIME = 1 << 16
_CASES_AT_A_TIME = 4096
_STEPS_BETWEEN_SWEEPS = 4


@dataclass(frozen=True, eq=False)
class Forest:
    nodes: Tree  # node t is the root of tree t

    def __len__(self) -> int:
        return self.nodes.roots

    @cached_property
    def owner(self) -> Ints:
        """Each node's tree."""
        owner = np.arange(len(self.nodes), dtype=np.int32)
        for level in self.nodes.levels[1:]:
            owner[level] = owner[self.nodes.parent[level]]
        return owner

    @cached_property
    def number(self) -> Ints:
        """Each node's place in its own tree."""
        sizes = np.bincount(self.owner)
        number = np.empty(len(self.owner), np.min_scalar_type(sizes.max()))
        number[self.owner.argsort(kind="stable")] = np.arange(len(number)) - (sizes.cumsum() - sizes).repeat(
            sizes
        )
        return number

    @cached_property
    def leaves(self) -> Ints:
        """How many each tree has."""
        return np.bincount(self.owner[self.nodes.is_leaf])

    @cached_property
    def depths(self) -> Ints:
        depths = np.zeros(len(self), np.intp)
        for depth, level in enumerate(self.nodes.levels):
            depths[self.owner[level]] = depth
        return depths

    def tree(self, place: int) -> Tree:
        tree = self.nodes.reshaped(self._questions, root=place)
        return replace(tree, number=np.arange(len(tree)))

    def ends(self, x: Floats, flow: Flow) -> Flow:
        """Where each entry, or each part of it, comes to rest."""
        if self._asks_only_thresholds and not np.isnan(x).any():
            return flow.at(self._walked(np.ascontiguousarray(x), flow.rows, flow.node))
        return Router(self.nodes, x, self._questions).ends(flow)

    def sums(self, values: Floats, x: Floats, progress: Progress = unwatched) -> Floats:
        """For anything × nodes, the sum over the nodes at which each case comes to rest."""

        def summed(walks: tuple[Floats, slice], progress: Progress) -> Floats:
            progress(0)
            return added_up(values, self._ends_in(*walks), walks[0].shape[1])

        blocks = [np.ascontiguousarray(x[:, block]) for block in blocks_of(x.shape[1], _CASES_AT_A_TIME)]
        groups = list(blocks_of(len(self), _WALKS_AT_A_TIME // max(blocks[0].shape[1], 1)))
        if len(blocks) == 1:
            return np.sum(in_parallel(summed, [(blocks[0], trees) for trees in groups], progress), axis=0)

        def of_all_trees(cases: Floats, progress: Progress) -> Floats:
            return np.sum([summed((cases, trees), part(progress, 0, 0)) for trees in groups], axis=0)

        return np.concatenate(in_parallel(of_all_trees, blocks, progress), axis=1)

    def resting_places(self, x: Floats, progress: Progress = unwatched) -> Ints:
        """Trees × cases: the node where each case ends, or where the most of it does."""
        places = np.empty((len(self), x.shape[1]), np.int32)
        for trees in blocks_of(len(self), _WALKS_AT_A_TIME // max(x.shape[1], 1)):
            progress(trees.start / len(self))
            ends = self._ends_in(x, trees)
            ends = ends if ends.weights is None else ends.take(ends.weights.argsort(kind="stable"))
            places[self.owner[ends.node], ends.rows] = ends.node
        return places

    def _ends_in(self, x: Floats, trees: slice) -> Flow:
        roots, cases = np.arange(len(self))[trees], np.arange(x.shape[1])
        return self.ends(x, Flow(np.tile(cases, len(roots)), roots.repeat(len(cases))))

    def _walked(self, x: Floats, cases: Ints, node: Ints) -> Ints:
        """A leaf leads to itself, so those that have arrived need to be swept up only now and then."""
        (threshold, first_child), line = self._signposts, self.nodes.feature
        ends, walking = np.empty(len(node), np.intp), np.arange(len(node))
        while len(node):
            for _ in range(_STEPS_BETWEEN_SWEEPS):
                cells = line.take(node) * np.intp(x.shape[1])
                cells += cases
                goes_right: Flags = x.take(cells) > threshold.take(node)
                node = first_child.take(node)
                node += goes_right
            ends[walking] = node
            going = np.flatnonzero(~self.nodes.is_leaf.take(node))
            node, cases, walking = node.take(going), cases.take(going), walking.take(going)
        return ends

    @cached_property
    def _signposts(self) -> tuple[Floats, Ints]:
        nodes = self.nodes
        first_child = np.where(nodes.is_leaf, np.arange(len(nodes)), nodes.child_starts[:-1])
        return np.where(nodes.is_leaf, np.inf, nodes.operand), first_child

    @cached_property
    def _questions(self) -> Ints:
        return self.nodes.own_questions()

    @cached_property
    def _asks_only_thresholds(self) -> bool:
        return bool((self.nodes.test <= Test.THRESHOLD).all())


def added_up(values: Floats, ends: Flow, cases: int) -> Floats:
    """For anything × nodes, the sum over each case's entries."""
    parts = (line.take(ends.node) for line in values)
    return np.array(
        [np.bincount(ends.rows, p if ends.weights is None else p * ends.weights, cases) for p in parts],
        np.float64,
    )
