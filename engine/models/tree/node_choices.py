"""The user's own choice at a node of a tree."""

from dataclasses import replace

import numpy as np

from engine.data.column import ColumnKind
from engine.errors import DataError
from engine.messages import ItemList, Message, message
from engine.models.node_choices import ManualSplit, NodeChoices, SplitAlternative
from engine.models.tree.candidates import CandidateFeature, build_manual_candidate
from engine.models.tree.grown_tree import GrownTree
from engine.models.tree.settings import TreeSettings
from engine.models.tree.settings.overrides import Override
from engine.models.tree.split import Split, midpoints
from engine.models.tree.steps.choice_blocks import split_name
from engine.models.tree.steps.feature_blocks import branches_grid
from engine.models.tree.steps.node_calculation import NodeCalculation
from engine.models.tree.structure import NodeReason
from engine.working.conditions import describe_conditions
from engine.working.step import StepTable


class TreeNodeChoices(NodeChoices):
    def __init__(self, grown: GrownTree, node: int, settings: TreeSettings) -> None:
        tree = grown.tree
        self._sums, self._settings, self._leaf = (
            NodeCalculation(grown, node),
            settings,
            grown.leaf_override(node),
        )
        self.location = (
            describe_conditions(grown.path_conditions(node))
            if node
            else message("The root: all training rows")
        )
        self.score_title = self._sums.formulas.score_title
        self.current_split = None if tree.is_leaf[node] else _wish_for(grown.split(node))
        self.is_manual = bool(tree.reason[node] == NodeReason.MANUAL)
        self.can_split = bool(tree.impurity[node] > 0 and self._sums.ranking.varying_features)

    def alternatives(self) -> list[SplitAlternative]:
        sums, found = self._sums, []
        for place in sums.ranking.varying_features:
            feature = sums.grown.data.schema.features[place]
            if candidate := self._candidate(ManualSplit(feature.name)):
                trial = sums.calculate_split(candidate)
                may_part = not feature.is_numeric and not candidate.settings.is_multiway
                values = tuple(map(feature.format_value, candidate.values.tolist())) if may_part else ()
                score = sums.formulas.score(trial).value
                found.append(
                    SplitAlternative(
                        _wish_for(trial.split),
                        split_name(trial.split),
                        score,
                        values,
                        feature.is_numeric,
                        feature.kind is ColumnKind.DATE,
                    )
                )
        return sorted(found, key=lambda alternative: -float(f"{alternative.score:.10g}"))

    def preview(self, wish: ManualSplit) -> tuple[StepTable, float]:
        if (candidate := self._candidate(wish)) is None:
            raise DataError(
                message("That would send every row here the same way."),
                message("Tick some of the values, but not all.")
                if wish.threshold is None
                else self._range_of(wish.column),
            )
        trial = self._sums.calculate_split(candidate)
        return branches_grid(self._sums, trial), self._sums.formulas.score(trial).value

    def nearest_threshold(self, column: str, threshold: float) -> float:
        data = self._sums.grown.data
        values = self._sums.ranking.candidate(data.schema.feature_names.index(column)).values
        if len(values) < 2 or values[0] < threshold < values[-1]:
            return threshold
        below, above = values[:2] if threshold <= values[0] else values[-2:]
        return midpoints(np.array([below]), np.array([above])).item()

    def with_split(self, wish: ManualSplit) -> TreeSettings:
        return self._with(self._override(wish))

    def with_leaf(self) -> TreeSettings:
        return self._with(self._leaf)

    def without_choice(self) -> TreeSettings:
        return self._with()

    def _with(self, *chosen: Override) -> TreeSettings:
        """Choices further down were made for other rows, so they go too."""
        others = (
            override for override in self._settings.overrides if not override.is_at_or_below(self._leaf.path)
        )
        return replace(self._settings, overrides=(*others, *chosen))

    def _override(self, wish: ManualSplit) -> Override:
        return replace(self._leaf, feature=wish.column, threshold=wish.threshold, values=wish.values)

    def _candidate(self, wish: ManualSplit) -> CandidateFeature | None:
        return build_manual_candidate(self._sums.grown.data, self._sums.ranking.level, self._override(wish))

    def _range_of(self, column: str) -> Message:
        candidate = self._sums.ranking.candidate(self._sums.grown.data.schema.feature_names.index(column))
        least, most = (candidate.feature.format_value(candidate.values.item(end)) for end in (0, -1))
        return message("Give a threshold between {least} and {most}.", least=least, most=most)


def unused_override_notes(grown: GrownTree) -> list[Message]:
    used = grown.applied_overrides.values()
    return [
        message(
            "The choice made by hand at {place} is set aside: the way to that node has changed, "
            "or its split no longer parts the rows there.",
            place=_place_of(override),
        )
        for override in grown.settings.overrides
        if override not in used
    ]


def _place_of(override: Override) -> Message:
    if not override.path:
        return message("the root")
    return message(
        "the node after {columns}",
        columns=ItemList(override.asked or override.path, separator=Message(" → ")),
    )


def _wish_for(split: Split) -> ManualSplit:
    return ManualSplit(
        split.feature.name, split.operand if split.is_threshold else None, split.left_categories
    )
