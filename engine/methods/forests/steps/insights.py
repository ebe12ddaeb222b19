"""The steps in which a forest of voters looks at itself."""

import numpy as np

from engine.features.dataset import Dataset
from engine.messages import counted, message
from engine.methods.common.sums import CLASS, figure
from engine.methods.forests.out_of_bag import OutOfBag, losses
from engine.methods.forests.proximity import MOST_ROWS_COMPARED, Proximity
from engine.working.chart import Chart, Series
from engine.working.expr import Difference, Ratio, Result, Root, given
from engine.working.marks import Rings
from engine.working.notation import Run, Script, call, variable, words
from engine.working.step import Block, Cell, Formula, Grid, Offer, Step

OUT_OF_BAG = message("Out-of-bag error")
HOW_IT_IS_JUDGED = message(
    "Each row is judged by the trees that it was not drawn for, so no rows need to be held out for a test."
)
NO_ROW_LEFT_OUT = message("Every tree has seen every row, so there is no out-of-bag error.")
OUTLIER_SCORE = message("Outlier score")


def out_of_bag_step(data: Dataset, found: OutOfBag) -> Step:
    if found.error is None:
        return Step(
            OUT_OF_BAG,
            (NO_ROW_LEFT_OUT,),
            buttons=(Offer(message("Draw with replacement"), {"bootstrap": True}),),
        )
    is_judged, has_classes = found.judges > 0, bool(data.schema.classes)
    lost = losses(found.answers[is_judged], data.y[is_judged], has_classes)
    rows = given("judged", (Run(message("Rows judged")),), len(lost), is_count=True)
    if has_classes:
        wrong = given("wrong", (Run(message("Rows wrong")),), lost.sum(), is_count=True)
        error = Result("error", (Run(message("Error rate")),), Ratio(wrong, rows))
    else:
        squares = figure("squares", (Run(message("Sum of squared errors")),), lost.sum())
        error = figure("error", (Run(message("RMSE")),), Root(Ratio(squares, rows)))
    blocks: list[Block] = [HOW_IT_IS_JUDGED]
    if unjudged := len(data) - len(lost):
        blocks.append(
            counted(
                "One row was drawn for every tree, and is not judged.",
                "{n} rows were drawn for every tree, and are not judged.",
                unjudged,
            )
        )
    blocks.append(Formula(error))
    if len(points := np.flatnonzero(~np.isnan(found.errors))) > 2:
        title = message("Out-of-bag error against the number of trees")
        series = Series(message("Out of bag"), found.trees[points], found.errors[points], "marked")
        y_label = message("Error rate") if has_classes else message("RMSE")
        blocks.append(Chart(title, message("Trees"), y_label, (series,), highlighted=len(points) - 1))
    wrong_rows = data.rows[is_judged][lost > 0]
    marks = (Rings(wrong_rows, message("The rings mark the rows that are wrong out of bag.")),) * has_classes
    return Step(OUT_OF_BAG, tuple(blocks), marks=marks)


def proximity_step(data: Dataset, found: Proximity) -> Step:
    row, classes = int(found.scores.argmax()), data.schema.classes or (data.schema.target,)
    (name,), group = data.table.row_labels([int(data.rows[row])]), data.strata[row]
    medians, deviations = (
        [given(f"{key}{place}", (Run(title),), value) for place, value in enumerate(values)]
        for key, title, values in (
            ("median", message("Median"), found.medians),
            ("deviation", message("MAD"), found.deviations),
        )
    )
    squares = given("squares", (Run("Σ"), Script(variable("p"), above="2")), found.squares[row])
    raw = Result(
        "raw", call("r", words(name)), Ratio(given("size", (variable("N"),), len(data), True), squares)
    )
    score = Result(
        "outlier", (Run(OUTLIER_SCORE),), Ratio(Difference(raw, medians[group]), deviations[group])
    )
    typical = data.table.row_labels(data.rows[found.typical].tolist())
    lines: list[list[Cell]] = [list(line) for line in zip(classes, typical, medians, deviations, strict=True)]
    blocks: list[Block] = [
        message(
            "The proximity p of two rows is the share of the trees in which they end in the same leaf. "
            "A row that is close to few others of its class has a large r: the number of rows over its sum "
            "of p² in the class."
        ),
        message(
            "The outlier score is how far r lies above the class’s median, in median absolute deviations "
            "(MAD). "
            "The typical row is the one that is closest to its class on average."
        ),
        *[message("For a number, all rows count as one class.")] * (not data.schema.classes),
        Grid.of(
            [
                CLASS if data.schema.classes else message("Target"),
                message("Typical row"),
                message("Median"),
                message("MAD"),
            ],
            lines,
        ),
        message("Row {row} has the greatest score:", row=name),
        Formula(raw),
        Formula(score),
    ]
    if np.bincount(data.strata).max() > MOST_ROWS_COMPARED:
        blocks.append(message("In a large class, {n} rows stand for all.", n=MOST_ROWS_COMPARED))
    marks = (Rings(data.rows[found.typical], message("The rings mark each class’s typical row.")),)
    return Step(message("Typical rows and outliers"), tuple(blocks), marks=marks)
