"""The questions of a vote."""

from collections.abc import Iterator

from engine.arrays import ranked
from engine.messages import message
from engine.methods.common.lessons import class_choice, scaled_rows
from engine.methods.common.sums import CLASS
from engine.methods.neighbours.steps import Vote, rule_of
from engine.working.expr import Result
from engine.working.question import Blank, Choice, Figure, Form, Part, Question, level_with
from engine.working.step import Cell

_MOST_ROWS_ALL_MEASURED, _ROWS_BEYOND = 20, 5


def vote_questions(vote: Vote) -> Iterator[Question]:
    distances, voters = vote.distances.values, len(vote.voters)
    size = len(distances)
    nearest = ranked(
        distances, size if size <= _MOST_ROWS_ALL_MEASURED else min(voters + _ROWS_BEYOND, size)
    ).tolist()
    rows = sorted(nearest)
    said = (
        message("Measure the case against every training row.")
        if len(rows) == size
        else message("Measure the case against these rows. All the others are farther away.")
    )
    figures = [Figure(vote.distance(row), with_symbols=row == rows[0]) for row in rows]
    given = scaled_rows(vote.point, vote.points, rows)
    table = Form(
        [*given.headings, message("Distance")],
        [[*line, each] for line, each in zip(given.lines, figures, strict=True)],
    )
    yield Question(message("Distances"), [said, table], vote.distances_step())

    labels, hint = (
        list(map(vote.label, rows)),
        message("Put the rows in order of their distance, the least first."),
    )
    ranks: list[list[Cell | Blank]] = [
        [str(nth), Choice(message("Row"), labels, level_with(distances[rows], rows.index(row)), hint)]
        for nth, row in enumerate(nearest[:voters], 1)
    ]
    parts: list[Part] = [
        *rule_of(vote.ballot),
        message("Of rows that are equally far, those that come first in the table vote."),
        Form([message("Nearest"), message("Row")], ranks),
    ]
    step, classes = vote.step(), vote.point.case.model.classes
    if step.verdict and isinstance(estimate := step.verdict.answer, Result):
        parts.append(Figure(estimate, with_symbols=True))
    else:
        hint = message("Add up the votes of the nearest rows that have this class.")
        votes: list[list[Cell | Blank]] = [
            [name, Figure(each, hint=hint)] for name, each in zip(classes, vote.votes, strict=True)
        ]
        parts += [Form([CLASS, message("Votes")], votes), class_choice(step, message("The most votes win."))]
    yield Question(message("The vote"), parts, step, builds_on=[each.result for each in figures])
