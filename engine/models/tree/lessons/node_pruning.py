"""The questions in which a student prunes a tree node by node."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from engine.messages import Message, message
from engine.models.tree.pruning.log import PruningAction
from engine.models.tree.pruning.pruned_tree import PrunedTree
from engine.models.tree.steps.node_pruning import NodePruningSteps
from engine.models.tree.steps.pessimistic import describe_raising
from engine.working.question import (
    Blank,
    ChoiceBlank,
    FillInTable,
    NumberBlank,
    Question,
    to_question_parts,
    without_sentences,
)
from engine.working.step import Formula, StepCell

_PRE_PRUNING_TEST = message("Test the node as a leaf, and as a split whose branches are leaves.")
_HINTS_BY_PRUNING = {
    "pre": _PRE_PRUNING_TEST,
    "pessimistic": message("A leaf is expected to make N·U errors. A split makes the sum over its leaves."),
    "mdl": message("Add up the bits of all that has to be written, at the prices of the first step."),
}
_VALIDATION_HINT = message(
    "Send each validation row down the tree as it now stands, with this node as a split and then as a leaf."
)


def node_pruning_questions(pruned: PrunedTree, on_paper: bool) -> Iterator[Question]:
    """Yield the pruning's rule as a given step, and then a question on each node.

    On paper the questions must not reveal the decisions, so each split of the full tree has exactly one.
    """
    steps = NodePruningSteps(pruned)
    opening = Question.from_given_step(steps.step(0))
    yield replace(opening, parts=[*opening.parts, *_instructions(pruned, on_paper)])
    if not on_paper:
        yield from (_node_question(steps, index, False) for index in range(pruned.log.n_iterations))
    elif pruned.full.settings.pruning == "pre":
        yield from _pre_pruning_sections(steps)
    else:
        yield from (_node_question(steps, index, True) for index in _find_first_visits(pruned))


def _instructions(pruned: PrunedTree, on_paper: bool) -> Iterator[Message]:
    settings = pruned.full.settings
    if settings.pruning == "pre":
        yield _PRE_PRUNING_TEST
    if pruned.validation_data:
        yield message(
            "“Here” is for the validation rows that reach the node. "
            "“Overall” is for all of them, with the decisions made so far."
        )
    if on_paper and settings.pruning == "pre":
        yield message("Leave the section of a node empty if you have refused a split above it.")
    if on_paper and settings.pruning == "pessimistic" and settings.subtree_raising:
        yield message(
            "Leave the line for raising a node empty if that node has become a leaf. "
            "If you raise a branch, prune it again on spare paper before you go on."
        )


def _find_first_visits(pruned: PrunedTree) -> list[int]:
    """Return the index of the first decision on each node. Only raising a branch leads to further ones."""
    return sorted(np.unique(pruned.log.node, return_index=True)[1].tolist())


def _pre_pruning_sections(steps: NodePruningSteps) -> Iterator[Question]:
    """Yield a question on every split. Those below a refused split are spare."""
    pruned = steps.pruned
    splits = np.flatnonzero(~pruned.full.tree.is_leaf).tolist()
    tested = pruned.log.node.tolist()
    all_made = NodePruningSteps(pruned.with_actions([PruningAction.KEEP] * len(splits)))
    for index, node in enumerate(splits):
        is_spare = node not in tested
        question = (
            _node_question(all_made, index, True)
            if is_spare
            else _node_question(steps, tested.index(node), True)
        )
        # Counts that were given would show which sections are spare.
        yield question.map_blanks(partial(replace, is_trivial=False, is_spare=is_spare)) if node else question


def _node_question(steps: NodePruningSteps, decision_index: int, on_paper: bool) -> Question:
    """Return the question on one entry of the pruning log, which keeps, cuts or raises a node's subtree."""
    pruned = steps.pruned
    settings = pruned.full.settings
    node = pruned.log.node[decision_index]
    step = steps.step(decision_index + 1)  # step 0 states the rule
    is_pessimistic = settings.pruning == "pessimistic"
    blocks = without_sentences(step.blocks)
    if is_pessimistic:  # the table asks for the U that the formula works out
        blocks = [block for block in blocks if not isinstance(block, Formula)]
    parts = to_question_parts(blocks, _HINTS_BY_PRUNING.get(settings.pruning, _VALIDATION_HINT))
    if on_paper and is_pessimistic:  # the table of the node's leaves would reveal what was cut below it
        assert isinstance(parts[-1], FillInTable)
        parts = [_with_spare_raising(pruned, decision_index, parts[-1])]

    if pruned.full.tree.is_protected[node]:
        parts.append(message("A choice made by hand needs this split, so it stays whatever the figures say."))
    else:
        options = [message("Keep the split"), message("Make it a leaf")]  # in the order of `PruningAction`
        if is_pessimistic and settings.subtree_raising:
            options.append(message("Raise its largest branch"))
        action = int(pruned.log.action[decision_index])
        hint = message("Compare the figures, by the rule of the first step.")
        cuts_on_draw = settings.prune_on_draw or settings.pruning != "reduced_error"
        on_draw = PruningAction.PRUNE if cuts_on_draw else PruningAction.KEEP
        prompt = message("What becomes of this node?")
        parts.append(ChoiceBlank(prompt, options, [action], hint, option_on_draw=on_draw))
    title = message("Node {node}: prune it or not", node=pruned.full.node_name(node))
    return Question(
        title,
        parts,
        step,
        step.location,
        stage=pruned.stage_after(decision_index),
        questions_after=partial(_questions_after_action, pruned, decision_index) if on_paper else None,
    )


def _with_spare_raising(pruned: PrunedTree, decision_index: int, table: FillInTable) -> FillInTable:
    """Return the table of alternatives with a line for raising even a branch that has been cut."""
    child = pruned.log.largest_child[decision_index]
    could_raise = pruned.full.settings.subtree_raising and not pruned.full.tree.is_leaf[child]
    if not could_raise or not np.isnan(pruned.log.raised_loss[decision_index]):
        return table
    blank = table.rows[-1][-1]
    assert isinstance(blank, NumberBlank)
    spare: list[StepCell | Blank] = [describe_raising(pruned, decision_index), replace(blank, is_spare=True)]
    return replace(table, rows=[*table.rows, spare])


def _questions_after_action(pruned: PrunedTree, decision_index: int, action: int) -> list[Question]:
    """Return the later questions on paper, for a student who takes this `PruningAction` at a node."""
    # To raise a branch that is a leaf is to make the node a leaf.
    if action == PruningAction.RAISE and np.isnan(pruned.log.raised_loss[decision_index]):
        action = PruningAction.PRUNE
    steps = NodePruningSteps(pruned.with_actions([*pruned.log.action[:decision_index].tolist(), action]))
    later = (index for index in _find_first_visits(steps.pruned) if index > decision_index)
    return [_node_question(steps, index, True) for index in later]
