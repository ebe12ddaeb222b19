"""The boosted trees as one set of node arrays, and fast routing of cases through them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import FloatArray, IntArray, batch_slices, concatenate_ranges
from engine.models.boosting.binning import BinnedFeatures
from engine.models.boosting.grower import ResidualTree
from engine.models.tree.split import NO_BRANCH, SplitKind, pack_subset_keys
from engine.models.tree.structure import NodeReason, Tree
from engine.preprocessing.schema import UNSEEN_CODE, Feature
from engine.progress import Progress, ignore_progress

MIN_DENOMINATOR = 1e-12  # a leaf with less weight than this, whose rows are all but certain, adds nothing
_WALKS_PER_BATCH = 1 << 15
_CASES_PER_BATCH = 4096


def compute_leaf_values(sums: FloatArray, weights: FloatArray, l2: float) -> FloatArray:
    """Return Newton's step for rows with these sums of residuals and of weights."""
    denominators = weights + l2
    return sums / np.where(denominators < MIN_DENOMINATOR, np.inf, denominators)


def join_trees(
    trees: Sequence[ResidualTree], leaf_weights: Sequence[FloatArray], binned: BinnedFeatures, l2: float
) -> Tree:
    """Return the trees as one `Tree` with many roots. An inner node has the value that it would as a leaf."""
    sizes = [len(tree.parent) for tree in trees]
    starts = np.cumsum([0, *sizes[:-1]])
    depth = np.concatenate([tree.depth for tree in trees])
    order = depth.argsort(kind="stable")
    new_index = order.argsort()
    node_id = concatenate_ranges(np.zeros_like(starts), np.array(sizes))[order]
    parent = new_index[np.concatenate([tree.parent for tree in trees]) + starts.repeat(sizes)][order]
    parent[: len(trees)] = -1
    kind, feature, label = np.zeros((3, len(order)), np.intp)
    missing_branch, fallback_branch = np.full((2, len(order)), NO_BRANCH)
    operand = np.full(len(order), np.nan)
    gain = np.zeros(len(order))
    subset_keys: list[IntArray] = [np.empty(0, np.int64)]
    for tree, start in zip(trees, starts, strict=True):
        for numbers, splits in tree.splits:
            at = new_index[start + numbers]
            kind[at] = splits.kind
            feature[at] = splits.feature
            gain[at] = splits.gain
            missing_branch[at] = splits.missing_branch
            fallback_branch[at] = splits.goes_right[:, -1]
            goes_left = ~splits.goes_right[:, :-1]
            operand[at] = goes_left.sum(axis=1) - 1  # for now, the last bin on the left
            for index in (splits.kind == SplitKind.SUBSET.value).nonzero()[0].tolist():
                codes = goes_left[index, : len(binned.features[splits.feature[index]].categories)].nonzero()[
                    0
                ]
                subset_keys.append(pack_subset_keys(at[index], codes))
    is_threshold = kind == SplitKind.THRESHOLD
    cut_starts = np.cumsum([0, *map(len, binned.cuts)])[feature[is_threshold]]
    thresholds = np.concatenate(binned.cuts)[cut_starts + operand[is_threshold].astype(np.intp)]
    operand = np.where(
        kind == SplitKind.SUBSET, np.arange(len(order)), np.nan
    )  # a subset has its node's number
    operand[is_threshold] = thresholds
    zeros = np.zeros(len(order))
    shape = Tree(
        parent=parent,
        branch=np.where(node_id > 0, (node_id - 1) % 2, 0),
        depth=depth[order],
        counts=zeros[:, None],
        label=label,
        value=zeros,
        impurity=zeros,
        reason=np.where(kind == SplitKind.NONE, NodeReason.NO_SPLIT_ALLOWED, NodeReason.BEST_SPLIT),
        n_candidates=np.full(len(order), len(binned.features)),
        split_kind=kind,
        feature=feature,
        operand=operand,
        missing_branch=missing_branch,
        fallback_branch=fallback_branch,
        gain=gain,
        node_id=node_id,
        subset_keys=np.sort(np.concatenate(subset_keys)),
        class_weights=np.ones(1),
    )

    def total(at_leaves: Sequence[FloatArray]) -> FloatArray:
        return shape.sum_over_subtree(np.concatenate(at_leaves)[order])

    counts = total([tree.sizes for tree in trees])
    sums = total([tree.sums for tree in trees])
    variances = np.maximum(total([tree.squares for tree in trees]) / counts - (sums / counts) ** 2, 0)
    values = compute_leaf_values(sums, total(leaf_weights), l2)
    return replace(shape, counts=counts[:, None], value=values, impurity=variances)


