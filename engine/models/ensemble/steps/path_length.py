"""The isolation forest's formulas (Liu, Ting and Zhou 2008)."""

import numpy as np

from engine.arrays import FloatArray
from engine.working.expr import Difference, Expr, Log, Number, Product, Ratio, Result, Sum, given_result
from engine.working.notation import TextRun, function_call, variable

_EULER = 0.5772156649


def average_path_lengths(rows: FloatArray) -> FloatArray:
    """c(n): the mean number of cuts that it takes to set one of n rows apart."""
    n = np.maximum(rows, 2)
    return np.where(rows > 2, 2 * (np.log(n - 1) + _EULER) - 2 * (n - 1) / n, rows - 1)


def average_path_length_formula(rows: int) -> Result:
    n = given_result(f"rows{rows}", (variable("n"),), rows, is_count=True)
    others = Difference(n, Number(1))
    harmonic = Sum((Log(others, natural=True), given_result("euler", (variable("γ"),), _EULER)))
    length: Expr = Difference(Product(Number(2), harmonic), Ratio(Product(Number(2), others), n))
    return Result(
        f"usual{rows}", function_call("c", TextRun(str(rows))), length if rows > 2 else Number(rows - 1)
    )


def path_length_formula(key: str, depth: int, rows: int) -> Result:
    return Result(f"{key}/length", (variable("h"),), Sum((Number(depth), average_path_length_formula(rows))))
