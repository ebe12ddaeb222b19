"""Every way in which a case can end in a tree, as conditions that another program could test."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.models.tree.grown_tree import GrownTree
from engine.models.tree.split import ALL_BRANCHES, NO_BRANCH, Split, SplitKind
from engine.working.conditions import Condition, Operand, Relation, extend_conditions
from engine.working.diagram import DecisionPath


def iter_decision_paths(grown: GrownTree) -> Iterator[DecisionPath]:
    tree = grown.tree

    def ending(node: int, path: tuple[Condition, ...]) -> DecisionPath:
        return DecisionPath(
            path, grown.node_prediction(node), tuple(tree.class_probabilities(np.array([node]))[0].tolist())
        )

    waiting: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
    while waiting:
        node, path = waiting.pop()
        if tree.is_leaf[node]:
            yield ending(node, path)
            continue
        gap_slot = int(tree.effective_missing_branch[node])
        shares = tree.branch_shares(node) if gap_slot == ALL_BRANCHES else ()
        split = replace(grown.split(node), missing_branch=gap_slot, branch_shares=shares)
        if no_branch := _without_a_branch(split):
            yield ending(node, (*path, no_branch))
        branches = zip(tree.children(node), split.conditions(), strict=True)
        waiting += reversed([(child, extend_conditions(path, condition)) for child, condition in branches])


def _without_a_branch(split: Split) -> Condition | None:
    name, gaps_stop = split.feature.name, split.missing_branch == NO_BRANCH
    if split.kind is not SplitKind.MULTIWAY:
        return Condition(name, Relation.MISSING) if gaps_stop else None
    first, *others = (
        Operand(name, split.feature.categories[slot])
        for slot in split.branches
        if slot != split.missing_branch
    )
    return Condition(name, Relation.IS_NOT, first, gaps_stop, tuple(others))
