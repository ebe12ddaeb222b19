"""A calculation shown step by step. Each step is built only when it is requested."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from engine.formatting import DEFAULT_DECIMALS
from engine.messages import Message
from engine.working.render.latex import step_latex
from engine.working.render.text import step_text
from engine.working.step import Step


@dataclass(frozen=True)
class Chapter:
    """A titled run of steps that begins at the step with the index `start`."""

    title: Message
    start: int


@dataclass(frozen=True, eq=False)
class Working:
    """The steps of a training or of a prediction, as `Model.explain` returns them.

    Iterate over it for the steps, or call `text` or `latex` to write them all out.
    """

    length: int
    step: Callable[[int], Step]  # builds the step that has this index
    first_step_for_node: Callable[[int], int] = lambda node: 0
    chapters: tuple[Chapter, ...] = ()
    pruning_steps: range = range(0)  # steps that each show one of a run of ever smaller models

    @classmethod
    def from_builders(cls, builders: Sequence[Callable[[], Step]]) -> "Working":
        """Return a working whose steps are built by these functions, one step each."""
        return cls(len(builders), lambda index: builders[index]())

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Step]:
        return map(self.step, range(self.length))

    def text(self, decimals: int = DEFAULT_DECIMALS) -> str:
        """Return all the steps as plain text, with numbers rounded to `decimals` decimal places."""
        return "\n\n".join(step_text(step, decimals) for step in self)

    def latex(self, decimals: int = DEFAULT_DECIMALS) -> str:
        """Return all the steps as LaTeX, with numbers rounded to `decimals` decimal places.

        The result is the body of a document, and needs the packages amsmath and longtable.
        """
        return "\n\n".join(step_latex(step, decimals) for step in self)
