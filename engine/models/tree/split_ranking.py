"""Repeats the comparison of the features at one node, for the working."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.arrays import FloatArray
from engine.models.tree.candidates import CandidateFeature, build_candidate, build_manual_candidate
from engine.models.tree.criterion import (
    SCORE_TOLERANCE,
    argmax_with_tolerance,
    feature_tie_order,
    find_averaged_features,
    mask_below_average_gain,
)
from engine.models.tree.grown_tree import GrownTree
from engine.models.tree.node_samples import NodeSamples
from engine.models.tree.search.level import TreeLevel
from engine.models.tree.settings.overrides import Override


@dataclass(frozen=True, eq=False)
class SplitRanking:
    """Ranks the candidate splits at a node. Each candidate is computed when it is first needed."""

    grown: GrownTree
    node: int
    _candidates: dict[int, CandidateFeature] = field(default_factory=dict)

    @cached_property
    def samples(self) -> NodeSamples:
        return self.grown.samples_at(self.node)

    @cached_property
    def level(self) -> TreeLevel:
        return TreeLevel.from_samples(self.grown.data, self.grown.criterion, self.samples.moved_to(0), 1)

    @cached_property
    def varying_features(self) -> list[int]:
        """Return the indices of the features with more than one value here. Missing counts as a value."""
        columns = (column[self.samples.rows] for column in self.grown.data.x)
        return [index for index, values in enumerate(columns) if _varies(values)]

    @cached_property
    def drawn_features(self) -> list[int]:
        """Return the indices of the features drawn for this node, in tie order. A single tree draws all."""
        grown = self.grown
        drawn = []
        if grown.random_draws is None:
            return feature_tie_order(grown.data.schema, grown.settings)
        for drawn_in_round in grown.random_draws.feature_rounds(self.node):
            drawn += drawn_in_round
            if len(set(drawn) & set(self.varying_features)) >= grown.tree.n_candidates[self.node]:
                break
        return drawn

    @cached_property
    def tried_features(self) -> list[int]:
        """Return the indices of the features whose splits are scored."""
        draws = self.grown.random_draws
        if draws and draws.draws_features:
            return [index for index in self.drawn_features if index in self.varying_features]
        if self.grown.settings.reuse_numbers:
            return self.varying_features
        tree = self.grown.tree
        features = self.grown.data.schema.features
        used_above = set(tree.feature[tree.path_to(self.node)[:-1]].tolist())
        return [
            index
            for index in self.varying_features
            if not (index in used_above and features[index].is_numeric)
        ]

    def candidate(self, index: int) -> CandidateFeature:
        """Return the options of the feature at `index`, within the limits on branch size."""
        if index not in self._candidates:
            data = self.grown.data
            draws = self.grown.random_draws
            drawn_split = (
                draws.drawn_split(self.node, index, data.x[index, self.samples.rows]) if draws else None
            )
            candidate = build_candidate(data, self.level, index, drawn_split).apply_limits()
            self._candidates[index] = self._with_reachable_codes(candidate)
        return self._candidates[index]

    @cached_property
    def manual_candidate(self) -> CandidateFeature | None:
        """Return the options of the split that the user chose here, if there is one."""
        override = self.grown.applied_overrides.get(self.node)
        return self.candidate_for(override) if override else None

    def candidate_for(self, override: Override) -> CandidateFeature | None:
        """Return the options that `override` allows, or None if it cannot split the node's rows."""
        candidate = build_manual_candidate(self.grown.data, self.level, override)
        return self._with_reachable_codes(candidate) if candidate else None

    def _with_reachable_codes(self, candidate: CandidateFeature) -> CandidateFeature:
        codes = self.grown.tree.reachable_codes(self.node, candidate.feature_index, self.grown.data.schema)
        return replace(candidate, reachable_codes=codes)

    @cached_property
    def valid_candidates(self) -> list[CandidateFeature]:
        """Return the candidates that have a valid split, in tie order."""
        candidates = (self.candidate(index) for index in self.drawn_features if index in self.tried_features)
        return [candidate for candidate in candidates if candidate.has_valid_split]

    @cached_property
    def averaged_candidates(self) -> list[CandidateFeature]:
        """Return the valid candidates that count towards the average gain."""
        is_averaged = find_averaged_features(self.grown.data)
        return [candidate for candidate in self.valid_candidates if is_averaged[candidate.feature_index]]

    @cached_property
    def eligible_candidates(self) -> list[CandidateFeature]:
        """Return the valid candidates that compete, which may require at least the average gain."""
        if not self.grown.settings.needs_average_gain or not self.valid_candidates:
            return self.valid_candidates
        gains = np.array([[candidate.gains[candidate.best_option]] for candidate in self.valid_candidates])
        is_averaged = np.array([candidate in self.averaged_candidates for candidate in self.valid_candidates])
        kept = mask_below_average_gain(gains, gains, is_averaged)
        return [
            candidate
            for candidate, (gain,) in zip(self.valid_candidates, kept, strict=True)
            if gain > -np.inf
        ]

    @cached_property
    def ranked_candidates(self) -> list[CandidateFeature]:
        """Return the eligible candidates, best first."""
        remaining = list(self.eligible_candidates)
        scores = np.array([candidate.scores[candidate.best_option] for candidate in remaining])
        ranking = []
        while remaining:
            best = int(argmax_with_tolerance(scores))
            ranking.append(remaining.pop(best))
            scores = np.delete(scores, best)
        return ranking

    @cached_property
    def ties(self) -> list[tuple[CandidateFeature, int]]:
        """Return the winning candidate and option, followed by every pair that scores as well."""
        winner = self.ranked_candidates[0]
        min_score = winner.scores[winner.best_option] - SCORE_TOLERANCE
        return [
            (candidate, option)
            for candidate in self.eligible_candidates
            if candidate.scores[candidate.best_option] >= min_score
            for option in candidate.tied_options[
                candidate.scores[candidate.tied_options] >= min_score
            ].tolist()
        ]


def _varies(values: FloatArray) -> bool:
    return bool((values != values[0]).any() and not np.isnan(values).all())
