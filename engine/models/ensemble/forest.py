"""Grown trees as one set of arrays, and the quick ways through them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray, batch_slices
from engine.models.tree.node_samples import NodeSamples
from engine.models.tree.routing import TreeRouter
from engine.models.tree.split import SplitKind
from engine.models.tree.structure import Tree
from engine.parallel import parallel_map
from engine.progress import Progress, ignore_progress, sub_progress

_WALKS_AT_A_TIME = 1 << 16
_CASES_AT_A_TIME = 4096
_STEPS_BETWEEN_SWEEPS = 4


@dataclass(frozen=True, eq=False)
class Forest:
    nodes: Tree  # node t is the root of tree t

    def __len__(self) -> int:
        return self.nodes.n_roots

    @cached_property
    def tree_index(self) -> IntArray:
        """Each node's tree."""
        owner = np.arange(len(self.nodes), dtype=np.int32)
        for level in self.nodes.levels[1:]:
            owner[level] = owner[self.nodes.parent[level]]
        return owner

    @cached_property
    def node_id(self) -> IntArray:
        """Each node's place in its own tree."""
        sizes = np.bincount(self.tree_index)
        number = np.empty(len(self.tree_index), np.min_scalar_type(sizes.max()))
        number[self.tree_index.argsort(kind="stable")] = np.arange(len(number)) - (
            sizes.cumsum() - sizes
        ).repeat(sizes)
        return number

    @cached_property
    def leaf_counts(self) -> IntArray:
        """How many each tree has."""
        return np.bincount(self.tree_index[self.nodes.is_leaf])

    @cached_property
    def depths(self) -> IntArray:
        depths = np.zeros(len(self), np.intp)
        for depth, level in enumerate(self.nodes.levels):
            depths[self.tree_index[level]] = depth
        return depths

    def extract_tree(self, place: int) -> Tree:
        tree = self.nodes.rebuild(self._questions, root=place)
        return replace(tree, node_id=np.arange(len(tree)))

    def route_to_ends(self, x: FloatArray, flow: NodeSamples) -> NodeSamples:
        """Where each entry, or each part of it, comes to rest."""
        if self._asks_only_thresholds and not np.isnan(x).any():
            return flow.moved_to(self._walked(np.ascontiguousarray(x), flow.rows, flow.node))
        return TreeRouter(self.nodes, x, self._questions).route_to_ends(flow)

    def sum_node_values(
        self, values: FloatArray, x: FloatArray, progress: Progress = ignore_progress
    ) -> FloatArray:
        """For anything × nodes, the sum over the nodes at which each case comes to rest."""

        def summed(walks: tuple[FloatArray, slice], progress: Progress) -> FloatArray:
            progress(0)
            return sum_by_case(values, self._ends_in(*walks), walks[0].shape[1])

        blocks = [np.ascontiguousarray(x[:, block]) for block in batch_slices(x.shape[1], _CASES_AT_A_TIME)]
        groups = list(batch_slices(len(self), _WALKS_AT_A_TIME // max(blocks[0].shape[1], 1)))
        if len(blocks) == 1:
            return np.sum(parallel_map(summed, [(blocks[0], trees) for trees in groups], progress), axis=0)

        def of_all_trees(cases: FloatArray, progress: Progress) -> FloatArray:
            return np.sum([summed((cases, trees), sub_progress(progress, 0, 0)) for trees in groups], axis=0)

        return np.concatenate(parallel_map(of_all_trees, blocks, progress), axis=1)

    def find_end_nodes(self, x: FloatArray, progress: Progress = ignore_progress) -> IntArray:
        """Trees × cases: the node where each case ends, or where the most of it does."""
        places = np.empty((len(self), x.shape[1]), np.int32)
        for trees in batch_slices(len(self), _WALKS_AT_A_TIME // max(x.shape[1], 1)):
            progress(trees.start / len(self))
            ends = self._ends_in(x, trees)
            ends = ends if ends.weights is None else ends.take(ends.weights.argsort(kind="stable"))
            places[self.tree_index[ends.node], ends.rows] = ends.node
        return places

    def _ends_in(self, x: FloatArray, trees: slice) -> NodeSamples:
        roots, cases = np.arange(len(self))[trees], np.arange(x.shape[1])
        return self.route_to_ends(x, NodeSamples(np.tile(cases, len(roots)), roots.repeat(len(cases))))

    def _walked(self, x: FloatArray, cases: IntArray, node: IntArray) -> IntArray:
        """A leaf leads to itself, so those that have arrived need to be swept up only now and then."""
        (threshold, first_child), line = self._signposts, self.nodes.feature
        ends, walking = np.empty(len(node), np.intp), np.arange(len(node))
        while len(node):
            for _ in range(_STEPS_BETWEEN_SWEEPS):
                cells = line.take(node) * np.intp(x.shape[1])
                cells += cases
                goes_right: BoolArray = x.take(cells) > threshold.take(node)
                node = first_child.take(node)
                node += goes_right
            ends[walking] = node
            going = np.flatnonzero(~self.nodes.is_leaf.take(node))
            node, cases, walking = node.take(going), cases.take(going), walking.take(going)
        return ends

    @cached_property
    def _signposts(self) -> tuple[FloatArray, IntArray]:
        nodes = self.nodes
        first_child = np.where(nodes.is_leaf, np.arange(len(nodes)), nodes.child_starts[:-1])
        return np.where(nodes.is_leaf, np.inf, nodes.operand), first_child

    @cached_property
    def _questions(self) -> IntArray:
        return self.nodes.split_sources()

    @cached_property
    def _asks_only_thresholds(self) -> bool:
        return bool((self.nodes.split_kind <= SplitKind.THRESHOLD).all())


def sum_by_case(values: FloatArray, ends: NodeSamples, cases: int) -> FloatArray:
    """For anything × nodes, the sum over each case's entries."""
    parts = (line.take(ends.node) for line in values)
    return np.array(
        [np.bincount(ends.rows, p if ends.weights is None else p * ends.weights, cases) for p in parts],
        np.float64,
    )
