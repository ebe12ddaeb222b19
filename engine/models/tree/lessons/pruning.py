"""The questions of a tree's pruning."""

from collections.abc import Iterator
from dataclasses import replace

from engine.messages import message
from engine.models.tree.pruning.pruned_tree import PrunedTree
from engine.models.tree.steps.cost_complexity import CostComplexitySteps
from engine.models.tree.steps.node_pruning import NodePruningSteps
from engine.working.question import (
    Blank,
    ChoiceBlank,
    FillInTable,
    NumberBlank,
    Question,
    QuestionPart,
    find_ties,
    to_question_parts,
    without_sentences,
)
from engine.working.step import StepCell, StepTable

_HINTS = {
    "pessimistic": message("A leaf is expected to make N·U errors. A split makes the sum over its leaves."),
    "mdl": message("Add up the bits of all that has to be written, at the prices of the first step."),
}
_CHOICE_RULES = {
    "alpha": message("Take the last tree whose round has no greater α than that."),
    "leaves": message("Take the largest tree that keeps within that."),
    "one_se": message("Take the smallest tree whose error is within one standard error of the least."),
}
_FROM_THE_ROUNDS = (1, 2, 3)  # the columns with a tree's leaves, α and cost
_VALIDATION_HINT = message(
    "Send each validation row down the tree as it now stands, with this node as a split and then as a leaf."
)


def pruning_questions(pruned: PrunedTree, on_paper: bool) -> Iterator[Question]:
    turns = range(1, pruned.log.n_iterations + 1)
    if pruned.full.settings.pruning == "cost_complexity":
        rounds = CostComplexitySteps(pruned)
        yield Question.from_given_step(rounds.step(0))
        yield from (_round(rounds, turn, on_paper) for turn in turns)
        yield _choice_of_a_tree(rounds, on_paper)
    else:
        decisions = NodePruningSteps(pruned)
        opening = Question.from_given_step(decisions.step(0))
        columns = message(
            "“Here” is for the validation rows that reach the node. "
            "“Overall” is for all of them, with the decisions made so far."
        )
        yield replace(opening, parts=[*opening.parts, columns]) if pruned.validation_data else opening
        yield from (_decision(decisions, turn, on_paper) for turn in turns)


def _round(rounds: CostComplexitySteps, round: int, on_paper: bool) -> Question:
    pruned, step = rounds.pruned, rounds.step(round)
    nodes, costs, leaves = rounds.round_table(round)
    every = list(map(pruned.full.node_name, rounds.round_table(1)[0].tolist()))
    names = list(map(pruned.full.node_name, nodes.tolist()))
    weighings = [rounds.calculate_alpha(round, node, costs[node], leaves[node]) for node in nodes.tolist()]
    lines: list[list[StepCell | Blank]] = [
        [
            ChoiceBlank(
                message("Node t"),
                every,
                [every.index(name)],
                message("It is still a split."),
                is_trivial=True,
            )
            if on_paper and round > 1
            else name,
            NumberBlank(each.leaf_cost, hint=message("Take the cost of the node as if it were a leaf.")),
            NumberBlank(
                each.subtree_cost, hint=message("Add up the costs of the leaves that are now below the node.")
            ),
            NumberBlank(
                each.n_leaves, hint=message("Count the leaves that are now below the node."), is_trivial=True
            ),
            NumberBlank(each.alpha, with_symbols=True),
        ]
        for name, each in zip(names, weighings, strict=True)
    ]
    grid = next(block for block in step.blocks if isinstance(block, StepTable))
    alphas, options = [each.alpha.value for each in weighings], every if on_paper else names
    strongest = options.index(names[alphas.index(max(alphas))])
    weakest = ChoiceBlank(
        message("Which node is cut?"),
        [message("Node {node}", node=name) for name in options],
        [options.index(names[place]) for place in find_ties(alphas, grid.best_row or 0)],
        message("The weakest link saves least for each of its extra leaves."),
        {strongest: message("That node has the largest α. The weakest link has the least.")},
    )
    lead = [message("List the nodes that are still splits, by number.")] * (on_paper and round > 1)
    parts: list[QuestionPart] = [
        *lead,
        FillInTable([heading.text for heading in grid.headings], lines),
        weakest,
    ]
    return Question(message("Round {round}", round=round), parts, step, stage=pruned.stage_after(round - 1))


def _choice_of_a_tree(rounds: CostComplexitySteps, on_paper: bool) -> Question:
    """The errors on other rows are given. On paper, the figures that the rounds ask for are not."""
    pruned, step = rounds.pruned, rounds.step(rounds.pruned.log.n_iterations + 1)
    grid = next(block for block in step.blocks if isinstance(block, StepTable))
    shown = [place for place in range(len(grid.headings)) if not (on_paper and place in _FROM_THE_ROUNDS)]
    lines = [[grid.row(tree)[place] for place in shown] for tree in range(grid.length)]
    table = FillInTable([grid.headings[place].text for place in shown], lines)
    rule = _CHOICE_RULES.get(
        pruned.full.settings.choose_by, message("Take the smallest tree with the least error.")
    )
    trees = [message("Tree {tree}", tree=str(tree)) for tree in range(grid.length)]
    choice = ChoiceBlank(message("Which tree is taken?"), trees, [pruned.log.n_applied], rule)
    lead = message("Tree 0 is the full tree, and each round gives the next.")
    parts: list[QuestionPart] = [step.blocks[0], lead, *[table] * (len(shown) > 1), rule, choice]
    return Question(step.title, parts, step, stage=pruned.stage_after(0))


def _decision(decisions: NodePruningSteps, turn: int, on_paper: bool) -> Question:
    pruned, step = decisions.pruned, decisions.step(turn)
    log, pruning, at = pruned.log, pruned.full.settings.pruning, turn - 1
    blocks, hint = without_sentences(step.blocks), _HINTS.get(pruning, _VALIDATION_HINT)
    # The table of a node's leaves tells what was cut below it.
    parts: list[QuestionPart] = to_question_parts(
        blocks[-1:] if on_paper and pruning == "pessimistic" else blocks, hint
    )
    options = [message("Keep the split"), message("Make it a leaf")]  # in the order of `Action`
    if pruning == "pessimistic" and pruned.full.settings.subtree_raising:
        options.append(message("Raise its largest branch"))
    if pruned.full.tree.is_protected[log.node[at]]:
        parts.append(message("A choice made by hand needs this split, so it stays whatever the figures say."))
    else:
        rule = message("Compare the figures, by the rule of the first step.")
        parts.append(ChoiceBlank(message("What becomes of this node?"), options, [int(log.action[at])], rule))
    title = message("Node {node}: prune it or not", node=pruned.full.node_name(log.node[at]))
    return Question(title, parts, step, step.location, pruned.stage_after(at))
