"""The working of one prediction: a step for each question, then the answer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats
from engine.digits import brief, plain
from engine.features.schema import UNSEEN
from engine.messages import Message, message
from engine.methods.trees.flow import Flow
from engine.methods.trees.grown import GrownTree
from engine.methods.trees.routing import Router, ends_of
from engine.methods.trees.split import NO_SLOT
from engine.methods.trees.steps.growth import leaf_answer, step_about
from engine.methods.trees.steps.node_sums import NodeSums
from engine.table.table import Table
from engine.working.expr import Product, Ratio, Result, Sum, given
from engine.working.notation import call, words
from engine.working.step import Block, Cell, Formula, Grid, Step
from engine.working.working import Working


def reach(grown: GrownTree, x: Floats) -> Floats:
    """How much of these cases comes to each node."""
    flow = Flow.joined(
        [reaching for reaching, _resting in Router.of(grown.tree, x).levels(Flow.at_root(x.shape[1]))]
    )
    return np.bincount(flow.node, flow.amounts, len(grown.tree)).astype(np.float64)


def prediction_working(grown: GrownTree, case: Table) -> Working:
    steps = _Steps(grown, case, grown.data.schema.encode(case))
    places = {int(grown.tree.number[node]): place for place, node in enumerate(steps.nodes)}
    return Working(len(steps.nodes) + steps.is_shared, steps.step, lambda number: places.get(number, 0))


@dataclass(frozen=True, eq=False)
class _Steps:
    grown: GrownTree
    case: Table
    x: Floats

    @cached_property
    def weights(self) -> Floats:
        return reach(self.grown, self.x)

    @cached_property
    def ends(self) -> list[int]:
        return sorted(ends_of(self.grown.tree, self.x).node.tolist())

    @property
    def is_shared(self) -> bool:
        return len(self.ends) > 1

    @cached_property
    def nodes(self) -> list[int]:
        """Those with a step. The leaves of a shared case are summed up in one more."""
        return np.flatnonzero((self.weights > 0) & ~(self.grown.tree.is_leaf & self.is_shared)).tolist()

    def step(self, place: int) -> Step:
        grown = self.grown
        if place == len(self.nodes):
            return Step(self._answer_title(), self._weighted_answer())
        node = self.nodes[place]
        blocks = [] if grown.tree.is_leaf[node] else self._question(node)
        if self.ends == [node]:
            title, blocks = self._answer_title(), [*blocks, *self._answer(node)]
        else:
            title = message(
                "Node {node}: ask “{column}”", node=grown.name(node), column=grown.split(node).feature.name
            )
        return step_about(grown, node)(title, tuple(blocks))

    def _question(self, node: int) -> list[Block]:
        grown, split = self.grown, self.grown.split(node)
        name, value = split.feature.name, self.x.item(grown.tree.feature[node], 0)
        text = plain(value) if split.feature.is_word else self.case.column(name).text(0)
        found = message("“{column}” is {value}.", column=name, value=text)
        if value == UNSEEN and not split.feature.is_number:
            found = message("“{column}” is {value}, which no training row had.", column=name, value=text)
        elif np.isnan(value):
            found = message("“{column}” is blank.", column=name)
        children = [child for child in grown.tree.children(node) if self.weights[child]]
        if not children:
            return [
                found,
                message(
                    "Node {node} has no branch for that, so the case stops there.", node=grown.name(node)
                ),
            ]
        if len(children) > 1:
            rows: list[list[Cell]] = [
                [grown.condition(c).label(), grown.name(c), self._weight(c)] for c in children
            ]
            shared = message(
                "So the case goes down every branch, in the same parts as the training rows did."
            )
            return [
                found,
                shared,
                Grid.of([message("Branch"), message("Node"), message("Part of the case")], rows),
            ]
        where = {"branch": grown.condition(children[0]).label(), "node": grown.name(children[0])}
        if np.isnan(value) and split.gap_slot == NO_SLOT:
            return [
                found,
                message(
                    "No training row here was blank, so take the larger branch, “{branch}”, to node {node}.",
                    **where,
                ),
            ]
        return [found, message("Take the branch “{branch}” to node {node}.", **where)]

    def _weight(self, node: int) -> Result:
        return given(f"weight{node}", (), self.weights[node])

    def _answer_title(self) -> Message:
        if self.grown.settings.is_regression:
            return message("The answer is {value}", value=brief(self.grown.predict(self.x).labels[0]))
        return message(
            "The answer is “{label}”",
            label=self.grown.data.schema.classes[self.grown.predict(self.x).labels[0]],
        )

    def _answer(self, end: int) -> list[Block]:
        grown, node = self.grown, int(self.grown.tree.answering[end])
        blocks: list[Block] = [message("No training row reached this leaf, so its parent answers.")] * (
            node != end
        )
        group = NodeSums(grown, node).group
        if group.mean:
            return [
                *blocks,
                *[Formula(group.mean)] * (grown.settings.leaf_value == "mean"),
                leaf_answer(grown, node),
            ]
        blocks.append(
            message(
                "Each class’s probability is its share of the training rows at node {node}.",
                node=grown.name(node),
            )
        )
        for place, (name, count) in enumerate(zip(grown.data.schema.classes, group.counts, strict=True)):
            probability = Result(f"probability{place}", call("P", words(name)), Ratio(count, group.size))
            blocks.append(Formula(probability, with_symbols=False))
        return blocks

    def _weighted_answer(self) -> tuple[Block, ...]:
        grown, classes = self.grown, self.grown.data.schema.classes
        weights = list(map(self._weight, self.ends))
        shares = [
            [given(f"share{end}/{place}", (), share) for place, share in enumerate(line)]
            for end, line in zip(self.ends, grown.tree.shares(np.array(self.ends)).tolist(), strict=True)
        ]
        rows: list[list[Cell]] = [
            [grown.name(end), w, *line] for end, w, line in zip(self.ends, weights, shares, strict=True)
        ]
        totals = (
            Result(
                f"probability{place}",
                call("P", words(name)),
                Sum(tuple(Product(w, line[place]) for w, line in zip(weights, shares, strict=True))),
            )
            for place, name in enumerate(classes)
        )
        return (
            message(
                "The case ends at {n} leaves. Their class shares are added up, "
                "each weighted by its part of the case.",
                n=len(rows),
            ),
            Grid.of([message("Leaf"), message("Part"), *classes], rows),
            *(Formula(total, with_symbols=False) for total in totals),
        )
