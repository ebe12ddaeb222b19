"""Distances between points with many one-hot dimensions, found from the categories' codes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import FloatArray
from engine.models.neighbours.metric import DistanceMetric
from engine.preprocessing.design_matrix import DesignMatrix
from engine.preprocessing.preprocessor import Preprocessor


@dataclass(frozen=True, eq=False)
class CodedDistances:
    """Measures every training row, at one look-up for each feature of many categories.

    A shortlist is no help with such a feature, since all rows of the other categories are equally far away.
    The metric must not be the cosine.
    """

    metric: DistanceMetric
    preprocessor: Preprocessor
    training: DesignMatrix
    tables: tuple[FloatArray, ...]  # for each one-hot block, the reduced distances as codes × codes

    @classmethod
    def build(cls, metric: DistanceMetric, preprocessor: Preprocessor, x: FloatArray) -> Self:
        training = DesignMatrix.build(preprocessor, x)
        tables = tuple(_build_table(metric, block.fill_values) for block in training.blocks)
        return cls(metric, preprocessor, training, tables)

    def measure(self, x: FloatArray) -> FloatArray:
        """Return the distances as cases × training rows, for `x` of features × cases."""
        queries = DesignMatrix.build(self.preprocessor, x)
        reduced = self.metric.pairwise_reduced(queries.dense[:-1], self.training.dense[:-1])
        for table, own, others in zip(self.tables, queries.blocks, self.training.blocks, strict=True):
            self.metric.combine(reduced, table[own.codes].take(others.codes, axis=1), out=reduced)
        return self.metric.root(reduced)


def _build_table(metric: DistanceMetric, fill_values: FloatArray) -> FloatArray:
    """Return the reduced distance between each two codes of a one-hot block."""
    size = len(fill_values)
    table = np.full((size + 2, size + 2), metric.combine(1.0, 1.0))  # two categories differ in two places
    table[size] = table[:, size] = 1  # a category with no dimension is all 0
    from_missing = metric.reduced_distances(np.eye(size, size + 1) - fill_values[:, None])
    table[-1, :-1] = table[:-1, -1] = from_missing
    np.fill_diagonal(table, 0)
    return table
