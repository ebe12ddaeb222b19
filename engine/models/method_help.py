"""The form of a method's help page."""

from dataclasses import dataclass

from engine.messages import Message


@dataclass(frozen=True)
class MethodHelp:
    """A one-page introduction to a method, for someone who meets it for the first time."""

    idea: Message
    training: Message
    prediction: Message
    limitations: Message
