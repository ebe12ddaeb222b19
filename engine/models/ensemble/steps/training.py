"""The steps that show which rows a forest's trees get, and how the trees are grown."""

import numpy as np

from engine.messages import Message, counted, message
from engine.models.common.step_parts import lazy_grid
from engine.models.ensemble.forest import Forest
from engine.models.ensemble.plan import ForestPlan, SplitStrategy
from engine.preprocessing.row_labels import label_counted_rows
from engine.working.step import MemberLink, Step, StepBlock, StepCell

TREE_HEADING = message("Tree")
ROW_HEADING = message("Row")


def sample_step(plan: ForestPlan, tree: int) -> Step:
    """Return the step that lists how often each row was drawn for one tree."""
    data = plan.data
    counts = plan.sample_counts(tree)
    rows = data.rows[data.first_copies]
    times_drawn = np.add.reduceat(counts, data.first_copies, dtype=np.intp)

    def table_row(index: int) -> list[StepCell]:
        (name,) = label_counted_rows(data, rows[index : index + 1])
        return [name, int(times_drawn[index]), "" if times_drawn[index] else message("left out")]

    blocks: list[StepBlock] = [_describe_sampling(plan)]
    if plan.has_oob_rows:
        n_drawn = int(np.count_nonzero(counts))
        blocks.append(
            message(
                "Different rows drawn: {drawn}. Rows left out: {left}.",
                drawn=n_drawn,
                left=len(data) - n_drawn,
            )
        )
        if plan.bootstrap:
            blocks.append(message("A row that is drawn twice counts as two rows in all that follows."))
        blocks.append(lazy_grid([ROW_HEADING, message("Times drawn"), ""], len(times_drawn), table_row))
    return Step(
        message("Tree {n}: its sample", n=tree + 1), tuple(blocks), rows=data.rows[counts > 0], stage=0
    )


def forest_step(plan: ForestPlan, forest: Forest) -> Step:
    """Return the step that says how the trees are grown, and lists each one's root and size."""
    nodes = forest.nodes
    names = plan.data.schema.feature_names

    def table_row(tree: int) -> list[StepCell]:
        root_feature = "" if nodes.is_leaf[tree] else names[nodes.feature[tree]]
        cells: list[StepCell] = [str(tree + 1), root_feature]
        if plan.has_oob_rows:
            cells.append(int(np.count_nonzero(plan.sample_counts(tree) == 0)))
        return [*cells, int(forest.leaf_counts[tree]), int(forest.depths[tree])]

    left_out = [message("Left out")] if plan.has_oob_rows else []
    blocks = (
        _describe_sampling(plan),
        _describe_splitting(plan),
        message(
            "The draws follow from the seed, {seed}, so they are the same each time.",
            seed=str(plan.data.seed),
        ),
        lazy_grid(
            [TREE_HEADING, message("Root"), *left_out, message("Leaves"), message("Depth")],
            len(forest),
            table_row,
        ),
    )
    title = counted("Grow one tree", "Grow {n} trees", len(forest))
    return Step(title, blocks, buttons=(MemberLink(message("See how a tree is grown")),))


def _describe_sampling(plan: ForestPlan) -> Message:
    sizes = {"n": plan.draws_per_stratum, "rows": len(plan.data)}
    if not plan.has_oob_rows:
        return message("Each tree gets all {rows} training rows.", **sizes)
    if plan.is_balanced and plan.bootstrap:
        return message("For each tree, {n} rows are drawn from every class, with replacement.", **sizes)
    if plan.is_balanced:
        return message("For each tree, {n} different rows are drawn from every class.", **sizes)
    if plan.bootstrap:
        return message(
            "For each tree, {n} rows are drawn from the {rows} training rows, with replacement.", **sizes
        )
    return message("For each tree, {n} different rows are drawn from the {rows} training rows.", **sizes)


def _describe_splitting(plan: ForestPlan) -> Message:
    sizes = {"n": plan.max_features, "columns": len(plan.tie_order)}
    if plan.split_strategy is SplitStrategy.TOTALLY_RANDOM:
        return message(
            "At each node both the column and the cut are drawn at random, down to depth {depth}. No answer "
            "is looked at.",
            depth=plan.tree_settings.max_depth,
        )
    if plan.split_strategy is SplitStrategy.RANDOM:
        return message(
            "At each node, {n} of the {columns} columns are drawn, each with one cut at random. The best of "
            "those cuts is made.",
            **sizes,
        )
    if plan.draws_features:
        return message(
            "At each node, {n} of the {columns} columns are drawn, and the best split among them is made.",
            **sizes,
        )
    return message("At each node all columns are tried, and the best split is made.")
