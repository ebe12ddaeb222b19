"""The working of the training: the starting guess, every round, and where it stopped."""

from functools import lru_cache

import numpy as np

from engine.messages import Message, counted, message
from engine.models.boosting.booster import Booster, TreeFit
from engine.models.boosting.steps.results import TreeResults, initial_score
from engine.models.boosting.steps.rounds import leaf_values_step, residuals_step, tree_step, update_step
from engine.models.common.step_parts import CLASS_HEADING, class_size, lazy_grid
from engine.working.chart import Chart, Series
from engine.working.step import Formula, MemberLink, Step, StepBlock, StepLink
from engine.working.working import Chapter, Working

LOSSES_TITLE = message("Loss by round")
_MAX_MARKED_POINTS = 20
_TREE_STEPS = (residuals_step, tree_step, leaf_values_step, update_step)


def build_training_working(booster: Booster) -> Working:
    last = 1 + len(_TREE_STEPS) * len(booster.trees)

    @lru_cache(maxsize=1)
    def results_of(tree: int) -> TreeResults:
        return TreeResults(TreeFit(booster, tree))

    def step(index: int) -> Step:
        if index == 0:
            return _start_step(booster, last)
        if index == last:
            return _stop_step(booster)
        tree, part = divmod(index - 1, len(_TREE_STEPS))
        return _TREE_STEPS[part](results_of(tree))

    return Working(
        last + 1, step, chapters=(Chapter(message("Round by round"), 0), Chapter(LOSSES_TITLE, last))
    )


def build_loss_chart(booster: Booster) -> Chart:
    """Return the losses of all the rounds that were run, with the last round that is kept marked."""
    history = booster.history
    rounds = np.arange(history.n_rounds + 1.0)
    curves = [
        (message("Validation rows"), history.validation_losses, 1),
        (message("Training rows"), history.training_losses, 0),
    ]
    series = tuple(
        Series(name, rounds, losses, "line" if len(rounds) > _MAX_MARKED_POINTS else "marked", colour)
        for name, losses, colour in curves
        if len(losses)
    )
    y_label = message("Log loss") if booster.output_classes else message("RMSE")
    title = message("Rounds kept: {n}", n=booster.trees.n_rounds)
    return Chart(title, message("Rounds"), y_label, series, highlighted=booster.trees.n_rounds)


def describe_validation(booster: Booster) -> list[Message]:
    """Return a sentence on the rows that are held out, if any are."""
    n_rows = len(booster.rows.held_out)
    sentence = counted(
        "One training row is held out to decide when to stop.",
        "{n} training rows are held out to decide when to stop.",
        n_rows,
    )
    return [sentence] if n_rows else []


def _start_step(booster: Booster, last: int) -> Step:
    classes = booster.output_classes
    blocks: list[StepBlock] = [
        message("Boosting starts from one guess for all rows. Each round then adds a tree that corrects it."),
        *describe_validation(booster),
    ]
    if not classes:
        blocks.append(message("The guess is the mean of “{name}”.", name=booster.data.schema.target))
    elif len(classes) == 1:
        blocks.append(
            message(
                "The guess is a score F, the log-odds of “{name}”: the logarithm of its number of rows "
                "divided by that of the other class.",
                name=classes[0],
            )
        )
    else:
        blocks.append(
            message(
                "Each class has its own score F, and its own tree in every round. The score starts at the "
                "logarithm of the class’s share of the rows."
            )
        )
    blocks.append(Formula(initial_score(booster, 0), with_symbols=False))
    if len(classes) > 1:
        blocks.append(
            lazy_grid(
                [CLASS_HEADING, message("Rows"), "F₀"],
                len(classes),
                lambda index: [
                    classes[index],
                    class_size(booster.data, index),
                    initial_score(booster, index),
                ],
            )
        )
    buttons = (MemberLink(message("See how a tree is grown")), StepLink(message("See where it stops"), last))
    return Step(message("The starting guess"), tuple(blocks), stage=0, buttons=buttons)


def _stop_step(booster: Booster) -> Step:
    history = booster.history
    n_kept = booster.trees.n_rounds
    blocks: list[StepBlock] = []
    if booster.output_classes:
        blocks.append(
            message(
                "The log loss is the mean of −ln p, where p is the probability given to a row’s true class."
            )
        )
    if not len(history.validation_losses):
        blocks.append(
            message(
                "No rows are held out, so every round is kept. A falling loss on the training rows does not "
                "show that new rows are predicted better."
            )
        )
    else:
        loss = float(history.validation_losses[n_kept])
        blocks.append(
            message("After round {n}, the loss of the validation rows is {loss}.", n=n_kept, loss=loss)
        )
        if n_dropped := history.n_rounds - n_kept:
            blocks.append(
                counted(
                    "The next round does not lower it noticeably, and is dropped.",
                    "The next {n} rounds do not lower it noticeably, and are dropped.",
                    n_dropped,
                )
            )
        if n_dropped < booster.settings.patience:
            blocks.append(message("The limit on the rounds ended the training."))
        blocks.append(
            message("The curve with the mark is the validation rows’ loss, and the other the training rows’.")
        )
    title = counted("Stop after one round", "Stop after {n} rounds", n_kept)
    return Step(title, (*blocks, build_loss_chart(booster)))
