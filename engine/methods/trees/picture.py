"""A tree at some stage of its training, as a diagram."""

from dataclasses import replace
from functools import cache

import numpy as np

from engine.features.dataset import Dataset
from engine.methods.trees.pruning.pruned import Pruned, Stage
from engine.methods.trees.pruning.validation import Losses
from engine.methods.trees.steps.prediction import reach
from engine.methods.trees.tree import Reason
from engine.working.diagram import Diagram, Tested


def diagram_of(pruned: Pruned, shown: Stage, decided: int) -> Diagram:
    grown = shown.grown
    tree, data = grown.tree, grown.data

    @cache
    def tested() -> Tested:
        rows = _test_rows(data) or pruned.held_out or data
        losses = Losses.of(replace(tree, class_weights=np.ones_like(tree.class_weights)), rows)
        right = losses.reaching - losses.as_leaf if data.schema.classes else None
        return Tested(rows is pruned.held_out, losses.reaching, right)

    return Diagram(
        tree.parent,
        tree.number,
        tree.counts,
        tree.label,
        tree.value,
        data.schema.classes,
        data.class_places,
        data.value_range,
        decided,
        is_leaf=tree.is_leaf | shown.is_cut,
        is_gone=shown.is_gone,
        is_by_hand=tree.reason == Reason.CHOSEN_BY_HAND,
        question=lambda node: data.schema.features[tree.feature[node]].name,
        branch=lambda node: grown.condition(node).label(),
        row_labels=lambda node: data.table.row_labels(grown.table_rows(node).tolist()),
        reach=lambda x: np.where(shown.is_gone, 0, reach(grown, x)),
        tested=tested if pruned.held_out or _test_rows(data) else None,
    )


def _test_rows(data: Dataset) -> Dataset | None:
    return data.on_rows(data.test_rows) if len(data.test_rows) else None
