"""The questions of a tree's pruning."""

from collections.abc import Iterator
from dataclasses import replace

from engine.messages import message
from engine.methods.trees.pruning.pruned import Pruned
from engine.methods.trees.steps.decisions import DecisionSteps
from engine.methods.trees.steps.rounds import RoundSteps
from engine.working.question import (
    Blank,
    Choice,
    Figure,
    Form,
    Part,
    Question,
    asked,
    level_with,
    without_words,
)
from engine.working.step import Cell, Grid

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


def pruning_questions(pruned: Pruned, on_paper: bool) -> Iterator[Question]:
    turns = range(1, pruned.log.turns + 1)
    if pruned.full.settings.pruning == "cost_complexity":
        rounds = RoundSteps(pruned)
        yield Question.giving(rounds.step(0))
        yield from (_round(rounds, turn, on_paper) for turn in turns)
        yield _choice_of_a_tree(rounds, on_paper)
    else:
        decisions = DecisionSteps(pruned)
        opening = Question.giving(decisions.step(0))
        columns = message(
            "“Here” is for the validation rows that reach the node. "
            "“Overall” is for all of them, with the decisions made so far."
        )
        yield replace(opening, parts=[*opening.parts, columns]) if pruned.held_out else opening
        yield from (_decision(decisions, turn, on_paper) for turn in turns)


def _round(rounds: RoundSteps, round: int, on_paper: bool) -> Question:
    pruned, step = rounds.pruned, rounds.step(round)
    nodes, costs, leaves = rounds.table(round)
    every = list(map(pruned.full.name, rounds.table(1)[0].tolist()))
    names = list(map(pruned.full.name, nodes.tolist()))
    weighings = [rounds.weighing(round, node, costs[node], leaves[node]) for node in nodes.tolist()]
    lines: list[list[Cell | Blank]] = [
        [
            Choice(
                message("Node t"), every, [every.index(name)], message("It is still a split."), is_minor=True
            )
            if on_paper and round > 1
            else name,
            Figure(each.as_leaf, hint=message("Take the cost of the node as if it were a leaf.")),
            Figure(
                each.of_subtree, hint=message("Add up the costs of the leaves that are now below the node.")
            ),
            Figure(each.leaves, hint=message("Count the leaves that are now below the node."), is_minor=True),
            Figure(each.alpha, with_symbols=True),
        ]
        for name, each in zip(names, weighings, strict=True)
    ]
    grid = next(block for block in step.blocks if isinstance(block, Grid))
    alphas, options = [each.alpha.value for each in weighings], every if on_paper else names
    strongest = options.index(names[alphas.index(max(alphas))])
    weakest = Choice(
        message("Which node is cut?"),
        [message("Node {node}", node=name) for name in options],
        [options.index(names[place]) for place in level_with(alphas, grid.best or 0)],
        message("The weakest link saves least for each of its extra leaves."),
        {strongest: message("That node has the largest α. The weakest link has the least.")},
    )
    lead = [message("List the nodes that are still splits, by number.")] * (on_paper and round > 1)
    parts: list[Part] = [*lead, Form([heading.text for heading in grid.headings], lines), weakest]
    return Question(message("Round {round}", round=round), parts, step, stage=pruned.stage_after(round - 1))


def _choice_of_a_tree(rounds: RoundSteps, on_paper: bool) -> Question:
    """The errors on other rows are given. On paper, the figures that the rounds ask for are not."""
    pruned, step = rounds.pruned, rounds.step(rounds.pruned.log.turns + 1)
    grid = next(block for block in step.blocks if isinstance(block, Grid))
    shown = [place for place in range(len(grid.headings)) if not (on_paper and place in _FROM_THE_ROUNDS)]
    lines = [[grid.row(tree)[place] for place in shown] for tree in range(grid.length)]
    table = Form([grid.headings[place].text for place in shown], lines)
    rule = _CHOICE_RULES.get(
        pruned.full.settings.choose_by, message("Take the smallest tree with the least error.")
    )
    trees = [message("Tree {tree}", tree=str(tree)) for tree in range(grid.length)]
    choice = Choice(message("Which tree is taken?"), trees, [pruned.log.taken], rule)
    lead = message("Tree 0 is the full tree, and each round gives the next.")
    parts: list[Part] = [step.blocks[0], lead, *[table] * (len(shown) > 1), rule, choice]
    return Question(step.title, parts, step, stage=pruned.stage_after(0))


def _decision(decisions: DecisionSteps, turn: int, on_paper: bool) -> Question:
    pruned, step = decisions.pruned, decisions.step(turn)
    log, pruning, at = pruned.log, pruned.full.settings.pruning, turn - 1
    blocks, hint = without_words(step.blocks), _HINTS.get(pruning, _VALIDATION_HINT)
    # The table of a node's leaves tells what was cut below it.
    parts: list[Part] = asked(blocks[-1:] if on_paper and pruning == "pessimistic" else blocks, hint)
    options = [message("Keep the split"), message("Make it a leaf")]  # in the order of `Action`
    if pruning == "pessimistic" and pruned.full.settings.subtree_raising:
        options.append(message("Raise its largest branch"))
    if pruned.full.tree.is_protected[log.node[at]]:
        parts.append(message("A choice made by hand needs this split, so it stays whatever the figures say."))
    else:
        rule = message("Compare the figures, by the rule of the first step.")
        parts.append(Choice(message("What becomes of this node?"), options, [int(log.action[at])], rule))
    title = message("Node {node}: prune it or not", node=pruned.full.name(log.node[at]))
    return Question(title, parts, step, step.place, pruned.stage_after(at))
