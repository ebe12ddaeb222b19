"""Lists every path that a case can take through a tree, as conditions for exports to test."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.models.tree.grown_tree import GrownTree
from engine.models.tree.split import ALL_BRANCHES, NO_BRANCH, Split, SplitKind
from engine.working.conditions import Condition, Operand, Relation, extend_conditions
from engine.working.diagram import DecisionPath


def iter_decision_paths(grown: GrownTree) -> Iterator[DecisionPath]:
    """Yield a path for each leaf, and one for each split at which a case can find no branch."""
    tree = grown.tree

    def build_path(node: int, path: tuple[Condition, ...]) -> DecisionPath:
        probabilities = tree.class_probabilities(np.array([node]))[0]
        return DecisionPath(path, grown.node_prediction(node), tuple(probabilities.tolist()))

    stack: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
    while stack:
        node, path = stack.pop()
        if tree.is_leaf[node]:
            yield build_path(node, path)
            continue
        missing_branch = int(tree.effective_missing_branch[node])
        shares = tree.branch_shares(node) if missing_branch == ALL_BRANCHES else ()
        split = replace(grown.split(node), missing_branch=missing_branch, branch_shares=shares)
        if no_branch := _build_no_branch_condition(split):
            yield build_path(node, (*path, no_branch))
        branches = zip(tree.children(node), split.conditions(), strict=True)
        stack += reversed([(child, extend_conditions(path, condition)) for child, condition in branches])


def _build_no_branch_condition(split: Split) -> Condition | None:
    """Return the condition under which a case stops at this split, or None if none can."""
    name = split.feature.name
    missing_stops = split.missing_branch == NO_BRANCH
    if split.kind is not SplitKind.MULTIWAY:
        return Condition(name, Relation.MISSING) if missing_stops else None
    first, *others = (
        Operand(name, split.feature.categories[branch])
        for branch in split.branches
        if branch != split.missing_branch
    )
    return Condition(name, Relation.IS_NOT, first, missing_stops, tuple(others))
