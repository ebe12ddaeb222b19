"""Minimises the penalised log loss by Newton's method.

Each step is solved by conjugate gradients, with a preconditioner that need only be near the Hessian. Under an
L1 penalty a step keeps each weight's sign or stops it at 0.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.arrays import BoolArray, FloatArray, batch_slices
from engine.preprocessing.design_matrix import DesignMatrix
from engine.progress import Progress, ignore_progress

MAX_ITERATIONS = 200
_MAX_CG_ITERATIONS = 100
_SAMPLE_SIZE = 4000
# Beyond either limit, the preconditioner is only the Hessian's diagonal.
_MAX_BLOCK_FLOPS = 2e9
_MAX_BLOCK_SIZE = 200
_MIN_DAMPING = 1e-12
_MAX_KEPT_CELLS = 20_000_000  # in the blocks of a Hessian that is kept from step to step
_BLOCK_SPEEDUP = 60  # how many times as fast a product of matrices multiplies as one with a vector


@dataclass(frozen=True, eq=False)
class NewtonSolution:
    weights: FloatArray  # outputs × dimensions
    losses: list[float]  # at the start, and after each iteration
    is_separated: bool = False  # the loss would go on falling as the weights grew without end


class _KeptHessian:
    """The inverses of the Hessian's blocks at an earlier step, for points with too many dimensions to invert
    them at every step.

    With the diagonal alone, correlated dimensions need ever more iterations as the rows grow. The blocks are
    built afresh whenever the iterations since the last time have cost as much as that does.
    """

    def __init__(self, points: DesignMatrix, n_outputs: int) -> None:
        n_dimensions = points.n_dimensions
        self.inverses: FloatArray | None = None  # outputs × dimensions × dimensions
        self.n_iterations = 0
        self._points = points
        self._cost_in_iterations = np.inf
        if n_outputs * n_dimensions**2 <= _MAX_KEPT_CELLS:
            cost_per_row = n_outputs * n_dimensions**2 * (1 + 4 * n_dimensions / points.n_rows)
            self._cost_in_iterations = cost_per_row / (_BLOCK_SPEEDUP * points.cost_per_row)

    def refresh_if_due(
        self, probabilities: FloatArray, ridge: FloatArray, report_progress: Callable[[], None]
    ) -> None:
        if self.n_iterations < self._cost_in_iterations:
            return
        deviations = np.sqrt(probabilities * (1 - probabilities))
        n_dimensions = self._points.n_dimensions
        blocks = np.zeros((len(ridge), n_dimensions, n_dimensions))
        for rows in batch_slices(self._points.n_rows, _SAMPLE_SIZE):
            points = self._points.take(rows).to_dense()
            for block, class_deviations in zip(blocks, deviations, strict=True):
                report_progress()
                weighted = points * class_deviations[rows]
                block += weighted @ weighted.T
        for block, class_ridge in zip(blocks, ridge, strict=True):
            np.fill_diagonal(block, block.diagonal() * (1 + 1e-9) + class_ridge)
        self.inverses = np.linalg.inv(blocks).astype(np.float64, copy=False)
        self.n_iterations = 0


@dataclass(frozen=True, eq=False)
class NewtonSolver:
    """One binary or softmax problem of logistic regression."""

    points: DesignMatrix
    targets: FloatArray  # outputs × rows, 1 or 0: an output for each class, or just one for two classes
    l2: FloatArray  # the penalties have an entry for each dimension
    l1: FloatArray

    def solve(self, progress: Progress) -> NewtonSolution:
        """Take damped Newton steps until the loss stops falling, or for `MAX_ITERATIONS`."""
        n_rows = self.points.n_rows
        weights = np.zeros((len(self.targets), self.points.n_dimensions))
        losses = [n_rows * float(np.log(max(len(weights), 2)))]
        if n_rows > 5 * _SAMPLE_SIZE and (start := self._warm_start()) is not None:
            weights = start
        logits = self.points.combine(weights)
        loss, probabilities = self._loss(weights, logits)
        if weights.any():  # the warm start counts as an iteration
            losses.append(loss)
        damping = _MIN_DAMPING
        kept = _KeptHessian(self.points, len(weights))
        has_penalty = self.l1.any() or self.l2.any()

        def report_progress() -> None:
            progress(len(losses) / (len(losses) + 10))

        while len(losses) <= MAX_ITERATIONS:
            report_progress()
            gradient, is_free = self._gradient(weights, probabilities)
            step = self._newton_step(gradient, probabilities, is_free, damping, kept, report_progress)
            expected_decrease = -float(np.vdot(gradient, step))
            # The sign that each weight under an L1 penalty must keep, and 0 for the others.
            signs = np.where(weights, np.sign(weights), -np.sign(gradient)) * (self.l1 > 0)
            # Halve the step until it meets the Armijo condition.
            for step_size in 0.5 ** np.arange(40):
                new_weights = weights + step_size * step
                new_weights[new_weights * signs < 0] = 0
                new_logits = self.points.combine(new_weights)
                new_loss, new_probabilities = self._loss(new_weights, new_logits)
                if new_loss <= loss * (1 + 1e-14) + 1e-4 * min(np.vdot(gradient, new_weights - weights), 0):
                    break
            else:  # no step size lowers the loss
                break
            # With separated classes the logits keep moving, although the loss hardly falls.
            is_separated = (
                not has_penalty and expected_decrease < 1e-6 and np.abs(new_logits - logits).max() > 0.2
            )
            weights = new_weights
            logits = new_logits
            probabilities = new_probabilities
            loss = new_loss
            losses.append(loss)
            if is_separated or expected_decrease < min(1e-15 * n_rows**2, 1e-8 * max(loss, 1e-4)):
                return NewtonSolution(weights, losses, is_separated)
            damping = max(damping / 10, _MIN_DAMPING) if step_size == 1 else min(max(damping * 10, 1e-4), 1)
        return NewtonSolution(weights, losses)

    def _sample_rows(self) -> slice:
        """Return evenly spaced rows: at least `_SAMPLE_SIZE` of them, or else all."""
        return slice(None, None, max(self.points.n_rows // _SAMPLE_SIZE, 1))

    def _warm_start(self) -> FloatArray | None:
        """Return the weights fitted to a sample of the rows, if they are a better start than zeros."""
        rows = self._sample_rows()
        points = self.points.take(rows)
        targets = np.ascontiguousarray(self.targets[:, rows])
        fraction = points.n_rows / self.points.n_rows
        solver = NewtonSolver(points, targets, l2=np.maximum(self.l2 * fraction, 0.1), l1=self.l1 * fraction)
        solution = solver.solve(ignore_progress)
        return solution.weights if solution.losses[-1] > 20 * solution.weights.size else None

    def _loss(self, weights: FloatArray, logits: FloatArray) -> tuple[float, FloatArray]:
        """Return the penalised loss, and the probabilities as outputs × rows."""
        # Subtracting each row's largest logit keeps exp from overflowing.
        if len(logits) == 1:  # the second class has the logit 0
            max_logits = np.maximum(logits, 0)
            exponentials = np.exp(logits - max_logits)
            totals = np.exp(-max_logits) + exponentials
        else:
            max_logits = logits.max(axis=0)
            exponentials = np.exp(logits - max_logits)
            totals = exponentials.sum(axis=0)
        penalty = (self.l2 / 2 * np.square(weights) + self.l1 * np.abs(weights)).sum()
        true_logits = np.einsum("ij,ij->j", self.targets, logits)
        loss = float(np.log(totals).sum() + (max_logits - true_logits).sum() + penalty)
        return loss, exponentials / totals

    def _gradient(self, weights: FloatArray, probabilities: FloatArray) -> tuple[FloatArray, BoolArray]:
        """Return the gradient and which weights may move, both as outputs × dimensions.

        A weight at 0 stays there unless its gradient outweighs the L1 penalty.
        """
        gradient = self.points.sum_rows(probabilities - self.targets) + self.l2 * weights
        gradient += np.where(weights, self.l1 * np.sign(weights), -gradient.clip(-self.l1, self.l1))
        return gradient, (weights != 0) | (gradient != 0) | (self.l1 == 0)

    def _newton_step(
        self,
        gradient: FloatArray,
        probabilities: FloatArray,
        is_free: BoolArray,
        damping: float,
        kept: _KeptHessian,
        report_progress: Callable[[], None],
    ) -> FloatArray:
        """Solve Hessian·step = −gradient approximately, by preconditioned conjugate gradients."""
        precondition, ridge = self._preconditioner(probabilities, is_free, damping, kept, report_progress)
        step = np.zeros_like(gradient)
        residual = -gradient
        direction = precondition(residual)
        squared_norm = float(np.vdot(residual, direction))
        # The nearer the optimum, the more exactly the step is solved.
        tolerance = squared_norm * min(max(squared_norm / probabilities.shape[1] ** 0.5, 1e-8), 0.05)
        for _ in range(_MAX_CG_ITERATIONS):
            report_progress()
            kept.n_iterations += 1
            probability_changes = probabilities * self.points.combine(direction)
            probability_changes -= probabilities * probability_changes.sum(axis=0)
            hessian_product = (self.points.sum_rows(probability_changes) + ridge * direction) * is_free
            curvature = np.vdot(direction, hessian_product)
            if curvature <= 0:
                break
            step_size = squared_norm / curvature
            step += step_size * direction
            residual = residual - step_size * hessian_product
            preconditioned = precondition(residual)
            previous_squared_norm = squared_norm
            squared_norm = float(np.vdot(residual, preconditioned))
            if squared_norm <= tolerance:
                break
            direction = preconditioned + squared_norm / previous_squared_norm * direction
        return step

    def _preconditioner(
        self,
        probabilities: FloatArray,
        is_free: BoolArray,
        damping: float,
        kept: _KeptHessian,
        report_progress: Callable[[], None],
    ) -> tuple[Callable[[FloatArray], FloatArray], FloatArray]:
        """Return a function that applies an approximate inverse of the Hessian, and the ridge.

        It inverts each class's block of the Hessian for the dense dimensions, if that is affordable, and the
        diagonal for the others. Once that has proved too slow, it takes the kept blocks instead. The ridge is
        what the L2 penalty and the damping add to the diagonal.
        """
        rows = slice(None) if self.points.blocks else self._sample_rows()  # a sample lacks most categories
        points = self.points.take(rows)
        stride = self.points.n_rows / points.n_rows
        variances = probabilities[:, rows] * (1 - probabilities[:, rows]) * stride
        diagonal = points.sum_rows(variances, power=2)
        ridge = self.l2 + damping * diagonal + 1e-30
        stable_ridge = ridge + 1e-9 * diagonal
        if stride > 1:  # a rare value may be absent from the sample
            stable_ridge += variances.mean(axis=1, keepdims=True)
        inverses = None
        dense = points.dense_dimensions
        covered = dense  # the dimensions that the inverses are for
        flops = len(probabilities) * len(dense) ** 2 * (points.n_rows + 4 * len(dense))
        if flops <= _MAX_BLOCK_FLOPS and len(dense) <= _MAX_BLOCK_SIZE:
            weighted_points = (points.dense * np.sqrt(class_variances) for class_variances in variances)
            blocks = np.array([weighted @ weighted.T for weighted in weighted_points])
            blocks *= is_free[:, dense, None] & is_free[:, None, dense]
            inverses = np.linalg.inv(blocks + stable_ridge[:, dense, None] * np.eye(len(dense)))
        is_complete = inverses is not None and not points.blocks
        # Under an L1 penalty, the weights that may move change from step to step.
        if not is_complete and not self.l1.any():
            kept.refresh_if_due(probabilities, stable_ridge, report_progress)
            if kept.inverses is not None:
                inverses = kept.inverses
                covered = np.arange(points.n_dimensions)
        # Softmax ignores what all classes share, and the best weights share nothing.
        is_shared = (self.l1 == 0) & (len(probabilities) > 1)

        def precondition(gradient: FloatArray) -> FloatArray:
            gradient = gradient - is_shared * gradient.mean(axis=0)
            step = gradient / (diagonal + stable_ridge)
            if inverses is not None:
                step[:, covered] = (inverses @ gradient[:, covered, None])[..., 0]
            return (step - is_shared * step.mean(axis=0)) * is_free

        return precondition, ridge
