"""The rows that the trees get, and how they grow on them."""

import numpy as np

from engine.messages import Message, counted, message
from engine.methods.common.sums import lazy_grid
from engine.methods.forests.forest import Forest
from engine.methods.forests.plan import Cutting, Plan
from engine.working.step import Block, Cell, Step, Visit

TREE = message("Tree")
ROW = message("Row")


def sample_step(plan: Plan, tree: int) -> Step:
    data, counts = plan.data, plan.sample(tree)

    def line(row: int) -> list[Cell]:
        (name,) = data.table.row_labels([int(data.rows[row])])
        return [name, int(counts[row]), "" if counts[row] else message("left out")]

    blocks: list[Block] = [_how_rows_are_drawn(plan)]
    if plan.leaves_rows_out:
        drawn = int(np.count_nonzero(counts))
        blocks += [
            message(
                "Different rows drawn: {drawn}. Rows left out: {left}.", drawn=drawn, left=len(data) - drawn
            ),
            *[message("A row that is drawn twice counts as two rows in all that follows.")] * plan.replaces,
            lazy_grid([ROW, message("Times drawn"), ""], len(data), line),
        ]
    return Step(
        message("Tree {n}: its sample", n=tree + 1), tuple(blocks), rows=data.rows[counts > 0], stage=0
    )


def forest_step(plan: Plan, forest: Forest) -> Step:
    nodes, names = forest.nodes, plan.data.schema.names

    def line(tree: int) -> list[Cell]:
        asked = "" if nodes.is_leaf[tree] else names[nodes.feature[tree]]
        left = [int(np.count_nonzero(plan.sample(tree) == 0))] * plan.leaves_rows_out
        return [str(tree + 1), asked, *left, int(forest.leaves[tree]), int(forest.depths[tree])]

    left_out = [message("Left out")] * plan.leaves_rows_out
    blocks = (
        _how_rows_are_drawn(plan),
        _how_nodes_are_split(plan),
        message(
            "The draws follow from the seed, {seed}, so they are the same each time.",
            seed=str(plan.data.seed),
        ),
        lazy_grid([TREE, message("Root"), *left_out, message("Leaves"), message("Depth")], len(forest), line),
    )
    title = counted("Grow one tree", "Grow {n} trees", len(forest))
    return Step(title, blocks, buttons=(Visit(message("See how a tree is grown")),))


def _how_rows_are_drawn(plan: Plan) -> Message:
    sizes = {"n": plan.draws_from_a_pool, "rows": len(plan.data)}
    if not plan.leaves_rows_out:
        return message("Each tree gets all {rows} training rows.", **sizes)
    if plan.is_balanced and plan.replaces:
        return message("For each tree, {n} rows are drawn from every class, with replacement.", **sizes)
    if plan.is_balanced:
        return message("For each tree, {n} different rows are drawn from every class.", **sizes)
    if plan.replaces:
        return message(
            "For each tree, {n} rows are drawn from the {rows} training rows, with replacement.", **sizes
        )
    return message("For each tree, {n} different rows are drawn from the {rows} training rows.", **sizes)


def _how_nodes_are_split(plan: Plan) -> Message:
    sizes = {"n": plan.columns, "columns": len(plan.tie_order)}
    if plan.cutting is Cutting.BLIND:
        return message(
            "At each node both the column and the cut are drawn at random, down to depth {depth}. No answer "
            "is looked at.",
            depth=plan.growth.max_depth,
        )
    if plan.cutting is Cutting.DRAWN:
        return message(
            "At each node, {n} of the {columns} columns are drawn, each with one cut at random. The best of "
            "those cuts is made.",
            **sizes,
        )
    if plan.draws_columns:
        return message(
            "At each node, {n} of the {columns} columns are drawn, and the best split among them is made.",
            **sizes,
        )
    return message("At each node all columns are tried, and the best split is made.")
