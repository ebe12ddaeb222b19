"""Everything that can be set for a tree."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from engine.models.tree.settings.conventions import ConventionSettings
from engine.models.tree.settings.growth import GrowthSettings
from engine.models.tree.settings.pruning import PruningSettings
from engine.preprocessing.schema import Task


@dataclass(frozen=True, kw_only=True)
class TreeSettings(ConventionSettings, PruningSettings, GrowthSettings):
    """All the settings of a tree, in the order of the form."""

    def for_task(self, task: Task) -> Self:
        """Return the settings as training uses them: regression replaces those that need classes."""
        if task is Task.CLASSIFICATION:
            return self
        return replace(
            self,
            criterion="squared_error",
            cost="impurity",
            class_weights="equal",
            leaf_smoothing=0.0,
            share_gaps=False,
            collapse_same_label=False,
            collapse_unhelpful=False,
            least_side=False,
        )

    def with_renamed_columns(self, renamed: Mapping[str, str]) -> Self:
        return replace(
            self, overrides=tuple(override.with_renamed_columns(renamed) for override in self.overrides)
        )

    @property
    def is_multiway(self) -> bool:
        """Return whether each category gets a branch.

        Unless missing values are shared, a multiway tree gives them a branch and a two-way tree learns a side
        for them.
        """
        return self.categorical_split == "multiway"

    @property
    def is_regression(self) -> bool:
        return self.criterion == "squared_error"

    @property
    def uses_entropy(self) -> bool:
        return self.criterion in ("gain", "gain_ratio")

    @property
    def uses_gain_ratio(self) -> bool:
        return self.criterion == "gain_ratio"

    @property
    def picks_thresholds_by_ratio(self) -> bool:
        return self.uses_gain_ratio and self.threshold_by == "criterion"

    @property
    def has_threshold_penalty(self) -> bool:
        return self.uses_entropy and self.threshold_penalty

    @property
    def limits_branch_size(self) -> bool:
        return self.min_samples_leaf > 1 or self.least_side

    @property
    def tries_every_threshold(self) -> bool:
        """Return whether a threshold between two rows of one class can win, or must at least be counted."""
        rules_out_some = self.limits_branch_size or self.value_tolerance > 0
        return self.picks_thresholds_by_ratio or self.has_threshold_penalty or rules_out_some

    @property
    def needs_average_gain(self) -> bool:
        return self.uses_gain_ratio and self.average_gain
