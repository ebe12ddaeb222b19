"""A machine for each pair of classes."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Annotated

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.errors import DataError
from engine.messages import message
from engine.models.common.scoring_model import PreprocessedModel
from engine.models.svm.kernel import Kernel
from engine.models.svm.settings import SvmSettings
from engine.models.svm.smo import solve_smo
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.decision_grid import DecisionGrid
from engine.preprocessing.preprocessor import Preprocessor
from engine.progress import Progress, sub_progress
from engine.saved_arrays import Arrays, Saved

_MOST_ROWS_IN_FULL_PRECISION, _MOST_COST_IN_SINGLE_PRECISION = 500, 100


def _kernel(settings: SvmSettings, gamma: float) -> Kernel:
    return Kernel(settings.kernel, gamma, settings.degree, settings.coef0)


@dataclass(frozen=True, eq=False, repr=False)
class OneVsOneSvm(PreprocessedModel):
    settings: SvmSettings
    gamma: Annotated[FloatArray, Saved("gamma")]  # one number
    support_indices: Annotated[IntArray, Saved("support")]  # places among the training rows
    dual_coefficients: Annotated[
        FloatArray, Saved("multipliers")
    ]  # pairs × support vectors: α·y, where y is 1 for the pair's first class
    support_decision_values: Annotated[FloatArray, Saved("outputs")]  # the same shape: f at each
    intercepts: Annotated[FloatArray, Saved("offsets")]
    iterations: Annotated[IntArray, Saved("iterations")]
    has_converged: Annotated[BoolArray, Saved("has_converged")]

    @classmethod
    def fit_arrays(
        cls, space: Preprocessor, data: Dataset, settings: SvmSettings, progress: Progress
    ) -> Arrays:
        points, classes = space.transform(data.x), data.schema.classes
        kernel = _kernel(settings, settings.gamma or 1 / (float(points.var(axis=1).sum()) or 1))
        # Only the polynomial depends on where the origin is; the others are more precise around the middle.
        centre = points.mean(axis=1) * (kernel.name != "polynomial")
        points -= centre[:, None]
        cost = settings.c if settings.margin == "soft" else np.inf
        pairs, found = list(combinations(range(len(classes)), 2)), []
        for at, (first, second) in enumerate(pairs):
            rows = np.flatnonzero((data.y == first) | (data.y == second))
            own, signs = points.take(rows, axis=1), np.where(data.y[rows] == first, 1.0, -1.0)
            may_be_rough = len(rows) > _MOST_ROWS_IN_FULL_PRECISION and cost <= _MOST_COST_IN_SINGLE_PRECISION
            solution = solve_smo(
                *kernel.cached_rows(own, may_be_rough),
                signs,
                cost,
                sub_progress(progress, at / len(pairs), (at + 1) / len(pairs)),
            )
            if settings.margin == "hard" and not (solution.decision_values * signs > 0.5).all():
                raise DataError(
                    message(
                        "No hard margin was found between “{first}” and “{second}”: with "
                        "this kernel they overlap, or nearly.",
                        first=classes[first],
                        second=classes[second],
                    ),
                    message("Use a soft margin, or another kernel."),
                )
            shift = own @ solution.dual_coefficients @ centre if kernel.name == "linear" else 0
            found.append((rows, solution, solution.intercept - shift))
        support = np.unique(
            np.concatenate([rows[each.dual_coefficients != 0] for rows, each, _offset in found])
        )
        multipliers, outputs = np.zeros((2, len(pairs), len(support)))
        for at, (rows, each, _offset) in enumerate(found):
            kept = np.flatnonzero(each.dual_coefficients)
            places = support.searchsorted(rows[kept])
            multipliers[at, places], outputs[at, places] = (
                each.dual_coefficients[kept],
                each.decision_values[kept],
            )
        return {
            "gamma": np.array([kernel.gamma]),
            "support": support,
            "multipliers": multipliers,
            "outputs": outputs,
            "offsets": np.array([offset for _rows, _each, offset in found]),
            "iterations": np.array([each.iterations for _rows, each, _offset in found]),
            "has_converged": np.array([each.has_converged for _rows, each, _offset in found]),
        }

    @cached_property
    def kernel(self) -> Kernel:
        return _kernel(self.settings, float(self.gamma[0]))

    @cached_property
    def class_pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.classes)), 2))

    @cached_property
    def support_vectors(self) -> FloatArray:
        return self.preprocessor.transform(self.data.x.take(self.support_indices, axis=1))

    @cached_property
    def weights(self) -> FloatArray:
        """Pairs × dimensions, for a linear kernel."""
        return (
            self.dual_coefficients
            @ (self.support_vectors - self.support_vectors.mean(axis=1, keepdims=True)).T
        )

    @property
    def has_probabilities(self) -> bool:
        return False

    @property
    def batch_size(self) -> int:
        return 1_000_000 // (
            len(self.preprocessor)
            + len(self.class_pairs)
            + (self.kernel.name != "linear") * len(self.support_indices)
        )

    def decision_values(self, x: FloatArray) -> FloatArray:
        """Pairs × cases: f, which is positive for a pair's first class."""
        points = self.preprocessor.transform(x)
        if self.kernel.name == "linear":
            return self.weights @ points + self.intercepts[:, None]
        return (
            self.dual_coefficients @ self.kernel.pairwise(self.support_vectors, points)
            + self.intercepts[:, None]
        )

    def scores(self, x: FloatArray) -> FloatArray:
        return self.scores_from_surfaces(self.decision_values(x))

    def scores_from_surfaces(self, surfaces: FloatArray) -> FloatArray:
        """Of many classes: the votes, with a fraction from the sum of f that breaks a tie."""
        if len(surfaces) == 1:
            return np.concatenate([surfaces, -surfaces])
        firsts, seconds = np.eye(len(self.classes), dtype=surfaces.dtype)[
            np.array(self.class_pairs).T
        ].transpose(0, 2, 1)
        decisions = surfaces.reshape(len(surfaces), -1)
        votes = (firsts - seconds) @ (decisions >= 0) + seconds.sum(axis=1, keepdims=True)
        leads = (firsts - seconds) @ decisions
        return (votes + leads / (3 * (np.abs(leads) + 1))).reshape(-1, *surfaces.shape[1:])

    def decision_surfaces(self, plane: DecisionGrid) -> FloatArray:
        if self.kernel.name != "rbf" or plane.x_feature == plane.y_feature:
            return (
                self.apply_in_batches(self.decision_values, plane.cases())
                .reshape(-1, *plane.shape)
                .clip(-1e30, 1e30)
            )
        # An RBF kernel is a product over the dimensions, so a whole grid is one product of matrices.
        across, up = (
            self._along(plane, plane.x_feature, plane.xs),
            self._along(plane, plane.y_feature, plane.ys),
        )
        is_held = (self.preprocessor.feature_indices != plane.x_feature) & (
            self.preprocessor.feature_indices != plane.y_feature
        )
        held = self.kernel.pairwise(
            self.support_vectors[is_held], self.preprocessor.transform(plane.fixed_values[:, None])[is_held]
        )[:, 0]
        return np.array(
            [
                (up[kept := np.flatnonzero(own)].T * own[kept]) @ across[kept] + offset
                for own, offset in zip(self.dual_coefficients * held, self.intercepts, strict=True)
            ]
        )

    def _along(self, plane: DecisionGrid, place: int | None, values: FloatArray) -> FloatArray:
        """Support vectors × values: the part of the kernel that one axis makes."""
        cases = np.where(
            (np.arange(len(plane.fixed_values)) == place)[:, None], values, plane.fixed_values[:, None]
        )
        is_own = self.preprocessor.feature_indices == place
        parts = self.kernel.pairwise(self.support_vectors[is_own], self.preprocessor.transform(cases)[is_own])
        parts[parts < 1e-100] = 0  # products of tinier numbers would be very slow
        return parts
