"""The textbook's formulas for a node and a split, as expressions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import FloatArray
from engine.messages import Message, message
from engine.models.tree.criterion import Criterion
from engine.models.tree.settings import TreeSettings
from engine.models.tree.split import ALL_BRANCHES, Split
from engine.preprocessing.schema import Schema
from engine.working.conditions import Condition, Operand, Relation, extend_conditions
from engine.working.expr import (
    Count,
    Difference,
    Expr,
    Log,
    Number,
    Product,
    Ratio,
    Result,
    Square,
    SquaredDistances,
    Sum,
    Symbol,
    Total,
    XLogX,
)
from engine.working.notation import (
    MathElement,
    MathLine,
    cardinality,
    function_call,
    operator,
    text_run,
    variable,
)

_MOST_NUMBERS_LISTED = 12
_S, _S_V = variable("S"), variable("S", "v")
_K, _K_V = variable("K"), variable("K", "v")
_CLASS_SHARE = Symbol((variable("p", "i"),))


@dataclass(frozen=True)
class GroupCalculation:
    """Some rows: those at a node, or those on one branch."""

    conditions: tuple[Condition, ...]
    counts: tuple[Result, ...]  # by class
    size: Result
    impurity: Result
    mean: Result | None = None  # where a number is predicted

    @property
    def statistics(self) -> tuple[Result, ...]:
        """In the order of `Formulas.figure_titles`."""
        return (self.size, self.mean) if self.mean else (*self.counts, self.size)


@dataclass(frozen=True)
class SplitCalculation:
    """One split, worked out."""

    split: Split
    branches: tuple[GroupCalculation, ...]
    non_missing: GroupCalculation | None  # where rows with a gap are shared, the others
    weighted_impurity: Result  # the branches' weighted impurity
    unpenalised_gain: Result  # before the charge for a threshold
    gain: Result
    split_info: Result
    gain_ratio: Result


@dataclass(frozen=True)
class SplitFormulas:
    schema: Schema
    criterion: Criterion

    @property
    def settings(self) -> TreeSettings:
        return self.criterion.settings

    @property
    def classes(self) -> tuple[Operand, ...]:
        return tuple(Operand(self.schema.target, name) for name in self.schema.classes)

    @property
    def statistic_titles(self) -> tuple[Operand | Message, ...]:
        return (*self.classes, message("Total")) if self.classes else (message("Rows"), message("Mean"))

    @property
    def impurity_title(self) -> Message:
        if self.settings.is_regression:
            return message("Variance")
        return message("Entropy") if self.settings.uses_entropy else message("Gini")

    @property
    def score_title(self) -> Message:
        return message("Gain ratio") if self.settings.uses_gain_ratio else message("Gain")

    def score(self, trial: SplitCalculation) -> Result:
        """What ranks the columns."""
        return trial.gain_ratio if self.settings.uses_gain_ratio else trial.gain

    def calculate_group(
        self, key: str, conditions: tuple[Condition, ...], rows: FloatArray, name: MathElement = _S
    ) -> GroupCalculation:
        """`rows` gives a count for each class, or else each row's number."""
        if not self.classes:
            return self._group_of_numbers(key, conditions, rows, name)
        counted = tuple(
            self._count(f"{key}/count{place}", conditions, place, rows.item(place))
            for place in range(len(rows))
        )
        size = Result(f"{key}/size", cardinality(name), Sum(counted), is_count=True)
        shares = [Ratio(count, size) for count in counted]
        impurity = (
            self._entropy(shares, _CLASS_SHARE, "i")
            if self.settings.uses_entropy
            else Difference(Number(1), Sum(tuple(map(Square, shares)), Square(_CLASS_SHARE), "i"))
        )
        return GroupCalculation(
            conditions, counted, size, Result(f"{key}/impurity", self._impurity_of(name), impurity)
        )

    def calculate_split(
        self, key: str, node: GroupCalculation, split: Split, rows: Sequence[FloatArray], cuts: int | None
    ) -> SplitCalculation:
        """`rows` leave out those that are shared. `cuts` counts the thresholds to pay for."""
        branches = tuple(
            self.calculate_group(
                f"{key}/branch{place}",
                extend_conditions(node.conditions, replace(test, missing_weight=0.0)),
                rows[place],
                text_run(test.label()),
            )
            for place, test in enumerate(split.conditions())
        )
        column, known = text_run(split.feature.name), None
        if split.missing_branch == ALL_BRANCHES:
            has_value = Condition(split.feature.name, Relation.NOT_MISSING)
            known = self.calculate_group(
                f"{key}/known", (*node.conditions, has_value), np.sum(rows, axis=0), _K
            )
        parted, name, part_name = (known, _K, _K_V) if known else (node, _S, _S_V)
        weighted = Sum(
            tuple(Product(Ratio(branch.size, parted.size), branch.impurity) for branch in branches),
            Product(_share(part_name, name), Symbol(self._impurity_of(part_name))),
            "v",
        )
        after = Result(f"{key}/after", self._impurity_of(name, operator("|"), column), weighted)
        fall: Expr = Difference(parted.impurity, after)
        gain = plain_gain = Result(
            f"{key}/gain",
            function_call("Gain", column),
            Product(Ratio(known.size, node.size), fall) if known else fall,
        )
        if cuts is not None:
            charge = Ratio(Log(Number(cuts), self._in_nats), node.size)
            gain = Result(f"{key}/net_gain", function_call("NetGain", column), Difference(plain_gain, charge))
        sizes = [branch.size for branch in branches]
        if known:
            sizes.append(
                Result(
                    f"{key}/gaps",
                    cardinality(text_run(message("(blank)"))),
                    Difference(node.size, known.size),
                    True,
                )
            )
        entropy = self._entropy([Ratio(size, node.size) for size in sizes], _share(_S_V, _S), "v")
        split_info = Result(f"{key}/split_info", function_call("SplitInfo", column), entropy)
        divisor = split_info if self.settings.ratio_denominator == "split_info" else node.impurity
        ratio = Result(f"{key}/ratio", function_call("GainRatio", column), Ratio(gain, divisor))
        return SplitCalculation(split, branches, known, after, plain_gain, gain, split_info, ratio)

    def _count(self, key: str, conditions: tuple[Condition, ...], place: int, count: float) -> Result:
        label = Operand(self.schema.target, self.schema.classes[place])
        rows: Expr = Count(count, (*conditions, Condition(label.column, Relation.IS, label)))
        if self.criterion.class_weights is not None:
            unweighted = Result(
                f"{key}/rows", function_call("Rows", text_run(str(label))), rows, is_count=True
            )
            rows = Product(Number(self.criterion.class_weights.item(place)), unweighted)
        return Result(key, cardinality(text_run(str(label))), rows, is_count=True)

    def _group_of_numbers(
        self, key: str, conditions: tuple[Condition, ...], y: FloatArray, name: MathElement
    ) -> GroupCalculation:
        target = self.schema.target
        here = (*conditions, Condition(target, Relation.NOT_MISSING))
        listed = tuple(y.tolist()) if len(y) <= _MOST_NUMBERS_LISTED else ()
        size = Result(f"{key}/size", cardinality(name), Count(len(y), here), is_count=True)
        mean = Result(
            f"{key}/mean", (variable("ȳ"),), Ratio(Total(math.fsum(y.tolist()), target, here, listed), size)
        )
        distances = SquaredDistances(float(np.square(y - mean.value).sum()), target, here, mean, listed)
        return GroupCalculation(
            conditions,
            (),
            size,
            Result(f"{key}/impurity", self._impurity_of(name), Ratio(distances, size)),
            mean,
        )

    @property
    def _in_nats(self) -> bool:
        return self.settings.log_base == "e"

    def _impurity_of(self, *rows: MathElement) -> MathLine:
        return function_call(
            "Var" if self.settings.is_regression else "H" if self.settings.uses_entropy else "Gini", *rows
        )

    def _entropy(self, shares: Sequence[Expr], general: Expr, index: str) -> Expr:
        terms = tuple(XLogX(share, self._in_nats) for share in shares)
        return Difference(None, Sum(terms, XLogX(general, self._in_nats), index))


def _share(part: MathElement, whole: MathElement) -> Expr:
    return Ratio(Symbol(cardinality(part)), Symbol(cardinality(whole)))
