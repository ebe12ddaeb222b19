"""Every command answers both in words and as JSON."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class CommandOutput:
    paragraphs: Iterable[str]
    to_json: Callable[[], object]


def bullet_list(notes: Sequence[object]) -> list[str]:
    return ["\n".join(f"• {note}" for note in notes)] if notes else []
