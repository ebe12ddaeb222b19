"""A grown tree behind the model contract."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.features.dataset import Dataset
from engine.features.plane import Handles, Plane
from engine.messages import Message, counted, message, quoted
from engine.methods.choices import NodeChoices
from engine.methods.model import Arrays, Method, Model
from engine.methods.trees.by_hand import TreeChoices, set_aside_notes
from engine.methods.trees.endings import endings
from engine.methods.trees.grown import GrownTree
from engine.methods.trees.lessons import tree_lessons
from engine.methods.trees.picture import diagram_of
from engine.methods.trees.pruning.log import Log
from engine.methods.trees.pruning.pruned import Pruned, Stage, grown_and_pruned, parted
from engine.methods.trees.regions import Patches
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.split import SHARED
from engine.methods.trees.steps.prediction import prediction_working
from engine.methods.trees.steps.training import training_working
from engine.methods.trees.tree import Tree
from engine.progress import Progress
from engine.table.table import Table
from engine.working.as_svg import tree_svg
from engine.working.conditions import Condition
from engine.working.diagram import Diagram, Ending, Flowchart, Rule
from engine.working.findings import Bars, Finding
from engine.working.question import Lesson
from engine.working.working import Working

_LOG, _HELD_OUT = "pruning_", "validation_rows"  # in the names of saved arrays


@dataclass(frozen=True, eq=False, repr=False)
class TreeModel(Model):
    settings: TreeSettings
    pruned: Pruned

    @classmethod
    def fit(cls, method: Method, data: Dataset, settings: TreeSettings, progress: Progress) -> "TreeModel":
        pruned = grown_and_pruned(data, settings.for_task(data.schema.task), progress)
        return cls(method, settings, pruned.full.data, pruned)

    @classmethod
    def restore(cls, method: Method, given: Dataset, settings: TreeSettings, arrays: Arrays) -> "TreeModel":
        tree = Tree(**{item.name: arrays[item.name] for item in fields(Tree)})
        log = Log(**{item.name: arrays[_LOG + item.name] for item in fields(Log)})
        if not tree.is_sound(len(given.schema.features), len(given.schema.classes)) or not log.is_sound(
            len(tree)
        ):
            raise ValueError("These arrays are not a tree for this table.")
        data, held_out = parted(given, arrays[_HELD_OUT])
        full = GrownTree(tree, data, settings.for_task(data.schema.task))
        return cls(method, settings, data, Pruned(full, log, held_out, given.rows))

    def arrays(self) -> Arrays:
        tree, log = self.pruned.full.tree, self.pruned.log
        return {
            **{item.name: getattr(tree, item.name) for item in fields(tree)},
            **{_LOG + item.name: getattr(log, item.name) for item in fields(log)},
            _HELD_OUT: self.validation_rows,
        }

    @property
    def grown(self) -> GrownTree:
        return self.pruned.final

    @property
    def tree(self) -> Tree:
        return self.grown.tree

    @property
    def validation_rows(self) -> Ints:
        return self.pruned.held_out.rows if self.pruned.held_out else np.empty(0, np.intp)

    @property
    def given_rows(self) -> Ints:
        return self.pruned.given_rows

    @property
    def is_pruned(self) -> bool:
        return len(self.tree) < len(self.pruned.full.tree)

    def probabilities(self, x: Floats) -> Floats:
        return self.grown.probabilities(x)

    def decide(self, x: Floats) -> Ints:
        return self.grown.decide(x)

    def estimate(self, x: Floats) -> Floats:
        return self.grown.estimate(x)

    def regions(self, plane: Plane, stage: int | None = None) -> Ints | Floats:
        patches = self._patches(plane, stage)
        return patches.classes() if self.classes else patches.numbers()

    def certainty(self, plane: Plane, stage: int | None = None) -> Floats:
        return self._patches(plane, stage).certainty()

    def handles(self, plane: Plane) -> Handles | None:
        return self._patches(plane, None).handles

    def tuned(self) -> Mapping[str, object]:
        log = self.pruned.log
        if not self.settings.chooses_by("one_se", "cv") or not log.turns:
            return {}
        low, high = np.append(log.alpha, 4 * log.alpha[-1])[log.taken : log.taken + 2]
        return {"choose_by": "alpha", "alpha": float(np.sqrt(low) * np.sqrt(high))}

    def diagram(self, stage: int | None = None, with_cuts: bool = False) -> Diagram:
        return diagram_of(self.pruned, *self._at(stage, with_cuts or stage is not None))

    def _repr_svg_(self) -> str:
        """Jupyter calls this to show the tree."""
        return tree_svg(self.diagram())

    def training_working(self) -> Working:
        return training_working(self.pruned)

    def prediction_working(self, case: Table) -> Working:
        return prediction_working(self.grown, case)

    def lessons(self, case: Table) -> list[Lesson]:
        return tree_lessons(self.pruned)

    def choices_at(self, node: int) -> NodeChoices | None:
        return TreeChoices(self.pruned.full, node, self.settings)

    def leading_inputs(self) -> list[str]:
        """By the number of rows that each input sorts."""
        inner, names = ~self.tree.is_leaf, self.data.schema.names
        rows_sorted = np.bincount(self.tree.feature[inner], self.tree.rows[inner], len(names))
        return [names[place] for place in np.argsort(-rows_sorted, kind="stable")]

    def importance(self) -> dict[str, float]:
        """Each input's share of all the impurity that the tree's splits remove."""
        tree, names = self.tree, self.data.schema.names
        removed = np.bincount(tree.feature, tree.impurity_removed, len(names))
        return dict(zip(names, (removed / (removed.sum() or 1)).tolist(), strict=True))

    def rankings(self) -> list[Finding[Bars]]:
        shares = dict(self.important_inputs())
        bars = Bars(list(shares), np.array(list(shares.values())))
        meaning = message("Each column’s share of all the impurity that the tree’s splits remove.")
        return [Finding(message("By impurity"), meaning, lambda progress: bars)]

    def rules(self) -> Iterator[Rule]:
        return self.grown.rules()

    def endings(self) -> Iterator[Ending]:
        return endings(self.grown)

    def flowchart(self) -> Flowchart:
        tree, nodes = self.tree, np.arange(len(self.tree))
        conditions: list[Condition | None] = [None]
        for node in np.flatnonzero(~tree.is_leaf).tolist():
            split, slot = self.grown.split(node), tree.slot_of_gaps[node]
            shares = (
                tree.branch_shares(node) if slot == SHARED else [float(each == slot) for each in split.slots]
            )
            branches = zip(split.conditions(), shares, strict=True)
            conditions += [replace(condition, gap_share=share) for condition, share in branches]
        return Flowchart(
            tree.parent, tree.number, conditions, tree.shares(nodes) if self.classes else tree.value[:, None]
        )

    def before_pruning(self) -> "TreeModel | None":
        """Pre-pruning never grows the full tree."""
        if self.settings.pruning in ("none", "pre"):
            return None
        return replace(self, pruned=replace(self.pruned, log=Log.empty()))

    def facts(self) -> list[tuple[Message, int]]:
        facts = [(message("Leaves"), self.tree.leaves), (message("Depth"), int(self.tree.depth[-1]))]
        if self.settings.pruning not in ("none", "pre"):
            facts.append((message("Leaves before pruning"), self.pruned.full.tree.leaves))
        return facts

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
                "label" if self.classes else "value": self.grown.answer(node),
                "split": splits[node].as_json() if node in splits else None,
            }
            for node, parent in enumerate(tree.parent.tolist())
        ]
        return {
            "leaves": tree.leaves,
            "depth": int(tree.depth[-1]),
            "importance": self.importance(),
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

    def _patches(self, plane: Plane, stage: int | None) -> Patches:
        shown, decided = self._at(stage, with_cuts=False)
        return Patches.of(shown.grown.tree, self.data.schema, plane, decided)

    def _at(self, stage: int | None, with_cuts: bool) -> tuple[Stage, int]:
        """The tree to show, and how many of its nodes are decided."""
        pruned = self.pruned
        if stage is not None and stage < pruned.stage_after(0):
            return pruned.after(0), stage
        turns = pruned.log.taken if stage is None else stage - pruned.stage_after(0)
        if with_cuts:
            shown = pruned.after(turns)
        else:
            grown = pruned.final if turns == pruned.log.taken else pruned.after(turns).without_cuts()
            shown = Stage(grown, np.zeros(len(grown.tree), np.bool_))
        return shown, len(shown.grown.tree)
