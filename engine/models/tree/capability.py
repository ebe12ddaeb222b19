"""Gives panels and exports the view of a tree model that they draw, list and edit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.base import Model
from engine.models.capabilities import FittedTree
from engine.models.node_choices import NodeChoices
from engine.models.tree.decision_paths import iter_decision_paths
from engine.models.tree.diagram import build_diagram
from engine.models.tree.flow import build_flow
from engine.models.tree.node_choices import TreeNodeChoices
from engine.models.tree.pruning.log import PruningLog
from engine.models.tree.pruning.pruned_tree import PruningSnapshot
from engine.models.tree.regions import TreeRegions
from engine.models.tree.steps.pre_pruning import first_proposal_stage
from engine.models.tree_sum import TreeSum
from engine.preprocessing.decision_grid import DecisionGrid, ThresholdHandles
from engine.working.diagram import DecisionPath, Rule, TreeDiagram, TreeFlow

if TYPE_CHECKING:
    from engine.models.tree.model import TreeModel


@dataclass(frozen=True, eq=False)
class TreeCapability(FittedTree):
    """Implements `FittedTree` for one tree. A member of an ensemble is not editable."""

    model: "TreeModel"
    is_editable: bool = True

    @property
    def is_pruned(self) -> bool:
        return len(self.model.grown.tree) < len(self.model.pruned.full.tree)

    @property
    def is_in_ensemble(self) -> bool:
        return not self.is_editable

    @property
    def class_weights(self) -> FloatArray | None:
        weights = self.model.grown.tree.class_weights
        return None if (weights == 1).all() else weights

    def used_features(self) -> IntArray:
        return self.model.grown.tree.used_features

    def diagram(self, stage: int | None = None, with_cuts: bool = False) -> TreeDiagram:
        snapshot, n_decided = self._snapshot_at(stage, with_cuts or stage is not None)
        is_proposal = stage is not None and stage >= first_proposal_stage(self.model.pruned)
        return build_diagram(self.model.pruned, snapshot, n_decided, n_decided - 1 if is_proposal else None)

    def rules(self) -> Iterator[Rule]:
        return self.model.grown.rules()

    def decision_paths(self) -> Iterator[DecisionPath]:
        return iter_decision_paths(self.model.grown)

    def tree_sum(self) -> TreeSum:
        tree = self.model.grown.tree
        return TreeSum(1, len(tree), self._build_flow, class_weights=self.class_weights)

    def _build_flow(self) -> TreeFlow:
        tree = self.model.grown.tree
        values = tree.class_probabilities(np.arange(len(tree))) if self.model.classes else tree.value[:, None]
        return build_flow(tree, self.model.data.schema, values)

    def unpruned_model(self) -> Model | None:
        if not self.model.settings.prunes_full_tree:
            return None
        return replace(self.model, pruned=replace(self.model.pruned, log=PruningLog.empty()))

    def frozen_settings(self) -> Mapping[str, object]:
        """Return settings that fix the chosen size, or α at the geometric middle of the chosen range."""
        log = self.model.pruned.log
        if log.chosen_size:
            return {"pruning": "none", "max_leaves": log.chosen_size}
        if not self.model.settings.chooses_by("one_se", "cv") or not log.n_iterations:
            return {}
        low, high = np.append(log.alpha, 4 * log.alpha[-1])[log.n_applied : log.n_applied + 2]
        return {"choose_by": "alpha", "alpha": float(np.sqrt(low) * np.sqrt(high))}

    def choices_at(self, node: int) -> NodeChoices | None:
        if not self.is_editable:
            return None
        return TreeNodeChoices(self.model.pruned.full, node, self.model.settings)

    def handles(self, grid: DecisionGrid) -> ThresholdHandles | None:
        return self.regions(grid, None).handles if self.is_editable else None

    def regions(self, grid: DecisionGrid, stage: int | None) -> TreeRegions:
        snapshot, n_decided = self._snapshot_at(stage, with_cuts=False)
        return TreeRegions.from_tree(snapshot.grown.tree, self.model.data.schema, grid, n_decided)

    def _snapshot_at(self, stage: int | None, with_cuts: bool) -> tuple[PruningSnapshot, int]:
        """Return the tree at a stage of training, and how many of its nodes have been decided by then."""
        pruned = self.model.pruned
        log = pruned.log
        n_decided = len(pruned.full.tree)
        if stage is None:
            iterations = log.n_applied
        elif stage < pruned.stage_after(0):
            n_decided = stage
            # Only pre-pruning decides while the tree grows.
            iterations = int(np.searchsorted(log.node, stage)) if self.model.settings.pruning == "pre" else 0
        elif stage < first_proposal_stage(pruned):
            iterations = stage - pruned.stage_after(0)
        else:
            iterations = stage - first_proposal_stage(pruned)
            n_decided = int(log.node[iterations]) + 1
        if with_cuts:
            snapshot = pruned.snapshot_after(iterations)
        else:
            is_final = iterations == log.n_applied
            grown = pruned.final if is_final else pruned.snapshot_after(iterations).drop_pruned_branches()
            snapshot = PruningSnapshot.without_cuts(grown)
        tree = snapshot.grown.tree
        is_grown = n_decided == len(pruned.full.tree)
        return snapshot, len(tree) if is_grown else int(np.count_nonzero(tree.node_id < n_decided))
