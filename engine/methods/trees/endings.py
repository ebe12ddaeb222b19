"""Every way in which a case can end in a tree, as conditions that another program could test."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.methods.trees.grown import GrownTree
from engine.methods.trees.split import NO_SLOT, SHARED, Split, Test
from engine.working.conditions import Condition, Operand, Relation, narrowed
from engine.working.diagram import Ending


def endings(grown: GrownTree) -> Iterator[Ending]:
    tree = grown.tree

    def ending(node: int, path: tuple[Condition, ...]) -> Ending:
        return Ending(path, grown.answer(node), tuple(tree.shares(np.array([node]))[0].tolist()))

    waiting: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
    while waiting:
        node, path = waiting.pop()
        if tree.is_leaf[node]:
            yield ending(node, path)
            continue
        gap_slot = int(tree.slot_of_gaps[node])
        shares = tree.branch_shares(node) if gap_slot == SHARED else ()
        split = replace(grown.split(node), gap_slot=gap_slot, shares=shares)
        if no_branch := _without_a_branch(split):
            yield ending(node, (*path, no_branch))
        branches = zip(tree.children(node), split.conditions(), strict=True)
        waiting += reversed([(child, narrowed(path, condition)) for child, condition in branches])


def _without_a_branch(split: Split) -> Condition | None:
    name, gaps_stop = split.feature.name, split.gap_slot == NO_SLOT
    if split.test is not Test.EACH_VALUE:
        return Condition(name, Relation.GAP) if gaps_stop else None
    first, *others = (
        Operand(name, split.feature.categories[slot]) for slot in split.slots if slot != split.gap_slot
    )
    return Condition(name, Relation.IS_NOT, first, gaps_stop, tuple(others))
