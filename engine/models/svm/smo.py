"""Sequential minimal optimisation, choosing each pair by its second-order gain (Fan, Chen and Lin 2005)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray
from engine.models.svm.kernel import KernelRowGetter
from engine.progress import Progress

_TOLERANCE = 1e-3
_ROWS_SOLVED_EXACTLY, _EXACT_TOLERANCE = 60, 1e-9  # a hand calculation can be checked to the last digit


@dataclass(frozen=True, eq=False)
class SmoSolution:
    dual_coefficients: FloatArray  # α·y
    intercept: float
    decision_values: FloatArray  # f of each row
    iterations: int
    has_converged: bool


def max_iterations(rows: int) -> int:
    return max(20_000, 30 * rows)


def solve_smo(
    row: KernelRowGetter, diagonal: NDArray[Any], signs: FloatArray, cost: float, progress: Progress
) -> SmoSolution:
    size, kind = len(signs), diagonal.dtype
    tolerance = _EXACT_TOLERANCE if size <= _ROWS_SOLVED_EXACTLY else _TOLERANCE
    highs, lows = np.where(signs > 0, cost, 0).tolist(), np.where(signs > 0, 0, -cost).tolist()
    multipliers, slack = [0.0] * size, signs.astype(kind)  # slack is y − Σ α·y·K
    # Added to the slack, these hide the rows that cannot rise, or fall.
    no_rise, no_fall = (
        np.where(signs > 0, 0, -np.inf).astype(kind),
        np.where(signs > 0, np.inf, 0).astype(kind),
    )
    half, (gains, bends) = diagonal / 2, np.empty((2, size), kind)
    least_bend = max(1e-6 if kind == np.float32 else 1e-13 * float(diagonal.max()), 1e-200)
    for iteration in range(max_iterations(size) + 1):
        first = int(np.add(slack, no_rise, out=gains).argmax())
        top = float(gains[first])
        np.add(slack, no_fall, out=gains)
        if (gap := top - float(gains[gains.argmin()])) < tolerance or iteration == max_iterations(size):
            break
        if not iteration % 200:
            progress(iteration / (iteration + size / 3))
        own = row(first)
        np.subtract(half, own, out=bends)
        bends += half[first]
        np.sqrt(np.maximum(bends, least_bend, out=bends), out=bends)
        gains -= top
        gains /= bends
        second = int(gains.argmin())
        rise, fall = highs[first] - multipliers[first], multipliers[second] - lows[second]
        step = min(-float(gains[second]) / (2 * float(bends[second])), rise, fall)
        multipliers[first] = highs[first] if step == rise else multipliers[first] + step
        multipliers[second] = lows[second] if step == fall else multipliers[second] - step
        np.subtract(own, row(second), out=gains)
        gains *= step
        slack -= gains
        no_fall[first] = no_rise[second] = 0
        if step == rise:
            no_rise[first] = -np.inf
        if step == fall:
            no_fall[second] = np.inf
    found, left = np.array(multipliers), slack.astype(np.float64)
    found[np.abs(found) < 1e-8 * np.abs(found).max()] = 0
    is_free = (found != 0) & (np.abs(found) < cost)
    offset = float(left[is_free].mean()) if is_free.any() else top - gap / 2
    return SmoSolution(found, offset, signs - left + offset, iteration, gap < _TOLERANCE)
