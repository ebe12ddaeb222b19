"""Growing a tree a whole level at a time."""

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray, concatenate_ranges, unique_with_inverse
from engine.models.tree.candidates import build_manual_candidate
from engine.models.tree.criterion import ROW_TOLERANCE, TIE_TOLERANCE, Criterion
from engine.models.tree.node_samples import NodeSamples
from engine.models.tree.node_statistics import compute_node_statistics
from engine.models.tree.postprocessing import postprocess_tree
from engine.models.tree.search.all_features import AllFeaturesSearch
from engine.models.tree.search.base import BestSplits, SplitSearch
from engine.models.tree.search.level import TreeLevel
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
_OPEN = NodeReason.BEST_SPLIT.value  # here and below: numpy takes plain numbers much faster than enums


def grow_tree(data: Dataset, settings: TreeSettings, progress: Progress = ignore_progress) -> Tree:
    measure = Criterion.from_dataset(data, settings)
    grower = TreeGrower(data, measure, AllFeaturesSearch(data, measure))
    return postprocess_tree(grower.grow(NodeSamples.at_root(len(data), data.weights), 1, progress), settings)


class TreeGrower:
    """Each level starts as leaves, and the splits are written into its arrays."""

    def __init__(self, data: Dataset, measure: Criterion, search: SplitSearch) -> None:
        self._data, self._measure, self._settings, self._search = data, measure, measure.settings, search
        self._is_number = np.array([feature.is_numeric for feature in data.schema.features])
        self._category_count = np.array([len(feature.categories) for feature in data.schema.features])
        self._overrides = [(0, each) for each in self._settings.overrides]  # each with its node so far
        self._members: IntArray = np.empty(0, np.int64)
        self._first_node = 0

    def grow(self, flow: NodeSamples, roots: int, progress: Progress) -> Tree:
        """Several roots grow side by side, each from its own entries of `flow`."""
        # Once glibc has freed one large block, it reuses small ones, which saves a third of the time.
        np.empty(1 << 24, np.uint8)
        levels = [self._leaves(np.full(roots, -1), np.zeros(roots, np.intp), 0, flow)]
        while True:
            nodes = levels[-1]
            progress(1 - nodes.counts.sum() / levels[0].counts.sum())
            by_hand = self._choices_by_hand(nodes, flow)
            is_open = nodes.reason == _OPEN
            flow = flow.where(is_open.take(flow.node))
            self._choose_splits(nodes, is_open, flow)
            for at, (split, gain) in by_hand.items():
                self._write_by_hand(nodes, at, split, gain)
            if not nodes.split_kind[is_open].all():
                flow = flow.where(nodes.split_kind.astype(np.bool_).take(flow.node))
            if not len(flow):
                return Tree.from_levels(levels, self._members, self._measure.class_weights)
            parent, slot, flow = self._branches(nodes, flow)
            children = self._leaves(parent, slot, len(levels), flow)
            self._settle(nodes, children)
            children.parent[:] += self._first_node
            levels.append(children)
            self._first_node += len(nodes)

    def _leaves(self, parent: IntArray, slot: IntArray, depth: int, flow: NodeSamples) -> NodeArrays:
        settings, width = self._settings, len(parent)
        found = compute_node_statistics(self._data, self._measure, flow, width)
        rows = found.counts.sum(axis=1)
        reason = np.full(width, _OPEN)  # a later reason outranks an earlier one
        if settings.max_leaves is not None and depth >= settings.max_leaves - 1:
            reason[:] = NodeReason.LEAF_LIMIT
        if settings.min_impurity:
            reason[found.impurity < settings.min_impurity * (1 - TIE_TOLERANCE)] = NodeReason.LOW_IMPURITY
        reason[rows < settings.min_samples_split - ROW_TOLERANCE] = NodeReason.TOO_FEW_ROWS.value
        if settings.max_depth is not None and depth >= settings.max_depth:
            reason[:] = NodeReason.DEPTH_LIMIT
        reason[found.impurity == 0] = NodeReason.PURE.value
        reason[rows == 0] = NodeReason.NO_ROWS.value
        return NodeArrays(
            parent,
            slot,
            np.full(width, depth),
            *found,
            reason=reason,
            n_candidates=np.zeros(width, np.intp),
            split_kind=np.zeros(width, np.int8),
            feature=np.zeros(width, np.intp),
            operand=np.full(width, np.nan),
            missing_branch=np.full(width, NO_BRANCH),
            fallback_branch=np.full(width, NO_BRANCH),
            gain=np.zeros(width),
        )

    def _choices_by_hand(self, nodes: NodeArrays, flow: NodeSamples) -> dict[int, tuple[Split, float]]:
        """A leaf is made at once. A node to be split is opened, so that its rivals are counted too."""
        splits = {}
        for at, override in {at: o for at, o in self._overrides if not o.path}.items():
            if nodes.reason[at] == NodeReason.NO_ROWS:
                continue
            if override.feature is None:
                nodes.reason[at] = NodeReason.MANUAL
            elif nodes.reason[at] != NodeReason.PURE:
                node = TreeLevel.from_samples(
                    self._data, self._measure, flow.where(flow.node == at).moved_to(0), 1
                )
                if candidate := build_manual_candidate(self._data, node, override):
                    splits[at] = (
                        candidate.split(candidate.best_option),
                        float(candidate.gains[candidate.best_option]),
                    )
                    nodes.reason[at] = NodeReason.BEST_SPLIT
        return splits

    def _choose_splits(self, nodes: NodeArrays, is_open: BoolArray, flow: NodeSamples) -> None:
        if not len(at := np.flatnonzero(is_open)):
            return
        data, flow = self._data, flow.moved_to((is_open.cumsum() - 1).take(flow.node))
        if self._measure.n_classes:
            level = TreeLevel(self._measure, flow, data.y.take(flow.rows), nodes.counts.T.take(at, axis=1))
        else:
            level = TreeLevel.from_samples(data, self._measure, flow, len(at))
        won = self._search.find_best_splits(level, at)
        reason = np.where(
            self._is_too_little(won.score, self._units(nodes, at)), NodeReason.LOW_GAIN.value, _OPEN
        )
        reason[won.score == -np.inf] = NodeReason.NO_SPLIT_ALLOWED.value
        reason[won.n_candidates == 0] = NodeReason.NO_CANDIDATE.value
        nodes.reason[at], nodes.n_candidates[at] = reason, won.n_candidates
        splits = np.flatnonzero(reason == _OPEN)
        self._write_splits(nodes, at[splits], won, splits)
        for places, codes in won.subsets:
            is_made = reason[places] == _OPEN
            self._write_members(nodes, at[places[is_made]], codes[is_made])

    def _units(self, nodes: NodeArrays, at: IntArray | int) -> FloatArray | float:
        """What turns the search's gains into the figures on show."""
        return nodes.impurity[at] if self._settings.is_regression else self._measure.display_scale

    def _is_too_little(self, score: FloatArray, units: FloatArray | float) -> BoolArray:
        too_little: BoolArray = score + _NO_GAIN < self._settings.min_gain / (
            1 if self._settings.uses_gain_ratio else units
        )
        return too_little if self._settings.split_without_gain else too_little | (score < _NO_GAIN)

    def _write_splits(self, nodes: NodeArrays, at: IntArray, won: BestSplits, splits: IntArray) -> None:
        settings, feature, code = self._settings, won.feature[splits], won.code[splits]
        is_number, cut = self._is_number[feature], threshold_split_kind(settings).value
        test = np.where(
            code == 0, SplitKind.MISSING_VS_REST.value, np.where(is_number, cut, SplitKind.ONE_VS_REST.value)
        )
        gap_slot = np.full(len(at), 2) if settings.is_multiway else 1 - won.missing_go_left[splits]
        gap_slot[code == 0] = 1
        if settings.is_multiway:
            test[~is_number] = SplitKind.MULTIWAY
            gap_slot[~is_number] = self._category_count[feature[~is_number]]
        operand = np.where(test == SplitKind.ONE_VS_REST.value, code - 1, won.threshold[splits])
        nodes.split_kind[at], nodes.feature[at], nodes.operand[at] = test, feature, operand
        nodes.missing_branch[at] = ALL_BRANCHES if settings.share_gaps else gap_slot
        nodes.gain[at] = won.gain[splits] * self._units(nodes, at)

    def _write_by_hand(self, nodes: NodeArrays, at: int, split: Split, gain: float) -> None:
        nodes.reason[at], nodes.feature[at] = (
            NodeReason.MANUAL,
            self._data.schema.features.index(split.feature),
        )
        nodes.split_kind[at], nodes.operand[at], nodes.missing_branch[at] = (
            split.kind,
            split.operand,
            split.missing_branch,
        )
        nodes.gain[at] = gain * self._units(nodes, at)
        self._members = self._members[self._members >> 32 != self._first_node + at]
        self._write_members(nodes, np.full(len(split.subset_codes), at), np.array(split.subset_codes))

    def _write_members(self, nodes: NodeArrays, at: IntArray, codes: IntArray) -> None:
        nodes.split_kind[at], nodes.operand[at] = SplitKind.SUBSET, self._first_node + at
        self._members = np.sort(np.append(self._members, pack_subset_keys(self._first_node + at, codes)))

    def _branches(self, nodes: NodeArrays, flow: NodeSamples) -> tuple[IntArray, IntArray, NodeSamples]:
        """Each child's parent and slot, and the rows at the children."""
        node = flow.node
        values: FloatArray = self._data.x.take((nodes.feature * len(self._data)).take(node) + flow.rows)
        if nodes.split_kind.max() == SplitKind.THRESHOLD.value and not np.isnan(values).any():
            nodes.missing_branch[:] = NO_BRANCH
            child = (2 * nodes.split_kind.cumsum() - 2).take(node) + (values > nodes.operand.take(node))
            parent: IntArray = np.flatnonzero(nodes.split_kind).repeat(2)
            return parent, np.arange(len(parent)) & 1, flow.moved_to(child)
        slots = find_branches(
            values, nodes.split_kind[node], nodes.operand[node], nodes.missing_branch[node], self._members
        )
        is_gap = np.isnan(values)
        nodes.missing_branch[np.bincount(node[is_gap], minlength=len(nodes)) == 0] = NO_BRANCH
        shared = flow.where(is_gap) if self._settings.share_gaps and is_gap.any() else None
        if shared:
            flow, slots = flow.where(~is_gap), slots[~is_gap]
        stride = max(3, int(self._category_count.max()) + 1) if self._settings.is_multiway else 2
        keys = flow.node * stride + slots
        if self._settings.empty_branches == "parent_majority":
            each = np.flatnonzero(nodes.split_kind == SplitKind.MULTIWAY)
            keys = np.append(
                keys, concatenate_ranges(each * stride, self._category_count[nodes.feature[each]])
            )
        children, child = unique_with_inverse(keys, len(nodes) * stride)
        parent, flow = children // stride, flow.moved_to(child[: len(flow)])
        if shared:
            sizes = np.bincount(flow.node, flow.effective_weights, len(parent)).astype(np.float64)
            flow = NodeSamples.concatenate(
                [
                    flow,
                    shared.distribute_to_children(np.searchsorted(parent, np.arange(len(nodes) + 1)), sizes),
                ]
            )
        return parent, children % stride, flow

    def _settle(self, nodes: NodeArrays, children: NodeArrays) -> None:
        """What can only be filled in once a level's children are known."""
        parent = children.parent
        if self._settings.empty_branches == "parent_majority":
            empty = np.flatnonzero(children.reason == NodeReason.NO_ROWS)
            children.label[empty], children.value[empty] = (
                nodes.label[parent[empty]],
                nodes.value[parent[empty]],
            )
        if self._settings.share_gaps:
            nodes.fallback_branch[parent] = ALL_BRANCHES
        elif not self._settings.is_multiway:  # a new gap joins the larger side
            sizes = children.counts.sum(axis=1)
            nodes.fallback_branch[parent[::2]] = sizes[1::2] >= sizes[::2]
        self._search.descend(nodes, children)
        self._overrides = [
            (child, further)
            for at, override in self._overrides
            for child in np.flatnonzero(parent == at).tolist()
            if (further := self._past(override, nodes, at, int(children.branch[child])))
        ]

    def _past(self, override: Override, nodes: NodeArrays, at: int, slot: int) -> Override | None:
        feature = self._data.schema.features[nodes.feature[at]]
        split = Split(
            feature, SplitKind(nodes.split_kind[at]), nodes.operand[at], (), nodes.missing_branch[at]
        )
        return override.descend(feature.name, split.branch_name(slot))
