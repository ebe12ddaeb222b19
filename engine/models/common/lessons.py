"""What the exercises on one prediction share."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from engine.arrays import FloatArray
from engine.data.table import Table
from engine.messages import Message, join_sentences, message
from engine.models.base import Model
from engine.models.common.case import Case
from engine.models.common.preprocessing_steps import PreprocessedCase, PreprocessingSteps
from engine.working.expr import given_result
from engine.working.question import ChoiceBlank, FillInTable, Lesson, NumberBlank, Question, find_ties
from engine.working.step import LookupCell, Step


def build_prediction_lesson(
    model: Model, table: Table, rules: Sequence[Message], questions: Callable[[Case], Iterator[Question]]
) -> Lesson:
    """A prediction's questions never word each other's answers, so they are the same on paper."""
    case = Case(model, table, for_spreadsheet=False)
    return Lesson(
        "predicting",
        message("Predicting a case"),
        join_sentences(message("Predict “{name}” for the case.", name=model.data.schema.target), *rules),
        lambda: [*model.explain(), *model.explain(table)],
        lambda on_paper: questions(case),
        has_case=True,
    )


def build_class_choice(conclusion: Step, hint: Message) -> ChoiceBlank:
    assert conclusion.final_prediction
    answer, figures = conclusion.final_prediction.prediction, conclusion.final_prediction.scores
    assert isinstance(answer, LookupCell)
    right = find_ties((each.value for each in figures), round(answer.position.value) - 1)
    return ChoiceBlank(message("Which class does the case get?"), answer.texts, right, hint)


def preprocessing_questions(point: PreprocessedCase) -> Iterator[Question]:
    yield Question.from_given_step(PreprocessingSteps(point.case.model.data, point.preprocessor).step())
    if scaled := np.flatnonzero(point.preprocessor.is_scaled).tolist():
        figures = [NumberBlank(point.vector.element(at), with_symbols=at == scaled[0]) for at in scaled]
        yield Question(
            message("Scale the case"), [*point.case.missing_and_unseen_notes(), *figures], point.step()
        )


def scaled_rows_table(point: PreprocessedCase, points: FloatArray, rows: Sequence[int]) -> FillInTable:
    """Each row's label, with those of its numbers that are scaled. The student scales only the case."""
    data, space = point.case.model.data, point.preprocessor
    scaled, labels = np.flatnonzero(space.is_scaled).tolist(), data.table.row_labels(data.rows.tolist())
    return FillInTable(
        [message("Row"), *(message("{name}, scaled", name=space.dimension_name(at)) for at in scaled)],
        [
            [labels[row], *(given_result(f"point{row}/{at}", (), points.item(at, row)) for at in scaled)]
            for row in rows
        ],
    )
