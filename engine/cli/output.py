"""The output of a command, which can be printed as text or as JSON."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from engine.data.table import Table
from engine.data.target_inference import find_rival_targets
from engine.messages import Message, message, quote_names


@dataclass(frozen=True)
class CommandOutput:
    """A command's result in both forms. `to_json` is called only if --json is given."""

    paragraphs: Iterable[str]
    to_json: Callable[[], object]


def bullet_list(notes: Sequence[object]) -> list[str]:
    """Return the notes as one paragraph of bullets, or no paragraph if there are none."""
    return ["\n".join(f"• {note}" for note in notes)] if notes else []


def target_flag_notes(table: Table) -> list[Message]:
    """Return a note that names --target and the rivals if the target is doubtful, and otherwise none."""
    rivals = find_rival_targets(table.columns)
    note = message(
        "To predict another column, such as {names}, name it with --target.", names=quote_names(rivals)
    )
    return [note] if rivals else []
