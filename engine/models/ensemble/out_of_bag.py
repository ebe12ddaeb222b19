"""Each row judged by the trees that it was not drawn for."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray, IntArray, argmax_first
from engine.models.ensemble.forest import Forest, sum_by_case
from engine.models.ensemble.plan import ForestPlan
from engine.models.tree.node_samples import NodeSamples
from engine.progress import Progress

_MOST_POINTS = 100  # of the curve


@dataclass(frozen=True, eq=False)
class OutOfBag:
    oob_tree_counts: IntArray  # for each row, how many trees left it out
    predictions: FloatArray  # a class's place or a number; NaN for a row that every tree has seen
    n_trees: FloatArray
    errors: FloatArray  # error rate or RMSE for each number of trees; NaN while no row is out of bag

    @classmethod
    def compute(cls, plan: ForestPlan, forest: Forest, values: FloatArray, progress: Progress) -> "OutOfBag":
        data, errors = plan.data, []
        sums, judges = np.zeros((len(values), len(data))), np.zeros(len(data), np.intp)
        groups = np.array_split(np.arange(len(forest)), min(len(forest), _MOST_POINTS))
        for trees in groups:
            progress(trees[0] / len(forest))
            flow = find_oob_rows(plan, trees)
            sums += sum_by_case(values, forest.route_to_ends(data.x, flow), len(data))
            judges += np.bincount(flow.rows, minlength=len(data))
            answers = np.where(
                judges, argmax_first(sums) if data.schema.classes else sums[0] / judges.clip(1), np.nan
            )
            errors.append(_error(plan, answers))
        return cls(judges, answers, np.array([trees[-1] + 1.0 for trees in groups]), np.array(errors))

    @property
    def error(self) -> float | None:
        return float(self.errors[-1]) if self.oob_tree_counts.any() else None


def find_oob_rows(plan: ForestPlan, trees: IntArray) -> NodeSamples:
    """The rows that were not drawn for these trees, at their roots."""
    rows = [np.flatnonzero(plan.sample_counts(tree) == 0) for tree in trees.tolist()]
    return NodeSamples(np.concatenate(rows), trees.repeat(list(map(len, rows))))


def compute_row_losses(answers: FloatArray | IntArray, y: FloatArray, has_classes: bool) -> FloatArray:
    return (answers != y) * 1.0 if has_classes else np.square(answers - y)


def _error(plan: ForestPlan, answers: FloatArray) -> float:
    if not (is_judged := ~np.isnan(answers)).any():
        return np.nan
    has_classes = bool(plan.data.schema.classes)
    loss = float(compute_row_losses(answers[is_judged], plan.data.y[is_judged], has_classes).mean())
    return loss if has_classes else loss**0.5
