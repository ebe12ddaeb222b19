"""How much each column counts in each tree, as columns × trees."""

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
_CELLS_AT_A_TIME = 2_000_000


def compute_impurity_importance(forest: Forest, columns: int) -> FloatArray:
    """Shares of what each tree's splits remove. A tree that removes none is left out."""
    cells = forest.nodes.feature.astype(np.intp) * len(forest) + forest.tree_index
    removed = np.bincount(cells, forest.nodes.impurity_decrease, columns * len(forest)).reshape(columns, -1)
    totals = removed.sum(axis=0)
    return removed[:, totals > 0] / totals[totals > 0]


def compute_permutation_importance(
    plan: ForestPlan, forest: Forest, values: FloatArray, progress: Progress
) -> FloatArray:
    """The rise in a tree's loss on the rows that it left out, once a column is shuffled among those rows."""
    data, generator = plan.data, np.random.default_rng(plan.data.seed)
    is_used = np.zeros((len(data.x), len(forest)), np.bool_)
    is_used[forest.nodes.feature[~forest.nodes.is_leaf], forest.tree_index[~forest.nodes.is_leaf]] = True
    rises, sizes = np.zeros(is_used.shape), np.zeros(len(forest), np.intp)
    cells = len(forest) * len(data.x) * min(len(data), MAX_PERMUTED_ROWS)
    for trees in np.array_split(np.arange(len(forest)), min(1 + cells // _CELLS_AT_A_TIME, len(forest))):
        rows = [
            generator.permutation(find_oob_rows(plan, tree).rows)[:MAX_PERMUTED_ROWS]
            for tree in trees[:, None]
        ]
        sizes[trees] = list(map(len, rows))
        cases = data.take(np.concatenate(rows))
        flow = NodeSamples(np.arange(len(cases)), trees.repeat(sizes[trees]))
        before = _summed_losses(forest, values, cases, flow)
        for column, line in enumerate(cases.x):
            progress((trees[0] + len(trees) * column / len(data.x)) / len(forest))
            if len(affected := flow.where(is_used[column, flow.node])):
                kept = line.copy()
                line[:] = kept[np.argsort(flow.node + generator.random(len(flow)))]
                rises[column] += is_used[column] * (_summed_losses(forest, values, cases, affected) - before)
                line[:] = kept
    return rises[:, sizes > 0] / sizes[sizes > 0]


def _summed_losses(forest: Forest, values: FloatArray, cases: Dataset, flow: NodeSamples) -> FloatArray:
    sums = sum_by_case(values, forest.route_to_ends(cases.x, flow), len(cases))[:, flow.rows]
    has_classes = bool(cases.schema.classes)
    lost = compute_row_losses(argmax_first(sums) if has_classes else sums[0], cases.y[flow.rows], has_classes)
    return np.bincount(flow.node, lost, len(forest)).astype(np.float64)


def build_importance_bars(
    names: Sequence[str], by_tree: FloatArray, is_of_shares: bool = True
) -> ColumnImportances:
    """Without the columns that play no part."""
    places = np.flatnonzero(by_tree.any(axis=1))
    if not len(places):
        return ColumnImportances([], np.empty(0), np.empty(0))
    places = places[np.argsort(-by_tree[places].mean(axis=1), kind="stable")]
    used = by_tree[places]
    return ColumnImportances(
        [names[place] for place in places.tolist()], used.mean(axis=1), used.std(axis=1), is_of_shares
    )
