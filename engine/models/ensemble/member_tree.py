"""One tree of a forest, as a model of its own that was grown on its sample."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Self

import numpy as np

from engine.arrays import FloatArray
from engine.messages import message
from engine.models.base import Method
from engine.models.ensemble.plan import ForestPlan, SplitStrategy
from engine.models.ensemble.random_keys import FeatureSampler, RandomKeys, derive_keys, root_keys, split_keys
from engine.models.ensemble.random_splitter import draw_split_values
from engine.models.ensemble.steps.training import sample_step
from engine.models.tree.capability import TreeCapability
from engine.models.tree.grown_tree import GrownTree
from engine.models.tree.model import TreeModel
from engine.models.tree.pruning.log import PruningLog
from engine.models.tree.pruning.pruned_tree import PrunedTree
from engine.models.tree.settings.overrides import Override
from engine.models.tree.structure import Tree
from engine.preprocessing.dataset import Dataset
from engine.working.working import Chapter, Working


@dataclass(frozen=True, eq=False)
class ReplayedDraws:
    """The random draws that grew one tree, repeated from their keys so that the working can show them."""

    plan: ForestPlan
    tree_index: int
    tree: Tree

    @property
    def draws_features(self) -> bool:
        return self.plan.draws_features

    @property
    def draws_splits(self) -> bool:
        return self.plan.split_strategy is not SplitStrategy.BEST

    def feature_rounds(self, node: int) -> Iterator[list[int]]:
        """Yield the indices of the features that a node draws, a round at a time."""
        sampler = FeatureSampler(self._node_key(node), self.plan.tie_order, self.plan.max_features)
        while not sampler.is_exhausted:
            yield sampler.next_round()[:, 0].tolist()

    def drawn_split(self, node: int, feature_index: int, values: FloatArray) -> Override | None:
        """Return the split drawn for a feature with these `values` at the node, or None if none is drawn."""
        if not self.draws_splits:
            return None
        feature = self.plan.data.schema.features[feature_index]
        keys = split_keys(self._node_key(node), feature_index)
        sizes = np.array([len(values)])
        drawn = np.array([[feature_index]])
        split_value = draw_split_values(
            values[None], sizes, self.plan.is_ordered[drawn], self.plan.time_units[drawn], keys[None]
        ).item()
        if np.isnan(split_value):
            return None
        if feature.is_ordered:
            return Override((), threshold=split_value)
        return Override((), values=(feature.format_value(split_value),))

    def _node_key(self, node: int) -> RandomKeys:
        branches = self.tree.branch[self.tree.path_to(node)[1:]].tolist()
        return reduce(derive_keys, branches, root_keys(self.plan.data.seed, self.tree_index))


@dataclass(frozen=True, eq=False, repr=False)
class MemberTree(TreeModel):
    """One tree of a forest. It cannot be edited, and a row that was drawn twice is in its data twice."""

    plan: ForestPlan
    tree_index: int

    @classmethod
    def from_plan(
        cls, method: Method, plan: ForestPlan, tree_index: int, tree: Tree, sample: Dataset
    ) -> Self:
        """Wrap a grown tree, and the sample that it was grown on, as a model."""
        settings = plan.tree_settings
        if plan.split_strategy is SplitStrategy.TOTALLY_RANDOM and sample.schema.classes:
            # The tree was grown on a dummy numeric target, and its nodes were then recounted by class.
            settings = replace(settings, criterion="gini")
        grown = GrownTree(tree, sample, settings, ReplayedDraws(plan, tree_index, tree))
        unpruned = PrunedTree(grown, PruningLog.empty(), None, sample.rows)
        title = message("Tree {n} of {trees}", n=tree_index + 1, trees=plan.n_trees)
        return cls(replace(method, title=title), settings, sample, unpruned, plan, tree_index)

    @cached_property
    def tree(self) -> TreeCapability:
        return TreeCapability(self, is_editable=False)

    def _explain_training(self) -> Working:
        growth = self.growth_working()
        chapters = (replace(chapter, start=chapter.start + 1) for chapter in growth.chapters)
        return Working(
            len(growth) + 1,
            lambda index: growth.step(index - 1) if index else sample_step(self.plan, self.tree_index),
            lambda node: growth.first_step_for_node(node) + 1,
            (Chapter(message("Sample"), 0), *chapters),
        )

    def growth_working(self) -> Working:
        """Return the working of the tree's growth, without the opening step about its sample."""
        return super()._explain_training()


def build_tree_sample(plan: ForestPlan, tree_index: int) -> Dataset:
    """Return the rows that were drawn for one tree, each as often as it was drawn."""
    return plan.data.take(np.arange(len(plan.data)).repeat(plan.sample_counts(tree_index)))
