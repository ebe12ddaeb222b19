"""The steps at one node: its rows, each candidate column, then the choice."""

from functools import partial

import numpy as np

from engine.arrays import Ints
from engine.digits import amount, brief, plain
from engine.messages import Listing, Message, counted, message, quoted
from engine.methods.trees.contest import Contest
from engine.methods.trees.grown import GrownTree
from engine.methods.trees.split import Split, Test
from engine.methods.trees.steps.checks import leaf_check, split_check
from engine.methods.trees.steps.choice_blocks import choice_blocks, ranking_blocks, why_gain_is_too_little
from engine.methods.trees.steps.column_blocks import column_blocks
from engine.methods.trees.steps.node_sums import NodeSums
from engine.methods.trees.tree import Reason, Tree
from engine.working.conditions import all_of
from engine.working.marks import Area, Cut
from engine.working.step import Block, Formula, Grid, Step

_MOST_ROWS_NAMED, _MOST_COLUMNS_NAMED = 20, 30
_STOPS_AFTER_TRYING = (Reason.LOW_GAIN, Reason.NO_SPLIT_ALLOWED)


def steps_at_each_node(tree: Tree) -> Ints:
    tries_columns = ~tree.is_leaf | np.isin(tree.reason, _STOPS_AFTER_TRYING)
    return np.where(tries_columns, tree.candidates + 2, tree.reason != Reason.NEVER_GROWN)


def step_about(grown: GrownTree, node: int) -> "partial[Step]":
    conditions = grown.conditions(node)
    return partial(
        Step,
        place=all_of(conditions) if node else message("The root: all training rows"),
        node=int(grown.tree.number[node]),
        rows=grown.table_rows(node),
        marks=(Area(conditions),),
    )


def node_step(sums: NodeSums, turn: int) -> Step:
    grown, node, conditions = sums.grown, sums.node, sums.group.conditions
    number, step = grown.name(node), partial(step_about(grown, node), stage=node)

    def marks(split: Split, is_final: bool) -> tuple[Area | Cut, ...]:
        edges = split.conditions()[: None if split.test is Test.EACH_VALUE else 1]
        return (Area(conditions), *(Cut(edge, conditions, is_final) for edge in edges))

    is_leaf = grown.tree.is_leaf[node]
    if not is_leaf or grown.tree.reason[node] in _STOPS_AFTER_TRYING:
        if turn == 0:
            return step(
                message("Node {node}: count the rows", node=number), (*_row_blocks(sums), *_outlook(sums))
            )
        if turn <= len(sums.contest.places):
            candidate = sums.contest.candidate(sums.contest.places[turn - 1])
            title = message("Node {node}: try “{column}”", node=number, column=candidate.feature.name)
            shown = marks(candidate.split(candidate.best), False) if len(candidate) else (Area(conditions),)
            return step(title, column_blocks(sums, candidate), marks=shown)
    if is_leaf:
        answer = grown.answer(node)
        title = (
            message("Node {node}: a leaf for “{label}”", node=number, label=answer)
            if isinstance(answer, str)
            else message("Node {node}: a leaf that gives {value}", node=number, value=brief(answer))
        )
        return step(title, _leaf_blocks(sums), stage=node + 1, check=partial(leaf_check, sums))
    split = grown.split(node)
    title = message("Node {node}: split on “{column}”", node=number, column=split.feature.name)
    return step(
        title, choice_blocks(sums), stage=node + 1, marks=marks(split, True), check=partial(split_check, sums)
    )


def _row_blocks(sums: NodeSums) -> list[Block]:
    grown, group = sums.grown, sums.group
    schema, blocks = grown.data.schema, who_is_here(sums)
    if group.mean:
        meaning = message(
            "The variance measures how far their values y of “{target}” lie from their mean ȳ.",
            target=schema.target,
        )
        return [*blocks, meaning, Formula(group.mean), Formula(group.impurity)]
    counted_as = message("Rows")
    if (weights := grown.measure.class_weights) is not None:
        pairs = [
            message("{name} × {weight}", name=n, weight=brief(w))
            for n, w in zip(schema.classes, weights, strict=True)
        ]
        blocks.append(
            message("Each row counts by the weight of its class: {weights}.", weights=Listing(pairs))
        )
        counted_as = message("Weight")
    counts = Grid.of([schema.target, *sums.formulas.figure_titles], [[counted_as, *group.figures]])
    if grown.settings.by_entropy:
        meaning = message(
            "The entropy H measures how mixed the classes are; p is each class’s share of the rows."
        )
    else:
        meaning = message(
            "The Gini index measures how mixed the classes are; p is each class’s share of the rows."
        )
    return [*blocks, counts, meaning, Formula(group.impurity)]


def who_is_here(sums: NodeSums) -> list[Block]:
    data, flow = sums.grown.data, sums.contest.flow
    blocks: list[Block] = [counted("S is the one row here.", "S is the {n} rows here.", len(flow))]
    if len(flow) <= _MOST_ROWS_NAMED:
        names = [
            name if weight == 1 else message("{name} × {weight}", name=name, weight=weight)
            for name, weight in zip(
                data.table.row_labels(data.rows[flow.rows].tolist()), flow.amounts.tolist(), strict=True
            )
        ]
        listed = Listing(names, _MOST_ROWS_NAMED)
        blocks = [
            counted(
                "S is the one row here: {names}.", "S is the {n} rows here: {names}.", len(flow), names=listed
            )
        ]
    if parts := np.count_nonzero(flow.amounts < 1):
        blocks.append(
            counted(
                "One was blank in a column above, so only a part of it is here. "
                "In all they count as {rows} rows.",
                "{n} were blank in a column above, so only a part of each is here. "
                "In all they count as {rows} rows.",
                int(parts),
                rows=amount(flow.amounts.sum()),
            )
        )
    return blocks


