"""Building blocks for the working of a score."""

from dataclasses import dataclass

from engine.messages import Message
from engine.working.expr import Expr, Number, Ratio, Result, Sum, given_result
from engine.working.notation import MathLine, text_run
from engine.working.step import Formula, StepBlock

MAX_TERMS = 12  # a longer sum is shown as its total


@dataclass(frozen=True)
class ScoreWorking:
    """The blocks that explain a score, and its value."""

    blocks: tuple[StepBlock, ...]
    value: float | None  # None where it is undefined


def count_result(name: str, value: float) -> Result:
    """Return a count as a result whose symbol is its name."""
    return given_result(name, (text_run(name),), value, is_count=True)


def build_score_working(
    name: Message | MathLine, expr: Expr, *blocks: StepBlock, with_symbols: bool = True
) -> ScoreWorking:
    """Return a working that shows the blocks, and ends with the formula `name = expr`."""
    result = Result("score", (text_run(name),) if isinstance(name, Message) else name, expr)
    return ScoreWorking((*blocks, Formula(result, with_symbols)), result.value)


def build_mean_working(name: Message, values: list[float], *blocks: StepBlock) -> ScoreWorking:
    """Return a working that shows the blocks, and ends with the mean of `values`."""
    terms = tuple(given_result(f"part{index}", (), value) for index, value in enumerate(values))
    total = Sum(terms) if len(terms) <= MAX_TERMS else given_result("total", (), sum(values))
    return build_score_working(name, Ratio(total, Number(len(values))), *blocks, with_symbols=False)
