"""The user's own choice at a node of a tree."""

from dataclasses import replace

import numpy as np

from engine.errors import DataError
from engine.messages import Listing, Message, message
from engine.methods.choices import Alternative, NodeChoices, Wish
from engine.methods.trees.candidates import Candidate, chosen_by_hand
from engine.methods.trees.grown import GrownTree
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.settings.overrides import Override
from engine.methods.trees.split import Split, midpoints
from engine.methods.trees.steps.choice_blocks import split_name
from engine.methods.trees.steps.column_blocks import branches_grid
from engine.methods.trees.steps.node_sums import NodeSums
from engine.methods.trees.tree import Reason
from engine.table.column import Kind
from engine.working.conditions import all_of
from engine.working.step import Grid


class TreeChoices(NodeChoices):
    def __init__(self, grown: GrownTree, node: int, settings: TreeSettings) -> None:
        tree = grown.tree
        self._sums, self._settings, self._leaf = NodeSums(grown, node), settings, grown.leaf_at(node)
        self.place = all_of(grown.conditions(node)) if node else message("The root: all training rows")
        self.score_title = self._sums.formulas.score_title
        self.current = None if tree.is_leaf[node] else _wish_for(grown.split(node))
        self.is_by_hand = bool(tree.reason[node] == Reason.CHOSEN_BY_HAND)
        self.can_split = bool(tree.impurity[node] > 0 and self._sums.contest.varying)

    def alternatives(self) -> list[Alternative]:
        sums, found = self._sums, []
        for place in sums.contest.varying:
            feature = sums.grown.data.schema.features[place]
            if candidate := self._candidate(Wish(feature.name)):
                trial = sums.trial(candidate)
                may_part = not feature.is_number and not candidate.settings.is_multiway
                values = tuple(map(feature.text, candidate.values.tolist())) if may_part else ()
                score = sums.formulas.score(trial).value
                found.append(
                    Alternative(
                        _wish_for(trial.split),
                        split_name(trial.split),
                        score,
                        values,
                        feature.is_number,
                        feature.kind is Kind.DATE,
                    )
                )
        return sorted(found, key=lambda alternative: -float(f"{alternative.score:.10g}"))

    def preview(self, wish: Wish) -> tuple[Grid, float]:
        if (candidate := self._candidate(wish)) is None:
            raise DataError(
                message("That would send every row here the same way."),
                message("Tick some of the values, but not all.")
                if wish.threshold is None
                else self._range_of(wish.column),
            )
        trial = self._sums.trial(candidate)
        return branches_grid(self._sums, trial), self._sums.formulas.score(trial).value

    def nearest_threshold(self, column: str, threshold: float) -> float:
        data = self._sums.grown.data
        values = self._sums.contest.candidate(data.schema.names.index(column)).values
        if len(values) < 2 or values[0] < threshold < values[-1]:
            return threshold
        below, above = values[:2] if threshold <= values[0] else values[-2:]
        return midpoints(np.array([below]), np.array([above])).item()

    def with_split(self, wish: Wish) -> TreeSettings:
        return self._with(self._override(wish))

    def with_leaf(self) -> TreeSettings:
        return self._with(self._leaf)

    def without_choice(self) -> TreeSettings:
        return self._with()

    def _with(self, *chosen: Override) -> TreeSettings:
        """Choices further down were made for other rows, so they go too."""
        others = (override for override in self._settings.overrides if not override.follows(self._leaf.path))
        return replace(self._settings, overrides=(*others, *chosen))

    def _override(self, wish: Wish) -> Override:
        return replace(self._leaf, feature=wish.column, threshold=wish.threshold, values=wish.values)

    def _candidate(self, wish: Wish) -> Candidate | None:
        return chosen_by_hand(self._sums.grown.data, self._sums.contest.level, self._override(wish))

    def _range_of(self, column: str) -> Message:
        candidate = self._sums.contest.candidate(self._sums.grown.data.schema.names.index(column))
        least, most = (candidate.feature.text(candidate.values.item(end)) for end in (0, -1))
        return message("Give a threshold between {least} and {most}.", least=least, most=most)


def set_aside_notes(grown: GrownTree) -> list[Message]:
    used = grown.overrides.values()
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
        "the node after {columns}", columns=Listing(override.asked or override.path, separator=Message(" → "))
    )


def _wish_for(split: Split) -> Wish:
    return Wish(split.feature.name, split.operand if split.is_threshold else None, split.first_values)
