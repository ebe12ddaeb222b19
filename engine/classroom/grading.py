"""Parsing a student's answer, and grading it."""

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

_MIN_DECIMALS = 2
_NUMBER = re.compile(r"([-+]?)(?:(√|sqrt)\(?)?(\d+\.?\d*|\.\d+)(?:(?:e|[x×*·]10\^?)([-+]?\d{1,3}))?\)?(%?)")
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_PLAIN_SIGNS = str.maketrans({"−": "-", ",": ".", "。": ".", "÷": "/", "⁄": "/", " ": ""})


class Grade(Enum):
    RIGHT = auto()
    WRONG = auto()
    UNCLEAR = auto()  # it does not count as a try


@dataclass(frozen=True)
class Grading:
    """The grade of one answer, with the feedback for the student."""

    grade: Grade
    feedback: Message
    is_common_mistake: bool = False


_RIGHT = Grading(Grade.RIGHT, message("Right."))
_WRONG = Grading(Grade.WRONG, message("That is not it. Try again, or take a hint."))


@dataclass(frozen=True)
class Tolerance:
    """How far an answer may be from the value, through its own rounding and that of its operands."""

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
        min_decimals = max(_MIN_DECIMALS, -power) if power < 1 else _MIN_DECIMALS - power
        if not result.keeps_significant_digits:
            min_decimals = min(min_decimals, result.decimals(DEFAULT_DECIMALS))
        unit = 10.0**-min_decimals

        def propagated_error(decimals: int) -> float:
            """Return the error that comes of working with operands rounded to this many decimals."""
            error = abs(evaluate_from_rounded(result, decimals) - value)
            return error if error < max(abs(value) / 4, unit) else 0  # past that, rounding has ruined it

        fine = unit / 10 + propagated_error(DEFAULT_DECIMALS)
        coarse = max(unit / 2 + propagated_error(_MIN_DECIMALS), fine)
        return cls(value, min_decimals, coarse * (1 + 1e-9), fine * (1 - 1e-9))

    def accepts(self, answer: float) -> bool:
        is_coarse = answer == round(answer, self.min_decimals)
        return abs(answer - self.value) <= (self.coarse_margin if is_coarse else self.fine_margin)


def parse_answer(text: str) -> float | None:
    """Return the number in a text such as 0.94, 5/14, 94%, √2 or 6.9e-5, or None if it is not one."""
    text = (
        normalise_text(_SUPERSCRIPTS.sub(r"^\g<0>", text)).lower().translate(_PLAIN_SIGNS).removeprefix("=")
    )
    matches = [_NUMBER.fullmatch(part) for part in text.split("/")]
    numbers = [_build_number(*match.groups()) for match in matches if match]
    if len(numbers) != len(matches) or len(matches) > 2 or 0 in numbers[1:]:
        return None
    number = numbers[0] / numbers[1] if len(numbers) == 2 else numbers[0]
    return number if math.isfinite(number) else None


def _build_number(sign: str, root: str | None, digits: str, power: str | None, percent: str) -> float:
    """Return the number that the groups of a match of `_NUMBER` stand for."""
    exponent = int(power or 0)
    if percent:
        exponent -= 2
    magnitude = float(f"{digits}e{exponent}")
    if root:
        magnitude = math.sqrt(magnitude)
    return -magnitude if sign == "-" else magnitude


def grade_number(result: Result, text: str) -> Grading:
    """Grade a typed number. If a common mistake would give it, the feedback names that mistake."""
    answer = parse_answer(text)
    tolerance = Tolerance.for_result(result)
    if answer is None:
        return Grading(Grade.UNCLEAR, message("Type a number, such as 0.94 or 5/14."))
    if tolerance.accepts(answer):
        return _RIGHT
    if answer and any(
        answer == round(result.value, decimals) for decimals in range(1, tolerance.min_decimals)
    ):
        return Grading(Grade.UNCLEAR, message("That is close. Give one or two more digits."))
    matches = [
        (feedback, wrong)
        for feedback, wrong in apply_common_mistakes(result)
        if Tolerance.for_result(wrong).accepts(answer)
    ]
    if matches:
        feedback, _closest = min(matches, key=lambda match: abs(match[1].value - answer))
        return Grading(Grade.WRONG, feedback, is_common_mistake=True)
    return _WRONG


def grade_choice(choice: ChoiceBlank, option: int) -> Grading:
    """Grade the option with this index. In a tie, each of the tied options is right."""
    if option not in choice.correct_options:
        if option in choice.mistakes:
            return Grading(Grade.WRONG, choice.mistakes[option], is_common_mistake=True)
        return _WRONG
    if option == choice.correct_options[0]:
        return _RIGHT
    feedback = message(
        "Right: it is a tie. The working goes on with the other answer: {answer}.",
        answer=choice.options[choice.correct_options[0]],
    )
    return Grading(Grade.RIGHT, feedback)
