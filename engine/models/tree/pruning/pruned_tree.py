"""Grows and prunes a tree, and replays the pruning log to give the tree at any iteration."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.arrays import BoolArray, IntArray
from engine.data.row_counts import subtract_rows
from engine.errors import DataError
from engine.messages import message
from engine.models.tree.given_tree import build_given_tree, find_given_tree, require_given_counts
from engine.models.tree.grower import grow_tree
from engine.models.tree.grown_tree import GrownTree
from engine.models.tree.pruning.best_size import choose_size
from engine.models.tree.pruning.cost_complexity import continue_path, prune_cost_complexity
from engine.models.tree.pruning.log import PruningAction, PruningLog
from engine.models.tree.pruning.loss_based import (
    DescriptionLength,
    drop_never_grown,
    prune_bottom_up,
    prune_top_down,
)
from engine.models.tree.pruning.pessimistic import prune_pessimistic
from engine.models.tree.pruning.validation import NodeLosses, select_validation_rows
from engine.models.tree.routing import recompute_node_statistics
from engine.models.tree.settings import TreeSettings
from engine.models.tree.structure import LEAF, NodeReason, Tree
from engine.preprocessing.dataset import Dataset
from engine.progress import Progress, ignore_progress, sub_progress


@dataclass(frozen=True, eq=False)
class PruningSnapshot:
    """The tree after some iterations of pruning, with its cut branches still attached."""

    grown: GrownTree
    is_pruned: BoolArray

    @classmethod
    def without_cuts(cls, grown: GrownTree) -> "PruningSnapshot":
        """Return the snapshot of a tree that has no cut branches attached."""
        return cls(grown, np.zeros(len(grown.tree), np.bool_))

    def find_node(self, node_id: int) -> int:
        """Return the index of the node with this id."""
        return int(np.flatnonzero(self.grown.tree.node_id == node_id)[0])

    @cached_property
    def is_removed(self) -> BoolArray:
        """Return a mask of the nodes that lie below a pruned one."""
        return self.grown.tree.descendant_mask(self.is_pruned)

    @cached_property
    def is_leaf(self) -> BoolArray:
        return (self.is_pruned | self.grown.tree.is_leaf) & ~self.is_removed

    def drop_pruned_branches(self) -> GrownTree:
        tree = self.grown.tree
        if not self.is_pruned.any():
            return self.grown
        return replace(
            self.grown,
            tree=tree.rebuild(np.where(self.is_pruned, LEAF, tree.split_sources()), NodeReason.PRUNED),
        )


@dataclass(frozen=True, eq=False)
class PrunedTree:
    """A full tree together with the log of its pruning."""

    full: GrownTree
    log: PruningLog
    validation_data: Dataset | None
    rows_before_validation: IntArray  # all training rows, including any that were set aside for validation
    # This holds the tree that was last replayed, by its number of raised subtrees.
    _raised_cache: dict[int, GrownTree] = field(default_factory=dict)

    @cached_property
    def final(self) -> GrownTree:
        return self.snapshot_after(self.log.n_applied).drop_pruned_branches()

    def stage_after(self, iterations: int) -> int:
        """Return the stage after this many iterations of pruning. The stages of growth come first."""
        return len(self.full.tree) + 1 + iterations

    def snapshot_after(self, iterations: int) -> PruningSnapshot:
        done = slice(self.log.count_decisions_before(iterations))
        grown = self._with_raises(np.flatnonzero(self.log.action[done] == PruningAction.RAISE))
        is_cut = np.zeros(len(self.full.tree), np.bool_)
        is_cut[self.log.node[done][self.log.action[done] == PruningAction.PRUNE]] = True
        return PruningSnapshot(grown, is_cut[grown.tree.node_id])

    def with_actions(self, actions: Sequence[int]) -> "PrunedTree":
        """Return a node-by-node pruning as it goes on if its first decisions are these `PruningAction`s."""
        full = self.full
        log = _prune_node_by_node(
            full.tree, full.data, self.validation_data, full.settings, ignore_progress, actions
        )
        return replace(self, log=log, _raised_cache={})

    def with_full_tree(self) -> "PrunedTree":
        """Return a pre-pruning with all that would have grown below its refused splits, numbered anew."""
        full = self.full
        tree = _build_full_tree(full.data, full.settings, ignore_progress)
        log = _prune_node_by_node(tree, full.data, self.validation_data, full.settings, ignore_progress)
        return replace(self, full=GrownTree(tree, full.data, full.settings), log=log, _raised_cache={})

    def with_cut(self, iteration: int, node: int) -> "PrunedTree":
        """Return a cost-complexity pruning as it goes on if an iteration cuts this node."""
        return replace(self, log=continue_path(self.full.tree, self.full.settings, self.log, iteration, node))

    def _with_raises(self, decisions: IntArray) -> GrownTree:
        """Return the full tree with the subtree raisings at these indices of the log applied."""
        if not len(decisions):
            return self.full
        grown = self._raised_cache.get(len(decisions))
        if grown is None:
            split_sources = self.full.tree.split_sources()
            for node, child in zip(self.log.node[decisions], self.log.largest_child[decisions], strict=True):
                split_sources[node] = split_sources[child]
            tree = self.full.tree.rebuild(split_sources)
            tree = recompute_node_statistics(tree, self.full.data, self.full.criterion)
            grown = replace(self.full, tree=tree)
            self._raised_cache.clear()
            self._raised_cache[len(decisions)] = grown
        return grown


def split_off_validation(data: Dataset, validation_rows: IntArray) -> tuple[Dataset, Dataset | None]:
    """Return the data to grow on, and the validation data if there is any."""
    if not len(validation_rows):
        return data, None
    validation_data = data.encode_rows(validation_rows)
    growing_rows = subtract_rows(data.rows, validation_rows)
    return data.take(data.rows.searchsorted(growing_rows)), validation_data


def grow_and_prune(all_data: Dataset, settings: TreeSettings, progress: Progress) -> PrunedTree:
    """Set aside any validation rows, grow a tree on the rest, and prune it as the settings say."""
    if settings.is_regression and settings.pruning in ("pessimistic", "mdl"):
        raise DataError(
            message(
                "This pruning counts wrong classes, and “{name}” is a number.", name=all_data.schema.target
            ),
            message("Choose cost-complexity, reduced-error or pre-pruning."),
        )
    require_given_counts(all_data, settings)
    if settings.pruning == "best_size":
        return _grow_to_best_size(all_data, settings, progress)
    rows = (
        select_validation_rows(all_data, settings) if settings.needs_validation_rows else np.empty(0, np.intp)
    )
    data, validation_data = split_off_validation(all_data, rows)
    growth_share = 0.5 if settings.pruning == "pessimistic" else 1.0
    if settings.chooses_by("one_se", "cv"):
        growth_share = 1 / (settings.pruning_folds + 1)
    tree = _build_full_tree(data, settings, sub_progress(progress, 0, growth_share))
    progress = sub_progress(progress, growth_share, 1)
    if settings.pruning == "cost_complexity":
        log = prune_cost_complexity(tree, data, validation_data, settings, progress)
    else:
        log = _prune_node_by_node(tree, data, validation_data, settings, progress)
    if settings.pruning == "pre":
        tree, log = drop_never_grown(tree, log)
    return PrunedTree(GrownTree(tree, data, settings), log, validation_data, all_data.rows)


def _build_full_tree(data: Dataset, settings: TreeSettings, progress: Progress) -> Tree:
    given = find_given_tree(data)
    return build_given_tree(data, settings, given) if given else grow_tree(data, settings, progress)


def _prune_node_by_node(
    tree: Tree,
    data: Dataset,
    validation_data: Dataset | None,
    settings: TreeSettings,
    progress: Progress,
    first_actions: Sequence[int] = (),
) -> PruningLog:
    """Return the log of pessimistic, MDL, reduced-error or pre-pruning, or an empty one if none is set."""
    if settings.pruning == "pessimistic":
        return prune_pessimistic(tree, data, settings, progress, first_actions)
    if settings.pruning == "mdl":
        coding = DescriptionLength.from_dataset(data)
        return prune_bottom_up(
            tree,
            coding.leaf_bits(tree),
            coding.split_bits(tree),
            cuts_on_draw=True,
            first_actions=first_actions,
        )
    if validation_data is None:
        return PruningLog.empty()
    losses = NodeLosses.compute(tree, validation_data)
    if settings.pruning == "pre":
        return prune_top_down(tree, losses, first_actions)
    return prune_bottom_up(tree, losses.leaf_loss, losses.stopped_loss, settings.prune_on_draw, first_actions)


def _grow_to_best_size(data: Dataset, settings: TreeSettings, progress: Progress) -> PrunedTree:
    """Choose the number of leaves first, and grow only the tree of that size."""
    log = choose_size(data, settings, sub_progress(progress, 0, 0.5))
    sized = replace(settings, max_leaves=log.chosen_size or 1)
    tree = grow_tree(data, sized, sub_progress(progress, 0.5, 1))
    return PrunedTree(GrownTree(tree, data, settings), log, None, data.rows)
