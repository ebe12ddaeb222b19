"""The isolation forest's formulas (Liu, Ting and Zhou 2008)."""

import numpy as np

from engine.arrays import Floats
from engine.working.expr import Difference, Expr, Log, Number, Product, Ratio, Result, Sum, given
from engine.working.notation import Run, call, variable

_EULER = 0.5772156649


def usual_lengths(rows: Floats) -> Floats:
    """c(n): the mean number of cuts that it takes to set one of n rows apart."""
    n = np.maximum(rows, 2)
    return np.where(rows > 2, 2 * (np.log(n - 1) + _EULER) - 2 * (n - 1) / n, rows - 1)


def usual_length(rows: int) -> Result:
    n = given(f"rows{rows}", (variable("n"),), rows, is_count=True)
    others = Difference(n, Number(1))
    harmonic = Sum((Log(others, natural=True), given("euler", (variable("γ"),), _EULER)))
    length: Expr = Difference(Product(Number(2), harmonic), Ratio(Product(Number(2), others), n))
    return Result(f"usual{rows}", call("c", Run(str(rows))), length if rows > 2 else Number(rows - 1))


def path_length(key: str, depth: int, rows: int) -> Result:
    return Result(f"{key}/length", (variable("h"),), Sum((Number(depth), usual_length(rows))))
