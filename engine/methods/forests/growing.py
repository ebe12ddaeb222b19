"""Growing a forest: the one grower, with a batch of trees side by side."""

import numpy as np

from engine.arrays import Ints
from engine.methods.forests.best_cuts import BestCuts
from engine.methods.forests.chance import root_keys
from engine.methods.forests.plan import Cutting, Plan
from engine.methods.forests.random_cuts import RandomCuts
from engine.methods.forests.search import Cutter, DrawnColumns
from engine.methods.trees.flow import Flow
from engine.methods.trees.grower import Grower
from engine.methods.trees.scoring import Measure
from engine.methods.trees.tree import Tree
from engine.parallel import cores, in_parallel
from engine.progress import Progress

_ROWS_IN_A_BATCH = 170_000
_ROWS_WORTH_A_THREAD = 50_000


def grown(plan: Plan, progress: Progress) -> Tree:
    """The trees do not depend on how they are batched."""
    progress(0)
    cutter: Cutter = BestCuts(plan) if plan.cutting is Cutting.BEST else RandomCuts(plan)
    data = plan.grown_on
    measure = Measure.of(data, plan.growth)

    def batch(trees: Ints, progress: Progress) -> Tree:
        search = DrawnColumns(plan, cutter, root_keys(data.seed, trees))
        return Grower(data, measure, search).grow(samples_at_roots(plan, trees), len(trees), progress)

    rows = plan.trees * plan.sample_size
    threads = max(min(cores(), rows // _ROWS_WORTH_A_THREAD), 1)
    batches = min(threads * -(-rows // (threads * _ROWS_IN_A_BATCH)), plan.trees)
    return Tree.side_by_side(in_parallel(batch, np.array_split(np.arange(plan.trees), batches), progress))


def samples_at_roots(plan: Plan, trees: Ints) -> Flow:
    parts = []
    for root, counts in enumerate(map(plan.sample, trees.tolist())):
        rows = np.flatnonzero(counts)
        weights = counts[rows].astype(np.float64) if plan.replaces else None
        parts.append(Flow(rows, np.full(len(rows), root), weights))
    return Flow.joined(parts)
