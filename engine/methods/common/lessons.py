"""What the exercises on one prediction share."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from engine.arrays import Floats
from engine.messages import Message, message, sentences
from engine.methods.common.case import Case
from engine.methods.common.placing import Placing, Point
from engine.methods.model import Model
from engine.table.table import Table
from engine.working.expr import given
from engine.working.question import Choice, Figure, Form, Lesson, Question, level_with
from engine.working.step import Named, Step


def lesson_on(
    model: Model, table: Table, rules: Sequence[Message], questions: Callable[[Case], Iterator[Question]]
) -> Lesson:
    """A prediction's questions never word each other's answers, so they are the same on paper."""
    case = Case(model, table, is_live=False)
    return Lesson(
        "predicting",
        message("Predicting a case"),
        sentences(message("Predict “{name}” for the case.", name=model.data.schema.target), *rules),
        lambda: [*model.explain(), *model.explain(table)],
        lambda on_paper: questions(case),
        is_about_a_case=True,
    )


def class_choice(conclusion: Step, hint: Message) -> Choice:
    assert conclusion.verdict
    answer, figures = conclusion.verdict.answer, conclusion.verdict.figures
    assert isinstance(answer, Named)
    right = level_with((each.value for each in figures), round(answer.place.value) - 1)
    return Choice(message("Which class does the case get?"), answer.texts, right, hint)


def placing_questions(point: Point) -> Iterator[Question]:
    yield Question.giving(Placing(point.case.model.data, point.space).step())
    if scaled := np.flatnonzero(point.space.is_scaled).tolist():
        figures = [Figure(point.vector.element(at), with_symbols=at == scaled[0]) for at in scaled]
        yield Question(message("Scale the case"), [*point.case.oddities(), *figures], point.step())


def scaled_rows(point: Point, points: Floats, rows: Sequence[int]) -> Form:
    """Each row's label, with those of its numbers that are scaled. The student scales only the case."""
    data, space = point.case.model.data, point.space
    scaled, labels = np.flatnonzero(space.is_scaled).tolist(), data.table.row_labels(data.rows.tolist())
    return Form(
        [message("Row"), *(message("{name}, scaled", name=space.name(at)) for at in scaled)],
        [
            [labels[row], *(given(f"point{row}/{at}", (), points.item(at, row)) for at in scaled)]
            for row in rows
        ],
    )
