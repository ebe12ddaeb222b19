"""The working of one prediction: a step for each question, then the answer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import FloatArray
from engine.data.table import Table
from engine.formatting import format_exact, format_significant
from engine.messages import Message, message
from engine.models.tree.grown_tree import GrownTree
from engine.models.tree.node_samples import NodeSamples
from engine.models.tree.routing import TreeRouter, route_cases
from engine.models.tree.split import NO_BRANCH
from engine.models.tree.steps.growth import explain_leaf_prediction, node_step_factory
from engine.models.tree.steps.node_calculation import NodeCalculation
from engine.preprocessing.schema import UNSEEN_CODE
from engine.working.expr import Product, Ratio, Result, Sum, given_result
from engine.working.notation import function_call, text_run
from engine.working.step import Formula, Step, StepBlock, StepCell, StepTable
from engine.working.working import Working


def compute_node_weights(grown: GrownTree, x: FloatArray) -> FloatArray:
    """How much of these cases comes to each node."""
    flow = NodeSamples.concatenate(
        [
            reaching
            for reaching, _resting in TreeRouter.from_tree(grown.tree, x).iter_levels(
                NodeSamples.at_root(x.shape[1])
            )
        ]
    )
    return np.bincount(flow.node, flow.effective_weights, len(grown.tree)).astype(np.float64)


def build_prediction_working(grown: GrownTree, case: Table) -> Working:
    steps = _TreePredictionSteps(grown, case, grown.data.schema.encode(case))
    places = {int(grown.tree.node_id[node]): place for place, node in enumerate(steps.step_nodes)}
    return Working(
        len(steps.step_nodes) + steps.has_several_ends, steps.step, lambda number: places.get(number, 0)
    )


@dataclass(frozen=True, eq=False)
class _TreePredictionSteps:
    grown: GrownTree
    case: Table
    x: FloatArray

    @cached_property
    def node_weights(self) -> FloatArray:
        return compute_node_weights(self.grown, self.x)

    @cached_property
    def end_nodes(self) -> list[int]:
        return sorted(route_cases(self.grown.tree, self.x).node.tolist())

    @property
    def has_several_ends(self) -> bool:
        return len(self.end_nodes) > 1

    @cached_property
    def step_nodes(self) -> list[int]:
        """Those with a step. The leaves of a shared case are summed up in one more."""
        return np.flatnonzero(
            (self.node_weights > 0) & ~(self.grown.tree.is_leaf & self.has_several_ends)
        ).tolist()

    def step(self, place: int) -> Step:
        grown = self.grown
        if place == len(self.step_nodes):
            return Step(self._answer_title(), self._weighted_answer())
        node = self.step_nodes[place]
        blocks = [] if grown.tree.is_leaf[node] else self._question(node)
        if self.end_nodes == [node]:
            title, blocks = self._answer_title(), [*blocks, *self._answer(node)]
        else:
            title = message(
                "Node {node}: ask “{column}”",
                node=grown.node_name(node),
                column=grown.split(node).feature.name,
            )
        return node_step_factory(grown, node)(title, tuple(blocks))

    def _question(self, node: int) -> list[StepBlock]:
        grown, split = self.grown, self.grown.split(node)
        name, value = split.feature.name, self.x.item(grown.tree.feature[node], 0)
        text = format_exact(value) if split.feature.is_word_count else self.case.column(name).text(0)
        found = message("“{column}” is {value}.", column=name, value=text)
        if value == UNSEEN_CODE and not split.feature.is_numeric:
            found = message("“{column}” is {value}, which no training row had.", column=name, value=text)
        elif np.isnan(value):
            found = message("“{column}” is blank.", column=name)
        children = [child for child in grown.tree.children(node) if self.node_weights[child]]
        if not children:
            return [
                found,
                message(
                    "Node {node} has no branch for that, so the case stops there.", node=grown.node_name(node)
                ),
            ]
        if len(children) > 1:
            rows: list[list[StepCell]] = [
                [grown.branch_condition(c).label(), grown.node_name(c), self._weight(c)] for c in children
            ]
            shared = message(
                "So the case goes down every branch, in the same parts as the training rows did."
            )
            return [
                found,
                shared,
                StepTable.from_rows([message("Branch"), message("Node"), message("Part of the case")], rows),
            ]
        where = {"branch": grown.branch_condition(children[0]).label(), "node": grown.node_name(children[0])}
        if np.isnan(value) and split.missing_branch == NO_BRANCH:
            return [
                found,
                message(
                    "No training row here was blank, so take the larger branch, “{branch}”, to node {node}.",
                    **where,
                ),
            ]
        return [found, message("Take the branch “{branch}” to node {node}.", **where)]

    def _weight(self, node: int) -> Result:
        return given_result(f"weight{node}", (), self.node_weights[node])

    def _answer_title(self) -> Message:
        if self.grown.settings.is_regression:
            return message(
                "The answer is {value}", value=format_significant(self.grown.predict(self.x).labels[0])
            )
        return message(
            "The answer is “{label}”",
            label=self.grown.data.schema.classes[self.grown.predict(self.x).labels[0]],
        )

    def _answer(self, end: int) -> list[StepBlock]:
        grown, node = self.grown, int(self.grown.tree.predicting_node[end])
        blocks: list[StepBlock] = [message("No training row reached this leaf, so its parent answers.")] * (
            node != end
        )
        group = NodeCalculation(grown, node).group
        if group.mean:
            return [
                *blocks,
                *[Formula(group.mean)] * (grown.settings.leaf_value == "mean"),
                explain_leaf_prediction(grown, node),
            ]
        blocks.append(
            message(
                "Each class’s probability is its share of the training rows at node {node}.",
                node=grown.node_name(node),
            )
        )
        for place, (name, count) in enumerate(zip(grown.data.schema.classes, group.counts, strict=True)):
            probability = Result(
                f"probability{place}", function_call("P", text_run(name)), Ratio(count, group.size)
            )
            blocks.append(Formula(probability, with_symbols=False))
        return blocks

    def _weighted_answer(self) -> tuple[StepBlock, ...]:
        grown, classes = self.grown, self.grown.data.schema.classes
        weights = list(map(self._weight, self.end_nodes))
        shares = [
            [given_result(f"share{end}/{place}", (), share) for place, share in enumerate(line)]
            for end, line in zip(
                self.end_nodes, grown.tree.class_probabilities(np.array(self.end_nodes)).tolist(), strict=True
            )
        ]
        rows: list[list[StepCell]] = [
            [grown.node_name(end), w, *line]
            for end, w, line in zip(self.end_nodes, weights, shares, strict=True)
        ]
        totals = (
            Result(
                f"probability{place}",
                function_call("P", text_run(name)),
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
            StepTable.from_rows([message("Leaf"), message("Part"), *classes], rows),
            *(Formula(total, with_symbols=False) for total in totals),
        )
