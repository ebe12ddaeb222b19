"""What an odds ratio compares: two values of an input, and two classes."""

import math
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import FloatArray
from engine.data.column import ColumnKind
from engine.formatting import format_exact
from engine.messages import Message, counted, message
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.preprocessor import Preprocessor
from engine.preprocessing.schema import Feature

_HOUR = 1 / 24  # in days
_MIN_LINEAR_CORRELATION = 0.9999  # of one quantity in two units, which only rounding keeps from 1


@dataclass(frozen=True)
class CollinearTerm:
    """A contrast's term for a collinear feature, which must rise with the contrast's own feature."""

    dimension: int
    amount: float  # of the rise, in the collinear feature's own units
    factor: float  # turns the weight into its part of the logarithm of the ratio


@dataclass(frozen=True)
class InputContrast:
    """A level of a feature against its reference level, or a rise of `unit` in a numeric feature."""

    feature: Feature
    dimension: int | None  # None for a level that has no dimension, and so has the weight 0
    reference_dimension: int | None = None
    level: str | None = None
    reference: str | None = None
    unit: float | None = None
    factor: float = 1  # turns the weight, or the difference of two, into the logarithm of the ratio
    spread: float = 1  # a typical change in the dimension: its standard deviation, or 1 for a level
    collinear_terms: tuple[CollinearTerm, ...] = ()

    def describe(self) -> Message:
        if self.unit is None:
            return message("{level} against {reference}", level=self.level, reference=self.reference)
        if self.feature.kind is ColumnKind.TIME:
            return message("1 hour later")
        if self.feature.kind is ColumnKind.DATE:
            return counted("{n} day later", "{n} days later", round(self.unit))
        is_plain_integer = 1 <= self.unit < 1e16
        return message("{unit} more", unit=round(self.unit) if is_plain_integer else format_exact(self.unit))


@dataclass(frozen=True)
class ClassContrast:
    """The odds of one class against another, or against all others."""

    name: str
    other_name: str | None
    output: int  # the class's row of weights
    other_output: int | None = None  # the row to subtract, under softmax


def list_input_contrasts(
    data: Dataset, preprocessor: Preprocessor, copy_groups: list[list[str]]
) -> list[InputContrast]:
    """Return a contrast for each number that varies, and for each level but a feature's commonest.

    Each of `copy_groups` names some inputs that hold one quantity.
    """
    contrasts = []
    for index, (feature, values) in enumerate(zip(data.schema.features, data.x, strict=True)):
        dimensions = np.flatnonzero(preprocessor.feature_indices == index).tolist()
        known = values[~np.isnan(values)]
        if not dimensions or not np.ptp(known):
            continue
        if feature.is_numeric:
            unit = _round_unit(feature, known)
            scale = float(preprocessor.scale[dimensions[0]])
            spread = float(known.std()) / scale
            contrasts.append(
                InputContrast(feature, dimensions[0], unit=unit, factor=unit / scale, spread=spread)
            )
        else:
            codes = preprocessor.category_codes[dimensions].tolist()
            contrasts += _level_contrasts(feature, known, dict(zip(codes, dimensions, strict=True)))
    numeric = {contrast.feature.name: contrast for contrast in contrasts if contrast.unit is not None}
    for names in copy_groups:
        group = [numeric[name] for name in names if name in numeric]
        for contrast in group:
            terms = (_collinear_term(data, contrast, other) for other in group if other is not contrast)
            contrasts[contrasts.index(contrast)] = replace(
                contrast, collinear_terms=tuple(filter(None, terms))
            )
    return contrasts


def _collinear_term(data: Dataset, contrast: InputContrast, other: InputContrast) -> CollinearTerm | None:
    """Return the term for the feature of `other` in `contrast`, or None if the two are not collinear."""
    assert contrast.unit is not None
    assert other.unit is not None
    assert other.dimension is not None
    pair = data.x[[data.schema.feature_names.index(each.feature.name) for each in (contrast, other)]]
    shared = pair[:, ~np.isnan(pair).any(axis=0)]
    if shared.shape[1] < 3:  # any two points lie on a line
        return None
    (variance, covariance), (_, other_variance) = np.cov(shared).tolist()
    if abs(covariance) <= _MIN_LINEAR_CORRELATION * math.sqrt(variance) * math.sqrt(other_variance):
        return None
    amount = contrast.unit * covariance / variance
    return CollinearTerm(other.dimension, amount, other.factor * amount / other.unit)


def list_class_contrasts(data: Dataset, classes: tuple[str, ...], is_softmax: bool) -> list[ClassContrast]:
    """Return the contrast of the class of interest, or else those of all classes.

    `classes` are in the order of the rows of weights. Softmax gives a fixed ratio only between two classes,
    so there each is set against the commonest.
    """
    if len(classes) == 2:
        return [ClassContrast(classes[0], classes[1], 0)]
    of_interest = data.class_of_interest
    outputs = range(len(classes)) if of_interest is None else [classes.index(of_interest)]
    if not is_softmax:
        return [ClassContrast(classes[output], None, output) for output in outputs]
    by_size = np.argsort(-np.bincount(data.y), kind="stable").tolist()
    baseline = next(output for output in by_size if classes[output] != of_interest)
    return [
        ClassContrast(classes[output], classes[baseline], output, baseline)
        for output in outputs
        if output != baseline
    ]


def _round_unit(feature: Feature, values: FloatArray) -> float:
    """Return the greatest power of ten within a standard deviation. A ratio per dollar would read 1.000."""
    if feature.kind is ColumnKind.TIME:
        return _HOUR
    exponent = math.floor(math.log10(values.std() or 1))
    if feature.kind is ColumnKind.DATE or not (values % 1).any():
        exponent = max(exponent, 0)
    return float(f"1e{exponent}")


def _level_contrasts(feature: Feature, codes: FloatArray, dimensions: dict[int, int]) -> list[InputContrast]:
    """Return each level against the commonest. `dimensions` has the dimension of each code that has one."""
    counts = np.bincount(codes.astype(np.intp))
    reference = int(counts.argmax())
    levels = np.flatnonzero(counts).tolist()
    if len(levels) > len(dimensions) + 1:  # the rarest were fitted as one, and have no ratios of their own
        levels = list(dimensions)
    return [
        InputContrast(
            feature,
            dimensions.get(code),
            dimensions.get(reference),
            feature.categories[code],
            feature.categories[reference],
        )
        for code in levels
        if code != reference
    ]
