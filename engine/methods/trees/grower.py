"""Growing a tree a whole level at a time."""

import numpy as np

from engine.arrays import Flags, Floats, Ints, renumbered, stretches
from engine.features.dataset import Dataset
from engine.methods.trees.candidates import chosen_by_hand
from engine.methods.trees.flow import Flow
from engine.methods.trees.node_summary import summary
from engine.methods.trees.scoring import (
    ROW_SLACK,
    TIE,
    Measure,
)
from engine.methods.trees.search.every_column import EveryColumn
from engine.methods.trees.search.level import Level
from engine.methods.trees.search.winners import Search, Winners
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.settings.overrides import Override
from engine.methods.trees.split import NO_SLOT, SHARED, Split, Test, member_keys, slots_for, threshold_test
from engine.methods.trees.tidying import tidied
from engine.methods.trees.tree import Nodes, Reason, Tree
from engine.progress import Progress, unwatched

_NO_GAIN = 1e-9
_OPEN = Reason.BEST_SPLIT.value  # here and below: numpy takes plain numbers much faster than enums


def grow(data: Dataset, settings: TreeSettings, progress: Progress = unwatched) -> Tree:
    measure = Measure.of(data, settings)
    grower = Grower(data, measure, EveryColumn(data, measure))
    return tidied(grower.grow(Flow.at_root(len(data), data.weights), 1, progress), settings)


