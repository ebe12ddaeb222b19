"""A setting is declared once. The form, the command line, validation and the report all read that."""

import json
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from enum import Enum, auto
from typing import Any, Self, TypeVar

from engine.digits import plain
from engine.errors import DataError
from engine.features.dataset import Dataset
from engine.features.schema import Task
from engine.messages import Listing, Message, message, quoted, verbatim
from engine.table.column import Kind, Role
from engine.table.spelling import folded
from engine.table.table import Table

T = TypeVar("T")


class Section(Enum):
    """Where a setting stands in the form. All but the first are folded away."""

    MAIN = auto()
    LIMITS = auto()
    DETAILS = auto()
    CONVENTIONS = auto()  # books differ on these


@dataclass(frozen=True)
class Setting(ABC):
    label: Message
    help: Message
    section: Section = field(default=Section.MAIN, kw_only=True)
    task: Task | None = field(default=None, kw_only=True)  # the only one that it has a bearing on
    # Of a slider beside the plot, if it deserves one.
    stops: tuple[Any, ...] = field(default=(), kw_only=True)
    kinds: tuple[Kind, ...] = field(default=(), kw_only=True)  # if only inputs of these give it a use
    applies: Callable[[Any], bool] = field(default=lambda settings: True, kw_only=True)

    def suits(self, table: Table) -> bool:
        return not self.kinds or any(column.kind in self.kinds for column in table.with_role_of(Role.INPUT))

    def stops_for(self, data: Dataset) -> tuple[Any, ...]:
        """The values that tuning tries."""
        return self.stops

    def restricted_to(self, value: Any, names: Container[str]) -> object:
        """Return the value without what refers to a column or category that is not among `names`."""
        return value

    def bears_on(self, settings: "Settings", task: Task) -> bool:
        return self.task in (None, task) and self.applies(settings.for_task(task))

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
class Real(Setting):
    least: float = 0.0
    most: float = sys.float_info.max
    automatic: Message | None = None  # what None is called, where it is allowed

    def accepted(self, value: object) -> float | None:
        if self.automatic and str(value).lower() in ("none", "null", "auto", ""):
            return None
        if not self.least <= (number := _real(value)) <= self.most:
            raise ValueError(value)
        return number

    def allowed(self) -> Message:
        if self.most == sys.float_info.max:
            return message("Give a number from {least} up, such as 0.05 or 1/14.", least=plain(self.least))
        return message(
            "Give a number from {least} to {most}.", least=plain(self.least), most=plain(self.most)
        )

    def worded(self, value: float | None) -> Message:
        return self.automatic if value is None and self.automatic else verbatim(plain(value or 0))


@dataclass(frozen=True)
class Choice(Setting):
    options: Mapping[Any, Message]
    need_classes: tuple[Any, ...] = ()  # the options that are of no use where a number is predicted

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


ClassWeights = str | tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Weights(Setting):
    """A rule by name, or a weight for each of some classes."""

    options: Mapping[str, Message]
    meaning: Message = field(default=message("A row with the weight 3 counts as much as three rows."))

    def accepted(self, value: Any) -> ClassWeights:
        if isinstance(value, str) and value in self.options:
            return value
        with suppress(TypeError):
            given = dict(json.loads(value) if isinstance(value, str) else value)
            pairs = tuple((str(name), _real(weight)) for name, weight in given.items())
            if all(1e-6 <= weight <= 1e6 for _name, weight in pairs):
                return pairs
        raise ValueError(value)

    def restricted_to(self, value: ClassWeights, names: Container[str]) -> ClassWeights:
        return value if isinstance(value, str) else tuple(pair for pair in value if pair[0] in names)

    def allowed(self) -> Message:
        return message(
            "Give one of {options}, or weights from 0.000001 to 1000000 by class, such as {example}.",
            options=Listing(list(self.options)),
            example='{"yes": 3}',
        )

    def worded(self, value: ClassWeights) -> Message:
        if isinstance(value, str):
            return self.options[value]
        pairs = [f"{name} × {plain(weight)}" for name, weight in value]
        return Message("{weights}", {"weights": Listing(pairs)})


