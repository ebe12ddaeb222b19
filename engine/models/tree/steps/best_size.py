"""Builds the step in which cross-validation chooses a tree's number of leaves."""

import numpy as np

from engine.formatting import format_exact
from engine.messages import Message, counted, join_sentences, message
from engine.models.tree.pruning.best_size import (
    MIN_STANDARD_ERRORS,
    deal_tested_folds,
    find_best_size,
    validation_smoothing,
)
from engine.models.tree.pruning.pruned_tree import PrunedTree
from engine.models.tree.search.binned import MAX_BINS
from engine.working.chart import Chart, Series
from engine.working.expr import Difference, Result, given_result
from engine.working.notation import TextRun
from engine.working.step import Formula, SettingsButton, Step, StepBlock, StepCell, StepTable, make_headings

SIZE_CHAPTER_TITLE = message("Choosing the size")
_MAX_SIZES_LISTED = 30


def build_size_step(pruned: PrunedTree) -> Step:
    """Return the step with the loss of each size, as a chart and a table, and the verdict."""
    losses = pruned.log.validation_loss
    size = int(pruned.log.chosen_size or 1)
    is_regression = pruned.full.settings.is_regression
    loss_title = message("Mean squared error") if is_regression else message("Log loss")

    def row(index: int) -> list[StepCell]:
        return [index + 1, given_result(f"size{index + 1}/loss", (), losses[index])]

    sizes = np.arange(1.0, len(losses) + 1)
    nearest = np.argsort(np.abs(sizes - size), kind="stable")[:_MAX_SIZES_LISTED]
    headings = make_headings(message("Leaves"), loss_title)
    chart = Chart(
        message("Cross-validated loss by leaves"),
        message("Leaves"),
        loss_title,
        (Series(loss_title, sizes, losses, "marked", 0),),
        highlighted=size - 1,
        is_on_working_sheet=True,
    )
    blocks = (
        *_describe_method(pruned),
        chart,
        StepTable(headings, len(losses), row, size - 1, sorted(nearest.tolist())),
        *_verdict_blocks(pruned),
    )
    fix_size = SettingsButton(message("Keep this size"), {"pruning": "none", "max_leaves": size})
    return Step(message("Choose the number of leaves"), blocks, buttons=(fix_size,))


def _describe_method(pruned: PrunedTree) -> list[Message]:
    data = pruned.full.data
    settings = pruned.full.settings
    fold_of_row, n_tested = deal_tested_folds(data, settings)
    n_folds = int(fold_of_row.max()) + 1
    method = [
        message(
            "The training rows are dealt into {folds} folds. A tree is grown without a fold, the most "
            "helpful split first, and is tested on that fold after every split.",
            folds=n_folds,
        )
    ]
    if n_tested < n_folds:
        method.append(
            counted(
                "The table is large, so testing on one fold is enough.",
                "The table is large, so testing on {n} folds is enough.",
                n_tested,
            )
        )
    if any(feature.is_numeric for feature in data.schema.features):
        method.append(
            message("To save time, those trees sort a column’s numbers into at most {n} bins.", n=MAX_BINS)
        )
    if settings.is_regression:
        return [join_sentences(*method)]
    meaning = message(
        "The log loss is the mean of −ln p, where p is the probability that a tested row’s own class was "
        "given, with a leaf smoothing of {rows}. The lower it is, the better.",
        rows=format_exact(validation_smoothing(settings)),
    )
    return [join_sentences(*method), meaning]


def _verdict_blocks(pruned: PrunedTree) -> list[StepBlock]:
    log = pruned.log
    best = find_best_size(log.validation_loss)
    blocks: list[StepBlock] = []
    if pruned.full.tree.is_protected.any():
        blocks.append(message("The splits that a choice made by hand needs are made at every size."))
    if best == 1:
        return [*blocks, message("No larger tree does better than the smallest, so that one is taken.")]
    first_loss, best_loss = (
        given_result(f"size{size}/loss", (), log.validation_loss[size - 1]) for size in (1, best)
    )
    lead = Result("size/lead", (TextRun(message("Its lead")),), Difference(first_loss, best_loss))
    fields = {"error": float(log.standard_error[0]), "times": format_exact(MIN_STANDARD_ERRORS)}
    if log.chosen_size == best:
        verdict = message(
            "Its lead over the smallest tree is more than {times} times the standard error of {error}, so "
            "this size is taken.",
            **fields,
        )
    else:
        verdict = message(
            "Its lead over the smallest tree is within {times} times the standard error of {error}. That "
            "could be chance, so the smallest tree is taken.",
            **fields,
        )
    least = message("The tree with {leaves} leaves has the least loss.", leaves=best)
    return [*blocks, least, Formula(lead, with_symbols=False), verdict]
