"""tf-idf, as arrays and as formulas."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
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

_ONE, _ZERO = Number(1), Number(0)


@dataclass(frozen=True, eq=False)
class TfidfWeighting:
    data: Dataset
    preprocessor: Preprocessor
    settings: RocchioSettings
    document_frequencies: FloatArray  # how many training rows have each term

    @property
    def idf(self) -> FloatArray:
        """A term that no training row has weighs nothing."""
        rule, logs = self.settings.idf, np.log(len(self.data) / self.document_frequencies.clip(1))
        if rule == "none":
            return np.ones(len(logs))
        base = {"log2(n/df)": np.log(2), "log10(n/df)": np.log(10)}.get(rule, 1)
        return (logs / base + rule.endswith("+1")) * (self.document_frequencies > 0)

    def weights(self, counts: FloatArray) -> FloatArray:
        """Terms × rows."""
        if self.settings.tf != "count":
            counts = (counts > 0) * (1 + np.log(counts.clip(1)) * (self.settings.tf == "log"))
        return counts * self.idf[:, None]

    def transform(self, counts: FloatArray) -> FloatArray:
        return normalise_columns(self.weights(counts)) if self.settings.unit_length else self.weights(counts)

    def document_frequency_result(self, term: int) -> Result:
        feature, level = self.preprocessor.source_feature(term), self.preprocessor.category_codes[term]
        relation, value = (
            (Relation.ABOVE, 0.0) if level == NO_CATEGORY else (Relation.IS, feature.format_value(level))
        )
        has_it = Condition(feature.name, relation, Operand(feature.name, value))
        found = make_count(
            f"df{term}", self.document_frequencies[term], *labelled_row_conditions(self.data), has_it
        )
        return Result(found.key, (text_run("df"),), found.expr, is_count=True)

    def idf_result(self, term: int) -> Result:
        rule, frequency = self.settings.idf, self.document_frequency_result(term)
        log: Expr = Log(Ratio(training_size(self.data), frequency), natural=rule != "log2(n/df)")
        if rule == "log10(n/df)":
            log = Ratio(log, Log(Number(10), natural=True))
        log = Either(
            Indicator(frequency, ">", _ZERO), Sum((log, _ONE)) if rule.endswith("+1") else log, _ZERO
        )
        return Result(
            f"idf{term}",
            function_call("idf", text_run(self.preprocessor.dimension_name(term))),
            _ONE if rule == "none" else log,
        )

    def weight_vector(self, key: str, counts: Vector) -> Vector:
        def weight(term: int) -> Result:
            tf: Expr = counts.element(term)
            if self.settings.tf != "count":
                damped = Either(Indicator(tf, ">", _ONE), Sum((_ONE, Log(tf, natural=True))), _ONE)
                tf = Either(Indicator(tf, ">", _ZERO), damped if self.settings.tf == "log" else _ONE, _ZERO)
            product = Product(
                make_unpadded_result(f"tf {key}/{term}", (text_run("tf"),), tf), self.idf_result(term)
            )
            return Result(
                f"weight {key}/{term}",
                function_call("w", text_run(self.preprocessor.dimension_name(term))),
                product,
            )

        return Vector(
            f"weights {key}", (variable("w", "i"),), self.weights(counts.values[:, None])[:, 0], weight
        )

    def document_vector(self, key: str, letter: str, counts: Vector) -> Vector:
        """With unit length, if that is set."""
        weights = self.weight_vector(key, counts)
        length = vector_norm(weights)

        def element(term: int) -> Result:
            if not self.settings.unit_length:
                return weights.element(term)
            return Result(
                f"unit {key}/{term}",
                function_call(letter, text_run(self.preprocessor.dimension_name(term))),
                Ratio(weights.element(term), length),
            )

        return Vector(
            f"vector {key}", (variable(letter, "i"),), self.transform(counts.values[:, None])[:, 0], element
        )
