"""The isolation forest's formulas (Liu, Ting and Zhou 2008)."""

import numpy as np

from engine.arrays import FloatArray
from engine.working.expr import Difference, Expr, Log, Number, Product, Ratio, Result, Sum, given_result
from engine.working.notation import TextRun, function_call, variable

_EULER_GAMMA = 0.5772156649


def average_path_lengths(n_rows: FloatArray) -> FloatArray:
    """Return c(n) for each n: the mean number of random splits that isolate one of n rows."""
    n = np.maximum(n_rows, 2)
    return np.where(n_rows > 2, 2 * (np.log(n - 1) + _EULER_GAMMA) - 2 * (n - 1) / n, n_rows - 1)


def average_path_length_formula(n_rows: int) -> Result:
    """Return c(n) as a result of the working."""
    n = given_result(f"rows{n_rows}", (variable("n"),), n_rows, is_count=True)
    n_minus_one = Difference(n, Number(1))
    harmonic = Sum((Log(n_minus_one, natural=True), given_result("euler", (variable("γ"),), _EULER_GAMMA)))
    length: Expr = Difference(Product(Number(2), harmonic), Ratio(Product(Number(2), n_minus_one), n))
    return Result(
        f"usual{n_rows}",
        function_call("c", TextRun(str(n_rows))),
        length if n_rows > 2 else Number(n_rows - 1),
    )


def path_length_formula(key: str, depth: int, n_rows: int) -> Result:
    """Return h = depth + c(n), for a leaf that holds n rows."""
    return Result(
        f"{key}/length", (variable("h"),), Sum((Number(depth), average_path_length_formula(n_rows)))
    )
