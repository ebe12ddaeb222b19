"""How much each column counts in each tree, as columns × trees."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats, first_best
from engine.features.dataset import Dataset
from engine.methods.forests.forest import Forest, added_up
from engine.methods.forests.out_of_bag import left_out, losses
from engine.methods.forests.plan import Plan
from engine.methods.trees.flow import Flow
from engine.progress import Progress
from engine.working.findings import Bars

MOST_ROWS_SHUFFLED = 2000  # for each tree
_CELLS_AT_A_TIME = 2_000_000


def by_impurity(forest: Forest, columns: int) -> Floats:
    """Shares of what each tree's splits remove. A tree that removes none is left out."""
    cells = forest.nodes.feature.astype(np.intp) * len(forest) + forest.owner
    removed = np.bincount(cells, forest.nodes.impurity_removed, columns * len(forest)).reshape(columns, -1)
    totals = removed.sum(axis=0)
    return removed[:, totals > 0] / totals[totals > 0]


def by_shuffling(plan: Plan, forest: Forest, values: Floats, progress: Progress) -> Floats:
    """The rise in a tree's loss on the rows that it left out, once a column is shuffled among those rows."""
    data, generator = plan.data, np.random.default_rng(plan.data.seed)
    is_used = np.zeros((len(data.x), len(forest)), np.bool_)
    is_used[forest.nodes.feature[~forest.nodes.is_leaf], forest.owner[~forest.nodes.is_leaf]] = True
    rises, sizes = np.zeros(is_used.shape), np.zeros(len(forest), np.intp)
    cells = len(forest) * len(data.x) * min(len(data), MOST_ROWS_SHUFFLED)
    for trees in np.array_split(np.arange(len(forest)), min(1 + cells // _CELLS_AT_A_TIME, len(forest))):
        rows = [
            generator.permutation(left_out(plan, tree).rows)[:MOST_ROWS_SHUFFLED] for tree in trees[:, None]
        ]
        sizes[trees] = list(map(len, rows))
        cases = data.take(np.concatenate(rows))
        flow = Flow(np.arange(len(cases)), trees.repeat(sizes[trees]))
        before = _summed_losses(forest, values, cases, flow)
        for column, line in enumerate(cases.x):
            progress((trees[0] + len(trees) * column / len(data.x)) / len(forest))
            if len(affected := flow.where(is_used[column, flow.node])):
                kept = line.copy()
                line[:] = kept[np.argsort(flow.node + generator.random(len(flow)))]
                rises[column] += is_used[column] * (_summed_losses(forest, values, cases, affected) - before)
                line[:] = kept
    return rises[:, sizes > 0] / sizes[sizes > 0]


def _summed_losses(forest: Forest, values: Floats, cases: Dataset, flow: Flow) -> Floats:
    sums = added_up(values, forest.ends(cases.x, flow), len(cases))[:, flow.rows]
    has_classes = bool(cases.schema.classes)
    lost = losses(first_best(sums) if has_classes else sums[0], cases.y[flow.rows], has_classes)
    return np.bincount(flow.node, lost, len(forest)).astype(np.float64)


def bars_of(names: Sequence[str], by_tree: Floats, is_of_shares: bool = True) -> Bars:
    """Without the columns that play no part."""
    places = np.flatnonzero(by_tree.any(axis=1))
    if not len(places):
        return Bars([], np.empty(0), np.empty(0))
    places = places[np.argsort(-by_tree[places].mean(axis=1), kind="stable")]
    used = by_tree[places]
    return Bars(
        [names[place] for place in places.tolist()], used.mean(axis=1), used.std(axis=1), is_of_shares
    )
