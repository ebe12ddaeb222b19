"""Feature importances of a forest, by impurity and by permutation."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import FloatArray, argmax_first
from engine.models.ensemble.forest import Forest, sum_by_case
from engine.models.ensemble.out_of_bag import compute_row_losses, find_oob_rows
from engine.models.ensemble.plan import ForestPlan
from engine.models.tree.node_samples import NodeSamples
from engine.preprocessing.dataset import Dataset
from engine.progress import Progress
from engine.working.diagnostics import ColumnImportances

MAX_PERMUTED_ROWS = 2000  # for each tree
_CELLS_PER_BATCH = 2_000_000


def compute_impurity_importance(forest: Forest, n_features: int) -> FloatArray:
    """Return features × trees: each feature's share of the impurity that a tree's splits remove.

    A tree that removes no impurity is left out.
    """
    cells = forest.nodes.feature.astype(np.intp) * len(forest) + forest.tree_index
    removed = np.bincount(cells, forest.nodes.impurity_decrease, n_features * len(forest)).reshape(
        n_features, -1
    )
    totals = removed.sum(axis=0)
    return removed[:, totals > 0] / totals[totals > 0]


def compute_permutation_importance(
    plan: ForestPlan, forest: Forest, node_values: FloatArray, progress: Progress
) -> FloatArray:
    """Return features × trees: the rise in a tree's mean out-of-bag loss when a feature is shuffled.

    `node_values` is outputs × nodes. A tree with no out-of-bag rows is left out.
    """
    data = plan.data
    rng = np.random.default_rng(data.seed)
    is_split = ~forest.nodes.is_leaf
    is_used = np.zeros((len(data.x), len(forest)), np.bool_)
    is_used[forest.nodes.feature[is_split], forest.tree_index[is_split]] = True
    rises = np.zeros(is_used.shape)
    n_oob_rows = np.zeros(len(forest), np.intp)
    n_cells = len(forest) * len(data.x) * min(len(data), MAX_PERMUTED_ROWS)
    n_batches = min(1 + n_cells // _CELLS_PER_BATCH, len(forest))
    for trees in np.array_split(np.arange(len(forest)), n_batches):
        rows = [
            rng.permutation(find_oob_rows(plan, tree).rows)[:MAX_PERMUTED_ROWS] for tree in trees[:, None]
        ]
        n_oob_rows[trees] = list(map(len, rows))
        cases = data.take(np.concatenate(rows))
        samples = NodeSamples(np.arange(len(cases)), trees.repeat(n_oob_rows[trees]))
        before = _sum_losses_by_tree(forest, node_values, cases, samples)
        for feature_index, values in enumerate(cases.x):
            progress((trees[0] + len(trees) * feature_index / len(data.x)) / len(forest))
            if len(affected := samples.where(is_used[feature_index, samples.node])):
                original = values.copy()
                values[:] = original[np.argsort(samples.node + rng.random(len(samples)))]
                rises[feature_index] += is_used[feature_index] * (
                    _sum_losses_by_tree(forest, node_values, cases, affected) - before
                )
                values[:] = original
    return rises[:, n_oob_rows > 0] / n_oob_rows[n_oob_rows > 0]


def _sum_losses_by_tree(
    forest: Forest, node_values: FloatArray, cases: Dataset, samples: NodeSamples
) -> FloatArray:
    """Return each tree's total loss on `samples`, which start at the roots."""
    sums = sum_by_case(node_values, forest.route_to_ends(cases.x, samples), len(cases))[:, samples.rows]
    has_classes = bool(cases.schema.classes)
    predictions = argmax_first(sums) if has_classes else sums[0]
    losses = compute_row_losses(predictions, cases.y[samples.rows], has_classes)
    return np.bincount(samples.node, losses, len(forest)).astype(np.float64)


def build_importance_bars(
    names: Sequence[str], by_tree: FloatArray, are_shares: bool = True
) -> ColumnImportances:
    """Return the mean and standard deviation of `by_tree` (features × trees), the largest mean first.

    A feature whose importance is 0 in every tree is left out.
    """
    indices = np.flatnonzero(by_tree.any(axis=1))
    if not len(indices):
        return ColumnImportances([], np.empty(0), np.empty(0))
    indices = indices[np.argsort(-by_tree[indices].mean(axis=1), kind="stable")]
    used = by_tree[indices]
    return ColumnImportances(
        [names[index] for index in indices.tolist()], used.mean(axis=1), used.std(axis=1), are_shares
    )
