"""Reading a typed number, and saying whether it is right."""

import math
import re
from dataclasses import dataclass
from enum import Enum, auto

from engine.classroom.mistakes import apply_common_mistakes
from engine.data.parsing import normalise_text
from engine.formatting import DEFAULT_DECIMALS
from engine.messages import Message, message
from engine.working.equations import evaluate_from_rounded
from engine.working.expr import Result
from engine.working.question import ChoiceBlank

_FEWEST_PLACES = 2
_NUMBER = re.compile(r"([-+]?)(?:(√|sqrt)\(?)?(\d+\.?\d*|\.\d+)(?:(?:e|[x×*·]10\^?)([-+]?\d{1,3}))?\)?(%?)")
_RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_PLAIN_SIGNS = str.maketrans({"−": "-", ",": ".", "。": ".", "÷": "/", "⁄": "/", " ": ""})


class Grade(Enum):
    RIGHT = auto()
    WRONG = auto()
    UNCLEAR = auto()  # it does not count as a try


@dataclass(frozen=True)
class Grading:
    grade: Grade
    feedback: Message
    is_common_mistake: bool = False


_RIGHT = Grading(Grade.RIGHT, message("Right."))
_JUST_WRONG = Grading(Grade.WRONG, message("That is not it. Try again, or take a hint."))


@dataclass(frozen=True)
class Tolerance:
    """How far an answer may be from the value: by its own rounding, and by that of the figures it uses."""

    value: float
    min_decimals: int  # the fewest decimals that will do
    coarse_margin: float  # for an answer with no more decimals than that
    fine_margin: float

    @classmethod
    def for_result(cls, result: Result) -> "Tolerance":
        value = result.value
        if not value or (result.is_count and value.is_integer()):
            return cls(value, 0, 1e-9, 1e-9)
        power = math.floor(math.log10(abs(value)) + 1e-9)
        places = max(_FEWEST_PLACES, -power) if power < 1 else _FEWEST_PLACES - power
        places = places if result.keeps_significant_digits else min(places, result.decimals(DEFAULT_DECIMALS))
        unit = 10.0**-places

        def carried(decimals: int) -> float:
            error = abs(evaluate_from_rounded(result, decimals) - value)
            return error if error < max(abs(value) / 4, unit) else 0  # past that, rounding has ruined it

        fine = unit / 10 + carried(DEFAULT_DECIMALS)
        return cls(
            value, places, max(unit / 2 + carried(_FEWEST_PLACES), fine) * (1 + 1e-9), fine * (1 - 1e-9)
        )

    def accepts(self, answer: float) -> bool:
        is_coarse = answer == round(answer, self.min_decimals)
        return abs(answer - self.value) <= (self.coarse_margin if is_coarse else self.fine_margin)


def parse_answer(text: str) -> float | None:
    """Such as 0.94, 5/14, 94%, √2 or 6.9e-5."""
    text = normalise_text(_RAISED.sub(r"^\g<0>", text)).lower().translate(_PLAIN_SIGNS).removeprefix("=")
    found = [_NUMBER.fullmatch(part) for part in text.split("/")]
    numbers = [_value_of(*match.groups()) for match in found if match]
    if len(numbers) != len(found) or len(found) > 2 or 0 in numbers[1:]:
        return None
    number = numbers[0] / numbers[1] if numbers[1:] else numbers[0]
    return number if math.isfinite(number) else None


def _value_of(sign: str, root: str | None, digits: str, power: str | None, percent: str) -> float:
    size = float(f"{digits}e{int(power or 0) - 2 * bool(percent)}")
    return (math.sqrt(size) if root else size) * (-1 if sign == "-" else 1)


def grade_number(result: Result, text: str) -> Grading:
    answer, allowance = parse_answer(text), Tolerance.for_result(result)
    if answer is None:
        return Grading(Grade.UNCLEAR, message("Type a number, such as 0.94 or 5/14."))
    if allowance.accepts(answer):
        return _RIGHT
    if answer and any(answer == round(result.value, p) for p in range(1, allowance.min_decimals)):
        return Grading(Grade.UNCLEAR, message("That is close. Give one or two more digits."))
    matches = [
        (said, wrong)
        for said, wrong in apply_common_mistakes(result)
        if Tolerance.for_result(wrong).accepts(answer)
    ]
    if matches:
        return Grading(
            Grade.WRONG,
            min(matches, key=lambda match: abs(match[1].value - answer))[0],
            is_common_mistake=True,
        )
    return _JUST_WRONG


def grade_choice(choice: ChoiceBlank, option: int) -> Grading:
    if option not in choice.correct_options:
        return (
            Grading(Grade.WRONG, choice.mistakes[option], is_common_mistake=True)
            if option in choice.mistakes
            else _JUST_WRONG
        )
    if option == choice.correct_options[0]:
        return _RIGHT
    said = message(
        "Right: it is a tie. The working goes on with the other answer: {answer}.",
        answer=choice.options[choice.correct_options[0]],
    )
    return Grading(Grade.RIGHT, said)
