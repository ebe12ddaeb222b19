"""How the columns at one node compare."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.methods.trees.candidates import Candidate, candidate_of, chosen_by_hand
from engine.methods.trees.flow import Flow
from engine.methods.trees.grown import GrownTree
from engine.methods.trees.scoring import TIE, competing, counts_in_average, first_best, tie_order
from engine.methods.trees.search.level import Level


@dataclass(frozen=True, eq=False)
class Contest:
    """Each candidate is worked out when first needed."""

    grown: GrownTree
    node: int
    _known: dict[int, Candidate] = field(default_factory=dict)

    @cached_property
    def flow(self) -> Flow:
        return self.grown.flow(self.node)

    @cached_property
    def level(self) -> Level:
        return Level.of(self.grown.data, self.grown.measure, self.flow.at(0), 1)

    @cached_property
    def varying(self) -> list[int]:
        """The inputs that take more than one value here, a gap counting as a value."""
        lines = (line[self.flow.rows] for line in self.grown.data.x)
        return [place for place, values in enumerate(lines) if _varies(values)]

    @cached_property
    def drawn(self) -> list[int]:
        """The inputs that have a chance here, in tie order."""
        grown, drawn = self.grown, []
        if grown.lots is None:
            return tie_order(grown.data.schema, grown.settings)
        for more in grown.lots.rounds(self.node):
            drawn += more
            if len(set(drawn) & set(self.varying)) >= grown.tree.candidates[self.node]:
                break
        return drawn

    @cached_property
    def places(self) -> list[int]:
        """The inputs that are tried."""
        if (lots := self.grown.lots) and lots.draws_columns:
            return [place for place in self.drawn if place in self.varying]
        if self.grown.settings.reuse_numbers:
            return self.varying
        tree, features = self.grown.tree, self.grown.data.schema.features
        asked = set(tree.feature[tree.path_to(self.node)[:-1]].tolist())
        return [place for place in self.varying if not (place in asked and features[place].is_number)]

    def candidate(self, place: int) -> Candidate:
        if place not in self._known:
            data, lots = self.grown.data, self.grown.lots
            cut = lots.cut(self.node, place, data.x[place, self.flow.rows]) if lots else None
            self._known[place] = candidate_of(data, self.level, place, cut).within_limits()
        return self._known[place]

    @cached_property
    def by_hand(self) -> Candidate | None:
        override = self.grown.overrides.get(self.node)
        return chosen_by_hand(self.grown.data, self.level, override) if override else None

    @cached_property
    def offered(self) -> list[Candidate]:
        """The columns that have a split to offer, in tie order."""
        candidates = (self.candidate(place) for place in self.drawn if place in self.places)
        return [candidate for candidate in candidates if candidate.is_offered]

    @cached_property
    def averaged(self) -> list[Candidate]:
        is_averaged = counts_in_average(self.grown.data)
        return [candidate for candidate in self.offered if is_averaged[candidate.place]]

    @cached_property
    def in_tie_order(self) -> list[Candidate]:
        """The columns that compete."""
        if not self.grown.settings.needs_average_gain or not self.offered:
            return self.offered
        gains = np.array([[candidate.gains[candidate.best]] for candidate in self.offered])
        kept = competing(gains, gains, np.array([candidate in self.averaged for candidate in self.offered]))
        return [candidate for candidate, (gain,) in zip(self.offered, kept, strict=True) if gain > -np.inf]

    @cached_property
    def ranking(self) -> list[Candidate]:
        waiting = list(self.in_tie_order)
        scores = np.array([candidate.scores[candidate.best] for candidate in waiting])
        ranking = []
        while waiting:
            best = int(first_best(scores))
            ranking.append(waiting.pop(best))
            scores = np.delete(scores, best)
        return ranking

    @cached_property
    def ties(self) -> list[tuple[Candidate, int]]:
        """The winner, then every option that is as good."""
        winner = self.ranking[0]
        bar = winner.scores[winner.best] - TIE
        return [
            (candidate, option)
            for candidate in self.in_tie_order
            if candidate.scores[candidate.best] >= bar
            for option in candidate.equal_best[candidate.scores[candidate.equal_best] >= bar].tolist()
        ]


def _varies(values: Floats) -> bool:
    return bool((values != values[0]).any() and not np.isnan(values).all())
