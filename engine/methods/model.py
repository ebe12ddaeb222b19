"""The contract between a method and everything that shows or exports its results."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.digits import brief, percent
from engine.errors import DataError
from engine.features.dataset import Dataset, dataset_of, dataset_of_inputs
from engine.features.matching import table_for_schema
from engine.features.plane import Handles, Plane
from engine.features.schema import Task, task_of
from engine.messages import Listing, Message, _, counted, message
from engine.methods.choices import NodeChoices
from engine.methods.primer import Primer
from engine.methods.settings import Settings
from engine.progress import Progress, unwatched
from engine.table.table import Table
from engine.working.diagram import Diagram, Ending, Flowchart, Rule
from engine.working.findings import Bars, Finding, Findings
from engine.working.marks import Mark
from engine.working.question import Lesson
from engine.working.step import Graph
from engine.working.working import Working

if TYPE_CHECKING:
    import pandas as pd

Arrays = Mapping[str, NDArray[Any]]
_SLOW = 60  # seconds


@dataclass(frozen=True)
class Preset:
    """The settings of a book or of another program."""

    title: Message
    settings: Settings


@dataclass(frozen=True)
class Method:
    name: str
    title: Message
    description: Message
    defaults: Settings
    tasks: frozenset[Task]
    fitter: Callable[["Method", Dataset, Any, Progress], "Model"]
    restore: Callable[["Method", Dataset, Any, Arrays], "Model"]  # raises ValueError if they make no model
    presets: Mapping[str, Preset] = field(hash=False)
    primer: Primer
    objector: Callable[[Table], DataError | None] = lambda table: None  # says why it does not suit a table
    effort: Callable[[Dataset, Any], float] = lambda data, settings: 0  # roughly, in seconds
    grows_a_tree: bool = False
    grows_a_forest: bool = False

    @property
    def needs_a_target(self) -> bool:
        return Task.NONE not in self.tasks

    def dataset(self, table: Table, marks: str | None = None, seed: int = 0, holdout: float = 0) -> Dataset:
        """With no target there is no test, and so no row is kept out."""
        if self.needs_a_target:
            return dataset_of(table, marks=marks, seed=seed, holdout=holdout)
        return dataset_of_inputs(table, marks, seed)

    def objection(self, table: Table) -> DataError | None:
        if table.target and self.needs_a_target and task_of(table) not in self.tasks:
            return DataError(
                message(
                    "{method} predicts classes, and “{name}” holds numbers.",
                    method=self.title,
                    name=table.target.name,
                ),
                message(
                    "Use CART or nearest neighbours to predict a number, or "
                    "change the column’s kind to Category."
                ),
            )
        return self.objector(table)

    def warning(self, data: Dataset, settings: Settings) -> Message | None:
        """What to say before a training that would take minutes."""
        if (seconds := self.effort(data, settings)) < _SLOW:
            return None
        return counted(
            "{method} may take a minute or more on {rows} rows.",
            "{method} may take {n} minutes or more on {rows} rows.",
            max(round(seconds / 60), 1),
            method=self.title,
            rows=len(data),
        )

    def fit(self, data: Dataset, settings: Settings, progress: Progress = unwatched) -> "Model":
        if objection := self.objection(data.table):
            raise objection
        started = time.perf_counter()
        model = self.fitter(self, data, settings, progress)
        return replace(model, seconds=time.perf_counter() - started)

    def preset(self, name: str | None) -> Settings:
        if name is not None and name not in self.presets:
            raise DataError(
                message("{method} has no preset “{name}”.", method=self.title, name=name),
                message("Its presets are {names}.", names=Listing(list(self.presets))),
            )
        return self.defaults if name is None else self.presets[name].settings


@dataclass(frozen=True, eq=False, repr=False)
class Model(ABC):
    """A trained model. Its public face is `classes`, `predict`, `predict_proba` and `explain`."""

    method: Method
    settings: Settings
    data: Dataset
    seconds: float | None = field(default=None, kw_only=True)  # that training took; a saved model has none

    @property
    def classes(self) -> list[str]:
        return list(self.data.schema.classes)

    @property
    def validation_rows(self) -> Ints:
        """The rows of the table that steered training but are not in `data`."""
        return np.empty(0, np.intp)

    @property
    def given_rows(self) -> Ints:
        """The training rows, before any were held out for validation."""
        return self.data.rows

    @property
    def is_pruned(self) -> bool:
        return False

    def predict(self, table: "Table | pd.DataFrame") -> NDArray[Any]:
        """The class name or number for each row."""
        x = self._encode(table)
        return np.array(self.classes, object)[self.decide(x)] if self.classes else self.estimate(x)

    def predict_proba(self, table: "Table | pd.DataFrame") -> Floats:
        """One row for each of the table's, and one column for each of `classes`."""
        if not self.classes:
            raise DataError(
                message(
                    "“{name}” is a number, so it has no class probabilities.", name=self.data.schema.target
                ),
                message("Use predict."),
            )
        return self.probabilities(self._encode(table))

    def _encode(self, table: "Table | pd.DataFrame") -> Floats:
        schema = self.data.schema
        return schema.encode(table if isinstance(table, Table) else table_for_schema(table, schema))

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

    def estimate(self, x: Floats) -> Floats:
        """Each case's number, from a method whose tasks include that."""
        raise NotImplementedError

    def answers(self, x: Floats, progress: Progress = unwatched) -> NDArray[Any]:
        """Each case's place in `classes`, or its number."""
        return self.decide(x) if self.classes else self.estimate(x)

    def judge(self, x: Floats, progress: Progress = unwatched) -> tuple[NDArray[Any], Floats]:
        """Each case's class or number, with its probabilities. A slow method reports as it goes."""
        if not self.classes:
            return self.estimate(x), np.empty((x.shape[1], 0))
        return self.decide(x), self.probabilities(x)

    @property
    def has_probabilities(self) -> bool:
        """If not, `probabilities` are only the softmax of its scores, and users are shown the scores."""
        return True

    def figures(self, x: Floats) -> Floats:
        """Cases × classes: the probabilities or scores that users are shown."""
        return self.probabilities(x)

    @property
    def answer_title(self) -> str:
        return _("Predicted") if self.data.schema.has_answers else self.data.schema.target

    def figure_title(self, name: str) -> str:
        return f"P({name})" if self.has_probabilities else _("Score({name})", name=name)

    def figure_text(self, figure: float) -> str:
        return percent(figure) if self.has_probabilities else brief(round(figure, 12))

    def regions(self, plane: Plane, stage: int | None = None) -> Ints | Floats:
        """The class or number at each point of the plane, as ys × xs, for the model at a stage.

        A method with stages, or with a quicker way, overrides this and `certainty`.
        """
        return (self.decide if self.classes else self.estimate)(plane.cases()).reshape(plane.shape)

    def certainty(self, plane: Plane, stage: int | None = None) -> Floats:
        """The probability of the class that `regions` gives."""
        best: Floats = self.probabilities(plane.cases()).max(axis=1)
        return best.reshape(plane.shape)

    def handles(self, plane: Plane) -> Handles | None:
        """Each can be moved through `choices_at`."""
        return None

    def marks(self) -> tuple[Mark, ...]:
        """What it draws on the plot while no step is followed."""
        return ()

    def tuned(self) -> Mapping[str, object]:
        """Settings that fix what training found by trial, so that a like table trains quickly."""
        return {}

    @abstractmethod
    def arrays(self) -> Arrays:
        """All that training found, for the method's `restore`. The names are part of the project format."""

    @abstractmethod
    def training_working(self) -> Working: ...

    @abstractmethod
    def prediction_working(self, case: Table) -> Working: ...

    def calculation(self, case: Table) -> Working | None:
        """The working of a prediction in a form that holds for any case, for a spreadsheet."""
        return None

    def lessons(self, case: Table) -> list[Lesson]:
        """The exercises that its working makes. Those on a prediction are about `case`."""
        return []

    def graph(self) -> Graph | None:
        """A picture of a model that is no decision tree."""
        return None

    @property
    def has_a_picture(self) -> bool:
        return self.method.grows_a_tree or self.method.grows_a_forest or self.graph() is not None

    def leading_inputs(self) -> list[str]:
        """All features, those most worth plotting first."""
        return self.data.schema.names

    def importance(self) -> dict[str, float]:
        """Each input's share in the model's answers."""
        return {}

    def important_inputs(self) -> list[tuple[str, float]]:
        """Those with any importance, the greatest first."""
        return sorted((item for item in self.importance().items() if item[1] > 0), key=lambda item: -item[1])

    def rankings(self) -> Sequence[Finding[Bars]]:
        """Each way in which it ranks the inputs."""
        return ()

    def findings(self) -> Findings:
        return ()

    @property
    def members(self) -> int:
        """How many models it is made of."""
        return 0

    @property
    def is_a_member(self) -> bool:
        return False

    def member(self, place: int) -> "Model":
        raise NotImplementedError

    def own_error(self, progress: Progress) -> float | None:
        """The error rate or RMSE on rows that training left out anyway."""
        return None

    def diagram(self, stage: int | None = None, with_cuts: bool = False) -> Diagram | None:
        """At a stage, whatever pruning has cut is always on show."""
        return None

    def rules(self) -> Iterator[Rule]:
        return iter(())

    def endings(self) -> Iterator[Ending]:
        return iter(())

    def flowchart(self) -> Flowchart | None:
        """What a spreadsheet needs to predict a case."""
        return None

    def before_pruning(self) -> "Model | None":
        return None

    def choices_at(self, node: int) -> NodeChoices | None:
        return None

    def facts(self) -> list[tuple[Message, int]]:
        """A few figures on the model's size."""
        return []

    def details(self) -> dict[str, object]:
        """The method's own keys in the command line's JSON."""
        return {}

    def notes(self) -> list[Message]:
        return []
