"""What a step or a model draws on the plot. A class is a place in the model's classes."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.arrays import FloatArray, IntArray
from engine.messages import Message
from engine.preprocessing.decision_grid import DecisionGrid
from engine.working.conditions import Condition


@dataclass(frozen=True)
class RegionOverlay:
    """The part of the inputs that a step is about."""

    conditions: tuple[Condition, ...]


@dataclass(frozen=True)
class SplitOverlay:
    """The edge of one condition, inside an area."""

    edge: Condition
    within: tuple[Condition, ...]
    is_final: bool
    is_faint: bool = False


@dataclass(frozen=True, eq=False)
class CurvesOverlay:
    """Curves that depend on the view. They are drawn only where both axes are numbers."""

    compute_segments: Callable[[DecisionGrid], FloatArray]  # gives pieces × (x, y, x, y)
    description: Message
    class_index: int | None = None
    is_bold: bool = False


@dataclass(frozen=True, eq=False)
class CentroidOverlay:
    position: FloatArray  # encoded inputs
    class_index: int


@dataclass(frozen=True, eq=False)
class RowsOverlay:
    """Rows of the table that stand out, joined to a case if there is one."""

    rows: IntArray
    description: Message | None = None
    case: FloatArray | None = None  # encoded inputs


Overlay = RegionOverlay | SplitOverlay | CurvesOverlay | CentroidOverlay | RowsOverlay
