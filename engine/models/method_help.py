from dataclasses import dataclass

from engine.messages import Message


@dataclass(frozen=True)
class MethodHelp:
    """A method in a page, for someone who meets it for the first time."""

    idea: Message
    training: Message
    prediction: Message
    limitations: Message
