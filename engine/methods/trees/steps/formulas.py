"""The textbook's formulas for a node and a split, as expressions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.features.schema import Schema
from engine.messages import Message, message
from engine.methods.trees.scoring import Measure
from engine.methods.trees.settings import TreeSettings
from engine.methods.trees.split import SHARED, Split
from engine.working.conditions import Condition, Operand, Relation, narrowed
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
from engine.working.notation import Line, Piece, call, operator, size_of, variable, words

_MOST_NUMBERS_LISTED = 12
_S, _S_V = variable("S"), variable("S", "v")
_K, _K_V = variable("K"), variable("K", "v")
_CLASS_SHARE = Symbol((variable("p", "i"),))


@dataclass(frozen=True)
class Group:
    """Some rows: those at a node, or those on one branch."""

    conditions: tuple[Condition, ...]
    counts: tuple[Result, ...]  # by class
    size: Result
    impurity: Result
    mean: Result | None = None  # where a number is predicted

    @property
    def figures(self) -> tuple[Result, ...]:
        """In the order of `Formulas.figure_titles`."""
        return (self.size, self.mean) if self.mean else (*self.counts, self.size)


@dataclass(frozen=True)
class Trial:
    """One split, worked out."""

    split: Split
    branches: tuple[Group, ...]
    known: Group | None  # where rows with a gap are shared, the others
    after: Result  # the branches' weighted impurity
    plain_gain: Result  # before the charge for a threshold
    gain: Result
    split_info: Result
    ratio: Result


@dataclass(frozen=True)
class Formulas:
    schema: Schema
    measure: Measure

    @property
    def settings(self) -> TreeSettings:
        return self.measure.settings

    @property
    def classes(self) -> tuple[Operand, ...]:
        return tuple(Operand(self.schema.target, name) for name in self.schema.classes)

    @property
    def figure_titles(self) -> tuple[Operand | Message, ...]:
        return (*self.classes, message("Total")) if self.classes else (message("Rows"), message("Mean"))

    @property
    def impurity_title(self) -> Message:
        if self.settings.is_regression:
            return message("Variance")
        return message("Entropy") if self.settings.by_entropy else message("Gini")

    @property
    def score_title(self) -> Message:
        return message("Gain ratio") if self.settings.by_ratio else message("Gain")

    def score(self, trial: Trial) -> Result:
        """What ranks the columns."""
        return trial.ratio if self.settings.by_ratio else trial.gain

    def group(self, key: str, conditions: tuple[Condition, ...], rows: Floats, name: Piece = _S) -> Group:
        """`rows` gives a count for each class, or else each row's number."""
        if not self.classes:
            return self._group_of_numbers(key, conditions, rows, name)
        counted = tuple(
            self._count(f"{key}/count{place}", conditions, place, rows.item(place))
            for place in range(len(rows))
        )
        size = Result(f"{key}/size", size_of(name), Sum(counted), is_count=True)
        shares = [Ratio(count, size) for count in counted]
        impurity = (
            self._entropy(shares, _CLASS_SHARE, "i")
            if self.settings.by_entropy
            else Difference(Number(1), Sum(tuple(map(Square, shares)), Square(_CLASS_SHARE), "i"))
        )
        return Group(conditions, counted, size, Result(f"{key}/impurity", self._impurity_of(name), impurity))

    def trial(self, key: str, node: Group, split: Split, rows: Sequence[Floats], cuts: int | None) -> Trial:
        """`rows` leave out those that are shared. `cuts` counts the thresholds to pay for."""
        branches = tuple(
            self.group(
                f"{key}/branch{place}",
                narrowed(node.conditions, replace(test, gap_share=0.0)),
                rows[place],
                words(test.label()),
            )
            for place, test in enumerate(split.conditions())
        )
        column, known = words(split.feature.name), None
        if split.gap_slot == SHARED:
            has_value = Condition(split.feature.name, Relation.KNOWN)
            known = self.group(f"{key}/known", (*node.conditions, has_value), np.sum(rows, axis=0), _K)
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
            call("Gain", column),
            Product(Ratio(known.size, node.size), fall) if known else fall,
        )
        if cuts is not None:
            charge = Ratio(Log(Number(cuts), self._in_nats), node.size)
            gain = Result(f"{key}/net_gain", call("NetGain", column), Difference(plain_gain, charge))
        sizes = [branch.size for branch in branches]
        if known:
            sizes.append(
                Result(
                    f"{key}/gaps", size_of(words(message("(blank)"))), Difference(node.size, known.size), True
                )
            )
        entropy = self._entropy([Ratio(size, node.size) for size in sizes], _share(_S_V, _S), "v")
        split_info = Result(f"{key}/split_info", call("SplitInfo", column), entropy)
        divisor = split_info if self.settings.ratio_denominator == "split_info" else node.impurity
        ratio = Result(f"{key}/ratio", call("GainRatio", column), Ratio(gain, divisor))
        return Trial(split, branches, known, after, plain_gain, gain, split_info, ratio)

    def _count(self, key: str, conditions: tuple[Condition, ...], place: int, count: float) -> Result:
        label = Operand(self.schema.target, self.schema.classes[place])
        rows: Expr = Count(count, (*conditions, Condition(label.column, Relation.IS, label)))
        if self.measure.class_weights is not None:
            unweighted = Result(f"{key}/rows", call("Rows", words(str(label))), rows, is_count=True)
            rows = Product(Number(self.measure.class_weights.item(place)), unweighted)
        return Result(key, size_of(words(str(label))), rows, is_count=True)

    def _group_of_numbers(self, key: str, conditions: tuple[Condition, ...], y: Floats, name: Piece) -> Group:
        target = self.schema.target
        here = (*conditions, Condition(target, Relation.KNOWN))
        listed = tuple(y.tolist()) if len(y) <= _MOST_NUMBERS_LISTED else ()
        size = Result(f"{key}/size", size_of(name), Count(len(y), here), is_count=True)
        mean = Result(
            f"{key}/mean", (variable("ȳ"),), Ratio(Total(math.fsum(y.tolist()), target, here, listed), size)
        )
        distances = SquaredDistances(float(np.square(y - mean.value).sum()), target, here, mean, listed)
        return Group(
            conditions,
            (),
            size,
            Result(f"{key}/impurity", self._impurity_of(name), Ratio(distances, size)),
            mean,
        )

    @property
    def _in_nats(self) -> bool:
        return self.settings.log_base == "e"

    def _impurity_of(self, *rows: Piece) -> Line:
        return call(
            "Var" if self.settings.is_regression else "H" if self.settings.by_entropy else "Gini", *rows
        )

    def _entropy(self, shares: Sequence[Expr], general: Expr, index: str) -> Expr:
        terms = tuple(XLogX(share, self._in_nats) for share in shares)
        return Difference(None, Sum(terms, XLogX(general, self._in_nats), index))


def _share(part: Piece, whole: Piece) -> Expr:
    return Ratio(Symbol(size_of(part)), Symbol(size_of(whole)))
