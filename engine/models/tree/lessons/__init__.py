"""A tree's working as exercises: its growth, and its pruning."""

from functools import partial

from engine.messages import Message, join_sentences, message
from engine.models.tree.grown_tree import GrownTree
from engine.models.tree.lessons.growth import growth_questions
from engine.models.tree.lessons.pruning import pruning_questions
from engine.models.tree.pruning.pruned_tree import PrunedTree
from engine.models.tree.settings import TreeSettings
from engine.models.tree.steps.growth import count_steps_per_node
from engine.models.tree.steps.training import build_training_working
from engine.working.question import Lesson


def build_tree_lessons(pruned: PrunedTree) -> list[Lesson]:
    full, working = pruned.full, build_training_working(pruned)
    grown_at, target = int(count_steps_per_node(full.tree).sum()), full.data.schema.target
    growing = Lesson(
        "growing",
        message("Growing a tree"),
        join_sentences(
            message("Grow a tree that predicts “{name}”.", name=target),
            *_rules(full.settings),
            _tie_rule(full),
        ),
        lambda: map(working.step, range(grown_at if pruned.log.n_iterations else len(working))),
        partial(growth_questions, full),
    )
    pruning = Lesson(
        "pruning",
        message("Pruning a tree"),
        message("The tree was grown to predict “{name}”. Prune it.", name=target),
        lambda: map(working.step, range(grown_at, len(working))),
        partial(pruning_questions, pruned),
        initial_stage=pruned.stage_after(0),
    )
    if not pruned.log.n_iterations:
        return [growing]
    if full.settings.pruning == "pre":  # it leaves no full tree to be grown
        return [pruning]
    # A pruning that had to be switched on is what the user is after. C4.5 comes with its own.
    return [growing, pruning] if full.settings.pruning == "pessimistic" else [pruning, growing]


def _tie_rule(grown: GrownTree) -> Message:
    has_both_kinds = len({feature.is_numeric for feature in grown.data.schema.features}) > 1
    if has_both_kinds and grown.settings.feature_tie == "categorical_first":
        return message("In a tie, take a category before a number, and then the leftmost column.")
    return message("In a tie, take the leftmost column.")


def _rules(settings: TreeSettings) -> list[Message]:
    if settings.is_regression:
        return [message("Take the split that lowers the variance most.")]
    if not settings.uses_entropy:
        return [message("Take the split that lowers the Gini index most.")]
    return [
        message("Take the split with the largest gain ratio.")
        if settings.uses_gain_ratio
        else message("Take the split with the largest information gain."),
        message("Use natural logarithms.")
        if settings.log_base == "e"
        else message("Use logarithms to base 2."),
    ]
