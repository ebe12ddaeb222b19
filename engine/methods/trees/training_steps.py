"""The working of a tree, node by node: its rows, each candidate column, then the choice."""

from functools import lru_cache, partial
from itertools import islice

import numpy as np

from engine.messages import Listing, Message, counted, message, quoted
from engine.methods.trees.checks import leaf_check, split_check
from engine.methods.trees.choice_blocks import choice_blocks
from engine.methods.trees.column_blocks import column_blocks
from engine.methods.trees.grown import GrownTree
from engine.methods.trees.node_sums import NodeSums
from engine.methods.trees.split import Split, Test
from engine.methods.trees.tree import Reason
from engine.working.conditions import all_of
from engine.working.step import Area, Block, Cut, Formula, Grid, Step
from engine.working.working import Working

_MOST_ROWS_NAMED = 20
_MOST_RULES = 40


def training_working(grown: GrownTree) -> Working:
    tree = grown.tree
    starts = np.append(0, np.cumsum(np.where(tree.is_leaf, 1, tree.candidates + 2)))
    sums_at = lru_cache(maxsize=2)(partial(NodeSums, grown))

    def step(place: int) -> Step:
        node = int(np.searchsorted(starts, place, side="right")) - 1
        return _node_step(sums_at(node), place - int(starts[node])) if node < len(tree) else _last_step(grown)

    return Working(int(starts[-1]) + 1, step, lambda node: int(starts[node]))


def _node_step(sums: NodeSums, turn: int) -> Step:
    grown, node, conditions = sums.grown, sums.node, sums.group.conditions
    number = str(node + 1)
    step = partial(
        Step,
        place=all_of(conditions) if node else message("The root: all training rows"),
        node=node,
        rows=grown.data.rows[sums.contest.rows],
        stage=node,
        marks=(Area(conditions),),
    )

    def marks(split: Split, is_final: bool) -> tuple[Area | Cut, ...]:
        edges = split.conditions()[: None if split.test is Test.EACH_VALUE else 1]
        return (Area(conditions), *(Cut(edge, conditions, is_final) for edge in edges))

    if grown.tree.is_leaf[node]:
        title = message("Node {node}: a leaf for “{label}”", node=number, label=grown.class_name(node))
        return step(title, _leaf_blocks(sums), stage=node + 1, check=partial(leaf_check, sums))
    if turn == 0:
        return step(
            message("Node {node}: count the rows", node=number), (*_row_blocks(sums), *_outlook(sums))
        )
    if turn <= len(sums.contest.places):
        candidate = sums.contest.candidate(sums.contest.places[turn - 1])
        title = message("Node {node}: try “{column}”", node=number, column=candidate.feature.name)
        return step(
            title, column_blocks(sums, candidate), marks=marks(candidate.split(candidate.best), False)
        )
    split = grown.split(node)
    title = message("Node {node}: split on “{column}”", node=number, column=split.feature.name)
    return step(
        title, choice_blocks(sums), stage=node + 1, marks=marks(split, True), check=partial(split_check, sums)
    )


def _row_blocks(sums: NodeSums) -> list[Block]:
    data, group, rows = sums.grown.data, sums.group, sums.contest.rows
    if len(rows) <= _MOST_ROWS_NAMED:
        names = Listing(data.table.row_labels(data.rows[rows].tolist()), _MOST_ROWS_NAMED)
        who = counted(
            "S is the one row here: {names}.", "S is the {n} rows here: {names}.", len(rows), names=names
        )
    else:
        who = counted("S is the one row here.", "S is the {n} rows here.", len(rows))
    counts = Grid.of(
        [data.schema.target, *sums.formulas.classes, message("Total")],
        [[message("Rows"), *group.counts, group.size]],
    )
    if sums.grown.settings.criterion == "gini":
        meaning = message(
            "The Gini index measures how mixed the classes are; p is each class’s share of the rows."
        )
    else:
        meaning = message(
            "The entropy H measures how mixed the classes are; p is each class’s share of the rows."
        )
    return [who, counts, meaning, Formula(group.impurity)]


def _outlook(sums: NodeSums) -> list[Block]:
    names, places = sums.grown.data.schema.names, sums.contest.places
    blocks: list[Block] = [
        counted(
            "The classes are mixed, and one column can split them: {names}.",
            "The classes are mixed, so each of {n} columns is tried: {names}.",
            len(places),
            names=quoted(names[place] for place in places),
        )
    ]
    if spent := [name for place, name in enumerate(names) if place not in places]:
        blocks.append(
            counted(
                "{names} has only one value here, so it is not a candidate.",
                "{names} have only one value each here, so they are not candidates.",
                len(spent),
                names=quoted(spent),
            )
        )
    return blocks


def _leaf_blocks(sums: NodeSums) -> tuple[Block, ...]:
    grown, node = sums.grown, sums.node
    reason, label, counts = Reason(grown.tree.reason[node]), grown.class_name(node), grown.tree.counts[node]
    if reason is Reason.NO_ROWS:
        return (
            message(
                "No row comes this way, so the leaf takes the commonest class of its parent, “{label}”.",
                label=label,
            ),
        )
    if reason is Reason.PURE:
        return (
            *_row_blocks(sums),
            message("Every row here is “{label}”, so there is nothing left to split.", label=label),
        )
    if (counts == counts.max()).sum() > 1:
        answer = message(
            "The commonest classes are level, so the leaf takes the first of them in the table, “{label}”.",
            label=label,
        )
    else:
        answer = message("The leaf takes the commonest class, “{label}”.", label=label)
    return (*_row_blocks(sums), _why_it_stopped(reason, grown), answer)


def _why_it_stopped(reason: Reason, grown: GrownTree) -> Message:
    return {
        Reason.DEPTH_LIMIT: message(
            "Growth stops here: the depth limit is {depth}.", depth=grown.settings.max_depth
        ),
        Reason.TOO_FEW_ROWS: message(
            "Growth stops here: a node needs at least {rows} rows to be split.",
            rows=grown.settings.min_samples_split,
        ),
        Reason.NO_CANDIDATE: message(
            "Growth stops here: these rows agree in every input, so no column can split them."
        ),
        Reason.LEAVES_AGREE: message(
            "This node was split, but all its leaves gave the same class, so they are merged."
        ),
    }[reason]


def _last_step(grown: GrownTree) -> Step:
    tree = grown.tree
    leaves = np.flatnonzero(tree.is_leaf)
    rules = [
        (all_of(rule.conditions) if rule.conditions else message("Always"), rule.label, round(rule.covered))
        for rule in islice(grown.rules(), _MOST_RULES)
    ]
    summary = counted(
        "The tree is a single leaf. It gets {right} of the {rows} training rows right.",
        "The tree has {n} leaves and depth {depth}. It gets {right} of the {rows} training rows right.",
        len(leaves),
        depth=int(tree.depth[-1]),
        right=round(tree.counts[leaves, tree.label[leaves]].sum()),
        rows=round(tree.counts[0].sum()),
    )
    lead = (
        message("Each leaf is a rule. These are the first {n}:", n=len(rules))
        if len(rules) < len(leaves)
        else message("Each leaf is a rule:")
    )
    grid = Grid.of([message("If"), message("Then"), message("Rows")], rules)
    return Step(message("The finished tree"), (summary, lead, grid))
