"""Out-of-bag predictions, in which each row is predicted by the trees whose samples left it out."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray, IntArray, argmax_first
from engine.models.ensemble.forest import Forest, sum_by_case
from engine.models.ensemble.plan import ForestPlan
from engine.models.tree.node_samples import NodeSamples
from engine.progress import Progress

_MAX_CURVE_POINTS = 100


@dataclass(frozen=True, eq=False)
class OutOfBag:
    """The out-of-bag prediction of each training row, and the error as trees are added."""

    oob_tree_counts: IntArray  # for each row, how many trees left it out
    sums: FloatArray  # outputs × rows: the sum of those trees' votes or numbers
    predictions: FloatArray  # a class index or a number; NaN for a row that every tree has seen
    n_trees: FloatArray  # the number of trees at each point of the error curve
    errors: FloatArray  # error rate or RMSE for each number of trees; NaN while no row is out of bag

    @classmethod
    def compute(
        cls, plan: ForestPlan, forest: Forest, node_values: FloatArray, progress: Progress
    ) -> "OutOfBag":
        """Route each tree's out-of-bag rows through it. `node_values` is outputs × nodes."""
        data = plan.data
        sums = np.zeros((len(node_values), len(data)))
        tree_counts = np.zeros(len(data), np.intp)
        errors = []
        groups = np.array_split(np.arange(len(forest)), min(len(forest), _MAX_CURVE_POINTS))
        for trees in groups:
            progress(trees[0] / len(forest))
            samples = find_oob_rows(plan, trees)
            sums += sum_by_case(node_values, forest.route_to_ends(data.x, samples), len(data))
            tree_counts += np.bincount(samples.rows, minlength=len(data))
            predictions = argmax_first(sums) if data.schema.classes else sums[0] / tree_counts.clip(1)
            oob_predictions = np.where(tree_counts, predictions, np.nan)
            errors.append(_compute_error(plan, oob_predictions))
        n_trees = np.array([trees[-1] + 1.0 for trees in groups])
        return cls(tree_counts, sums, oob_predictions, n_trees, np.array(errors))

    @property
    def error(self) -> float | None:
        """The whole forest's error rate or RMSE, or None if no row is out of bag."""
        return float(self.errors[-1]) if self.oob_tree_counts.any() else None


def find_oob_rows(plan: ForestPlan, trees: IntArray) -> NodeSamples:
    """Return the rows that were not drawn for each of `trees`, placed at that tree's root.

    A row counts as drawn if another of its group was, which would give its answer away.
    """
    groups = plan.data.groups
    rows = []
    for counts in map(plan.sample_counts, trees.tolist()):
        is_drawn = counts > 0 if groups is None else np.isin(groups, groups[counts > 0])
        rows.append(np.flatnonzero(~is_drawn))
    return NodeSamples(np.concatenate(rows), trees.repeat(list(map(len, rows))))


def compute_row_losses(predictions: FloatArray | IntArray, y: FloatArray, has_classes: bool) -> FloatArray:
    """Return each row's 0–1 loss if there are classes, and otherwise its squared error."""
    return (predictions != y) * 1.0 if has_classes else np.square(predictions - y)


def _compute_error(plan: ForestPlan, predictions: FloatArray) -> float:
    is_oob = ~np.isnan(predictions)
    if not is_oob.any():
        return np.nan
    has_classes = bool(plan.data.schema.classes)
    loss = float(compute_row_losses(predictions[is_oob], plan.data.y[is_oob], has_classes).mean())
    return loss if has_classes else loss**0.5
