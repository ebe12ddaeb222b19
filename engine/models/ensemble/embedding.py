"""Totally random trees turn a row into the leaves that it ends in, and another method learns from those."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from engine.arrays import FloatArray, softmax
from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.column_inference import find_unused_name
from engine.data.limits import require_within_limits
from engine.data.parsing import ParseFormat
from engine.data.table import Table
from engine.formatting import format_exact
from engine.messages import Message, _, message, verbatim
from engine.models.base import Method, Model
from engine.models.bayes.naive import NAIVE_BAYES
from engine.models.common.scoring_model import ScoringModel
from engine.models.common.step_parts import lazy_grid
from engine.models.ensemble.forest import Forest
from engine.models.ensemble.model import ForestModel
from engine.models.ensemble.plan import ForestPlan
from engine.models.ensemble.random_tree import RandomTree
from engine.models.ensemble.steps.training import ROW_HEADING, TREE_HEADING, forest_step
from engine.models.ensemble.steps.votes import FOLLOW_CASE_BUTTON, LEAF_HEADING
from engine.models.linear.model import LOGISTIC
from engine.models.mixins import NotesMixin, model_notes
from engine.models.tree.criterion import Criterion
from engine.models.tree.routing import recompute_node_statistics
from engine.preprocessing.dataset import Dataset, build_dataset
from engine.progress import Progress
from engine.saved_arrays import Arrays
from engine.working.diagnostics import Diagnostic, Diagnostics, RowStatistic, RowStatistics
from engine.working.step import Step, StepCell
from engine.working.working import Working

_LEARNERS = {LOGISTIC.name: (LOGISTIC, {}), NAIVE_BAYES.name: (NAIVE_BAYES, {"alpha": 1})}
_OF_THE_LEARNER = "learner_"  # in the names of saved arrays
_TREES_LISTED = 5


@dataclass(frozen=True, eq=False, repr=False)
class TreesEmbedding(NotesMixin, ForestModel):
    classifier: (
        Model  # for it each tree is a column of categories, which stands for one indicator for each leaf
    )

    @classmethod
    def from_forest(
        cls,
        method: Method,
        settings: Any,
        plan: ForestPlan,
        forest: Forest,
        saved: Arrays,
        progress: Progress,
    ) -> Self:
        data, (learning, changes) = plan.data, _LEARNERS[settings.classifier]
        table = _leaves_table(forest, data, data.table, data.schema.encode(data.table))
        leaves, chosen = (
            build_dataset(table, data.rows, seed=data.seed),
            learning.defaults.with_values(changes),
        )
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
            **{_OF_THE_LEARNER + name: each for name, each in self.classifier.arrays().items()},
        }

    @cached_property
    def node_values(self) -> FloatArray:
        """Both learners add up a part for each tree, so a leaf's part is what knowing it alone changes."""
        forest, learner = self.forest, self.classifier
        values, blank = np.zeros((len(self.classes), len(forest.nodes))), np.full((len(forest), 1), np.nan)
        if not isinstance(learner, ScoringModel):
            return values + np.log(learner.predict_encoded(blank).probabilities.T)
        base = learner.scores(blank)
        leaves = np.flatnonzero(forest.nodes.is_leaf)
        trees, cases = forest.tree_index[leaves], blank.repeat(len(leaves), axis=1)
        features, numbers = learner.data.schema.features, (forest.node_id[leaves] + 1.0).tolist()
        cases[trees, np.arange(len(leaves))] = [
            features[t].encode_value(format_exact(n)) for t, n in zip(trees, numbers, strict=True)
        ]
        values[:, leaves] = base + len(forest) * (learner.apply_in_batches(learner.scores, cases) - base)
        return values

    def outputs_from_means(self, means: FloatArray) -> FloatArray:
        return softmax(means)

    def estimator(self, index: int) -> RandomTree:
        measure = Criterion(replace(self.plan.tree_settings, criterion="gini"), len(self.classes))
        tree = replace(self.forest.extract_tree(index), class_weights=np.ones(len(self.classes)))
        return RandomTree.from_plan(
            self.method, self.plan, index, recompute_node_statistics(tree, self.data, measure), self.data
        )

    def diagnostics(self) -> Diagnostics:
        meaning = message(
            "The leaf that each row ends in, by its number in the tree. Each leaf stands for a column of 1 "
            "and 0."
        )
        ones = message("A column for each leaf, with 1 for the rows that end in it.")
        return [
            Diagnostic(message("Leaf numbers"), meaning, self._leaves),
            Diagnostic(message("Indicators"), ones, self._indicators, is_too_large_for_report=True),
        ]

    def notes(self) -> list[Message]:
        return model_notes(self.classifier)

    def _explain_training(self) -> Working:
        return _followed_by(
            [partial(forest_step, self.plan, self.forest), self._indicators_step], self.classifier.explain()
        )

    def _explain_case(self, case: Table) -> Working:
        leaves = _leaves_table(self.forest, self.data, case, self.data.schema.encode(case))

        def step() -> Step:
            rule = message("The case has a 1 for each of these leaves, and a 0 for every other.")
            trees = leaves.columns_with_role(ColumnRole.INPUT)
            grid = lazy_grid(
                [TREE_HEADING, LEAF_HEADING], len(trees), lambda tree: [str(tree + 1), trees[tree].text(0)]
            )
            return Step(message("The leaf in each tree"), (rule, grid), buttons=(FOLLOW_CASE_BUTTON,))

        return _followed_by([step], self.classifier.explain(leaves))

    def _indicators_step(self) -> Step:
        data = self.classifier.data
        trees = data.table.columns_with_role(ColumnRole.INPUT)[:_TREES_LISTED]

        def line(place: int) -> list[StepCell]:
            row = int(data.rows[place])
            return [*data.table.row_labels([row]), *(tree.text(row) for tree in trees)]

        blocks = (
            message(
                "Each leaf is an indicator: 1 for the rows that end in it, and 0 for the rest. "
                "That makes {leaves} new columns, from which {method} learns the classes.",
                leaves=self.forest.nodes.n_leaves,
                method=self.classifier.method.title,
            ),
            message("These are the rows’ leaves in the first trees:"),
            lazy_grid([ROW_HEADING, *(tree.name for tree in trees)], len(data), line),
        )
        return Step(message("Turn each row into leaves"), blocks)

    def _leaves(self, progress: Progress) -> RowStatistics:
        table = self.classifier.data.table
        trees = table.columns_with_role(ColumnRole.INPUT)
        return RowStatistics(
            np.arange(len(table)),
            [RowStatistic(verbatim(tree.name), tree.cells.numbers, True) for tree in trees],
        )

    def _indicators(self, progress: Progress) -> RowStatistics:
        leaves = self._leaves(progress)
        require_within_limits(len(leaves.rows), self.forest.nodes.n_leaves)
        figures = [
            RowStatistic(
                message("{tree}, leaf {leaf}", tree=tree.title, leaf=format_exact(leaf)),
                (tree.values == leaf) * 1.0,
                True,
            )
            for tree in leaves.statistics
            for leaf in np.unique(tree.values).tolist()
        ]
        return replace(leaves, statistics=figures)


def _leaves_table(forest: Forest, data: Dataset, rows: Table, x: FloatArray) -> Table:
    """`rows`, with their leaves in place of their inputs."""
    kept = [column for column in rows.columns if column.role in (ColumnRole.TARGET, ColumnRole.LABEL)]
    trees = (
        Column.from_cells(
            -1 - tree,
            find_unused_name(_("Tree {n}", n=tree + 1), data.table.names),
            Cells.from_numbers(forest.node_id[nodes] + 1.0),
            ColumnKind.CATEGORY,
            ColumnRole.INPUT,
            ParseFormat(),
        )
        for tree, nodes in enumerate(forest.find_end_nodes(x))
    )
    return replace(rows, columns=(*trees, *kept))


def _followed_by(own: Sequence[Callable[[], Step]], learnt: Working) -> Working:
    """The learner's marks and buttons are for its own columns and settings."""
    return Working.from_builders(
        [*own, *(partial(_plain_step, learnt, place) for place in range(len(learnt)))]
    )


def _plain_step(working: Working, place: int) -> Step:
    return replace(working.step(place), overlays=(), buttons=())
