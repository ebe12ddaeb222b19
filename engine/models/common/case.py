"""The case in the working of a prediction, and the step that answers it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import FloatArray
from engine.data.table import Table
from engine.formatting import format_significant
from engine.messages import Message, message
from engine.models.base import Model
from engine.models.common.step_parts import CLASS_HEADING, MAX_FORMULAS, make_result
from engine.preprocessing.schema import UNSEEN_CODE
from engine.working.expr import Difference, Entry, Exp, Rank, Ratio, Reduction, Result, Vector
from engine.working.notation import function_call, text_run, variable
from engine.working.overlays import Overlay
from engine.working.step import FinalPrediction, Formula, LookupCell, Step, StepBlock, StepCell, StepTable

PROBABILITY_HEADING = message("Probability")


@dataclass(frozen=True, eq=False)
class Case:
    model: Model
    table: Table
    for_spreadsheet: bool  # the working is for a spreadsheet, where the case can change under it

    @cached_property
    def x(self) -> FloatArray:
        return self.model.data.schema.encode(self.table)[:, 0]

    def entry(self, place: int) -> Entry:
        feature, value = self.model.data.schema.features[place], float(self.x[place])
        return Entry(feature.name, value if feature.is_numeric else value + 1 if value >= 0 else np.nan)

    def unless_spreadsheet(self, *blocks: StepBlock) -> list[StepBlock]:
        """What is true of this case only."""
        return [] if self.for_spreadsheet else list(blocks)

    def missing_and_unseen_notes(self) -> list[Message]:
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
            if np.isnan(value) or (value == UNSEEN_CODE and not feature.is_numeric)
        ][:MAX_FORMULAS]

    def best_class(self, scores: Sequence[Result]) -> Result:
        return Result(
            "winner", (), Rank(Vector.from_results("scores", (), scores), 1, from_largest=True), is_count=True
        )

    def class_table(
        self, scores: Sequence[Result], *columns: tuple[StepCell, Sequence[StepCell]]
    ) -> StepTable:
        """A line for each class, with the winner's marked."""
        headings, cells = zip(*columns, strict=True)
        best = None if self.for_spreadsheet else round(self.best_class(scores).value) - 1
        return StepTable.from_rows(
            [CLASS_HEADING, *headings], list(zip(self.model.classes, *cells, strict=True)), best
        )

    def normalise_weights(self, weights: Sequence[Result]) -> list[Result]:
        total = make_result("total", (), Reduction(Vector.from_results("weights", (), weights)))
        return [
            Result(f"probability{place}", function_call("P", text_run(name)), Ratio(weight, total))
            for place, (name, weight) in enumerate(zip(self.model.classes, weights, strict=True))
        ]

    def softmax_blocks(
        self, scores: Sequence[Result], title: Message
    ) -> tuple[list[StepBlock], list[Result]]:
        """From scores that are logarithms to probabilities."""
        best = Result("best", (), Reduction(Vector.from_results("scores", (), scores), is_max=True))
        weights = [
            make_result(f"weight{place}", (variable("e"),), Exp(Difference(score, best)))
            for place, score in enumerate(scores)
        ]
        shares = self.normalise_weights(weights)
        how = message(
            "Each score less the greatest is raised to a power of e. "
            "A class’s probability is its share of those powers."
        )
        grid = self.class_table(
            scores, (title, scores), (message("Power of e"), weights), (PROBABILITY_HEADING, shares)
        )
        return [how, grid], shares

    def classification_step(
        self,
        blocks: Iterable[StepBlock],
        scores: Sequence[Result],
        figures: Sequence[Result] = (),
        marks: Sequence[Overlay] = (),
    ) -> Step:
        """`figures` are what users are shown, if not the scores."""
        answer = LookupCell("classes", self.model.classes, self.best_class(scores))
        values = np.array([score.value for score in scores])
        is_tied = np.isclose(values, values.max(), rtol=1e-9, atol=0).sum() > 1
        tie = self.unless_spreadsheet(
            message("It is a tie, which goes to the class that comes first in the table.")
        )
        return Step(
            message("The decision")
            if self.for_spreadsheet
            else message("The answer is “{label}”", label=str(answer)),
            (*blocks, *(tie if is_tied else ())),
            overlays=tuple(marks),
            final_prediction=FinalPrediction(answer, figures or scores),
        )

    def regression_step(
        self, blocks: Iterable[StepBlock], answer: Result, marks: Sequence[Overlay] = ()
    ) -> Step:
        title = message("The answer is {value}", value=format_significant(answer.value))
        return Step(
            message("The estimate") if self.for_spreadsheet else title,
            tuple(blocks),
            overlays=tuple(marks),
            final_prediction=FinalPrediction(answer),
        )


def formula_blocks(results: Sequence[Result]) -> list[StepBlock]:
    """The general form stands once."""
    return [Formula(result, with_symbols=not place) for place, result in enumerate(results[:MAX_FORMULAS])]
