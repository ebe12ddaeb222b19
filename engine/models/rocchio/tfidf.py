"""The tf-idf weighting of term counts, as arrays and as formulas."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
from engine.messages import message
from engine.models.common.cosine import normalise_columns, vector_norm
from engine.models.common.step_parts import (
    labelled_row_conditions,
    make_count,
    make_unpadded_result,
    training_size,
)
from engine.models.rocchio.settings import RocchioSettings
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.preprocessor import NO_CATEGORY, Preprocessor
from engine.working.conditions import Condition, Operand, Relation
from engine.working.expr import Either, Expr, Indicator, Log, Number, Product, Ratio, Result, Sum, Vector
from engine.working.notation import function_call, text_run, variable

TERM_HEADING = message("Term")
_ZERO = Number(0)
_ONE = Number(1)


@dataclass(frozen=True, eq=False)
class TfidfWeighting:
    """Turns term counts into tf-idf vectors. A `term` is an index into the preprocessor's dimensions."""

    data: Dataset
    preprocessor: Preprocessor
    settings: RocchioSettings
    document_frequencies: FloatArray  # how many training rows have each term

    @property
    def idf(self) -> FloatArray:
        """Return each term's inverse document frequency, which is 0 if no training row has the term.

        With the rule "none", it is 1 for every term.
        """
        rule = self.settings.idf
        if rule == "none":
            return np.ones(len(self.document_frequencies))
        idf = np.log(len(self.data) / self.document_frequencies.clip(1))
        if rule == "log2(n/df)":
            idf /= np.log(2)
        elif rule == "log10(n/df)":
            idf /= np.log(10)
        elif rule == "ln(n/df)+1":
            idf += 1
        return np.where(self.document_frequencies > 0, idf, 0)

    def weights(self, counts: FloatArray) -> FloatArray:
        """Return tf × idf for `counts`. Both are terms × rows."""
        if self.settings.tf == "count":
            tf = counts
        elif self.settings.tf == "log":
            tf = (counts > 0) * (1 + np.log(counts.clip(1)))
        else:
            tf = (counts > 0).astype(np.float64)
        return tf * self.idf[:, None]

    def transform(self, counts: FloatArray) -> FloatArray:
        """Return `weights`, with each document scaled to unit length if the settings ask for it."""
        weights = self.weights(counts)
        return normalise_columns(weights) if self.settings.unit_length else weights

    def document_frequency_result(self, term: int) -> Result:
        """Return the number of training rows that have a term, as a count that a spreadsheet can redo."""
        feature = self.preprocessor.source_feature(term)
        category_code = self.preprocessor.category_codes[term]
        if category_code == NO_CATEGORY:
            has_term = Condition(feature.name, Relation.ABOVE, Operand(feature.name, 0.0))
        else:
            category = feature.format_value(category_code)
            has_term = Condition(feature.name, Relation.IS, Operand(feature.name, category))
        count = make_count(
            f"df{term}", self.document_frequencies[term], *labelled_row_conditions(self.data), has_term
        )
        return Result(count.key, (text_run("df"),), count.expr, is_count=True)

    def idf_result(self, term: int) -> Result:
        """Return one term's inverse document frequency, as a formula that agrees with `idf`."""
        rule = self.settings.idf
        key = f"idf{term}"
        symbol = function_call("idf", text_run(self.preprocessor.dimension_name(term)))
        if rule == "none":
            return Result(key, symbol, _ONE)
        frequency = self.document_frequency_result(term)
        idf: Expr = Log(Ratio(training_size(self.data), frequency), natural=rule != "log2(n/df)")
        if rule == "log10(n/df)":
            idf = Ratio(idf, Log(Number(10), natural=True))
        elif rule == "ln(n/df)+1":
            idf = Sum((idf, _ONE))
        return Result(key, symbol, Either(Indicator(frequency, ">", _ZERO), idf, _ZERO))

    def _tf_expr(self, count: Expr) -> Expr:
        if self.settings.tf == "count":
            return count
        if_present: Expr = _ONE
        if self.settings.tf == "log":
            if_present = Either(Indicator(count, ">", _ONE), Sum((_ONE, Log(count, natural=True))), _ONE)
        return Either(Indicator(count, ">", _ZERO), if_present, _ZERO)

    def weight_vector(self, key: str, counts: Vector) -> Vector:
        """Return `weights` for one document, with a formula for each term. `key` identifies the document."""

        def weight(term: int) -> Result:
            tf_expr = self._tf_expr(counts.element(term))
            tf = make_unpadded_result(f"tf {key}/{term}", (text_run("tf"),), tf_expr)
            symbol = function_call("w", text_run(self.preprocessor.dimension_name(term)))
            return Result(f"weight {key}/{term}", symbol, Product(tf, self.idf_result(term)))

        values = self.weights(counts.values[:, None])[:, 0]
        return Vector(f"weights {key}", (variable("w", "i"),), values, weight)

    def document_vector(self, key: str, letter: str, counts: Vector) -> Vector:
        """Return `transform` for one document, with a formula for each term. `letter` is its symbol."""
        weights = self.weight_vector(key, counts)
        norm = vector_norm(weights)

        def element(term: int) -> Result:
            if not self.settings.unit_length:
                return weights.element(term)
            symbol = function_call(letter, text_run(self.preprocessor.dimension_name(term)))
            return Result(f"unit {key}/{term}", symbol, Ratio(weights.element(term), norm))

        values = self.transform(counts.values[:, None])[:, 0]
        return Vector(f"vector {key}", (variable(letter, "i"),), values, element)
