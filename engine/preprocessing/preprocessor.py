"""Turning rows into numeric points by imputation, one-hot encoding and scaling."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray, batch_slices
from engine.errors import DataError
from engine.messages import message
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.schema import Feature
from engine.saved_arrays import Arrays, Saved, restored_fields, saved_arrays

MAX_MAGNITUDE = 1e50  # so that its sixth power is still a number
NO_CATEGORY = -1
_MAX_CELLS = 100_000_000
_CELLS_AT_A_TIME = 1 << 16  # so that the copies stay in the processor's cache
# A feature's commonest categories get a dimension each: at least this many, and more within the next limits.
_MIN_CATEGORY_LIMIT = 50
_AFFORDABLE_DIMENSIONS = 1000
_AFFORDABLE_CELLS = 10_000_000  # dimensions × rows, and also the entries of a covariance for each class
_KEY_PREFIX = "preprocessor_"


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """A transformation fitted on the training rows alone. Each array has one entry per output dimension."""

    features: tuple[Feature, ...]
    scaling: str  # standard, range or none
    feature_indices: Annotated[IntArray, Saved("source")]  # the feature that the dimension comes from
    category_codes: Annotated[IntArray, Saved("level")]  # the category that it stands for, or NO_CATEGORY
    fill_values: Annotated[FloatArray, Saved("fill")]  # for a missing value or an unseen category
    centre: Annotated[FloatArray, Saved("centre")]
    scale: Annotated[FloatArray, Saved("spread")]

    @classmethod
    def fit(cls, data: Dataset, scaling: str, drop_redundant: bool, max_categories: int) -> "Preprocessor":
        """Learn the fill values, one-hot dimensions and scales from `data`.

        With `drop_redundant`, constant features and the first category of each feature get no dimension.
        Only a feature's `max_categories` commonest categories get one.
        """
        features = data.schema.features
        # Each is a feature index, a category code, a fill value, a centre and a scale.
        dimensions: list[tuple[int, int, float, float, float]] = []
        for index, (feature, values) in enumerate(zip(features, data.x, strict=True)):
            if feature.is_numeric:
                feature_scaling = "none" if feature.is_word_count else scaling
                if statistics := _fit_numeric(values, feature_scaling, drop_redundant):
                    dimensions.append((index, NO_CATEGORY, *statistics))
            else:
                categories = _fit_one_hot(values, drop_redundant, max_categories)
                dimensions += [(index, code, frequency, 0, 1) for code, frequency in categories]
        indices, codes, fill_values, centre, scale = np.array(dimensions).reshape(-1, 5).T
        return cls(
            features, scaling, indices.astype(np.intp), codes.astype(np.intp), fill_values, centre, scale
        )

    @classmethod
    def restore(cls, features: tuple[Feature, ...], scaling: str, arrays: Arrays) -> "Preprocessor":
        """Return the preprocessor whose `arrays` were saved. Raises ValueError if they do not fit."""
        saved = restored_fields(cls, arrays, _KEY_PREFIX)
        preprocessor = cls(features, scaling, **saved)
        indices = preprocessor.feature_indices
        is_in_range = ((indices >= 0) & (indices < len(features))).all()
        if not is_in_range or {array.shape for array in saved.values()} != {(len(preprocessor),)}:
            raise ValueError("The preprocessor does not fit the table.")
        return preprocessor

    @staticmethod
    def is_saved_in(arrays: Arrays) -> bool:
        return any(key.startswith(_KEY_PREFIX) for key in arrays)

    def arrays(self) -> Arrays:
        """Return the arrays to save, by key, for `restore`."""
        return saved_arrays(self, _KEY_PREFIX)

    def __len__(self) -> int:
        return len(self.feature_indices)

    def take(self, dimensions: IntArray) -> "Preprocessor":
        """Return a preprocessor that gives only these dimensions."""
        return replace(
            self,
            feature_indices=self.feature_indices[dimensions],
            category_codes=self.category_codes[dimensions],
            fill_values=self.fill_values[dimensions],
            centre=self.centre[dimensions],
            scale=self.scale[dimensions],
        )

    def with_zero_fill(self) -> "Preprocessor":
        return replace(self, fill_values=np.zeros(len(self)))

    @cached_property
    def is_scaled(self) -> BoolArray:
        """Return which dimensions are centred and scaled. One-hot dimensions and word counts never are."""
        is_word = np.array([feature.is_word_count for feature in self.features], np.bool_)[
            self.feature_indices
        ]
        return (self.category_codes == NO_CATEGORY) & ~is_word & (self.scaling != "none")

    def source_feature(self, dimension: int) -> Feature:
        return self.features[int(self.feature_indices[dimension])]

    def dimension_name(self, dimension: int) -> str:
        feature = self.source_feature(dimension)
        code = self.category_codes[dimension]
        return feature.name if code == NO_CATEGORY else f"{feature.name} = {feature.format_value(code)}"

    def find_dimension(self, feature_index: int | None) -> int | None:
        """Return the dimension of a numeric feature, or None if it has none or is categorical."""
        found = np.flatnonzero((self.feature_indices == feature_index) & (self.category_codes == NO_CATEGORY))
        return int(found[0]) if len(found) else None

    @property
    def dimension_names(self) -> list[str]:
        return list(map(self.dimension_name, range(len(self))))

    def transform(self, x: FloatArray, with_ones: bool = False) -> FloatArray:
        """Turn `x` (features × cases) into dimensions × cases. `with_ones` appends a row for an intercept."""
        result = np.empty((len(self) + with_ones, x.shape[1]))
        result[len(self) :] = 1
        points = x.take(self.feature_indices, axis=0, out=result[: len(self)], mode="clip")
        one_hot = np.flatnonzero(self.category_codes != NO_CATEGORY)
        for batch in batch_slices(len(one_hot), _CELLS_AT_A_TIME // max(x.shape[1], 1)):
            dimensions = one_hot[batch]
            codes = points[dimensions]
            points[dimensions] = np.where(codes >= 0, codes == self.category_codes[dimensions, None], np.nan)
        for index, feature in enumerate(self.features):
            if feature.unused_codes:
                points[np.ix_(self.feature_indices == index, feature.is_unseen(x[index]))] = np.nan
        magnitude = np.maximum(points.max(initial=0), -points.min(initial=0))
        if not magnitude <= MAX_MAGNITUDE:  # also true for NaN, which means that a value is missing
            np.copyto(points, self.fill_values[:, None], where=np.isnan(points))
            points.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE, out=points)
        if self.is_scaled.any():
            points -= self.centre[:, None]
            points /= self.scale[:, None]
        return result

    def inverse_transform(self, point: FloatArray) -> FloatArray:
        """Return one point in the features' own units, with NaN for those with no numeric dimension."""
        values = np.full(len(self.features), np.nan)
        is_number = self.category_codes == NO_CATEGORY
        values[self.feature_indices[is_number]] = (point * self.scale + self.centre)[is_number]
        return values


