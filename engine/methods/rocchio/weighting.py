"""tf-idf, as arrays and as formulas."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.features.dataset import Dataset
from engine.features.space import NO_LEVEL, Space
from engine.methods.common.angles import length_of, unit_length
from engine.methods.common.sums import count, datum, rows_with_answers, training_size
from engine.methods.rocchio.settings import RocchioSettings
from engine.working.conditions import Condition, Operand, Relation
from engine.working.expr import Either, Expr, Holds, Log, Number, Product, Ratio, Result, Sum, Vector
from engine.working.notation import call, variable, words

_ONE, _ZERO = Number(1), Number(0)


@dataclass(frozen=True, eq=False)
class Weighting:
    data: Dataset
    space: Space
    settings: RocchioSettings
    frequencies: Floats  # how many training rows have each term

    @property
    def idf(self) -> Floats:
        """A term that no training row has weighs nothing."""
        rule, logs = self.settings.idf, np.log(len(self.data) / self.frequencies.clip(1))
        if rule == "none":
            return np.ones(len(logs))
        base = {"log2(n/df)": np.log(2), "log10(n/df)": np.log(10)}.get(rule, 1)
        return (logs / base + rule.endswith("+1")) * (self.frequencies > 0)

    def weights(self, counts: Floats) -> Floats:
        """Terms × rows."""
        if self.settings.tf != "count":
            counts = (counts > 0) * (1 + np.log(counts.clip(1)) * (self.settings.tf == "log"))
        return counts * self.idf[:, None]

    def vectors(self, counts: Floats) -> Floats:
        return unit_length(self.weights(counts)) if self.settings.unit_length else self.weights(counts)

    def frequency(self, term: int) -> Result:
        feature, level = self.space.feature(term), self.space.level[term]
        relation, value = (Relation.ABOVE, 0.0) if level == NO_LEVEL else (Relation.IS, feature.text(level))
        has_it = Condition(feature.name, relation, Operand(feature.name, value))
        found = count(f"df{term}", self.frequencies[term], *rows_with_answers(self.data), has_it)
        return Result(found.key, (words("df"),), found.expr, is_count=True)

    def idf_of(self, term: int) -> Result:
        rule, frequency = self.settings.idf, self.frequency(term)
        log: Expr = Log(Ratio(training_size(self.data), frequency), natural=rule != "log2(n/df)")
        if rule == "log10(n/df)":
            log = Ratio(log, Log(Number(10), natural=True))
        log = Either(Holds(frequency, ">", _ZERO), Sum((log, _ONE)) if rule.endswith("+1") else log, _ZERO)
        return Result(
            f"idf{term}", call("idf", words(self.space.name(term))), _ONE if rule == "none" else log
        )

    def weight_vector(self, key: str, counts: Vector) -> Vector:
        def weight(term: int) -> Result:
            tf: Expr = counts.element(term)
            if self.settings.tf != "count":
                damped = Either(Holds(tf, ">", _ONE), Sum((_ONE, Log(tf, natural=True))), _ONE)
                tf = Either(Holds(tf, ">", _ZERO), damped if self.settings.tf == "log" else _ONE, _ZERO)
            product = Product(datum(f"tf {key}/{term}", (words("tf"),), tf), self.idf_of(term))
            return Result(f"weight {key}/{term}", call("w", words(self.space.name(term))), product)

        return Vector(
            f"weights {key}", (variable("w", "i"),), self.weights(counts.values[:, None])[:, 0], weight
        )

    def vector(self, key: str, letter: str, counts: Vector) -> Vector:
        """With unit length, if that is set."""
        weights = self.weight_vector(key, counts)
        length = length_of(weights)

        def element(term: int) -> Result:
            if not self.settings.unit_length:
                return weights.element(term)
            return Result(
                f"unit {key}/{term}",
                call(letter, words(self.space.name(term))),
                Ratio(weights.element(term), length),
            )

        return Vector(
            f"vector {key}", (variable(letter, "i"),), self.vectors(counts.values[:, None])[:, 0], element
        )
