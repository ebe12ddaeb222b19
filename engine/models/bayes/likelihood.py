"""The smoothing, symbols and factors that all kinds of likelihood share."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
from engine.models.common.step_parts import make_unpadded_result
from engine.working.expr import Either, Expr, Indicator, Log, Number, Product, Ratio, Result, Sum
from engine.working.notation import MathLine, function_call, operator, text_run, variable


@dataclass(frozen=True)
class LikelihoodFactor:
    """The likelihood of one of a case's values given one class, as a term of the working."""

    name: str
    likelihood: Result  # a probability or a density
    log_likelihood: Result  # 0 if the factor is skipped or its likelihood is 0
    is_zero: Expr | None = None  # None if the likelihood can never be 0
    exponent: Result | None = None  # the case's count, for a multinomial feature
    is_skipped: bool = False  # the value is missing or unseen, or its count is 0

    @classmethod
    def from_probability(
        cls, name: str, probability: Result, can_be_zero: bool, is_skipped: bool
    ) -> "LikelihoodFactor":
        is_zero = Indicator(probability, "=", Number(0))
        log_expr = Either(is_zero, Number(0), Log(probability, natural=True))
        log_likelihood = Result(f"ln {probability.key}", (), log_expr)
        return cls(name, probability, log_likelihood, is_zero if can_be_zero else None, is_skipped=is_skipped)

    @property
    def rules_out_class(self) -> bool:
        """Whether this factor makes the class's joint probability 0."""
        return not self.likelihood.value and self.is_zero is not None and not self.is_skipped


def conditional_probability_symbol(event: str, *conditions: str) -> MathLine:
    """Return the symbol P(event | conditions)."""
    return function_call("P", text_run(event), operator("|"), text_run(", ".join(conditions)))


def smoothed_probability_expr(count: Result, total: Result, alpha: float, n_values: int) -> Expr:
    """Return (count + α) / (total + α · n_values), or 1 / n_values if both α and the total are 0."""
    if not alpha:
        uniform = Ratio(Number(1), Number(n_values))
        return Either(Indicator(total, ">", Number(0)), Ratio(count, total), uniform)
    alpha_result = make_unpadded_result(f"alpha {alpha}", (variable("α"),), alpha)
    n_values_result = make_unpadded_result(f"values {n_values}", (variable("v"),), n_values)
    return Ratio(Sum((count, alpha_result)), Sum((total, Product(alpha_result, n_values_result))))


def smoothed_probabilities(counts: FloatArray, alpha: float) -> FloatArray:
    """Add `alpha` to `counts` and normalise along the first axis, as `smoothed_probability_expr` does."""
    counts = counts + alpha
    counts = counts + (counts.sum(axis=0) == 0)  # with no counts at all, the distribution is uniform
    return counts / counts.sum(axis=0)


def log_or_zero(probabilities: FloatArray) -> FloatArray:
    """Return the natural logarithms, with 0 in place of -inf. Callers count the zeros separately."""
    return np.log(np.where(probabilities > 0, probabilities, 1))
