"""How the columns at one node compare."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from engine.arrays import FloatArray
from engine.models.tree.candidates import CandidateFeature, build_candidate, build_manual_candidate
from engine.models.tree.criterion import (
    TIE_TOLERANCE,
    argmax_with_tolerance,
    feature_tie_order,
    find_averaged_features,
    mask_below_average_gain,
)
from engine.models.tree.grown_tree import GrownTree
from engine.models.tree.node_samples import NodeSamples
from engine.models.tree.search.level import TreeLevel


@dataclass(frozen=True, eq=False)
class SplitRanking:
    """Each candidate is worked out when first needed."""

    grown: GrownTree
    node: int
    _known: dict[int, CandidateFeature] = field(default_factory=dict)

    @cached_property
    def samples(self) -> NodeSamples:
        return self.grown.samples_at(self.node)

    @cached_property
    def level(self) -> TreeLevel:
        return TreeLevel.from_samples(self.grown.data, self.grown.criterion, self.samples.moved_to(0), 1)

    @cached_property
    def varying_features(self) -> list[int]:
        """The inputs that take more than one value here, a gap counting as a value."""
        lines = (line[self.samples.rows] for line in self.grown.data.x)
        return [place for place, values in enumerate(lines) if _varies(values)]

    @cached_property
    def drawn_features(self) -> list[int]:
        """The inputs that have a chance here, in tie order."""
        grown, drawn = self.grown, []
        if grown.random_draws is None:
            return feature_tie_order(grown.data.schema, grown.settings)
        for more in grown.random_draws.feature_rounds(self.node):
            drawn += more
            if len(set(drawn) & set(self.varying_features)) >= grown.tree.n_candidates[self.node]:
                break
        return drawn

    @cached_property
    def tried_features(self) -> list[int]:
        """The inputs that are tried."""
        if (lots := self.grown.random_draws) and lots.draws_features:
            return [place for place in self.drawn_features if place in self.varying_features]
        if self.grown.settings.reuse_numbers:
            return self.varying_features
        tree, features = self.grown.tree, self.grown.data.schema.features
        asked = set(tree.feature[tree.path_to(self.node)[:-1]].tolist())
        return [
            place for place in self.varying_features if not (place in asked and features[place].is_numeric)
        ]

    def candidate(self, place: int) -> CandidateFeature:
        if place not in self._known:
            data, lots = self.grown.data, self.grown.random_draws
            cut = lots.drawn_split(self.node, place, data.x[place, self.samples.rows]) if lots else None
            self._known[place] = build_candidate(data, self.level, place, cut).apply_limits()
        return self._known[place]

    @cached_property
    def manual_candidate(self) -> CandidateFeature | None:
        override = self.grown.applied_overrides.get(self.node)
        return build_manual_candidate(self.grown.data, self.level, override) if override else None

    @cached_property
    def valid_candidates(self) -> list[CandidateFeature]:
        """The columns that have a split to offer, in tie order."""
        candidates = (self.candidate(place) for place in self.drawn_features if place in self.tried_features)
        return [candidate for candidate in candidates if candidate.has_valid_split]

    @cached_property
    def averaged_candidates(self) -> list[CandidateFeature]:
        is_averaged = find_averaged_features(self.grown.data)
        return [candidate for candidate in self.valid_candidates if is_averaged[candidate.feature_index]]

    @cached_property
    def eligible_candidates(self) -> list[CandidateFeature]:
        """The columns that compete."""
        if not self.grown.settings.needs_average_gain or not self.valid_candidates:
            return self.valid_candidates
        gains = np.array([[candidate.gains[candidate.best_option]] for candidate in self.valid_candidates])
        kept = mask_below_average_gain(
            gains,
            gains,
            np.array([candidate in self.averaged_candidates for candidate in self.valid_candidates]),
        )
        return [
            candidate
            for candidate, (gain,) in zip(self.valid_candidates, kept, strict=True)
            if gain > -np.inf
        ]

    @cached_property
    def ranked_candidates(self) -> list[CandidateFeature]:
        waiting = list(self.eligible_candidates)
        scores = np.array([candidate.scores[candidate.best_option] for candidate in waiting])
        ranking = []
        while waiting:
            best = int(argmax_with_tolerance(scores))
            ranking.append(waiting.pop(best))
            scores = np.delete(scores, best)
        return ranking

    @cached_property
    def ties(self) -> list[tuple[CandidateFeature, int]]:
        """The winner, then every option that is as good."""
        winner = self.ranked_candidates[0]
        bar = winner.scores[winner.best_option] - TIE_TOLERANCE
        return [
            (candidate, option)
            for candidate in self.eligible_candidates
            if candidate.scores[candidate.best_option] >= bar
            for option in candidate.tied_options[candidate.scores[candidate.tied_options] >= bar].tolist()
        ]


def _varies(values: FloatArray) -> bool:
    return bool((values != values[0]).any() and not np.isnan(values).all())
