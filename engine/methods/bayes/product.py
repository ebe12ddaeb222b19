"""A prior times a factor for each input: how a Bayes classifier scores a case, and the working of it."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Annotated

import numpy as np

from engine.arrays import Floats
from engine.messages import Message, message, quoted
from engine.methods.bayes.settings import NaiveSettings, TanSettings
from engine.methods.common.case import PROBABILITY, Case, formulas
from engine.methods.common.lessons import class_choice
from engine.methods.common.model import ScoringModel, Steps
from engine.methods.common.sums import (
    COLUMN,
    MOST_FORMULAS,
    datum,
    figure,
    lazy_grid,
    prior_blocks,
    prior_results,
)
from engine.saved_arrays import Saved
from engine.working.expr import (
    RULED_OUT,
    Difference,
    Either,
    Expr,
    Holds,
    Largest,
    Log,
    Number,
    Over,
    Power,
    Product,
    Ratio,
    Result,
    Sum,
    Vector,
)
from engine.working.notation import Line, Run, call, operator, variable, words
from engine.working.question import Figure, Form, Question, asked, without_words
from engine.working.step import Block, Formula, Grid, Offer, Step

LAPLACE = Offer(message("Use Laplace smoothing"), {"alpha": 1})
_LOGARITHM = message("Logarithm")


@dataclass(frozen=True)
class Factor:
    """What one input of a case says for one class."""

    name: str
    chance: Result  # a probability or a density
    log: Result  # 0 where the factor is skipped, or is 0
    is_zero: Expr | None = None  # None if it never can be
    times: Result | None = None  # how often it counts, if not once
    is_skipped: bool = False

    @classmethod
    def of_chance(cls, name: str, chance: Result, can_be_zero: bool, is_skipped: bool) -> "Factor":
        is_zero = Holds(chance, "=", Number(0))
        log = Result(f"ln {chance.key}", (), Either(is_zero, Number(0), Log(chance, natural=True)))
        return cls(name, chance, log, is_zero if can_be_zero else None, is_skipped=is_skipped)

    @property
    def rules_out(self) -> bool:
        return not self.chance.value and self.is_zero is not None and not self.is_skipped


def given_class(subject: str, *conditions: str) -> Line:
    return call("P", words(subject), operator("|"), words(", ".join(conditions)))


def smoothed(top: Result, size: Result, alpha: float, values: int) -> Expr:
    if not alpha:
        return Either(Holds(size, ">", Number(0)), Ratio(top, size), Ratio(Number(1), Number(values)))
    added = datum(f"alpha {alpha}", (variable("α"),), alpha)
    return Ratio(
        Sum((top, added)), Sum((size, Product(added, datum(f"values {values}", (variable("v"),), values))))
    )


def chances(counts: Floats, alpha: float) -> Floats:
    """What `smoothed` gives, for values × anything."""
    counts = counts + alpha
    counts = counts + (counts.sum(axis=0) == 0)
    return counts / counts.sum(axis=0)


def logs_of(chances: Floats) -> Floats:
    return np.log(np.where(chances > 0, chances, 1))


@dataclass(frozen=True, eq=False, repr=False)
class BayesModel(ScoringModel):
    settings: NaiveSettings | TanSettings
    priors: Annotated[Floats, Saved("priors")]

    @abstractmethod
    def multiply(self, x: Floats, logs: Floats, zeros: Floats) -> None:
        """Adds to each class × case the logarithms of its factors, and the number of those that are 0."""

    @abstractmethod
    def factors(self, case: Case, place: int) -> list[Factor]: ...

    def scores(self, x: Floats) -> Floats:
        logs = np.repeat(np.log(self.priors)[:, None], x.shape[1], axis=1)
        self.multiply(x, logs, zeros := np.zeros_like(logs))
        return np.where(zeros > zeros.min(axis=0), RULED_OUT, logs) if zeros.any() else logs

    def priors_step(self, *preface: Block) -> Step:
        return Step(
            message("The priors"), (*preface, *prior_blocks(self.data, self.settings.priors, self.priors))
        )

    def prediction_steps(self, case: Case) -> Steps:
        products = [_Product(self, case, place) for place in range(len(self.classes))]
        return [*(product.step for product in products), partial(self._answer_step, case, products)]

    def prediction_questions(self, case: Case) -> Iterator[Question]:
        products = [_Product(self, case, place) for place in range(len(self.classes))]
        yield from (product.question() for product in products)
        step = self._answer_step(case, products)
        sums = [block for block in step.blocks if isinstance(block, Formula)]
        hint = message("A class’s posterior probability is its share of the products.")
        choice = class_choice(step, message("The class with the greatest probability wins."))
        yield Question(
            message("The decision"), [*asked(sums or without_words(step.blocks), hint), choice], step
        )

    def _answer_step(self, case: Case, products: Sequence["_Product"]) -> Step:
        blocks: list[Block] = []
        scores = [product.log for product in products]
        if any(product.zeros for product in products):
            zeros = [product.zeros or Number(0) for product in products]
            fewest = datum(
                "fewest zeros", (), Difference(None, Largest(tuple(Difference(None, each) for each in zeros)))
            )
            scores = [
                Result(f"score{place}", (), Either(Holds(own, ">", fewest), Number(RULED_OUT), log))
                for place, (own, log) in enumerate(zip(zeros, scores, strict=True))
            ]
            if fewest.value or case.is_live:
                blocks.append(
                    message(
                        "If every class has a factor of 0, those with the fewest are "
                        "compared by their other factors."
                    )
                )
        whole = [product.whole for product in products if product.whole]
        if not case.is_live and len(whole) == len(products) and sum(each.value for each in whole) > 1e-200:
            total = figure("total", (Run("Σ"),), Sum(tuple(whole)))
            shares = [
                Result(
                    f"probability{place}",
                    call("P", words(name), operator("|"), variable("x")),
                    Ratio(each, total),
                )
                for place, (name, each) in enumerate(zip(self.classes, whole, strict=True))
            ]
            blocks += [
                message("A class’s posterior probability is its share of the products."),
                Formula(total, with_symbols=False),
                *(Formula(share, with_symbols=False) for share in shares[:MOST_FORMULAS]),
                case.class_table(scores, (message("Product"), whole), (PROBABILITY, shares)),
            ]
        else:
            ending, shares = case.softmax(scores, _LOGARITHM)
            blocks += ending
        return case.conclusion(blocks, scores, shares, self.overlays())


@dataclass(frozen=True, eq=False)
class _Product:
    """Of one class."""

    model: BayesModel
    case: Case
    place: int

    @cached_property
    def _factors(self) -> list[Factor]:
        factors = self.model.factors(self.case, self.place)
        return [factor for factor in factors if self.case.is_live or not factor.is_skipped]

    @cached_property
    def _prior(self) -> Result:
        return prior_results(self.model.data, self.model.settings.priors, self.model.priors)[self.place]

    @property
    def _symbol(self) -> Line:
        return call("P", words(self.model.classes[self.place]), Run(", "), variable("x"))

    @cached_property
    def whole(self) -> Result | None:
        """The product itself, if it is short enough to be written out."""
        if len(self._factors) > MOST_FORMULAS or (self.case.is_live and any(f.times for f in self._factors)):
            return None
        parts = (
            Power(f.chance, f.times.value) if f.times and f.times.value != 1 else f.chance
            for f in self._factors
        )
        return figure(f"product{self.place}", self._symbol, reduce(Product, parts, self._prior))  # type: ignore[arg-type]

    @cached_property
    def log(self) -> Result:
        logs = Vector.of(
            f"logs{self.place}", (Run("ln "), variable("p", "i")), [f.log for f in self._factors]
        )
        total = Sum((Log(self._prior, natural=True), *[Over(logs)] * bool(self._factors)))
        return Result(f"log{self.place}", (Run("ln "), *self._symbol), total)

    @cached_property
    def zeros(self) -> Result | None:
        flags = [datum(f"zero {f.chance.key}", (), f.is_zero) for f in self._factors if f.is_zero]
        return (
            datum(f"zeros{self.place}", (), Over(Vector.of(f"zero flags{self.place}", (), flags)))
            if flags
            else None
        )

    def step(self) -> Step:
        case, factors, name = self.case, self._factors, self.model.classes[self.place]
        blocks: list[Block] = [*case.aside(*case.oddities())]
        if blocks or case.is_live:
            blocks.append(message("A blank or a new value says nothing, so its factor is left out."))
        blocks += [Formula(self._prior, with_symbols=False), *self._factor_blocks()]
        if self.whole:
            blocks += [message("The prior times the factors:"), Formula(self.whole, with_symbols=False)]
        absent = [] if case.is_live else [factor.name for factor in factors if factor.rules_out]
        if absent:
            blocks.append(_zero_count(name, absent))
        else:
            blocks += [
                message("The model adds logarithms instead, so that a long product cannot vanish:"),
                Formula(self.log, with_symbols=not self.whole),
            ]
        return Step(
            message("The product for “{name}”", name=name),
            tuple(blocks),
            marks=self.model.overlays(),
            buttons=(LAPLACE,) * bool(absent),
        )

    def question(self) -> Question:
        step, hint = self.step(), message("Look only at the training rows of this class.")
        factors = [
            Figure(block.result, block.with_symbols, hint)
            if isinstance(block, Formula)
            else Form.of(block, hint=hint)
            for block in self._factor_blocks()
            if isinstance(block, Formula | Grid)
        ]
        lead = (
            message("The prior times the factors:")
            if self.whole
            else message("The sum of their logarithms, and the prior’s:")
        )
        return Question(
            step.title, [*self.case.oddities(), *factors, lead, Figure(self.whole or self.log)], step
        )

    def _factor_blocks(self) -> list[Block]:
        factors = self._factors
        if len(factors) <= MOST_FORMULAS:
            first_density = next(
                (factor for factor in factors if factor.chance.symbol[0] == variable("p")), None
            )
            return [Formula(factor.chance, with_symbols=factor is first_density) for factor in factors]
        has_counts = any(factor.times for factor in factors)
        grid = lazy_grid(
            [COLUMN, message("Factor"), *[message("Times")] * has_counts, _LOGARITHM],
            len(factors),
            lambda at: [(f := factors[at]).name, f.chance, *[f.times or 1] * has_counts, f.log],
        )
        return [*formulas([factors[0].chance]), grid]


def _zero_count(name: str, values: list[str]) -> Message:
    return message(
        "A count is 0: no training row of “{name}” has {values}. That makes the whole product 0, "
        "whatever the other inputs say. Smoothing prevents it.",
        name=name,
        values=quoted(values),
    )
