"""A prior times a factor for each input: how a Bayes classifier scores a case, and the working of it."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Annotated

import numpy as np

from engine.arrays import FloatArray
from engine.messages import Message, message, quote_names
from engine.models.bayes.settings import NaiveBayesSettings, TanSettings
from engine.models.common.case import PROBABILITY_HEADING, Case, formula_blocks
from engine.models.common.lessons import build_class_choice
from engine.models.common.scoring_model import ScoringModel, StepBuilders
from engine.models.common.step_parts import (
    COLUMN_HEADING,
    MAX_FORMULAS,
    lazy_grid,
    make_result,
    make_unpadded_result,
    prior_blocks,
    prior_results,
)
from engine.saved_arrays import Saved
from engine.working.expr import (
    LOG_ZERO,
    Difference,
    Either,
    Expr,
    Indicator,
    Largest,
    Log,
    Number,
    Power,
    Product,
    Ratio,
    Reduction,
    Result,
    Sum,
    Vector,
)
from engine.working.notation import MathLine, TextRun, function_call, operator, text_run, variable
from engine.working.question import FillInTable, NumberBlank, Question, to_question_parts, without_sentences
from engine.working.step import Formula, SettingsButton, Step, StepBlock, StepTable

USE_LAPLACE_SMOOTHING = SettingsButton(message("Use Laplace smoothing"), {"alpha": 1})
_LOGARITHM = message("Logarithm")


@dataclass(frozen=True)
class LikelihoodFactor:
    """What one input of a case says for one class."""

    name: str
    likelihood: Result  # a probability or a density
    log_likelihood: Result  # 0 where the factor is skipped, or is 0
    is_zero: Expr | None = None  # None if it never can be
    exponent: Result | None = None  # how often it counts, if not once
    is_skipped: bool = False

    @classmethod
    def from_probability(
        cls, name: str, chance: Result, can_be_zero: bool, is_skipped: bool
    ) -> "LikelihoodFactor":
        is_zero = Indicator(chance, "=", Number(0))
        log = Result(f"ln {chance.key}", (), Either(is_zero, Number(0), Log(chance, natural=True)))
        return cls(name, chance, log, is_zero if can_be_zero else None, is_skipped=is_skipped)

    @property
    def rules_out_class(self) -> bool:
        return not self.likelihood.value and self.is_zero is not None and not self.is_skipped


def conditional_probability_symbol(subject: str, *conditions: str) -> MathLine:
    return function_call("P", text_run(subject), operator("|"), text_run(", ".join(conditions)))


def smoothed_probability_expr(top: Result, size: Result, alpha: float, values: int) -> Expr:
    if not alpha:
        return Either(Indicator(size, ">", Number(0)), Ratio(top, size), Ratio(Number(1), Number(values)))
    added = make_unpadded_result(f"alpha {alpha}", (variable("α"),), alpha)
    return Ratio(
        Sum((top, added)),
        Sum((size, Product(added, make_unpadded_result(f"values {values}", (variable("v"),), values)))),
    )


def smoothed_probabilities(counts: FloatArray, alpha: float) -> FloatArray:
    """What `smoothed` gives, for values × anything."""
    counts = counts + alpha
    counts = counts + (counts.sum(axis=0) == 0)
    return counts / counts.sum(axis=0)


def log_or_zero(chances: FloatArray) -> FloatArray:
    return np.log(np.where(chances > 0, chances, 1))


@dataclass(frozen=True, eq=False, repr=False)
class BayesModel(ScoringModel):
    settings: NaiveBayesSettings | TanSettings
    priors: Annotated[FloatArray, Saved("priors")]

    @abstractmethod
    def add_log_likelihoods(self, x: FloatArray, logs: FloatArray, zeros: FloatArray) -> None:
        """Adds to each class × case the logarithms of its factors, and the number of those that are 0."""

    @abstractmethod
    def factors(self, case: Case, place: int) -> list[LikelihoodFactor]: ...

    def scores(self, x: FloatArray) -> FloatArray:
        logs = np.repeat(np.log(self.priors)[:, None], x.shape[1], axis=1)
        self.add_log_likelihoods(x, logs, zeros := np.zeros_like(logs))
        return np.where(zeros > zeros.min(axis=0), LOG_ZERO, logs) if zeros.any() else logs

    def priors_step(self, *preface: StepBlock) -> Step:
        return Step(
            message("The priors"), (*preface, *prior_blocks(self.data, self.settings.priors, self.priors))
        )

    def prediction_steps(self, case: Case) -> StepBuilders:
        products = [_JointProbability(self, case, place) for place in range(len(self.classes))]
        return [*(product.step for product in products), partial(self._answer_step, case, products)]

    def prediction_questions(self, case: Case) -> Iterator[Question]:
        products = [_JointProbability(self, case, place) for place in range(len(self.classes))]
        yield from (product.question() for product in products)
        step = self._answer_step(case, products)
        sums = [block for block in step.blocks if isinstance(block, Formula)]
        hint = message("A class’s posterior probability is its share of the products.")
        choice = build_class_choice(step, message("The class with the greatest probability wins."))
        yield Question(
            message("The decision"),
            [*to_question_parts(sums or without_sentences(step.blocks), hint), choice],
            step,
        )

    def _answer_step(self, case: Case, products: Sequence["_JointProbability"]) -> Step:
        blocks: list[StepBlock] = []
        scores = [product.log_product for product in products]
        if any(product.zero_factor_count for product in products):
            zeros = [product.zero_factor_count or Number(0) for product in products]
            fewest = make_unpadded_result(
                "fewest zeros", (), Difference(None, Largest(tuple(Difference(None, each) for each in zeros)))
            )
            scores = [
                Result(f"score{place}", (), Either(Indicator(own, ">", fewest), Number(LOG_ZERO), log))
                for place, (own, log) in enumerate(zip(zeros, scores, strict=True))
            ]
            if fewest.value or case.for_spreadsheet:
                blocks.append(
                    message(
                        "If every class has a factor of 0, those with the fewest are "
                        "compared by their other factors."
                    )
                )
        whole = [product.product for product in products if product.product]
        if (
            not case.for_spreadsheet
            and len(whole) == len(products)
            and sum(each.value for each in whole) > 1e-200
        ):
            total = make_result("total", (TextRun("Σ"),), Sum(tuple(whole)))
            shares = [
                Result(
                    f"probability{place}",
                    function_call("P", text_run(name), operator("|"), variable("x")),
                    Ratio(each, total),
                )
                for place, (name, each) in enumerate(zip(self.classes, whole, strict=True))
            ]
            blocks += [
                message("A class’s posterior probability is its share of the products."),
                Formula(total, with_symbols=False),
                *(Formula(share, with_symbols=False) for share in shares[:MAX_FORMULAS]),
                case.class_table(scores, (message("Product"), whole), (PROBABILITY_HEADING, shares)),
            ]
        else:
            ending, shares = case.softmax_blocks(scores, _LOGARITHM)
            blocks += ending
        return case.classification_step(blocks, scores, shares, self.overlays())


@dataclass(frozen=True, eq=False)
class _JointProbability:
    """Of one class."""

    model: BayesModel
    case: Case
    class_index: int

    @cached_property
    def _factors(self) -> list[LikelihoodFactor]:
        factors = self.model.factors(self.case, self.class_index)
        return [factor for factor in factors if self.case.for_spreadsheet or not factor.is_skipped]

    @cached_property
    def _prior(self) -> Result:
        return prior_results(self.model.data, self.model.settings.priors, self.model.priors)[self.class_index]

    @property
    def _symbol(self) -> MathLine:
        return function_call(
            "P", text_run(self.model.classes[self.class_index]), TextRun(", "), variable("x")
        )

    @cached_property
    def product(self) -> Result | None:
        """The product itself, if it is short enough to be written out."""
        if len(self._factors) > MAX_FORMULAS or (
            self.case.for_spreadsheet and any(f.exponent for f in self._factors)
        ):
            return None
        parts = (
            Power(f.likelihood, f.exponent.value) if f.exponent and f.exponent.value != 1 else f.likelihood
            for f in self._factors
        )
        return make_result(f"product{self.class_index}", self._symbol, reduce(Product, parts, self._prior))  # type: ignore[arg-type]

    @cached_property
    def log_product(self) -> Result:
        logs = Vector.from_results(
            f"logs{self.class_index}",
            (TextRun("ln "), variable("p", "i")),
            [f.log_likelihood for f in self._factors],
        )
        total = Sum((Log(self._prior, natural=True), *[Reduction(logs)] * bool(self._factors)))
        return Result(f"log{self.class_index}", (TextRun("ln "), *self._symbol), total)

    @cached_property
    def zero_factor_count(self) -> Result | None:
        flags = [
            make_unpadded_result(f"zero {f.likelihood.key}", (), f.is_zero)
            for f in self._factors
            if f.is_zero
        ]
        return (
            make_unpadded_result(
                f"zeros{self.class_index}",
                (),
                Reduction(Vector.from_results(f"zero flags{self.class_index}", (), flags)),
            )
            if flags
            else None
        )

    def step(self) -> Step:
        case, factors, name = self.case, self._factors, self.model.classes[self.class_index]
        blocks: list[StepBlock] = [*case.unless_spreadsheet(*case.missing_and_unseen_notes())]
        if blocks or case.for_spreadsheet:
            blocks.append(message("A blank or a new value says nothing, so its factor is left out."))
        blocks += [Formula(self._prior, with_symbols=False), *self._factor_blocks()]
        if self.product:
            blocks += [message("The prior times the factors:"), Formula(self.product, with_symbols=False)]
        absent = [] if case.for_spreadsheet else [factor.name for factor in factors if factor.rules_out_class]
        if absent:
            blocks.append(_zero_count(name, absent))
        else:
            blocks += [
                message("The model adds logarithms instead, so that a long product cannot vanish:"),
                Formula(self.log_product, with_symbols=not self.product),
            ]
        return Step(
            message("The product for “{name}”", name=name),
            tuple(blocks),
            overlays=self.model.overlays(),
            buttons=(USE_LAPLACE_SMOOTHING,) * bool(absent),
        )

    def question(self) -> Question:
        step, hint = self.step(), message("Look only at the training rows of this class.")
        factors = [
            NumberBlank(block.result, block.with_symbols, hint)
            if isinstance(block, Formula)
            else FillInTable.from_grid(block, hint=hint)
            for block in self._factor_blocks()
            if isinstance(block, Formula | StepTable)
        ]
        lead = (
            message("The prior times the factors:")
            if self.product
            else message("The sum of their logarithms, and the prior’s:")
        )
        return Question(
            step.title,
            [
                *self.case.missing_and_unseen_notes(),
                *factors,
                lead,
                NumberBlank(self.product or self.log_product),
            ],
            step,
        )

    def _factor_blocks(self) -> list[StepBlock]:
        factors = self._factors
        if len(factors) <= MAX_FORMULAS:
            first_density = next(
                (factor for factor in factors if factor.likelihood.symbol[0] == variable("p")), None
            )
            return [Formula(factor.likelihood, with_symbols=factor is first_density) for factor in factors]
        has_counts = any(factor.exponent for factor in factors)
        grid = lazy_grid(
            [COLUMN_HEADING, message("Factor"), *[message("Times")] * has_counts, _LOGARITHM],
            len(factors),
            lambda at: [
                (f := factors[at]).name,
                f.likelihood,
                *[f.exponent or 1] * has_counts,
                f.log_likelihood,
            ],
        )
        return [*formula_blocks([factors[0].likelihood]), grid]


def _zero_count(name: str, values: list[str]) -> Message:
    return message(
        "A count is 0: no training row of “{name}” has {values}. That makes the whole product 0, "
        "whatever the other inputs say. Smoothing prevents it.",
        name=name,
        values=quote_names(values),
    )
