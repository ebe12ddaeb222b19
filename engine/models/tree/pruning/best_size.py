"""Chooses a tree's number of leaves by cross-validated log loss or, for a number, squared error.

The trees of best-first growth are nested, so one tree for each fold scores every size.
"""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.models.tree.best_first import iter_best_first
from engine.models.tree.criterion import SCORE_TOLERANCE, Criterion
from engine.models.tree.grower import TreeGrower
from engine.models.tree.node_samples import NodeSamples
from engine.models.tree.pruning.log import PruningLog
from engine.models.tree.routing import TreeRouter
from engine.models.tree.search.all_features import AllFeaturesSearch
from engine.models.tree.search.binned import BinnedSearch
from engine.models.tree.settings import TreeSettings
from engine.models.tree.structure import Tree
from engine.preprocessing.dataset import Dataset
from engine.progress import Progress

MIN_STANDARD_ERRORS = 1.5  # by which the best size must beat the smallest
_ENOUGH_TESTED_ROWS = 10_000
_NEVER = np.iinfo(np.intp).max  # in place of the size at which a node is split


def choose_size(data: Dataset, settings: TreeSettings, progress: Progress) -> PruningLog:
    """Return a log with the mean loss of each size from one leaf up, and the index of the chosen one.

    Its one standard error is that of the best size's lead over the first.
    """
    fold_of_row, n_folds = deal_tested_folds(data, settings)
    if not n_folds:
        return PruningLog.empty()
    trees = _grow_fold_trees(data, settings, fold_of_row, n_folds, progress)
    tested = np.flatnonzero(fold_of_row < n_folds)
    losses = _LossesBySize.compute(trees, data, NodeSamples(tested, fold_of_row[tested]), settings)
    mean_loss = losses.totals() / len(tested)
    best = find_best_size(mean_loss)
    leads = (losses.by_row(1, len(data)) - losses.by_row(best, len(data)))[tested]
    scale = np.abs(leads).max() or 1  # the square of a squared error could overflow
    standard_error = float(scale * (leads / scale).std(ddof=1) / np.sqrt(len(leads)))
    size = best if leads.mean() > MIN_STANDARD_ERRORS * standard_error else 1
    return replace(
        PruningLog.empty(),
        validation_loss=mean_loss,
        standard_error=np.array([standard_error]),
        chosen_tree=np.array([size - 1]),
    )


def find_best_size(mean_loss: FloatArray) -> int:
    """Return the smallest number of leaves that has the least loss."""
    return int(np.argmax(mean_loss <= mean_loss.min() + SCORE_TOLERANCE * mean_loss.max())) + 1


def deal_tested_folds(data: Dataset, settings: TreeSettings) -> tuple[IntArray, int]:
    """Return each row's fold, and how many folds are tested: the first few of a large table, or else all.

    None is tested if the rows cannot be parted.
    """
    if len(data) < 2:
        return np.zeros(len(data), np.intp), 0
    dealt = data.assign_folds(min(settings.pruning_folds, len(data)), data.seed)
    _folds, fold_of_row, sizes = np.unique(dealt, return_inverse=True, return_counts=True)
    n_needed = int(np.searchsorted(sizes.cumsum(), _ENOUGH_TESTED_ROWS)) + 1
    return fold_of_row, min(n_needed, len(sizes)) if len(sizes) > 1 else 0


def validation_smoothing(settings: TreeSettings) -> float:
    """Return the smoothing of the folds' leaves. Without any, one surprise would make a loss infinite."""
    return settings.leaf_smoothing or 1.0


def _grow_fold_trees(
    data: Dataset, settings: TreeSettings, fold_of_row: IntArray, n_folds: int, progress: Progress
) -> Tree:
    """Grow a tree without each of the first folds. They grow side by side, and fold k has the root k."""
    root, rows = np.nonzero(fold_of_row != np.arange(n_folds)[:, None])
    samples = NodeSamples(rows, root, None if data.weights is None else data.weights[rows])
    criterion = Criterion.from_dataset(data, settings)
    search = AllFeaturesSearch(data, criterion, BinnedSearch(data, settings), n_folds)
    trees = TreeGrower(data, criterion, search).grow(samples, n_folds, progress)
    return replace(trees, leaf_smoothing=validation_smoothing(settings))


@dataclass(frozen=True, eq=False)
class _LossesBySize:
    """An entry for each tested row at each node on its way, with the sizes at which it stops there."""

    rows: IntArray
    loss: FloatArray
    first_size: IntArray
    end_size: IntArray  # the first size at which the row goes further
    max_size: int

    @classmethod
    def compute(
        cls, trees: Tree, data: Dataset, at_roots: NodeSamples, settings: TreeSettings
    ) -> "_LossesBySize":
        split_at = np.full(len(trees), _NEVER)
        for root in range(trees.n_roots):
            for node, n_leaves in iter_best_first(trees, settings.max_leaves or np.inf, root):
                split_at[node] = 1 if trees.is_protected[node] else n_leaves
        max_size = int(split_at[split_at < _NEVER].max(initial=1))
        split_at = np.minimum(split_at, max_size + 1)
        appears_at = np.where(trees.parent < 0, 1, split_at[trees.parent])

        levels = TreeRouter.from_tree(trees, data.x).iter_levels(at_roots)
        reaching, resting = (NodeSamples.concatenate(parts) for parts in zip(*levels, strict=True))
        # A row that finds no branch at a split stays at its node in all the larger trees too.
        entries = NodeSamples.concatenate([reaching, resting])
        first_size = np.append(appears_at[reaching.node], split_at[resting.node])
        end_size = np.append(split_at[reaching.node], np.full(len(resting), max_size + 1))

        y = data.y[entries.rows]
        if data.schema.classes:
            loss = -np.log(trees.class_probabilities(np.arange(len(trees))))[entries.node, y]
        else:
            loss = np.square(y - trees.value[entries.node])
        return cls(entries.rows, loss * entries.effective_weights, first_size, end_size, max_size)

    def totals(self) -> FloatArray:
        """Return the total loss of each size, from one leaf up."""
        gained = np.bincount(self.first_size, self.loss, self.max_size + 2)
        lost = np.bincount(self.end_size, self.loss, self.max_size + 2)
        return np.maximum((gained - lost).cumsum()[1:-1], 0.0)

    def by_row(self, size: int, n_rows: int) -> FloatArray:
        """Return each row's loss in the trees of one size."""
        stops_here = (self.first_size <= size) & (size < self.end_size)
        return np.bincount(self.rows, self.loss * stops_here, n_rows).astype(np.float64)
