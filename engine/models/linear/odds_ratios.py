"""The odds ratios of a logistic regression, with Wald intervals."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.messages import Message, message, quote_names
from engine.models.linear.contrasts import (
    ClassContrast,
    InputContrast,
    list_class_contrasts,
    list_input_contrasts,
)
from engine.models.linear.covariance import Clusters, covariance_factors, is_covariance_affordable
from engine.models.linear.settings import LogisticSettings
from engine.models.odds_ratios import OddsRatio
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.duplicate_columns import group_duplicate_columns
from engine.preprocessing.groups import find_row_groups
from engine.preprocessing.preprocessor import Preprocessor

Z_95 = 1.96
_MAX_EXPONENT = 700  # e to this power is still a number
# A greater standard error, for a typical change in the input, means that the rows do not fix the weight.
_MAX_STANDARD_ERROR = 50
# The search for copies compares every pair of inputs.
_MAX_COLUMNS_COMPARED = 100
_MAX_ROWS_COMPARED = 5000


@dataclass(frozen=True, eq=False)
class OddsRatioEstimates:
    """Works out the odds ratios of a fitted model when they are first asked for."""

    data: Dataset
    preprocessor: Preprocessor
    settings: LogisticSettings
    classes: tuple[str, ...]  # in the order of the rows of `weights`
    weights: FloatArray  # outputs × dimensions
    intercepts: FloatArray

    @cached_property
    def input_contrasts(self) -> list[InputContrast]:
        return list_input_contrasts(self.data, self.preprocessor, self._copy_groups)

    @cached_property
    def _copy_groups(self) -> list[list[str]]:
        """The names of the inputs that hold one quantity, for each quantity that has several."""
        columns = [self.data.table.column(name) for name in self.data.schema.input_names]
        if len(columns) > _MAX_COLUMNS_COMPARED:
            return []
        rows = self.data.rows[:: 1 + len(self.data) // _MAX_ROWS_COMPARED]
        groups = group_duplicate_columns(columns, rows)
        return [[column.name for column in (first, *copies)] for first, copies in groups.items() if copies]

    @cached_property
    def class_contrasts(self) -> list[ClassContrast]:
        return list_class_contrasts(self.data, self.classes, self._is_softmax)

    @cached_property
    def log_ratios(self) -> FloatArray:
        """The logarithm of each ratio, as class contrasts × input contrasts."""
        by_class = [_subtract_other_class(self.weights, contrast) for contrast in self.class_contrasts]
        return np.array([self._apply_contrasts(weights) for weights in by_class]) * self._factors

    @cached_property
    def standard_errors(self) -> FloatArray:
        """The standard error of each of `log_ratios`, or NaN where it has no interval."""
        if self._reason_for_no_intervals():
            return np.full(self.log_ratios.shape, np.nan)
        coefficients = np.column_stack([self.weights, self.intercepts])

        def factor_of(outputs: slice) -> FloatArray:
            return covariance_factors(
                self.preprocessor,
                self.data.x,
                coefficients[outputs],
                self.settings.l2,
                self._clusters(outputs),
            )

        if self._is_softmax:
            joint_factor = factor_of(slice(None))
            factors = (_subtract_other_class(joint_factor, contrast) for contrast in self.class_contrasts)
        else:
            factors = (factor_of(slice(each.output, each.output + 1))[0] for each in self.class_contrasts)
        estimates = [np.linalg.norm(self._apply_contrasts(factor), axis=2) for factor in factors]
        # The cluster-robust estimate is too small where groups are few, so the larger of the two counts.
        errors = np.max(estimates, axis=2)
        spreads = np.array([contrast.spread for contrast in self.input_contrasts])
        return np.where(errors * spreads <= _MAX_STANDARD_ERROR, errors * self._factors, np.nan)

    @cached_property
    def groups(self) -> IntArray | None:
        """Each training row's group, or None if the rows are taken to be independent."""
        row_groups = find_row_groups(self.data.table)
        if row_groups is None or self.data.group_count < 2:
            return None
        # The copies that a count stands for are separate observations.
        return None if self.data.table.count_column and not row_groups.identifiers else self.data.groups

    def _clusters(self, outputs: slice) -> Clusters | None:
        if self.groups is None:
            return None
        output_classes = self.classes[: len(self.weights)][outputs]
        labels = np.array([self.data.schema.classes.index(name) for name in output_classes])
        return Clusters(self.groups, self.data.y == labels[:, None])

    def rows(self) -> list[OddsRatio]:
        """Return every ratio, one class after another."""
        margins = Z_95 * self.standard_errors
        exponents = np.stack([self.log_ratios, self.log_ratios - margins, self.log_ratios + margins], axis=2)
        values = np.exp(exponents.clip(-_MAX_EXPONENT, _MAX_EXPONENT)).tolist()
        return [
            OddsRatio(
                classes.name,
                classes.other_name,
                contrast.feature.name,
                contrast.level,
                contrast.reference,
                contrast.unit,
                contrast.describe(),
                ratio,
                None if math.isnan(low) else low,
                None if math.isnan(high) else high,
            )
            for classes, class_values in zip(self.class_contrasts, values, strict=True)
            for contrast, (ratio, low, high) in zip(self.input_contrasts, class_values, strict=True)
        ]

    def notes(self) -> list[Message]:
        """Return the sentences that say how to read the ratios and intervals, and why any are missing."""
        return [*self._duplicate_notes(), *self._interval_notes()]

    def _duplicate_notes(self) -> list[Message]:
        collinear = [contrast.feature.name for contrast in self.input_contrasts if contrast.collinear_terms]
        similar = [name for names in self._copy_groups if set(names) - set(collinear) for name in names]
        notes = []
        if collinear:
            notes.append(
                message(
                    "Some columns hold one quantity in different units, so they rise together in each of "
                    "their ratios: {names}.",
                    names=quote_names(collinear),
                )
            )
        if similar:
            notes.append(
                message(
                    "Some columns nearly repeat each other, so each of their ratios shows only what that "
                    "column adds to the others: {names}.",
                    names=quote_names(similar),
                )
            )
        return notes

    def _interval_notes(self) -> list[Message]:
        if reason := self._reason_for_no_intervals():
            return [reason]
        notes = [
            message("The intervals are Wald’s, at 95%. They take the training rows to be independent.")
            if self.groups is None
            else message(
                "The intervals are Wald’s, at 95%. The rows of one group are not independent, so each "
                "standard error is the cluster-robust one if that is larger."
            )
        ]
        if self.settings.l2:
            notes.append(
                message(
                    "The L2 penalty pulls the ratios towards 1 and narrows the intervals, most where rows "
                    "are few. They are therefore approximate Bayesian intervals, with the penalty as the "
                    "prior. For confidence intervals, set the penalty to 0."
                )
            )
        if np.isnan(self.standard_errors).any():
            notes.append(
                message(
                    "A ratio with no interval is not fixed by the rows, and means nothing. Its value "
                    "separates the classes, or its column repeats others."
                )
            )
        return notes

    @property
    def _is_softmax(self) -> bool:
        return len(self.weights) > 1 and self.settings.multiclass == "softmax"

    @property
    def _factors(self) -> FloatArray:
        return np.array([contrast.factor for contrast in self.input_contrasts])

    def _reason_for_no_intervals(self) -> Message | None:
        if self.settings.l1:
            return message(
                "There are no intervals, because Wald’s do not hold under an L1 penalty, "
                "which also pulls the ratios towards 1."
            )
        n_problems = 1 if self._is_softmax else len(self.class_contrasts)
        n_weights = (len(self.preprocessor) + 1) * (len(self.weights) if self._is_softmax else 1)
        if not is_covariance_affordable(n_problems, n_weights, len(self.data)):
            return message(
                "There are no intervals, because the model has too many weights to work them out in good "
                "time. Merge rare categories, or ignore some inputs."
            )
        return None

    def _apply_contrasts(self, by_dimension: FloatArray) -> FloatArray:
        """Turn an array with an entry for each dimension into one with an entry for each input contrast."""
        # The index −1 stands for a level with no dimension, and picks the entry of zeros.
        padded = np.concatenate([by_dimension, np.zeros_like(by_dimension[:1])])
        pairs = [(contrast.dimension, contrast.reference_dimension) for contrast in self.input_contrasts]
        indices = np.array([-1 if index is None else index for pair in pairs for index in pair], np.intp)
        differences: FloatArray = padded[indices[::2]] - padded[indices[1::2]]
        for index, contrast in enumerate(self.input_contrasts):
            for term in contrast.collinear_terms:
                differences[index] += by_dimension[term.dimension] * term.factor / contrast.factor
        return differences


def _subtract_other_class(by_output: FloatArray, contrast: ClassContrast) -> FloatArray:
    own: FloatArray = by_output[contrast.output]
    return own if contrast.other_output is None else own - by_output[contrast.other_output]