class Grower:
    """Each level starts as leaves, and the splits are written into its arrays."""

    def __init__(self, data: Dataset, measure: Measure, search: Search) -> None:
        self._data, self._measure, self._settings, self._search = data, measure, measure.settings, search
        self._is_number = np.array([feature.is_number for feature in data.schema.features])
        self._category_count = np.array([len(feature.categories) for feature in data.schema.features])
        self._overrides = [(0, each) for each in self._settings.overrides]  # each with its node so far
        self._members: Ints = np.empty(0, np.int64)
        self._first_node = 0

    def grow(self, flow: Flow, roots: int, progress: Progress) -> Tree:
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
            if not nodes.test[is_open].all():
                flow = flow.where(nodes.test.astype(np.bool_).take(flow.node))
            if not len(flow):
                return Tree.of_levels(levels, self._members, self._measure.class_weights)
            parent, slot, flow = self._branches(nodes, flow)
            children = self._leaves(parent, slot, len(levels), flow)
            self._settle(nodes, children)
            children.parent[:] += self._first_node
            levels.append(children)
            self._first_node += len(nodes)

    def _leaves(self, parent: Ints, slot: Ints, depth: int, flow: Flow) -> Nodes:
        settings, width = self._settings, len(parent)
        found = summary(self._data, self._measure, flow, width)
        rows = found.counts.sum(axis=1)
        reason = np.full(width, _OPEN)  # a later reason outranks an earlier one
        if settings.max_leaves is not None and depth >= settings.max_leaves - 1:
            reason[:] = Reason.LEAF_LIMIT
        if settings.min_impurity:
            reason[found.impurity < settings.min_impurity * (1 - TIE)] = Reason.LOW_IMPURITY
        reason[rows < settings.min_samples_split - ROW_SLACK] = Reason.TOO_FEW_ROWS.value
        if settings.max_depth is not None and depth >= settings.max_depth:
            reason[:] = Reason.DEPTH_LIMIT
        reason[found.impurity == 0] = Reason.PURE.value
        reason[rows == 0] = Reason.NO_ROWS.value
        return Nodes(
            parent,
            slot,
            np.full(width, depth),
            *found,
            reason=reason,
            candidates=np.zeros(width, np.intp),
            test=np.zeros(width, np.int8),
            feature=np.zeros(width, np.intp),
            operand=np.full(width, np.nan),
            gap_slot=np.full(width, NO_SLOT),
            spare_slot=np.full(width, NO_SLOT),
            gain=np.zeros(width),
        )

    def _choices_by_hand(self, nodes: Nodes, flow: Flow) -> dict[int, tuple[Split, float]]:
        """A leaf is made at once. A node to be split is opened, so that its rivals are counted too."""
        splits = {}
        for at, override in {at: o for at, o in self._overrides if not o.path}.items():
            if nodes.reason[at] == Reason.NO_ROWS:
                continue
            if override.feature is None:
                nodes.reason[at] = Reason.CHOSEN_BY_HAND
            elif nodes.reason[at] != Reason.PURE:
                node = Level.of(self._data, self._measure, flow.where(flow.node == at).at(0), 1)
                if candidate := chosen_by_hand(self._data, node, override):
                    splits[at] = candidate.split(candidate.best), float(candidate.gains[candidate.best])
                    nodes.reason[at] = Reason.BEST_SPLIT
        return splits

    def _choose_splits(self, nodes: Nodes, is_open: Flags, flow: Flow) -> None:
        if not len(at := np.flatnonzero(is_open)):
            return
        data, flow = self._data, flow.at((is_open.cumsum() - 1).take(flow.node))
        if self._measure.classes:
            level = Level(self._measure, flow, data.y.take(flow.rows), nodes.counts.T.take(at, axis=1))
        else:
            level = Level.of(data, self._measure, flow, len(at))
        won = self._search.winners(level, at)
        reason = np.where(
            self._is_too_little(won.score, self._units(nodes, at)), Reason.LOW_GAIN.value, _OPEN
        )
        reason[won.score == -np.inf] = Reason.NO_SPLIT_ALLOWED.value
        reason[won.candidates == 0] = Reason.NO_CANDIDATE.value
        nodes.reason[at], nodes.candidates[at] = reason, won.candidates
        splits = np.flatnonzero(reason == _OPEN)
        self._write_splits(nodes, at[splits], won, splits)
        for places, codes in won.subsets:
            is_made = reason[places] == _OPEN
            self._write_members(nodes, at[places[is_made]], codes[is_made])

    def _units(self, nodes: Nodes, at: Ints | int) -> Floats | float:
        """What turns the search's gains into the figures on show."""
        return nodes.impurity[at] if self._settings.is_regression else self._measure.unit

    def _is_too_little(self, score: Floats, units: Floats | float) -> Flags:
        too_little: Flags = score + _NO_GAIN < self._settings.min_gain / (
            1 if self._settings.by_ratio else units
        )
        return too_little if self._settings.split_without_gain else too_little | (score < _NO_GAIN)

    def _write_splits(self, nodes: Nodes, at: Ints, won: Winners, splits: Ints) -> None:
        settings, feature, code = self._settings, won.feature[splits], won.code[splits]
        is_number, cut = self._is_number[feature], threshold_test(settings).value
        test = np.where(code == 0, Test.HAS_VALUE.value, np.where(is_number, cut, Test.ONE_VALUE.value))
        gap_slot = np.full(len(at), 2) if settings.is_multiway else 1 - won.gaps_go_left[splits]
        gap_slot[code == 0] = 1
        if settings.is_multiway:
            test[~is_number] = Test.EACH_VALUE
            gap_slot[~is_number] = self._category_count[feature[~is_number]]
        operand = np.where(test == Test.ONE_VALUE.value, code - 1, won.threshold[splits])
        nodes.test[at], nodes.feature[at], nodes.operand[at] = test, feature, operand
        nodes.gap_slot[at] = SHARED if settings.share_gaps else gap_slot
        nodes.gain[at] = won.gain[splits] * self._units(nodes, at)

    def _write_by_hand(self, nodes: Nodes, at: int, split: Split, gain: float) -> None:
        nodes.reason[at], nodes.feature[at] = (
            Reason.CHOSEN_BY_HAND,
            self._data.schema.features.index(split.feature),
        )
        nodes.test[at], nodes.operand[at], nodes.gap_slot[at] = split.test, split.operand, split.gap_slot
        nodes.gain[at] = gain * self._units(nodes, at)
        self._members = self._members[self._members >> 32 != self._first_node + at]
        self._write_members(nodes, np.full(len(split.members), at), np.array(split.members))

    def _write_members(self, nodes: Nodes, at: Ints, codes: Ints) -> None:
        nodes.test[at], nodes.operand[at] = Test.SOME_VALUES, self._first_node + at
        self._members = np.sort(np.append(self._members, member_keys(self._first_node + at, codes)))

    def _branches(self, nodes: Nodes, flow: Flow) -> tuple[Ints, Ints, Flow]:
        """Each child's parent and slot, and the rows at the children."""
        node = flow.node
        values: Floats = self._data.x.take((nodes.feature * len(self._data)).take(node) + flow.rows)
        if nodes.test.max() == Test.THRESHOLD.value and not np.isnan(values).any():
            nodes.gap_slot[:] = NO_SLOT
            child = (2 * nodes.test.cumsum() - 2).take(node) + (values > nodes.operand.take(node))
            parent: Ints = np.flatnonzero(nodes.test).repeat(2)
            return parent, np.arange(len(parent)) & 1, flow.at(child)
        slots = slots_for(values, nodes.test[node], nodes.operand[node], nodes.gap_slot[node], self._members)
        is_gap = np.isnan(values)
        nodes.gap_slot[np.bincount(node[is_gap], minlength=len(nodes)) == 0] = NO_SLOT
        shared = flow.where(is_gap) if self._settings.share_gaps and is_gap.any() else None
        if shared:
            flow, slots = flow.where(~is_gap), slots[~is_gap]
        stride = max(3, int(self._category_count.max()) + 1) if self._settings.is_multiway else 2
        keys = flow.node * stride + slots
        if self._settings.empty_branches == "parent_majority":
            each = np.flatnonzero(nodes.test == Test.EACH_VALUE)
            keys = np.append(keys, stretches(each * stride, self._category_count[nodes.feature[each]]))
        children, child = renumbered(keys, len(nodes) * stride)
        parent, flow = children // stride, flow.at(child[: len(flow)])
        if shared:
            sizes = np.bincount(flow.node, flow.amounts, len(parent)).astype(np.float64)
            flow = Flow.joined(
                [flow, shared.shared_out(np.searchsorted(parent, np.arange(len(nodes) + 1)), sizes)]
            )
        return parent, children % stride, flow

    def _settle(self, nodes: Nodes, children: Nodes) -> None:
        """What can only be filled in once a level's children are known."""
        parent = children.parent
        if self._settings.empty_branches == "parent_majority":
            empty = np.flatnonzero(children.reason == Reason.NO_ROWS)
            children.label[empty], children.value[empty] = (
                nodes.label[parent[empty]],
                nodes.value[parent[empty]],
            )
        if self._settings.share_gaps:
            nodes.spare_slot[parent] = SHARED
        elif not self._settings.is_multiway:  # a new gap joins the larger side
            sizes = children.counts.sum(axis=1)
            nodes.spare_slot[parent[::2]] = sizes[1::2] >= sizes[::2]
        self._search.descend(nodes, children)
        self._overrides = [
            (child, further)
            for at, override in self._overrides
            for child in np.flatnonzero(parent == at).tolist()
            if (further := self._past(override, nodes, at, int(children.slot[child])))
        ]

    def _past(self, override: Override, nodes: Nodes, at: int, slot: int) -> Override | None:
        feature = self._data.schema.features[nodes.feature[at]]
        split = Split(feature, Test(nodes.test[at]), nodes.operand[at], (), nodes.gap_slot[at])
        return override.past(feature.name, split.branch_name(slot))
