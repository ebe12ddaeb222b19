"""The questions of a vote."""

from collections.abc import Iterator

from engine.arrays import argsort_smallest
from engine.messages import message
from engine.models.common.lessons import build_class_choice, scaled_rows_table
from engine.models.common.step_parts import CLASS_HEADING
from engine.models.neighbours.steps import NeighbourVote, describe_vote_rule
from engine.working.expr import Result
from engine.working.question import (
    Blank,
    ChoiceBlank,
    FillInTable,
    NumberBlank,
    Question,
    QuestionPart,
    find_ties,
)
from engine.working.step import StepCell

_MOST_ROWS_ALL_MEASURED, _ROWS_BEYOND = 20, 5


def vote_questions(vote: NeighbourVote) -> Iterator[Question]:
    distances, voters = vote.distances.values, len(vote.voters)
    size = len(distances)
    nearest = argsort_smallest(
        distances, size if size <= _MOST_ROWS_ALL_MEASURED else min(voters + _ROWS_BEYOND, size)
    ).tolist()
    rows = sorted(nearest)
    said = (
        message("Measure the case against every training row.")
        if len(rows) == size
        else message("Measure the case against these rows. All the others are farther away.")
    )
    figures = [NumberBlank(vote.distance(row), with_symbols=row == rows[0]) for row in rows]
    given = scaled_rows_table(vote.point, vote.training_points, rows)
    table = FillInTable(
        [*given.headings, message("Distance")],
        [[*line, each] for line, each in zip(given.rows, figures, strict=True)],
    )
    yield Question(message("Distances"), [said, table], vote.distances_step())

    labels, hint = (
        list(map(vote.row_label, rows)),
        message("Put the rows in order of their distance, the least first."),
    )
    ranks: list[list[StepCell | Blank]] = [
        [str(nth), ChoiceBlank(message("Row"), labels, find_ties(distances[rows], rows.index(row)), hint)]
        for nth, row in enumerate(nearest[:voters], 1)
    ]
    parts: list[QuestionPart] = [
        *describe_vote_rule(vote.vote_rule),
        message("Of rows that are equally far, those that come first in the table vote."),
        FillInTable([message("Nearest"), message("Row")], ranks),
    ]
    step, classes = vote.vote_step(), vote.point.case.model.classes
    if step.final_prediction and isinstance(estimate := step.final_prediction.prediction, Result):
        parts.append(NumberBlank(estimate, with_symbols=True))
    else:
        hint = message("Add up the votes of the nearest rows that have this class.")
        votes: list[list[StepCell | Blank]] = [
            [name, NumberBlank(each, hint=hint)] for name, each in zip(classes, vote.class_votes, strict=True)
        ]
        parts += [
            FillInTable([CLASS_HEADING, message("Votes")], votes),
            build_class_choice(step, message("The most votes win.")),
        ]
    yield Question(message("The vote"), parts, step, prerequisites=[each.result for each in figures])
