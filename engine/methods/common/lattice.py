"""A few points of a plane that stand for all of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints, blocks_of
from engine.features.plane import Plane
from engine.features.schema import Schema

Jumps = Callable[[int], Floats | None]
_CELLS_IN_A_BAND = 200_000  # stays in the processor's cache


@dataclass(frozen=True, eq=False)
class Lattice:
    plane: Plane  # of the knots
    across: Floats  # the whole plane's xs × knots: how much each knot counts there
    up: Floats

    @classmethod
    def over(cls, plane: Plane, schema: Schema, most: int, jumps: Jumps) -> "Lattice":
        (xs, across), (ys, up) = (
            _knots(values, place, schema, most, jumps)
            for values, place in ((plane.xs, plane.across), (plane.ys, plane.up))
        )
        return cls(replace(plane, xs=xs, ys=ys), across, up)

    def spread(self, surfaces: Floats) -> Iterator[Floats]:
        """From the knots to the whole plane, a band of lines at a time."""
        is_small = len(self.across) * len(self.up) <= 10_000
        kind: Any = np.float64 if is_small else np.float32
        across, up, surfaces = (each.astype(kind) for each in (self.across.T, self.up, surfaces))
        for band in blocks_of(len(up), max(_CELLS_IN_A_BAND // (len(surfaces) * len(self.across)), 8)):
            yield up[band] @ surfaces @ across


def distinct(values: Floats, place: int | None) -> tuple[Floats, Ints]:
    """The values along an axis that a model can tell apart, and which of them each point has."""
    return np.unique(np.zeros(len(values)) if place is None else values, return_inverse=True)


def _knots(
    values: Floats, place: int | None, schema: Schema, most: int, jumps: Jumps
) -> tuple[Floats, Floats]:
    knots, which = distinct(values, place)
    if place is not None and schema.features[place].is_number:
        if (edges := jumps(place)) is not None:
            _, firsts, which = np.unique(edges.searchsorted(values), return_index=True, return_inverse=True)
            knots = values[firsts]
        elif len(knots) > most:
            knots = np.linspace(knots[0], knots[-1], most)
            along = np.interp(values, knots, np.arange(most))
            return knots, np.maximum(1 - np.abs(along[:, None] - np.arange(most)), 0)
    return knots, (which[:, None] == np.arange(len(knots))).astype(np.float64)
