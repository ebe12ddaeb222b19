"""Lets the user replace the split at a node with a split or a leaf of their own."""

from dataclasses import replace

import numpy as np

from engine.errors import DataError
from engine.messages import ItemList, Message, message
from engine.models.node_choices import ManualSplit, NodeChoices, SplitAlternative
from engine.models.tree.candidates import CandidateFeature, build_manual_candidate
from engine.models.tree.grown_tree import GrownTree
from engine.models.tree.settings import TreeSettings
from engine.models.tree.settings.overrides import Override
from engine.models.tree.split import Split, midpoints
from engine.models.tree.steps.choice_blocks import split_name
from engine.models.tree.steps.feature_blocks import build_branches_table
from engine.models.tree.steps.node_calculation import NodeCalculation
from engine.models.tree.structure import NodeReason
from engine.working.conditions import describe_conditions
from engine.working.step import StepTable


class TreeNodeChoices(NodeChoices):
    """Lists the splits that one node could make, and builds the settings that force one."""

    def __init__(self, grown: GrownTree, node: int, settings: TreeSettings) -> None:
        tree = grown.tree
        self._calculation = NodeCalculation(grown, node)
        self._settings = settings
        self._leaf_override = grown.leaf_override(node)
        self.location = (
            describe_conditions(grown.path_conditions(node))
            if node
            else message("The root: all training rows")
        )
        self.score_title = self._calculation.formulas.score_title
        self.current_split = None if tree.is_leaf[node] else _to_manual_split(grown.split(node))
        self.is_manual = bool(tree.reason[node] == NodeReason.MANUAL)
        self.can_split = bool(tree.impurity[node] > 0 and self._calculation.ranking.varying_features)

    def alternatives(self) -> list[SplitAlternative]:
        calculation = self._calculation
        alternatives = []
        for index in calculation.ranking.varying_features:
            feature = calculation.grown.data.schema.features[index]
            if candidate := self._candidate(ManualSplit(feature.name)):
                split_calculation = calculation.calculate_split(candidate)
                is_two_way = not feature.is_numeric and not candidate.settings.is_multiway
                values = tuple(map(feature.format_value, candidate.values.tolist())) if is_two_way else ()
                score = calculation.formulas.score(split_calculation).value
                alternatives.append(
                    SplitAlternative(
                        _to_manual_split(split_calculation.split),
                        split_name(split_calculation.split),
                        score,
                        values,
                        feature.kind,
                    )
                )
        # Scores are rounded so that rounding error does not reorder ties.
        return sorted(alternatives, key=lambda alternative: -float(f"{alternative.score:.10g}"))

    def preview(self, split: ManualSplit) -> tuple[StepTable, float]:
        candidate = self._candidate(split)
        if candidate is None:
            if split.threshold is None:
                cure = message("Tick some of the values, but not all.")
            else:
                cure = self._describe_threshold_range(split.column)
            raise DataError(message("That would send every row here the same way."), cure)
        split_calculation = self._calculation.calculate_split(candidate)
        score = self._calculation.formulas.score(split_calculation).value
        return build_branches_table(self._calculation, split_calculation), score

    def nearest_threshold(self, column: str, threshold: float) -> float:
        data = self._calculation.grown.data
        values = self._calculation.ranking.candidate(data.schema.feature_names.index(column)).values
        if len(values) < 2 or values[0] < threshold < values[-1]:
            return threshold
        below, above = values[:2] if threshold <= values[0] else values[-2:]
        return midpoints(np.array([below]), np.array([above])).item()

    def with_split(self, split: ManualSplit) -> TreeSettings:
        return self._with_overrides(self._override(split))

    def with_leaf(self) -> TreeSettings:
        return self._with_overrides(self._leaf_override)

    def without_choice(self) -> TreeSettings:
        return self._with_overrides()

    def _with_overrides(self, *chosen: Override) -> TreeSettings:
        """Return the settings with `chosen` in place of any overrides at or below this node.

        Those further down were made for other rows, so they no longer apply.
        """
        others = (
            override
            for override in self._settings.overrides
            if not override.is_at_or_below(self._leaf_override.path)
        )
        return replace(self._settings, overrides=(*others, *chosen))

    def _override(self, split: ManualSplit) -> Override:
        return replace(
            self._leaf_override, feature=split.column, threshold=split.threshold, values=split.values
        )

    def _candidate(self, split: ManualSplit) -> CandidateFeature | None:
        return build_manual_candidate(
            self._calculation.grown.data, self._calculation.ranking.level, self._override(split)
        )

    def _describe_threshold_range(self, column: str) -> Message:
        candidate = self._calculation.ranking.candidate(
            self._calculation.grown.data.schema.feature_names.index(column)
        )
        lowest, highest = (candidate.feature.format_value(candidate.values.item(end)) for end in (0, -1))
        return message("Give a threshold between {least} and {most}.", least=lowest, most=highest)


def unused_override_notes(grown: GrownTree) -> list[Message]:
    """Return a note for each override that had no effect on the tree."""
    used = grown.applied_overrides.values()
    return [
        message(
            "The choice made by hand at {place} is set aside: the way to that node has changed, "
            "or its split no longer parts the rows there.",
            place=_describe_location(override),
        )
        for override in grown.settings.overrides
        if override not in used
    ]


def _describe_location(override: Override) -> Message:
    if not override.path:
        return message("the root")
    return message(
        "the node after {columns}",
        columns=ItemList(override.asked or override.path, separator=Message(" → ")),
    )


def _to_manual_split(split: Split) -> ManualSplit:
    return ManualSplit(
        split.feature.name, split.operand if split.is_threshold else None, split.left_categories
    )
