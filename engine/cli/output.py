"""The output of a command, which can be printed as text or as JSON."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class CommandOutput:
    """A command's result in both forms. `to_json` is called only if --json is given."""

    paragraphs: Iterable[str]
    to_json: Callable[[], object]


def bullet_list(notes: Sequence[object]) -> list[str]:
    """Return the notes as one paragraph of bullets, or no paragraph if there are none."""
    return ["\n".join(f"• {note}" for note in notes)] if notes else []
