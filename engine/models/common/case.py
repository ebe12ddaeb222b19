"""The case in the working of a prediction, and the step that concludes that working."""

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
from engine.working.expr import Difference, Entry, Exp, Rank, Ratio, Reduction, Result, Vector
from engine.working.notation import function_call, text_run, variable
from engine.working.overlays import Overlay
from engine.working.step import FinalPrediction, Formula, LookupCell, Step, StepBlock, StepCell, StepTable

PROBABILITY_HEADING = message("Probability")


@dataclass(frozen=True, eq=False)
class Case:
    """One row whose prediction is being explained, with helpers that build the steps."""

    model: Model
    table: Table
    for_spreadsheet: bool  # the working is for a spreadsheet, where the case can change under it

    @cached_property
    def x(self) -> FloatArray:
        """The encoded value of each feature."""
        return self.model.data.schema.encode(self.table)[:, 0]

    def entry(self, feature_index: int) -> Entry:
        """Return one value as a term of a formula. A category counts from 1, and is NaN if unknown."""
        feature = self.model.data.schema.features[feature_index]
        value = float(self.x[feature_index])
        if feature.is_numeric:
            return Entry(feature.name, value)
        return Entry(feature.name, value + 1 if value >= 0 else np.nan)

    def unless_spreadsheet(self, *blocks: StepBlock) -> list[StepBlock]:
        """Return blocks that hold for this case only, or none in a spreadsheet, where the case can change."""
        return [] if self.for_spreadsheet else list(blocks)

    def missing_and_unseen_notes(self) -> list[Message]:
        """Return a note for each missing value or unseen category, up to `MAX_FORMULAS` notes."""
        notes = []
        for feature, value in zip(self.model.data.schema.features, self.x, strict=True):
            if np.isnan(value):
                notes.append(message("“{column}” is blank.", column=feature.name))
            elif feature.is_unseen(value):
                text = self.table.column(feature.name).text(0)
                notes.append(
                    message(
                        "“{column}” is {value}, which no training row had.", column=feature.name, value=text
                    )
                )
        return notes[:MAX_FORMULAS]

    def best_class(self, scores: Sequence[Result]) -> Result:
        """Return the position of the class with the highest score, counting from 1."""
        position = Rank(Vector.from_results("scores", (), scores), 1, from_largest=True)
        return Result("winner", (), position, is_count=True)

    def class_table(
        self, scores: Sequence[Result], *columns: tuple[StepCell, Sequence[StepCell]]
    ) -> StepTable:
        """Return a table with a row for each class and the winner marked. A column is (heading, cells)."""
        headings, cells = zip(*columns, strict=True)
        best = None if self.for_spreadsheet else round(self.best_class(scores).value) - 1
        return StepTable.from_rows(
            [CLASS_HEADING, *headings], list(zip(self.model.classes, *cells, strict=True)), best
        )

    def normalise_weights(self, weights: Sequence[Result]) -> list[Result]:
        """Return each class's probability, as its weight over the sum of all the weights."""
        total = make_result("total", (), Reduction(Vector.from_results("weights", (), weights)))
        return [
            Result(f"probability{class_index}", function_call("P", text_run(name)), Ratio(weight, total))
            for class_index, (name, weight) in enumerate(zip(self.model.classes, weights, strict=True))
        ]

    def softmax_blocks(
        self, scores: Sequence[Result], title: Message
    ) -> tuple[list[StepBlock], list[Result]]:
        """Return the blocks that turn log scores into probabilities, and those probabilities."""
        best = Result("best", (), Reduction(Vector.from_results("scores", (), scores), is_max=True))
        weights = [
            make_result(f"weight{class_index}", (variable("e"),), Exp(Difference(score, best)))
            for class_index, score in enumerate(scores)
        ]
        probabilities = self.normalise_weights(weights)
        explanation = message(
            "Each score less the greatest is raised to a power of e. "
            "A class’s probability is its share of those powers."
        )
        table = self.class_table(
            scores, (title, scores), (message("Power of e"), weights), (PROBABILITY_HEADING, probabilities)
        )
        return [explanation, table], probabilities

    def classification_step(
        self,
        blocks: Iterable[StepBlock],
        scores: Sequence[Result],
        shown_scores: Sequence[Result] = (),
        overlays: Sequence[Overlay] = (),
    ) -> Step:
        """Return the final step, which names the class with the highest score.

        `shown_scores` are what users see, where that differs from `scores`.
        """
        prediction = LookupCell("classes", self.model.classes, self.best_class(scores))
        values = np.array([score.value for score in scores])
        is_tied = np.isclose(values, values.max(), rtol=1e-9, atol=0).sum() > 1
        if is_tied and not self.for_spreadsheet:
            tie_rule = message("It is a tie, which goes to the class that comes first in the table.")
            if self.model.data.target.listed_categories:
                tie_rule = message("It is a tie, which goes to the class that comes first in their order.")
            blocks = (*blocks, tie_rule)
        if self.for_spreadsheet:
            title = message("The decision")
        else:
            title = message("The answer is “{label}”", label=str(prediction))
        return Step(
            title,
            tuple(blocks),
            overlays=tuple(overlays),
            final_prediction=FinalPrediction(prediction, shown_scores or scores),
        )

    def regression_step(
        self, blocks: Iterable[StepBlock], prediction: Result, overlays: Sequence[Overlay] = ()
    ) -> Step:
        """Return the final step, which gives the predicted number."""
        title = message("The answer is {value}", value=format_significant(prediction.value))
        return Step(
            message("The estimate") if self.for_spreadsheet else title,
            tuple(blocks),
            overlays=tuple(overlays),
            final_prediction=FinalPrediction(prediction),
        )


def formula_blocks(results: Sequence[Result]) -> list[StepBlock]:
    """Return up to `MAX_FORMULAS` formulas. Only the first also shows its general form in symbols."""
    return [Formula(result, with_symbols=index == 0) for index, result in enumerate(results[:MAX_FORMULAS])]
