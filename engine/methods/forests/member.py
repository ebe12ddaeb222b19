"""One tree of a forest, as a model of its own that was grown on its sample."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Self

import numpy as np

from engine.arrays import Floats
from engine.features.dataset import Dataset
from engine.messages import message
from engine.methods.forests.chance import ColumnDraw, Keys, cut_keys, derived, root_keys
from engine.methods.forests.plan import Cutting, Plan
from engine.methods.forests.random_cuts import drawn_cuts
from engine.methods.forests.steps.sample import sample_step
from engine.methods.model import Method
from engine.methods.trees.grown import GrownTree
from engine.methods.trees.model import TreeModel
from engine.methods.trees.pruned_tree import PrunedTree
from engine.methods.trees.pruning.log import Log
from engine.methods.trees.pruning.pruned import Pruned
from engine.methods.trees.settings.overrides import Override
from engine.methods.trees.tree import Tree
from engine.working.working import Chapter, Working


@dataclass(frozen=True, eq=False)
class Replay:
    """The draws of one tree, made again."""

    plan: Plan
    place: int
    tree: Tree

    @property
    def draws_columns(self) -> bool:
        return self.plan.draws_columns

    @property
    def draws_cuts(self) -> bool:
        return self.plan.cutting is not Cutting.BEST

    def rounds(self, node: int) -> Iterator[list[int]]:
        draw = ColumnDraw(self._key(node), self.plan.tie_order, self.plan.columns)
        while not draw.is_over:
            yield draw.next_round()[:, 0].tolist()

    def cut(self, node: int, place: int, values: Floats) -> Override | None:
        if not self.draws_cuts:
            return None
        feature, keys = self.plan.data.schema.features[place], cut_keys(self._key(node), place)
        cut = drawn_cuts(
            values[None], np.array([len(values)]), np.array([[feature.is_number]]), keys[None]
        ).item()
        if np.isnan(cut):
            return None
        return Override((), threshold=cut) if feature.is_number else Override((), values=(feature.text(cut),))

    def _key(self, node: int) -> Keys:
        slots = self.tree.slot[self.tree.path_to(node)[1:]].tolist()
        return reduce(derived, slots, root_keys(self.plan.data.seed, self.place))


@dataclass(frozen=True, eq=False, repr=False)
class Member(TreeModel):
    """A row that was drawn twice is in its data twice. Nothing in it can be changed by hand."""

    plan: Plan
    place: int

    @classmethod
    def of(cls, method: Method, plan: Plan, place: int, tree: Tree, sample: Dataset) -> Self:
        is_recounted = plan.cutting is Cutting.BLIND and sample.schema.classes
        settings = replace(plan.growth, criterion="gini") if is_recounted else plan.growth
        grown = GrownTree(tree, sample, settings, Replay(plan, place, tree))
        own = replace(method, title=message("Tree {n} of {trees}", n=place + 1, trees=plan.trees))
        return cls(own, settings, sample, Pruned(grown, Log.empty(), None, sample.rows), plan, place)

    @cached_property
    def tree(self) -> PrunedTree:
        return PrunedTree(self, is_editable=False)

    def _explain_training(self) -> Working:
        growth = self.growth_working()
        chapters = (replace(chapter, start=chapter.start + 1) for chapter in growth.chapters)
        return Working(
            len(growth) + 1,
            lambda place: growth.step(place - 1) if place else sample_step(self.plan, self.place),
            lambda node: growth.first_step_of(node) + 1,
            (Chapter(message("Sample"), 0), *chapters),
        )

    def growth_working(self) -> Working:
        return super()._explain_training()


def sample_of(plan: Plan, place: int) -> Dataset:
    return plan.data.take(np.arange(len(plan.data)).repeat(plan.sample(place)))
