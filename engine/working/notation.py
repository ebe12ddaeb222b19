"""The layout elements of a formula. Text, LaTeX and the window each render them in their own way."""

from dataclasses import dataclass
from enum import Enum, auto

from engine.messages import Message


class RunStyle(Enum):
    VARIABLE = auto()  # italic: H, S, p
    UPRIGHT = auto()  # digits, signs and names of functions
    TEXT = auto()  # the user's own text
    OPERATOR = auto()  # spaced; a long line may break before it
    LARGE_OPERATOR = auto()  # Σ


@dataclass(frozen=True)
class TextRun:
    """A stretch of text in one style."""

    text: str | Message
    style: RunStyle = RunStyle.UPRIGHT


@dataclass(frozen=True)
class Fraction:
    numerator: "MathLine"
    denominator: "MathLine"


@dataclass(frozen=True)
class Scripted:
    """An element with a subscript, a superscript or both."""

    base: "MathElement"
    subscript: str = ""
    superscript: str = ""


@dataclass(frozen=True)
class Brackets:
    inner: "MathLine"
    inline_only: bool = False  # needed only where a fraction is written on one line


MathElement = TextRun | Fraction | Scripted | Brackets
MathLine = tuple[MathElement, ...]


def variable(letter: str, subscript: str = "") -> MathElement:
    run = TextRun(letter, RunStyle.VARIABLE)
    return Scripted(run, subscript) if subscript else run


def text_run(text: str | Message) -> MathElement:
    """Return words, such as a column's name, as an element of a formula."""
    return TextRun(text, RunStyle.TEXT)


def operator(sign: str) -> MathElement:
    return TextRun(sign, RunStyle.OPERATOR)


def function_call(name: str, *inner: MathElement) -> MathLine:
    """Return a function applied to its argument, such as H(S) or Gain(outlook)."""
    return (variable(name) if len(name) == 1 else TextRun(name), Brackets(inner))


def cardinality(element: MathElement) -> MathLine:
    """Return the element between vertical bars, as in |S|."""
    return (TextRun("|"), element, TextRun("|"))