@dataclass(frozen=True)
class Name(Setting):
    """One of the table's classes or columns, or none."""

    none: Message
    is_column: bool = False

    def accepted(self, value: object) -> str:
        return "" if value is None else str(value)

    def restricted_to(self, value: str, names: Container[str]) -> str:
        return value if value in names else ""

    def allowed(self) -> Message:
        return message("Give a column’s name.") if self.is_column else message("Give a class’s name.")

    def worded(self, value: str) -> Message:
        return verbatim(value) if value else self.none


ByColumn = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class PerColumn(Setting):
    """A choice for each of some columns of numbers."""

    options: Mapping[str, Message]

    def accepted(self, value: Any) -> ByColumn:
        with suppress(TypeError):
            given = dict(json.loads(value) if isinstance(value, str) else value)
            if all(option in self.options for option in given.values()):
                return tuple((str(name), option) for name, option in given.items())
        raise ValueError(value)

    def restricted_to(self, value: ByColumn, names: Container[str]) -> ByColumn:
        return tuple(pair for pair in value if pair[0] in names)

    def allowed(self) -> Message:
        return message(
            "Give one of {options} for each of some columns, such as {example}.",
            options=Listing(list(self.options)),
            example=json.dumps({"age": next(iter(self.options))}),
        )

    def worded(self, value: ByColumn) -> Message:
        pairs = [
            message("{label}: {value}", label=name, value=self.options[option]) for name, option in value
        ]
        return Message("{pairs}", {"pairs": Listing(pairs)}) if pairs else message("None")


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

    def restricted_to(self, value: tuple[Any, ...], names: Container[str]) -> tuple[object, ...]:
        return tuple(filter(None, (record.restricted_to(names) for record in value)))

    def allowed(self) -> Message:
        return message("Give a list such as {example}.", example=self.example)

    def worded(self, value: tuple[object, ...]) -> int:
        return len(value)


def _real(value: object) -> float:
    """Books print many values as fractions or percentages."""
    top, slash, bottom = folded(str(value)).replace("%", "/100").partition("/")
    with suppress(ZeroDivisionError):
        return float(top) / (float(bottom) if slash else 1)
    raise ValueError(value)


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
                    message("Its settings are {names}.", names=quoted(declarations, most=60))
                    if declarations
                    else message("It has no settings."),
                )
            try:
                accepted[name] = declarations[name].accepted(value)
            except ValueError as error:
                raise DataError(
                    message("The setting “{name}” cannot be “{value}”.", name=name, value=str(value)),
                    declarations[name].allowed(),
                ) from error
        return replace(self, **accepted)

    def like(self, preset: Self) -> Self:
        """The preset's values, but for the records, which are the user's own work."""
        return replace(preset, **self._records())

    def without_records(self) -> Self:
        return self.changed(dict.fromkeys(self._records(), ()))

    def _records(self) -> dict[str, Any]:
        names = [name for name, declared in self.declarations().items() if isinstance(declared, Records)]
        return {name: getattr(self, name) for name in names}

    def with_names(self, renamed: Mapping[str, str]) -> Self:
        """After columns were renamed."""
        return self

    def restricted_to(self, names: Container[str]) -> Self:
        """Return these settings without what refers to a column or category that is not among `names`."""
        values: dict[str, Any] = {
            name: declared.restricted_to(getattr(self, name), names)
            for name, declared in self.declarations().items()
        }
        return replace(self, **values)

    def for_task(self, task: Task) -> Self:
        """These settings as training reads them, with those that belong to the other task made harmless."""
        return self

    def in_force(self, task: Task, section: Section | None = None) -> list[tuple[Message, Message | int]]:
        """The label and value of each setting that has a bearing on the result."""
        return [
            (declared.label, declared.worded(getattr(self, name)))
            for name, declared in self.declarations().items()
            if declared.bears_on(self, task) and section in (None, declared.section)
        ]
