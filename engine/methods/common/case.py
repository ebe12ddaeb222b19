"""The case in the working of a prediction, and the step that answers it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.digits import brief
from engine.features.schema import UNSEEN
from engine.messages import Message, message
from engine.methods.common.sums import CLASS, MOST_FORMULAS, figure
from engine.methods.model import Model
from engine.table.table import Table
from engine.working.expr import Difference, Entry, Exp, Over, Rank, Ratio, Result, Vector
from engine.working.marks import Mark
from engine.working.notation import call, variable, words
from engine.working.step import Block, Cell, Formula, Grid, Named, Step, Verdict

PROBABILITY = message("Probability")


@dataclass(frozen=True, eq=False)
class Case:
    model: Model
    table: Table
    is_live: bool  # the working is for a spreadsheet, where the case can change under it

    @cached_property
    def x(self) -> Floats:
        return self.model.data.schema.encode(self.table)[:, 0]

    def entry(self, place: int) -> Entry:
        feature, value = self.model.data.schema.features[place], float(self.x[place])
        return Entry(feature.name, value if feature.is_number else value + 1 if value >= 0 else np.nan)

    def aside(self, *blocks: Block) -> list[Block]:
        """What is true of this case only."""
        return [] if self.is_live else list(blocks)

    def oddities(self) -> list[Message]:
        """What is blank or new in it."""
        features = self.model.data.schema.features
        return [
            message("“{column}” is blank.", column=feature.name)
            if np.isnan(value)
            else message(
                "“{column}” is {value}, which no training row had.",
                column=feature.name,
                value=self.table.column(feature.name).text(0),
            )
            for feature, value in zip(features, self.x, strict=True)
            if np.isnan(value) or (value == UNSEEN and not feature.is_number)
        ][:MOST_FORMULAS]

    def winner(self, scores: Sequence[Result]) -> Result:
        return Result(
            "winner", (), Rank(Vector.of("scores", (), scores), 1, from_largest=True), is_count=True
        )

    def class_table(self, scores: Sequence[Result], *columns: tuple[Cell, Sequence[Cell]]) -> Grid:
        """A line for each class, with the winner's marked."""
        headings, cells = zip(*columns, strict=True)
        best = None if self.is_live else round(self.winner(scores).value) - 1
        return Grid.of([CLASS, *headings], list(zip(self.model.classes, *cells, strict=True)), best)

    def shares(self, weights: Sequence[Result]) -> list[Result]:
        total = figure("total", (), Over(Vector.of("weights", (), weights)))
        return [
            Result(f"probability{place}", call("P", words(name)), Ratio(weight, total))
            for place, (name, weight) in enumerate(zip(self.model.classes, weights, strict=True))
        ]

    def softmax(self, scores: Sequence[Result], title: Message) -> tuple[list[Block], list[Result]]:
        """From scores that are logarithms to probabilities."""
        best = Result("best", (), Over(Vector.of("scores", (), scores), is_largest=True))
        weights = [
            figure(f"weight{place}", (variable("e"),), Exp(Difference(score, best)))
            for place, score in enumerate(scores)
        ]
        shares = self.shares(weights)
        how = message(
            "Each score less the greatest is raised to a power of e. "
            "A class’s probability is its share of those powers."
        )
        grid = self.class_table(
            scores, (title, scores), (message("Power of e"), weights), (PROBABILITY, shares)
        )
        return [how, grid], shares

    def conclusion(
        self,
        blocks: Iterable[Block],
        scores: Sequence[Result],
        figures: Sequence[Result] = (),
        marks: Sequence[Mark] = (),
    ) -> Step:
        """`figures` are what users are shown, if not the scores."""
        answer = Named("classes", self.model.classes, self.winner(scores))
        values = np.array([score.value for score in scores])
        is_tied = np.isclose(values, values.max(), rtol=1e-9, atol=0).sum() > 1
        tie = self.aside(message("It is a tie, which goes to the class that comes first in the table."))
        return Step(
            message("The decision")
            if self.is_live
            else message("The answer is “{label}”", label=str(answer)),
            (*blocks, *(tie if is_tied else ())),
            marks=tuple(marks),
            verdict=Verdict(answer, figures or scores),
        )

    def estimation(self, blocks: Iterable[Block], answer: Result, marks: Sequence[Mark] = ()) -> Step:
        title = message("The answer is {value}", value=brief(answer.value))
        return Step(
            message("The estimate") if self.is_live else title,
            tuple(blocks),
            marks=tuple(marks),
            verdict=Verdict(answer),
        )


def formulas(results: Sequence[Result]) -> list[Block]:
    """The general form stands once."""
    return [Formula(result, with_symbols=not place) for place, result in enumerate(results[:MOST_FORMULAS])]
