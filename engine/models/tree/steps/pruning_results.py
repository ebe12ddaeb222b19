"""Prepares the numbers that the steps of node-by-node pruning show."""

from engine.working.expr import Result, given_result
from engine.working.notation import TextRun


def make_pruning_result(iteration: int, name: str, value: float, is_count: bool = False) -> Result:
    """Return a result with a fixed value, and a key that is unique to an iteration of pruning."""
    return given_result(f"turn{iteration}/{name}", (TextRun(name),), value, is_count)


def int_if_whole(rows: float) -> int | float:
    """Return a number of rows as an integer if it is one, apart from rounding error."""
    return round(rows) if round(rows, 9).is_integer() else float(rows)
