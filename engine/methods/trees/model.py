"""A grown tree behind the model contract."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.dataset import Dataset
from engine.features.plane import Plane
from engine.messages import Message, counted, message, quoted
from engine.methods.mixins import (
    FeatureOrderMixin,
    ImportanceMixin,
    LessonMixin,
    NotesMixin,
    ValidationMixin,
    important_features,
)
from engine.methods.model import Method, Model, Prediction
from engine.methods.trees.by_hand import set_aside_notes
from engine.methods.trees.grown import GrownTree
from engine.methods.trees.lessons import tree_lessons
from engine.methods.trees.pruned_tree import PrunedTree
from engine.methods.trees.pruning.log import Log
from engine.methods.trees.pruning.pruned import Pruned, grown_and_pruned, parted
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.steps.prediction import prediction_working
from engine.methods.trees.steps.training import training_working
from engine.methods.trees.tree import Tree
from engine.progress import Progress, unwatched
from engine.saved_arrays import Arrays, restored_fields, saved_arrays
from engine.table.table import Table
from engine.working.as_svg import tree_svg
from engine.working.findings import Bars, Finding
from engine.working.question import Lesson
from engine.working.working import Working

_LOG, _HELD_OUT = "pruning_", "validation_rows"  # in the names of saved arrays


@dataclass(frozen=True, eq=False, repr=False)
class TreeModel(NotesMixin, LessonMixin, FeatureOrderMixin, ImportanceMixin, ValidationMixin, Model):
    settings: TreeSettings
    pruned: Pruned

    @classmethod
    def fit(cls, method: Method, data: Dataset, settings: TreeSettings, progress: Progress) -> "TreeModel":
        pruned = grown_and_pruned(data, settings.for_task(data.schema.task), progress)
        return cls(method, settings, pruned.full.data, pruned)

    @classmethod
    def restore(cls, method: Method, given: Dataset, settings: TreeSettings, arrays: Arrays) -> "TreeModel":
        tree = Tree(**restored_fields(Tree, arrays))
        log = Log(**restored_fields(Log, arrays, _LOG))
        if not tree.is_sound(len(given.schema.features), len(given.schema.classes)) or not log.is_sound(
            len(tree)
        ):
            raise ValueError("These arrays are not a tree for this table.")
        data, held_out = parted(given, arrays[_HELD_OUT])
        full = GrownTree(tree, data, settings.for_task(data.schema.task))
        return cls(method, settings, data, Pruned(full, log, held_out, given.rows))

    def arrays(self) -> Arrays:
        return {
            **saved_arrays(self.pruned.full.tree),
            **saved_arrays(self.pruned.log, _LOG),
            _HELD_OUT: self.validation_rows,
        }

    @property
    def grown(self) -> GrownTree:
        return self.pruned.final

    @cached_property
    def tree(self) -> PrunedTree:
        return PrunedTree(self)

    @property
    def validation_rows(self) -> Ints:
        return self.pruned.held_out.rows if self.pruned.held_out else np.empty(0, np.intp)

    @property
    def given_rows(self) -> Ints:
        return self.pruned.given_rows

    def predict_encoded(self, x: Floats, progress: Progress = unwatched) -> Prediction:
        return self.grown.predict(x)

    def predict_grid(self, plane: Plane, stage: int | None = None) -> Ints | Floats:
        patches = self.tree.patches(plane, stage)
        return patches.classes() if self.classes else patches.numbers()

    def grid_confidence(self, plane: Plane, stage: int | None = None) -> Floats:
        return self.tree.patches(plane, stage).certainty()

    def _repr_svg_(self) -> str:
        """Jupyter calls this to show the tree."""
        return tree_svg(self.tree.diagram())

    def _explain_training(self) -> Working:
        return training_working(self.pruned)

    def _explain_case(self, case: Table) -> Working:
        return prediction_working(self.grown, case)

    def lessons(self, case: Table) -> list[Lesson]:
        return tree_lessons(self.pruned)

    def ranked_features(self) -> list[str]:
        """By the number of rows that each input sorts."""
        inner, names = ~self.grown.tree.is_leaf, self.data.schema.names
        rows_sorted = np.bincount(self.grown.tree.feature[inner], self.grown.tree.rows[inner], len(names))
        return [names[place] for place in np.argsort(-rows_sorted, kind="stable")]

    def feature_importances(self) -> dict[str, float]:
        """Each input's share of all the impurity that the tree's splits remove."""
        tree, names = self.grown.tree, self.data.schema.names
        removed = np.bincount(tree.feature, tree.impurity_removed, len(names))
        return dict(zip(names, (removed / (removed.sum() or 1)).tolist(), strict=True))

    def importance_rankings(self) -> list[Finding[Bars]]:
        shares = dict(important_features(self))
        bars = Bars(list(shares), np.array(list(shares.values())))
        meaning = message("Each column’s share of all the impurity that the tree’s splits remove.")
        return [Finding(message("By impurity"), meaning, lambda progress: bars)]

    def summary(self) -> list[tuple[Message, int]]:
        facts = [
            (message("Leaves"), self.grown.tree.leaves),
            (message("Depth"), int(self.grown.tree.depth[-1])),
        ]
        if self.settings.pruning not in ("none", "pre"):
            facts.append((message("Leaves before pruning"), self.pruned.full.tree.leaves))
        return facts

    def to_json(self) -> dict[str, object]:
        tree = self.grown.tree
        splits = {node: self.grown.split(node) for node in np.flatnonzero(~tree.is_leaf).tolist()}
        nodes = [
            {
                "parent": parent if node else None,
                "branch": splits[parent].branch_name(tree.slot[node]) if node else None,
                "counts": [
                    int(count) if count.is_integer() else count for count in tree.counts[node].tolist()
                ],
                "label" if self.classes else "value": self.grown.answer(node),
                "split": splits[node].as_json() if node in splits else None,
            }
            for node, parent in enumerate(tree.parent.tolist())
        ]
        return {
            "leaves": tree.leaves,
            "depth": int(tree.depth[-1]),
            "importance": self.feature_importances(),
            "nodes": nodes,
        }

    def notes(self) -> list[Message]:
        notes = set_aside_notes(self.pruned.full)
        if held := len(self.given_rows) - len(self.data):
            notes.append(
                counted(
                    "One training row is held out to judge the pruning.",
                    "{n} training rows are held out to judge the pruning.",
                    held,
                )
            )
        weights = self.pruned.full.settings.class_weights
        if not isinstance(weights, str) and (
            absent := [name for name, _weight in weights if name not in self.classes]
        ):
            notes.append(
                message(
                    "No training row has the class {names}, so its weight has no effect.",
                    names=quoted(absent),
                )
            )
        return notes
