"""What the scores' workings are made of."""

from dataclasses import dataclass

from engine.messages import Message
from engine.working.expr import Expr, Number, Ratio, Result, Sum, given
from engine.working.notation import Line, words
from engine.working.step import Block, Formula

MOST_TERMS = 12  # that are written out


@dataclass(frozen=True)
class Sums:
    blocks: tuple[Block, ...]
    value: float | None  # None where it is undefined


def count_of(name: str, value: float) -> Result:
    return given(name, (words(name),), value, True)


def ending_in(name: Message | Line, expr: Expr, *blocks: Block, with_symbols: bool = True) -> Sums:
    result = Result("score", (words(name),) if isinstance(name, Message) else name, expr)
    return Sums((*blocks, Formula(result, with_symbols)), result.value)


def mean_of(name: Message, parts: list[float], *blocks: Block) -> Sums:
    terms = tuple(given(f"part{place}", (), part) for place, part in enumerate(parts))
    total = Sum(terms) if len(terms) <= MOST_TERMS else given("total", (), sum(parts))
    return ending_in(name, Ratio(total, Number(len(parts))), *blocks, with_symbols=False)
