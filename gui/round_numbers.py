"""Round numbers along an axis."""

import math
from decimal import Decimal

from gui.frame import Span

Tick = tuple[float, str]


def round_ticks(span: Span, most: float) -> list[Tick]:
    low, high = span
    step = round_step((high - low) / max(most, 1.5))
    values = (step * n for n in range(math.ceil(low / float(step)), math.floor(high / float(step)) + 1))
    return [(float(value), _number_text(value)) for value in values]


def round_step(least: float) -> Decimal:
    power = Decimal(10) ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if float(power * factor) >= least * 0.999)


def _number_text(value: Decimal) -> str:
    value = value.normalize()
    return (f"{value:f}" if -7 < value.adjusted() < 13 else f"{value:e}").replace("-", "−")
