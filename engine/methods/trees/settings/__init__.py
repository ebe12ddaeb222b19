"""Everything that can be set for a tree, in the order of the form."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from engine.features.schema import Task
from engine.methods.trees.settings.conventions import Conventions
from engine.methods.trees.settings.growth import GrowthSettings
from engine.methods.trees.settings.pruning import PruningSettings


@dataclass(frozen=True, kw_only=True)
class TreeSettings(Conventions, PruningSettings, GrowthSettings):
    def for_task(self, task: Task) -> Self:
        if task is Task.CLASSES:
            return self
        return replace(
            self,
            criterion="squared_error",
            cost="impurity",
            class_weights="equal",
            share_gaps=False,
            collapse_same_label=False,
            collapse_unhelpful=False,
            least_side=False,
        )

    def with_names(self, renamed: Mapping[str, str]) -> Self:
        return replace(self, overrides=tuple(override.with_names(renamed) for override in self.overrides))

    @property
    def is_multiway(self) -> bool:
        """Unless gaps are shared, a multiway tree gives them a branch and a two-way tree learns a side."""
        return self.categorical_split == "multiway"

    @property
    def is_regression(self) -> bool:
        return self.criterion == "squared_error"

    @property
    def by_entropy(self) -> bool:
        return self.criterion in ("gain", "gain_ratio")

    @property
    def by_ratio(self) -> bool:
        return self.criterion == "gain_ratio"

    @property
    def cuts_by_ratio(self) -> bool:
        return self.by_ratio and self.threshold_by == "criterion"

    @property
    def charges_for_cuts(self) -> bool:
        return self.by_entropy and self.threshold_penalty

    @property
    def limits_branches(self) -> bool:
        return self.min_samples_leaf > 1 or self.least_side

    @property
    def tries_every_cut(self) -> bool:
        """Whether a threshold between two rows of one class can win, or must at least be counted."""
        return self.cuts_by_ratio or self.charges_for_cuts or self.limits_branches

    @property
    def needs_average_gain(self) -> bool:
        return self.by_ratio and self.average_gain