def affordable_category_limit(data: Dataset) -> int:
    """Return how many categories of each feature can have a dimension, if all points are written out."""
    n_classes = max(len(data.schema.classes), 1)
    budget = min(
        _AFFORDABLE_DIMENSIONS, _AFFORDABLE_CELLS // len(data), math.isqrt(_AFFORDABLE_CELLS // n_classes)
    )
    limits = np.arange(_MIN_CATEGORY_LIMIT, _AFFORDABLE_DIMENSIONS + 1)
    sizes, repeats = np.unique(_full_sizes(data), return_counts=True)
    totals = np.minimum(limits[:, None], sizes) @ repeats
    return int(limits[totals <= budget].max(initial=_MIN_CATEGORY_LIMIT))


def count_dimensions(data: Dataset) -> int:
    """Return about how many dimensions the points have, under `affordable_category_limit`."""
    return int(np.minimum(_full_sizes(data), affordable_category_limit(data)).sum())


def require_room_for(n_dimensions: int, n_rows: int) -> None:
    """Raise DataError if so many points would take too much memory when they are written out."""
    if n_dimensions * n_rows > _MAX_CELLS:
        raise DataError(
            message("The inputs make {n} columns of numbers, too many for so many rows.", n=n_dimensions),
            message("Ignore some of the inputs that have many values, or use a tree."),
        )


def _full_sizes(data: Dataset) -> IntArray:
    """Return how many dimensions each feature would have with no limit."""
    return np.array(
        [1 if feature.is_numeric else feature.n_used_categories for feature in data.schema.features]
    )


def _fit_numeric(values: FloatArray, scaling: str, drop_redundant: bool) -> tuple[float, float, float] | None:
    """Return a numeric feature's fill value, centre and scale, or None if it gets no dimension."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if not high - low > 1 / MAX_MAGNITUDE:  # constant, or all missing
        if drop_redundant or np.isnan(low):
            return None
        return low, (0 if scaling == "none" else low), 1
    mean = values.mean()
    if np.isnan(mean):
        values = values[~np.isnan(values)]
        mean = values.mean()
    if scaling == "standard":
        deviations = values - mean
        return mean, mean, np.sqrt(deviations @ deviations / len(values))
    if scaling == "range":
        return mean, low, high - low
    return mean, 0, 1


def _fit_one_hot(codes: FloatArray, drop_redundant: bool, max_categories: int) -> list[tuple[int, float]]:
    """Return the code of each category that gets a dimension, with its relative frequency."""
    counts = np.bincount(codes[codes >= 0].astype(np.intp))
    n_used = int(np.count_nonzero(counts))  # a listed category may have no row
    kept_codes = np.sort(np.argsort(-counts, kind="stable")[: min(n_used, max_categories)])
    if n_used < 2 or (drop_redundant and n_used <= max_categories):
        kept_codes = kept_codes[1:]
    frequencies = counts[kept_codes] / counts.sum()
    return list(zip(kept_codes.tolist(), frequencies.tolist(), strict=True))
