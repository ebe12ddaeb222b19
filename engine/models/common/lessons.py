"""The parts that exercises on a single prediction share."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from engine.arrays import FloatArray
from engine.data.table import Table
from engine.messages import Message, join_sentences, message
from engine.models.base import Model
from engine.models.common.case import Case
from engine.models.common.preprocessing_steps import PreprocessedCase, PreprocessingSteps
from engine.preprocessing.row_labels import label_counted_rows
from engine.working.expr import given_result
from engine.working.question import ChoiceBlank, FillInTable, Lesson, NumberBlank, Question, find_ties
from engine.working.step import LookupCell, Step


def build_prediction_lesson(
    model: Model, table: Table, rules: Sequence[Message], questions: Callable[[Case], Iterator[Question]]
) -> Lesson:
    """Return the lesson in which a student predicts the one row of `table`.

    No question gives away another's answer, so the questions are the same on paper and on screen.
    """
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
    """Return the blank that asks for the predicted class. A class that ties with the winner is right too."""
    assert conclusion.final_prediction
    prediction = conclusion.final_prediction.prediction
    assert isinstance(prediction, LookupCell)
    scores = (score.value for score in conclusion.final_prediction.scores)
    correct = find_ties(scores, round(prediction.position.value) - 1)
    return ChoiceBlank(message("Which class does the case get?"), prediction.texts, correct, hint)


def preprocessing_questions(point: PreprocessedCase) -> Iterator[Question]:
    """Yield the preprocessing as a given step and then, if any input is scaled, ask to scale the case."""
    yield Question.from_given_step(PreprocessingSteps(point.case.model.data, point.preprocessor).step())
    if scaled := np.flatnonzero(point.preprocessor.is_scaled).tolist():
        blanks = [
            NumberBlank(point.vector.element(dimension), with_symbols=dimension == scaled[0])
            for dimension in scaled
        ]
        yield Question(
            message("Scale the case"), [*point.case.missing_and_unseen_notes(), *blanks], point.step()
        )


def scaled_rows_table(point: PreprocessedCase, points: FloatArray, rows: Sequence[int]) -> FillInTable:
    """Return a table of some training rows' scaled values, so that the student scales only the case."""
    data = point.case.model.data
    preprocessor = point.preprocessor
    scaled = np.flatnonzero(preprocessor.is_scaled).tolist()
    labels = label_counted_rows(data, data.rows[list(rows)])
    return FillInTable(
        [
            message("Row"),
            *(message("{name}, scaled", name=preprocessor.dimension_name(dimension)) for dimension in scaled),
        ],
        [
            [
                label,
                *(
                    given_result(f"point{row}/{dimension}", (), points.item(dimension, row))
                    for dimension in scaled
                ),
            ]
            for row, label in zip(rows, labels, strict=True)
        ],
    )
