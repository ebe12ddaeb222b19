"""A run of steps, each worked out only when it is asked for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from engine.formatting import DEFAULT_DECIMALS
from engine.messages import Message
from engine.working.render.latex import step_latex
from engine.working.render.text import step_text
from engine.working.step import Step


@dataclass(frozen=True)
class Chapter:
    title: Message
    start: int


@dataclass(frozen=True, eq=False)
class Working:
    length: int
    step: Callable[[int], Step]
    first_step_for_node: Callable[[int], int] = lambda node: 0
    chapters: tuple[Chapter, ...] = ()
    pruning_steps: range = range(0)  # steps that each show one of a run of ever smaller models

    @classmethod
    def from_builders(cls, makers: Sequence[Callable[[], Step]]) -> "Working":
        return cls(len(makers), lambda place: makers[place]())

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Step]:
        return map(self.step, range(self.length))

    def text(self, decimals: int = DEFAULT_DECIMALS) -> str:
        return "\n\n".join(step_text(step, decimals) for step in self)

    def latex(self, decimals: int = DEFAULT_DECIMALS) -> str:
        """The body of a document; it needs the packages amsmath and longtable."""
        return "\n\n".join(step_latex(step, decimals) for step in self)
