"""A tree model's `tree`: what panels and exports draw, list and edit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from engine.features.plane import Handles, Plane
from engine.methods.capabilities import FittedTree
from engine.methods.choices import NodeChoices
from engine.methods.model import Model
from engine.methods.trees.by_hand import TreeChoices
from engine.methods.trees.endings import endings
from engine.methods.trees.picture import diagram_of
from engine.methods.trees.pruning.log import Log
from engine.methods.trees.pruning.pruned import Stage
from engine.methods.trees.regions import Patches
from engine.methods.trees.split import SHARED
from engine.working.conditions import Condition
from engine.working.diagram import Diagram, Ending, Flowchart, Rule

if TYPE_CHECKING:
    from engine.methods.trees.model import TreeModel


@dataclass(frozen=True, eq=False)
class PrunedTree(FittedTree):
    model: "TreeModel"
    is_editable: bool = True

    @property
    def is_pruned(self) -> bool:
        return len(self.model.grown.tree) < len(self.model.pruned.full.tree)

    @property
    def is_in_ensemble(self) -> bool:
        return not self.is_editable

    def diagram(self, stage: int | None = None, with_cuts: bool = False) -> Diagram:
        return diagram_of(self.model.pruned, *self._at(stage, with_cuts or stage is not None))

    def rules(self) -> Iterator[Rule]:
        return self.model.grown.rules()

    def endings(self) -> Iterator[Ending]:
        return endings(self.model.grown)

    def flowchart(self) -> Flowchart:
        tree, nodes = self.model.grown.tree, np.arange(len(self.model.grown.tree))
        conditions: list[Condition | None] = [None]
        for node in np.flatnonzero(~tree.is_leaf).tolist():
            split, slot = self.model.grown.split(node), tree.slot_of_gaps[node]
            shares = (
                tree.branch_shares(node) if slot == SHARED else [float(each == slot) for each in split.slots]
            )
            branches = zip(split.conditions(), shares, strict=True)
            conditions += [replace(condition, gap_share=share) for condition, share in branches]
        return Flowchart(
            tree.parent,
            tree.number,
            conditions,
            tree.shares(nodes) if self.model.classes else tree.value[:, None],
        )

    def unpruned_model(self) -> Model | None:
        if self.model.settings.pruning in ("none", "pre"):
            return None
        return replace(self.model, pruned=replace(self.model.pruned, log=Log.empty()))

    def tuned_settings(self) -> Mapping[str, object]:
        log = self.model.pruned.log
        if not self.model.settings.chooses_by("one_se", "cv") or not log.turns:
            return {}
        low, high = np.append(log.alpha, 4 * log.alpha[-1])[log.taken : log.taken + 2]
        return {"choose_by": "alpha", "alpha": float(np.sqrt(low) * np.sqrt(high))}

    def choices_at(self, node: int) -> NodeChoices | None:
        return TreeChoices(self.model.pruned.full, node, self.model.settings) if self.is_editable else None

    def handles(self, plane: Plane) -> Handles | None:
        return self.patches(plane, None).handles if self.is_editable else None

    def patches(self, plane: Plane, stage: int | None) -> Patches:
        shown, decided = self._at(stage, with_cuts=False)
        return Patches.of(shown.grown.tree, self.model.data.schema, plane, decided)

    def _at(self, stage: int | None, with_cuts: bool) -> tuple[Stage, int]:
        """The tree to show, and how many of its nodes are decided."""
        pruned = self.model.pruned
        if stage is not None and stage < pruned.stage_after(0):
            return pruned.after(0), stage
        turns = pruned.log.taken if stage is None else stage - pruned.stage_after(0)
        if with_cuts:
            shown = pruned.after(turns)
        else:
            grown = pruned.final if turns == pruned.log.taken else pruned.after(turns).without_cuts()
            shown = Stage(grown, np.zeros(len(grown.tree), np.bool_))
        return shown, len(shown.grown.tree)
