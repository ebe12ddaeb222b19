"""A full tree with the log of its pruning, from which the tree at any turn is replayed."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.arrays import BoolArray, IntArray
from engine.errors import DataError
from engine.messages import message
from engine.models.tree.grower import grow_tree
from engine.models.tree.grown_tree import GrownTree
from engine.models.tree.pruning.cost_complexity import prune_cost_complexity
from engine.models.tree.pruning.log import PruningAction, PruningLog
from engine.models.tree.pruning.loss_based import DescriptionLength, pre_prune, prune_bottom_up
from engine.models.tree.pruning.pessimistic import prune_pessimistic
from engine.models.tree.pruning.validation import NodeLosses, select_validation_rows
from engine.models.tree.routing import recompute_node_statistics
from engine.models.tree.settings import TreeSettings
from engine.models.tree.structure import LEAF, NodeReason
from engine.preprocessing.dataset import Dataset
from engine.progress import Progress, sub_progress


@dataclass(frozen=True, eq=False)
class PruningSnapshot:
    """The tree at one turn, with its cut branches still on it."""

    grown: GrownTree
    is_pruned: BoolArray

    def find_node(self, number: int) -> int:
        return int(np.flatnonzero(self.grown.tree.node_id == number)[0])

    @cached_property
    def is_removed(self) -> BoolArray:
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
    full: GrownTree
    log: PruningLog
    validation_data: Dataset | None
    given_rows: IntArray  # those of `full`, and those taken from among them for `held_out`
    # The last one replayed, by its number of raises.
    _raised: dict[int, GrownTree] = field(default_factory=dict)

    @cached_property
    def final(self) -> GrownTree:
        return self.snapshot_after(self.log.n_applied).drop_pruned_branches()

    def stage_after(self, turns: int) -> int:
        """The stage of a step; those of growth come first."""
        return len(self.full.tree) + 1 + turns

    def snapshot_after(self, turns: int) -> PruningSnapshot:
        done = slice(self.log.count_decisions_before(turns))
        grown = self._with_raises(np.flatnonzero(self.log.action[done] == PruningAction.RAISE))
        is_cut = np.zeros(len(self.full.tree), np.bool_)
        is_cut[self.log.node[done][self.log.action[done] == PruningAction.PRUNE]] = True
        return PruningSnapshot(grown, is_cut[grown.tree.node_id])

    def _with_raises(self, decisions: IntArray) -> GrownTree:
        if not len(decisions):
            return self.full
        if (grown := self._raised.get(len(decisions))) is None:
            asks = self.full.tree.split_sources()
            for node, heir in zip(self.log.node[decisions], self.log.largest_child[decisions], strict=True):
                asks[node] = asks[heir]
            grown = replace(
                self.full,
                tree=recompute_node_statistics(
                    self.full.tree.rebuild(asks), self.full.data, self.full.criterion
                ),
            )
            self._raised.clear()
            self._raised[len(decisions)] = grown
        return grown


def split_off_validation(data: Dataset, held_out_rows: IntArray) -> tuple[Dataset, Dataset | None]:
    """The rows to grow on, and the validation rows."""
    if not len(held_out_rows):
        return data, None
    return data.take(np.flatnonzero(~np.isin(data.rows, held_out_rows))), data.encode_rows(held_out_rows)


def grow_and_prune(given: Dataset, settings: TreeSettings, progress: Progress) -> PrunedTree:
    if settings.is_regression and settings.pruning in ("pessimistic", "mdl"):
        raise DataError(
            message("This pruning counts wrong classes, and “{name}” is a number.", name=given.schema.target),
            message("Choose cost-complexity, reduced-error or pre-pruning."),
        )
    rows = select_validation_rows(given, settings) if settings.needs_validation_rows else np.empty(0, np.intp)
    data, held_out = split_off_validation(given, rows)
    growth = 0.5 if settings.pruning == "pessimistic" else 1.0
    if settings.chooses_by("one_se", "cv"):
        growth = 1 / (settings.pruning_folds + 1)
    tree, log = grow_tree(data, settings, sub_progress(progress, 0, growth)), PruningLog.empty()
    progress = sub_progress(progress, growth, 1)
    if settings.pruning == "cost_complexity":
        log = prune_cost_complexity(tree, data, held_out, settings, progress)
    elif settings.pruning == "pessimistic":
        log = prune_pessimistic(tree, data, settings, progress)
    elif settings.pruning == "mdl":
        coding = DescriptionLength.from_dataset(data)
        log = prune_bottom_up(tree, coding.leaf_bits(tree), coding.split_bits(tree), cuts_on_draw=True)
    elif held_out is not None and settings.pruning == "pre":
        tree, log = pre_prune(tree, NodeLosses.compute(tree, held_out))
    elif held_out is not None:
        losses = NodeLosses.compute(tree, held_out)
        log = prune_bottom_up(tree, losses.leaf_loss, losses.stopped_loss, settings.prune_on_draw)
    return PrunedTree(GrownTree(tree, data, settings), log, held_out, given.rows)
