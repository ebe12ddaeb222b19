"""A tree at some stage of its training, as a diagram."""

from dataclasses import replace
from functools import cache

import numpy as np

from engine.models.tree.pruning.pruned_tree import PrunedTree, PruningSnapshot
from engine.models.tree.pruning.validation import NodeLosses
from engine.models.tree.steps.prediction import compute_node_weights
from engine.models.tree.structure import NodeReason
from engine.preprocessing.dataset import Dataset
from engine.working.diagram import HeldOutCounts, TreeDiagram


def build_diagram(pruned: PrunedTree, shown: PruningSnapshot, decided: int) -> TreeDiagram:
    grown = shown.grown
    tree, data = grown.tree, grown.data

    @cache
    def tested() -> HeldOutCounts:
        rows = _test_rows(data) or pruned.validation_data or data
        losses = NodeLosses.compute(replace(tree, class_weights=np.ones_like(tree.class_weights)), rows)
        right = losses.reaching_weight - losses.leaf_loss if data.schema.classes else None
        return HeldOutCounts(rows is pruned.validation_data, losses.reaching_weight, right)

    return TreeDiagram(
        tree.parent,
        tree.node_id,
        tree.counts,
        tree.label,
        tree.value,
        data.schema.classes,
        data.class_codes,
        data.target_range,
        decided,
        is_leaf=tree.is_leaf | shown.is_pruned,
        is_pruned_away=shown.is_removed,
        is_manual=tree.reason == NodeReason.MANUAL,
        split_text=lambda node: data.schema.features[tree.feature[node]].name,
        branch_label=lambda node: grown.branch_condition(node).label(),
        row_labels=lambda node: data.table.row_labels(grown.table_rows(node).tolist()),
        node_weights=lambda x: np.where(shown.is_removed, 0, compute_node_weights(grown, x)),
        held_out_counts=tested if pruned.validation_data or _test_rows(data) else None,
    )


def _test_rows(data: Dataset) -> Dataset | None:
    return data.encode_rows(data.test_rows) if len(data.test_rows) else None
