"""The working of how the training rows, and then a case, become points."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import FloatArray
from engine.messages import Message, counted, message, quote_names
from engine.models.common.case import Case
from engine.models.common.step_parts import (
    COLUMN_HEADING,
    labelled_row_conditions,
    lazy_grid,
    make_count,
    make_result,
    make_unpadded_result,
)
from engine.preprocessing.dataset import Dataset, vocabulary_note
from engine.preprocessing.preprocessor import MAX_ONE_HOT_CATEGORIES, NO_CATEGORY, Preprocessor
from engine.working.conditions import Condition, Operand, Relation
from engine.working.expr import (
    Difference,
    Either,
    Expr,
    Indicator,
    InRow,
    Known,
    Number,
    Product,
    Ratio,
    Result,
    Root,
    RowSum,
    Square,
    Sum,
    Vector,
)
from engine.working.notation import MathLine, function_call, text_run, variable
from engine.working.step import Formula, SettingsButton, Step, StepBlock, StepCell

USE_NO_SCALING = SettingsButton(message("Use the numbers unscaled"), {"scaling": "none"})
_SCALES = {
    "standard": (
        message(
            "Numbers are standardised: less their mean, over their standard deviation (which divides by n)."
        ),
        [message("Deviation")],
    ),
    "range": (
        message("Numbers are scaled to run from 0 to 1: less their least, over their range."),
        [message("Least"), message("Most − least")],
    ),
    "none": (message("Numbers are used as they are, with no scaling."), []),
}


@dataclass(frozen=True, eq=False)
class PreprocessingSteps:
    data: Dataset
    preprocessor: Preprocessor

    def step(self, can_be_scaled: bool = True) -> Step:
        space = self.preprocessor
        scale, headings = _SCALES[space.scaling]
        needs_a_table = space.is_scaled.any() or np.isnan(self.data.x).any()
        grid = lazy_grid([COLUMN_HEADING, message("Mean"), *headings], len(space), self._line)
        is_constant = np.fmin.reduce(self.data.x, axis=1) == np.fmax.reduce(self.data.x, axis=1)
        has_numbers = any(feature.is_numeric and not feature.is_word_count for feature in space.features)
        blocks: list[StepBlock] = [
            message(
                "Each of the {rows} training rows becomes a point with {n} coordinates.",
                rows=len(self.data),
                n=len(space),
            ),
            *self.preprocessing_notes(),
            *[scale] * (has_numbers and can_be_scaled),
            *[message("A column that never varies is divided by 1.")]
            * bool(space.is_scaled.any() and is_constant.any()),
            *[grid] * bool(needs_a_table),
        ]
        return Step(
            message("Preparing the inputs"),
            tuple(blocks),
            buttons=(USE_NO_SCALING,) * bool(space.is_scaled.any()),
        )

    def preprocessing_notes(self) -> list[Message]:
        space, features = self.preprocessor, self.preprocessor.features
        sizes = np.bincount(space.feature_indices, minlength=len(features))
        kept = [(feature, size) for feature, size in zip(features, sizes, strict=True) if size]
        categories = [(feature, size) for feature, size in kept if not feature.is_numeric]
        said = [
            (
                [feature.name for feature, _size in categories],
                message("Each value of a category becomes a column of 1 and 0: {names}."),
            ),
            (
                [f.name for f, size in categories if size < len(f.categories) <= MAX_ONE_HOT_CATEGORIES],
                message("The first value gets no column, since it follows from the others: {names}."),
            ),
            (
                [f.name for f, _size in categories if len(f.categories) > MAX_ONE_HOT_CATEGORIES],
                message("Only the {most} commonest values get a column: {names}."),
            ),
            (
                [feature.name for feature, size in zip(features, sizes, strict=True) if not size],
                message("These never vary, and are left out: {names}."),
            ),
        ]
        changes = [
            Message(text.template, {"names": quote_names(names), "most": MAX_ONE_HOT_CATEGORIES})
            for names, text in said
            if names
        ]
        if gaps := int(np.isnan(self.data.x).sum()):
            filled = counted(
                "One blank is filled with its column’s mean.",
                "{n} blanks are filled with their columns’ means.",
                gaps,
            )
            changes.append(filled if space.fill_values.any() else message("A blank counts as 0."))
        return [*map(vocabulary_note, self.data.schema.text_inputs), *changes]

    def coordinate_expr(self, dimension: int) -> Expr:
        """Of a training row, inside a `RowSum`."""
        name = self.preprocessor.source_feature(dimension).name
        filled = Sum(
            (
                self._in_row(dimension),
                Product(InRow(Condition(name, Relation.MISSING)), self._mean(dimension)),
            )
        )
        if not self.preprocessor.is_scaled[dimension]:
            return filled
        centre, spread = self._scale(dimension)
        return Ratio(Difference(filled, centre), spread)

    def _line(self, dimension: int) -> list[StepCell]:
        space = self.preprocessor
        extra = len(_SCALES[space.scaling][1])
        scale: list[StepCell] = [*self._scale(dimension)] if space.is_scaled[dimension] else ["", ""]
        return [space.dimension_name(dimension), self._mean(dimension), *scale[2 - extra :]]

    def _in_row(self, dimension: int) -> InRow:
        feature, level = (
            self.preprocessor.source_feature(dimension),
            self.preprocessor.category_codes[dimension],
        )
        if level == NO_CATEGORY:
            return InRow(feature.name)
        return InRow(Condition(feature.name, Relation.IS, Operand(feature.name, feature.format_value(level))))

    def _over_known(self, key: str, dimension: int, mean: float, term: Expr) -> Expr:
        place = self.preprocessor.feature_indices[dimension]
        known = (
            *labelled_row_conditions(self.data),
            Condition(self.preprocessor.features[place].name, Relation.NOT_MISSING),
        )
        size = make_count(f"known{place}", np.count_nonzero(~np.isnan(self.data.x[place])), *known)
        return Ratio(make_result(f"{key}{dimension}", (), RowSum(mean * size.value, known, term)), size)

    def _mean(self, dimension: int) -> Result:
        mean = self._over_known(
            "sum", dimension, self.preprocessor.fill_values[dimension], self._in_row(dimension)
        )
        return make_result(
            f"fill{dimension}",
            function_call("μ", text_run(self.preprocessor.dimension_name(dimension))),
            mean,
        )

    def _scale(self, dimension: int) -> tuple[Result, Result]:
        space, mean = self.preprocessor, self._mean(dimension)
        values = self.data.x[space.feature_indices[dimension]]
        if space.scaling == "range" or np.nanmin(values) == np.nanmax(values):
            return make_unpadded_result(
                f"centre{dimension}", (), space.centre[dimension]
            ), make_unpadded_result(f"spread{dimension}", (), space.scale[dimension])
        square = Square(Difference(self._in_row(dimension), mean))
        variance = self._over_known("squares", dimension, space.scale[dimension] ** 2, square)
        return mean, make_result(
            f"spread{dimension}",
            function_call("σ", text_run(space.dimension_name(dimension))),
            Root(variance),
        )


@dataclass(frozen=True, eq=False)
class PreprocessedCase:
    """A case in a space."""

    case: Case
    preprocessor: Preprocessor

    @cached_property
    def values(self) -> FloatArray:
        return self.preprocessor.transform(self.case.x[:, None])[:, 0]

    @cached_property
    def vector(self) -> Vector:
        return Vector("case", (variable("x", "i"),), self.values, self._coordinate)

    @cached_property
    def shown_dimensions(self) -> list[int]:
        """Those worth a line in a table: of a text, only the words that it has."""
        return [
            place
            for place, value in enumerate(self.values)
            if value or self.case.for_spreadsheet or not self.preprocessor.source_feature(place).is_word_count
        ] or [0]

    def reference_vector(self, key: str, letter: str, values: FloatArray) -> Vector:
        """A training row or a centre."""
        return Vector(key, (variable(letter, "i"),), values, is_data=not self.preprocessor.is_scaled.any())

    def distance_result(self, key: str, symbol: MathLine, expr: Expr) -> Result:
        """Unscaled, a distance may be of any size."""
        return Result(key, symbol, expr, keeps_significant_digits=not self.preprocessor.is_scaled.any())

    def step(self) -> Step:
        space, case, shown = self.preprocessor, self.case, self.shown_dimensions
        scaled = np.flatnonzero(space.is_scaled).tolist()
        headings = [COLUMN_HEADING, message("Value"), *[message("Scaled")] * bool(scaled)]

        def line(at: int) -> list[StepCell]:
            scaled_value = [self._coordinate(shown[at])] * bool(scaled)
            return [space.dimension_name(shown[at]), self._filled(shown[at]), *scaled_value]

        gaps = (
            message("A blank or a new value gets the mean of the training rows.")
            if space.fill_values.any()
            else message("A blank or a new value counts as 0.")
        )
        blocks = [
            message("The case becomes a point, just as the training rows did."),
            *case.unless_spreadsheet(*case.missing_and_unseen_notes()),
            *[gaps] * bool(case.for_spreadsheet or case.missing_and_unseen_notes()),
            *(Formula(self._coordinate(place)) for place in scaled[:1]),
            lazy_grid(headings, len(shown), line),
        ]
        return Step(message("The case"), tuple(blocks))

    def _filled(self, dimension: int) -> Result:
        entry, level = (
            self.case.entry(int(self.preprocessor.feature_indices[dimension])),
            int(self.preprocessor.category_codes[dimension]),
        )
        value = entry if level == NO_CATEGORY else Indicator(entry, "=", Number(level + 1))
        filled = Either(Known(entry), value, Number(float(self.preprocessor.fill_values[dimension])))
        return make_unpadded_result(f"value{dimension}", (variable("x"),), filled)

    def _coordinate(self, dimension: int) -> Result:
        space, filled = self.preprocessor, self._filled(dimension)
        if not space.is_scaled[dimension]:
            return filled
        centre, spread = ("μ", "σ") if space.scaling == "standard" else ("a", "r")
        apart = Difference(
            filled, make_result(f"centre{dimension}", (variable(centre),), space.centre[dimension])
        )
        scaled = Ratio(apart, make_result(f"spread{dimension}", (variable(spread),), space.scale[dimension]))
        return Result(f"scaled{dimension}", (text_run(space.dimension_name(dimension)),), scaled)
