"""A machine for each pair of classes."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Annotated

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.errors import DataError
from engine.features.dataset import Dataset
from engine.features.plane import Plane
from engine.features.space import Space
from engine.messages import message
from engine.methods.common.model import SpaceModel
from engine.methods.svm.kernel import Kernel
from engine.methods.svm.settings import SvmSettings
from engine.methods.svm.smo import solved
from engine.progress import Progress, part
from engine.saved_arrays import Arrays, Saved

_MOST_ROWS_IN_FULL_PRECISION, _MOST_COST_IN_SINGLE_PRECISION = 500, 100


def _kernel(settings: SvmSettings, gamma: float) -> Kernel:
    return Kernel(settings.kernel, gamma, settings.degree, settings.coef0)


@dataclass(frozen=True, eq=False, repr=False)
class Machines(SpaceModel):
    settings: SvmSettings
    gamma: Annotated[Floats, Saved("gamma")]  # one number
    support: Annotated[Ints, Saved("support")]  # places among the training rows
    multipliers: Annotated[
        Floats, Saved("multipliers")
    ]  # pairs × support vectors: α·y, where y is 1 for the pair's first class
    outputs: Annotated[Floats, Saved("outputs")]  # the same shape: f at each
    offsets: Annotated[Floats, Saved("offsets")]
    iterations: Annotated[Ints, Saved("iterations")]
    has_converged: Annotated[Flags, Saved("has_converged")]

    @classmethod
    def learn(cls, space: Space, data: Dataset, settings: SvmSettings, progress: Progress) -> Arrays:
        points, classes = space.points(data.x), data.schema.classes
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
            solution = solved(
                *kernel.rows(own, may_be_rough),
                signs,
                cost,
                part(progress, at / len(pairs), (at + 1) / len(pairs)),
            )
            if settings.margin == "hard" and not (solution.outputs * signs > 0.5).all():
                raise DataError(
                    message(
                        "No hard margin was found between “{first}” and “{second}”: with "
                        "this kernel they overlap, or nearly.",
                        first=classes[first],
                        second=classes[second],
                    ),
                    message("Use a soft margin, or another kernel."),
                )
            shift = own @ solution.multipliers @ centre if kernel.name == "linear" else 0
            found.append((rows, solution, solution.offset - shift))
        support = np.unique(np.concatenate([rows[each.multipliers != 0] for rows, each, _offset in found]))
        multipliers, outputs = np.zeros((2, len(pairs), len(support)))
        for at, (rows, each, _offset) in enumerate(found):
            kept = np.flatnonzero(each.multipliers)
            places = support.searchsorted(rows[kept])
            multipliers[at, places], outputs[at, places] = each.multipliers[kept], each.outputs[kept]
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
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.classes)), 2))

    @cached_property
    def vectors(self) -> Floats:
        return self.space.points(self.data.x.take(self.support, axis=1))

    @cached_property
    def weights(self) -> Floats:
        """Pairs × dimensions, for a linear kernel."""
        return self.multipliers @ (self.vectors - self.vectors.mean(axis=1, keepdims=True)).T

    @property
    def has_probabilities(self) -> bool:
        return False

    @property
    def cases_at_a_time(self) -> int:
        return 1_000_000 // (
            len(self.space) + len(self.pairs) + (self.kernel.name != "linear") * len(self.support)
        )

    def decisions(self, x: Floats) -> Floats:
        """Pairs × cases: f, which is positive for a pair's first class."""
        points = self.space.points(x)
        if self.kernel.name == "linear":
            return self.weights @ points + self.offsets[:, None]
        return self.multipliers @ self.kernel.between(self.vectors, points) + self.offsets[:, None]

    def scores(self, x: Floats) -> Floats:
        return self.scores_from(self.decisions(x))

    def scores_from(self, surfaces: Floats) -> Floats:
        """Of many classes: the votes, with a fraction from the sum of f that breaks a tie."""
        if len(surfaces) == 1:
            return np.concatenate([surfaces, -surfaces])
        firsts, seconds = np.eye(len(self.classes), dtype=surfaces.dtype)[np.array(self.pairs).T].transpose(
            0, 2, 1
        )
        decisions = surfaces.reshape(len(surfaces), -1)
        votes = (firsts - seconds) @ (decisions >= 0) + seconds.sum(axis=1, keepdims=True)
        leads = (firsts - seconds) @ decisions
        return (votes + leads / (3 * (np.abs(leads) + 1))).reshape(-1, *surfaces.shape[1:])

    def surfaces(self, plane: Plane) -> Floats:
        if self.kernel.name != "rbf" or plane.across == plane.up:
            return self.in_blocks(self.decisions, plane.cases()).reshape(-1, *plane.shape).clip(-1e30, 1e30)
        # An RBF kernel is a product over the dimensions, so a whole grid is one product of matrices.
        across, up = self._along(plane, plane.across, plane.xs), self._along(plane, plane.up, plane.ys)
        is_held = (self.space.source != plane.across) & (self.space.source != plane.up)
        held = self.kernel.between(self.vectors[is_held], self.space.points(plane.held[:, None])[is_held])[
            :, 0
        ]
        return np.array(
            [
                (up[kept := np.flatnonzero(own)].T * own[kept]) @ across[kept] + offset
                for own, offset in zip(self.multipliers * held, self.offsets, strict=True)
            ]
        )

    def _along(self, plane: Plane, place: int | None, values: Floats) -> Floats:
        """Support vectors × values: the part of the kernel that one axis makes."""
        cases = np.where((np.arange(len(plane.held)) == place)[:, None], values, plane.held[:, None])
        is_own = self.space.source == place
        parts = self.kernel.between(self.vectors[is_own], self.space.points(cases)[is_own])
        parts[parts < 1e-100] = 0  # products of tinier numbers would be very slow
        return parts
