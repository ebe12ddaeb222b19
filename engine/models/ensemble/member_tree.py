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
    """The draws of one tree, made again."""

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
        draw = FeatureSampler(self._key(node), self.plan.tie_order, self.plan.max_features)
        while not draw.is_exhausted:
            yield draw.next_round()[:, 0].tolist()

    def drawn_split(self, node: int, place: int, values: FloatArray) -> Override | None:
        if not self.draws_splits:
            return None
        feature, keys = self.plan.data.schema.features[place], split_keys(self._key(node), place)
        cut = draw_split_values(
            values[None], np.array([len(values)]), np.array([[feature.is_numeric]]), keys[None]
        ).item()
        if np.isnan(cut):
            return None
        return (
            Override((), threshold=cut)
            if feature.is_numeric
            else Override((), values=(feature.format_value(cut),))
        )

    def _key(self, node: int) -> RandomKeys:
        slots = self.tree.branch[self.tree.path_to(node)[1:]].tolist()
        return reduce(derive_keys, slots, root_keys(self.plan.data.seed, self.tree_index))


@dataclass(frozen=True, eq=False, repr=False)
class MemberTree(TreeModel):
    """A row that was drawn twice is in its data twice. Nothing in it can be changed by hand."""

    plan: ForestPlan
    tree_index: int

    @classmethod
    def from_plan(cls, method: Method, plan: ForestPlan, place: int, tree: Tree, sample: Dataset) -> Self:
        is_recounted = plan.split_strategy is SplitStrategy.TOTALLY_RANDOM and sample.schema.classes
        settings = replace(plan.tree_settings, criterion="gini") if is_recounted else plan.tree_settings
        grown = GrownTree(tree, sample, settings, ReplayedDraws(plan, place, tree))
        own = replace(method, title=message("Tree {n} of {trees}", n=place + 1, trees=plan.n_trees))
        return cls(
            own, settings, sample, PrunedTree(grown, PruningLog.empty(), None, sample.rows), plan, place
        )

    @cached_property
    def tree(self) -> TreeCapability:
        return TreeCapability(self, is_editable=False)

    def _explain_training(self) -> Working:
        growth = self.growth_working()
        chapters = (replace(chapter, start=chapter.start + 1) for chapter in growth.chapters)
        return Working(
            len(growth) + 1,
            lambda place: growth.step(place - 1) if place else sample_step(self.plan, self.tree_index),
            lambda node: growth.first_step_for_node(node) + 1,
            (Chapter(message("Sample"), 0), *chapters),
        )

    def growth_working(self) -> Working:
        return super()._explain_training()


def build_tree_sample(plan: ForestPlan, place: int) -> Dataset:
    return plan.data.take(np.arange(len(plan.data)).repeat(plan.sample_counts(place)))
