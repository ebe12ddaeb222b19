"""Random trees embedding: each row becomes the leaves that it reaches, and a classifier learns from those."""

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
from engine.data.row_counts import mask_left_out_rows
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
from engine.preprocessing.row_labels import label_counted_rows
from engine.progress import Progress
from engine.saved_arrays import Arrays
from engine.working.diagnostics import Diagnostic, Diagnostics, RowStatistic, RowStatistics
from engine.working.step import Step, StepCell
from engine.working.working import Working

_CLASSIFIER_PREFIX = "learner_"  # in the names of saved arrays
_MAX_LISTED_TREES = 5


@dataclass(frozen=True, eq=False, repr=False)
class TreesEmbedding(NotesMixin, ForestModel):
    """A forest of totally random trees, followed by a classifier that is trained on their leaves."""

    # It sees each tree as a categorical column, which stands for one indicator for each leaf.
    classifier: Model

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
        data = plan.data
        is_logistic = settings.classifier == LOGISTIC.name
        learner = LOGISTIC if is_logistic else NAIVE_BAYES
        table = _build_leaf_table(forest, data, data.table, data.schema.encode(data.table))
        leaf_data = build_dataset(table, data.rows, seed=data.seed)
        learner_settings = learner.defaults.with_values({"l2": settings.l2} if is_logistic else {"alpha": 1})
        if saved:
            learner_arrays = {
                name.removeprefix(_CLASSIFIER_PREFIX): saved[name]
                for name in saved
                if name.startswith(_CLASSIFIER_PREFIX)
            }
            classifier = learner.restore(learner, leaf_data, learner_settings, learner_arrays)
        else:
            classifier = learner.fit(leaf_data, learner_settings, progress)
        return cls(method, settings, data, plan, forest, classifier)

    def arrays(self) -> Arrays:
        return {
            **super().arrays(),
            **{_CLASSIFIER_PREFIX + name: array for name, array in self.classifier.arrays().items()},
        }

    @cached_property
    def node_values(self) -> FloatArray:
        """The scores as classes × nodes, whose mean over a case's leaves is the classifier's score.

        Both classifiers add one term per tree, so a leaf's term is what knowing that leaf alone changes.
        """
        forest = self.forest
        classifier = self.classifier
        values = np.zeros((len(self.classes), len(forest.nodes)))
        all_missing = np.full((len(forest), 1), np.nan)
        if not isinstance(classifier, ScoringModel):
            return values + np.log(classifier.predict_encoded(all_missing).probabilities.T)
        base_scores = classifier.scores(all_missing)

        # One case for each leaf, in which all the other trees are missing.
        leaves = np.flatnonzero(forest.nodes.is_leaf)
        trees = forest.tree_index[leaves]
        leaf_numbers = (forest.node_id[leaves] + 1.0).tolist()
        features = classifier.data.schema.features
        cases = all_missing.repeat(len(leaves), axis=1)
        cases[trees, np.arange(len(leaves))] = [
            features[tree].encode_value(format_exact(number))
            for tree, number in zip(trees, leaf_numbers, strict=True)
        ]
        leaf_terms = classifier.apply_in_batches(classifier.scores, cases) - base_scores
        values[:, leaves] = base_scores + len(forest) * leaf_terms
        return values

    def outputs_from_means(self, means: FloatArray) -> FloatArray:
        return softmax(means)

    def estimator(self, index: int) -> RandomTree:
        criterion = Criterion(replace(self.plan.tree_settings, criterion="gini"), len(self.classes))
        tree = replace(self.forest.extract_tree(index), class_weights=np.ones(len(self.classes)))
        tree = recompute_node_statistics(tree, self.data, criterion)
        return RandomTree.from_plan(self.method, self.plan, index, tree, self.data)

    def diagnostics(self) -> Diagnostics:
        leaves_meaning = message(
            "The leaf that each row ends in, by its number in the tree. Each leaf stands for a column of 1 "
            "and 0."
        )
        indicators_meaning = message("A column for each leaf, with 1 for the rows that end in it.")
        return [
            Diagnostic(message("Leaf numbers"), leaves_meaning, self._leaf_statistics),
            Diagnostic(
                message("Indicators"),
                indicators_meaning,
                self._indicator_statistics,
                is_too_large_for_report=True,
            ),
        ]

    def notes(self) -> list[Message]:
        return model_notes(self.classifier)

    def _explain_training(self) -> Working:
        return _join_workings(
            [partial(forest_step, self.plan, self.forest), self._indicators_step], self.classifier.explain()
        )

    def _explain_case(self, case: Table) -> Working:
        leaves = _build_leaf_table(self.forest, self.data, case, self.data.schema.encode(case))

        def step() -> Step:
            rule = message("The case has a 1 for each of these leaves, and a 0 for every other.")
            trees = leaves.columns_with_role(ColumnRole.INPUT)
            table = lazy_grid(
                [TREE_HEADING, LEAF_HEADING], len(trees), lambda tree: [str(tree + 1), trees[tree].text(0)]
            )
            return Step(message("The leaf in each tree"), (rule, table), buttons=(FOLLOW_CASE_BUTTON,))

        return _join_workings([step], self.classifier.explain(leaves))

    def _indicators_step(self) -> Step:
        data = self.classifier.data
        trees = data.table.columns_with_role(ColumnRole.INPUT)[:_MAX_LISTED_TREES]

        def table_row(index: int) -> list[StepCell]:
            row = data.rows[data.first_copies[index]]
            return [*label_counted_rows(data, np.array([row])), *(tree.text(int(row)) for tree in trees)]

        blocks = (
            message(
                "Each leaf is an indicator: 1 for the rows that end in it, and 0 for the rest. "
                "That makes {leaves} new columns, from which {method} learns the classes.",
                leaves=self.forest.nodes.n_leaves,
                method=self.classifier.method.title,
            ),
            message("These are the rows’ leaves in the first trees:"),
            lazy_grid([ROW_HEADING, *(tree.name for tree in trees)], len(data.first_copies), table_row),
        )
        return Step(message("Turn each row into leaves"), blocks)

    def _leaf_statistics(self, progress: Progress) -> RowStatistics:
        table = self.classifier.data.table
        trees = table.columns_with_role(ColumnRole.INPUT)
        rows = np.flatnonzero(~mask_left_out_rows(self.data.table))
        return RowStatistics(
            rows, [RowStatistic(verbatim(tree.name), tree.cells.numbers[rows], True) for tree in trees]
        )

    def _indicator_statistics(self, progress: Progress) -> RowStatistics:
        leaves = self._leaf_statistics(progress)
        require_within_limits(len(leaves.rows), self.forest.nodes.n_leaves)
        statistics = [
            RowStatistic(
                message("{tree}, leaf {leaf}", tree=tree.title, leaf=format_exact(leaf)),
                (tree.values == leaf) * 1.0,
                True,
            )
            for tree in leaves.statistics
            for leaf in np.unique(tree.values).tolist()
        ]
        return replace(leaves, statistics=statistics)


def _build_leaf_table(forest: Forest, data: Dataset, table: Table, x: FloatArray) -> Table:
    """Return `table` with a column of leaf numbers per tree in place of its inputs, which `x` encodes."""
    kept = [column for column in table.columns if column.role in (ColumnRole.TARGET, ColumnRole.LABEL)]
    tree_columns = (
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
    return replace(table, columns=(*tree_columns, *kept))


def _join_workings(own_steps: Sequence[Callable[[], Step]], classifier_working: Working) -> Working:
    """Return the embedding's own steps, followed by those of its classifier."""
    borrowed = [partial(_plain_step, classifier_working, index) for index in range(len(classifier_working))]
    return Working.from_builders([*own_steps, *borrowed])


def _plain_step(working: Working, index: int) -> Step:
    """Return a step without its overlays and buttons, which refer to the inner classifier."""
    return replace(working.step(index), overlays=(), buttons=())
