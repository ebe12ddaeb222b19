"""Exercise questions on a case's distances to the training rows, and on its neighbours' vote."""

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

_MAX_ROWS_MEASURED_IN_FULL = 20
_N_EXTRA_ROWS = 5  # of a larger table, only the voters and this many more rows are measured


def vote_questions(vote: NeighbourVote) -> Iterator[Question]:
    """Yield the question on the distances, and then the question on the vote."""
    data = vote.point.case.model.data
    # The copies of a row are equally far, so only the first is measured, and it stands for the others.
    ranked_voters = argsort_smallest(vote.distances.values, len(vote.voters))
    first_copies_of_voters = data.rows.searchsorted(data.rows[ranked_voters]).tolist()
    n_measured = len(data.first_copies)
    if n_measured > _MAX_ROWS_MEASURED_IN_FULL:
        n_measured = len(set(first_copies_of_voters)) + _N_EXTRA_ROWS
    rows = sorted(vote.nearest_distinct_rows(n_measured))
    distance_blanks = [NumberBlank(vote.distance(row), with_symbols=row == rows[0]) for row in rows]
    yield _distances_question(vote, rows, distance_blanks)

    ranking = _ranking_table(vote, rows, first_copies_of_voters)
    yield _vote_question(vote, ranking, [blank.result for blank in distance_blanks])


def _distances_question(vote: NeighbourVote, rows: list[int], blanks: list[NumberBlank]) -> Question:
    if len(rows) == len(vote.point.case.model.data.first_copies):
        instruction = message("Measure the case against every training row.")
    else:
        instruction = message("Measure the case against these rows. All the others are farther away.")
    scaled_rows = scaled_rows_table(vote.point, vote.training_points, rows)
    table = FillInTable(
        [*scaled_rows.headings, message("Distance")],
        [[*cells, blank] for cells, blank in zip(scaled_rows.rows, blanks, strict=True)],
    )
    return Question(message("Distances"), [instruction, table], vote.distances_step())


def _ranking_table(vote: NeighbourVote, rows: list[int], ranked_voters: list[int]) -> FillInTable:
    """Return a table that asks which of `rows` is the nearest, the second nearest and so on."""
    labels = list(map(vote.row_label, rows))
    distances = vote.distances.values[rows]
    hint = message("Put the rows in order of their distance, the least first.")
    table_rows: list[list[StepCell | Blank]] = [
        [str(rank), ChoiceBlank(message("Row"), labels, find_ties(distances, rows.index(row)), hint)]
        for rank, row in enumerate(ranked_voters, 1)
    ]
    return FillInTable([message("Nearest"), message("Row")], table_rows)


def _vote_question(vote: NeighbourVote, ranking: FillInTable, distances: list[Result]) -> Question:
    parts: list[QuestionPart] = [
        *describe_vote_rule(vote.vote_rule),
        message("Of rows that are equally far, those that come first in the table vote."),
        ranking,
    ]
    step = vote.vote_step()
    prediction = step.final_prediction.prediction if step.final_prediction else None
    if isinstance(prediction, Result):  # regression
        parts.append(NumberBlank(prediction, with_symbols=True))
    else:
        classes = vote.point.case.model.classes
        hint = message("Add up the votes of the nearest rows that have this class.")
        table_rows: list[list[StepCell | Blank]] = [
            [name, NumberBlank(votes, hint=hint)]
            for name, votes in zip(classes, vote.class_votes, strict=True)
        ]
        parts += [
            FillInTable([CLASS_HEADING, message("Votes")], table_rows),
            build_class_choice(step, message("The most votes win.")),
        ]
    return Question(message("The vote"), parts, step, prerequisites=distances)
