"""Sorts each feature's values into bins once, so that a split is found from sums over bins and not rows."""

import math
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray, batch_slices
from engine.models.tree.thresholds import midpoints
from engine.preprocessing.schema import Feature
from engine.progress import Progress, ignore_progress

_CELLS_PER_BATCH = 1 << 15  # a batch stays in the processor's cache
_WIDTH_RATIO = 10  # features share a group only if their numbers of bins are within this ratio


@dataclass(frozen=True, eq=False)
class PackedResiduals:
    """Each residual as a whole number of small units, with a count of 1 in the low bits of the same integer.

    One pass over the rows then gives both the sum and the size of every bin. Such sums are also exact, so
    that one histogram can be subtracted from another.
    """

    terms: IntArray
    unit: float
    count_bits: int

    @classmethod
    def from_residuals(cls, residuals: FloatArray) -> "PackedResiduals":
        count_bits = len(residuals).bit_length()
        # No sum can exceed that of all the magnitudes, which is made to fill the bits that are left.
        unit = max(float(np.abs(residuals).sum()) / 2 ** (62 - count_bits), sys.float_info.min)
        terms = np.rint(residuals / unit).astype(np.int64)
        terms <<= count_bits
        terms += 1
        return cls(terms, unit, count_bits)

    def sums(self, packed: IntArray) -> FloatArray:
        return (packed >> self.count_bits) * self.unit

    def sizes(self, packed: IntArray) -> FloatArray:
        return (packed & ((1 << self.count_bits) - 1)).astype(np.float64)


@dataclass(frozen=True, eq=False)
class FeatureGroup:
    """Features that are searched in the same way, and whose histograms have the same width."""

    features: IntArray
    width: int  # the number of bins, of which the last is for missing values
    is_ordered: bool  # numbers and ordered categories, which are cut in order
    has_missing: bool
    cells: IntArray  # features × rows: each value's place in a node's flattened histograms

    def histograms(
        self, rows: IntArray | slice, node: IntArray | None, terms: IntArray, n_nodes: int
    ) -> IntArray:
        """Sum the packed `terms` of `rows` by node, feature and bin. With one node, `node` may be None."""
        n_features = len(self.features)
        sums = np.zeros(n_nodes * n_features * self.width, np.int64)
        node_starts = None if node is None or n_nodes == 1 else node * (n_features * self.width)
        batch_size = min(max(_CELLS_PER_BATCH // len(terms), 1), n_features)
        repeated_terms = terms[None].repeat(batch_size, axis=0).ravel()
        for batch in batch_slices(n_features, batch_size):
            cells = self.cells[batch, rows] if isinstance(rows, slice) else self.cells[batch].take(rows, 1)
            places = cells.astype(np.intp)
            if node_starts is not None:
                places += node_starts
            np.add.at(sums, places.ravel(), repeated_terms[: places.size])
        return sums.reshape(n_nodes, n_features, self.width)


@dataclass(frozen=True, eq=False)
class BinnedFeatures:
    """The bin of every value. A category has a bin of its own, and a feature that never varies no group."""

    features: Sequence[Feature]
    cuts: Sequence[FloatArray]  # for a number, the upper end of each bin but the last
    bins: IntArray  # features × rows
    groups: Sequence[FeatureGroup]

    @classmethod
    def from_values(
        cls, features: Sequence[Feature], x: FloatArray, max_bins: int, progress: Progress = ignore_progress
    ) -> "BinnedFeatures":
        """Bin `x`, which is features × rows."""
        cuts = []
        for feature, values in zip(features, x, strict=True):
            progress(0)
            cuts.append(find_cuts(values, max_bins) if feature.is_numeric else np.empty(0))
        sizes = [len(feature.categories) or len(cut) + 1 for feature, cut in zip(features, cuts, strict=True)]
        members = defaultdict(list)
        for index, feature in enumerate(features):
            is_missing = np.isnan(x[index])
            if not is_missing.all() and (sizes[index] > 1 or is_missing.any()):
                is_ordered = feature.is_numeric or feature.is_ordinal
                size_class = int(math.log(sizes[index], _WIDTH_RATIO))
                members[is_ordered, is_ordered and bool(is_missing.any()), size_class].append(index)
        bins = np.zeros(x.shape, np.min_scalar_type(max(sizes)))
        groups = []
        for (is_ordered, has_missing, _size_class), indices in members.items():
            width = max(sizes[index] for index in indices) + 1
            for index in indices:
                progress(0)
                codes = cuts[index].searchsorted(x[index]) if features[index].is_numeric else x[index]
                bins[index] = np.where(np.isnan(x[index]), width - 1, codes)
            starts = np.arange(len(indices), dtype=np.min_scalar_type(len(indices) * width)) * width
            cells = bins[indices] + starts[:, None]
            groups.append(FeatureGroup(np.array(indices), width, is_ordered, has_missing, cells))
        return cls(features, cuts, bins, groups)

    @cached_property
    def width(self) -> int:
        """The number of bins in the widest group."""
        return max((group.width for group in self.groups), default=1)

    @cached_property
    def is_category(self) -> BoolArray:
        return np.array([not feature.is_numeric for feature in self.features])


def find_cuts(values: FloatArray, max_bins: int) -> FloatArray:
    """Return ascending cuts, each halfway between two values, that make at most `max_bins` bins.

    With few distinct values, each gets a bin. Otherwise the bins hold about equally many rows.
    """
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    last_in_bin = np.arange(len(distinct) - 1)
    if len(distinct) > max_bins:
        # A very common value, such as 0, counts only as one full bin, which leaves the others their share.
        counts = np.minimum(counts, math.ceil(counts.sum() / max_bins))
        quantiles = np.arange(1, max_bins) * (counts.sum() / max_bins)
        last_in_bin = np.unique(np.minimum(counts.cumsum().searchsorted(quantiles), len(distinct) - 2))
    return midpoints(distinct[last_in_bin], distinct[last_in_bin + 1])
