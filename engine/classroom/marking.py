"""Reading a typed number, and saying whether it is right."""

import math
import re
from dataclasses import dataclass
from enum import Enum, auto

from engine.classroom.slips import slipped
from engine.digits import DEFAULT_DECIMALS
from engine.messages import Message, message
from engine.table.spelling import folded
from engine.working.expr import Result
from engine.working.question import Choice
from engine.working.writing import from_rounded_parts

_FEWEST_PLACES = 2
_NUMBER = re.compile(r"([-+]?)(?:(√|sqrt)\(?)?(\d+\.?\d*|\.\d+)(?:(?:e|[x×*·]10\^?)([-+]?\d{1,3}))?\)?(%?)")
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_PLAIN_SIGNS = str.maketrans({"−": "-", ",": ".", "。": ".", "÷": "/", "⁄": "/", " ": ""})


class Grade(Enum):
    RIGHT = auto()
    WRONG = auto()
    UNCLEAR = auto()  # it does not count as a try


@dataclass(frozen=True)
class Mark:
    grade: Grade
    said: Message
    is_a_slip: bool = False


_RIGHT = Mark(Grade.RIGHT, message("Right."))
_JUST_WRONG = Mark(Grade.WRONG, message("That is not it. Try again, or take a hint."))


@dataclass(frozen=True)
class Allowance:
    """How far an answer may be from the value: by its own rounding, and by that of the figures it uses."""

    value: float
    places: int  # the fewest decimals that will do
    coarse: float  # for an answer with no more decimals than that
    fine: float

    @classmethod
    def of(cls, result: Result) -> "Allowance":
        value = result.value
        if not value or (result.is_count and value.is_integer()):
            return cls(value, 0, 1e-9, 1e-9)
        power = math.floor(math.log10(abs(value)) + 1e-9)
        places = max(_FEWEST_PLACES, -power) if power < 1 else _FEWEST_PLACES - power
        places = places if result.keeps_digits else min(places, result.decimals(DEFAULT_DECIMALS))
        unit = 10.0**-places

        def carried(decimals: int) -> float:
            error = abs(from_rounded_parts(result, decimals) - value)
            return error if error < max(abs(value) / 4, unit) else 0  # past that, rounding has ruined it

        fine = unit / 10 + carried(DEFAULT_DECIMALS)
        return cls(
            value, places, max(unit / 2 + carried(_FEWEST_PLACES), fine) * (1 + 1e-9), fine * (1 - 1e-9)
        )

    def admits(self, answer: float) -> bool:
        is_coarse = answer == round(answer, self.places)
        return abs(answer - self.value) <= (self.coarse if is_coarse else self.fine)


def number_in(text: str) -> float | None:
    """Such as 0.94, 5/14, 94%, √2 or 6.9e-5."""
    text = folded(_RAISED.sub(r"^\g<0>", text)).lower().translate(_PLAIN_SIGNS).removeprefix("=")
    found = [_NUMBER.fullmatch(part) for part in text.split("/")]
    numbers = [_value_of(*match.groups()) for match in found if match]
    if len(numbers) != len(found) or len(found) > 2 or 0 in numbers[1:]:
        return None
    number = numbers[0] / numbers[1] if numbers[1:] else numbers[0]
    return number if math.isfinite(number) else None


def _value_of(sign: str, root: str | None, digits: str, power: str | None, percent: str) -> float:
    size = float(f"{digits}e{int(power or 0) - 2 * bool(percent)}")
    return (math.sqrt(size) if root else size) * (-1 if sign == "-" else 1)


def mark_figure(result: Result, text: str) -> Mark:
    answer, allowance = number_in(text), Allowance.of(result)
    if answer is None:
        return Mark(Grade.UNCLEAR, message("Type a number, such as 0.94 or 5/14."))
    if allowance.admits(answer):
        return _RIGHT
    if answer and any(answer == round(result.value, p) for p in range(1, allowance.places)):
        return Mark(Grade.UNCLEAR, message("That is close. Give one or two more digits."))
    matches = [(said, wrong) for said, wrong in slipped(result) if Allowance.of(wrong).admits(answer)]
    if matches:
        return Mark(
            Grade.WRONG, min(matches, key=lambda match: abs(match[1].value - answer))[0], is_a_slip=True
        )
    return _JUST_WRONG


def mark_choice(choice: Choice, option: int) -> Mark:
    if option not in choice.right:
        return (
            Mark(Grade.WRONG, choice.slips[option], is_a_slip=True) if option in choice.slips else _JUST_WRONG
        )
    if option == choice.right[0]:
        return _RIGHT
    said = message(
        "Right: it is a tie. The working goes on with the other answer: {answer}.",
        answer=choice.options[choice.right[0]],
    )
    return Mark(Grade.RIGHT, said)
