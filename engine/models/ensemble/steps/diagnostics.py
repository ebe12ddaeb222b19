"""The steps in which a forest of voters looks at itself."""

import numpy as np

from engine.messages import counted, message
from engine.models.common.step_parts import CLASS_HEADING, make_result
from engine.models.ensemble.out_of_bag import OutOfBag, compute_row_losses
from engine.models.ensemble.proximity import MAX_COMPARED_ROWS, Proximity
from engine.preprocessing.dataset import Dataset
from engine.working.chart import Chart, Series
from engine.working.expr import Difference, Ratio, Result, Root, given_result
from engine.working.notation import Scripted, TextRun, function_call, text_run, variable
from engine.working.overlays import RowsOverlay
from engine.working.step import Formula, SettingsButton, Step, StepBlock, StepCell, StepTable

OOB_ERROR_TITLE = message("Out-of-bag error")
OOB_EXPLANATION = message(
    "Each row is judged by the trees that it was not drawn for, so no rows need to be held out for a test."
)
NO_OOB_ROWS = message("Every tree has seen every row, so there is no out-of-bag error.")
OUTLIER_SCORE_TITLE = message("Outlier score")


def out_of_bag_step(data: Dataset, found: OutOfBag) -> Step:
    if found.error is None:
        return Step(
            OOB_ERROR_TITLE,
            (NO_OOB_ROWS,),
            buttons=(SettingsButton(message("Draw with replacement"), {"bootstrap": True}),),
        )
    is_judged, has_classes = found.oob_tree_counts > 0, bool(data.schema.classes)
    lost = compute_row_losses(found.predictions[is_judged], data.y[is_judged], has_classes)
    rows = given_result("judged", (TextRun(message("Rows judged")),), len(lost), is_count=True)
    if has_classes:
        wrong = given_result("wrong", (TextRun(message("Rows wrong")),), lost.sum(), is_count=True)
        error = Result("error", (TextRun(message("Error rate")),), Ratio(wrong, rows))
    else:
        squares = make_result("squares", (TextRun(message("Sum of squared errors")),), lost.sum())
        error = make_result("error", (TextRun(message("RMSE")),), Root(Ratio(squares, rows)))
    blocks: list[StepBlock] = [OOB_EXPLANATION]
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
        series = Series(message("Out of bag"), found.n_trees[points], found.errors[points], "marked")
        y_label = message("Error rate") if has_classes else message("RMSE")
        blocks.append(Chart(title, message("Trees"), y_label, (series,), highlighted=len(points) - 1))
    wrong_rows = data.rows[is_judged][lost > 0]
    marks = (
        RowsOverlay(wrong_rows, message("The rings mark the rows that are wrong out of bag.")),
    ) * has_classes
    return Step(OOB_ERROR_TITLE, tuple(blocks), overlays=marks)


def proximity_step(data: Dataset, found: Proximity) -> Step:
    row, classes = int(found.outlier_scores.argmax()), data.schema.classes or (data.schema.target,)
    (name,), group = data.table.row_labels([int(data.rows[row])]), data.strata[row]
    medians, deviations = (
        [given_result(f"{key}{place}", (TextRun(title),), value) for place, value in enumerate(values)]
        for key, title, values in (
            ("median", message("Median"), found.medians),
            ("deviation", message("MAD"), found.deviations),
        )
    )
    squares = given_result(
        "squares", (TextRun("Σ"), Scripted(variable("p"), superscript="2")), found.squared_sums[row]
    )
    raw = Result(
        "raw",
        function_call("r", text_run(name)),
        Ratio(given_result("size", (variable("N"),), len(data), True), squares),
    )
    score = Result(
        "outlier", (TextRun(OUTLIER_SCORE_TITLE),), Ratio(Difference(raw, medians[group]), deviations[group])
    )
    typical = data.table.row_labels(data.rows[found.typical_rows].tolist())
    lines: list[list[StepCell]] = [
        list(line) for line in zip(classes, typical, medians, deviations, strict=True)
    ]
    blocks: list[StepBlock] = [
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
        StepTable.from_rows(
            [
                CLASS_HEADING if data.schema.classes else message("Target"),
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
    if np.bincount(data.strata).max() > MAX_COMPARED_ROWS:
        blocks.append(message("In a large class, {n} rows stand for all.", n=MAX_COMPARED_ROWS))
    marks = (RowsOverlay(data.rows[found.typical_rows], message("The rings mark each class’s typical row.")),)
    return Step(message("Typical rows and outliers"), tuple(blocks), overlays=marks)
