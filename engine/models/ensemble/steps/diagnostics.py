"""The steps that show a voting forest's out-of-bag error, typical rows and outliers."""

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


def out_of_bag_step(data: Dataset, oob: OutOfBag) -> Step:
    """Return the step that works out the out-of-bag error, or says why there is none."""
    if oob.error is None:
        return Step(
            OOB_ERROR_TITLE,
            (NO_OOB_ROWS,),
            buttons=(SettingsButton(message("Draw with replacement"), {"bootstrap": True}),),
        )
    is_oob = oob.oob_tree_counts > 0
    has_classes = bool(data.schema.classes)
    losses = compute_row_losses(oob.predictions[is_oob], data.y[is_oob], has_classes)
    n_oob = given_result("judged", (TextRun(message("Rows judged")),), len(losses), is_count=True)
    if has_classes:
        wrong = given_result("wrong", (TextRun(message("Rows wrong")),), losses.sum(), is_count=True)
        error = Result("error", (TextRun(message("Error rate")),), Ratio(wrong, n_oob))
    else:
        squares = make_result("squares", (TextRun(message("Sum of squared errors")),), losses.sum())
        error = make_result("error", (TextRun(message("RMSE")),), Root(Ratio(squares, n_oob)))
    blocks: list[StepBlock] = [OOB_EXPLANATION]
    if n_never_oob := len(data) - len(losses):
        blocks.append(
            counted(
                "One row was drawn for every tree, and is not judged.",
                "{n} rows were drawn for every tree, and are not judged.",
                n_never_oob,
            )
        )
    blocks.append(Formula(error))
    points = np.flatnonzero(~np.isnan(oob.errors))
    if len(points) > 2:
        title = message("Out-of-bag error against the number of trees")
        series = Series(message("Out of bag"), oob.n_trees[points], oob.errors[points], "marked")
        y_label = message("Error rate") if has_classes else message("RMSE")
        blocks.append(Chart(title, message("Trees"), y_label, (series,), highlighted=len(points) - 1))
    if not has_classes:
        return Step(OOB_ERROR_TITLE, tuple(blocks))
    wrong_rows = data.rows[is_oob][losses > 0]
    rings = RowsOverlay(wrong_rows, message("The rings mark the rows that are wrong out of bag."))
    return Step(OOB_ERROR_TITLE, tuple(blocks), overlays=(rings,))


def proximity_step(data: Dataset, proximity: Proximity) -> Step:
    """Return the step that lists each class's typical row and works out the highest outlier score."""
    row = int(proximity.outlier_scores.argmax())
    (name,) = data.table.row_labels([int(data.rows[row])])
    group = data.strata[row]
    classes = data.schema.classes or (data.schema.target,)
    medians = [
        given_result(f"median{index}", (TextRun(message("Median")),), value)
        for index, value in enumerate(proximity.medians)
    ]
    deviations = [
        given_result(f"deviation{index}", (TextRun(message("MAD")),), value)
        for index, value in enumerate(proximity.deviations)
    ]
    squares = given_result(
        "squares", (TextRun("Σ"), Scripted(variable("p"), superscript="2")), proximity.squared_sums[row]
    )
    raw = Result(
        "raw",
        function_call("r", text_run(name)),
        Ratio(given_result("size", (variable("N"),), len(data), is_count=True), squares),
    )
    score = Result(
        "outlier", (TextRun(OUTLIER_SCORE_TITLE),), Ratio(Difference(raw, medians[group]), deviations[group])
    )
    typical = data.table.row_labels(data.rows[proximity.typical_rows].tolist())
    table_rows: list[list[StepCell]] = [
        list(cells) for cells in zip(classes, typical, medians, deviations, strict=True)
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
            table_rows,
        ),
        message("Row {row} has the greatest score:", row=name),
        Formula(raw),
        Formula(score),
    ]
    if np.bincount(data.strata).max() > MAX_COMPARED_ROWS:
        blocks.append(message("In a large class, {n} rows stand for all.", n=MAX_COMPARED_ROWS))
    overlays = (
        RowsOverlay(data.rows[proximity.typical_rows], message("The rings mark each class’s typical row.")),
    )
    return Step(message("Typical rows and outliers"), tuple(blocks), overlays=overlays)
