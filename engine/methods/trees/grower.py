"""Growing a tree a whole level at a time."""

from dataclasses import replace

import numpy as np

from engine.arrays import Flags, Floats, Ints, renumbered
from engine.features.dataset import Dataset
from engine.methods.trees.category_search import CategorySearch
from engine.methods.trees.level import Level, Offers
from engine.methods.trees.number_search import NumberSearch
from engine.methods.trees.scoring import TIE, first_best, tie_order
from engine.methods.trees.settings import Override, TreeSettings
from engine.methods.trees.split import NO_SLOT, Split, Test, slots_for
from engine.methods.trees.tree import Reason, Tree
from engine.progress import Progress, unwatched


def grow(data: Dataset, settings: TreeSettings, progress: Progress = unwatched) -> Tree:
    tree = _Grower(data, settings).grow(progress)
    return _with_agreeing_leaves_merged(tree) if settings.collapse_same_label else tree


class _Grower:
    """Each level starts as a `Tree` of leaves, and the splits are written into its arrays."""

    def __init__(self, data: Dataset, settings: TreeSettings) -> None:
        self._data = data
        self._settings = settings
        self._numbers = NumberSearch(data, settings)
        self._categories = CategorySearch(data, settings)
        self._tie_order = np.array(tie_order(data.schema, settings))
        self._is_number = np.array([feature.is_number for feature in data.schema.features])
        self._category_count = np.array([len(feature.categories) for feature in data.schema.features])
        self._overrides = [(0, override) for override in settings.overrides]  # each with its node so far

    def grow(self, progress: Progress) -> Tree:
        rows: Ints = np.arange(len(self._data))
        node: Ints = np.zeros(len(self._data), np.intp)
        levels = [self._leaves(np.array([-1]), np.array([0]), 0, rows, node)]
        first_node = 0
        while True:
            progress(1 - len(rows) / len(self._data))
            nodes = levels[-1]
            rows, node = _rows_of(nodes.reason == Reason.BEST_SPLIT, rows, node)
            if len(rows):
                self._choose_splits(nodes, rows, node)
                rows, node = _rows_of(nodes.test != Test.NONE, rows, node)
            if not len(rows):
                return Tree.of_levels(levels)
            parent, slot, node = self._branches(nodes, rows, node)
            children = self._leaves(parent, slot, len(levels), rows, node)
            self._settle(nodes, children)
            levels.append(replace(children, parent=parent + first_node))
            first_node += len(nodes)

    def _leaves(self, parent: Ints, slot: Ints, depth: int, rows: Ints, node: Ints) -> Tree:
        width = len(parent)
        counts = self._data.class_counts(rows, node, width)
        sizes = counts.sum(axis=0)
        reason = np.full(
            width, Reason.DEPTH_LIMIT if depth == self._settings.max_depth else Reason.BEST_SPLIT
        )
        reason[(sizes < self._settings.min_samples_split) & (reason == Reason.BEST_SPLIT)] = (
            Reason.TOO_FEW_ROWS
        )
        reason[(counts > 0).sum(axis=0) == 1] = Reason.PURE
        reason[sizes == 0] = Reason.NO_ROWS
        return Tree(
            parent=parent,
            slot=slot,
            depth=np.full(width, depth),
            counts=counts.T,
            label=np.argmax(counts >= counts.max(axis=0) - TIE * sizes, axis=0),
            reason=reason,
            candidates=np.zeros(width, np.intp),
            test=np.zeros(width, np.int8),
            feature=np.zeros(width, np.intp),
            operand=np.full(width, np.nan),
            gap_slot=np.full(width, NO_SLOT),
            spare_slot=np.full(width, NO_SLOT),
        )

    def _choose_splits(self, nodes: Tree, rows: Ints, node: Ints) -> None:
        is_open = nodes.reason == Reason.BEST_SPLIT
        open_nodes, place = np.flatnonzero(is_open), np.cumsum(is_open) - 1
        level = Level(rows, place[node], np.ascontiguousarray(nodes.counts[open_nodes].T))
        offers = Offers.empty(len(self._tie_order), level.width)
        self._numbers.search(level, offers)
        self._categories.search(level, offers)

        is_candidate = offers.score > -np.inf
        feature = self._tie_order[first_best(offers.score[self._tie_order])]
        for at, override in self._overrides:
            if not override.path and is_open[at] and override.feature in self._data.schema.names:
                wanted = self._data.schema.names.index(override.feature)
                if is_candidate[wanted, place[at]]:
                    feature[place[at]], nodes.reason[at] = wanted, Reason.CHOSEN_BY_HAND
        nodes.candidates[open_nodes] = candidates = is_candidate.sum(axis=0)
        nodes.reason[open_nodes[candidates == 0]] = Reason.NO_CANDIDATE
        splits = np.flatnonzero(candidates)
        self._write_splits(nodes, open_nodes[splits], offers, (feature[splits], splits))

    def _write_splits(self, nodes: Tree, at: Ints, offers: Offers, won: tuple[Ints, Ints]) -> None:
        feature, code = won[0], offers.code[won]
        is_number, is_multiway = self._is_number[feature], self._settings.is_multiway
        test = np.where(code == 0, Test.HAS_VALUE, np.where(is_number, Test.THRESHOLD, Test.ONE_VALUE))
        gap_slot = np.full(len(at), 2) if is_multiway else 1 - offers.gaps_go_left[won]
        gap_slot[code == 0] = 1
        if is_multiway:
            test[~is_number] = Test.EACH_VALUE
            gap_slot[~is_number] = self._category_count[feature[~is_number]]
        operand = np.where(test == Test.ONE_VALUE, code - 1, np.nan)
        cuts = test == Test.THRESHOLD
        around = (values[cuts].tolist() for values in (feature, code, offers.next_code[won]))
        operand[cuts] = list(map(self._numbers.threshold, *around))
        nodes.test[at], nodes.feature[at], nodes.operand[at], nodes.gap_slot[at] = (
            test,
            feature,
            operand,
            gap_slot,
        )

    def _branches(self, nodes: Tree, rows: Ints, node: Ints) -> tuple[Ints, Ints, Ints]:
        """Each child's parent and slot, and each row's child."""
        values: Floats = self._data.x.take(nodes.feature[node] * len(self._data) + rows)
        slots = slots_for(values, nodes.test[node], nodes.operand[node], nodes.gap_slot[node])
        nodes.gap_slot[np.bincount(node[np.isnan(values)], minlength=len(nodes)) == 0] = NO_SLOT
        stride = max(3, int(self._category_count.max()) + 1) if self._settings.is_multiway else 2
        keys = node * stride + slots
        if self._settings.empty_branches == "parent_majority":
            every_value = [
                at * stride + np.arange(self._category_count[nodes.feature[at]])
                for at in np.flatnonzero(nodes.test == Test.EACH_VALUE)
            ]
            keys = np.concatenate([keys, *every_value])
        children, child = renumbered(keys, len(nodes) * stride)
        return children // stride, children % stride, child[: len(rows)]

    def _settle(self, nodes: Tree, children: Tree) -> None:
        """What can only be filled in once a level's children are known."""
        is_empty = children.reason == Reason.NO_ROWS
        children.label[is_empty] = nodes.label[children.parent[is_empty]]
        if not self._settings.is_multiway:
            sizes = children.counts.sum(axis=1)
            nodes.spare_slot[children.parent[::2]] = (
                sizes[1::2] >= sizes[::2]
            )  # a new gap joins the larger side
        self._overrides = [
            (child, Override(override.path[1:], override.feature))
            for at, override in self._overrides
            for child in np.flatnonzero(children.parent == at).tolist()
            if override.path[:1] == (self._branch_name(nodes, at, children.slot[child]),)
        ]

    def _branch_name(self, nodes: Tree, at: int, slot: int) -> str:
        feature = self._data.schema.features[nodes.feature[at]]
        return Split(feature, Test(nodes.test[at]), nodes.operand[at], (), nodes.gap_slot[at]).branch_name(
            slot
        )


def _rows_of(chosen_nodes: Flags, rows: Ints, node: Ints) -> tuple[Ints, Ints]:
    kept = np.flatnonzero(chosen_nodes[node])
    return (rows, node) if len(kept) == len(rows) else (rows[kept], node[kept])


def _with_agreeing_leaves_merged(tree: Tree) -> Tree:
    disagrees = np.zeros(len(tree), np.bool_)  # whether some leaf below gives another class
    for level in reversed(tree.levels()[1:]):
        parent = tree.parent[level]
        disagrees[parent[disagrees[level] | (tree.label[level] != tree.label[parent])]] = True
    return tree.cut_back(~tree.is_leaf & ~disagrees, Reason.LEAVES_AGREE)
