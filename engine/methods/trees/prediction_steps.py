"""The working of one prediction: a step for each question, then the answer."""

import numpy as np

from engine.features.schema import UNSEEN
from engine.messages import Message, message
from engine.methods.trees.formulas import Formulas
from engine.methods.trees.grown import GrownTree
from engine.methods.trees.split import NO_SLOT
from engine.methods.trees.tree import Reason
from engine.table.table import Table
from engine.working.expr import Ratio, Result
from engine.working.notation import call, words
from engine.working.step import Area, Block, Formula, Step
from engine.working.working import Working


def prediction_working(grown: GrownTree, case: Table) -> Working:
    x = grown.data.schema.encode(case)
    path = grown.tree.path_to(int(grown.tree.end_nodes(x)[0]))

    def step(place: int) -> Step:
        node = path[place]
        blocks: list[Block] = []
        if not grown.tree.is_leaf[node]:
            child = path[place + 1] if place + 1 < len(path) else None
            blocks = _question(grown, node, child, case, x.item(grown.tree.feature[node], 0))
        if node == path[-1]:
            title = message("The answer is “{label}”", label=grown.class_name(node))
            blocks += _answer(grown, node)
        else:
            title = message(
                "Node {node}: ask “{column}”", node=str(node + 1), column=grown.split(node).feature.name
            )
        rows = grown.data.rows[grown.rows(node)]
        return Step(title, tuple(blocks), node=node, rows=rows, marks=(Area(grown.conditions(node)),))

    return Working(len(path), step, path.index)


def _question(grown: GrownTree, node: int, child: int | None, case: Table, value: float) -> list[Block]:
    split = grown.split(node)
    name = split.feature.name
    text = case.column(name).text(0)
    found: Message = message("“{column}” is {value}.", column=name, value=text)
    if value == UNSEEN and not split.feature.is_number:
        found = message("“{column}” is {value}, which no training row had.", column=name, value=text)
    elif np.isnan(value):
        found = message("“{column}” is blank.", column=name)
    if child is None:
        return [
            found,
            message("Node {node} has no branch for that, so the case stops there.", node=str(node + 1)),
        ]
    where = {"branch": grown.condition(child).label(), "node": str(child + 1)}
    if np.isnan(value) and split.gap_slot == NO_SLOT:
        return [
            found,
            message(
                "No training row here was blank, so take the larger branch, “{branch}”, to node {node}.",
                **where,
            ),
        ]
    return [found, message("Take the branch “{branch}” to node {node}.", **where)]


def _answer(grown: GrownTree, node: int) -> list[Block]:
    blocks: list[Block] = []
    if grown.tree.reason[node] == Reason.NO_ROWS:
        blocks.append(message("No training row reached this leaf, so its parent answers."))
        node = int(grown.tree.parent[node])
    group = Formulas(grown.data.schema, grown.settings).group(
        f"node{node}", grown.conditions(node), grown.tree.counts[node]
    )
    blocks.append(
        message(
            "Each class’s probability is its share of the training rows at node {node}.", node=str(node + 1)
        )
    )
    for place, (name, count) in enumerate(zip(grown.data.schema.classes, group.counts, strict=True)):
        probability = Result(f"probability{place}", call("P", words(name)), Ratio(count, group.size))
        blocks.append(Formula(probability, with_symbols=False))
    return blocks
