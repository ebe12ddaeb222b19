"""Mathematics as it is laid out. Text, LaTeX and the window each draw these few pieces their own way."""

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
    text: str | Message
    style: RunStyle = RunStyle.UPRIGHT


@dataclass(frozen=True)
class Fraction:
    numerator: "MathLine"
    denominator: "MathLine"


@dataclass(frozen=True)
class Scripted:
    base: "MathElement"
    subscript: str = ""
    superscript: str = ""


@dataclass(frozen=True)
class Brackets:
    inner: "MathLine"
    inline_only: bool = False  # needed only where a fraction is written on one line


MathElement = TextRun | Fraction | Scripted | Brackets
MathLine = tuple[MathElement, ...]


def variable(letter: str, below: str = "") -> MathElement:
    run = TextRun(letter, RunStyle.VARIABLE)
    return Scripted(run, below) if below else run


def text_run(text: str | Message) -> MathElement:
    return TextRun(text, RunStyle.TEXT)


def operator(sign: str) -> MathElement:
    return TextRun(sign, RunStyle.OPERATOR)


def function_call(name: str, *inner: MathElement) -> MathLine:
    """A function of something: H(S), Gain(outlook)."""
    return (variable(name) if len(name) == 1 else TextRun(name), Brackets(inner))


def cardinality(piece: MathElement) -> MathLine:
    return (TextRun("|"), piece, TextRun("|"))
