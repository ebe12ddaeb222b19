"""The rounds of boosting, and early stopping."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.errors import DataError
from engine.messages import message
from engine.models.boosting.binning import BinnedFeatures
from engine.models.boosting.grower import grow_residual_tree
from engine.models.boosting.loss import Loss, choose_loss
from engine.models.boosting.settings import BoostingSettings
from engine.models.boosting.trees import compute_leaf_values, join_trees
from engine.models.tree.structure import Tree
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.sampling import stratified_sample
from engine.progress import Progress, sub_progress
from engine.saved_arrays import Saved

MIN_IMPROVEMENT = 1e-4  # as a share of the validation loss before the first round


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """The training rows, divided into those that the trees are fitted to and those for validation."""

    all_data: Dataset
    held_out: IntArray  # the validation rows, as indices into `all_data`

    @cached_property
    def data(self) -> Dataset:
        """The rows that the trees are fitted to."""
        if not len(self.held_out):
            return self.all_data
        return self.all_data.take(np.delete(np.arange(len(self.all_data)), self.held_out))

    @cached_property
    def loss(self) -> Loss:
        return choose_loss(self.all_data)

    def bin_features(self, max_bins: int, progress: Progress) -> BinnedFeatures:
        """Return the bins of the rows of `data`, followed by those of the validation rows."""
        x = np.concatenate([self.data.x, self.all_data.x[:, self.held_out]], axis=1)
        return BinnedFeatures.from_values(self.data.schema.features, x, max_bins, progress)


@dataclass(frozen=True, eq=False)
class History:
    """The starting guess, and the losses before the first round and after each, also of rounds not kept."""

    initial_scores: Annotated[FloatArray, Saved("initial_scores")]
    training_losses: Annotated[FloatArray, Saved("training_losses")]
    validation_losses: Annotated[FloatArray, Saved("validation_losses")]  # empty without early stopping

    @property
    def n_rounds(self) -> int:
        return len(self.training_losses) - 1


def select_validation_rows(data: Dataset, settings: BoostingSettings) -> IntArray:
    """Return the indices of the rows that decide when to stop, which are none without early stopping."""
    if not settings.stops_early(len(data)):
        return np.empty(0, np.intp)
    # A count stands for as many separate cases. Other repeats are a bootstrap's copies, and stay together.
    cases = np.arange(len(data)) if data.table.count_column else data.rows
    if data.groups is not None:
        cases = data.groups
    _distinct, first_rows = np.unique(cases, return_index=True)
    drawn = first_rows[stratified_sample(data.strata[first_rows], settings.validation_share, data.seed)]
    is_held_out = np.isin(cases, cases[drawn])
    is_held_out &= np.isin(data.strata, data.strata[~is_held_out])  # no class may lose all its rows
    if settings.early_stopping == "on" and not is_held_out.any():
        raise DataError(
            message("There are too few rows to hold any out for early stopping."),
            message("Turn early stopping off, or raise the validation share."),
        )
    return np.flatnonzero(is_held_out)


def boost(rows: TrainingRows, settings: BoostingSettings, progress: Progress) -> tuple[Tree, History]:
    """Run the rounds, and return the trees of those that are kept, with the history of all."""
    loss = rows.loss
    binned = rows.bin_features(settings.max_bins, sub_progress(progress, 0, 0))
    targets = loss.targets(rows.data.y)
    validation_targets = loss.targets(rows.all_data.y[rows.held_out])
    initial_scores = loss.initial_scores(targets)
    all_scores = initial_scores[:, None].repeat(len(rows.all_data), axis=1)
    scores, validation_scores = np.split(all_scores, [len(rows.data)], axis=1)  # views, which follow it
    stops_early = bool(len(rows.held_out))
    max_rounds = settings.max_rounds(stops_early)
    rules = settings.split_rules(len(rows.all_data))
    training_losses = [loss.measure(targets, scores)]
    validation_losses = [loss.measure(validation_targets, validation_scores)] if stops_early else []
    trees = []
    leaf_weights = []
    n_kept = 1
    for n_rounds in range(1, max_rounds + 1):
        done = (n_rounds - 1) / max_rounds
        progress(done)
        predictions = loss.predictions(scores)
        residuals = targets - predictions
        for output, weights in enumerate(loss.weights(predictions)):
            tree, leaves = grow_residual_tree(
                binned, residuals[output], settings.max_depth, rules, sub_progress(progress, done, done)
            )
            trees.append(tree)
            leaf_weights.append(np.zeros(len(tree.parent)))
            np.add.at(leaf_weights[-1], leaves[: len(weights)], weights)
            values = compute_leaf_values(tree.sums, leaf_weights[-1], settings.l2)
            all_scores[output] += (settings.learning_rate * values).take(leaves)
        training_losses.append(loss.measure(targets, scores))
        if not stops_early:
            n_kept = n_rounds
            continue
        validation_losses.append(loss.measure(validation_targets, validation_scores))
        if validation_losses[-1] < validation_losses[n_kept] - MIN_IMPROVEMENT * validation_losses[0]:
            n_kept = n_rounds
        if n_rounds - n_kept >= settings.patience:
            break
    n_trees = n_kept * len(targets)
    nodes = join_trees(trees[:n_trees], leaf_weights[:n_trees], binned, settings.l2)
    return nodes, History(initial_scores, np.array(training_losses), np.array(validation_losses))
