"""All that the plot draws, and the request that it answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.errors import DataError
from engine.features.schema import Value
from engine.methods.model import Model
from engine.project.project import Project
from engine.table.column import Kind, Role
from engine.table.table import Table
from engine.working.marks import Lines, Mark
from engine.working.step import Step
from gui.legend import Key
from gui.plot.axes import Axis
from gui.plot.cloud import Cloud
from gui.plot.points import Points
from gui.plot.regions import Regions
from gui.results import Outcome

Draft = Callable[[Project], Project]


@dataclass(frozen=True)
class Options:
    """What the user has chosen for the plot."""

    names: tuple[str, ...] = ()  # of the columns across and up
    is_refitted: bool = False
    is_shaded: bool = False
    shows_all_models: bool = False
    marks_wrong_rows: bool = True
    shows_marks: bool = True  # the model's own; a step's are always drawn
    hidden: frozenset[str] = frozenset()  # classes
    follows_row: bool = False
    held: Mapping[str, Value] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Request:
    project: Project
    options: Options
    outcomes: Mapping[int, Outcome]  # by recipe, for each pane
    chosen_recipe: int | None
    chosen_rows: Ints
    step: Step | None
    stage: int | None
    query: Mapping[str, Value] | None
    draft: Draft | None  # an edit that the user is still making
    explained_row: int | None = None

    @property
    def has_other_inputs(self) -> bool:
        return any(
            column.name not in self.options.names for column in self.project.table.with_role_of(Role.INPUT)
        )

    @property
    def is_refitted(self) -> bool:
        return self.options.is_refitted and self.has_other_inputs


@dataclass(frozen=True, eq=False)
class Pane:
    recipe_id: int | None
    title: str
    points: Points
    model: Model | None = None
    answers: NDArray[Any] | None = None  # for each row: a place among the target's labels, or a number
    problem: DataError | None = None
    is_stale: bool = False
    stage: int | None = None
    marks: tuple[Mark, ...] = ()
    regions: Regions | None = None
    traced: tuple[tuple[Lines, Floats], ...] = ()  # those of the marks that cross the view


@dataclass(frozen=True, eq=False)
class Scene:
    request: Request
    table: Table
    axes: tuple[Axis, Axis]
    cloud: Cloud
    key: Key
    held: Mapping[str, Value]
    panes: tuple[Pane, ...]

    @property
    def is_refitted(self) -> bool:
        return self.request.is_refitted

    @property
    def has_a_text_axis(self) -> bool:
        return any(axis.column.kind is Kind.TEXT and axis.column.role is Role.INPUT for axis in self.axes)

    @property
    def chosen_pane(self) -> Pane:
        return next(
            (pane for pane in self.panes if pane.recipe_id == self.request.chosen_recipe), self.panes[0]
        )


def first_axes(table: Table, model: Model | None) -> tuple[str, ...]:
    """The columns that the model leans on most. An x and a y that are all there is keep their order."""
    inputs = [column.name for column in table.with_role_of(Role.INPUT)]
    leading = [name for name in model.leading_inputs() if name in inputs] if model and inputs[2:] else []
    target = [table.target.name] if table.target else []
    return tuple(dict.fromkeys([*leading, *inputs, *target, *table.names]))[:2]