def drawn_columns(contest: Contest) -> list[Message]:
    names, lots = contest.grown.data.schema.names, contest.grown.lots
    if lots is None or not lots.draws_columns:
        return []
    first = next(lots.rounds(contest.node))
    said = counted(
        "One of the {columns} columns is drawn at random for this node: {names}.",
        "{n} of the {columns} columns are drawn at random for this node: {names}.",
        len(first),
        columns=len(names),
        names=quoted((names[place] for place in first), _MOST_COLUMNS_NAMED),
    )
    more = quoted((names[place] for place in contest.drawn[len(first) :]), _MOST_COLUMNS_NAMED)
    return [
        said,
        *[message("That gives no split, so more are drawn: {names}.", names=more)] * bool(more.items),
    ]


def _outlook(sums: NodeSums) -> list[Block]:
    names, contest = sums.grown.data.schema.names, sums.contest
    tried = quoted(names[place] for place in contest.places)
    blocks: list[Block] = [*drawn_columns(sums.contest)]
    blocks += [
        counted(
            "The values differ, and one column can split them: {names}.",
            "The values differ, so each of {n} columns is tried: {names}.",
            len(contest.places),
            names=tried,
        )
        if sums.grown.settings.is_regression
        else counted(
            "The classes are mixed, and one column can split them: {names}.",
            "The classes are mixed, so each of {n} columns is tried: {names}.",
            len(contest.places),
            names=tried,
        )
    ] * bool(contest.places)
    if constant := [names[place] for place in sorted(contest.drawn) if place not in contest.varying]:
        blocks.append(
            counted(
                "{names} has only one value here, so it is not a candidate.",
                "{names} have only one value each here, so they are not candidates.",
                len(constant),
                names=quoted(constant),
            )
        )
    if spent := [
        names[place] for place in contest.varying if place in contest.drawn and place not in contest.places
    ]:
        blocks.append(
            message(
                "A number column is used only once on a path. That rules out {names}.", names=quoted(spent)
            )
        )
    return blocks


def _leaf_blocks(sums: NodeSums) -> tuple[Block, ...]:
    reason, answer = Reason(sums.grown.tree.reason[sums.node]), sums.grown.answer(sums.node)
    if reason is Reason.NO_ROWS:
        if isinstance(answer, float):
            return (
                message(
                    "No row comes this way, so the leaf gives what its parent would, {value}.", value=answer
                ),
            )
        return (
            message(
                "No row comes this way, so the leaf takes the commonest class of its parent, “{label}”.",
                label=answer,
            ),
        )
    if reason is Reason.PURE:
        if isinstance(answer, float):
            return (
                *who_is_here(sums),
                message(
                    "Every row here has the value {value}, so there is nothing left to split.",
                    value=plain(answer),
                ),
            )
        return (
            *_row_blocks(sums),
            message("Every row here is “{label}”, so there is nothing left to split.", label=answer),
        )
    lead = ranking_blocks(sums, None) if reason in _STOPS_AFTER_TRYING else _row_blocks(sums)
    return (*lead, _why_it_stopped(reason, sums), leaf_answer(sums.grown, sums.node))


def leaf_answer(grown: GrownTree, node: int) -> Message:
    answer, counts = grown.answer(node), grown.tree.weighted_counts[node]
    if isinstance(answer, float) and grown.settings.leaf_value == "median":
        return message("The leaf gives the median of its rows, {value}.", value=answer)
    if isinstance(answer, float):
        return message("The leaf gives the mean of its rows, {value}.", value=answer)
    if np.isclose(counts, counts.max(), rtol=1e-12, atol=0).sum() > 1:
        return message(
            "The commonest classes are level, so the leaf takes the first of them in the table, “{label}”.",
            label=answer,
        )
    if grown.measure.class_weights is not None:
        return message("The leaf takes the class with the most weight, “{label}”.", label=answer)
    return message("The leaf takes the commonest class, “{label}”.", label=answer)


def _why_it_stopped(reason: Reason, sums: NodeSums) -> Message:
    settings = sums.grown.settings
    if reason is Reason.LOW_GAIN:
        return why_gain_is_too_little(sums)
    if reason is Reason.NO_CANDIDATE and sums.contest.varying:
        return message("Growth stops here: the only columns that vary are numbers that were used above.")
    return {
        Reason.CHOSEN_BY_HAND: message("This node was made a leaf by hand."),
        Reason.DEPTH_LIMIT: message(
            "Growth stops here: the depth limit is {depth}.", depth=settings.max_depth
        ),
        Reason.TOO_FEW_ROWS: message(
            "Growth stops here: a node needs at least {rows} rows to be split.",
            rows=settings.min_samples_split,
        ),
        Reason.LOW_IMPURITY: message(
            "Growth stops here: a node needs an impurity of {least} to be split.",
            least=plain(settings.min_impurity),
        ),
        Reason.NO_CANDIDATE: message(
            "Growth stops here: these rows agree in every input, so no column can split them."
        ),
        Reason.NO_SPLIT_ALLOWED: message("Growth stops here: no column has a split that may compete."),
        Reason.LEAF_LIMIT: message(
            "Growth stops here: the leaf limit is {leaves}, and the splits with "
            "the largest rows × gain came first.",
            leaves=settings.max_leaves,
        ),
        Reason.LEAVES_AGREE: message(
            "This node was split, but all its leaves gave the same class, so they are merged."
        ),
        Reason.MENDS_NO_ERROR: message(
            "This node was split, but its leaves got no more rows right, so the split is undone."
        ),
    }[reason]
