"""The steps that show how the training rows, and then a case, are encoded, imputed and scaled."""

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
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.dataset_notes import vocabulary_note
from engine.preprocessing.preprocessor import NO_CATEGORY, Preprocessor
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
# For each kind of scaling, its explanation and the headings that it adds to the table.
_SCALING_TEXTS = {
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


def category_limit_notes(preprocessor: Preprocessor) -> list[Message]:
    """Return a note for each feature that has categories which the model cannot tell apart."""
    sizes = np.bincount(preprocessor.feature_indices, minlength=len(preprocessor.features)).tolist()
    return [
        message(
            "To save time and memory, only the {kept} commonest of the {n} values of “{name}” get a column. "
            "The others count as one value. Naive Bayes and the trees use them all.",
            kept=size,
            n=feature.n_used_categories,
            name=feature.name,
        )
        for feature, size in zip(preprocessor.features, sizes, strict=True)
        if 0 < size < feature.n_used_categories - 1
    ]


@dataclass(frozen=True, eq=False)
class PreprocessingSteps:
    """The working of a fitted preprocessor on the training rows."""

    data: Dataset
    preprocessor: Preprocessor

    def step(self, can_be_scaled: bool = True) -> Step:
        """Return the step. It mentions scaling only if the method `can_be_scaled`."""
        preprocessor = self.preprocessor
        scaling_note, headings = _SCALING_TEXTS[preprocessor.scaling]
        is_any_scaled = preprocessor.is_scaled.any()
        is_constant = np.fmin.reduce(self.data.x, axis=1) == np.fmax.reduce(self.data.x, axis=1)
        has_numbers = any(
            feature.is_numeric and not feature.is_word_count for feature in preprocessor.features
        )
        blocks: list[StepBlock] = [
            message(
                "Each of the {rows} training rows becomes a point with {n} coordinates.",
                rows=len(self.data),
                n=len(preprocessor),
            ),
            *self.preprocessing_notes(),
        ]
        if has_numbers and can_be_scaled:
            blocks.append(scaling_note)
        if is_any_scaled and is_constant.any():
            blocks.append(message("A column that never varies is divided by 1."))
        if is_any_scaled or np.isnan(self.data.x).any():
            blocks.append(
                lazy_grid([COLUMN_HEADING, message("Mean"), *headings], len(preprocessor), self._table_row)
            )
        buttons = (USE_NO_SCALING,) if is_any_scaled else ()
        return Step(message("Preparing the inputs"), tuple(blocks), buttons=buttons)

    def preprocessing_notes(self) -> list[Message]:
        """Return notes on how texts and categories are encoded, and on what is dropped or imputed."""
        preprocessor = self.preprocessor
        features = preprocessor.features
        sizes = np.bincount(preprocessor.feature_indices, minlength=len(features))
        kept = [(feature, size) for feature, size in zip(features, sizes, strict=True) if size]
        categories = [(feature, size) for feature, size in kept if not feature.is_numeric]
        names_and_notes = [
            (
                [feature.name for feature, _size in categories],
                message("Each value of a category becomes a column of 1 and 0: {names}."),
            ),
            (
                [feature.name for feature, size in categories if size == feature.n_used_categories - 1],
                message("The first value gets no column, since it follows from the others: {names}."),
            ),
            (
                [feature.name for feature, size in zip(features, sizes, strict=True) if not size],
                message("These never vary, and are left out: {names}."),
            ),
        ]
        changes = [
            Message(note.template, {"names": quote_names(names)}) for names, note in names_and_notes if names
        ]
        changes += category_limit_notes(preprocessor)
        if n_missing := int(np.isnan(self.data.x).sum()):
            filled = counted(
                "One blank is filled with its column’s mean.",
                "{n} blanks are filled with their columns’ means.",
                n_missing,
            )
            changes.append(filled if preprocessor.fill_values.any() else message("A blank counts as 0."))
        return [*map(vocabulary_note, self.data.schema.text_inputs), *changes]

    def coordinate_expr(self, dimension: int) -> Expr:
        """Return one preprocessed coordinate of a training row, for use inside a `RowSum`."""
        name = self.preprocessor.source_feature(dimension).name
        is_missing = InRow(Condition(name, Relation.MISSING))
        filled = Sum((self._raw_value(dimension), Product(is_missing, self._mean(dimension))))
        if not self.preprocessor.is_scaled[dimension]:
            return filled
        centre, spread = self._centre_and_spread(dimension)
        return Ratio(Difference(filled, centre), spread)

    def _table_row(self, dimension: int) -> list[StepCell]:
        preprocessor = self.preprocessor
        n_extra_columns = len(_SCALING_TEXTS[preprocessor.scaling][1])
        scale: list[StepCell] = (
            [*self._centre_and_spread(dimension)] if preprocessor.is_scaled[dimension] else ["", ""]
        )
        return [preprocessor.dimension_name(dimension), self._mean(dimension), *scale[2 - n_extra_columns :]]

    def _raw_value(self, dimension: int) -> InRow:
        """Return a training row's raw value in one dimension: a number, or 1 or 0 for a category."""
        feature = self.preprocessor.source_feature(dimension)
        code = self.preprocessor.category_codes[dimension]
        if code == NO_CATEGORY:
            return InRow(feature.name)
        return InRow(Condition(feature.name, Relation.IS, Operand(feature.name, feature.format_value(code))))

    def _mean_over_known(self, key: str, dimension: int, mean: float, term: Expr) -> Expr:
        """Return the formula for the mean of `term` over the rows where the feature is known.

        `mean` is the value of that formula, which the caller has already.
        """
        feature_index = self.preprocessor.feature_indices[dimension]
        known = (
            *labelled_row_conditions(self.data),
            Condition(self.preprocessor.features[feature_index].name, Relation.NOT_MISSING),
        )
        size = make_count(
            f"known{feature_index}", np.count_nonzero(~np.isnan(self.data.x[feature_index])), *known
        )
        return Ratio(make_result(f"{key}{dimension}", (), RowSum(mean * size.value, known, term)), size)

    def _mean(self, dimension: int) -> Result:
        fill_value = self.preprocessor.fill_values[dimension]
        mean = self._mean_over_known("sum", dimension, fill_value, self._raw_value(dimension))
        symbol = function_call("μ", text_run(self.preprocessor.dimension_name(dimension)))
        return make_result(f"fill{dimension}", symbol, mean)

    def _centre_and_spread(self, dimension: int) -> tuple[Result, Result]:
        """Return what is subtracted from one dimension, and what it is then divided by."""
        preprocessor = self.preprocessor
        mean = self._mean(dimension)
        values = self.data.x[preprocessor.feature_indices[dimension]]
        if preprocessor.scaling == "range" or np.nanmin(values) == np.nanmax(values):
            centre = make_unpadded_result(f"centre{dimension}", (), preprocessor.centre[dimension])
            spread = make_unpadded_result(f"spread{dimension}", (), preprocessor.scale[dimension])
            return centre, spread
        square = Square(Difference(self._raw_value(dimension), mean))
        variance = self._mean_over_known("squares", dimension, preprocessor.scale[dimension] ** 2, square)
        symbol = function_call("σ", text_run(preprocessor.dimension_name(dimension)))
        return mean, make_result(f"spread{dimension}", symbol, Root(variance))


@dataclass(frozen=True, eq=False)
class PreprocessedCase:
    """A case as a point in the preprocessor's output space."""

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
        """The dimensions that tables list, at least one. Words that the case lacks are left out."""
        shown = [
            dimension
            for dimension, value in enumerate(self.values)
            if value
            or self.case.for_spreadsheet
            or not self.preprocessor.source_feature(dimension).is_word_count
        ]
        return shown or [0]

    def reference_vector(self, key: str, letter: str, values: FloatArray) -> Vector:
        """Return a training row or a centre as a vector to compare the case with."""
        return Vector(key, (variable(letter, "i"),), values, is_data=not self.preprocessor.is_scaled.any())

    def distance_result(self, key: str, symbol: MathLine, expr: Expr) -> Result:
        """Return a distance. Without scaling it may be of any size, so it then keeps significant digits."""
        return Result(key, symbol, expr, keeps_significant_digits=not self.preprocessor.is_scaled.any())

    def step(self) -> Step:
        """Return the step that fills in the case's missing values and scales it."""
        preprocessor = self.preprocessor
        case = self.case
        scaled = np.flatnonzero(preprocessor.is_scaled).tolist()

        def table_row(index: int) -> list[StepCell]:
            dimension = self.shown_dimensions[index]
            cells: list[StepCell] = [preprocessor.dimension_name(dimension), self._imputed_value(dimension)]
            if scaled:
                cells.append(self._coordinate(dimension))
            return cells

        notes = case.missing_and_unseen_notes()
        blocks: list[StepBlock] = [
            message("The case becomes a point, just as the training rows did."),
            *case.unless_spreadsheet(*notes),
        ]
        if case.for_spreadsheet or notes:
            if preprocessor.fill_values.any():
                blocks.append(message("A blank or a new value gets the mean of the training rows."))
            else:
                blocks.append(message("A blank or a new value counts as 0."))
        headings = [COLUMN_HEADING, message("Value")]
        if scaled:
            headings.append(message("Scaled"))
            blocks.append(Formula(self._coordinate(scaled[0])))
        blocks.append(lazy_grid(headings, len(self.shown_dimensions), table_row))
        return Step(message("The case"), tuple(blocks))

    def _imputed_value(self, dimension: int) -> Result:
        entry = self.case.entry(int(self.preprocessor.feature_indices[dimension]))
        code = int(self.preprocessor.category_codes[dimension])
        value: Expr = entry if code == NO_CATEGORY else Indicator(entry, "=", Number(code + 1))
        fill = Number(float(self.preprocessor.fill_values[dimension]))
        if unused_codes := self.preprocessor.source_feature(dimension).unused_codes:
            is_unused = Sum(tuple(Indicator(entry, "=", Number(unused + 1)) for unused in unused_codes))
            value = Either(Difference(Number(1), is_unused), value, fill)
        filled = Either(Known(entry), value, fill)
        return make_unpadded_result(f"value{dimension}", (variable("x"),), filled)

    def _coordinate(self, dimension: int) -> Result:
        preprocessor = self.preprocessor
        filled = self._imputed_value(dimension)
        if not preprocessor.is_scaled[dimension]:
            return filled
        centre_letter, spread_letter = ("μ", "σ") if preprocessor.scaling == "standard" else ("a", "r")
        centre = make_result(f"centre{dimension}", (variable(centre_letter),), preprocessor.centre[dimension])
        spread = make_result(f"spread{dimension}", (variable(spread_letter),), preprocessor.scale[dimension])
        scaled = Ratio(Difference(filled, centre), spread)
        return Result(f"scaled{dimension}", (text_run(preprocessor.dimension_name(dimension)),), scaled)
