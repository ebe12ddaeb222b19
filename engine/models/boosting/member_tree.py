"""One boosted tree, as a model of its own whose target is the residuals that it was fitted to."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from engine.data.table import Table
from engine.messages import message
from engine.models.base import Method
from engine.models.boosting.booster import TreeFit
from engine.models.boosting.steps.growth import build_growth_working, build_path_working
from engine.models.tree.capability import TreeCapability
from engine.models.tree.model import TreeModel
from engine.models.tree.pruning.log import PruningLog
from engine.models.tree.pruning.pruned_tree import PrunedTree
from engine.preprocessing.schema import Task
from engine.working.diagram import TreeDiagram
from engine.working.question import Lesson
from engine.working.working import Working


@dataclass(frozen=True, eq=False, repr=False)
class BoostedTree(TreeModel):
    """A regression tree that predicts the mean residual of each leaf. It cannot be edited."""

    tree_fit: TreeFit

    @classmethod
    def from_fit(cls, method: Method, fit: TreeFit) -> Self:
        grown = fit.grown
        title = message("Tree {n} of {trees}", n=fit.index + 1, trees=len(fit.booster.trees))
        if fit.booster.trees.n_outputs > 1:
            title = message("{label}: {value}", label=title, value=fit.name)
        # Its target is no column of the table, just as with an unsupervised method.
        method = replace(method, title=title, tasks=frozenset({Task.UNSUPERVISED}))
        unpruned = PrunedTree(grown, PruningLog.empty(), None, grown.data.rows)
        return cls(method, grown.settings, grown.data, unpruned, fit)

    @cached_property
    def tree(self) -> TreeCapability:
        return _WholeTree(self, is_editable=False)

    def lessons(self, case: Table) -> list[Lesson]:
        return []

    def _explain_training(self) -> Working:
        return build_growth_working(self.tree_fit)

    def _explain_case(self, case: Table) -> Working:
        return build_path_working(self.tree_fit, case)


class _WholeTree(TreeCapability):
    """A tree that is always drawn whole, because the stages of boosting count rounds and not nodes."""

    def diagram(self, stage: int | None = None, with_cuts: bool = False) -> TreeDiagram:
        return replace(super().diagram(), held_out_counts=None)
