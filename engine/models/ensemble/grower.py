"""Growing a forest with `TreeGrower`, which grows a batch of trees side by side."""

import math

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
_MIN_ROWS_PER_THREAD = 50_000


def grow_forest(plan: ForestPlan, progress: Progress) -> Tree:
    """Grow the plan's trees and return all their nodes. The trees do not depend on how they are batched."""
    progress(0)
    splitter: Splitter = (
        BestSplitter(plan) if plan.split_strategy is SplitStrategy.BEST else RandomSplitter(plan)
    )
    data = plan.growth_data
    criterion = Criterion.from_dataset(data, plan.tree_settings)

    def grow_batch(trees: IntArray, progress: Progress) -> Tree:
        search = RandomFeatureSearch(plan, splitter, root_keys(data.seed, trees))
        return TreeGrower(data, criterion, search).grow(draw_root_samples(plan, trees), len(trees), progress)

    n_rows = plan.n_trees * plan.sample_size
    n_threads = max(min(worker_count(), n_rows // _MIN_ROWS_PER_THREAD), 1)
    batches_per_thread = math.ceil(n_rows / (n_threads * _ROWS_IN_A_BATCH))
    n_batches = min(n_threads * batches_per_thread, plan.n_trees)
    batches = np.array_split(np.arange(plan.n_trees), n_batches)
    return Tree.concatenate(parallel_map(grow_batch, batches, progress))


def draw_root_samples(plan: ForestPlan, trees: IntArray) -> NodeSamples:
    """Return the rows drawn for each of `trees`, at roots 0, 1, … A bootstrap's counts are the weights."""
    parts = []
    for root, counts in enumerate(map(plan.sample_counts, trees.tolist())):
        rows = np.flatnonzero(counts)
        weights = counts[rows].astype(np.float64) if plan.bootstrap else None
        parts.append(NodeSamples(rows, np.full(len(rows), root), weights))
    return NodeSamples.concatenate(parts)
