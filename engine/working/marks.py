"""What a step or a model draws on the plot. A class is a place in the model's classes."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.arrays import Floats, Ints
from engine.features.plane import Plane
from engine.messages import Message
from engine.working.conditions import Condition


@dataclass(frozen=True)
class Area:
    """The part of the inputs that a step is about."""

    conditions: tuple[Condition, ...]


@dataclass(frozen=True)
class Cut:
    """The edge of one condition, inside an area."""

    edge: Condition
    within: tuple[Condition, ...]
    is_final: bool
    is_faint: bool = False


@dataclass(frozen=True, eq=False)
class Lines:
    """Curves that depend on the view. They are drawn only where both axes are numbers."""

    trace: Callable[[Plane], Floats]  # gives pieces × (x, y, x, y)
    meaning: Message
    of_class: int | None = None
    is_bold: bool = False


@dataclass(frozen=True, eq=False)
class Centre:
    at: Floats  # encoded inputs
    of_class: int


@dataclass(frozen=True, eq=False)
class Rings:
    """Rows of the table that stand out, joined to a case if there is one."""

    rows: Ints
    meaning: Message | None = None
    case: Floats | None = None  # encoded inputs


Mark = Area | Cut | Lines | Centre | Rings
