"""The working of a tree: its growth node by node, its pruning, and the result.

Up to the number of nodes, a stage counts the nodes that are decided. After that it counts turns of pruning.
"""

from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice

import numpy as np

from engine.digits import amount
from engine.messages import Message, counted, message, sentences
from engine.methods.settings import Section
from engine.methods.trees.grown import GrownTree
from engine.methods.trees.pruning.log import Action
from engine.methods.trees.pruning.pruned import Pruned
from engine.methods.trees.steps.decisions import DecisionSteps
from engine.methods.trees.steps.growth import node_step, steps_at_each_node
from engine.methods.trees.steps.node_sums import NodeSums
from engine.methods.trees.steps.rounds import RoundSteps
from engine.methods.trees.tree import Reason
from engine.working.conditions import all_of
from engine.working.step import Block, Cell, Grid, Link, Step
from engine.working.working import Chapter, Working

_MOST_RULES = 40


def training_working(pruned: Pruned) -> Working:
    grown, log = pruned.full, pruned.log
    starts = np.append(0, np.cumsum(steps_at_each_node(grown.tree)))
    sums_at = lru_cache(maxsize=2)(partial(NodeSums, grown))
    in_rounds = grown.settings.pruning == "cost_complexity"
    pruning = RoundSteps(pruned) if in_rounds else DecisionSteps(pruned)
    grown_at = int(starts[-1])  # the pruning opens with a step on its rule, then has one for each turn
    end = grown_at + (log.turns + 1 + in_rounds if log.turns else 0)
    changes = np.flatnonzero(log.action[: log.before(log.taken)] != Action.KEEP)
    changed_at = dict(
        zip(log.node[changes].tolist(), (grown_at + 1 + log.turn[changes]).tolist(), strict=True)
    )

    def step(place: int) -> Step:
        if place >= grown_at:
            return pruning.step(place - grown_at) if place < end else _last_step(pruned)
        node = int(np.searchsorted(starts, place, side="right")) - 1
        made = node_step(sums_at(node), place - int(starts[node]))
        if node not in changed_at:
            return made
        return replace(made, buttons=(Link(message("See why this split is pruned"), changed_at[node]),))

    def first_step_of(node: int) -> int:
        is_grown = grown.tree.reason[node] != Reason.NEVER_GROWN
        return int(starts[node]) if is_grown else changed_at[int(grown.tree.parent[node])]

    chapters = [Chapter(message("Growing"), 0)]
    chapters += [Chapter(message("Pruning"), grown_at)] * (end > grown_at)
    chapters += [Chapter(message("Choosing a tree"), end - 1)] * (end > grown_at and in_rounds)
    chapters.append(Chapter(message("The finished tree"), end))
    return Working(
        end + 1, step, first_step_of, tuple(chapters), range(grown_at, end - 1) if in_rounds else range(0)
    )


def _last_step(pruned: Pruned) -> Step:
    grown = pruned.final
    rules: list[list[Cell]] = [
        [all_of(rule.conditions) if rule.conditions else message("Always"), rule.label, amount(rule.covered)]
        for rule in islice(grown.rules(), _MOST_RULES)
    ]
    lead = (
        message("Each leaf is a rule. These are the first {n}:", n=len(rules))
        if len(rules) < grown.tree.leaves
        else message("Each leaf is a rule:")
    )
    conventions = grown.settings.in_force(grown.data.schema.task, Section.CONVENTIONS)
    blocks: tuple[Block, ...] = (
        _outcome(grown),
        lead,
        Grid.of([message("If"), message("Then"), message("Rows")], rules),
        message("Books differ on some points. These conventions were in force:"),
        Grid.of([message("Convention"), message("In force")], conventions),
    )
    return Step(message("The finished tree"), blocks)


def _outcome(grown: GrownTree) -> Message:
    tree, data = grown.tree, grown.data
    size = counted(
        "The tree is a single leaf.",
        "The tree has {n} leaves and depth {depth}.",
        tree.leaves,
        depth=int(tree.depth[-1]),
    )
    if grown.settings.is_regression:
        error = float(np.mean(np.square(grown.predict(data.x).labels - data.y)))
        return sentences(
            size,
            message(
                "Its mean squared error on the {rows} training rows is {error}.", rows=len(data), error=error
            ),
        )
    right = int(np.count_nonzero(grown.predict(data.x).labels == data.y))
    return sentences(
        size, message("It gets {right} of the {rows} training rows right.", right=right, rows=len(data))
    )
