"""The contract between a method and everything that shows or exports its results."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.errors import DataError
from engine.features.dataset import Dataset
from engine.features.plane import Plane
from engine.messages import Message, message
from engine.methods.settings import Settings
from engine.progress import Progress
from engine.table.table import Table
from engine.working.diagram import Diagram, Rule
from engine.working.working import Working

Arrays = Mapping[str, NDArray[Any]]


class Task(StrEnum):
    CLASSES = "classes"


@dataclass(frozen=True)
class Method:
    name: str
    title: Message
    description: Message
    defaults: Settings
    tasks: frozenset[Task]
    fit: Callable[["Method", Dataset, Any, Progress], "Model"]
    restore: Callable[["Method", Dataset, Any, Arrays], "Model"]  # raises ValueError if they make no model


@dataclass(frozen=True, eq=False, repr=False)
class Model(ABC):
    """A trained model. Its public face is `classes`, `predict`, `predict_proba` and `explain`."""

    method: Method
    settings: Settings
    data: Dataset

    @property
    def classes(self) -> list[str]:
        return list(self.data.schema.classes)

    def predict(self, table: Table) -> NDArray[np.object_]:
        """The class name for each row."""
        return np.array(self.classes, object)[self.decide(self.data.schema.encode(table))]

    def predict_proba(self, table: Table) -> Floats:
        """One row for each of the table's, and one column for each of `classes`."""
        return self.probabilities(self.data.schema.encode(table))

    def explain(self, row: int | Mapping[str, object] | None = None) -> Working:
        """The working of the training, or of one prediction: for a row of the table, or values by name."""
        if row is None:
            return self.training_working()
        if isinstance(row, Mapping):
            return self.prediction_working(self.data.schema.case(row))
        if not 0 <= row < len(self.data.table):
            raise DataError(
                message("The table has no row {row}.", row=str(row)),
                message("Give a row from 0 to {last}.", last=str(len(self.data.table) - 1)),
            )
        return self.prediction_working(self.data.table.take([row]))

    def __repr__(self) -> str:
        return f"<{self.method.name} model of {self.data.schema.target!r}>"

    @abstractmethod
    def probabilities(self, x: Floats) -> Floats:
        """Cases × classes, for encoded inputs × cases."""

    def decide(self, x: Floats) -> Ints:
        """Each case's place in `classes`; a tie goes to the earliest."""
        return np.argmax(self.probabilities(x), axis=1)

    @abstractmethod
    def regions(self, plane: Plane, stage: int | None = None) -> Ints:
        """The class at each point of the plane, as ys × xs, for the model as it stood at a step's stage."""

    @abstractmethod
    def arrays(self) -> Arrays:
        """All that training found, for the method's `restore`. The names are part of the project format."""

    @abstractmethod
    def training_working(self) -> Working: ...

    @abstractmethod
    def prediction_working(self, case: Table) -> Working: ...

    def leading_inputs(self) -> list[str]:
        """All inputs, those most worth plotting first."""
        return self.data.schema.names

    def diagram(self) -> Diagram | None:
        return None

    def rules(self) -> Iterator[Rule]:
        return iter(())

    def facts(self) -> list[tuple[Message, int]]:
        """A few figures on the model's size."""
        return []

    def details(self) -> dict[str, object]:
        """The method's own keys in the command line's JSON."""
        return {}

    def notes(self) -> list[Message]:
        return []
