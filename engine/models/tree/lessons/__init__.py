"""The lessons that turn the growing and the pruning of a tree into exercises."""

from dataclasses import replace
from functools import cache, partial

from engine.messages import ItemList, Message, join_sentences, message
from engine.models.tree.diagram import build_diagram
from engine.models.tree.grown_tree import GrownTree
from engine.models.tree.lessons.cost_complexity import cost_complexity_questions
from engine.models.tree.lessons.growth import growth_questions
from engine.models.tree.lessons.node_pruning import node_pruning_questions
from engine.models.tree.pruning.pruned_tree import PrunedTree, PruningSnapshot
from engine.models.tree.settings import TreeSettings
from engine.models.tree.steps.growth import count_steps_per_node
from engine.models.tree.steps.node_pruning import NodePruningSteps
from engine.models.tree.steps.training import build_training_working
from engine.working.diagram import TreeDiagram
from engine.working.question import Lesson
from engine.working.step import Step
from engine.working.working import Working


def build_tree_lessons(pruned: PrunedTree) -> list[Lesson]:
    """Return those of the growing and pruning lessons that apply to a tree, the most relevant first."""
    full = pruned.full
    target = full.data.schema.target
    working = build_training_working(pruned)
    has_pruning_steps = pruned.log.n_iterations > 0
    n_growth_steps = int(count_steps_per_node(full.tree).sum()) if has_pruning_steps else len(working)
    growing = Lesson(
        "growing",
        message("Growing a tree"),
        join_sentences(
            message("Grow a tree that predicts “{name}”.", name=target),
            *_criterion_rules(full.settings),
            *_limit_rules(full.settings),
            *_order_rules(full),
            _tie_rule(full),
        ),
        lambda: map(working.step, range(n_growth_steps)),
        partial(growth_questions, full),
    )
    if not has_pruning_steps:
        return [growing]
    by_rounds = full.settings.pruning == "cost_complexity"
    pruning = Lesson(
        "pruning",
        message("Pruning a tree"),
        message("The tree was grown to predict “{name}”. Prune it.", name=target),
        lambda: map(working.step, range(n_growth_steps, len(working))),
        partial(cost_complexity_questions if by_rounds else node_pruning_questions, pruned),
        initial_stage=pruned.stage_after(0),
    )
    if full.settings.pruning == "pre":
        return [_on_full_tree(pruning, pruned, working)]
    # C4.5 prunes pessimistically by default. Any other pruning was chosen by the user, so it comes first.
    return [growing, pruning] if full.settings.pruning == "pessimistic" else [pruning, growing]


def _on_full_tree(lesson: Lesson, pruned: PrunedTree, working: Working) -> Lesson:
    """Return a pre-pruning lesson on the full tree, since the model's own stops at the refused splits."""
    regrown = cache(pruned.with_full_tree)

    def steps() -> list[Step]:
        decisions = map(NodePruningSteps(regrown()).step, range(regrown().log.n_iterations + 1))
        return [*decisions, working.step(len(working) - 1)]

    def diagram(stage: int | None) -> TreeDiagram:
        if stage is None:
            snapshot = PruningSnapshot.without_cuts(regrown().final)
        else:
            snapshot = regrown().snapshot_after(max(stage - regrown().stage_after(0), 0))
        return build_diagram(regrown(), snapshot, len(snapshot.grown.tree))

    return replace(
        lesson,
        instructions=message(
            "The tree shows every split that could be proposed to predict “{name}”. Pre-prune it.",
            name=pruned.full.data.schema.target,
        ),
        steps=steps,
        questions=lambda on_paper: node_pruning_questions(regrown(), on_paper),
        initial_stage=0,
        diagram=diagram,
    )


def _limit_rules(settings: TreeSettings) -> list[Message]:
    """Return the instruction that rules out splits with small branches, if the settings do."""
    if settings.min_samples_leaf == 1:
        return []
    return [
        message(
            "A split must give two of its branches at least {rows} rows each.", rows=settings.min_samples_leaf
        )
    ]


def _order_rules(grown: GrownTree) -> list[Message]:
    """Return an instruction for each feature whose categories have an order that the rows do not show."""
    rules = []
    for feature in grown.data.schema.inputs:
        arguments = {"column": feature.name, "values": ItemList(feature.categories, len(feature.categories))}
        if feature.is_ordinal:
            rules.append(
                message(
                    "“{column}” has the order {values}. Cut it in two between neighbours, with the lower "
                    "values first. It may be cut again further down.",
                    **arguments,
                )
            )
        elif grown.data.table.column(feature.name).listed_categories:
            rules.append(message("Take the values of “{column}” in the order {values}.", **arguments))
    return rules


def _tie_rule(grown: GrownTree) -> Message:
    """Return the instruction on which of two equally good features to split on."""
    has_both_kinds = len({feature.is_numeric for feature in grown.data.schema.features}) > 1
    if has_both_kinds and grown.settings.feature_tie == "categorical_first":
        return message("In a tie, take a category before a number, and then the leftmost column.")
    return message("In a tie, take the leftmost column.")


def _criterion_rules(settings: TreeSettings) -> list[Message]:
    """Return the instructions on how to score a split."""
    if settings.is_regression:
        return [message("Take the split that lowers the variance most.")]
    if not settings.uses_entropy:
        return [message("Take the split that lowers the Gini index most.")]
    if settings.uses_gain_ratio:
        criterion_rule = message("Take the split with the largest gain ratio.")
    else:
        criterion_rule = message("Take the split with the largest information gain.")
    if settings.log_base == "e":
        return [criterion_rule, message("Use natural logarithms.")]
    return [criterion_rule, message("Use logarithms to base 2.")]
