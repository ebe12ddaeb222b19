"""A full tree with the log of its pruning, from which the tree at any turn is replayed."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Ints
from engine.errors import DataError
from engine.features.dataset import Dataset
from engine.messages import message
from engine.methods.trees.grower import grow
from engine.methods.trees.grown import GrownTree
from engine.methods.trees.pruning.by_loss import Coding, from_the_bottom, pre_pruned
from engine.methods.trees.pruning.cost_complexity import cost_complexity_log
from engine.methods.trees.pruning.log import Action, Log
from engine.methods.trees.pruning.pessimistic import pessimistic_log
from engine.methods.trees.pruning.validation import Losses, validation_rows
from engine.methods.trees.routing import recounted
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.tree import LEAF, Reason
from engine.progress import Progress, part


@dataclass(frozen=True, eq=False)
class Stage:
    """The tree at one turn, with its cut branches still on it."""

    grown: GrownTree
    is_cut: Flags

    def place(self, number: int) -> int:
        return int(np.flatnonzero(self.grown.tree.number == number)[0])

    @cached_property
    def is_gone(self) -> Flags:
        return self.grown.tree.below(self.is_cut)

    @cached_property
    def is_leaf(self) -> Flags:
        return (self.is_cut | self.grown.tree.is_leaf) & ~self.is_gone

    def without_cuts(self) -> GrownTree:
        tree = self.grown.tree
        if not self.is_cut.any():
            return self.grown
        return replace(
            self.grown, tree=tree.reshaped(np.where(self.is_cut, LEAF, tree.own_questions()), Reason.PRUNED)
        )


@dataclass(frozen=True, eq=False)
class Pruned:
    full: GrownTree
    log: Log
    held_out: Dataset | None
    given_rows: Ints  # those of `full`, and those taken from among them for `held_out`
    # The last one replayed, by its number of raises.
    _raised: dict[int, GrownTree] = field(default_factory=dict)

    @cached_property
    def final(self) -> GrownTree:
        return self.after(self.log.taken).without_cuts()

    def stage_after(self, turns: int) -> int:
        """The stage of a step; those of growth come first."""
        return len(self.full.tree) + 1 + turns

    def after(self, turns: int) -> Stage:
        done = slice(self.log.before(turns))
        grown = self._with_raises(np.flatnonzero(self.log.action[done] == Action.RAISE))
        is_cut = np.zeros(len(self.full.tree), np.bool_)
        is_cut[self.log.node[done][self.log.action[done] == Action.CUT]] = True
        return Stage(grown, is_cut[grown.tree.number])

    def _with_raises(self, decisions: Ints) -> GrownTree:
        if not len(decisions):
            return self.full
        if (grown := self._raised.get(len(decisions))) is None:
            asks = self.full.tree.own_questions()
            for node, heir in zip(self.log.node[decisions], self.log.heir[decisions], strict=True):
                asks[node] = asks[heir]
            grown = replace(
                self.full, tree=recounted(self.full.tree.reshaped(asks), self.full.data, self.full.measure)
            )
            self._raised.clear()
            self._raised[len(decisions)] = grown
        return grown


def parted(data: Dataset, held_out_rows: Ints) -> tuple[Dataset, Dataset | None]:
    """The rows to grow on, and the validation rows."""
    if not len(held_out_rows):
        return data, None
    return data.take(np.flatnonzero(~np.isin(data.rows, held_out_rows))), data.on_rows(held_out_rows)


def grown_and_pruned(given: Dataset, settings: TreeSettings, progress: Progress) -> Pruned:
    if settings.is_regression and settings.pruning in ("pessimistic", "mdl"):
        raise DataError(
            message("This pruning counts wrong classes, and “{name}” is a number.", name=given.schema.target),
            message("Choose cost-complexity, reduced-error or pre-pruning."),
        )
    rows = validation_rows(given, settings) if settings.needs_validation_rows else np.empty(0, np.intp)
    data, held_out = parted(given, rows)
    growth = 0.5 if settings.pruning == "pessimistic" else 1.0
    if settings.chooses_by("one_se", "cv"):
        growth = 1 / (settings.pruning_folds + 1)
    tree, log = grow(data, settings, part(progress, 0, growth)), Log.empty()
    progress = part(progress, growth, 1)
    if settings.pruning == "cost_complexity":
        log = cost_complexity_log(tree, data, held_out, settings, progress)
    elif settings.pruning == "pessimistic":
        log = pessimistic_log(tree, data, settings, progress)
    elif settings.pruning == "mdl":
        coding = Coding.of(data)
        log = from_the_bottom(tree, coding.leaf_bits(tree), coding.test_bits(tree), cuts_on_draw=True)
    elif held_out is not None and settings.pruning == "pre":
        tree, log = pre_pruned(tree, Losses.of(tree, held_out))
    elif held_out is not None:
        losses = Losses.of(tree, held_out)
        log = from_the_bottom(tree, losses.as_leaf, losses.at_rest, settings.prune_on_draw)
    return Pruned(GrownTree(tree, data, settings), log, held_out, given.rows)
