"""The factors of measurements: a bell curve for each column and class."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray, split_by_class
from engine.messages import Message, message, quote_names
from engine.models.bayes.base import LikelihoodFactor, conditional_probability_symbol
from engine.models.bayes.settings import NaiveBayesSettings
from engine.models.common.case import Case
from engine.models.common.contours import NO_SEGMENTS, UNIT_CIRCLE, polyline_segments
from engine.models.common.step_parts import (
    CLASS_HEADING,
    class_condition,
    make_count,
    make_result,
    make_unpadded_result,
)
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.decision_grid import DecisionGrid
from engine.preprocessing.preprocessor import MAX_MAGNITUDE
from engine.working.conditions import Condition, Relation
from engine.working.expr import (
    Difference,
    Either,
    Exp,
    Expr,
    Known,
    Log,
    Number,
    Product,
    Ratio,
    Result,
    Root,
    Square,
    SquaredDistances,
    Total,
)
from engine.working.notation import TextRun, function_call, text_run, variable
from engine.working.overlays import CentroidOverlay, CurvesOverlay, Overlay
from engine.working.step import Formula, StepBlock, StepTable

_FLAT, _STAND_IN = 1e-10, 0.01  # as parts of the column's variance over all rows
_MOST_NUMBERS_LISTED = 12
_ROOT_OF_TWO_PI = Result("root of two pi", (TextRun("√2π"),), Number(math.sqrt(2 * math.pi)))


def compute_moments(data: Dataset, places: IntArray) -> FloatArray:
    """The count, the mean and the sum of squares, each as classes × columns."""
    found = []
    for members in split_by_class(
        data.x if len(places) == len(data.x) else data.x[places], data.y, len(data.schema.classes)
    ):
        sizes, sums, gaps = np.full(len(places), members.shape[1]), members.sum(axis=1), None
        if np.isnan(sums).any():
            members[gaps := np.isnan(members)] = 0
            sizes, sums = sizes - gaps.sum(axis=1), members.sum(axis=1)
        members -= (means := sums / sizes.clip(1))[:, None]
        if gaps is not None:
            members[gaps] = 0
        found.append([sizes, means, np.einsum("ij,ij->i", members, members)])
    return np.array(found).transpose(1, 0, 2)


@dataclass(frozen=True, eq=False)
class GaussianLikelihood:
    data: Dataset
    settings: NaiveBayesSettings
    feature_indices: IntArray
    moments: FloatArray

    @cached_property
    def _overall(self) -> tuple[FloatArray, FloatArray]:
        sizes, means, squares = self.moments
        mean = (sizes * means).sum(axis=0) / sizes.sum(axis=0)
        variance = (squares + sizes * np.square(means - mean)).sum(axis=0) / sizes.sum(axis=0)
        return mean, variance.clip(MAX_MAGNITUDE**-2)

    @cached_property
    def means(self) -> FloatArray:
        return np.where(self.moments[0] > 0, self.moments[1], self._overall[0])

    @cached_property
    def _measured(self) -> FloatArray:
        sizes, _means, squares = self.moments
        variances = np.where(
            sizes > 0, squares / (sizes - (self.settings.variance == "sample")).clip(1), self._overall[1]
        )
        return variances + self.settings.var_smoothing * self._overall[1].max(initial=0)

    @cached_property
    def _is_flat(self) -> BoolArray:
        return self._measured <= _FLAT * self._overall[1]

    @cached_property
    def standard_deviations(self) -> FloatArray:
        return np.sqrt(np.where(self._is_flat, _STAND_IN * self._overall[1], self._measured))

    def add_log_likelihoods(self, x: FloatArray, logs: FloatArray, zeros: FloatArray) -> None:
        values = x[self.feature_indices].clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
        gaps = np.isnan(values)
        heights = np.log(self.standard_deviations * _ROOT_OF_TWO_PI.value)
        logs -= heights @ ~gaps if gaps.any() else heights.sum(axis=1, keepdims=True)
        for line, means, deviations in zip(logs, self.means, self.standard_deviations, strict=True):
            apart = values - means[:, None]
            apart[gaps] = 0
            line -= 0.5 / np.square(deviations) @ np.square(apart, out=apart)

    def overlays(self) -> list[Overlay]:
        def ellipse(place: int, plane: DecisionGrid) -> FloatArray:
            if (
                plane.x_feature not in (columns := self.feature_indices.tolist())
                or plane.y_feature not in columns
            ):
                return NO_SEGMENTS
            both = [columns.index(plane.x_feature), columns.index(plane.y_feature)]
            return polyline_segments(
                self.means[place, both, None] + 2 * self.standard_deviations[place, both, None] * UNIT_CIRCLE
            )

        centres = np.full((len(self.means), len(self.data.x)), np.nan)
        centres[:, self.feature_indices] = self.means
        meaning = message("Each ellipse lies 2 standard deviations from its class’s mean.")
        return [
            mark
            for place, centre in enumerate(centres)
            for mark in (
                CurvesOverlay(partial(ellipse, place), meaning, place, is_bold=True),
                CentroidOverlay(centre, place),
            )
            if len(self.feature_indices) > 1
        ]

    def zero_variance_notes(self, columns: slice = slice(None)) -> list[Message]:
        names = [
            self.data.schema.features[place].name
            for place in self.feature_indices[columns][self._is_flat[:, columns].any(axis=0)]
        ]
        said = message(
            "Within some class these do not vary, so there they are given "
            "{share} of the column’s variance: {names}.",
            names=quote_names(names),
            share=f"{_STAND_IN:.0%}",
        )
        return [said] * bool(names)

    def _figures(self, at: int, place: int) -> tuple[Result, Result, Result]:
        """Size, mean and standard deviation."""
        name, key = (
            self.data.schema.features[self.feature_indices[at]].name,
            f"{self.feature_indices[at]}/{place}",
        )
        rows = (class_condition(self.data, place), Condition(name, Relation.NOT_MISSING))
        known, centre, squares = self.moments[:, place, at].tolist()
        values = self.data.x[self.feature_indices[at], self.data.y == place]
        listed = tuple(values[~np.isnan(values)].tolist()) if known <= _MOST_NUMBERS_LISTED else ()
        size, owner = make_count(f"known{key}", known, *rows), text_run(self.data.schema.classes[place])
        average = Ratio(Total(centre * known, name, rows, listed), size) if known else self.means[place, at]
        mean = make_result(f"mean{key}", function_call("μ", owner), average)
        freedom = Difference(size, Number(1)) if self.settings.variance == "sample" else size
        spread: Expr | float = Root(Ratio(SquaredDistances(squares, name, rows, mean), freedom))
        if self._is_flat[place, at] or self.settings.var_smoothing or not known:
            spread = self.standard_deviations[place, at]
        return size, mean, make_result(f"deviation{key}", function_call("σ", owner), spread)

    def training_blocks(self, at: int) -> list[StepBlock]:
        lines = [(name, *self._figures(at, place)) for place, name in enumerate(self.data.schema.classes)]
        return [
            message("Each class gets a bell curve, with its own mean μ and standard deviation σ."),
            *map(Formula, lines[0][2:]),
            StepTable.from_rows([CLASS_HEADING, message("Rows"), "μ", "σ"], lines),
            *[message("A class with no value here takes the mean and deviation of all rows.")]
            * (not self.moments[0, :, at].all()),
            *self.zero_variance_notes(slice(at, at + 1)),
        ]

    def factor(self, at: int, case: Case, place: int) -> LikelihoodFactor:
        entry, key = case.entry(int(self.feature_indices[at])), f"{self.feature_indices[at]}/{place}"
        value = make_unpadded_result(
            f"value{self.feature_indices[at]}", (variable("x"),), Either(Known(entry), entry, Number(0))
        )
        mean = make_result(f"mean{key}", (variable("μ"),), self.means[place, at])
        deviation = make_result(f"deviation{key}", (variable("σ"),), self.standard_deviations[place, at])
        exponent = Difference(
            None, Ratio(Square(Difference(value, mean)), Product(Number(2), Square(deviation)))
        )
        width = Product(_ROOT_OF_TWO_PI, deviation)
        name = entry.column
        if not case.for_spreadsheet:
            feature = self.data.schema.features[self.feature_indices[at]]
            name += f" = {feature.format_value(value.value)}"
        symbol = (variable("p"), *conditional_probability_symbol(name, self.data.schema.classes[place])[1:])
        density = make_result(
            f"factor{key}",
            symbol,
            Either(Known(entry), Product(Ratio(Number(1), width), Exp(exponent)), Number(1)),
        )
        log = Result(
            f"ln factor{key}",
            (),
            Either(Known(entry), Difference(exponent, Log(width, natural=True)), Number(0)),
        )
        return LikelihoodFactor(name, density, log, is_skipped=math.isnan(entry.value))
