"""What all forests share: each node has some values, and a case adds up those at which it comes to rest."""

from abc import abstractmethod
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints, first_best
from engine.features.dataset import Dataset
from engine.features.plane import Plane
from engine.messages import Message, message
from engine.methods.forests.forest import Forest
from engine.methods.forests.growing import grown
from engine.methods.forests.plan import Plan
from engine.methods.forests.settings import ForestSettings
from engine.methods.model import Arrays, Method, Model
from engine.methods.trees.regions import Patches
from engine.methods.trees.tree import Tree
from engine.progress import Progress, part, unwatched

_DECIMALS_OF_A_PICTURE = 10  # its running sums leave a little over, which must not break a tie


@dataclass(frozen=True, eq=False, repr=False)
class ForestModel(Model):
    settings: ForestSettings
    plan: Plan
    forest: Forest

    @classmethod
    def fit(cls, method: Method, data: Dataset, settings: ForestSettings, progress: Progress) -> Self:
        plan = settings.plan(data)
        forest = Forest(grown(plan, part(progress, 0, 0.9)))
        return cls.of(method, settings, plan, forest, {}, part(progress, 0.9, 1))

    @classmethod
    def restore(cls, method: Method, data: Dataset, settings: ForestSettings, arrays: Arrays) -> Self:
        plan, nodes = settings.plan(data), Tree(**{item.name: arrays[item.name] for item in fields(Tree)})
        if not nodes.is_sound(len(data.schema.features), len(plan.grown_on.schema.classes), plan.trees):
            raise ValueError("These arrays are not a forest for this table.")
        return cls.of(method, settings, plan, Forest(nodes), arrays, unwatched)

    @classmethod
    def of(
        cls, method: Method, settings: Any, plan: Plan, forest: Forest, saved: Arrays, progress: Progress
    ) -> Self:
        """`saved` is empty after training."""
        return cls(method, settings, plan.data, plan, forest)

    def arrays(self) -> Arrays:
        return {item.name: getattr(self.forest.nodes, item.name) for item in fields(Tree)}

    @property
    @abstractmethod
    def node_values(self) -> Floats:
        """Classes × nodes, or 1 × nodes."""

    def outputs(self, means: Floats) -> Floats:
        """From the mean of the trees' values to the probabilities, or the number."""
        return means

    def judge(self, x: Floats, progress: Progress = unwatched) -> tuple[NDArray[Any], Floats]:
        outputs = self.outputs(self.forest.sums(self.node_values, x, progress) / len(self.forest))
        if not self.classes:
            return outputs[0], np.empty((x.shape[1], 0))
        return first_best(outputs).astype(np.intp), outputs.T

    def answers(self, x: Floats, progress: Progress = unwatched) -> NDArray[Any]:
        return self.judge(x, progress)[0]

    def probabilities(self, x: Floats) -> Floats:
        return self.judge(x)[1]

    def decide(self, x: Floats) -> Ints:
        return self.answers(x)

    def estimate(self, x: Floats) -> Floats:
        return self.answers(x)

    def regions(self, plane: Plane, stage: int | None = None) -> Ints | Floats:
        outputs = self.outputs_on(plane)
        return first_best(outputs) if self.classes else outputs[0]

    def certainty(self, plane: Plane, stage: int | None = None) -> Floats:
        return self.outputs_on(plane).max(axis=0)

    def outputs_on(self, plane: Plane) -> Floats:
        nodes = self.forest.nodes
        sums = Patches.of(nodes, self.data.schema, plane, len(nodes)).sums(self.node_values) / len(
            self.forest
        )
        return self.outputs(sums.round(_DECIMALS_OF_A_PICTURE) if self.classes else sums)

    @property
    def members(self) -> int:
        return len(self.forest)

    def leading_inputs(self) -> list[str]:
        leading = [name for name, _share in self.important_inputs()]
        numbers = [feature.name for feature in self.data.schema.features if feature.is_number]
        return list(dict.fromkeys([*leading, *numbers, *self.data.schema.names]))

    def facts(self) -> list[tuple[Message, int]]:
        return [(message("Trees"), len(self.forest)), (message("Leaves"), self.forest.nodes.leaves)]

    def details(self) -> dict[str, object]:
        return {"trees": len(self.forest), "leaves": self.forest.nodes.leaves}
