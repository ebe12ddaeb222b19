"""The four steps of each tree: the residuals, the tree, its leaf values and the update."""

from dataclasses import replace

from engine.formatting import format_significant
from engine.messages import Message, counted, message
from engine.models.boosting.booster import TreeFit
from engine.models.boosting.steps.results import (
    LEAF_HEADING,
    LEAF_VALUE_HEADING,
    MAX_ROWS_IN_FULL,
    TreeResults,
)
from engine.models.common.step_parts import lazy_grid
from engine.working.conditions import describe_conditions
from engine.working.step import Formula, LabelledTree, Step, StepBlock, StepCell

_FIRST_ROWS = 10  # those that are shown of a larger table
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ROW_HEADING = message("Row")


def residuals_step(results: TreeResults, is_in_rounds: bool = True) -> Step:
    """Return the step of the residuals, which also opens the tree's own working."""
    fit = results.fit
    before = _score_heading(fit.round_number - 1)
    if results.has_classes:
        rule = message(
            "The score F gives each row a probability p of “{name}”. The residual is r = y − p, "
            "where y is 1 for a row of that class and 0 for any other.",
            name=fit.booster.output_classes[fit.output],
        )
        headings = ["y", before, "p", "r"]
        examples = [results.prediction(0), results.residual(0)]
    else:
        rule = message("A row’s residual r is its true number y less the prediction so far, F.")
        headings = ["y", before, "r"]
        examples = [results.residual(0)]

    def table_row(row: int) -> list[StepCell]:
        cells: list[StepCell] = [_row_label(fit, row), results.target(row), results.score(row, fit.output)]
        if results.has_classes:
            cells.append(results.prediction(row))
        return [*cells, results.residual(row)]

    table = lazy_grid([_ROW_HEADING, *headings], _count_shown_rows(fit), table_row)
    blocks: tuple[StepBlock, ...] = (
        rule,
        _example_note(fit),
        *map(Formula, examples),
        table,
        *_shortening_notes(fit),
    )
    step = Step(message("{round}: the residuals", round=fit.name), blocks)
    return replace(step, stage=fit.round_number - 1, graph=_draw_tree(fit)) if is_in_rounds else step


def tree_step(results: TreeResults) -> Step:
    fit = results.fit
    grown = fit.grown
    rules = list(grown.rules())

    def table_row(index: int) -> list[StepCell]:
        rule = rules[index]
        conditions = describe_conditions(rule.conditions) if rule.conditions else message("Always")
        return [conditions, grown.node_name(rule.node), results.size(rule.node)]

    blocks = (
        message(
            "A regression tree is fitted to the residuals: each node takes the split that most reduces their "
            "squared error. This is tree {n}, whose own working shows the gain of every split.",
            n=fit.index + 1,
        ),
        lazy_grid([message("If"), LEAF_HEADING, message("Rows")], len(rules), table_row),
    )
    title = message("{round}: the tree", round=fit.name)
    return Step(title, blocks, stage=fit.round_number - 1, graph=_draw_tree(fit))


def leaf_values_step(results: TreeResults) -> Step:
    fit = results.fit
    grown = fit.grown
    leaves = [rule.node for rule in grown.rules()]

    def table_row(index: int) -> list[StepCell]:
        leaf = leaves[index]
        return [
            grown.node_name(leaf),
            results.residual_sum(leaf),
            results.weight(leaf),
            results.leaf_value(leaf),
        ]

    headings: list[StepCell] = [LEAF_HEADING, "S", "W" if results.has_classes else "n", LEAF_VALUE_HEADING]
    blocks = (
        results.leaf_rule(),
        message("For leaf {node}:", node=grown.node_name(leaves[0])),
        *results.leaf_formulas(leaves[0]),
        lazy_grid(headings, len(leaves), table_row),
    )
    title = message("{round}: the leaf values", round=fit.name)
    return Step(title, blocks, stage=fit.round_number - 1, graph=_draw_tree(fit))


def update_step(results: TreeResults) -> Step:
    fit = results.fit
    booster = fit.booster
    n_shown = _count_shown_rows(fit)
    leaves = fit.find_leaves(booster.data.x[:, :n_shown]).tolist()
    values = {leaf: results.leaf_value(leaf) for leaf in leaves}

    def table_row(row: int) -> list[StepCell]:
        value = values[leaves[row]]
        leaf = fit.grown.node_name(leaves[row])
        return [
            _row_label(fit, row),
            leaf,
            results.score(row, fit.output),
            value,
            results.new_score(row, value),
        ]

    before, after = map(_score_heading, (fit.round_number - 1, fit.round_number))
    blocks: list[StepBlock] = [
        message("Each row’s score moves by the value of its leaf, times the learning rate η."),
        _example_note(fit),
        Formula(results.new_score(0, values[leaves[0]])),
        lazy_grid([_ROW_HEADING, LEAF_HEADING, before, "γ", after], n_shown, table_row),
        *_shortening_notes(fit),
    ]
    ends_round = fit.output == booster.trees.n_outputs - 1
    if ends_round:
        old, new = booster.history.training_losses[fit.round_number - 1 : fit.round_number + 1].tolist()
        blocks.append(
            message("The log loss of the training rows goes from {old} to {new}.", old=old, new=new)
            if results.has_classes
            else message("The RMSE of the training rows goes from {old} to {new}.", old=old, new=new)
        )
    stage = fit.round_number if ends_round else fit.round_number - 1
    return Step(
        message("{round}: the update", round=fit.name), tuple(blocks), stage=stage, graph=_draw_tree(fit)
    )


def _draw_tree(fit: TreeFit) -> LabelledTree:
    grown = fit.grown
    tree = grown.tree
    labels = [
        f"{grown.node_name(node)}: γ = {format_significant(fit.values[node])}"
        if tree.is_leaf[node]
        else grown.split(node).feature.name
        for node in range(len(tree))
    ]
    edges = ["", *(grown.branch_condition(node).label().text() for node in range(1, len(tree)))]
    return LabelledTree(labels, tree.parent.tolist(), edges, message("{round}: the tree", round=fit.name))


def _score_heading(n_rounds: int) -> str:
    return "F" + str(n_rounds).translate(_SUBSCRIPTS)


def _row_label(fit: TreeFit, row: int) -> str:
    data = fit.booster.data
    return data.table.row_labels([int(data.rows[row])])[0]


def _example_note(fit: TreeFit) -> Message:
    return message("For row {row}:", row=_row_label(fit, 0))


def _count_shown_rows(fit: TreeFit) -> int:
    n_rows = len(fit.booster.data)
    return n_rows if n_rows <= MAX_ROWS_IN_FULL else _FIRST_ROWS


def _shortening_notes(fit: TreeFit) -> list[Message]:
    n_more = len(fit.booster.data) - _count_shown_rows(fit)
    note = counted(
        "One more row is worked out in the same way.", "{n} more rows are worked out in the same way.", n_more
    )
    return [note] if n_more else []
