"""A tree's working as exercises: its growth, and its pruning."""

from functools import partial

from engine.messages import Message, message, sentences
from engine.methods.trees.grown import GrownTree
from engine.methods.trees.lessons.growing import growing_questions
from engine.methods.trees.lessons.pruning import pruning_questions
from engine.methods.trees.pruning.pruned import Pruned
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.steps.growth import steps_at_each_node
from engine.methods.trees.steps.training import training_working
from engine.working.question import Lesson


def tree_lessons(pruned: Pruned) -> list[Lesson]:
    full, working = pruned.full, training_working(pruned)
    grown_at, target = int(steps_at_each_node(full.tree).sum()), full.data.schema.target
    growing = Lesson(
        "growing",
        message("Growing a tree"),
        sentences(
            message("Grow a tree that predicts “{name}”.", name=target),
            *_rules(full.settings),
            _tie_rule(full),
        ),
        lambda: map(working.step, range(grown_at if pruned.log.turns else len(working))),
        partial(growing_questions, full),
    )
    pruning = Lesson(
        "pruning",
        message("Pruning a tree"),
        message("The tree was grown to predict “{name}”. Prune it.", name=target),
        lambda: map(working.step, range(grown_at, len(working))),
        partial(pruning_questions, pruned),
        given_stage=pruned.stage_after(0),
    )
    if not pruned.log.turns:
        return [growing]
    if full.settings.pruning == "pre":  # it leaves no full tree to be grown
        return [pruning]
    # A pruning that had to be switched on is what the user is after. C4.5 comes with its own.
    return [growing, pruning] if full.settings.pruning == "pessimistic" else [pruning, growing]


def _tie_rule(grown: GrownTree) -> Message:
    has_both_kinds = len({feature.is_number for feature in grown.data.schema.features}) > 1
    if has_both_kinds and grown.settings.feature_tie == "categorical_first":
        return message("In a tie, take a category before a number, and then the leftmost column.")
    return message("In a tie, take the leftmost column.")


def _rules(settings: TreeSettings) -> list[Message]:
    if settings.is_regression:
        return [message("Take the split that lowers the variance most.")]
    if not settings.by_entropy:
        return [message("Take the split that lowers the Gini index most.")]
    return [
        message("Take the split with the largest gain ratio.")
        if settings.by_ratio
        else message("Take the split with the largest information gain."),
        message("Use natural logarithms.")
        if settings.log_base == "e"
        else message("Use logarithms to base 2."),
    ]
