"""A setting is declared once. The form, the command line, validation and the report all read that."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self, TypeVar

from engine.errors import DataError
from engine.messages import Listing, Message, message, quoted

T = TypeVar("T")


@dataclass(frozen=True)
class Setting(ABC):
    label: Message
    help: Message
    is_convention: bool = field(default=False, kw_only=True)  # books differ on it; folded away in the form
    applies: Callable[[Any], bool] = field(default=lambda settings: True, kw_only=True)

    @abstractmethod
    def accepted(self, value: object) -> object:
        """`value`, perhaps typed as text, in its proper form. Raises ValueError if it has none."""

    @abstractmethod
    def allowed(self) -> Message:
        """What may be given, as a sentence."""

    @abstractmethod
    def worded(self, value: Any) -> Message | int:
        """The value as the user reads it."""


@dataclass(frozen=True)
class Whole(Setting):
    least: int
    most: int
    unlimited: Message | None = None  # what None is called, where it is allowed

    def accepted(self, value: object) -> int | None:
        if self.unlimited and str(value).lower() in ("none", "null", ""):
            return None
        if not self.least <= (number := int(str(value))) <= self.most:
            raise ValueError(value)
        return number

    def allowed(self) -> Message:
        if self.unlimited:
            return message(
                "Give a whole number from {least} to {most}, or none.", least=self.least, most=self.most
            )
        return message("Give a whole number from {least} to {most}.", least=self.least, most=self.most)

    def worded(self, value: int | None) -> Message | int:
        return (self.unlimited or 0) if value is None else value


@dataclass(frozen=True)
class Choice(Setting):
    options: Mapping[Any, Message]

    def accepted(self, value: object) -> object:
        for option in self.options:
            if str(option) == str(value):
                return option
        raise ValueError(value)

    def allowed(self) -> Message:
        return message("Give one of {options}.", options=Listing([str(option) for option in self.options]))

    def worded(self, value: object) -> Message:
        return self.options[value]


@dataclass(frozen=True)
class Flag(Setting):
    def accepted(self, value: object) -> bool:
        if (word := str(value).lower()) not in ("true", "false"):
            raise ValueError(value)
        return word == "true"

    def allowed(self) -> Message:
        return message("Give true or false.")

    def worded(self, value: bool) -> Message:
        return message("Yes") if value else message("No")


@dataclass(frozen=True)
class Records(Setting):
    """A list of records, given as JSON. It has no place in the form."""

    record: Callable[..., object]
    example: str

    def accepted(self, value: Any) -> tuple[object, ...]:
        with suppress(TypeError):
            items = json.loads(value) if isinstance(value, str) else value
            return tuple(self.record(**(item if isinstance(item, Mapping) else vars(item))) for item in items)
        raise ValueError(value)

    def allowed(self) -> Message:
        return message("Give a list such as {example}.", example=self.example)

    def worded(self, value: tuple[object, ...]) -> int:
        return len(value)


def setting(default: T, declaration: Setting) -> T:
    return field(default=default, metadata={"setting": declaration})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The base of each method's settings, whose fields are made by `setting`."""

    @classmethod
    def declarations(cls) -> dict[str, Setting]:
        return {item.name: item.metadata["setting"] for item in fields(cls)}

    def changed(self, values: Mapping[str, object]) -> Self:
        declarations = self.declarations()
        accepted: dict[str, Any] = {}
        for name, value in values.items():
            if name not in declarations:
                raise DataError(
                    message("This method has no setting “{name}”.", name=name),
                    message("Its settings are {names}.", names=quoted(declarations, most=30)),
                )
            try:
                accepted[name] = declarations[name].accepted(value)
            except ValueError as error:
                raise DataError(
                    message("The setting “{name}” cannot be “{value}”.", name=name, value=str(value)),
                    declarations[name].allowed(),
                ) from error
        return replace(self, **accepted)

    def in_force(self) -> list[tuple[Message, Message | int]]:
        """The label and value of each setting that has a bearing on the result."""
        return [
            (declared.label, declared.worded(getattr(self, name)))
            for name, declared in self.declarations().items()
            if declared.applies(self)
        ]