@dataclass(frozen=True, eq=False)
class BoostedTrees:
    """The trees in the order of their growth: round by round, and within a round one for each output.

    Every node keeps its number of training rows and its value, which the learning rate has not yet shrunk.
    """

    nodes: Tree  # node t is the root of tree t
    features: Sequence[Feature]
    n_outputs: int

    def __len__(self) -> int:
        return self.nodes.n_roots

    @property
    def n_rounds(self) -> int:
        return len(self) // self.n_outputs

    @cached_property
    def tree_index(self) -> IntArray:
        """The index of the tree that each node belongs to."""
        owner = np.arange(len(self.nodes))
        for level in self.nodes.levels[1:]:
            owner[level] = owner[self.nodes.parent[level]]
        return owner

    def extract_tree(self, index: int) -> Tree:
        """Return one tree on its own."""
        return self.nodes.rebuild(self.nodes.split_sources(), root=index)

    def find_leaves(self, x: FloatArray, trees: range) -> IntArray:
        """Return trees × cases: the index in `nodes` of the leaf where each case of `x` ends."""
        return self._routes.walk(self._routes.encode(x), np.array(trees))

    def sum_values(self, x: FloatArray, rounds: range, progress: Progress = ignore_progress) -> FloatArray:
        """Return outputs × cases: the sum of the values of each case's leaves in these rounds."""
        sums = np.zeros((self.n_outputs, x.shape[1]))
        for cases in batch_slices(x.shape[1], _CASES_PER_BATCH) if rounds and x.size else ():
            progress(cases.start / x.shape[1])
            codes = self._routes.encode(x[:, cases])
            for roots in self._batches_of_roots(rounds, codes.shape[1]):
                values = self.nodes.value.take(self._routes.walk(codes, roots))
                sums[:, cases] += values.reshape(-1, self.n_outputs, codes.shape[1]).sum(axis=0)
        return sums

    def _batches_of_roots(self, rounds: range, n_cases: int) -> Iterator[IntArray]:
        for batch in batch_slices(len(rounds), _WALKS_PER_BATCH // (n_cases * self.n_outputs)):
            yield np.arange(rounds[batch].start * self.n_outputs, rounds[batch].stop * self.n_outputs)

    @cached_property
    def _routes(self) -> "_Routes":
        return _Routes(self.nodes, self.features)


class _Routes:
    """A table of where each node sends each kind of value, so that all kinds of split cost one look-up.

    A feature's values are of one kind if no split tells them apart. The last kind is the missing value.
    """

    def __init__(self, nodes: Tree, features: Sequence[Feature]) -> None:
        self._used = nodes.used_features
        self._depth = int(nodes.depth[-1])
        self._upper_ends = []  # of the kinds of each used feature
        for index in self._used.tolist():
            if features[index].is_numeric:
                is_cut = (nodes.feature == index) & (nodes.split_kind == SplitKind.THRESHOLD)
                ends = np.append(np.unique(nodes.operand[is_cut]), np.inf)
            else:
                ends = np.arange(UNSEEN_CODE, len(features[index].categories))
            self._upper_ends.append(np.append(ends, np.nan))
        # The codes have one more row, of zeros, by which a leaf leads to itself.
        self._code_row = np.where(nodes.is_leaf, len(self._used), self._used.searchsorted(nodes.feature))
        n_kinds = np.array([*map(len, self._upper_ends), 1])
        widths = n_kinds[self._code_row]
        self._starts = widths.cumsum() - widths
        kinds = concatenate_ranges((n_kinds.cumsum() - n_kinds)[self._code_row], widths)
        values = np.concatenate([*self._upper_ends, [0]])[kinds]
        self._next_node = np.arange(len(nodes)).repeat(widths)
        is_inner = ~nodes.is_leaf[self._next_node]
        self._next_node[is_inner] = nodes.next_nodes(self._next_node[is_inner], values[is_inner])

    def encode(self, x: FloatArray) -> IntArray:
        """Return the kind of each value of the used features."""
        codes = np.zeros((len(self._used) + 1, x.shape[1]), np.int32)
        for row, ends in enumerate(self._upper_ends):
            codes[row] = ends.searchsorted(x[self._used[row]])
        return codes

    def walk(self, codes: IntArray, roots: IntArray) -> IntArray:
        """Return roots × cases: the leaf that each case reaches."""
        cases = np.arange(codes.shape[1])
        node = roots[:, None].repeat(len(cases), axis=1)
        for _ in range(self._depth):
            cells = self._code_row.take(node)
            cells *= len(cases)
            cells += cases
            places = self._starts.take(node)
            places += codes.take(cells)
            node = self._next_node.take(places)
        return node
