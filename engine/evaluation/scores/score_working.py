"""What the scores' workings are made of."""

from dataclasses import dataclass

from engine.messages import Message
from engine.working.expr import Expr, Number, Ratio, Result, Sum, given_result
from engine.working.notation import MathLine, text_run
from engine.working.step import Formula, StepBlock

MAX_TERMS = 12  # that are written out


@dataclass(frozen=True)
class ScoreWorking:
    blocks: tuple[StepBlock, ...]
    value: float | None  # None where it is undefined


def count_result(name: str, value: float) -> Result:
    return given_result(name, (text_run(name),), value, True)


def build_score_working(
    name: Message | MathLine, expr: Expr, *blocks: StepBlock, with_symbols: bool = True
) -> ScoreWorking:
    result = Result("score", (text_run(name),) if isinstance(name, Message) else name, expr)
    return ScoreWorking((*blocks, Formula(result, with_symbols)), result.value)


def build_mean_working(name: Message, parts: list[float], *blocks: StepBlock) -> ScoreWorking:
    terms = tuple(given_result(f"part{place}", (), part) for place, part in enumerate(parts))
    total = Sum(terms) if len(terms) <= MAX_TERMS else given_result("total", (), sum(parts))
    return build_score_working(name, Ratio(total, Number(len(parts))), *blocks, with_symbols=False)
