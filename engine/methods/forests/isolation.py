"""The isolation forest: a row that random cuts soon set apart is an odd one."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from engine.arrays import Floats, ranked
from engine.messages import Message, _, message
from engine.methods.common.case import Case
from engine.methods.common.curves import contours
from engine.methods.common.sums import lazy_grid
from engine.methods.forests.blind_member import BlindMember
from engine.methods.forests.forest import Forest
from engine.methods.forests.member import sample_of
from engine.methods.forests.model import ForestModel
from engine.methods.forests.plan import Plan
from engine.methods.forests.steps.paths import path_length, usual_length, usual_lengths
from engine.methods.forests.steps.sample import ROW, TREE, forest_step
from engine.methods.forests.steps.votes import FOLLOW
from engine.methods.mixins import NotesMixin, OverlayMixin
from engine.methods.model import Method
from engine.methods.trees.routing import ends_of
from engine.progress import Progress
from engine.saved_arrays import Arrays
from engine.table.table import Table
from engine.working.expr import Difference, Exp, Ratio, Result, given
from engine.working.findings import Finding, Findings, RowFigure, RowFigures
from engine.working.marks import Lines, Mark, Rings
from engine.working.notation import Run, call, variable
from engine.working.step import Block, Cell, Formula, Grid, Step
from engine.working.working import Working

_SCORE = message("Anomaly score")
_MEANING = message("A score near 1 marks a row that is unlike the others. About 0.5 or less is ordinary.")
_ROWS_NAMED = 10


@dataclass(frozen=True, eq=False, repr=False)
class IsolationForest(NotesMixin, OverlayMixin, ForestModel):
    """Its data holds each row's score in place of an answer."""

    @classmethod
    def of(
        cls, method: Method, settings: Any, plan: Plan, forest: Forest, saved: Arrays, progress: Progress
    ) -> Self:
        model, data = cls(method, settings, plan.data, plan, forest), plan.data
        return replace(
            model, data=data.answering(_SCORE.text(), model.predict_encoded(data.x, progress).labels)
        )

    @cached_property
    def node_values(self) -> Floats:
        return (self.forest.nodes.depth + usual_lengths(self.forest.nodes.rows))[None]

    def outputs(self, means: Floats) -> Floats:
        return 2 ** (-means / usual_lengths(np.array(self.plan.sample_size)))

    def estimator(self, index: int) -> BlindMember:
        tree, sample = self.forest.tree(index), sample_of(self.plan, index)
        tree = replace(tree, value=tree.depth + usual_lengths(tree.rows), impurity=np.zeros(len(tree)))
        ends, lengths = ends_of(tree, sample.x), np.empty(len(sample))
        lengths[ends.rows] = tree.value[ends.node]
        return BlindMember.of(
            self.method, self.plan, index, tree, sample.answering(_("Path length"), lengths)
        )

    def overlays(self) -> tuple[Mark, ...]:
        meaning = message("The lines mark the anomaly scores 0.5 (bold), 0.55, 0.6 and 0.65.")
        trace = partial(contours, heights=self.outputs_on)
        return Lines(partial(trace, levels=[0.5]), meaning, is_bold=True), Lines(
            partial(trace, levels=(0.55, 0.6, 0.65)), meaning
        )

    def diagnostics(self) -> Findings:
        scores = RowFigures(self.data.rows, [RowFigure(_SCORE, self.data.y)], is_ranked=True)
        return [Finding(message("Anomalies"), _MEANING, lambda progress: scores)]

    def notes(self) -> list[Message]:
        target = self.data.table.target
        if target is None or target.name in self.data.schema.input_names:
            return []
        said = message(
            "“{name}” is the target, so the isolation forest leaves it out. To include it, make it an input.",
            name=target.name,
        )
        return [said]

    def to_json(self) -> dict[str, object]:
        return super().to_json() | {"anomaly_scores": self.data.y.tolist()}

    def _explain_training(self) -> Working:
        return Working.of(
            [partial(forest_step, self.plan, self.forest), self._scale_step, self._ranking_step]
        )

    def _explain_case(self, case: Table) -> Working:
        asked = Case(self, case, is_live=False)
        return Working.of([partial(self._paths_step, asked), partial(self._score_step, asked)])

    def _scale_blocks(self) -> list[Block]:
        meaning = message(
            "c(n) is the mean number of cuts that it takes to set one of a tree’s n rows apart. γ is "
            "Euler’s constant."
        )
        return [meaning, Formula(usual_length(self.plan.sample_size))]

    def _scale_step(self) -> Step:
        rule = message(
            "An odd row is set apart by few cuts, so its paths are short. Its score compares its mean path "
            "length with c(n)."
        )
        return Step(message("The usual path length"), (rule, *self._scale_blocks()))

    def _ranking_step(self) -> Step:
        data, usual = self.data, usual_length(self.plan.sample_size).value
        rows = ranked(-data.y, min(_ROWS_NAMED, len(data)))
        lines: list[list[Cell]] = [
            [
                name,
                mean := given(f"row{row}/mean", (), -usual * np.log2(data.y[row])),
                relative := self._relative(f"row{row}", mean),
                _score(relative),
            ]
            for name, row in zip(data.table.row_labels(rows.tolist()), rows.tolist(), strict=True)
        ]
        grid = Grid.of([ROW, "E(h)", "E(h)/c(n)", _SCORE], lines)
        return Step(
            message("The oddest rows"), (_MEANING, grid), rows=rows, marks=(*self.overlays(), Rings(rows))
        )

    def _paths_step(self, case: Case) -> Step:
        nodes, leaves = self.forest.nodes, self.forest.resting_places(case.x[:, None])[:, 0]

        def line(tree: int) -> list[Cell]:
            depth, rows = int(nodes.depth[leaves[tree]]), int(nodes.rows[leaves[tree]])
            return [str(tree + 1), depth, rows, usual_length(rows), path_length(f"tree{tree}", depth, rows)]

        blocks: tuple[Block, ...] = (
            *case.oddities(),
            message(
                "The path length h is the depth, plus c(n) for the cuts that the leaf’s n rows would still "
                "need."
            ),
            lazy_grid([TREE, message("Depth"), "n", "c(n)", "h"], len(leaves), line),
        )
        return Step(message("The path in each tree"), blocks, buttons=(FOLLOW,))

    def _score_step(self, case: Case) -> Step:
        total = given(
            "total", (Run("Σ"), variable("h")), self.forest.sums(self.node_values, case.x[:, None]).item()
        )
        trees = given("trees", (variable("T"),), len(self.forest), is_count=True)
        mean = Result("mean", call("E", variable("h")), Ratio(total, trees))
        score = _score(relative := self._relative("case", mean))
        step = case.estimation(
            [Formula(mean), *self._scale_blocks(), Formula(relative), Formula(score), _MEANING],
            score,
            self.overlays(),
        )
        return replace(step, title=message("The anomaly score is {score}", score=score.value))

    def _relative(self, key: str, mean: Result) -> Result:
        return Result(f"{key}/relative", (variable("q"),), Ratio(mean, usual_length(self.plan.sample_size)))


def _score(relative: Result) -> Result:
    return Result(f"{relative.key}/score", (variable("s"),), Exp(Difference(None, relative), is_of_two=True))
