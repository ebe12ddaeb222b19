"""Grows a tree breadth first, splitting all the nodes of one depth at once."""

from dataclasses import replace
from itertools import product

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray, concatenate_ranges, unique_with_inverse
from engine.models.tree.best_first import BestFirstBound
from engine.models.tree.candidates import build_manual_candidate
from engine.models.tree.criterion import ROW_TOLERANCE, SCORE_TOLERANCE, Criterion
from engine.models.tree.node_samples import NodeSamples
from engine.models.tree.node_statistics import compute_node_statistics
from engine.models.tree.postprocessing import postprocess_tree
from engine.models.tree.search.all_features import AllFeaturesSearch
from engine.models.tree.search.base import BestSplits, SplitSearch
from engine.models.tree.search.level import TreeLevel
from engine.models.tree.search.numeric import NumericSearch
from engine.models.tree.settings import TreeSettings
from engine.models.tree.settings.overrides import Override
from engine.models.tree.split import (
    ALL_BRANCHES,
    NO_BRANCH,
    Split,
    SplitKind,
    find_branches,
    pack_subset_keys,
    threshold_split_kind,
)
from engine.models.tree.structure import NodeArrays, NodeReason, Tree
from engine.preprocessing.dataset import Dataset
from engine.progress import Progress, ignore_progress

_NO_GAIN = 1e-9
# This marks a node that may still be split. Here and below, `.value` is used because numpy handles plain
# numbers much faster than enums.
_OPEN = NodeReason.BEST_SPLIT.value


def grow_tree(data: Dataset, settings: TreeSettings, progress: Progress = ignore_progress) -> Tree:
    """Grow one unpruned tree on all the rows of `data`."""
    criterion = Criterion.from_dataset(data, settings)
    grower = TreeGrower(data, criterion, AllFeaturesSearch(data, criterion, NumericSearch(data, criterion)))
    tree = grower.grow(NodeSamples.at_root(len(data), data.weights), 1, progress)
    return postprocess_tree(replace(tree, leaf_smoothing=settings.leaf_smoothing), settings)


