"""The questions in which a student prunes a tree by cost-complexity, round by round."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from engine.messages import message
from engine.models.tree.pruning.pruned_tree import PrunedTree
from engine.models.tree.steps.cost_complexity import AlphaCalculation, CostComplexitySteps
from engine.working.question import (
    Blank,
    ChoiceBlank,
    FillInTable,
    NumberBlank,
    Question,
    QuestionPart,
    find_ties,
)
from engine.working.step import StepCell, StepTable

_SELECTION_RULES = {
    "alpha": message("Take the last tree whose round has no greater α than that."),
    "leaves": message("Take the largest tree that keeps within that."),
    "one_se": message("Take the smallest tree whose error is within one standard error of the least."),
}
_ROUND_RESULT_COLUMNS = (1, 2, 3)  # a tree's leaves, α and cost, in the table of the pruning path


def cost_complexity_questions(pruned: PrunedTree, on_paper: bool) -> Iterator[Question]:
    """Yield the rule as a given step, a question on each round, and one on the tree that is taken."""
    steps = CostComplexitySteps(pruned)
    yield Question.from_given_step(steps.step(0))
    for round_number in range(1, pruned.log.n_iterations + 1):
        yield _round_question(steps, round_number, on_paper)
    yield _tree_selection_question(steps, on_paper)


def _round_question(steps: CostComplexitySteps, round_number: int, on_paper: bool) -> Question:
    """Return the question that asks for each split's α in one round, from 1, and for the weakest link."""
    pruned = steps.pruned
    step = steps.round_step(round_number)
    step_table = next(block for block in step.blocks if isinstance(block, StepTable))
    nodes, subtree_costs, leaf_counts = steps.round_table(round_number)
    calculations = {
        node: steps.calculate_alpha(round_number, node, subtree_costs[node], leaf_counts[node])
        for node in nodes.tolist()
    }
    # On paper every round has the same lines, since fewer would reveal what the earlier rounds cut.
    listed = steps.round_table(1)[0].tolist() if on_paper else nodes.tolist()
    hides_cuts = on_paper and round_number > 1
    rows: list[list[StepCell | Blank]] = []
    for node in listed:
        if node in calculations:
            blanks = _alpha_blanks(calculations[node])
        else:  # its line must look like any other
            blanks = [replace(blank, is_spare=True) for blank in _alpha_blanks(calculations[nodes[0]])]
        if hides_cuts:
            blanks = [replace(blank, is_trivial=False) for blank in blanks]
        rows.append([pruned.full.node_name(node), *blanks])

    parts: list[QuestionPart] = []
    if hides_cuts:
        parts.append(message("Fill in only the lines of the nodes that are still splits."))
    parts.append(FillInTable([heading.text for heading in step_table.headings], rows))
    alphas = [calculation.alpha.value for calculation in calculations.values()]
    options = list(map(pruned.full.node_name, listed))
    names = list(map(pruned.full.node_name, calculations))
    parts.append(_weakest_link_choice(options, names, alphas, step_table.best_row or 0))
    return Question(
        message("Round {round}", round=round_number),
        parts,
        step,
        stage=pruned.stage_after(round_number - 1),
        questions_after=partial(_questions_after_cut, steps, round_number) if on_paper else None,
    )


def _questions_after_cut(steps: CostComplexitySteps, round_number: int, option: int) -> list[Question]:
    """Return the later questions on paper, for a student who cuts the node of this option in a round."""
    pruned = steps.pruned
    node = int(steps.round_table(1)[0][option])
    is_split = node in steps.round_table(round_number)[0]
    is_cut_anyway = node in pruned.log.node[pruned.log.iteration == round_number - 1]
    if is_split and not is_cut_anyway:
        steps = CostComplexitySteps(pruned.with_cut(round_number - 1, node))
    log = steps.pruned.log
    questions = [
        _round_question(steps, later, True) for later in range(round_number + 1, log.n_iterations + 1)
    ]
    if len(log.chosen_tree):
        questions.append(_tree_selection_question(steps, True))
    return questions


def _alpha_blanks(calculation: AlphaCalculation) -> list[NumberBlank]:
    """Return the blanks for a node's cost as a leaf, its subtree's cost and number of leaves, and its α."""
    return [
        NumberBlank(calculation.leaf_cost, hint=message("Take the cost of the node as if it were a leaf.")),
        NumberBlank(
            calculation.subtree_cost,
            hint=message("Add up the costs of the leaves that are now below the node."),
        ),
        NumberBlank(
            calculation.n_leaves,
            hint=message("Count the leaves that are now below the node."),
            is_trivial=True,
        ),
        NumberBlank(calculation.alpha, with_symbols=True),
    ]


def _weakest_link_choice(
    options: list[str], names: list[str], alphas: list[float], weakest_index: int
) -> ChoiceBlank:
    """Return the blank that asks which of the nodes named in `options` is cut.

    `names` and `alphas` describe the round's splits, of which the one at `weakest_index` is cut.
    """
    correct_options = [options.index(names[index]) for index in find_ties(alphas, weakest_index)]
    strongest_option = options.index(names[alphas.index(max(alphas))])
    return ChoiceBlank(
        message("Which node is cut?"),
        [message("Node {node}", node=name) for name in options],
        correct_options,
        message("The weakest link saves least for each of its extra leaves."),
        {strongest_option: message("That node has the largest α. The weakest link has the least.")},
    )


def _tree_selection_question(steps: CostComplexitySteps, on_paper: bool) -> Question:
    """Return the question that asks which tree of the pruning path is taken.

    The held-out errors are given. On paper, the columns that would reveal the rounds' answers are left out.
    """
    pruned = steps.pruned
    step = steps.step(pruned.log.n_iterations + 1)
    step_table = next(block for block in step.blocks if isinstance(block, StepTable))
    tree_indices = range(step_table.length)
    hidden_columns = _ROUND_RESULT_COLUMNS if on_paper else ()
    columns = [column for column in range(len(step_table.headings)) if column not in hidden_columns]

    parts: list[QuestionPart] = [
        step.blocks[0],
        message("Tree 0 is the full tree, and each round gives the next."),
    ]
    if len(columns) > 1:  # the first column only numbers the trees
        headings = [step_table.headings[column].text for column in columns]
        rows = [[step_table.row(index)[column] for column in columns] for index in tree_indices]
        parts.append(FillInTable(headings, rows))
    rule = _SELECTION_RULES.get(
        pruned.full.settings.choose_by, message("Take the smallest tree with the least error.")
    )
    options = [message("Tree {tree}", tree=str(index)) for index in tree_indices]
    parts += [rule, ChoiceBlank(message("Which tree is taken?"), options, [pruned.log.n_applied], rule)]
    return Question(step.title, parts, step, stage=pruned.stage_after(0))
