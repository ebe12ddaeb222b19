"""Rows as points: gaps filled, categories as columns of 0 and 1, and numbers on one scale."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.errors import DataError
from engine.features.dataset import Dataset
from engine.features.schema import Feature
from engine.messages import message
from engine.saved_arrays import Arrays, Saved, restored_fields, saved_arrays

MOST_VALUES = 50  # of a category, that get a dimension each
FARTHEST = 1e50  # so that its sixth power is still a number
NO_LEVEL = -1
_MOST_CELLS = 100_000_000
_KEY_PREFIX = "preprocessor_"


@dataclass(frozen=True, eq=False)
class Space:
    """Each array has an entry for each dimension. All are found from the training rows alone."""

    features: tuple[Feature, ...]
    scaling: str  # standard, range or none
    source: Annotated[Ints, Saved("source")]  # the feature
    level: Annotated[Ints, Saved("level")]  # the category that the dimension stands for
    fill: Annotated[Floats, Saved("fill")]  # for a gap or a new category
    centre: Annotated[Floats, Saved("centre")]
    spread: Annotated[Floats, Saved("spread")]

    @classmethod
    def of(cls, data: Dataset, scaling: str, is_lean: bool = False) -> "Space":
        """A lean space has no dimension that is constant, or that follows from a category's others."""
        features, lines = data.schema.features, list[tuple[int, int, float, float, float]]()
        for place, (feature, values) in enumerate(zip(features, data.x, strict=True)):
            if feature.is_number:
                how = "none" if feature.is_word else scaling
                lines += [(place, NO_LEVEL, *found) for found in _of_number(values, how, is_lean)]
            else:
                lines += [(place, level, share, 0, 1) for level, share in _levels(values, is_lean)]
        if len(lines) * len(data) > _MOST_CELLS:
            raise DataError(
                message("The inputs make {n} columns of numbers, too many for so many rows.", n=len(lines)),
                message("Ignore some of the inputs that have many values, or use a tree."),
            )
        source, level, fill, centre, spread = np.array(lines).reshape(-1, 5).T
        return cls(features, scaling, source.astype(np.intp), level.astype(np.intp), fill, centre, spread)

    @classmethod
    def restore(cls, features: tuple[Feature, ...], scaling: str, arrays: Arrays) -> "Space":
        """Return the preprocessor whose `arrays` were saved. Raises ValueError if they do not fit."""
        saved = restored_fields(cls, arrays, _KEY_PREFIX)
        space = cls(features, scaling, **saved)
        is_in_range = ((space.source >= 0) & (space.source < len(features))).all()
        if not is_in_range or {array.shape for array in saved.values()} != {(len(space),)}:
            raise ValueError("The preprocessor does not fit the table.")
        return space

    @staticmethod
    def is_saved_in(arrays: Arrays) -> bool:
        return any(key.startswith(_KEY_PREFIX) for key in arrays)

    def arrays(self) -> Arrays:
        return saved_arrays(self, _KEY_PREFIX)

    def __len__(self) -> int:
        return len(self.source)

    def with_empty_gaps(self) -> "Space":
        return replace(self, fill=np.zeros(len(self)))

    @cached_property
    def is_scaled(self) -> Flags:
        is_word = np.array([self.features[place].is_word for place in self.source], np.bool_)
        return (self.level == NO_LEVEL) & ~is_word & (self.scaling != "none")

    def feature(self, dimension: int) -> Feature:
        return self.features[int(self.source[dimension])]

    def name(self, dimension: int) -> str:
        feature, level = self.feature(dimension), self.level[dimension]
        return feature.name if level == NO_LEVEL else f"{feature.name} = {feature.text(level)}"

    def dimension_of(self, place: int | None) -> int | None:
        """Of a feature that is a number."""
        found = np.flatnonzero((self.source == place) & (self.level == NO_LEVEL))
        return int(found[0]) if len(found) else None

    @property
    def names(self) -> list[str]:
        return list(map(self.name, range(len(self))))

    def points(self, x: Floats, with_ones: bool = False) -> Floats:
        """Dimensions × cases, from features × cases. A last line of ones can stand for an intercept."""
        whole = np.empty((len(self) + with_ones, x.shape[1]))
        whole[len(self) :] = 1
        points = x.take(self.source, axis=0, out=whole[: len(self)], mode="clip")
        if len(lines := np.flatnonzero(self.level != NO_LEVEL)):
            codes = points[lines]
            points[lines] = np.where(codes >= 0, codes == self.level[lines, None], np.nan)
        if not np.maximum(points.max(initial=0), -points.min(initial=0)) <= FARTHEST:  # or there is a gap
            np.copyto(points, self.fill[:, None], where=np.isnan(points))
            points.clip(-FARTHEST, FARTHEST, out=points)
        if self.is_scaled.any():
            points -= self.centre[:, None]
            points /= self.spread[:, None]
        return whole

    def unscaled(self, point: Floats) -> Floats:
        """A point in the features' own units, with NaN for those that are no numbers."""
        values, is_number = np.full(len(self.features), np.nan), self.level == NO_LEVEL
        values[self.source[is_number]] = (point * self.spread + self.centre)[is_number]
        return values


def _of_number(values: Floats, scaling: str, is_lean: bool) -> list[tuple[float, float, float]]:
    """Its fill, centre and spread, unless it gets no dimension."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if not high - low > 1 / FARTHEST:
        return [] if is_lean or np.isnan(low) else [(low, 0 if scaling == "none" else low, 1)]
    known = values if not np.isnan(mean := values.mean()) else values[~np.isnan(values)]
    mean = mean if known is values else known.mean()
    if scaling == "standard":
        apart = known - mean
        return [(mean, mean, np.sqrt(apart @ apart / len(known)))]
    return [(mean, low, high - low) if scaling == "range" else (mean, 0, 1)]


def _levels(codes: Floats, is_lean: bool) -> list[tuple[int, float]]:
    """The categories that get a dimension, each with its share of the rows."""
    counts = np.bincount(codes[codes >= 0].astype(np.intp))
    levels = np.sort(np.argsort(-counts, kind="stable")[:MOST_VALUES])
    if len(counts) < 2 or (is_lean and len(counts) <= MOST_VALUES):
        levels = levels[1:]
    return [(level, counts[level] / counts.sum()) for level in levels.tolist()]
