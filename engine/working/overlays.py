"""What a step or a model draws on the plot. Each `class_index` is an index into `Model.classes`."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.arrays import FloatArray, IntArray
from engine.messages import Message
from engine.preprocessing.decision_grid import DecisionGrid
from engine.working.conditions import Condition


@dataclass(frozen=True)
class RegionOverlay:
    """The region of the input space that a step is about."""

    conditions: tuple[Condition, ...]


@dataclass(frozen=True)
class SplitOverlay:
    """The boundary of the condition `edge`, drawn inside the region `within`."""

    edge: Condition
    within: tuple[Condition, ...]
    is_final: bool
    is_faint: bool = False


@dataclass(frozen=True, eq=False)
class CurvesOverlay:
    """Curves that depend on the view. They are drawn only where both axes are numbers."""

    compute_segments: Callable[[DecisionGrid], FloatArray]  # returns segments × (x, y, x, y)
    description: Message
    class_index: int | None = None
    is_bold: bool = False


@dataclass(frozen=True, eq=False)
class CentroidOverlay:
    """A marker at the mean of a class or a sub-class."""

    position: FloatArray  # encoded inputs
    class_index: int


@dataclass(frozen=True, eq=False)
class RowsOverlay:
    """Highlighted rows of the table, joined by lines to a case if there is one."""

    rows: IntArray
    description: Message | None = None
    case: FloatArray | None = None  # encoded inputs


Overlay = RegionOverlay | SplitOverlay | CurvesOverlay | CentroidOverlay | RowsOverlay
