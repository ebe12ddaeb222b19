"""How a forest is to be grown, in the grower's terms, and the rows that each of its trees gets."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from engine.arrays import Flags, Ints
from engine.features.dataset import Dataset
from engine.methods.forests.chance import Keys, below, derived, sample_key
from engine.methods.trees.scoring import tie_order
from engine.methods.trees.settings import TreeSettings


class Cutting(Enum):
    BEST = auto()
    DRAWN = auto()  # each column's cut is drawn, and the best of those is made
    BLIND = auto()  # the first cut that is drawn is made


@dataclass(frozen=True, eq=False)
class Plan:
    data: Dataset
    trees: int
    growth: TreeSettings
    columns: int  # drawn at each node
    cutting: Cutting
    sample_share: float = 1
    replaces: bool = False
    is_balanced: bool = False
    saved_samples: Ints | None = None  # as `packed_samples` gave them when the forest was saved

    @property
    def grown_on(self) -> Dataset:
        """For blind cuts every row has an answer of its own, so that growth goes on to single rows."""
        if self.cutting is not Cutting.BLIND:
            return self.data
        return self.data.answering("", np.arange(len(self.data), dtype=np.float64))

    @cached_property
    def tie_order(self) -> Ints:
        return np.array(tie_order(self.data.schema, self.growth))

    @cached_property
    def is_number(self) -> Flags:
        return np.array([feature.is_number for feature in self.data.schema.features])

    @property
    def draws_columns(self) -> bool:
        return self.columns < len(self.tie_order)

    @cached_property
    def pools(self) -> list[Ints]:
        """The rows that are drawn from apart: each class's, or all together."""
        if not self.is_balanced:
            return [np.arange(len(self.data))]
        return [np.flatnonzero(self.data.y == place) for place in np.unique(self.data.y)]

    @property
    def draws_from_a_pool(self) -> int:
        return max(round(self.sample_share * min(map(len, self.pools))), 1)

    @property
    def sample_size(self) -> int:
        return self.draws_from_a_pool * len(self.pools)

    @property
    def leaves_rows_out(self) -> bool:
        return self.replaces or self.sample_size < len(self.data)

    def sample(self, tree: int) -> Ints:
        """How often each row is drawn."""
        if not self.leaves_rows_out:
            return np.ones(len(self.data), np.intp)
        if self.saved_samples is not None:
            return np.bincount(self.saved_samples[tree].cumsum(dtype=np.intp), minlength=len(self.data))
        keys, size = (
            derived(sample_key(self.data.seed, tree), np.arange(len(self.pools))),
            self.draws_from_a_pool,
        )
        drawn = [
            pool.take(self._places(key, len(pool), size))
            for key, pool in zip(keys[:, None], self.pools, strict=True)
        ]
        return np.bincount(np.concatenate(drawn), minlength=len(self.data))

    def packed_samples(self) -> Ints:
        """Return trees × draws: the steps from each drawn row to the next, which are small and pack well."""
        rows = np.arange(len(self.data))
        packed = []
        for tree in range(self.trees):
            steps = np.diff(rows.repeat(self.sample(tree)), prepend=0)
            packed.append(steps.astype(np.min_scalar_type(steps.max())))
        return np.array(packed)

    def with_saved_samples(self, packed: Ints) -> "Plan":
        """Raises ValueError if the samples are not those of such a forest."""
        is_sound = packed.dtype.kind == "u" and packed.shape == (self.trees, self.sample_size)
        if not is_sound or packed.sum(axis=1, dtype=np.float64).max() >= len(self.data):
            raise ValueError("The samples do not fit the table.")
        return replace(self, saved_samples=packed)

    def _places(self, key: Keys, rows: int, size: int) -> Ints:
        if self.replaces:
            return below(derived(key, np.arange(size)), rows)
        return derived(key, np.arange(rows)).argpartition(size - 1)[:size]
