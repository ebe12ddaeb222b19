"""Growing a forest: the one grower, with a batch of trees side by side."""

import numpy as np

from engine.arrays import IntArray
from engine.models.ensemble.best_splitter import BestSplitter
from engine.models.ensemble.plan import ForestPlan, SplitStrategy
from engine.models.ensemble.random_keys import root_keys
from engine.models.ensemble.random_splitter import RandomSplitter
from engine.models.ensemble.search import RandomFeatureSearch, Splitter
from engine.models.tree.criterion import Criterion
from engine.models.tree.grower import TreeGrower
from engine.models.tree.node_samples import NodeSamples
from engine.models.tree.structure import Tree
from engine.parallel import parallel_map, worker_count
from engine.progress import Progress

_ROWS_IN_A_BATCH = 170_000
_ROWS_WORTH_A_THREAD = 50_000


def grow_forest(plan: ForestPlan, progress: Progress) -> Tree:
    """The trees do not depend on how they are batched."""
    progress(0)
    cutter: Splitter = (
        BestSplitter(plan) if plan.split_strategy is SplitStrategy.BEST else RandomSplitter(plan)
    )
    data = plan.growth_data
    measure = Criterion.from_dataset(data, plan.tree_settings)

    def batch(trees: IntArray, progress: Progress) -> Tree:
        search = RandomFeatureSearch(plan, cutter, root_keys(data.seed, trees))
        return TreeGrower(data, measure, search).grow(draw_root_samples(plan, trees), len(trees), progress)

    rows = plan.n_trees * plan.sample_size
    threads = max(min(worker_count(), rows // _ROWS_WORTH_A_THREAD), 1)
    batches = min(threads * -(-rows // (threads * _ROWS_IN_A_BATCH)), plan.n_trees)
    return Tree.concatenate(parallel_map(batch, np.array_split(np.arange(plan.n_trees), batches), progress))


def draw_root_samples(plan: ForestPlan, trees: IntArray) -> NodeSamples:
    parts = []
    for root, counts in enumerate(map(plan.sample_counts, trees.tolist())):
        rows = np.flatnonzero(counts)
        weights = counts[rows].astype(np.float64) if plan.bootstrap else None
        parts.append(NodeSamples(rows, np.full(len(rows), root), weights))
    return NodeSamples.concatenate(parts)
