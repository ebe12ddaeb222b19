"""A grown tree behind the model contract."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.plane import Plane
from engine.messages import Message, counted, message
from engine.methods.model import Arrays, Model
from engine.methods.trees.grown import GrownTree
from engine.methods.trees.prediction_steps import prediction_working
from engine.methods.trees.regions import paint_regions
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.training_steps import training_working
from engine.methods.trees.tree import Reason, Tree
from engine.table.table import Table
from engine.working.diagram import Diagram, Rule
from engine.working.working import Working


@dataclass(frozen=True, eq=False, repr=False)
class TreeModel(Model):
    settings: TreeSettings
    tree: Tree

    @cached_property
    def grown(self) -> GrownTree:
        return GrownTree(self.tree, self.data, self.settings)

    def probabilities(self, x: Floats) -> Floats:
        return self.tree.shares(self.tree.end_nodes(x))

    def decide(self, x: Floats) -> Ints:
        return self.tree.label[self.tree.end_nodes(x)]

    def regions(self, plane: Plane, stage: int | None = None) -> Ints:
        return paint_regions(self.tree, plane, len(self.tree) if stage is None else stage)

    def arrays(self) -> Arrays:
        return {item.name: getattr(self.tree, item.name) for item in fields(self.tree)}

    def training_working(self) -> Working:
        return training_working(self.grown)

    def prediction_working(self, case: Table) -> Working:
        return prediction_working(self.grown, case)

    def leading_inputs(self) -> list[str]:
        """By the number of rows that each input sorts."""
        inner, names = ~self.tree.is_leaf, self.data.schema.names
        rows_sorted = np.bincount(self.tree.feature[inner], self.tree.counts[inner].sum(axis=1), len(names))
        return [names[place] for place in np.argsort(-rows_sorted, kind="stable")]

    def diagram(self) -> Diagram:
        tree, grown = self.tree, self.grown
        return Diagram(
            tree.parent,
            tree.counts,
            tree.label,
            self.data.schema.classes,
            self.data.class_places,
            question=lambda node: self.data.schema.features[tree.feature[node]].name,
            branch=lambda node: grown.condition(node).label(),
            row_labels=lambda node: self.data.table.row_labels(self.data.rows[grown.rows(node)].tolist()),
        )

    def rules(self) -> Iterator[Rule]:
        return self.grown.rules()

    def facts(self) -> list[tuple[Message, int]]:
        return [
            (message("Leaves"), int(self.tree.is_leaf.sum())),
            (message("Depth"), int(self.tree.depth[-1])),
        ]

    def details(self) -> dict[str, object]:
        tree = self.tree
        splits = {node: self.grown.split(node) for node in np.flatnonzero(~tree.is_leaf).tolist()}
        nodes = [
            {
                "parent": parent if node else None,
                "branch": splits[parent].branch_name(tree.slot[node]) if node else None,
                "counts": [
                    int(count) if count.is_integer() else count for count in tree.counts[node].tolist()
                ],
                "label": self.data.schema.classes[tree.label[node]],
                "split": splits[node].as_json() if node in splits else None,
            }
            for node, parent in enumerate(tree.parent.tolist())
        ]
        return {"leaves": int(tree.is_leaf.sum()), "depth": int(tree.depth[-1]), "nodes": nodes}

    def notes(self) -> list[Message]:
        unused = len(self.settings.overrides) - int((self.tree.reason == Reason.CHOSEN_BY_HAND).sum())
        note = counted(
            "One split chosen by hand does not fit this tree, and is set aside.",
            "{n} splits chosen by hand do not fit this tree, and are set aside.",
            unused,
        )
        return [note] if unused else []
