"""The isolation forest, in which a row that few random splits isolate is an anomaly."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from engine.arrays import FloatArray, argsort_smallest
from engine.data.table import Table
from engine.messages import Message, _, message
from engine.models.base import Method
from engine.models.common.case import Case
from engine.models.common.contours import find_contours
from engine.models.common.step_parts import lazy_grid
from engine.models.ensemble.forest import Forest
from engine.models.ensemble.member_tree import build_tree_sample
from engine.models.ensemble.model import ForestModel
from engine.models.ensemble.plan import ForestPlan
from engine.models.ensemble.random_tree import RandomTree
from engine.models.ensemble.steps.path_length import (
    average_path_length_formula,
    average_path_lengths,
    path_length_formula,
)
from engine.models.ensemble.steps.training import ROW_HEADING, TREE_HEADING, forest_step
from engine.models.ensemble.steps.votes import FOLLOW_CASE_BUTTON
from engine.models.mixins import NotesMixin, OverlayMixin
from engine.models.tree.routing import route_cases
from engine.preprocessing.row_labels import label_counted_rows
from engine.progress import Progress
from engine.saved_arrays import Arrays
from engine.working.diagnostics import Diagnostic, Diagnostics, RowStatistic, RowStatistics
from engine.working.expr import Difference, Exp, Ratio, Result, given_result
from engine.working.notation import TextRun, function_call, variable
from engine.working.overlays import CurvesOverlay, Overlay, RowsOverlay
from engine.working.step import Formula, Step, StepBlock, StepCell, StepTable
from engine.working.working import Working

_SCORE_TITLE = message("Anomaly score")
_SCORE_EXPLANATION = message(
    "A score near 1 marks a row that is unlike the others. About 0.5 or less is ordinary."
)
_MAX_LISTED_ROWS = 10


@dataclass(frozen=True, eq=False, repr=False)
class IsolationForest(NotesMixin, OverlayMixin, ForestModel):
    """An isolation forest. Its `data` holds each row's anomaly score as the target."""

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
        model = cls(method, settings, plan.data, plan, forest)
        scores = model.predict_encoded(plan.data.x, progress).labels
        return replace(model, data=plan.data.with_synthetic_target(_SCORE_TITLE.text(), scores))

    @cached_property
    def node_values(self) -> FloatArray:
        """The path length of a case that ends at each node, as 1 × nodes."""
        return (self.forest.nodes.depth + average_path_lengths(self.forest.nodes.row_counts))[None]

    def outputs_from_means(self, means: FloatArray) -> FloatArray:
        return 2 ** (-means / average_path_lengths(np.array(self.plan.sample_size)))

    def estimator(self, index: int) -> RandomTree:
        tree = self.forest.extract_tree(index)
        node_lengths = tree.depth + average_path_lengths(tree.row_counts)
        tree = replace(tree, value=node_lengths, impurity=np.zeros(len(tree)))
        sample = build_tree_sample(self.plan, index)
        ends = route_cases(tree, sample.x)
        row_lengths = np.empty(len(sample))
        row_lengths[ends.rows] = tree.value[ends.node]
        sample = sample.with_synthetic_target(_("Path length"), row_lengths)
        return RandomTree.from_plan(self.method, self.plan, index, tree, sample)

    def overlays(self) -> tuple[Overlay, ...]:
        meaning = message("The lines mark the anomaly scores 0.5 (bold), 0.55, 0.6 and 0.65.")
        trace = partial(find_contours, heights=self.outputs_on_grid)
        return (
            CurvesOverlay(partial(trace, levels=[0.5]), meaning, is_bold=True),
            CurvesOverlay(partial(trace, levels=(0.55, 0.6, 0.65)), meaning),
        )

    def diagnostics(self) -> Diagnostics:
        data = self.data.take(self.data.first_copies)
        scores = RowStatistics(data.rows, [RowStatistic(_SCORE_TITLE, data.y)], is_ranked=True)
        return [Diagnostic(message("Anomalies"), _SCORE_EXPLANATION, lambda progress: scores)]

    def notes(self) -> list[Message]:
        target = self.data.table.target
        if target is None or target.name in self.data.schema.input_names:
            return []
        note = message(
            "“{name}” is the target, so the isolation forest leaves it out. To include it, make it an input.",
            name=target.name,
        )
        return [note]

    def to_json(self) -> dict[str, object]:
        return super().to_json() | {"anomaly_scores": self.data.y.tolist()}

    def _explain_training(self) -> Working:
        return Working.from_builders(
            [partial(forest_step, self.plan, self.forest), self._average_length_step, self._ranking_step]
        )

    def _explain_case(self, case: Table) -> Working:
        explained = Case(self, case, for_spreadsheet=False)
        return Working.from_builders(
            [partial(self._paths_step, explained), partial(self._score_step, explained)]
        )

    def _average_length_blocks(self) -> list[StepBlock]:
        meaning = message(
            "c(n) is the mean number of cuts that it takes to set one of a tree’s n rows apart. γ is "
            "Euler’s constant."
        )
        return [meaning, Formula(average_path_length_formula(self.plan.sample_size))]

    def _average_length_step(self) -> Step:
        rule = message(
            "An odd row is set apart by few cuts, so its paths are short. Its score compares its mean path "
            "length with c(n)."
        )
        return Step(message("The usual path length"), (rule, *self._average_length_blocks()))

    def _ranking_step(self) -> Step:
        data = self.data
        average_length = average_path_length_formula(self.plan.sample_size).value
        scores = data.y[data.first_copies]
        oddest = data.first_copies[argsort_smallest(-scores, min(_MAX_LISTED_ROWS, len(scores)))]
        rows = data.rows[oddest]
        table_rows: list[list[StepCell]] = []
        for name, row, score in zip(
            label_counted_rows(data, rows), rows.tolist(), data.y[oddest], strict=True
        ):
            mean = given_result(f"row{row}/mean", (), -average_length * np.log2(score))
            relative = self._relative_length(f"row{row}", mean)
            table_rows.append([name, mean, relative, _anomaly_score(relative)])
        table = StepTable.from_rows([ROW_HEADING, "E(h)", "E(h)/c(n)", _SCORE_TITLE], table_rows)
        return Step(
            message("The oddest rows"),
            (_SCORE_EXPLANATION, table),
            rows=rows,
            overlays=(*self.overlays(), RowsOverlay(rows)),
        )

    def _paths_step(self, case: Case) -> Step:
        nodes = self.forest.nodes
        leaves = self.forest.find_end_nodes(case.x[:, None])[:, 0]

        def table_row(tree: int) -> list[StepCell]:
            depth = int(nodes.depth[leaves[tree]])
            n_rows = int(nodes.row_counts[leaves[tree]])
            return [
                str(tree + 1),
                depth,
                n_rows,
                average_path_length_formula(n_rows),
                path_length_formula(f"tree{tree}", depth, n_rows),
            ]

        blocks: tuple[StepBlock, ...] = (
            *case.missing_and_unseen_notes(),
            message(
                "The path length h is the depth, plus c(n) for the cuts that the leaf’s n rows would still "
                "need."
            ),
            lazy_grid([TREE_HEADING, message("Depth"), "n", "c(n)", "h"], len(leaves), table_row),
        )
        return Step(message("The path in each tree"), blocks, buttons=(FOLLOW_CASE_BUTTON,))

    def _score_step(self, case: Case) -> Step:
        total = given_result(
            "total",
            (TextRun("Σ"), variable("h")),
            self.forest.sum_node_values(self.node_values, case.x[:, None]).item(),
        )
        trees = given_result("trees", (variable("T"),), len(self.forest), is_count=True)
        mean = Result("mean", function_call("E", variable("h")), Ratio(total, trees))
        relative = self._relative_length("case", mean)
        score = _anomaly_score(relative)
        step = case.regression_step(
            [
                Formula(mean),
                *self._average_length_blocks(),
                Formula(relative),
                Formula(score),
                _SCORE_EXPLANATION,
            ],
            score,
            self.overlays(),
        )
        return replace(step, title=message("The anomaly score is {score}", score=score.value))

    def _relative_length(self, key: str, mean: Result) -> Result:
        """Return q = E(h) / c(n), the mean path length relative to that of an ordinary row."""
        return Result(
            f"{key}/relative",
            (variable("q"),),
            Ratio(mean, average_path_length_formula(self.plan.sample_size)),
        )


def _anomaly_score(relative: Result) -> Result:
    """Return the anomaly score s = 2^−q."""
    return Result(
        f"{relative.key}/score", (variable("s"),), Exp(Difference(None, relative), is_base_two=True)
    )
