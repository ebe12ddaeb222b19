"""The preprocessed rows as a matrix whose one-hot dimensions need not be written out."""

from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Self

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.preprocessing.preprocessor import Preprocessor

_MAX_DENSE_CATEGORIES = 12  # up to this many, a product with the written-out columns is the quicker


def find_dense_dimensions(preprocessor: Preprocessor) -> IntArray:
    """Return the dimensions that are written out: those of numbers, and of features with few categories."""
    sizes = np.bincount(preprocessor.feature_indices)
    return np.flatnonzero(sizes[preprocessor.feature_indices] <= _MAX_DENSE_CATEGORIES)


@dataclass(frozen=True, eq=False)
class _OneHotBlock:
    """The one-hot dimensions of one feature, held as a code for each row.

    A code is an index among these dimensions. The next code up is a category with no dimension, and the one
    after that a missing value.
    """

    dimensions: slice
    codes: IntArray
    fill_values: FloatArray  # what a missing value has in each dimension

    @classmethod
    def build(cls, preprocessor: Preprocessor, dimensions: slice, values: FloatArray) -> Self:
        feature = preprocessor.source_feature(dimensions.start)
        size = dimensions.stop - dimensions.start
        lookup = np.full(len(feature.categories) + 1, size)
        lookup[preprocessor.category_codes[dimensions]] = np.arange(size)
        lookup[[*feature.unused_codes, -1]] = size + 1
        codes = lookup[np.fmax(values, -1).astype(np.intp)]
        # A product with a strided view is summed in another order, so a reopened model's would differ.
        return cls(dimensions, codes, np.ascontiguousarray(preprocessor.fill_values[dimensions]))

    def combine(self, weights: FloatArray) -> FloatArray:
        own = weights[:, self.dimensions]
        terms = np.zeros((len(own), len(self.fill_values) + 2))  # outputs × codes
        terms[:, :-2] = own
        terms[:, -1] = own @ self.fill_values
        return terms.take(self.codes, axis=1)

    def to_dense(self) -> FloatArray:
        size = len(self.fill_values)
        return np.column_stack([np.eye(size, size + 1), self.fill_values]).take(self.codes, axis=1)

    def sum_rows(self, row_weights: FloatArray, power: int) -> FloatArray:
        code_count = len(self.fill_values) + 2
        sums = np.array([np.bincount(self.codes, weights, code_count) for weights in row_weights])
        return sums[:, :-2] + sums[:, -1:] * self.fill_values**power


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """A matrix X of dimensions × rows, whose last dimension is all 1, for the intercept.

    A feature of many categories costs time and memory for each row, not for each row and category.
    """

    n_dimensions: int
    dense: FloatArray  # the dimensions that are written out, by rows
    dense_dimensions: IntArray
    blocks: tuple[_OneHotBlock, ...]

    @classmethod
    def build(cls, preprocessor: Preprocessor, x: FloatArray) -> Self:
        """Return the matrix of the cases of `x`, which is features × cases."""
        sizes = np.bincount(preprocessor.feature_indices).tolist()
        blocks = tuple(
            _OneHotBlock.build(preprocessor, slice(stop - size, stop), values)
            for values, size, stop in zip(x, sizes, accumulate(sizes), strict=False)
            if size > _MAX_DENSE_CATEGORIES
        )
        dimensions = find_dense_dimensions(preprocessor)
        dense = preprocessor.take(dimensions).transform(x, with_ones=True)
        return cls(len(preprocessor) + 1, dense, np.append(dimensions, len(preprocessor)), blocks)

    @property
    def n_rows(self) -> int:
        return self.dense.shape[1]

    @property
    def cost_per_row(self) -> int:
        """The cost of a product with one row, where a dimension that is written out costs 1."""
        return len(self.dense) + _MAX_DENSE_CATEGORIES * len(self.blocks)

    def to_dense(self) -> FloatArray:
        """Return X with every dimension written out."""
        matrix = np.empty((self.n_dimensions, self.n_rows))
        matrix[self.dense_dimensions] = self.dense
        for block in self.blocks:
            matrix[block.dimensions] = block.to_dense()
        return matrix

    def take(self, rows: slice) -> Self:
        blocks = tuple(replace(block, codes=np.ascontiguousarray(block.codes[rows])) for block in self.blocks)
        return replace(self, dense=np.ascontiguousarray(self.dense[:, rows]), blocks=blocks)

    def combine(self, weights: FloatArray) -> FloatArray:
        """Return weights·X as outputs × rows, for weights of outputs × dimensions."""
        products = weights[:, self.dense_dimensions] @ self.dense
        for block in self.blocks:
            products += block.combine(weights)
        return products

    def sum_rows(self, row_weights: FloatArray, power: int = 1) -> FloatArray:
        """Return row_weights·Xᵀ as outputs × dimensions, with each entry of X raised to `power` first."""
        sums = np.empty((len(row_weights), self.n_dimensions))
        sums[:, self.dense_dimensions] = row_weights @ (self.dense if power == 1 else self.dense**power).T
        for block in self.blocks:
            sums[:, block.dimensions] = block.sum_rows(row_weights, power)
        return sums
