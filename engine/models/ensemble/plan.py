"""How a forest is to be grown, in the grower's terms, and the rows that each of its trees gets."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from engine.arrays import BoolArray, IntArray
from engine.models.ensemble.random_keys import RandomKeys, derive_keys, random_integers, sample_key
from engine.models.tree.criterion import feature_tie_order
from engine.models.tree.settings import TreeSettings
from engine.models.tree.thresholds import coarsest_time_unit
from engine.preprocessing.dataset import Dataset


class SplitStrategy(Enum):
    """How a node's split is chosen among its drawn features."""

    BEST = auto()
    RANDOM = auto()  # one split is drawn for each feature, and the best of those is made
    TOTALLY_RANDOM = auto()  # the first split that is drawn is made


@dataclass(frozen=True, eq=False)
class ForestPlan:
    """A forest's settings, resolved against its training data."""

    data: Dataset
    n_trees: int
    tree_settings: TreeSettings
    max_features: int  # drawn at each node
    split_strategy: SplitStrategy
    sample_share: float = 1
    bootstrap: bool = False
    is_balanced: bool = False
    saved_samples: IntArray | None = None  # as `packed_samples` gave them when the forest was saved

    @property
    def growth_data(self) -> Dataset:
        """The data that the trees are grown on.

        Totally random trees get a different target for every row, so that they grow down to single rows.
        """
        if self.split_strategy is not SplitStrategy.TOTALLY_RANDOM:
            return self.data
        return self.data.with_synthetic_target("", np.arange(len(self.data), dtype=np.float64))

    @cached_property
    def tie_order(self) -> IntArray:
        """The feature indices, in the order that breaks ties between splits."""
        return np.array(feature_tie_order(self.data.schema, self.tree_settings))

    @cached_property
    def is_ordered(self) -> BoolArray:
        """A mask of the features that are split at thresholds."""
        return np.array([feature.is_ordered for feature in self.data.schema.features])

    @cached_property
    def time_units(self) -> IntArray:
        """The `coarsest_time_unit` of each feature."""
        return np.array([coarsest_time_unit(feature) for feature in self.data.schema.features])

    @property
    def draws_features(self) -> bool:
        """Whether a node tries only some of the features."""
        return self.max_features < len(self.tie_order)

    @cached_property
    def strata_rows(self) -> list[IntArray]:
        """Return the groups of rows that are sampled separately: each class if balanced, or else all."""
        if not self.is_balanced:
            return [np.arange(len(self.data))]
        return [np.flatnonzero(self.data.y == class_index) for class_index in np.unique(self.data.y)]

    @property
    def draws_per_stratum(self) -> int:
        return max(round(self.sample_share * min(map(len, self.strata_rows))), 1)

    @property
    def sample_size(self) -> int:
        return self.draws_per_stratum * len(self.strata_rows)

    @property
    def has_oob_rows(self) -> bool:
        return self.bootstrap or self.sample_size < len(self.data)

    def sample_counts(self, tree: int) -> IntArray:
        """Return how often each training row is drawn for one tree."""
        if not self.has_oob_rows:
            return np.ones(len(self.data), np.intp)
        if self.saved_samples is not None:
            return np.bincount(self.saved_samples[tree].cumsum(dtype=np.intp), minlength=len(self.data))
        keys = derive_keys(sample_key(self.data.seed, tree), np.arange(len(self.strata_rows)))
        size = self.draws_per_stratum
        drawn = [
            stratum.take(self._draw_indices(key, len(stratum), size))
            for key, stratum in zip(keys[:, None], self.strata_rows, strict=True)
        ]
        return np.bincount(np.concatenate(drawn), minlength=len(self.data))

    def packed_samples(self) -> IntArray:
        """Return trees × draws: the steps from each drawn row to the next, which are small and pack well."""
        rows = np.arange(len(self.data))
        packed = []
        for tree in range(self.n_trees):
            steps = np.diff(rows.repeat(self.sample_counts(tree)), prepend=0)
            packed.append(steps.astype(np.min_scalar_type(steps.max())))
        return np.array(packed)

    def with_saved_samples(self, packed: IntArray) -> "ForestPlan":
        """Return the plan with the samples of `packed_samples`. Raise ValueError if they do not fit it."""
        is_valid = packed.dtype.kind == "u" and packed.shape == (self.n_trees, self.sample_size)
        if not is_valid or packed.sum(axis=1, dtype=np.float64).max() >= len(self.data):
            raise ValueError("The samples do not fit the table.")
        return replace(self, saved_samples=packed)

    def _draw_indices(self, key: RandomKeys, n_rows: int, size: int) -> IntArray:
        if self.bootstrap:
            return random_integers(derive_keys(key, np.arange(size)), n_rows)
        return derive_keys(key, np.arange(n_rows)).argpartition(size - 1)[:size]
