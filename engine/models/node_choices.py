"""What the user may decide at one node of a model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from engine.messages import ItemList, Message
from engine.models.settings import Settings
from engine.working.step import StepTable


@dataclass(frozen=True)
class ManualSplit:
    """A split on a column. With no threshold and no values, it is the column's best."""

    column: str
    threshold: float | None = None
    values: tuple[str, ...] = ()  # the categories on the first branch


@dataclass(frozen=True)
class SplitAlternative:
    best_split: ManualSplit  # spelt out
    name: str | Message
    score: float
    categories: tuple[str, ...]  # the categories at the node, where the user may part them in two
    is_number: bool
    is_date: bool


class NodeChoices(ABC):
    """The last three give the model's settings with the choice made."""

    location: Message | ItemList
    score_title: Message
    current_split: ManualSplit | None  # None for a leaf
    is_manual: bool
    can_split: bool

    @abstractmethod
    def alternatives(self) -> list[SplitAlternative]:
        """The best first. This can be slow."""

    @abstractmethod
    def preview(self, wish: ManualSplit) -> tuple[StepTable, float]:
        """The branches and the score. Raises DataError if the split would not part the rows."""

    @abstractmethod
    def nearest_threshold(self, column: str, threshold: float) -> float:
        """Itself if it parts the node's rows, and else the nearest that does."""

    @abstractmethod
    def with_split(self, wish: ManualSplit) -> Settings: ...

    @abstractmethod
    def with_leaf(self) -> Settings: ...

    @abstractmethod
    def without_choice(self) -> Settings: ...
