"""Mathematics as it is laid out. Text, LaTeX and the window each draw these few pieces their own way."""

from dataclasses import dataclass
from enum import Enum, auto

from engine.messages import Message


class Style(Enum):
    VARIABLE = auto()  # italic: H, S, p
    UPRIGHT = auto()  # digits, signs and names of functions
    WORDS = auto()  # the user's own text
    OPERATOR = auto()  # spaced; a long line may break before it
    BIG = auto()  # Σ


@dataclass(frozen=True)
class Run:
    text: str | Message
    style: Style = Style.UPRIGHT


@dataclass(frozen=True)
class Fraction:
    top: "Line"
    bottom: "Line"


@dataclass(frozen=True)
class Script:
    base: "Piece"
    below: str = ""
    above: str = ""


@dataclass(frozen=True)
class Brackets:
    inner: "Line"
    flat_only: bool = False  # needed only where a fraction is written on one line


Piece = Run | Fraction | Script | Brackets
Line = tuple[Piece, ...]


def variable(letter: str, below: str = "") -> Piece:
    run = Run(letter, Style.VARIABLE)
    return Script(run, below) if below else run


def words(text: str | Message) -> Piece:
    return Run(text, Style.WORDS)


def operator(sign: str) -> Piece:
    return Run(sign, Style.OPERATOR)


def call(name: str, *inner: Piece) -> Line:
    """A function of something: H(S), Gain(outlook)."""
    return (variable(name) if len(name) == 1 else Run(name), Brackets(inner))


def size_of(piece: Piece) -> Line:
    return (Run("|"), piece, Run("|"))
