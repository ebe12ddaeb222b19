"""Sequential minimal optimisation, choosing each pair by its second-order gain (Fan, Chen and Lin 2005)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray
from engine.models.svm.kernel import KernelRowGetter
from engine.progress import Progress

_TOLERANCE = 1e-3
# A small problem is solved so exactly that a hand calculation can be checked to the last digit.
_MAX_ROWS_SOLVED_EXACTLY = 60
_EXACT_TOLERANCE = 1e-9
_ITERATIONS_PER_PROGRESS_REPORT = 200


@dataclass(frozen=True, eq=False)
class SmoSolution:
    """The solution of one binary SVM's dual problem. Each array has an entry for every row."""

    dual_coefficients: FloatArray  # α·y
    intercept: float
    decision_values: FloatArray  # f = Σ α·y·K + intercept
    iterations: int
    has_converged: bool


def max_iterations(n_rows: int) -> int:
    return max(20_000, 30 * n_rows)


def solve_smo(
    kernel_row: KernelRowGetter, diagonal: NDArray[Any], y: FloatArray, cost: float, progress: Progress
) -> SmoSolution:
    """Solve the dual problem for the labels `y`, which are ±1. `cost` is C, or infinity for a hard margin.

    `diagonal` is that of the kernel matrix, and its dtype sets the precision. Each iteration raises the
    coefficient α·y of a row i, and lowers that of a row j by as much.
    """
    n_rows = len(y)
    dtype = diagonal.dtype
    tolerance = _EXACT_TOLERANCE if n_rows <= _MAX_ROWS_SOLVED_EXACTLY else _TOLERANCE
    iteration_limit = max_iterations(n_rows)
    # Lists are quicker than arrays for one element at a time.
    upper_bounds = np.where(y > 0, cost, 0).tolist()
    lower_bounds = np.where(y > 0, 0, -cost).tolist()
    coefficients = [0.0] * n_rows
    gradient = y.astype(dtype)  # of the dual objective: y − Σ α·y·K
    # Added to the gradient, these hide the rows that cannot rise from argmax, or cannot fall from argmin.
    upper_mask = np.where(y > 0, 0, -np.inf).astype(dtype)
    lower_mask = np.where(y > 0, np.inf, 0).astype(dtype)
    half_diagonal = diagonal / 2
    min_curvature = 1e-6 if dtype == np.float32 else max(1e-13 * float(diagonal.max()), 1e-200)
    # The loop works in these two arrays, to avoid allocating any.
    buffer = np.empty(n_rows, dtype)
    curvatures = np.empty(n_rows, dtype)

    for iteration in range(iteration_limit + 1):
        # Row i has the largest gradient of those that can rise.
        rising_gradients = np.add(gradient, upper_mask, out=buffer)
        i = int(rising_gradients.argmax())
        max_gradient = float(rising_gradients[i])
        falling_gradients = np.add(gradient, lower_mask, out=buffer)
        kkt_violation = max_gradient - float(falling_gradients[falling_gradients.argmin()])
        if kkt_violation < tolerance or iteration == iteration_limit:
            break
        if iteration % _ITERATIONS_PER_PROGRESS_REPORT == 0:
            progress(iteration / (iteration + n_rows / 3))

        # Row j gains the most. The curvature is (Kii + Kjj) / 2 − Kij, and the gain is score² / 4.
        row_i = kernel_row(i)
        np.subtract(half_diagonal, row_i, out=curvatures)
        curvatures += half_diagonal[i]
        np.maximum(curvatures, min_curvature, out=curvatures)
        root_curvatures = np.sqrt(curvatures, out=curvatures)
        scores = np.subtract(falling_gradients, max_gradient, out=buffer)
        scores /= root_curvatures
        j = int(scores.argmin())

        newton_step = -float(scores[j]) / (2 * float(root_curvatures[j]))
        max_rise = upper_bounds[i] - coefficients[i]
        max_fall = coefficients[j] - lower_bounds[j]
        step = min(newton_step, max_rise, max_fall)
        # A coefficient that reaches its bound is set to it exactly, so that rounding cannot leave it free.
        coefficients[i] = upper_bounds[i] if step == max_rise else coefficients[i] + step
        coefficients[j] = lower_bounds[j] if step == max_fall else coefficients[j] - step

        gradient_change = np.subtract(row_i, kernel_row(j), out=buffer)
        gradient_change *= step
        gradient -= gradient_change
        lower_mask[i] = 0
        upper_mask[j] = 0
        if step == max_rise:
            upper_mask[i] = -np.inf
        if step == max_fall:
            lower_mask[j] = np.inf

    dual_coefficients = np.array(coefficients)
    is_negligible = np.abs(dual_coefficients) < 1e-8 * np.abs(dual_coefficients).max()
    dual_coefficients[is_negligible] = 0
    final_gradient = gradient.astype(np.float64)
    is_free = (dual_coefficients != 0) & (np.abs(dual_coefficients) < cost)
    # With no free support vector, the intercept is the middle of the range that fits.
    intercept = float(final_gradient[is_free].mean()) if is_free.any() else max_gradient - kkt_violation / 2
    decision_values = y - final_gradient + intercept
    has_converged = kkt_violation < _TOLERANCE
    return SmoSolution(dual_coefficients, intercept, decision_values, iteration, has_converged)
