"""What the user may decide at one node of a model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from engine.data.column import ColumnKind
from engine.messages import ItemList, Message
from engine.models.settings import Settings
from engine.working.step import StepTable


@dataclass(frozen=True)
class ManualSplit:
    """A split that the user asks for. With no threshold and no values, it means the column's best split."""

    column: str
    threshold: float | None = None
    values: tuple[str, ...] = ()  # the categories on the first branch


@dataclass(frozen=True)
class SplitAlternative:
    """One column that a node could be split on, with that column's best split."""

    best_split: ManualSplit  # with its threshold or values filled in
    name: str | Message
    score: float
    categories: tuple[str, ...]  # the categories at the node, where the user may part them in two
    kind: ColumnKind
    is_ordinal: bool  # whether the categories are in order, so that the first branch takes the lowest ones


class NodeChoices(ABC):
    """The ways in which the user may change one node of a tree.

    Nothing is changed in place: `with_split`, `with_leaf` and `without_choice` return settings to train with.
    """

    location: Message | ItemList
    score_title: Message
    current_split: ManualSplit | None  # None for a leaf
    is_manual: bool
    can_split: bool

    @abstractmethod
    def alternatives(self) -> list[SplitAlternative]:
        """Return the columns that can split the node, the best first. This can be slow."""

    @abstractmethod
    def preview(self, split: ManualSplit) -> tuple[StepTable, float]:
        """Return a split's table of branches and its score. Raise DataError if it would not part the rows."""

    @abstractmethod
    def nearest_split(self, column: str, value: float | str) -> ManualSplit:
        """Return the split closest to `value` that leaves at least one row on each side.

        `value` is a threshold or, in an ordinal column, the last category on the first branch.
        """

    @abstractmethod
    def with_split(self, split: ManualSplit) -> Settings:
        """Return the model's settings with this split fixed at the node."""

    @abstractmethod
    def with_leaf(self) -> Settings:
        """Return the model's settings with the node fixed as a leaf."""

    @abstractmethod
    def without_choice(self) -> Settings:
        """Return the model's settings with the user's choice at the node removed."""
