"""The least penalised log loss, by Newton's method.

Each step is solved by conjugate gradients, so the whole Hessian is never built. Under an L1 penalty a step
keeps each weight's sign or stops it at 0.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import BoolArray, FloatArray
from engine.progress import Progress, ignore_progress

MAX_ITERATIONS = 200
_MOST_INNER_ITERATIONS = 100
_ROWS_SAMPLED = 4000
_MOST_WORK_ON_BLOCKS, _LARGEST_BLOCK = 2e9, 200
_LEAST_DAMPING = 1e-12


@dataclass(frozen=True, eq=False)
class NewtonSolution:
    weights: FloatArray  # lines × dimensions
    losses: list[float]  # at the start, and after each iteration
    is_separated: bool = False  # the loss would go on falling as the weights grew without end


@dataclass(frozen=True, eq=False)
class NewtonSolver:
    points: FloatArray  # dimensions × rows; the last is all 1, for the intercept
    targets: FloatArray  # 1 or 0: a line for each class, or just one line for two
    l2: FloatArray  # for each dimension
    l1: FloatArray

    def solve(self, progress: Progress) -> NewtonSolution:
        weights = np.zeros((len(self.targets), len(self.points)))
        size = self.points.shape[1]
        losses = [size * float(np.log(max(len(weights), 2)))]
        if size > 5 * _ROWS_SAMPLED and (start := self._start()) is not None:
            weights = start
        loss, chances = self._loss(weights, logits := weights @ self.points)
        losses += [loss] * bool(weights.any())
        damping, has_penalty = _LEAST_DAMPING, self.l1.any() or self.l2.any()
        while len(losses) <= MAX_ITERATIONS:
            progress(len(losses) / (len(losses) + 10))
            slope, is_free = self._slope(weights, chances)
            step = self._step(
                slope, chances, is_free, damping, progress=lambda: progress(len(losses) / (len(losses) + 10))
            )
            promise = -float(np.vdot(slope, step))
            signs = np.where(weights, np.sign(weights), -np.sign(slope)) * (self.l1 > 0)
            for length in 0.5 ** np.arange(40):
                tried = weights + length * step
                tried[tried * signs < 0] = 0
                tried_loss, tried_chances = self._loss(tried, tried_logits := tried @ self.points)
                if tried_loss <= loss * (1 + 1e-14) + 1e-4 * min(np.vdot(slope, tried - weights), 0):
                    break
            else:
                break
            runs_away = not has_penalty and promise < 1e-6 and np.abs(tried_logits - logits).max() > 0.2
            weights, logits, chances, loss = tried, tried_logits, tried_chances, tried_loss
            losses.append(loss)
            if runs_away or promise < min(1e-15 * size**2, 1e-8 * max(loss, 1e-4)):
                return NewtonSolution(weights, losses, runs_away)
            damping = max(damping / 10, _LEAST_DAMPING) if length == 1 else min(max(damping * 10, 1e-4), 1)
        return NewtonSolution(weights, losses)

    def _sample(self) -> slice:
        return slice(None, None, max(self.points.shape[1] // _ROWS_SAMPLED, 1))

    def _start(self) -> FloatArray | None:
        """The solution for some of the rows, if it is a better start than none."""
        rows = self._sample()
        points, answers = (np.ascontiguousarray(each[:, rows]) for each in (self.points, self.targets))
        share = points.shape[1] / self.points.shape[1]
        few = replace(
            self, points=points, targets=answers, l2=np.maximum(self.l2 * share, 0.1), l1=self.l1 * share
        )
        found = few.solve(ignore_progress)
        return found.weights if found.losses[-1] > 20 * found.weights.size else None

    def _loss(self, weights: FloatArray, logits: FloatArray) -> tuple[float, FloatArray]:
        """With each row's probabilities."""
        if len(logits) == 1:
            chances = np.exp(-(top := np.maximum(logits, 0)))
            totals = chances + (chances := np.exp(logits - top))
        else:
            chances = np.exp(logits - (top := logits.max(axis=0)))
            totals = chances.sum(axis=0)
        penalty = (self.l2 / 2 * np.square(weights) + self.l1 * np.abs(weights)).sum()
        own = np.einsum("ij,ij->j", self.targets, logits)
        return float(np.log(totals).sum() + (top - own).sum() + penalty), chances / totals

    def _slope(self, weights: FloatArray, chances: FloatArray) -> tuple[FloatArray, BoolArray]:
        """And which weights may move: one at 0 stays there unless its slope outweighs the L1 penalty."""
        slope = (chances - self.targets) @ self.points.T + self.l2 * weights
        slope += np.where(weights, self.l1 * np.sign(weights), -slope.clip(-self.l1, self.l1))
        return slope, (weights != 0) | (slope != 0) | (self.l1 == 0)

    def _step(
        self,
        slope: FloatArray,
        chances: FloatArray,
        is_free: BoolArray,
        damping: float,
        progress: Callable[[], None],
    ) -> FloatArray:
        guess, added = self._preconditioner(chances, is_free, damping)
        step, rest = np.zeros_like(slope), -slope
        direction = guess(rest)
        size = first = float(np.vdot(rest, direction))
        for _ in range(_MOST_INNER_ITERATIONS):
            progress()
            moved = chances * (direction @ self.points)
            moved -= chances * moved.sum(axis=0)
            bent = (moved @ self.points.T + added * direction) * is_free
            if (curvature := np.vdot(direction, bent)) <= 0:
                break
            step += size / curvature * direction
            rest = rest - size / curvature * bent
            before, size = size, float(np.vdot(rest, guessed := guess(rest)))
            if size <= first * min(max(first / chances.shape[1] ** 0.5, 1e-8), 0.05):
                break
            direction = guessed + size / before * direction
        return step

    def _preconditioner(
        self, chances: FloatArray, is_free: BoolArray, damping: float
    ) -> tuple[Callable[[FloatArray], FloatArray], FloatArray]:
        """Inverts each class's block of the Hessian, or just the diagonal. Also gives what is added."""
        rows = self._sample()
        points = np.ascontiguousarray(self.points[:, rows])
        stride = self.points.shape[1] / points.shape[1]
        spreads = chances[:, rows] * (1 - chances[:, rows]) * stride
        diagonal = spreads @ np.square(points).T
        added = self.l2 + damping * diagonal + 1e-30
        # A rare value may be missing from the sample.
        steadied = added + 1e-9 * diagonal + (stride > 1) * spreads.mean(axis=1, keepdims=True)
        inverses = None
        work = len(chances) * len(points) ** 2 * (points.shape[1] + 4 * len(points))
        if work <= _MOST_WORK_ON_BLOCKS and len(points) <= _LARGEST_BLOCK:
            blocks = np.array([(weighted := points * np.sqrt(spread)) @ weighted.T for spread in spreads])
            blocks *= is_free[:, :, None] & is_free[:, None, :]
            inverses = np.linalg.inv(blocks + steadied[:, :, None] * np.eye(len(points)))
        # Softmax ignores what all classes share, and the best weights share nothing.
        is_shared = (self.l1 == 0) & (len(chances) > 1)

        def guess(slope: FloatArray) -> FloatArray:
            slope = slope - is_shared * slope.mean(axis=0)
            step = (
                slope / (diagonal + steadied) if inverses is None else (inverses @ slope[..., None])[..., 0]
            )
            return (step - is_shared * step.mean(axis=0)) * is_free

        return guess, added
