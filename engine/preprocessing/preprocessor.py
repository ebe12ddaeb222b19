"""Rows as points: gaps filled, categories as columns of 0 and 1, and numbers on one scale."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.errors import DataError
from engine.messages import message
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.schema import Feature
from engine.saved_arrays import Arrays, Saved, restored_fields, saved_arrays

MAX_ONE_HOT_CATEGORIES = 50  # of a category, that get a dimension each
MAX_MAGNITUDE = 1e50  # so that its sixth power is still a number
NO_CATEGORY = -1
_MOST_CELLS = 100_000_000
_KEY_PREFIX = "preprocessor_"


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """Each array has an entry for each dimension. All are found from the training rows alone."""

    features: tuple[Feature, ...]
    scaling: str  # standard, range or none
    feature_indices: Annotated[IntArray, Saved("source")]  # the feature
    category_codes: Annotated[IntArray, Saved("level")]  # the category that the dimension stands for
    fill_values: Annotated[FloatArray, Saved("fill")]  # for a gap or a new category
    centre: Annotated[FloatArray, Saved("centre")]
    scale: Annotated[FloatArray, Saved("spread")]

    @classmethod
    def fit(cls, data: Dataset, scaling: str, is_lean: bool = False) -> "Preprocessor":
        """A lean space has no dimension that is constant, or that follows from a category's others."""
        features, lines = data.schema.features, list[tuple[int, int, float, float, float]]()
        for place, (feature, values) in enumerate(zip(features, data.x, strict=True)):
            if feature.is_numeric:
                how = "none" if feature.is_word_count else scaling
                lines += [(place, NO_CATEGORY, *found) for found in _of_number(values, how, is_lean)]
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
    def restore(cls, features: tuple[Feature, ...], scaling: str, arrays: Arrays) -> "Preprocessor":
        """Return the preprocessor whose `arrays` were saved. Raises ValueError if they do not fit."""
        saved = restored_fields(cls, arrays, _KEY_PREFIX)
        space = cls(features, scaling, **saved)
        is_in_range = ((space.feature_indices >= 0) & (space.feature_indices < len(features))).all()
        if not is_in_range or {array.shape for array in saved.values()} != {(len(space),)}:
            raise ValueError("The preprocessor does not fit the table.")
        return space

    @staticmethod
    def is_saved_in(arrays: Arrays) -> bool:
        return any(key.startswith(_KEY_PREFIX) for key in arrays)

    def arrays(self) -> Arrays:
        return saved_arrays(self, _KEY_PREFIX)

    def __len__(self) -> int:
        return len(self.feature_indices)

    def with_zero_fill(self) -> "Preprocessor":
        return replace(self, fill_values=np.zeros(len(self)))

    @cached_property
    def is_scaled(self) -> BoolArray:
        is_word = np.array([self.features[place].is_word_count for place in self.feature_indices], np.bool_)
        return (self.category_codes == NO_CATEGORY) & ~is_word & (self.scaling != "none")

    def source_feature(self, dimension: int) -> Feature:
        return self.features[int(self.feature_indices[dimension])]

    def dimension_name(self, dimension: int) -> str:
        feature, level = self.source_feature(dimension), self.category_codes[dimension]
        return feature.name if level == NO_CATEGORY else f"{feature.name} = {feature.format_value(level)}"

    def find_dimension(self, place: int | None) -> int | None:
        """Of a feature that is a number."""
        found = np.flatnonzero((self.feature_indices == place) & (self.category_codes == NO_CATEGORY))
        return int(found[0]) if len(found) else None

    @property
    def dimension_names(self) -> list[str]:
        return list(map(self.dimension_name, range(len(self))))

    def transform(self, x: FloatArray, with_ones: bool = False) -> FloatArray:
        """Dimensions × cases, from features × cases. A last line of ones can stand for an intercept."""
        whole = np.empty((len(self) + with_ones, x.shape[1]))
        whole[len(self) :] = 1
        points = x.take(self.feature_indices, axis=0, out=whole[: len(self)], mode="clip")
        if len(lines := np.flatnonzero(self.category_codes != NO_CATEGORY)):
            codes = points[lines]
            points[lines] = np.where(codes >= 0, codes == self.category_codes[lines, None], np.nan)
        if (
            not np.maximum(points.max(initial=0), -points.min(initial=0)) <= MAX_MAGNITUDE
        ):  # or there is a gap
            np.copyto(points, self.fill_values[:, None], where=np.isnan(points))
            points.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE, out=points)
        if self.is_scaled.any():
            points -= self.centre[:, None]
            points /= self.scale[:, None]
        return whole

    def inverse_transform(self, point: FloatArray) -> FloatArray:
        """A point in the features' own units, with NaN for those that are no numbers."""
        values, is_number = np.full(len(self.features), np.nan), self.category_codes == NO_CATEGORY
        values[self.feature_indices[is_number]] = (point * self.scale + self.centre)[is_number]
        return values


def _of_number(values: FloatArray, scaling: str, is_lean: bool) -> list[tuple[float, float, float]]:
    """Its fill, centre and spread, unless it gets no dimension."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if not high - low > 1 / MAX_MAGNITUDE:
        return [] if is_lean or np.isnan(low) else [(low, 0 if scaling == "none" else low, 1)]
    known = values if not np.isnan(mean := values.mean()) else values[~np.isnan(values)]
    mean = mean if known is values else known.mean()
    if scaling == "standard":
        apart = known - mean
        return [(mean, mean, np.sqrt(apart @ apart / len(known)))]
    return [(mean, low, high - low) if scaling == "range" else (mean, 0, 1)]


def _levels(codes: FloatArray, is_lean: bool) -> list[tuple[int, float]]:
    """The categories that get a dimension, each with its share of the rows."""
    counts = np.bincount(codes[codes >= 0].astype(np.intp))
    levels = np.sort(np.argsort(-counts, kind="stable")[:MAX_ONE_HOT_CATEGORIES])
    if len(counts) < 2 or (is_lean and len(counts) <= MAX_ONE_HOT_CATEGORIES):
        levels = levels[1:]
    return [(level, counts[level] / counts.sum()) for level in levels.tolist()]