class TreeGrower:
    """Grows a tree once. Each level starts as leaves, and splits are then written into its arrays."""

    def __init__(self, data: Dataset, criterion: Criterion, search: SplitSearch) -> None:
        self._data = data
        self._criterion = criterion
        self._settings = criterion.settings
        self._search = search
        self._is_ordered = np.array([feature.is_ordered for feature in data.schema.features])
        self._category_count = np.array([len(feature.categories) for feature in data.schema.features])
        # Each override is paired with the node of the current level that its path has reached.
        self._overrides: list[tuple[int, Override]] = []
        self._subset_keys: IntArray = np.empty(0, np.int64)
        self._first_node = 0  # the index in the whole tree of the current level's first node

    def grow(self, samples: NodeSamples, n_roots: int, progress: Progress) -> Tree:
        """Grow `n_roots` trees side by side, each from its own entries of `samples`."""
        # Once glibc has freed one large block, it reuses small ones, which saves a third of the time.
        np.empty(1 << 24, np.uint8)
        self._overrides = list(product(range(n_roots), self._settings.overrides))
        levels = [self._build_leaves(np.full(n_roots, -1), np.zeros(n_roots, np.intp), 0, samples)]
        bound = self._build_bound(levels[0])
        while True:
            nodes = levels[-1]
            progress(1 - nodes.counts.sum() / levels[0].counts.sum())
            if bound:
                nodes.reason[bound.mask_unreachable(nodes) & (nodes.reason == _OPEN)] = NodeReason.LEAF_LIMIT
            manual_splits = self._apply_overrides(nodes, samples)
            is_open = nodes.reason == _OPEN
            samples = samples.where(is_open.take(samples.node))
            self._choose_splits(nodes, is_open, samples)
            for index, (split, gain) in manual_splits.items():
                self._write_manual_split(nodes, index, split, gain)
            if not nodes.split_kind[is_open].all():
                samples = samples.where(nodes.split_kind.astype(np.bool_).take(samples.node))
            if not len(samples):
                return Tree.from_levels(levels, self._subset_keys, self._criterion.class_weights)
            parent, branch, samples = self._route_to_children(nodes, samples)
            children = self._build_leaves(parent, branch, len(levels), samples)
            self._finish_level(nodes, children)
            if bound:
                bound.descend(nodes, children)
            children.parent[:] += self._first_node
            levels.append(children)
            self._first_node += len(nodes)

    def _build_bound(self, roots: NodeArrays) -> BestFirstBound | None:
        """Return the bound that saves searching under a leaf limit, where it holds.

        It does not hold if a split can be passed over for having too many branches, or be forced by hand.
        """
        settings = self._settings
        if settings.max_leaves is None or settings.is_multiway or settings.overrides:
            return None
        class_weights = self._criterion.apply_class_weights(np.ones(roots.counts.shape[1]))
        return BestFirstBound(roots, class_weights, settings.max_leaves)

    def _build_leaves(
        self, parent: IntArray, branch: IntArray, depth: int, samples: NodeSamples
    ) -> NodeArrays:
        """Build a level of leaves, each either `_OPEN` or marked with the reason why it cannot be split."""
        settings = self._settings
        n_nodes = len(parent)
        statistics = compute_node_statistics(self._data, self._criterion, samples, n_nodes)
        rows = statistics.counts.sum(axis=1)
        reason = np.full(n_nodes, _OPEN)  # a later reason outranks an earlier one
        leads_to_override = any(depth < len(override.path) for override in settings.overrides)
        if settings.max_leaves is not None and depth >= settings.max_leaves - 1 and not leads_to_override:
            reason[:] = NodeReason.LEAF_LIMIT
        if settings.min_impurity:
            is_low = statistics.impurity < settings.min_impurity * (1 - SCORE_TOLERANCE)
            reason[is_low] = NodeReason.LOW_IMPURITY
        reason[rows < settings.min_samples_split - ROW_TOLERANCE] = NodeReason.TOO_FEW_ROWS.value
        if settings.max_depth is not None and depth >= settings.max_depth:
            reason[:] = NodeReason.DEPTH_LIMIT
        reason[statistics.impurity == 0] = NodeReason.PURE.value
        reason[rows == 0] = NodeReason.NO_ROWS.value
        return NodeArrays(
            parent,
            branch,
            np.full(n_nodes, depth),
            *statistics,
            reason=reason,
            n_candidates=np.zeros(n_nodes, np.intp),
            split_kind=np.zeros(n_nodes, np.int8),
            feature=np.zeros(n_nodes, np.intp),
            operand=np.full(n_nodes, np.nan),
            missing_branch=np.full(n_nodes, NO_BRANCH),
            fallback_branch=np.full(n_nodes, NO_BRANCH),
            gain=np.zeros(n_nodes),
        )

    def _apply_overrides(self, nodes: NodeArrays, samples: NodeSamples) -> dict[int, tuple[Split, float]]:
        """Apply the overrides that end at this level, and return each manual split and its gain by node.

        A manual leaf is made at once. A node with a manual split is opened, so that the search counts its
        other candidates too.
        """
        splits = {}
        overrides_here = {index: override for index, override in self._overrides if not override.path}
        for index, override in overrides_here.items():
            if nodes.reason[index] == NodeReason.NO_ROWS:
                continue
            if override.feature is None:
                nodes.reason[index] = NodeReason.MANUAL
            elif nodes.reason[index] != NodeReason.PURE:
                node_samples = samples.where(samples.node == index).moved_to(0)
                node = TreeLevel.from_samples(self._data, self._criterion, node_samples, 1)
                if candidate := build_manual_candidate(self._data, node, override):
                    option = candidate.best_option
                    splits[index] = (candidate.split(option), float(candidate.gains[option]))
                    nodes.reason[index] = NodeReason.BEST_SPLIT
        return splits

    def _choose_splits(self, nodes: NodeArrays, is_open: BoolArray, samples: NodeSamples) -> None:
        """Search the open nodes, and write into `nodes` each one's best split or its reason to stop."""
        indices = np.flatnonzero(is_open)
        if not len(indices):
            return
        data = self._data
        samples = samples.moved_to((is_open.cumsum() - 1).take(samples.node))
        if self._criterion.n_classes:
            level = TreeLevel(
                self._criterion, samples, data.y.take(samples.rows), nodes.counts.T.take(indices, axis=1)
            )
        else:
            level = TreeLevel.from_samples(data, self._criterion, samples, len(indices))
        best = self._search.find_best_splits(level, indices)
        is_low_gain = self._is_low_gain(best.score, self._display_scale(nodes, indices))
        reason = np.where(is_low_gain, NodeReason.LOW_GAIN.value, _OPEN)
        reason[best.score == -np.inf] = NodeReason.NO_SPLIT_ALLOWED.value
        reason[best.n_candidates == 0] = NodeReason.NO_CANDIDATE.value
        nodes.reason[indices] = reason
        nodes.n_candidates[indices] = best.n_candidates
        splits = np.flatnonzero(reason == _OPEN)
        self._write_splits(nodes, indices[splits], best, splits)
        for subset_nodes, codes in best.subsets:
            is_split = reason[subset_nodes] == _OPEN
            self._write_subsets(nodes, indices[subset_nodes[is_split]], codes[is_split])

    def _display_scale(self, nodes: NodeArrays, indices: IntArray | int) -> FloatArray | float:
        """Return the factor that converts gains at these nodes to the units that the user sees."""
        return nodes.impurity[indices] if self._settings.is_regression else self._criterion.display_scale

    def _is_low_gain(self, score: FloatArray, scale: FloatArray | float) -> BoolArray:
        min_score = self._settings.min_gain / (1 if self._settings.uses_gain_ratio else scale)
        is_low: BoolArray = score + _NO_GAIN < min_score
        return is_low if self._settings.split_without_gain else is_low | (score < _NO_GAIN)

    def _write_splits(self, nodes: NodeArrays, indices: IntArray, best: BestSplits, splits: IntArray) -> None:
        """Write the entries `splits` of `best` into the nodes at `indices`."""
        settings = self._settings
        feature = best.feature[splits]
        code = best.code[splits]
        is_ordered = self._is_ordered[feature]
        threshold_kind = threshold_split_kind(settings).value
        split_kind = np.where(is_ordered, threshold_kind, SplitKind.ONE_VS_REST.value)
        split_kind[code == 0] = SplitKind.MISSING_VS_REST.value
        missing_branch = (
            np.full(len(indices), 2) if settings.is_multiway else 1 - best.missing_go_left[splits]
        )
        missing_branch[code == 0] = 1
        if settings.is_multiway:
            split_kind[~is_ordered] = SplitKind.MULTIWAY
            missing_branch[~is_ordered] = self._category_count[feature[~is_ordered]]
        operand = np.where(split_kind == SplitKind.ONE_VS_REST.value, code - 1, best.threshold[splits])
        nodes.split_kind[indices] = split_kind
        nodes.feature[indices] = feature
        nodes.operand[indices] = operand
        nodes.missing_branch[indices] = ALL_BRANCHES if settings.share_gaps else missing_branch
        nodes.gain[indices] = best.gain[splits] * self._display_scale(nodes, indices)

    def _write_manual_split(self, nodes: NodeArrays, index: int, split: Split, gain: float) -> None:
        nodes.reason[index] = NodeReason.MANUAL
        nodes.feature[index] = self._data.schema.features.index(split.feature)
        nodes.split_kind[index] = split.kind
        nodes.operand[index] = split.operand
        nodes.missing_branch[index] = split.missing_branch
        nodes.gain[index] = gain * self._display_scale(nodes, index)
        self._subset_keys = self._subset_keys[self._subset_keys >> 32 != self._first_node + index]
        self._write_subsets(nodes, np.full(len(split.subset_codes), index), np.array(split.subset_codes))

    def _write_subsets(self, nodes: NodeArrays, indices: IntArray, codes: IntArray) -> None:
        nodes.split_kind[indices] = SplitKind.SUBSET
        nodes.operand[indices] = self._first_node + indices
        keys = pack_subset_keys(self._first_node + indices, codes)
        self._subset_keys = np.sort(np.append(self._subset_keys, keys))

    def _route_to_children(
        self, nodes: NodeArrays, samples: NodeSamples
    ) -> tuple[IntArray, IntArray, NodeSamples]:
        """Return each child's parent and branch, and the samples at the children."""
        node = samples.node
        values: FloatArray = self._data.x.take((nodes.feature * len(self._data)).take(node) + samples.rows)
        # This is a fast path for the commonest level: only thresholds, and no missing values.
        if nodes.split_kind.max() == SplitKind.THRESHOLD.value and not np.isnan(values).any():
            nodes.missing_branch[:] = NO_BRANCH
            child = (2 * nodes.split_kind.cumsum() - 2).take(node) + (values > nodes.operand.take(node))
            parent: IntArray = np.flatnonzero(nodes.split_kind).repeat(2)
            return parent, np.arange(len(parent)) & 1, samples.moved_to(child)
        branches = find_branches(
            values, nodes.split_kind[node], nodes.operand[node], nodes.missing_branch[node], self._subset_keys
        )
        is_missing = np.isnan(values)
        nodes.missing_branch[np.bincount(node[is_missing], minlength=len(nodes)) == 0] = NO_BRANCH
        shared = samples.where(is_missing) if self._settings.share_gaps and is_missing.any() else None
        if shared:
            samples = samples.where(~is_missing)
            branches = branches[~is_missing]
        stride = max(3, int(self._category_count.max()) + 1) if self._settings.is_multiway else 2
        keys = samples.node * stride + branches
        if self._settings.empty_branches == "parent_majority":
            multiway = np.flatnonzero(nodes.split_kind == SplitKind.MULTIWAY)
            every_category = concatenate_ranges(
                multiway * stride, self._category_count[nodes.feature[multiway]]
            )
            keys = np.append(keys, every_category)
        children, child = unique_with_inverse(keys, len(nodes) * stride)
        parent = children // stride
        samples = samples.moved_to(child[: len(samples)])
        if shared:
            sizes = np.bincount(samples.node, samples.effective_weights, len(parent)).astype(np.float64)
            child_starts = np.searchsorted(parent, np.arange(len(nodes) + 1))
            samples = NodeSamples.concatenate([samples, shared.distribute_to_children(child_starts, sizes)])
        return parent, children % stride, samples

    def _finish_level(self, nodes: NodeArrays, children: NodeArrays) -> None:
        """Fill in what depends on a level's children, and move the search and the overrides down to them."""
        parent = children.parent
        if self._settings.empty_branches == "parent_majority":
            empty = np.flatnonzero(children.reason == NodeReason.NO_ROWS)
            children.label[empty] = nodes.label[parent[empty]]
            children.value[empty] = nodes.value[parent[empty]]
        if self._settings.share_gaps:
            nodes.fallback_branch[parent] = ALL_BRANCHES
        elif not self._settings.is_multiway:  # an unexpected missing value joins the larger side
            sizes = children.counts.sum(axis=1)
            nodes.fallback_branch[parent[::2]] = sizes[1::2] >= sizes[::2]
        self._search.descend(nodes, children)
        descended = []
        for index, override in self._overrides:
            for child in np.flatnonzero(parent == index).tolist():
                if remainder := self._descend_override(override, nodes, index, int(children.branch[child])):
                    descended.append((child, remainder))
        self._overrides = descended

    def _descend_override(
        self, override: Override, nodes: NodeArrays, index: int, branch: int
    ) -> Override | None:
        feature = self._data.schema.features[nodes.feature[index]]
        split = Split(
            feature, SplitKind(nodes.split_kind[index]), nodes.operand[index], (), nodes.missing_branch[index]
        )
        return override.descend(feature.name, split.branch_name(branch))
