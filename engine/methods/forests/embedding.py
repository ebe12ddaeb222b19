"""Totally random trees turn a row into the leaves that it ends in, and another method learns from those."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from engine.arrays import Floats, softmax
from engine.digits import plain
from engine.features.dataset import Dataset, dataset_of
from engine.messages import Message, _, message, verbatim
from engine.methods.bayes.naive import NAIVE_BAYES
from engine.methods.common.model import ScoringModel
from engine.methods.common.sums import lazy_grid
from engine.methods.forests.blind_member import BlindMember
from engine.methods.forests.forest import Forest
from engine.methods.forests.model import ForestModel
from engine.methods.forests.plan import Plan
from engine.methods.forests.steps.sample import ROW, TREE, forest_step
from engine.methods.forests.steps.votes import FOLLOW, LEAF
from engine.methods.linear.model import LOGISTIC
from engine.methods.mixins import NotesMixin, model_notes
from engine.methods.model import Method, Model
from engine.methods.trees.routing import recounted
from engine.methods.trees.scoring import Measure
from engine.progress import Progress
from engine.saved_arrays import Arrays
from engine.table.cells import Cells
from engine.table.column import Column, Kind, Role
from engine.table.guessing import free_name
from engine.table.limits import require_fit
from engine.table.spelling import Spelling
from engine.table.table import Table
from engine.working.findings import Finding, Findings, RowFigure, RowFigures
from engine.working.step import Cell, Step
from engine.working.working import Working

_LEARNERS = {LOGISTIC.name: (LOGISTIC, {}), NAIVE_BAYES.name: (NAIVE_BAYES, {"alpha": 1})}
_OF_THE_LEARNER = "learner_"  # in the names of saved arrays
_TREES_LISTED = 5


@dataclass(frozen=True, eq=False, repr=False)
class Embedding(NotesMixin, ForestModel):
    learner: Model  # for it each tree is a column of categories, which stands for one indicator for each leaf

    @classmethod
    def of(
        cls, method: Method, settings: Any, plan: Plan, forest: Forest, saved: Arrays, progress: Progress
    ) -> Self:
        data, (learning, changes) = plan.data, _LEARNERS[settings.classifier]
        table = _leaves_table(forest, data, data.table, data.schema.encode(data.table))
        leaves, chosen = dataset_of(table, data.rows, seed=data.seed), learning.defaults.changed(changes)
        own = {
            name.removeprefix(_OF_THE_LEARNER): saved[name]
            for name in saved
            if name.startswith(_OF_THE_LEARNER)
        }
        if saved:
            learner = learning.restore(learning, leaves, chosen, own)
        else:
            learner = learning.fit(leaves, chosen, progress)
        return cls(method, settings, data, plan, forest, learner)

    def arrays(self) -> Arrays:
        return {
            **super().arrays(),
            **{_OF_THE_LEARNER + name: each for name, each in self.learner.arrays().items()},
        }

    @cached_property
    def node_values(self) -> Floats:
        """Both learners add up a part for each tree, so a leaf's part is what knowing it alone changes."""
        forest, learner = self.forest, self.learner
        values, blank = np.zeros((len(self.classes), len(forest.nodes))), np.full((len(forest), 1), np.nan)
        if not isinstance(learner, ScoringModel):
            return values + np.log(learner.predict_encoded(blank).probabilities.T)
        base = learner.scores(blank)
        leaves = np.flatnonzero(forest.nodes.is_leaf)
        trees, cases = forest.owner[leaves], blank.repeat(len(leaves), axis=1)
        features, numbers = learner.data.schema.features, (forest.number[leaves] + 1.0).tolist()
        cases[trees, np.arange(len(leaves))] = [
            features[t].code(plain(n)) for t, n in zip(trees, numbers, strict=True)
        ]
        values[:, leaves] = base + len(forest) * (learner.in_blocks(learner.scores, cases) - base)
        return values

    def outputs(self, means: Floats) -> Floats:
        return softmax(means)

    def estimator(self, index: int) -> BlindMember:
        measure = Measure(replace(self.plan.growth, criterion="gini"), len(self.classes))
        tree = replace(self.forest.tree(index), class_weights=np.ones(len(self.classes)))
        return BlindMember.of(self.method, self.plan, index, recounted(tree, self.data, measure), self.data)

    def diagnostics(self) -> Findings:
        meaning = message(
            "The leaf that each row ends in, by its number in the tree. Each leaf stands for a column of 1 "
            "and 0."
        )
        ones = message("A column for each leaf, with 1 for the rows that end in it.")
        return [
            Finding(message("Leaf numbers"), meaning, self._leaves),
            Finding(message("Indicators"), ones, self._indicators, is_bulky=True),
        ]

    def notes(self) -> list[Message]:
        return model_notes(self.learner)

    def _explain_training(self) -> Working:
        return _followed_by(
            [partial(forest_step, self.plan, self.forest), self._indicators_step], self.learner.explain()
        )

    def _explain_case(self, case: Table) -> Working:
        leaves = _leaves_table(self.forest, self.data, case, self.data.schema.encode(case))

        def step() -> Step:
            rule = message("The case has a 1 for each of these leaves, and a 0 for every other.")
            trees = leaves.with_role_of(Role.INPUT)
            grid = lazy_grid([TREE, LEAF], len(trees), lambda tree: [str(tree + 1), trees[tree].text(0)])
            return Step(message("The leaf in each tree"), (rule, grid), buttons=(FOLLOW,))

        return _followed_by([step], self.learner.explain(leaves))

    def _indicators_step(self) -> Step:
        data = self.learner.data
        trees = data.table.with_role_of(Role.INPUT)[:_TREES_LISTED]

        def line(place: int) -> list[Cell]:
            row = int(data.rows[place])
            return [*data.table.row_labels([row]), *(tree.text(row) for tree in trees)]

        blocks = (
            message(
                "Each leaf is an indicator: 1 for the rows that end in it, and 0 for the rest. "
                "That makes {leaves} new columns, from which {method} learns the classes.",
                leaves=self.forest.nodes.leaves,
                method=self.learner.method.title,
            ),
            message("These are the rows’ leaves in the first trees:"),
            lazy_grid([ROW, *(tree.name for tree in trees)], len(data), line),
        )
        return Step(message("Turn each row into leaves"), blocks)

    def _leaves(self, progress: Progress) -> RowFigures:
        table = self.learner.data.table
        trees = table.with_role_of(Role.INPUT)
        return RowFigures(
            np.arange(len(table)),
            [RowFigure(verbatim(tree.name), tree.cells.numbers, True) for tree in trees],
        )

    def _indicators(self, progress: Progress) -> RowFigures:
        leaves = self._leaves(progress)
        require_fit(len(leaves.rows), self.forest.nodes.leaves)
        figures = [
            RowFigure(
                message("{tree}, leaf {leaf}", tree=tree.title, leaf=plain(leaf)),
                (tree.values == leaf) * 1.0,
                True,
            )
            for tree in leaves.figures
            for leaf in np.unique(tree.values).tolist()
        ]
        return replace(leaves, figures=figures)


def _leaves_table(forest: Forest, data: Dataset, rows: Table, x: Floats) -> Table:
    """`rows`, with their leaves in place of their inputs."""
    kept = [column for column in rows.columns if column.role in (Role.TARGET, Role.LABEL)]
    trees = (
        Column.of(
            -1 - tree,
            free_name(_("Tree {n}", n=tree + 1), data.table.names),
            Cells.of_numbers(forest.number[nodes] + 1.0),
            Kind.CATEGORY,
            Role.INPUT,
            Spelling(),
        )
        for tree, nodes in enumerate(forest.resting_places(x))
    )
    return replace(rows, columns=(*trees, *kept))


def _followed_by(own: Sequence[Callable[[], Step]], learnt: Working) -> Working:
    """The learner's marks and buttons are for its own columns and settings."""
    return Working.of([*own, *(partial(_plain_step, learnt, place) for place in range(len(learnt)))])


def _plain_step(working: Working, place: int) -> Step:
    return replace(working.step(place), marks=(), buttons=())
